//! Bazel, with a test rule of the project's own, which needs no download.

use crate::support::results::Analysed;
use crate::support::{Dir, shop};

const RULE: &str = r#"def _script_test(ctx):
    program = ctx.actions.declare_file(ctx.label.name)
    ctx.actions.symlink(output = program, target_file = ctx.file.src, is_executable = True)
    return [DefaultInfo(executable = program, runfiles = ctx.runfiles(ctx.files.data))]

script_test = rule(_script_test, test = True, attrs = {
    "src": attr.label(allow_single_file = True),
    "data": attr.label_list(allow_files = True),
})
"#;

/// Outside a sandbox, the tests can write the log.
const SETTINGS: &str = "common --noenable_bzlmod --repository_disable_download\n\
    test --spawn_strategy=local --test_env=RAN_LOG\n";

/// `packages` are folders, each with its rules.
pub fn bazel_project(repo: &Dir, packages: &[(&str, &str)]) {
    repo.file(".gitignore", "bazel-*\n")
        .file(".bazelrc", SETTINGS)
        .file("WORKSPACE", "")
        .file("BUILD", "")
        .file("rules.bzl", RULE);
    for (folder, rules) in packages {
        let text = format!("load(\"//:rules.bzl\", \"script_test\")\n{rules}\n");
        repo.file(&format!("./{folder}/BUILD"), text);
    }
}

#[test]
#[ignore = "needs bazel"]
fn results_are_read_afresh_and_a_file_stands_for_its_package() {
    let shop = shop();
    let rule = |name: &str| format!("script_test(name = \"{name}\", src = \"{name}.sh\")\n");
    let cart = rule("adds_test") + &rule("idle_test") + &rule("slow_test");
    bazel_project(&shop, &[("cart", &cart), ("till", &rule("pays_test"))]);
    let idle = r#"echo '<testsuite><testcase name="a"><skipped/></testcase></testsuite>' >"$XML_OUTPUT_FILE""#;
    shop.script("cart/adds_test.sh", r#"echo adds >>"$RAN_LOG""#)
        .script("cart/slow_test.sh", r#"echo slow >>"$RAN_LOG""#)
        .script("cart/idle_test.sh", idle)
        .script(
            "till/pays_test.sh",
            r#"echo pays >>"$RAN_LOG"; echo off by one; exit 1"#,
        )
        .commit();

    let analysed = shop.analyse(&["full", "--command", "bazel test //... || true"]);
    assert_eq!(
        analysed.tests(),
        [
            "fail till/pays_test.sh: //till:pays_test",
            "pass cart/adds_test.sh: //cart:adds_test",
            "pass cart/slow_test.sh: //cart:slow_test",
            "skip cart/idle_test.sh: //cart:idle_test",
        ]
    );
    let failure = analysed.failure("pays");
    assert_eq!(failure["error"], "off by one\nexited with error code 1");
    assert!(
        failure["rerun"]
            .to_string()
            .contains("bazel test //till:pays_test"),
        "{failure}"
    );
    analysed.ran.exits(1);
    assert_eq!(shop.git(&["status", "--porcelain"]), "");

    // Bazel has cached this test's result.
    let command = "bazel test -- //... -//cart:slow_test";
    let (ran, logged) = shop.run_mapped(command, &["cart/adds_test.sh"]);
    ran.exits(0).says("ran all of //cart:all");
    assert_eq!(logged, ["adds"], "{ran}");
}

/// A stand-in for Bazel writes `events`, in the form of its build event protocol, and exits 0.
fn reporting(events: &[&str]) -> Analysed {
    let shop = shop();
    let body = r#"for word; do case $word in --build_event_json_file=*) cp events "${word#*=}"; esac; done"#;
    shop.file("events", events.join("\n"))
        .script("bin/bazelisk", body);
    let path = format!(
        "{}/bin:{}",
        shop.path.display(),
        std::env::var("PATH").unwrap()
    );
    let command = "bazelisk --bazelrc ci.rc test //...";
    shop.analyse_with(&["full", "--command", command], &[("PATH", &path)])
}

#[test]
fn a_replay_a_failed_build_and_events_that_break_off_are_no_pass() {
    let passed =
        r#"{"id": {"testSummary": {"label": "//:a"}}, "testSummary": {"overallStatus": "PASSED"}}"#;
    let ending =
        |name| format!(r#"{{"id": {{}}, "finished": {{"exitCode": {{"name": "{name}"}}}}}}"#);
    (reporting(&[passed, &ending("SUCCESS")])
        .counts([1, 0, 0, 0])
        .ran)
        .exits(0);
    (reporting(&[passed, &ending("BUILD_FAILURE")])
        .counts([1, 0, 1, 0])
        .ran)
        .exits(1);
    reporting(&[passed]).finds("aborted", "critical");
    reporting(&[&ending("NO_TESTS_FOUND")]).finds("no-tests", "critical");
    let cached = passed.replace("\"PASSED\"", "\"PASSED\", \"totalNumCached\": 1");
    reporting(&[&cached, &ending("SUCCESS")]).finds("cached", "critical");
}
