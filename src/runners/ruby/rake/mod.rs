//! Rake, whose tasks start Minitest or RSpec. `rails` hands it the tasks that are none of its own commands.

mod narrow;
mod tasks;

use self::tasks::Rakefile;
use super::rspec;
use crate::base::shell::Word;
use crate::base::words::{lists, mentions, name_parts};
use crate::model::target::Target;
use crate::runners::arguments::Arguments;
use crate::runners::{
    CallSelection, Convention, Conventions, FileFilter, Intent, NarrowedCall, NonTestCommand,
    Profile, ProgramCall, ProjectFolder, Runner, RunnerCall, SelectionArgument, TestCase,
};

#[derive(Debug)]
pub struct Rake;

const PROFILE: Profile = Profile {
    valued: "-f --rakefile -I --libdir -r --require -R --rakelibdir",
    idle: "-T --tasks -n --dry-run -P --prereqs -D --describe",
    summaries: &["{} runs, "],
    starts_others: true,
    started_by: &["rake"],
    manifests: &["Rakefile"],
    ..super::profile(&["rake", "rails"])
};

impl Runner for Rake {
    fn profile(&self) -> &Profile {
        &PROFILE
    }

    fn conventions(&self, folder: &ProjectFolder) -> Conventions {
        folder.by_manifest(super::MANIFESTS, |file| {
            let has_minitest = folder
                .tests
                .iter()
                .any(|test| !test.ends_with(rspec::ENDING));
            let has_task = folder.text("Rakefile")?.to_lowercase().contains("test");
            let mut found = Vec::new();
            if has_minitest && folder.has("bin/rails") {
                found.push(Convention::usual("bin/rails test", file));
            }
            if has_task && (has_minitest || !rspec::is_used(folder)?) {
                found.push(Convention::usual(super::bundled(folder, "rake test"), file));
            }
            Ok(found)
        })
    }

    fn file_filter<'a>(&self, call: &'a RunnerCall) -> FileFilter<'a> {
        let rakefile = Rakefile::of(&call.command, &call.arguments);
        let order = rakefile.in_order(&named_tasks(&call.arguments));
        let is_unseen = |name: &&str| {
            rakefile.is_opaque(name) && mentions(name, "test tests spec specs") && !prepares(name)
        };
        let is_known = !order.iter().any(is_unseen)
            && order.iter().any(|name| rakefile.tests_of(name).is_some());
        let order = Vec::from_iter(order.into_iter().map(str::to_owned));
        let is_rails = call.command.program() == "rails";
        Box::new(move |file| {
            let mut tasks = order.iter().filter_map(|name| rakefile.tests_of(name));
            call.reaches(file)
                && match is_known {
                    true => tasks.any(|task| task.runs(&file.path)),
                    false => !(is_rails && file.ends_with(rspec::ENDING)),
                }
        })
    }

    fn narrow(&self, call: &RunnerCall, targets: &[&Target]) -> Vec<NarrowedCall> {
        narrow::calls(call, targets)
    }

    fn passing_over(&self, call: &RunnerCall, failed: &[&TestCase]) -> Option<Vec<Word>> {
        narrow::passing_over(call, failed)
    }

    fn intent(&self, call: &ProgramCall, arguments: &Arguments) -> Result<Intent, NonTestCommand> {
        let named = named_tasks(arguments);
        let leads_to_tests = || {
            let rakefile = Rakefile::of(call, arguments);
            let runs_tests = |name: &&str| rakefile.tests_of(name).is_some() || is_for_tests(name);
            rakefile.in_order(&named).iter().any(runs_tests)
        };
        // A bare `rails` prints its help.
        if arguments.has(PROFILE.idle) || call.words.len() == 1 && call.program() == "rails" {
            Err(NonTestCommand::Listing)
        } else if named
            .iter()
            .any(|name| starts_with(name, "release deploy publish"))
        {
            Err(NonTestCommand::Publish)
        } else if leads_to_tests() {
            Ok(Intent::Test)
        } else {
            Err(NonTestCommand::Build)
        }
    }

    fn selection(&self, _call: &ProgramCall, arguments: &Arguments) -> CallSelection {
        let is_slice = |word: &&str| {
            let starts = ["test:", "spec:", "TEST=", "SPEC="];
            starts.iter().any(|start| word.starts_with(start))
                && !word.ends_with(":all")
                && !prepares(word)
        };
        let slices = arguments.operand_texts().filter(is_slice);
        CallSelection {
            filters: Vec::from_iter(slices.map(|it| SelectionArgument::Operand(it.to_owned()))),
            ..CallSelection::default()
        }
    }
}

fn named_tasks(arguments: &Arguments) -> Vec<&str> {
    let tasks = arguments.operand_texts().filter(|word| !word.contains('='));
    let names = Vec::from_iter(tasks);
    if names.is_empty() {
        vec!["default"]
    } else {
        names
    }
}

/// Whether the first part of a task's name is one of `words`.
fn starts_with(task: &str, words: &str) -> bool {
    (name_parts(task).first()).is_some_and(|part| lists(words, part))
}

/// By its name alone.
fn is_for_tests(task: &str) -> bool {
    (starts_with(task, "test spec") || lists("all_tests all_specs all:tests all:specs", task))
        && !prepares(task)
}

/// As `test:prepare` does.
fn prepares(task: &str) -> bool {
    mentions(task, "prepare setup")
}
