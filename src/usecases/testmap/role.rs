//! What a file is to a test run, as far as its name tells.

use std::path::Path;
use std::sync::LazyLock;

use crate::base::glob::Glob;
use crate::base::words::lists;
use crate::runners::signs;
use crate::source::language::Language;
use crate::source::language::test_files::{self, is_named_as_test};

/// Manifests and the settings of tools, beside the lock files and runners' files that are known by name.
const CONFIGURATION: &str = "package.json pnpm-workspace.yaml *.lock bunfig.toml deno.json* tsconfig*.json jsconfig*.json \
    *.config.* *.conf.{js,cjs,mjs,ts} .*rc .*rc.* .pnp.* .env .env.* pyproject.toml setup.py setup.cfg tox.ini noxfile.py \
    conftest.py sitecustomize.py requirements*.txt Pipfile go.mod go.work go.work.sum Cargo.toml build.rs Gemfile \
    composer.json pom.xml *.gradle *.gradle.kts {M,m,GNUm}akefile {J,j}ustfile Taskfile.*";

const DATA_FOLDERS: &str = "testdata fixtures __fixtures__ snapshots __snapshots__";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Configuration,
    Source,
    Data,
}

impl Role {
    pub fn of(file: &Path) -> Self {
        static NAMES: LazyLock<Glob> = LazyLock::new(|| Glob::any_of(CONFIGURATION.split(' ')));
        let name = &*file.file_name().unwrap_or_default().to_string_lossy();
        let is_listed =
            NAMES.is_match(name) || Language::of_lock(name).is_some() || signs::is_own_file(name);
        // `app.config.test.js` tests the configuration.
        if is_listed && !is_named_as_test(file) {
            Self::Configuration
        } else if Language::of(file).is_some() || has_extension(file, "vue svelte") {
            Self::Source
        } else {
            Self::Data
        }
    }
}

/// `path` is relative to its repo.
pub fn is_in_test_folder(path: &Path) -> bool {
    lies_in(path, test_files::FOLDERS) || lies_in(path, DATA_FOLDERS)
}

/// Whether one of the folders of `path` has one of the `names`, which spaces part.
pub fn lies_in(path: &Path, names: &str) -> bool {
    let mut folders = path.parent().into_iter().flatten();
    folders.any(|folder| lists(names, &folder.to_string_lossy().to_lowercase()))
}

pub fn has_extension(file: &Path, known: &str) -> bool {
    (file.extension()).is_some_and(|own| lists(known, &own.to_string_lossy().to_lowercase()))
}
