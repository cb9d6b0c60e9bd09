//! The packages that a call of a runner chooses among, as their manifests describe them. No tool is started.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::rust::cargo::{self, Cargo};
use super::rust::nextest::Nextest;
use super::{RunnerCall, go, jvm};
use crate::base::shell::Word;

/// Indices into [`Workspace::packages`].
pub type PackageSet = BTreeSet<usize>;

#[derive(Default)]
pub struct Workspace {
    pub root: PathBuf,
    pub packages: Vec<WorkspacePackage>,
    /// What sources import, each with the package or path that it stands for.
    pub import_names: Vec<(String, PathBuf)>,
    /// Packages and paths that any package may use without saying so.
    pub shared_paths: Vec<PathBuf>,
    /// As [`WorkspacePackage::settings`], for all of them. Its paths start from the root.
    pub shared_settings: String,
    /// The files from which this was read. They list packages without using them, so they are not searched for paths.
    pub manifests: BTreeSet<PathBuf>,
    /// Sources that count even if git ignores them.
    pub sources: Vec<PathBuf>,
    /// A source belongs only to the package in whose own folder it lies.
    pub is_flat: bool,
    /// Whether a source's text shows that it finds its own way out of its package.
    pub roams: Option<fn(&str) -> bool>,
}

#[derive(Default)]
pub struct WorkspacePackage {
    pub name: String,
    pub dir: PathBuf,
    /// The call builds or tests it for its own sake.
    pub is_tested: bool,
    /// The folders of the packages that it declares, for whatever purpose.
    pub dependencies: Vec<PathBuf>,
    /// The names of the programs that it provides.
    pub programs: Vec<String>,
    /// Text from its manifest that may hold paths, which start from its folder.
    pub settings: String,
    pub product: Product,
}

/// What a call that leaves a package out does not build, although others may need it.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Product {
    #[default]
    Nothing,
    /// Programs, for the packages that name them.
    Programs,
    /// A library, for every package that uses it.
    Library,
}

/// A tool that can be told which packages to test.
pub trait PackageTool {
    /// The packages without which `chosen` would be built in another way. `None` if that cannot be known.
    fn bearing_on(&self, _workspace: &Workspace, _chosen: &PackageSet) -> Option<PackageSet> {
        Some(PackageSet::new())
    }

    /// The call that runs all tests of `chosen`, which are tested and not empty.
    fn call_for(
        &self,
        call: &RunnerCall,
        workspace: &Workspace,
        chosen: &PackageSet,
    ) -> Option<Vec<Word>>;
}

pub type ToolWorkspace = (Workspace, Box<dyn PackageTool>);

/// `listed` are the repo's files. `None` if the runner selects no packages, or they cannot be known for certain.
pub fn of(call: &RunnerCall, listed: &BTreeSet<PathBuf>) -> Option<ToolWorkspace> {
    let runner = call.runner?;
    if call.command.words.iter().any(|word| word.expands) {
        None
    } else if runner.is(&Cargo) || runner.is(&Nextest) {
        cargo::workspace::read(call)
    } else if runner.is(&go::Go) {
        go::workspace::read(call, listed)
    } else if runner.is(&jvm::maven::Maven) {
        jvm::maven_modules::read(call)
    } else if runner.is(&jvm::gradle::Gradle) {
        jvm::gradle_projects::read(call, listed)
    } else {
        None
    }
}

impl Workspace {
    pub fn among<'a>(&'a self, set: &'a PackageSet) -> impl Iterator<Item = &'a WorkspacePackage> {
        set.iter().map(|&at| &self.packages[at])
    }

    pub fn those(&self, is_wanted: impl Fn(&WorkspacePackage) -> bool) -> PackageSet {
        let all = 0..self.packages.len();
        all.filter(|&at| is_wanted(&self.packages[at])).collect()
    }

    /// The innermost package around `path`.
    pub fn around(&self, path: &Path) -> Option<usize> {
        let around = self.those(|package| path.starts_with(&package.dir));
        (around.into_iter()).max_by_key(|&at| self.packages[at].dir.as_os_str().len())
    }
}
