//! `-k TEXT`: the tests whose name holds the text.

use super::test_files::{code_in, run_by};
use super::{asking, entries, replace_jobs};
use crate::model::note::Note;
use crate::model::target::{Placement, Target, TestName};
use crate::plan::{Job, Measure, Mode, NotRunReason, Plan, PlanEntry, Subject};
use crate::runners::jvm;
use crate::select::test_set::TestSet;
use crate::source::language::Language;
use crate::source::outline::Outline;

pub fn select(plan: &mut Plan, text: &str) {
    replace_jobs(plan, |job, notes| {
        if let Some(jobs) = by_runner(&job, text) {
            return entries(jobs);
        }
        let Some(jobs) = by_source(&job, text) else {
            let subject = Subject::whole(&job.suite.repo);
            let entry = job.not_run(subject, NotRunReason::NoNameFilter);
            return vec![PlanEntry::NotRun(entry)];
        };
        notes.push(Note::new(format!(
            "{}: `{}` takes no further filter, so -k goes by the names that stand in its test files.",
            job.suite.repo, job.suite.id.command
        )));
        entries(jobs)
    });
}

/// Whether `target` is one test or group, with `text` in its name.
pub fn holds(target: &Target, text: &str) -> bool {
    (target.test.iter())
        .any(|it| it.identity.contains(text) || it.selector_or_identity().contains(text))
}

/// `job` with a filter for each of its runners, which also sees the names that are computed.
pub fn by_runner(job: &Job, text: &str) -> Option<Vec<Job>> {
    let selected = job.tests.selected();
    if job.needs_narrowing() {
        return None;
    }
    if !selected.is_empty() && selected.iter().all(|it| holds(&it.target, text)) {
        return Some(vec![job.clone()]);
    }
    let runs = (job.command()).each_adjusted(&|runner, call| runner.by_name(call, text))?;
    let filtered = |run| Job {
        mode: Mode::Scoped,
        name_filter: Some(text.to_owned()),
        // What a few tests of a file use must not pass for all that the file does.
        measure: Measure::Results,
        ..job.adjusted(run)
    };
    Some(runs.into_iter().map(filtered).collect())
}

/// `job` narrowed to the tests that its files declare with such a name.
fn by_source(job: &Job, text: &str) -> Option<Vec<Job>> {
    let suite = &job.suite;
    let targets = match job.tests {
        TestSet::Some(_) => job.tests.targets(),
        TestSet::All if suite.command.runner_calls().all(|it| it.runner.is_some()) => {
            let files = run_by(suite, &suite.history(), &code_in(&suite.root));
            files.into_iter().map(Target::whole).collect()
        }
        TestSet::All => return None,
    };
    if targets.is_empty() {
        return None;
    }
    let mut found = Vec::new();
    for target in targets {
        match target.test {
            None if target.placement != Placement::Documentation => {
                found.extend(declared_in(&target)?)
            }
            _ => found.push(target),
        }
    }
    let named = found.into_iter().filter(|target| holds(target, text));
    let (jobs, refused) = asking(job, named.map(|target| (target, None))).narrow();
    let unmeasured = |job| Job {
        measure: Measure::Results,
        ..job
    };
    (refused.is_empty()).then(|| jobs.into_iter().map(unmeasured).collect())
}

/// `None` if its tests cannot be seen in it.
fn declared_in(whole: &Target) -> Option<Vec<Target>> {
    let language = Language::of(&whole.file)?;
    let separator = match language {
        Language::JavaScript | Language::Ruby => " ",
        Language::Jvm => "#",
        Language::Go => "/",
        _ => "::",
    };
    let names = match Outline::read(&whole.file) {
        Some(outline) => (outline.tests())
            .map(|test| outline.qualified_name(test).join(separator))
            .collect(),
        None if language == Language::Jvm => jvm::annotated_tests(&whole.file)?,
        None => return None,
    };
    let target = |identity| Target {
        test: Some(TestName {
            identity,
            selector: None,
        }),
        ..whole.clone()
    };
    Some(names.into_iter().map(target).collect())
}
