//! What the tests of one run used, as the hooks in its runners measured it, and how those hooks are told what to skip.
//!
//! Each measured process leaves a file of [`UseEvent`]s in [`FOLDER`], one to a line. `compiled` leads from a place in
//! compiled JavaScript back to its source.

mod compiled;

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::{fs, io};

use serde::{Deserialize, Serialize};

use super::Probe;
use crate::base::files;
use crate::source::parts::Point;
pub use compiled::CompiledTexts;

pub const FOLDER: &str = "uses";

/// The tests that a run leaves out. All others run, so a new test needs no mention.
#[derive(Debug, Clone, Default, Serialize)]
pub struct Skipped {
    /// Test files of which no test runs, and that need not even be loaded.
    pub unloaded: Vec<PathBuf>,
    /// In the other files. An empty name stands for all tests of a file.
    pub tests: BTreeMap<PathBuf, Vec<String>>,
    /// The files that are not `unloaded` are only to be loaded.
    pub only_loads: bool,
    /// The command names its files, and would load no others.
    #[serde(skip)]
    pub is_in_command: bool,
}

#[derive(Debug, Default)]
pub struct Measurement {
    /// The functions that ran, or could have.
    pub functions: Vec<FunctionPlace>,
    pub processes: Vec<ProcessUses>,
}

#[derive(Debug)]
pub struct FunctionPlace {
    pub file: PathBuf,
    pub at: SourcePlace,
}

#[derive(Debug, PartialEq)]
pub enum SourcePlace {
    /// Where its head starts, counted from 0.
    Line(u32),
    /// What its compiled text stems from: its start first, and then all the rest.
    Points { points: Vec<Point>, name: String },
    /// It may be any function of the file.
    Unknown,
}

/// Paths are absolute, and functions go by their index in [`Measurement::functions`].
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct ProcessUses {
    #[serde(skip)]
    pub scopes: Vec<UseScope>,
    #[serde(skip)]
    pub touches: Vec<Touch>,
    /// Its tests meet in the same modules.
    pub shares_state: bool,
    pub checks_types: bool,
    /// The files in which the runner has looked for tests.
    pub test_files: Vec<PathBuf>,
    /// The modules that a library has imported, and may have looked through.
    pub inspected: Vec<PathBuf>,
    pub dependencies: Vec<PathBuf>,
    /// The top-level names of all imported modules.
    pub modules: Vec<String>,
    pub written: Vec<PathBuf>,
    /// Callers and their callees, as far as they were seen.
    pub calls: Vec<(usize, usize)>,
}

impl ProcessUses {
    pub fn is_python(&self) -> bool {
        !self.modules.is_empty()
    }
}

/// What was used during one part of a run.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct UseScope {
    pub kind: ScopeKind,
    pub file: Option<PathBuf>,
    /// The test, where the runner tells those of one file apart.
    pub name: Option<String>,
    pub ran: Vec<usize>,
    pub loaded: Vec<PathBuf>,
    pub read: Vec<PathBuf>,
    pub listed: Vec<PathBuf>,
    pub probed: Vec<PathBuf>,
    /// It started a program or called a server, which may use anything.
    pub is_opaque: bool,
    /// It met a value that the imports of other test files had filled.
    pub needs_all_loaded: bool,
    /// The scopes of its process whose uses are its own too.
    pub including: Vec<usize>,
    /// The earlier tests whose state it met, each with the name of that state.
    pub after: Vec<(usize, String)>,
    /// The names of the values that earlier tests had changed.
    pub found: Vec<String>,
    /// Those of the values that it changed itself. An empty one stands for a database or a library's object.
    pub left: Vec<String>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ScopeKind {
    /// What concerns all tests.
    #[default]
    Shared,
    /// The loading of one file.
    Load,
    Fixture,
    Test,
}

/// A file that was turned to while a function was on the stack.
#[derive(Debug, Deserialize)]
pub struct Touch {
    pub function: usize,
    pub kind: TouchKind,
    pub path: PathBuf,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum TouchKind {
    Read,
    Listed,
    Probed,
    Anything,
}

/// Functions are numbered in the order of their events.
enum UseEvent {
    Function { file: PathBuf, line: u32 },
    CompiledFunction(CompiledFunction),
    Scope(Box<UseScope>),
    Touch(Touch),
    Process(Box<ProcessUses>),
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, Deserialize)]
struct CompiledFunction {
    file: PathBuf,
    /// The name of the file that holds the script's text, unless that is the text of `file`.
    text: Option<String>,
    name: String,
    /// The starts and ends of its own text, in UTF-16 units.
    spans: Vec<u32>,
}

