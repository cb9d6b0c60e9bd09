//! Tells the files that a run wrote from those that were there before it.

use std::collections::BTreeMap;
use std::fs::Metadata;
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;

use crate::base::glob::ReportGlob;

/// The files that matched a glob, from any of some folders, when a run began.
#[derive(Debug)]
pub struct FilesBefore {
    pub glob: ReportGlob,
    dirs: Vec<PathBuf>,
    before: BTreeMap<PathBuf, Metadata>,
}

#[derive(Debug, Default)]
pub struct Matches {
    pub written: Vec<PathBuf>,
    pub stale: Vec<PathBuf>,
}

impl FilesBefore {
    pub fn begin(glob: ReportGlob, mut dirs: Vec<PathBuf>) -> Self {
        dirs.dedup();
        let mut watch = Self {
            glob,
            dirs,
            before: BTreeMap::new(),
        };
        watch.before = watch.look();
        watch
    }

    pub fn matches(&self) -> Matches {
        let mut matches = Matches::default();
        for (file, now) in self.look() {
            if self
                .before
                .get(&file)
                .is_some_and(|before| is_untouched(before, &now))
            {
                matches.stale.push(file);
            } else {
                matches.written.push(file);
            }
        }
        matches
    }

    fn look(&self) -> BTreeMap<PathBuf, Metadata> {
        let files = self.dirs.iter().flat_map(|dir| self.glob.files(dir));
        files
            .filter_map(|file| Some((file.canonicalize().ok()?, file.metadata().ok()?)))
            .collect()
    }
}

/// A copy can keep size and modification time, but not the change time. `chmod` moves that too, and writes nothing.
fn is_untouched(before: &Metadata, now: &Metadata) -> bool {
    let content = |file: &Metadata| (file.ino(), file.len(), file.mtime(), file.mtime_nsec());
    let change = |file: &Metadata| (file.ctime(), file.ctime_nsec());
    let access = |file: &Metadata| (file.mode(), file.uid(), file.gid());
    content(before) == content(now)
        && (change(before) == change(now) || access(before) != access(now))
}
