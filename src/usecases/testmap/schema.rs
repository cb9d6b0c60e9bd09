//! The fields of a map that are read. Any others are allowed.

use std::collections::{BTreeMap, HashSet};

use derive_more::Display;
use serde::{Deserialize, Serialize};

use crate::base::git::Blobs;
use crate::model::target::Placement;

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase", expecting = "a test map object")]
pub struct MapContent {
    pub schema_version: u64,
    pub product_repo: String,
    pub tokens: Vec<String>,
    pub repos: Vec<MapRepo>,
    pub locations: Vec<MapLocation>,
    pub tests: Vec<Test>,
    pub mappings: Vec<Mapping>,
    pub decisions: Vec<UserDecision>,
    /// By repo ID.
    pub snapshots: BTreeMap<String, MapSnapshot>,
    /// Signatures, by location ID.
    pub discovery: Option<BTreeMap<String, String>>,
}

#[derive(Debug, Deserialize, Serialize)]
pub struct MapRepo {
    pub id: String,
    /// Relative to the product repo. Every other path is relative to its own repo.
    pub root: String,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct MapLocation {
    pub id: String,
    pub repo: String,
    pub paths: Vec<String>,
    pub config: Vec<String>,
    pub complete: bool,
    pub assessed_tokens: Vec<String>,
}

#[derive(Debug, Deserialize)]
pub struct Test {
    pub id: String,
    pub location: String,
    pub file: String,
    pub identity: String,
    pub placement: Placement,
    pub granularity: Granularity,
    pub selector: Option<String>,
    pub layer: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Granularity {
    Test,
    RunnerCall,
    File,
}

#[derive(Debug, Deserialize)]
pub struct Mapping {
    pub test: String,
    pub token: String,
    pub status: MappingStatus,
    pub source: MappingSource,
    #[serde(default)]
    pub evidence: Vec<MappingEvidence>,
    /// Why it is unresolved.
    pub reason: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum MappingStatus {
    Mapped,
    Unresolved,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, Serialize, Display)]
#[serde(rename_all = "lowercase")]
#[display(rename_all = "lowercase")]
pub enum MappingSource {
    Inferred,
    User,
}

#[derive(Debug, Clone, Deserialize, Serialize, Display)]
#[display("`{symbol}` in {repo}/{file}: {reason}")]
pub struct MappingEvidence {
    pub repo: String,
    pub file: String,
    pub symbol: String,
    pub reason: String,
}

#[derive(Debug, Deserialize)]
pub struct UserDecision {
    /// The test may be gone.
    pub test: String,
    pub token: String,
    pub choice: UserChoice,
    pub reason: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum UserChoice {
    Confirm,
    Reject,
}

#[derive(Debug, Deserialize)]
pub struct MapSnapshot {
    pub files: Blobs,
}

impl MapContent {
    /// The relationships that no decision rejects.
    pub fn standing(&self) -> impl Iterator<Item = &Mapping> {
        let rejected: HashSet<_> = (self.decisions.iter())
            .filter(|decision| decision.choice == UserChoice::Reject)
            .map(|decision| (&decision.test, &decision.token))
            .collect();
        (self.mappings.iter()).filter(move |it| !rejected.contains(&(&it.test, &it.token)))
    }

    /// Spells the files of tests and evidence as git does. A location's paths are signed, so they stay as typed.
    pub fn normalize_files(&mut self) {
        let tests = self.tests.iter_mut().map(|test| &mut test.file);
        let evidence = (self.mappings.iter_mut()).flat_map(|mapping| &mut mapping.evidence);
        for file in tests.chain(evidence.map(|evidence| &mut evidence.file)) {
            if file.split('/').any(is_filler) {
                *file = normalized(file);
            }
        }
    }
}

/// `path` without `.` and doubled slashes.
pub fn normalized(path: &str) -> String {
    let parts: Vec<_> = path.split('/').filter(|part| !is_filler(part)).collect();
    parts.join("/")
}

fn is_filler(part: &str) -> bool {
    matches!(part, "" | ".")
}
