//! Gives the runners of a command further options.

use super::route::Route;
use super::{NarrowRun, ShellCommand, rebuild};
use crate::base::shell::Word;
use crate::runners::{Runner, RunnerCall, Via};

/// The words of a call with the options, if its runner has them.
pub type Adjustment<'a> = &'a dyn Fn(&dyn Runner, &RunnerCall) -> Option<Vec<Word>>;

impl ShellCommand {
    /// One command for each of its runners, without what follows it. `None` unless every runner can be adjusted.
    pub fn each_adjusted(&self, adjust: Adjustment) -> Option<Vec<NarrowRun>> {
        let routes = self.routes();
        if routes.is_empty() || routes.len() < self.runner_calls().count() {
            return None;
        }
        let runs = routes.iter().map(|route| self.run_with(route, adjust));
        runs.collect()
    }

    /// The command with its one runner adjusted. `None` if it would then do any less.
    pub fn adjusted(&self, adjust: Adjustment) -> Option<NarrowRun> {
        let [route] = &self.routes()[..] else {
            return None;
        };
        let run = self.run_with(route, adjust)?;
        let is_appended = (run.command.strip_prefix(self.text.trim()))
            .is_some_and(|added| added.is_empty() || added.starts_with(' '));
        (self.runner_calls().count() == 1 && (is_appended || is_last_step(route))).then_some(run)
    }

    fn run_with(&self, route: &Route, adjust: Adjustment) -> Option<NarrowRun> {
        rebuild::command(route, &adjust(route.runner, route.call)?, self.real_dir())
    }
}

/// Whether the other steps all come before the runner, and so stay in a rebuilt command.
fn is_last_step(route: &Route) -> bool {
    route.steps.windows(2).all(|pair| {
        let is_in_order = matches!(
            pair[0].via(),
            Some(Via::Sequence | Via::Script | Via::Recipe { .. })
        );
        let later = &pair[0].children()[pair[0].before(pair[1]).len() + 1..];
        is_in_order && !pair[0].publishes() && later.iter().all(rebuild::only_prints)
    })
}
