//! Triage: which failures did the change cause?

mod base_checkout;
mod change;
mod cut_short;
mod every_runner;
mod excuses;
mod fix_tasks;
mod flaky;
mod formats;
mod no_mark;
mod projects;
mod relation;
mod remembered;
mod same_failure;
mod services;
mod shell_suite;
mod state;
mod verdicts;
mod wording;

use crate::support::results::Analysed;
use crate::support::{Dir, shop};

impl Dir {
    /// Commits everything to `main`, and goes on on a branch.
    fn branch_off(&self) -> &Self {
        self.commit().git(&["checkout", "-q", "-b", "work"]);
        self
    }

    /// `regress full --base main --fail-on regression`, and `more`.
    fn triage(&self, more: &[&str]) -> Analysed {
        self.analyse(&[&["full", "--base", "main", "--fail-on", "regression"], more].concat())
    }
}

impl Analysed {
    /// The failure whose name holds `name` has this verdict.
    #[track_caller]
    fn judges(&self, name: &str, verdict: &str) -> &Self {
        let failure = self.failure(name);
        assert_eq!(failure["verdict"], verdict, "{failure:#}\n{}", self.ran);
        self
    }
}

/// A `node --test` file in which `name` logs itself and checks that `rules.js` has it as true.
fn node_check(name: &str) -> String {
    format!(
        "require('node:test')('{name}', () => {{
  require('fs').appendFileSync(process.env.RAN_LOG, '{name}\\n');
  require('assert').equal(require('../rules').{name}, true);
}});\n"
    )
}

/// A repo on a branch, unchanged so far. On `main`, the test `old` fails, and `sound` and `other` pass.
fn with_old_failure(command: &str) -> Dir {
    let repo = shop();
    for name in ["old", "sound", "other"] {
        repo.file(&format!("test/{name}.test.js"), node_check(name));
    }
    repo.suite(command)
        .file("rules.js", "exports.sound = true; exports.other = true;\n")
        .branch_off();
    repo
}

const HARMLESS: &str = "// A comment.\nexports.sound = true; exports.other = true;\n";
const BREAKS_SOUND: &str = "exports.sound = false; exports.other = true;\n";
