//! What counts as the change in one repo.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::base::error::InputError;
use crate::project::Member;
use crate::project::config::Config;
use crate::source::change::Change;
use crate::usecases::testmap::{self, Area, role};

pub struct Comparison<'a> {
    pub members: &'a [Member],
    /// From a repo's name and root: the commit to compare with, or a sentence on why there is none.
    pub since: &'a dyn Fn(&str, &Path) -> Result<String, String>,
    /// Whether the call itself writes this file.
    pub is_own: &'a dyn Fn(&Path) -> bool,
}

impl Comparison<'_> {
    /// The files at `root` that differ from the commit or are among `more`, less those that select nothing; or a
    /// sentence on why they are not known.
    pub fn changed_files(
        &self,
        name: &str,
        root: &Path,
        more: BTreeSet<PathBuf>,
        areas: &[Area],
    ) -> Result<Result<BTreeSet<PathBuf>, String>, InputError> {
        let ignored = Config::load(root)?.ignore_changes;
        let counts = |path: &PathBuf| {
            let file = root.join(path);
            let is_ignored = match &ignored {
                Some(globs) => globs.matches(path),
                None => {
                    role::is_markdown(path)
                        && !role::is_in_test_folder(path)
                        && !areas.iter().any(|area| is_for_tests(area, &file, root))
                }
            };
            !is_ignored && !testmap::is_left_out(&path.to_string_lossy()) && !(self.is_own)(&file)
        };
        Ok((self.since)(name, root).and_then(|commit| {
            let unknown = |_| format!("git cannot list the changes of {name}.");
            let change = Change::since(root, &commit).map_err(unknown)?;
            let files = change.into_iter().cloned().chain(more);
            Ok(files.filter(counts).collect())
        }))
    }
}

/// A location that is a whole repo or package holds its documentation too.
fn is_for_tests(area: &Area, file: &Path, root: &Path) -> bool {
    let is_test_folder = area.location != root && area.location != area.run_from;
    area.has_test_file(file) || (is_test_folder && area.holds(file))
}
