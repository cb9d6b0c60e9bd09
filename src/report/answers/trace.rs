//! What `map trace` measured, and what it could not.

use serde_json::{Value, json};

use super::Answer;
use crate::base::text::count;
use crate::model::note::Note;
use crate::report::terminal::console::Console;
use crate::workflows::trace::{LAST_LINES, Summary, TokenSummary};

const MOST_OUTPUTS: usize = 3;

impl Answer for Summary {
    fn json(&self) -> Value {
        json!(self)
    }

    fn lines(&self) -> Vec<String> {
        let mut lines = vec![format!(
            "Traced {}; {} unchanged.",
            count(self.traced, "test file"),
            self.unchanged
        )];
        let untraced = self.untraced.iter();
        lines
            .extend(untraced.map(|test| format!("Not traced: {} — {}", test.subject, test.reason)));
        if !self.untraced.is_empty() {
            lines.push(
            "The map is incomplete until these are traced, or `regress map stamp` vouches for it."
                .to_owned(),
        );
        }
        lines.extend(self.tokens.iter().map(token_line));
        lines
    }
}

fn token_line(summary: &TokenSummary) -> String {
    let mut line = format!("{}: {}", summary.token, count(summary.mapped, "test"));
    if summary.unresolved > 0 {
        line += &format!(
            ", {} to link or reject",
            count(summary.unresolved, "candidate")
        );
    }
    if !summary.assessed {
        line += ", not assessed: its documents name no existing code";
    }
    line
}

/// Shows on stderr how the first test files failed.
pub fn show_trace_failures(summary: &Summary, console: Console) {
    let failed = summary
        .untraced
        .iter()
        .filter(|test| !test.output.is_empty());
    for test in failed.take(MOST_OUTPUTS) {
        console.note(&Note::warning(format!(
            "{} failed. Its output ends:",
            test.subject
        )));
        let output = String::from_utf8_lossy(&test.output);
        let lines: Vec<_> = output.lines().collect();
        for line in lines.rchunks(LAST_LINES).next().unwrap_or_default() {
            console.say(&format!("    {line}"));
        }
    }
}
