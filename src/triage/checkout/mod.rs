//! The repos of a call at their base commits, in a temporary folder.

use std::path::{Path, PathBuf};

use super::{Base, Execute, RepoState};
use crate::git::export;
use crate::plan::Run;
use crate::scratch::Scratch;

pub struct Checkout {
    scratch: Scratch,
    repos: Vec<RepoState>,
}

impl Checkout {
    /// An error is a sentence for the reader.
    pub fn create(repos: &[RepoState]) -> Result<Self, String> {
        let scratch = Scratch::new().map_err(|error| error.to_string())?;
        let checkout = Self {
            scratch,
            repos: repos.to_vec(),
        };
        for repo in repos {
            if let Base::At(commit) = &repo.base {
                export::export(&repo.root, commit, &checkout.moved(&repo.root))
                    .map_err(|error| error.to_string())?;
            }
        }
        Ok(checkout)
    }

    fn moved(&self, path: &Path) -> PathBuf {
        self.scratch
            .path()
            .join(path.strip_prefix("/").unwrap_or(path))
    }

    /// `run`, moved into the checkout, with its dependencies ready and nothing leading back to the working tree.
    pub fn adapt(&self, run: &Run, _execute: Execute) -> Result<Run, String> {
        let root = self.moved(&run.root);
        if let Ok(target) = run.root.join("node_modules").canonicalize() {
            let _ = std::os::unix::fs::symlink(target, root.join("node_modules"));
        }
        Ok(Run {
            root,
            cwd: self.moved(&run.cwd),
            narrowed_from: run
                .narrowed_from
                .clone()
                .map(|(command, dir)| (command, self.moved(&dir))),
            ..run.clone()
        })
    }

    /// Whether `file` of the working tree was added by the change. An ignored file was not.
    pub fn lacks_as_new(&self, file: &Path) -> bool {
        !self.moved(file).exists()
            && self.repos.iter().any(|repo| {
                file.strip_prefix(&repo.root)
                    .is_ok_and(|own| repo.has_changed(own))
            })
    }

    /// After the base run: why a failure there may be the checkout's fault. It completes "It fails at the base too, but".
    pub fn doubt(&self, _run: &Run) -> Option<String> {
        None
    }
}
