//! Whether the dependencies that are installed today are those of the base.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use super::layout::Layout;
use super::mirror::name_of;
use crate::base::files;
use crate::base::git::listing;
use crate::project::manifest;
use crate::source::RepoState;
use crate::source::language::Language::{self, Go, JavaScript, Php, Python, Rust};

/// Where manifests declare dependencies, as JSON pointers.
const DECLARATIONS: &str = "/dependencies /devDependencies /optionalDependencies /peerDependencies /overrides \
    /resolutions /project/dependencies /project/optional-dependencies /dependency-groups /tool/uv/sources \
    /tool/poetry/dependencies /tool/poetry/dev-dependencies /tool/poetry/group /packages /dev-packages \
    /require /require-dev";

/// Folders whose manifests describe something other than the project.
const ASIDES: &str = "doc docs example examples fixture fixtures __fixtures__ testdata";

/// A reason not to reuse what is installed.
#[derive(Debug, Clone)]
pub struct Mismatch {
    pub language: Language,
    /// The project's folder in the working tree.
    dir: PathBuf,
    pub cause: String,
}

impl Mismatch {
    pub fn concerns(&self, dir: &Path) -> bool {
        dir.starts_with(&self.dir) || (self.dir.starts_with(dir) && !is_aside(&self.dir, dir))
    }

    /// Cargo and Go fetch what the base's own lock file names.
    pub fn needs_install(&self) -> bool {
        !matches!(self.language, Rust | Go)
    }
}

pub fn is_aside(path: &Path, root: &Path) -> bool {
    let inner = path.strip_prefix(root).unwrap_or(path);
    (inner.iter()).any(|part| ASIDES.split(' ').any(|aside| part == aside))
}

/// `repo` must be checked out, with no ignored file added yet.
pub fn mismatches(repo: &RepoState, all: &[RepoState], layout: &Layout) -> Vec<Mismatch> {
    let changed = repo.changed.iter().flatten();
    let mut found: Vec<_> = changed
        .filter_map(|file| changed_file(&repo.root, file, layout))
        .collect();
    found.extend(copied_packages(&repo.root, all));
    found
}

fn changed_file(root: &Path, file: &Path, layout: &Layout) -> Option<Mismatch> {
    let (now, name) = (root.join(file), name_of(file));
    let (dir, then) = (now.parent()?, layout.mirrored(&now));
    let mismatch = |language, dir: &Path, what: &str| {
        then.is_file().then(|| Mismatch {
            language,
            dir: dir.to_owned(),
            cause: format!("{what}{} changed", file.display()),
        })
    };
    let language = match name {
        "package.json" => JavaScript,
        "pyproject.toml" | "setup.py" | "setup.cfg" | "Pipfile" => Python,
        "composer.json" => Php,
        _ if name.ends_with(".txt") && dir.ends_with("requirements") => {
            return mismatch(Python, dir.parent()?, "");
        }
        _ if name.ends_with(".txt")
            && (name.contains("requirements") || name.starts_with("constraints")) =>
        {
            return mismatch(Python, dir, "");
        }
        _ => return mismatch(Language::of_lock(name)?, dir, ""),
    };
    let is_locked = (dir.ancestors().take_while(|dir| dir.starts_with(root)))
        .any(|dir| (language.locks().iter()).any(|lock| layout.mirrored(dir).join(lock).exists()));
    (!is_locked && declared(&then) != declared(&now))
        .then(|| mismatch(language, dir, "the dependencies in "))?
}

fn declared(manifest: &Path) -> Vec<Value> {
    static REQUIRES: LazyLock<Option<Regex>> = LazyLock::new(|| {
        Regex::new(r"(?i)\w*requires?(\]|\s*=)(.*\n)([ \t].*\n|[\w-]+\s*=\s*\n)*").ok()
    });
    let text = files::text_or_empty(manifest);
    let document = match name_of(manifest) {
        "setup.py" | "setup.cfg" => {
            let blocks = REQUIRES.iter().flat_map(|blocks| blocks.find_iter(&text));
            return blocks.map(|block| block.as_str().into()).collect();
        }
        name if name.ends_with(".json") => serde_json::from_str::<Value>(&text).ok(),
        _ => toml::from_str(&text).ok(),
    };
    let Some(document) = document else {
        return vec![text.into()];
    };
    let at = |pointer| document.pointer(pointer).cloned().unwrap_or_default();
    DECLARATIONS.split_whitespace().map(at).collect()
}

/// Local packages that have changed, and that the package manager copied into `node_modules` instead of linking them.
fn copied_packages(root: &Path, all: &[RepoState]) -> Vec<Mismatch> {
    let manifests = listing::tracked(root, &[":(glob)**/package.json"]).unwrap_or_default();
    let packages: Vec<(PathBuf, Value)> = (manifests.iter().map(|file| root.join(file)))
        .filter_map(|file| Some((file.parent()?.to_owned(), manifest::read_json(&file).ok()?)))
        .collect();
    let source_of = |dir: &Path, name: &str, version: &str| match version.split_once(':')? {
        ("file", path) => Some(files::real_path(&dir.join(path))),
        ("workspace", _) => (packages.iter().find(|(_, package)| package["name"] == name))
            .map(|(dir, _)| dir.clone()),
        _ => None,
    };
    let has_changed = |source: &Path| {
        let holds_change = |repo: &RepoState| {
            (repo.changed.iter().flatten()).any(|file| repo.root.join(file).starts_with(source))
        };
        all.iter().any(holds_change)
    };
    let mut found = Vec::new();
    for (dir, package) in &packages {
        let lists = ["dependencies", "devDependencies", "optionalDependencies"];
        for (name, version) in lists
            .iter()
            .flat_map(|list| package[list].as_object())
            .flatten()
        {
            let installed = |dir: &Path| dir.join("node_modules").join(name).canonicalize().ok();
            if let Some(source) = version.as_str().and_then(|own| source_of(dir, name, own))
                && (dir.ancestors().find_map(installed)).is_some_and(|place| place != source)
                && has_changed(&source)
            {
                found.push(Mismatch {
                    language: JavaScript,
                    dir: dir.clone(),
                    cause: format!("node_modules holds a copy of `{name}`, which changed"),
                });
            }
        }
    }
    found
}
