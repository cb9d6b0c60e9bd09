//! What a file is for, by its path.

use std::path::Path;

use crate::runner::Language;
use crate::words::{lists, mentions};

const TEST_FOLDERS: &str =
    "test tests __tests__ spec specs e2e cypress integration_tests integration-tests unit_tests";
const DATA_FOLDERS: &str = "testdata test_data test-data __fixtures__ __mocks__";
const VENDORED: &str = "node_modules vendor third_party site-packages .venv";

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Role {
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

impl Role {
    pub fn of(path: &Path) -> Self {
        let part = |part: Option<&std::ffi::OsStr>| {
            part.unwrap_or_default().to_string_lossy().into_owned()
        };
        let (stem, extension) = (part(path.file_stem()), part(path.extension()));
        let folders = path.parent().unwrap_or(path).to_string_lossy();
        let in_folder = |names| folders.split('/').any(|folder| lists(names, folder));
        let has_part = |names| stem.split('.').skip(1).any(|part| lists(names, part));
        let in_tests = in_folder(TEST_FOLDERS);
        let in_data = in_folder(DATA_FOLDERS) || (in_tests && in_folder("fixtures fixture"));
        let language = Language::of(path);
        let is_recorded = in_folder("snapshots snapshot golden goldens expected")
            || mentions(&stem, "golden expected")
            || lists("stderr stdout expected out want", &extension);
        if in_folder(VENDORED) {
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
        let is_named = stem.starts_with("test_") || stem.ends_with("_test");
        let (is_test, role) = match language {
            Some(Language::JavaScript) if extension != "coffee" => {
                let is_marked = has_part("test tests spec cy e2e test-d e2e-spec")
                    || lists("test tests setupTests", &stem)
                    || ["_test", "-test", "_spec", "-spec"]
                        .iter()
                        .any(|end| stem.ends_with(end));
                (in_tests || is_marked, Self::Test)
            }
            Some(Language::Python) => {
                let is_marked =
                    is_named || stem.ends_with("_tests") || lists("test tests conftest", &stem);
                (in_tests || is_marked, Self::Test)
            }
            Some(Language::Go) if stem.ends_with("_test") => (true, Self::Test),
            Some(Language::Go) => (in_tests, Self::Support),
            Some(Language::Rust) => {
                let is_marked = lists("test tests", &stem)
                    || stem.ends_with("_tests")
                    || stem.ends_with("_test");
                (in_tests || is_marked, Self::Test)
            }
            None if !lists(
                "sh bash swift dart lua pl t hs clj erl zig r R jl ml nim ps1 feature",
                &extension,
            ) =>
            {
                (in_tests, Self::Support)
            }
            _ => {
                let is_marked = is_named
                    || extension == "bats"
                    || ["Test", "Tests", "Spec", "_spec", ".test"]
                        .iter()
                        .any(|end| stem.ends_with(end));
                (
                    is_marked || mentions(&folders, "test tests spec specs"),
                    Self::ForeignTest,
                )
            }
        };
        if is_test { role } else { Self::Production }
    }
}
