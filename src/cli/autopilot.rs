//! The log of what an unattended call decided in place of a person.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use serde_json::json;

use super::prompt::{FULL_SUITE, MODE_QUESTION, SCOPED};
use crate::base::plugin::FOLDER;
use crate::base::text;
use crate::model::note::Note;

const FILE_NAME: &str = "run-regression-autopilot-log.jsonl";

/// A point at which a person would have been asked.
pub struct AutopilotDecision {
    phase: &'static str,
    site: &'static str,
    /// `None` if the call stops there.
    chosen: Option<&'static str>,
    rationale: &'static str,
}

pub const REPO_AMBIGUITY: AutopilotDecision = AutopilotDecision {
    phase: "Phase 0",
    site: "repo-ambiguity",
    chosen: None,
    rationale: "Several unrelated repos lie here, and only a person can say which one is meant.",
};
pub const MODE_CHOICE: AutopilotDecision = AutopilotDecision {
    phase: "Phase 0",
    site: "mode-choice",
    chosen: Some(FULL_SUITE.label),
    rationale: "No usable scope was given, and the full suite leaves no test out.",
};
pub const NO_COMMAND: AutopilotDecision = AutopilotDecision {
    phase: "Phase 1",
    site: "no-command",
    chosen: None,
    rationale: "No full-suite command was found, and a guessed one would prove nothing.",
};

impl AutopilotDecision {
    fn log_line(&self) -> String {
        let mut line = json!({"phase": self.phase, "site": self.site, "kind": "checkpoint"});
        // The mode is the one question that is answered.
        if self.chosen.is_some() {
            line["kind"] = json!("askUserQuestion");
            line["question"] = json!(MODE_QUESTION);
            line["options"] = json!([FULL_SUITE.label, SCOPED.label]);
            line["multiSelect"] = json!(false);
        }
        line["chosen"] = json!(self.chosen);
        line["rationale"] = json!(self.rationale);
        format!("{line}\n")
    }
}

pub struct Autopilot {
    path: PathBuf,
    log: io::Result<File>,
    decisions: Vec<AutopilotDecision>,
}

/// What becomes of the log of an earlier call.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum EarlierLog {
    Replaced,
    Continued,
}

impl Autopilot {
    /// Opens the log under `cwd`.
    pub fn start(cwd: &Path, earlier: EarlierLog) -> Self {
        let folder = cwd.join(FOLDER);
        let path = folder.join(FILE_NAME);
        Self {
            log: open(&folder, &path, earlier),
            path,
            decisions: Vec::new(),
        }
    }

    pub fn record(&mut self, decision: AutopilotDecision) {
        if let Ok(log) = &mut self.log
            && let Err(error) = log.write_all(decision.log_line().as_bytes())
        {
            self.log = Err(error);
        }
        self.decisions.push(decision);
    }

    pub fn warning(&self) -> Option<Note> {
        let error = self.log.as_ref().err()?;
        let path = self.path.display();
        Some(Note::warning(format!(
            "Could not write the autopilot log {path}: {error}."
        )))
    }

    pub fn summary(&self) -> Vec<String> {
        let count = text::count(self.decisions.len(), "decision");
        let mut lines = vec![format!("Autopilot made {count}.")];
        for decision in &self.decisions {
            let (site, chosen) = (decision.site, decision.chosen.unwrap_or("stopped"));
            lines.push(format!("  {site}: {chosen}. {}", decision.rationale));
        }
        let state = self.log.as_ref().map_or(" (not written)", |_| "");
        lines.push(format!("Autopilot log: {}{state}", self.path.display()));
        lines
    }
}

fn open(folder: &Path, path: &Path, earlier: EarlierLog) -> io::Result<File> {
    if folder.is_symlink() {
        return Err(io::Error::other(format!("{FOLDER} is a symbolic link")));
    }
    fs::create_dir_all(folder)?;
    let is_file = path.symlink_metadata().is_ok_and(|found| found.is_file());
    if earlier == EarlierLog::Continued && is_file {
        return reopen(path);
    }
    // Removed, not truncated, so that whatever a link here points to stays as it is.
    match fs::remove_file(path) {
        Err(error) if error.kind() != ErrorKind::NotFound => Err(error),
        _ => File::create_new(path),
    }
}

/// Ends the last line, should its writer not have.
fn reopen(path: &Path) -> io::Result<File> {
    let mut log = File::options().read(true).append(true).open(path)?;
    let mut last = *b"\n";
    log.read_at(&mut last, log.metadata()?.len().saturating_sub(1))?;
    if last != *b"\n" {
        log.write_all(b"\n")?;
    }
    Ok(log)
}
