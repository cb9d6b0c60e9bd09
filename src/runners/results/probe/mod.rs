//! Asks the runners of one run for their results, without changing its command or its project.

mod addition;
mod collect;
mod shim;

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::{self, BufReader};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use self::addition::Addition;
pub use self::shim::{Shim, ShimCall, run_as_shim};
use super::watch::{FilesBefore, Matches};
use super::{Invocation, events, source};
use crate::base::glob::ReportGlob;
use crate::base::scratch::Scratch;
use crate::base::{files, shell};
use crate::runners::javascript::task_runners;
use crate::runners::stopping::FailFast;
use crate::runners::{Hook, RUNNERS, Runner, RunnerCall, Step, StepKind};
use crate::source::language::Language;

/// The variable that tells a hook the folder for its events.
const EVENTS_VARIABLE: &str = "REGRESS_EVENTS";

/// Whether a runner may replay the results of an earlier run.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Caches {
    Allowed,
    Bypassed,
}

/// A temporary folder and some variables; both are gone when it is dropped.
pub struct Probe {
    folder: Scratch,
    /// Where the command runs.
    pub cwd: PathBuf,
    /// The run's own variables, and those that were added to ask.
    pub env: BTreeMap<String, String>,
    /// What the shell is to read before the command.
    pub preamble: String,
    additions: Vec<Addition>,
    /// The names and texts of the hooks that are written only if the run measures or skips tests.
    selective_hooks: Vec<(String, &'static str)>,
    /// Where the shims go.
    shimmed: BTreeSet<PathBuf>,
    pub caches: Caches,
    /// `None` if the command cannot be followed.
    tree: Option<Arc<Step>>,
    calls: Vec<RunnerCall>,
    /// The command starts something that cannot be followed, which may start any runner.
    is_opaque: bool,
    /// The report files that the user named.
    reports: Vec<FilesBefore>,
    /// The report files that runners write unasked, by runner.
    watches: BTreeMap<&'static str, FilesBefore>,
}

impl Probe {
    /// Prepares to read the results of the command that `tree` is of, which will run in `cwd` with `env` added.
    pub fn new(
        tree: Option<Arc<Step>>,
        cwd: &Path,
        env: &BTreeMap<String, String>,
        caches: Caches,
    ) -> io::Result<Self> {
        let mut probe = Self {
            caches,
            ..Self::without_hooks(tree, cwd, env)?
        };
        fs::create_dir(probe.path("events"))?;
        probe.set(EVENTS_VARIABLE, probe.path("events").to_string_lossy());
        for runner in probe.runners() {
            runner.ask(&mut probe)?;
        }
        task_runners::ask(&mut probe)?;
        probe.write(addition::FILE, &serde_json::to_string(&probe.additions)?)?;
        if probe.runners().iter().any(|runner| {
            matches!(
                runner.profile().language,
                Language::Elixir | Language::Php | Language::Ruby | Language::Shell
            )
        }) {
            probe.write(addition::PLAIN_FILE, &addition::plain(&probe.additions))?;
        }
        shim::write(&probe)?;
        Ok(probe)
    }

    /// One that adds nothing to the run, and reads only its output and its report files.
    pub fn without_hooks(
        tree: Option<Arc<Step>>,
        cwd: &Path,
        env: &BTreeMap<String, String>,
    ) -> io::Result<Self> {
        let cwd = cwd.canonicalize()?;
        let calls: Vec<RunnerCall> = tree
            .iter()
            .flat_map(|tree| tree.runner_calls().cloned())
            .collect();
        let is_unknown = tree
            .iter()
            .flat_map(|tree| tree.walk())
            .any(|step| matches!(step.kind, StepKind::Unknown(_)));
        let is_opaque = is_unknown
            || calls.is_empty()
            || calls.iter().any(|call| {
                call.runner
                    .is_none_or(|runner| runner.profile().starts_others)
            });
        Ok(Self {
            folder: Scratch::new()?,
            cwd,
            env: env.clone(),
            preamble: String::new(),
            additions: Vec::new(),
            selective_hooks: Vec::new(),
            shimmed: BTreeSet::new(),
            caches: Caches::Allowed,
            tree,
            calls,
            is_opaque,
            reports: Vec::new(),
            watches: BTreeMap::new(),
        })
    }

