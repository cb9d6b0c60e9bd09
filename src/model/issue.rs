//! Something that a reader should know: a finding, or a cluster of failures.

use std::borrow::Borrow;
use std::fmt;
use std::path::PathBuf;

use derive_more::Display;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Issue {
    pub kind: IssueKind,
    pub source: IssueSource,
    pub severity: Severity,
    pub description: String,
    /// The repo that it is about.
    pub repo: String,
    /// `file` or `file:line`, relative to the repo's root.
    #[cfg_attr(test, schemars(with = "Option<String>"))]
    pub location: Option<Position>,
    /// The cause is plainly mechanical, such as a missing module.
    pub fixable: bool,
    pub suggestion: String,
    /// The reason of the `[[waiver]]` that lets it through. Absent if none does.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub waiver: Option<String>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct IssueCounts {
    critical: usize,
    warning: usize,
    info: usize,
}

impl IssueCounts {
    pub fn of(issues: &[impl Borrow<Issue>]) -> Self {
        let count = |severity| {
            issues
                .iter()
                .filter(|&it| it.borrow().severity == severity)
                .count()
        };
        Self {
            critical: count(Severity::Critical),
            warning: count(Severity::Warning),
            info: count(Severity::Info),
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, Display)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
#[display(rename_all = "kebab-case")]
pub enum IssueKind {
    Failure,
    NoTests,
    MostlySkipped,
    FailuresWithExitZero,
    Aborted,
    Focused,
    MissingEnv,
    TestsRemoved,
    SilentReturn,
    SuiteLeftOut,
    TestsDropped,
    NotRun,
    Unmapped,
    InstantTests,
    Cached,
    UnexplainedSkip,
    ResultsUnavailable,
    SkipAdded,
    FocusAdded,
    TestDeleted,
    AssertionWeakened,
    SnapshotUpdated,
    ConfigWeakened,
    RetryAdded,
    TimeoutRaised,
    ExpectationChanged,
    ErrorSwallowed,
    ProductionChanged,
    WaiverAdded,
}

impl IssueKind {
    /// Those that can keep a call from exiting 0, and that `--allow` takes.
    pub const ALLOWABLE: [Self; 14] = [
        Self::FailuresWithExitZero,
        Self::Aborted,
        Self::Focused,
        Self::NoTests,
        Self::MostlySkipped,
        Self::NotRun,
        Self::Unmapped,
        Self::SuiteLeftOut,
        Self::TestsDropped,
        Self::TestsRemoved,
        Self::SilentReturn,
        Self::MissingEnv,
        Self::Cached,
        Self::ResultsUnavailable,
    ];

    /// Those that guard finds in a file, and that a `[[waiver]]` takes.
    const WAIVABLE: [Self; 11] = [
        Self::SkipAdded,
        Self::FocusAdded,
        Self::TestDeleted,
        Self::AssertionWeakened,
        Self::SnapshotUpdated,
        Self::ConfigWeakened,
        Self::RetryAdded,
        Self::TimeoutRaised,
        Self::ExpectationChanged,
        Self::ErrorSwallowed,
        Self::ProductionChanged,
    ];

    pub fn is_of_guard(self) -> bool {
        Self::WAIVABLE.contains(&self)
    }

    pub fn parse_allowable(typed: &str) -> Result<Self, String> {
        Self::parse_among(&Self::ALLOWABLE, typed, "allowed")
    }

    pub fn parse_waivable(typed: &str) -> Result<Self, String> {
        Self::parse_among(&Self::WAIVABLE, typed, "waived")
    }

    /// Reads one of `kinds`, which are those that can be `treated` so.
    fn parse_among(kinds: &[Self], typed: &str, treated: &str) -> Result<Self, String> {
        let spelled = typed.trim().to_lowercase().replace('_', "-");
        let names = Vec::from_iter(kinds.iter().map(Self::to_string));
        if let Some(at) = names.iter().position(|name| *name == spelled) {
            return Ok(kinds[at]);
        }
        let hint = match crate::base::text::closest(&spelled, names.iter().map(String::as_str)) {
            Some(name) => format!("the nearest is `{name}`"),
            None => format!("the kinds are {}", names.join(", ")),
        };
        Err(format!(
            "`{typed}` is no kind that can be {treated}; {hint}"
        ))
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum IssueSource {
    TestSuite,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, Display)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
#[display(rename_all = "lowercase")]
pub enum Severity {
    Critical,
    Warning,
    Info,
}

/// A file, or a line of it. It is written as `file` or `file:line`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
pub struct Position {
    pub file: PathBuf,
    pub line: Option<usize>,
}

impl Position {
    pub fn new(file: impl Into<PathBuf>, line: Option<usize>) -> Self {
        Self {
            file: file.into(),
            line,
        }
    }
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.file.display())?;
        self.line.map_or(Ok(()), |line| write!(f, ":{line}"))
    }
}

impl From<String> for Position {
    fn from(text: String) -> Self {
        let at_line = text
            .rsplit_once(':')
            .and_then(|(file, line)| Some(Self::new(file, Some(line.parse().ok()?))));
        at_line.unwrap_or_else(|| Self::new(text, None))
    }
}

impl From<Position> for String {
    fn from(position: Position) -> Self {
        position.to_string()
    }
}

impl Issue {
    /// An issue with the usual severity and suggestion of its kind.
    pub fn new(kind: IssueKind, repo: &str, description: impl Into<String>) -> Self {
        use IssueKind::*;
        use Severity::{Critical, Info, Warning};
        let (severity, suggestion) = match kind {
            Failure => (Critical, "Read the end of the command's output."),
            NoTests => (Critical, "Check the runner's paths and filters."),
            MostlySkipped => (
                Critical,
                "Provide what the skipped tests need, or remove the skips.",
            ),
            FailuresWithExitZero => (
                Critical,
                "Let the command end with the runner's exit status.",
            ),
            Aborted => (
                Critical,
                "Find the test or code that exits the process; the tests after it did not run.",
            ),
            Focused | FocusAdded => (Critical, "Remove the focus, so that the other tests run."),
            MissingEnv => (Critical, "Set the variable and run again."),
            TestsRemoved => (
                Critical,
                "Restore the tests, or save a new baseline if they were meant to go.",
            ),
            SilentReturn => (
                Critical,
                "Skip with a reason, or fail, instead of returning.",
            ),
            SuiteLeftOut => (
                Critical,
                "Set `command` in regress.toml to one that runs every suite you want.",
            ),
            TestsDropped => (Critical, "Let the command run these tests, or remove them."),
            NotRun => (Critical, "Provide what is missing, and run again."),
            Unmapped => (
                Critical,
                "Check the token with `regress list`, and its tests with `regress map check`.",
            ),
            InstantTests => (
                Warning,
                "Check that they reach the system that they are meant to test.",
            ),
            Cached => (
                Critical,
                "Make the command run them afresh, as `go test -count=1` and `gradle test --rerun` do.",
            ),
            SkipAdded => (Critical, "Let the test run, and fix what makes it fail."),
            TestDeleted => (Critical, "Restore the test, unless what it tested is gone."),
            AssertionWeakened => (Critical, "Restore the assertion, and fix the code."),
            SnapshotUpdated => (Warning, "Check that the new output is the intended one."),
            ConfigWeakened => (
                Critical,
                "Let every test run, and let a failure fail the command.",
            ),
            RetryAdded => (
                Warning,
                "Remove the cause of the flakiness, or wait for a condition.",
            ),
            TimeoutRaised => (Warning, "Find out what has made the test slower."),
            ExpectationChanged => (
                Info,
                "Check that the new value is the right one, and not just what the code gives.",
            ),
            ErrorSwallowed => (Critical, "Fix the cause of the error, or handle it."),
            ProductionChanged => (Critical, "Move this edit to a change of its own."),
            WaiverAdded => (
                Critical,
                "Remove the waiver, or decide yourself that it is right.",
            ),
            UnexplainedSkip => (Warning, "Give each skip a reason."),
            ResultsUnavailable => (
                Warning,
                "Have the suite write a report, such as JUnit XML, TRX, CTRF or TAP, and name it with --reports.",
            ),
        };
        Self {
            kind,
            source: IssueSource::TestSuite,
            severity,
            description: description.into(),
            repo: repo.to_owned(),
            location: None,
            fixable: false,
            suggestion: suggestion.to_owned(),
            waiver: None,
        }
    }

    pub fn at(self, location: Option<Position>) -> Self {
        Self { location, ..self }
    }

    /// Its location as text; empty if it has none.
    pub fn place(&self) -> String {
        (self.location.as_ref()).map_or_else(String::new, Position::to_string)
    }

    /// The reason joins the description, so that no report can leave it out.
    pub fn waive(&mut self, reason: &str) {
        self.severity = Severity::Info;
        self.description = format!("{} Waived: {reason}", self.description);
        self.suggestion = "Check that the reason holds.".to_owned();
        self.waiver = Some(reason.to_owned());
    }

    /// Whether it keeps a change from being verified. As for guard itself, a warning of guard does.
    pub fn is_objection(&self) -> bool {
        self.severity == Severity::Critical
            || (self.severity == Severity::Warning && self.kind.is_of_guard())
    }

    pub fn with(self, severity: Severity) -> Self {
        Self { severity, ..self }
    }
}
