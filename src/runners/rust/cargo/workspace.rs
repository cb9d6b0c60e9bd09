//! A Cargo workspace as a graph, and the calls of `cargo test` and nextest for some of its packages.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use itertools::Itertools;
use regex::regex;
use toml::Value;

use super::dependencies::{self, entries, strings};
use super::features::{self, LocalCrate, Locked};
use super::manifest::{CargoManifest, FILE_NAME};
use super::package::{CargoPackage, TargetKind, workspace_root};
use crate::base::files;
use crate::base::glob::{self, Glob};
use crate::base::shell::Word;
use crate::runners::RunnerCall;
use crate::runners::rust::nextest::{FILTERSETS, Nextest};
use crate::runners::workspace::{
    PackageSet, PackageTool, Product, ToolWorkspace, Workspace, WorkspacePackage,
};

const PACKAGE_OPTIONS: &str = "-p --package --workspace --all --exclude";

/// With these, the manifests do not tell what is built.
const UNREAD_OPTIONS: &str = "--config -Z --archive-file --workspace-remap --partition";

/// With these, cargo refuses packages of which none has that feature or target.
const DEMANDING_OPTIONS: &str = "-F --features --test --bin --example --bench";

const LOCK_FILE: &str = "Cargo.lock";
const DEEPEST: usize = 6;

pub fn read(call: &RunnerCall) -> Option<ToolWorkspace> {
    let named = call.arguments.value("--manifest-path");
    let start = call.path(named.unwrap_or(FILE_NAME));
    let start = start.parent()?;
    let root = workspace_root(start)?;
    let top = manifest(root)?;
    let patches = entries(top.get("patch")).flat_map(|(_, source)| entries(Some(source)));
    let patches = patches.chain(entries(top.get("replace")));
    let patched = Vec::from_iter(patches.filter_map(|(_, it)| dependencies::folder(it, root)));
    let mut members = listed(root, &top, "members").unwrap_or_default();
    members.extend(top.get("package").map(|_| root.to_owned()));
    let table = CargoManifest::in_folder(root).workspace;
    let may_join = |dir: &Path| {
        dir.starts_with(root) && table.as_ref().is_some_and(|it| !it.excludes(root, dir))
    };

    let mut found = BTreeMap::new();
    // Members come first, and make members of what they depend on.
    let mut pending = Vec::from_iter(patched.iter().map(|dir| (dir.clone(), false)));
    pending.extend(members.into_iter().map(|dir| (dir, true)));
    while let Some((dir, is_member)) = pending.pop() {
        if found.contains_key(&dir) {
            continue;
        }
        let own = manifest(&dir)?;
        let own_root = workspace_root(&dir)?;
        let needed = dependencies::of((&dir, &own), (own_root, &manifest(own_root)?));
        for dir in needed.iter().filter_map(|it| it.dir.clone()) {
            let joins = is_member && may_join(&dir);
            pending.insert(if joins { pending.len() } else { 0 }, (dir, joins));
        }
        found.insert(dir, (own, needed, is_member));
    }

    let is_nextest = call.runner?.is(&Nextest);
    let defaults = listed(root, &top, "default-members").filter(|_| start == root);
    let started_in = CargoPackage::of(start).filter(|it| it.dir.starts_with(root));
    let wanted = Vec::from_iter(call.arguments.values("-p --package"));
    let excluded = Vec::from_iter(call.arguments.values("--exclude"));
    let (mut packages, mut crates) = (Vec::new(), Vec::new());
    for (dir, (own, needed, is_member)) in found {
        let package = CargoPackage::of(&dir).filter(|it| it.dir == dir)?;
        let is_tested = if call.arguments.has("--workspace --all") {
            is_member && !excluded.contains(&&*package.name)
        } else if !wanted.is_empty() {
            wanted.contains(&&*package.name)
        } else if let Some(defaults) = &defaults {
            defaults.contains(&dir)
        } else {
            started_in.as_ref().map_or(is_member, |it| it.dir == dir)
        };
        let binaries = package.crates().into_iter();
        let binaries = binaries.filter(|it| it.kind == TargetKind::Bin);
        let programs = Vec::from_iter(binaries.map(|it| it.name));
        packages.push(WorkspacePackage {
            name: package.name.clone(),
            is_tested,
            dependencies: needed.iter().filter_map(|it| it.dir.clone()).collect(),
            product: match is_nextest || programs.is_empty() {
                true => Product::Nothing,
                false => Product::Programs,
            },
            programs,
            settings: paths_in(&own),
            dir,
        });
        crates.push(local_crate(call, package.name, &own, needed));
    }
    // A pattern or a version is no plain name.
    let is_known = |name: &&str| packages.iter().any(|it| it.name == *name);
    let is_plain = wanted.iter().chain(&excluded).all(is_known)
        && packages.iter().map(|it| &it.name).all_unique()
        && !(call.program_words().iter()).any(|word| word.text.starts_with('-'))
        && !call.arguments.has(UNREAD_OPTIONS);
    let settings = ["config.toml", "config"].map(|name| root.join(".cargo").join(name));
    let workspace = Workspace {
        root: root.to_owned(),
        manifests: packages.iter().map(|it| it.dir.join(FILE_NAME)).collect(),
        packages,
        // A crate from a registry may use a patch too.
        shared_paths: patched,
        shared_settings: settings.map(|file| files::text_or_empty(&file)).join("\n"),
        roams: Some(roams),
        ..Workspace::default()
    };
    let tool: Box<dyn PackageTool> = match is_nextest {
        true => Box::new(ByFilterset),
        false => Box::new(ByOption {
            crates,
            locked: locked(root),
        }),
    };
    is_plain.then_some((workspace, tool))
}

