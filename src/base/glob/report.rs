//! Where a run leaves its reports.

use std::path::{Path, PathBuf};
use std::str::FromStr;

use walkdir::DirEntry;

use super::{Glob, split};
use crate::base::files;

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
        let (fixed, rest) = split(&files::typed_path(text));
        let rest = if rest.is_empty() { "**/*" } else { &rest };
        Ok(Self {
            text: text.to_owned(),
            fixed,
            rest: Glob::new(rest).map_err(|cause| format!("`{text}` is not a glob: {cause}"))?,
        })
    }
}

impl ReportGlob {
    /// Whether it matches `file` only for the folder that holds it.
    pub fn takes_with_folder(&self, file: &Path) -> bool {
        let is_folder = self.fixed == files::typed_path(&self.text)
            && self.fixed.file_name() != file.file_name();
        is_folder || self.text.ends_with("/*") || self.text.ends_with("**")
    }

    pub fn files(&self, dir: &Path) -> Vec<PathBuf> {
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
