//! Every test that a strategy and its map know of, with its rows.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use derive_more::Display;

use super::recorded::SuiteRecord;
use super::rows::{Rows, target};
use crate::base::error::InputError;
use crate::base::{files, git};
use crate::model::target::{Placement, Target};
use crate::project::config::Config;
use crate::runners::signs;
use crate::source::language::{Language, test_files};
use crate::usecases::relate::Code;
use crate::usecases::testmap::role::{self, Role};
use crate::usecases::testmap::{self, Area, Mapping, RepoFile, Test, TestMap, Traces, Trees};

pub struct Survey<'a> {
    pub id: &'a str,
    pub root: &'a Path,
    pub areas: &'a [Area],
    pub trees: Trees<'a>,
    pub tests: Vec<KnownTest<'a>>,
    /// The repos of the strategy's rows.
    pub repos: BTreeSet<String>,
    /// Of those repos.
    configs: HashMap<String, Config>,
    pub(super) rows: Rows<'a>,
}

/// A test file, or a test inside another kind of file.
pub struct KnownTest<'a> {
    pub target: Target,
    pub place: RepoFile,
    /// The indices of its rows.
    pub owners: Vec<usize>,
    /// What the map has for it; nothing for a new file.
    pub listed: Vec<&'a Test>,
    pub mappings: Vec<&'a Mapping>,
}

/// Why the known tests of a row are not all that its command runs.
#[derive(Debug, Clone, PartialEq, Display)]
pub enum UnknownTests {
    #[display("it has no known test file")]
    All,
    #[display("no known test file belongs to its step `{_0}`")]
    Suite(String),
    #[display("{_0} has tests inside it that the map does not list")]
    InSource(RepoFile),
    #[display("{_0} is named like a test, but is not among the row's `Test files`")]
    File(RepoFile),
}

impl<'a> Survey<'a> {
    pub fn new(root: &'a Path, map: &'a TestMap, areas: &'a [Area]) -> Result<Self, InputError> {
        let (id, trees) = (map.product_repo(), Trees::new(map, root));
        let repos: BTreeSet<_> = (areas.iter())
            .filter_map(|area| Some(trees.locate(&area.location)?.repo))
            .chain([id.to_owned()])
            .collect();
        let config = |repo: &String| Ok((repo.clone(), Config::load(&trees.root(repo))?));
        let mut survey = Self {
            configs: repos.iter().map(config).collect::<Result<_, _>>()?,
            rows: Rows::new(id, root, areas),
            tests: Vec::new(),
            id,
            root,
            areas,
            trees,
            repos,
        };
        survey.tests = survey.known(map);
        Ok(survey)
    }

    fn known(&self, map: &'a TestMap) -> Vec<KnownTest<'a>> {
        let root = self.root;
        let mut found: BTreeMap<Target, Vec<&Test>> = BTreeMap::new();
        for (file, test) in map.tests(root) {
            let target = target(test, &files::real_path(&file));
            found.entry(target).or_default().push(test);
        }
        let in_map: BTreeSet<_> = found.keys().map(|target| target.file.clone()).collect();
        for (repo, path) in testmap::test_files(self.id, root, self.areas) {
            let target = Target {
                placement: testmap::placement(Path::new(&path)),
                ..Target::whole(files::real_path(&repo.join(path)))
            };
            if !in_map.contains(&target.file) {
                found.insert(target, Vec::new());
            }
        }
        let standing = map.standing();
        let known = |(target, listed): (Target, Vec<&'a Test>)| {
            let owners = self.rows.owners(&target);
            let mappings = listed.iter().filter_map(|test| standing.get(&*test.id));
            target.file.is_file().then_some(KnownTest {
                place: self.trees.locate(&target.file)?,
                mappings: mappings.flatten().copied().collect(),
                owners,
                target,
                listed,
            })
        };
        let tests = found.into_iter().filter_map(known);
        tests.filter(|test| !self.is_fixture(test)).collect()
    }

    /// A pattern such as `tests/**` also matches the data and the settings of tests.
    fn is_fixture(&self, test: &KnownTest) -> bool {
        let has_no_runner = |&row: &usize| {
            (self.rows.narrower(row)).is_some_and(|narrower| {
                narrower.is_followed() && !narrower.has_runner_for(&test.target)
            })
        };
        test.mappings.is_empty()
            && test.target.placement == Placement::Separate
            && match Role::of(&test.target.file) {
                Role::Configuration => true,
                Role::Data => test.owners.iter().all(has_no_runner),
                Role::Source => false,
            }
    }

    /// The files of the rows' repos, sorted.
    fn files(&self) -> BTreeSet<PathBuf> {
        let mut files = BTreeSet::new();
        for tree in self.repos.iter().filter_map(|repo| self.trees.get(repo)) {
            files.extend(tree.listing.files().map(|path| tree.root.join(path)));
        }
        files
    }

    /// The sources that a document can name.
    pub fn code<'t>(&'t self, traces: impl Iterator<Item = &'t Traces>) -> Code {
        let separate = (self.tests.iter()).filter(|it| it.target.placement == Placement::Separate);
        let test_files = separate.map(|test| &test.place);
        Code::new(self.id, &self.repos, &self.trees, test_files, traces)
    }

