//! The base, the change since it, and the fingerprint.

use std::ffi::OsStr;
use std::fs::{
    File, {self},
};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::symlink;
use std::time::SystemTime;

use serde_json::{Value, json};

use super::shell_suite::shell_suite;
use crate::support::projects::workspace_of;
use crate::support::{Dir, shop};

const PIPELINE: &str = "{ git diff HEAD --binary -- . ':!make-it-work'
  git ls-files --others --exclude-standard -z -- . ':!make-it-work' | xargs -0 -r -n1 git hash-object --
} | git hash-object --stdin";

fn piped(repo: &Dir) -> String {
    let output = repo.program("sh").args(["-c", PIPELINE]).output().unwrap();
    String::from_utf8(output.stdout).unwrap().trim().to_owned()
}

fn id(repo: &Dir, revision: &str) -> String {
    repo.git(&["rev-parse", revision]).trim().to_owned()
}

fn with_old_test() -> Dir {
    let repo = shell_suite();
    repo.failing("cart", "adds up", "wrong sum");
    repo
}

#[track_caller]
fn is_unknown_for(repo: &Dir, base: &str, env: &[(&str, &str)], reason: &str) {
    let result = repo.analyse_with(&["full", base, "--fail-on", "regression"], env);
    result.ran.exits(1).prints("Gate result: FAIL");
    result
        .judges("adds up", "unknown")
        .relates("adds up", "uncertain", "not known");
    let evidence = result.failure("adds up")["verdict_evidence"].to_string();
    assert!(evidence.contains(reason), "{evidence}");
    assert_eq!(result.json["repos"][0]["base"], Value::Null);
}

#[test]
fn the_fingerprint_is_that_of_the_shell_pipeline() {
    let repo = shop();
    let check = || {
        let result = repo.analyse(&["full"]);
        let fingerprint = piped(&repo);
        assert_eq!(result.json["repos"][0]["worktree_fingerprint"], fingerprint);
        fingerprint
    };
    repo.suite("true").file(".gitignore", "ignored\n");
    for name in ["text", "gone", "moved", "touched"] {
        repo.file(name, format!("{name}\n"));
    }
    repo.file("image", [0, 1, 2]).file("icon", [0, 9]);
    check();
    repo.commit();
    let clean = check();
    repo.file("ignored", "").file("make-it-work/state.md", "");
    assert_eq!(check(), clean);

    repo.file("text", "other\r\n").file("image", [0, 255, 2]);
    repo.git(&["mv", "moved", "there"]);
    fs::remove_file(repo.path.join("gone")).unwrap();
    for name in ["touched", "icon"] {
        touch(&repo, name);
    }
    for name in [
        "a b",
        "-n",
        "line\nbreak",
        "q\"uo\\te",
        "é",
        "cr\r",
        "sub/make-it-work/x",
    ] {
        repo.file(name, name);
    }
    if cfg!(target_os = "linux") {
        fs::write(repo.path.join(OsStr::from_bytes(b"\xff")), [0, 7]).unwrap();
    }
    symlink("text", repo.path.join("link")).unwrap();
    symlink("nowhere", repo.path.join("dead")).unwrap();
    repo.repo("nested").file("inner", "").commit();
    assert_ne!(check(), clean);
}

fn touch(repo: &Dir, file: &str) {
    let file = File::open(repo.path.join(file)).unwrap();
    file.set_modified(SystemTime::UNIX_EPOCH).unwrap();
}

#[test]
fn the_repo_is_recorded_before_the_run() {
    let repo = shop();
    repo.suite("echo > made").branch_off().commit();
    let expected = json!([{
        "repo": "shop", "branch": "work", "head": id(&repo, "HEAD"),
        "base": id(&repo, "main"), "worktree_fingerprint": piped(&repo),
    }]);
    let mut repos = repo.triage(&[]).json["repos"].take();
    let contents = repos[0].as_object_mut().unwrap().remove("contents");
    assert_eq!(repos, expected);
    assert_eq!(contents.unwrap().as_array().unwrap().len(), 2);
    assert!(repo.has("made"));
    repo.git(&["checkout", "-q", "--detach"]);
    let state = &repo.analyse(&["full"]).json["repos"][0];
    assert!(
        state["branch"].is_null() && state["base"].is_null(),
        "{state}"
    );
}

#[test]
fn a_new_time_is_no_change_and_leaves_the_index_alone() {
    let repo = with_old_test();
    repo.file("cart.bin", [0, 1]).commit();
    touch(&repo, "tests/cart.sh");
    touch(&repo, "cart.bin");
    let index = || fs::read(repo.path.join(".git/index")).unwrap();
    let before = index();
    repo.analyse(&["full"])
        .relates("adds up", "unrelated", "No file has changed");
    assert_eq!(index(), before);
}

#[test]
fn the_change_runs_from_the_merge_base_and_has_both_paths_of_a_rename() {
    let repo = with_old_test();
    repo.failing("tax", "taxes", "wrong tax")
        .failing("fee", "charges", "wrong fee");
    repo.failing("mail", "sends", "no mail")
        .file("src/cart.js", "cart\n")
        .branch_off();
    repo.git(&["mv", "src/cart.js", "src/tax.js"]);
    repo.commit().git(&["checkout", "-q", "main"]);
    repo.file("src/mail.js", "")
        .commit()
        .git(&["checkout", "-q", "work"]);
    repo.file("src/fee.js", "");
    repo.triage(&[])
        .relates("adds up", "related", "src/cart.js")
        .relates("taxes", "related", "src/tax.js")
        .relates("charges", "related", "src/fee.js")
        .relates("sends", "unrelated", "no changed file");
    repo.analyse(&["full"]).relates("taxes", "unrelated", "");
}

