//! The calls of Rake that run just some files and tests, through the variables that its test tasks read.

use std::path::Path;

use super::tasks::{Rakefile, TaskLibrary};
use crate::base::shell::{self, Word};
use crate::base::text::escaped;
use crate::base::words::mentions;
use crate::model::target::Target;
use crate::runners::arguments::Argument;
use crate::runners::ruby::minitest::names;
use crate::runners::ruby::{glob_of, rspec};
use crate::runners::{NarrowedCall, RunnerCall, TestCase};

/// Tasks that do nothing for the tests after them.
const CHECKS: &str = "rubocop standard standardrb lint style steep rbs sorbet typecheck reek brakeman audit yard rdoc doc docs test tests spec specs cucumber features";

pub fn calls(call: &RunnerCall, targets: &[&Target]) -> Vec<NarrowedCall> {
    let rakefile = Rakefile::of(&call.command, &call.arguments);
    let order = rakefile.in_order(&super::named_tasks(&call.arguments));
    let (mut left, mut calls) = (targets.to_vec(), Vec::new());
    for (at, name) in order.iter().enumerate() {
        let Some(task) = rakefile.tests_of(name) else {
            continue;
        };
        let own_needs = rakefile.in_order(&[name]);
        let is_needed = |it: &&&str| {
            let runs_tests = rakefile
                .in_order(&[it])
                .iter()
                .any(|need| rakefile.tests_of(need).is_some());
            rakefile.is_opaque(it) && !runs_tests && (!mentions(it, CHECKS) || super::prepares(it))
        };
        let earlier = Vec::from_iter(order[..at].iter().filter(is_needed));
        // Of Rails' own tasks, only `test` takes files.
        let name = if task.library == TaskLibrary::Rails {
            "test"
        } else {
            name
        };
        let tasks = earlier
            .iter()
            .filter(|it| !own_needs.contains(it))
            .map(|it| **it)
            .chain([name]);
        let mut rake = as_rake(call, call.without(chooses_tests));
        rake.extend(tasks.map(Word::literal));
        let own = Vec::from_iter(left.extract_if(.., |target| task.runs(&target.file)));
        for group in Target::groups(&own) {
            calls.extend(match &task.library {
                TaskLibrary::Rake | TaskLibrary::Rails => {
                    let filter = names::filter(&group).map(|it| options(call, "TESTOPTS", &[it]));
                    let added = [assignment("TEST", &glob(call, &group))]
                        .into_iter()
                        .chain(filter);
                    Some(NarrowedCall::exact(rake.clone(), added, &group))
                }
                TaskLibrary::Rspec => Some(of_rspec(call, rake.clone(), &group)),
                TaskLibrary::Minitest(Some(libs)) if earlier.is_empty() => {
                    Some(of_ruby(call, libs, &group))
                }
                TaskLibrary::Minitest(_) => None,
            });
        }
    }
    calls
}

/// `words` with Rake in place of `rails`, which loses `TESTOPTS`, and takes a first task `test` for its own command.
fn as_rake(call: &RunnerCall, mut words: Vec<Word>) -> Vec<Word> {
    if call.command.program() == "rails" {
        let beside = Path::new(&words[0].text).with_file_name("rake");
        words[0] = match call.path(&beside).is_file() {
            true => Word::literal(&beside.to_string_lossy()),
            false => Word::literal("rake"),
        };
    }
    words
}

/// A task, or a variable that names files.
fn chooses_tests(argument: &Argument) -> bool {
    let Argument::Operand(word) = argument else {
        return false;
    };
    (word.assignment()).is_none_or(|(name, _)| name == "TEST" || name == "SPEC")
}

