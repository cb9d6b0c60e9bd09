//! What each system offers for copying folders, and for telling which files are in use.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

/// Makes the new folder `to` a copy of `from` in one step, if the file system can.
#[cfg(target_os = "macos")]
pub fn clone_folder(from: &Path, to: &Path) -> bool {
    use std::ffi::CString;
    use std::os::unix::ffi::OsStrExt;

    let [Ok(from), Ok(to)] = [from, to].map(|path| CString::new(path.as_os_str().as_bytes()))
    else {
        return false;
    };
    // SAFETY: both pointers are C strings that outlive the call.
    unsafe { libc::clonefile(from.as_ptr(), to.as_ptr(), 0) == 0 }
}

/// Always false: Linux clones only single files, which `fs::copy` does by itself.
#[cfg(target_os = "linux")]
pub fn clone_folder(_from: &Path, _to: &Path) -> bool {
    false
}

/// The files that live processes hold open, as far as this user may know.
#[cfg(target_os = "macos")]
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

/// The files that live processes hold open, as far as this user may know.
#[cfg(target_os = "linux")]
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
