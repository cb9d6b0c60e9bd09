//! tox, which runs tests and other things in named environments.

mod config;
mod environments;
mod factors;
pub mod settings;

use std::path::Path;

use self::environments::{CHOOSING, ToxRuns};
use super::hosted::{self, Guest, pins_version, runs_tests};
use super::pytest;
use crate::base::shell::{self, Word};
use crate::model::target::Target;
use crate::project::manifest::UNKNOWN;
use crate::runners::arguments::Arguments;
use crate::runners::{
    CallSelection, Convention, Intent, Invocation, NarrowedCall, NonTestCommand, Probe, Profile,
    ProgramCall, Runner, RunnerCall, Step, TestCase, stopping,
};

#[derive(Debug)]
pub struct Tox;

const PROFILE: Profile = Profile {
    valued: "-e -m -f -c --conf --installpkg -x --override --workdir --root --result-json --hashseed",
    idle: "--notest -l -a --listenvs --showconfig --devenv",
    // As older releases of version 4 give it, for several environments.
    failure_status: Some(255),
    known_as: "tox",
    caches: &[".tox"],
    ..hosted::profile(&["tox"])
};

/// The call of tox that tests the project in `root`. `manifest` stands for settings with no file of their own.
pub fn convention(root: &Path, manifest: &Path) -> Option<Convention> {
    (settings::has_settings(root) && settings::has_plain_environment(root)).then(|| {
        let command = format!("tox -e {}", settings::environment(root));
        Convention::usual(
            command,
            settings::own_file(root).as_deref().unwrap_or(manifest),
        )
    })
}

/// Whether tox is left to the environment that CI picks for each job.
fn is_bare(words: &[Word]) -> bool {
    let mut from_tox = words.iter().skip_while(|word| *word != "tox").peekable();
    from_tox.peek().is_some()
        && !from_tox
            .any(|word| word.text.starts_with("-e") || ["-m", "-f"].contains(&word.text.as_str()))
}

impl Runner for Tox {
    fn profile(&self) -> &Profile {
        &PROFILE
    }

    fn outside_ci(&self, words: &[Word], dir: &Path) -> Option<String> {
        (is_bare(words) && settings::has_plain_environment(dir)).then(|| {
            let end = words.iter().position(|word| word == "--");
            let (own, passed_on) = words.split_at(end.unwrap_or(words.len()));
            let environment = ["-e", &settings::environment(dir)].map(Word::literal);
            shell::join(own.iter().chain(&environment).chain(passed_on))
        })
    }

    fn needs_ci(&self, words: &[Word], tree: &Step) -> bool {
        pins_version(words, "tox")
            || (is_bare(words) && !settings::has_plain_environment(&tree.scope.dir))
    }

    fn is_given_up(&self, call: &RunnerCall) -> bool {
        !call.arguments.has("-c --conf") && settings::is_given_up(call.dir())
    }

    fn intent(&self, _call: &ProgramCall, arguments: &Arguments) -> Result<Intent, NonTestCommand> {
        let named: Vec<&str> = arguments
            .values(CHOOSING)
            .flat_map(|names| names.split(','))
            .collect();
        if !named.is_empty()
            && !named
                .iter()
                .any(|name| runs_tests(name) || name.contains('$'))
        {
            return Err(NonTestCommand::Lint);
        }
        PROFILE.intent_by_options(arguments)
    }

    fn selection(&self, call: &ProgramCall, arguments: &Arguments) -> CallSelection {
        hosted::selection(call, &ToxRuns::of(call, arguments).runs)
    }

    fn narrow(&self, call: &RunnerCall, targets: &[&Target]) -> Vec<NarrowedCall> {
        let all = ToxRuns::of(&call.command, &call.arguments);
        hosted::narrow(call, &all.runs, targets, |guest, targets| {
            // tox changes the paths in its arguments for a command in another folder.
            let takes_arguments = guest.is_alone()
                && guest.later_lines().is_empty()
                && guest.call.dir() == call.dir();
            let through_tox = |narrowed: NarrowedCall| {
                let words = (guest
                    .through_arguments(&narrowed.words)
                    .filter(|_| takes_arguments))
                .or_else(|| overriding(&all, guest, &narrowed.words))?;
                Some(NarrowedCall { words, ..narrowed })
            };
            guest
                .narrowed(targets)
                .into_iter()
                .filter_map(through_tox)
                .collect()
        })
    }

    /// An environment without commands passes. Unless it is quiet, tox names each command or gives its time.
    fn read(&self, probe: &Probe) -> Vec<Invocation> {
        let is_quiet = |word: &Word| word == "--quiet" || stopping::has_letter(&word.text, 'q');
        let ran_nothing = probe.each_call_of(self, |call| !call.command.words.iter().any(is_quiet))
            && probe.output_holds(&["congratulations :)"])
            && !probe.output_holds(&["commands[", "+cmd["]);
        Vec::from_iter(ran_nothing.then(|| Invocation::of_report(Vec::new(), true, None)))
    }

    fn passing_over(&self, call: &RunnerCall, failed: &[&TestCase]) -> Option<Vec<Word>> {
        let all = ToxRuns::of(&call.command, &call.arguments);
        let section = all
            .config
            .base()
            .map(|it| &it.name)
            .or(all.sections.first())?;
        let passed = format!("{section}.pass_env+={}", pytest::OPTIONS_VARIABLE);
        hosted::passing_over(
            call,
            &all.runs,
            &call.with_options("", &["-x", &passed]),
            failed,
        )
    }
}

/// The call of tox whose commands are the preparations of `guest`, and then its runner as `words`.
fn overriding(all: &ToxRuns, guest: &Guest, words: &[Word]) -> Option<Vec<Word>> {
    let mut runs = all.runs.iter().zip(&all.sections);
    let (run, section) = runs.find(|(run, _)| std::ptr::eq(*run, guest.run))?;
    let mut lines = Vec::from_iter(guest.preparations().map(|line| shell::join(&line.words)));
    lines.push(shell::join(&guest.line_with(words)));
    let commands = format!("{section}.commands={}", lines.join("\n"));
    (!commands.contains(UNKNOWN))
        .then(|| [&run.start[..], &["-x", &commands].map(Word::literal)].concat())
}