    /// Also reads the files that match `globs`, from the run's folder or from `root`, if the run writes them.
    pub fn with_reports(self, globs: &[ReportGlob], root: &Path) -> Self {
        let watch = |glob: &ReportGlob| {
            FilesBefore::begin(glob.clone(), vec![self.cwd.clone(), root.to_owned()])
        };
        Self {
            reports: globs.iter().map(watch).collect(),
            ..self
        }
    }

    /// Adds the hooks that measure and skip tests.
    pub fn write_selective_hooks(&self) -> io::Result<()> {
        let mut hooks = self.selective_hooks.iter();
        hooks.try_for_each(|(name, text)| self.write(name, text).map(drop))
    }

    /// The `invocations` of `runner`, cut short if they failed and one of its calls has `stop` set.
    pub fn stopped_by(
        &self,
        stop: &FailFast,
        runner: &dyn Runner,
        invocations: Vec<Invocation>,
    ) -> Vec<Invocation> {
        let stops = self.calls_of(runner).any(|call| stop.is_set(call));
        invocations
            .into_iter()
            .map(|invocation| invocation.stopping(stops))
            .collect()
    }

    fn runners(&self) -> Vec<&'static dyn Runner> {
        RUNNERS
            .iter()
            .copied()
            .filter(|runner| self.is_opaque || self.calls_of(*runner).next().is_some())
            .collect()
    }

    /// What the command runs, if it can be followed.
    pub fn tree(&self) -> Option<&Step> {
        self.tree.as_deref()
    }

    /// The calls of runners that the command is seen to make.
    pub fn runner_calls(&self) -> &[RunnerCall] {
        &self.calls
    }

    /// The calls of `runner` that the command is seen to make.
    pub fn calls_of<'a>(&'a self, runner: &'a dyn Runner) -> impl Iterator<Item = &'a RunnerCall> {
        self.calls
            .iter()
            .filter(move |call| call.runner.is_some_and(|own| own.is(runner)))
    }

    /// Whether `runner` is seen to be called, and `holds` is true of each call.
    pub fn each_call_of(&self, runner: &dyn Runner, holds: impl Fn(&RunnerCall) -> bool) -> bool {
        self.calls_of(runner).next().is_some() && self.calls_of(runner).all(holds)
    }

    /// Whether `runner` is called, or one of its `manifests` is here.
    pub fn may_start(&self, runner: &dyn Runner, manifests: &[&str]) -> bool {
        self.calls_of(runner).next().is_some()
            || manifests.iter().any(|name| self.cwd.join(name).exists())
    }

    /// Notes the state of the reports that `runner` writes unasked, if it is called or one of its `manifests` is here.
    ///
    /// Tells whether that is so.
    pub fn watch(
        &mut self,
        runner: &dyn Runner,
        glob: &str,
        manifests: &[&str],
    ) -> io::Result<bool> {
        let mut dirs: Vec<PathBuf> = self
            .calls_of(runner)
            .map(|call| call.command.scope.dir.clone())
            .collect();
        if dirs.is_empty() && manifests.iter().any(|name| self.cwd.join(name).exists()) {
            dirs.push(self.cwd.clone());
        }
        if dirs.is_empty() {
            return Ok(false);
        }
        let watch = FilesBefore::begin(glob.parse().map_err(io::Error::other)?, dirs);
        self.watches.insert(runner.profile().name(), watch);
        Ok(true)
    }

    pub fn watches_files(&self) -> bool {
        !self.reports.is_empty() || !self.watches.is_empty()
    }

    /// The reports of `runner`, if they are watched.
    pub fn watched(&self, runner: &dyn Runner) -> Option<Matches> {
        self.watches
            .get(runner.profile().name())
            .map(FilesBefore::matches)
    }

