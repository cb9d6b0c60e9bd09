//! The user's repo stays as it was, and no checkout stays behind.

use std::fs;
use std::path::PathBuf;

use nix::sys::signal::Signal;

use crate::support::{Dir, sandbox, wait_until};

/// A repo with staged, stashed and untracked work. Its suite fails here, and runs `at_base` at the base.
fn busy_repo(at_base: &str) -> (Dir, Dir) {
    let root = sandbox();
    let repo = root.repo("shop");
    root.with_process_tools();
    let at_base = at_base.replace("ROOT", root.path.to_str().unwrap());
    repo.suite("./check")
        .script("check", &at_base)
        .file("a", "1")
        .branch_off();
    repo.file("a", "2").git(&["stash", "-q"]);
    repo.file("a", "3").git(&["add", "a"]);
    repo.file("untracked", "").script("check", "exit 1");
    for hook in [
        "post-checkout",
        "post-index-change",
        "reference-transaction",
    ] {
        root.script(&format!("hooks/{hook}"), r#"echo hook >> "$RAN_LOG""#);
    }
    root.shell(r#"git config --global core.hooksPath "$PWD/hooks""#);
    (root, repo)
}

fn temporary_files(root: &Dir) -> Vec<PathBuf> {
    let entries = fs::read_dir(root.path.join("../tmp")).unwrap();
    entries.map(|entry| entry.unwrap().path()).collect()
}

const TRIAGE: &[&str] = &["full", "--base", "main"];
const LINGERS: &str = "exec ROOT/linger ROOT/at-base";

#[test]
fn a_run_leaves_nothing_even_if_the_base_commits_and_locks_its_folders() {
    let (root, repo) = busy_repo(
        "echo 4 > a; git -c core.hooksPath=/dev/null commit -qam More; mkdir -p x/y; chmod 500 x/y x",
    );
    let before = repo.contents();
    let analysed = repo.analyse(TRIAGE);
    assert_eq!(analysed.json["regressions"]["count"], 1, "{}", analysed.ran);
    repo.still_holds(&before);
    assert_eq!(temporary_files(&root), [] as [PathBuf; 0]);
    assert!(root.logged().is_empty(), "a hook ran");
}

#[test]
fn an_interrupt_leaves_nothing() {
    let (root, repo) = busy_repo(LINGERS);
    let before = repo.contents();
    let call = repo.spawn(TRIAGE);
    root.await_file("at-base");
    call.signal(Signal::SIGINT);
    call.wait().exits(130);
    repo.still_holds(&before);
    assert_eq!(temporary_files(&root), [] as [PathBuf; 0]);
}

#[test]
fn any_call_sweeps_what_a_kill_left_but_not_what_is_in_use() {
    let (root, repo) = busy_repo(&format!("pwd > ROOT/place; {LINGERS}"));
    let before = repo.contents();
    let call = repo.spawn(TRIAGE);
    let checkout = PathBuf::from(root.await_file("at-base").read("place").trim());
    root.regress(&["--version"]).exits(0);
    assert!(checkout.join("check").exists());

    call.signal(Signal::SIGKILL);
    call.wait();
    wait_until("the suite has ended", || !root.lives("at-base"));
    repo.still_holds(&before);
    assert!(checkout.exists());
    root.regress(&["--version"]).exits(0);
    assert_eq!(temporary_files(&root), [] as [PathBuf; 0]);
}

#[test]
fn no_checkout_is_made_inside_the_working_tree() {
    let (_, repo) = busy_repo("true");
    let inside = repo.dir("tmp").path;
    repo.analyse_with(TRIAGE, &[("TMPDIR", inside.to_str().unwrap())])
        .doubts("", "Point TMPDIR elsewhere");
}
