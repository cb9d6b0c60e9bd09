//! One file per output format, all from the same result.

pub mod analysis;
pub mod clean;
pub mod console;
mod display;
pub mod dry_run;
pub mod json;
pub mod notes;
pub mod progress;
mod relay;
pub mod report;
pub mod stream;
pub mod tail;
