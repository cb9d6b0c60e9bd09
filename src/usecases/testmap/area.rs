//! A strategy's row by real path, which is how it meets the map.

use std::path::{Path, PathBuf};

use crate::base::files;
use crate::base::glob::Glob;
use crate::project::strategy::{Row, Strategy};

#[derive(Debug)]
pub struct Area {
    pub row: Row,
    pub location: PathBuf,
    pub run_from: PathBuf,
    test_files: Glob,
}

impl Area {
    /// One for each row of `strategy`, which is that of the repo at `root`.
    pub fn all(root: &Path, strategy: &Strategy) -> Vec<Self> {
        let rows = strategy.rows.iter().cloned();
        rows.map(|row| Self::new(root, row)).collect()
    }

    fn new(root: &Path, row: Row) -> Self {
        let patterns = row.test_files.iter().flat_map(|pattern| readings(pattern));
        Self {
            location: files::real_path(&root.join(&row.location)),
            run_from: files::real_path(&root.join(&row.run_from)),
            test_files: Glob::any_of(patterns),
            row,
        }
    }

    pub fn holds(&self, file: &Path) -> bool {
        file.starts_with(&self.location)
    }

    pub fn overlaps(&self, folder: &Path) -> bool {
        self.holds(folder) || self.location.starts_with(folder)
    }

    /// Whether `file` lies here and matches the row's `Test files`.
    pub fn has_test_file(&self, file: &Path) -> bool {
        let matches_from = |base| self.test_files.is_match(files::relative(file, base));
        self.holds(file) && (matches_from(&self.location) || matches_from(&self.run_from))
    }
}

/// What people mean by a pattern: a name alone is at any depth, and a folder stands for its files.
fn readings(pattern: &str) -> Vec<String> {
    let anchor = if pattern.contains('/') { "" } else { "**/" };
    let pattern = pattern.trim_start_matches("./").trim_end_matches('/');
    let mut readings = vec![format!("{anchor}{pattern}")];
    readings.extend((!pattern.contains('*')).then(|| format!("{pattern}/**")));
    readings
}
