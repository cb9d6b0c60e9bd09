//! `accept --base`.

use super::*;

#[test]
#[ignore = "needs pytest"]
fn a_criterion_needs_a_test_that_can_fail() {
    let shop = hall();
    let test = |name: &str, body: &str| format!("def test_{name}():\n    {body}\n");
    let tests = [
        "import hall\n".to_owned(),
        test("te_1", "assert hall.seats(2, 5) == 0"),
        test("te_2", "assert hall.seats(3, 1) == 2"),
        test("te_3", "hall.seats(3, 1)"),
        test("stray", "assert hall.seats(1, 2) == 0"),
    ];
    shop.file("hall.py", MENDED)
        .file("tests/test_new.py", tests.concat())
        .file(
            "plan.md",
            "- [ ] TE-1: floor\n- [ ] TE-2: same\n- [ ] TE-3: idle\n",
        );
    let accept = ["accept", "--plan", "plan.md", "--base", "main"];
    shop.regress(&accept)
        .exits(4)
        .prints("Criteria: 2 passed, 0 failed, 1 gap")
        .prints_text("pass, proven: tests/test_new.py::test_te_1")
        .prints_text("asserts nothing: tests/test_new.py::test_te_3")
        .prints("Unit: 3 of 3 tests passed (TE-1, TE-2, TE-3)")
        .prints_text("New tests of no criterion:\n  proven: tests/test_new.py::test_stray");
    shop.regress(&[&accept[..], &["--strict"]].concat())
        .prints("Criteria: 1 passed, 0 failed, 2 gaps");
}
