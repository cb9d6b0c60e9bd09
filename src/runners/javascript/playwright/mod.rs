//! Playwright Test.

use std::path::Path;

use itertools::Itertools;

use super::names;
use super::patterns::SettingsFile;
use super::syntax::Syntax;
use crate::base::files;
use crate::base::shell::Word;
use crate::model::target::{Target, TestName};
use crate::runners::arguments::Arguments;
use crate::runners::listing::{self, Indivisible, ListingCall, SCRIPT};
use crate::runners::name_filter::{NameFilter, Spelling};
use crate::runners::stopping::FailFast;
use crate::runners::{
    CallSelection, FileFilter, Hook, NarrowedCall, Profile, ProgramCall, Runner, RunnerCall,
    TestCase, javascript,
};

#[derive(Debug)]
pub struct Playwright;

const PROFILE: Profile = Profile {
    valued: "-c --config -g --grep --grep-invert --project --reporter -j --workers --retries --timeout --shard --output --trace \
        --browser --max-failures --repeat-each --global-timeout --tsconfig --test-list --test-list-invert --add-reporter \
        --update-source-method",
    filters: "-g --grep --grep-invert --project --shard --last-failed --only-changed",
    variants: "-c --config",
    watch: "--ui --debug --headed",
    update: "-u --update-snapshots",
    idle: "--list",
    end_to_end: true,
    imports: &["@playwright/test", "playwright/test"],
    summaries: &["{} passed", "{} failed"],
    additive: "--project",
    hooks: &[Hook::new("playwright.cjs", include_str!("playwright.cjs"))
        .watching(r"/(@playwright/test|playwright)/cli\.js$")],
    events: "playwright",
    fail_fast: Some((STOP, "--max-failures=0")),
    by_name: NameFilter::combining("--grep", Spelling::Pattern, "-g --grep", "No tests found"),
    bail: Some("--max-failures=1"),
    own_files: &["playwright.config."],
    unscripted: super::convention::installed("@playwright/test", "playwright test"),
    known_as: "playwright",
    name_filters: "-g --grep",
    sharding: "--shard",
    caches: &["test-results", "playwright-report"],
    ..super::profile(&["playwright test"])
};

const STOP: FailFast = FailFast {
    settings: "maxFailures",
    files: "playwright.config.",
    file_options: "-c --config",
    ..FailFast::by("-x --max-failures")
};

fn syntax_of(arguments: &Arguments) -> Syntax {
    // `--project a b` names two projects, and `--project=a b` a project and a file.
    let lists_projects = arguments
        .iter()
        .flat_map(|(_, words)| words)
        .any(|word| word == "--project");
    Syntax {
        greedy: if lists_projects { "--project" } else { "" },
        takes_value: |name| name == "--only-changed",
        rivals: "--shard --last-failed --only-changed --test-list",
    }
}

/// Playwright searches the absolute path for a regular expression, in any letter case unless it stands between slashes.
fn file_patterns(dir: &Path, files: &[&Path]) -> Vec<Word> {
    let lowercase = |path: &Path| path.to_string_lossy().to_lowercase();
    let others = javascript::other_scripts(dir, files);
    let others = others.iter().map(|path| lowercase(path)).collect_vec();
    let endings: std::collections::HashSet<&str> = others
        .iter()
        .flat_map(|path| path.match_indices('/').map(|(at, _)| &path[at..]))
        .collect();
    let pattern = |file: &&Path| {
        let ending = Path::new("/").join(files::relative(file, dir));
        if file.starts_with(dir) && !endings.contains(&*lowercase(&ending)) {
            format!("{}$", names::literal(&ending.to_string_lossy()))
        } else {
            format!("/^{}$/", names::literal(&file.to_string_lossy()))
        }
    };
    Word::literals(files.iter().map(pattern))
}

/// The text that is matched holds the file's name and then each title, with its tags.
fn title_pattern(selector: &str) -> String {
    let title = |title| format!(" {}( @\\S+)*", names::literal(title));
    let titles: String = selector.split(" › ").map(title).collect();
    format!("\\.[cm]?[jt]sx?{titles}$")
}

impl Runner for Playwright {
    fn profile(&self) -> &Profile {
        &PROFILE
    }

    fn selection(&self, call: &ProgramCall, arguments: &Arguments) -> CallSelection {
        syntax_of(arguments).selection(&PROFILE, call, arguments)
    }

    fn file_filter<'a>(&self, call: &'a RunnerCall) -> FileFilter<'a> {
        let settings = SettingsFile::of(call, "", PROFILE.own_files);
        let named = settings.strings("testDir").into_iter();
        let folders = Vec::from_iter(named.map(|it| files::normalize(&settings.dir.join(it))));
        Box::new(move |file| {
            (folders.is_empty() || folders.iter().any(|it| file.path.starts_with(it)))
                && (file.imports(call) || call.reaches(file))
        })
    }

    fn narrow(&self, call: &RunnerCall, targets: &[&Target]) -> Vec<NarrowedCall> {
        let pattern = |_: &Target, name: &TestName| title_pattern(name.selector_or_identity());
        let syntax = syntax_of(&call.arguments);
        javascript::narrow(call, targets, &syntax, pattern, |bare, batch| {
            let files = file_patterns(call.dir(), &javascript::files(&batch.targets));
            let (before, after) = match bare.is_open {
                true => bare.words.split_at(call.program_words().len()),
                false => (&bare.words[..], &[][..]),
            };
            let filter = javascript::slashed_filter("-g", batch);
            [before, &files, after, &filter].concat()
        })
    }

    fn listing(&self, call: &RunnerCall, folder: &Path) -> Result<ListingCall, Indivisible> {
        listing::refuse(
            call,
            "--shard --last-failed --only-changed --test-list --no-deps",
        )?;
        listing::refuse_operands_with(call, &[':'])?;
        let reporter = listing::naming("--reporter", folder, SCRIPT);
        let words = call.with_options("--reporter", &["--list", &reporter]);
        Ok(ListingCall::by_script(words, include_str!("list.cjs")))
    }

    fn passing_over(&self, call: &RunnerCall, failed: &[&TestCase]) -> Option<Vec<Word>> {
        let pattern = |test: &&TestCase| title_pattern(test.selector_or_name());
        let filter = format!("/{}/", failed.iter().map(pattern).join("|"));
        let options = ["--grep-invert", &filter, "--pass-with-no-tests"];
        (!call.arguments.has("--grep-invert")).then(|| call.with_options("", &options))
    }
}
