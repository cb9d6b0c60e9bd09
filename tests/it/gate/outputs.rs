//! An output option costs no file that matters, and leaves no earlier PASS behind.

use std::os::unix::fs::symlink;

use nix::sys::signal::Signal;

use crate::support::projects::LOG_FOLDER;
use crate::support::shop;

const PLAN: &str = "- [ ] TE-1: adds\n";

const OUTPUTS: [&str; 5] = [
    "--json=r.json",
    "--junit=r.xml",
    "--html=r.html",
    "--markdown=r.md",
    "--task-path=task",
];

#[test]
fn an_input_of_the_call_is_not_replaced() {
    let repo = shop();
    repo.suite(LOG_FOLDER)
        .file("plan.md", PLAN)
        .file("state.md", "```\nplan: plan.md\n```\n");
    symlink("plan.md", repo.path.join("link.md")).unwrap();
    let settings = repo.read("regress.toml");
    for call in [
        "accept --plan plan.md --markdown plan.md",
        "full --plan plan.md --json ./link.md",
        "full --state state.md --html plan.md",
        "full --plan plan.md --junit plan.md --no-such-option",
        "full --json regress.toml",
        "full --reports out.xml --junit out.xml",
    ] {
        repo.regress(&Vec::from_iter(call.split(' '))).exits(2);
        assert_eq!(repo.read("plan.md"), PLAN, "{call}");
    }
    assert_eq!(repo.read("regress.toml"), settings);
    assert!(repo.logged().is_empty());
}

#[test]
fn a_tracked_file_is_replaced_only_if_it_is_an_earlier_result() {
    let repo = shop();
    repo.suite("true").file("README.md", "Mine\n");
    let all = [&["full"], &OUTPUTS[..]].concat();
    repo.regress(&all).exits(0);
    repo.commit().regress(&all).exits(0);

    let ran = repo.regress(&["full", "--markdown=README.md", "--json=r.json"]);
    ran.exits(2).says("README.md is tracked by git");
    assert_eq!(repo.read("README.md"), "Mine\n");
    assert!(repo.read("r.json").contains("STOPPED"));
}

#[test]
fn one_file_cannot_hold_two_outputs() {
    let repo = shop();
    let ran = repo
        .suite("true")
        .regress(&["full", "--json=r", "--junit=./r"]);
    ran.exits(2).says("is named for two outputs");
}

#[test]
fn a_killed_call_leaves_no_earlier_pass() {
    let repo = shop();
    let all = [&["full"], &OUTPUTS[..]].concat();
    repo.suite("true").regress(&all).exits(0);
    let call = repo.suite("echo > started; sleep 60").spawn(&all);
    repo.await_file("started");
    call.signal(Signal::SIGKILL);
    call.wait();
    let task = "task/verification/test-suite-results.md";
    for file in ["r.json", "r.xml", "r.html", "r.md", task] {
        let text = repo.read(file);
        assert!(
            text.contains("The call has not finished") && !text.contains("PASS"),
            "{text}"
        );
    }
}
