//! Django's runner, which builds on `unittest`.

use std::path::{Path, PathBuf};

use super::names::{self, Name};
use super::unittest;
use crate::base::shell::Word;
use crate::base::words::lists;
use crate::model::target::{Placement, Target};
use crate::runners::arguments::{Argument, Arguments, first_operand};
use crate::runners::name_filter::{NameFilter, Spelling};
use crate::runners::stopping::FailFast;
use crate::runners::{
    CallSelection, NarrowedCall, Profile, ProgramCall, Runner, RunnerCall, TestCase,
};

#[derive(Debug)]
pub struct Django;

const PROFILE: Profile = Profile {
    valued: "--settings --configuration --pythonpath -k --tag --exclude-tag -v --verbosity -p --pattern -t --top-level-directory \
        --testrunner --durations",
    filters: "-k --tag --exclude-tag",
    variants: "-p --pattern",
    summaries: &["Ran {} test"],
    skipping: crate::runners::Skipping::ByHook,
    events: "django",
    fail_fast: Some((FailFast::by("--failfast"), "")),
    by_name: NameFilter::combining("-k", Spelling::TextOrGlob, "", "Found 0 test(s)"),
    bail: Some("--failfast"),
    name_filters: "-k",
    started_by: &[
        "get_runner",
        "DiscoverRunner",
        "execute_from_command_line",
        "call_command",
        "manage.py",
    ],
    ..super::profile(&[
        "python manage.py test",
        "manage.py test",
        "manage test",
        "django test",
        "django-admin test",
    ])
};

/// Options that take the next word as their value, unless that is an option.
const MAYBE_VALUED: &str = "--parallel --shuffle";

impl Runner for Django {
    fn profile(&self) -> &Profile {
        &PROFILE
    }

    fn recognize(&self, call: &ProgramCall) -> Option<usize> {
        let at = script_index(call)?;
        let from_script = ProgramCall {
            words: call.words[at..].to_vec(),
            scope: call.scope.clone(),
        };
        Some(at + PROFILE.recognize(&from_script)?)
    }

    fn selection(&self, call: &ProgramCall, arguments: &Arguments) -> CallSelection {
        let root = import_root(call);
        let place = |label: &Word| {
            let dotted = root.join(label.text.replace('.', "/"));
            let modules = dotted.ancestors().map(|path| path.with_extension("py"));
            let places = [call.scope.path(&label.text), dotted.clone()];
            (places.into_iter().chain(modules)).find(|path| path.exists())
        };
        // A label that leads to no file may stand for any.
        let labels = with_roles(arguments).filter(|(.., is_label)| *is_label);
        let paths: Option<Vec<PathBuf>> =
            labels.flat_map(|(_, words, _)| words).map(place).collect();
        CallSelection {
            paths: paths.unwrap_or_default(),
            ..PROFILE.selection_by_options(call, arguments)
        }
    }

    fn narrow(&self, call: &RunnerCall, targets: &[&Target]) -> Vec<NarrowedCall> {
        let root = import_root(&call.command);
        let (mut labels, mut labelled, mut calls) = (Vec::new(), Vec::new(), Vec::new());
        for in_file in Target::by_file(targets) {
            let file = &in_file[0].file;
            let name = |target: &&Target| {
                let name = Name::of(target.test.as_ref()?, file, Placement::Separate);
                (!name.parts.is_empty()).then_some(name)
            };
            let tests: Option<Vec<Name>> = in_file.iter().map(name).collect();
            if let Some(module) = module_in(&root, file) {
                let label =
                    |test: &Name| Word::literal(&format!("{module}.{}", test.parts.join(".")));
                labels.extend(tests.map_or(vec![Word::literal(&module)], |tests| {
                    tests.iter().map(label).collect()
                }));
                labelled.extend(in_file);
                continue;
            }
            // Only discovery puts the folder above its packages on the import path.
            let name = file.file_name().unwrap_or_default().to_string_lossy();
            let mut added = ["-p", &name].map(Word::literal).to_vec();
            let patterns = tests.iter().flatten().map(unittest::pattern);
            added.extend(patterns.flat_map(|pattern| ["-k", &pattern].map(Word::literal)));
            added.extend(file.parent().map(|folder| call.path_word(folder)));
            // Several patterns are a union.
            let words = without_labels(call, if tests.is_some() { "-k" } else { "" });
            calls.push(NarrowedCall::exact(words, added, in_file));
        }
        if !labels.is_empty() {
            let mut words = without_labels(call, "");
            if words
                .last()
                .is_some_and(|last| lists(MAYBE_VALUED, &last.text))
            {
                words.push(Word::literal("--"));
            }
            calls.insert(0, NarrowedCall::exact(words, labels, &labelled));
        }
        calls
    }

    fn belongs_to(&self, test: &TestCase, target: &Target) -> bool {
        names::belongs_to(test, target)
    }
}

/// Which word is `manage.py`, or what stands for it.
fn script_index(call: &ProgramCall) -> Option<usize> {
    match call.program() {
        "python" => Some(1 + first_operand(call.arguments(), "-W -X")?),
        "manage.py" | "manage" | "django" | "django-admin" => Some(0),
        _ => None,
    }
}

/// The folder from which labels are imported.
fn import_root(call: &ProgramCall) -> PathBuf {
    let script = Path::new(&call.words[script_index(call).unwrap_or_default()].text);
    let folder = script.parent().filter(|_| script.ends_with("manage.py"));
    call.scope.path(folder.unwrap_or(Path::new(".")))
}

/// The label of `file`, unless it is imported from another folder than `root`.
fn module_in(root: &Path, file: &Path) -> Option<String> {
    let path = file.strip_prefix(root).ok()?.with_extension("");
    let parts = Vec::from_iter(path.iter().map(|part| part.to_string_lossy()));
    let is_package = |dir: &Path| dir.join("__init__.py").is_file();
    let is_importable = parts.len() == 1 || is_package(&root.join(path.iter().next()?));
    (is_importable
        && !parts
            .iter()
            .any(|part| part.contains('.') || part.starts_with('-')))
    .then(|| parts.join(".").trim_end_matches(".__init__").to_owned())
}

/// Each argument, and whether it is a label.
fn with_roles(arguments: &Arguments) -> impl Iterator<Item = (&Argument, &[Word], bool)> {
    arguments.iter().scan(false, |is_value, (argument, words)| {
        let is_label = matches!(argument, Argument::Operand(_)) && !*is_value;
        *is_value = matches!(argument, Argument::Option { value: None, .. })
            && argument.is_option(MAYBE_VALUED);
        Some((argument, &words[..], is_label))
    })
}

/// The call's words, less its labels and the options in `dropped`.
fn without_labels(call: &RunnerCall, dropped: &str) -> Vec<Word> {
    let mut words = call.program_words();
    for (argument, typed, is_label) in with_roles(&call.arguments) {
        if !(is_label || *argument == Argument::Separator || argument.is_option(dropped)) {
            words.extend_from_slice(typed);
        }
    }
    words
}
