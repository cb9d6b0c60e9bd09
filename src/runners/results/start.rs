//! One start of a runner, as its shim notes it: a folder in the probe's, for the runner's report.

use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};
use std::{fs, io, process};

use super::{Probe, ShimCall};
use crate::base::files;

/// An empty file, for the time by the file system's clock.
const BEGAN: &str = "began";

const REPORT: &str = "report";

pub struct NotedStart {
    pub folder: PathBuf,
}

impl NotedStart {
    pub fn new(launch: &ShimCall, runner: &str) -> io::Result<Self> {
        let time = SystemTime::now().duration_since(UNIX_EPOCH);
        let name = format!(
            "{:020}.{}",
            time.unwrap_or_default().as_nanos(),
            process::id()
        );
        let folder = launch.path(runner).join(name);
        fs::create_dir_all(&folder)?;
        fs::write(folder.join(BEGAN), "")?;
        Ok(Self { folder })
    }

    /// Oldest first.
    pub fn all(probe: &Probe, runner: &str) -> Vec<Self> {
        let folders = files::entries(&probe.path(runner)).into_iter();
        folders.map(|folder| Self { folder }).collect()
    }

    /// Where the runner is to write its report.
    pub fn report_path(&self) -> PathBuf {
        self.folder.join(REPORT)
    }

    /// Takes for its report the one that the command itself asks for.
    pub fn adopt(&self, report: &Path) -> io::Result<()> {
        std::os::unix::fs::symlink(std::path::absolute(report)?, self.report_path())
    }

    /// Its report, unless that is missing or stale.
    pub fn report(&self) -> Option<PathBuf> {
        Some(self.report_path()).filter(|report| self.precedes(report))
    }

    /// Whether `file` has been written since.
    pub fn precedes(&self, file: &Path) -> bool {
        let times = files::modified(&self.folder.join(BEGAN)).zip(files::modified(file));
        times.is_some_and(|(began, written)| began <= written)
    }
}
