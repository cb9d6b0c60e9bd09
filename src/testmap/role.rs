//! What a file is to a test run, as far as its name tells.

use std::path::Path;
use std::sync::LazyLock;

use crate::glob::Glob;
use crate::runner::Language;
use crate::words::lists;

/// Manifests, lock files and the settings of runners and compilers.
const CONFIGURATION: &str = "package.json package-lock.json npm-shrinkwrap.json pnpm-lock.yaml pnpm-workspace.yaml \
    *.lock bun.lockb bunfig.toml deno.json* tsconfig*.json jsconfig*.json *.config.* *.conf.{js,cjs,mjs,ts} \
    vitest.workspace.* .*rc .*rc.* mocha.opts .pnp.* .env .env.* pyproject.toml setup.py setup.cfg tox.ini noxfile.py \
    pytest.{ini,toml} .pytest.{ini,toml} conftest.py sitecustomize.py requirements*.txt Pipfile \
    go.mod go.sum go.work go.work.sum Cargo.toml build.rs Gemfile composer.json phpunit.xml* pom.xml *.gradle *.gradle.kts \
    {M,m,GNUm}akefile {J,j}ustfile Taskfile.*";

const TEST_FOLDERS: &str =
    "test tests __tests__ spec specs e2e testdata fixtures __fixtures__ snapshots __snapshots__";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Configuration,
    Source,
    Data,
}

impl Role {
    pub fn of(file: &Path) -> Self {
        static NAMES: LazyLock<Glob> = LazyLock::new(|| Glob::any_of(CONFIGURATION.split(' ')));
        let name = file.file_name().unwrap_or_default();
        // `app.config.test.js` tests the configuration.
        if NAMES.is_match(name) && !is_named_as_test(file) {
            Self::Configuration
        } else if Language::of(file).is_some() || has_extension(file, "vue svelte") {
            Self::Source
        } else {
            Self::Data
        }
    }
}

/// Whether a runner that can be traced takes a file of this name for tests, unless it is told otherwise.
pub fn is_named_as_test(file: &Path) -> bool {
    let stem = file.file_stem().unwrap_or_default().to_string_lossy();
    match Language::of(file) {
        Some(Language::JavaScript) => stem.ends_with(".test") || stem.ends_with(".spec"),
        Some(Language::Python) => stem.starts_with("test_") || stem.ends_with("_test"),
        Some(Language::Go) => stem.ends_with("_test"),
        _ => false,
    }
}

pub fn is_markdown(file: &Path) -> bool {
    has_extension(file, "md markdown")
}

/// `path` is relative to its repo.
pub fn is_in_test_folder(path: &Path) -> bool {
    lies_in(path, TEST_FOLDERS)
}

/// Whether one of the folders of `path` has one of the `names`, which spaces part.
pub fn lies_in(path: &Path, names: &str) -> bool {
    let mut folders = path.parent().into_iter().flatten();
    folders.any(|folder| lists(names, &folder.to_string_lossy().to_lowercase()))
}

fn has_extension(file: &Path, known: &str) -> bool {
    (file.extension()).is_some_and(|own| lists(known, &own.to_string_lossy().to_lowercase()))
}