    /// A path in the temporary folder.
    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, content: &str) -> io::Result<PathBuf> {
        let path = self.path(name);
        fs::write(&path, content).or_else(|_| {
            fs::create_dir_all(path.parent().unwrap_or(self.folder.path()))?;
            fs::write(&path, content)
        })?;
        Ok(path)
    }

    /// Writes `hook` into `folder`, if the run can need it.
    pub fn write_hook(&mut self, folder: &str, hook: &Hook) -> io::Result<()> {
        let name = format!("{folder}/{}", hook.file);
        match hook.is_selective {
            true => self.selective_hooks.push((name, hook.text)),
            false => _ = self.write(&name, hook.text)?,
        }
        Ok(())
    }

    /// Puts its [`Shim`] in front of `program` on `PATH`, and tells whether there is such a program.
    pub fn shim(&mut self, program: &'static str) -> bool {
        let is_found = self.has_program(program);
        if is_found {
            self.shim_on_path(program);
        }
        is_found
    }

    /// The same for a program that the command puts on `PATH` by itself, ahead of the shims.
    pub fn shim_by_alias(&mut self, program: &'static str) {
        let shim = self.shim_on_path(program);
        let word = shell::quote(&shim.to_string_lossy()).to_string();
        // An alias holds from the next line on.
        self.preamble += &format!("alias {program}={}\n", shell::quote(&word));
    }

    fn shim_on_path(&mut self, program: &str) -> PathBuf {
        let folder = self.path(shim::FOLDER);
        self.shim_at(folder.join(program));
        self.prepend("PATH", &folder.to_string_lossy(), ":");
        folder.join(program)
    }

    /// Puts a [`Shim`] at `path`, in the temporary folder, for a program that is not looked for on `PATH`.
    pub fn shim_at(&mut self, path: PathBuf) {
        self.shimmed.insert(path);
    }

    /// Whether `program` is on `PATH`. A shim for one that is not would mislead `command -v`.
    pub fn has_program(&self, program: &str) -> bool {
        let path = self.variable("PATH").unwrap_or_default();
        std::env::split_paths(&path).any(|dir| dir.join(program).is_file())
    }

    /// The value that the suite would see, unless it is empty.
    pub fn variable(&self, name: &str) -> Option<String> {
        self.value(name).filter(|value| !value.is_empty())
    }

    fn value(&self, name: &str) -> Option<String> {
        (self.env.get(name).cloned()).or_else(|| std::env::var(name).ok())
    }

    pub fn set(&mut self, name: &str, value: impl Into<String>) {
        self.add(name, value.into(), None);
    }

    /// Adds `value` in front of a variable's own, once.
    pub fn prepend(&mut self, name: &str, value: &str, separator: &str) {
        if !self.variable(name).is_some_and(|own| own.contains(value)) {
            self.add(name, value.to_owned(), Some(separator));
        }
    }

    fn add(&mut self, name: &str, text: String, separator: Option<&str>) {
        let value = match separator.zip(self.variable(name)) {
            Some((separator, own)) => format!("{text}{separator}{own}"),
            None => text.clone(),
        };
        self.additions.push(Addition {
            name: name.to_owned(),
            text,
            separator: separator.map(str::to_owned),
            earlier: self.value(name),
        });
        self.env.insert(name.to_owned(), value);
    }

    /// The invocations whose hooks wrote `$REGRESS_EVENTS/<runner>.<time>.<pid>.jsonl`, oldest first.
    pub fn events(&self, runner: &str) -> Vec<Invocation> {
        self.event_files(runner)
            .iter()
            .map(|file| events::read(file))
            .collect()
    }

    /// The files named `$REGRESS_EVENTS/<runner>.*`, sorted.
    pub fn event_files(&self, runner: &str) -> Vec<PathBuf> {
        files::entries_named(&self.path("events"), |name| {
            name.to_string_lossy().split('.').next() == Some(runner)
        })
    }

    /// The file that gets the command's whole output.
    pub fn output_file(&self) -> PathBuf {
        self.path("output")
    }

    /// Whether the output holds one of `texts`. That is far quicker to learn than to read its lines.
    pub fn output_holds(&self, texts: &[&str]) -> bool {
        source::holds_any(&self.output_file(), texts)
    }

    /// The lines of the command's output, without terminal escapes.
    pub fn output_lines(&self) -> impl Iterator<Item = String> + use<> {
        File::open(self.output_file())
            .into_iter()
            .map(|file| BufReader::with_capacity(source::CHUNK as usize, file))
            .flat_map(source::lines)
    }
}
