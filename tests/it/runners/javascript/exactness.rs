//! What decides the gate: failures, focus and an early end are seen where they are, and nowhere else.

use super::*;

/// A run of one file with this `body`.
fn run_of(kit: Kit, body: &str) -> Analysed {
    let shop = kit.project();
    shop.file("test/a.test.js", kit.source(body));
    analyse(kit, &shop, kit.command)
}

const NODE_ONLY: Kit = Kit {
    command: "node --test --test-only",
    ..NODE
};
const JEST_WORKERS: Kit = Kit {
    command: "jest -w 2 --workerIdleMemoryLimit=4GB",
    ..JEST
};

for_each!(a_focus_that_holds_no_test_back_is_none:
    jest = JEST, jest_workers = JEST_WORKERS, vitest = VITEST, mocha = MOCHA, playwright = PLAYWRIGHT, bun = BUN, node = NODE_ONLY);

fn a_focus_that_holds_no_test_back_is_none(kit: Kit) {
    let body = "it.only('mine', () => {});
it.only('mine too', () => {});
it.skip('later', () => {});
describe.skip('some day', () => {
  it('flies', () => {});
});";
    run_of(kit, body).does_not_find("focused").ran.exits(0);
}

for_each!(an_option_named_only_is_no_focus: jest = JEST, vitest = VITEST, bun = BUN,
    node = Kit { command: "node test/a.test.js", ..NODE });

fn an_option_named_only_is_no_focus(kit: Kit) {
    let body = "const never = it.skip, settings = { only: true };
it('reads', () => assert(settings.only));
never('flies', () => {});
if (!settings) it('swims', () => {});";
    run_of(kit, body).does_not_find("focused").ran.exits(0);
}

for_each!(a_focused_group_is_found_out: jest_workers = JEST_WORKERS, vitest = VITEST, mocha = MOCHA, playwright = PLAYWRIGHT, bun = BUN, node = NODE_ONLY);

fn a_focused_group_is_found_out(kit: Kit) {
    let body = "describe.only('cart', () => {\n  it('pays', () => {});\n});\nit('fails', () => assert.fail());";
    run_of(kit, body).finds("focused", "critical");
}

for_each!(a_focus_in_a_helper_is_found_out: jest = JEST, jest_workers = JEST_WORKERS, mocha = MOCHA);

fn a_focus_in_a_helper_is_found_out(kit: Kit) {
    let shop = kit.project();
    shop.file(
        "helper.js",
        "module.exports = (title) => it.only(title, () => {});",
    )
    .file(
        "test/a.test.js",
        kit.source("require('../helper.js')('mine');\nit('fails', () => assert.fail());"),
    );
    analyse(kit, &shop, kit.command).finds("focused", "critical");
}

for_each!(a_focus_in_an_imported_module_is_found_out: vitest = VITEST, bun = BUN);

fn a_focus_in_an_imported_module_is_found_out(kit: Kit) {
    let shop = kit.project();
    let helper = |body| shop.file("helper.ts", kit.source(body));
    let test = |body| {
        let body = format!("import {{ mine }} from '../helper.js';\n{body}");
        shop.file("test/a.test.js", kit.source(&body))
    };
    helper("export const mine = (title) => it.only(title, () => {});");
    test("mine('mine');\nit('fails', () => assert.fail());");
    analyse(kit, &shop, kit.command).finds("focused", "critical");
    helper("export const mine = (title, only) => (only ? it.only : it.skip)(title, () => {});");
    test("mine('later');\nit('passes', () => {});");
    analyse(kit, &shop, kit.command).does_not_find("focused");
    helper(
        "export function mine(title, only) { if (only) it.only(title, () => {}); else it(title, () => {}); }",
    );
    test("mine('plain');\nif (!mine) it('never', () => {});");
    analyse(kit, &shop, kit.command).does_not_find("focused");
}

