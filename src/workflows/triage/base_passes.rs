//! The tests that earlier calls saw pass at the base, so that a regression is told again without a checkout.
//!
//! No failure is kept. It would excuse one of today's, and may have had a cause that no key holds, such as the date.

use std::collections::BTreeMap;
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

use crate::base::files;
use crate::execute::checkout;
use crate::plan::Job;
use crate::project::config;
use crate::source::{Base, RepoState};
use crate::store::uses::{Variables, is_volatile};
use crate::store::{self, Entry, Store};
use crate::workflows::verdict::Failure;

/// What lies outside the repos can break the base too, so a pass is not trusted for longer.
const LIFETIME: Duration = Duration::from_secs(60 * 60);

/// Of one suite, at its latest base.
#[derive(Serialize, Deserialize)]
struct SavedPasses {
    /// A hash of each repo's base commit, settings and installed packages.
    conditions: String,
    variables: Variables,
    /// When each passed, by a hash of its ID.
    tests: BTreeMap<String, SystemTime>,
}

impl Entry for SavedPasses {
    const KIND: &str = "basepasses";
}

pub struct BasePasses {
    store: Store,
    key: String,
    /// The base commit of the suite's own repo.
    pub commit: String,
    saved: SavedPasses,
}

impl BasePasses {
    /// `None` unless every repo has a base, and one differs from it.
    pub fn open(job: &Job, repos: &[RepoState]) -> Option<Self> {
        let differs = |repo: &RepoState| repo.changed.iter().flatten().next().is_some();
        let store = Store::open().filter(|_| repos.iter().any(differs))?;
        let (mut parts, mut commit) = (Vec::new(), None);
        for repo in repos {
            let Base::At(base) = &repo.base else {
                return None;
            };
            commit = commit.or((repo.root == job.suite.root).then(|| base.clone()));
            let settings = files::text_or_empty(&repo.root.join(config::FILE_NAME));
            parts.extend([
                base.clone(),
                settings,
                checkout::installed_stamp(&repo.root)?,
            ]);
        }
        let now = SavedPasses {
            conditions: store::key(&Vec::from_iter(parts.iter().map(String::as_str))),
            variables: Variables::now(&job.suite.command.env, &job.suite.root),
            tests: BTreeMap::new(),
        };
        let holds = |it: &SavedPasses| {
            let mut differing = it.variables.differing(&now.variables).into_iter();
            it.conditions == now.conditions && differing.all(is_volatile)
        };
        let key = job.suite.outcomes_key();
        let mut saved = store.read(&key).filter(holds).unwrap_or(now);
        (saved.tests).retain(|_, time| time.elapsed().is_ok_and(|age| age < LIFETIME));
        Some(Self {
            commit: commit?,
            store,
            key,
            saved,
        })
    }

    pub fn has(&self, failure: &Failure) -> bool {
        hash(failure).is_some_and(|test| self.saved.tests.contains_key(&test))
    }

    /// Takes note of how the test of each failure has just done at the base.
    pub fn keep<'f>(mut self, seen: impl Iterator<Item = (&'f Failure, bool)>) {
        for (test, has_passed) in seen.filter_map(|(it, has_passed)| Some((hash(it)?, has_passed)))
        {
            match has_passed {
                true => self.saved.tests.insert(test, SystemTime::now()),
                false => self.saved.tests.remove(&test),
            };
        }
        self.store.write(&self.key, &self.saved);
    }
}

fn hash(failure: &Failure) -> Option<String> {
    let id = failure.id.as_ref().filter(|_| !failure.outside_tests)?;
    Some(store::key(&[&serde_json::json!(id).to_string()]))
}
