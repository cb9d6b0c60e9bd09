//! Which of a suite's tests are to run, and why.

use serde::{Deserialize, Serialize};

use crate::base::list::add_new;
use crate::model::subject::Subject;
use crate::model::target::Target;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub enum TestSet {
    #[default]
    All,
    Some(Vec<Selected>),
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Selected {
    pub target: Target,
    pub reason: WhySelected,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum WhySelected {
    /// Tokens or a change asked for it, in these rows of a strategy. It must be seen to run.
    Asked {
        tokens: Vec<String>,
        rows: Vec<Subject>,
    },
    Failed,
    /// A change can reach it.
    Change,
    /// It falls to this shard.
    Shard,
    /// What it uses is to be measured.
    Trace,
}

impl TestSet {
    pub fn of(targets: impl IntoIterator<Item = Target>, reason: &WhySelected) -> Self {
        let selected = |target| Selected {
            target,
            reason: reason.clone(),
        };
        Self::Some(targets.into_iter().map(selected).collect())
    }

    /// Empty for all tests.
    pub fn selected(&self) -> &[Selected] {
        match self {
            Self::All => &[],
            Self::Some(selected) => selected,
        }
    }

    pub fn targets(&self) -> Vec<Target> {
        Vec::from_iter(self.selected().iter().map(|it| it.target.clone()))
    }

    /// Its tests, if they were asked for by name: those of a scoped run.
    pub fn asked(&self) -> &[Selected] {
        match self.selected() {
            asked @ [first, ..] if matches!(first.reason, WhySelected::Asked { .. }) => asked,
            _ => &[],
        }
    }

    /// Those of its tests that are `wanted`.
    pub fn only(&self, wanted: impl Fn(&Selected) -> bool) -> Self {
        let kept = self.selected().iter().filter(|it| wanted(it));
        Self::Some(kept.cloned().collect())
    }
}

impl Selected {
    pub fn tokens(&self) -> &[String] {
        match &self.reason {
            WhySelected::Asked { tokens, .. } => tokens,
            _ => &[],
        }
    }

    /// Whether one of `rows` asked for it.
    pub fn is_for(&self, rows: &[Subject]) -> bool {
        matches!(&self.reason, WhySelected::Asked { rows: own, .. } if own.iter().any(|row| rows.contains(row)))
    }

    /// Takes note that it was asked for once more.
    pub fn add(&mut self, more: &WhySelected) {
        if let WhySelected::Asked { tokens, rows } = more
            && let WhySelected::Asked {
                tokens: own_tokens,
                rows: own_rows,
            } = &mut self.reason
        {
            add_new(own_tokens, tokens.clone());
            add_new(own_rows, rows.clone());
        }
    }
}
