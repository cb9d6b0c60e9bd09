//! A strategy's row as a job serves it, with the prerequisites that can be judged without running anything.

use std::collections::BTreeMap;
use std::env;
use std::path::Path;

use itertools::Itertools;

use super::{ByHand, NotRun, NotRunReason, PlanOptions, Subject};
use crate::base::error::InputError;
use crate::project::config::Config;
use crate::project::service::Service;
use crate::project::strategy::{LocalRun, NeededService, Prerequisites, Row};

#[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Location {
    pub subject: Subject,
    #[serde(skip)]
    pub prerequisites: Prerequisites,
    /// Those of its prerequisites that a `regress.toml` defines.
    pub services: Vec<Service>,
    #[serde(skip)]
    by_hand: ByHand,
}

impl Location {
    /// Looks up the services that `row` names: in `config`, which governs its run,
    /// and then in the file of the repo at `owner`, whose strategy it comes from.
    pub(super) fn new(
        subject: &Subject,
        row: &Row,
        config: &Config,
        owner: &Path,
    ) -> Result<Self, InputError> {
        let mut services = Vec::new();
        for needed in &row.prerequisites.services {
            let is_it = |own: &&Service| own.is_named(&needed.name);
            let find = |config: &Config| config.defined_services.iter().find(is_it).cloned();
            match find(config) {
                Some(service) => services.push(service),
                None => services.extend(find(&Config::load(owner)?)),
            }
        }
        Ok(Self {
            subject: subject.clone(),
            prerequisites: row.prerequisites.clone(),
            services,
            by_hand: ByHand {
                command: (row.command.as_ref())
                    .map(|command| ByHand::typing(command, &row.run_from)),
                how_to_start: row.prerequisites.how_to_start.clone(),
            },
        })
    }

    pub(super) fn not_run(&self, reason: NotRunReason) -> NotRun {
        NotRun {
            subject: self.subject.clone(),
            reason,
            by_hand: self.by_hand.clone(),
        }
    }

    /// Its `command`, or the first reason why that cannot run. `config` and the services add variables.
    pub(super) fn admit<C>(
        &self,
        command: Option<C>,
        has_folder: bool,
        config: &Config,
        settings: &PlanOptions,
    ) -> Result<C, NotRunReason> {
        let command = command.ok_or(NotRunReason::NoTests)?;
        if let LocalRun::OnRequest(restriction) = self.prerequisites.local_run
            && !settings.include.contains(&restriction)
        {
            return Err(NotRunReason::Restricted(restriction));
        }
        let mut services = config.services.among(&config.defined_services);
        services.extend_from_slice(&self.services);
        let is_unset = |name: &&String| !is_set(name, &config.env, &services);
        match self.prerequisites.env_vars.iter().find(is_unset) {
            Some(name) => Err(NotRunReason::EnvVarUnset(name.clone())),
            None if has_folder => Ok(command),
            None => Err(NotRunReason::RunDirectoryUnavailable),
        }
    }

    /// The services of its prerequisites that `regress` cannot start.
    pub fn outside_services(&self) -> impl Iterator<Item = &NeededService> {
        (self.prerequisites.services.iter())
            .filter(|needed| !self.services.iter().any(|own| own.is_named(&needed.name)))
    }

    /// A sentence on its services that cannot be checked, if it has any.
    pub(super) fn unchecked(&self) -> Option<String> {
        let unchecked = self.outside_services().filter(|it| it.check.is_none());
        let names = unchecked.map(|service| &service.name).join(", ");
        let lead = "services with no check command are taken to be up";
        (!names.is_empty()).then(|| format!("{lead}: {names}."))
    }
}

/// Whether a command with the `added` variables and these `services` starts with this one set and not empty.
pub fn is_set(name: &str, added: &BTreeMap<String, String>, services: &[Service]) -> bool {
    let value = added.get(name).map(Into::into).or(env::var_os(name));
    value.is_some_and(|value| !value.is_empty())
        || (services.iter()).any(|service| service.port_env.as_deref() == Some(name))
}
