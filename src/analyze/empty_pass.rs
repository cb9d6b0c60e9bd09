//! A PASS that may prove nothing gets a warning. The gate stays the exit status.

use super::{Block, Gate};
use crate::exec::Execution;
use crate::plan::Note;
use crate::runner;

pub fn empty_pass_warning(block: &Block) -> Option<Note> {
    let (Block::Ran { run, execution }, Gate::Pass) = (block, block.gate()) else {
        return None;
    };
    if !run.kind.is_test() {
        return None;
    }
    // A part may well hold no test. The merge looks at the whole.
    let is_empty = run.narrowed.part.is_none() && summary_says_none(execution);
    let has_failure = execution.results().has_failure();
    let doubts = [
        is_empty.then(|| "the runner says that no test ran".to_owned()),
        has_failure.then(|| "its results hold a failed test".to_owned()),
        run.provenance.hidden_status.as_ref().map(|piece| {
            format!("`{piece}` hides the exit status, so a failing test would not fail the command")
        }),
    ];
    let doubts: Vec<_> = doubts.into_iter().flatten().collect();
    (!doubts.is_empty()).then(|| {
        Note::warning(format!(
            "{} passed, but {}.",
            run.repo,
            doubts.join(", and ")
        ))
    })
}

/// Whether the runners' summaries in the output say that no test ran.
pub fn summary_says_none(execution: &Execution) -> bool {
    // Output that was dropped may have held the summary of another runner, which did run tests.
    !execution.truncated && runner::says_no_test_ran(&String::from_utf8_lossy(&execution.output))
}
