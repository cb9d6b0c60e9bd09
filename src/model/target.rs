//! Tests that can be asked for: a file, or one test in it.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

/// Tests to run: a whole file, or one test or group in it.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Target {
    /// Absolute.
    pub file: PathBuf,
    pub placement: Placement,
    /// `None` for the whole file.
    pub test: Option<TestName>,
}

impl Target {
    /// All of a file that holds nothing but tests.
    pub fn whole(file: PathBuf) -> Self {
        Self {
            file,
            placement: Placement::Separate,
            test: None,
        }
    }

    /// All the tests of its kind in its file.
    pub fn widened(&self) -> Self {
        Self {
            placement: self.placement,
            ..Self::whole(self.file.clone())
        }
    }

    /// `targets`, which are sorted, with those of each file together.
    pub fn by_file<'a, 't>(targets: &'a [&'t Self]) -> impl Iterator<Item = &'a [&'t Self]> {
        targets.chunk_by(|a, b| a.file == b.file)
    }

    /// What names its one test to a runner. `None` for a whole file.
    pub fn selector(&self) -> Option<&str> {
        self.test.as_ref().map(TestName::selector_or_identity)
    }

    /// The sorted `targets`, for a runner whose filter of names holds in all its files:
    /// one group of all whole files, and one for each file of which some tests are named.
    pub fn groups<'a>(targets: &[&'a Self]) -> Vec<Vec<&'a Self>> {
        let by_file = targets.chunk_by(|a, b| a.file == b.file);
        let (named, whole): (Vec<_>, Vec<_>) =
            by_file.partition(|all| all.iter().all(|it| it.test.is_some()));
        let groups = [whole.concat()]
            .into_iter()
            .chain(named.into_iter().map(<[_]>::to_vec));
        groups.filter(|group| !group.is_empty()).collect()
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Placement {
    #[default]
    Separate,
    /// In a source file.
    Embedded,
    Documentation,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct TestName {
    pub identity: String,
    /// What the runner takes to select it, if that is known.
    pub selector: Option<String>,
}

impl TestName {
    /// What names the test to its runner.
    pub fn selector_or_identity(&self) -> &str {
        self.selector.as_deref().unwrap_or(&self.identity)
    }
}
