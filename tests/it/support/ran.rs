//! What a call of `regress` printed and returned.

use std::fmt;
use std::path::Path;
use std::process::Output;

/// The sandbox's path reads `[WORK]` in both streams.
pub struct Ran {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Ran {
    pub(super) fn new(output: Output, work: &Path) -> Self {
        let text = |bytes| {
            let text = String::from_utf8(bytes).expect("regress prints only UTF-8");
            text.replace(work.to_str().unwrap(), "[WORK]")
        };
        Self {
            code: output.status.code(),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }

    #[track_caller]
    pub fn exits(&self, code: i32) -> &Self {
        assert_eq!(self.code, Some(code), "{self}");
        self
    }

    /// stdout has this whole line.
    #[track_caller]
    pub fn prints(&self, line: &str) -> &Self {
        assert!(
            self.stdout.lines().any(|printed| printed == line),
            "no line {line:?}\n{self}"
        );
        self
    }

    /// stderr holds this text.
    #[track_caller]
    pub fn says(&self, text: &str) -> &Self {
        assert!(
            self.stderr.contains(text),
            "{text:?} is not on stderr\n{self}"
        );
        self
    }

    /// Neither stream holds this text.
    #[track_caller]
    pub fn never_says(&self, text: &str) -> &Self {
        assert!(
            !self.stdout.contains(text) && !self.stderr.contains(text),
            "found {text:?}\n{self}"
        );
        self
    }

    /// Stdout holds `text`, as a part of a line or of several.
    #[track_caller]
    pub fn prints_text(&self, text: &str) -> &Self {
        assert!(self.stdout.contains(text), "no `{text}` on stdout\n{self}");
        self
    }

    #[track_caller]
    pub fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}\n{self}"))
    }
}

impl fmt::Display for Ran {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "exit code: {:?}\n--- stdout\n{}--- stderr\n{}",
            self.code, self.stdout, self.stderr
        )
    }
}
