//! What one Go test file loads and calls, as go's own coverage measures it.
//!
//! The shim measures whenever it finds [`FOLDER`] in the probe's folder, and leaves a file of [`TraceEvent`]s there, one to
//! a line.

mod paths;

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::{fs, io};

use serde::{Deserialize, Serialize};

use super::{Probe, Results};

pub const FOLDER: &str = "trace";

/// Stands for the functions without a name, in a file of which no other function ran.
const ANONYMOUS: &str = "<anonymous>";

/// Paths are absolute and real, and may lie in any repo or in none.
#[derive(Debug, Clone, Default)]
pub struct Trace {
    /// Modules, and the data files that the test was seen to read.
    pub loaded: BTreeSet<PathBuf>,
    /// The functions that ran, as `refund` or `Account.refund`, other than during initialisation.
    pub called: BTreeMap<PathBuf, BTreeSet<String>>,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "lowercase")]
pub enum TraceEvent {
    Loaded {
        file: PathBuf,
    },
    /// Any file in it may have been read.
    Folder {
        path: PathBuf,
    },
    Called {
        file: PathBuf,
        name: Option<String>,
    },
    /// It ends a file that is whole.
    Measured,
}

/// Turns the measuring on.
pub fn ask(probe: &Probe) -> io::Result<()> {
    fs::create_dir(probe.path(FOLDER))
}

/// `None` unless every runner that reported `results` got to its end and was measured.
pub fn read(probe: &Probe, results: &Results) -> Option<Trace> {
    let is_sound = results.are_finished()
        && !results.tests().any(|test| test.outside_tests)
        && (results.invocations.iter()).all(|invocation| invocation.runner.is_some());
    if !is_sound {
        return None;
    }
    let mut trace = Trace::default();
    let mut measured = 0;
    for record in probe.path(FOLDER).read_dir().ok()? {
        let text = fs::read_to_string(record.ok()?.path()).ok()?;
        trace.add_record(&text)?;
        measured += 1;
    }
    let own = probe.path("").canonicalize().ok()?;
    trace.loaded.retain(|file| !file.starts_with(&own));
    trace.called.retain(|file, _| trace.loaded.contains(file));
    for names in trace.called.values_mut().filter(|names| names.len() > 1) {
        names.remove(ANONYMOUS);
    }
    // A test file that no process was seen to load ran somewhere else.
    let has_every_test = results
        .tests()
        .filter_map(|test| paths::of_project(test.file.as_ref()?))
        .all(|file| trace.loaded.contains(&file));
    (has_every_test && measured >= results.invocations.len()).then_some(trace)
}

impl Trace {
    /// `None` if the record is not whole.
    fn add_record(&mut self, text: &str) -> Option<()> {
        let mut is_whole = false;
        for line in text.lines() {
            match serde_json::from_str(line).ok()? {
                TraceEvent::Loaded { file } => self.loaded.extend(paths::of_project(&file)),
                TraceEvent::Folder { path } => self.loaded.extend(paths::under(&path)),
                TraceEvent::Called { file, name } => {
                    if let Some(file) = paths::of_project(&file) {
                        self.loaded.insert(file.clone());
                        let name = name.unwrap_or_else(|| ANONYMOUS.to_owned());
                        self.called.entry(file).or_default().insert(name);
                    }
                }
                TraceEvent::Measured => is_whole = true,
            }
        }
        is_whole.then_some(())
    }
}
