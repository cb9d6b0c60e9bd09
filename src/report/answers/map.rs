//! What `list` and the other subcommands of `map` print.

use serde_json::{Value, json};

use super::Answer;
use crate::base::text;
use crate::report::columns;
use crate::usecases::testmap::review::Link;
use crate::workflows::map::{Linked, MapCheck, Rejected, Shown, Stamped, TokenList};

impl Answer for TokenList {
    fn json(&self) -> Value {
        json!({ "tokens": self.0 })
    }

    fn lines(&self) -> Vec<String> {
        if self.0.is_empty() {
            return vec!["No use cases or domains yet. Add one with `regress map link UC-01 FILE --title TITLE`.".to_owned()];
        }
        let header = ["TOKEN", "TESTS", "FRESHNESS", "TITLE"].map(str::to_owned);
        let rows = self.0.iter().map(|it| {
            let tests = it.tests.len().to_string();
            [
                it.token.clone(),
                tests,
                it.freshness.to_string(),
                it.title.clone(),
            ]
        });
        columns::align([header].into_iter().chain(rows))
    }
}

impl Answer for MapCheck {
    fn json(&self) -> Value {
        json!({"repo": self.repo, "fresh": self.problems.is_empty(), "problems": self.problems})
    }

    fn lines(&self) -> Vec<String> {
        let Self { repo: id, problems } = self;
        let mut lines = columns::align(problems.iter().map(|problem| {
            let message = match &problem.tokens[..] {
                [] => problem.message.clone(),
                tokens => format!("{}: {}", text::some_of(tokens, 3), problem.message),
            };
            [problem.kind.to_string(), message]
        }));
        lines.push(match problems.len() {
            0 => format!("The test map of {id} is fresh."),
            count => format!(
                "The test map of {id} has {}. Run `regress map trace`, or `regress map link`, `reject` and `stamp`.",
                text::count(count, "problem")
            ),
        });
        lines
    }
}

impl Answer for Linked {
    fn json(&self) -> Value {
        json!({"token": self.token, "tests": self.tests})
    }

    fn lines(&self) -> Vec<String> {
        let token = &self.token;
        let added = self.added_to.map(|file| format!("Added {token} to {file}"));
        let linked = (self.subjects.iter()).map(|test| format!("Linked {test} to {token}"));
        added.into_iter().chain(linked).collect()
    }

    fn next_step(&self) -> Option<String> {
        Some(format!(
            "`regress {}` runs its tests. Once all tests are linked, say so with `regress map stamp`.",
            self.token
        ))
    }
}

impl Answer for Rejected {
    fn json(&self) -> Value {
        json!({"token": self.token, "tests": self.tests})
    }

    fn lines(&self) -> Vec<String> {
        let line = |file| format!("Rejected {file} for {}", self.token);
        self.files.iter().map(line).collect()
    }
}

impl Answer for Stamped {
    fn json(&self) -> Value {
        json!({"repo": self.repo, "tokens": self.tokens, "unavailableRepos": self.unavailable_repos})
    }

    fn lines(&self) -> Vec<String> {
        let tokens = text::count(self.tokens.len(), "token");
        vec![format!(
            "Stamped the test map of {} for {tokens}.",
            self.repo
        )]
    }
}

impl Answer for Shown {
    fn json(&self) -> Value {
        match self {
            Self::Token(token) => json!(token),
            Self::File(file, links) => json!({"file": file.to_string_lossy(), "tests": links}),
        }
    }

    fn lines(&self) -> Vec<String> {
        match self {
            Self::Token(it) => {
                let heading = format!("{}  {}", it.token, it.title).trim_end().to_owned();
                let tests = table(&it.tests, |link| match &link.place {
                    Some(place) => place.to_string(),
                    None => format!("{} (gone)", link.test),
                });
                let doubts = it.doubts.iter().map(|doubt| format!("In doubt: {doubt}."));
                [heading].into_iter().chain(tests).chain(doubts).collect()
            }
            Self::File(file, links) => {
                let tests = table(links, |link| match &link.place {
                    Some(place) => format!("{}  {place}", link.token),
                    None => link.token.clone(),
                });
                [vec![file.display().to_string()], tests].concat()
            }
        }
    }
}

/// A line for each link, with its reason and evidence below it.
fn table(links: &[Link], label: fn(&Link) -> String) -> Vec<String> {
    if links.is_empty() {
        return vec!["  No relationships.".to_owned()];
    }
    let rows = links.iter().flat_map(|link| {
        let source = link.source.to_string();
        let evidence = (link.evidence.iter()).map(|item| item.to_string());
        let details = link.reason.clone().into_iter().chain(evidence);
        let details = details.map(|detail| [String::new(), String::new(), format!("  {detail}")]);
        [[link.state.to_string(), source, label(link)]]
            .into_iter()
            .chain(details)
    });
    let lines = columns::align(rows).into_iter();
    lines.map(|line| format!("  {line}")).collect()
}
