//! The tests that use a source file.

use std::path::PathBuf;

use crate::model::target::Target;
use crate::plan::Job;

/// The tests of `job` that use any of `sources`, which are files or folders. `None` if no record says.
pub fn users_of(_job: &Job, _sources: &[PathBuf]) -> Option<Vec<Target>> {
    None
}
