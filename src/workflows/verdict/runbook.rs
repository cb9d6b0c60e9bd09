//! For each thing that a call did not run, what it needs and the command to type.

use super::Report;
use crate::base::shell;
use crate::plan::{NotRun, NotRunReason, Unmapped, UnmappedReason};
use crate::project::config;

pub struct RunbookEntry {
    /// The repo, and the location, suite, check or token.
    pub title: String,
    pub needs: String,
    /// To be typed in the repo's root. `None` where none is known.
    pub command: Option<String>,
}

impl Report {
    pub fn runbook(&self) -> Vec<RunbookEntry> {
        let not_run = self.not_run.iter().filter_map(of_not_run);
        not_run
            .chain(self.unmapped.iter().map(of_unmapped))
            .collect()
    }
}

/// `None` where nothing is there to run, or where it ran and has a finding.
fn of_not_run(entry: &NotRun) -> Option<RunbookEntry> {
    use NotRunReason::*;
    let settings = config::FILE_NAME;
    let needs = match &entry.reason {
        NoTests | Finding(_) => return None,
        Check { obstacle, .. } => obstacle.needs(),
        SuiteLeftOut { needs, .. } => needs.clone(),
        Restricted(restriction) => format!("to be asked for, with --include {restriction}"),
        EnvVarUnset(name) => format!("the variable {name}"),
        ServiceUnavailable(name) => {
            let how = entry.by_hand.how_to_start.as_ref();
            let how = how.map(|how| format!(". How to start: {how}"));
            format!("the service {name}{}", how.unwrap_or_default())
        }
        RunDirectoryUnavailable => "the folder that it runs in".to_owned(),
        NoCommand => format!("a `command` in {settings}"),
        RepoNotFound => "a checkout of the repo".to_owned(),
        Interrupted => "another call, with time to finish".to_owned(),
        Bailed => "a call without --bail".to_owned(),
        NoNameFilter => "a call without -k".to_owned(),
        NoTestExecuted => "a test that its command finds and does not skip".to_owned(),
        TestsDropped(what) => format!("a repair: {what}"),
        UnrecognizedArgument => "a word that `regress --help` lists".to_owned(),
    };
    let (title, command) = match &entry.reason {
        Check { name, command, .. } | SuiteLeftOut { name, command, .. } => {
            (format!("{} — {name}", entry.subject), command)
        }
        _ => (entry.subject.to_string(), &entry.by_hand.command),
    };
    Some(RunbookEntry {
        title,
        needs,
        command: command.clone(),
    })
}

/// The full suite holds whatever tests the token stands for.
fn of_unmapped(entry: &Unmapped) -> RunbookEntry {
    use UnmappedReason::*;
    let needs = match entry.reason {
        RepoNotFound => "a checkout of its repo",
        UnrecognizedRepo => "the name of a repo of this workspace",
        Unrecognized => "a use case that the project's inventory lists",
        NoStrategy => "a test strategy, which `regress init` writes",
        NoTestsMapped | MappingUnresolved => "tests in the test map, or else the full suite",
        FilesRefused | EmbeddedRefused => "the full suite, which cannot be narrowed to it",
    };
    let command = match entry.reason {
        RepoNotFound | UnrecognizedRepo => None,
        _ if !entry.token.contains(':') => Some("regress full".to_owned()),
        _ => Some(format!(
            "regress {}",
            shell::quote(&format!("full:{}", entry.repo()))
        )),
    };
    RunbookEntry {
        title: entry.token.clone(),
        needs: needs.to_owned(),
        command,
    }
}
