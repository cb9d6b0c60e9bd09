//! A repo's several suites. Each is a run of its own, and the report shows them as one block.

use std::path::Path;

use itertools::Itertools;

use super::{Job, Plan, PlanEntry};
use crate::base::{files, shell};

impl Plan {
    /// Its entries, with those together that share a block.
    pub fn blocks(&self) -> impl Iterator<Item = &[PlanEntry]> {
        self.entries.chunk_by(PlanEntry::shares_block_with)
    }
}

impl PlanEntry {
    pub fn shares_block_with(&self, other: &Self) -> bool {
        (self.job().zip(other.job())).is_some_and(|(own, other)| own.shares_block_with(other))
    }
}

impl Job {
    pub fn shares_block_with(&self, other: &Self) -> bool {
        self.suite.shares_block
            && other.suite.shares_block
            && self.suite.root == other.suite.root
            && self.suite.kind == other.suite.kind
    }

    /// The folder from which the commands that its block shows can be pasted.
    pub fn shown_folder(&self) -> &Path {
        if self.suite.shares_block {
            &self.suite.root
        } else {
            &self.command().dir
        }
    }

    /// Its command on one line, for a shell in [`Job::shown_folder`].
    pub fn shown_command(&self) -> String {
        let command = shell::one_line(&self.command().text);
        if !self.suite.shares_block {
            return command;
        }
        // `;`, `||` and `cd` must not reach beyond their own suite.
        let needs_parentheses = !shell::is_plain_command(&command);
        match (self.command().dir == self.suite.root, needs_parentheses) {
            (true, false) => command,
            (true, true) => format!("({command})"),
            (false, _) => {
                let cd = shell::cd(&files::relative(&self.command().dir, &self.suite.root));
                format!("({cd} && {command})")
            }
        }
    }
}

/// The commands of `runs`, which share a block, as one.
pub fn joined_command<'a>(runs: impl Iterator<Item = &'a Job>) -> String {
    runs.map(Job::shown_command).join(" && ")
}
