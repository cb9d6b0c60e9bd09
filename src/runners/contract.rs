//! What every test runner can be asked.

use std::io;
use std::path::Path;

use super::listing::{Indivisible, ListingCall};
use super::{CallSelection, Intent, Profile};
use crate::base::shell::Word;
use crate::model::target::{Placement, Target};
use crate::runners::arguments::Arguments;
use crate::runners::{
    Conventions, FileFilter, Invocation, NonTestCommand, Probe, ProgramCall, ProjectFolder,
    RunnerCall, Step, TestCase, summary,
};
use crate::source::language::Language;

/// A test runner. A [`Profile`] alone is one; a runner with rules of its own overrides methods.
pub trait Runner: Sync + std::fmt::Debug {
    fn profile(&self) -> &Profile;

    /// If `call` starts this runner, the number of words that come before its arguments.
    fn recognize(&self, call: &ProgramCall) -> Option<usize> {
        self.profile()
            .commands
            .iter()
            .find_map(|command| call.starts_with(command))
    }

    /// What a call is for, or what it does instead of running tests.
    fn intent(&self, _call: &ProgramCall, arguments: &Arguments) -> Result<Intent, NonTestCommand> {
        self.profile().intent_by_options(arguments)
    }

    fn selection(&self, call: &ProgramCall, arguments: &Arguments) -> CallSelection {
        self.profile().selection_by_options(call, arguments)
    }

    /// Whether the options of `call` take `file` out, although its paths hold it.
    fn switches_off(&self, _call: &RunnerCall, _file: &Path) -> bool {
        false
    }

    /// The commands by which a project in `folder` usually runs it, if the project shows that it uses it.
    fn conventions(&self, folder: &ProjectFolder) -> Conventions {
        super::javascript::convention::unscripted(self.profile(), folder)
    }

    /// What a person would type in `dir` for `words`, a line of CI, if that starts this runner and differs.
    fn outside_ci(&self, _words: &[Word], _dir: &Path) -> Option<String> {
        None
    }

    /// Whether `words`, a line of CI that runs `tree`, start this runner in a way that suits only CI's machine.
    fn needs_ci(&self, _words: &[Word], _tree: &Step) -> bool {
        false
    }

    /// Whether the project has moved on from this runner, so that `call` is left over.
    fn is_given_up(&self, _call: &RunnerCall) -> bool {
        false
    }

    fn needs_a_browser(&self, _call: &RunnerCall) -> bool {
        self.profile().end_to_end
    }

    /// Tells which of the test files under its paths `call` can be trusted to run.
    fn file_filter<'a>(&self, call: &'a RunnerCall) -> FileFilter<'a> {
        Box::new(|file| (call.is_end_to_end() && file.imports(call)) || call.reaches(file))
    }

    /// Whether its settings hold `call` to a coverage threshold.
    fn has_threshold(&self, call: &RunnerCall) -> bool {
        let settings = self.profile().threshold_settings;
        !settings.is_empty() && settings.iter().all(|setting| setting.is_set(call))
    }

    /// Whether `call` could run `target`, whatever paths it is given now.
    fn takes(&self, _call: &RunnerCall, target: &Target) -> bool {
        target.placement == Placement::Separate
            && Language::of(&target.file) == Some(self.profile().language)
    }

    /// Calls that run `targets`, which are sorted, and no others. A target that none of them holds is refused.
    fn narrow(&self, _call: &RunnerCall, _targets: &[&Target]) -> Vec<NarrowedCall> {
        Vec::new()
    }

    /// How to ask the runner what `call` would run. The call may use files in `folder`.
    fn listing(&self, _call: &RunnerCall, _folder: &Path) -> Result<ListingCall, Indivisible> {
        Err(Indivisible::Unlisted(self.profile().name()))
    }

    /// The call that loads all that `call` does, and runs no test of `files`. `None` where files share no process.
    fn leaving_out(
        &self,
        _call: &RunnerCall,
        _files: &[&Path],
    ) -> Option<Result<Vec<Word>, Indivisible>> {
        None
    }

    /// The call, changed so that it does not stop at the first failure. `None` if it would not, or cannot be told not to.
    fn going_on(&self, call: &RunnerCall) -> Option<Vec<Word>> {
        let (stop, undo) = self.profile().fail_fast.as_ref()?;
        stop.undone(call, undo)
    }

    /// The call, changed so that it stops at the first failure.
    fn bailing(&self, call: &RunnerCall) -> Option<Vec<Word>> {
        self.profile().with_bail(call)
    }

    /// The call, changed so that only those of its tests run whose name holds `text`.
    fn by_name(&self, call: &RunnerCall, text: &str) -> Option<Vec<Word>> {
        self.profile().by_name.as_ref()?.apply(call, text)
    }

    /// The call, changed so that it measures no coverage.
    fn unmeasured(&self, call: &RunnerCall) -> Option<Vec<Word>> {
        let (on, off) = self.profile().coverage?;
        Some(call.with_options(on, &[off]))
    }

    /// The call, changed so that the `failed` tests do not run and its [`Invocation::final_check`] has its say.
    fn passing_over(&self, _call: &RunnerCall, _failed: &[&TestCase]) -> Option<Vec<Word>> {
        None
    }

    /// Arranges for the runner to report its results. That must change neither what runs nor the exit status.
    fn ask(&self, probe: &mut Probe) -> io::Result<()> {
        match self.profile().events {
            "" => Ok(()),
            _ => (self.profile().install_hooks)(probe),
        }
    }

    /// One invocation for each time that the runner was started.
    fn read(&self, probe: &Probe) -> Vec<Invocation> {
        match self.profile().events {
            "" => Vec::new(),
            name => probe.events(name),
        }
    }

    /// Whether `test`, which is in the file of `target`, is one that `target` asks for.
    fn belongs_to(&self, test: &TestCase, target: &Target) -> bool {
        target.test.as_ref().is_none_or(|name| {
            [&*name.identity, name.selector_or_identity()].contains(&test.selector_or_name())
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
            .filter_map(|pattern| {
                // "0 failed" says nothing of how many ran.
                summary::count(line, pattern)
                    .filter(|count| *count > 0 || !pattern.starts_with("{} fail"))
            })
            .max()
    }
}

/// One call of a runner that selects some tests.
#[derive(Debug)]
pub struct NarrowedCall {
    /// The whole call. If it starts with the suite's own words, the rest can be appended to the user's command.
    pub words: Vec<Word>,
    pub targets: Vec<Target>,
    /// The enclosing module, package or suite that runs, where the targets alone cannot.
    pub widened_to: Option<String>,
}

impl NarrowedCall {
    /// `words` and then `added`, which run exactly `targets`.
    pub(super) fn exact(
        words: Vec<Word>,
        added: impl IntoIterator<Item = Word>,
        targets: &[&Target],
    ) -> Self {
        Self {
            words: words.into_iter().chain(added).collect(),
            targets: targets.iter().copied().cloned().collect(),
            widened_to: None,
        }
    }
}
