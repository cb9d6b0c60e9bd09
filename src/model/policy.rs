//! What the options and `regress.toml` allow or demand of a call, resolved once.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::issue::IssueKind;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Policy {
    /// `--strict`.
    pub strict: bool,
    /// `None` unless it was given.
    pub fail_on: Option<FailOn>,
    /// The kinds of finding that `--allow` makes warnings.
    pub allow: BTreeSet<IssueKind>,
    /// Those that each repo's own `regress.toml` does.
    pub allow_in_repos: BTreeMap<String, BTreeSet<IssueKind>>,
    /// Those that the file of the workspace or the current repo does, for a repo that is not there to have one.
    pub allow_elsewhere: BTreeSet<IssueKind>,
    /// `--require-env`.
    pub required_env: Vec<String>,
    /// `--base`, or the state file's.
    pub base: Option<String>,
    /// `--retry`.
    pub retries: Option<usize>,
    /// The items under the state file's Known regressions.
    pub known: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
pub enum FailOn {
    /// Any failed run
    Failure,
    /// A failed run, unless failures that are shown to be old fully explain it
    Regression,
}

impl Policy {
    pub fn allows(&self, kind: IssueKind, repo: &str) -> bool {
        let own = self.allow_in_repos.get(repo);
        self.allow.contains(&kind) || own.unwrap_or(&self.allow_elsewhere).contains(&kind)
    }

    /// Whether a failed block that is fully explained lets the call pass.
    pub fn excuses_old_failures(&self) -> bool {
        self.fail_on == Some(FailOn::Regression)
    }

    /// Whether it asks where each failure came from.
    pub fn wants_verdicts(&self) -> bool {
        self.excuses_old_failures()
            || self.base.is_some()
            || self.retries.is_some_and(|retries| retries > 0)
            || !self.known.is_empty()
    }

    /// Whether the exit code may rest on more than the gate results show.
    pub fn looks_beyond_gate(&self) -> bool {
        self.strict || self.excuses_old_failures()
    }

    /// The policy of a merge. What the `shards` were asked to hold to holds for the whole.
    pub fn with_shards(&self, shards: &[&Self]) -> Self {
        let all_excuse = shards.iter().all(|shard| shard.excuses_old_failures());
        let last = shards.last().copied().unwrap_or(self);
        Self {
            strict: self.strict || shards.iter().any(|shard| shard.strict),
            fail_on: self.fail_on.or(all_excuse.then_some(FailOn::Regression)),
            allow: &self.allow | &last.allow,
            allow_in_repos: last.allow_in_repos.clone(),
            allow_elsewhere: last.allow_elsewhere.clone(),
            ..self.clone()
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_merge_is_as_strict_as_its_strictest_shard() {
        let lenient = Policy {
            fail_on: Some(FailOn::Regression),
            ..Policy::default()
        };
        let strict = Policy {
            strict: true,
            ..Policy::default()
        };
        let merged = Policy::default().with_shards(&[&lenient, &strict]);
        assert!(merged.strict && !merged.excuses_old_failures());
        assert!(lenient.with_shards(&[&strict]).excuses_old_failures());
        assert!(
            Policy::default()
                .with_shards(&[&lenient])
                .excuses_old_failures()
        );
    }
}
