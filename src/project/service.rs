//! `[[service]]` and `services` in `regress.toml`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use itertools::Itertools;

use super::config::duration;
use super::setting::{Setting, TableKeys};
use crate::base::error::InputError;
use crate::base::{shell, text};

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(60);

/// A server that suites need. It has `ready`, `port_env` or both. Only its name and folder are saved.
#[derive(Debug, Clone, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Service {
    pub name: String,
    #[serde(skip)]
    pub start: String,
    /// With it, `start` may return.
    #[serde(skip)]
    pub stop: Option<String>,
    #[serde(skip)]
    pub ready: Option<String>,
    #[serde(skip)]
    pub port_env: Option<String>,
    #[serde(skip)]
    pub prepare: Option<String>,
    #[serde(skip)]
    timeout: Option<Duration>,
    /// The folder of the file that defines it, where its commands run.
    #[serde(serialize_with = "crate::base::files::serialize_lossily")]
    pub dir: PathBuf,
    /// That file's `[env]`.
    #[serde(skip)]
    pub env: BTreeMap<String, String>,
}

const KEYS: TableKeys = &[
    ("name", r#""web""#),
    ("start", r#""node server.js""#),
    ("stop", r#""docker compose down""#),
    ("ready", r#""redis-cli ping""#),
    ("port_env", r#""PORT""#),
    ("prepare", r#""npm run migrate""#),
    ("timeout", r#""10m""#),
];

fn port_variable(setting: &Setting) -> Result<String, InputError> {
    let name = setting.text()?;
    if !shell::is_name(&name) {
        let cause = format!("`port_env`: `{name}` is not a variable name");
        return Err(setting.error(cause, r#"Write it like `port_env = "PORT"`."#));
    }
    Ok(name)
}

impl Service {
    /// Reads every `[[service]]` table.
    pub(super) fn read_all(tables: &Setting) -> Result<Vec<Self>, InputError> {
        let tables = tables.list().map_err(|_| {
            let next_step =
                "Start each with a line `[[service]]`, and list the needed ones in `services`.";
            tables.error("`service` must be a list of tables", next_step)
        })?;
        let mut services: Vec<Self> = Vec::new();
        for table in tables {
            let given = table.table(KEYS)?;
            let service = Self {
                name: given.get_or_default("name", Setting::text)?,
                start: given.get_or_default("start", Setting::text)?,
                stop: given.get("stop", Setting::text)?,
                ready: given.get("ready", Setting::text)?,
                port_env: given.get("port_env", port_variable)?,
                prepare: given.get("prepare", Setting::text)?,
                timeout: given.get("timeout", duration)?,
                ..Self::default()
            };
            if let Some((cause, next_step)) = service.flaw(&services) {
                return Err(table.error(cause, next_step));
            }
            services.push(service);
        }
        Ok(services)
    }

    fn flaw(&self, earlier: &[Self]) -> Option<(String, &'static str)> {
        let name = &self.name;
        Some(if name.is_empty() {
            let cause = "a service has no `name`".to_owned();
            (cause, r#"Add a line such as `name = "web"`."#)
        } else if earlier.iter().any(|other| other.is_named(name)) {
            let cause = format!("the service `{name}` is defined twice");
            (cause, "Rename or remove one.")
        } else if self.start.is_empty() {
            let cause = format!("the service `{name}` has no `start`");
            (cause, "Add the command that starts it.")
        } else if self.ready.is_none() && self.port_env.is_none() {
            let cause = format!("the service `{name}` has neither `ready` nor `port_env`");
            (cause, "Add one, so that the suite can wait for it.")
        } else {
            return None;
        })
    }

    pub fn is_named(&self, name: &str) -> bool {
        self.name.to_lowercase() == name.to_lowercase()
    }

    pub fn is(&self, other: &Self) -> bool {
        self.dir == other.dir && self.name == other.name
    }

    /// How long it may take to get ready, and then again to be prepared.
    pub fn timeout(&self) -> Option<Duration> {
        Some(self.timeout.unwrap_or(DEFAULT_TIMEOUT)).filter(|limit| !limit.is_zero())
    }
}

/// A `services` list: each name with its line.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct ServiceNames(Vec<(String, usize)>);

impl ServiceNames {
    pub(super) fn read(setting: &Setting) -> Result<Self, InputError> {
        let entries = setting.as_list().map_or_else(|| setting.list(), Ok)?;
        let name = |entry: &Setting| Ok((entry.text()?, entry.line()));
        entries.iter().map(name).try_collect().map(Self)
    }

    /// Fails unless each name is among `defined`, and all can serve one run. `file` holds the list.
    pub(super) fn verify(&self, file: &Path, defined: &[Service]) -> Result<(), InputError> {
        let mut earlier: Vec<&Service> = Vec::new();
        for (name, line) in &self.0 {
            let error = |cause, next_step| InputError::new(file, cause, next_step).at_line(*line);
            let Some(service) = defined.iter().find(|service| service.is_named(name)) else {
                let known = defined.iter().map(|service| service.name.as_str());
                let next_step = match text::closest(name, known) {
                    Some(meant) => format!("Did you mean `{meant}`?"),
                    None => "Define it in a `[[service]]` table.".to_owned(),
                };
                return Err(error(format!("unknown service `{name}`"), next_step));
            };
            if let Some(cause) = port_clash(service, earlier.iter().copied()) {
                return Err(error(cause, "Give each its own `port_env`.".to_owned()));
            }
            earlier.push(service);
        }
        Ok(())
    }

    /// The services of these names, in this order.
    pub fn among(&self, defined: &[Service]) -> Vec<Service> {
        let find = |(name, _): &(String, _)| defined.iter().find(|service| service.is_named(name));
        self.0.iter().filter_map(find).cloned().collect()
    }
}

/// Why one run cannot be told the ports of both `service` and one of `others`.
pub fn port_clash<'a>(
    service: &Service,
    mut others: impl Iterator<Item = &'a Service>,
) -> Option<String> {
    let variable = service.port_env.as_ref()?;
    let other = others.find(|other| other.port_env == service.port_env && !other.is(service))?;
    Some(format!(
        "the services `{}` and `{}` both pass their port in `{variable}`",
        other.name, service.name
    ))
}
