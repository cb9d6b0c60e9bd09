//! What a call came to, and its exit code. Every output format renders the one [`CallResult`].

use std::path::PathBuf;

use super::{Sharding, Stop};
use crate::model::note::Note;
use crate::plan::Plan;
use crate::workflows::accept::Criterion;
use crate::workflows::fix_loop::Repair;
use crate::workflows::verdict::{Analysis, Report};

#[derive(Debug)]
pub struct CallResult {
    pub body: Body,
    /// Empty unless runs took place.
    pub analysis: Analysis,
    pub errand: Option<Errand>,
    /// `None` without `--shard`.
    pub sharding: Option<Sharding>,
    /// Notes and warnings, in full, whatever stderr showed of them.
    pub notes: Vec<Note>,
    pub rejected_arguments: Vec<String>,
    /// The signal that interrupted the call.
    pub signal: Option<i32>,
    /// A requested file could not be written.
    pub file_failed: bool,
}

/// What a subcommand made of the call's runs.
#[derive(Debug)]
pub enum Errand {
    Acceptance {
        criteria: Vec<Criterion>,
        /// How many boxes `--tick` checked, and in which file.
        ticked: Option<(usize, PathBuf)>,
    },
    Repair(Repair),
}

/// How far the call got.
#[derive(Debug, Clone)]
pub enum Body {
    Stopped(Stop),
    Planned(Plan),
    Ran(Report),
}

impl CallResult {
    pub fn stopped(stop: Stop) -> Self {
        Self {
            body: Body::Stopped(stop),
            analysis: Analysis::default(),
            errand: None,
            sharding: None,
            notes: Vec::new(),
            rejected_arguments: Vec::new(),
            signal: None,
            file_failed: false,
        }
    }
}
