//! Django's runner, which builds on `unittest`.

use std::io;
use std::path::{Path, PathBuf};

use super::names::{self, Name};
use super::{hooks, unittest};
use crate::base::shell::Word;
use crate::base::words::lists;
use crate::model::target::{Placement, Target};
use crate::runners::arguments::{Argument, Arguments, first_operand};
use crate::runners::{
    CallSelection, Invocation, NarrowedCall, Probe, Profile, ProgramCall, Runner, RunnerCall,
    TestCase,
};

#[derive(Debug)]
pub struct Django;

const PROFILE: Profile = Profile {
    valued: "--settings --configuration --pythonpath -k --tag --exclude-tag -v --verbosity -p --pattern -t --top-level-directory \
        --testrunner --durations",
    filters: "-k --tag --exclude-tag",
    variants: "-p --pattern",
    summaries: &["Ran {} test"],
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
        let paths: Option<Vec<PathBuf>> = split_off_labels(arguments)
            .1
            .into_iter()
            .map(place)
            .collect();
        CallSelection {
            paths: paths.unwrap_or_default(),
            ..PROFILE.selection_by_options(call, arguments)
        }
    }

    fn narrow(&self, call: &RunnerCall, targets: &[&Target]) -> Vec<NarrowedCall> {
        let root = import_root(&call.command);
        let (mut labels, mut labelled, mut calls) = (Vec::new(), Vec::new(), Vec::new());
        for in_file in targets.chunk_by(|a, b| a.file == b.file) {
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
            calls.push(NarrowedCall::exact(without_labels(call), added, in_file));
        }
        if !labels.is_empty() {
            let mut words = without_labels(call);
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

    fn going_on(&self, call: &RunnerCall) -> Option<Vec<Word>> {
        Some(call.without(|it| it.is_option("--failfast")))
    }

    fn ask(&self, probe: &mut Probe) -> io::Result<()> {
        hooks::install(probe)
    }

    fn read(&self, probe: &Probe) -> Vec<Invocation> {
        probe.events("django")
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

/// The words that are options or their values, and the labels.
fn split_off_labels(arguments: &Arguments) -> (Vec<&Word>, Vec<&Word>) {
    let (mut options, mut labels) = (Vec::new(), Vec::new());
    let mut is_value = false;
    for (argument, words) in arguments.iter() {
        match argument {
            Argument::Operand(label) if !is_value => labels.push(label),
            Argument::Separator => {}
            _ => options.extend(words),
        }
        is_value =
            matches!(argument, Argument::Option { name, value: None } if lists(MAYBE_VALUED, name));
    }
    (options, labels)
}

fn without_labels(call: &RunnerCall) -> Vec<Word> {
    let options = split_off_labels(&call.arguments).0.into_iter().cloned();
    call.without(|_| true).into_iter().chain(options).collect()
}
