//! One file per output format, all from the same result.

pub mod analysis;
pub mod answers;
pub mod clean;
pub mod columns;
pub mod digest;
pub mod dry_run;
pub mod errand;
mod failures;
pub mod files;
pub mod fix_task;
pub mod github;
pub mod html;
pub mod json;
pub mod junit;
pub mod markdown;
mod markup;
pub mod output;
pub mod palette;
pub mod summary;
pub mod tail;
pub mod terminal;
pub mod text;

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    Text,
    Json,
}
