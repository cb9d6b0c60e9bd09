//! The files that a runner loads for all tests.

use std::cell::OnceCell;
use std::collections::HashSet;
use std::path::Path;

use super::commands::runs_tests;
use super::kind::{ConfigKind, kind_of};
use super::settings::{self, ConfigValue};
use crate::base::files;
use crate::base::words::{lists, mentions, name_parts};
use crate::source::change::FileChange;
use crate::workflows::guard::role::PathRole;

const LOADING_KEYS: &str = "setupFiles setupFilesAfterEnv globalSetup globalTeardown testEnvironment testResultsProcessor reporters reporter \
    require file helpers preload bootstrap pytest_plugins";
const LOADING_OPTIONS: &str = "--require -r --import --preload --file --bootstrap -p";
const NAMES: &str = "setup teardown bootstrap hooks helper pest";

pub struct SetUpFiles<'a> {
    root: &'a Path,
    changes: &'a [FileChange],
    /// The paths and modules that the settings name.
    named: OnceCell<HashSet<String>>,
}

impl<'a> SetUpFiles<'a> {
    pub fn new(root: &'a Path, changes: &'a [FileChange]) -> Self {
        Self {
            root,
            changes,
            named: OnceCell::new(),
        }
    }

    /// Whether its name says so, or the settings in the repo's root or in the change do.
    pub fn has(&self, path: &Path) -> bool {
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        let folders = path.parent().unwrap_or(path).to_string_lossy();
        let is_among_tests = PathRole::of(path) == PathRole::Test;
        let says_tests = || {
            mentions(
                &stem,
                "test tests spec jest vitest mocha jasmine playwright",
            ) || stem.starts_with("global")
        };
        let is_named = name_parts(&stem)
            .last()
            .is_some_and(|last| lists(NAMES, last))
            && (is_among_tests || says_tests());
        is_named
            || lists("conftest setupTests sitecustomize", &stem)
            || folders.ends_with("spec/support")
            || kind_of(path) == Some(ConfigKind::Runner)
            || self.is_in_settings(path)
    }

    fn is_in_settings(&self, path: &Path) -> bool {
        let named = self.named.get_or_init(|| {
            let in_root = files::entries(self.root)
                .into_iter()
                .filter_map(|it| Some(it.strip_prefix(self.root).ok()?.to_owned()));
            let candidates = in_root.chain(self.changes.iter().map(|it| it.path.clone()));
            let mut named = HashSet::new();
            for file in candidates.filter(|it| kind_of(it).is_some()) {
                let [settings, _] =
                    settings::read(&file, [&files::text_or_empty(&self.root.join(&file)), ""]);
                named.extend(settings.iter().flat_map(loaded).map(|it| {
                    it.trim_start_matches("<rootDir>")
                        .trim_start_matches(['.', '/'])
                        .to_owned()
                }));
            }
            named
        });
        let (whole, bare) = (path.to_string_lossy(), path.with_extension(""));
        let bare = bare.to_string_lossy();
        let endings = |text: &str| {
            Vec::from_iter(
                text.match_indices('/')
                    .map(|(at, _)| text[at + 1..].to_owned())
                    .chain([text.to_owned()]),
            )
        };
        (endings(&whole)
            .into_iter()
            .chain([bare.to_string(), bare.replace('/', ".")]))
        .any(|it| named.contains(&it))
    }
}

fn loaded(setting: &ConfigValue) -> Vec<&str> {
    if lists(LOADING_KEYS, setting.key()) {
        return vec![&setting.value];
    }
    let words = Vec::from_iter(setting.value.split([' ', '=']));
    let options = words
        .windows(2)
        .filter(|pair| lists(LOADING_OPTIONS, pair[0]) && runs_tests(setting));
    options.map(|pair| pair[1]).collect()
}
