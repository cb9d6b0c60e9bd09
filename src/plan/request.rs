//! What was asked for, once every question is answered.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use super::{CommandSource, Comparison, Focus};
use crate::base::error::InputError;
use crate::base::glob::ReportGlob;
use crate::model::policy::Policy;
use crate::project::strategy::Restriction;
use crate::project::{Member, Repo};
use crate::usecases::inventory;
use crate::usecases::testmap::TestMap;

#[derive(Clone, Copy)]
pub enum Request<'a> {
    /// Bare full in a single repo.
    Repo(&'a Repo),
    /// Bare full in a workspace.
    Workspace(&'a [Member]),
    Tokens(&'a [ScopeToken]),
    Changed(&'a Comparison<'a>),
}

/// The options that shape a plan.
#[derive(Debug, Clone, Default)]
pub struct PlanOptions {
    pub command: Option<GivenCommand>,
    /// Zero means no limit.
    pub timeout: Option<Duration>,
    pub include: Vec<Restriction>,
    pub dry_run: bool,
    /// The caller's own test map, or why it cannot be used.
    pub map: Option<Arc<Result<TestMap, InputError>>>,
    pub policy: Policy,
    pub checks: CheckScope,
    pub reports: Vec<ReportGlob>,
    /// What each test uses is to be measured and kept.
    pub record: bool,
    /// Only a share of the plan will run.
    pub is_sharded: bool,
    pub focus: Focus,
}

/// Which of a repo's other gates join its full run.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub enum CheckScope {
    #[default]
    None,
    WithoutE2e,
    All,
}

/// A full-suite command that was typed for this call.
#[derive(Debug, Clone)]
pub struct GivenCommand {
    pub text: String,
    pub source: CommandSource,
}

#[derive(Debug, Clone, PartialEq)]
pub struct ScopeToken {
    pub prefix: String,
    /// A use case or domain, whole and as typed: `UC-08`, `domain-billing`. `None` for the full suite.
    pub name: Option<String>,
}

impl ScopeToken {
    /// Whether `other` asks for the same tests. `uc-8` is `UC-08`.
    pub fn repeats(&self, other: &Self) -> bool {
        self.prefix == other.prefix && inventory::is_same(self.name(), other.name())
    }

    /// What it selects, without the repo.
    pub fn name(&self) -> &str {
        self.name.as_deref().unwrap_or("full")
    }

    pub fn is_full(&self) -> bool {
        self.name.is_none()
    }
}

impl fmt::Display for ScopeToken {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.name {
            Some(name) => write!(f, "{}:{name}", self.prefix),
            None => write!(f, "full:{}", self.prefix),
        }
    }
}
