//! The small process that stands between `regress` and one command.
//!
//! It adopts the command's orphans, so every process of a run is its descendant and none of another
//! run is. It lives until they are all gone, and kills them when its line to `regress` closes,
//! whether `regress` asked for that or died.
//!
//! It is a fork of `regress` that never calls exec. Another thread may have held a lock at the moment
//! of the fork, so nothing in it may allocate, lock or panic.

use std::io;
use std::os::fd::{BorrowedFd, RawFd};
use std::time::{Duration, Instant};

use libc::{c_int, pid_t};
use nix::sys::signal::{SigSet, SigmaskHow};
use nix::unistd::{ForkResult, fork};
use rustix::io::{Errno, retry_on_intr};
use rustix::process::{
    Pid, Signal, WaitOptions, getpid, kill_process, kill_process_group, setsid, wait, waitpid,
};
use rustix::stdio::{dup2_stderr, dup2_stdin, dup2_stdout, stdin};

use super::launch::Launch;
use super::os;

/// The supervisor's exit code when a process outlived KILL.
pub const SURVIVORS: c_int = 1;

/// Its exit code when the last process to end did so by a signal, or with a status other than 0.
const LAST_FAILED: c_int = 2;

/// How long a killed process may take to go. One of another user, or stuck in a driver, never does.
const KILL_PATIENCE: Duration = Duration::from_secs(2);

/// How often to look when no signal will tell of a change.
const MOMENT: Duration = Duration::from_millis(20);

/// The supervisor, as `regress` holds it.
pub struct Supervisor {
    id: Pid,
}

/// The supervisor's copies of these descriptors stay open whatever `regress` does with its own.
pub struct Streams<'a> {
    pub input: BorrowedFd<'a>,
    pub output: BorrowedFd<'a>,
    /// On it, the supervisor sends numbers: the command's id, or the negated error that kept it from
    /// starting; later its wait status, and 1 if it left processes behind.
    pub line: BorrowedFd<'a>,
}

impl Supervisor {
    pub fn start(launch: &Launch, streams: &Streams) -> io::Result<Self> {
        // SAFETY: the child keeps to the rules at the top of this file.
        let child = unsafe { fork_to(|| run(launch, streams)) }?;
        let id = Pid::from_raw(child.as_raw()).ok_or(Errno::CHILD)?;
        Ok(Self { id })
    }

    pub fn id(&self) -> pid_t {
        self.id.as_raw_pid()
    }

    /// Waits for its end, which can be done once. `None` if it was killed.
    pub fn exit_code(&self) -> Option<c_int> {
        let ended = retry_on_intr(|| waitpid(Some(self.id), WaitOptions::empty()));
        let (_, status) = ended.ok()??;
        status.exit_status()
    }
}

/// Forks a process that exits with what `life` returns. It blocks every signal, so no handler of ours runs in it.
///
/// # Safety
///
/// `life` must not allocate, lock or panic.
pub unsafe fn fork_to(life: impl FnOnce() -> c_int) -> io::Result<nix::unistd::Pid> {
    let mask = SigSet::all().thread_swap_mask(SigmaskHow::SIG_SETMASK)?;
    // SAFETY: the caller answers for `life`, and the child never returns.
    let forked = unsafe {
        fork().map(|side| match side {
            ForkResult::Child => libc::_exit(life()),
            ForkResult::Parent { child } => child,
        })
    };
    mask.thread_set_mask()?;
    Ok(forked?)
}

/// The supervisor's whole life, to its exit code.
///
/// # Safety
///
/// Call it only in a new process: it closes descriptors that others own.
unsafe fn run(launch: &Launch, streams: &Streams) -> c_int {
    let started = start_command(launch, streams);
    // From here on it keeps one descriptor of those it was born with: the line, as its stdin.
    let _ = dup2_stdin(streams.line);
    // SAFETY: this process never returns to the owners of the descriptors.
    unsafe { close_from(1) };
    let children = os::ChildBell::new();
    send(&[started.map_or_else(|error| -error.raw_os_error(), Pid::as_raw_pid)]);
    started.map_or(LAST_FAILED, |command| supervise(command, &children))
}

fn start_command(launch: &Launch, streams: &Streams) -> Result<Pid, Errno> {
    // A session of its own has no terminal, and is spared when the process group of `regress` is killed.
    setsid()?;
    os::become_supervisor();
    dup2_stdin(streams.input)?;
    dup2_stdout(streams.output)?;
    dup2_stderr(streams.output)?;
    launch.start()
}

/// # Safety
///
/// The owners of the descriptors from `first` up must never use them again.
unsafe fn close_from(first: RawFd) {
    // SAFETY: the caller answers for the descriptors.
    unsafe {
        if !os::close_from(first) {
            for descriptor in first..libc::getdtablesize().min(1 << 16) {
                libc::close(descriptor);
            }
        }
    }
}

fn supervise(command: Pid, children: &os::ChildBell) -> c_int {
    let mut running = true;
    let mut killing_since: Option<Instant> = None;
    let mut last_status = 0;
    loop {
        let (status, has_children) = reap(command, &mut last_status);
        let alone = !has_children && (os::ADOPTS_ORPHANS || !has_company());
        if let Some(status) = status {
            running = false;
            send(&[status, c_int::from(!alone)]);
        }
        if alone {
            return if last_status == 0 { 0 } else { LAST_FAILED };
        }
        if let Some(since) = killing_since {
            if since.elapsed() > KILL_PATIENCE {
                return SURVIVORS;
            }
            if running {
                let _ = kill_process_group(command, Signal::KILL);
            }
            // The children of those killed here are adopted, and killed in the next round.
            for_each_charge(|id| {
                let _ = kill_process(id, Signal::KILL);
            });
        }
        let line = killing_since.is_none().then(stdin);
        let limit = (killing_since.is_some() || !has_children).then_some(MOMENT);
        // `regress` never writes, so a line that can be read has closed.
        if children.sleep(line, limit) {
            killing_since = Some(Instant::now());
        }
    }
}

/// Collects every child that has ended: the command's status if it is one, and whether any is left.
fn reap(command: Pid, last_status: &mut c_int) -> (Option<c_int>, bool) {
    let mut of_command = None;
    loop {
        match wait(WaitOptions::NOHANG) {
            Ok(Some((id, status))) => {
                *last_status = status.as_raw();
                if id == command {
                    of_command = Some(*last_status);
                }
            }
            Ok(None) => return (of_command, true),
            Err(_) => return (of_command, false),
        }
    }
}

fn has_company() -> bool {
    let mut found = false;
    for_each_charge(|_| found = true);
    found
}

/// Visits the supervisor's children and the other members of its session.
fn for_each_charge(mut visit: impl FnMut(Pid)) {
    let own = getpid().as_raw_pid();
    os::for_each_process(|process| {
        if process.id != own
            && (process.parent == own || process.session == own)
            && let Some(id) = Pid::from_raw(process.id)
        {
            visit(id);
        }
    });
}

/// If `regress` is gone, the next sleep will notice.
fn send<const N: usize>(numbers: &[c_int; N]) {
    let _ = rustix::io::write(stdin(), numbers.map(c_int::to_ne_bytes).as_flattened());
}
