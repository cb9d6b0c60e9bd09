//! What a subcommand works with: the options, the console, and the repo that it is about.

use std::path::PathBuf;

use serde::Serialize;

use crate::analyze::{Stop, StopKind};
use crate::cli::args::{Args, Format};
use crate::cli::call::NO_PROJECT;
use crate::error::InputError;
use crate::render::clean;
use crate::render::console::Console;
use crate::strategy::inventory::Inventory;
use crate::strategy::{self, Strategy, StrategyFile};
use crate::text;
use crate::workspace::{Member, Project, Repo, Scope};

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
    /// The repo that `prefix` names, or else the one that the current folder lies in.
    pub fn repo(&self, prefix: Option<&str>) -> Result<Repo, Stop> {
        let project = Project::find(&self.cwd, false)?
            .ok_or_else(|| Stop::new(StopKind::NoProject, NO_PROJECT))?;
        if let Some(prefix) = prefix {
            let problem = format!("There is no repo `{prefix}` here. Check the token's prefix.");
            return (project.repo_named(prefix)?)
                .ok_or_else(|| Stop::new(StopKind::Usage, &problem));
        }
        let repos: Vec<_> = match (&project.current, &project.scope) {
            (Some(repo), _) | (_, Scope::Single(repo)) => return Ok(repo.clone()),
            (_, Scope::Workspace { members, .. }) => {
                members.iter().filter_map(Member::repo).collect()
            }
            (_, Scope::Clones(repos)) => repos.iter().collect(),
        };
        let problem = format!(
            "This folder holds the repos {}. Start inside the one you mean, or name it with `-C`.",
            text::some_of(repos.iter().map(|repo| &repo.name), 8)
        );
        Err(Stop::new(StopKind::RepoAmbiguity, &problem))
    }

    /// [`Context::repo`], with its strategy and inventory.
    pub fn product(&self, prefix: Option<&str>) -> Result<Product, Stop> {
        Product::open(self.repo(prefix)?.root)
    }

    /// Prints the answer to stdout, as `json` or as `lines`.
    pub fn answer(&self, json: &impl Serialize, lines: impl IntoIterator<Item = String>) {
        let text: String = match self.args.format {
            // Records of strings and numbers always serialise.
            Format::Json => serde_json::to_string_pretty(json).unwrap_or_default() + "\n",
            Format::Text => (lines.into_iter())
                .map(|line| format!("{}\n", clean::without_gate_label(&clean::text(&line))))
                .collect(),
        };
        self.console.out(&text);
    }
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
                    "Renew it with `/make-it-work:define-test-strategy`, or move it away and run `regress init`.",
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
}
