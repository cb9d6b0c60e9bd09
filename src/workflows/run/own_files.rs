//! The files that a call writes or is steered by. They are never part of the change under test.

use std::fs::{self, File};
use std::io;
use std::os::fd::AsFd;
use std::os::unix::fs::MetadataExt;
use std::path::{self, Path, PathBuf};

use crate::base::files;

#[derive(Clone, Default)]
pub struct OwnFiles {
    /// Files, and folders with all that they hold.
    paths: Vec<PathBuf>,
    /// Folders, each with a test for the files that count in it.
    folders: Vec<(PathBuf, IsOwn)>,
    /// The device and inode of stdout and stderr, which a shell may have pointed into the repo.
    streams: Vec<(u64, u64)>,
}

type IsOwn = fn(&Path) -> bool;

impl OwnFiles {
    pub fn new(paths: impl Iterator<Item = PathBuf>) -> Self {
        let (stdout, stderr) = (io::stdout(), io::stderr());
        let streams = [stdout.as_fd(), stderr.as_fd()]
            .map(|it| File::from(it.try_clone_to_owned()?).metadata());
        let streams = streams.iter().flatten().filter(|it| it.is_file());
        Self {
            paths: paths.filter_map(|path| real(&path)).collect(),
            folders: Vec::new(),
            streams: streams.map(|file| (file.dev(), file.ino())).collect(),
        }
    }

    /// A folder given as `.` must not swallow the change, so only files of the right kind count in it.
    pub fn with_folder(mut self, folder: Option<&Path>, is_own: IsOwn) -> Self {
        self.folders
            .extend(folder.and_then(real).map(|folder| (folder, is_own)));
        self
    }

    pub fn holds(&self, file: &Path) -> bool {
        let is_stream = || {
            fs::metadata(file).is_ok_and(|file| self.streams.contains(&(file.dev(), file.ino())))
        };
        self.paths.iter().any(|own| file.starts_with(own))
            || (self.folders.iter()).any(|(dir, is_own)| file.starts_with(dir) && is_own(file))
            || (!self.streams.is_empty() && is_stream())
    }
}

fn real(path: &Path) -> Option<PathBuf> {
    Some(files::real_path(&path::absolute(path).ok()?))
}
