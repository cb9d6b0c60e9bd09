//! Makefile targets, just recipes and Task tasks.

use std::path::{Path, PathBuf};

use super::named;
use crate::base::error::InputError;
use crate::base::shell::quote;
use crate::command::Follower;
use crate::discover::Search;
use crate::project::manifest::justfile::{self, Justfile};
use crate::project::manifest::taskfile::{self, Taskfile};
use crate::project::manifest::{first_present, makefile};

/// The recipes of one file.
pub struct Recipes {
    program: &'static str,
    pub file: PathBuf,
    pub names: Vec<String>,
}

impl Recipes {
    fn new<'a>(program: &'static str, file: &Path, names: impl Iterator<Item = &'a str>) -> Self {
        Self {
            program,
            file: file.to_owned(),
            names: names.map(str::to_owned).collect(),
        }
    }

    pub fn command(&self, name: &str) -> String {
        format!("{} {}", self.program, quote(name))
    }
}

pub fn all(follower: &mut Follower, root: &Path) -> Result<Vec<Recipes>, InputError> {
    let mut all = Vec::new();
    if let Some(file) = first_present(root, makefile::FILE_NAMES) {
        all.push(Recipes::new(
            "make",
            &file,
            follower.makefile(&file, root, &[])?.targets(),
        ));
    }
    if let Some(file) = first_present(root, justfile::FILE_NAMES) {
        all.push(Recipes::new("just", &file, Justfile::read(&file)?.names()));
    }
    if let Some(file) = first_present(root, taskfile::FILE_NAMES) {
        all.push(Recipes::new("task", &file, Taskfile::read(&file)?.names()));
    }
    Ok(all)
}

pub fn propose(search: &mut Search) -> Result<(), InputError> {
    for recipes in all(&mut search.follower, search.root)? {
        let names = recipes.names.iter().map(String::as_str);
        named::propose(search, &recipes.file, names, |name| recipes.command(name))?;
    }
    Ok(())
}
