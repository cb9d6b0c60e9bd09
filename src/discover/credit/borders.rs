//! Whether a runner enters a project that is nested in its folder.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::base::files;
use crate::base::words::{lists, mentions};
use crate::discover::inventory::TestFile;
use crate::project::manifest::package::Package;
use crate::project::manifest::{cargo, first_present};
use crate::runners::{PHPUNIT_SETTINGS, RunnerCall};
use crate::source::language::Language;

/// The JavaScript runners that look for tests in every folder below their own.
const RECURSIVE: &str = "jest vitest mocha node bun deno ava tap";

pub struct Borders<'a> {
    call: &'a RunnerCall,
    runner: &'a str,
    is_entered: BTreeMap<PathBuf, bool>,
}

/// The project of `file`, if that lies below the suite's folder.
pub fn nested_project<'a>(call: &RunnerCall, file: &'a TestFile) -> Option<&'a Path> {
    (file.project.as_deref()).filter(|project| !call.command.scope.dir.starts_with(project))
}

impl<'a> Borders<'a> {
    pub fn new(call: &'a RunnerCall, runner: &'a str) -> Self {
        Self {
            call,
            runner,
            is_entered: BTreeMap::new(),
        }
    }

    pub fn admit(&mut self, file: &TestFile) -> bool {
        let (call, runner) = (self.call, self.runner);
        nested_project(call, file).is_none_or(|project| {
            let enters = || enters(call, runner, project, file.language);
            *self
                .is_entered
                .entry(project.to_owned())
                .or_insert_with(enters)
        })
    }
}

fn enters(call: &RunnerCall, runner: &str, project: &Path, language: Language) -> bool {
    let dir = &call.command.scope.dir;
    let is_pointed_at = (call.selection.paths.iter()).any(|path| path != dir);
    if is_pointed_at || !call.command.scope.dir_is_known {
        return true;
    }
    let mut way = project.ancestors().take_while(|folder| folder != dir);
    let inside = files::relative(project, dir);
    let first = inside.iter().next().unwrap_or_default().to_string_lossy();
    let is_named_in = |names: &[&str]| {
        let mut texts = names
            .iter()
            .map(|name| files::text_or_empty(&dir.join(name)));
        texts.any(|text| has_name(&text, &first)) || has_name(&call.command.text(), &first)
    };
    match language {
        Language::JavaScript if lists(RECURSIVE, call.command.program()) => {
            !has_another_runner(project, runner)
        }
        Language::JavaScript => test_script(project).is_none(),
        Language::Python if runner == "pytest" => true,
        Language::Python if lists("tox nox", runner) => is_named_in(&["tox.ini", "noxfile.py"]),
        // unittest and Django descend only into packages.
        Language::Python => way.all(|folder| folder.join("__init__.py").exists()),
        Language::Rust => is_member(call, project),
        Language::Jvm if runner == "mvn" => is_named_in(&["pom.xml"]),
        Language::Jvm => {
            let has = |folder: &Path, names| first_present(folder, names).is_some();
            has(project, &["build.gradle", "build.gradle.kts"])
                && !way.any(|folder| has(folder, &["settings.gradle", "settings.gradle.kts"]))
        }
        Language::Ruby => is_named_in(&["Rakefile", ".rspec"]),
        Language::Php => is_named_in(&PHPUNIT_SETTINGS),
        Language::Elixir => is_named_in(&["mix.exs"]),
        Language::Go | Language::DotNet | Language::C | Language::Shell => true,
    }
}

/// Whether `name` stands in `text` as a whole name, and not as a part of a longer one.
pub fn has_name(text: &str, name: &str) -> bool {
    let goes_on = |c: char| c.is_alphanumeric() || c == '_' || c == '-';
    text.match_indices(name).any(|(at, _)| {
        !text[..at].ends_with(goes_on) && !text[at + name.len()..].starts_with(goes_on)
    })
}

pub fn test_script(project: &Path) -> Option<String> {
    let package = Package::read(project).ok()??;
    package.script("test").map(str::to_owned)
}

/// Tests that are written for one runner would fail under another, so a working project keeps them apart.
fn has_another_runner(project: &Path, runner: &str) -> bool {
    const RUNNERS: &str = "jest vitest mocha ava tap jasmine karma ng scripts";
    let script = test_script(project).unwrap_or_default();
    let mut programs = script.split_whitespace().filter(|word| !word.contains('/'));
    !script.contains(runner)
        && (script.contains("node --test") || programs.any(|word| mentions(word, RUNNERS)))
}

/// Whether the crate in `project` is among the workspace's packages that `call` tests.
fn is_member(call: &RunnerCall, project: &Path) -> bool {
    let dir = &call.command.scope.dir;
    let manifest = |folder: &Path| cargo::read(&folder.join(cargo::FILE_NAME)).unwrap_or_default();
    let mut way = project.ancestors().take_while(|folder| folder != dir);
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
