//! The usual command of a runner, for a project that writes none down.

use std::path::{Path, PathBuf};

use super::TestFile;
use crate::base::error::InputError;
use crate::base::files;
use crate::base::words::lists;
use crate::project::manifest::first_present;

const DEPENDENCIES: &str = "node_modules subprojects third_party vendor";

/// A project's folder, and its test files in one runner's language.
pub struct ProjectFolder<'a> {
    pub root: &'a Path,
    pub tests: Vec<&'a TestFile>,
    /// The repo's files that are only named as tests.
    pub look_alikes: &'a [TestFile],
}

pub struct Convention {
    pub command: String,
    /// The file that shows it.
    pub file: PathBuf,
    pub basis: Basis,
}

pub enum Basis {
    /// The manifest has a script for the tests.
    Script,
    Usual,
    SecondChoice,
}

pub type Conventions = Result<Vec<Convention>, InputError>;

impl Convention {
    pub fn usual(command: impl Into<String>, file: &Path) -> Self {
        Self {
            command: command.into(),
            file: file.to_owned(),
            basis: Basis::Usual,
        }
    }

    pub fn on(self, basis: Basis) -> Self {
        Self { basis, ..self }
    }
}

impl ProjectFolder<'_> {
    /// What `read` makes of the first of `manifests` that is there. There are none for a project without tests.
    pub fn by_manifest(
        &self,
        manifests: &[&str],
        read: impl FnOnce(&Path) -> Conventions,
    ) -> Conventions {
        // Read first, so that a broken manifest is an error even where it hides the tests.
        let found = first_present(self.root, manifests)
            .map(|file| read(&file))
            .transpose()?;
        Ok(found.filter(|_| !self.tests.is_empty()).unwrap_or_default())
    }

    pub fn has(&self, name: &str) -> bool {
        self.root.join(name).exists()
    }

    pub fn text(&self, name: impl AsRef<Path>) -> Result<String, InputError> {
        Ok(files::read_text(&self.root.join(name))?.unwrap_or_default())
    }

    /// The text of each file with one of `names`, in it or below, that is not a dependency's.
    pub fn texts_of(&self, names: &[&str]) -> impl Iterator<Item = String> {
        let walk = ignore::WalkBuilder::new(self.root)
            .filter_entry(|it| !lists(DEPENDENCIES, &it.file_name().to_string_lossy()))
            .build();
        (walk.flatten())
            .filter(|entry| names.iter().any(|name| entry.file_name() == *name))
            .map(|entry| files::text_or_empty(entry.path()))
    }

    pub fn has_test(&self, ending: &str) -> bool {
        self.tests.iter().any(|test| test.ends_with(ending))
    }
}
