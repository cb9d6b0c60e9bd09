//! Each test runner, for real: narrowing its command and reading its results.

mod javascript;
