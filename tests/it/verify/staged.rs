//! `--staged`, and git's pre-commit hook.

use std::path::Path;

use super::*;

#[test]
#[ignore = "needs pytest"]
fn the_index_is_judged_and_nothing_is_touched() {
    let shop = hall();
    shop.regress(&["verify", "--staged"]).exits(0);
    shop.file("hall.py", BROKEN).git(&["add", "-A"]);
    shop.file("hall.py", HALL.replace("free - taken", "-taken + free"));
    let state = || {
        (
            shop.git(&["diff"]),
            shop.git(&["diff", "--cached"]),
            shop.git(&["count-objects"]),
        )
    };
    let before = state();
    let result = verified(&shop, &["--staged"], 1);
    assert_eq!(
        result["regressions"]["details"][0]["file"],
        "tests/test_hall.py"
    );
    assert_eq!(state(), before);

    shop.file("hall.py", format!("{MENDED}def rows():\n    return 4\n"))
        .file("tests/test_new.py", NEW_TEST)
        .git(&["add", "-A"]);
    shop.file("hall.py", BROKEN).file("tests/test_new.py", "");
    let result = verified(&shop, &["--staged"], 0);
    assert_eq!(proofs(&result), ["test_floor=proven"]);
    assert_eq!(untested(&result), ["hall.py:[4]"]);
}

#[test]
#[ignore = "needs pytest"]
fn the_pre_commit_hook_refuses_a_regression() {
    let shop = hall();
    shop.regress(&["hook", "install", "git"]).exits(0);
    let own = Path::new(env!("CARGO_BIN_EXE_regress")).parent().unwrap();
    let path = format!("{}:{}", own.display(), std::env::var("PATH").unwrap());
    let commit = || {
        shop.run(
            shop.program("git")
                .args(["commit", "-qam", "Change"])
                .env("PATH", &path),
        )
    };
    shop.file("hall.py", BROKEN);
    commit()
        .exits(1)
        .says("regression: tests/test_hall.py::test_some");
    shop.file("hall.py", MENDED);
    commit().exits(0);
}

#[test]
#[ignore = "needs pytest"]
fn a_first_commit_can_be_judged() {
    let shop = hall();
    shop.git(&["update-ref", "-d", "HEAD"]);
    shop.regress(&["verify", "--staged"]).exits(0);
}
