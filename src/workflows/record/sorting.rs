//! Sorts what a run has measured by whom it concerns: one test, the tests of one file, or all.

use std::collections::{HashMap, HashSet};

use itertools::Itertools;

use super::functions::{FunctionId, RanCode};
use super::kept::Keepers;
use super::paths::RunFiles;
use crate::base::secrets;
use crate::runners::uses::{Measurement, ProcessUses, ScopeKind, TouchKind, UseScope};
use crate::source::parts::{Keeping, StatementKind, Symbol};
use crate::store::uses::{Access, Use};

/// A test by its file's index in the record, and its name where it has its own entry.
pub type TestKey = (usize, String);

#[derive(Default)]
pub struct Measured {
    pub shared: Vec<Use>,
    pub loading: HashMap<usize, Vec<Use>>,
    pub tests: HashMap<TestKey, MeasuredTest>,
}

#[derive(Default)]
pub struct MeasuredTest {
    pub uses: Vec<Use>,
    pub after: Vec<TestKey>,
    pub values: Vec<Use>,
}

/// A name that holds a secret is kept masked. No test has that name, so its test runs whenever its file is loaded.
pub fn stored_name(name: &str) -> String {
    secrets::masked(name).into_owned()
}

pub struct Sorter<'a> {
    measurement: &'a Measurement,
    files: &'a RunFiles<'a>,
    code: &'a RanCode,
    test_files: &'a HashSet<usize>,
    /// The test files that no other file imports, so that their loading concerns only their own tests.
    apart: HashSet<usize>,
    keepers: Keepers<'a>,
    /// By function, what was used while it ran.
    touches: HashMap<FunctionId, Vec<Use>>,
    measured: Measured,
}

impl<'a> Sorter<'a> {
    pub fn new(
        measurement: &'a Measurement,
        files: &'a RunFiles<'a>,
        code: &'a RanCode,
        test_files: &'a HashSet<usize>,
    ) -> Self {
        let sharing = || measurement.processes.iter().filter(|it| it.shares_state);
        let ran = |scope: &UseScope| {
            scope
                .ran
                .iter()
                .flat_map(|number| code.ids(*number))
                .copied()
                .collect_vec()
        };
        let scopes = sharing().flat_map(|it| &it.scopes).map(ran).collect();
        let calls = sharing().flat_map(|it| &it.calls);
        let calls = calls.flat_map(|&(caller, callee)| {
            code.ids(caller)
                .iter()
                .copied()
                .cartesian_product(code.ids(callee).iter().copied())
        });
        let mut touches: HashMap<FunctionId, Vec<Use>> = HashMap::new();
        for touch in sharing().flat_map(|it| &it.touches) {
            let uses = match touch.kind {
                TouchKind::Read => Vec::from_iter(files.uses_of(Access::Read, &touch.path)),
                TouchKind::Listed => Vec::from_iter(files.uses_of(Access::Listed, &touch.path)),
                TouchKind::Probed => Vec::from_iter(files.uses_of(Access::Probed, &touch.path)),
                TouchKind::Anything => vec![Use::ANYTHING],
            };
            code.ids(touch.function)
                .iter()
                .for_each(|id| touches.entry(*id).or_default().extend(&uses));
        }
        let mut apart = test_files - &code.imported(test_files, files);
        // A project may have pytest collect every file.
        apart.retain(|file| !files.files[*file].path().ends_with("conftest.py"));
        Self {
            apart,
            keepers: Keepers::new(code, scopes, calls.into_group_map()),
            measured: Measured::default(),
            measurement,
            files,
            code,
            test_files,
            touches,
        }
    }

