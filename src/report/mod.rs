//! Every output, rendered from the one `CallResult`.
//!
//! `output.rs` prints a call from its first note to its last line, through `terminal/`, and has `files/` write the
//! result files. Each format has a file or a folder of its own. Those for readers (HTML, Markdown, JUnit, annotations
//! and fix tasks) share one `Digest`, so that they tell the same. All foreign text passes through `clean.rs`.

pub mod analysis;
pub mod answers;
pub mod clean;
pub mod columns;
pub mod digest;
pub mod dry_run;
mod failures;
pub mod files;
pub mod fix_task;
pub mod github;
pub mod hook;
pub mod html;
pub mod json;
pub mod junit;
pub mod markdown;
mod markup;
pub mod output;
pub mod palette;
pub mod subcommand;
pub mod summary;
pub mod tail;
pub mod terminal;
pub mod text;
pub mod verification;

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    Text,
    Json,
}
