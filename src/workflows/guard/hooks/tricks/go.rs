//! Go, beside what `test_main` follows.

use super::Effect::{ClearsStatus, DropsTests};
use super::HookAction::Calls;
use super::{Trick, exits_with_zero, trick};
use crate::source::outline::{CallChain, NodeKind, fits};

pub const TRICKS: &[Trick] = &[
    trick(DropsTests, Calls, "flag.Set")
        .within("TestMain init")
        .when(|it| {
            CallChain::of(it)
                .arguments()
                .next()
                .is_some_and(|it| fits("test.run test.skip test.short test.list", it.value()))
        }),
    trick(ClearsStatus, Calls, "os.Exit syscall.Exit")
        .within("init")
        .when(|it| exits_with_zero(it) && !it.ancestors().any(|it| it.is(NodeKind::If))),
];