    pub fn sort(mut self) -> Measured {
        for process in &self.measurement.processes {
            let files = self.files;
            let whole = process
                .dependencies
                .iter()
                .flat_map(|it| files.uses_of(Access::Read, it));
            let inspected = process.inspected.iter().filter(|it| {
                files
                    .index_of(it)
                    .is_some_and(|it| !self.test_files.contains(&it))
            });
            self.measured
                .shared
                .extend(whole.chain(inspected.flat_map(|it| files.uses_of(Access::Inspected, it))));
            let first_runs = self.first_runs(process);
            let tests = Vec::from_iter(
                process
                    .scopes
                    .iter()
                    .positions(|it| it.kind == ScopeKind::Test),
            );
            for (at, scope) in process.scopes.iter().enumerate() {
                // What a test or a file's loading starts has ended before the next test.
                let next_test = tests
                    .get(tests.partition_point(|it| *it <= at))
                    .filter(|_| scope.kind != ScopeKind::Shared);
                let had_run = |id: &FunctionId| {
                    (first_runs.get(id).zip(next_test)).is_none_or(|(first, next)| first < next)
                };
                if scope.kind != ScopeKind::Fixture {
                    self.sort_scope(process, scope, had_run);
                }
            }
            if process.shares_state && !process.is_python() {
                self.link_by_writes(process);
            }
        }
        for &file in self.test_files {
            let path = self.files.files[file].path();
            self.measured
                .loading
                .entry(file)
                .or_default()
                .push(Use::path(Access::Loaded, path));
            if self.measurement.processes.iter().any(|it| it.shares_state) {
                self.measured
                    .shared
                    .push(Use::path(Access::Inspected, path));
            }
        }
        self.measured
    }

    fn key_of(&self, scope: &UseScope) -> Option<TestKey> {
        let file = self.files.index_of(scope.file.as_ref()?)?;
        Some((file, stored_name(scope.name.as_deref().unwrap_or_default())))
    }

    fn functions_of(&self, scope: &UseScope) -> impl Iterator<Item = FunctionId> {
        scope
            .ran
            .iter()
            .flat_map(|number| self.code.ids(*number))
            .copied()
    }

    /// By function, the index of the first scope that it ran in.
    fn first_runs(&self, process: &ProcessUses) -> HashMap<FunctionId, usize> {
        let scopes = process.scopes.iter().enumerate().rev();
        scopes
            .flat_map(|(at, scope)| self.functions_of(scope).map(move |id| (id, at)))
            .collect()
    }

    /// Only a function that `had_run` by its end can have left `scope` a result.
    fn sort_scope(
        &mut self,
        process: &ProcessUses,
        scope: &UseScope,
        had_run: impl Fn(&FunctionId) -> bool,
    ) {
        let (files, code) = (self.files, self.code);
        let (mut ran, mut uses) = (HashSet::new(), Vec::new());
        let is_python = process.is_python();
        for part in with_included(process, scope) {
            ran.extend(self.functions_of(part));
            uses.extend(part.is_opaque.then_some(Use::ANYTHING));
            uses.extend(part.needs_all_loaded.then_some(Use::ALL_LOADED));
            // In Node nothing shows which function has kept a file's content for later tests.
            let readers = if process.shares_state && !is_python {
                &mut self.measured.shared
            } else {
                &mut uses
            };
            for (access, paths) in [
                (Access::Read, &part.read),
                (Access::Listed, &part.listed),
                (Access::Probed, &part.probed),
            ] {
                readers.extend(paths.iter().flat_map(|it| files.uses_of(access, it)));
            }
            for path in &part.loaded {
                let file = files.index_of(path);
                let stays =
                    process.shares_state && file.is_some_and(|it| !self.apart.contains(&it));
                let is_own =
                    !process.shares_state || file == self.key_of(scope).map(|(own, _)| own);
                uses.extend(files.uses_of(Access::FirstLoaded, path));
                match stays {
                    true => self
                        .measured
                        .shared
                        .extend(files.uses_of(Access::Loaded, path)),
                    false => uses.extend(files.uses_of(Access::Loaded, path).filter(|_| is_own)),
                }
            }
        }
        let mut owed = HashSet::new();
        if process.shares_state {
            owed = self.keepers.owed_by(&ran);
            owed.retain(had_run);
            uses.extend(owed.iter().filter_map(|id| self.touches.get(id)).flatten());
            ran.extend(&owed);
        }
        let key = self.key_of(scope);
        let is_own_loading = |file: &usize| !process.shares_state || self.apart.contains(file);
        match (scope.kind, key) {
            (ScopeKind::Test, Some(key)) => {
                uses.extend(ran.iter().map(|id| code.use_of(*id, files)));
                let after = Vec::from_iter(self.earlier_tests(process, scope, &ran, &owed));
                let test = self.measured.tests.entry(key).or_default();
                test.uses.extend(uses);
                test.after.extend(after);
                (test.values).extend(scope.found.iter().map(|it| Use::found(it)));
                (test.values).extend(scope.left.iter().map(|it| Use::left(it)));
            }
            (ScopeKind::Load, Some((file, _))) if is_own_loading(&file) => {
                uses.extend(ran.iter().map(|id| code.use_of(*id, files)));
                self.measured.loading.entry(file).or_default().extend(uses);
            }
            _ => {
                self.measured.shared.extend(uses);
                for id in ran {
                    // Mocha loads all files at once, and a `describe` concerns only its own.
                    let users = match !is_python && self.apart.contains(&id.0) {
                        true => self.measured.loading.entry(id.0).or_default(),
                        false => &mut self.measured.shared,
                    };
                    users.push(code.use_of(id, files));
                }
            }
        }
    }

