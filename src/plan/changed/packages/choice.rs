//! The packages that must run, and why.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::{Repo, graph};
use crate::base::files;
use crate::runners::workspace::{PackageSet, PackageTool, Product, Workspace};
use crate::select::packages::{self, Graph, Link};

enum Why {
    /// It uses this package or file, which changed or is reached itself.
    Reached(Link, PathBuf),
    /// Another that runs needs what it builds.
    Needed,
    /// Without it, the others would be built with other features.
    Features,
}

pub struct Choice<'a> {
    workspace: &'a Workspace,
    repo: &'a Repo<'a>,
    graph: Graph,
    chosen: BTreeMap<usize, Why>,
}

impl<'a> Choice<'a> {
    /// `None` in doubt.
    pub fn of(
        workspace: &'a Workspace,
        tool: Option<&dyn PackageTool>,
        repo: &'a Repo,
    ) -> Option<Self> {
        let graph = graph::read(workspace, repo)?;
        let tested = workspace.those(|it| it.is_tested);
        let reached = packages::reached(&graph, &repo.changed);
        let why = |&at: &usize| {
            let (link, used) = *reached.get(&*workspace.packages[at].dir)?;
            Some((at, Why::Reached(link.clone(), used.to_owned())))
        };
        let chosen = tested.iter().filter_map(why).collect();
        let mut choice = Self {
            workspace,
            repo,
            graph,
            chosen,
        };
        while !choice.chosen.is_empty() {
            let before = choice.packages();
            for at in &choice.needed() & &tested {
                choice.chosen.entry(at).or_insert(Why::Needed);
            }
            if let Some(tool) = tool {
                for at in tool.bearing_on(workspace, &choice.packages())? {
                    choice.chosen.entry(at).or_insert(Why::Features);
                }
            }
            if choice.chosen.len() == before.len() {
                break;
            }
        }
        (!tested.is_empty()).then_some(choice)
    }

    /// `None` if it leaves no tested package out.
    pub fn if_partial(self) -> Option<Self> {
        let tested = self.workspace.those(|it| it.is_tested);
        (self.chosen.len() < tested.len()).then_some(self)
    }

    pub fn packages(&self) -> PackageSet {
        self.chosen.keys().copied().collect()
    }

    /// Each after those that it uses.
    pub fn in_order(&self) -> Vec<usize> {
        let mut order = Vec::from_iter(self.packages());
        // A package uses all that its dependencies do, and them too.
        order.sort_by_cached_key(|&at| packages::uses(&self.graph, [self.dir(at)]).len());
        order
    }

    pub fn reasons(&self) -> Vec<String> {
        let sentence = |(&at, why): (&usize, &Why)| {
            let cause = match why {
                Why::Reached(link, used) => self.cause(link, used),
                Why::Needed => "another package needs its build".to_owned(),
                Why::Features => {
                    "the others might be built with fewer features without it".to_owned()
                }
            };
            format!(
                "`{}` is selected because {cause}.",
                self.workspace.packages[at].name
            )
        };
        self.chosen.iter().map(sentence).collect()
    }

    fn cause(&self, link: &Link, used: &Path) -> String {
        let mut shown = self.shown(used);
        if self.repo.changed.contains(used) {
            shown.push_str(", which changed");
        }
        match link {
            Link::Holds => format!("it holds {shown}"),
            Link::DependsOn => format!("it depends on {shown}"),
            Link::Names(file) => format!("{} names {shown}", self.shown(file)),
            Link::Shares => format!("all packages may use {shown}"),
            Link::Roams(file) => format!("{} may read any file of the repo", self.shown(file)),
        }
    }

    fn shown(&self, path: &Path) -> String {
        match self.workspace.packages.iter().find(|it| it.dir == path) {
            Some(package) => format!("`{}`", package.name),
            None => files::relative(path, &self.repo.root).display().to_string(),
        }
    }

    fn dir(&self, at: usize) -> &Path {
        &self.workspace.packages[at].dir
    }

    /// The packages that build something which the chosen ones use.
    fn needed(&self) -> PackageSet {
        let uses = packages::uses(&self.graph, self.chosen.keys().map(|&at| self.dir(at)));
        self.workspace.those(|package| {
            let mut links = uses.iter().filter(|(_, used)| *used == package.dir);
            match package.product {
                Product::Nothing => false,
                Product::Programs => links.any(|(link, _)| *link != Link::DependsOn),
                Product::Library => links.next().is_some(),
            }
        })
    }
}
