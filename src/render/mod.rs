//! One file per output format, all from the same result.

pub mod clean;
pub mod console;