    /// What another file's test has left in a memo, this one would compute for itself, and it has the memo's functions.
    fn earlier_tests(
        &self,
        process: &ProcessUses,
        scope: &UseScope,
        ran: &HashSet<FunctionId>,
        owed: &HashSet<FunctionId>,
    ) -> impl Iterator<Item = TestKey> {
        let is_keeper = |id: &FunctionId| {
            self.code.function(*id).has_memo() && (owed.contains(id) || !ran.contains(id))
        };
        let fills_value = move |name: &String| {
            ran.iter()
                .any(|id| is_keeper(id) && self.code.function(*id).writes.contains(name))
        };
        let fills_object = move |earlier: &UseScope, class: &String| {
            self.functions_of(earlier)
                .any(|id| is_keeper(&id) && self.code.function(id).class() == Some(class))
        };
        let links = scope
            .after
            .iter()
            .map(|(at, name)| (&process.scopes[*at], name));
        let links = links.filter(move |(earlier, name)| {
            !fills_object(earlier, name) && (earlier.file == scope.file || !fills_value(name))
        });
        links.filter_map(|(earlier, _)| self.key_of(earlier))
    }

    /// Where values are not watched, the code tells which file has changed what a later one mentions.
    fn link_by_writes(&mut self, process: &ProcessUses) {
        let statements = self.code.parts.values().flat_map(|it| &it.statements);
        let makers = statements.filter(|it| {
            matches!(it.kind, StatementKind::Value | StatementKind::Effect) && it.owner.is_none()
        });
        let keepers = self
            .code
            .functions()
            .filter(|(_, it)| it.keeping != Keeping::No);
        let lasting: HashSet<Symbol> = makers
            .map(|it| &it.mentions)
            .chain(keepers.map(|(_, it)| &it.mentions))
            .flat_map(|it| it.iter())
            .collect();
        let mut writers: HashMap<Symbol, TestKey> = HashMap::new();
        for scope in process
            .scopes
            .iter()
            .filter(|it| it.kind == ScopeKind::Test)
        {
            let Some(key) = self.key_of(scope) else {
                continue;
            };
            let functions = Vec::from_iter(
                self.functions_of(scope)
                    .map(|id| (id.0, self.code.function(id))),
            );
            let met = functions
                .iter()
                .flat_map(|(_, it)| it.mentions.iter())
                .filter_map(|it| writers.get(&it));
            let after = Vec::from_iter(met.filter(|it| **it != key).unique().cloned());
            for (file, function) in functions.iter().filter(|(_, it)| !it.has_memo()) {
                let of_object = function
                    .class()
                    .map(Symbol::name)
                    .filter(|it| function.writes_own_object && lasting.contains(it));
                // A test file's own variables are of no use to another.
                let names = function.writes.iter().filter(|name| {
                    !self.apart.contains(file)
                        || !self.code.parts[file]
                            .statements
                            .iter()
                            .any(|it| it.defines.contains(name))
                });
                writers.extend(
                    names
                        .map(|name| Symbol::name(name))
                        .chain(of_object)
                        .map(|symbol| (symbol, key.clone())),
                );
            }
            self.measured
                .tests
                .entry(key)
                .or_default()
                .after
                .extend(after);
        }
    }
}

/// `scope`, and all that it includes in turn.
fn with_included<'p>(process: &'p ProcessUses, scope: &'p UseScope) -> Vec<&'p UseScope> {
    let (mut found, mut seen) = (vec![scope], HashSet::new());
    let mut next = 0;
    while let Some(&scope) = found.get(next) {
        found.extend(
            scope
                .including
                .iter()
                .filter(|at| seen.insert(**at))
                .map(|at| &process.scopes[*at]),
        );
        next += 1;
    }
    found
}
