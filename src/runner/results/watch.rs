//! Tells the files that a run wrote from those that were there before it.

use std::collections::BTreeMap;
use std::fs::Metadata;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use walkdir::DirEntry;

use crate::files;
use crate::glob::{self, Glob};

/// A glob for report files. A folder stands for the reports in it.
#[derive(Debug, Clone)]
pub struct ReportGlob {
    pub text: String,
    /// The folders before the first wildcard, and what must match below them.
    fixed: PathBuf,
    rest: Glob,
}

impl PartialEq for ReportGlob {
    fn eq(&self, other: &Self) -> bool {
        self.text == other.text
    }
}

impl FromStr for ReportGlob {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        if text.trim().is_empty() {
            return Err("the pattern is empty".to_owned());
        }
        let (fixed, rest) = glob::split(&files::typed_path(text));
        let rest = if rest.is_empty() {
            "**/*.{xml,tap,json}"
        } else {
            &rest
        };
        Ok(Self {
            text: text.to_owned(),
            fixed,
            rest: Glob::new(rest).map_err(|cause| format!("`{text}` is not a glob: {cause}"))?,
        })
    }
}

impl ReportGlob {
    fn files(&self, dir: &Path) -> Vec<PathBuf> {
        let literal = dir.join(files::typed_path(&self.text));
        if literal.exists() && !literal.is_dir() {
            return vec![literal];
        }
        (self.rest.walk(&dir.join(&self.fixed), usize::MAX))
            .filter(|entry| !entry.file_type().is_dir())
            .map(DirEntry::into_path)
            .collect()
    }
}

/// The files that matched a glob, from any of some folders, when a run began.
#[derive(Debug)]
pub struct Watch {
    pub glob: ReportGlob,
    dirs: Vec<PathBuf>,
    before: BTreeMap<PathBuf, Metadata>,
}

#[derive(Debug, Default)]
pub struct Matches {
    pub written: Vec<PathBuf>,
    pub stale: Vec<PathBuf>,
}

impl Watch {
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
