//! Rake, whose tasks start Minitest or RSpec. `rails` hands it the tasks that are none of its own commands.

mod narrow;
mod tasks;

use self::tasks::Rakefile;
use super::rspec;
use crate::base::shell::Word;
use crate::base::words::{lists, mentions, name_parts};
use crate::model::target::Target;
use crate::runners::arguments::Arguments;
use crate::runners::convention::Basis;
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
                let system = folder.root.join("test/system");
                if folder.tests.iter().any(|it| it.path.starts_with(&system)) {
                    found.push(
                        Convention::usual("bin/rails test:system", file).on(Basis::SecondChoice),
                    );
                }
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
            rakefile.is_opaque(name)
                && mentions(name, "test tests spec specs")
                && !mentions(name, "prepare setup")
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
        let tasks: Vec<Vec<String>> = arguments
            .operands()
            .filter(|word| word.assignment().is_none())
            .map(|word| name_parts(&word.text))
            .collect();
        let starts_with = |names| {
            tasks
                .iter()
                .any(|task| task.first().is_some_and(|part| lists(names, part)))
        };
        let rakefile = || crate::base::files::text_or_empty(&call.scope.path("Rakefile"));
        let default_tests = || {
            rakefile().lines().any(|line| {
                line.contains("default")
                    && name_parts(line)
                        .iter()
                        .any(|part| ["test", "spec"].contains(&part.as_str()))
            })
        };
        let is_all = |task: &Vec<String>| *task == ["all", "tests"] || *task == ["all", "specs"];
        let leads_to_tests = || {
            let rakefile = Rakefile::of(call, arguments);
            let order = rakefile.in_order(&named_tasks(arguments));
            // A bare `rails` prints its help.
            (call.program() == "rake" || !tasks.is_empty())
                && order.iter().any(|name| rakefile.tests_of(name).is_some())
        };
        // As `test:prepare` does.
        let only_prepares = || {
            tasks
                .iter()
                .all(|task| task.last().is_some_and(|last| last == "prepare"))
        };
        if arguments.has(PROFILE.idle) {
            Err(NonTestCommand::Listing)
        } else if !tasks.is_empty() && only_prepares() {
            Err(NonTestCommand::Build)
        } else if starts_with("release deploy publish") {
            Err(NonTestCommand::Publish)
        } else if starts_with("test spec")
            || tasks.iter().any(is_all)
            || (tasks.is_empty() && default_tests())
            || leads_to_tests()
        {
            Ok(Intent::Test)
        } else {
            Err(NonTestCommand::Build)
        }
    }

    fn selection(&self, _call: &ProgramCall, arguments: &Arguments) -> CallSelection {
        let slices = arguments
            .operands()
            .map(|task| task.text.clone())
            .filter(|task| task.starts_with("test:") || task.starts_with("spec:"));
        CallSelection {
            filters: slices
                .filter(|task| !task.ends_with(":all"))
                .map(SelectionArgument::Operand)
                .collect(),
            ..CallSelection::default()
        }
    }
}

fn named_tasks(arguments: &Arguments) -> Vec<&str> {
    let tasks = arguments
        .operands()
        .filter(|word| word.assignment().is_none());
    let names = Vec::from_iter(tasks.map(|word| word.text.as_str()));
    if names.is_empty() {
        vec!["default"]
    } else {
        names
    }
}
