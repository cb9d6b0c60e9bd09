//! Playwright Test.

use std::io;
use std::path::Path;

use super::names;
use super::syntax::Syntax;
use crate::base::files;
use crate::base::shell::Word;
use crate::model::target::Target;
use crate::runners::arguments::Arguments;
use crate::runners::listing::{self, Indivisible, ListingCall, SCRIPT};
use crate::runners::stopping::FailFast;
use crate::runners::{
    CallSelection, Hook, Invocation, NarrowedCall, Probe, Profile, ProgramCall, Runner, RunnerCall,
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
    let others: Vec<String> = javascript::other_scripts(dir, files)
        .iter()
        .map(|path| lowercase(path))
        .collect();
    let endings: std::collections::HashSet<&str> = others
        .iter()
        .flat_map(|path| path.match_indices('/').map(|(at, _)| &path[at..]))
        .collect();
    let pattern = |file: &&Path| {
        let ending = Path::new("/").join(files::relative(file, dir));
        Word::literal(
            &if file.starts_with(dir) && !endings.contains(&*lowercase(&ending)) {
                format!("{}$", names::literal(&ending.to_string_lossy()))
            } else {
                format!("/^{}$/", names::literal(&file.to_string_lossy()))
            },
        )
    };
    files.iter().map(pattern).collect()
}

/// The text that is matched holds the file's name and then each title, with its tags.
fn title_pattern(selector: &str) -> String {
    let titles: String = selector
        .split(" › ")
        .map(|title| format!(" {}( @\\S+)*", names::literal(title)))
        .collect();
    format!("\\.[cm]?[jt]sx?{titles}$")
}

impl Runner for Playwright {
    fn profile(&self) -> &Profile {
        &PROFILE
    }

    fn selection(&self, call: &ProgramCall, arguments: &Arguments) -> CallSelection {
        syntax_of(arguments).selection(&PROFILE, call, arguments)
    }

    fn narrow(&self, call: &RunnerCall, targets: &[&Target]) -> Vec<NarrowedCall> {
        let narrowed = |batch: names::Batch| {
            let bare = syntax_of(&call.arguments).bare(call, batch.pattern.is_some());
            let mut words = bare.words;
            let at = if bare.is_open {
                call.without(|_| true).len()
            } else {
                words.len()
            };
            words.splice(
                at..at,
                file_patterns(&call.command.scope.dir, &javascript::files(&batch.targets)),
            );
            let filter = batch
                .pattern
                .iter()
                .flat_map(|pattern| ["-g", &format!("/{pattern}/")].map(Word::literal));
            NarrowedCall::exact(words, filter, &batch.targets)
        };
        names::batches(targets, |_, name| {
            title_pattern(name.selector_or_identity())
        })
        .into_iter()
        .map(narrowed)
        .collect()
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

    fn going_on(&self, call: &RunnerCall) -> Option<Vec<Word>> {
        STOP.undone(call, "--max-failures=0")
    }

    fn passing_over(&self, call: &RunnerCall, failed: &[&TestCase]) -> Option<Vec<Word>> {
        let patterns = failed
            .iter()
            .map(|test| title_pattern(test.selector_or_name()));
        let filter = format!("/{}/", Vec::from_iter(patterns).join("|"));
        let options = ["--grep-invert", &filter, "--pass-with-no-tests"];
        (!call.arguments.has("--grep-invert")).then(|| call.with_options("", &options))
    }

    fn ask(&self, probe: &mut Probe) -> io::Result<()> {
        javascript::hooks::install(probe)
    }

    fn read(&self, probe: &Probe) -> Vec<Invocation> {
        probe.events("playwright")
    }
}
