//! The command line: what is accepted, what is rejected, and what is asked instead.

use serde_json::json;

use crate::support::projects::{LOG_FOLDER, workspace_of};
use crate::support::{sandbox, shop};

#[test]
fn bare_full_has_two_names_in_any_case() {
    let shop = shop();
    shop.suite(LOG_FOLDER);
    for words in [&["full"][..], &["FULL"], &["Full-Suite"], &["full", "full"]] {
        shop.regress(words)
            .exits(0)
            .prints("Mode: Full suite")
            .never_says("Workspace");
    }
    assert_eq!(shop.logged().len(), 4);
}

#[test]
fn options_stand_anywhere_and_the_last_one_wins() {
    let root = workspace_of(&[("a", "true"), ("b", "true")]);
    let args = [
        "--format",
        "text",
        "full:a",
        "-j",
        "2",
        "full:b",
        "--format=json",
    ];
    assert_eq!(root.regress(&args).exits(0).json()["runs"][1]["repo"], "b");
}

#[test]
fn repeated_tokens_count_once() {
    let shop = shop();
    shop.suite(LOG_FOLDER);
    shop.regress(&[
        "full:shop",
        "full:.",
        "full:shop",
        "x:UC-08",
        "x:uc-8",
        "x:UC-80",
    ])
    .exits(4)
    .prints("Workspace: 1 runs")
    .prints("Unmapped scope (not run): x:UC-08 — repo not found; x:UC-80 — repo not found");
    assert_eq!(shop.logged(), ["shop"]);
}

#[test]
fn without_a_terminal_the_question_is_printed_as_commands() {
    let shop = shop();
    let ran = shop.suite(LOG_FOLDER).regress(&[]);
    assert_eq!(ran.exits(2).stdout, "");
    insta::assert_snapshot!(ran.stderr, @r"
    Run the full suite or a specific scope?
      Full suite (Recommended) — Run every test.
        regress full
      Scoped to specific domain(s)/use-case(s) — Focus on the flows you're actively touching.
        regress shop:UC-<id> shop:domain-<name>
    ");
    assert!(shop.logged().is_empty());
}

#[test]
fn an_open_pipe_is_never_waited_on() {
    let shop = shop();
    let (reader, _writer) = std::io::pipe().unwrap();
    shop.run(shop.command(&[]).stdin(reader)).exits(2);
}

#[test]
fn unrelated_clones_need_a_choice_unless_a_token_makes_it() {
    let root = sandbox();
    root.repo("a").suite(LOG_FOLDER);
    root.repo("b").suite(LOG_FOLDER);
    for args in [&["full"][..], &[]] {
        root.regress(args)
            .exits(2)
            .says("Which repo")
            .says("full:a")
            .says("full:b");
    }
    root.regress(&["full:b"]).exits(0);
    assert_eq!(root.logged(), ["b"]);
}

#[test]
fn a_rejected_argument_gets_its_likely_spelling() {
    let shop = shop();
    for (typed, meant) in [
        ("UC-08", "shop:UC-08"),
        ("uc08", "shop:UC-08"),
        ("domain-billing", "shop:domain-billing"),
        ("ful", "full"),
        ("shop", "full:shop"),
        ("full:", "full:shop"),
        ("shop:full", "full:shop"),
        ("fulll:qa", "full:qa"),
        ("qa:08", "qa:UC-08"),
        ("qa/UC-08", "qa:UC-08"),
        ("qa:billing", "qa:domain-billing"),
        ("qa:domian-billing", "qa:domain-billing"),
        ("qa:UC-1,qa:UC-2", "qa:UC-1 qa:UC-2"),
    ] {
        shop.regress(&[typed])
            .exits(2)
            .says(&format!("`{typed}` is not recognized"))
            .says("need a `<repo>:` prefix")
            .says(&format!("Did you mean `{meant}`?"))
            .says("Run the full suite or a specific scope?");
    }
    for hopeless in ["", ":", "shop:UC-", "é"] {
        shop.regress(&[hopeless])
            .exits(2)
            .says("not recognized")
            .never_says("Did you mean");
    }
}

#[test]
fn one_rejected_argument_sets_the_others_aside() {
    let shop = shop();
    let ran =
        shop.suite(LOG_FOLDER)
            .regress(&["full", "full:shop", "UC-1", "-q", "--format", "json"]);
    ran.exits(2).says("`full` is not recognized");
    assert_eq!(ran.json()["rejected_arguments"], json!(["full", "UC-1"]));
    assert!(shop.logged().is_empty());
}

#[test]
fn bad_options_stop_before_anything_runs() {
    let shop = shop();
    shop.suite(LOG_FOLDER);
    for (option, value) in [
        ("--timeout", "soon"),
        ("--deadline", "1 parsec"),
        ("--jobs", "0"),
        ("--tail", "x"),
        ("--include", "everything"),
        ("--color", "blue"),
        ("--progress", "loud"),
        ("--command", " "),
        ("-C", "nowhere"),
        ("--unknown", "full"),
    ] {
        assert_eq!(
            shop.regress(&["full", option, value])
                .exits(2)
                .says(option)
                .stdout,
            ""
        );
        let json = shop
            .regress(&["full", option, value, "--format", "json"])
            .exits(2)
            .json();
        assert_eq!(json["outcome"], "STOPPED");
        assert_eq!(json["stop"]["kind"], "usage");
    }
    assert!(shop.logged().is_empty());
}

#[test]
fn help_and_version_go_to_stdout() {
    let dir = sandbox();
    assert!(
        dir.regress(&["--help"])
            .exits(0)
            .stdout
            .contains("--dry-run")
    );
    dir.regress(&["--version"])
        .exits(0)
        .prints(concat!("regress ", env!("CARGO_PKG_VERSION")));
}

#[test]
fn each_dash_c_leads_on_from_the_one_before() {
    let root = sandbox();
    root.repo("code/shop").suite(LOG_FOLDER);
    root.regress(&["-C", "code", "-C", "", "full", "-C", "shop"])
        .exits(0);
    assert_eq!(root.logged(), ["shop"]);
}

#[test]
fn colour_is_for_terminals_and_for_those_who_ask() {
    let shop = shop();
    shop.suite("true");
    shop.regress(&["full"]).never_says("\x1b");
    let mut forced = shop.command(&["full", "--color", "always"]);
    assert!(
        shop.run(forced.env("NO_COLOR", "1"))
            .stdout
            .contains("\x1b[32mPASS")
    );
}

#[test]
fn the_deadline_fails_the_current_run_and_leaves_the_rest() {
    workspace_of(&[("a", "sleep 600"), ("b", "true")])
        .regress(&["full", "--deadline", "2s"])
        .exits(1)
        .prints("Not run: b — interrupted")
        .prints("Overall gate result: FAIL");
}

#[test]
fn zero_and_enormous_limits_mean_none() {
    let shop = shop();
    shop.file("regress.toml", "command = 'sleep 0.1'\ntimeout = '1ms'");
    shop.regress(&["full"]).exits(1);
    for limit in ["0", "18446744073709551615s"] {
        shop.regress(&["full", "--timeout", limit, "--deadline", limit])
            .exits(0);
    }
}

#[test]
fn changed_takes_no_scope_on_either_side_of_a_subcommand() {
    let shop = shop();
    shop.suite(LOG_FOLDER).commit();
    for call in [["--changed", "loop"], ["loop", "--changed"]] {
        shop.regress(&[&call[..], &["--fix", "true", "full:shop"]].concat())
            .exits(2)
            .says("'--changed' cannot be used with");
    }
    assert!(shop.logged().is_empty());
}
