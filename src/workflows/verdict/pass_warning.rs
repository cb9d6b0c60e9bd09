//! The warning for a PASS whose results could not all be read.

use super::Gate;
use crate::execute::RunRecord;
use crate::model::note::Note;
use crate::runners::ResultGap;

/// A runner that gives no results is no cause for one, as long as the exit status can be trusted.
pub fn pass_warning(record: &RunRecord) -> Option<Note> {
    let (job, results) = (&record.job, record.results());
    if !job.suite.kind.is_test() || results.are_known() || record.gate() == Gate::Fail {
        return None;
    }
    let is_silence = |gap: &&ResultGap| matches!(gap, ResultGap::Silent(_) | ResultGap::Uncounted);
    let unread = results.gaps.iter().filter(|gap| !is_silence(gap));
    let hidden = job.command().hidden_status().into_iter().map(|piece| {
        format!("`{piece}` hides the exit status, so a failing test would not fail the command")
    });
    let doubts: Vec<String> = unread.map(ResultGap::to_string).chain(hidden).collect();
    let doubts = doubts.join(", and ");
    let doubts = doubts.trim_end_matches('.');
    (!doubts.is_empty()).then(|| Note::warning(format!("{} passed, but {doubts}.", job.suite.repo)))
}
