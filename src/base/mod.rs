//! What every other folder builds on. Nothing here knows of tests or runners.
//!
//! `files`, `git`, `scratch` and `platform` are the ways to the disk, to repos and to processes. `shell`, `markdown`
//! and `glob` read those notations, within a `budget`. `text`, `words` and `list` handle names and wording, `secrets`
//! hides values, and `error` is the one error for a file that cannot be used.

pub mod budget;
pub mod error;
pub mod files;
pub mod git;
pub mod glob;
pub mod list;
pub mod markdown;
pub mod platform;
pub mod plugin;
pub mod scratch;
pub mod secrets;
#[cfg(test)]
pub mod seeded;
pub mod shell;
pub mod sync;
pub mod text;
pub mod words;
