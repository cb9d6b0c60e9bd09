//! `--changed`: from the changed files and what is known of each test, to the tests and the cause for each.

use std::collections::{BTreeMap, BTreeSet};

use derive_more::Display;
use itertools::Itertools;

use crate::usecases::testmap::{RepoFile, Traces};

/// What is known of one test.
#[derive(Debug, Clone)]
pub struct TestFacts<'a> {
    pub place: &'a RepoFile,
    /// Its file holds nothing but tests.
    pub is_separate: bool,
    pub traces: Option<&'a Traces>,
    /// Its trace was made with other inputs than today's.
    pub is_stale: bool,
    /// It loads a compiler's or a bundler's output, whose source is in no trace.
    pub loads_built_files: bool,
    /// The files that the map names as evidence for its relationships.
    pub evidence: Vec<RepoFile>,
}

/// What a changed file is.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum FileKind {
    Gone,
    Configuration,
    /// Code, or data that is compiled into it.
    Source,
    Data,
}

/// The change in one repo.
#[derive(Debug, Clone)]
pub struct RepoChange {
    pub repo: String,
    /// It holds a row of the strategy. What no test loads from another repo is that repo's concern.
    pub is_own: bool,
    /// By their paths; or why they are not known.
    pub files: Result<Vec<(String, FileKind)>, String>,
}

#[derive(Debug, Default)]
pub struct ChangedTests {
    /// The indices of the selected tests.
    pub by_cause: BTreeMap<SelectionCause, BTreeSet<usize>>,
    /// By repo, why no trace can tell what its change reaches.
    pub untraceable: BTreeMap<String, Vec<String>>,
    /// Something has changed here. If not, `by_cause` has what must run once something has changed elsewhere.
    pub is_changed: bool,
    /// All that has changed is test files.
    pub is_within_tests: bool,
}

/// Why tests run; it ends with a verb.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Display)]
pub enum SelectionCause {
    #[display("The change to {_0} selects")]
    File(RepoFile),
    #[display("The change in {_0}, which no trace accounts for, selects what loads from there:")]
    Repo(String),
    #[display("A stale trace selects")]
    Stale,
    #[display("Having no trace selects")]
    Untraced,
    #[display("Starting other programs selects")]
    Programs,
    #[display("Loading built files selects")]
    Built,
}

pub fn select(tests: &[TestFacts], changes: &[RepoChange]) -> ChangedTests {
    use SelectionCause::{Built, Programs, Untraced};
    let mut found = ChangedTests::default();
    let mut is_beyond_tests = false;
    for change in changes {
        let mut untraceable = Vec::from_iter(change.files.as_ref().err().cloned());
        for (path, kind) in change.files.iter().flatten() {
            let place = RepoFile {
                repo: change.repo.clone(),
                path: path.clone(),
            };
            let is_test = tests
                .iter()
                .any(|test| test.is_separate && *test.place == place);
            let is_traced = || tests.iter().any(|test| test.loads(&place));
            is_beyond_tests |= !is_test;
            let why = match kind {
                FileKind::Gone => Some("is deleted or renamed"),
                FileKind::Configuration => Some("is configuration"),
                _ if is_test => None,
                FileKind::Data => Some("is data"),
                FileKind::Source => (change.is_own && !is_traced()).then_some("is in no trace"),
            };
            untraceable.extend(why.map(|why| format!("{path} {why}")));
            let reached = indices(tests, |test| {
                *test.place == place || test.loads(&place) || test.evidence.contains(&place)
            });
            found.add(SelectionCause::File(place), reached);
        }
        if !untraceable.is_empty() {
            found.untraceable.insert(change.repo.clone(), untraceable);
        }
    }
    found.add_rest(SelectionCause::Stale, indices(tests, |test| test.is_stale));
    is_beyond_tests |=
        !found.untraceable.is_empty() || found.by_cause.contains_key(&SelectionCause::Stale);
    found.is_changed = is_beyond_tests || !found.by_cause.is_empty();
    found.is_within_tests = found.is_changed && !is_beyond_tests;

    // Any change may reach a test that cannot be seen into.
    for repo in Vec::from_iter(found.untraceable.keys().cloned()) {
        let loading = indices(tests, |test| {
            test.traces.is_some_and(|it| it.loaded.contains_key(&repo))
        });
        found.add_rest(SelectionCause::Repo(repo), loading);
    }
    let starts_programs = |test: &TestFacts| test.traces.is_some_and(|it| it.starts_programs);
    found.add_rest(Untraced, indices(tests, |test| test.traces.is_none()));
    found.add_rest(Programs, indices(tests, starts_programs));
    found.add_rest(Built, indices(tests, |test| test.loads_built_files));
    found
}

fn indices(tests: &[TestFacts], is_wanted: impl Fn(&TestFacts) -> bool) -> BTreeSet<usize> {
    tests.iter().positions(is_wanted).collect()
}

impl TestFacts<'_> {
    fn loads(&self, file: &RepoFile) -> bool {
        (self.traces).is_some_and(|traces| traces.holds(&file.repo, &file.path))
    }

    /// Its file is named like a test's, but only serves others.
    fn is_helper(&self) -> bool {
        self.traces.is_some_and(|traces| traces.is_helper)
    }
}

