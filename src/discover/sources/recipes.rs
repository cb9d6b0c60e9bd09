//! Makefile targets, just recipes and Task tasks.

use super::named;
use crate::discover::Search;
use crate::error::InputError;
use crate::manifest::justfile::{self, Justfile};
use crate::manifest::taskfile::{self, Taskfile};
use crate::manifest::{first_present, makefile};
use crate::shell::quote;

pub fn propose(search: &mut Search) -> Result<(), InputError> {
    let root = search.root;
    if let Some(file) = first_present(root, makefile::FILE_NAMES) {
        let makefile = search.follower.makefile(&file, root, &[])?;
        named::propose(search, &file, makefile.targets(), |name| {
            format!("make {}", quote(name))
        })?;
    }
    if let Some(file) = first_present(root, justfile::FILE_NAMES) {
        named::propose(search, &file, Justfile::read(&file)?.names(), |name| {
            format!("just {}", quote(name))
        })?;
    }
    if let Some(file) = first_present(root, taskfile::FILE_NAMES) {
        named::propose(search, &file, Taskfile::read(&file)?.names(), |name| {
            format!("task {}", quote(name))
        })?;
    }
    Ok(())
}
