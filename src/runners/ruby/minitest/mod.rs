//! Minitest, as `ruby FILE` or its own program starts it. Rails and Rake build on it.

pub mod names;

use std::io;
use std::path::Path;

use crate::base::shell::Word;
use crate::base::words::lists;
use crate::model::target::Target;
use crate::runners::arguments::{Argument, Arguments, first_operand};
use crate::runners::{
    CallSelection, Invocation, NarrowedCall, Probe, Profile, ProgramCall, Runner, RunnerCall,
    TestCase,
};

#[derive(Debug)]
pub struct Minitest;

pub const PROFILE: Profile = Profile {
    valued: "-n --name -i --include -e -x --exclude -s --seed -S --skip",
    filters: "-n --name -i --include -e -x --exclude",
    name_filters: "-n --name -i --include",
    summaries: &["{} runs, "],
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
        match call.command.program() {
            // Ruby takes one file.
            "ruby" => (targets.chunk_by(|a, b| a.file == b.file))
                .map(|targets| narrowed(call, call.without(|_| true), targets))
                .collect(),
            _ => narrow_after(call, &call.without(|_| true), targets),
        }
    }

    fn passing_over(&self, call: &RunnerCall, failed: &[&TestCase]) -> Option<Vec<Word>> {
        (!call.arguments.has("-e -x --exclude"))
            .then(|| call.with_options("", &[&names::exclusion(failed)]))
    }

    fn ask(&self, probe: &mut Probe) -> io::Result<()> {
        super::require_hook(probe, "regress_minitest.rb", include_str!("hook.rb")).map(drop)
    }

    fn read(&self, probe: &Probe) -> Vec<Invocation> {
        probe.events("minitest")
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

/// The calls of `command`, a program that takes several files, with the options of `call`.
pub fn narrow_after(call: &RunnerCall, command: &[Word], targets: &[&Target]) -> Vec<NarrowedCall> {
    let groups = Target::groups(targets).into_iter();
    groups
        .map(|group| narrowed(call, command.to_vec(), &group))
        .collect()
}

fn narrowed(call: &RunnerCall, command: Vec<Word>, targets: &[&Target]) -> NarrowedCall {
    let filter = names::filter(targets);
    let mut files = Vec::from_iter(targets.iter().map(|target| call.path_word(&target.file)));
    files.dedup();
    let options = call
        .arguments
        .iter()
        .filter(|(argument, _)| match argument {
            Argument::Option { name, .. } => filter.is_none() || !lists(PROFILE.name_filters, name),
            Argument::Operand(word) => {
                !call.is_path(argument) && !is_test_file(Path::new(&word.text))
            }
            Argument::Separator => false,
        });
    let options = options.flat_map(|(_, words)| words).cloned();
    let added = files
        .into_iter()
        .chain(options)
        .chain(filter.as_deref().map(Word::literal));
    NarrowedCall::exact(command, added, targets)
}
