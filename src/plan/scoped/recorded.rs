//! What the records of a strategy's suites say that each test file calls, and whether that still holds.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use itertools::Itertools;

use super::built_from;
use super::survey::{KnownTest, Survey};
use crate::base::files;
use crate::model::target::{Placement, Target};
use crate::plan::compared::ComparedRecord;
use crate::plan::{PlanOptions, Suite};
use crate::select::changed::Cause;
use crate::source::language::{Language, test_files};
use crate::source::parts::FunctionBody;
use crate::store::uses::{
    Access, Completeness, FileContent, KnownFile, RecordedFile, Standing, Usage, Use, UseRecord,
};
use crate::usecases::testmap::role::Role;
use crate::usecases::testmap::{RepoFile, Traces, Trees, names};

/// Stands for the functions without a name.
const ANONYMOUS: &str = "<anonymous>";

/// Why a test file may call more than is recorded. From the worst to the least.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum RecordGap {
    Failed,
    /// The suite's run stopped early, or failed for something beside its tests.
    Unfinished,
    Unmeasured,
    /// It is new, or a change reaches it.
    Outdated,
}

/// The suites of a strategy, each with its rows.
pub struct RowRecords(pub Vec<RowSuite>);

pub struct RowSuite {
    pub rows: Vec<usize>,
    pub suite: Suite,
    pub record: Option<SuiteRecord>,
}

pub struct SuiteRecord {
    root: PathBuf,
    usage: Usage,
    /// The files that have code, and each function by its use: its place among them, and its name.
    sources: Vec<Option<RepoFile>>,
    functions: HashMap<Use, Vec<(usize, String)>>,
    /// The loaded source files that could not be parsed, each with the use of loading it.
    unparsed: Vec<(Use, RepoFile)>,
    /// By their index in `usage`.
    outdated: BTreeSet<usize>,
    /// The changed files in which the runner may find new tests.
    unseen: BTreeSet<PathBuf>,
}

impl RowRecords {
    pub fn stored(survey: &Survey, settings: &PlanOptions) -> Self {
        let mut suites = survey.suites(settings);
        // Each shard must come to the same plan, whatever its machine has in store.
        for it in suites.iter_mut().filter(|_| !settings.is_sharded) {
            it.record = SuiteRecord::stored(&it.suite, &survey.trees);
        }
        Self(suites)
    }

    pub fn of_row(&self, row: usize) -> Option<&SuiteRecord> {
        let suite = self.0.iter().find(|it| it.rows.contains(&row))?;
        suite.record.as_ref()
    }

    /// What `test` was last seen to call, in any of its rows.
    pub fn traces(&self, test: &KnownTest) -> Traces {
        let mut traces = Traces::default();
        for record in test.owners.iter().filter_map(|&row| self.of_row(row)) {
            traces.add(record.traces(&test.target.file));
        }
        traces
    }

    /// `None` if its traces are whole and current.
    pub fn gap(&self, test: &KnownTest) -> Option<RecordGap> {
        if !test.can_be_recorded() {
            return Some(RecordGap::Unmeasured);
        }
        let of_row = |&row: &usize| match self.of_row(row) {
            Some(record) => record.gap(&test.target.file),
            None => Some(RecordGap::Unmeasured),
        };
        test.owners.iter().filter_map(of_row).min()
    }
}

impl KnownTest<'_> {
    pub fn can_be_recorded(&self) -> bool {
        let language = Language::of(&self.target.file);
        self.target.placement == Placement::Separate
            && matches!(language, Some(Language::JavaScript | Language::Python))
            && !self.owners.is_empty()
    }
}

