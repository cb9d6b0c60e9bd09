//! `regress --changed`: what it skips, and that it exits as the full suite would.

mod bundled;
mod frameworks;
mod indirect;
mod javascript;
mod python;
mod python_state;
mod record;
mod unrecorded;

use crate::support::{Dir, Ran, shop};

const CHANGED: [&str; 1] = ["--changed"];

/// A committed repo with these files, whose suite is `command`.
fn project(command: &str, files: &[(&str, &str)]) -> Dir {
    let shop = shop();
    shop.suite(command)
        .file(".gitignore", "node_modules\n__pycache__\n.pytest_cache\n");
    for (path, text) in files {
        shop.file(path, text);
    }
    shop.commit();
    shop
}

/// A Python test with this `body`, which logs its `name`.
fn python_test(name: &str, parameters: &str, body: &str) -> String {
    format!(
        "\ndef test_{name}({parameters}):\n    \
         import os; print('{name}', file=open(os.environ['RAN_LOG'], 'a'), flush=True)\n    {body}\n"
    )
}

/// `head`, and a test for each name and body.
fn python_tests(head: &str, tests: &[(&str, &str)]) -> String {
    let tests = tests.iter().map(|(name, body)| python_test(name, "", body));
    format!("{head}\n{}", String::from_iter(tests))
}

const PYTEST: &str = "python -m pytest -q";

impl Dir {
    #[track_caller]
    fn recorded(&self) -> &Self {
        self.regress(&["full", "--record"]).exits(0);
        self
    }

    #[track_caller]
    fn replacing(&self, path: &str, old: &str, new: &str) -> &Self {
        let text = self.read(path);
        assert!(text.contains(old), "{path} lacks `{old}`");
        self.file(path, text.replacen(old, new, 1))
    }

    /// `--changed` runs just the `tests`, whose names spaces part, and exits with `code`.
    #[track_caller]
    fn selects(&self, code: i32, tests: &str) -> Ran {
        let ran = self.runs_just(&CHANGED, &Vec::from_iter(tests.split_whitespace()));
        ran.exits(code);
        ran
    }

    /// An edit fails `--changed`, and undoing it passes again.
    #[track_caller]
    fn catches(&self, path: &str, old: &str, new: &str) -> &Self {
        let text = self.read(path);
        self.replacing(path, old, new).regress(&CHANGED).exits(1);
        self.file(path, text).recorded()
    }
}
