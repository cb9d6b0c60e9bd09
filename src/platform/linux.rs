//! What is particular to Linux. The supervisor calls it, so nothing here allocates.

use std::io::Write;
use std::os::fd::{AsRawFd, BorrowedFd, OwnedFd, RawFd};

use nix::fcntl::{FcntlArg, OFlag, fcntl, open, openat};
use nix::sys::prctl;
use nix::sys::stat::Mode;

use super::Process;

/// What `uname` prints.
pub const SYSTEM_NAME: &str = "Linux";

pub const ADOPTS_ORPHANS: bool = true;

pub const LAST_SIGNAL: libc::c_int = 64;

pub fn become_supervisor() {
    let _ = prctl::set_child_subreaper(true);
    // Under the name `regress`, `killall -9 regress` would leave the suite to itself.
    let _ = prctl::set_name(c"suite-keeper");
}

/// Lets a loud suite write on while its output is being read.
pub fn widen_pipe(pipe: BorrowedFd) {
    let _ = fcntl(pipe, FcntlArg::F_SETPIPE_SZ(256 * 1024));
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

pub fn for_each_process(mut visit: impl FnMut(Process)) {
    let Ok(proc) = open(c"/proc", OFlag::O_RDONLY | OFlag::O_CLOEXEC, Mode::empty()) else {
        return;
    };
    // A /proc of another PID namespace lists numbers that mean other processes here.
    let mut stat = [0; 512];
    let own = read_process(&proc, "self", &mut stat);
    if own.is_none_or(|own| own.id != nix::unistd::getpid().as_raw()) {
        return;
    }
    let mut buffer = [0_u8; 8192];
    loop {
        // SAFETY: the pointer and the length describe `buffer`. `readdir` would allocate.
        let length = unsafe {
            let (start, size) = (buffer.as_mut_ptr(), buffer.len());
            libc::syscall(libc::SYS_getdents64, proc.as_raw_fd(), start, size)
        };
        let Some(mut entries @ [_, ..]) = buffer.get(..usize::try_from(length).unwrap_or(0)) else {
            return;
        };
        while let Some((name, rest)) = first_entry(entries) {
            entries = rest;
            if name.starts_with(|first: char| first.is_ascii_digit())
                && let Some(process) = read_process(&proc, name, &mut stat)
            {
                visit(process);
            }
        }
    }
}

/// The name in the first `dirent64` of `entries`, and the entries after it.
fn first_entry(entries: &[u8]) -> Option<(&str, &[u8])> {
    let length = entries.get(std::mem::offset_of!(libc::dirent64, d_reclen)..)?;
    let (entry, rest) =
        entries.split_at_checked(u16::from_ne_bytes(*length.first_chunk()?).into())?;
    let name = entry.get(std::mem::offset_of!(libc::dirent64, d_name)..)?;
    let name = std::ffi::CStr::from_bytes_until_nul(name).ok()?;
    Some((name.to_str().unwrap_or_default(), rest))
}

fn read_process<'a>(proc: &OwnedFd, id: &str, buffer: &'a mut [u8]) -> Option<Process<'a>> {
    let mut path = [0; 32];
    write!(path.as_mut_slice(), "{id}/stat").ok()?;
    let path = std::ffi::CStr::from_bytes_until_nul(&path).ok()?;
    let file = openat(
        proc,
        path,
        OFlag::O_RDONLY | OFlag::O_CLOEXEC,
        Mode::empty(),
    )
    .ok()?;
    let length = nix::unistd::read(&file, buffer).ok()?;
    parse_stat(buffer.get(..length)?)
}

/// Reads `id (name) state parent group session ...`, in which the name may hold anything.
fn parse_stat(stat: &[u8]) -> Option<Process<'_>> {
    let open = stat.iter().position(|&byte| byte == b'(')?;
    let close = stat.iter().rposition(|&byte| byte == b')')?;
    let mut fields = str::from_utf8(stat.get(close + 1..)?)
        .ok()?
        .split_ascii_whitespace();
    Some(Process {
        id: str::from_utf8(stat.get(..open)?)
            .ok()?
            .trim()
            .parse()
            .ok()?,
        parent: fields.nth(1)?.parse().ok()?,
        session: fields.nth(1)?.parse().ok()?,
        name: stat.get(open + 1..close)?,
    })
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
