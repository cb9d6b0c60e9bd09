//! One command to execute, with all that is known of it beforehand.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use super::{Location, Settings, Subject, TestType, prerequisites};
use crate::base::files;
use crate::base::platform::View;
use crate::command::{Narrower, Prepared};
use crate::discover::PassedOver;
use crate::model::check_kind::CheckKind;
use crate::model::issue::IssueKind;
use crate::project::config::Config;
use crate::project::service::Service;

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(60 * 60);

/// One command to execute.
#[derive(Debug, Clone)]
pub struct Run {
    pub repo: String,
    /// The root of the repo that it runs in.
    pub root: PathBuf,
    pub mode: Mode,
    pub kind: CheckKind,
    pub purpose: Purpose,
    /// For `/bin/sh -c`.
    pub command: String,
    pub cwd: PathBuf,
    /// Variables from `regress.toml`. They may be secret, so no report shows them.
    pub env: BTreeMap<String, String>,
    pub timeout: Option<Duration>,
    /// The strategy rows that the run serves. If there are any, one must meet its prerequisites.
    pub locations: Vec<Location>,
    /// What must be up for it, beside the services of its locations.
    pub services: Vec<Service>,
    /// From `regress.toml`: how to run some files where no known runner takes them.
    pub scoped_command: Option<String>,
    /// It is one of several suites that discovery found in its repo, and that the report shows as one block.
    pub shares_block: bool,
    /// The kinds of finding that are only warnings.
    pub allowed: BTreeSet<IssueKind>,
    pub provenance: Provenance,
    pub narrowed: Narrowed,
    pub reading: Reading,
    /// The private view of the files that it and its services get.
    pub view: Option<Arc<View>>,
}

/// Where a run's command came from, and what is known against it.
#[derive(Debug, Clone)]
pub struct Provenance {
    pub source: Source,
    pub passed_over: Vec<PassedOver>,
    /// The piece of shell that would keep a failing test from failing the command.
    pub hidden_status: Option<String>,
    /// The command only lists or compiles tests.
    pub only_lists: bool,
    /// The suite of the run that this one repeats or continues.
    pub derived_from: Option<SuiteId>,
}

/// One command of a repo, before any narrowing. It is the same in every checkout.
#[derive(Debug, Clone, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct SuiteId {
    /// Relative to the repo's root.
    pub dir: PathBuf,
    pub command: String,
}

/// What a run was cut down to. The default is a whole run.
#[derive(Debug, Clone, Default)]
pub struct Narrowed {
    /// What a scoped run was narrowed to.
    pub selected: Vec<Selected>,
    /// The enclosing module, package or suite that a scoped run has to run whole.
    pub widened_to: Option<String>,
    /// The command and folder that a scoped run was narrowed from.
    pub narrowed_from: Option<(String, PathBuf)>,
    /// For a shard's part of a run: the files and folders of which its results must show a test.
    pub part: Option<Vec<PathBuf>>,
}

/// How a run's results are read.
#[derive(Debug, Clone)]
pub struct Reading {
    /// No runner is asked for its results; only report files and the output are read.
    pub without_hooks: bool,
    /// The result files that the suite writes itself.
    pub reports: Vec<crate::base::glob::ReportGlob>,
    /// What the map and the strategy say of the tests in a file or folder.
    pub test_types: BTreeMap<PathBuf, TestType>,
}

impl Run {
    /// A full run of the strategy's command, under the `config` of the repo at `root`.
    pub(super) fn new(
        repo: &str,
        root: &Path,
        prepared: Prepared,
        cwd: PathBuf,
        config: &Config,
        settings: &Settings,
    ) -> Self {
        let timeout = settings
            .timeout
            .or(config.timeout)
            .unwrap_or(DEFAULT_TIMEOUT);
        Self {
            repo: repo.to_owned(),
            root: root.to_owned(),
            mode: Mode::Full,
            kind: CheckKind::Test,
            purpose: Purpose::Gate,
            command: prepared.command,
            cwd,
            env: config.env.clone(),
            timeout: (!timeout.is_zero()).then_some(timeout),
            locations: Vec::new(),
            services: config.services.among(&config.defined_services),
            scoped_command: config.scoped_command.clone(),
            shares_block: false,
            allowed: &settings.allow | &config.allow,
            provenance: Provenance {
                source: Source::Strategy,
                passed_over: Vec::new(),
                hidden_status: prepared.hidden_status,
                only_lists: prepared.only_lists,
                derived_from: None,
            },
            narrowed: Narrowed::default(),
            reading: Reading {
                without_hooks: config.without_hooks,
                reports: [&settings.reports[..], &config.reports].concat(),
                test_types: BTreeMap::new(),
            },
            view: None,
        }
    }

