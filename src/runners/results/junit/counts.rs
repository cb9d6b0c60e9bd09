//! Holds the count attributes of suites against the cases in them.

use quick_xml::events::BytesStart;

use crate::runners::results::source::{Flaw, MAX_NESTING};
use crate::runners::results::xml::attributes;
use crate::runners::results::{Status, Unlisted};

#[derive(Default)]
pub struct SuiteCounts {
    /// Outermost first.
    open: Vec<OpenSuite>,
    closed: Unlisted,
}

#[derive(Default)]
struct OpenSuite {
    claimed: Counts,
    listed: Counts,
    in_inner_suites: Unlisted,
}

#[derive(Default)]
struct Counts {
    tests: usize,
    failed: usize,
    skipped: usize,
}

impl SuiteCounts {
    pub fn open(&mut self, tag: &BytesStart) -> Result<(), Flaw> {
        if self.open.len() > MAX_NESTING {
            return Err(Flaw::TooDeep);
        }
        let mut suite = OpenSuite::default();
        for (key, value) in attributes(tag) {
            let count = match key {
                "tests" => &mut suite.claimed.tests,
                "failures" | "errors" => &mut suite.claimed.failed,
                "skipped" | "disabled" => &mut suite.claimed.skipped,
                _ => continue,
            };
            *count = count.saturating_add(value.trim().parse().unwrap_or(0));
        }
        self.open.push(suite);
        Ok(())
    }

    /// Some tools count a case once, and some count each of its `failures` and earlier `attempts`.
    pub fn list(&mut self, status: Status, failures: usize, attempts: usize) {
        let has_failed = matches!(status, Status::Fail | Status::Error);
        for OpenSuite { listed, .. } in &mut self.open {
            listed.tests += failures.max(1) + attempts;
            listed.failed += failures.max(has_failed.into()) + attempts;
            listed.skipped += usize::from(status == Status::Skip);
        }
    }

    pub fn close(&mut self) {
        let Some(OpenSuite {
            claimed,
            listed,
            in_inner_suites,
        }) = self.open.pop()
        else {
            return;
        };
        // Some tools count skipped tests and do not list them.
        let known = (listed.tests).saturating_add(claimed.skipped.saturating_sub(listed.skipped));
        let own = Unlisted {
            tests: claimed.tests.saturating_sub(known),
            failed: claimed.failed.saturating_sub(listed.failed),
        };
        let sum =
            (self.open.last_mut()).map_or(&mut self.closed, |outer| &mut outer.in_inner_suites);
        *sum = sum.plus(own.max(in_inner_suites));
    }

    pub fn unlisted(&self) -> Unlisted {
        self.closed
    }
}
