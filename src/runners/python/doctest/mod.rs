//! Python's `doctest`.

use itertools::Itertools;

use super::names;
use crate::base::files;
use crate::base::shell::Word;
use crate::model::target::{Placement, Target};
use crate::runners::arguments::Argument;
use crate::runners::{
    Hook, Invocation, NarrowedCall, Probe, Profile, Runner, RunnerCall, TestCase,
};
use crate::source::language::Language;

#[derive(Debug)]
pub struct Doctest;

const PROFILE: Profile = Profile {
    valued: "-o --option",
    hooks: &[Hook::new(
        "regress_doctest.py",
        include_str!("regress_doctest.py"),
    )],
    events: "doctest",
    ..super::profile(&["doctest"])
};

impl Runner for Doctest {
    fn profile(&self) -> &Profile {
        &PROFILE
    }

    fn takes(&self, _suite: &RunnerCall, target: &Target) -> bool {
        let has_examples = || files::text_or_empty(&target.file).contains(">>> ");
        names::is_text(&target.file)
            || (Language::of(&target.file) == Some(Language::Python)
                && (target.placement == Placement::Documentation || has_examples()))
    }

    /// A module is the least that doctest runs.
    fn narrow(&self, call: &RunnerCall, targets: &[&Target]) -> Vec<NarrowedCall> {
        let is_part = |target: &&Target| {
            let name = |test| names::Name::of(test, &target.file, target.placement);
            let is_named = (target.test.as_ref()).is_some_and(|test| !name(test).parts.is_empty());
            is_named && !names::is_text(&target.file)
        };
        let wider = Target::by_file(targets)
            .filter(|group| group.iter().all(is_part))
            .map(|group| call.path_word(&group[0].file).text)
            .join(", ");
        let words = call.without(|argument| matches!(argument, Argument::Operand(_)));
        vec![NarrowedCall {
            widened_to: (!wider.is_empty()).then(|| format!("the doctests of {wider}")),
            ..NarrowedCall::exact(words, call.file_words(targets), targets)
        }]
    }

    fn read(&self, probe: &Probe) -> Vec<Invocation> {
        // doctest goes no further than the first file that fails.
        let has_one_file = |call: &RunnerCall| {
            let files: Vec<&Word> = call.arguments.operands().collect();
            matches!(files[..], [file] if !file.expands && !file.text.contains(['*', '?']))
        };
        let stops = !probe.each_call_of(self, has_one_file);
        let invocations = probe.events(PROFILE.events).into_iter();
        invocations.map(|it| it.stopping(stops)).collect()
    }

    fn belongs_to(&self, test: &TestCase, target: &Target) -> bool {
        names::belongs_to(test, target)
    }
}
