//! What `init` wrote and found, and what to do next.

use serde_json::{Value, json};

use super::Answer;
use crate::base::{shell, text};
use crate::report::columns;
use crate::workflows::init::Initialized;

impl Answer for Initialized {
    fn json(&self) -> Value {
        json!({"repo": self.product.id, "files": self.files, "testFiles": self.test_files.len()})
    }

    fn lines(&self) -> Vec<String> {
        let (product, tests) = (&self.product, &self.test_files);
        let mut lines = columns::align(self.files.iter().map(|file| {
            let action = if file.written { "Wrote" } else { "Kept" };
            [action.to_owned(), file.path.to_owned()]
        }));
        let command = (product.areas.first()).and_then(|area| area.row.command.clone());
        let command = command.unwrap_or_else(|| {
            "none found; write it under `Full-suite command` in the strategy".to_owned()
        });
        let found = match tests.len() {
            0 => "none found; write their pattern under `Test files` in the strategy".to_owned(),
            count => text::count(count, "file"),
        };
        let facts = [
            ("Repo ID:", product.id.clone()),
            ("Command:", command),
            ("Tests:", found),
        ];
        lines.push(String::new());
        lines.extend(columns::align(
            facts.map(|(label, value)| [label.to_owned(), value]),
        ));

        let file = tests.first().map_or("FILE".to_owned(), |file| {
            shell::quote(&file.to_string_lossy()).to_string()
        });
        let (name, title) = match product.inventory.items.first() {
            Some(item) => (&*item.name, ""),
            None => ("UC-01", " --title TITLE"),
        };
        let steps = [
            ("By hand:", format!("regress map link {name} {file}{title}")),
            (
                "Or measured:",
                "name each token's functions in the inventory, then `regress map trace`".to_owned(),
            ),
            ("Run them:", format!("regress {}:{name}", product.id)),
        ];
        lines.extend([
            String::new(),
            "Next, tie tests to a use case or domain.".to_owned(),
        ]);
        lines.extend(columns::align(
            steps.map(|(label, step)| [format!("  {label}"), step]),
        ));
        lines
    }
}
