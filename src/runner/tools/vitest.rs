//! Vitest.

use super::{Cure, Intent, Profile, Runner};
use crate::runner::arguments::{Arguments, first_operand, lists};
use crate::runner::{Call, Chore, Language, Selection};

#[derive(Debug)]
pub struct Vitest;

const SUBCOMMANDS: &str = "run watch dev bench list init related";

const PROFILE: Profile = Profile {
    valued: "-c --config -r --root --dir -t --testNamePattern --project --reporter --outputFile --environment --pool --mode --exclude \
        --shard --maxWorkers --minWorkers --testTimeout --hookTimeout --retry --bail --workspace --coverage.reporter --coverage.provider",
    filters: "-t --testNamePattern --project --exclude --shard --changed --typecheck.only",
    variants: "-c --config --workspace --browser --browser.name --browser.enabled",
    watch: "-w --watch --ui",
    cure: Some(Cure::Option("--run")),
    update: "-u --update",
    idle: "--merge-reports --mergeReports",
    summaries: &["{} passed", "No test files found", "skipped ("],
    ..Profile::new(Language::JavaScript, &["vitest"])
};

fn subcommand(call: &Call) -> Option<&str> {
    let word = &call.arguments()[first_operand(call.arguments(), PROFILE.valued)?];
    lists(SUBCOMMANDS, &word.text).then_some(&word.text)
}

impl Runner for Vitest {
    fn profile(&self) -> &Profile {
        &PROFILE
    }

    fn intent(&self, call: &Call, arguments: &Arguments) -> Result<Intent, Chore> {
        match subcommand(call) {
            Some("bench" | "list" | "init") => Err(Chore::Idle),
            Some("watch" | "dev") if !arguments.has("--run") => Ok(Intent::Watch),
            _ => PROFILE.intent_by_options(arguments),
        }
    }

    fn selection(&self, call: &Call, arguments: &Arguments) -> Selection {
        let mut selection = PROFILE.selection_by_options(call, arguments);
        selection
            .paths
            .retain(|path| subcommand(call).is_none_or(|word| *path != call.scope.path(word)));
        if selection.paths.is_empty() {
            selection.paths.extend(
                arguments
                    .values("--dir -r --root")
                    .map(|dir| call.scope.path(dir)),
            );
        }
        selection
    }
}
