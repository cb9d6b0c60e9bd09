//! TODO

pub mod language;
