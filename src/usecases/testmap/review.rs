//! A map's relationships and doubts as plain records, for `list`, `map show` and `map check`.

use std::path::{Path, PathBuf};

use derive_more::Display;
use itertools::Itertools;
use serde::Serialize;

use super::doubt::{Doubt, StaleReason};
use super::schema::{Granularity, MappingEvidence, MappingSource, MappingStatus, Test, UserChoice};
use super::{Freshness, TestMap};
use crate::base::files;

/// From the best to the worst.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Display)]
#[serde(rename_all = "lowercase")]
#[display(rename_all = "lowercase")]
pub enum LinkState {
    Rejected,
    Current,
    Rechecked,
    Unassessed,
    Unresolved,
    Stale,
    Missing,
}

impl LinkState {
    pub fn runs(self) -> bool {
        matches!(self, Self::Current | Self::Rechecked)
    }
}

/// What the map says of one test and one token.
#[derive(Debug, Serialize)]
pub struct Link {
    pub token: String,
    /// The test's ID. Its other fields are absent for a rejected test that is gone.
    pub test: String,
    #[serde(flatten)]
    pub place: Option<ListedTest>,
    pub state: LinkState,
    pub source: MappingSource,
    /// Why it does not run.
    pub reason: Option<String>,
    pub evidence: Vec<MappingEvidence>,
}

#[derive(Debug, Serialize, Display)]
#[display("{repo}/{file}{}", name.iter().map(|name| format!(" \"{name}\"")).join(""))]
pub struct ListedTest {
    pub repo: String,
    pub file: String,
    /// `None` for the whole file.
    pub name: Option<String>,
}

impl ListedTest {
    pub(super) fn new(repo: &str, test: &Test) -> Self {
        Self {
            repo: repo.to_owned(),
            file: test.file.clone(),
            name: (test.granularity != Granularity::File).then(|| test.identity.clone()),
        }
    }
}

impl Doubt {
    pub fn state(&self) -> LinkState {
        match self {
            Self::Stale {
                loss: StaleReason::Name { .. } | StaleReason::Symbol { .. },
                ..
            } => LinkState::Stale,
            Self::Stale { .. } => LinkState::Missing,
            Self::Unresolved { .. } | Self::NoRow(_) => LinkState::Unresolved,
            Self::UnknownToken
            | Self::Rewritten(_)
            | Self::Location { .. }
            | Self::Uncovered(_)
            | Self::NamesNoCode
            | Self::Unrecorded(_)
            | Self::UnknownTests { .. }
            | Self::Unassessed(_) => LinkState::Unassessed,
        }
    }
}

impl Freshness<'_> {
    /// The relationships of `token`, then its rejections.
    pub fn links(&self, token: &str) -> Vec<Link> {
        let Some(spelling) = self.spelling_of(token) else {
            return Vec::new();
        };
        let related = self.relationships.get(&**spelling).into_iter().flatten();
        let related = related.map(|&relationship| {
            let mapping = relationship.mapping;
            let (state, reason) = match self.judge(relationship) {
                Ok(found) if found.rechecked => (LinkState::Rechecked, None),
                Ok(_) => (LinkState::Current, None),
                Err(doubt) if mapping.status == MappingStatus::Unresolved => {
                    (doubt.state(), mapping.reason.clone())
                }
                Err(doubt) => (doubt.state(), Some(doubt.to_string())),
            };
            Link {
                token: token.to_owned(),
                test: mapping.test.clone(),
                place: Some(ListedTest::new(relationship.repo, relationship.test)),
                state,
                source: mapping.source,
                reason,
                evidence: mapping.evidence.clone(),
            }
        });
        let rejected = (self.map.content.decisions.iter())
            .filter(|decision| decision.token == *spelling && decision.choice == UserChoice::Reject)
            .map(|decision| Link {
                token: token.to_owned(),
                test: decision.test.clone(),
                place: self.map.place_of(&decision.test),
                state: LinkState::Rejected,
                source: MappingSource::User,
                reason: decision.reason.clone(),
                evidence: Vec::new(),
            });
        related.chain(rejected).collect()
    }

    /// What is in doubt whatever the token, for an inventory that has none.
    pub fn general_doubts(&self) -> Vec<Doubt> {
        let common = self.doubts.iter().cloned();
        common.chain(self.unassessed_files("")).collect()
    }
}

impl TestMap {
    fn place_of(&self, id: &str) -> Option<ListedTest> {
        let test = self.content.tests.iter().find(|test| test.id == id)?;
        let mut locations = self.content.locations.iter();
        let location = locations.find(|location| location.id == test.location)?;
        Some(ListedTest::new(&location.repo, test))
    }

    /// The real path of `file` in the map's repo `repo`, given the `root` of the product repo.
    pub fn path_of(&self, root: &Path, repo: &str, file: &str) -> Option<PathBuf> {
        let repo = self.repo_roots(root).remove(repo)?;
        Some(files::real_path(&repo.join(file)))
    }
}
