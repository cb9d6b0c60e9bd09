//! The extensions of JUnit, and the listeners of TestNG.

use super::Effect::{ClearsStatus, DropsTests, RewritesOutcomes};
use super::HookAction::{Calls, Defines};
use super::{Trick, exits_with_zero, never_throws, trick};
use crate::source::outline::NodeKind;

pub const TRICKS: &[Trick] = &[
    trick(
        ClearsStatus,
        Calls,
        "System.exit *getRuntime.halt *getRuntime.exit",
    )
    .when(exits_with_zero),
    trick(DropsTests, Calls, "invocation.skip").within("intercept*"),
    trick(DropsTests, Calls, "*disabled")
        .within("evaluateExecutionCondition")
        .when(|it| {
            !it.ancestors().any(|it| it.is(NodeKind::If))
                && it
                    .parent()
                    .is_some_and(|it| it.preceding().all(|it| it.is(NodeKind::Sign)))
        }),
    trick(RewritesOutcomes, Defines, "handleTestExecutionException").when(never_throws),
    trick(RewritesOutcomes, Calls, "*setStatus")
        .within("onTestFailure afterInvocation")
        .when(|it| !it.text().contains("FAILURE")),
];
