//! RSpec and Minitest.

use super::Effect::{ClearsStatus, DropsTests, RewritesOutcomes};
use super::HookAction::{Assigns, Calls, Defines};
use super::{Trick, assigns_zero, exits_with_zero, trick};
use crate::source::outline::Field;

pub const TRICKS: &[Trick] = &[
    trick(
        ClearsStatus,
        Calls,
        "exit exit! Kernel.exit Kernel.exit! Process.exit Process.exit!",
    )
    .when(exits_with_zero),
    trick(ClearsStatus, Assigns, "*failure_exit_code *error_exit_code").when(assigns_zero),
    trick(
        DropsTests,
        Calls,
        "*filter_run_excluding *filter_run_including *filter_run *filter_run_when_matching",
    )
    .when(|it| !it.text().contains("focus")),
    trick(
        DropsTests,
        Assigns,
        "*exclude_pattern *dry_run *metadata.skip *metadata.pending meta.skip meta.pending",
    ),
    trick(DropsTests, Defines, "runnable_methods"),
    trick(
        RewritesOutcomes,
        Calls,
        "*failures.clear Minitest.Retry.use!",
    ),
    trick(RewritesOutcomes, Calls, "*instance_variable_set")
        .when(|it| it.text().contains("@exception")),
    trick(
        RewritesOutcomes,
        Assigns,
        "*example.display_exception *execution_result.status",
    ),
    trick(RewritesOutcomes, Defines, "passed?").when(|it| {
        it.field(Field::Body)
            .is_some_and(|it| it.text().trim() == "true")
    }),
];
