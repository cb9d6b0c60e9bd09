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

/// A sentence on the services of `row` that cannot be checked, if it has any.
pub fn unchecked(row: &Row) -> Option<String> {
    let services = row.prerequisites.services.iter();
    let unchecked = services.filter(|service| service.check.is_none());
    let names: Vec<_> = unchecked.map(|service| &*service.name).collect();
    let lead = "services with no check command are taken to be up";
    (!names.is_empty()).then(|| format!("{lead}: {}.", names.join(", ")))
}
