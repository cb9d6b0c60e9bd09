//! TODO

pub mod budget;
pub mod error;
pub mod files;
pub mod git;
pub mod glob;
pub mod markdown;
pub mod platform;
pub mod plugin;
pub mod scratch;
pub mod secrets;
#[cfg(test)]
pub mod seeded;
pub mod shell;
pub mod text;
pub mod words;
