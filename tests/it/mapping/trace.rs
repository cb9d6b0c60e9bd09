//! `regress map trace`.

use nix::sys::signal::Signal;
use serde_json::json;

use super::bank::{ALL, OWN_ROW, REFUND_SKILL, bank, traced_bank};
use crate::support::Dir;
use crate::support::scoped::MAP;

const TRACE: [&str; 2] = ["map", "trace"];

/// The relationships of `token`, as `<test> <status>`.
fn related(shop: &Dir, token: &str) -> Vec<String> {
    let map = shop.saved_map();
    let mappings = map["mappings"].as_array().unwrap().iter();
    mappings
        .filter(|mapping| mapping["token"] == format!("shop:{token}"))
        .map(|mapping| {
            let test = mapping["test"].as_str().unwrap();
            let name = test.rsplit('/').next().unwrap().replace(".test.js", "");
            format!("{name} {}", mapping["status"].as_str().unwrap())
        })
        .collect()
}

#[test]
#[ignore = "needs node"]
fn two_use_cases_that_share_a_module_get_separate_tests() {
    let shop = bank();
    shop.runs_just(&TRACE, &ALL)
        .exits(0)
        .prints("Traced 3 test files; 0 unchanged.")
        .prints("shop:UC-01: 1 test");
    assert_eq!(
        shop.git(&["status", "--porcelain", "-uall"]),
        format!("?? {MAP}\n")
    );
    let map = shop.saved_map();
    assert_eq!(map["tests"][1].get("traces"), None);
    let mapping = &map["mappings"][0];
    assert_eq!(mapping["source"], "inferred");
    assert_eq!(mapping["evidence"][0]["symbol"], "Account.refund");
    assert_eq!(mapping["evidence"][1]["file"], REFUND_SKILL);
    shop.runs_just(&["shop:UC-02"], &["withdraw"])
        .prints("Unmapped scope (not run): None");
    shop.touch("src/account.js")
        .runs_just(&["shop:UC-01"], &["refund"])
        .says("rechecked");
}

#[test]
#[ignore = "needs node"]
fn only_the_tests_that_a_change_reaches_are_traced_again() {
    let shop = traced_bank();
    let before = shop.read(MAP);
    shop.runs_just(&TRACE, &[]).exits(0);
    shop.runs_just(&["map", "trace", "--all", "-j2"], &ALL)
        .exits(0);
    assert_eq!(shop.read(MAP), before);
    shop.edit_account("return sum")
        .runs_just(&TRACE, &["refund"])
        .prints("Traced 1 test file; 2 unchanged.");
    shop.commit().runs_just(&TRACE, &[]);
    shop.touch("package.json").runs_just(&TRACE, &ALL);
}

#[test]
#[ignore = "needs node"]
fn it_shares_its_record_with_other_runs() {
    let shop = bank();
    shop.runs_just(&["full", "--record"], &ALL);
    shop.runs_just(&TRACE, &[]).prints("shop:UC-01: 1 test");
    shop.edit_account("return -sum")
        .runs_just(&TRACE, &["withdraw"]);
    shop.runs_just(&["--changed"], &[]).exits(0);
}

#[test]
#[ignore = "needs node"]
fn it_needs_no_store() {
    let shop = bank();
    for store in ["", "package.json"] {
        let mut command = shop.command(&TRACE);
        shop.run(command.env("REGRESS_CACHE_DIR", store))
            .exits(0)
            .prints("Traced 3 test files; 0 unchanged.")
            .prints("shop:UC-01: 1 test");
    }
}

#[test]
#[ignore = "needs node"]
fn the_traces_of_an_older_map_are_dropped_but_not_those_of_another_tool() {
    let shop = traced_bank();
    let mut expected = shop.saved_map();
    expected["tests"][1]["traces"] = json!({"inputs": "theirs"});
    shop.edit_map(|map| {
        *map = expected.clone();
        map["tests"][0]["traces"] =
            json!({"loaded": {}, "called": {}, "startsPrograms": false, "inputs": "ab"});
    });
    shop.runs_just(&TRACE, &[]).exits(0);
    assert_eq!(shop.saved_map(), expected);
}

#[test]
#[ignore = "needs node"]
fn a_test_file_that_no_row_lists_leaves_its_location_incomplete() {
    let shop = bank();
    shop.file("test/helper.js", "exports.help = () => {};\n")
        .node_test("mail", "require('./helper.js').help()")
        .retrace();
    assert_eq!(shop.saved_map()["locations"][0]["complete"], true);
    shop.file(
        "test/plain.js",
        "require('node:test')('plain', () => {});\n",
    )
    .regress(&TRACE)
    .exits(0)
    .prints_text("shop/test/plain.js");
    assert_eq!(shop.saved_map()["locations"][0]["complete"], false);
}

#[test]
#[ignore = "needs node"]
fn every_form_of_code_span_is_read_without_running_a_test() {
    let shop = bank();
    shop.file(
        "src/order.js",
        "class Order { refund() {} }\nexports.Order = Order;\n",
    )
    .node_test("order", "new (require('../src/order.js').Order)().refund()")
    .retrace();
    let (own, both) = (["refund mapped"], ["order mapped", "refund mapped"]);
    for (text, expected) in [
        ("`refund`", &both[..]),
        ("`refund(sum)`", &both),
        ("`Account.refund`", &own),
        ("`Account#refund`", &own),
        ("`src/account.js:refund`", &own),
        ("`src/account.js#refund`", &own),
        ("`refund()` in `account.js`", &own),
        (
            "## Key Components\n- `src/account.js`\n## Key Functions\n- `refund`",
            &own,
        ),
        (
            "- `src/account.js`\n  - `refund`\n- `src/order.js`",
            &["order unresolved", "refund mapped"],
        ),
        (
            "`src/account.js`",
            &["refund unresolved", "withdraw unresolved"],
        ),
        (
            "`src/account.js:12`",
            &["refund unresolved", "withdraw unresolved"],
        ),
        ("`Account`", &["refund unresolved", "withdraw unresolved"]),
        ("```\nrefund\n```\nrefund, `POST /refund`", &[]),
    ] {
        shop.file(REFUND_SKILL, text)
            .runs_just(&TRACE, &[])
            .exits(0);
        assert_eq!(related(&shop, "UC-01"), expected, "{text}");
    }
}

