//! What other runs saw of the tests that failed: a retry, the base, or a saved result.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use crate::analyze::{Failure, Frame, Gate, SavedRun, TestTitle};
use crate::exec::RunRecord;
use crate::runner::Status;

#[derive(Default)]
pub struct Witness {
    statuses: HashMap<TestTitle, Vec<Status>>,
    faults: HashMap<TestTitle, Vec<Fault>>,
    /// Why a test that it did not see may exist all the same.
    blind_spot: Option<String>,
    /// The first compile or collection error.
    broken: Option<String>,
    /// For each of its runs; `None` for one that did not come to an end of its own.
    gates: Vec<Option<Gate>>,
    /// The services that its runs did not start themselves.
    pub found_up: Vec<String>,
}

/// How a test failed.
#[derive(Debug, Clone)]
pub struct Fault {
    pub message: String,
    pub frame: Option<Frame>,
    /// The root of the checkout in which it failed, if that is at hand.
    pub root: Option<PathBuf>,
}

#[derive(Debug)]
pub enum Seen<'a> {
    Passed,
    /// Once for each test of that name that failed; never for a failure outside tests.
    Failed(&'a [Fault]),
    Skipped,
    Absent,
    /// It cannot tell, for this reason.
    Blind(&'a str),
}

impl Witness {
    pub fn add(&mut self, record: Option<&RunRecord>) {
        let Some(record) = record.filter(|record| record.results.is_some()) else {
            self.gates.push(None);
            self.blind_spot = Some("the call was cut short".to_owned());
            return;
        };
        let (run, results) = (&record.run, record.results());
        self.gates.push(Some(record.gate()));
        self.found_up.extend_from_slice(&record.found_up);
        for test in results.tests().filter(|test| !test.outside_tests) {
            self.statuses
                .entry(TestTitle::of(test, &run.root))
                .or_default()
                .push(test.status);
        }
        for failure in Failure::all(record) {
            if failure.outside_tests {
                self.broken.get_or_insert_with(|| {
                    format!(
                        "{} does not build or load: {}",
                        failure.name,
                        failure.headline()
                    )
                });
            } else {
                let fault = Fault {
                    message: failure.message.clone(),
                    frame: failure.frames.first().cloned(),
                    root: Some(run.root.clone()),
                };
                self.faults.entry(failure.title()).or_default().push(fault);
            }
        }
        if !results.are_finished() || results.are_cut_short() {
            let last_words = crate::analyze::last_words(record);
            self.blind_spot
                .get_or_insert(format!("its results are incomplete ({last_words})"));
        }
    }

    pub fn saved<'a>(runs: impl Iterator<Item = &'a SavedRun>) -> Self {
        let mut witness = Self::default();
        for run in runs {
            witness
                .gates
                .push(run.result.filter(|_| run.exit_code.is_some()));
            for test in run.tests.iter().flatten() {
                witness
                    .statuses
                    .entry(TestTitle::new(&test.file, &test.name))
                    .or_default()
                    .push(test.status);
            }
            for failure in &run.failures {
                let fault = Fault {
                    message: failure.error.clone(),
                    frame: failure.frame.as_deref().and_then(Frame::parse),
                    root: None,
                };
                witness
                    .faults
                    .entry(TestTitle::new(&failure.file, &failure.test_name))
                    .or_default()
                    .push(fault);
            }
            if run.tests.is_none() || run.partial || run.mode != crate::plan::Mode::Full {
                witness.blind_spot = Some("it does not list every test".to_owned());
            }
        }
        if witness.gates.is_empty() {
            witness.blind_spot = Some("it has no run of this repo".to_owned());
        }
        witness
    }

    pub fn sees(&self, failure: &Failure) -> Seen<'_> {
        let blind_spot = self.broken.as_deref().or(self.blind_spot.as_deref());
        if failure.outside_tests {
            return self.sees_whole(failure, blind_spot);
        }
        let identity = failure.title();
        match (
            self.faults.get(&identity),
            self.statuses.get(&identity),
            blind_spot,
        ) {
            (Some(faults), ..) => Seen::Failed(faults),
            (None, Some(statuses), _) if statuses.contains(&Status::Pass) => Seen::Passed,
            (None, Some(_), _) => Seen::Skipped,
            (None, None, Some(reason)) => Seen::Blind(reason),
            (None, None, None) => Seen::Absent,
        }
    }

    /// For a failure that is no test, whole runs are compared.
    fn sees_whole<'a>(&'a self, failure: &Failure, blind_spot: Option<&'a str>) -> Seen<'a> {
        let all_passed =
            !self.gates.is_empty() && self.gates.iter().all(|gate| *gate == Some(Gate::Pass));
        // A file that does not load here did load there, whatever its tests then did.
        let has_loaded = !failure.is_whole_run && blind_spot.is_none() && !self.statuses.is_empty();
        if all_passed || has_loaded {
            Seen::Passed
        } else if !self.gates.is_empty()
            && !self.gates.contains(&None)
            && (failure.is_whole_run || self.broken.is_none())
        {
            Seen::Failed(&[])
        } else {
            Seen::Blind(blind_spot.unwrap_or("it did not run to its end"))
        }
    }
}

impl Fault {
    /// Whether `failure`, in the repo at `root`, has this cause: the same masked message, at the same line of code.
    pub fn is_cause_of(
        &self,
        failure: &Failure,
        root: &Path,
        is_changed: impl Fn(&Path) -> bool,
    ) -> bool {
        let message = match &self.root {
            Some(own) => self
                .message
                .replace(&*own.to_string_lossy(), &root.to_string_lossy()),
            None => self.message.clone(),
        };
        let is_same_place = match (&self.frame, failure.frames.first()) {
            // An edit above it moves a line, so in a changed file lines are compared by their text.
            (Some(then), Some(now)) if then.file == now.file && is_changed(&now.file) => {
                match &self.root {
                    Some(own) => then
                        .text(own)
                        .is_some_and(|text| Some(text) == now.text(root)),
                    None => then.line == now.line,
                }
            }
            (then, now) => then.as_ref() == now,
        };
        is_same_place && crate::analyze::masked(&message) == failure.cause().masked_message
    }
}
