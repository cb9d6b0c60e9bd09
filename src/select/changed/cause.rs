//! Why a test runs.

use std::path::PathBuf;

use derive_more::Display;

/// It completes a sentence that starts with the test.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Display)]
pub enum Cause {
    #[display("calls `{function}` in {}, which changed", file.display())]
    Calls { function: String, file: PathBuf },
    #[display("calls `{function}` in {}, which uses {origin}", file.display())]
    CallsUserOf {
        function: String,
        file: PathBuf,
        origin: Origin,
    },
    #[display("loads {}, which changed outside its functions", _0.display())]
    Loads(PathBuf),
    #[display("loads {}, which uses {origin} while it is loaded", file.display())]
    LoadsUserOf { file: PathBuf, origin: Origin },
    #[display("reads {}, which names {origin}", file.display())]
    ReadsUserOf { file: PathBuf, origin: Origin },
    #[display("reads {}, which changed", _0.display())]
    Reads(PathBuf),
    #[display("lists {}, whose entries changed", _0.display())]
    Lists(PathBuf),
    #[display("looks for {}, which changed", _0.display())]
    LooksFor(PathBuf),
    #[display("lies in {}, which changed", _0.display())]
    LiesIn(PathBuf),
    #[display("is the quickest way to see that {} still loads", _0.display())]
    ChecksLoading(PathBuf),
    #[display(
        "starts a program, calls a server or reads what the command builds, so any change may reach it"
    )]
    Opaque,
    #[display("meets state that {_0} leaves behind")]
    Follows(String),
    #[display("leaves state behind for {_0}")]
    Precedes(String),
    #[display("failed when it last ran")]
    Failed,
    #[display("has not run since a change reached it")]
    Due,
}

/// What a name has passed a change on from.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Display)]
pub enum Origin {
    #[display("the changed `{name}` of {}", file.display())]
    Name { name: String, file: PathBuf },
    #[display("the changed variable {_0}")]
    Variable(String),
    #[display("the name of the new or deleted {}", _0.display())]
    File(PathBuf),
    #[display("types, some of which changed in {}", _0.display())]
    Types(PathBuf),
}

/// Why all tests run. It follows "because".
#[derive(Debug, Clone, PartialEq, Display)]
pub enum WhyAll {
    #[display("no record says what its tests use. This run makes one")]
    NoRecord,
    #[display("what its tests use cannot be measured")]
    Unmeasured,
    #[display("{_0}")]
    UnknownChange(String),
    #[display("its last run stopped early, or had a failure that belongs to no test")]
    Fault,
    #[display("every test {_0}")]
    Shared(Cause),
    #[display("{} holds settings, and changed", _0.display())]
    Settings(PathBuf),
    #[display("{} changed, and something may use it unseen", _0.display())]
    Unseen(PathBuf),
    #[display("{} changed, and the tests check types", _0.display())]
    Types(PathBuf),
    #[display("the new {} may take the place of another module", _0.display())]
    Shadows(PathBuf),
    #[display("the variable {_0} changed")]
    Variable(String),
    #[display("the change reaches every test. One {_0}")]
    EveryTest(Cause),
    #[display("its command cannot be narrowed to the tests that the change reaches")]
    CannotNarrow,
}
