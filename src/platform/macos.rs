//! What is particular to macOS. The supervisor calls it, so nothing here allocates.

use std::os::fd::{BorrowedFd, RawFd};

use libc::{c_int, pid_t};

use super::Process;

/// What `uname` prints.
pub const SYSTEM_NAME: &str = "Darwin";

/// Orphans go to launchd, so only their session still shows whose they are.
pub const ADOPTS_ORPHANS: bool = false;

pub const LAST_SIGNAL: c_int = 31;

/// More than `kern.maxproc` allows.
const MOST_PROCESSES: usize = 32 * 1024;

pub fn become_supervisor() {}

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
