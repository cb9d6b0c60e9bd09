//! Reads each manifest once, however many commands lead through it.

use std::collections::HashMap;
use std::hash::Hash;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use serde_json::Value;

use super::{Followed, Follower};
use crate::project::manifest::justfile::Justfile;
use crate::project::manifest::makefile::Makefile;
use crate::project::manifest::mise::MiseTasks;
use crate::project::manifest::package::Package;
use crate::project::manifest::pixi::PixiWorkspace;
use crate::project::manifest::taskfile::Taskfile;
use crate::project::manifest::{nx_projects, read_json};

/// The file, the folder in which `make` runs, and the variables on its command line.
type MakefileKey = (PathBuf, PathBuf, Vec<(String, String)>);

#[derive(Default)]
pub struct Manifests {
    packages: HashMap<PathBuf, Option<Rc<Package>>>,
    members: HashMap<PathBuf, Rc<Vec<PathBuf>>>,
    makefiles: HashMap<MakefileKey, Rc<Makefile>>,
    justfiles: HashMap<PathBuf, Rc<Justfile>>,
    taskfiles: HashMap<PathBuf, Rc<Taskfile>>,
    mise_tasks: HashMap<PathBuf, Rc<MiseTasks>>,
    pixi_workspaces: HashMap<PathBuf, Option<Rc<PixiWorkspace>>>,
    nx_folders: HashMap<PathBuf, Rc<Vec<PathBuf>>>,
    json: HashMap<PathBuf, Rc<Value>>,
}

fn cached<K: Hash + Eq, V: Clone>(
    known: &mut HashMap<K, V>,
    key: K,
    read: impl FnOnce() -> Followed<V>,
) -> Followed<V> {
    if let Some(value) = known.get(&key) {
        return Ok(value.clone());
    }
    let value = read()?;
    known.insert(key, value.clone());
    Ok(value)
}

impl Follower {
    pub fn package(&mut self, dir: &Path) -> Followed<Option<Rc<Package>>> {
        cached(&mut self.manifests.packages, dir.to_owned(), || {
            Ok(Package::read(dir)?.map(Rc::new))
        })
    }

    /// The folders of the packages of the workspace at `dir`, if it is one.
    pub fn member_dirs(&mut self, dir: &Path) -> Followed<Rc<Vec<PathBuf>>> {
        let Some(package) = self.package(dir)? else {
            return Ok(Rc::default());
        };
        cached(&mut self.manifests.members, dir.to_owned(), || {
            package.member_dirs().map(Rc::new)
        })
    }

    pub fn makefile(
        &mut self,
        file: &Path,
        dir: &Path,
        overrides: &[(String, String)],
    ) -> Followed<Rc<Makefile>> {
        let key = (file.to_owned(), dir.to_owned(), overrides.to_vec());
        cached(&mut self.manifests.makefiles, key, || {
            let makefile = Makefile::read(file, dir, overrides)?;
            // Other variables make it be read again.
            self.budget.spend(makefile.cost());
            Ok(Rc::new(makefile))
        })
    }

    pub fn justfile(&mut self, file: &Path) -> Followed<Rc<Justfile>> {
        cached(&mut self.manifests.justfiles, file.to_owned(), || {
            Justfile::read(file).map(Rc::new)
        })
    }

    pub fn taskfile(&mut self, file: &Path) -> Followed<Rc<Taskfile>> {
        cached(&mut self.manifests.taskfiles, file.to_owned(), || {
            Taskfile::read(file).map(Rc::new)
        })
    }

    pub fn mise_tasks(&mut self, dir: &Path) -> Followed<Rc<MiseTasks>> {
        cached(&mut self.manifests.mise_tasks, dir.to_owned(), || {
            MiseTasks::read(dir).map(Rc::new)
        })
    }

    pub fn pixi_workspace(&mut self, dir: &Path) -> Followed<Option<Rc<PixiWorkspace>>> {
        cached(&mut self.manifests.pixi_workspaces, dir.to_owned(), || {
            Ok(PixiWorkspace::read(dir)?.map(Rc::new))
        })
    }

    /// The folders with a `project.json` in the Nx workspace at `root`.
    pub fn nx_folders(&mut self, root: &Path) -> Followed<Rc<Vec<PathBuf>>> {
        cached(&mut self.manifests.nx_folders, root.to_owned(), || {
            Ok(Rc::new(nx_projects::folders(root)))
        })
    }

    pub fn json(&mut self, file: &Path) -> Followed<Rc<Value>> {
        cached(&mut self.manifests.json, file.to_owned(), || {
            read_json(file).map(Rc::new)
        })
    }
}
