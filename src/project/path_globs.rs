//! Patterns for a repo's files, read much as `.gitignore` reads them.

use std::path::Path;
use std::str::FromStr;

use crate::base::glob::Glob;

#[derive(Debug, Clone)]
pub struct PathGlobs(pub Vec<PathGlob>);

#[derive(Debug, Clone)]
pub struct PathGlob {
    matcher: Glob,
    /// It starts with `!`.
    is_exception: bool,
}

impl PathGlobs {
    /// `path` is relative to the repo. A folder stands for its files, and the last pattern that fits decides.
    pub fn matches(&self, path: &Path) -> bool {
        let fits = |glob: &&PathGlob| {
            (path.ancestors()).any(|path| path.file_name().is_some() && glob.matcher.is_match(path))
        };
        (self.0.iter().rfind(fits)).is_some_and(|glob| !glob.is_exception)
    }
}

impl FromStr for PathGlob {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let pattern = text.trim_start_matches('!');
        // `docs/` is the repo's own folder: taking it for any `docs` could hide a change to source.
        let anchor = if pattern.contains('/') { "" } else { "**/" };
        let pattern = pattern.trim_start_matches("./").trim_matches('/');
        let matcher = Glob::new(&format!("{anchor}{pattern}"))
            .map_err(|cause| format!("`{text}` is not a glob: {cause}"))?;
        Ok(Self {
            matcher,
            is_exception: text.starts_with('!'),
        })
    }
}
