//! The packages of a JavaScript workspace.
//!
//! Hoisting lets a package import one that it does not declare. So dependencies are not read here: any of its files
//! that holds another's name uses that package, `package.json` among them.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use regex::regex;
use serde_json::Value;

use crate::base::words::mentions;
use crate::base::{files, glob};
use crate::project::manifest::package::{FILE_NAME, Package};
use crate::project::manifest::tasks::{NX_FILE, PROJECT_FILE};
use crate::project::manifest::{folders_up_to_repo, nx_projects, read_json, read_settings, yaml};
use crate::runners::workspace::{Workspace, WorkspacePackage};

/// Tools that look for their settings in the folders above a package.
const SEARCHING_TOOLS: &str = "jest vitest vite babel babelrc mocharc swcrc bunfig turbo nx";

/// The fields of the root's manifest that may hand a package to all the others.
const SHARING_FIELDS: &str =
    "dependencies devDependencies overrides resolutions pnpm jest babel mocha";

/// The workspace around `dir`, with no package tested. `listed` are the repo's files.
pub fn read(dir: &Path, listed: &BTreeSet<PathBuf>) -> Option<Workspace> {
    let members = |root: &Path| {
        let mut dirs = BTreeSet::from_iter(Package::read(root).ok()??.member_dirs().ok()?);
        if root.join(NX_FILE).is_file() {
            dirs.extend(
                nx_projects::folders(root)
                    .into_iter()
                    .filter(|it| it != root),
            );
        }
        (!dirs.is_empty()).then(|| (root.to_owned(), dirs))
    };
    let (root, dirs) = folders_up_to_repo(dir).filter_map(members).last()?;
    let top = read_json(&root.join(FILE_NAME)).ok()?;
    let pnpm = yaml::read(&root.join("pnpm-workspace.yaml")).ok()?;
    let shared = SHARING_FIELDS
        .split(' ')
        .flat_map(|field| [&top[field], &pnpm[field]]);
    let mut workspace = Workspace {
        shared_settings: shared.filter(|it| !it.is_null()).join("\n"),
        manifests: [root.join(FILE_NAME)].into(),
        roams: Some(roams),
        root,
        ..Workspace::default()
    };
    for dir in &dirs {
        add_package(&mut workspace, dir, &dirs)?;
    }
    let is_loose = |file: &&PathBuf| !file.ancestors().any(|dir| dirs.contains(dir));
    for file in listed.iter().filter(is_loose) {
        let name = files::name_of(file);
        let is_above = || {
            dirs.iter()
                .any(|it| file.parent().is_some_and(|dir| it.starts_with(dir)))
        };
        if regex!(r"^[tj]sconfig.*\.json$").is_match(&name) && file.is_file() {
            add_aliases(&mut workspace, file)?;
        } else if mentions(&name, SEARCHING_TOOLS) && is_above() {
            workspace.shared_paths.push(file.clone());
        }
    }
    Some(workspace)
}

fn add_package(workspace: &mut Workspace, dir: &Path, all: &BTreeSet<PathBuf>) -> Option<()> {
    let manifest = read_json(&dir.join(FILE_NAME)).ok()?;
    let project = read_json(&dir.join(PROJECT_FILE)).ok()?;
    let names = [&manifest, &project, &manifest["nx"]].map(|it| it["name"].as_str());
    let names = Vec::from_iter(names.into_iter().flatten().map(str::to_owned));
    let name = (names.first().cloned()).unwrap_or_else(|| files::name_of(dir).into_owned());
    let programs = match &manifest["bin"] {
        Value::Object(programs) => programs.keys().cloned().collect(),
        Value::String(_) => Vec::from_iter(name.rsplit('/').next().map(str::to_owned)),
        _ => Vec::new(),
    };
    // Nx also takes patterns and tags here.
    let implicit = [&project, &manifest["nx"]].map(|it| it["implicitDependencies"].to_string());
    let may_use_any = implicit.iter().any(|list| list.contains(['*', ':']));
    let names = names.into_iter().chain([name.clone()]).unique();
    (workspace.import_names).extend(names.map(|name| (name, dir.to_owned())));
    workspace.packages.push(WorkspacePackage {
        name,
        dir: dir.to_owned(),
        dependencies: all.iter().filter(|_| may_use_any).cloned().collect(),
        programs,
        ..WorkspacePackage::default()
    });
    Some(())
}

/// The `paths` of a `tsconfig.json` that lies in no package.
fn add_aliases(workspace: &mut Workspace, file: &Path) -> Option<()> {
    let settings = read_settings(file)?;
    let options = &settings["compilerOptions"];
    let base_url = options["baseUrl"].as_str();
    let base = files::normalize(&file.with_file_name(base_url.unwrap_or(".")));
    for package in &workspace.packages {
        if base_url.is_some() && package.dir.parent() == Some(&base) {
            let name = files::name_of(&package.dir).into_owned();
            workspace.import_names.push((name, package.dir.clone()));
        }
    }
    for (alias, targets) in options["paths"].as_object().into_iter().flatten() {
        for target in targets.as_array()?.iter().filter_map(Value::as_str) {
            let folder = files::normalize(&base.join(glob::split(Path::new(target)).0));
            // Its `baseUrl` may be inherited, and then this is not the folder that is meant.
            (folder.exists() || settings["extends"].is_null()).then_some(())?;
            let (start, _) = alias.split_once('*').unwrap_or((alias, ""));
            if start != alias && !start.ends_with('/') {
                workspace.shared_paths.push(folder);
                continue;
            }
            let inside = workspace
                .packages
                .iter()
                .filter(|it| it.dir.parent() == Some(&folder));
            for package in inside.filter(|_| start != alias && target.contains("/*")) {
                let name = format!("{start}{}", files::name_of(&package.dir));
                workspace.import_names.push((name, package.dir.clone()));
            }
            let name = start.trim_end_matches('/').to_owned();
            workspace.import_names.push((name, folder));
        }
    }
    workspace.manifests.insert(file.to_owned());
    Some(())
}

fn roams(text: &str) -> bool {
    regex!(r"dirname\((\w+\.)?(dirname\((\w+\.)?dirname\(|dirname\(__dirname|process\.cwd)|\bworkspaceRoot\b|[wW]orkspace(Root|Dir)\(|find-up|app-root-path|INIT_CWD|PROJECT_CWD|npm_config_local_prefix")
        .is_match(text)
}
