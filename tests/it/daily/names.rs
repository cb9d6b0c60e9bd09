use super::{js_shop, js_test, python_shop};
use crate::support::{Dir, shop};

/// `shop` has `adds` and `rounds` in `file`, and `taxes` in another.
#[track_caller]
fn selects_by_name(shop: &Dir, file: &str) {
    shop.runs("-k ound", 0, "rounds");
    shop.runs("-k a.ds", 3, "").says("has `a.ds` in its name");
    shop.runs(&format!("{file} -k dds"), 0, "adds");
    shop.runs(&format!("{file} -k axes"), 3, "");
}

#[test]
#[ignore = "needs the runners of JavaScript"]
fn in_javascript() {
    for script in [
        "node --test",
        "jest",
        "vitest run --globals",
        "mocha --recursive",
        "bun test",
        "jasmine 'test/**/*.js'",
    ] {
        selects_by_name(&js_shop(script), "test/cart.test.js");
    }
}

#[test]
#[ignore = "needs pytest"]
fn in_python() {
    for command in ["pytest", "python3 -m unittest"] {
        selects_by_name(&python_shop(command), "tests/test_cart.py");
    }
}

/// A project whose `files` each hold the tests that `test` writes, between `head` and `foot`. `NAME` is the file's stem.
fn project(command: &str, files: [&str; 2], [head, test, foot]: [&str; 3]) -> Dir {
    let shop = shop();
    for (file, names) in files.into_iter().zip([&["adds", "rounds"][..], &["taxes"]]) {
        let tests = String::from_iter(names.iter().map(|name| test.replace("TEST", name) + "\n"));
        let stem = std::path::Path::new(file)
            .file_stem()
            .unwrap()
            .to_str()
            .unwrap();
        shop.file(
            file,
            format!("{}\n{tests}{foot}\n", head.replace("NAME", stem)),
        );
    }
    shop.suite(command);
    shop
}

#[test]
#[ignore = "needs go and cargo"]
fn in_go_and_rust() {
    let go = project(
        "go test ./...",
        ["cart_test.go", "tax_test.go"],
        [
            "package shop\nimport (\"os\"; \"testing\")",
            r#"func Test_TEST(t *testing.T) { f, _ := os.OpenFile(os.Getenv("RAN_LOG"), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600); f.WriteString("TEST\n") }"#,
            "",
        ],
    );
    selects_by_name(go.file("go.mod", "module shop\ngo 1.21\n"), "cart_test.go");
    let rust = project(
        "cargo test",
        ["src/cart.rs", "src/tax.rs"],
        [
            "#[cfg(test)] mod tests { use std::io::Write;",
            r#"#[test] fn TEST() { std::fs::File::options().append(true).create(true).open(std::env::var("RAN_LOG").unwrap()).unwrap().write_all(b"TEST\n").unwrap() }"#,
            "}",
        ],
    );
    rust.file("Cargo.toml", "[package]\nname = 'shop'\nedition = '2021'\n")
        .file("src/lib.rs", "mod cart; mod tax;");
    selects_by_name(&rust, "src/cart.rs");
}

#[test]
#[ignore = "needs rspec, phpunit, deno and bats"]
fn in_other_runners() {
    let ruby = "File.write(ENV['RAN_LOG'], \"TEST\\n\", mode: 'a')";
    for (command, files, parts) in [
        (
            "rspec",
            ["spec/cart_spec.rb", "spec/tax_spec.rb"],
            [
                "RSpec.describe 'Shop' do",
                &format!("it('TEST') {{ {ruby} }}"),
                "end",
            ],
        ),
        (
            "ruby test/cart_test.rb",
            ["test/cart_test.rb", "test/tax_test.rb"],
            [
                "require 'minitest/autorun'\nclass ShopTest < Minitest::Test",
                &format!("def test_TEST; {ruby}; end"),
                "end",
            ],
        ),
        (
            "phpunit tests",
            ["tests/CartTest.php", "tests/TaxTest.php"],
            [
                "<?php class NAME extends PHPUnit\\Framework\\TestCase {",
                r#"function test_TEST() { $this->assertNotFalse(file_put_contents(getenv('RAN_LOG'), "TEST\n", FILE_APPEND)); }"#,
                "}",
            ],
        ),
        (
            "deno test -A",
            ["cart.test.js", "tax.test.js"],
            [
                "",
                r"Deno.test('TEST', () => Deno.writeTextFileSync(Deno.env.get('RAN_LOG'), 'TEST\n', { append: true }));",
                "",
            ],
        ),
        (
            "bats test",
            ["test/cart.bats", "test/tax.bats"],
            ["", "@test 'TEST' {\n echo TEST >> \"$RAN_LOG\"\n}", ""],
        ),
    ] {
        selects_by_name(&project(command, files, parts), files[0]);
    }
}

#[test]
#[ignore = "needs jest, mocha and pytest"]
fn the_projects_own_filter_still_holds() {
    for script in [
        "node --test --test-name-pattern='^(adds|taxes)'",
        "jest -t 'adds|taxes'",
        "mocha --recursive -g 'adds|taxes'",
    ] {
        js_shop(script).runs("-k ds", 0, "adds");
    }
    let shop = python_shop("pytest");
    shop.file("pytest.ini", "[pytest]\naddopts = -k 'adds or taxes'\n");
    shop.runs("-k ds", 0, "adds");
    shop.regress(&["-k", "adds or taxes"]).exits(3);
}

#[test]
#[ignore = "needs node and pytest"]
fn a_runner_without_such_a_test_fails_nothing_and_hides_nothing() {
    let shop = python_shop("pytest && node --test");
    let head = "const { it } = require('node:test');\n";
    shop.file(
        "a.test.js",
        head.to_owned() + &js_test("pays (twice)") + &js_test("pays twice"),
    );
    shop.runs("-k (twice)", 0, "pays (twice)");
    shop.file("tests/test_tax.py", "import nothing_of_this_name");
    shop.runs("-k (twice)", 1, "pays (twice)");
}

#[test]
fn in_kotlin_by_the_annotations() {
    let shop = project(
        "gradle test",
        ["src/test/kotlin/CartTest.kt", "src/test/kotlin/TaxTest.kt"],
        [
            "class NAME {\n  fun grounds() {}",
            "  @Test\n  fun `it TEST`() {}",
            "}",
        ],
    );
    shop.file("build.gradle", "");
    let ran = shop.regress(&["-k", "ound", "--dry-run"]);
    ran.exits(0)
        .prints("Command: gradle test --tests 'CartTest.it rounds' --rerun");
}
