//! How a runner is asked what it would run, so that several machines can share the work.

use std::path::{Path, PathBuf};

use serde::Deserialize;

use crate::base::shell::Word;
use crate::runners::RunnerCall;

/// The file in the listing's folder that holds the answer. Where there is none, stdout does.
pub const ANSWER: &str = "answer";

/// The file in the listing's folder that holds [`ListingCall::script`].
pub const SCRIPT: &str = "lister.cjs";

/// A call that runs no test, and the way to read what it says.
pub struct ListingCall {
    pub words: Vec<Word>,
    /// A plug-in for the runner, which `words` name.
    pub script: Option<&'static str>,
    /// `None` for an answer that may lack something.
    pub read: fn(&RunnerCall, &str) -> Option<ListedTests>,
    /// The calls that run some units. Without it, they are files to narrow the call to.
    pub select: Option<Select>,
}

pub type Select = fn(&RunnerCall, &[&ShardUnit]) -> Vec<Vec<Word>>;

/// All that one call of a runner would run.
#[derive(Debug, Default, Deserialize)]
pub struct ListedTests {
    pub units: Vec<ShardUnit>,
    /// Files without tests that the call loads too, and so every part of it.
    #[serde(default)]
    pub shared: Vec<PathBuf>,
}

/// The least that a machine can be given: a test file, a Go package or a Cargo target.
#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
pub struct ShardUnit {
    /// The file or folder of its tests; absolute.
    pub path: PathBuf,
    /// The options that select it, where its path does not.
    pub selector: Option<String>,
    /// It surely has a test, so results that hold none of it show that it did not run.
    pub has_tests: bool,
}

/// Why a command stays whole. Each reads on from "as".
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Indivisible {
    #[error("it cannot be followed to a known runner")]
    Unfollowed,
    #[error("it starts more than one runner")]
    SeveralSuites,
    #[error("`{0}` cannot be run apart from the tests")]
    OtherStep(String),
    #[error("{0} cannot list its tests")]
    Unlisted(&'static str),
    #[error("the argument `{0}` cannot be shared out")]
    Argument(String),
    #[error("a part could not be held to its coverage threshold")]
    Threshold,
    #[error("the listing of its tests failed ({0})")]
    ListingFailed(String),
    #[error("the runner's listing does not show that its files can run apart")]
    Doubtful,
    #[error("it has only one test file, package or target")]
    TooSmall,
    #[error("it cannot be narrowed to exactly some of its files")]
    Unnarrowed,
    #[error("--strict with --base compares it with the base's whole suite")]
    ComparedWhole,
}

impl ListingCall {
    pub fn new(words: Vec<Word>, read: fn(&RunnerCall, &str) -> Option<ListedTests>) -> Self {
        Self {
            words,
            script: None,
            read,
            select: None,
        }
    }

    /// A call whose `script` answers with an [`ListedTests`] in JSON.
    pub fn by_script(words: Vec<Word>, script: &'static str) -> Self {
        Self {
            script: Some(script),
            ..Self::new(words, |_, answer| serde_json::from_str(answer).ok())
        }
    }
}

impl ShardUnit {
    pub fn at(path: PathBuf, has_tests: bool) -> Self {
        Self {
            path,
            selector: None,
            has_tests,
        }
    }
}

impl FromIterator<ShardUnit> for ListedTests {
    fn from_iter<T: IntoIterator<Item = ShardUnit>>(units: T) -> Self {
        Self {
            units: units.into_iter().collect(),
            shared: Vec::new(),
        }
    }
}

/// `option=path` for the file `name` in the listing's `folder`.
pub fn naming(option: &str, folder: &Path, name: &str) -> String {
    format!("{option}={}", folder.join(name).display())
}

/// Fails if `call` is given one of `options`.
pub fn refuse(call: &RunnerCall, options: &str) -> Result<(), Indivisible> {
    let given = call.arguments.options(options).next();
    given.map_or(Ok(()), |(name, _)| Err(Indivisible::Argument(name.into())))
}

/// Fails if `call` is given an operand with `mark`, which picks single tests of a file.
pub fn refuse_operands_with(call: &RunnerCall, mark: &[char]) -> Result<(), Indivisible> {
    let given = (call.arguments.operands()).find(|word| word.text.contains(mark));
    given.map_or(Ok(()), |word| Err(Indivisible::Argument(word.text.clone())))
}