for_each!(an_expected_failure_passes:
    jest = Kit { imports: "const fails = it.failing;", ..JEST },
    vitest = Kit { imports: "import { it } from 'vitest'; const fails = it.fails;", ..VITEST },
    playwright = Kit { imports: "const { fail: fails } = require('@playwright/test').test;", ..PLAYWRIGHT },
    bun = Kit { imports: "import { it } from 'bun:test'; const fails = it.failing;", ..BUN });

fn an_expected_failure_passes(kit: Kit) {
    run_of(kit, "fails('known', () => { assert.fail(); });")
        .counts([1, 0, 0, 0])
        .ran
        .exits(0);
    run_of(kit, "fails('mended', () => {});")
        .counts([0, 1, 0, 0])
        .ran
        .exits(1);
}

for_each!(tests_of_one_name_count_apart: node = NODE, jest = JEST, vitest = VITEST, mocha = MOCHA, bun = BUN, deno = DENO);

fn tests_of_one_name_count_apart(kit: Kit) {
    let body = "it('pays', () => {});\nit('pays', () => assert.fail());\nit('pays', () => {});\nit('pays > twice', () => {});";
    assert_eq!(
        run_of(kit, body).counts([3, 1, 0, 0]).failure("pays")["line"],
        3
    );
}

for_each!(a_slow_hook_fails_its_test: jest = JEST,
    vitest = Kit { imports: "import { it, afterEach } from 'vitest';", ..VITEST });

fn a_slow_hook_fails_its_test(kit: Kit) {
    let body = "afterEach(async () => { await new Promise((done) => setTimeout(done, 400)); throw new Error('still open'); });\nit('saves', () => {});";
    assert_eq!(
        run_of(kit, body).counts([0, 1, 0, 0]).failure("saves")["error"],
        "still open"
    );
}

for_each!(a_last_hook_that_fails_is_an_error: jest = Kit { imports: "const after = afterAll;", ..JEST }, mocha = MOCHA,
    vitest = Kit { imports: "import { it, afterAll as after } from 'vitest';", ..VITEST });

fn a_last_hook_that_fails_is_an_error(kit: Kit) {
    run_of(
        kit,
        "after(() => { throw new Error('still open'); });\nit('saves', () => {});",
    )
    .counts([1, 0, 1, 0]);
}

for_each!(a_runner_that_ends_its_process_after_the_tests_has_finished:
    jest = Kit { command: "jest --forceExit", ..JEST },
    jest_teardown = Kit { command: "jest --globalTeardown ./leave.js", ..JEST },
    mocha = Kit { command: "mocha --exit", ..MOCHA },
    node_hook = Kit { imports: "const { it, after } = require('node:test'); after(() => process.exit(0));", ..NODE },
    mocha_hook = Kit { imports: "after(() => process.exit(0));", ..MOCHA },
    node = Kit { command: "node --test --test-force-exit", ..NODE });

fn a_runner_that_ends_its_process_after_the_tests_has_finished(kit: Kit) {
    let shop = kit.project();
    shop.file("leave.js", "module.exports = () => process.exit(0);")
        .file(
            "test/a.test.js",
            kit.source("it('listens', () => { setInterval(() => {}, 1000); });"),
        );
    analyse(kit, &shop, kit.command)
        .counts([1, 0, 0, 0])
        .does_not_find("aborted")
        .ran
        .exits(0);
}

for_each!(a_file_that_ends_the_process_before_its_tests_start_is_found_out: node = NODE, node_20 = NODE_20, jest = JEST, mocha = MOCHA,
    node_script = Kit { command: "node test/a.test.js", ..NODE });

fn a_file_that_ends_the_process_before_its_tests_start_is_found_out(kit: Kit) {
    let body = "it('fails', () => assert.fail());\nprocess.exit(0);";
    run_of(kit, body).finds("aborted", "critical").ran.exits(1);
}

for_each!(tests_that_passed_before_an_early_end_are_counted: jest = JEST, mocha = MOCHA);

