//! What a later call knows of the base without running it.

use super::{BREAKS_SOUND, HARMLESS, node_check, with_old_failure};
use crate::support::{Dir, shop};

/// A branch that breaks `sound`, which a first call has seen pass at the base.
fn regressed() -> Dir {
    let repo = shop();
    repo.suite("node --test")
        .file(".gitignore", "node_modules\n")
        .file("node_modules/a/index.js", "")
        .file("test/sound.test.js", node_check("sound"))
        .file("test/other.test.js", node_check("other"))
        .file("rules.js", HARMLESS)
        .branch_off()
        .file("rules.js", BREAKS_SOUND);
    assert!(runs_the_base(&repo, &[]));
    repo
}

fn runs_the_base(repo: &Dir, variables: &[(&str, &str)]) -> bool {
    let mut command = repo.command(&["full", "--base=main", "--fail-on=regression"]);
    let (ran, logged) = repo.logging(|| repo.run(command.envs(variables.iter().copied())));
    ran.exits(1).prints_text("regression");
    // The suite and the retry come first.
    logged.iter().filter(|name| *name == "sound").count() > 2
}

#[test]
#[ignore = "needs node"]
fn a_regression_is_told_again_without_the_base() {
    let repo = regressed();
    assert!(!runs_the_base(repo.file("notes.txt", ""), &[]));
    let analysed = repo.triage(&[]);
    analysed.judges("sound", "regression");
    analysed.ran.prints_text("in an earlier call");
    assert!(runs_the_base(repo.file("rules.js", ""), &[]));
}

#[test]
#[ignore = "needs node"]
fn other_packages_variables_or_commits_run_the_base_again() {
    let repo = regressed();
    assert!(runs_the_base(repo.file("node_modules/b/index.js", ""), &[]));
    repo.git(&["commit", "-qm", "Empty", "--allow-empty"]);
    repo.git(&["branch", "-f", "main"]);
    assert!(runs_the_base(&repo, &[]));
    assert!(runs_the_base(&repo, &[("SHOP_MODE", "strict")]));
}

#[test]
#[ignore = "needs node"]
fn an_excuse_always_takes_a_run_at_the_base() {
    let repo = with_old_failure("node --test");
    repo.file("rules.js", HARMLESS);
    for _ in 0..2 {
        let (_, logged) = repo.logging(|| repo.triage(&[]).ran);
        assert!(logged.iter().filter(|name| *name == "old").count() > 2);
    }
}
