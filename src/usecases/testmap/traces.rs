//! What a test was seen to load and call: its `traces` field.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Deserializer, Serialize};

/// Repos go by their ID, or by their path from the product repo if the map has no ID for them.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Traces {
    /// Files, by repo.
    pub loaded: BTreeMap<String, BTreeSet<String>>,
    /// Functions, by repo and file.
    pub called: BTreeMap<String, BTreeMap<String, BTreeSet<String>>>,
    pub starts_programs: bool,
    /// The file is named like a test, but only serves others.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_helper: bool,
    /// A hash of all that decided the run. Once it differs, the rest is stale.
    pub inputs: String,
}

impl Traces {
    pub fn holds(&self, repo: &str, file: &str) -> bool {
        (self.loaded.get(repo)).is_some_and(|files| files.contains(file))
    }

    /// Each loaded file with its repo.
    pub fn files(&self) -> impl Iterator<Item = (&str, &str)> {
        (self.loaded.iter()).flat_map(|(repo, files)| files.iter().map(|file| (&**repo, &**file)))
    }
}

/// Another tool may use the field in its own way, which then counts as no trace.
pub fn read_if_ours<'de, D: Deserializer<'de>>(field: D) -> Result<Option<Traces>, D::Error> {
    serde_json::Value::deserialize(field).map(|value| serde_json::from_value(value).ok())
}
