//! The stages of a command that a failed test kept from running, or whose own failure it may hide.

use std::path::Path;

use itertools::Itertools;

use super::route::{Route, is_in_script};
use super::{NarrowRun, ShellCommand, rebuild};
use crate::base::shell::Joint;
use crate::runners::{Invocation, NonTestCommand, Results, Step, StepKind, Via};

pub struct Stage {
    pub run: NarrowRun,
    /// It starts a runner again that had stopped, so the failures that stopped it come once more.
    pub is_repeat: bool,
}

impl ShellCommand {
    /// Commands that together run all that is in doubt after `results`, or why that cannot be known.
    pub fn rest(&self, results: &Results) -> Result<Vec<Stage>, String> {
        let unfollowed =
            || "the command cannot be followed, so it may hide another failure".to_owned();
        let routes = (self.tree())
            .map(|tree| super::route::into_scripts(tree))
            .unwrap_or_default();
        let failed: Vec<(&Invocation, &Route)> = (results.invocations.iter())
            .filter(|invocation| invocation.has_failure())
            .map(|invocation| Some((invocation, self.route_of(invocation, &routes)?)))
            .collect::<Option<_>>()
            .ok_or_else(unfollowed)?;

        let mut stages = Vec::new();
        // A step on the way to a failed runner gets its account from there.
        let mut settled =
            Vec::from_iter(failed.iter().flat_map(|(_, route)| &route.steps).copied());
        for (invocation, route) in &failed {
            let is_repeat = invocation.cut_short;
            let own = self.rest_of_runner(invocation, route)?;
            stages.extend(own.map(|run| Stage { run, is_repeat }));
            for depth in (1..route.steps.len()).rev() {
                let (above, own) = (&route.steps[..depth], route.steps[depth]);
                for step in in_doubt(above, own) {
                    if settled.iter().any(|known| std::ptr::eq(*known, step)) {
                        continue;
                    }
                    settled.push(step);
                    let alone = rebuild::alone(above, step, self.real_dir())
                        .filter(|_| !is_in_script(above));
                    let run = alone.ok_or_else(|| {
                        format!(
                            "`{}` did not run, and cannot be run on its own",
                            step.source
                        )
                    })?;
                    stages.push(Stage {
                        run,
                        is_repeat: false,
                    });
                }
            }
        }
        let place = |Stage { run, .. }: &Stage| (run.command.clone(), run.dir.clone());
        Ok(stages.into_iter().unique_by(place).collect())
    }

    /// The route that may have given `invocation`.
    fn route_of<'a>(
        &self,
        invocation: &Invocation,
        routes: &'a [Route<'a>],
    ) -> Option<&'a Route<'a>> {
        let language = invocation.runner.map(|runner| runner.profile().language);
        let is_host = |route: &&Route| {
            route.runner.profile().starts_others && route.call.language == language
        };
        let Some(host) = routes.iter().find(is_host) else {
            return direct_route(invocation, routes);
        };
        // Nothing tells the runner that a host has started from one that something else has.
        let mut starters = self.steps().filter(|step| match &step.kind {
            StepKind::Tests(call) => call.language.is_none() || call.language == language,
            kind => matches!(kind, StepKind::Unknown(_)),
        });
        starters.nth(1).is_none().then_some(host)
    }

    /// The run that shows what the failures of one start hide inside their runner, if they hide anything.
    fn rest_of_runner(
        &self,
        failed: &Invocation,
        route: &Route,
    ) -> Result<Option<NarrowRun>, String> {
        let (run, hindrance) = if failed.cut_short {
            let call = route.call.command.text();
            (
                self.going_on(route),
                format!("`{call}` stops at the first failure"),
            )
        } else if let Some(check) = failed.final_check.clone().or_else(|| later_work(route)) {
            let tests = Vec::from_iter(failed.tests.iter().filter(|test| test.has_failed()));
            let words = route.runner.passing_over(route.call, &tests);
            let run = words.and_then(|words| rebuild::command(route, &words, self.real_dir()));
            (run, format!("a failed test hides {check}"))
        } else {
            return Ok(None);
        };
        run.filter(|_| !is_in_script(&route.steps))
            .map(Some)
            .ok_or(hindrance)
    }

    /// The command, changed so that its one runner does not stop at a failure. `None` if there is nothing to change.
    pub fn to_its_end(&self) -> Option<NarrowRun> {
        let [route] = &self.routes()[..] else {
            return None;
        };
        self.going_on(route)
            .filter(|_| self.runner_calls().count() == 1)
    }

    fn going_on(&self, route: &Route) -> Option<NarrowRun> {
        let words = route
            .runner
            .going_on(route.call)
            .filter(|words| *words != route.call.command.words)?;
        rebuild::command(route, &words, self.real_dir())
    }
}

