//! Why the map's answer for a token may be incomplete.

use std::path::PathBuf;

/// Tests and files are named as `<repo>/<path>`.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum Doubt {
    #[error("the map does not know this token")]
    UnknownToken,
    #[error("the relationship with {test} is unresolved: {reason}")]
    Unresolved { test: String, reason: String },
    #[error("{test} is stale and does not run: {loss}")]
    Stale { test: String, loss: StaleReason },
    #[error("{0} lies under no row of the strategy, so it does not run")]
    NoRow(String),
    #[error("the map's location `{location}` {gap}")]
    Location { location: String, gap: LocationGap },
    #[error("no location of the map overlaps the strategy's row `{}`", .0.display())]
    Uncovered(PathBuf),
    #[error("test files that are not mapped to it are new or changed since the snapshot: {}", .0.join(", "))]
    Unassessed(Vec<String>),
}

/// What a stale relationship has lost.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum StaleReason {
    #[error("the repo `{0}` is unavailable")]
    Repo(String),
    #[error("{0} is gone")]
    File(String),
    #[error("{0} cannot be read")]
    Unreadable(String),
    #[error("`{name}` is gone from {file}")]
    Name { name: String, file: String },
    #[error("`{name}` is gone from {file}")]
    Symbol { name: String, file: String },
}

/// What keeps a location's assessment from being complete and current.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum LocationGap {
    #[error("is incomplete")]
    Incomplete,
    #[error("has not assessed this token")]
    NotAssessed,
    #[error("is in the repo `{repo}`, which is unavailable: {cause}")]
    Unavailable { repo: String, cause: String },
    #[error("has no snapshot")]
    NoSnapshot,
    #[error(
        "has a changed signature: the tokens, repos, paths or config differ from those assessed"
    )]
    Signature,
    #[error("has a config file that changed: {0}")]
    Config(String),
}
