//! `--changed`: the tests that a change can reach, and whole suites wherever that is not known.
//!
//! `comparison` says which files count as changed, and `selection` what that means for a product with a map.

mod comparison;
mod selection;

use std::collections::BTreeSet;

pub use comparison::Comparison;
use itertools::Itertools;
use selection::ProductSelection;

use super::survey::{Survey, enclosing};
use super::{Demand, Scoped, runs};
use crate::base::error::InputError;
use crate::base::files;
use crate::model::note::Note;
use crate::plan::PlanOptions;
use crate::project::strategy::{self, Prerequisites, Strategy};
use crate::project::{Repo, present};
use crate::usecases::testmap::{self, Area, TestMap};

/// A repo that runs without narrowing.
pub struct Fallback {
    pub repo: Repo,
    /// Its strategy with just the rows to run. `None` if it has no strategy.
    pub strategy: Option<Strategy>,
}

struct OpenedRepo<'a> {
    repo: &'a Repo,
    strategy: Option<Strategy>,
    areas: Vec<Area>,
    has_map: bool,
    /// Why none can be used, as a sentence.
    map: Result<TestMap, String>,
}

pub fn plan(
    comparison: &Comparison,
    settings: &PlanOptions,
) -> Result<(Scoped, Vec<Fallback>), InputError> {
    let products: Vec<_> = present(comparison.members)
        .map(OpenedRepo::open)
        .try_collect()?;
    let (mut surveys, mut unmapped) = (Vec::new(), Vec::new());
    for product in &products {
        match product.map(settings) {
            Ok(map) => surveys.push((
                product,
                Survey::new(&product.repo.root, map, &product.areas)?,
            )),
            Err(why) => unmapped.push((product, why)),
        }
    }
    // A repo that only holds another one's tests is served by that one's strategy.
    unmapped.retain(|(product, _)| {
        let mut rows = products.iter().flat_map(|other| &other.areas);
        product.strategy.is_some() || !rows.any(|row| enclosing(&row.location) == product.repo.root)
    });
    let mut selections = Vec::new();
    for (product, survey) in &surveys {
        selections.push((*product, ProductSelection::of(survey, comparison)?));
    }
    let mut is_changed = selections.iter().any(|(_, it)| it.is_changed());
    for (product, _) in &unmapped {
        // An unusable map hides what differs from its snapshot.
        let is_hidden = product.has_map || matches!(settings.map.as_deref(), Some(Err(_)));
        is_changed = is_changed || is_hidden || product.is_changed(comparison)?;
    }
    let mut scoped = Scoped::default();
    if !is_changed {
        scoped.note(Note::new(
            "No change: nothing that a test can depend on differs, so nothing runs.",
        ));
        return Ok((scoped, Vec::new()));
    }

    let (mut demands, mut fallbacks) = (Vec::new(), Vec::new());
    for (product, why) in unmapped {
        let name = &product.repo.name;
        scoped.note(Note::warning(format!(
            "{name}: the full suite runs, because {why}"
        )));
        fallbacks.push(product.fallback(&(0..product.areas.len()).collect()));
    }
    for (product, selection) in &selections {
        let (narrow, whole) = selection.demands(&mut scoped)?;
        demands.extend(narrow);
        fallbacks.extend((!whole.is_empty()).then(|| product.fallback(&whole)));
    }
    demands.retain(|demand| !fallbacks.iter().any(|fallback| fallback.serves(demand)));
    runs::add(demands, settings, &mut scoped)?;
    Ok((scoped, fallbacks))
}

impl Fallback {
    /// Whether it runs the whole command of `demand`, and cannot be held back unless `demand` is.
    fn serves(&self, demand: &Demand) -> bool {
        let mut rows = self.strategy.iter().flat_map(|strategy| &strategy.rows);
        rows.any(|row| {
            row.command == demand.row.command
                && [&demand.row.prerequisites, &Prerequisites::default()]
                    .contains(&&row.prerequisites)
                && files::real_path(&self.repo.root.join(&row.run_from)) == demand.cwd
        })
    }
}

impl<'a> OpenedRepo<'a> {
    fn open(repo: &'a Repo) -> Result<Self, InputError> {
        let strategy = strategy::load(&repo.root)?.current();
        let file = repo.root.join(testmap::PATH);
        let has_map = strategy.is_some() && file.symlink_metadata().is_ok();
        let map = if has_map {
            TestMap::load(&file).map_err(|error| format!("its map is invalid: {error}"))
        } else {
            Err("it has no test map. `regress init` and `regress map trace` make one.".to_owned())
        };
        Ok(Self {
            repo,
            areas: (strategy.iter())
                .flat_map(|it| Area::all(&repo.root, it))
                .collect(),
            strategy,
            has_map,
            map,
        })
    }

    /// The caller's map stands in for that of the repo whose ID it has.
    fn map<'s>(&'s self, settings: &'s PlanOptions) -> Result<&'s TestMap, String> {
        let id = (self.strategy.as_ref()).and_then(|strategy| strategy.repo_id.as_deref());
        let map = match settings.map.as_deref() {
            Some(Err(error)) => return Err(format!("the given map is invalid: {error}")),
            Some(Ok(given)) if given.is_of(id) => given,
            _ => self.map.as_ref().map_err(Clone::clone)?,
        };
        let foreign = "the `productRepo` of its map is not the Repo ID of its strategy.";
        map.is_of(id).then_some(map).ok_or(foreign.to_owned())
    }

    /// A change that cannot be identified counts as one.
    fn is_changed(&self, comparison: &Comparison) -> Result<bool, InputError> {
        let rows = self.areas.iter().map(|area| enclosing(&area.location));
        let roots: BTreeSet<_> = rows.chain([&*self.repo.root]).collect();
        for root in roots.into_iter().filter(|root| root.is_dir()) {
            let change =
                comparison.changed_files(&self.repo.name, root, BTreeSet::new(), &self.areas)?;
            if !change.is_ok_and(|files| files.is_empty()) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn fallback(&self, rows: &BTreeSet<usize>) -> Fallback {
        let mut strategy = self.strategy.clone();
        if let Some(strategy) = &mut strategy {
            strategy.rows = Vec::from_iter(rows.iter().map(|&row| strategy.rows[row].clone()));
        }
        let repo = self.repo.clone();
        Fallback { repo, strategy }
    }
}
