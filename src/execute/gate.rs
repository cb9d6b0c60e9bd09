//! The only place that decides a gate result. A run passes if its command exits 0 and its results bear that out.

use std::fmt;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::base::{files, text};
use crate::execute::RunRecord;
use crate::model::issue::{IssueKind, Position};
use crate::runners::{self, Invocation};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Gate {
    Pass,
    Fail,
}

impl Gate {
    /// Of a whole with these parts.
    pub fn of_all(mut parts: impl Iterator<Item = Self>) -> Self {
        parts.find(|&gate| gate == Self::Fail).unwrap_or(Self::Pass)
    }
}

/// What the results show that makes an exit status of 0 untrue.
#[derive(Debug, Clone, PartialEq)]
pub enum Contradiction {
    FailedTests(usize),
    /// The name of the runner, if it is known.
    Unfinished(Option<&'static str>),
    /// Where the focus stands, if that is known.
    Focused(Option<Position>),
}

impl Contradiction {
    pub fn kind(&self) -> IssueKind {
        match self {
            Self::FailedTests(_) => IssueKind::FailuresWithExitZero,
            Self::Unfinished(_) => IssueKind::Aborted,
            Self::Focused(_) => IssueKind::Focused,
        }
    }
}

impl fmt::Display for Contradiction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::FailedTests(count) => write!(f, "{} failed", text::count(*count, "test")),
            Self::Unfinished(Some(runner)) => write!(f, "`{runner}` never finished its report"),
            Self::Unfinished(None) => f.write_str("the runner never finished its report"),
            Self::Focused(place) => {
                f.write_str("a focused test, such as `.only`, kept other tests from running")?;
                place.iter().try_for_each(|place| write!(f, " ({place})"))
            }
        }
    }
}

impl RunRecord {
    pub fn gate(&self) -> Gate {
        if self.exited_zero() && self.false_pass().is_none() {
            Gate::Pass
        } else {
            Gate::Fail
        }
    }

    /// Why it fails although its command exited 0.
    pub fn false_pass(&self) -> Option<Contradiction> {
        let is_barred = |found: &Contradiction| !self.job.suite.allowed.contains(&found.kind());
        let mut all = self.contradictions().into_iter();
        all.find(is_barred).filter(|_| self.exited_zero())
    }

    /// Allowed or not. A focus is among them whatever the status, as it hides tests from a failed run too.
    pub fn contradictions(&self) -> Vec<Contradiction> {
        let results = self.results();
        let failed = results.tests().filter(|test| test.has_failed()).count();
        let unfinished = |invocation: &Invocation| {
            let runner = invocation.runner.map(|runner| runner.profile().name());
            (!invocation.finished).then_some(Contradiction::Unfinished(runner))
        };
        let focused = |invocation: &Invocation| {
            let place = invocation.focused.as_deref()?;
            let shown = files::relative(
                &self.job.command().dir.join(Path::new(place)),
                &self.job.suite.root,
            );
            let position = (!place.is_empty()).then(|| shown.display().to_string().into());
            Some(Contradiction::Focused(position))
        };
        let mut found = Vec::new();
        if self.exited_zero() {
            found.extend((failed > 0).then_some(Contradiction::FailedTests(failed)));
            found.extend(results.invocations.iter().filter_map(unfinished));
        }
        found.extend(results.invocations.iter().filter_map(focused));
        found
    }

    /// Whether it would pass, though no test was executed. A shard's part may hold none; the merge looks at the whole.
    pub fn is_empty_pass(&self) -> bool {
        let (job, results) = (&self.job, self.results());
        let says_none = || match results.are_known() || job.command().only_lists() {
            true => true,
            // Output that was dropped may have held the summary of another runner, which did run tests.
            false => {
                !self.truncated && runners::says_no_test_ran(&String::from_utf8_lossy(&self.output))
            }
        };
        job.suite.kind.is_test()
            && (!job.is_part || !job.tests.asked().is_empty())
            && !results.tests().any(|test| test.was_executed())
            && self.gate() == Gate::Pass
            && says_none()
    }

    /// Whether it has a gate result to show. One that tested nothing has none, unless the user allows that of a full run.
    pub fn has_block(&self) -> bool {
        let job = &self.job;
        let may_be_empty = job.tests.asked().is_empty()
            && job.name_filter.is_none()
            && job.suite.allowed.contains(&IssueKind::NoTests);
        self.end != crate::execute::End::Interrupted && (may_be_empty || !self.is_empty_pass())
    }
}
