//! `regress init`: writes whichever of the strategy, the inventory and the map a repo lacks.
//!
//! `draft` makes a strategy from what discovery finds, and `secrets` keeps their values out of its command.

mod draft;
mod secrets;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::repos;
use super::verdict::Stop;
use crate::base::files;
use crate::model::note::Note;
use crate::project::strategy;
use crate::usecases::inventory::{Inventory, REGISTERS};
use crate::usecases::testmap::edit::Store;
use crate::usecases::{Product, testmap};

pub struct Initialized {
    pub product: Product,
    pub files: Vec<InitFile>,
    /// Relative to the current folder.
    pub test_files: Vec<PathBuf>,
}

#[derive(Serialize)]
pub struct InitFile {
    pub path: &'static str,
    /// Else it was there, and is kept.
    pub written: bool,
}

pub fn run(cwd: &Path, note: &dyn Fn(Note)) -> Result<Initialized, Stop> {
    let repo = repos::one(cwd, None)?;
    let store = Store::lock(&repo.root)?;
    let inventory = Inventory::load(&repo.root)?;
    let mut files = Vec::new();
    let mut is_due = |path| {
        let written = !store.has(path);
        files.push(InitFile { path, written });
        written
    };
    if is_due(strategy::PATH) {
        store.write(strategy::PATH, draft::strategy(&repo, note)?.as_bytes())?;
    }
    // A strategy that cannot be used stops the call here, before anything is built on it.
    let product = Product::open(repo.root)?;
    for register in REGISTERS {
        if register.items(&inventory).next().is_none() && is_due(register.file) {
            store.write(register.file, register.template().as_bytes())?;
        }
    }
    if is_due(testmap::PATH) {
        // The list of tests is complete, but no token is assessed.
        store.update(&product, |draft| {
            draft.add_test_files(&product);
            let unassessed = product.tokens().map(|(token, _)| token).collect();
            draft.stamp(&BTreeSet::new(), &unassessed)
        })?;
    }
    let tests = testmap::test_files(&product.id, &product.root, &product.areas);
    let tests = BTreeSet::from_iter(tests.into_iter().map(|(root, file)| root.join(file)));
    Ok(Initialized {
        test_files: tests
            .iter()
            .map(|file| files::relative(file, cwd))
            .collect(),
        product,
        files,
    })
}
