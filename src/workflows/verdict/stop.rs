//! The end of a call that has no report.

use serde::{Deserialize, Serialize};

use crate::base::error::InputError;
use crate::plan::PlanError;
use crate::usecases::NoProduct;

/// The end of a call that has no report.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Stop {
    pub kind: StopKind,
    /// The cause on the first line, then any hints.
    pub message: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum StopKind {
    Usage,
    InvalidInput,
    NoProject,
    RepoAmbiguity,
    ModeChoice,
    NoCommand,
    NoStrategy,
    NestedCall,
    Cancelled,
    Unfinished,
}

impl Stop {
    pub fn new(kind: StopKind, cause: &str) -> Self {
        Self {
            kind,
            message: cause.replace('\n', " "),
        }
    }

    /// Adds a line for each hint. A line break in a name never starts one.
    pub fn with(mut self, hints: impl IntoIterator<Item: AsRef<str>>) -> Self {
        for hint in hints {
            self.message.push('\n');
            self.message.push_str(&hint.as_ref().replace('\n', " "));
        }
        self
    }
}

impl From<InputError> for Stop {
    fn from(error: InputError) -> Self {
        Self::new(StopKind::InvalidInput, &error.to_string())
    }
}

impl From<NoProduct> for Stop {
    fn from(error: NoProduct) -> Self {
        match error {
            NoProduct::NoStrategy(error) => Self::new(StopKind::NoStrategy, &error.to_string()),
            NoProduct::Invalid(error) => error.into(),
        }
    }
}

impl From<PlanError> for Stop {
    fn from(error: PlanError) -> Self {
        let stop = |kind| Self::new(kind, &error.to_string());
        match error {
            PlanError::Input(_) => stop(StopKind::InvalidInput),
            PlanError::CommandNeedsOneRepo(_) | PlanError::ChecksNeedFullRun => {
                stop(StopKind::Usage)
            }
            PlanError::Nested(_) => stop(StopKind::NestedCall),
            PlanError::NoCommand { .. } => stop(StopKind::NoCommand),
            PlanError::NoStrategy => {
                stop(StopKind::NoStrategy).with(["`regress init` writes a strategy too."])
            }
        }
    }
}
