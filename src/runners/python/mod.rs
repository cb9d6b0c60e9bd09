//! What Python's runners share: the names of tests, and the hooks that report results.

pub mod django;
pub mod doctest;
pub mod hooks;
pub mod names;
pub mod pytest;
pub mod tox;
pub mod unittest;
