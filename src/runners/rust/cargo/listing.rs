//! The targets that a call of `cargo test` builds as tests, and its doc tests.

use std::path::PathBuf;

use serde::Deserialize;

use super::select::CRATE_OPTIONS;
use crate::base::shell::Word;
use crate::runners::RunnerCall;
use crate::runners::arguments::Argument;
use crate::runners::listing::{self, Indivisible, ListedTests, ListingCall, ShardUnit};

const LIB: &str = "--lib";
const DOC: &str = "--doc";

/// One line of `--message-format=json`.
#[derive(Deserialize)]
struct Artifact {
    package_id: String,
    target: BuildTarget,
    profile: BuildProfile,
}

#[derive(Deserialize)]
struct BuildTarget {
    kind: Vec<String>,
    name: String,
    src_path: PathBuf,
    test: bool,
    doctest: bool,
}

#[derive(Deserialize)]
struct BuildProfile {
    test: bool,
}

/// The listing also builds the examples, as the whole call would. If one is broken, the call stays whole and fails.
pub fn of(call: &RunnerCall) -> Result<ListingCall, Indivisible> {
    listing::refuse(call, DOC)?;
    let words = call.with_options("--message-format", &["--no-run", "--message-format=json"]);
    Ok(ListingCall {
        select: Some(select),
        ..ListingCall::new(words, read)
    })
}

impl BuildTarget {
    /// It selects the namesakes in the call's other packages too. `None` for a build script.
    fn selector(&self) -> Option<String> {
        match self.kind.first()?.as_str() {
            "custom-build" => None,
            kind @ ("bin" | "test" | "example" | "bench") => {
                Some(format!("--{kind} {}", self.name))
            }
            _ => Some(LIB.to_owned()),
        }
    }

    fn unit(&self, selector: String) -> ShardUnit {
        ShardUnit {
            selector: Some(selector),
            ..ShardUnit::at(self.src_path.clone(), false)
        }
    }
}

fn read(call: &RunnerCall, answer: &str) -> Option<ListedTests> {
    let lines = answer.lines();
    let lines = lines.filter(|line| line.contains(r#""reason":"compiler-artifact""#));
    let artifacts: Result<Vec<Artifact>, _> = lines.map(serde_json::from_str).collect();
    let mut artifacts = artifacts.ok()?;
    // They are listed as their builds end.
    artifacts.sort_by(|a, b| a.target.src_path.cmp(&b.target.src_path));
    let is_library = |artifact: &&Artifact| artifact.target.selector().as_deref() == Some(LIB);
    // `--lib` and `--doc` override the manifests, so these must not set any library apart.
    let is_apart = |it: &Artifact| it.package_id.contains("path+") && !it.target.test;
    if artifacts.iter().filter(is_library).any(is_apart) {
        return None;
    }
    let tested = || artifacts.iter().filter(|artifact| artifact.profile.test);
    let mut units: Vec<ShardUnit> = tested()
        .filter_map(|Artifact { target, .. }| Some(target.unit(target.selector()?)))
        .collect();
    let libraries = || tested().filter(is_library).map(|artifact| &artifact.target);
    if let Some(documented) = libraries().find(|it| it.doctest && runs_doc_tests(call)) {
        libraries().all(|library| library.doctest).then_some(())?;
        units.push(documented.unit(DOC.to_owned()));
    }
    Some(units.into_iter().collect())
}

/// A choice of targets leaves them out, and so does a name before `--`.
fn runs_doc_tests(call: &RunnerCall) -> bool {
    let arguments = call.arguments.iter().map(|(argument, _)| argument);
    let mut own = arguments.take_while(|argument| **argument != Argument::Separator);
    !call.arguments.has(CRATE_OPTIONS)
        && !own.any(|argument| matches!(argument, Argument::Operand(_)))
}

/// The call keeps its packages, and with them its features. `--doc` takes no other target beside it.
fn select(call: &RunnerCall, units: &[&ShardUnit]) -> Vec<Vec<Word>> {
    let selectors = units.iter().filter_map(|unit| unit.selector.as_deref());
    let (doc, code): (Vec<&str>, Vec<&str>) = selectors
        .flat_map(|selector| selector.split(' '))
        .partition(|word| *word == DOC);
    [code, doc]
        .iter()
        .filter(|options| !options.is_empty())
        .map(|options| call.with_options(CRATE_OPTIONS, options))
        .collect()
}
