//! `regress --changed`.

use serde_json::json;

use super::bank::{ACCOUNT, ALL, OWN_ROW, REFUND_SKILL, bank, traced_bank};
use crate::support::scoped::{MAP, shell_shop};
use crate::support::{Dir, STRATEGY, sandbox, shop};

const CHANGED: [&str; 1] = ["--changed"];
const WITH_FULL: &str = "Mode: Scoped + full";

fn reset(repo: &Dir) {
    repo.git(&["reset", "-q", "--hard"]);
    repo.git(&["clean", "-qfd"]);
}

#[test]
#[ignore = "needs node"]
fn a_change_runs_the_tests_that_load_it_and_says_what_they_cover() {
    let shop = traced_bank();
    shop.file("src/account.js", ACCOUNT.replace("return sum", "return 0"));
    shop.runs_just(&["--changed", "--dry-run"], &[])
        .exits(0)
        .prints("Dry run: 1 command would run");
    shop.runs_just(&CHANGED, &["refund", "withdraw"])
        .exits(1)
        .prints("Mode: Scoped")
        .never_says(WITH_FULL)
        .says("The change to shop/src/account.js selects shop/test/refund.test.js, shop/test/withdraw.test.js.")
        .says("Covered: shop:UC-01, shop:UC-02.");
    reset(&shop);
    shop.touch("test/mail.test.js").node_test("new", "");
    shop.runs_just(&CHANGED, &["mail", "new"])
        .exits(0)
        .never_says(WITH_FULL);
}

#[test]
#[ignore = "needs node"]
fn no_change_is_no_result() {
    let shop = traced_bank();
    shop.runs_just(&CHANGED, &[]).exits(3).says("No change");
    shop.file("README.md", "# Shop\n")
        .file("make-it-work/plan.json", "{}")
        .file("result.json", "{}")
        .touch(REFUND_SKILL)
        .touch(MAP)
        .runs_just(&["--changed", "--json", "result.json"], &[])
        .exits(3)
        .never_says("PASS");
}

#[test]
#[ignore = "needs node"]
fn a_file_that_no_trace_accounts_for_runs_the_full_suite() {
    let shop = bank();
    shop.file("rates.json", "{}")
        .node_test(
            "mail",
            "require('../rates.json'); require('../src/mail.js')",
        )
        .retrace();
    let falls_back = |why: &str| {
        shop.runs_just(&CHANGED, &ALL)
            .prints(WITH_FULL)
            .prints("Suite(s) run: npm test")
            .says(why);
        reset(&shop);
    };
    for (file, content, why) in [
        (
            "package-lock.json",
            "{}",
            "package-lock.json is configuration",
        ),
        ("rates.json", "[]", "rates.json is data"),
        ("test/expected.md", "", "test/expected.md is data"),
        ("src/new.js", "", "src/new.js is in no trace"),
        (MAP, "{", "its map is invalid"),
    ] {
        shop.file(file, content);
        falls_back(why);
    }
    shop.git(&["mv", "src/mail.js", "src/post.js"]);
    falls_back("src/mail.js is deleted or renamed");
}

#[test]
#[ignore = "needs node"]
fn a_committed_change_counts_by_the_snapshot_and_then_by_the_stale_trace() {
    let shop = traced_bank();
    shop.touch("src/mail.js")
        .commit()
        .runs_just(&CHANGED, &["mail"])
        .says("The change to shop/src/mail.js");
    let id = shop.git(&["hash-object", "src/mail.js"]);
    shop.edit_map(|map| map["snapshots"]["shop"]["files"]["src/mail.js"] = id.trim().into());
    shop.runs_just(&CHANGED, &["mail"])
        .says("A stale trace selects");
    shop.file("old.txt", "")
        .retrace()
        .git(&["rm", "-q", "old.txt"]);
    shop.commit()
        .runs_just(&CHANGED, &ALL)
        .says("old.txt is deleted");
}