impl SuiteRecord {
    fn stored(suite: &Suite, trees: &Trees) -> Option<Self> {
        let mut compared = ComparedRecord::read(suite)?;
        // An edit to the inventory cannot change what a test calls, unless it is seen to read it.
        let (files, usage) = (&compared.files, &compared.usage);
        compared.changed.retain(|it| {
            let path = files[it.index].path();
            let is_used = |access| usage.has(Use::path(access, path));
            let is_inventory =
                path.starts_with(".claude") && path.extension().is_some_and(|it| it == "md");
            !is_inventory || is_used(Access::Read) || is_used(Access::Loaded)
        });
        let changed = compared.changed.iter().map(|it| compared.path_of(it));
        let changed = BTreeSet::from_iter(changed.map(Path::to_owned));
        let new = (compared.changed.iter()).filter(|it| it.before == FileContent::Absent);
        let new_tests = new.map(|it| compared.path_of(it)).filter(|path| {
            matches!(
                Language::of(path),
                Some(Language::JavaScript | Language::Python)
            ) && test_files::is_test(&suite.root.join(path), &suite.root)
                && suite
                    .command
                    .would_run(&Target::whole(suite.root.join(path)))
        });
        let mut unseen = BTreeSet::from_iter(new_tests.map(Path::to_owned));
        let test_files = &usage.test_files;
        let (outdated, may_have_new_tests) = match compared.reach() {
            Ok(reached) => {
                let tests = (reached.tests.iter())
                    .filter(|(_, cause)| !matches!(***cause, Cause::ChecksLoading(_)));
                // The others are loaded only to see that an edited module still loads.
                let to_load = reached.to_load.iter().filter(|&&at| {
                    let file = &test_files[at];
                    file.tests.is_empty() || changed.contains(Path::new(&file.path))
                });
                let all = tests.map(|((file, _), _)| file).chain(to_load);
                (all.copied().collect(), reached.may_have_new_tests)
            }
            Err(_) => ((0..test_files.len()).collect(), true),
        };
        unseen.extend(changed.into_iter().filter(|_| may_have_new_tests));
        let ComparedRecord {
            basis,
            files,
            usage,
            ..
        } = compared;
        Some(Self {
            outdated,
            unseen,
            ..Self::new(basis.root, &files, usage, trees)
        })
    }

    /// From the `record` that a run in the repo at `root` has just left.
    pub fn of_run(record: UseRecord, root: &Path, trees: &Trees) -> Option<Self> {
        Some(Self::new(
            root.to_owned(),
            &record.files,
            record.usage?,
            trees,
        ))
    }

    fn new(root: PathBuf, files: &[KnownFile], usage: Usage, trees: &Trees) -> Self {
        let place = |file: &KnownFile| trees.locate_own(&files::normalize(&root.join(file.path())));
        let (mut sources, mut functions) = (Vec::new(), HashMap::<_, Vec<_>>::new());
        for file in files.iter().filter(|file| file.has_code()) {
            let own = file.code().unwrap_or_default().functions;
            let mut add = |source: Option<RepoFile>, has: &dyn Fn(&FunctionBody) -> bool| {
                for function in own.iter().filter(|it| has(it)) {
                    let used = Use::function(file.path(), function.key);
                    (functions.entry(used).or_default())
                        .push((sources.len(), function.name.clone()));
                }
                sources.push(source);
            };
            add(place(file), &|_| true);
            // Documents name the source, while the tests may run what is built from it.
            for source in built_from::sources(&root.join(file.path())) {
                let text = files::text_or_empty(&source);
                add(trees.locate_own(&source), &|it| {
                    !it.name.is_empty() && names::has_word(&text, it.own_name())
                });
            }
        }
        let unparsed = (files.iter())
            .filter(|file| !file.has_code() && matches!(file.state.content, FileContent::File(_)))
            .filter(|file| Role::of(file.path()) == Role::Source)
            .map(|file| (Use::path(Access::Loaded, file.path()), file))
            .filter(|(loading, _)| usage.has(*loading))
            .filter_map(|(loading, file)| Some((loading, place(file)?)));
        Self {
            sources,
            functions,
            unparsed: unparsed.collect(),
            outdated: BTreeSet::new(),
            unseen: BTreeSet::new(),
            usage,
            root,
        }
    }

