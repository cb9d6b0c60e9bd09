//! The call of pytest that runs just some files and tests.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::{PROFILE, configured_options, settings, split_off_paths};
use crate::files;
use crate::runner::arguments::Arguments;
use crate::runner::tools::Narrowed;
use crate::runner::tools::python::names::{self, Name};
use crate::runner::{Placement, Suite, Target};
use crate::shell::{self, Word};

pub fn call(suite: &Suite, targets: &[&Target]) -> Narrowed {
    let scope = &suite.call.scope;
    let files: Vec<&Path> = targets.iter().map(|target| &*target.file).collect();
    let mut words = suite.without(|_| true);
    words.extend(
        split_off_paths(&suite.arguments, scope)
            .0
            .into_iter()
            .filter(|word| word != "--pyargs"),
    );

    let configured = configured_options(suite, &files);
    let (options, configured_paths) = split_off_paths(&configured, scope);
    if !configured_paths.is_empty() {
        words.extend(["-o", &format!("addopts={}", shell::join(&options))].map(Word::literal));
    }
    // A few tests cannot reach the coverage that is asked of all. The option also keeps a bare `--cov` from taking a file.
    if suite.arguments.has("--cov") || configured.has("--cov") {
        words.push(Word::literal("--cov-fail-under=0"));
    }

    let whole: BTreeSet<&Path> = targets
        .iter()
        .filter(|target| target.test.is_none())
        .map(|target| &*target.file)
        .collect();
    let mut wider = paths_in_variable(suite);
    let mut detours = BTreeSet::new();
    for target in targets {
        let path = suite.path_word(&target.file);
        if !can_be_named(&path) {
            detours.insert(&*target.file);
            wider.extend(target.test.as_ref().map(|_| path.text));
        } else if target.test.is_none() || !whole.contains(&*target.file) {
            words.push(Word::literal(&format!("{}{}", path.text, node(target))));
        }
    }
    words.dedup_by(|a, b| a == b && !a.text.starts_with('-'));
    words.extend(by_folder(suite, &detours, &files));
    Narrowed {
        widened_to: (!wider.is_empty()).then(|| wider.join(", ")),
        ..Narrowed::exact(words, [], targets)
    }
}

/// What follows the file in the node ID of `target`.
fn node(target: &Target) -> String {
    let Some(test) = target
        .test
        .as_ref()
        .filter(|_| !names::is_text(&target.file))
    else {
        return String::new();
    };
    let Name { parts, parameters } = Name::of(test, &target.file);
    if target.placement != Placement::Documentation {
        return parts
            .iter()
            .map(|part| format!("::{part}"))
            .chain([parameters])
            .collect();
    }
    // The module's name depends on the import mode, so one that was written out is kept.
    let module = names::module(&target.file);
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
fn paths_in_variable(suite: &Suite) -> Vec<String> {
    let scope = &suite.call.scope;
    let value = scope.value("PYTEST_ADDOPTS");
    let arguments = Arguments::parse(&settings::split(&value.unwrap_or_default()), PROFILE.valued);
    let paths = split_off_paths(&arguments, scope)
        .1
        .into_iter()
        .map(|word| word.text);
    paths.filter(|path| scope.path(path).exists()).collect()
}

fn can_be_named(path: &Word) -> bool {
    !path.text.contains('[') && !path.text.contains("::")
}

/// pytest refuses a path with `[`. Such files are reached through a folder, with all else in it ignored.
fn by_folder(suite: &Suite, detours: &BTreeSet<&Path>, selected: &[&Path]) -> Vec<Word> {
    let mut folders = BTreeSet::new();
    let mut ignored: BTreeSet<PathBuf> = BTreeSet::new();
    for file in detours {
        for folder in file.ancestors().skip(1) {
            let entries = files::entries(folder).into_iter();
            ignored.extend(
                entries.filter(|entry| !selected.iter().any(|file| file.starts_with(entry))),
            );
            if can_be_named(&suite.path_word(folder)) {
                folders.insert(folder);
                break;
            }
        }
    }
    let ignores = ignored
        .iter()
        .map(|path| Word::literal(&format!("--ignore={}", suite.path_word(path).text)));
    ignores
        .chain(folders.iter().map(|folder| suite.path_word(folder)))
        .collect()
}