impl UseEvent {
    /// The kind comes first in a line. Serde's own way with a tag would copy each line's many numbers twice.
    fn parse(line: &str) -> Option<Self> {
        #[derive(Deserialize)]
        struct PlainFunction {
            file: PathBuf,
            line: u32,
        }
        let (kind, _) = line.strip_prefix(r#"{"event":""#)?.split_once('"')?;
        match kind {
            "function" => serde_json::from_str(line)
                .map(|PlainFunction { file, line }| Self::Function { file, line }),
            "compiled_function" => serde_json::from_str(line).map(Self::CompiledFunction),
            "scope" => serde_json::from_str(line).map(Self::Scope),
            "touch" => serde_json::from_str(line).map(Self::Touch),
            _ => serde_json::from_str(line).map(Self::Process),
        }
        .ok()
    }
}

/// Turns the measuring on.
pub fn ask(probe: &Probe) -> io::Result<()> {
    probe.write_selective_hooks()?;
    fs::create_dir(probe.path(FOLDER))
}

pub fn ask_to_skip(probe: &Probe, skipped: &Skipped) -> io::Result<()> {
    probe.write_selective_hooks()?;
    probe
        .write("skipped.json", &serde_json::to_string(skipped)?)
        .map(drop)
}

/// `None` if nothing was asked, or a process has left a record that cannot be trusted.
pub fn read(probe: &Probe) -> Option<Measurement> {
    let folder = Some(probe.path(FOLDER)).filter(|it| it.is_dir())?;
    let mut reader = EventReader {
        measurement: Measurement::default(),
        texts: CompiledTexts::new(&folder),
        compiled: HashMap::new(),
    };
    for file in files::entries_named(&folder, |name| {
        Path::new(name).extension().is_some_and(|it| it == "jsonl")
    }) {
        reader.read_process(&fs::read_to_string(file).ok()?)?;
    }
    Some(reader.measurement)
}

struct EventReader<'a> {
    measurement: Measurement,
    texts: CompiledTexts<'a>,
    /// Many processes run the same compiled functions.
    compiled: HashMap<CompiledFunction, usize>,
}

impl EventReader<'_> {
    fn read_process(&mut self, text: &str) -> Option<()> {
        let mut process = ProcessUses::default();
        let mut indices = Vec::new();
        for line in text.lines() {
            let functions = &mut self.measurement.functions;
            match UseEvent::parse(line)? {
                UseEvent::Function { file, line } => {
                    indices.push(functions.len());
                    let at = SourcePlace::Line(line.saturating_sub(1));
                    functions.push(FunctionPlace { file, at });
                }
                UseEvent::CompiledFunction(function) => {
                    indices.push(
                        *self
                            .compiled
                            .entry(function)
                            .or_insert_with_key(|function| {
                                let (file, at) =
                                    (function.file.clone(), self.texts.place_of(function));
                                functions.push(FunctionPlace { file, at });
                                functions.len() - 1
                            }),
                    );
                }
                UseEvent::Scope(scope) => process.scopes.push(*scope),
                UseEvent::Touch(touch) => process.touches.push(touch),
                UseEvent::Process(mut facts) => {
                    facts.dependencies.append(&mut process.dependencies);
                    facts.checks_types |= process.checks_types;
                    (facts.scopes, facts.touches) = (process.scopes, process.touches);
                    process = *facts;
                }
            }
        }
        let count = process.scopes.len();
        let links = (process.scopes.iter())
            .flat_map(|it| it.including.iter().chain(it.after.iter().map(|(at, _)| at)));
        links.copied().all(|at| at < count).then_some(())?;
        let ran = process.scopes.iter_mut().flat_map(|it| &mut it.ran);
        let calls = (process.calls.iter_mut()).flat_map(|(caller, callee)| [caller, callee]);
        for number in ran
            .chain(calls)
            .chain(process.touches.iter_mut().map(|it| &mut it.function))
        {
            *number = *indices.get(*number)?;
        }
        self.measurement.processes.push(process);
        Some(())
    }
}