impl ChangedTests {
    fn add(&mut self, cause: SelectionCause, tests: BTreeSet<usize>) {
        if !tests.is_empty() {
            self.by_cause.insert(cause, tests);
        }
    }

    /// Adds those of `tests` that have no cause yet.
    fn add_rest(&mut self, cause: SelectionCause, tests: BTreeSet<usize>) {
        self.add(cause, &tests - &self.all());
    }

    fn all(&self) -> BTreeSet<usize> {
        self.by_cause.values().flatten().copied().collect()
    }

    /// The selected ones of `tests`, less the helpers that another selected test loads anyway.
    pub fn to_run(&self, tests: &[TestFacts]) -> BTreeSet<usize> {
        let all = self.all();
        let is_carried = |test: &TestFacts| {
            let mut others = all.iter().map(|&at| &tests[at]);
            test.is_helper() && others.any(|other| !other.is_helper() && other.loads(test.place))
        };
        &all - &indices(tests, is_carried)
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::{btree_map, btree_set, vec};
    use proptest::prelude::*;
    use proptest::sample::select as one_of;

    use super::*;

    const PATH: &str = "[a-h]";

    /// A test's file, its trace, and whether that is stale.
    type KnownTrace = (RepoFile, Option<Traces>, bool);

    fn place(path: &str) -> RepoFile {
        let (repo, path) = ("shop".to_owned(), path.to_owned());
        RepoFile { repo, path }
    }

    fn traces(loaded: BTreeSet<String>, is_helper: bool) -> Traces {
        Traces {
            loaded: [("shop".to_owned(), loaded)].into(),
            is_helper,
            ..Traces::default()
        }
    }

    fn facts(known: &[KnownTrace]) -> Vec<TestFacts<'_>> {
        let facts = known.iter().map(|(place, traces, is_stale)| TestFacts {
            place,
            is_separate: true,
            traces: traces.as_ref(),
            is_stale: *is_stale,
            loads_built_files: false,
            evidence: Vec::new(),
        });
        facts.collect()
    }

    fn after(tests: &[TestFacts], files: &[(String, FileKind)]) -> ChangedTests {
        let change = RepoChange {
            repo: "shop".to_owned(),
            is_own: true,
            files: Ok(files.to_vec()),
        };
        select(tests, &[change])
    }

    fn any_tests() -> impl Strategy<Value = Vec<KnownTrace>> {
        let traced = (btree_set(PATH, 0..4), any::<bool>())
            .prop_map(|(files, is_helper)| traces(files, is_helper));
        let place = PATH.prop_map(|path| place(&path));
        vec(
            (place, prop::option::of(traced), prop::bool::weighted(0.1)),
            0..6,
        )
    }

    fn any_files() -> impl Strategy<Value = Vec<(String, FileKind)>> {
        use FileKind::*;
        let kinds = one_of(&[Gone, Configuration, Data, Source, Source, Source][..]);
        btree_map(PATH, kinds, 0..5).prop_map(Vec::from_iter)
    }

    #[test]
    fn source_selects_the_tests_that_load_it_and_configuration_all() {
        let loading = |test, file: &str| {
            (
                place(test),
                Some(traces([file.into()].into(), false)),
                false,
            )
        };
        let known = [loading("cart.test", "cart"), loading("tax.test", "tax")];
        let tests = facts(&known);
        let found = after(&tests, &[("tax".into(), FileKind::Source)]);
        assert_eq!(
            found.by_cause,
            [(SelectionCause::File(place("tax")), [1].into())].into()
        );
        assert!(found.untraceable.is_empty());
        let found = after(&tests, &[(".env".into(), FileKind::Configuration)]);
        assert_eq!(found.untraceable["shop"], [".env is configuration"]);
        assert_eq!(found.to_run(&tests), [0, 1].into());
        assert!(!after(&tests, &[]).is_changed);
    }

    proptest! {
        #![proptest_config(crate::base::seeded::config())]

        #[test]
        fn a_larger_change_never_selects_fewer_tests(known in any_tests(), files in any_files(), cut in 0..5usize) {
            let tests = facts(&known);
            let (small, large) = (after(&tests, &files[..cut.min(files.len())]), after(&tests, &files));
            prop_assert!(small.all().is_subset(&large.all()));
            prop_assert!(small.is_changed <= large.is_changed);
            prop_assert!(small.untraceable.len() <= large.untraceable.len());
        }

        #[test]
        fn a_test_is_left_out_only_on_the_word_of_a_current_trace(known in any_tests(), files in any_files()) {
            let tests = facts(&known);
            let found = after(&tests, &files);
            let running = Vec::from_iter(found.to_run(&tests).into_iter().map(|at| &tests[at]));
            for test in (0..tests.len()).filter(|at| !found.to_run(&tests).contains(at)).map(|at| &tests[at]) {
                let is_touched = files.iter().any(|(path, _)| test.place.path == *path || test.loads(&place(path)));
                let is_safe = test.traces.is_some() && !test.is_stale && !is_touched && found.untraceable.is_empty();
                prop_assert!(is_safe || (test.is_helper() && running.iter().any(|other| other.loads(test.place))));
            }
        }
    }
}
