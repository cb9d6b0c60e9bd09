//! The proof that a runner's listed failures are all that went wrong in it.

use serde::{Deserialize, Serialize};

use super::Invocation;
use crate::text;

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

// Temporary: whether the readers of JavaScript's and Python's runners give a tally yet.
const SCRIPTING_DONE: bool = true;

// Temporary: whether all other readers do.
const OTHERS_DONE: bool = false;

impl Invocation {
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
        use crate::language::Language::{JavaScript, Python};
        let is_done = match self.runner.map(|runner| runner.profile().language) {
            Some(JavaScript | Python) => SCRIPTING_DONE,
            _ => OTHERS_DONE,
        };
        (is_done && self.tally.is_none() && self.has_failure() && !self.cut_short)
            .then(|| format!("{} gives no count of its own", self.reporter()))
    }

    fn difference_from(&self, tally: Tally) -> Option<String> {
        let reporter = self.reporter();
        let failed = self.tests.iter().filter(|test| test.has_failed()).count();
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
