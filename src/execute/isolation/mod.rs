//! Keeps further runs from leaving a mark on the user's files.
//!
//! [`places`] lists what a run must not change. Each place is covered by an overlay where the system has them, so
//! that writes never reach it. Any other gets a [`backup`], and is put back afterwards. A run for which neither
//! will do does not take place. What a run at the base still shares with today's code is noted: see [`outside`].

mod backup;
mod installers;
mod outside;
mod places;
mod reads;

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use self::backup::{Backup, Restored};
pub use self::installers::needs;
pub use self::outside::Shared;
use self::places::{Kind, Place};
use self::reads::ReadWatch;
use super::collector::ResultCollector;
use super::{End, RunRecord};
use crate::base::platform::{Connections, View};
use crate::base::scratch::Scratch;
use crate::command::ShellCommand;
use crate::model::note::Note;
use crate::plan::{Job, Measure, SuiteId, Tree};
use crate::source::RepoState;

/// Why a run does not take place, or counts for nothing.
#[derive(Debug, thiserror::Error)]
enum NoIsolation {
    #[error(
        "`{0}` would install outside the project, and that cannot be isolated here. Install into a folder of the project, or before `regress` is called"
    )]
    Installs(String),
    #[error(
        "`setup` wrote to {0}, which cannot be isolated here. Make it install into a folder of the project"
    )]
    SetupWrote(PathBuf),
    #[error(
        "the tests read today's {0}, which cannot be hidden here. Make them find it from their own folder"
    )]
    ReadToday(PathBuf),
    #[error(
        "there are no overlays, and no times of access to show whether the tests read today's files. Mount the project with `relatime`, or give --baseline"
    )]
    ReadsUnseen,
    #[error("your files cannot be set aside ({0}). Make room in TMPDIR")]
    NoBackup(#[from] io::Error),
}

/// For all further runs of one call. [`Isolation::finish`] puts back what they changed.
pub struct Isolation {
    working_trees: Vec<PathBuf>,
    /// The commands of the suites that have run in a working tree, unprotected.
    plain_suites: Vec<ShellCommand>,
    /// The files in them that differ from the base.
    changed: Vec<PathBuf>,
    /// When the first run started.
    since: SystemTime,
    /// For each suite, the files outside the repos that were written before it first ran at the base.
    written_outside: RefCell<HashMap<SuiteId, Vec<PathBuf>>>,
    /// Where `regress` itself writes meanwhile.
    log_dir: Option<PathBuf>,
    /// For the runs in a working tree: those whose reports we must read, and the others.
    views: [OnceCell<Option<Arc<View>>>; 2],
    backups: RefCell<Vec<Backup>>,
    lost: RefCell<Vec<PathBuf>>,
    scratch: OnceCell<Scratch>,
}

impl Isolation {
    /// Comes before the first run.
    pub fn new(repos: &[RepoState], log_dir: Option<&Path>) -> Self {
        let changed_in = |repo: &RepoState| {
            let files = repo.changed.iter().flatten();
            Vec::from_iter(files.map(|file| repo.root.join(file)))
        };
        Self {
            working_trees: repos.iter().map(|repo| repo.root.clone()).collect(),
            plain_suites: Vec::new(),
            changed: repos.iter().flat_map(changed_in).collect(),
            since: SystemTime::now(),
            written_outside: RefCell::default(),
            log_dir: log_dir.map(crate::base::files::real_path),
            views: Default::default(),
            backups: RefCell::default(),
            lost: RefCell::default(),
            scratch: OnceCell::new(),
        }
    }

    pub fn note_plain_runs(&mut self, jobs: &[Job]) {
        for Job { suite, .. } in jobs {
            self.plain_suites.push(suite.command.clone());
            if !self.working_trees.contains(&suite.root) {
                self.working_trees.push(suite.root.clone());
            }
        }
    }

    /// Hands `job` to `execute`, isolated. If it cannot be, the record says why it failed to start.
    pub fn run(
        &self,
        job: Job,
        execute: impl FnOnce(Job) -> Option<RunRecord>,
    ) -> Option<RunRecord> {
        let refused = |refusal: NoIsolation| {
            RunRecord::unstarted(&job, End::FailedToStart(refusal.to_string()))
        };
        let isolated = match self.isolate(&job) {
            Ok(isolated) => isolated,
            Err(refusal) => return Some(refused(refusal)),
        };
        let is_at_base = job.tree == Tree::Base;
        let is_setup = is_at_base && job.measure == Measure::Nothing;
        // Neither side may see what the other wrote.
        if is_setup {
            self.put_back();
        }
        let sees_today = is_at_base && !is_setup && isolated.view.is_none();
        let Some(watch) = ReadWatch::start(if sees_today { &self.changed } else { &[] }) else {
            return Some(refused(NoIsolation::ReadsUnseen));
        };
        let record = match is_at_base && !is_setup {
            true => self.noting_shared(isolated, execute),
            false => execute(isolated),
        };
        let read = watch.first_read();
        let installed = is_at_base.then(|| self.put_back()).flatten();
        let wrote = installed.filter(|_| is_setup);
        match wrote
            .map(NoIsolation::SetupWrote)
            .or(read.map(NoIsolation::ReadToday))
        {
            Some(refusal) => Some(refused(refusal)),
            None => record.map(|record| RunRecord { job, ..record }),
        }
    }

