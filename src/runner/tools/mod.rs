//! One file per test runner, all behind [`Runner`].

mod bats;
mod bun;
pub mod by_name;
mod cargo;
pub mod coverage;
mod deno;
mod doctest;
pub mod go;
mod gradle;
mod javascript;
mod jest;
mod jvm;
pub mod listing;
mod maven;
mod mocha;
mod nextest;
mod node;
mod others;
mod phpunit;
mod playwright;
pub mod pytest;
mod python;
mod rspec;
mod setting;
pub mod stopping;
mod tox;
mod unittest;
mod vitest;

use std::io;
use std::path::{Path, PathBuf};

use self::listing::{Indivisible, Listing};
use super::arguments::{Argument, Arguments};
use super::{
    Call, Chore, Invocation, Kind, Language, Placement, Probe, Suite, Target, TestCase, summary,
};
use crate::shell::Word;

pub const RUNNERS: &[&dyn Runner] = &[
    &node::Node,
    &jest::JEST,
    &jest::REACT_SCRIPTS,
    &vitest::Vitest,
    &mocha::Mocha,
    &playwright::Playwright,
    &bun::Bun,
    &deno::Deno,
    &pytest::Pytest,
    &unittest::Unittest,
    &doctest::Doctest,
    &tox::Tox,
    &tox::Nox,
    &nextest::Nextest,
    &cargo::Cargo,
    &go::Go,
    &rspec::Rspec,
    &phpunit::Phpunit,
    &bats::Bats,
    &maven::Maven,
    &gradle::Gradle,
    &others::JAVASCRIPT,
    &others::ANGULAR,
    &others::CYPRESS,
    &unittest::Django,
    &others::Rake,
    &others::MIX,
    &others::DOTNET,
    &others::Ctest,
];

/// A test runner. A [`Profile`] alone is one; a runner with rules of its own overrides methods.
pub trait Runner: Sync + std::fmt::Debug {
    fn profile(&self) -> &Profile;

    /// If `call` starts this runner, the number of words that come before its arguments.
    fn recognize(&self, call: &Call) -> Option<usize> {
        self.profile()
            .commands
            .iter()
            .find_map(|command| call.starts_with(command))
    }

    /// What a call is for, or the chore that it is instead of a test run.
    fn intent(&self, _call: &Call, arguments: &Arguments) -> Result<Intent, Chore> {
        self.profile().intent_by_options(arguments)
    }

    fn selection(&self, call: &Call, arguments: &Arguments) -> Selection {
        self.profile().selection_by_options(call, arguments)
    }

    /// Whether `suite` could run `target`, whatever paths it is given now.
    fn takes(&self, _suite: &Suite, target: &Target) -> bool {
        target.placement == Placement::Separate
            && Language::of(&target.file) == Some(self.profile().language)
    }

    /// Calls that run `targets`, which are sorted, and no others. A target that none of them holds is refused.
    fn narrow(&self, _suite: &Suite, _targets: &[&Target]) -> Vec<Narrowed> {
        Vec::new()
    }

    /// How to ask the runner what `suite` would run. The call may use files in `folder`.
    fn listing(&self, _suite: &Suite, _folder: &Path) -> Result<Listing, Indivisible> {
        Err(Indivisible::Unlisted(self.profile().name()))
    }

    /// The call, changed so that it does not stop at the first failure. `None` if it would not, or cannot be told not to.
    fn going_on(&self, _suite: &Suite) -> Option<Vec<Word>> {
        None
    }

    /// Arranges for the runner to report its results. That must change neither what runs nor the exit status.
    fn ask(&self, _probe: &mut Probe) -> io::Result<()> {
        Ok(())
    }

    /// One invocation for each time that the runner was started.
    fn read(&self, _probe: &Probe) -> Vec<Invocation> {
        Vec::new()
    }

    /// Whether `test`, which is in the file of `target`, is one that `target` asks for.
    fn belongs_to(&self, test: &TestCase, target: &Target) -> bool {
        target.test.as_ref().is_none_or(|name| {
            [Some(&name.identity), name.selector.as_ref()]
                .contains(&Some(test.selector.as_ref().unwrap_or(&test.name)))
        })
    }

    fn is(&self, other: &dyn Runner) -> bool {
        self.profile().name() == other.profile().name()
    }

    /// How many tests ran, if `line` is a summary of this runner's.
    fn tests_run(&self, line: &str) -> Option<u64> {
        self.profile()
            .summaries
            .iter()
            .filter_map(|pattern| summary::count(line, pattern))
            .max()
    }
}

/// One call of a runner that selects some tests.
#[derive(Debug)]
pub struct Narrowed {
    /// The whole call. If it starts with the suite's own words, the rest can be appended to the user's command.
    pub words: Vec<Word>,
    pub targets: Vec<Target>,
    /// The enclosing module, package or suite that runs, where the targets alone cannot.
    pub widened_to: Option<String>,
}

