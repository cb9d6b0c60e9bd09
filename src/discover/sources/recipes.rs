//! Makefile targets, just recipes, and the tasks of Task, mise, pixi and Earthly.

use std::path::{Path, PathBuf};

use super::named;
use crate::base::error::InputError;
use crate::base::files;
use crate::base::shell::quote;
use crate::base::words::mentions;
use crate::command::Follower;
use crate::discover::Search;
use crate::discover::hosted::earthly_targets;
use crate::project::manifest::justfile::{self, Justfile};
use crate::project::manifest::taskfile::{self, Taskfile};
use crate::project::manifest::{first_present, makefile};
use crate::runners::signs;

/// The recipes of one file.
pub struct Recipes {
    pub file: PathBuf,
    pub names: Vec<String>,
    command: Box<dyn Fn(&str) -> String>,
}

impl Recipes {
    fn new<'a>(program: &'static str, file: &Path, names: impl Iterator<Item = &'a str>) -> Self {
        Self {
            file: file.to_owned(),
            names: names.map(str::to_owned).collect(),
            command: Box::new(move |name| format!("{program} {}", quote(name))),
        }
    }

    pub fn command(&self, name: &str) -> String {
        (self.command)(name)
    }
}

pub fn all(follower: &mut Follower, root: &Path) -> Result<Vec<Recipes>, InputError> {
    let mut all = Vec::new();
    if let Some(file) = first_present(root, makefile::FILE_NAMES) {
        match follower.makefile(&file, root, &[]) {
            Ok(makefile) => all.push(Recipes::new("make", &file, makefile.targets())),
            Err(error) if error.line.is_some() && !may_hide_checks(&file) => {}
            Err(error) => return Err(error),
        }
    }
    if let Some(file) = first_present(root, justfile::FILE_NAMES) {
        all.push(Recipes::new("just", &file, Justfile::read(&file)?.names()));
    }
    if let Some(file) = first_present(root, taskfile::FILE_NAMES) {
        all.push(Recipes::new("task", &file, Taskfile::read(&file)?.names()));
    }
    let mise = follower.mise_tasks(root)?;
    all.extend((mise.file.iter()).map(|file| Recipes::new("mise run", file, mise.names())));
    if let Some(pixi) = follower.pixi_workspace(root)? {
        all.push(Recipes {
            file: pixi.file.clone(),
            names: pixi.names().into_iter().map(str::to_owned).collect(),
            command: Box::new(move |name| pixi.command(name)),
        });
    }
    Ok(all)
}

/// Whether a Makefile that `make` would refuse may have a target for tests or checks.
fn may_hide_checks(makefile: &Path) -> bool {
    let text = files::text_or_empty(makefile);
    let mut words = text.split(|c: char| !c.is_alphanumeric());
    mentions(&text, named::TEST_WORDS)
        || mentions(&text, "check lint include")
        || words.any(signs::is_runner)
}

pub fn propose(search: &mut Search) -> Result<(), InputError> {
    for recipes in all(&mut search.follower, search.root)? {
        let names = recipes.names.iter().map(String::as_str);
        named::propose(search, &recipes.file, names, |name| recipes.command(name))?;
    }
    let file = search.root.join("Earthfile");
    let text = files::text_or_empty(&file);
    named::propose(search, &file, earthly_targets(&text), |name| {
        format!("earthly {}", quote(&format!("+{name}")))
    })
}
