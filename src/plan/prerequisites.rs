//! The prerequisites that can be judged without running anything. `exec` checks the rest.

use std::collections::BTreeMap;
use std::env;
use std::path::Path;

use super::{Location, NotRunReason, PlanOptions};
use crate::project::config::Config;
use crate::project::service::Service;
use crate::project::strategy::{LocalRun, Row};

/// The command of `row`, or the first reason why it cannot run in `cwd`. `config` and the services add variables.
pub fn admit<'a>(
    row: &'a Row,
    location: &Location,
    cwd: &Path,
    config: &Config,
    settings: &PlanOptions,
) -> Result<&'a str, NotRunReason> {
    let command = row.command.as_deref().ok_or(NotRunReason::NoTests)?;
    if let LocalRun::OnRequest(restriction) = row.prerequisites.local_run
        && !settings.include.contains(&restriction)
    {
        return Err(NotRunReason::Restricted(restriction));
    }
    let mut services = config.services.among(&config.defined_services);
    services.extend_from_slice(&location.services);
    let is_unset = |name: &&String| !is_set(name, &config.env) && !is_port(name, &services);
    if let Some(name) = row.prerequisites.env_vars.iter().find(is_unset) {
        return Err(NotRunReason::EnvVarUnset(name.clone()));
    }
    // In a real call an earlier run may still create the folder.
    if settings.dry_run && !cwd.is_dir() {
        return Err(NotRunReason::RunDirectoryUnavailable);
    }
    Ok(command)
}

pub fn is_set(name: &str, added_env: &BTreeMap<String, String>) -> bool {
    match added_env.get(name) {
        Some(value) => !value.is_empty(),
        None => env::var_os(name).is_some_and(|value| !value.is_empty()),
    }
}

pub fn is_port(name: &str, services: &[Service]) -> bool {
    (services.iter()).any(|service| service.port_env.as_deref() == Some(name))
}

/// A sentence on the services of `location` that cannot be checked, if it has any.
pub fn unchecked(location: &Location) -> Option<String> {
    let services = location.outside_services();
    let unchecked = services.filter(|service| service.check.is_none());
    let names: Vec<_> = unchecked.map(|service| &*service.name).collect();
    let lead = "services with no check command are taken to be up";
    (!names.is_empty()).then(|| format!("{lead}: {}.", names.join(", ")))
}
