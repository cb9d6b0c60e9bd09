//! A first strategy, with one row.

use std::path::{Path, PathBuf};

use super::secrets;
use crate::base::error::InputError;
use crate::base::git::Listing;
use crate::base::{files, shell};
use crate::discover;
use crate::model::note::Note;
use crate::project::Repo;
use crate::project::config::Config;
use crate::project::strategy::{self, Prerequisites, Row, template};

pub fn strategy(repo: &Repo, note: &dyn Fn(Note)) -> Result<String, InputError> {
    let root = &repo.root;
    let listing = Listing::read(root).map_err(|error| error.in_repo(root))?;
    let config = Config::load(root)?;
    let mut row = Row {
        location: PathBuf::from("."),
        repo: template::id_for(&repo.name),
        layers: Vec::new(),
        test_files: discover::test_globs(root, listing.files()),
        command: config.command.map(|command| command.trim().to_owned()),
        run_from: files::normalize(&config.dir.unwrap_or_default()),
        prerequisites: Prerequisites::default(),
    };
    if row.command.is_none() {
        discover_command(root, &mut row, note)?;
    }
    secrets::leave_out(&mut row, note);
    // The plugin that shares the format wants the first row to run from the root. A `scoped_command` needs its folder.
    if row.run_from != row.location && config.scoped_command.is_none() {
        let folder = std::mem::replace(&mut row.run_from, row.location.clone());
        row.command = row.command.map(|command| in_folder(&folder, &command));
    }
    if row.command.is_some() || !row.test_files.is_empty() {
        row.layers.push("Unit".to_owned());
    }
    template::render(&row).ok_or_else(|| {
        let cause = "the folder or the test files that were found cannot be put in a table";
        InputError::new(&root.join(strategy::PATH), cause, "Write it by hand.")
    })
}

fn in_folder(folder: &Path, command: &str) -> String {
    let cd = shell::cd(folder);
    match shell::is_plain_command(command) {
        true => format!("{cd} && {command}"),
        // `&&` would guard only its start, and a comment would swallow a closing bracket.
        false => format!("{cd} || exit; {command}"),
    }
}

fn discover_command(root: &Path, row: &mut Row, note: &dyn Fn(Note)) -> Result<(), InputError> {
    let discovery = discover::discover(&files::normalize(&root.join(&row.run_from)))?;
    let note = |text: String| note(Note::new(text));
    for found in &discovery.suggestions {
        let dir = files::relative(&found.dir, root);
        note(format!(
            "`{}` in {} may deserve a row in the strategy.",
            found.command,
            dir.display()
        ));
    }
    for suite in &discovery.left_out {
        note(format!(
            "Left out of the command: {suite}. It may deserve a row in the strategy."
        ));
    }
    if let Some(found) = discovery.chosen {
        row.command = Some(found.command);
        row.run_from = files::relative(&found.dir, root);
        // Their values have no place in a file, so the environment must bring them.
        row.prerequisites.env_vars = found.secrets.into_keys().collect();
    }
    Ok(())
}
