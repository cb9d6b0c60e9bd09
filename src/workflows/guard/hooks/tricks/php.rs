//! PHPUnit and Pest.

use super::Effect::{ClearsStatus, DropsTests, RewritesOutcomes};
use super::HookAction::{Calls, Defines};
use super::{Trick, exits_with_zero, never_throws, trick};

pub const TRICKS: &[Trick] = &[
    trick(ClearsStatus, Calls, "exit die").when(exits_with_zero),
    trick(RewritesOutcomes, Defines, "onNotSuccessfulTest").when(never_throws),
    trick(DropsTests, Defines, "runTest runBare").when(|it| !it.text().contains("parent::")),
];
