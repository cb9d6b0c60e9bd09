//! Writing to stdout and stderr: messages, progress, and the output of suites as it arrives.

pub mod console;
mod display;
pub mod live;
pub mod notes;
pub mod progress;
mod relay;
pub mod stream;
