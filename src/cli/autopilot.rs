//! The log of what an unattended call decided in place of a person.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::prompt::{FULL_SUITE, MODE_QUESTION, SCOPED};
use crate::base::plugin::FOLDER;
use crate::base::text;
use crate::model::note::Note;

const FILE_NAME: &str = "run-regression-autopilot-log.jsonl";

#[derive(Debug, Clone, Copy)]
pub enum AutopilotDecision {
    RepoAmbiguity,
    ModeChoice,
    NoCommand,
}

#[derive(Serialize)]
struct LogLine {
    phase: &'static str,
    site: &'static str,
    kind: &'static str,
    #[serde(flatten)]
    question: Option<LoggedQuestion>,
    chosen: Option<&'static str>,
    rationale: &'static str,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct LoggedQuestion {
    question: &'static str,
    options: [&'static str; 2],
    multi_select: bool,
}

impl AutopilotDecision {
    fn line(self) -> LogLine {
        let checkpoint = |phase, site, rationale| LogLine {
            phase,
            site,
            kind: "checkpoint",
            question: None,
            chosen: None,
            rationale,
        };
        match self {
            Self::RepoAmbiguity => checkpoint(
                "Phase 0",
                "repo-ambiguity",
                "Several unrelated repos lie here, and only a person can say which one is meant.",
            ),
            Self::NoCommand => checkpoint(
                "Phase 1",
                "no-command",
                "No full-suite command was found, and a guessed one would prove nothing.",
            ),
            Self::ModeChoice => LogLine {
                phase: "Phase 0",
                site: "mode-choice",
                kind: "askUserQuestion",
                question: Some(LoggedQuestion {
                    question: MODE_QUESTION,
                    options: [FULL_SUITE.label, SCOPED.label],
                    multi_select: false,
                }),
                chosen: Some(FULL_SUITE.label),
                rationale: "No usable scope was given, and the full suite leaves no test out.",
            },
        }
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
        self.decisions.push(decision);
        if let Ok(log) = &mut self.log
            && let Err(error) = append(log, &decision.line())
        {
            self.log = Err(error);
        }
    }

    pub fn warning(&self) -> Option<Note> {
        let error = self.log.as_ref().err()?;
        let path = self.path.display();
        Some(Note::warning(format!(
            "Could not write the autopilot log {path}: {error}."
        )))
    }

    pub fn summary(&self) -> Vec<String> {
        let mut lines = vec![format!(
            "Autopilot made {}.",
            text::count(self.decisions.len(), "decision")
        )];
        lines.extend(self.decisions.iter().map(|decision| {
            let LogLine {
                site,
                chosen,
                rationale,
                ..
            } = decision.line();
            format!("  {site}: {}. {rationale}", chosen.unwrap_or("stopped"))
        }));
        let state = if self.log.is_ok() {
            ""
        } else {
            " (not written)"
        };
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

fn append(log: &mut File, line: &LogLine) -> io::Result<()> {
    log.write_all((serde_json::to_string(line)? + "\n").as_bytes())
}
