//! Minitest, as `ruby FILE` or its own program starts it. Rails and Rake build on it.

pub mod names;

use std::path::Path;

use crate::base::shell::Word;
use crate::base::words::lists;
use crate::model::target::Target;
use crate::runners::arguments::{Argument, Arguments, first_operand};
use crate::runners::name_filter::{NameFilter, Spelling};
use crate::runners::{
    CallSelection, NarrowedCall, Profile, ProgramCall, Runner, RunnerCall, TestCase,
};

#[derive(Debug)]
pub struct Minitest;

pub const PROFILE: Profile = Profile {
    valued: "-n --name -i --include -e -x --exclude -s --seed -S --skip",
    filters: "-n --name -i --include -e -x --exclude",
    name_filters: "-n --name -i --include",
    by_name: NameFilter::combining(
        "--name",
        Spelling::Slashed,
        "-n --name",
        "Nothing ran for filter",
    ),
    summaries: &["{} runs, "],
    events: "minitest",
    install_hooks: |probe| {
        super::require_hook(probe, "regress_minitest.rb", include_str!("hook.rb")).map(drop)
    },
    started_by: &["minitest"],
    ..super::profile(&["minitest"])
};

impl Runner for Minitest {
    fn profile(&self) -> &Profile {
        &PROFILE
    }

    fn recognize(&self, call: &ProgramCall) -> Option<usize> {
        if call.program() != "ruby" {
            return PROFILE.recognize(call);
        }
        let at = 1 + first_operand(call.arguments(), "-I -r")?;
        let has_own_program = call.words[..at]
            .iter()
            .any(|word| lists("-e -c", &word.text));
        (!has_own_program && is_test_file(Path::new(&call.words[at].text))).then_some(at)
    }

    fn selection(&self, call: &ProgramCall, arguments: &Arguments) -> CallSelection {
        let mut selection = PROFILE.selection_by_options(call, arguments);
        // A file such as `test/all_test.rb` may load any other.
        if call.program() == "ruby" && selection.paths.iter().any(|file| loads_others(file)) {
            selection.paths.clear();
        }
        selection
    }

    fn narrow(&self, call: &RunnerCall, targets: &[&Target]) -> Vec<NarrowedCall> {
        let groups = match call.command.program() {
            // Ruby takes one file.
            "ruby" => Target::by_file(targets).map(<[_]>::to_vec).collect(),
            _ => Target::groups(targets),
        };
        let narrowed = |group: &Vec<&Target>| {
            let start = [call.program_words(), call.file_words(group)].concat();
            with_options_of(call, start, group)
        };
        groups.iter().map(narrowed).collect()
    }

    fn passing_over(&self, call: &RunnerCall, failed: &[&TestCase]) -> Option<Vec<Word>> {
        (!call.arguments.has("-e -x --exclude"))
            .then(|| call.with_options("", &[&names::exclusion(failed)]))
    }

    fn belongs_to(&self, test: &TestCase, target: &Target) -> bool {
        names::belongs_to(test, target)
    }
}

pub fn is_test_file(file: &Path) -> bool {
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    name.ends_with("_test.rb") || (name.starts_with("test_") && name.ends_with(".rb"))
}

fn loads_others(file: &Path) -> bool {
    let text = crate::base::files::text_or_empty(file);
    text.contains("_test.rb") || text.contains("test_*")
}

/// `start`, which names the files of `targets`, with the options of `call` and a filter for their tests.
pub fn with_options_of(call: &RunnerCall, start: Vec<Word>, targets: &[&Target]) -> NarrowedCall {
    let filter = names::filter(targets);
    let options = call.arguments.words_where(|argument| match argument {
        Argument::Option { .. } => filter.is_none() || !argument.is_option(call.name_filters()),
        Argument::Operand(word) => !call.is_path(argument) && !is_test_file(Path::new(&word.text)),
        Argument::Separator => false,
    });
    NarrowedCall::exact([start, options].concat(), Word::literals(filter), targets)
}