/// What the program that starts the runner of `route` may leave undone once that has failed.
fn later_work(route: &Route) -> Option<String> {
    let is_matrix = |step: &&Step| matches!(step.kind, StepKind::Wrapper(Via::Matrix, _));
    match route.runner.profile().starts_others {
        true => Some(format!("what else `{}` does", route.call.command.text())),
        false => route
            .steps
            .iter()
            .any(is_matrix)
            .then(|| "the other environments of the matrix".to_owned()),
    }
}

/// The first route whose own runner may have given `invocation`.
fn direct_route<'a>(invocation: &Invocation, routes: &'a [Route<'a>]) -> Option<&'a Route<'a>> {
    let by = |takes: fn(&Route, &Path) -> bool| {
        (routes.iter()).find(|route| has_run(route, invocation, takes))
    };
    by(|route, file| route.selects(file))
        .or_else(|| by(|route, file| route.could_take_stray(file)))
        .or(only_reporter(routes, invocation))
}

fn has_run(route: &Route, invocation: &Invocation, takes: fn(&Route, &Path) -> bool) -> bool {
    let mut files = invocation
        .tests
        .iter()
        .filter(|test| test.has_failed())
        .filter_map(|test| test.file.as_deref())
        .peekable();
    invocation
        .runner
        .is_some_and(|runner| runner.is(route.runner))
        && (files.peek().is_none() || files.any(|file| takes(route, file)))
}

/// The route of a report file, which does not say who wrote it.
fn only_reporter<'a>(routes: &'a [Route<'a>], invocation: &Invocation) -> Option<&'a Route<'a>> {
    routes
        .first()
        .filter(|route| invocation.runner.is_none() && !route.runner.profile().starts_others)
}

/// The steps beside `own` whose success is not known once `own` has failed. `above` ends with their parent.
fn in_doubt<'a>(above: &[&'a Step], own: &'a Step) -> Vec<&'a Step> {
    let Some(parent) = above.last() else {
        return Vec::new();
    };
    let goes_on = |step: &&Step| {
        step.source.contains("make")
            && step.source.split(' ').any(|word| {
                word == "--keep-going" || word.starts_with("-k") || word.starts_with("-j")
            })
    };
    let is_unordered =
        matches!(parent.via(), Some(Via::Parallel | Via::FanOut)) || above.iter().any(goes_on);
    let mut is_later = false;
    let mut before = Joint::And;
    let doubted = parent.children().iter().filter(|step| {
        // What a pipe or `||` joins to the step before it is part of that step.
        let is_attached = matches!(before, Joint::Pipe | Joint::Or);
        before = step.then;
        if std::ptr::eq(*step, own) {
            is_later = true;
            return false;
        }
        // An earlier step passed, unless the shell went on to use its status later.
        let went_on = step.then != Joint::And
            && step.hidden_by.is_none()
            && (step.runs_tests() || step.does(NonTestCommand::is_check));
        !is_attached && can_fail(step) && (is_later || is_unordered || went_on)
    });
    doubted.collect()
}

fn can_fail(step: &Step) -> bool {
    use NonTestCommand::{Idle, Listing, ShellState};
    let is_idle = |step: &Step| matches!(step.non_test(), Some(Idle | Listing | ShellState));
    let is_work = |step: &Step| step.source == "false" || (step.via().is_none() && !is_idle(step));
    !step.publishes() && step.walk().any(is_work)
}
