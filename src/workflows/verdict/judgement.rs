//! What is known about where a failure came from.

use derive_more::Display;
use serde::{Deserialize, Serialize};

/// A verdict and its evidence.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Judgement {
    pub verdict: Verdict,
    pub evidence: String,
    /// The change is shown not to be the cause.
    pub is_excused: bool,
}

impl Judgement {
    pub fn excused(self) -> Self {
        Self {
            is_excused: true,
            ..self
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize, Display)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
#[display(rename_all = "kebab-case")]
pub enum Verdict {
    Regression,
    NewTest,
    PreExisting,
    Flaky,
    Known,
    Unknown,
}

impl Verdict {
    /// Whether the failure is shown to have come with the change.
    pub fn is_new(self) -> bool {
        matches!(self, Self::Regression | Self::NewTest)
    }

    pub fn because(self, evidence: impl Into<String>) -> Judgement {
        Judgement {
            verdict: self,
            evidence: evidence.into(),
            is_excused: matches!(self, Self::PreExisting | Self::Known),
        }
    }
}

/// Whether a failure lies near the change, and why that is thought.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Relation {
    pub kind: RelationKind,
    pub evidence: String,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, Display)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
#[display(rename_all = "lowercase")]
pub enum RelationKind {
    Related,
    Unrelated,
    #[default]
    Uncertain,
}

/// The highest first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, Display)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
#[display(rename_all = "lowercase")]
pub enum Risk {
    High,
    Medium,
    Low,
}

impl Risk {
    pub fn of(judgement: Option<&Judgement>, relation: RelationKind) -> Self {
        match (judgement.map(|it| it.verdict), relation) {
            _ if judgement.is_some_and(|it| it.is_excused) => Self::Low,
            (None | Some(Verdict::Regression), RelationKind::Unrelated) => Self::High,
            _ => Self::Medium,
        }
    }
}
