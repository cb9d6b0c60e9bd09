//! The runners of shell tests.

pub mod bats;
