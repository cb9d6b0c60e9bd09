//! A line for each finding of `guard`.

use serde_json::{Value, json};

use super::Answer;
use crate::base::text;
use crate::model::issue::IssueCounts;
use crate::workflows::guard::Guarded;

impl Answer for Guarded {
    fn json(&self) -> Value {
        json!({
            "issue_counts": IssueCounts::of(&self.issues),
            "issues": self.issues,
            "unchecked": self.unchecked,
        })
    }

    fn lines(&self) -> Vec<String> {
        let findings = self.issues.iter().map(|issue| {
            let place = self.path(&issue.repo, &issue.place());
            format!("{place}: {}: {}", issue.kind, issue.description)
        });
        let unchecked = (self.unchecked.iter())
            .map(|file| format!("{file}: unchecked: Review this test file by hand."));
        let found = match self.issues.len() {
            0 => "No findings".to_owned(),
            number => text::count(number, "finding"),
        };
        let files = text::count(self.changed_files, "changed file");
        let total = format!("{found} in {files} since {}.", self.base);
        findings.chain(unchecked).chain([total]).collect()
    }
}
