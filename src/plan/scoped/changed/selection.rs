//! Reads what [`changed::select`] needs to know of one product, and turns its answer into demands on the rows.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use globset::Glob;
use itertools::Itertools;

use super::Comparison;
use crate::base::error::InputError;
use crate::base::{files, text};
use crate::model::note::Note;
use crate::model::target::Placement;
use crate::plan::scoped::survey::{KnownTest, Survey, enclosing};
use crate::plan::scoped::{Demand, Scoped};
use crate::project::config::{self, Config};
use crate::select::changed::{self, ChangedTests, FileKind, RepoChange, SelectionCause, TestFacts};
use crate::source::language::Language;
use crate::usecases::testmap::role::{self, Role};
use crate::usecases::testmap::{MappingStatus, RepoFile, Traces};

const MOST_NAMES: usize = 5;

pub struct ProductSelection<'a> {
    survey: &'a Survey<'a>,
    found: ChangedTests,
    /// The indices of the tests to run.
    to_run: BTreeSet<usize>,
}

impl<'a> ProductSelection<'a> {
    pub fn of(survey: &'a Survey<'a>, comparison: &Comparison) -> Result<Self, InputError> {
        let loaded = survey.traces().flat_map(|traces| traces.loaded.keys());
        let mut changes = Vec::new();
        for repo in loaded.chain(&survey.repos).collect::<BTreeSet<_>>() {
            let root = survey.trees.root(repo);
            if !root.is_dir() {
                continue;
            }
            let drift = survey.trees.changed_since_snapshot(repo);
            let with_kind = |path: PathBuf| {
                let kind = kind_of(survey, repo, &root, &path);
                (path.to_string_lossy().into_owned(), kind)
            };
            changes.push(RepoChange {
                repo: repo.clone(),
                is_own: survey.repos.contains(repo),
                files: (comparison.changed_files(repo, &root, drift, survey.areas)?)
                    .map(|paths| paths.into_iter().map(with_kind).collect())
                    .map_err(|why| why.trim_end_matches('.').to_owned()),
            });
        }
        let tests = Vec::from_iter(survey.tests.iter().map(|test| facts(survey, test)));
        let found = changed::select(&tests, &changes);
        let to_run = found.to_run(&tests);
        Ok(Self {
            survey,
            found,
            to_run,
        })
    }

    pub fn is_changed(&self) -> bool {
        self.found.is_changed
    }

    fn tests(&self, indices: impl IntoIterator<Item = &'a usize>) -> Vec<&'a KnownTest<'a>> {
        let tests = indices.into_iter().map(|&at| self.survey.tests.get(at));
        tests.flatten().collect()
    }

    /// Given that something has changed: what to narrow, and the rows that run whole.
    pub fn demands(
        &'a self,
        scoped: &mut Scoped,
    ) -> Result<(Vec<Demand>, BTreeSet<usize>), InputError> {
        let survey = self.survey;
        let mut tests = self.tests(&self.to_run);
        let mut whole = BTreeSet::new();
        for (row, area) in survey.areas.iter().enumerate() {
            if let Some(why) = self.why_whole(row, &tests)? {
                whole.insert(row);
                let repo = &area.row.repo;
                scoped.note(Note::warning(format!(
                    "{repo}: the full suite runs, because {why}."
                )));
            }
        }
        let is_narrowed = |test: &&KnownTest| test.owners.iter().any(|row| !whole.contains(row));
        tests.retain(is_narrowed);
        for (cause, indices) in &self.found.by_cause {
            let mut of_cause = self.tests(indices.intersection(&self.to_run));
            of_cause.retain(is_narrowed);
            scoped.selections.extend(explain(cause, &of_cause));
        }
        let wanted = tests.iter().map(|test| {
            let layer = test.listed.iter().find_map(|listed| listed.layer.as_ref());
            (test.target.clone(), layer)
        });
        let token = format!("{}:changed", survey.id);
        let mut demands = survey.rows.demands(0, &token, wanted);
        // No trace says what a linter or a type check reads.
        for row in 0..survey.areas.len() {
            let checks = (survey.rows.narrower(row)).filter(|_| !whole.contains(&row));
            if checks.is_some_and(|it| matches!(it.checks_beside(&[]), Ok(Some(_)))) {
                demands.push(Demand {
                    wants_checks: true,
                    ..survey.rows.demand(0, &token, row)
                });
            }
        }
        Ok((demands, whole))
    }

