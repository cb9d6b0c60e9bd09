//! What a test file was seen to load and call.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::RepoFile;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Traces {
    /// The names of the functions, by their file.
    pub called: BTreeMap<RepoFile, BTreeSet<String>>,
    /// The loaded source files whose functions could not be told apart.
    pub unparsed: BTreeSet<RepoFile>,
}

impl Traces {
    pub fn add(&mut self, other: Self) {
        for (file, names) in other.called {
            self.called.entry(file).or_default().extend(names);
        }
        self.unparsed.extend(other.unparsed);
    }
}
