use super::{blocks_each, project};
use crate::support::{Dir, runners};

const SHOP: &str = "const fs = require('node:fs');
const fault = fs.readFileSync(`${__dirname}/fault.txt`, 'utf8');
exports.has = (name) => fault === name;
exports.start = () => fs.appendFileSync(process.env.RAN_LOG, 'old\\n');
exports.price = (row) => (row === 1 ? (fault === 'value' ? 8 : 7) : fault === 'subtest' ? 9 : row);
exports.close = () => { if (fault === 'teardown') throw new Error('still open'); };
exports.rest = () => { if (fault === 'crash') process.kill(process.pid, 'SIGKILL'); };
";

/// `tests` may use `shop`. They are followed by one in which the process may die, and by one more.
fn write(repo: &Dir, command: &str, import: &str, tests: &str) {
    let later =
        "test('dies', async () => { await new Promise((go) => setTimeout(go, 50)); shop.rest(); });
test('later', () => {});\n";
    repo.with_node_modules()
        .suite(command)
        .file("package.json", "{}")
        .file(".gitignore", "node_modules\ntest-results\n")
        .file("shop.cjs", SHOP);
    let (file, shop) = match import.starts_with("import") {
        true => ("test/shop.test.mjs", "import shop from '../shop.cjs';"),
        false => ("test/shop.test.js", "const shop = require('../shop.cjs');"),
    };
    repo.file(file, [import, shop, tests, later].join("\n"));
}

/// For a runner with neither subtests nor soft assertions.
const ROWS_AS_TESTS: &str = "describe('prices', () => {
  afterEach(() => { if (!shop.isClosed) { shop.isClosed = true; shop.close(); } });
  for (const row of [1, 2]) test(`old ${row}`, () => { shop.start(); assert.equal(shop.price(row), row); });
});";

const SOFT_ROWS: &str = "test.describe('prices', () => {
  test.afterEach(() => shop.close());
  test('old', () => { shop.start(); for (const row of [1, 2]) expect.soft(shop.price(row)).toBe(row); });
});";

fn node_at(repo: &Dir, program: &str) {
    let tests = "test('old', async (t) => {
  shop.start();
  t.after(() => shop.close());
  for (const row of [1, 2]) await t.test(`row ${row}`, () => assert.equal(shop.price(row), row));
  throw new Error('broken');
});";
    let import = "const { test } = require('node:test'), assert = require('assert');";
    write(repo, &format!("{program} --test"), import, tests);
}

pub fn node(repo: &Dir) {
    node_at(repo, "node");
}

pub fn node_20(repo: &Dir) {
    node_at(repo, runners().join("node20/bin/node").to_str().unwrap());
}

pub fn jest(repo: &Dir) {
    write(
        repo,
        "npx jest",
        "const assert = require('assert');",
        ROWS_AS_TESTS,
    );
}

pub fn vitest(repo: &Dir) {
    write(
        repo,
        "npx vitest run",
        "import { expect, test } from 'vitest';",
        SOFT_ROWS,
    );
}

pub fn mocha(repo: &Dir) {
    write(
        repo,
        "npx mocha",
        "const assert = require('assert'), test = it;",
        ROWS_AS_TESTS,
    );
}

pub fn playwright(repo: &Dir) {
    let import = "const { expect, test } = require('@playwright/test');";
    write(repo, "npx playwright test", import, SOFT_ROWS);
}

pub fn bun(repo: &Dir) {
    let import =
        "import { afterEach, describe, test } from 'bun:test'; import assert from 'assert';";
    write(repo, "bun test", import, ROWS_AS_TESTS);
}

pub fn deno(repo: &Dir) {
    let tests = "test('old', async (t) => {
  shop.start();
  for (const row of [2, 1]) await t.step(`row ${row}`, () => assert.equal(shop.price(row), row));
  shop.close();
});";
    let import = "import assert from 'node:assert'; const { test } = Deno;";
    write(repo, "deno test -A --no-lock", import, tests);
}

/// Fails the run in the way that `fault.txt` names.
const LAST_WORD: &str = "const { has } = require('./shop.cjs');
module.exports = () => {
  if (has('status')) process.exitCode = 1;
  if (has('exit')) process.exit(1);
  if (has('listener')) process.on('exit', () => { process.exitCode = 1; });
  if (has('uncaught')) setTimeout(() => { throw new Error('late'); }, 100);
};\n";

#[test]
#[ignore = "needs node"]
fn a_node_test_file_has_no_hidden_last_word() {
    let repo = project(node);
    let tests = repo.read("test/shop.test.js") + "test.after(require('../last.cjs'));\n";
    repo.file("last.cjs", LAST_WORD)
        .file("test/shop.test.js", tests);
    blocks_each(&repo, &["status", "exit", "uncaught"]);
}

