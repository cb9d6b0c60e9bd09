//! What the name of a script, target or CI step says about the unknown programs in it.

use super::custom::{AROUND, is_utility, promises_tests, publishes, subject, suite};
use crate::base::words::{lists, mentions, name_parts};
use crate::runners::{Call, Chore, Kind, Step};

/// The unknown programs of a script or target do what its `name` promises: publish, or test where nothing else does.
pub fn take_name_at_its_word(name: &str, steps: &mut [Step]) {
    if publishes(name) {
        demote(steps);
    } else if promises_tests(name) && !steps.iter().any(Step::runs_tests) {
        promote(steps, |call| !is_utility(call));
        // With nothing else there, a `diff` or a `grep` is the test.
        if !steps.iter().any(Step::runs_tests) {
            promote(steps, is_utility);
        }
    }
}

fn promote(steps: &mut [Step], is_test: fn(&Call) -> bool) {
    for step in steps {
        match &mut step.kind {
            Kind::Unknown(call) if mentions(&subject(call), "lint build compile clean") => {}
            Kind::Unknown(call) if is_test(call) => step.kind = suite(call.clone()),
            Kind::Wrapper(_, steps)
                if !mentions(
                    &step.source,
                    "lint build compile clean format fmt types typecheck",
                ) =>
            {
                promote(steps, is_test)
            }
            _ => {}
        }
    }
}

fn demote(steps: &mut [Step]) {
    for step in steps {
        match &mut step.kind {
            Kind::Unknown(_) => step.kind = Kind::Chore(Chore::Publish),
            Kind::Wrapper(_, steps) => demote(steps),
            _ => {}
        }
    }
}

/// How many programs of the project's own `step` starts that may be tests, although nothing says so.
pub fn own_programs(step: &Step) -> usize {
    match &step.kind {
        _ if mentions(&step.source, AROUND) => 0,
        Kind::Unknown(call) => usize::from(may_be_own_tests(call)),
        _ => step.children().iter().map(own_programs).sum(),
    }
}

/// Takes the [`own_programs`] of `step` for tests, unless they stand among linters.
pub fn trust_own_programs(step: &mut Step) {
    if mentions(&step.source, AROUND) || step.does(Chore::is_check) {
        return;
    }
    match &mut step.kind {
        Kind::Unknown(call) if may_be_own_tests(call) => step.kind = suite(call.clone()),
        Kind::Wrapper(_, steps) => steps.iter_mut().for_each(trust_own_programs),
        _ => {}
    }
}

fn may_be_own_tests(call: &Call) -> bool {
    const INTERPRETERS: &str = "sh bash node tsx python ruby php perl";
    let at = usize::from(lists(INTERPRETERS, call.program()));
    let mut operands = (call.words.iter().skip(at)).filter(|word| !word.text.starts_with("--"));
    operands.next().is_some_and(|file| {
        // `check-headers.sh` checks something other than behaviour.
        let checks_something = name_parts(&file.text)
            .windows(3)
            .any(|parts| lists("check verify validate", &parts[0]));
        !checks_something && (file.text.starts_with("./") || call.scope.path(&file.text).is_file())
    })
}
