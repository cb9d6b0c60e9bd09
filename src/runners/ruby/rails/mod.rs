//! `rails test`. A call of `rails` with other tasks is one of Rake.

use super::minitest::{self, names};
use crate::base::shell::Word;
use crate::base::words::lists;
use crate::model::target::Target;
use crate::runners::arguments::Arguments;
use crate::runners::stopping::FailFast;
use crate::runners::{
    CallSelection, FileFilter, NarrowedCall, Profile, ProgramCall, Runner, RunnerCall, TestCase,
};

#[derive(Debug)]
pub struct Rails;

const PROFILE: Profile = Profile {
    commands: &["rails test"],
    valued: "-n --name -i --include --exclude -s --seed -S --skip -e --environment",
    filters: "-n --name -i --include --exclude",
    events: "rails",
    fail_fast: Some((FailFast::by("-f --fail-fast"), "")),
    bail: Some("--fail-fast"),
    started_by: &["rails test"],
    ..minitest::PROFILE
};

/// The folders of `test` that run only when they are named.
pub const LEFT_OUT: [&str; 3] = ["test/system", "test/dummy", "test/fixtures"];

/// The folders of `test` that have a task of their own.
const FOLDERS: &str =
    "models helpers channels controllers mailers integration jobs mailboxes system";

/// The tasks of which [`folders_of`] knows.
pub fn tasks() -> impl Iterator<Item = String> {
    let parts = FOLDERS.split(' ').chain(["all", "units", "functionals"]);
    parts
        .map(|part| format!("test:{part}"))
        .chain(["test".to_owned()])
}

/// The folders whose tests one of Rails' own tasks runs. None stands for all but [`LEFT_OUT`].
pub fn folders_of(task: &str) -> Option<Vec<String>> {
    let folders: &[&str] = match task.strip_prefix("test:") {
        None if task == "test" => &[],
        Some("all") => return Some(vec!["test".to_owned()]),
        Some("units") => &["models", "helpers", "unit"],
        Some("functionals") => &["controllers", "mailers", "functional"],
        Some(folder) if lists(FOLDERS, folder) => &[folder],
        _ => return None,
    };
    Some(
        folders
            .iter()
            .map(|folder| format!("test/{folder}"))
            .collect(),
    )
}

impl Runner for Rails {
    fn profile(&self) -> &Profile {
        &PROFILE
    }

    fn recognize(&self, call: &ProgramCall) -> Option<usize> {
        call.starts_with("rails")?;
        folders_of(&call.arguments().first()?.text)?;
        let arguments = call.parse(2, PROFILE.valued);
        let is_path =
            |word: &Word| word.expands || (word.text.contains('/') && !word.text.contains('='));
        let has_only_paths = arguments.operands().all(is_path);
        has_only_paths.then_some(2)
    }

    fn selection(&self, call: &ProgramCall, arguments: &Arguments) -> CallSelection {
        let mut selection = PROFILE.selection_by_options(call, arguments);
        let folders = folders_of(&call.words[1].text).into_iter().flatten();
        selection
            .paths
            .extend(folders.map(|folder| call.scope.path(folder)));
        selection
    }

    fn file_filter<'a>(&self, call: &'a RunnerCall) -> FileFilter<'a> {
        let left_out = LEFT_OUT.map(|folder| call.path(folder));
        Box::new(move |file| {
            let is_left_out = call.selection.paths.is_empty()
                && left_out.iter().any(|it| file.path.starts_with(it));
            call.reaches(file) && file.ends_with("_test.rb") && !is_left_out
        })
    }

    fn takes(&self, _call: &RunnerCall, target: &Target) -> bool {
        minitest::is_test_file(&target.file)
    }

    fn narrow(&self, call: &RunnerCall, targets: &[&Target]) -> Vec<NarrowedCall> {
        let narrowed = |group: &Vec<&Target>| {
            let mut start = vec![call.command.words[0].clone(), Word::literal("test")];
            let files = call.file_words(group);
            start.extend(Word::literals(
                files.iter().map(|it| super::glob_of(&it.text)),
            ));
            minitest::with_options_of(call, start, group)
        };
        Target::groups(targets).iter().map(narrowed).collect()
    }

    /// Before version 7.1, only the task `test` takes options.
    fn passing_over(&self, call: &RunnerCall, failed: &[&TestCase]) -> Option<Vec<Word>> {
        (call.command.words[1] == *"test" && !call.arguments.has("--exclude"))
            .then(|| call.with_options("", &[&names::exclusion(failed)]))
    }

    fn belongs_to(&self, test: &TestCase, target: &Target) -> bool {
        names::belongs_to(test, target)
    }
}
