//! Whether a run at the base read a changed file of the working tree, where no overlay shows it the old one.
//!
//! A read moves a file's time of access if that lies before its time of modification, so that is arranged first.

use std::fs::{File, FileTimes};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

use crate::base::files;

pub struct ReadWatch(Vec<PathBuf>);

impl ReadWatch {
    /// `None` if the file system keeps no times of access.
    pub fn start(changed: &[PathBuf]) -> Option<Self> {
        let with_bytecode = changed
            .iter()
            .flat_map(|file| bytecode_of(file).chain([file.clone()]));
        let is_readable =
            |file: &PathBuf| file.metadata().is_ok_and(|it| it.is_file() && it.len() > 0);
        let watched = Vec::from_iter(
            with_bytecode
                .filter(is_readable)
                .filter(|it| forget_reads(it).is_ok()),
        );
        if let Some(file) = watched.first() {
            File::open(file).and_then(|mut it| it.read(&mut [0])).ok()?;
            (was_read(file) && forget_reads(file).is_ok()).then_some(())?;
        }
        Some(Self(watched))
    }

    pub fn first_read(self) -> Option<PathBuf> {
        self.0.into_iter().find(|file| was_read(file))
    }
}

fn forget_reads(file: &Path) -> io::Result<()> {
    File::open(file)?.set_times(FileTimes::new().set_accessed(UNIX_EPOCH))
}

fn was_read(file: &Path) -> bool {
    let accessed = file.metadata().and_then(|found| found.accessed());
    accessed.is_ok_and(|time| time != SystemTime::UNIX_EPOCH)
}

/// What Python reads in place of `file`.
fn bytecode_of(file: &Path) -> impl Iterator<Item = PathBuf> {
    let is_its = |name: &std::ffi::OsStr| Path::new(name).file_prefix() == file.file_stem();
    files::entries_named(&file.with_file_name("__pycache__"), is_its).into_iter()
}