    fn noting_shared(
        &self,
        mut job: Job,
        execute: impl FnOnce(Job) -> Option<RunRecord>,
    ) -> Option<RunRecord> {
        let connections = Arc::new(Connections::new(
            job.other_servers,
            !needs(&job).raises_rights,
        ));
        job.connections = Some(Arc::clone(&connections));
        let mut written = self.written_outside.borrow_mut();
        let written = written.entry(job.suite.id.clone()).or_insert_with(|| {
            let scratch = self.scratch.get().and_then(|it| it.path().parent());
            let ours = self
                .working_trees
                .iter()
                .cloned()
                .chain(scratch.map(Path::to_owned));
            outside::written_files(&job, &Vec::from_iter(ours), self.since)
        });
        let watch = ReadWatch::start(written);
        let mut record = execute(job)?;
        // Without times of access, any of them may have been read.
        let read = watch.map_or(written.first().cloned(), ReadWatch::first_read);
        record.shared.extend(
            connections
                .reached()
                .map(Shared::from)
                .into_iter()
                .chain(read.map(Shared::File)),
        );
        Some(record)
    }

    /// A warning if something could not be put back.
    pub fn finish(self) -> Option<Note> {
        self.put_back();
        let first = self.lost.into_inner().into_iter().min()?;
        Some(Note::warning(format!(
            "A further run changed {}, which could not be put back.",
            first.display()
        )))
    }

    fn isolate(&self, job: &Job) -> Result<Job, NoIsolation> {
        let needs = needs(job);
        // We read them from outside the view.
        let has_reports = job.reads_results() && ResultCollector::open(job).watches_files();
        let is_at_base = job.tree == Tree::Base;
        let scratch = self.scratch()?;
        let view = match is_at_base || needs.system_view {
            true => job.view.clone(),
            false => self.view(has_reports, scratch),
        };
        let mut places = places::of(job, &needs, &self.working_trees, self.since);
        places.retain(|Place { path, kind }| {
            let may_be_covered = match kind {
                Kind::Environment => true,
                Kind::WorkingTree => is_at_base || !has_reports,
                Kind::Linked => !has_reports,
                Kind::Output => false,
            };
            let covers = |view: &Arc<View>| view.cover(path).is_ok();
            !(may_be_covered && view.as_ref().is_some_and(covers))
        });
        let is_exposed =
            view.is_none() || places.iter().any(|place| place.kind == Kind::Environment);
        // A retry installs only what the first run did, and that is what a backup holds.
        let is_repeat = self.plain_suites.iter().any(|it| it.is(&job.suite.command));
        let forbidden = (needs.system_install).or(needs.user_install.filter(|_| is_exposed));
        if let Some(command) = forbidden.filter(|_| !is_repeat) {
            return Err(NoIsolation::Installs(command));
        }
        for place in places {
            let mut backups = self.backups.borrow_mut();
            if !backups.iter().any(|backup| backup.holds(&place.path)) {
                let store = scratch.join(format!("backup-{}", backups.len()));
                let ours = self.log_dir.as_deref().into_iter().chain(scratch.parent());
                let spared = ours.map(Path::to_owned).collect();
                backups.push(Backup::take(place, store, self.since, spared)?);
            }
        }
        let mut job = Job {
            view,
            ..job.clone()
        };
        if is_at_base {
            installers::redirect(
                &mut job.command_mut().env,
                &scratch.join("installed"),
                is_exposed,
            );
        }
        Ok(job)
    }

    fn scratch(&self) -> io::Result<&Path> {
        if let Some(scratch) = self.scratch.get() {
            return Ok(scratch.path());
        }
        let scratch = Scratch::new()?;
        Ok(self.scratch.get_or_init(|| scratch).path())
    }

    fn view(&self, has_reports: bool, scratch: &Path) -> Option<Arc<View>> {
        let index = usize::from(has_reports);
        let make = || View::new(scratch.join(format!("view-{index}"))).ok();
        self.views[index]
            .get_or_init(|| make().map(Arc::new))
            .clone()
    }

    /// Returns an environment into which something had been installed.
    fn put_back(&self) -> Option<PathBuf> {
        let mut installed = None;
        for backup in self.backups.borrow_mut().iter_mut() {
            let Restored { changed, lost } = backup.put_back();
            self.lost.borrow_mut().extend(lost);
            let is_bytecode = |path: &PathBuf| path.iter().any(|part| part == "__pycache__");
            if backup.place.kind == Kind::Environment && !changed.iter().all(is_bytecode) {
                installed = Some(backup.place.path.clone());
            }
        }
        installed
    }
}
