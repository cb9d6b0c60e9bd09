//! Whether some statements ran: how the hooks are asked, and what they answer.
//!
//! The hooks read the files and lines from [`QUESTION`], and each process leaves its answer in [`FOLDER`]. `python`,
//! `javascript` and `go` read those.

pub mod go;
mod javascript;
mod python;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{fs, io};

use derive_more::Display;

use super::{Probe, Results, uses};
use crate::base::files;
use crate::source::language::Language;
use crate::source::statements::Statement;

const QUESTION: &str = "lines.json";
const FOLDER: &str = "lines";
/// The start of the name of an empty answer, which tells that a test started a program that could not be measured.
const UNSEEN: &str = "unseen-";

pub const LANGUAGES: [Language; 3] = [Language::Python, Language::JavaScript, Language::Go];

#[derive(Debug, Clone)]
pub struct WantedFile {
    /// Relative to the repo's root.
    pub path: PathBuf,
    pub statements: Vec<Statement>,
}

/// What one run has shown of a [`WantedFile`].
#[derive(Debug, Clone)]
pub struct MeasuredFile {
    pub path: PathBuf,
    /// Whether each line was seen to run. One that has no code is left out.
    pub lines: BTreeMap<u32, bool>,
    /// Why a line may have run unseen.
    pub blind_spot: Option<BlindSpot>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Display)]
pub enum BlindSpot {
    #[display("lines are measured only in Python, JavaScript, TypeScript and Go")]
    Language,
    #[display("the file cannot be parsed")]
    Syntax,
    #[display("no run of its tests could be measured")]
    Runner,
    #[display("another tool traces or measures the tests")]
    OtherTool,
    #[display("the tests load a built or installed copy")]
    Copy,
    #[display("the code that ran has no source map")]
    NoSourceMap,
    #[display("a test starts a program whose lines cannot be seen")]
    Program,
}

impl WantedFile {
    pub fn language(&self) -> Option<Language> {
        Language::of(&self.path)
    }

    /// `has_run` gives `None` for a statement that has no code.
    pub fn measured(&self, mut has_run: impl FnMut(Statement) -> Option<bool>) -> MeasuredFile {
        let mut lines = BTreeMap::new();
        for &statement in &self.statements {
            if let Some(has_run) = has_run(statement) {
                *lines.entry(statement.line()).or_default() |= has_run;
            }
        }
        MeasuredFile {
            path: self.path.clone(),
            lines,
            blind_spot: None,
        }
    }

    pub fn unseen(&self, why: BlindSpot) -> MeasuredFile {
        self.measured(|_| Some(false)).doubted(Some(why))
    }
}

impl MeasuredFile {
    /// The first doubt stays.
    fn doubted(self, doubt: Option<BlindSpot>) -> Self {
        let blind_spot = self.blind_spot.or(doubt);
        Self { blind_spot, ..self }
    }
}

/// Turns the measuring on, for `wanted` in the repo at `root`.
pub fn ask(probe: &Probe, root: &Path, wanted: &[WantedFile]) -> io::Result<()> {
    let question = |file: &WantedFile| {
        let lines = file.statements.iter();
        let lines = Vec::from_iter(lines.flat_map(|it| it.line()..=it.last_line + 1));
        (root.join(&file.path).to_string_lossy().into_owned(), lines)
    };
    let questions = Vec::from_iter(wanted.iter().map(question));
    probe.write(QUESTION, &serde_json::to_string(&questions)?)?;
    fs::create_dir(probe.path(FOLDER))?;
    // V8 has one set of counters, which the measuring of uses reads.
    let is_script = |file: &WantedFile| file.language() == Some(Language::JavaScript);
    if wanted.iter().any(is_script) && !probe.path(uses::FOLDER).exists() {
        return uses::ask(probe);
    }
    probe.write_selective_hooks()
}

/// It has nothing on a file in a language of which no test ran.
pub fn read(
    probe: &Probe,
    root: &Path,
    wanted: &[WantedFile],
    results: &Results,
) -> Vec<MeasuredFile> {
    let answers = |start: &str| {
        let is_answer = |name: &std::ffi::OsStr| name.to_string_lossy().starts_with(start);
        let found = files::entries_named(&probe.path(FOLDER), is_answer);
        Vec::from_iter(found.iter().flat_map(fs::read_to_string))
    };
    let (of_python, of_node, of_go) = (answers("python."), answers("node."), answers("go."));
    let mut scripts = javascript::Scripts::new(&of_node);
    let [unseen_python, unseen_node, unseen_go] = ["python", "node", "go"].map(|name| {
        answers(&format!("{UNSEEN}{name}."))
            .first()
            .map(|_| BlindSpot::Program)
    });
    let texts = probe.path(uses::FOLDER);
    let read = |(index, file): (usize, &WantedFile)| {
        let language = file.language()?;
        let profiles = (results.invocations.iter()).filter_map(|it| Some(it.runner?.profile()));
        let own = Vec::from_iter(profiles.filter(|it| it.language == language));
        Some(match language {
            _ if own.is_empty() && results.are_known() => return None,
            _ if own.is_empty() => file.unseen(BlindSpot::Runner),
            Language::Python => python::read(&of_python, index, file).doubted(unseen_python),
            Language::Go => go::read(&of_go, &root.join(&file.path), file).doubted(unseen_go),
            _ if own.iter().all(|it| it.measures_uses()) => {
                scripts.read(&texts, root, index, file).doubted(unseen_node)
            }
            _ => file.unseen(BlindSpot::Runner),
        })
    };
    wanted.iter().enumerate().filter_map(read).collect()
}

/// Hands `text` to each reader, and tells whether one has found a line that ran.
#[cfg(any(test, fuzzing))]
pub fn read_any(text: &str, root: &Path) -> bool {
    let statement = Statement {
        start: (1, 1),
        last_line: 1,
    };
    let file = WantedFile {
        path: "a_test.go".into(),
        statements: vec![statement],
    };
    let answers = [text.to_owned()];
    let measured = [
        python::read(&answers, 0, &file),
        go::read(&answers, Path::new("/a/a.go"), &file),
        javascript::Scripts::new(&answers).read(root, root, 0, &file),
    ];
    measured.iter().any(|it| it.lines.values().any(|ran| *ran))
}
