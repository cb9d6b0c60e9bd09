//! What a call left undone: the entries under `Not run:` that only results can show, and the findings that make
//! each such entry count.

use crate::base::files;
use crate::execute::{JobOutcome, RunRecord};
use crate::model::issue::{Issue, IssueKind, Severity};
use crate::plan::{NotRun, NotRunReason, Subject, Unmapped, UnmappedReason};

/// All of one entry of the plan that belongs under `Not run:`.
pub fn not_run(outcome: &JobOutcome) -> Vec<NotRun> {
    let shown = outcome.record.iter().flat_map(RunRecord::not_run);
    outcome.not_run.iter().cloned().chain(shown).collect()
}

impl RunRecord {
    /// What it turned out not to run.
    pub fn not_run(&self) -> Vec<NotRun> {
        let job = &self.job;
        // The tests of the other parts, or those of another suite with the name, answer the call.
        let may_be_empty = job.is_part || job.name_filter.is_some();
        let is_empty = !may_be_empty && !self.has_block() && self.is_empty_pass();
        let dropped = self.results().dropped.iter().map(|dropped| {
            let path = files::relative(&dropped.path, &job.suite.root);
            NotRunReason::TestsDropped(format!("{} {}", path.display(), dropped.cause))
        });
        // The repo has other suites, so say which of them is meant.
        let folder = files::relative(&job.command().dir, &job.suite.root);
        let location = Some(folder).filter(|_| job.suite.shares_block);
        let repo = job.suite.repo.clone();
        let empty =
            is_empty.then(|| job.not_run(Subject { repo, location }, NotRunReason::NoTestExecuted));
        let dropped = dropped.map(|reason| job.not_run(Subject::whole(&job.suite.repo), reason));
        empty.into_iter().chain(dropped).collect()
    }
}

impl NotRun {
    /// `None` if the project itself chose to leave this out.
    pub fn finding(&self) -> Option<Issue> {
        use NotRunReason::*;
        let issue = |kind, description: String| Issue::new(kind, &self.subject.repo, description);
        Some(match &self.reason {
            NoTests | Bailed | Restricted(_) | Check { .. } | Finding(_) => return None,
            EnvVarUnset(_)
            | ServiceUnavailable(_)
            | RunDirectoryUnavailable
            | NoCommand
            | RepoNotFound
            | NoNameFilter
            | Interrupted => issue(IssueKind::NotRun, format!("Not run: {self}.")),
            UnrecognizedArgument => issue(IssueKind::Unmapped, format!("Not run: {self}.")),
            NoTestExecuted => issue(IssueKind::NoTests, NO_TEST_EXECUTED.to_owned()),
            TestsDropped(what) => issue(IssueKind::TestsDropped, format!("Not run: {what}.")),
            SuiteLeftOut {
                description,
                is_special,
                ..
            } => {
                let issue = issue(IssueKind::SuiteLeftOut, format!("Not run: {description}."));
                match is_special {
                    true => issue.with(Severity::Warning),
                    false => issue,
                }
            }
        })
    }

    /// The entry for a critical finding that neither fails a block nor stems from an entry.
    pub fn of_finding(finding: &Issue) -> Option<Self> {
        use IssueKind::*;
        let is_unlisted = matches!(
            finding.kind,
            MostlySkipped | MissingEnv | TestsRemoved | SilentReturn | Cached
        );
        // `; ` parts the entries of the list.
        let text = finding
            .description
            .trim_end_matches('.')
            .replace("; ", ", ");
        (is_unlisted && finding.severity == Severity::Critical).then(|| {
            let reason = NotRunReason::Finding(format!("{}: {text}", finding.kind));
            Self::new(Subject::whole(&finding.repo), reason)
        })
    }
}

pub const NO_TEST_EXECUTED: &str = "The command exited 0, but no test was executed.";

impl Unmapped {
    /// `None` if the project's own map says that the token has no tests.
    pub fn finding(&self) -> Option<Issue> {
        (self.reason != UnmappedReason::NoTestsMapped).then(|| {
            Issue::new(
                IssueKind::Unmapped,
                self.repo(),
                format!("Not run: {self}."),
            )
        })
    }

    /// The repo that its token names.
    pub fn repo(&self) -> &str {
        let token = &self.token;
        let prefix = || token.rsplit_once(':').map(|(repo, _)| repo);
        token.strip_prefix("full:").or_else(prefix).unwrap_or(token)
    }
}
