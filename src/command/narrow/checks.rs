//! The linters, type checks and builds that a command runs beside its tests.

use std::collections::BTreeMap;
use std::path::PathBuf;

use super::{NarrowRun, ShellCommand, rebuild, route};
use crate::base::shell::{self, Joint};
use crate::base::words::mentions;
use crate::command::Follower;
use crate::model::check_kind::CheckKind;
use crate::runners::{NonTestCommand, Step, StepKind, Via};

/// The words of a step that needs what all the tests leave behind.
const AFTERMATH: &str = "coverage cov cover lcov report reports";

/// One command for the checks that narrowed runs leave out.
pub struct SideChecks {
    /// For `/bin/sh -c`, in the folder of the whole command.
    pub command: String,
    /// As [`NarrowRun::secrets`].
    pub secrets: BTreeMap<String, String>,
    pub kind: CheckKind,
}

/// Steps without tests that `|` or `||` tie together.
struct Chain<'a> {
    /// From the whole command to their parent.
    above: Vec<&'a Step>,
    steps: &'a [Step],
    /// `None` if it only prepares for what follows.
    kind: Option<CheckKind>,
}

impl ShellCommand {
    /// The checks that none of `runs` makes. The error is a check that cannot be run apart from the command.
    pub fn checks_beside(&self, runs: &[NarrowRun]) -> Result<Option<SideChecks>, String> {
        let mut chains = Vec::new();
        if let Some(tree) = self.tree().filter(|tree| tree.runs_tests()) {
            collect(&mut vec![tree], &mut chains);
        }
        if chains.iter().all(|chain| chain.kind.is_none()) {
            return Ok(None);
        }
        let mut done = Vec::from_iter(runs.iter().flat_map(steps_of));
        chains.retain(|chain| {
            let is_new = !chain.steps.iter().all(|step| is_among(step, &done));
            done.extend(chain.steps.iter().map(place));
            is_new
        });
        let last = chains.iter().rposition(|chain| chain.kind.is_some());
        chains.truncate(last.map_or(0, |last| last + 1));
        let Some(kind) = chains.iter().filter_map(|chain| chain.kind).min() else {
            return Ok(None);
        };
        let (mut commands, mut secrets) = (Vec::new(), BTreeMap::new());
        for Chain { above, steps, .. } in &chains {
            let run = rebuild::chain(above, steps, self.real_dir())
                .filter(|_| !route::is_in_script(above))
                .ok_or_else(|| shell::one_line(&Step::text_of(steps)))?;
            secrets.extend(run.secrets);
            let needs_own_shell = chains.len() > 1 && !shell::is_plain_command(&run.command);
            commands.push(rebuild::subshell_if(needs_own_shell, &run.command));
        }
        Ok(Some(SideChecks {
            command: commands.join(" && "),
            secrets,
            kind,
        }))
    }
}

/// Adds the chains below the last of `above`.
fn collect<'a>(above: &mut Vec<&'a Step>, chains: &mut Vec<Chain<'a>>) {
    let Some(&parent) = above.last() else {
        return;
    };
    let mut is_before_tests = parent.runs_tests();
    for steps in Step::chains(parent.children()) {
        let runs_tests = steps.iter().any(Step::runs_tests);
        is_before_tests &= !runs_tests;
        let is_detached = |step: &Step| step.then == Joint::Background || step.hidden_by.is_some();
        let kind = (steps.iter().filter_map(check_kind).min())
            .filter(|_| !steps.last().is_some_and(is_detached));
        let does =
            |is_of_sort: fn(NonTestCommand) -> bool| steps.iter().any(|step| step.does(is_of_sort));
        let does_more = does(|non_test| {
            matches!(
                non_test,
                NonTestCommand::Publish | NonTestCommand::Provision
            )
        }) || !is_before_tests && steps.iter().any(needs_all_tests);
        let prepares = does(|non_test| non_test == NonTestCommand::Generate)
            || is_before_tests && steps.iter().flat_map(Step::walk).any(may_prepare);
        if runs_tests || does_more {
            for step in steps.iter().filter(|step| !step.children().is_empty()) {
                above.push(step);
                collect(above, chains);
                above.pop();
            }
        } else if kind.is_some() || prepares && !steps.iter().any(is_detached) {
            let above = above.clone();
            chains.push(Chain { above, steps, kind });
        }
    }
}

/// What `step` checks. Of a program that we do not know, only the names can tell.
fn check_kind(step: &Step) -> Option<CheckKind> {
    let is_unknown = |step: &Step| matches!(step.kind, StepKind::Unknown(_));
    let by_name = || {
        let checks = mentions(&step.source, "check checks verify validate");
        let named = CheckKind::of_name(&step.source).filter(|kind| !kind.is_test());
        (named.or(checks.then_some(CheckKind::Lint))).filter(|_| step.walk().any(is_unknown))
    };
    match step.kind {
        // What a pipe leads to may judge its output.
        _ if step.hidden_by.is_some() && step.then != Joint::Pipe => None,
        StepKind::NonTest(NonTestCommand::Compare | NonTestCommand::Rewrite) => {
            Some(CheckKind::Lint)
        }
        StepKind::NonTest(non_test) => non_test.check_kind(),
        _ => (step.children().iter().filter_map(check_kind).min()).or_else(by_name),
    }
}

fn may_prepare(step: &Step) -> bool {
    matches!(step.kind, StepKind::Unknown(_)) || step.non_test().is_some_and(|it| it.prepares())
}

fn needs_all_tests(step: &Step) -> bool {
    step.walk().any(|step| {
        matches!(
            step.kind,
            StepKind::Unknown(_) | StepKind::NonTest(NonTestCommand::Housekeeping)
        ) && mentions(&step.source, AFTERMATH)
    })
}

/// Where a step runs, and its text.
type StepText = (PathBuf, String);

fn place(step: &Step) -> StepText {
    (step.scope.dir.clone(), step.source.trim().to_owned())
}

fn steps_of(run: &NarrowRun) -> Vec<StepText> {
    let tree = Follower::default().follow(&run.command, &run.dir);
    let certain = tree.iter().flat_map(Step::certain);
    certain.map(place).collect()
}

/// Whether `step`, or each step in it, is among those that are `done`.
fn is_among(step: &Step, done: &[StepText]) -> bool {
    let is_in_order = step.via() == Some(Via::Sequence);
    done.contains(&place(step))
        || is_in_order && step.children().iter().all(|step| is_among(step, done))
}
