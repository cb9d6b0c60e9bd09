//! The tests that CI runs only with secrets, beside others of the same runner that it runs without.

use std::collections::BTreeSet;

use super::Search;
use super::candidate::Assessed;
use super::needs::lie_in_wide_folders;
use super::reach::covers;
use crate::runners::RunnerCall;

#[derive(Default)]
pub struct CredentialedTests {
    /// The commands of CI that run them.
    lines: Vec<Assessed>,
    /// Indices into the inventory. There are none where a marker or a name tells the tests apart.
    files: BTreeSet<usize>,
}

impl CredentialedTests {
    pub fn of(search: &Search) -> Self {
        let inventory = search.inventory;
        let lines = |has_secrets: bool| -> Vec<&Assessed> {
            let own = (search.ci_lines.iter()).filter(|line| line.has_secrets() == has_secrets);
            own.filter_map(|it| search.assessed(&it.found)).collect()
        };
        let free = lines(false);
        let free_calls: Vec<RunnerCall> = free.iter().flat_map(|it| it.calls.clone()).collect();
        let is_free = |file: &usize| free.iter().any(|it| it.credit(inventory).contains(file));
        let mut found = Self::default();
        for line in lines(true) {
            let own = line.credit(inventory).iter().copied();
            let own: BTreeSet<usize> = own.filter(|file| !is_free(file)).collect();
            let tests = Vec::from_iter(own.iter().map(|at| &inventory.files[*at]));
            // A whole suite mostly gets its secret for an upload.
            let is_part =
                line.calls.iter().all(selects_a_part) || lie_in_wide_folders(&tests, search.root);
            let has_free_sibling = |call: &RunnerCall| {
                free_calls.iter().any(|other| {
                    call.runner.zip(other.runner).is_some_and(|(a, b)| a.is(b))
                        && call.command.scope.dir == other.command.scope.dir
                })
            };
            let is_by_marker = || line.calls.iter().all(|it| !it.selection.filters.is_empty());
            if is_part
                && line.calls.iter().all(has_free_sibling)
                && !covers(&free_calls, &line.calls)
                && (!own.is_empty() || is_by_marker())
            {
                found.lines.push(line.clone());
                found.files.extend(own);
            }
        }
        found
    }

    /// Whether `candidate` is one of CI's commands for them.
    pub fn is_their_command(&self, candidate: &Assessed) -> bool {
        (self.lines.iter()).any(|line| line.found.is_same(&candidate.found))
    }

    /// Whether `candidate`, which runs the files `credit`, would run some of them.
    pub fn are_run_by(&self, candidate: &Assessed, credit: &BTreeSet<usize>) -> bool {
        !credit.is_disjoint(&self.files)
            || self.is_their_command(candidate)
            || (self.files.is_empty()
                && (self.lines.iter()).any(|line| covers(&candidate.calls, &line.calls)))
    }
}

fn selects_a_part(call: &RunnerCall) -> bool {
    let selection = &call.selection;
    let is_wide = |path: &std::path::PathBuf| {
        *path == call.command.scope.dir || path.ends_with("tests") || path.ends_with("test")
    };
    !(selection.paths.iter().all(is_wide)
        && selection.filters.is_empty()
        && selection.variants.is_empty()
        && selection.extras.is_empty())
}
