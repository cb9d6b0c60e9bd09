//! What Python's runners share: the names of tests, and the hooks that report results.

pub mod hooks;
pub mod names;
