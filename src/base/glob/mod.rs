//! Globs from a project's files, in which `*` stays within one folder.

mod report;

use std::path::{Path, PathBuf};

use globset::{GlobBuilder, GlobSet};
pub use report::ReportGlob;
use walkdir::{DirEntry, WalkDir};

/// globset recurses into braces.
const LONGEST: usize = 2048;

#[derive(Debug, Clone)]
pub struct Glob {
    /// Always a set, because a lone matcher panics if its regex is too large.
    matcher: GlobSet,
    /// How many folders down it reaches; `None` if it has `**`.
    depth: Option<usize>,
}

impl Glob {
    /// The error says what is wrong with `pattern`.
    pub fn new(pattern: &str) -> Result<Self, String> {
        Ok(Self {
            matcher: GlobSet::new([parse(pattern)?]).map_err(|error| error.kind().to_string())?,
            depth: (!pattern.contains("**")).then(|| pattern.split('/').count()),
        })
    }

    /// Matches what one of `patterns` does. A faulty one matches nothing.
    pub fn any_of(patterns: impl Iterator<Item: AsRef<str>>) -> Self {
        let globs = patterns.flat_map(|pattern| parse(pattern.as_ref()));
        Self {
            matcher: GlobSet::new(globs).unwrap_or_default(),
            depth: None,
        }
    }

    pub fn is_match(&self, path: impl AsRef<Path>) -> bool {
        self.matcher.is_match(path)
    }

    /// What it matches below `base`, outside `.git` and `node_modules`. `**` goes `deepest` folders down.
    pub fn walk(&self, base: &Path, deepest: usize) -> impl Iterator<Item = DirEntry> {
        let is_own =
            |entry: &DirEntry| entry.file_name() != ".git" && entry.file_name() != "node_modules";
        let walk = WalkDir::new(base)
            .min_depth(1)
            .max_depth(self.depth.unwrap_or(deepest));
        (walk.into_iter().filter_entry(is_own).flatten()).filter(move |entry| {
            entry
                .path()
                .strip_prefix(base)
                .is_ok_and(|rest| self.is_match(rest))
        })
    }
}

fn parse(pattern: &str) -> Result<globset::Glob, String> {
    if pattern.len() > LONGEST {
        return Err(format!("it is longer than the limit of {LONGEST} bytes"));
    }
    let glob = GlobBuilder::new(pattern).literal_separator(true).build();
    glob.map_err(|error| error.kind().to_string())
}

/// The folders of `pattern` before its first wildcard, and the rest.
pub fn split(pattern: &Path) -> (PathBuf, String) {
    let is_fixed = |part: &&std::ffi::OsStr| !part.to_string_lossy().contains(['*', '?', '[', '{']);
    let rest: PathBuf = pattern.iter().skip_while(is_fixed).collect();
    (
        pattern.iter().take_while(is_fixed).collect(),
        rest.to_string_lossy().into_owned(),
    )
}
