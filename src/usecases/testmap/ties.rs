//! What a map ties each test file's tests to.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::schema::MappingStatus;
use super::{Granularity, TestMap, names};

/// One mapping of a test to a token.
pub struct Tie {
    /// What the test or its suite is called. Empty for a whole file.
    names: Vec<String>,
    is_suite: bool,
    pub token: String,
    /// Absolute.
    pub evidence: Vec<PathBuf>,
}

impl TestMap {
    /// The mappings by their test's file, given the `root` of the product repo.
    pub fn ties(&self, root: &Path) -> Vec<(PathBuf, Tie)> {
        let roots = self.repo_roots(root);
        let tests: HashMap<_, _> = (self.tests(root))
            .map(|(file, test)| (&test.id, (file, test)))
            .collect();
        (self.content.standing())
            .filter(|mapping| mapping.status == MappingStatus::Mapped)
            .filter_map(|mapping| {
                let (file, test) = tests.get(&mapping.test)?;
                let names = [Some(&test.identity), test.selector.as_ref()].into_iter();
                let tie = Tie {
                    names: match test.granularity {
                        Granularity::File => Vec::new(),
                        _ => names.flatten().cloned().collect(),
                    },
                    is_suite: test.granularity == Granularity::RunnerCall,
                    token: mapping.token.clone(),
                    evidence: (mapping.evidence.iter())
                        .filter_map(|found| Some(roots.get(&*found.repo)?.join(&found.file)))
                        .collect(),
                };
                Some((file.clone(), tie))
            })
            .collect()
    }
}

impl Tie {
    /// Whether it is about the test that a runner calls `name`, in the same file.
    pub fn covers(&self, name: &str) -> bool {
        let is_it = |own: &String| match self.is_suite {
            true => names::holds(name, own),
            // Maps and runners qualify a name differently, and a Go test has subtests.
            false => {
                names::last_part(own) == names::last_part(name)
                    || name
                        .strip_prefix(own)
                        .is_some_and(|rest| rest.starts_with('/'))
            }
        };
        self.names.is_empty() || self.names.iter().any(is_it)
    }
}
