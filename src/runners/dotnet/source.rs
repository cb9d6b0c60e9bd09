//! The classes and methods in a source file of C#, F# or Visual Basic, as far as the starts of its lines tell.

use std::path::{Path, PathBuf};

use regex::regex;

use crate::base::files;

pub struct DotNetSource {
    pub file: PathBuf,
    text: String,
    /// Each with the namespace before it, but not with the classes around it.
    pub classes: Vec<String>,
}

impl DotNetSource {
    pub fn read(file: &Path) -> Self {
        let declaration = regex!(
            r"(?m)^[ \t]*(?:\[.*\][ \t]*)?(?:[A-Za-z]+ +)*?(?<kind>[Nn]amespace|[Cc]lass|[Mm]odule|record class|record|type) +(?:rec +)?(?<name>``[^`\n]+``|[\w.]+)"
        );
        let text = files::text_or_empty(file);
        let (mut namespace, mut classes) = (String::new(), Vec::new());
        for found in declaration.captures_iter(&text) {
            let name = found["name"].trim_matches('`');
            match found["kind"].eq_ignore_ascii_case("namespace") {
                true => namespace = format!("{name}."),
                false => classes.push(format!("{namespace}{name}")),
            }
        }
        Self {
            file: file.to_owned(),
            text,
            classes,
        }
    }

    /// The line that declares `method`, and whether that has parameters.
    pub fn declaration(&self, method: &str) -> Option<(u32, bool)> {
        const BEFORE: [&str; 7] = ["void", "Task", "let", "member", "this.", "Sub", "Function"];
        let mentions = (self.text.match_indices(method)).filter(|_| !method.is_empty());
        mentions.map(|(at, _)| at).find_map(|at| {
            let before = self.text[..at].trim_end_matches([' ', '`']);
            let after = self.text[at + method.len()..].trim_start_matches([' ', '`']);
            let parameters = after.strip_prefix('(')?.trim_start();
            BEFORE.iter().find(|word| before.ends_with(*word))?;
            let line = files::line_of(&self.text, at).try_into().ok()?;
            Some((line, !parameters.starts_with(')')))
        })
    }

    /// Whether NUnit puts arguments behind the name of one of its classes.
    pub fn has_fixture_arguments(&self) -> bool {
        self.text.contains("TestFixture(") || self.text.contains("TestFixtureSource")
    }
}

/// `Ns.Outer` of `Ns.Outer+Inner` or `Ns.Outer("argument")`.
pub fn outermost(class: &str) -> &str {
    class.split(['+', '(', '<', '`']).next().unwrap_or(class)
}
