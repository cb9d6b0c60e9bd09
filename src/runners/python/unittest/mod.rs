//! Python's `unittest`.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use regex::regex;

use super::names::{self, Name};
use crate::base::files;
use crate::base::shell::{self, Word};
use crate::model::target::{Placement, Target};
use crate::runners::arguments::{Argument, Arguments};
use crate::runners::name_filter::{NameFilter, Spelling};
use crate::runners::{
    CallSelection, Hook, NarrowedCall, Profile, ProgramCall, Runner, RunnerCall, TestCase, stopping,
};
use crate::source::language::Language;

#[derive(Debug)]
pub struct Unittest;

const PROFILE: Profile = Profile {
    valued: "-s --start-directory -p --pattern -t --top-level-directory -k --durations",
    filters: "-k",
    variants: "-p --pattern",
    imports: &["unittest.TestCase", "import TestCase"],
    must_be_imported: true,
    summaries: &["Ran {} test"],
    skipping: crate::runners::Skipping::ByHook,
    hooks: &[
        Hook::new("regress_unittest.py", include_str!("regress_unittest.py"))
            .after(&["unittest", "django.test.runner"]),
    ],
    events: "unittest",
    no_tests_status: Some(5),
    known_as: "unittest",
    name_filters: "-k",
    by_name: NameFilter::new("-k", Spelling::TextOrGlob),
    bail: Some("--failfast"),
    started_by: &[
        "-m unittest",
        "\"unittest\"",
        "'unittest'",
        ".discover(",
        "TestLoader",
        "TestRunner(",
    ],
    ..super::profile(&["unittest"])
};

impl Runner for Unittest {
    fn profile(&self) -> &Profile {
        &PROFILE
    }

    fn selection(&self, call: &ProgramCall, arguments: &Arguments) -> CallSelection {
        let path = |name: &str| {
            let as_written = call.scope.path(name);
            let dotted = call.scope.path(name.replace('.', "/"));
            let module = dotted
                .ancestors()
                .map(|path| path.with_extension("py"))
                .find(|file| file.is_file() && !dotted.is_dir());
            if name.contains('/') || as_written.exists() {
                as_written
            } else {
                module.unwrap_or(dotted)
            }
        };
        let paths = match DiscoverFolders::of(arguments) {
            Some(discovery) => discovery.start.map(path).into_iter().collect(),
            None => arguments
                .operands()
                .filter(|word| !word.expands)
                .map(|word| path(&word.text))
                .collect(),
        };
        CallSelection {
            paths,
            ..PROFILE.selection_by_options(call, arguments)
        }
    }

    fn takes(&self, _suite: &RunnerCall, target: &Target) -> bool {
        Language::of(&target.file) == Some(Language::Python)
            && target.placement != Placement::Documentation
    }

    fn narrow(&self, call: &RunnerCall, targets: &[&Target]) -> Vec<NarrowedCall> {
        let dir = call.dir();
        let named_top = DiscoverFolders::of(&call.arguments)
            .and_then(|discovery| discovery.top.or(discovery.start));
        let top = named_top
            .map(|top| call.path(top))
            .filter(|top| top.is_dir())
            .unwrap_or_else(|| dir.to_owned());
        let by_file: Vec<&[&Target]> = targets.chunk_by(|a, b| a.file == b.file).collect();
        let neighbours = if top == *dir {
            BTreeSet::new()
        } else {
            importable_names(&top)
        };
        let mut by_name = Vec::new();
        let mut calls = Vec::new();
        for group in &by_file {
            let file = &group[0].file;
            let name = |target: &&Target| {
                let name = Name::of(target.test.as_ref()?, file, target.placement);
                (!name.parts.is_empty()).then_some(name)
            };
            let tests: Option<Vec<Name>> = group.iter().map(name).collect();
            let is_whole = tests.is_none();
            // Discovery puts its top folder on the import path, and takes one pattern. Names can share a call.
            let can_be_named = is_module_path(file, dir)
                && (top == *dir || (by_file.len() > 1 && !imports_any(file, &neighbours)));
            let patterns: Vec<String> = tests.iter().flatten().map(pattern).collect();
            if !can_be_named {
                calls.push(discovering(call, &top, group, patterns));
            } else if is_whole {
                by_name.extend_from_slice(group);
            } else {
                let words = filtered(call, &[], &patterns);
                calls.push(NarrowedCall::exact(words, [call.path_word(file)], group));
            }
        }
        if !by_name.is_empty() {
            let (words, paths) = (filtered(call, &[], &[]), call.file_words(&by_name));
            calls.insert(0, NarrowedCall::exact(words, paths, &by_name));
        }
        calls
    }

    fn going_on(&self, call: &RunnerCall) -> Option<Vec<Word>> {
        let mut words = call.program_words();
        for (argument, typed) in call.arguments.iter() {
            match argument {
                _ if argument.is_option("-f --failfast") => {}
                Argument::Option { name, value: None } if stopping::has_letter(name, 'f') => {
                    words.push(Word::literal(&name.replace('f', "")))
                }
                _ => words.extend_from_slice(typed),
            }
        }
        (words != call.command.words).then_some(words)
    }

