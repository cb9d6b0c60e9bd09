//! What counts as the change in one repo.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::base::files;
use crate::project::config::Config;
use crate::project::{Member, present};
use crate::source::change::Change;
use crate::usecases::testmap;

pub struct Comparison<'a> {
    pub members: &'a [Member],
    /// From a repo's name and root: the commit to compare with, or a sentence on why there is none.
    pub since: &'a dyn Fn(&str, &Path) -> Result<String, String>,
    /// Whether the call itself writes this file.
    pub is_own: &'a dyn Fn(&Path) -> bool,
    /// The tests will not run on the working tree, so nothing vouches for any of them.
    pub reaches_all: bool,
}

impl<'a> Comparison<'a> {
    pub(super) fn roots(&self) -> impl Iterator<Item = PathBuf> {
        present(self.members).map(|repo| repo.root.clone())
    }

    /// Tells whether a change to a path, relative to `root`, counts.
    pub fn filter(&self, root: &Path) -> impl Fn(&Path) -> bool + use<'a> {
        let ignored = Config::load(root).unwrap_or_default().ignore_changes;
        let (root, is_own) = (root.to_owned(), self.is_own);
        move |path| {
            !ignored.as_ref().is_some_and(|globs| globs.matches(path))
                && !testmap::is_left_out(&path.to_string_lossy())
                && !is_own(&root.join(path))
        }
    }

    /// The files at `root` that differ from the commit with this ID, as absolute paths; or a sentence on why they are not known.
    pub(super) fn changed_since(
        &self,
        root: &Path,
        commit: &str,
    ) -> Result<BTreeSet<PathBuf>, String> {
        let change = Change::since(root, commit)
            .map_err(|_| format!("git cannot list the changes of {}.", files::name_of(root)))?;
        let counts = self.filter(root);
        let files = change.into_iter().filter(|path| counts(path));
        Ok(files.map(|path| root.join(path)).collect())
    }
}
