//! Rake and `rails test`, which are run whole.

use super::rspec;
use crate::base::words::{lists, name_parts};
use crate::runners::arguments::Arguments;
use crate::runners::{
    CallSelection, Convention, Conventions, Criterion, FileFilter, Intent, NonTestCommand, Profile,
    ProgramCall, ProjectFolder, Runner, RunnerCall,
};

#[derive(Debug)]
pub struct Rake;

const PROFILE: Profile = Profile {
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
        let is_rails = call.command.program() == "rails";
        Box::new(move |file| call.reaches(file) && !(is_rails && file.ends_with(rspec::ENDING)))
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
        if starts_with("release deploy publish") {
            Err(NonTestCommand::Publish)
        } else if starts_with("test spec")
            || tasks.iter().any(is_all)
            || (tasks.is_empty() && default_tests())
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
                .map(Criterion::Operand)
                .collect(),
            ..CallSelection::default()
        }
    }
}
