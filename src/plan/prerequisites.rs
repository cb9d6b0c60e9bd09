//! The prerequisites that can be judged without running anything. `exec` checks the rest.

use std::collections::BTreeMap;
use std::env;
use std::path::Path;

use super::{NotRunReason, Settings};
use crate::strategy::{LocalRun, Row};

/// The first reason why `row` cannot run in `cwd`, given the variables that `regress.toml` adds.
pub fn obstacle(
    row: &Row,
    cwd: &Path,
    added_env: &BTreeMap<String, String>,
    settings: &Settings,
) -> Option<NotRunReason> {
    if let LocalRun::OnRequest(restriction) = row.prerequisites.local_run
        && !settings.include.contains(&restriction)
    {
        return Some(NotRunReason::Restricted(restriction));
    }
    let is_unset = |name: &&String| !is_set(name, added_env);
    if let Some(name) = row.prerequisites.env_vars.iter().find(is_unset) {
        return Some(NotRunReason::EnvVarUnset(name.clone()));
    }
    // In a real call an earlier run may still create the folder.
    (settings.dry_run && !cwd.is_dir()).then_some(NotRunReason::RunDirectoryUnavailable)
}

pub fn is_set(name: &str, added_env: &BTreeMap<String, String>) -> bool {
    match added_env.get(name) {
        Some(value) => !value.is_empty(),
        None => env::var_os(name).is_some_and(|value| !value.is_empty()),
    }
}
