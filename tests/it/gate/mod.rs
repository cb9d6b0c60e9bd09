//! Exit 0 is true with no option given, and the default output says what went wrong.

mod allow;
mod left_out;
mod outputs;
mod results;
mod routes;
mod secrets;
mod suites;
mod tails;

use crate::support::{Dir, Ran, shop};

const PASSES: &str = "test('adds', () => {});";
const FAILS: &str = "test('rounds', () => assert.strictEqual(1, 2));";
const SKIPS: &str = "test('later', { skip: 'no database' }, () => {});";

/// A committed repo whose suite is `command`, with one file for `node --test`.
fn node_repo(command: &str, tests: &str) -> Dir {
    let repo = shop();
    repo.suite(command)
        .node_tests("test/cart.test.js", tests)
        .commit();
    repo
}

/// A repo whose suite is Mocha, with a file for each of `tests`.
fn mocha_repo(tests: &[&str]) -> Dir {
    let repo = shop();
    repo.with_node_modules().scripts(&[("test", "mocha")]);
    for (number, tests) in tests.iter().enumerate() {
        repo.file(&format!("test/{number}.js"), tests);
    }
    repo
}

impl Ran {
    fn tail(&self) -> Vec<&str> {
        let lines = self.stdout.lines();
        lines.filter_map(|line| line.strip_prefix("  | ")).collect()
    }

    /// The last line of stderr, with `T` in the place of the time.
    fn summary(&self) -> String {
        let time = regex::Regex::new(r" in [\d.ms ]+s").unwrap();
        let last = self.stderr.lines().last().unwrap_or_default();
        time.replace(last, " in T").into_owned()
    }
}