/// The whole call, without the `failed` tests.
pub fn passing_over(call: &RunnerCall, failed: &[&TestCase]) -> Option<Vec<Word>> {
    let rakefile = Rakefile::of(&call.command, &call.arguments);
    let order = rakefile.in_order(&super::named_tasks(&call.arguments));
    let file = failed.first()?.file.as_ref()?;
    let task = order
        .iter()
        .filter_map(|name| rakefile.tests_of(name))
        .find(|task| task.runs(file))?;
    let (variable, added) = match task.library {
        TaskLibrary::Rspec => ("SPEC_OPTS", vec!["-E".to_owned(), rspec::all_but(failed)]),
        _ => ("TESTOPTS", vec![names::exclusion(failed)]),
    };
    let option = added.first()?.split('=').next()?;
    let was_tried = (call.arguments.operand_texts())
        .any(|word| word.starts_with(variable) && word.contains(option));
    let words = [
        as_rake(call, call.command.words.clone()),
        vec![options(call, variable, &added)],
    ]
    .concat();
    (!was_tried).then_some(words)
}

/// An example without a description cannot be named in a variable, so its file runs.
fn of_rspec(call: &RunnerCall, rake: Vec<Word>, targets: &[&Target]) -> NarrowedCall {
    let filters: Option<Vec<[String; 2]>> = targets.iter().map(|it| rspec::filter(it)).collect();
    let wider = targets
        .iter()
        .find(|it| filters.is_none() && it.test.is_some());
    let widened_to = wider.map(|target| call.path_word(&target.file).text);
    let filter = filters.map(|all| options(call, "SPEC_OPTS", &all.concat()));
    let added = [assignment("SPEC", &glob(call, targets))]
        .into_iter()
        .chain(filter);
    NarrowedCall {
        widened_to,
        ..NarrowedCall::exact(rake, added, targets)
    }
}

/// `Minitest::TestTask` takes no files, so this is the command that it would start for them.
fn of_ruby(call: &RunnerCall, libs: &[String], targets: &[&Target]) -> NarrowedCall {
    let files = call.file_words(targets);
    let required = files
        .iter()
        .map(|file| format!("; require \"./{}\"", escaped(&file.text, "\\\"#")));
    let script = format!(
        "require \"minitest/autorun\"{}",
        String::from_iter(required)
    );
    let path = format!(
        "-Ilib:test:.{}",
        String::from_iter(libs.iter().map(|it| format!(":{it}")))
    );
    // `bin/rake` loads the bundle itself.
    let is_binstub = call.command.words[0].text.contains('/') && call.path("Gemfile").exists();
    let bundle = ["bundle", "exec"].into_iter().filter(|_| is_binstub);
    let words = bundle
        .chain(["ruby", &path, "-e", &script])
        .map(Word::literal)
        .collect();
    let filter = names::filter(targets)
        .into_iter()
        .flat_map(|it| ["--", &it].map(Word::literal));
    NarrowedCall::exact(words, filter, targets)
}

/// One glob for the files of `targets`. Rails takes it for a path only if it starts with a folder.
fn glob(call: &RunnerCall, targets: &[&Target]) -> String {
    let files = call.file_words(targets);
    let globs = Vec::from_iter(files.iter().map(|file| glob_of(&file.text)));
    let [first, _, ..] = &globs[..] else {
        return globs.concat();
    };
    let top = first.split_inclusive('/').next();
    let top = top.filter(|top| globs.iter().all(|glob| glob.starts_with(top)));
    let top = top.unwrap_or_default();
    let names = Vec::from_iter(globs.iter().map(|glob| &glob[top.len()..]));
    format!("{top}{{{}}}", names.join(","))
}

/// The variable `name`, with `added` after the options that it holds.
fn options(call: &RunnerCall, name: &str, added: &[String]) -> Word {
    let given = (call.arguments.operands().filter_map(Word::assignment))
        .filter(|(own, _)| own == name)
        .last();
    let own = given
        .map(|(_, value)| value.text)
        .or_else(|| call.command.scope.value(name));
    let all = own
        .into_iter()
        .chain(added.iter().map(|it| shell::quote(it)));
    assignment(name, &Vec::from_iter(all).join(" "))
}

fn assignment(name: &str, value: &str) -> Word {
    Word::literal(&format!("{name}={value}"))
}
