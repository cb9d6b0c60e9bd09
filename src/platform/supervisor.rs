//! The small process that stands between `regress` and one command.
//!
//! It adopts the command's orphans, so every process of a run is its descendant and none of another
//! run is. It lives until they are all gone, and kills them when its line to `regress` closes,
//! whether `regress` asked for that or died.
//!
//! It is a fork that never calls exec, which saves a program start per run. Another thread may have
//! held a lock at the fork, so nothing here may allocate, lock or panic.

use std::io;
use std::os::fd::RawFd;
use std::time::{Duration, Instant};
use std::{mem, ptr};

use libc::{c_int, pid_t};
use nix::errno::Errno;
use nix::sys::signal::{SigSet, Signal, kill, killpg};
use nix::unistd::{ForkResult, Pid, fork, getpid, setpgid, setsid};

use super::os;

/// The supervisor's exit code when a process outlived KILL.
pub const SURVIVORS: c_int = 1;

/// Its exit code when the last process to end did so by a signal, or with a status other than 0.
pub const LAST_FAILED: c_int = 2;

/// How long a killed process may take to go. One of another user, or stuck in a driver, never does.
const KILL_PATIENCE: Duration = Duration::from_secs(2);

/// The supervisor keeps one descriptor: its line to `regress`.
///
/// On it, it sends numbers: the command's id; later its wait status, and 1 if it left processes behind.
const LINE: RawFd = 0;

/// Splits a freshly forked process in two. Returns only in the half that is to exec the command.
///
/// # Safety
///
/// Call it only between fork and exec: it closes descriptors that others own.
pub unsafe fn split(line: RawFd) -> io::Result<()> {
    SigSet::all().thread_set_mask()?;
    // A session of its own has no terminal, and is spared when the process group of `regress` is killed.
    setsid()?;
    os::become_supervisor();
    for signal in 1..=os::LAST_SIGNAL {
        // SAFETY: the default action runs no code of ours. A number that cannot be reset is refused.
        unsafe { libc::signal(signal, libc::SIG_DFL) };
    }
    // SAFETY: this process has one thread, and both halves make only async-signal-safe calls.
    match unsafe { fork() }? {
        ForkResult::Child => {
            setpgid(Pid::from_raw(0), Pid::from_raw(0))?;
            Ok(SigSet::empty().thread_set_mask()?)
        }
        // SAFETY: this half never returns to the owners of the descriptors, and the handler does nothing.
        ForkResult::Parent { child } => unsafe {
            libc::signal(libc::SIGCHLD, wake as *const () as libc::sighandler_t);
            libc::dup2(line, LINE);
            send(&[child.as_raw()]);
            if !os::close_from(LINE + 1) {
                for descriptor in LINE + 1..libc::getdtablesize().min(1 << 16) {
                    libc::close(descriptor);
                }
            }
            libc::_exit(supervise(child))
        },
    }
}

extern "C" fn wake(_: c_int) {}

fn supervise(command: Pid) -> c_int {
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
                let _ = killpg(command, Signal::SIGKILL);
            }
            // The children of those killed here are adopted, and killed in the next round.
            for_each_charge(|id| {
                let _ = kill(Pid::from_raw(id), Signal::SIGKILL);
            });
        }
        let look_again = killing_since.is_some() || !has_children;
        if sleep(killing_since.is_none(), look_again) {
            killing_since = Some(Instant::now());
        }
    }
}

/// Collects every child that has ended: the command's status if it is one, and whether any is left.
fn reap(command: Pid, last_status: &mut c_int) -> (Option<c_int>, bool) {
    let mut of_command = None;
    loop {
        let mut status = 0;
        // SAFETY: `status` outlives the call. nix's wrapper would lose a death by a real-time signal.
        match unsafe { libc::waitpid(-1, &mut status, libc::WNOHANG) } {
            0 => return (of_command, true),
            -1 => return (of_command, false),
            id if id == command.as_raw() => of_command = Some(status),
            _ => {}
        }
        *last_status = status;
    }
}

fn has_company() -> bool {
    let mut found = false;
    for_each_charge(|_| found = true);
    found
}

/// Visits the supervisor's children and the other members of its session.
fn for_each_charge(mut visit: impl FnMut(pid_t)) {
    let own = getpid().as_raw();
    os::for_each_process(|process| {
        if process.id != own && (process.parent == own || process.session == own) {
            visit(process.id);
        }
    });
}

/// Sleeps until a child ends, or `briefly`. True if the line, when listened to, has closed.
fn sleep(listen: bool, briefly: bool) -> bool {
    let mut blocked = SigSet::all();
    blocked.remove(Signal::SIGCHLD);
    let moment = libc::timespec {
        tv_sec: 0,
        tv_nsec: 20_000_000,
    };
    // SAFETY: all zeros is an empty `fd_set`, `LINE` fits in it, and every pointer outlives the call.
    let ready = unsafe {
        let mut readable: libc::fd_set = mem::zeroed();
        if listen {
            libc::FD_SET(LINE, &mut readable);
        }
        libc::pselect(
            LINE + 1,
            &mut readable,
            ptr::null_mut(),
            ptr::null_mut(),
            if briefly { &moment } else { ptr::null() },
            blocked.as_ref(),
        )
    };
    listen && (ready > 0 || Errno::result(ready).is_err_and(|error| error != Errno::EINTR))
}

fn send(numbers: &[c_int]) {
    // SAFETY: the pointer and the length describe `numbers`. If `regress` is gone, `sleep` will notice.
    unsafe { libc::write(LINE, numbers.as_ptr().cast(), size_of_val(numbers)) };
}
