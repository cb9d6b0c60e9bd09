//! What a runner's path argument stands for.

use std::path::Path;

use crate::base::glob::Glob;

pub enum PathPattern<'a> {
    Path(&'a Path),
    Glob(Glob),
    /// What is no file may be a part of a file's path.
    Part(&'a Path, String),
}

impl<'a> PathPattern<'a> {
    /// `path` is absolute. The part of it that exists is never read as a glob.
    pub fn new(path: &'a Path) -> Self {
        let Some(existing) = path
            .ancestors()
            .find(|dir| dir.exists())
            .filter(|dir| *dir != path)
        else {
            return Self::Path(path);
        };
        let rest = path
            .strip_prefix(existing)
            .unwrap_or(path)
            .to_string_lossy();
        let glob = format!("{}/{rest}", globset::escape(&existing.to_string_lossy()));
        match Glob::new(&glob) {
            Ok(glob) if rest.contains(['*', '{', '?']) => Self::Glob(glob),
            _ => Self::Part(existing, rest.into_owned()),
        }
    }

    pub fn matches(&self, file: &Path) -> bool {
        match self {
            Self::Path(path) => file.starts_with(path),
            // A shell hands a runner the folders that a glob matches, too.
            Self::Glob(glob) => file.ancestors().any(|path| glob.is_match(path)),
            Self::Part(dir, part) => file
                .strip_prefix(dir)
                .is_ok_and(|rest| rest.to_string_lossy().contains(part)),
        }
    }
}
