//! What one run saw of the tests that failed: the first run, a retry, a run at the base, or a saved result.

use std::collections::HashMap;

use super::signature::{Origin, Signature};
use crate::execute::RunRecord;
use crate::execute::{Gate, Shared, last_words};
use crate::plan::{Job, Mode};
use crate::runners::Status;
use crate::workflows::verdict::{Failure, RunEntry, Symptom, TestId, TestTitle};

/// A test's title and variant. Its namesakes share it.
type Key = (TestTitle, Option<String>);

#[derive(Default)]
pub struct Witness {
    /// One for each namesake, in their order.
    statuses: HashMap<Key, Vec<Status>>,
    failures: HashMap<Key, Vec<Signature>>,
    /// It knows of each failed test only what a report shows: one message and one line.
    is_brief: bool,
    /// Why a test that it did not see may exist all the same.
    blind_spot: Option<String>,
    /// The first compile or collection error.
    broken: Option<String>,
    /// For each of its runs; `None` for one that did not come to an end of its own.
    gates: Vec<Option<Gate>>,
    /// The services that its runs did not start themselves.
    pub found_up: Vec<String>,
    pub shared: Vec<Shared>,
    /// For each failed test, the first line of its message.
    headlines: HashMap<Key, String>,
}

#[derive(Debug, PartialEq)]
pub enum Seen<'a> {
    Passed,
    /// With every failure of the test and its namesakes; none for a failure outside tests.
    Failed(&'a [Signature]),
    Skipped,
    Absent,
    /// It cannot tell, for this reason.
    Blind(&'a str),
}

fn key(id: &TestId) -> Key {
    (id.title.clone(), id.variant.clone())
}

impl Witness {
    /// One that has seen nothing, and will keep as much of a failure as this one.
    pub fn blank(&self) -> Self {
        Self {
            is_brief: self.is_brief,
            ..Self::default()
        }
    }

    /// Once it has seen `record`; `None` for a run that was cut short. `as_today` gives a text the paths of the working tree.
    pub fn with(mut self, record: Option<&RunRecord>, as_today: impl Fn(&str) -> String) -> Self {
        let Some(record) = record.filter(|record| record.results.is_some()) else {
            self.gates.push(None);
            let cause = record.and_then(|record| record.end.cause());
            self.blind_spot = Some(cause.unwrap_or_else(|| "the run was cut short".to_owned()));
            return self;
        };
        let results = record.results();
        self.gates.push(Some(record.gate()));
        self.found_up.extend_from_slice(&record.found_up);
        self.shared.extend_from_slice(&record.shared);
        for (test, id) in record.tests_with_ids() {
            if !test.outside_tests {
                self.statuses.entry(key(&id)).or_default().push(test.status);
            }
        }
        for failure in Failure::all(record) {
            let (name, headline) = (&failure.name, failure.headline());
            match failure.id.as_ref().filter(|_| !failure.outside_tests) {
                Some(id) => {
                    let symptoms = match self.is_brief {
                        true => &[failure.brief()][..],
                        false => &failure.symptoms,
                    };
                    let origin = Origin {
                        root: Some(&record.job.suite.root),
                        file: failure.file.as_deref(),
                        line: failure.line,
                    };
                    self.add_failure(key(id), symptoms, origin, &as_today);
                }
                None if self.broken.is_some() => {}
                None => self.broken = Some(format!("{name} does not build or load: {headline}")),
            }
        }
        if !results.are_finished() || results.are_cut_short() {
            let reason = format!("its results are incomplete ({})", last_words(record));
            self.blind_spot.get_or_insert(reason);
        }
        self
    }

    /// What `saved` runs say of the suite of `run`.
    pub fn saved(saved: &[&RunEntry], run: &Job) -> Self {
        let mut witness = Self::default();
        let suite = run.suite.id.clone();
        let has_suite = saved.iter().any(|saved| saved.has_suite(&suite));
        for saved in saved {
            (witness.gates).push(saved.result.filter(|_| saved.exit_code.is_some()));
            for test in saved.tests.iter().flatten() {
                let key = (test.title(), test.variant.clone());
                witness.statuses.entry(key).or_default().push(test.status);
            }
            for failure in &saved.failures {
                if has_suite && failure.suite.as_ref().is_some_and(|own| *own != suite) {
                    continue;
                }

                let origin = Origin {
                    root: None,
                    file: failure.file.as_ref().map(AsRef::as_ref),
                    line: None,
                };
                witness.is_brief |= failure.errors.is_none();
                let key = (failure.title(), failure.variant.clone());
                witness.add_failure(key, &failure.symptoms(), origin, |text| {
                    saved.as_today(text, run)
                });
            }
            if saved.tests.is_none() || saved.partial || saved.mode != Mode::Full {
                witness.blind_spot = Some("it does not list every test".to_owned());
            }
        }
        if saved.is_empty() {
            witness.blind_spot = Some("it has no run of this repo".to_owned());
        }
        witness
    }

    fn add_failure(
        &mut self,
        key: Key,
        symptoms: &[Symptom],
        origin: Origin,
        as_today: impl Fn(&str) -> String,
    ) {
        for symptom in symptoms {
            let symptom = Symptom {
                message: as_today(&symptom.message),
                frames: symptom.frames.clone(),
            };
            let headline = symptom.message.lines().next().unwrap_or_default();
            (self.headlines.entry(key.clone())).or_insert_with(|| headline.to_owned());
            let signature = Signature::new(&symptom, origin);
            self.failures
                .entry(key.clone())
                .or_default()
                .push(signature);
        }
    }

    pub fn sees(&self, failure: &Failure) -> Seen<'_> {
        let blind_spot = self.broken.as_deref().or(self.blind_spot.as_deref());
        let Some(key) = failure
            .id
            .as_ref()
            .filter(|_| !failure.outside_tests)
            .map(key)
        else {
            return self.sees_whole(failure, blind_spot);
        };
        let lacks_variant = || self.statuses.contains_key(&(key.0.clone(), None));
        match (self.failures.get(&key), self.statuses.get(&key), blind_spot) {
            (Some(failures), ..) => Seen::Failed(failures),
            (None, Some(statuses), _) if statuses.contains(&Status::Pass) => Seen::Passed,
            (None, Some(_), _) => Seen::Skipped,
            (None, None, Some(reason)) => Seen::Blind(reason),
            (None, None, None) if lacks_variant() => Seen::Blind("it does not name its project"),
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
        } else if self.has_ended() && (failure.is_whole_run || self.broken.is_none()) {
            Seen::Failed(&[])
        } else {
            Seen::Blind(blind_spot.unwrap_or("it did not run to its end"))
        }
    }

    /// Whether each of its runs came to an end of its own.
    pub fn has_ended(&self) -> bool {
        !self.gates.is_empty() && !self.gates.contains(&None)
    }

    /// Every failure that it saw of the test of `failure`, and of its namesakes.
    pub fn failures_of(&self, failure: &Failure) -> &[Signature] {
        match self.sees(failure) {
            Seen::Failed(failures) => failures,
            _ => &[],
        }
    }

    pub fn headline_of(&self, failure: &Failure) -> &str {
        let headline = failure
            .id
            .as_ref()
            .and_then(|id| self.headlines.get(&key(id)));
        headline.map_or("", String::as_str)
    }

    /// Whether it has as many namesakes of `failure` as `first` has, and saw that very one pass.
    pub fn saw_namesake_pass(&self, failure: &Failure, first: &Self) -> bool {
        failure.id.as_ref().is_some_and(|id| {
            let (own, today) = (self.statuses.get(&key(id)), first.statuses.get(&key(id)));
            own.zip(today).is_some_and(|(own, today)| {
                own.len() == today.len() && own.get(id.occurrence) == Some(&Status::Pass)
            })
        })
    }
}
