//! Which of the services in `regress.toml` a run needs.

use std::path::Path;

use super::{Job, Location, Subject};
use crate::base::error::InputError;
use crate::project::config::Config;
use crate::project::service::Service;

impl Location {
    /// Looks up the services that its prerequisites name: in `config`, which governs its run,
    /// and then in the file of the repo at `owner`, whose strategy it comes from.
    pub(super) fn find_services(
        &mut self,
        config: &Config,
        owner: &Path,
    ) -> Result<(), InputError> {
        let mut of_owner = None;
        for needed in &self.prerequisites.services {
            let find = |config: &Config| {
                let mut defined = config.defined_services.iter();
                defined.find(|own| own.is_named(&needed.name)).cloned()
            };
            let found = match (find(config), &of_owner) {
                (Some(service), _) => Some(service),
                (None, Some(config)) => find(config),
                (None, None) => find(of_owner.insert(Config::load(owner)?)),
            };
            self.services.extend(found);
        }
        Ok(())
    }

    /// The services of its prerequisites that `regress` cannot start.
    pub fn outside_services(
        &self,
    ) -> impl Iterator<Item = &crate::project::strategy::NeededService> {
        (self.prerequisites.services.iter())
            .filter(|needed| !self.services.iter().any(|own| own.is_named(&needed.name)))
    }
}

impl Job {
    /// The services to bring up for all of it, each once, in order.
    pub fn all_services(&self) -> Vec<Service> {
        self.services_for(|_| true)
    }

    /// Those for just the locations that it will serve.
    pub fn services_for(&self, is_served: impl Fn(&Subject) -> bool) -> Vec<Service> {
        let mut needed: Vec<Service> = Vec::new();
        let served = (self.locations.iter()).filter(|location| is_served(&location.subject));
        for service in
            (self.suite.services.iter()).chain(served.flat_map(|location| &location.services))
        {
            if !needed.iter().any(|known| known.is(service)) {
                needed.push(service.clone());
            }
        }
        needed
    }
}
