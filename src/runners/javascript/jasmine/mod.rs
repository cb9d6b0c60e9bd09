//! Jasmine, in Node.

use std::path::Path;

use super::patterns::{FilePatterns, SettingsFile};
use super::syntax::Syntax;
use super::{hooks, names};
use crate::base::shell::Word;
use crate::base::text::escaped;
use crate::model::target::Target;
use crate::project::manifest::first_present;
use crate::runners::arguments::Arguments;
use crate::runners::name_filter::{NameFilter, Spelling};
use crate::runners::stopping::FailFast;
use crate::runners::{
    CallSelection, FileFilter, Hook, Intent, NarrowedCall, NonTestCommand, Profile, ProgramCall,
    Runner, RunnerCall,
};

#[derive(Debug)]
pub struct Jasmine;

const PROFILE: Profile = Profile {
    filters: "--filter --filter-path",
    variants: "--config",
    name_filters: "--filter --filter-path",
    by_name: NameFilter::combining("--filter", Spelling::Pattern, "--filter", "No specs found"),
    bail: Some("--fail-fast"),
    summaries: &["{} specs, ", "{} spec, ", "No specs found"],
    hooks: &[Hook::new("jasmine.cjs", include_str!("jasmine.cjs")).watching(hooks::ANY_SCRIPT)],
    events: "jasmine",
    fail_fast: Some((FailFast::by("--fail-fast"), "")),
    own_files: &["jasmine.json", "jasmine.mjs"],
    known_as: "jasmine",
    started_by: &["jasmine"],
    ..super::profile(&["jasmine", "jasmine-ts"])
};

const SETTINGS: [&str; 3] = [
    "spec/support/jasmine.mjs",
    "spec/support/jasmine.json",
    "spec/support/jasmine.js",
];

/// The glob for just `file`. Jasmine would take `NAME=value` for a variable.
fn glob(file: &Word) -> String {
    escaped(&file.text, r"\*?[]{}()").replace('=', "?")
}

impl Runner for Jasmine {
    fn profile(&self) -> &Profile {
        &PROFILE
    }

    fn intent(&self, call: &ProgramCall, arguments: &Arguments) -> Result<Intent, NonTestCommand> {
        match call.has("init examples enumerate help version -v -h") {
            true => Err(NonTestCommand::Listing),
            false => PROFILE.intent_by_options(arguments),
        }
    }

    fn selection(&self, call: &ProgramCall, arguments: &Arguments) -> CallSelection {
        let files = arguments
            .operands()
            .filter(|word| !word.expands && !word.text.contains(['=', '!']));
        CallSelection {
            paths: files.map(|word| call.scope.path(&word.text)).collect(),
            ..PROFILE.selection_by_options(call, arguments)
        }
    }

    fn file_filter<'a>(&self, call: &'a RunnerCall) -> FileFilter<'a> {
        let mut patterns = FilePatterns::default();
        if let Some((folder, globs)) = configured_files(call) {
            patterns.include(&call.path(folder), globs, "**");
        }
        patterns.into_filter(call)
    }

    /// Sources that are compiled first are not its files.
    fn takes(&self, call: &RunnerCall, target: &Target) -> bool {
        let is_typed = |file: &Path| {
            file.to_string_lossy()
                .trim_end_matches(['x', ')', '}'])
                .ends_with("ts")
        };
        let loads_types = || {
            let configured = configured_files(call)
                .into_iter()
                .flat_map(|(_, globs)| globs);
            let globs = Vec::from_iter(
                configured
                    .map(Into::into)
                    .chain(call.selection.paths.clone()),
            );
            globs.is_empty()
                || globs
                    .iter()
                    .any(|glob| is_typed(glob) || glob.to_string_lossy().contains(['{', '(']))
        };
        PROFILE.takes(call, target) && (!is_typed(&target.file) || loads_types())
    }

    fn narrow(&self, call: &RunnerCall, targets: &[&Target]) -> Vec<NarrowedCall> {
        // It reads nothing after a `--`.
        if call.command.has("--") {
            return Vec::new();
        }
        super::narrow(
            call,
            targets,
            &Syntax::PLAIN,
            names::exactly,
            |bare, batch| {
                let filter = batch.pattern.iter().map(|it| format!("--filter={it}"));
                let files = call.file_words(&batch.targets);
                let added = Word::literals(filter.chain(files.iter().map(glob)));
                [bare.words, added].concat()
            },
        )
    }
}

/// The `spec_dir` and `spec_files` of its settings, unless `call` names files.
fn configured_files(call: &RunnerCall) -> Option<(String, Vec<String>)> {
    let scope = &call.command.scope;
    let variable =
        (call.arguments.operands()).find_map(|word| word.text.strip_prefix("JASMINE_CONFIG_PATH="));
    let named = (call.arguments.value("--config").or(variable)).map(str::to_owned);
    let file = (named
        .or_else(|| scope.value("JASMINE_CONFIG_PATH"))
        .map(|name| scope.path(name)))
    .or_else(|| first_present(&scope.dir, &SETTINGS))
    .filter(|_| call.selection.paths.is_empty())?;
    let settings = SettingsFile::in_file(call, file);
    Some((
        settings.strings("spec_dir").concat(),
        settings.strings("spec_files"),
    ))
}
