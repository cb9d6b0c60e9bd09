//! The text report. Other programs parse it: `docs/report.md` has the grammar.

use std::fmt::Display;

use super::clean;
use super::palette::{BAD, GOOD, Palette};
use super::tail::{self, Tails};
use crate::execute::Gate;
use crate::plan::{Mode, Shape, joined_command};
use crate::workflows::verdict::{Block, BlockGroup, Report};

pub const UNDISCOVERABLE: &str = "could not discover a full-suite test command for this repo";
pub const NOT_RUN: &str = "Not run";
pub const UNMAPPED: &str = "Unmapped scope (not run)";

/// Gives the report in pieces, each as early as the grammar allows.
pub struct TextReport {
    shape: Shape,
    palette: Palette,
    tails: Tails,
}

impl TextReport {
    pub fn new(shape: Shape, palette: Palette, tails: Tails) -> Self {
        Self {
            shape,
            palette,
            tails,
        }
    }

    /// What is known before anything runs.
    pub fn opening(&self) -> String {
        match self.shape {
            Shape::Workspace { members } => format!("Workspace: {members} repos\n\n"),
            Shape::Single | Shape::Tokens { .. } => String::new(),
        }
    }

    /// What can be printed once `blocks` are known. A token run starts with its count of blocks, so it must wait.
    pub fn next(&mut self, blocks: &[Block]) -> String {
        match self.shape {
            Shape::Single | Shape::Workspace { .. } => self.blocks(blocks),
            Shape::Tokens { .. } => String::new(),
        }
    }

    /// Everything that has not been printed yet.
    pub fn closing(&mut self, report: &Report, overall: Option<Gate>) -> String {
        let not_run = list(NOT_RUN, &report.not_run);
        let overall = overall
            .map(|gate| format!("Overall gate result: {}\n", self.gate(gate)))
            .unwrap_or_default();
        match report.shape {
            Shape::Single => not_run,
            Shape::Workspace { .. } => not_run + &overall,
            Shape::Tokens { full_requested } => {
                let count = BlockGroup::all(&report.blocks).count();
                let full = if full_requested { " + full" } else { "" };
                let blocks = self.blocks(&report.blocks);
                let unmapped = list(UNMAPPED, &report.unmapped);
                format!(
                    "Workspace: {count} runs\nMode: Scoped{full}\n\n{blocks}{not_run}{unmapped}{overall}"
                )
            }
        }
    }

    fn blocks(&mut self, blocks: &[Block]) -> String {
        BlockGroup::all(blocks)
            .map(|group| self.block(group))
            .collect()
    }

    fn block(&mut self, group: BlockGroup) -> String {
        let (mode, command, reason) = match group.first.job() {
            Some(job) => (
                job.mode,
                joined_command(group.records().map(|record| &record.job)),
                String::new(),
            ),
            None => (
                Mode::Full,
                "None".to_owned(),
                format!("  Reason: {UNDISCOVERABLE}"),
            ),
        };
        let (repo, mode) = (field("Repo", &group.first.repo), field("Mode", mode));
        let suites = field("Suite(s) run", command);
        let head = match self.shape {
            Shape::Tokens { .. } => [repo, mode, suites].concat(),
            Shape::Single | Shape::Workspace { .. } => {
                [mode, repo, suites, field(UNMAPPED, "None")].concat()
            }
        };
        let gate = self.gate(group.gate());
        let tail = tail::indented(&self.tails.after(group), self.palette);
        format!("{head}Gate result: {gate}{reason}\n{tail}\n")
    }

    fn gate(&self, gate: Gate) -> String {
        match gate {
            Gate::Pass => self.palette.paint(GOOD, "PASS"),
            Gate::Fail => self.palette.paint(BAD, "FAIL"),
        }
    }
}

/// One labelled line. No value can leave it.
pub fn field(label: &str, value: impl Display) -> String {
    clean::text(&format!("{label}: {value}")) + "\n"
}

pub fn list(label: &str, items: impl IntoIterator<Item: Display>) -> String {
    let items: Vec<_> = items.into_iter().map(|item| item.to_string()).collect();
    if items.is_empty() {
        return field(label, "None");
    }
    clean::without_gate_label(&field(label, items.join("; ")))
}
