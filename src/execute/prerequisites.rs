//! The prerequisites that can only be known just before a run: its services and its folder.

use std::collections::BTreeMap;
use std::time::Duration;

use super::capture::Capture;
use super::process::{self, Discard};
use super::{End, JobOutcome, Options, environment};
use crate::model::note::Note;
use crate::plan::{Job, Location, NotRunReason, Subject};
use crate::select::test_set::Selected;

pub const CHECK_LIMIT: Duration = Duration::from_secs(10);

/// What `run` can serve now, and the narrower run that serves just that, if it needs one. The rest goes to `outcome`
/// as not run.
pub fn check(
    job: &Job,
    options: &Options,
    outcome: &mut JobOutcome,
) -> (Vec<Subject>, Option<Job>) {
    let mut wanted: Vec<_> = (job.locations.iter())
        .map(|location| (location.subject.clone(), Some(location)))
        .collect();
    if wanted.is_empty() {
        wanted.push((Subject::whole(&job.suite.repo), None));
    }
    let mut checker = Checker {
        job,
        options,
        answers: BTreeMap::new(),
        notes: &mut outcome.notes,
    };
    let mut met = Vec::new();
    for (subject, location) in wanted {
        match checker.obstacle(location) {
            Some(reason) => outcome.not_run.push(job.not_run(subject, reason)),
            None => met.push(subject),
        }
    }
    let mut narrowed = None;
    let is_beyond = |selected: &Selected| !job.locations.is_empty() && !selected.is_for(&met);
    if !met.is_empty() && job.tests.asked().iter().any(is_beyond) {
        narrowed = job.for_rows(&met);
        // Rows that cannot be parted from the one that is held up share its fate.
        if let (None, Some(held)) = (&narrowed, outcome.not_run.first().cloned()) {
            let held_too = |subject| job.not_run(subject, held.reason.clone());
            outcome.not_run.extend(met.drain(..).map(held_too));
        }
    }
    (met, narrowed)
}

struct Checker<'a> {
    job: &'a Job,
    options: &'a Options,
    /// By check command, which the locations of one run often share.
    answers: BTreeMap<String, End>,
    notes: &'a mut Vec<Note>,
}

impl Checker<'_> {
    fn obstacle(&mut self, location: Option<&Location>) -> Option<NotRunReason> {
        if self.options.must_stop() {
            return Some(NotRunReason::Interrupted);
        }
        for service in location.into_iter().flat_map(Location::outside_services) {
            let Some(check) = &service.check else {
                continue;
            };
            let failure = match self.ask(check) {
                End::Exited(0) => continue,
                end @ End::TimedOut(CHECK_LIMIT) => end.to_string(),
                End::TimedOut(_) | End::Interrupted => return Some(NotRunReason::Interrupted),
                end => end.to_string(),
            };
            let advice = location
                .and_then(|location| location.prerequisites.how_to_start.as_ref())
                .map_or(String::new(), |how| format!(" How to start: {how}"));
            let note = Note::warning(format!(
                "{}: {} is unavailable: `{check}` {failure}.{advice}",
                self.job.suite.repo, service.name
            ));
            if !self.notes.contains(&note) {
                self.notes.push(note);
            }
            return Some(NotRunReason::ServiceUnavailable(service.name.clone()));
        }
        (!self.job.command().dir.is_dir()).then_some(NotRunReason::RunDirectoryUnavailable)
    }

    fn ask(&mut self, check: &str) -> End {
        let Self { job, options, .. } = *self;
        let answer = self.answers.entry(check.to_owned()).or_insert_with(|| {
            if options.must_stop() {
                return End::Interrupted;
            }
            let dir = if job.command().dir.is_dir() {
                &job.command().dir
            } else {
                &job.suite.root
            };
            let command = environment::shell(check, dir, job);
            let limit = options.within_deadline(Some(CHECK_LIMIT));
            process::run(command, limit, &mut Capture::for_lines(0), &mut Discard).end
        });
        answer.clone()
    }
}
