//! Cuts a job down to the packages that changed and those that depend on them.

use std::collections::BTreeSet;
use std::path::PathBuf;

use crate::plan::Job;

/// What runs in place of a whole suite.
pub struct ByPackage {
    /// Empty if the change reaches no package that the suite tests.
    pub jobs: Vec<Job>,
    /// For each package that is in, a sentence on why.
    pub reasons: Vec<String>,
}

/// `changed` holds absolute paths, of deleted files too. `None` if all of `job` must run.
pub fn narrow(_job: &Job, _changed: &BTreeSet<PathBuf>) -> Option<ByPackage> {
    None
}
