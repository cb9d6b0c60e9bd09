//! The only place that decides a gate result.

use serde::{Deserialize, Serialize};

use super::{Block, Report};
use crate::exec::End;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Gate {
    Pass,
    Fail,
}

impl Gate {
    /// `end` is `None` for a block that had no command to run.
    pub fn after(end: Option<&End>) -> Self {
        match end {
            Some(End::Exited(0)) => Self::Pass,
            _ => Self::Fail,
        }
    }
}

impl Block {
    pub fn gate(&self) -> Gate {
        Gate::after(self.ran().map(|(_, execution)| &execution.end))
    }
}

impl Report {
    /// `None` when no block failed and none ran tests.
    pub fn gate(&self) -> Option<Gate> {
        if self.blocks.iter().any(|block| block.gate() == Gate::Fail) {
            Some(Gate::Fail)
        } else {
            self.test_runs().next().map(|_| Gate::Pass)
        }
    }
}
