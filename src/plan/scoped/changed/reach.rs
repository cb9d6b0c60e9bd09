//! From the changed files of one product's repos to its tests.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use globset::Glob;

use super::Comparison;
use crate::base::error::InputError;
use crate::base::{files, text};
use crate::model::note::Note;
use crate::model::target::Placement;
use crate::plan::scoped::survey::{Known, Survey, enclosing};
use crate::plan::scoped::{Demand, Scoped};
use crate::project::config::{self, Config};
use crate::source::language::Language;
use crate::usecases::testmap::role::{self, Role};
use crate::usecases::testmap::{Place, Status, Traces};

const MOST_NAMES: usize = 5;

pub struct Reach<'a> {
    survey: &'a Survey<'a>,
    /// The indices of the selected tests.
    selected: BTreeMap<Cause, BTreeSet<usize>>,
    /// By repo, why no trace can tell what its change reaches.
    unknown: BTreeMap<String, Vec<String>>,
    /// More than test files has changed.
    is_beyond_tests: bool,
}

/// Why tests run; it ends with a verb.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, thiserror::Error)]
enum Cause {
    #[error("The change to {0} selects")]
    File(Place),
    #[error("The change in {0}, which no trace accounts for, selects what loads from there:")]
    Repo(String),
    #[error("A stale trace selects")]
    Stale,
    #[error("Having no trace selects")]
    Untraced,
    #[error("Starting other programs selects")]
    Programs,
    #[error("Loading built files selects")]
    Built,
}

/// Why no trace accounts for a changed file.
#[derive(Debug, thiserror::Error)]
enum Blind {
    #[error("is deleted or renamed")]
    Gone,
    #[error("is configuration")]
    Configuration,
    #[error("is data")]
    Data,
    #[error("is in no trace")]
    Unseen,
}

impl<'a> Reach<'a> {
    pub fn of(survey: &'a Survey<'a>, comparison: &Comparison) -> Result<Self, InputError> {
        let mut reach = Self {
            survey,
            selected: BTreeMap::new(),
            unknown: BTreeMap::new(),
            is_beyond_tests: false,
        };
        let loaded = (survey.tests.iter().filter_map(|test| test.traces))
            .flat_map(|traces| traces.loaded.keys());
        for repo in loaded.chain(&survey.repos).collect::<BTreeSet<_>>() {
            let root = survey.trees.root(repo);
            if !root.is_dir() {
                continue;
            }
            let drift = survey.trees.changed_since_snapshot(repo);
            match comparison.change(repo, &root, drift, survey.areas)? {
                Ok(files) => files.iter().for_each(|path| reach.add(repo, &root, path)),
                Err(why) => reach.give_up(repo, why.trim_end_matches('.').to_owned()),
            }
        }
        reach.select_rest(Cause::Stale, |test| {
            test.traces.is_some() && survey.current(test).is_none()
        });
        Ok(reach)
    }

    pub fn is_changed(&self) -> bool {
        !self.selected.is_empty() || self.is_beyond_tests
    }

    fn add(&mut self, repo: &str, root: &Path, path: &Path) {
        let place = Place {
            repo: repo.to_owned(),
            path: path.to_string_lossy().into_owned(),
        };
        let is_test = (self.survey.tests.iter())
            .any(|test| test.place == place && test.target.placement == Placement::Separate);
        self.is_beyond_tests |= !is_test;
        match self.blindness(&place, &root.join(path), is_test) {
            // What no test loads from another product's repo is that product's concern.
            Some(Blind::Unseen) if !self.survey.repos.contains(repo) => {}
            Some(blind) => self.give_up(repo, format!("{} {blind}", place.path)),
            None => {}
        }
        self.select(Cause::File(place.clone()), |test| {
            let mut evidence = test.mappings.iter().flat_map(|mapping| &mapping.evidence);
            test.place == place
                || (test.traces).is_some_and(|traces| traces.holds(repo, &place.path))
                || evidence.any(|item| item.repo == repo && item.file == place.path)
        });
    }