#[test]
#[ignore = "needs node"]
fn a_domain_gets_calls_into_its_files_and_the_tests_of_its_use_cases() {
    let shop = bank();
    shop.git(&["rm", "-rq", ".claude/skills/uc-*"]);
    shop.node_test("import", "require('../src/mail.js')")
        .file(
            ".claude/rules/product.md",
            "## Use Cases\n\n| ID | Use Case | Domains | Key Functions |\n|-|-|-|-|\n\
             | UC-01 | Refund | billing, `mail` | `refund` |\n| UC-02 | Browse | | `pending` |\n",
        )
        .file(
            ".claude/rules/architecture.md",
            "## Functional Domains\n\n| Domain | Key Components |\n|-|-|\n\
             | billing | |\n| mail | `src/mail.js` |\n",
        )
        .regress(&TRACE)
        .exits(0)
        .prints("shop:UC-02: 0 tests, not assessed: its documents name no existing code");
    assert_eq!(related(&shop, "domain-billing"), ["refund mapped"]);
    assert_eq!(
        related(&shop, "domain-mail"),
        ["mail mapped", "refund mapped"]
    );
    shop.runs_just(&["shop:domain-billing", "shop:UC-02"], &["refund"])
        .prints("Unmapped scope (not run): shop:UC-02 — mapping unresolved");
}

#[test]
#[ignore = "needs node"]
fn new_files_are_added_and_gone_ones_dropped_while_decisions_stand() {
    let shop = traced_bank();
    let test = "shop/test/refund.test.js";
    let decisions =
        json!([{"test": test, "token": "shop:UC-01", "choice": "reject", "reason": "No."}]);
    shop.edit_map(|map| map["decisions"] = decisions.clone());
    shop.runs_just(&TRACE, &[]).prints("shop:UC-01: 0 tests");
    shop.git(&["mv", "-f", "test/refund.test.js", "test/moved.test.js"]);
    shop.runs_just(&TRACE, &["refund"]).exits(0);
    let map = shop.saved_map();
    assert_eq!(related(&shop, "UC-01"), ["moved mapped"]);
    assert_eq!(map["tests"].as_array().unwrap().len(), 3);
    assert_eq!(map["decisions"], decisions);
}

#[test]
#[ignore = "needs node"]
fn a_failing_test_is_named_and_leaves_its_location_incomplete() {
    let shop = traced_bank();
    shop.node_test("mail", "assert.fail('no stamp')")
        .runs_just(&TRACE, &["mail"])
        .exits(1)
        .prints("Not traced: shop/test/mail.test.js — it fails");
    shop.runs_just(&["shop:UC-01"], &["refund"])
        .says("is incomplete");
    shop.node_test("mail", "")
        .runs_just(&TRACE, &["mail"])
        .exits(0);
    assert_eq!(shop.saved_map()["locations"][0]["complete"], true);
}

#[test]
fn a_test_that_cannot_be_traced_is_named_and_not_run() {
    let shop = bank();
    shop.with_shell_runner()
        .strategy_rows(&[[".", "shop", "./run-all", "."]], "")
        .file("test/a.sh", "echo a >> \"$RAN_LOG\"\n")
        .runs_just(&TRACE, &[])
        .exits(1)
        .prints(
            "Not traced: shop/test/a.sh — only JavaScript, TypeScript, Python and Go can be traced",
        );
    assert_eq!(shop.saved_map()["locations"][0]["complete"], false);
}

#[test]
#[ignore = "needs node"]
fn a_row_that_cannot_run_here_waits_for_include() {
    let shop = bank();
    let prerequisites = "\n## Run Prerequisites\n\n### .\n\n- Local run: slow";
    shop.rows(&[OWN_ROW, prerequisites])
        .runs_just(&TRACE, &[])
        .exits(0)
        .prints("Not traced: shop/test/mail.test.js — not run: slow");
    assert_eq!(shop.saved_map()["locations"][0]["complete"], false);
    shop.runs_just(&["map", "trace", "--include", "slow"], &ALL)
        .exits(0);
}

#[test]
#[ignore = "needs node"]
fn an_interrupt_leaves_the_location_incomplete() {
    let shop = bank();
    shop.node_test(
        "withdraw",
        "fs.writeFileSync('ready', ''); setInterval(() => {}, 99)",
    );
    let call = shop.spawn(&TRACE);
    shop.await_file("ready");
    call.signal(Signal::SIGINT);
    call.wait().exits(130);
    assert_eq!(shop.saved_map()["locations"][0]["complete"], false);
    shop.node_test("withdraw", "")
        .runs_just(&TRACE, &ALL)
        .exits(0);
}

#[test]
#[ignore = "needs node"]
fn a_trace_starts_the_services() {
    let shop = bank();
    let config = "services = ['web']\n[[service]]\nname = 'web'\nready = 'test -e \"$HOME/up\"'\n\
                  start = 'echo web >> \"$RAN_LOG\"; touch \"$HOME/up\"; exec sleep 120'\n";
    shop.file("regress.toml", config)
        .runs_just(
            &["map", "trace", "-j2"],
            &["mail", "refund", "web", "withdraw"],
        )
        .exits(0);
}
