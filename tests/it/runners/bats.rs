//! Bats.

use crate::support::{Dir, shop};

fn mixed() -> Dir {
    let shop = shop();
    shop.file(
        "test/cart.bats",
        r#"ran() { echo "$1" >> "$RAN_LOG"; }
@test "pays (once)" { ran pay; [ 1 = 2 ]; }
@test "pays (once) more" { ran more; }
@test "waits" { skip "no bank"; }
"#,
    )
    .file("test/till.bats", "@test \"pays (once) more\" { true; }\n");
    shop
}

#[test]
#[ignore = "needs bats"]
fn only_the_selected_files_run_and_the_suite_is_still_set_up() {
    let shop = shop();
    shop.file(
        "test/setup_suite.bash",
        "setup_suite() { echo setup >> \"$RAN_LOG\"; }\n",
    );
    for name in ["a", "data", "[id]", "i", "deep/a"] {
        shop.file(
            &format!("test/unit/{name}.bats"),
            format!("@test same {{ echo '{name}' >> \"$RAN_LOG\"; }}\n"),
        );
    }
    let (ran, logged) =
        shop.run_mapped("bats -r test", &["test/unit/a.bats", "test/unit/[id].bats"]);
    ran.exits(0).never_says("mapping unresolved");
    assert_eq!(logged, ["[id]", "a", "setup"], "{ran}");
}

#[test]
#[ignore = "needs bats"]
fn a_selected_file_without_tests_is_no_pass() {
    let shop = shop();
    shop.file("test/a.bats", "");
    let (ran, _) = shop.run_mapped("bats test", &["test/a.bats"]);
    assert!(ran.exits(3).stdout.contains("mapping unresolved"), "{ran}");
}

#[test]
#[ignore = "needs bats"]
fn results_are_read_and_a_failure_can_be_rerun() {
    let shop = mixed();
    let runs = shop.analyse_every_way("bats test");
    for analysed in &runs {
        analysed
            .fails_at("pays (once)", "test/cart.bats:2", "[ 1 = 2 ]")
            .does_not_find("unexplained-skip");
        assert_eq!(
            analysed.tests(),
            [
                "fail test/cart.bats: pays (once)",
                "pass test/cart.bats: pays (once) more",
                "pass test/till.bats: pays (once) more",
                "skip test/cart.bats: waits"
            ]
        );
    }
    assert_eq!(shop.logged_by_rerun(&runs[0], "pays (once)"), ["pay"]);
}

#[test]
#[ignore = "needs bats"]
fn asking_keeps_the_projects_own_formatters_and_variables() {
    let shop = mixed();
    shop.file("env.sh", "export OWN=1\n").script(
        "run-tests",
        r#"bash -c '[ "$OWN" ]' && bats -F pretty --report-formatter junit test"#,
    );
    let own = shop.path.join("env.sh");
    let analysed = shop.analyse_with(
        &[
            "full",
            "--command",
            "./run-tests",
            "--reports",
            "report.xml",
        ],
        &[("BASH_ENV", own.to_str().unwrap()), ("TERM", "xterm")],
    );
    analysed
        .counts([2, 1, 0, 1])
        .does_not_find("results-unavailable")
        .ran
        .exits(1);
    shop.analyse(&["full", "--command", "BASH_ENV=env.sh bats test"])
        .counts([2, 1, 0, 1]);
}

#[test]
#[ignore = "needs bats"]
fn focus_and_failures_outside_tests_are_found() {
    let analyse = |body: &str| {
        let shop = shop();
        shop.file("inner.bats", "@test inner { false; }\n")
            .file("test/a.bats", format!("@test a {{ true; }}\n{body}\n"));
        shop.analyse(&["full", "--command", "BATS_NO_FAIL_FOCUS_RUN=1 bats test"])
    };
    analyse("# bats test_tags=bats:focus\n@test b { true; }").finds("focused", "critical");
    analyse("@test nests { run bats inner.bats; } # bats:focus")
        .counts([2, 0, 0, 0])
        .does_not_find("focused");
    analyse("setup_file() { false; }")
        .counts([0, 0, 1, 0])
        .fails_at("setup_file", "test/a.bats:2", "false");
}
