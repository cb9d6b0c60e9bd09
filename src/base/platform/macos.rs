//! What is particular to macOS. The supervisor calls it, so only `clone_folder` and `open_files` may allocate.

use std::collections::HashSet;
use std::ffi::CString;
use std::os::fd::{AsRawFd, BorrowedFd, RawFd};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{mem, ptr};

use libc::{c_int, pid_t};
use nix::errno::Errno;
use nix::sys::signal::{SigSet, Signal};

use super::Process;

/// What `uname` prints.
pub const SYSTEM_NAME: &str = "Darwin";

/// Orphans go to launchd, so only their session still shows whose they are.
pub const ADOPTS_ORPHANS: bool = false;

/// More than `kern.maxproc` allows.
const MOST_PROCESSES: usize = 32 * 1024;

pub fn become_supervisor() {
    extern "C" fn wake(_: c_int) {}
    // SAFETY: the handler does nothing. Without one, the signal would be thrown away.
    unsafe { libc::signal(libc::SIGCHLD, wake as *const () as libc::sighandler_t) };
}

/// Wakes the supervisor when one of its children ends.
pub struct ChildBell {
    /// Every other signal.
    blocked: SigSet,
}

impl ChildBell {
    pub fn new() -> Self {
        let mut blocked = SigSet::all();
        blocked.remove(Signal::SIGCHLD);
        Self { blocked }
    }

    /// Sleeps until a child ends, `limit` is over, or `line` can be read. True in the last case.
    pub fn sleep(&self, line: Option<BorrowedFd>, limit: Option<Duration>) -> bool {
        let line = line.map(|line| line.as_raw_fd());
        let limit = limit.map(|limit| libc::timespec {
            tv_sec: limit.as_secs().cast_signed(),
            tv_nsec: limit.subsec_nanos().into(),
        });
        // SAFETY: all zeros is an empty `fd_set`, the line is stdin and so fits in it, and every
        // pointer outlives the call.
        let ready = unsafe {
            let mut readable: libc::fd_set = mem::zeroed();
            if let Some(line) = line {
                libc::FD_SET(line, &mut readable);
            }
            libc::pselect(
                line.map_or(0, |line| line + 1),
                &mut readable,
                ptr::null_mut(),
                ptr::null_mut(),
                limit.as_ref().map_or(ptr::null(), ptr::from_ref),
                self.blocked.as_ref(),
            )
        };
        line.is_some() && Errno::result(ready).map_or_else(|error| error != Errno::EINTR, |n| n > 0)
    }
}

pub fn widen_pipe(_pipe: BorrowedFd) {}

/// Always false: macOS has no call that closes a range of descriptors.
///
/// # Safety
///
/// None is needed; the signature is that of Linux.
pub unsafe fn close_from(_first: RawFd) -> bool {
    false
}

pub fn for_each_process(mut visit: impl FnMut(Process)) {
    let mut ids: [pid_t; MOST_PROCESSES] = [0; MOST_PROCESSES];
    // SAFETY: the pointer and the size describe `ids`.
    let count =
        unsafe { libc::proc_listallpids(ids.as_mut_ptr().cast(), size_of_val(&ids) as c_int) };
    for &id in ids.iter().take(usize::try_from(count).unwrap_or(0)) {
        let size = size_of::<libc::proc_bsdinfo>() as c_int;
        // SAFETY: all zeros is a valid `proc_bsdinfo`, and the pointer and the size describe it.
        let (info, filled, session) = unsafe {
            let mut info: libc::proc_bsdinfo = std::mem::zeroed();
            let filled =
                libc::proc_pidinfo(id, libc::PROC_PIDTBSDINFO, 0, (&raw mut info).cast(), size);
            (info, filled, libc::getsid(id))
        };
        if id > 0 && filled == size {
            let name = info.pbi_comm.map(i8::cast_unsigned);
            visit(Process {
                id,
                parent: info.pbi_ppid.cast_signed(),
                session,
                name: name.split(|&byte| byte == 0).next().unwrap_or_default(),
            });
        }
    }
}

/// Makes the new folder `to` a copy of `from` in one step, if the file system can.
pub fn clone_folder(from: &Path, to: &Path) -> bool {
    let [Ok(from), Ok(to)] = [from, to].map(|path| CString::new(path.as_os_str().as_bytes()))
    else {
        return false;
    };
    // SAFETY: both pointers are C strings that outlive the call.
    unsafe { libc::clonefile(from.as_ptr(), to.as_ptr(), 0) == 0 }
}

/// The files that live processes hold open, as far as this user may know.
pub fn open_files() -> HashSet<PathBuf> {
    let user = super::user_id().to_string();
    let listed = std::process::Command::new("/usr/sbin/lsof")
        .args(["-nPw", "-Fn", "-u", &user])
        .output();
    let listed = listed.map(|output| output.stdout).unwrap_or_default();
    (String::from_utf8_lossy(&listed).lines())
        .filter_map(|line| line.strip_prefix('n').map(PathBuf::from))
        .collect()
}