    fn index_of(&self, file: &Path) -> Option<usize> {
        self.usage.file_index(&files::relative(file, &self.root))
    }

    /// What ran only while a module was loaded is left out.
    fn traces(&self, file: &Path) -> Traces {
        let mut traces = Traces::default();
        let Some(file) = self.index_of(file).map(|at| &self.usage.test_files[at]) else {
            return traces;
        };
        let uses = file.tests.iter().flat_map(|test| test.uses.iter()).unique();
        for (source, name) in uses.filter_map(|it| self.functions.get(&it)).flatten() {
            if let Some(source) = &self.sources[*source] {
                let name = if name.is_empty() { ANONYMOUS } else { name };
                (traces.called.entry(source.clone()).or_default()).insert(name.to_owned());
            }
        }
        for names in traces.called.values_mut().filter(|names| names.len() > 1) {
            names.remove(ANONYMOUS);
        }
        let loaded = (self.unparsed.iter())
            .filter(|(loading, _)| self.usage.shared.has(*loading) || has(file, *loading));
        traces.unparsed.extend(loaded.map(|(_, it)| it.clone()));
        traces
    }

    fn gap(&self, file: &Path) -> Option<RecordGap> {
        let is_unfinished = self.usage.completeness >= Completeness::CutShort;
        let Some(at) = self.index_of(file) else {
            // After a whole run, such a file is one that the runner passes over.
            return match self.usage.completeness {
                _ if is_unfinished => Some(RecordGap::Unfinished),
                Completeness::UnlistedTests => Some(RecordGap::Unmeasured),
                _ => (self.unseen.contains(&files::relative(file, &self.root)))
                    .then_some(RecordGap::Outdated),
            };
        };
        let file = &self.usage.test_files[at];
        let has_test = |standing| file.tests.iter().any(|test| test.standing == standing);
        let ran_code = || {
            let tests = file.tests.iter().flat_map(|test| test.uses.iter());
            (tests.chain(file.loading.iter())).any(|it| self.functions.contains_key(&it))
        };
        if has_test(Standing::Failed) || file.is_due {
            Some(RecordGap::Failed)
        } else if is_unfinished {
            Some(RecordGap::Unfinished)
        } else if has(file, Use::ANYTHING) && !ran_code() {
            Some(RecordGap::Unmeasured)
        } else {
            (self.outdated.contains(&at) || has_test(Standing::Due)).then_some(RecordGap::Outdated)
        }
    }

    /// Whether another run would add nothing.
    pub fn is_current(&self) -> bool {
        self.outdated.is_empty()
            && self.unseen.is_empty()
            && self.usage.completeness < Completeness::CutShort
            && self.usage.test_files.iter().all(|file| !file.is_due)
    }

    /// The files in which the runner found tests.
    pub fn test_files(&self) -> impl Iterator<Item = PathBuf> {
        let with_tests = (self.usage.test_files.iter()).filter(|it| !it.tests.is_empty());
        with_tests.map(|file| self.root.join(&file.path))
    }

    pub fn unseen_files(&self) -> impl Iterator<Item = PathBuf> {
        self.unseen.iter().map(|path| self.root.join(path))
    }

    /// Whether the tests of another file load `file`. Node's runner takes such a file for a test, too.
    pub fn is_helper(&self, file: &Path) -> bool {
        let path = files::relative(file, &self.root);
        let loading = Use::path(Access::Loaded, &path);
        let mut others = (self.usage.test_files.iter()).filter(|it| Path::new(&it.path) != path);
        others.any(|other| has(other, loading))
            || (self.usage.file_index(&path).is_none() && self.usage.shared.has(loading))
    }
}

fn has(file: &RecordedFile, used: Use) -> bool {
    file.loading.has(used) || file.tests.iter().any(|test| test.uses.has(used))
}
