//! Why the map's answer for a token may be incomplete.

use std::path::PathBuf;

use derive_more::Display;

use crate::base::text;

const MOST_NAMES: usize = 5;

/// Tests and files are named as `<repo>/<path>`.
#[derive(Debug, Clone, PartialEq, Display)]
pub enum Doubt {
    #[display("the map does not know this token")]
    UnknownToken,
    #[display("the relationship with {test} is unresolved: {reason}")]
    Unresolved { test: String, reason: String },
    #[display("{test} is stale and does not run: {loss}")]
    Stale { test: String, loss: StaleReason },
    #[display("{_0} lies under no row of the strategy, so it does not run")]
    NoRow(String),
    #[display("its description in {_0} has changed since the snapshot")]
    Rewritten(String),
    #[display("the map's location `{location}` {gap}")]
    Location { location: String, gap: LocationGap },
    #[display("no location of the map overlaps the strategy's row `{}`", _0.display())]
    Uncovered(PathBuf),
    #[display("test files that are not mapped to it are new or changed since the snapshot: {}", _0.join(", "))]
    Unassessed(Vec<String>),
    #[display("there is no map, and its documents name no existing code")]
    NamesNoCode,
    #[display(
        "there is no map, and no current record of what these test files call: {}",
        text::some_of(_0, MOST_NAMES)
    )]
    Unrecorded(Vec<String>),
    #[display("the strategy's row `{}` may have unknown tests, as {sign}", row.display())]
    UnknownTests { row: PathBuf, sign: String },
}

/// What a stale relationship has lost.
#[derive(Debug, Clone, PartialEq, Display)]
pub enum StaleReason {
    #[display("the repo `{_0}` is unavailable")]
    Repo(String),
    #[display("{_0} is gone")]
    File(String),
    #[display("{_0} cannot be read")]
    Unreadable(String),
    #[display("`{name}` is gone from {file}")]
    Name { name: String, file: String },
    #[display("`{name}` is gone from {file}")]
    Symbol { name: String, file: String },
}

/// What keeps a location's assessment from being complete and current.
#[derive(Debug, Clone, PartialEq, Display)]
pub enum LocationGap {
    #[display("is incomplete")]
    Incomplete,
    #[display("has not assessed this token")]
    NotAssessed,
    #[display("is in the repo `{repo}`, which is unavailable: {cause}")]
    Unavailable { repo: String, cause: String },
    #[display("has no snapshot")]
    NoSnapshot,
    #[display(
        "has a changed signature: the tokens, repos, paths or config differ from those assessed"
    )]
    Signature,
    #[display("has a config file that changed: {_0}")]
    Config(String),
}