fn tests_that_passed_before_an_early_end_are_counted(kit: Kit) {
    let body = "it('first', () => {}); it('waits', () => new Promise((done) => setTimeout(done, 700))); it('leaves', () => process.exit(0));";
    run_of(kit, body).counts([2, 0, 0, 0]).ran.exits(1);
}

for_each!(a_listing_executes_no_test:
    jest = Kit { command: "jest --listTests", ..JEST },
    vitest = Kit { command: "vitest list", ..VITEST },
    mocha = Kit { command: "mocha --dry-run", ..MOCHA },
    playwright = Kit { command: "playwright test --list", ..PLAYWRIGHT });

fn a_listing_executes_no_test(kit: Kit) {
    let ran = run_of(kit, "it('pays', () => {});").ran;
    ran.exits(3).prints("Not run: shop — no test executed");
}

for_each!(a_set_up_that_ends_the_process_is_found_out:
    jest = Kit { command: "jest --globalSetup ./leave.js", ..JEST }, vitest = VITEST, playwright = PLAYWRIGHT);

fn a_set_up_that_ends_the_process_is_found_out(kit: Kit) {
    let shop = kit.project();
    shop.file("leave.js", "module.exports = () => process.exit(0);")
        .file(
            "vitest.config.mjs",
            "export default { test: { globalSetup: './leave.js' } };",
        )
        .file(
            "playwright.config.js",
            "module.exports = { globalSetup: './leave.js' };",
        );
    kit.logging_file(&shop, "test/a.test.js");
    analyse(kit, &shop, kit.command).finds("aborted", "critical");
}

#[test]
#[ignore = "needs the JavaScript runners"]
fn a_call_that_runs_no_test_is_not_unfinished() {
    let shop = MOCHA.project();
    MOCHA.logging_file(&shop, "test/a.test.js");
    shop.dir("empty");
    let idle = "jest --listTests && jest --version && vitest list --filesOnly && mocha --version && playwright test --list --pass-with-no-tests none \
        && deno test --no-run && (cd empty && bun test --pass-with-no-tests)";
    analyse(MOCHA, &shop, &format!("{idle} && mocha"))
        .does_not_find("aborted")
        .ran
        .exits(0);
    assert_eq!(shop.logged(), ["test/a.test.js"]);
}

for_each!(tests_see_what_they_would_see_bare:
    node = NODE, node_20 = NODE_20, jest = JEST, jest_workers = JEST_WORKERS, vitest = VITEST, mocha = MOCHA, playwright = PLAYWRIGHT, bun = BUN, deno = DENO,
    node_script = Kit { command: "node test/a.test.js", ..NODE },
    node_unisolated = Kit { command: "node --test --test-isolation=none", ..NODE },
    mocha_restarted = Kit { command: "mocha --expose-gc", ..MOCHA },
    own_options = Kit { command: "NODE_OPTIONS=--no-deprecation mocha", ..MOCHA });

fn tests_see_what_they_would_see_bare(kit: Kit) {
    let shop = kit.project();
    let body = "it('sees', () => {
  const own = /^(REGRESS_RUNNING_IN|npm_config_yes|BROWSERSLIST_.*)$/;
  Object.entries(process.env).filter(([name]) => !own.test(name)).forEach((pair) => log(pair.join('=')));
  log(JSON.stringify([process.argv.slice(1), process.execArgv]));
});";
    // A program that cannot be followed has every runner asked.
    shop.file("test/a.test.js", kit.source(body))
        .script("prepare", "true");
    let command = format!("\"$(echo ./prepare)\" && {}", kit.command);
    let bare = logged_by(&shop, || {
        shop.run(
            shop.program("sh")
                .args(["-c", &command])
                .env("PATH", kit.path()),
        )
        .exits(0);
    });
    let asked = logged_by(&shop, || {
        analyse(kit, &shop, &command).counts([1, 0, 0, 0]);
    });
    assert_eq!(asked, bare);
}

