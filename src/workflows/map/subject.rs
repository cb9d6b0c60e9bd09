//! The token and the files that `link`, `reject` and `show` are given.

use std::path::{Path, PathBuf};

use crate::base::error::InputError;
use crate::base::files;
use crate::usecases::Product;
use crate::usecases::inventory::InventoryItem;
use crate::usecases::testmap::edit::Draft;
use crate::workflows::verdict::{Stop, StopKind};

pub const SEE_LIST: &str = "`regress list` shows the tokens.";

/// A token as typed, with or without its prefix.
#[derive(Debug, Clone)]
pub struct TypedToken {
    pub prefix: Option<String>,
    /// With `UC-` or `domain-` in its usual letter case.
    pub name: String,
}

impl TypedToken {
    /// The token as the inventory spells it, and its item. `advice` goes with the stop for one that is not there.
    pub(super) fn find<'a>(
        &self,
        product: &'a Product,
        advice: &str,
    ) -> Result<(String, &'a InventoryItem), Stop> {
        let name = product.inventory.find(&self.name);
        let found = product.tokens().find(|(_, item)| Some(&*item.name) == name);
        found.ok_or_else(|| {
            let (id, closest) = (&product.id, product.inventory.closest(&self.name));
            let ending =
                closest.map_or(".".into(), |name| format!("; did you mean `{id}:{name}`?"));
            let problem = format!("`{id}:{}` is not in the inventory{ending}", self.name);
            Stop::new(StopKind::Usage, &problem).with([advice])
        })
    }
}

/// A file that was named on the command line.
pub struct TypedFile<'a> {
    typed: &'a Path,
    pub real: PathBuf,
    pub repo: String,
    /// Relative to its repo.
    pub path: String,
}

impl<'a> TypedFile<'a> {
    pub fn locate(typed: &'a Path, cwd: &Path, draft: &Draft) -> Result<Self, InputError> {
        let real = files::real_path(&cwd.join(typed));
        let (repo, path) = draft.locate(&real).ok_or_else(|| {
            let next_step = "Check the path, or add a row under `## Test Locations`.";
            InputError::new(typed, "lies in no repo of the strategy", next_step)
        })?;
        Ok(Self {
            typed,
            real,
            repo,
            path,
        })
    }

    pub fn require(&self) -> Result<(), InputError> {
        match self.real.metadata() {
            Ok(found) if found.is_file() && !self.path.contains('\\') => Ok(()),
            Ok(found) if found.is_file() => {
                Err(self.error("a map cannot hold a path with `\\`", "Rename it."))
            }
            Ok(_) => Err(self.error("is not a regular file", "Name each test file.")),
            Err(_) => Err(self.error("does not exist", "Give its path from the current folder.")),
        }
    }

    pub fn error(&self, cause: &str, next_step: &str) -> InputError {
        InputError::new(self.typed, cause, next_step)
    }
}