fn manifest(dir: &Path) -> Option<Value> {
    let text = files::read_text(&dir.join(FILE_NAME)).ok()??;
    text.parse().ok().map(Value::Table)
}

/// The packages in a list of the `[workspace]`, if it has that list.
fn listed(root: &Path, top: &Value, list: &str) -> Option<Vec<PathBuf>> {
    let table = CargoManifest::in_folder(root).workspace?;
    let matching = |pattern: &str| {
        let (fixed, rest) = glob::split(Path::new(pattern));
        let base = files::normalize(&root.join(fixed));
        match Glob::new(&rest) {
            Ok(glob) if !rest.is_empty() => (glob.walk(&base, DEEPEST))
                .map(walkdir::DirEntry::into_path)
                .filter(|dir| dir.join(FILE_NAME).is_file() && !table.excludes(root, dir))
                .collect(),
            _ => vec![base],
        }
    };
    let dirs = strings(Some(top.get("workspace")?.get(list)?)).flat_map(matching);
    Some(dirs.map(|dir| files::real_path(&dir)).collect())
}

/// The sources that a manifest names.
fn paths_in(manifest: &Value) -> String {
    let lists = ["bin", "test", "example", "bench"].map(|kind| manifest.get(kind));
    let targets = lists.into_iter().flatten().filter_map(Value::as_array);
    let paths = (targets.flatten().chain(manifest.get("lib"))).filter_map(|it| it.get("path"));
    let build = manifest.get("package").and_then(|it| it.get("build"));
    // Such a source has modules beside it.
    let folders = (paths.chain(build).filter_map(Value::as_str))
        .filter_map(|path| Path::new(path).parent()?.to_str());
    folders.format("\n").to_string()
}

fn local_crate(
    call: &RunnerCall,
    name: String,
    manifest: &Value,
    dependencies: Vec<dependencies::Dependency>,
) -> LocalCrate {
    let named = entries(manifest.get("features")).map(|(name, _)| name);
    let optional = dependencies.iter().filter(|it| it.is_optional);
    let all = BTreeSet::from_iter(named.chain(optional.map(|it| &it.name)).cloned());
    let has_features = !all.is_empty();
    let mut own_features = BTreeSet::new();
    if call.arguments.has("--all-features") {
        own_features = all;
    }
    if !call.arguments.has("--no-default-features") {
        own_features.insert("default".to_owned());
    }
    let mut library = entries(manifest.get("lib"));
    LocalCrate {
        name,
        own_features,
        has_features,
        is_macro: library.any(|(key, _)| key.starts_with("proc")),
        dependencies,
    }
}

