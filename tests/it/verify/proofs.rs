//! What new tests do on the code of the base.

use super::*;

#[test]
#[ignore = "needs pytest"]
fn each_status_in_python_also_when_a_record_vouches_for_the_tests() {
    let shop = hall();
    let tests = r#"import pytest
import hall
from helper import floor


@pytest.mark.parametrize("taken", [1, 5])
def test_floor(taken):
    assert hall.seats(2, taken) >= floor()


def test_same():
    assert hall.seats(3, 1) == 2


def test_rows():
    assert hall.rows() == 4


def test_later():
    pytest.importorskip("a_module_that_nobody_has")
"#;
    shop.file("hall.py", format!("{MENDED}def rows():\n    return 4\n"))
        .file("tests/test_new.py", tests)
        .file(
            "tests/helper.py",
            "def floor():\n    return int(open('tests/floor.txt').read())\n",
        )
        .file("tests/floor.txt", "0")
        .file(
            "tests/test_import.py",
            "from hall import rows\n\n\ndef test_import():\n    assert rows()\n",
        );
    for _ in 0..2 {
        let result = verified(&shop, &["--allow", "mostly-skipped"], 0);
        let wanted = [
            "test_import=new-interface",
            "test_floor[5]=proven",
            "test_same=passes-without-change",
            "test_rows=new-interface",
            "test_later=unknown",
        ];
        assert_eq!(proofs(&result), wanted);
        assert!(
            result["proofs"][1]["output"]
                .as_str()
                .unwrap()
                .contains("assert -3 >= 0")
        );
        assert_eq!(untested(&result), [""; 0]);
    }
}

#[test]
#[ignore = "needs pytest"]
fn a_generated_file_leaves_a_doubt_unless_it_is_the_version() {
    for (module, status) in [("_version", "proven"), ("tables", "unknown")] {
        let shop = hall();
        shop.file(
            ".gitignore",
            format!("__pycache__\n.pytest_cache\n{module}.py\n"),
        )
        .file(&format!("{module}.py"), "")
        .file("hall.py", format!("import {module}\n{HALL}"))
        .commit()
        .file("hall.py", format!("import {module}\n{MENDED}"))
        .file("tests/test_new.py", NEW_TEST);
        assert_eq!(
            proofs(&verified(&shop, &[], 0)),
            [format!("test_floor={status}")]
        );
    }
}

#[test]
#[ignore = "needs cargo"]
fn rust_tests_inside_a_source_file() {
    let source = |body: &str, tests: &str| {
        format!(
            "pub fn seats(free: i32, taken: i32) -> i32 {{ {body} }}\n#[cfg(test)]\nmod tests {{\nuse super::*;\n#[test] fn some() {{ assert_eq!(seats(5, 2), 3); }}\n{tests}}}\n"
        )
    };
    let shop = shop();
    shop.file(".gitignore", "target\nCargo.lock\n")
        .file(
            "Cargo.toml",
            "[package]\nname = 'hall'\nversion = '0.1.0'\nedition = '2021'\n",
        )
        .file("src/lib.rs", source("free - taken", ""))
        .commit();
    let tests = "#[test] fn floor() { assert_eq!(seats(2, 5), 0); }\n#[test] fn same() { assert_eq!(seats(3, 1), 2); }\n";
    shop.file(
        "src/lib.rs",
        source("(free - taken).max(0)", tests) + "pub fn rows() -> i32 { 4 }\n",
    )
    .file(
        "tests/rows.rs",
        "#[test] fn rows() { assert_eq!(hall::rows(), 4); }\n",
    );
    let result = verified(&shop, &[], 0);
    assert_eq!(
        proofs(&result),
        [
            "floor=proven",
            "same=passes-without-change",
            "rows=new-interface"
        ]
    );
    assert_eq!(result["unmeasured"][0]["file"], "src/lib.rs");
}
