//! What `Cargo.toml` says about the packages that are tested.

use std::path::Path;

use serde::Deserialize;

use crate::base::files;
use crate::runners::{Convention, Conventions, ProjectFolder, RunnerCall};

pub const FILE_NAME: &str = "Cargo.toml";

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct CargoManifest {
    pub package: Option<PackageTable>,
    pub workspace: Option<WorkspaceTable>,
    pub lib: TargetTable,
    pub bin: Vec<TargetTable>,
    pub test: Vec<TargetTable>,
    pub example: Vec<TargetTable>,
    pub bench: Vec<TargetTable>,
    dependencies: toml::Table,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct PackageTable {
    pub name: String,
    /// Among them the switches such as `autotests`.
    #[serde(flatten)]
    pub settings: toml::Table,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub struct WorkspaceTable {
    members: Option<Vec<String>>,
    default_members: Option<Vec<String>>,
    exclude: Vec<String>,
}

#[derive(Clone, Default, Deserialize)]
pub struct TargetTable {
    pub name: Option<String>,
    pub path: Option<String>,
    pub harness: Option<bool>,
}

impl CargoManifest {
    /// Empty for a file that is not there, or that cargo itself would refuse.
    pub fn read(file: &Path) -> Self {
        toml::from_str(&files::text_or_empty(file)).unwrap_or_default()
    }

    pub fn in_folder(dir: &Path) -> Self {
        Self::read(&dir.join(FILE_NAME))
    }

    /// Whether it names the packages that a bare `cargo test` tests.
    pub fn has_default_members(&self) -> bool {
        self.workspace.iter().any(|it| it.default_members.is_some())
    }
}

impl WorkspaceTable {
    /// Whether the workspace at `root` leaves out the package in `dir`.
    pub fn excludes(&self, root: &Path, dir: &Path) -> bool {
        self.exclude
            .iter()
            .any(|folder| dir.starts_with(files::normalize(&root.join(folder))))
    }
}

pub fn conventions(folder: &ProjectFolder, file: &Path) -> Conventions {
    let manifest: CargoManifest = files::parse_toml(file, &folder.text(file)?)?;
    // A dependency by path is a member even where no list names it.
    let has_members = manifest
        .dependencies
        .values()
        .any(|it| it.get("path").is_some());
    // Without the option, Cargo tests only the root package or the default members.
    let is_partial = manifest.workspace.iter().any(|workspace| {
        manifest.has_default_members()
            || (manifest.package.is_some() && (has_members || workspace.members.is_some()))
    });
    let option = if is_partial { " --workspace" } else { "" };
    Ok(vec![Convention::usual(format!("cargo test{option}"), file)])
}

/// Whether the crate in `project` is among the workspace's packages that `call` tests.
pub fn is_member(call: &RunnerCall, project: &Path) -> bool {
    let workspace = |dir| CargoManifest::in_folder(dir).workspace;
    let name = CargoManifest::in_folder(project).package.map(|it| it.name);
    let wanted: Vec<&str> = call.arguments.values("-p --package").collect();
    let is_wanted = |wanted: &&str| wanted.contains(['*', '$']) || Some(*wanted) == name.as_deref();
    call.way_to(project).all(|dir| workspace(dir).is_none())
        && !workspace(call.dir()).is_some_and(|it| it.excludes(call.dir(), project))
        && (wanted.is_empty() || wanted.iter().any(is_wanted))
}
