//! The proof that a runner's listed failures are all that went wrong in it.

use serde::{Deserialize, Serialize};

use super::{Invocation, Status, TestCase, message};
use crate::base::text;

/// A runner's own word on one start, taken from elsewhere than the results that it is held against.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tally {
    /// How many results were due, as [`Invocation::tests`] counts them.
    pub tests: usize,
    /// How many of them failed, errors outside tests included.
    pub failed: usize,
    /// Its exit status, if that is not the one which those failures alone give.
    pub odd_status: Option<i32>,
}

/// What a runner counts beyond what it lists. Unlike a [`Tally`], it stays true when records are merged or left out.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Unlisted {
    pub tests: usize,
    pub failed: usize,
}

impl Unlisted {
    /// The tally of a start of which `listed` is kept.
    pub fn tally(self, listed: &[TestCase]) -> Tally {
        Tally {
            tests: self.tests.saturating_add(listed.len()),
            failed: self.failed.saturating_add(failed_among(listed)),
            odd_status: None,
        }
    }

    /// With what another part of the run leaves out.
    pub fn plus(self, other: Self) -> Self {
        Self {
            tests: self.tests.saturating_add(other.tests),
            failed: self.failed.saturating_add(other.failed),
        }
    }

    /// With what another count of the same tests shows.
    pub fn max(self, other: Self) -> Self {
        Self {
            tests: self.tests.max(other.tests),
            failed: self.failed.max(other.failed),
        }
    }
}

impl Tally {
    pub fn new(tests: u64, failed: u64) -> Self {
        let size = |count| usize::try_from(count).unwrap_or(usize::MAX);
        Self {
            tests: size(tests),
            failed: size(failed),
            odd_status: None,
        }
    }

    pub fn beyond(self, listed: &[TestCase]) -> Unlisted {
        Unlisted {
            tests: self.tests.saturating_sub(listed.len()),
            failed: self.failed.saturating_sub(failed_among(listed)),
        }
    }
}

fn failed_among(tests: &[TestCase]) -> usize {
    tests.iter().filter(|test| test.has_failed()).count()
}

impl Invocation {
    /// Changes its records, and keeps its tally as far from them as it was.
    pub fn edit_tests<T>(&mut self, edit: impl FnOnce(&mut Vec<TestCase>) -> T) -> T {
        let before = self.tally.map(|it| (it.beyond(&self.tests), it.odd_status));
        let outcome = edit(&mut self.tests);
        self.tally = before.map(|(unlisted, odd_status)| Tally {
            odd_status,
            ..unlisted.tally(&self.tests)
        });
        outcome
    }

    /// Whether its failed tests give the exit status `code`.
    ///
    /// A report does not say who wrote it, so there any code will do that is common for failed tests.
    pub(super) fn explains(&self, code: i32) -> bool {
        let Some(runner) = self.runner else {
            let has_error = self.tests.iter().any(|test| test.status == Status::Error);
            let count = self.tally.map(|tally| tally.failed.min(255));
            // Those of CTest, nextest and cargo; PHPUnit's for errors; and Mocha's and Perl's count.
            return [1, 8, 100, 101].contains(&code)
                || (code == 2 && has_error)
                || usize::try_from(code).ok() == count;
        };
        [
            Some(1),
            runner.profile().failure_status,
            self.failure_status,
        ]
        .contains(&Some(code))
    }

    /// What is seen to have gone wrong beside its failed tests. It reads as a sentence without its full stop.
    pub(super) fn fault_beside_tests(&self) -> Option<String> {
        let unfinished =
            || (!self.finished).then(|| format!("{} did not get to its end", self.reporter()));
        match &self.other_fault {
            Some(fault) => Some(fault.clone()),
            // The run that goes on behind the failure gives its own account.
            None if self.cut_short => None,
            None => unfinished().or_else(|| self.difference_from(self.tally?)),
        }
    }

    /// Why nothing shows that its failed tests are all that failed.
    pub(super) fn missing_tally(&self) -> Option<String> {
        (self.tally.is_none() && self.has_failure() && !self.cut_short)
            .then(|| format!("{} gives no count of its own", self.reporter()))
    }

    fn difference_from(&self, tally: Tally) -> Option<String> {
        let reporter = self.reporter();
        let failed = failed_among(&self.tests);
        if let Some(status) = tally.odd_status {
            Some(format!(
                "{reporter} ended with status {status}, which its failed tests do not give"
            ))
        } else if tally.failed > failed {
            let counted = text::count(tally.failed, "failure");
            Some(format!("{reporter} counts {counted}, and lists {failed}"))
        } else if tally.tests > self.tests.len() {
            let missing = text::count(tally.tests - self.tests.len(), "test");
            Some(format!("{missing} of {reporter} got no result"))
        } else if self.tests.iter().any(has_cut_failure) {
            Some("a failure is too long to be compared".to_owned())
        } else {
            None
        }
    }

    fn reporter(&self) -> String {
        match self.runner {
            Some(runner) => format!("`{}`", runner.profile().name()),
            None => "the report".to_owned(),
        }
    }
}

fn has_cut_failure(test: &TestCase) -> bool {
    let later = test.later_failures.iter().map(|failure| &failure.trace);
    let mut texts = [&test.message, &test.trace].into_iter().chain(later);
    test.has_failed() && texts.any(|text| text.contains(message::CUT))
}
