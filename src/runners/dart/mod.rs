//! `dart test`, and `flutter test`, which hands its tests to the same package.

mod report;
mod shim;

use std::io;
use std::path::Path;

use super::javascript::names;
use super::name_filter::{NameFilter, Spelling};
use super::results::NotedStart;
use super::stopping::FailFast;
use super::{
    Convention, Conventions, FileFilter, Invocation, NarrowedCall, Probe, Profile, ProjectFolder,
    Runner, RunnerCall,
};
use crate::base::files;
use crate::model::target::Target;
use crate::source::language::Language;

const MANIFEST: &str = "pubspec.yaml";
const SETTINGS: &str = "dart_test.yaml";

const STOP: FailFast = FailFast::by("--fail-fast");

#[derive(Debug)]
pub struct Dart {
    profile: Profile,
    is_flutter: bool,
}

const PROFILE: Profile = Profile {
    valued: "-n --name -N --plain-name -t --tags -x --exclude-tags -p --platform -c --compiler -P --preset -j --concurrency \
        --total-shards --shard-index --timeout --suite-load-timeout --coverage --coverage-path --coverage-package \
        --test-randomize-ordering-seed -r --reporter --file-reporter",
    filters: "-n --name -N --plain-name -t --tags -x --exclude-tags",
    name_filters: "-n --name -N --plain-name",
    by_name: NameFilter::combining("--plain-name", Spelling::Text, "", "No tests match"),
    sharding: "--total-shards --shard-index",
    variants: "-P --preset",
    extras: "--run-skipped",
    no_tests_status: Some(79),
    summaries: &["No tests ran.", "No tests were found."],
    fail_fast: Some((STOP, "")),
    started_by: &["dart test"],
    own_files: &[SETTINGS],
    caches: &[".dart_tool"],
    enters: |_, _| false,
    shims: &[shim::SHIM],
    ..Profile::new(
        Language::Dart,
        &[
            "dart test",
            "dart run test",
            "dart pub run test",
            "fvm dart test",
        ],
    )
};

pub const DART: Dart = Dart {
    profile: PROFILE,
    is_flutter: false,
};

pub const FLUTTER: Dart = Dart {
    profile: Profile {
        commands: &["flutter test", "fvm flutter test"],
        valued: "--name --plain-name -t --tags -x --exclude-tags --platform -P --preset -j --concurrency --total-shards \
            --shard-index --timeout --coverage-path --coverage-package --test-randomize-ordering-seed -r --reporter \
            --file-reporter -d --device-id -D --dart-define --dart-define-from-file --flavor --enable-experiment",
        update: "--update-goldens",
        started_by: &["flutter test"],
        ..PROFILE
    },
    is_flutter: true,
};

impl Runner for Dart {
    fn profile(&self) -> &Profile {
        &self.profile
    }

    fn conventions(&self, folder: &ProjectFolder) -> Conventions {
        folder.by_manifest(&[MANIFEST], |file| {
            let is_own = folder.text(MANIFEST)?.contains("sdk: flutter") == self.is_flutter;
            let command = || Convention::usual(self.profile.name(), file);
            Ok(Vec::from_iter(is_own.then(command)))
        })
    }

    /// Tests that use Flutter's engine do not load in plain Dart.
    fn is_given_up(&self, call: &RunnerCall) -> bool {
        !self.is_flutter && files::text_or_empty(&call.path(MANIFEST)).contains("flutter_test:")
    }

    fn file_filter<'a>(&self, call: &'a RunnerCall) -> FileFilter<'a> {
        let has_paths = !call.selection.paths.is_empty()
            || (!self.is_flutter && has_setting(call.dir(), "paths"));
        Box::new(move |file| has_paths || file.path.starts_with(call.path("test")))
    }

    fn narrow(&self, call: &RunnerCall, targets: &[&Target]) -> Vec<NarrowedCall> {
        let narrowed = |batch: names::Batch| {
            // A share of the chosen tests would leave some of them out.
            let words = call.without(|it| call.is_path(it) || it.is_option(PROFILE.sharding));
            let added = [batch.filter("--name"), call.file_words(&batch.targets)];
            NarrowedCall::exact(words, added.concat(), &batch.targets)
        };
        let batches = names::batches(targets, names::exactly);
        batches.into_iter().map(narrowed).collect()
    }

    fn ask(&self, probe: &mut Probe) -> io::Result<()> {
        if probe.may_start(self, &[MANIFEST]) {
            for program in shim::SHIM.programs {
                probe.shim(program);
            }
        }
        Ok(())
    }

    fn read(&self, probe: &Probe) -> Vec<Invocation> {
        let starts = NotedStart::all(probe, self.folder());
        probe.stopped_by(&STOP, self, starts.iter().map(report::read).collect())
    }
}

impl Dart {
    /// Where its starts are noted.
    fn folder(&self) -> &'static str {
        if self.is_flutter { "flutter" } else { "dart" }
    }
}

fn has_setting(dir: &Path, key: &str) -> bool {
    let settings = files::text_or_empty(&dir.join(SETTINGS));
    (settings.lines()).any(|line| line.split(':').next() == Some(key))
}
