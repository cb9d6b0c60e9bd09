//! Tests and helpers that return early when a variable is missing, and so pass without testing.

mod guards;
mod variables;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::base::files;
use crate::base::words::{lists, mentions};
use crate::execute::RunRecord;
use crate::model::issue::{Issue, IssueKind, Position, Severity};
use crate::source::language::{Language, test_files};

/// Variables that switch something on beside the test, not the test itself.
const SWITCHES: &str = "debug verbose log trace color update bless ci helper subprocess child";

const MOST_HELPERS: usize = 5000;

pub fn find(record: &RunRecord) -> Vec<Issue> {
    let mut issues = Vec::new();
    for file in test_sources(record) {
        let text = files::text_or_empty(&file);
        for (line, name) in guards::early_returns(&file, &text) {
            if mentions(&name, SWITCHES) || is_set_by(&text, &name) {
                continue;
            }
            let is_set = is_set(record, &name);
            let state = if is_set {
                "It was set in this run."
            } else {
                "It was unset in this run."
            };
            let issue = record.job.issue(
                IssueKind::SilentReturn,
                format!("Test code returns early when {name} is missing. {state}"),
            );
            let severity = if is_set {
                Severity::Warning
            } else {
                Severity::Critical
            };
            issues.push(issue.with(severity).at(Some(Position::new(
                record.job.shown_path(&file),
                Some(line),
            ))));
        }
    }
    issues
}

/// The files whose tests ran, and the helpers in their test folders.
fn test_sources(record: &RunRecord) -> BTreeSet<PathBuf> {
    let root = &record.job.suite.root;
    let tests: BTreeSet<&Path> = record
        .results()
        .tests()
        .filter_map(|test| test.file.as_deref())
        .filter(|file| file.starts_with(root))
        .collect();
    let is_test_folder = |dir: &&Path| {
        dir.file_name()
            .is_some_and(|name| lists(test_files::FOLDERS, &name.to_string_lossy()))
    };
    let above = || {
        tests
            .iter()
            .flat_map(|file| file.ancestors().skip(1))
            .filter(|dir| dir.starts_with(root))
    };
    let folders: BTreeSet<&Path> = above()
        .filter(|dir| dir != root)
        .filter(is_test_folder)
        .collect();
    let inside = folders.into_iter().flat_map(|folder| {
        let is_code = |entry: &walkdir::DirEntry| {
            !lists(
                "node_modules fixtures testdata",
                &entry.file_name().to_string_lossy(),
            )
        };
        walkdir::WalkDir::new(folder)
            .into_iter()
            .filter_entry(is_code)
            .flatten()
            .map(walkdir::DirEntry::into_path)
    });
    // Another test file in such a folder did not run, so it is no part of this result.
    let is_helper = |file: &PathBuf| {
        Language::of(file).is_some()
            && !file.file_stem().is_some_and(|stem| {
                mentions(&stem.to_string_lossy(), "test spec")
                    && !mentions(&stem.to_string_lossy(), "helper helpers util utils")
            })
    };
    let conftests: BTreeSet<PathBuf> = above().map(|dir| dir.join("conftest.py")).collect();
    inside
        .filter(is_helper)
        .take(MOST_HELPERS)
        .chain(conftests)
        .chain(tests.iter().map(|file| file.to_path_buf()))
        .collect()
}

/// Whether the file sets the variable itself, as a test does that starts itself as a child.
fn is_set_by(text: &str, name: &str) -> bool {
    let forms = [
        format!("\"{name}="),
        format!("env.{name} = "),
        format!("env(\"{name}\", \"1"),
        format!("Setenv(\"{name}\""),
        format!("setenv(\"{name}\""),
        format!("[\"{name}\"] = "),
    ];
    forms.iter().any(|form| text.contains(form))
}

/// Whether the suite saw the variable: from outside, from its own command, or from a `.env` file.
fn is_set(record: &RunRecord, name: &str) -> bool {
    let job = &record.job;
    let by_command = || {
        job.command().tree().is_some_and(|tree| {
            tree.runner_calls().any(|call| {
                call.command
                    .scope
                    .variable(name)
                    .is_some_and(|value| !value.text.is_empty())
            })
        })
    };
    let by_file = |file| {
        let text = files::text_or_empty(&job.command().dir.join(file));
        text.lines().any(|line| {
            line.split_once('=')
                .is_some_and(|(own, value)| own.trim() == name && !value.trim().is_empty())
        })
    };
    job.has_variable(name) || by_command() || [".env", ".env.test"].into_iter().any(by_file)
}