    fn belongs_to(&self, test: &TestCase, target: &Target) -> bool {
        names::belongs_to(test, target)
    }
}

/// The folders of `discover`, which takes them as options or in a row.
struct DiscoverFolders<'a> {
    start: Option<&'a str>,
    top: Option<&'a str>,
}

impl<'a> DiscoverFolders<'a> {
    fn of(arguments: &'a Arguments) -> Option<Self> {
        let operand = |at| arguments.operand_texts().nth(at);
        (operand(0)? == "discover").then(|| Self {
            start: arguments.value("-s --start-directory").or(operand(1)),
            top: arguments.value("-t --top-level-directory").or(operand(3)),
        })
    }
}

/// The command, `subcommand`, the options that say nothing of where tests are, and `patterns` in place of its own.
fn filtered(call: &RunnerCall, subcommand: &[&str], patterns: &[String]) -> Vec<Word> {
    let mut words = call.without(|argument| match argument {
        Argument::Option { name, .. } if name == "-k" => !patterns.is_empty(),
        Argument::Option { name, value } => value.is_some() && name != "--durations",
        _ => true,
    });
    let at = call.program_words().len();
    words.splice(at..at, Word::literals(subcommand));
    words.extend(Word::literals(patterns.iter().flat_map(|it| ["-k", it])));
    words
}

/// `-k` matches the whole of `module.Class.test`.
pub fn pattern(name: &Name) -> String {
    let is_class = name
        .parts
        .last()
        .is_none_or(|last| last.starts_with(char::is_uppercase));
    format!(
        "*.{}{}",
        name.parts.join("."),
        if is_class { ".*" } else { "" }
    )
}

/// Discovery of the one file of `targets`.
fn discovering(
    call: &RunnerCall,
    top: &Path,
    targets: &[&Target],
    mut patterns: Vec<String>,
) -> NarrowedCall {
    let file = &targets[0].file;
    let (folder, name) = (file.parent().unwrap_or(top), files::name_of(file));
    let top = if folder.starts_with(top) && folder.join("__init__.py").is_file() {
        top
    } else {
        folder
    };
    let mut below = walkdir::WalkDir::new(folder)
        .min_depth(2)
        .into_iter()
        .flatten();
    if below.any(|entry| entry.file_name() == &*name) {
        let module = files::relative(file, top)
            .with_extension("")
            .to_string_lossy()
            .replace('/', ".");
        if patterns.is_empty() {
            patterns.push("*.*".to_owned());
        }
        // Without a `*`, a pattern would match anywhere in a name.
        let anchored = |pattern: &String| {
            format!(
                "{module}{}{}",
                &pattern[1..],
                if pattern.ends_with('*') { "" } else { "*" }
            )
        };
        patterns = patterns.iter().map(anchored).collect();
    }
    let mut places = vec![Word::literal("-s"), call.path_word(folder)];
    if top != folder {
        places.extend([Word::literal("-t"), call.path_word(top)]);
    }
    let escaped = regex!(r"[\[*?-]").replace_all(&name, "[$0]");
    places.extend(["-p", &escaped].map(Word::literal));
    NarrowedCall::exact(filtered(call, &["discover"], &patterns), places, targets)
}

/// Whether unittest can turn the path of `file` into a module's name.
fn is_module_path(file: &Path, dir: &Path) -> bool {
    let relative = file.strip_prefix(dir).map(|path| path.with_extension(""));
    relative.is_ok_and(|path| {
        path.to_str()
            .is_some_and(|path| !path.contains('.') && !path.starts_with(['-', '@', '+', '!']))
    })
}

fn importable_names(dir: &Path) -> BTreeSet<String> {
    let stem = |path: PathBuf| Some(path.file_stem()?.to_str()?.to_owned());
    files::entries(dir)
        .into_iter()
        .filter_map(stem)
        .filter(|name| shell::is_name(name))
        .collect()
}

fn imports_any(file: &Path, modules: &BTreeSet<String>) -> bool {
    let text = files::text_or_empty(file);
    let mut words = text
        .lines()
        .filter(|line| line.contains("import"))
        .flat_map(|line| line.split(|c: char| !c.is_alphanumeric() && c != '_'));
    words.any(|word| modules.contains(word))
}

/// The `unittest` call that finds all of `tests`; it descends only into packages.
pub fn discover_command(root: &Path, tests: &[&Path]) -> Option<String> {
    let start_of = |test: &&Path| -> Option<PathBuf> {
        let is_named_for_it = test.file_name()?.to_string_lossy().starts_with("test");
        let start = test
            .ancestors()
            .skip(1)
            .find(|dir| *dir == root || !dir.join("__init__.py").exists())?;
        is_named_for_it.then(|| files::relative(start, root))
    };
    let start = tests.iter().map(start_of).all_equal_value().ok()??;
    Some(match &*start.to_string_lossy() {
        "." => "python -m unittest discover".to_owned(),
        start => format!("python -m unittest discover -s {}", shell::quote(start)),
    })
}
