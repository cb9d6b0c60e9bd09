//! A line for each finding of `guard`.

use serde_json::{Value, json};

use super::Answer;
use crate::base::text;
use crate::model::issue::IssueCounts;
use crate::workflows::guard::{Guarded, Unchecked};

impl Answer for Guarded {
    fn json(&self) -> Value {
        json!({
            "issue_counts": IssueCounts::of(&self.issues),
            "issues": self.issues,
            "unchecked": Vec::from_iter(self.unchecked.iter().map(|(file, _)| file)),
        })
    }

    fn lines(&self) -> Vec<String> {
        let findings = self.issues.iter().map(|issue| {
            let place = self.path(&issue.repo, &issue.place());
            format!("{place}: {}: {}", issue.kind, issue.description)
        });
        let unchecked = self.unchecked.iter().map(|(file, why)| {
            let why = match why {
                Unchecked::Language => "Guard does not read its language.".to_owned(),
                Unchecked::Content => "It cannot be read as text, or is too large.".to_owned(),
                Unchecked::Syntax(line) => format!("Line {line} cannot be parsed."),
            };
            format!("{file}: unchecked: Review this test file by hand. {why}")
        });
        let unread = text::count(self.unchecked.len(), "unchecked file");
        let counted = text::count(self.issues.len(), "finding");
        let counted = match self.issues.iter().filter(|it| it.waiver.is_some()).count() {
            0 => counted,
            waived => format!("{counted} ({waived} waived)"),
        };
        let found = match (self.issues.len(), self.unchecked.len()) {
            (0, 0) => "No findings".to_owned(),
            (0, _) => unread,
            (_, 0) => counted,
            _ => format!("{counted} and {unread}"),
        };
        let files = text::count(self.changed_files, "changed file");
        let total = format!("{found} in {files} since {}.", self.base);
        findings.chain(unchecked).chain([total]).collect()
    }
}
