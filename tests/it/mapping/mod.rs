//! Building and keeping a test map: `init`, `list` and `map`.
