//! What counts as the change in one repo.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::project::Member;
use crate::project::config::Config;
use crate::source::change::Change;
use crate::usecases::testmap;

pub struct Comparison<'a> {
    pub members: &'a [Member],
    /// From a repo's name and root: the commit to compare with, or a sentence on why there is none.
    pub since: &'a dyn Fn(&str, &Path) -> Result<String, String>,
    /// Whether the call itself writes this file.
    pub is_own: &'a dyn Fn(&Path) -> bool,
}

impl Comparison<'_> {
    /// The files at `root` that differ from the commit, as absolute paths; or a sentence on why they are not known.
    pub fn changed_files(&self, name: &str, root: &Path) -> Result<BTreeSet<PathBuf>, String> {
        let ignored = Config::load(root).unwrap_or_default().ignore_changes;
        let counts = |path: &&PathBuf| {
            !ignored.as_ref().is_some_and(|globs| globs.matches(path))
                && !testmap::is_left_out(&path.to_string_lossy())
                && !(self.is_own)(&root.join(path))
        };
        let change = Change::since(root, &(self.since)(name, root)?)
            .map_err(|_| format!("git cannot list the changes of {name}."))?;
        let files = change.into_iter().filter(counts);
        Ok(files.map(|path| root.join(path)).collect())
    }
}