impl Narrowed {
    /// `words` and then `added`, which run exactly `targets`.
    fn exact(words: Vec<Word>, added: impl IntoIterator<Item = Word>, targets: &[&Target]) -> Self {
        Self {
            words: words.into_iter().chain(added).collect(),
            targets: targets.iter().copied().cloned().collect(),
            widened_to: None,
        }
    }
}

/// What can be said about a runner in a table. Lists of options are separated by spaces.
#[derive(Debug)]
pub struct Profile {
    pub language: Language,
    pub commands: &'static [&'static str],
    /// Options that take a value.
    pub valued: &'static str,
    /// Options that leave tests out.
    pub filters: &'static str,
    /// Options that choose another set of tests, such as a configuration file.
    pub variants: &'static str,
    /// Options that bring in tests which do not run by default.
    pub extras: &'static str,
    pub watch: &'static str,
    pub cure: Option<Cure>,
    pub update: &'static str,
    /// Options with which no test runs.
    pub idle: &'static str,
    pub end_to_end: bool,
    /// It leaves the tests to another runner, as tox does.
    pub starts_others: bool,
    /// All its calls in one command are read as one invocation.
    pub reports_calls_as_one: bool,
    /// Text by which a test file shows that it is written for this runner.
    pub imports: &'static [&'static str],
    /// It provides no globals, so a file without one of `imports` is not its own.
    pub must_be_imported: bool,
    /// Summary lines: `{}` is the number of tests that ran, and a line without it says that none did.
    pub summaries: &'static [&'static str],
}

/// How a runner that would watch is made to run once.
#[derive(Debug, Clone, Copy)]
pub enum Cure {
    Option(&'static str),
    Ci,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Intent {
    Test,
    /// It watches or opens a window because it was told to.
    Watch,
    /// It is the ordinary way to run these tests, and watches unless told not to.
    WatchByDefault,
    UpdateSnapshots,
}

/// Which of the tests under its folder a call runs. The default is all of them.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Selection {
    /// Files, folders, globs or parts of names, joined to the call's folder.
    pub paths: Vec<PathBuf>,
    pub filters: Vec<String>,
    pub variants: Vec<String>,
    pub extras: Vec<String>,
    /// Projects nested in the folder are not reached.
    pub stops_at_nested_projects: bool,
    /// Files whose names end in one of these are not reached.
    pub skipped_endings: &'static [&'static str],
}

impl Profile {
    pub const fn new(language: Language, commands: &'static [&'static str]) -> Self {
        Self {
            language,
            commands,
            valued: "",
            filters: "",
            variants: "",
            extras: "",
            watch: "",
            cure: None,
            update: "",
            idle: "",
            end_to_end: false,
            starts_others: false,
            reports_calls_as_one: false,
            imports: &[],
            must_be_imported: false,
            summaries: &[],
        }
    }

    pub fn name(&self) -> &'static str {
        self.commands.first().copied().unwrap_or_default()
    }

    fn intent_by_options(&self, arguments: &Arguments) -> Result<Intent, Chore> {
        let is_cured = matches!(self.cure, Some(Cure::Option(cure)) if arguments.has(cure));
        if arguments.has(self.idle) || arguments.has("--help --version") {
            Err(Chore::Idle)
        } else if arguments.has(self.update) {
            Ok(Intent::UpdateSnapshots)
        } else if arguments.has(self.watch) && !is_cured {
            Ok(Intent::Watch)
        } else {
            Ok(Intent::Test)
        }
    }

    fn selection_by_options(&self, call: &Call, arguments: &Arguments) -> Selection {
        let given = |names| {
            arguments
                .options(names)
                .map(|(name, value)| format!("{name}={}", value.unwrap_or_default()))
                .collect()
        };
        let mut paths = Vec::new();
        let mut may_be_value = false;
        for (argument, _) in arguments.iter() {
            if let Argument::Operand(word) = argument {
                let path = call.scope.path(&word.text);
                // After an option that we do not know, only a word that looks like a path is one.
                if !word.expands
                    && (!may_be_value || word.text.contains(['*', '/']) || path.exists())
                {
                    paths.push(path);
                }
            }
            may_be_value = matches!(argument, Argument::Option { value: None, .. });
        }
        Selection {
            paths,
            filters: given(self.filters),
            variants: given(self.variants),
            extras: given(self.extras),
            ..Selection::default()
        }
    }
}

impl Runner for Profile {
    fn profile(&self) -> &Profile {
        self
    }
}

/// What `call` is, if it starts a known runner.
pub fn recognize(call: &Call) -> Option<Kind> {
    let (runner, length) = RUNNERS
        .iter()
        .find_map(|runner| Some((*runner, runner.recognize(call)?)))?;
    let arguments = call.parse(length, runner.profile().valued);
    Some(match runner.intent(call, &arguments) {
        Ok(intent) => Kind::Suite(Box::new(Suite {
            runner: Some(runner),
            call: call.clone(),
            language: Some(runner.profile().language),
            intent,
            selection: runner.selection(call, &arguments),
            arguments,
        })),
        Err(chore) => Kind::Chore(chore),
    })
}
