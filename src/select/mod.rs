//! Which tests to run. These are pure functions: the caller reads the files, and they decide.
//!
//! `changed` picks the tests that a change can reach, and `split` deals work out to shards.

pub mod changed;
pub mod packages;
pub mod split;
pub mod test_set;
