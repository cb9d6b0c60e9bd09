//! What is particular to Linux. The supervisor calls it, so only `clone_folder` and `open_files` may allocate.

use std::collections::HashSet;
use std::io::Write;
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd, RawFd};
use std::path::{Path, PathBuf};
use std::time::Duration;

use nix::sys::signal::{SigSet, Signal};
use nix::sys::signalfd::{SfdFlags, SignalFd};
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::fs::{Mode, OFlags, RawDir, open, openat};
use rustix::io::read;
use rustix::process::{getpid, set_child_subreaper};

use super::Process;

/// What `uname` prints.
pub const SYSTEM_NAME: &str = "Linux";

pub const ADOPTS_ORPHANS: bool = true;

pub fn become_supervisor() {
    let _ = set_child_subreaper(Some(getpid()));
    // Under the name `regress`, `killall -9 regress` would leave the suite to itself.
    let _ = rustix::thread::set_name(c"suite-keeper");
}

/// Wakes the supervisor when one of its children ends.
pub struct ChildBell(Option<SignalFd>);

impl ChildBell {
    /// Without a bell, this is how often to look.
    const PATROL: Duration = Duration::from_millis(20);

    pub fn new() -> Self {
        Self(SignalFd::with_flags(&SigSet::from(Signal::SIGCHLD), SfdFlags::SFD_NONBLOCK).ok())
    }

    /// Sleeps until a child ends, `limit` is over, or `line` can be read. True in the last case.
    pub fn sleep(&self, line: Option<BorrowedFd>, limit: Option<Duration>) -> bool {
        let bell = self.0.as_ref().map(AsFd::as_fd);
        let limit = limit.or(bell.is_none().then_some(Self::PATROL));
        let limit = limit.and_then(|limit| Timespec::try_from(limit).ok());
        let watch = |source| PollFd::from_borrowed_fd(source, PollFlags::IN);
        let mut watched = match (line, bell) {
            (Some(line), Some(bell)) => [watch(line), watch(bell)],
            (Some(only), None) | (None, Some(only)) => [watch(only), watch(only)],
            (None, None) => return poll(&mut [], limit.as_ref()).is_ok_and(|ready| ready > 0),
        };
        let _ = poll(&mut watched, limit.as_ref());
        if let Some(bell) = bell {
            let _ = read(bell, &mut [0; size_of::<libc::signalfd_siginfo>()]);
        }
        line.is_some() && !watched[0].revents().is_empty()
    }
}

/// Lets a loud suite write on while its output is being read.
pub fn widen_pipe(pipe: BorrowedFd) {
    let _ = rustix::pipe::fcntl_setpipe_size(pipe, 256 * 1024);
}

/// Closes every descriptor from `first` up. False if the system has no call for that.
///
/// # Safety
///
/// Their owners must never use them again.
pub unsafe fn close_from(first: RawFd) -> bool {
    // SAFETY: the call takes no pointer, and the caller answers for the descriptors.
    unsafe { libc::syscall(libc::SYS_close_range, first, libc::c_uint::MAX, 0) == 0 }
}

const READING: OFlags = OFlags::RDONLY.union(OFlags::CLOEXEC);

pub fn for_each_process(mut visit: impl FnMut(Process)) {
    let Ok(proc) = open(c"/proc", READING, Mode::empty()) else {
        return;
    };
    // A /proc of another PID namespace lists numbers that mean other processes here.
    let mut stat = [0; 512];
    let own = read_process(&proc, "self", &mut stat);
    if own.is_none_or(|own| own.id != getpid().as_raw_pid()) {
        return;
    }
    let mut buffer = [MaybeUninit::uninit(); 8192];
    let mut entries = RawDir::new(&proc, &mut buffer);
    while let Some(Ok(entry)) = entries.next() {
        if let Ok(name) = entry.file_name().to_str()
            && name.starts_with(|first: char| first.is_ascii_digit())
            && let Some(process) = read_process(&proc, name, &mut stat)
        {
            visit(process);
        }
    }
}

fn read_process<'a>(proc: &OwnedFd, id: &str, buffer: &'a mut [u8]) -> Option<Process<'a>> {
    let mut path = [0; 32];
    write!(path.as_mut_slice(), "{id}/stat").ok()?;
    let path = std::ffi::CStr::from_bytes_until_nul(&path).ok()?;
    let file = openat(proc, path, READING, Mode::empty()).ok()?;
    let length = read(&file, &mut *buffer).ok()?;
    parse_stat(buffer.get(..length)?)
}

/// Reads `id (name) state parent group session ...`, in which the name may hold anything.
fn parse_stat(stat: &[u8]) -> Option<Process<'_>> {
    let open = stat.iter().position(|&byte| byte == b'(')?;
    let close = stat.iter().rposition(|&byte| byte == b')')?;
    let text = |part| str::from_utf8(part).ok();
    let mut fields = text(stat.get(close + 1..)?)?.split_ascii_whitespace();
    Some(Process {
        id: text(stat.get(..open)?)?.trim().parse().ok()?,
        parent: fields.nth(1)?.parse().ok()?,
        session: fields.nth(1)?.parse().ok()?,
        name: stat.get(open + 1..close)?,
    })
}

/// Always false: Linux clones only single files, which `fs::copy` does by itself.
pub fn clone_folder(_from: &Path, _to: &Path) -> bool {
    false
}

/// The files that live processes hold open, as far as this user may know.
pub fn open_files() -> HashSet<PathBuf> {
    let entries = |folder: PathBuf| {
        let found = folder.read_dir().into_iter().flatten().flatten();
        found.map(|entry| entry.path())
    };
    entries("/proc".into())
        .flat_map(|process| entries(process.join("fd")))
        .filter_map(|descriptor| descriptor.read_link().ok())
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_cannot_pose_as_other_fields() {
        let process = parse_stat(b"41 (a) S 1 1 1 (\xFF) R 40 39 38 0 -1").unwrap();
        assert_eq!((process.id, process.parent, process.session), (41, 40, 38));
        assert_eq!(process.name, b"a) S 1 1 1 (\xFF");
    }
}
