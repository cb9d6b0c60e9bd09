//! Finds the tests of a report that another source has given already, under whatever form of their names.

use std::collections::{BTreeSet, HashMap};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;

use super::{Invocation, Status, TestCase};

/// Tests that are counted. Each can account for one test of a report.
pub struct Counted {
    /// By outcome, place, and each ending of the name.
    index: HashMap<u64, Vec<usize>>,
    /// The invocation and outcome of each test that has not accounted for one yet.
    unpaired: Vec<Option<(usize, Status)>>,
}

#[derive(Hash, Clone, Copy)]
enum TestScope<'a> {
    Anywhere,
    File(Option<&'a Path>),
}

impl Counted {
    pub fn new(invocations: &[Invocation]) -> Self {
        let mut counted = Self {
            index: HashMap::new(),
            unpaired: Vec::new(),
        };
        for (source, invocation) in invocations.iter().enumerate() {
            for test in &invocation.tests {
                for place in [TestScope::Anywhere, TestScope::File(test.file.as_deref())] {
                    for key in keys(test, &test.name, place) {
                        counted
                            .index
                            .entry(key)
                            .or_default()
                            .push(counted.unpaired.len());
                    }
                }
                counted.unpaired.push(Some((source, outcome(test))));
            }
        }
        counted
    }

    /// Leaves the tests that are new, and tells whether the report is in the main a second account of counted ones.
    pub fn remove_from(&mut self, tests: &mut Vec<TestCase>) -> bool {
        if self.unpaired.is_empty() {
            return false;
        }
        let twins: Vec<_> = tests.iter().map(|test| self.take_twin(test)).collect();
        let found = twins.iter().flatten().count();
        // A few equal names are chance.
        if found == 0 || found * 2 < tests.len() {
            for (id, entry) in twins.into_iter().flatten() {
                self.unpaired[id] = Some(entry);
            }
            return false;
        }
        let sources: BTreeSet<usize> = twins
            .iter()
            .flatten()
            .map(|(_, (source, _))| *source)
            .collect();
        // What is left on both sides was named too differently, and pairs up by outcome.
        let mut spare = [Status::Pass, Status::Fail, Status::Skip].map(|status| {
            let is_spare =
                |entry: &&(usize, Status)| entry.1 == status && sources.contains(&entry.0);
            (
                status,
                self.unpaired.iter().flatten().filter(is_spare).count(),
            )
        });
        let mut twins = twins.into_iter();
        tests.retain(|test| {
            let mut take_spare = || {
                spare
                    .iter_mut()
                    .find(|(status, left)| *status == outcome(test) && *left > 0)
                    .map(|(_, left)| *left -= 1)
            };
            twins.next().flatten().is_none() && take_spare().is_none()
        });
        true
    }

    fn take_twin(&mut self, test: &TestCase) -> Option<(usize, (usize, Status))> {
        let places = match test.file.as_deref().filter(|file| file.exists()) {
            Some(file) => vec![TestScope::File(Some(file)), TestScope::File(None)],
            None => vec![TestScope::Anywhere],
        };
        let own_name = test.selector_or_name();
        places.into_iter().find_map(|place| {
            let candidates = self.index.get_mut(&keys(test, own_name, place).last()?)?;
            std::iter::from_fn(|| candidates.pop())
                .find_map(|id| Some((id, self.unpaired[id].take()?)))
        })
    }
}

/// Formats disagree on what is an error and what a failure.
fn outcome(test: &TestCase) -> Status {
    if test.has_failed() {
        Status::Fail
    } else {
        test.status
    }
}

/// A key for the last word of `name`, one for the last two, and so on.
fn keys(test: &TestCase, name: &str, place: TestScope) -> impl Iterator<Item = u64> {
    let mut hasher = DefaultHasher::new();
    (outcome(test) as u8, place).hash(&mut hasher);
    let words = name
        .rsplit(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty());
    words.map(move |word| {
        word.hash(&mut hasher);
        hasher.finish()
    })
}
