//! Which report files are read.

use super::{assert_unknown, read};
use crate::support::shop;

const ONE: &str = r#"<testsuite><testcase name="a"/></testsuite>"#;

#[test]
fn globs_come_from_the_option_and_from_the_config_file() {
    let shop = shop();
    shop.file("api/one", ONE).file("regress.toml", "command = 'mkdir -p a/b c; cp one a/b/1.xml; cp one c/2.xml; cp one 3.xml'\ndir = 'api'\nreports = ['api/a/**/*.xml']\n");
    shop.regress(&["full"]).exits(0).never_says("Analysis");
    shop.analyse(&["full"]).counts([1, 0, 0, 0]);
    shop.analyse(&["full", "--reports", "c", "--reports", "**/[13].xml"])
        .counts([3, 0, 0, 0]);
    shop.regress(&["full", "--reports", "*.xml"])
        .exits(0)
        .prints("Analysis");
}

#[test]
fn a_bad_glob_stops_the_call() {
    let shop = shop();
    shop.suite("true")
        .regress(&["full", "--reports", "a[.xml"])
        .exits(2)
        .says("is not a glob");
    shop.file("regress.toml", "command = 'true'\nreports = '{a'\n");
    let ran = shop.regress(&["full"]);
    assert!(
        ran.exits(2)
            .to_string()
            .contains("regress.toml:2: `reports`"),
        "{ran}"
    );
}

#[test]
fn a_report_that_the_run_did_not_write_is_stale() {
    let shop = shop();
    let analyse = |command| {
        shop.analyse(&[
            "full",
            "--strict",
            "--command",
            command,
            "--reports",
            "*.xml",
        ])
    };
    assert_unknown(&analyse("true"), "no report file matches `*.xml`");

    shop.file("old.xml", ONE).file("one", ONE);
    shop.run(
        shop.program("touch")
            .args(["-t", "209901010000", "old.xml"]),
    )
    .exits(0);
    let stale = analyse("chmod 600 old.xml");
    assert_unknown(&stale, "old.xml is stale");
    stale.ran.exits(4);

    // The second time, the file has the same content and time as before.
    for _ in 0..2 {
        let mixed = analyse("cp one new.xml; touch -t 200001010000 new.xml");
        assert!(
            mixed
                .counts([1, 0, 0, 0])
                .ran
                .exits(0)
                .stdout
                .contains("old.xml is stale")
        );
    }
}

#[test]
fn a_broken_report_is_unknown_and_not_zero() {
    for (report, why) in [
        (" \n", "is empty"),
        (
            r#"<testsuites><testsuite><testcase name="a"/></testsuite>"#,
            "is cut off",
        ),
        (r#"<testsuite><testcase name="a"/><testc"#, "is cut off"),
        (r#"{"testResults": [{"name"#, "is cut off"),
        ("1..3\n", "is cut off"),
        (r#"<testsuite tests="3" failures="1"/>"#, "lists none"),
        (
            r#"<testsuite><testcase name="a"b"/><testcase name="c"d"/></testsuite>"#,
            "is malformed",
        ),
        (
            r#"<phpunit><testsuites><testsuite name="all"/></testsuites></phpunit>"#,
            "is not a JUnit",
        ),
        (r#"{"name": "shop"}"#, "is not a JUnit"),
        ("ok then\n", "is not a JUnit"),
    ] {
        assert_unknown(&read(report), why);
    }
    read("<testsuites/>")
        .finds("no-tests", "critical")
        .ran
        .exits(3);
}

#[test]
fn a_pipe_or_a_huge_file_is_not_read() {
    for (command, why) in [
        ("mkfifo r.xml", "not a regular file"),
        (
            "dd if=/dev/null of=r.xml bs=1048576 seek=1025",
            "limit of 1024 MiB",
        ),
    ] {
        assert_unknown(
            &shop().analyse(&["full", "--command", command, "--reports", "*.xml"]),
            why,
        );
    }
}

#[test]
fn tests_that_two_sources_give_are_counted_once() {
    let shop = shop();
    shop.file("tap", "1..3\nok 1 - cart: adds\nnot ok 2 - cart: pays\nok 3 - cart: 🎉\n")
        .file("same", r#"<testsuite><testcase classname="x" name="cart adds"/><testcase name="cart › pays"><error/></testcase><testcase name="party"/></testsuite>"#)
        .file("other", r#"<testsuite><testcase name="adds"/><testcase name="b"/><testcase name="c"/></testsuite>"#);
    let analyse = |command| shop.analyse(&["full", "--command", command, "--reports", "r.*"]);
    analyse("cat tap; cp tap r.tap; cp same r.xml").counts([2, 0, 1, 0]);
    analyse("cp tap r.tap; cp other r.xml").counts([5, 1, 0, 0]);
}

#[test]
#[ignore = "needs pytest"]
fn a_runners_own_report_adds_nothing_to_what_its_hook_gave() {
    let shop = shop();
    shop.file(
        "test_a.py",
        "class TestA:\n    def test_a(self): pass\n    def test_b(self): assert 0\n",
    )
    .suite("pytest --junitxml=r.xml");
    shop.analyse(&["full", "--reports", "r.xml"])
        .counts([1, 1, 0, 0])
        .does_not_find("results-unavailable");
}

#[test]
fn no_report_in_a_folder_is_passed_over_whatever_its_ending() {
    let shop = shop();
    shop.file("sample/a.xml", ONE)
        .file("sample/shot.png", b"\x89PNG")
        .file("sample/a.txt", "Tests run: 1\nok 1\n")
        .file("sample/run.log", "")
        .file("sample/.last-run.json", "{}")
        .file(
            "sample/coverage.xml",
            "<?xml version=\"1.0\"?>\n<coverage/>",
        )
        .suite("rm -rf out; cp -R sample out");
    let analyse = || shop.analyse(&["full", "--reports", "out"]);
    analyse()
        .counts([1, 0, 0, 0])
        .does_not_find("results-unavailable");
    shop.file("sample/more.txt", "1..1\nok 1 - b\n")
        .file("sample/more.junit", ONE);
    analyse().counts([3, 0, 0, 0]);
    for (name, content) in [
        ("api.trx", "<TestRun/>"),
        ("api.out", "<TestRun/>"),
        ("api.csv", "a,failed"),
    ] {
        shop.file(&format!("sample/{name}"), content);
        let analysed = analyse();
        assert!(
            analysed.json["issues"]
                .to_string()
                .contains(&format!("out/{name} is not a JUnit")),
            "{}",
            analysed.ran
        );
        std::fs::remove_file(shop.path.join("sample").join(name)).unwrap();
    }
}

#[test]
fn tap_is_found_after_much_output() {
    let shop = shop();
    shop.file(
        "sample",
        format!("{}1..1\nok 1\n", "noise\n".repeat(21_845)),
    );
    shop.suite("cat sample")
        .analyse(&["full"])
        .counts([1, 0, 0, 0]);
}
