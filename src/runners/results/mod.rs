//! Per-test results: how a run is asked for them, and what comes back.

pub mod attempts;
mod by_product;
mod ctrf;
mod dropped;
mod elements;
mod events;
pub mod faults;
mod gap;
mod jest_json;
pub mod junit;
pub mod message;
mod nunit;
mod overlap;
mod probe;
mod reports;
mod shell_glob;
mod silence;
pub mod source;
mod start;
mod tally;
pub mod tap;
#[cfg(test)]
pub mod tests;
pub mod trx;
mod watch;
mod xml;
mod xunit;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};

pub use self::dropped::{DropCause, Dropped};
pub use self::gap::{ResultGap, Stale};
pub use self::probe::{Caches, Probe, Shim, ShimCall, run_as_shim};
pub use self::start::NotedStart;
pub use self::tally::{Tally, Unlisted};
use super::lines::MeasuredFile;
use super::uses::Measurement;
use super::{Runner, Trace};
use crate::model::target::{Placement, Target, TestName};

/// What could be read about one run.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Results {
    pub invocations: Vec<Invocation>,
    /// Why results are missing. Unknown is not zero.
    pub gaps: Vec<ResultGap>,
    /// Old report files that lie beside new ones and were left out.
    pub stale: Vec<Stale>,
    /// Packages and files whose tests never ran.
    pub dropped: Vec<Dropped>,
    /// What the tests loaded and called, if that was asked for and could be measured.
    #[serde(skip)]
    pub trace: Option<Trace>,
    /// What each test used, likewise.
    #[serde(skip)]
    pub uses: Option<Arc<Measurement>>,
    /// Whether the lines ran that were asked about.
    #[serde(skip)]
    pub lines: Vec<MeasuredFile>,
}

/// What one start of one runner reported, or one report file.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Invocation {
    /// Filled in by [`Probe::read`]; `None` for a report in a common format.
    #[serde(with = "super::by_name")]
    pub runner: Option<&'static dyn Runner>,
    pub tests: Vec<TestCase>,
    /// The runner got to the end of its report.
    pub finished: bool,
    /// A test failed, and the runner is set to stop at that, so later tests or steps may not have run.
    pub cut_short: bool,
    /// What else failed the runner, or would have gone unchecked, such as a coverage threshold.
    pub other_fault: Option<String>,
    /// Without one, no failure of this start is excused.
    pub tally: Option<Tally>,
    /// The exit status that its failed tests give, where that depends on their number or on a setting.
    pub failure_status: Option<i32>,
    /// What has its say once the tests are over, where a failed test hides it, such as a `TestMain`.
    pub final_check: Option<String>,
    /// Results of an earlier run were replayed.
    pub cached: bool,
    /// A `.only` or the like kept other tests from running: where it stands, as `file` or `file:line`.
    pub focused: Option<String>,
    /// [`Probe::read`] moves them to [`Results::dropped`].
    #[serde(skip)]
    pub dropped: Vec<Dropped>,
}

#[derive(Debug, Clone, Default, Deserialize, Serialize)]
#[serde(default)]
pub struct TestCase {
    /// With the names of its groups, as the runner prints it.
    pub name: String,
    /// What [`Runner::narrow`] takes to run just this test, where that is not `name`.
    pub selector: Option<String>,
    /// The runner's project or variant, where one run has a test several times.
    pub variant: Option<String>,
    /// Absolute.
    pub file: Option<PathBuf>,
    /// Where the test is declared, counted from 1.
    pub line: Option<u32>,
    pub placement: Placement,
    pub status: Status,
    /// It is no test, but a file or package that could not be compiled or loaded, or an error outside any test.
    pub outside_tests: bool,
    #[serde(
        rename = "ms",
        deserialize_with = "events::milliseconds",
        serialize_with = "events::in_milliseconds"
    )]
    pub duration: Option<Duration>,
    /// Why it failed, or why it was skipped.
    pub message: String,
    /// The stack, or the test's output, in which frames are looked for.
    pub trace: String,
    /// Its failures after the first: of further subtests and soft assertions, or of its teardown.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub later_failures: Vec<FailureText>,
    /// Traces, screenshots and the like; absolute.
    pub artifacts: Vec<PathBuf>,
}

/// One failure of a test, in the runner's words.
#[derive(Debug, Clone, Default, PartialEq, Deserialize, Serialize)]
#[serde(default)]
pub struct FailureText {
    pub message: String,
    pub trace: String,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Pass,
    Fail,
    /// It broke outside its assertions, as its runner tells them apart.
    #[default]
    Error,
    Skip,
}

impl Results {
    pub const NONE: &Self = &Self {
        invocations: Vec::new(),
        gaps: Vec::new(),
        stale: Vec::new(),
        dropped: Vec::new(),
        trace: None,
        uses: None,
        lines: Vec::new(),
    };

    /// Of a run that `gap` left without any.
    pub fn lost(gap: ResultGap) -> Self {
        Self {
            gaps: vec![gap],
            ..Self::default()
        }
    }

    /// Whether every suite of the run reported.
    pub fn are_known(&self) -> bool {
        self.gaps.is_empty() && !self.invocations.is_empty()
    }

    /// Whether every suite finished its report.
    pub fn are_finished(&self) -> bool {
        self.are_known() && !self.is_partial()
    }

    /// Whether a runner stopped at a failure.
    pub fn are_cut_short(&self) -> bool {
        self.invocations
            .iter()
            .any(|invocation| invocation.cut_short)
    }

    pub fn are_focused(&self) -> bool {
        self.invocations
            .iter()
            .any(|invocation| invocation.focused.is_some())
    }

    pub fn has_failure(&self) -> bool {
        self.tests().any(TestCase::has_failed)
    }

