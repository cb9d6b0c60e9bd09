//! The frames of a stack that lie in the project's own code.

use std::collections::HashMap;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;

use crate::base::files;
use crate::base::words::lists;
use crate::model::issue::Position;
use crate::runners::TestCase;
use crate::source::language::Language;

const DEPENDENCY_FOLDERS: &str =
    "node_modules site-packages dist-packages vendor .venv venv .tox target";

/// A stack overflow's frames say nothing after the first few hundred.
const MOST_FRAMES: usize = 400;

/// `File "a b.py", line 3`, `(/a b.js:3:1)`, `at /a b.js:3:1`, `in /a b.cs:line 3`, and a plain `a.go:3`.
static LOCATION: LazyLock<Regex> = LazyLock::new(|| {
    let forms = [
        r#"File "([^"\n]+)", line (\d+)"#,
        r"\((?:file://)?(/[^\n]+?\.\w+)(?:\?[^:\n]*)?:(\d+)(?::\d+)?\)",
        r"at (?:async )?(?:file://)?(/[^\n]+?\.\w+):(\d+)",
        r"\) in ([^\n]+?\.\w+):line (\d+)",
        r#"([^\s"'`(),<>:]+\.\w+):(\d+)"#,
    ];
    Regex::new(&forms.join("|")).expect("the pattern is valid")
});

#[derive(Debug, Clone, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Frame {
    /// Relative to the repo's root.
    pub file: PathBuf,
    pub line: u32,
}

impl Frame {
    /// Reads `file:line`.
    pub fn parse(text: &str) -> Option<Self> {
        let Position { file, line } = text.to_owned().into();
        Some(Self {
            file,
            line: line?.try_into().ok()?,
        })
    }

    pub fn position(&self) -> Position {
        Position::new(&self.file, Some(self.line as usize))
    }

    /// Its line of code in the checkout at `root`.
    pub fn source(&self, root: &Path) -> Option<String> {
        let text = files::read_text(&root.join(&self.file)).ok()??;
        let line = text.lines().nth(self.line.checked_sub(1)? as usize)?;
        Some(line.trim().to_owned())
    }
}

impl fmt::Display for Frame {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.position().fmt(f)
    }
}

/// Reads the stacks of one run.
pub struct Frames<'a> {
    root: &'a Path,
    cwd: &'a Path,
    is_file: HashMap<PathBuf, bool>,
}

impl<'a> Frames<'a> {
    pub fn new(root: &'a Path, cwd: &'a Path) -> Self {
        Self {
            root,
            cwd,
            is_file: HashMap::new(),
        }
    }

    /// The project's frames in one failure of `test`, the innermost first.
    pub fn of(&mut self, message: &str, trace: &str, test: &TestCase) -> Vec<Frame> {
        let text = if trace.is_empty() { message } else { trace };
        let mut frames: Vec<Frame> = Vec::new();
        for found in LOCATION.captures_iter(text).take(MOST_FRAMES) {
            let (_, [path, line]) = found.extract();
            let frame = self
                .resolve(path, test)
                .zip(line.parse().ok())
                .map(|(file, line)| Frame { file, line });
            frames.extend(frame);
        }
        // Python prints the innermost call last.
        if frames
            .first()
            .is_some_and(|frame| Language::of(&frame.file) == Some(Language::Python))
        {
            frames.reverse();
        }
        frames.dedup();
        frames
    }

    /// The absolute path of every file in the `stack` of the test in `test_file`, whichever repo it lies in.
    pub fn files_of(&mut self, stack: &str, test_file: Option<&Path>) -> Vec<PathBuf> {
        (LOCATION.captures_iter(stack).take(MOST_FRAMES))
            .filter_map(|found| {
                let (_, [path, _]) = found.extract();
                self.locate(path, test_file)
            })
            .collect()
    }

    fn resolve(&mut self, path: &str, test: &TestCase) -> Option<PathBuf> {
        let file = self.locate(path, test.file.as_deref())?;
        let inside = file.strip_prefix(self.root).ok()?;
        (!inside
            .iter()
            .any(|part| lists(DEPENDENCY_FOLDERS, &part.to_string_lossy())))
        .then(|| inside.to_owned())
    }

    /// Runners print paths from their own folder, which is the test's or one above it.
    fn locate(&mut self, path: &str, test_file: Option<&Path>) -> Option<PathBuf> {
        let path = path.replace("%20", " ");
        let (root, cwd) = (self.root, self.cwd);
        let above_test = test_file
            .into_iter()
            .flat_map(|file| file.ancestors().skip(1))
            .take_while(|dir| dir.starts_with(root));
        let mut candidates = above_test
            .chain([cwd])
            .map(|dir| files::normalize(&dir.join(&path)));
        candidates.find(|file| {
            *self
                .is_file
                .entry(file.clone())
                .or_insert_with(|| file.is_file())
        })
    }
}
