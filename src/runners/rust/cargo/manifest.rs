//! What `Cargo.toml` says about the packages that are tested.

use std::path::Path;

use crate::base::files;
use crate::runners::{Convention, Conventions, ProjectFolder, RunnerCall};

pub const FILE_NAME: &str = "Cargo.toml";

/// `None` for a file that is not there, or that cargo itself would refuse.
pub fn read(file: &Path) -> Option<toml::Table> {
    files::read_text(file).ok()??.parse().ok()
}

/// Whether it names the packages that a bare `cargo test` tests.
pub fn has_default_members(manifest: &toml::Table) -> bool {
    manifest
        .get("workspace")
        .is_some_and(|workspace| workspace.get("default-members").is_some())
}

pub fn conventions(folder: &ProjectFolder, file: &Path) -> Conventions {
    let manifest: toml::Table = files::parse_toml(file, &folder.text(file)?)?;
    // A dependency by path is a member even where no list names it.
    let mut dependencies = manifest
        .get("dependencies")
        .and_then(toml::Value::as_table)
        .into_iter()
        .flatten();
    let has_members = dependencies.any(|(_, dependency)| dependency.get("path").is_some());
    // Without the option, Cargo tests only the root package or the default members.
    let is_partial = |workspace: &toml::Value| {
        has_default_members(&manifest)
            || (manifest.contains_key("package")
                && (has_members || workspace.get("members").is_some()))
    };
    let option = if manifest.get("workspace").is_some_and(is_partial) {
        " --workspace"
    } else {
        ""
    };
    Ok(vec![Convention::usual(format!("cargo test{option}"), file)])
}

/// Whether the crate in `project` is among the workspace's packages that `call` tests.
pub fn is_member(call: &RunnerCall, project: &Path) -> bool {
    let dir = &call.command.scope.dir;
    let manifest = |folder: &Path| read(&folder.join(FILE_NAME)).unwrap_or_default();
    let mut way = call.way_to(project);
    let root = manifest(dir);
    let excluded = (root.get("workspace")).and_then(|table| table.get("exclude")?.as_array());
    let mut excluded = excluded.into_iter().flatten().flat_map(toml::Value::as_str);
    let own = manifest(project);
    let name = (own.get("package")).and_then(|table| table.get("name")?.as_str());
    let wanted: Vec<&str> = call.arguments.values("-p --package").collect();
    let is_wanted = |wanted: &&str| wanted.contains(['*', '$']) || Some(*wanted) == name;
    !way.any(|folder| manifest(folder).contains_key("workspace"))
        && !excluded.any(|folder| project.starts_with(files::normalize(&dir.join(folder))))
        && (wanted.is_empty() || wanted.iter().any(is_wanted))
}