    fn why_whole(&self, row: usize, selected: &[&KnownTest]) -> Result<Option<String>, InputError> {
        let (survey, area) = (self.survey, &self.survey.areas[row]);
        let repo = survey.trees.locate(&area.location).map(|place| place.repo);
        let is_stray =
            |test: &&&KnownTest| test.owners.is_empty() && Some(&test.place.repo) == repo.as_ref();
        let location = area.row.location.display();
        let is_beyond_tests = !self.found.is_within_tests;
        let unlisted =
            || (survey.unlisted(row)).or_else(|| survey.unaccounted(row, survey.traces()));
        let why = if let Some(reasons) = repo.as_ref().and_then(|it| self.found.untraceable.get(it))
        {
            text::some_of(reasons, MOST_NAMES)
        } else if let Some(test) = selected.iter().find(is_stray) {
            format!("{} lies under no row of the strategy", test.place)
        } else if let Some(narrower) = survey.rows.narrower(row) {
            if is_beyond_tests && let Some(unlisted) = unlisted() {
                format!("the row `{location}` may have unknown tests: {unlisted}")
            } else if is_beyond_tests && survey.of_row(row).all(|test| test.traces.is_none()) {
                format!(
                    "no test of the row `{location}` has a trace. `regress map trace` measures them"
                )
            } else if let Err(check) = narrower.checks_beside(&[]) {
                format!("its check `{check}` cannot be run on its own")
            } else {
                let own = selected.iter().filter(|test| test.owners.contains(&row));
                let targets: Vec<_> = own.map(|test| test.target.clone()).collect();
                let template = Config::load(enclosing(&area.run_from))?.scoped_command;
                let refused = narrower.narrow(&targets, template.as_deref()).refused;
                let file = refused
                    .first()
                    .map(|it| files::relative(&it.file, &area.run_from));
                return Ok(
                    file.map(|it| format!("its command cannot be narrowed to {}", it.display()))
                );
            }
        } else {
            return Ok(None);
        };
        Ok(Some(why))
    }
}

fn facts<'a>(survey: &Survey<'a>, test: &'a KnownTest<'a>) -> TestFacts<'a> {
    let is_built = |(repo, path): (&str, &str)| {
        Language::of(Path::new(path)) == Some(Language::JavaScript)
            && (role::lies_in(Path::new(path), "dist")
                || (survey.trees.get(repo)).is_some_and(|tree| !tree.listing.has(path)))
    };
    let evidence = test.mappings.iter().flat_map(|mapping| &mapping.evidence);
    let evidence = evidence.map(|item| RepoFile {
        repo: item.repo.clone(),
        path: item.file.clone(),
    });
    TestFacts {
        place: &test.place,
        is_separate: test.target.placement == Placement::Separate,
        traces: test.traces,
        is_stale: test.traces.is_some() && survey.current(test).is_none(),
        loads_built_files: (test.traces).is_some_and(|traces| traces.files().any(is_built)),
        evidence: evidence.collect(),
    }
}

/// `path` is relative to `root`, where `repo` lies.
fn kind_of(survey: &Survey, repo: &str, root: &Path, path: &Path) -> FileKind {
    let is_named_config = path == Path::new(config::FILE_NAME)
        || (survey.map.config_files(repo)).any(|named| files::normalize(Path::new(named)) == path);
    let is_embedded = |traces: &Traces| {
        traces.holds(repo, &path.to_string_lossy()) && embeds(traces, repo, root, path)
    };
    match Role::of(path) {
        _ if root.join(path).symlink_metadata().is_err() => FileKind::Gone,
        _ if is_named_config => FileKind::Configuration,
        Role::Configuration => FileKind::Configuration,
        Role::Data if !survey.traces().any(is_embedded) => FileKind::Data,
        Role::Data | Role::Source => FileKind::Source,
    }
}

/// Whether a Go file among `traces` has a `//go:embed` line for `data`, which is then compiled in like source.
fn embeds(traces: &Traces, repo: &str, root: &Path, data: &Path) -> bool {
    let sources = traces.loaded.get(repo).into_iter().flatten();
    sources.filter(|path| path.ends_with(".go")).any(|source| {
        let package = Path::new(source).parent();
        let Some(path) = package.and_then(|dir| data.strip_prefix(dir).ok()) else {
            return false;
        };
        let text = files::text_or_empty(&root.join(source));
        (text
            .lines()
            .filter_map(|line| line.trim().strip_prefix("//go:embed ")))
        .flat_map(str::split_whitespace)
        .flat_map(|pattern| Glob::new(pattern.trim_matches(['"', '`']).trim_start_matches("all:")))
        .any(|glob| {
            path.ancestors()
                .any(|path| glob.compile_matcher().is_match(path))
        })
    })
}

fn explain(cause: &SelectionCause, tests: &[&KnownTest]) -> Option<Note> {
    let names: BTreeSet<_> = tests.iter().map(|test| test.place.to_string()).collect();
    let tokens: BTreeSet<_> = (tests.iter().flat_map(|test| &test.mappings))
        .filter(|mapping| mapping.status == MappingStatus::Mapped)
        .map(|mapping| &mapping.token)
        .collect();
    let covered = match tokens.len() {
        0 => String::new(),
        _ => format!(" Covered: {}.", tokens.iter().join(", ")),
    };
    let list = names.iter().join(", ");
    (!names.is_empty()).then(|| Note::new(format!("{cause} {list}.{covered}")))
}