    /// A hash of all that decides a run of `test` alone, which has `loaded` these files.
    pub fn inputs(&self, test: &KnownTest, loaded: &BTreeSet<RepoFile>) -> String {
        let rows = (test.owners.iter()).filter_map(|&row| self.areas.get(row));
        let env = self.configs.get(&test.place.repo).map(|config| &config.env);
        let runs: Vec<_> = rows
            .map(|area| (&area.row.command, area.row.run_from.to_string_lossy()))
            .collect();
        let how = serde_json::json!([test.place.path, runs, env]).to_string();
        self.trees.inputs(loaded, &how, |repo, path| {
            let globs = (self.configs.get(repo)).and_then(|it| it.ignore_changes.as_ref());
            globs.is_some_and(|globs| globs.matches(Path::new(path)))
        })
    }

    /// The first sign that the command of `row` runs tests that are not known.
    pub fn unlisted(&self, row: usize) -> Option<UnknownTests> {
        let (area, narrower) = (self.areas.get(row)?, self.rows.narrower(row)?);
        // A command that also reaches a deeper row leaves those tests to that row.
        let targets: Vec<_> = (self.tests.iter())
            .filter(|test| area.holds(&test.target.file))
            .map(|test| &test.target)
            .collect();
        if targets.is_empty() {
            return Some(UnknownTests::All);
        }
        let has_template = (self.trees.locate(&area.run_from))
            .and_then(|place| self.configs.get(&place.repo))
            .is_some_and(|config| config.scoped_command.is_some());
        match narrower.suite_without(&targets) {
            Some(step) if !has_template => Some(UnknownTests::Suite(step)),
            _ => self.unlisted_file(row, &targets),
        }
    }

    /// A test file that the `record` of `row` has and no row lists, or a changed file that may have become one.
    pub fn unaccounted(&self, row: usize, record: &SuiteRecord) -> Option<UnknownTests> {
        let area = self.areas.get(row)?;
        let known: BTreeSet<_> = self.tests.iter().map(|test| &test.target.file).collect();
        let may_be_test = |file: &PathBuf| {
            matches!(
                Language::of(file),
                Some(Language::JavaScript | Language::Python)
            ) && test_files::is_test(file, enclosing(file))
                && self.would_run(row, file)
        };
        let unseen = record.unseen_files().filter(may_be_test);
        (record.test_files().chain(unseen))
            .filter(|file| area.holds(file) && !known.contains(file) && !record.is_helper(file))
            .find_map(|file| self.trees.locate(&file))
            .map(UnknownTests::File)
    }

    /// Whether the command of `row` is pointed at `file`, which is no fixture or dependency.
    fn would_run(&self, row: usize, file: &Path) -> bool {
        const ASIDE: &str = "testdata fixtures __fixtures__ vendor node_modules";
        let path = (self.areas.get(row)).and_then(|area| file.strip_prefix(&area.location).ok());
        path.is_some_and(|path| !role::lies_in(path, ASIDE))
            && file.is_file()
            && (self.rows.narrower(row))
                .is_some_and(|it| it.would_run(&Target::whole(file.to_owned())))
    }

    fn unlisted_file(&self, row: usize, known: &[&Target]) -> Option<UnknownTests> {
        let area = self.areas.get(row)?;
        let read = |file: &PathBuf| files::text_or_empty(file);
        let known: BTreeSet<_> = known.iter().map(|target| &target.file).collect();
        let (settings, mut others): (Vec<_>, Vec<_>) = (self.files().into_iter())
            .filter(|file| !known.contains(file))
            .partition(|file| Role::of(file) == Role::Configuration);
        others.retain(|file| area.holds(file));
        let is_stray =
            |file: &&PathBuf| test_files::is_named_as_test(file) && self.would_run(row, file);
        if let Some(file) = others.iter().find(is_stray) {
            return self.trees.locate(file).map(UnknownTests::File);
        }
        let is_above = |dir: &Path| area.run_from.starts_with(dir);
        let is_near = |file: &&PathBuf| area.holds(file) || file.parent().is_some_and(is_above);
        let mut settings = String::from_iter(settings.iter().filter(is_near).map(read));
        settings.extend(area.row.command.as_deref());
        let mut marks = signs::in_source().filter(|tests| settings.contains(tests.setting));
        let file = marks.find_map(|tests| {
            let is_searched = |file: &Path| tests.in_any_file || Role::of(file) == Role::Source;
            (others.iter()).find(|file| is_searched(file) && read(file).contains(tests.mark))
        })?;
        self.trees.locate(file).map(UnknownTests::InSource)
    }
}

/// The root of the repo that `dir` lies in.
pub fn enclosing(dir: &Path) -> &Path {
    git::top_level(dir).unwrap_or(dir)
}