    fn blindness(&self, place: &Place, file: &Path, is_test: bool) -> Option<Blind> {
        let Place { repo, path } = place;
        let mut holders = (self.survey.tests.iter().filter_map(|test| test.traces))
            .filter(|traces| traces.holds(repo, path));
        let is_named_config = path == config::FILE_NAME
            || (self.survey.map.config_files(repo))
                .any(|named| files::normalize(Path::new(named)) == Path::new(path));
        match Role::of(file) {
            _ if file.symlink_metadata().is_err() => Some(Blind::Gone),
            _ if is_named_config => Some(Blind::Configuration),
            Role::Configuration => Some(Blind::Configuration),
            _ if is_test => None,
            Role::Source => holders.next().is_none().then_some(Blind::Unseen),
            Role::Data => {
                let root = self.survey.trees.root(repo);
                let is_embedded = holders.any(|traces| embeds(traces, place, &root));
                (!is_embedded).then_some(Blind::Data)
            }
        }
    }

    fn give_up(&mut self, repo: &str, why: String) {
        self.is_beyond_tests = true;
        self.unknown.entry(repo.to_owned()).or_default().push(why);
    }

    fn select(&mut self, cause: Cause, wanted: impl Fn(&Known<'a>) -> bool) {
        let tests = self.survey.tests.iter().enumerate();
        self.keep(
            cause,
            tests
                .filter(|(_, test)| wanted(test))
                .map(|(at, _)| at)
                .collect(),
        );
    }

    /// As [`Reach::select`], among the tests that have no cause yet.
    fn select_rest(&mut self, cause: Cause, wanted: impl Fn(&Known<'a>) -> bool) {
        let (taken, tests) = (self.all(), self.survey.tests.iter().enumerate());
        let rest = tests.filter(|(at, test)| !taken.contains(at) && wanted(test));
        self.keep(cause, rest.map(|(at, _)| at).collect());
    }

    fn keep(&mut self, cause: Cause, tests: BTreeSet<usize>) {
        if !tests.is_empty() {
            self.selected.insert(cause, tests);
        }
    }

    fn all(&self) -> BTreeSet<usize> {
        self.selected.values().flatten().copied().collect()
    }

    fn tests(&self, indices: &BTreeSet<usize>) -> Vec<&'a Known<'a>> {
        let tests = &self.survey.tests;
        indices.iter().filter_map(|&at| tests.get(at)).collect()
    }

    /// Given that something has changed: what to narrow, and the rows that run whole.
    pub fn settle(
        mut self,
        scoped: &mut Scoped,
    ) -> Result<(Vec<Demand>, BTreeSet<usize>), InputError> {
        // Another member's change is as good as any for a test that cannot be seen into.
        self.is_beyond_tests |= !self.is_changed() || self.selected.contains_key(&Cause::Stale);
        self.select_the_unknowable();
        let survey = self.survey;
        let all = self.tests(&self.all());
        let mut tests = all.clone();
        tests.retain(|test| !is_carried(test, &all));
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
        let is_narrowed = |test: &&Known| test.owners.iter().any(|row| !whole.contains(row));
        tests.retain(is_narrowed);
        for (cause, indices) in &self.selected {
            let mut of_cause = self.tests(indices);
            of_cause.retain(|test| tests.iter().any(|kept| std::ptr::eq(*kept, *test)));
            scoped.selections.extend(explain(cause, &of_cause));
        }
        let wanted = tests.iter().map(|test| {
            let layer = test.listed.iter().find_map(|listed| listed.layer.as_ref());
            (test.target.clone(), layer)
        });
        let token = format!("{}:changed", survey.id);
        let mut demands = survey.rows.demands(0, &token, wanted);
        // No trace says what a linter or a type check reads.
        for (row, area) in survey.areas.iter().enumerate() {
            let checks = (survey.rows.narrower(row)).filter(|_| !whole.contains(&row));
            if checks.is_some_and(|it| matches!(it.checks_beside(&[]), Ok(Some(_)))) {
                demands.push(Demand {
                    wants_checks: true,
                    ..survey.rows.demand(0, &token, area)
                });
            }
        }
        Ok((demands, whole))
    }

    fn select_the_unknowable(&mut self) {
        let traced =
            |holds: fn(&Traces) -> bool| move |test: &Known| test.traces.is_some_and(holds);
        for repo in Vec::from_iter(self.unknown.keys().cloned()) {
            self.select_rest(Cause::Repo(repo.clone()), |test| {
                (test.traces).is_some_and(|traces| traces.loaded.contains_key(&repo))
            });
        }
        self.select_rest(Cause::Untraced, |test| test.traces.is_none());
        self.select_rest(Cause::Programs, traced(|traces| traces.starts_programs));
        let trees = &self.survey.trees;
        // The source of a bundle or of compiled TypeScript is in no trace of the tests that load the output.
        let is_built = |(repo, path): (&str, &str)| {
            Language::of(Path::new(path)) == Some(Language::JavaScript)
                && (role::lies_in(Path::new(path), "dist")
                    || trees.get(repo).is_some_and(|tree| !tree.listing.has(path)))
        };
        self.select_rest(Cause::Built, |test| {
            (test.traces).is_some_and(|traces| traces.files().any(is_built))
        });
    }

    fn why_whole(&self, row: usize, selected: &[&Known]) -> Result<Option<String>, InputError> {
        let survey = self.survey;
        let Some(area) = survey.areas.get(row) else {
            return Ok(None);
        };
        let repo = survey.trees.locate(&area.location).map(|place| place.repo);
        if let Some(reasons) = repo.as_ref().and_then(|repo| self.unknown.get(repo)) {
            return Ok(Some(text::some_of(reasons, MOST_NAMES)));
        }
        let is_stray =
            |test: &&&Known| test.owners.is_empty() && Some(&test.place.repo) == repo.as_ref();
        if let Some(test) = selected.iter().find(is_stray) {
            return Ok(Some(format!(
                "{} lies under no row of the strategy",
                test.place
            )));
        }
        let Some(narrower) = survey.rows.narrower(row) else {
            return Ok(None);
        };
        let location = area.row.location.display();
        if self.is_beyond_tests {
            let traces = survey.tests.iter().filter_map(|test| test.traces);
            if let Some(unlisted) = survey
                .unlisted(row)
                .or_else(|| survey.unaccounted(row, traces))
            {
                return Ok(Some(format!(
                    "the row `{location}` may have unknown tests: {unlisted}"
                )));
            }
            if survey.of_row(row).all(|test| test.traces.is_none()) {
                return Ok(Some(format!(
                    "no test of the row `{location}` has a trace. `regress map trace` measures them"
                )));
            }
        }
        if let Err(check) = narrower.checks_beside(&[]) {
            return Ok(Some(format!(
                "its check `{check}` cannot be run on its own"
            )));
        }
        let own = selected.iter().filter(|test| test.owners.contains(&row));
        let targets: Vec<_> = own.map(|test| test.target.clone()).collect();
        let template = Config::load(enclosing(&area.run_from))?.scoped_command;
        let refused = narrower.narrow(&targets, template.as_deref()).refused;
        Ok(refused.first().map(|target| {
            let file = files::relative(&target.file, &area.run_from);
            format!("its command cannot be narrowed to {}", file.display())
        }))
    }
}

/// Whether `test` is a file with no test in it that one of `selected` loads anyway.
fn is_carried(test: &Known, selected: &[&Known]) -> bool {
    let Place { repo, path } = &test.place;
    let mut others = selected.iter().filter_map(|other| other.traces);
    test.traces.is_some_and(|traces| traces.is_helper)
        && others.any(|traces| !traces.is_helper && traces.holds(repo, path))
}

/// Whether a Go file among `traces` has a `//go:embed` line for `data`, which is then compiled in like source.
fn embeds(traces: &Traces, data: &Place, root: &Path) -> bool {
    let sources = traces.loaded.get(&data.repo).into_iter().flatten();
    sources.filter(|path| path.ends_with(".go")).any(|source| {
        let package = Path::new(source).parent();
        let Some(path) = package.and_then(|dir| Path::new(&data.path).strip_prefix(dir).ok())
        else {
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

fn explain(cause: &Cause, tests: &[&Known]) -> Option<Note> {
    let names: BTreeSet<_> = tests.iter().map(|test| test.place.to_string()).collect();
    let tokens: BTreeSet<_> = (tests.iter().flat_map(|test| &test.mappings))
        .filter(|mapping| mapping.status == Status::Mapped)
        .map(|mapping| &mapping.token)
        .collect();
    let covered = match tokens.len() {
        0 => String::new(),
        all => format!(" Covered: {}.", text::some_of(tokens, all)),
    };
    let list = text::some_of(&names, names.len());
    (!names.is_empty()).then(|| Note::new(format!("{cause} {list}.{covered}")))
}
