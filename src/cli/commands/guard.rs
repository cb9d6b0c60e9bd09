//! `regress guard`: the ways in which a change weakened the tests.

use std::process::ExitCode;

use serde_json::json;

use super::Context;
use crate::base::{git, text};
use crate::model::issue::{Issue, IssueCounts};
use crate::workflows::guard;
use crate::workflows::verdict::{Exit, Stop, StopKind};

/// List the ways in which a change made tests easier to pass
#[derive(Debug, clap::Args)]
pub struct Guard {
    /// Compare the working tree with its merge base with REF; `auto` finds the target branch
    #[arg(long, value_name = "REF")]
    base: String,

    /// Also report every change outside test files
    #[arg(long)]
    tests_only: bool,
}

impl Guard {
    pub fn run(&self, context: &Context) -> Result<ExitCode, Stop> {
        let repos = context.repos()?;
        let folder = |repo: &str| match repos.len() {
            1 => String::new(),
            _ => format!("{repo}/"),
        };
        let (mut issues, mut unchecked, mut changed) = (Vec::new(), Vec::new(), 0);
        for repo in &repos {
            let base = git::base::find(&repo.name, &repo.root, Some(&self.base))
                .map_err(|problem| Stop::new(StopKind::InvalidInput, &problem.to_string()))?;
            let changes = guard::changes_since(&repo.root, &base)?;
            let review = guard::review(&repo.name, &changes, self.tests_only);
            changed += changes.len();
            issues.extend(review.issues);
            let shown =
                |file: &std::path::PathBuf| format!("{}{}", folder(&repo.name), file.display());
            unchecked.extend(review.unchecked.iter().map(shown));
        }
        let finding = |issue: &Issue| {
            let place = folder(&issue.repo) + &issue.place();
            format!("{place}: {}: {}", issue.kind, issue.description)
        };
        let found = match issues.len() {
            0 => "No findings".to_owned(),
            number => text::count(number, "finding"),
        };
        let lines = (issues.iter().map(finding))
            .chain(
                unchecked
                    .iter()
                    .map(|file| format!("{file}: unchecked: Review this test file by hand.")),
            )
            .chain([format!(
                "{found} in {} since {}.",
                text::count(changed, "changed file"),
                self.base
            )]);
        let json = json!({
            "issue_counts": IssueCounts::of(&issues),
            "issues": issues,
            "unchecked": unchecked,
        });
        context.answer(&json, lines);
        Ok(Exit::failed_if(!issues.is_empty()).into())
    }
}