    /// Whether every test is in them.
    pub fn is_whole(&self) -> bool {
        self.are_known() && !self.has_lost_tests()
    }

    /// Whether a suite that did report has left tests out.
    pub fn has_lost_tests(&self) -> bool {
        self.loss().is_some()
            || (self.invocations.iter())
                .any(|invocation| !invocation.finished || invocation.cut_short)
            || self.tests().any(|test| test.outside_tests)
    }

    /// The first gap that is not just a silent suite.
    fn loss(&self) -> Option<&ResultGap> {
        self.gaps.iter().find(|gap| !gap.is_silence())
    }

    /// What, beside its failed tests, is seen to have failed the run.
    pub fn other_fault(&self) -> Option<String> {
        (self.invocations.iter())
            .find_map(Invocation::fault_beside_tests)
            .or_else(|| self.loss().map(ResultGap::to_string))
    }

    /// Why its failed tests are not proved to be all that failed the run.
    pub fn unaccounted(&self) -> Option<String> {
        self.other_fault()
            .or_else(|| self.invocations.iter().find_map(Invocation::missing_tally))
    }

    /// Whether tests may be missing from them.
    pub fn is_partial(&self) -> bool {
        !self.gaps.is_empty() || self.invocations.iter().any(|it| !it.finished)
    }

    pub fn tests_with_invocations(&self) -> impl Iterator<Item = (&Invocation, &TestCase)> {
        let invocations = self.invocations.iter();
        invocations.flat_map(|start| start.tests.iter().map(move |test| (start, test)))
    }

    pub fn tests(&self) -> impl Iterator<Item = &TestCase> {
        self.invocations.iter().flat_map(|it| &it.tests)
    }
}

impl Invocation {
    /// A whole report, which by its own count has `total` tests, of which some `failed`. Its `errors` are no tests.
    fn of_counted(
        mut tests: Vec<TestCase>,
        [total, failed]: [usize; 2],
        errors: Vec<TestCase>,
    ) -> Result<Self, source::Flaw> {
        if total > 0 && tests.is_empty() && errors.is_empty() {
            return Err(source::Flaw::Unlisted);
        }
        let unlisted = Tally::new(total as u64, failed as u64).beyond(&tests);
        tests.extend(errors);
        Ok(Self::of_report(tests, true, Some(unlisted)))
    }

    /// Of a report that lists `tests`. `unlisted` is what it counts beyond them, if it counts at all.
    pub fn of_report(tests: Vec<TestCase>, finished: bool, unlisted: Option<Unlisted>) -> Self {
        Self {
            tally: unlisted.map(|unlisted| unlisted.tally(&tests)),
            tests,
            finished,
            ..Self::default()
        }
    }

    pub fn has_failure(&self) -> bool {
        self.tests.iter().any(TestCase::has_failed)
    }

    /// Takes note of whether the runner `stops` at a failure.
    pub fn stopping(mut self, stops: bool) -> Self {
        self.cut_short |= stops && self.has_failure();
        self
    }
}

/// `None` for a number that is no time.
pub fn duration_of(seconds: f64) -> Option<Duration> {
    Duration::try_from_secs_f64(seconds).ok()
}

impl FailureText {
    /// One whose message is what `trace` says before its stack.
    pub fn of_trace(trace: String) -> Self {
        let message = message::without_stack(&trace);
        Self { message, trace }
    }
}

impl TestCase {
    /// A `failure` of `what`, which is no test.
    pub fn error_in(what: &str, failure: FailureText) -> Self {
        Self {
            trace: failure.trace,
            ..Self::outside(message::plain(what), failure.message)
        }
    }

    /// An error outside any test, such as that of a file which does not compile.
    pub fn outside(name: impl Into<String>, message: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            message: message.into(),
            outside_tests: true,
            ..Self::default()
        }
    }

    /// An error that its report does not explain gets the report's word for it as its message.
    fn with_outcome(mut self, outcome: &str) -> Self {
        if self.status == Status::Error && self.message.is_empty() {
            self.message = format!("its outcome is `{}`", message::plain(outcome));
        }
        self
    }

    /// Its file, relative to `root`.
    pub fn file_in(&self, root: &Path) -> Option<PathBuf> {
        Some(crate::base::files::relative(self.file.as_ref()?, root))
    }

    /// Whether it is a real test, and was not skipped.
    pub fn was_executed(&self) -> bool {
        self.status != Status::Skip && !self.outside_tests
    }

    pub fn has_failed(&self) -> bool {
        matches!(self.status, Status::Fail | Status::Error)
    }

    /// The message and the trace of each of its failures.
    pub fn failures(&self) -> impl Iterator<Item = (&str, &str)> {
        let later = (self.later_failures.iter()).map(|it| (&*it.message, &*it.trace));
        [(&*self.message, &*self.trace)].into_iter().chain(later)
    }

    /// Keeps `failure` as its first, or as one more.
    pub fn add_failure(&mut self, status: Status, failure: FailureText) {
        if self.has_failed() && !(self.message.is_empty() && self.trace.is_empty()) {
            self.later_failures.push(failure);
        } else {
            (self.status, self.message, self.trace) = (status, failure.message, failure.trace);
        }
    }

    /// What names it to its runner.
    pub fn selector_or_name(&self) -> &str {
        self.selector.as_deref().unwrap_or(&self.name)
    }

    /// What selects just this test; its whole file if the fault is outside any test.
    pub fn target(&self) -> Option<Target> {
        let test = TestName {
            identity: self.name.clone(),
            selector: Some(self.selector_or_name().to_owned()),
        };
        Some(Target {
            file: self.file.clone()?,
            placement: self.placement,
            test: (!self.outside_tests).then_some(test),
        })
    }
}
