//! Cuts a job down to the packages that changed and those that depend on them.
//!
//! The runners read the manifests. `owners` says which package a file belongs to, `mentions` finds the paths and names
//! in a text, `graph` joins all that, and `choice` asks the graph which packages must run.

mod choice;
mod graph;
mod mentions;
mod owners;
mod scripts;

use std::collections::BTreeSet;
use std::path::PathBuf;

use itertools::Itertools;

use self::choice::Choice;
use crate::base::files;
use crate::base::git::Listing;
use crate::command::Cut;
use crate::plan::{Job, Mode};
use crate::runners::workspace;
use crate::runners::{RunnerCall, Step, StepKind};
use crate::select::test_set::TestSet;
use crate::source::language::Language;

/// What runs in place of a whole suite.
pub struct ByPackage {
    /// Empty if the change reaches no package that the suite tests.
    pub jobs: Vec<Job>,
    /// For each package that is in, a sentence on why.
    pub reasons: Vec<String>,
}

/// A repo and its change. All paths are absolute.
struct Repo<'a> {
    root: PathBuf,
    /// The files that git sees.
    listed: BTreeSet<PathBuf>,
    changed: BTreeSet<PathBuf>,
    /// The steps that build something before the tests.
    preparations: Vec<&'a Step>,
}

/// `changed` holds absolute paths, of deleted files too. `None` if all of `job` must run.
pub fn narrow(job: &Job, changed: &BTreeSet<PathBuf>) -> Option<ByPackage> {
    if !job.suite.kind.is_test() || job.narrowed.is_some() || !job.tests.selected().is_empty() {
        return None;
    }
    // A service may run the code of any package, and no file of the tests need say so.
    if !job.all_services().is_empty() {
        return None;
    }
    let command = &job.suite.command;
    let (steps, preparations) = command.cuttable_steps()?;
    let root = files::real_path(&job.suite.root);
    let real = |file: &PathBuf| Some(root.join(file.strip_prefix(&job.suite.root).ok()?));
    let repo = Repo {
        listed: (Listing::read(&root)
            .ok()?
            .files()
            .map(|file| root.join(file)))
        .collect(),
        changed: changed.iter().map(real).collect::<Option<_>>()?,
        preparations,
        root,
    };
    let (mut cuts, mut reasons) = (Vec::new(), Vec::new());
    for step in steps {
        if let Some((cut, why)) = cut_of(step, &repo) {
            cuts.extend(cut.map(|cut| (step, cut)));
            reasons.extend(why);
        }
    }
    if cuts.is_empty() {
        let whole = Job {
            mode: Mode::Scoped,
            ..job.clone()
        };
        let jobs = vec![whole];
        return (!reasons.is_empty()).then_some(ByPackage { jobs, reasons });
    }
    let run = command.cut(&cuts)?;
    let is_gone = run.command.is_empty();
    let mut part = job.with_command(TestSet::All, run);
    // As in a shard, it is no fault of the suite if these packages have no test, or skip most.
    (part.mode, part.is_part) = (Mode::Scoped, true);
    let has_tests = part.command().runner_calls().count() > 0;
    if !has_tests {
        part.suite.reports.clear();
    }
    let is_needed = !is_gone
        && (has_tests || !reasons.is_empty() || command.checks_beside(&[]).ok()?.is_some());
    Some(ByPackage {
        jobs: Vec::from_iter(is_needed.then_some(part)),
        reasons: reasons.into_iter().unique().filter(|_| is_needed).collect(),
    })
}

/// With no cut, the step tests one package, which is selected.
type ExplainedCut<'a> = (Option<Cut<'a>>, Vec<String>);

/// `None` if all that `step` tests must run.
fn cut_of<'a>(step: &'a Step, repo: &Repo) -> Option<ExplainedCut<'a>> {
    match &step.kind {
        StepKind::Tests(call) if call.language == Some(Language::JavaScript) => {
            scripts::cut_of_package_call(call, repo)
        }
        StepKind::Tests(call) => cut_of_workspace_call(call, repo),
        _ => scripts::cut_of_fan_out(step, repo),
    }
}

/// For a runner that takes the packages of a workspace.
fn cut_of_workspace_call<'a>(call: &RunnerCall, repo: &Repo) -> Option<ExplainedCut<'a>> {
    let (workspace, tool) = workspace::of(call, &repo.listed)?;
    let choice = Choice::of(&workspace, Some(&*tool), repo)?.if_partial()?;
    let chosen = choice.packages();
    let cut = match chosen.is_empty() {
        true => Cut::Only(Vec::new()),
        false => Cut::Call(tool.call_for(call, &workspace, &chosen)?),
    };
    Some((Some(cut), choice.reasons()))
}
