//! `meson test`.

mod build_folder;
mod results;

use std::io;

use self::build_folder::BuildFolder;
use super::arguments::{Argument, Arguments};
use super::program_test::{self, ChosenPrograms, name_of};
use super::stopping::FailFast;
use super::{
    CallSelection, Convention, Conventions, Invocation, NarrowedCall, Probe, Profile, ProgramCall,
    ProjectFolder, Runner, RunnerCall, SelectionArgument, Shim, TestCase,
};
use crate::base::shell::Word;
use crate::model::target::Target;
use crate::source::language::Language;

#[derive(Debug)]
pub struct Meson;

const MANIFEST: &str = "meson.build";

const PROFILE: Profile = Profile {
    valued: "-C --suite --no-suite --exclude --setup --wrapper --repeat --logbase -j --num-processes -t --timeout-multiplier \
        --test-args -k --maxfail --max-lines --slice --gdb-path",
    filters: "--suite --no-suite --exclude --slice",
    additive: "--suite",
    sharding: "--slice",
    variants: "--setup",
    watch: "--gdb -i --interactive",
    idle: "--list",
    measuring: "--benchmark",
    summaries: &["No tests defined.", "No suitable tests defined."],
    fail_fast: Some((STOP, "")),
    bail: Some("--maxfail=1"),
    takes_paths: false,
    needs_build_folder: true,
    manifests: &[MANIFEST],
    shims: &[HIDING_SHIM],
    ..Profile::new(Language::C, &["meson test"])
};

/// Meson writes its logs unasked, so this only hides the probe from the tests.
const HIDING_SHIM: Shim = Shim {
    programs: &["meson"],
    run: |mut launch| {
        launch.leave();
        launch.exec()
    },
};

const STOP: FailFast = FailFast::by("-k --maxfail");

impl Runner for Meson {
    fn profile(&self) -> &Profile {
        &PROFILE
    }

    fn conventions(&self, folder: &ProjectFolder) -> Conventions {
        let is_project = folder.text(MANIFEST)?.contains("project(");
        let declares_tests = |text: String| {
            let mut lines = text.lines().map(str::trim_start);
            lines.any(|line| line.starts_with("test(") || line.starts_with("test ("))
        };
        if !is_project || !folder.texts_of(&[MANIFEST]).any(declares_tests) {
            return Ok(Vec::new());
        }
        let command = "meson setup build && meson test -C build";
        Ok(vec![Convention::usual(
            command,
            &folder.root.join(MANIFEST),
        )])
    }

    fn selection(&self, call: &ProgramCall, arguments: &Arguments) -> CallSelection {
        // It may be started in a build folder, below the project.
        let project = (call.scope.dir.ancestors()).find(|dir| dir.join(MANIFEST).is_file());
        let mut selection = PROFILE.selection_by_options(call, arguments);
        selection.paths.extend(project.map(Into::into));
        let names = arguments.operands().map(|name| name.text.clone());
        selection
            .filters
            .extend(names.map(SelectionArgument::Operand));
        selection
    }

    fn takes(&self, _: &RunnerCall, target: &Target) -> bool {
        program_test::takes(target)
    }

    fn narrow(&self, call: &RunnerCall, targets: &[&Target]) -> Vec<NarrowedCall> {
        let (mut served, whole): (Vec<&Target>, Vec<_>) =
            targets.iter().partition(|it| name_of(it).is_some());
        let dir = call.arguments.value("-C").unwrap_or(".");
        let folder = BuildFolder::read(&call.path(dir));
        let tests = (folder.filter(BuildFolder::is_current))
            .map_or(Vec::new(), |folder| folder.in_suites_of(&call.arguments));
        let chosen = ChosenPrograms::of(&tests, &whole);
        let mut names = Vec::from_iter(served.iter().flat_map(|target| name_of(target)));
        names.extend(chosen.names);
        names.sort_unstable();
        names.dedup();
        served.extend(chosen.served);
        // From version 1.2 on a name is a glob, so no spelling of these suits every version.
        let is_plain = |name: &&str| !name.contains('[') && !name.starts_with('-');
        if served.is_empty() || !names.iter().all(is_plain) {
            return Vec::new();
        }
        let words = call.without(|argument| matches!(argument, Argument::Operand(_)));
        vec![NarrowedCall {
            widened_to: chosen.widened_to,
            ..NarrowedCall::exact(words, Word::literals(names), &served)
        }]
    }

    fn ask(&self, probe: &mut Probe) -> io::Result<()> {
        if probe.watch(self, results::LOGS, &[MANIFEST])? {
            probe.shim("meson");
        }
        Ok(())
    }

    fn read(&self, probe: &Probe) -> Vec<Invocation> {
        let written = probe.watched(self).unwrap_or_default().written;
        probe.stopped_by(&STOP, self, results::read(&written))
    }

    fn belongs_to(&self, test: &TestCase, target: &Target) -> bool {
        program_test::belongs_to(test, target)
    }
}
