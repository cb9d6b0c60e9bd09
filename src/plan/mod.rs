//! Request + project = what will run, what will not, and why. `--dry-run` prints this value.

mod build;
mod checks;
mod full;
mod order;
mod prerequisites;
mod request;
mod rerun;
mod scoped;
mod services;
pub mod shard;
mod test_type;
mod wording;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::check_kind::CheckKind;
use crate::discover::checks::Obstacle;
use crate::discover::{LeftOut, PassedOver};
use crate::runner::{Narrower, Prepared};
use crate::strategy::{Prerequisites, Restriction};
use crate::workspace::config::Config;
use crate::workspace::service::Service;

pub use build::{PlanError, build, require_strategy};
pub use order::Order;
pub use request::{Checks, GivenCommand, Request, Selection, Settings, Token};
pub use scoped::changed::Comparison;
pub use scoped::survey::{Known, Survey};
pub use test_type::TestType;

/// The roots of the repos whose suites enclose this process, one to a line.
pub const RUNNING_IN: &str = "REGRESS_RUNNING_IN";

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(60 * 60);

#[derive(Debug, Clone)]
pub struct Plan {
    pub shape: Shape,
    /// In the order of the report.
    pub entries: Vec<Entry>,
    pub unmapped: Vec<Unmapped>,
    pub order: Order,
    pub notes: Vec<Note>,
}

impl Plan {
    /// A plan of one further run.
    pub fn of(run: Run) -> Self {
        Self {
            shape: Shape::Single,
            entries: vec![Entry::Run(Box::new(run))],
            unmapped: Vec::new(),
            notes: Vec::new(),
            order: Order::default(),
        }
    }

    pub fn runs(&self) -> impl Iterator<Item = &Run> {
        self.entries.iter().filter_map(|entry| match entry {
            Entry::Run(run) => Some(&**run),
            Entry::NotRun(_) | Entry::Undiscoverable { .. } => None,
        })
    }

    pub fn not_run(&self) -> impl Iterator<Item = &NotRun> {
        let entries = self.entries.iter().filter_map(|entry| match entry {
            Entry::NotRun(not_run) => Some(not_run),
            Entry::Run(_) | Entry::Undiscoverable { .. } => None,
        });
        self.order.not_run(entries).into_iter()
    }
}

/// Which of the report's three layouts answers the request.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum Shape {
    Single,
    Workspace { members: usize },
    Tokens { full_requested: bool },
}

#[derive(Debug, Clone)]
pub enum Entry {
    Run(Box<Run>),
    NotRun(NotRun),
    /// A workspace member with no command; its block is a FAIL.
    Undiscoverable {
        repo: String,
        root: PathBuf,
    },
}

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
    pub source: Source,
    /// The strategy rows that the run serves. If there are any, one must meet its prerequisites.
    pub locations: Vec<Location>,
    /// What must be up for it, beside the services of its locations.
    pub services: Vec<Service>,
    pub passed_over: Vec<PassedOver>,
    /// The piece of shell that would keep a failing test from failing the command.
    pub hidden_status: Option<String>,
    /// What a scoped run was narrowed to.
    pub selected: Vec<Selected>,
    /// The enclosing module, package or suite that a scoped run has to run whole.
    pub widened_to: Option<String>,
    /// From `regress.toml`: how to run some files where no known runner takes them.
    pub scoped_command: Option<String>,
    /// Its per-test results are asked for even if it is not narrowed.
    pub analyzed: bool,
    /// The result files that the suite writes itself.
    pub reports: Vec<crate::glob::ReportGlob>,
    /// The command and folder that a scoped run was narrowed from.
    pub narrowed_from: Option<(String, PathBuf)>,
    /// What the map and the strategy say of the tests in a file or folder.
    pub test_types: BTreeMap<PathBuf, TestType>,
    /// The suites of the repo that a discovered command does not reach.
    pub left_out: Vec<LeftOut>,
    /// For a shard's part of a run: the files and folders of which its results must show a test.
    pub part: Option<Vec<PathBuf>>,
}

impl Run {
    /// A full run of the strategy's command, under the `config` of the repo at `root`.
    fn new(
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
            source: Source::Strategy,
            locations: Vec::new(),
            services: config.services.among(&config.defined_services),
            passed_over: Vec::new(),
            hidden_status: prepared.hidden_status,
            selected: Vec::new(),
            widened_to: None,
            narrowed_from: None,
            scoped_command: config.scoped_command.clone(),
            test_types: BTreeMap::new(),
            left_out: Vec::new(),
            part: None,
            analyzed: settings.analyze,
            reports: [&settings.reports[..], &config.reports].concat(),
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

    /// For selecting some of its tests.
    pub fn narrower(&self) -> Narrower {
        match &self.narrowed_from {
            Some((command, dir)) => Narrower::new(command, dir, &self.env),
            None => Narrower::new(&self.command, &self.cwd, &self.env),
        }
    }

    /// Whether its command starts with this variable set and not empty.
    pub fn has_variable(&self, name: &str) -> bool {
        prerequisites::is_set(name, &self.env) || prerequisites::is_port(name, &self.all_services())
    }

    /// A selection that matches nothing usually exits 0, so a narrowed run's results are always read.
    pub fn reads_results(&self) -> bool {
        let is_narrowed =
            !self.selected.is_empty() || self.part.as_ref().is_some_and(|files| !files.is_empty());
        self.analyzed || self.purpose == Purpose::Trace || is_narrowed
    }
}

#[derive(Debug, Clone)]
pub struct Selected {
    pub target: crate::runner::Target,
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

/// Why a command is run. Only a gate's run gets a block, and only it may be served from a result cache.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Gate,
    Retry,
    /// The original command again, after a failed test has passed on its own.
    Confirm,
    /// A stage that a failure kept from running.
    Rest,
    Base,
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

#[derive(Debug, Clone, PartialEq)]
pub struct Location {
    pub subject: Subject,
    pub prerequisites: Prerequisites,
    /// Those of its prerequisites that a `regress.toml` defines.
    pub services: Vec<Service>,
}

/// What a `Not run:` entry is about: a repo, or one location of its strategy.
#[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Subject {
    pub repo: String,
    pub location: Option<PathBuf>,
}

impl Subject {
    pub fn whole(repo: &str) -> Self {
        Self {
            repo: repo.to_owned(),
            location: None,
        }
    }
}

#[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct NotRun {
    pub subject: Subject,
    pub reason: NotRunReason,
}

#[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
pub enum NotRunReason {
    NoTests,
    Restricted(Restriction),
    EnvVarUnset(String),
    ServiceUnavailable(String),
    RunDirectoryUnavailable,
    NoCommand,
    RepoNotFound,
    Interrupted,
    /// A check of `--checks`, and the command to run by hand.
    Check {
        name: String,
        obstacle: Obstacle,
        command: Option<String>,
    },
}

#[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Unmapped {
    pub token: String,
    pub reason: UnmappedReason,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum UnmappedReason {
    RepoNotFound,
    NoStrategy,
    UnrecognizedRepo,
    Unrecognized,
    NoTestsMapped,
    MappingUnresolved,
    FilesRefused,
    EmbeddedRefused,
}

#[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Note {
    pub level: Level,
    pub text: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum Level {
    /// Hidden by `-q`.
    Note,
    Warning,
}

impl Note {
    pub fn new(text: impl Into<String>) -> Self {
        Self {
            level: Level::Note,
            text: text.into(),
        }
    }

    pub fn warning(text: impl Into<String>) -> Self {
        Self {
            level: Level::Warning,
            text: text.into(),
        }
    }
}
