//! `--watch`: makes the call again on each save. Each call is a process of its own, so a signal ends all that it started.
//!
//! `tree` tells which files have changed, and `saves` which of those the suite has written itself.

mod saves;
mod tree;

use std::ffi::OsString;
use std::io;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitCode, Stdio};
use std::time::Duration;
use std::{env, thread};

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;

use self::saves::{Moment, Saves};
use self::tree::WatchedTree;
use super::args::Args;
use super::session;
use crate::base::platform::Interrupts;
use crate::base::{files, text};
use crate::model::note::Note;
use crate::project::{DefaultRepos, Project, present, test_repos};
use crate::report::terminal::console::Console;
use crate::workflows::repos::NO_PROJECT;
use crate::workflows::verdict::{Exit, Stop, StopKind};

/// How long the end of a call or a signal may go unnoticed.
const TICK: Duration = Duration::from_millis(50);

const MOST_NAMES: usize = 3;

/// The name under which each call is started. A variable would reach the tests.
const CALL_NAME: &str = "regress-watched";

const REPLACING: Signal = Signal::SIGTERM;

/// Prepares this process, if it is one of the calls of a watch.
pub fn prepare_call(arguments: &[OsString]) {
    if arguments.first().is_some_and(|name| name == CALL_NAME) {
        Console::fall_silent_on(REPLACING as i32);
    }
}

/// `arguments` are those that `args` were read from.
pub fn run(args: &Args, arguments: &[OsString]) -> Result<ExitCode, Stop> {
    let failed = |error: io::Error| {
        let message = format!("--watch cannot start a call: {error}.");
        Stop::new(StopKind::InvalidInput, &message)
    };
    // Before any `-C` is followed, as each call follows them again.
    let mut command = command(args, arguments).map_err(failed)?;
    let interrupts = Interrupts::catch().map_err(failed)?;
    let cwd = session::enter(args)?;
    let mut watch = Watch {
        tree: WatchedTree::new(roots(args, &cwd)?, args.own_files(None)),
        saves: Saves::default(),
        console: Console::new(args.color, args.quiet),
        cwd,
    };
    for round in 0_u64.. {
        let mut call = command.spawn().map_err(failed)?;
        let saved = watch.during(&mut call);
        let code = end(&mut call, interrupts);
        // Wrong usage is not mended by a save.
        if round == 0 && code == Some(Exit::Trouble.code().into()) {
            return Ok(Exit::Trouble.into());
        }
        let saved = watch.after(saved);
        if Interrupts::signal().is_some() {
            break;
        }
        watch.say(&format!("\nChanged: {}", watch.names(&saved)));
    }
    Ok(Exit::Signal(Interrupts::signal().unwrap_or_default()).into())
}

struct Watch {
    tree: WatchedTree,
    saves: Saves,
    console: Console,
    cwd: PathBuf,
}

impl Watch {
    /// Waits until `call` is over, a signal comes, or files are saved, which it returns.
    fn during(&mut self, call: &mut Child) -> Vec<PathBuf> {
        self.saves.start_run();
        while Interrupts::signal().is_none() && matches!(call.try_wait(), Ok(None)) {
            let changes = self.tree.wait(TICK);
            let saved = self.saves.among(changes, Moment::Running);
            if !saved.is_empty() {
                return saved;
            }
        }
        Vec::new()
    }

    /// Waits for a signal or a reason to run again, unless files were `saved` during the last run.
    fn after(&mut self, mut saved: Vec<PathBuf>) -> Vec<PathBuf> {
        saved.extend(self.saves.among(self.tree.changes(), Moment::Ended));
        let outputs = self.saves.take_new_outputs();
        if !outputs.is_empty() {
            self.console.note(&Note::new(format!(
                "Changed in every run, and so taken for the suite's own output: {}. A save between runs still counts.",
                self.names(&outputs)
            )));
        }
        if saved.is_empty() && Interrupts::signal().is_none() {
            self.say("Waiting for a change. Ctrl-C stops.");
        }
        while saved.is_empty() && Interrupts::signal().is_none() {
            saved = self.saves.among(self.tree.wait(TICK), Moment::Idle);
        }
        saved
    }

    fn names(&self, paths: &[PathBuf]) -> String {
        let shown = |path: &PathBuf| files::relative(path, &self.cwd).display().to_string();
        let names = std::collections::BTreeSet::from_iter(paths.iter().map(shown));
        text::some_of(names, MOST_NAMES)
    }

    fn say(&self, text: &str) {
        if !self.console.quiet {
            text.split('\n').for_each(|line| self.console.say(line));
        }
        self.console.flush();
    }
}

/// This call without `--watch`.
fn command(args: &Args, arguments: &[OsString]) -> io::Result<Command> {
    let mut command = Command::new(env::current_exe()?);
    let has_scope = args.changed || args.failed || args.name.is_some() || !args.words.is_empty();
    let end = arguments.iter().position(|word| word == "--");
    let (options, operands) = arguments.split_at(end.unwrap_or(arguments.len()));
    command
        .arg0(CALL_NAME)
        .args((!has_scope).then_some("--changed"))
        .args(options.iter().skip(1).filter(|word| *word != "--watch"))
        .args(operands)
        .current_dir(env::current_dir()?)
        .stdin(Stdio::null())
        // Ctrl-C is passed on. If the terminal sent it too, the call would take it for a second one and not clean up.
        .process_group(0);
    Ok(command)
}

/// Ends `call` unless it is over, and returns its exit code. Each further signal is passed on.
fn end(call: &mut Child, interrupts: &Interrupts) -> Option<i32> {
    let mut sent = 0;
    loop {
        if let Some(status) = call.try_wait().ok()? {
            return status.code();
        }
        if sent < interrupts.count().max(1) {
            sent += 1;
            let signal = Interrupts::signal().and_then(|number| Signal::try_from(number).ok());
            let id = Pid::from_raw(call.id().cast_signed());
            let _ = kill(id, signal.unwrap_or(REPLACING));
        }
        thread::sleep(TICK / 10);
    }
}

/// The repos whose tests the call may run, or depend on.
fn roots(args: &Args, cwd: &Path) -> Result<Vec<PathBuf>, Stop> {
    let project = Project::find(cwd, args.command.is_some())?;
    let project = project.ok_or_else(|| Stop::new(StopKind::NoProject, NO_PROJECT))?;
    let repos = match &project.scope {
        DefaultRepos::Single(repo) => vec![repo],
        DefaultRepos::Workspace { members, .. } => present(members).collect(),
        DefaultRepos::Clones(repos) => repos.iter().collect(),
    };
    let of_tests = repos.iter().flat_map(|repo| test_repos(&repo.root));
    let own = repos.iter().map(|repo| repo.root.clone());
    Ok(own.chain(of_tests.map(|repo| repo.root)).collect())
}
