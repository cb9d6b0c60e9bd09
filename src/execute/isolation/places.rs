//! The files and folders that a further run must leave as they are.

use std::env;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use rustix::fs::{Access, access};

use super::backup::is_written_since;
use super::installers::{self, Needs};
use crate::base::files;
use crate::base::git::listing;
use crate::plan::Job;

/// Parts of the names of options, variables and settings that say where a runner's output goes.
const OUTPUT_WORDS: [&str; 12] = [
    "junit",
    "report",
    "cov",
    "output",
    "result",
    "xml",
    "html",
    "trace",
    "screenshot",
    "artifact",
    "data_file",
    "addopts",
];

/// Parts of the names of the files that hold a runner's settings.
const SETTINGS: [&str; 9] = [
    ".config.",
    ".mocharc",
    ".nycrc",
    ".coveragerc",
    "package.json",
    "pyproject.toml",
    ".ini",
    "setup.cfg",
    "phpunit.xml",
];

pub struct Place {
    /// With links resolved.
    pub path: PathBuf,
    pub kind: PlaceKind,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum PlaceKind {
    WorkingTree,
    /// It holds installed packages or programs.
    Environment,
    /// A link in a repo leads to it.
    Linked,
    /// The first run wrote reports there, outside the working tree.
    Output,
}

/// Outer places come first. None lies in another, unless that is of another kind.
pub fn of(job: &Job, needs: &Needs, working_trees: &[PathBuf], since: SystemTime) -> Vec<Place> {
    let mut found = Vec::new();
    let mut add = |kind: PlaceKind, paths: Vec<PathBuf>| {
        let real = paths.iter().filter_map(|path| path.canonicalize().ok());
        found.extend(real.map(|path| Place { path, kind }));
    };
    add(PlaceKind::WorkingTree, working_trees.to_vec());
    add(
        PlaceKind::Environment,
        installers::environments(needs, &job.command().env),
    );
    let own = Some(&job.suite.root).filter(|root| !working_trees.contains(root));
    for root in working_trees.iter().chain(own) {
        let (dependencies, others) = links(root);
        add(PlaceKind::Environment, dependencies);
        add(PlaceKind::Linked, others);
    }
    add(PlaceKind::Output, outputs(job, needs, since));

    let shared = shared_folders(job);
    // A checkout lies in there, as does all else of ours.
    let ours = files::real_path(&crate::base::scratch::parent());
    found.retain(|Place { path, kind }| {
        let is_system = ["/dev", "/proc", "/sys", "/run"].map(|dir| path.starts_with(dir));
        *kind == PlaceKind::WorkingTree
            || (access(path, Access::WRITE_OK).is_ok()
                && !is_system.contains(&true)
                && !path.starts_with(&ours)
                && !shared.iter().any(|dir| dir.starts_with(path))
                && !(working_trees.iter())
                    .any(|root| path.starts_with(root) || root.starts_with(path)))
    });
    found.sort_by(|a, b| (&a.path, a.kind).cmp(&(&b.path, b.kind)));
    found.dedup_by(|inner, outer| inner.kind == outer.kind && inner.path.starts_with(&outer.path));
    found
}

/// Where every program writes, so that nothing there is one run's mark.
fn shared_folders(job: &Job) -> Vec<PathBuf> {
    let own = ["HOME", "TMPDIR"].map(|name| job.command().env.get(name).map(PathBuf::from));
    let all = [env::home_dir(), Some(env::temp_dir()), Some("/tmp".into())];
    (own.into_iter().chain(all).flatten())
        .map(|dir| files::real_path(&dir))
        .collect()
}

/// What may lead out of the repo at `root`: its dependency folders with the packages linked there, and other links.
fn links(root: &Path) -> (Vec<PathBuf>, Vec<PathBuf>) {
    let listed = [listing::links(root), listing::untracked(root)];
    let listed = listed.into_iter().flatten().flatten();
    let above = root.ancestors().map(|dir| dir.join("node_modules"));
    let is_dependency = |path: &PathBuf| {
        path.ends_with("node_modules")
            || path.ends_with("vendor")
            || path.join("pyvenv.cfg").exists()
    };
    let (mut dependencies, mut others): (Vec<_>, Vec<_>) = listed
        .map(|path| root.join(path))
        .chain(above)
        .partition(is_dependency);
    let in_scope = |package: PathBuf| match package.is_symlink() {
        true => vec![package],
        false if is_scope(&package) => files::entries(&package),
        false => Vec::new(),
    };
    let packages = dependencies.iter().flat_map(|dir| files::entries(dir));
    others.extend(packages.flat_map(in_scope));
    others.retain(|path| path.is_symlink());
    dependencies.retain(|path| path.is_dir());
    (dependencies, others)
}

/// A folder of packages: `node_modules/@scope`, or `vendor/<maker>`.
fn is_scope(folder: &Path) -> bool {
    let name = folder.file_name().unwrap_or_default();
    name.as_encoded_bytes().starts_with(b"@")
        || folder.parent().is_some_and(|dir| dir.ends_with("vendor"))
}

/// What the first run wrote of the paths that the command, its variables or a runner's settings give for output.
fn outputs(job: &Job, needs: &Needs, since: SystemTime) -> Vec<PathBuf> {
    let is_about_output = |text: &str| {
        let text = text.to_lowercase();
        OUTPUT_WORDS.iter().any(|word| text.contains(word))
    };
    let mut texts: Vec<(String, &Path)> = Vec::new();
    let mut previous = "";
    for (word, dir) in &needs.words {
        texts.push((format!("{previous} {word}"), dir));
        previous = word;
    }
    let inherited = env::vars_os()
        .filter_map(|(name, value)| Some((name.into_string().ok()?, value.into_string().ok()?)));
    let variables = inherited.chain(job.command().env.clone());
    let variables = variables.filter(|(name, _)| is_about_output(name));
    texts.extend(variables.map(|(name, value)| (format!("{name} {value}"), &*job.command().dir)));
    let is_settings = |name: &OsStr| {
        let name = name.to_string_lossy();
        SETTINGS.iter().any(|part| name.contains(part))
    };
    for dir in [&job.command().dir, &job.suite.root] {
        for file in files::entries_named(dir, is_settings) {
            let text = files::text_or_empty(&file);
            texts.extend(text.lines().map(|line| (line.to_owned(), &**dir)));
        }
    }
    let mut paths = Vec::new();
    for (text, dir) in texts.iter().filter(|(text, _)| is_about_output(text)) {
        let pieces = text.split(|c: char| c.is_whitespace() || "=:,'\"`[]()".contains(c));
        let outside = pieces.filter(|piece| piece.starts_with('/') || piece.starts_with("../"));
        paths.extend(outside.map(|piece| dir.join(piece)));
    }
    for glob in &job.suite.reports {
        paths.extend(
            [&job.command().dir, &job.suite.root]
                .into_iter()
                .flat_map(|dir| glob.files(dir)),
        );
    }
    let is_new = |path: &PathBuf| path.metadata().is_ok_and(|it| is_written_since(&it, since));
    paths.retain(|path| is_new(path) || files::entries(path).iter().any(is_new));
    paths
}
