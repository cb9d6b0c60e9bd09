//! What a subcommand works with: the options, the console, and the repo that it is about.

use std::path::PathBuf;

use serde::Serialize;

use crate::base::error::InputError;
use crate::base::git::Listing;
use crate::base::plugin::DEFINE_STRATEGY;
use crate::base::text;
use crate::cli::args::{Args, Format};
use crate::cli::call::NO_PROJECT;
use crate::project::strategy::{self, Strategy, StrategyFile};
use crate::project::{DefaultRepos, Member, Project, Repo};
use crate::report::clean;
use crate::report::terminal::console::Console;
use crate::usecases::inventory::{Inventory, Item};
use crate::usecases::testmap::edit::Store;
use crate::usecases::testmap::{self, Area, Freshness, TestMap};
use crate::workflows::verdict::{Stop, StopKind};

pub struct Context<'a> {
    pub args: &'a Args,
    pub console: Console,
    pub cwd: PathBuf,
}

/// A repo with a current strategy and a Repo ID.
pub struct Product {
    /// A real path.
    pub root: PathBuf,
    pub id: String,
    pub strategy: Strategy,
    pub inventory: Inventory,
}

impl Context<'_> {
    fn project(&self) -> Result<Project, Stop> {
        Project::find(&self.cwd, false)?.ok_or_else(|| Stop::new(StopKind::NoProject, NO_PROJECT))
    }

    /// The repo that `prefix` names, or else the one that the current folder lies in.
    pub fn repo(&self, prefix: Option<&str>) -> Result<Repo, Stop> {
        let project = self.project()?;
        if let Some(prefix) = prefix {
            let problem = format!("There is no repo `{prefix}` here. Check the token's prefix.");
            return (project.repo_named(prefix)?)
                .ok_or_else(|| Stop::new(StopKind::Usage, &problem));
        }
        if let (Some(repo), _) | (_, DefaultRepos::Single(repo)) =
            (&project.current, &project.scope)
        {
            return Ok(repo.clone());
        }
        let problem = format!(
            "This folder holds the repos {}. Start inside the one you mean, or name it with `-C`.",
            text::some_of(repos_in(&project.scope).map(|repo| &repo.name), 8)
        );
        Err(Stop::new(StopKind::RepoAmbiguity, &problem))
    }

    /// The repo that the current folder lies in, or else every repo below it.
    pub fn repos(&self) -> Result<Vec<Repo>, Stop> {
        let project = self.project()?;
        Ok(match (&project.current, &project.scope) {
            (Some(repo), DefaultRepos::Workspace { root, .. }) if repo.root != *root => {
                vec![repo.clone()]
            }
            (current, scope) => {
                let others = repos_in(scope).filter(|repo| Some(*repo) != current.as_ref());
                current.iter().chain(others).cloned().collect()
            }
        })
    }

    /// [`Context::repo`], with its strategy and inventory.
    pub fn product(&self, prefix: Option<&str>) -> Result<Product, Stop> {
        Product::open(self.repo(prefix)?.root)
    }

    /// [`Context::product`], read once no other writer can change it.
    pub fn locked_product(&self, prefix: Option<&str>) -> Result<(Store, Product), Stop> {
        let root = self.repo(prefix)?.root;
        Ok((Store::lock(&root)?, Product::open(root)?))
    }

    /// The current repo and the other members of its workspace, as far as they have a current strategy.
    pub fn products(&self) -> Result<Vec<Product>, Stop> {
        let project = self.project()?;
        let mut repos: Vec<_> = project.current.iter().collect();
        repos.extend(
            repos_in(&project.scope).filter(|repo| Some(*repo) != project.current.as_ref()),
        );
        let opened = repos.iter().map(|repo| Product::open(repo.root.clone()));
        let (usable, unusable): (Vec<_>, Vec<_>) = opened.partition(Result::is_ok);
        let is_fatal = |stop: &Stop| usable.is_empty() || stop.kind != StopKind::NoStrategy;
        match unusable.into_iter().filter_map(Result::err).find(is_fatal) {
            Some(stop) => Err(stop),
            None => usable.into_iter().collect(),
        }
    }

    /// Prints the answer to stdout, as `json` or as `lines`.
    pub fn answer(&self, json: &impl Serialize, lines: impl IntoIterator<Item = String>) {
        let text: String = match self.args.format {
            Format::Json => clean::json(json),
            Format::Text => (lines.into_iter())
                .map(|line| format!("{}\n", clean::harmless(&line)))
                .collect(),
        };
        self.console.out(&text);
    }
}

fn repos_in(scope: &DefaultRepos) -> impl Iterator<Item = &Repo> {
    let repos: Vec<_> = match scope {
        DefaultRepos::Single(repo) => vec![repo],
        DefaultRepos::Workspace { members, .. } => {
            members.iter().filter_map(Member::repo).collect()
        }
        DefaultRepos::Clones(repos) => repos.iter().collect(),
    };
    repos.into_iter()
}

impl Product {
    pub fn open(root: PathBuf) -> Result<Self, Stop> {
        let unfit = |cause, next_step| {
            let error = InputError::new(&root.join(strategy::PATH), cause, next_step);
            Stop::new(StopKind::NoStrategy, &error.to_string())
        };
        let strategy = match strategy::load(&root)? {
            StrategyFile::Current(strategy) => strategy,
            StrategyFile::Missing => {
                return Err(unfit("there is no test strategy", "Run `regress init`."));
            }
            StrategyFile::Older => {
                return Err(unfit(
                    "this is an older strategy, with no `## Test Map`",
                    &format!(
                        "Renew it with `{DEFINE_STRATEGY}`, or move it away and run `regress init`."
                    ),
                ));
            }
        };
        let id = (strategy.repo_id.clone())
            .ok_or_else(|| unfit("there is no Repo ID", "Add one under `## Repo ID`."))?;
        Ok(Self {
            inventory: Inventory::load(&root)?,
            root,
            id,
            strategy,
        })
    }

    /// Each item of the inventory, with its token.
    pub fn tokens(&self) -> impl Iterator<Item = (String, &Item)> {
        (self.inventory.items.iter()).map(|item| (format!("{}:{}", self.id, item.name), item))
    }

    pub fn areas(&self) -> Vec<Area> {
        let rows = self.strategy.rows.iter();
        rows.map(|row| Area::new(&self.root, row.clone())).collect()
    }

    pub fn map(&self) -> Result<TestMap, InputError> {
        TestMap::load(&self.root.join(testmap::PATH))
    }

    /// Compares `map` with today's files, and asks `question` of the result.
    pub fn review<T>(
        &self,
        map: &TestMap,
        question: impl FnOnce(&Freshness) -> T,
    ) -> Result<T, InputError> {
        let listing = Listing::read(&self.root).map_err(|error| error.in_repo(&self.root))?;
        let areas = self.areas();
        Ok(question(&Freshness::check(
            map,
            (&self.id, &self.root, listing),
            &areas,
        )?))
    }
}