fn locked(root: &Path) -> Locked {
    let packages = crate::project::manifest::toml_value(&root.join(LOCK_FILE), &["package"]);
    let mut locked = Locked::new();
    for package in packages.iter().filter_map(Value::as_array).flatten() {
        let name = package.get("name").and_then(Value::as_str);
        let needed = strings(package.get("dependencies")).filter_map(|it| it.split(' ').next());
        let known = locked.entry(name.unwrap_or_default().to_owned());
        known.or_default().extend(needed.map(str::to_owned));
    }
    locked
}

fn roams(text: &str) -> bool {
    let starts_cargo = regex!(r#"cargo_metadata|escargot|CARGO_WORKSPACE_DIR|\("(cargo|CARGO)"\)"#);
    let climbs = regex!(r"\.(parent|pop|ancestors)\(\)");
    starts_cargo.is_match(text)
        || regex!(r"CARGO_MANIFEST_(DIR|PATH)|current_dir\(\)|current_exe\(\)").is_match(text)
            && climbs.is_match(text)
}

/// `cargo test` builds only the packages that it tests.
struct ByOption {
    crates: Vec<LocalCrate>,
    locked: Locked,
}

impl PackageTool for ByOption {
    fn bearing_on(&self, workspace: &Workspace, chosen: &PackageSet) -> Option<PackageSet> {
        let more = features::bearing_on(&self.crates, &self.locked, chosen);
        let can_be_added = workspace.among(&more).all(|it| it.is_tested);
        can_be_added.then_some(more)
    }

    fn call_for(
        &self,
        call: &RunnerCall,
        workspace: &Workspace,
        chosen: &PackageSet,
    ) -> Option<Vec<Word>> {
        let has_library = |package: &WorkspacePackage| {
            let crates = CargoPackage::of(&package.dir).map(|it| it.crates());
            (crates.iter().flatten()).any(|it| it.kind == TargetKind::Lib)
        };
        let lacks_library =
            call.arguments.has("--lib --doc") && !workspace.among(chosen).any(has_library);
        if lacks_library || call.arguments.has(DEMANDING_OPTIONS) {
            return None;
        }
        // `-p` is ambiguous if a crate from a registry has the same name, and `--exclude` is not.
        let others = workspace.those(|it| it.is_tested);
        let others = &others - chosen;
        let (option, named, dropped) = match call.arguments.has("--workspace --all") {
            true => ("--exclude", &others, ""),
            false => ("-p", chosen, PACKAGE_OPTIONS),
        };
        let lock = files::text_or_empty(&workspace.root.join(LOCK_FILE));
        let has_namesake =
            |it: &WorkspacePackage| lock.matches(&format!("name = \"{}\"", it.name)).count() > 1;
        if option == "-p" && workspace.among(named).any(has_namesake) {
            return None;
        }
        let added = workspace.among(named).flat_map(|it| [option, &it.name]);
        Some(call.with_options(dropped, &added.collect_vec()))
    }
}

/// nextest builds what the whole call would, with the same features, and then filters.
struct ByFilterset;

impl PackageTool for ByFilterset {
    fn call_for(
        &self,
        call: &RunnerCall,
        workspace: &Workspace,
        chosen: &PackageSet,
    ) -> Option<Vec<Word>> {
        let mut names = workspace
            .among(chosen)
            .map(|it| format!("package(={})", it.name));
        let mut filterset = names.join(" | ");
        // Several filtersets are a union, so the project's own become part of ours.
        if call.arguments.has(FILTERSETS) {
            let own = call.arguments.values(FILTERSETS).format(" | ");
            filterset = format!("({filterset}) & ({own})");
        }
        let added = ["-E", &filterset, "--no-tests=pass"];
        Some(call.with_options(&format!("{FILTERSETS} --no-tests"), &added))
    }
}