#[test]
fn files_that_regress_writes_are_no_change() {
    let repo = with_old_test();
    repo.commit()
        .file("make-it-work/notes", "")
        .file("plan.md", "# Plan\n");
    repo.file("state.md", "```\nplan: plan.md\n```\n");
    let options = "full --state state.md --junit r.xml --html r.html --markdown r.md --task-path . \
        --log-dir . --fix-tasks . --format json --json r.json";
    let options: Vec<&str> = options.split_whitespace().collect();
    let evidence = |more: &[&str]| {
        let stdout = File::create(repo.path.join("printed.json")).unwrap();
        repo.run(repo.command(&options).args(more).stdout(stdout))
            .exits(1);
        let json: Value = serde_json::from_str(&repo.read("printed.json")).unwrap();
        json["runs"][0]["failures"][0]["relation_evidence"].to_string()
    };
    evidence(&[]);
    repo.file("saved.json", repo.read("r.json"));
    assert!(evidence(&["--baseline", "saved.json"]).contains("No file has changed"));
    repo.file("cart.js", "");
    assert!(evidence(&[]).contains("named after cart.js"));
}

#[test]
fn auto_prefers_the_target_in_ci_and_then_remote_branches() {
    let repo = shop();
    repo.suite("true").commit().git(&["branch", "-m", "work"]);
    let base = |env: &[(&str, &str)]| {
        repo.analyse_with(&["full", "--base", "auto"], env).json["repos"][0]["base"].clone()
    };
    let point = |name: &str| {
        repo.commit().git(&["update-ref", name, "HEAD"]);
        id(&repo, "HEAD")
    };
    for name in [
        "heads/master",
        "heads/main",
        "remotes/origin/master",
        "remotes/origin/main",
        "remotes/origin/HEAD",
    ] {
        let commit = point(&format!("refs/{name}"));
        assert_eq!(base(&[("GITHUB_BASE_REF", "")]), commit, "{name}");
    }
    let remote = point("refs/remotes/origin/next");
    point("refs/heads/next");
    let queued = r#"{"merge_group": {"base_ref": "refs/heads/next"}}"#;
    repo.file("../event.json", queued);
    for variable in [
        ("GITHUB_BASE_REF", "next"),
        ("CI_MERGE_REQUEST_TARGET_BRANCH_NAME", "next"),
        ("SYSTEM_PULLREQUEST_TARGETBRANCH", "refs/heads/next"),
        ("GITHUB_REF", "refs/heads/gh-readonly-queue/next/pr-7-1a2b"),
        ("GITHUB_EVENT_PATH", "../event.json"),
    ] {
        assert_eq!(base(&[variable]), remote);
    }
}

#[test]
fn a_base_that_is_not_there_is_unknown_with_its_remedy() {
    let repo = with_old_test();
    is_unknown_for(&repo, "--base=main", &[], "`git commit`");
    repo.branch_off();
    is_unknown_for(&repo, "--base=next", &[], "`git fetch origin next:next`");
    let fetch = "`git fetch origin next:refs/remotes/origin/next`";
    is_unknown_for(&repo, "--base=origin/next", &[], fetch);
    is_unknown_for(&repo, "--base=auto", &[("GITHUB_BASE_REF", "next")], fetch);
    for option in ["--all", "--output=stolen", "^main"] {
        is_unknown_for(&repo, &format!("--base={option}"), &[], "to compare with");
    }
    assert!(!repo.has("stolen"));
    repo.git(&["checkout", "-q", "--orphan", "apart"]);
    repo.file("new", "").commit();
    is_unknown_for(&repo, "--base=main", &[], "descend from");
    fs::remove_dir_all(repo.path.join(".git")).unwrap();
    is_unknown_for(&repo, "--base=main", &[], "not a git repo");
}

#[test]
fn a_shallow_clone_is_unknown_until_its_remedy_is_run() {
    let origin = with_old_test();
    origin.branch_off().file("notes", "").commit();
    let url = format!("file://{}", origin.path.display());
    origin.git(&["clone", "-q", "--depth=1", &url, "../clone"]);
    let clone = origin.dir("../clone");
    let remedy = "git fetch --unshallow origin main:refs/remotes/origin/main";
    is_unknown_for(&clone, "--base=origin/main", &[], remedy);
    clone.git(&remedy.split(' ').skip(1).collect::<Vec<_>>());
    let result = clone.analyse(&["full", "--base", "origin/main"]);
    assert_eq!(result.json["repos"][0]["base"], id(&origin, "main"));
}

#[test]
fn with_a_base_every_member_is_recorded_at_its_own() {
    let root = workspace_of(&[("api", "true"), ("web", "true")]);
    let (api, web) = (root.dir("api"), root.dir("web"));
    api.branch_off();
    web.file("page", "").branch_off().commit();
    let repos = &root.analyse(&["full:api", "--base", "main"]).json["repos"];
    assert_eq!(repos[0]["base"], id(&api, "main"));
    assert_eq!(repos[1]["base"], id(&web, "main"));
    assert_eq!(
        root.analyse(&["full:api"]).json["repos"]
            .as_array()
            .unwrap()
            .len(),
        1
    );
}
