//! What a check needs of the earlier steps of its job.

use super::{Check, Obstacle, judge};
use crate::base::shell::Joint;
use crate::base::words::mentions;
use crate::model::check_kind::CheckKind;
use crate::runners::Step;

/// What the steps of a job have done so far.
#[derive(Default)]
pub struct EarlierSteps {
    /// A build whose files any tool may read.
    pub has_built: bool,
    /// A build by Cargo or Go. Those tools need no earlier build of their own.
    has_compiled: bool,
    has_tested: bool,
    has_started_service: bool,
}

impl EarlierSteps {
    pub fn note_services(&mut self, tree: &Step) {
        let starts_service = |step: &Step| {
            step.then == Joint::Background
                || (judge::has_word(step, "docker docker-compose podman")
                    && judge::has_word(step, "up -d --detach"))
        };
        self.has_started_service |= tree.walk().any(starts_service);
    }

    /// Ties `check`, which runs `tree`, to the steps before it, and counts it among them.
    pub fn add(&mut self, check: &mut Check, tree: &Step) {
        let mut leaves = tree.walk().filter(|step| step.children().is_empty());
        let is_self_contained = leaves.all(|step| judge::has_word(step, "cargo go echo"));
        let may_run_binary = tree.walk().any(judge::is_unknown_tool);
        check.follows_build = self.has_built || (self.has_compiled && may_run_binary);
        let reads_coverage = self.has_tested
            && !check.kind.is_test()
            && mentions(&judge::name(tree), "coverage cov");
        if reads_coverage || (check.kind.is_test() && self.has_started_service) {
            check.obstacle.get_or_insert(Obstacle::EarlierStep);
        }
        if check.obstacle.is_none() && check.kind == CheckKind::Build {
            self.has_compiled = true;
            self.has_built |= !is_self_contained;
        }
        self.has_tested |= check.kind.is_test();
        self.has_started_service |= check.obstacle == Some(Obstacle::Database);
    }
}