#[test]
#[ignore = "needs jest"]
fn jests_global_teardown_is_heard() {
    let repo = project(jest);
    let settings = "module.exports = { globalTeardown: './last.cjs' };";
    repo.file("last.cjs", LAST_WORD)
        .file("jest.config.js", settings);
    blocks_each(&repo, &["status", "exit", "listener", "uncaught"]);
}

#[test]
#[ignore = "needs jest"]
fn a_jest_reporter_has_its_say() {
    let repo = project(jest);
    let reporter = "module.exports = class {
  getLastError() { return require('./shop.cjs').has('slow') && new Error('too slow'); }
};";
    let settings = "module.exports = { reporters: ['default', './judge.js'] };";
    repo.file("judge.js", reporter)
        .file("jest.config.js", settings);
    blocks_each(&repo, &["slow"]);
}

#[test]
#[ignore = "needs vitest"]
fn vitests_global_teardown_has_its_say() {
    let repo = project(vitest);
    repo.file("last.cjs", LAST_WORD)
        .file(
            "setup.mjs",
            "export { default as teardown } from './last.cjs';",
        )
        .file(
            "vitest.config.mjs",
            "export default { test: { globalSetup: './setup.mjs' } };",
        );
    blocks_each(&repo, &["status"]);
}

#[test]
#[ignore = "needs mocha"]
fn mochas_global_teardown_is_heard() {
    let repo = project(mocha);
    repo.file("last.cjs", LAST_WORD)
        .file(
            "setup.js",
            "exports.mochaGlobalTeardown = require('./last.cjs');",
        )
        .file(
            ".mocharc.json",
            r#"{ "require": "./setup.js", "parallel": true, "jobs": 2 }"#,
        );
    blocks_each(&repo, &["exit", "uncaught"]);
}

#[test]
#[ignore = "needs mocha"]
fn an_exit_listener_that_ends_node_is_not_excused() {
    let repo = project(mocha);
    let listener = "for (const code of [1, 3]) if (shop.has(`${code}`)) process.on('exit', () => process.exit(code));\n";
    let tests = repo.read("test/shop.test.js") + listener;
    blocks_each(repo.file("test/shop.test.js", tests), &["1", "3"]);
}

#[test]
#[ignore = "needs jest"]
fn a_status_that_jest_is_set_to_give_is_accounted_for() {
    let repo = project(jest);
    repo.file(
        "jest.config.js",
        "module.exports = { testFailureExitCode: 7 };",
    );
    blocks_each(&repo, &["value"]);
}

#[test]
#[ignore = "needs bun"]
fn a_script_that_bun_preloads_has_its_say() {
    let repo = project(bun);
    repo.file("last.cjs", LAST_WORD)
        .file(
            "setup.js",
            "require('bun:test').afterAll(require('./last.cjs'));",
        )
        .file("bunfig.toml", "[test]\npreload = ['./setup.js']\n");
    blocks_each(&repo, &["status", "exit"]);
}

#[test]
#[ignore = "needs playwright"]
fn a_playwright_reporter_has_its_say() {
    let repo = project(playwright);
    let reporter = "module.exports = class {
  onEnd() { if (require('./shop.cjs').has('slow')) return { status: 'failed' }; }
};";
    let settings = "module.exports = { reporter: './judge.js' };";
    repo.file("judge.js", reporter)
        .file("playwright.config.js", settings);
    blocks_each(&repo, &["slow"]);
}

#[test]
#[ignore = "needs jest and playwright"]
fn a_failure_that_moves_to_another_unnamed_project_is_new() {
    let check = |region: &str| {
        format!(
            "if (require('../shop.cjs').has('moved') === ({region} === 'us')) throw new Error('untaxed');"
        )
    };
    let repo = project(jest);
    let settings =
        "module.exports = { projects: ['eu', 'us'].map((REGION) => ({ globals: { REGION } })) };";
    repo.file("jest.config.js", settings).file(
        "test/shop.test.js",
        format!("test('old', () => {{ {} }});", check("REGION")),
    );
    blocks_each(&repo, &["moved"]);

    let repo = project(playwright);
    let settings =
        "module.exports = { projects: ['eu', 'us'].map((locale) => ({ use: { locale } })) };";
    let test = format!(
        "require('@playwright/test').test('old', ({{ locale }}) => {{ {} }});",
        check("locale")
    );
    repo.file("playwright.config.js", settings)
        .file("test/shop.test.js", test);
    blocks_each(&repo, &["moved"]);
}
