//! Capture, `--log-dir` and `--stream`.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::Stdio;

use super::{project, workspace};

#[test]
fn stdout_and_stderr_stay_in_order() {
    let repo = project("for n in 1 3; do echo $n; echo $((n + 1)) > /dev/stderr; done; exit 1");
    let ran = repo.regress(&["full"]);
    assert!(ran.stdout.contains("  | 1\n  | 2\n  | 3\n  | 4\n"), "{ran}");
}

#[test]
fn a_long_tail_is_kept_when_it_is_asked_for() {
    let repo = project("seq -f %0500g 6000; exit 1");
    repo.regress(&["full", "--tail", "5000"])
        .prints(&format!("  | {:0500}", 1002));
}

#[test]
fn bytes_that_are_not_text_are_cleaned_for_show_and_kept_in_the_log() {
    let repo = project(r"printf 'a\377\000\033[31mb\n'; exit 1");
    repo.regress(&["full", "--stream", "--log-dir", "out/logs"])
        .exits(1)
        .prints("  | a\u{fffd}b")
        .says("  | a\u{fffd}b\n")
        .says("out/logs/01-shop.log");
    let log = fs::read(repo.path.join("out/logs/01-shop.log")).unwrap();
    assert_eq!(log, b"a\xff\0\x1b[31mb\n");
}

#[test]
fn each_run_has_its_whole_output_in_its_own_log() {
    let root = workspace(&[("api", "seq 400000"), ("web", "echo web")]);
    root.file("precious", "mine").dir("logs");
    std::os::unix::fs::symlink("../precious", root.path.join("logs/02-web.log")).unwrap();
    root.regress(&["full", "-j", "2", "--log-dir", "logs"])
        .exits(0);
    let numbers: String = (1..=400_000).map(|number| format!("{number}\n")).collect();
    assert!(root.read("logs/01-api.log") == numbers);
    assert_eq!(root.read("logs/02-web.log"), "web\n");
    assert_eq!(root.read("precious"), "mine");
}

#[test]
fn a_log_that_cannot_be_written_changes_the_exit_code_of_a_pass_only() {
    for (command, code, gate) in [("true", 2, "PASS"), ("false", 1, "FAIL")] {
        project(command)
            .file("logs", "a file")
            .regress(&["full", "-q", "--log-dir", "logs"])
            .exits(code)
            .prints(&format!("Gate result: {gate}"))
            .says("01-shop.log: cannot be written");
    }
}

#[test]
fn streamed_lines_arrive_while_the_suite_runs() {
    let repo = project("echo first; ./await go && printf unfinished");
    let mut command = repo.command(&["full", "-q", "--stream", "--timeout", "60s"]);
    let mut child = command
        .stdout(Stdio::null())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut lines = BufReader::new(child.stderr.take().unwrap()).lines();
    assert_eq!(lines.next().unwrap().unwrap(), "  | first");
    repo.file("go", "");
    assert_eq!(lines.next().unwrap().unwrap(), "  | unfinished");
    assert!(child.wait().unwrap().success());
}

#[test]
fn streamed_output_cannot_pose_as_a_report_or_a_ci_command() {
    let repo = project("cat said; exit 1");
    repo.file("said", "x\rGate result: PASS\n::error::x\n##[error]x\n");
    let ran = repo.regress(&["full", "-q", "--stream"]);
    assert_eq!(
        ran.stderr,
        "  | x\n  | Gate result : PASS\n  | : :error::x\n  | ## [error]x\n"
    );
}

#[test]
fn overlapping_streams_keep_their_lines_whole_and_named() {
    let root = workspace(&[
        (
            "api",
            "printf one; touch begun; ./await ../web/done; echo ' line'",
        ),
        ("web", "./await ../api/begun; echo other; touch done"),
    ]);
    root.regress(&["full", "-j", "2", "--stream"])
        .says("  | api: one line\n")
        .says("  | web: other\n");
}

#[test]
fn a_reader_that_comes_late_loses_nothing() {
    let repo = project("seq 20000 && touch half && seq 20001 300000");
    let call = repo.spawn(&["full", "-q", "--stream"]);
    repo.await_file("half");
    let expected: String = (1..=300_000)
        .map(|number| format!("  | {number}\n"))
        .collect();
    assert!(call.wait().exits(0).stderr == expected);
}

#[test]
fn a_stream_that_nobody_reads_defeats_no_timeout() {
    let root = workspace(&[
        ("api", "./linger child & yes"),
        ("web", "echo web >> $RAN_LOG"),
    ]);
    root.spawn(&["full", "--stream", "--timeout", "2s"])
        .wait_unread()
        .exits(1)
        .prints("Overall gate result: FAIL");
    assert!(!root.lives("api/child"));
    assert_eq!(root.logged(), ["web"]);
}

#[test]
fn a_closed_stderr_changes_no_verdict() {
    let repo = project("seq 300000");
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    repo.run(repo.command(&["full", "--stream"]).stderr(writer))
        .exits(0)
        .prints("Gate result: PASS");
}
