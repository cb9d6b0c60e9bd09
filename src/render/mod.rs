//! One file per output format, all from the same result.

pub mod clean;
pub mod console;
pub mod dry_run;
pub mod json;
pub mod notes;
pub mod report;
pub mod tail;
