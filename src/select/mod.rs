//! TODO

pub mod split;
