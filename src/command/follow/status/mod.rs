//! What becomes of a command's failure in the script that holds it.
//!
//! The script is played through twice, without running anything: once with the command passing, and once with it
//! failing. All other commands pass, and a condition that cannot be told goes both ways. If the failing play can end
//! with 0, the failure is lost. If the passing play cannot, the failure is expected.

mod play;
mod state;
#[cfg(test)]
mod tests;

use std::cell::Cell;
use std::collections::HashSet;

use self::play::{Play, Plot};
pub use self::state::ShellOptions;
use crate::base::shell::ShellItem;
use crate::runners::{OnFailure, Turn};

/// How many commands all the plays of one follow may take. Past that, a failure is taken to be lost.
pub const FUEL: usize = 200_000;

/// How far ahead it looks for a command that runs no tests. That keeps a long script linear.
const NEAR: usize = 8;

/// The statuses with which runners fail: that of most, of make, and of cargo.
const FAILURES: [u8; 3] = [1, 2, 101];

pub struct Script<'a> {
    items: &'a [ShellItem],
    options: ShellOptions,
    /// The commands so far that run tests.
    tests: HashSet<*const ShellItem>,
}

impl<'a> Script<'a> {
    /// One whose shell starts with `options`.
    pub fn new(items: &'a [ShellItem], options: ShellOptions) -> Self {
        Self {
            items,
            options,
            tests: HashSet::new(),
        }
    }

    /// Judges the first of `rest`, which is a simple command that runs tests. The shell has `options` there.
    pub fn judge_tests(
        &mut self,
        rest: &'a [ShellItem],
        options: ShellOptions,
        fuel: &Cell<usize>,
    ) -> (OnFailure, Turn) {
        self.tests.insert(&rest[0]);
        let (on_failure, turn) = judge(self.items, self.options, &rest[0], &self.tests, fuel);
        // No play gets to a function that only a trap or `"$@"` calls, or to what follows `build ||`.
        let alone = || judge(rest, options, &rest[0], &self.tests, fuel).0;
        (on_failure.or_else(alone).unwrap_or_default(), turn)
    }

    /// As [`Script::judge_tests`], for any other command.
    pub fn judge_other(
        &self,
        rest: &[ShellItem],
        options: ShellOptions,
        fuel: &Cell<usize>,
    ) -> (OnFailure, Turn) {
        let (on_failure, turn) = match self.items.len() <= NEAR {
            true => judge(self.items, self.options, &rest[0], &self.tests, fuel),
            false => (None, Turn::First),
        };
        let nearby = || {
            judge(
                &rest[..rest.len().min(NEAR)],
                options,
                &rest[0],
                &self.tests,
                fuel,
            )
            .0
        };
        (on_failure.or_else(nearby).unwrap_or_default(), turn)
    }
}

/// The first is `None` if no play gets to `command`.
fn judge(
    items: &[ShellItem],
    options: ShellOptions,
    command: &ShellItem,
    tests: &HashSet<*const ShellItem>,
    fuel: &Cell<usize>,
) -> (Option<OnFailure>, Turn) {
    let play = |status, is_lasting| {
        let plot = Plot {
            command,
            status,
            is_lasting,
            tests,
        };
        Play::through(items, options, plot, fuel)
    };
    let passing = play(0, false);
    // A retry fails again, while the next round of a plain loop has other tests.
    let is_lasting = passing.ends.iter().all(|end| end.alike_runs <= 1);
    let fail_with = |status| play(status, is_lasting);
    let failing = fail_with(FAILURES[0]);
    if fuel.get() == 0 {
        return (Some(OnFailure::Lost), Turn::First);
    }
    let turn = match (passing.most_runs(), failing.most_runs()) {
        (0, _) => Turn::Fallback,
        (1, 2..) => Turn::Repeated,
        _ => Turn::First,
    };
    let must_fail = passing.most_runs() > 0 && !passing.may_succeed();
    let on_failure = if must_fail && FAILURES.iter().any(|code| fail_with(*code).may_succeed()) {
        OnFailure::Expected
    } else if failing.may_succeed() && !failing.may_act_on_note {
        OnFailure::Lost
    } else {
        OnFailure::Fails
    };
    ((failing.most_runs() > 0).then_some(on_failure), turn)
}
