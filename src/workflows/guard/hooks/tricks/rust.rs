//! Rust, whose harness has no hooks.

use super::Effect::ClearsStatus;
use super::HookAction::Calls;
use super::{Trick, exits_with_zero, trick};

pub const TRICKS: &[Trick] = &[trick(ClearsStatus, Calls, "*process.exit").when(exits_with_zero)];
