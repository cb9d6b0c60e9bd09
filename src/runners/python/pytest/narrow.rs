//! The call of pytest that runs just some files and tests.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::settings::Configuration;
use super::{PROFILE, configured_options, measures_coverage, options_in_variable, split_off_paths};
use crate::base::files;
use crate::base::shell::{self, Word};
use crate::model::target::{Placement, Target};
use crate::runners::arguments::Arguments;
use crate::runners::python::names::{self, Name};
use crate::runners::{NarrowedCall, RunnerCall};

pub fn call(call: &RunnerCall, targets: &[&Target]) -> NarrowedCall {
    let scope = &call.command.scope;
    let files: Vec<&Path> = targets.iter().map(|target| &*target.file).collect();
    let (own_options, _) = split_off_paths(&call.arguments, scope);
    let mut words = call.program_words();
    words.extend(own_options.into_iter().filter(|word| word != "--pyargs"));

    let (options, configured_paths) = split_off_paths(&configured_options(call), scope);
    if !configured_paths.is_empty() {
        words.extend(["-o", &format!("addopts={}", shell::join(&options))].map(Word::literal));
    }
    // The option also keeps a bare `--cov` from taking a file.
    if measures_coverage(call) {
        words.push(Word::literal("--cov-fail-under=0"));
    }

    let first_path = words.len();
    let whole: BTreeSet<&Path> = targets
        .iter()
        .filter(|target| node(target).is_empty())
        .map(|target| &*target.file)
        .collect();
    let mut wider = paths_in_variable(call);
    let mut detours = BTreeSet::new();
    for target in targets {
        let path = call.path_word(&target.file);
        if !can_be_named(&path) {
            detours.insert(&*target.file);
            wider.extend(target.test.as_ref().map(|_| path.text));
        } else if node(target).is_empty() || !whole.contains(&*target.file) {
            words.push(Word::literal(&format!("{}{}", path.text, node(target))));
        }
    }
    words.dedup_by(|a, b| a == b && !a.text.starts_with('-'));
    words.extend(by_folder(call, &detours, &files));
    let kept = keeping_configuration(call, &words);
    words.splice(first_path..first_path, kept);
    NarrowedCall {
        widened_to: (!wider.is_empty()).then(|| wider.join(", ")),
        ..NarrowedCall::exact(words, [], targets)
    }
}

/// The call with options that leave all other files out, for one whose own paths cannot be taken away.
pub fn by_options(call: &RunnerCall, targets: &[&Target]) -> NarrowedCall {
    let is_wanted = |path: &Path| targets.iter().any(|target| target.file.starts_with(path));
    // `--deselect` takes the start of a name, so a folder needs its slash.
    let option = |name, path: &Path| {
        let slash = if path.is_dir() { "/" } else { "" };
        Word::literal(&format!("{name}={}{slash}", call.path_word(path).text))
    };
    let (mut folders, mut added) = (Vec::new(), Vec::new());
    for root in call.roots() {
        match is_wanted(root) {
            true => folders.push(root.to_owned()),
            // pytest ignores no path that it is given.
            false => added.push(option("--deselect", root)),
        }
    }
    while let Some(folder) = folders.pop() {
        for entry in files::entries_named(&folder, |name| {
            let name = name.to_string_lossy();
            !name.starts_with('.') && !name.starts_with("__")
        }) {
            if is_wanted(&entry) {
                folders.push(entry);
            } else if entry.is_dir() || entry.extension().is_some_and(|ending| ending == "py") {
                added.push(option("--ignore", &entry));
            }
        }
    }
    if measures_coverage(call) {
        added.push(Word::literal("--cov-fail-under=0"));
    }
    let named = targets.iter().filter(|target| target.test.is_some());
    let wider = BTreeSet::from_iter(named.map(|target| call.path_word(&target.file).text));
    NarrowedCall {
        widened_to: (!wider.is_empty()).then(|| Vec::from_iter(wider).join(", ")),
        ..NarrowedCall::exact(call.command.words.clone(), added, targets)
    }
}

/// pytest looks for its settings from the paths that it is given. These options give `narrowed` those of `call`.
fn keeping_configuration(call: &RunnerCall, narrowed: &[Word]) -> Vec<Word> {
    let program = call.program_words().len();
    let arguments = Arguments::parse(&narrowed[program..], PROFILE.valued);
    let whole = Configuration::of_call(call);
    let found = Configuration::of(&call.command, &arguments);
    if (&found.file, &found.root) == (&whole.file, &whole.root) {
        return Vec::new();
    }
    let option = |name: &str, path: &Path| {
        let path = files::relative(path, call.dir());
        Word::literal(&format!("{name}={}", path.display()))
    };
    let mut words = vec![option("--rootdir", &whole.root)];
    match &whole.file {
        Some(file) => words.extend([Word::literal("-c"), call.path_word(file)]),
        None if found.file.is_none() => {}
        None => {
            words.extend(["-c", "/dev/null"].map(Word::literal));
            // pytest would take `/dev` for the last folder in which to look for a `conftest.py`.
            let is_set = call.arguments.has("--confcutdir");
            words.extend((!is_set).then(|| option("--confcutdir", &whole.root)));
        }
    }
    words
}

/// What follows the file in the node ID of `target`.
fn node(target: &Target) -> String {
    let (Some(test), false) = (&target.test, names::is_text(&target.file)) else {
        return String::new();
    };
    let Name { parts, parameters } = Name::of(test, &target.file, target.placement);
    let module = names::module(&target.file);
    // The doctest of a module's own docstring has the module's name.
    let is_module_doctest = test.selector_or_identity().contains("::");
    if target.placement != Placement::Documentation || (parts.is_empty() && !is_module_doctest) {
        return parts
            .iter()
            .map(|part| format!("::{part}"))
            .chain([parameters])
            .collect();
    }
    // The module's name depends on the import mode, so one that was written out is kept.
    let written = test
        .selector
        .as_ref()
        .and_then(|selector| selector.split_once("::"))
        .map(|(_, name)| name);
    let derived = [module.clone(), parts].concat().join(".");
    format!(
        "::{}",
        written
            .filter(|name| name.ends_with(&format!(".{derived}")))
            .unwrap_or(&derived)
    )
}

/// Paths in `PYTEST_ADDOPTS`, which no argument takes back.
fn paths_in_variable(call: &RunnerCall) -> Vec<String> {
    let scope = &call.command.scope;
    let paths = split_off_paths(&options_in_variable(scope), scope)
        .1
        .into_iter()
        .map(|word| word.text);
    paths.filter(|path| scope.path(path).exists()).collect()
}

fn can_be_named(path: &Word) -> bool {
    !path.text.contains('[') && !path.text.contains("::")
}

/// pytest refuses a path with `[`. Such files are reached through a folder, with all else in it ignored.
fn by_folder(call: &RunnerCall, detours: &BTreeSet<&Path>, selected: &[&Path]) -> Vec<Word> {
    let mut folders = BTreeSet::new();
    let mut ignored: BTreeSet<PathBuf> = BTreeSet::new();
    for file in detours {
        for folder in file.ancestors().skip(1) {
            let entries = files::entries(folder).into_iter();
            ignored.extend(
                entries.filter(|entry| !selected.iter().any(|file| file.starts_with(entry))),
            );
            if can_be_named(&call.path_word(folder)) {
                folders.insert(folder);
                break;
            }
        }
    }
    let ignore = |path: &PathBuf| format!("--ignore={}", call.path_word(path).text);
    let mut words = Word::literals(ignored.iter().map(ignore));
    words.extend(folders.iter().map(|folder| call.path_word(folder)));
    words
}
