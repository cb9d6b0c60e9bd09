//! Bazel's packages and target patterns. Only Bazel can tell which target holds a file, so a file stands for its package.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::MANIFESTS;
use crate::base::files;
use crate::base::shell::Word;
use crate::model::target::Target;
use crate::runners::arguments::{Argument, Arguments};
use crate::runners::{NarrowedCall, ProgramCall, RunnerCall, program_test};
use crate::source::language::test_files;

const BUILD_FILES: [&str; 2] = ["BUILD.bazel", "BUILD"];

/// Such as `//cart/...`, `//cart:all` or `:cart_test`.
struct TargetPattern<'a> {
    word: &'a Word,
    folder: PathBuf,
    reach: PatternReach,
}

enum PatternReach {
    Below,
    Package,
    OneTarget,
}

pub fn workspace_of(dir: &Path) -> Option<&Path> {
    nearest_with(&MANIFESTS, dir)
}

fn nearest_with<'a>(names: &[&str], path: &'a Path) -> Option<&'a Path> {
    (path.ancestors()).find(|dir| names.iter().any(|name| dir.join(name).is_file()))
}

/// Those that add targets. Those that take some away start with `-`, and so read as options.
fn patterns<'a>(call: &ProgramCall, arguments: &'a Arguments) -> Vec<TargetPattern<'a>> {
    let dir = &call.scope.dir;
    let pattern = |word: &'a Word| {
        let (package, name) = word.text.split_once(':').unwrap_or((&word.text, ""));
        let (package, reach) = match (package.strip_suffix("..."), name) {
            (Some(above), _) => (above, PatternReach::Below),
            (None, "all" | "*" | "all-targets") => (package, PatternReach::Package),
            _ => (package, PatternReach::OneTarget),
        };
        let folder = files::normalize(&match package.strip_prefix("//") {
            Some(inside) => workspace_of(dir).unwrap_or(dir).join(inside),
            None => dir.join(package),
        });
        // Any other operand is the value of an option, or in another repo.
        folder.is_dir().then_some(TargetPattern {
            word,
            folder,
            reach,
        })
    };
    let may_be_pattern = |word: &&Word| word.text.contains(['/', ':']) || word.text == "...";
    let operands = arguments.operands().filter(may_be_pattern);
    let is_absolute_path =
        |word: &&Word| word.text.starts_with('/') && !word.text.starts_with("//");
    (operands
        .filter(|word| !is_absolute_path(word))
        .filter_map(pattern))
    .collect()
}

/// Where the tests of a call lie. A single target may be a suite of tests from anywhere.
pub fn folders(call: &ProgramCall, arguments: &Arguments) -> Vec<PathBuf> {
    let patterns = patterns(call, arguments).into_iter();
    patterns.map(|pattern| pattern.folder).collect()
}

pub fn label_of(target: &Target) -> Option<&str> {
    program_test::name_of(target).filter(|name| name.starts_with("//"))
}

pub fn narrow(call: &RunnerCall, targets: &[&Target]) -> Option<NarrowedCall> {
    if call.arguments.operands().any(|word| word.expands) {
        return None;
    }
    let workspace = workspace_of(call.dir())?;
    let own = patterns(&call.command, &call.arguments);
    let (mut labels, mut packages) = (BTreeSet::new(), BTreeSet::new());
    let mut served = Vec::new();
    for &target in targets {
        if let Some(label) = label_of(target) {
            labels.insert(label.to_owned());
            served.push(target);
        } else if let Some(package) = nearest_with(&BUILD_FILES, &target.file)
            && workspace_of(package) == Some(workspace)
        {
            let parts = Vec::from_iter(own.iter().flat_map(|it| it.part_in(package, workspace)));
            served.extend((!parts.is_empty()).then_some(target));
            packages.extend(parts);
        }
    }
    let is_own = |word: &Word| own.iter().any(|pattern| pattern.word == word);
    let mut words = call.without(|it| matches!(it, Argument::Operand(word) if is_own(word)));
    // The patterns that take targets away must come later.
    let at = words.iter().position(|word| word == "--");
    let at = at.map_or(words.len(), |at| at + 1);
    let added = labels.union(&packages).map(|it| Word::literal(it));
    words.splice(at..at, added);
    (!served.is_empty()).then(|| NarrowedCall {
        widened_to: (!packages.is_empty()).then(|| Vec::from_iter(packages).join(", ")),
        ..NarrowedCall::exact(words, [], &served)
    })
}

impl TargetPattern<'_> {
    /// The pattern for its targets in `package`.
    fn part_in(&self, package: &Path, workspace: &Path) -> Option<String> {
        let inside = package.strip_prefix(workspace).ok()?.to_str()?;
        match self.reach {
            PatternReach::Below if package.starts_with(&self.folder) => {
                Some(format!("//{inside}:all"))
            }
            _ => (package == self.folder).then(|| self.word.text.clone()),
        }
    }
}

/// The file that the target `label` is named after, provided that each test file beside it has such a target.
pub fn file_of(label: &str, workspace: &Path) -> Option<PathBuf> {
    let (package, name) = label
        .trim_start_matches('@')
        .strip_prefix("//")?
        .split_once(':')?;
    let package = workspace.join(package);
    let rules = BUILD_FILES.map(|file| files::text_or_empty(&package.join(file)));
    let stem = |file: &Path| Some(file.file_stem()?.to_str()?.to_owned());
    let has_target = |file: &PathBuf| {
        let quoted = format!("\"{}\"", stem(file).unwrap_or_default());
        rules.iter().any(|text| text.contains(&quoted))
    };
    let entries = files::entries(&package);
    let mut tests = entries.iter().filter(|it| test_files::may_be_test_code(it));
    let namesakes = entries
        .iter()
        .filter(|it| it.is_file() && stem(it).as_deref() == Some(name));
    match Vec::from_iter(namesakes)[..] {
        [only] if tests.all(has_target) => Some(only.clone()),
        _ => None,
    }
}
