//! What a file is for, by its path.

use std::path::Path;

use crate::base::words::{lists, mentions};
use crate::source::language::{Language, test_files};
use crate::source::outline::Grammar;

const MORE_TEST_FOLDERS: &str = "cypress integration_tests integration-tests unit_tests";
const DATA_FOLDERS: &str = "testdata test_data test-data __fixtures__ __mocks__";
const VENDORED: &str = "node_modules vendor third_party site-packages .venv";

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum PathRole {
    /// Code that holds tests or helps them.
    Test,
    /// The same, in a language that has no reader.
    ForeignTest,
    /// What tests work on, which may be a whole project.
    Fixture,
    /// Any other file in a test folder, such as a runner's settings.
    Support,
    /// Recorded output that tests compare with.
    Snapshot,
    Production,
}

pub fn is_vendored(path: &Path) -> bool {
    path.iter()
        .any(|part| lists(VENDORED, &part.to_string_lossy()))
}

impl PathRole {
    pub fn of(path: &Path) -> Self {
        let part = |part: Option<&std::ffi::OsStr>| {
            part.unwrap_or_default().to_string_lossy().into_owned()
        };
        let (stem, extension) = (part(path.file_stem()), part(path.extension()));
        let folders = path.parent().unwrap_or(path).to_string_lossy();
        let in_folder = |names| folders.split('/').any(|folder| lists(names, folder));
        let has_part = |names| stem.split('.').skip(1).any(|part| lists(names, part));
        let in_tests = in_folder(test_files::FOLDERS) || in_folder(MORE_TEST_FOLDERS);
        let in_data = in_folder(DATA_FOLDERS)
            || folders.contains("src/test/resources")
            || (in_tests && in_folder("fixtures fixture"));
        let language = Language::of(path);
        let is_recorded = in_folder("snapshots snapshot golden goldens expected")
            || mentions(&stem, "golden expected")
            || lists("stderr stdout expected out want", &extension);
        if is_vendored(path) {
            return Self::Production;
        }
        if lists("snap ambr golden snapshot", &extension)
            || in_folder("__snapshots__ __image_snapshots__ __file_snapshots__ tap-snapshots")
            || folders.ends_with("-snapshots")
            || has_part("approved verified golden")
            || (is_recorded && (in_tests || in_data) && language.is_none())
        {
            return Self::Snapshot;
        }
        if in_data {
            return Self::Fixture;
        }
        let is_marked = test_files::may_be_test_code(path);
        let (is_test, role) = match language {
            Some(Language::JavaScript) if extension != "coffee" => {
                (in_tests || is_marked, Self::Test)
            }
            Some(Language::Python | Language::Rust) => (in_tests || is_marked, Self::Test),
            Some(Language::Go) if is_marked => (true, Self::Test),
            Some(Language::Go) => (in_tests, Self::Support),
            None if !lists(
                "sh bash swift dart lua pl t hs clj erl zig r R jl ml nim ps1 feature",
                &extension,
            ) =>
            {
                (in_tests, Self::Support)
            }
            _ => {
                let is_among_tests = mentions(&folders, "test tests spec specs");
                match Grammar::of(path) {
                    // A package of the product may well be called `spec` or `test`.
                    Some(_) => (
                        !folders.contains("src/main/") && (is_marked || is_among_tests),
                        Self::Test,
                    ),
                    None => (is_marked || is_among_tests, Self::ForeignTest),
                }
            }
        };
        if is_test { role } else { Self::Production }
    }
}