    /// The fixer of `regress loop`. No repo's settings govern it, and `name` stands in for a repo's.
    pub fn fixer(name: &str, command: &str, cwd: &Path, timeout: Option<Duration>) -> Self {
        let settings = Settings {
            timeout,
            ..Settings::default()
        };
        let (prepared, config) = Default::default();
        Self {
            purpose: Purpose::Fix,
            command: command.to_owned(),
            ..Self::new(name, cwd, prepared, cwd.to_owned(), &config, &settings)
        }
    }

    /// Gives it another command, made fit to run unattended, with the variables that its text leaves out.
    pub(super) fn set_command(
        &mut self,
        command: &str,
        dir: PathBuf,
        secrets: BTreeMap<String, String>,
    ) {
        self.command = crate::command::prepare(command, &dir).command;
        self.cwd = dir;
        self.add_secrets(secrets);
    }

    /// A variable that it already has keeps its value.
    pub(super) fn add_secrets(&mut self, secrets: BTreeMap<String, String>) {
        for (name, value) in secrets {
            self.env.entry(name).or_insert(value);
        }
    }

    /// For selecting some of its tests.
    pub fn narrower(&self) -> Narrower {
        match &self.narrowed.narrowed_from {
            Some((command, dir)) => Narrower::new(command, dir, &self.env),
            None => Narrower::new(&self.command, &self.cwd, &self.env),
        }
    }

    /// Whether its command starts with this variable set and not empty.
    pub fn has_variable(&self, name: &str) -> bool {
        prerequisites::is_set(name, &self.env) || prerequisites::is_port(name, &self.all_services())
    }

    pub fn suite_id(&self) -> SuiteId {
        let own = || {
            let (command, dir) = match &self.narrowed.narrowed_from {
                Some((command, dir)) => (command, dir),
                None => (&self.command, &self.cwd),
            };
            SuiteId {
                dir: files::relative(dir, &self.root),
                command: command.clone(),
            }
        };
        self.provenance.derived_from.clone().unwrap_or_else(own)
    }

    /// Whether it runs tests, whose results are then always read.
    pub fn reads_results(&self) -> bool {
        match self.purpose {
            Purpose::Gate => self.kind.is_test(),
            Purpose::Retry | Purpose::Confirm | Purpose::Rest | Purpose::Base | Purpose::Trace => {
                true
            }
            Purpose::Checkout | Purpose::Setup | Purpose::List | Purpose::Fix => false,
        }
    }
}

#[derive(Debug, Clone)]
pub struct Selected {
    pub target: crate::model::target::Target,
    /// The tokens that asked for it.
    pub tokens: Vec<String>,
    /// The rows that it belongs to.
    pub subjects: Vec<Subject>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    Full,
    Scoped,
}

/// Why a command is run. Only a gate's run gets a block.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Gate,
    Retry,
    /// The original command again, after a failed test has passed on its own.
    Confirm,
    /// A stage that a failure kept from running.
    Rest,
    Base,
    /// No command, but what `regress` itself does to make a base checkout.
    Checkout,
    /// Prepares a base checkout.
    Setup,
    /// Measures what one test file loads and calls.
    Trace,
    /// Asks a runner for its tests, to share them among shards.
    List,
    /// The fixer of `regress loop`.
    Fix,
}

impl Purpose {
    pub fn label(self) -> &'static str {
        match self {
            Self::Gate => "suite",
            Self::Retry => "retry",
            Self::Confirm => "rerun",
            Self::Rest => "rest",
            Self::Base => "base",
            Self::Checkout => "checkout",
            Self::Setup => "setup",
            Self::Trace => "trace",
            Self::List => "list",
            Self::Fix => "fix",
        }
    }
}

/// Where a command came from.
#[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
pub enum Source {
    CommandOption,
    Prompt,
    Strategy,
    Config,
    /// Discovery, from this file of the repo.
    Discovered(PathBuf),
}
