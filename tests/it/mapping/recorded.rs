//! Use cases whose tests come from the record rather than from a map.

use serde_json::json;

use super::bank::{ALL, REFUND_SKILL, bank, traced_bank};
use crate::support::{Dir, shop};

const REFUND: [&str; 1] = ["shop:UC-01"];
const UNRESOLVED: &str = "Unmapped scope (not run): shop:UC-01 — mapping unresolved";
/// It calls `refund` without naming it.
const HIDDEN: &str = "new (require('../src/account.js').Account)()['re' + 'fund'](1)";

fn record(shop: &Dir) -> &Dir {
    shop.regress(&["full", "--record"]).exits(0);
    shop
}

#[test]
#[ignore = "needs node"]
fn with_no_record_the_tests_that_name_its_functions_run_in_doubt() {
    let shop = bank();
    shop.node_test("hidden", HIDDEN).commit();
    shop.runs_just(&REFUND, &["refund"])
        .exits(4)
        .prints(UNRESOLVED)
        .says("which names `refund`")
        .says("regress full --record");
    record(&shop)
        .runs_just(&REFUND, &["hidden", "refund"])
        .exits(0);
    assert_eq!(shop.git(&["status", "--porcelain", "--ignored"]), "");
}

#[test]
#[ignore = "needs node"]
fn a_change_is_a_doubt_unless_all_that_it_reaches_runs() {
    let shop = bank();
    record(&shop)
        .edit_account("return sum")
        .file(REFUND_SKILL, "`Account.refund`")
        .runs_just(&REFUND, &["refund"])
        .exits(0);
    shop.edit_account("return -sum")
        .runs_just(&REFUND, &["refund"])
        .exits(4)
        .says("shop/test/withdraw.test.js");
    shop.regress(&["--changed"]).exits(0);
    shop.runs_just(&REFUND, &["refund"]).exits(0);
    shop.node_test("hidden", HIDDEN)
        .runs_just(&REFUND, &["refund"])
        .prints(UNRESOLVED);
    record(&shop)
        .touch("package.json")
        .runs_just(&REFUND, &["hidden", "refund"])
        .prints(UNRESOLVED);
}

#[test]
#[ignore = "needs node"]
fn a_test_that_failed_or_that_no_row_lists_is_a_doubt() {
    let shop = bank();
    shop.node_test("mail", "assert.fail()")
        .runs_just(&["full", "--record"], &ALL);
    shop.runs_just(&REFUND, &["refund"]).prints(UNRESOLVED);
    let plain = format!("require('node:test')('plain', () => {HIDDEN});");
    record(shop.node_test("mail", "")).file("test/plain.js", plain);
    shop.runs_just(&REFUND, &["refund"]).prints(UNRESOLVED);
    record(&shop)
        .runs_just(&REFUND, &["refund"])
        .prints(UNRESOLVED)
        .says("shop/test/plain.js");
}

#[test]
#[ignore = "needs node"]
fn documents_that_name_no_function_are_a_doubt() {
    let shop = bank();
    record(&shop);
    for text in ["Money goes back.", "`src/account.js`"] {
        shop.file(REFUND_SKILL, text)
            .runs_just(&REFUND, &[])
            .prints(UNRESOLVED);
    }
}

#[test]
#[ignore = "needs node"]
fn a_shard_goes_by_no_record() {
    let shop = bank();
    record(shop.node_test("hidden", HIDDEN))
        .runs_just(
            &["shop:UC-01", "--shard=1/1", "--json=../1.json"],
            &["refund"],
        )
        .prints(UNRESOLVED);
}

#[test]
#[ignore = "needs node"]
fn a_current_record_settles_test_files_that_the_map_lacks() {
    let shop = traced_bank();
    shop.node_test("hidden", HIDDEN)
        .node_test("idle", "")
        .runs_just(&REFUND, &["refund"])
        .prints(UNRESOLVED);
    record(&shop)
        .runs_just(&REFUND, &["hidden", "refund"])
        .exits(0);
    let test = "shop/test/hidden.test.js";
    shop.edit_map(|map| {
        map["decisions"] = json!([{"test": test, "token": "shop:UC-01", "choice": "reject"}]);
    });
    shop.runs_just(&REFUND, &["refund"]).exits(0);
    shop.node_test("idle", HIDDEN)
        .runs_just(&REFUND, &["refund"])
        .prints(UNRESOLVED);
}

#[test]
#[ignore = "needs pytest"]
fn tests_that_share_a_process_are_told_apart() {
    let shop = shop();
    let till = "def refund():\n    return 1\ndef pay():\n    return 2\n";
    shop.rows(&["| . | shop | unit | `test_*.py` | `pytest` | . |"])
        .file(".gitignore", "__pycache__\n")
        .file("till.py", till)
        .file(REFUND_SKILL, "`refund`");
    for name in ["refund", "pay"] {
        let log = format!("print('{name}', file=open(os.environ['RAN_LOG'], 'a'), flush=True)");
        let test = format!("import os, till\ndef test():\n    {log}\n    till.{name}()\n");
        shop.file(&format!("test_{name}.py"), test);
    }
    record(shop.commit())
        .file("till.py", till.replace('1', "3"))
        .runs_just(&REFUND, &["refund"])
        .exits(0);
    shop.file("till.py", till.replace('2', "refund()"))
        .runs_just(&REFUND, &["refund"])
        .prints(UNRESOLVED);
    shop.runs_just(&["map", "trace"], &["pay"])
        .prints("shop:UC-01: 2 tests");
}
