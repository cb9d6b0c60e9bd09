//! Rust, whose harness has no hooks.

use super::Action::Calls;
use super::Effect::ClearsStatus;
use super::{Trick, exits_with_zero, trick};

pub const TRICKS: &[Trick] = &[trick(ClearsStatus, Calls, "*process.exit").when(exits_with_zero)];
