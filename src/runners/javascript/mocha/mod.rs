//! Mocha.

mod patterns;

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::names;
use super::program::SettingsProgram;
use super::syntax::{Syntax, spells};
use crate::base::shell::Word;
use crate::model::target::Target;
use crate::project::manifest;
use crate::runners::arguments::Arguments;
use crate::runners::listing::{self, Indivisible, ListingCall, SCRIPT};
use crate::runners::name_filter::{NameFilter, Spelling};
use crate::runners::results::faults;
use crate::runners::stopping::FailFast;
use crate::runners::{
    CallSelection, DisableWatch, FileFilter, Hook, NarrowedCall, Profile, ProgramCall, Runner,
    RunnerCall, javascript,
};

#[derive(Debug)]
pub struct Mocha;

const PROFILE: Profile = Profile {
    valued: "-r --require -R --reporter -O --reporter-option --reporter-options -t --timeout -s --slow -u --ui -g --grep -f --fgrep \
        --config --package --opts --file --ignore --exclude --extension --compilers --retries -j --jobs -n --node-option --loader \
        --import --globals --global --watch-files --watch-ignore --spec",
    filters: "-g --grep -f --fgrep --ignore --exclude",
    variants: "--config --opts",
    extras: "--recursive",
    watch: "-w --watch",
    disable_watch: Some(DisableWatch::Option("--watch=false")),
    idle: "--dry-run",
    summaries: &["{} passing", "{} failing"],
    faults: &[(r"^\[mocha\] global teardown failed", faults::TEARDOWN)],
    skipping: crate::runners::Skipping::ByHook,
    hooks: &[
        Hook::new("mocha.cjs", include_str!("mocha.cjs"))
            .watching(r"/mocha/(bin/[^/]+|lib/cli/cli\.c?js)$"),
        Hook::new("mocha-uses.cjs", include_str!("mocha-uses.cjs")).selective(),
    ],
    events: "mocha",
    fail_fast: Some((STOP, "--no-bail")),
    by_name: NameFilter::combining("--grep", Spelling::Pattern, "-g --grep", ""),
    bail: Some("--bail"),
    own_files: &[".mocharc.", "mocha.opts"],
    section: "mocha",
    known_as: "mocha",
    name_filters: "-g --grep -f --fgrep -i --invert",
    is_framework: true,
    started_by: &["mocha", "Mocha"],
    enters: super::has_same_runner,
    ..super::profile(&["mocha", "_mocha", "ts-mocha"])
};

const SWITCHES: &str = "-A --async-only -b --bail -c --color --colors -C --check-leaks --delay --diff --exit --allow-uncaught \
    --fail-zero --pass-on-failing-test-suite --fail-hook-affected-tests --forbid-only --forbid-pending --full-trace -G --growl \
    --inline-diffs -i --invert -p --parallel --posix-exit-codes --recursive -S --sort -w --watch --inspect --inspect-brk \
    --expose-gc --enable-source-maps --preserve-symlinks --throw-deprecation --paths --type-check";

const SYNTAX: Syntax = Syntax {
    // Mocha accepts options that it does not know, which are for the tests to read.
    takes_value: |name| {
        !spells(SWITCHES, name)
            && !["--no-", "--experimental-", "--trace-", "--harmony"]
                .iter()
                .any(|start| name.starts_with(start))
    },
    rivals: "--spec",
    ..Syntax::PLAIN
};

const STOP: FailFast = FailFast {
    settings: "bail --bail -b",
    files: ".mocharc. package.json test/mocha.opts",
    file_options: "--config --package --opts",
    variable: Some("MOCHA_OPTIONS"),
    options: "-b --bail",
};

const CONFIGURATIONS: &[&str] = &[
    ".mocharc.cjs",
    ".mocharc.js",
    ".mocharc.mjs",
    ".mocharc.yaml",
    ".mocharc.yml",
    ".mocharc.jsonc",
    ".mocharc.json",
];

/// Whether settings may name files, which Mocha adds to those that it is given.
fn has_configured_files(call: &RunnerCall) -> bool {
    let scope = &call.command.scope;
    let nearest = |option, names: &[&str]| match call.arguments.value(option) {
        Some(path) => Some(scope.path(path)),
        None => scope
            .dir
            .ancestors()
            .find_map(|dir| manifest::first_present(dir, names)),
    };
    // A `spec` setting, or a way to get one from another file.
    let has_spec = |settings: &Value| {
        ["spec", "_", "extends"]
            .iter()
            .any(|key| settings.get(key).is_some())
    };
    let in_program =
        |program: SettingsProgram| program.may_set("spec _ extends") || program.loads_others();
    let in_file = |file: PathBuf| match manifest::read_settings(&file) {
        Some(settings) => has_spec(&settings),
        None => in_program(SettingsProgram::read(&file)),
    };
    let package =
        nearest("--package", &["package.json"]).and_then(|it| manifest::read_json(&it).ok());
    nearest("--opts", &["test/mocha.opts"]).is_some()
        || scope.value("MOCHA_OPTIONS").is_some()
        || package.is_some_and(|package| has_spec(&package["mocha"]))
        || nearest("--config", CONFIGURATIONS).is_some_and(in_file)
}

/// A glob for every file but `files`. Mocha's globs have no escape character.
fn all_but(files: &[Word]) -> String {
    let glob = |file: &Word| -> String {
        let part = |c| match c {
            '[' | '*' | '?' | '(' => format!("[{c}]"),
            '{' | '}' | ',' | '\\' => "?".to_owned(),
            _ => c.to_string(),
        };
        file.text.chars().map(part).collect()
    };
    match &files.iter().map(glob).collect::<Vec<_>>()[..] {
        [only] => format!("!{only}"),
        several => format!("!{{{}}}", several.join(",")),
    }
}

impl Runner for Mocha {
    fn profile(&self) -> &Profile {
        &PROFILE
    }

    fn file_filter<'a>(&self, call: &'a RunnerCall) -> FileFilter<'a> {
        patterns::read(call).into_filter(call)
    }

    fn selection(&self, call: &ProgramCall, arguments: &Arguments) -> CallSelection {
        let mut selection = SYNTAX.selection(&PROFILE, call, arguments);
        selection
            .paths
            .extend(arguments.values("--spec").map(|path| call.scope.path(path)));
        selection
    }

    fn narrow(&self, call: &RunnerCall, targets: &[&Target]) -> Vec<NarrowedCall> {
        // Versions differ on whether the word after an unknown option is its value or a path.
        let given = SYNTAX.selection(&PROFILE, &call.command, &call.arguments);
        let has_doubtful_value = call.arguments.operands().count() > given.paths.len();
        javascript::narrow(call, targets, &SYNTAX, names::exactly, |bare, batch| {
            let mut files = call.file_words(&batch.targets);
            if bare.is_open || has_doubtful_value || has_configured_files(call) {
                // The settings' own spelling of a file is ignored too, or parallel mode would run it twice.
                let dotted = javascript::dotted_files(call, batch);
                files = [Word::literals(["--ignore", &all_but(&dotted)]), dotted].concat();
            }
            [bare.words, batch.filter("-g"), files].concat()
        })
    }

    fn listing(&self, call: &RunnerCall, folder: &Path) -> Result<ListingCall, Indivisible> {
        let reporter = listing::naming("--reporter", folder, SCRIPT);
        let options = ["--dry-run", "--no-parallel", &reporter];
        let words = call.with_options("-R --reporter -p --parallel", &options);
        Ok(ListingCall::by_script(words, include_str!("list.cjs")))
    }
}
