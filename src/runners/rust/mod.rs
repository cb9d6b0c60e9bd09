//! Rust's runners.

pub mod cargo;
pub mod nextest;