#[test]
#[ignore = "needs node"]
fn base_widens_the_change_and_gives_triage() {
    let shop = traced_bank();
    shop.git(&["switch", "-qc", "work"]);
    shop.touch("src/mail.js").retrace();
    shop.runs_just(&CHANGED, &[]).exits(3);
    shop.runs_just(&["--changed", "--base", "main"], &["mail"])
        .exits(0);
    shop.runs_just(&["--changed", "--base", "absent"], &ALL)
        .says("has no `absent` to compare with");
    shop.file("src/account.js", ACCOUNT.replace("return sum", "return 0"));
    let result = shop.regress(&["--changed", "--base", "main", "--format", "json"]);
    assert!(
        result
            .exits(1)
            .stdout
            .contains(r#""verdict": "regression""#),
        "{result}"
    );
}

#[test]
#[ignore = "needs node"]
fn tests_that_cannot_be_seen_into_run_with_any_change() {
    let shop = bank();
    shop.file(".gitignore", "out/\n")
        .file("out/mail.js", "")
        .node_test("built", "require('../out/mail.js')")
        .node_test("spawns", "require('node:child_process').execSync('true')")
        .retrace()
        .edit_map(|map| map["tests"][2]["traces"] = json!("of another tool"));
    shop.runs_just(&CHANGED, &[]).exits(3);
    shop.touch("src/mail.js")
        .runs_just(&CHANGED, &["built", "mail", "refund", "spawns"])
        .says("Having no trace selects shop/test/refund.test.js")
        .says("Starting other programs selects shop/test/spawns.test.js");
}

#[test]
#[ignore = "needs node"]
fn evidence_selects_a_test_whose_trace_lacks_the_file() {
    let shop = traced_bank();
    shop.edit_map(|map| map["mappings"][0]["evidence"][0]["file"] = "src/mail.js".into());
    shop.touch("src/mail.js")
        .runs_just(&CHANGED, &["mail", "refund"]);
}

#[test]
#[ignore = "needs node"]
fn tests_that_the_map_does_not_list_are_not_lost() {
    let shop = bank();
    shop.rows(&[&OWN_ROW.replace("*.test", "mail.test")]);
    shop.regress(&["map", "trace"]).exits(1);
    shop.commit()
        .touch("src/mail.js")
        .runs_just(&CHANGED, &ALL)
        .says("is not among the row's `Test files`");

    shop.rows(&[OWN_ROW])
        .scripts(&[("test", "node --test && ./run-tests.sh")])
        .script("run-tests.sh", r#"echo shell >> "$RAN_LOG""#)
        .regress(&["map", "trace"]);
    shop.commit()
        .touch("src/mail.js")
        .runs_just(&CHANGED, &["mail", "refund", "shell", "withdraw"]);
}

#[test]
#[ignore = "needs node"]
fn a_test_that_only_its_folder_marks_is_not_lost_but_a_helper_widens_nothing() {
    let shop = bank();
    shop.file("test/common.js", "")
        .node_test(
            "mail",
            "require('./common.js'); require('../src/mail.js').send()",
        )
        .retrace()
        .touch("src/mail.js")
        .runs_just(&CHANGED, &["mail"]);
    reset(&shop);
    shop.node_test("plain", "require('../src/mail.js').send()");
    shop.git(&["add", "-A"]);
    shop.git(&["mv", "test/plain.test.js", "test/plain.js"]);
    shop.regress(&["map", "trace"])
        .exits(0)
        .prints("Not traced: shop: . — shop/test/plain.js is named like a test, but is not among the row's `Test files`")
        .prints("The map is incomplete until these are traced, or `regress map stamp` vouches for it.");
    shop.commit()
        .touch("src/mail.js")
        .runs_just(&CHANGED, &["mail", "plain", "refund", "withdraw"])
        .says("shop/test/plain.js is named like a test");
}

#[test]
#[ignore = "needs node"]
fn a_whole_row_that_is_held_back_does_not_take_the_selection_with_it() {
    let shop = bank();
    let slow = "| soak | shop | e2e | `*.test.js` | `npm test` | . |";
    let strategy = shop.rows(&[OWN_ROW, slow]).read(STRATEGY);
    shop.file(
        STRATEGY,
        strategy + "\n## Run Prerequisites\n\n### soak\n\n- **Local run:** slow\n",
    )
    .file("soak/long.test.js", "")
    .regress(&["map", "trace"]);
    shop.commit()
        .touch("src/mail.js")
        .runs_just(&CHANGED, &["mail"])
        .exits(0)
        .prints("Not run: shop: soak — slow");
}

#[test]
#[ignore = "needs node"]
fn a_change_selects_the_tests_of_other_repos_that_load_it() {
    let work = sandbox();
    let (shop, qa, site) = (work.repo("shop"), work.repo("qa"), work.repo("site"));
    work.file(
        "regress.toml",
        "[workspace]\nrepos = ['shop', 'qa', 'site']\n",
    );
    for (repo, name) in [(&qa, "qa"), (&site, "site")] {
        repo.scripts(&[("test", "node --test")])
            .node_test(name, "require('../../shop/src/mail.js').send()")
            .node_test(&format!("{name}-alone"), "")
            .commit();
    }
    let of_qa = "| ../qa | qa | e2e | `test/*.test.js` | `npm test` | ../qa |";
    shop.fill_bank().rows(&[OWN_ROW, of_qa]).retrace();
    site.rows(&[&OWN_ROW.replace("shop", "site")]).retrace();
    work.runs_just(&CHANGED, &[]).exits(3);
    qa.touch("test/qa-alone.test.js");
    work.runs_just(&CHANGED, &["qa-alone"]).exits(0);
    reset(&qa);
    shop.touch("src/mail.js");
    work.runs_just(&CHANGED, &["mail", "qa", "site"])
        .exits(0)
        .prints("Workspace: 3 runs");
    reset(&shop);
    shop.file("rates.csv", "");
    work.runs_just(&CHANGED, &["mail", "qa", "refund", "site", "withdraw"])
        .prints(WITH_FULL);
}

#[test]
fn a_repo_with_no_map_runs_its_full_suite_if_anything_changed() {
    let shop = shop();
    shop.suite(r#"echo all >> "$RAN_LOG""#)
        .runs_just(&CHANGED, &["all"])
        .says("no test map");
    shop.commit().runs_just(&CHANGED, &[]).exits(3);
    shop.file("a.c", "")
        .runs_just(&CHANGED, &["all"])
        .exits(0)
        .prints(WITH_FULL);
}

#[test]
fn a_selection_that_cannot_be_narrowed_runs_the_full_suite() {
    let mut shop = shell_shop();
    shop.shell_test("tests/a.sh", &["UC-01"]).stamp().commit();
    shop.touch("tests/a.sh")
        .runs_just(&CHANGED, &["tests/a.sh"])
        .exits(0);
    shop.file("regress.toml", "");
    shop.stamp().commit();
    shop.touch("tests/a.sh")
        .runs_just(&CHANGED, &["everything"])
        .prints(WITH_FULL)
        .says("cannot be narrowed");
}

#[test]
fn ignore_changes_replaces_the_default() {
    let shop = shop();
    let settings = "command = 'echo all >> \"$RAN_LOG\"'\nignore_changes = ['docs/', '*.png', '!docs/api.json']\n";
    shop.file("regress.toml", settings).commit();
    shop.file("docs/a/b.txt", "")
        .file("src/logo.png", "")
        .runs_just(&CHANGED, &[])
        .exits(3);
    for file in ["README.md", "docs/api.json", "src/docs/a.js"] {
        shop.commit().file(file, "").runs_just(&CHANGED, &["all"]);
    }
    let settings = "command = 'echo all >> \"$RAN_LOG\"'\nignore_changes = []\n";
    shop.file("regress.toml", settings).commit();
    shop.touch("README.md").runs_just(&CHANGED, &["all"]);
    shop.file("regress.toml", "ignore_changes = ['[']")
        .regress(&CHANGED)
        .exits(2)
        .says("regress.toml:1: `ignore_changes`");
}

#[test]
fn it_takes_no_tokens() {
    shop()
        .suite("true")
        .regress(&["--changed", "full"])
        .exits(2)
        .says("cannot be used with");
}

#[test]
#[ignore = "needs go"]
fn a_file_that_go_embeds_is_source_and_a_helper_file_is_no_missing_test() {
    let shop = shop();
    for name in ["mail", "pay"] {
        let source = format!(
            "package {name}\n\nimport _ \"embed\"\n\n//go:embed text.txt\nvar text string\n\nfunc Text() string {{ return text }}\n"
        );
        let helper = format!(
            "package {name}\n\nimport \"os\"\n\nfunc log() {{\n\
             f, _ := os.OpenFile(os.Getenv(\"RAN_LOG\"), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o644)\n\
             f.WriteString(\"{name}\\n\")\n}}\n"
        );
        let test = format!(
            "package {name}\n\nimport \"testing\"\n\nfunc TestText(t *testing.T) {{ log(); Text() }}\n"
        );
        shop.dir(name)
            .file("text.go", source)
            .file("text.txt", "")
            .file("log_test.go", helper)
            .file("text_test.go", test);
    }
    shop.file("go.mod", "module shop\n\ngo 1.20\n")
        .rows(&["| . | shop | unit | `*_test.go` | `go test ./...` | . |"])
        .commit()
        .retrace();
    shop.touch("pay/text.txt")
        .runs_just(&CHANGED, &["pay"])
        .exits(0)
        .prints("Unmapped scope (not run): None");
    shop.file("pay/rates.txt", "")
        .runs_just(&CHANGED, &["mail", "pay"])
        .prints(WITH_FULL);
}

#[test]
#[ignore = "needs pytest"]
fn a_doctest_that_the_map_lacks_still_catches_a_fault() {
    let shop = shop();
    let source = "def half(n):\n    '''\n    >>> half(4)\n    2\n    '''\n    return n // 2\n";
    shop.file("sums.py", source)
        .file(
            "test_sums.py",
            "import sums\n\ndef test_zero():\n    assert sums.half(0) == 0\n",
        )
        .file("pytest.ini", "[pytest]\naddopts = --doctest-modules\n")
        .rows(&["| . | shop | unit | `test_*.py` | `pytest` | . |"])
        .regress(&["map", "trace"])
        .exits(1)
        .prints("Traced 1 test file; 0 unchanged.");
    shop.commit()
        .file("sums.py", source.replace("// 2", "// 3"));
    shop.regress(&CHANGED)
        .exits(1)
        .says("shop/sums.py has tests inside it");
}
