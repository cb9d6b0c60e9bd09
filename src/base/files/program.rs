//! Writing a script that is about to be run.

use std::fs::{self, File, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

/// Linux refuses to run a file that is open for writing, and a process that another thread starts
/// meanwhile holds a copy of our descriptor for a moment. The copies share its lock, so a second lock
/// waits for the last of them.
pub fn write_program(path: &Path, script: &str) -> io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    let mut file = File::create(path)?;
    file.write_all(script.as_bytes())?;
    file.set_permissions(Permissions::from_mode(0o755))?;
    // Not every file system has locks.
    if file.try_lock().is_ok() {
        drop(file);
        File::open(path)?.lock_shared()?;
    }
    Ok(())
}
