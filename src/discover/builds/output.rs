//! What building one folder makes, and the signs that other code uses it.

use std::path::{Path, PathBuf};

use ignore::gitignore::Gitignore;
use serde_json::Value;

use crate::base::files;
use crate::discover::credit::OUTPUT_FOLDERS;
use crate::project::manifest::{folders_up_to_repo, package, read_json};
use crate::source::language::{Language, test_files};

/// How many files of a project are read.
const MAX_FILES: usize = 2000;

/// Only what git ignores counts: building anything else would rewrite the project's files.
pub struct BuildOutput<'a> {
    project: &'a Path,
    /// Names of folders in `project`.
    folders: Vec<&'static str>,
    /// The files that importing the package loads.
    entries: Vec<PathBuf>,
}

impl<'a> BuildOutput<'a> {
    pub fn of(project: &'a Path) -> Self {
        let manifest = manifest(project);
        let mut pending = Vec::from(["main", "module", "exports", "bin"].map(|key| &manifest[key]));
        let mut entries = Vec::new();
        while let Some(value) = pending.pop() {
            match value {
                Value::String(path) => entries.push(files::normalize(&project.join(path))),
                Value::Object(map) => pending.extend(map.values()),
                _ => {}
            }
        }
        entries.retain(|entry| is_ignored(entry) || is_ignored(&entry.join("index")));
        let is_output = |name: &&str| is_ignored(&project.join(name).join("index"));
        Self {
            project,
            folders: OUTPUT_FOLDERS.split(' ').filter(is_output).collect(),
            entries,
        }
    }

    /// Whether it is what an import of the package's name loads.
    pub fn is_imported(&self) -> bool {
        !self.entries.is_empty()
    }

    pub fn holds(&self, path: &Path) -> bool {
        (self.folders.iter()).any(|name| path.starts_with(self.project.join(name)))
    }

    /// Whether `test`, a file of the project itself, loads it.
    pub fn is_used_by_own(&self, test: &Path) -> bool {
        let mut texts: Vec<String> = self
            .folders
            .iter()
            .map(|name| format!("./{name}"))
            .collect();
        let way_up = files::relative(self.project, test.parent().unwrap_or(test));
        let way_up = way_up.to_string_lossy();
        let names = [way_up.to_string(), format!("{way_up}/")];
        texts.extend(self.imports(package_name(self.project).into_iter().chain(names)));
        holds_any(test, &texts)
    }

    /// Whether the code of the project in `other` names it.
    pub fn is_used_in(&self, other: &Path) -> bool {
        let name = self
            .project
            .file_name()
            .unwrap_or_default()
            .to_string_lossy();
        let mut texts = self.imports(package_name(self.project));
        let way = files::relative(self.project, other);
        if self.project.join(package::FILE_NAME).is_file() {
            texts.extend(self.folders.iter().map(|folder| format!("{name}/{folder}")));
            texts.extend(self.is_imported().then(|| format!("./{name}'")));
        } else if !other.starts_with(self.project) {
            texts.push(format!("{}/", way.display()));
            texts.push(format!("../{name}"));
        }
        let mut code = code_in(other).filter(|file| !file.starts_with(self.project));
        !texts.is_empty() && code.any(|file| holds_any(&file, &texts))
    }

    /// The ways to import the package by one of `names`.
    fn imports(&self, names: impl IntoIterator<Item = String>) -> Vec<String> {
        let forms = |name| ["from ", "require(", "import("].map(|form| format!("{form}'{name}'"));
        let names = names.into_iter().filter(|_| self.is_imported());
        names.flat_map(forms).collect()
    }

    /// Whether a source is newer than all of it.
    pub fn is_out_of_date(&self) -> bool {
        let changed = |file: PathBuf| file.metadata().and_then(|it| it.modified()).ok();
        let made = (self.folders.iter()).flat_map(|name| files::entries(&self.project.join(name)));
        let built = made.chain(self.entries.clone()).filter_map(changed).max();
        let sources = code_in(self.project).filter(|file| !test_files::is_test(file, self.project));
        sources.filter_map(changed).max() > built
    }
}

pub fn manifest(folder: &Path) -> Value {
    read_json(&folder.join(package::FILE_NAME)).unwrap_or_default()
}

pub fn package_name(folder: &Path) -> Option<String> {
    manifest(folder)["name"].as_str().map(str::to_owned)
}

fn is_ignored(file: &Path) -> bool {
    let verdict_of = |folder: &Path| {
        let (rules, _) = Gitignore::new(folder.join(".gitignore"));
        let verdict = rules.matched_path_or_any_parents(file, false);
        (!verdict.is_none()).then(|| verdict.is_ignore())
    };
    let mut folders = folders_up_to_repo(file).skip(1);
    folders.find_map(verdict_of).unwrap_or(false)
}

/// The sources, scripts and Makefiles in `folder` that are neither hidden nor ignored.
fn code_in(folder: &Path) -> impl Iterator<Item = PathBuf> {
    let walk = ignore::WalkBuilder::new(folder)
        .filter_entry(|entry| entry.file_name() != "node_modules")
        .build();
    let is_code = |file: &PathBuf| {
        Language::of(file).is_some()
            || file.ends_with("Makefile")
            || file.extension().is_some_and(|ending| ending == "sh")
    };
    (walk.flatten().map(ignore::DirEntry::into_path))
        .filter(is_code)
        .take(MAX_FILES)
}

fn holds_any(file: &Path, texts: &[String]) -> bool {
    let content = files::text_or_empty(file).replace('"', "'");
    texts.iter().any(|text| content.contains(text))
}
