//! Use cases and domains: from each token to its tests, and from the tests to as few runs as will do.
//!
//! `product` finds a token's tests in the map. `inferred` finds those that the map lacks, among a `survey` of all that are
//! known, by what is `recorded` of them; `recording` plans the run that renews that. `rows` turns tests into demands on the
//! strategy's rows, and `runs` makes jobs of the demands.

mod built_from;
mod inferred;
mod notes;
mod product;
pub mod recorded;
pub mod recording;
mod rows;
mod runs;
pub mod survey;

use std::path::PathBuf;

use itertools::Itertools;
use product::AskedRepo;

use super::{PlanEntry, PlanOptions, ScopeToken, Subject, TestType, Unmapped, UnmappedReason};
use crate::base::error::InputError;
use crate::base::list::add_new;
use crate::command::ShellCommand;
use crate::model::note::Note;
use crate::model::target::Target;
use crate::project::Repo;
use crate::project::strategy::Row;
use crate::usecases::testmap::TestMap;

/// A token whose prefix names a repo.
pub struct Asked {
    /// Where it stands in the request.
    pub position: usize,
    pub token: ScopeToken,
    pub repo: Repo,
}

/// The scoped part of a plan.
#[derive(Default)]
pub struct Scoped {
    pub entries: Vec<PlanEntry>,
    pub unmapped: Vec<Unmapped>,
    /// The position of each token, as the report spells it.
    pub tokens: Vec<(usize, String)>,
    /// The position of the token that reaches each row.
    pub subjects: Vec<(usize, Subject)>,
    /// What limits the result. These come first, so that a summary keeps them.
    pub notes: Vec<Note>,
    /// Why each test was selected.
    pub selections: Vec<Note>,
}

/// The tests that one token has in one row.
struct Demand {
    position: usize,
    token: String,
    subject: Subject,
    row: Row,
    /// The root of the repo whose strategy has the row.
    owner: PathBuf,
    /// The real path of the row's `Run from`.
    cwd: PathBuf,
    /// The row's, with the variables that it runs with.
    command: Option<ShellCommand>,
    targets: Vec<Target>,
    test_types: Vec<(PathBuf, TestType)>,
}

pub fn plan(asked: &[Asked], settings: &PlanOptions) -> Result<Scoped, InputError> {
    let mut scoped = Scoped::default();
    let repos = asked.iter().map(|it| &it.repo).unique_by(|repo| &repo.root);
    let products: Vec<_> = repos
        .map(|repo| AskedRepo::open(repo, asked))
        .try_collect()?;
    let given = settings.map.as_deref();
    let is_claimed = |map: &TestMap| products.iter().any(|product| map.is_of(product.id()));
    let mut demands = Vec::new();
    for product in &products {
        // The caller's map stands in for one product's. A map that fits none stands in for all, and so fails them all.
        let given = given.filter(|given| match given {
            Ok(map) => map.is_of(product.id()) || !is_claimed(map),
            Err(_) => true,
        });
        demands.extend(product.demands(given, settings, &mut scoped)?);
    }
    demands.sort_by_key(|demand| demand.position);
    runs::add(demands, settings, &mut scoped)?;
    Ok(scoped)
}

impl Scoped {
    pub fn leave_out(&mut self, token: &str, reason: UnmappedReason) {
        let token = token.to_owned();
        add_new(&mut self.unmapped, [Unmapped { token, reason }]);
    }

    fn note(&mut self, note: Note) {
        add_new(&mut self.notes, [note]);
    }
}