const STARTS_RUNNERS: &str = "const { spawnSync } = require('node:child_process');
const { NODE_TEST_CONTEXT, ...env } = process.env;
function startRunners() {
  for (const command of ['mocha inner/fails.js', 'node --test inner/fails.js', 'bun test ./inner/fails.js']) {
    assert.equal(spawnSync(command, { shell: true, env }).status, 1, command);
  }
  const mocha = new (require('mocha').Mocha)({ reporter: function () {} });
  mocha.suite.addTest(new (require('mocha').Test)('inner', () => assert.fail()));
  return new Promise((done) => mocha.run(done)).then((failures) => assert.equal(failures, 1));
}";

fn project_with_failing_fixture(kit: Kit) -> Dir {
    let shop = kit.project();
    shop.file("inner/fails.js", "(globalThis.it || require('node:test'))('inner', () => { throw new Error('as it should'); });");
    shop
}

for_each!(a_runner_that_a_test_starts_is_not_read:
    node = NODE, vitest = Kit { command: "vitest run --testTimeout 60000", ..VITEST }, mocha = Kit { command: "mocha -t 0", ..MOCHA },
    node_script = Kit { command: "node test/a.test.js", ..NODE },
    node_unisolated = Kit { command: "node --test --test-isolation=none", ..NODE });

fn a_runner_that_a_test_starts_is_not_read(kit: Kit) {
    let shop = project_with_failing_fixture(kit);
    shop.file(
        "test/a.test.js",
        kit.source(&format!("{STARTS_RUNNERS}\nit('starts', startRunners);")),
    );
    let analysed = analyse(kit, &shop, kit.command);
    assert_eq!(analysed.tests(), ["pass test/a.test.js: starts"]);
    analysed.ran.exits(0);
}

#[test]
#[ignore = "needs the JavaScript runners"]
fn a_script_of_assertions_is_told_from_one_that_only_starts_a_runner() {
    let shop = project_with_failing_fixture(MOCHA);
    shop.file(
        "test.js",
        MOCHA.source(&format!("{STARTS_RUNNERS}\nstartRunners();")),
    )
    .file(
        "start.js",
        "require('child_process').spawnSync('mocha', ['inner']);",
    );
    assert!(
        !analyse(MOCHA, &shop, "node test.js")
            .ran
            .exits(0)
            .stdout
            .contains("as it should")
    );
    analyse(MOCHA, &shop, "node start.js").counts([0, 1, 0, 0]);
}

for_each!(a_message_keeps_a_difference_that_lies_deep: node = NODE, mocha = MOCHA, vitest = VITEST);

fn a_message_keeps_a_difference_that_lies_deep(kit: Kit) {
    let body = "const order = (town) => ({ a: { b: { c: { d: { e: { f: [...Array(200).keys(), `seen\\n  at noon in ${town}`] } } } } } });
it('is whole', () => assert.deepStrictEqual(order('Bergen'), order('Porto'), 'not the same'));";
    let analysed = run_of(kit, body);
    let message = analysed.failure("is whole")["error"].as_str().unwrap();
    assert!(
        message.contains("Bergen") && message.contains("Porto"),
        "{message}"
    );
}

for_each!(a_test_counts_in_each_project: jest = JEST, vitest = VITEST, playwright = PLAYWRIGHT);

fn a_test_counts_in_each_project(kit: Kit) {
    let shop = kit.project();
    shop.file("jest.config.js", "module.exports = { projects: [{ displayName: 'one' }, { displayName: 'two' }] };")
        .file("vitest.config.mjs", "export default { test: { projects: [{ test: { name: 'one' } }, { test: { name: 'two' } }] } };")
        .file("playwright.config.js", "module.exports = { projects: [{ name: 'one' }, { name: 'two' }] };");
    kit.logging_file(&shop, "test/a.test.js");
    analyse(kit, &shop, kit.command)
        .counts([2, 0, 0, 0])
        .ran
        .exits(0);
}
