//! What tracing and `--changed` ask of a map.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::schema::{MapLocation, Mapping};
use super::{Area, TestMap};
use crate::base::files;

impl TestMap {
    /// The IDs of the locations that overlap `area`, given the `root` of the product repo.
    pub fn locations_over(&self, root: &Path, area: &Area) -> Vec<String> {
        let roots = self.repo_roots(root);
        let overlaps = |location: &&MapLocation| {
            let is_over = |root: &PathBuf| {
                location
                    .paths
                    .iter()
                    .any(|path| area.overlaps(&files::real_path(&root.join(path))))
            };
            roots.get(&location.repo).is_some_and(is_over)
        };
        let over = self.content.locations.iter().filter(overlaps);
        over.map(|location| location.id.clone()).collect()
    }

    /// The files that the locations in `repo` name as their configuration.
    pub fn config_files(&self, repo: &str) -> impl Iterator<Item = &String> {
        (self.content.locations.iter())
            .filter(move |location| location.repo == repo)
            .flat_map(|location| &location.config)
    }

    /// By the ID of its test, each relationship that is not rejected.
    pub fn standing(&self) -> HashMap<&str, Vec<&Mapping>> {
        let mut standing: HashMap<_, Vec<_>> = HashMap::new();
        for mapping in self.content.standing() {
            standing.entry(&*mapping.test).or_default().push(mapping);
        }
        standing
    }
}
