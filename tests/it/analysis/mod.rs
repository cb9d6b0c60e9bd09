//! `--analyze`: counts, failures, findings and `--strict`.

mod baseline;
mod failures;
mod findings;
mod layers;
mod runbook;
mod strict;

use crate::support::{Dir, shop};

const PRELUDE: &str =
    "const { test, describe } = require('node:test'); const assert = require('node:assert');";

impl Dir {
    /// A file for `node --test`. `tests` starts on line 1.
    pub fn node_tests(&self, path: &str, tests: &str) -> &Self {
        self.file(path, format!("{PRELUDE} {tests}\n"))
    }
}

/// A repo whose suite is `node --test` on one file.
fn node_repo(tests: &str) -> Dir {
    let repo = shop();
    repo.suite("node --test")
        .node_tests("test/cart.test.js", tests);
    repo
}

const PASSES: &str = "test('adds', () => {});";
const FAILS: &str = "test('rounds', () => assert.strictEqual(1, 2));";
