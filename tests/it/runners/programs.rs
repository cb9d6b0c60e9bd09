//! CTest and Meson, whose tests are whole programs.

use crate::support::{Dir, shop};

const CTEST: &str = "cmake -S . -B build && cmake --build build && ctest --test-dir build";
const MESON: &str = "meson setup build && meson test -C build";

/// It logs its argument, and fails or skips if that says so.
const PROGRAM: &str = r#"#include <stdio.h>
#include <stdlib.h>
int main(int count, char **words) {
    fprintf(fopen(getenv("RAN_LOG"), "a"), "%s\n", getenv("REGRESS_EVENTS") ? "probe" : words[1]);
    puts(words[1][0] == 'p' ? "off by one" : "no bank");
    return words[1][0] == 'p' ? 1 : words[1][0] == 'w' ? 77 : 0;
}
"#;

const LISTS: &str = r#"add_executable(test_cart test_cart.c ../cart.c)
add_executable(test_till test_till.c ../cart.c)
add_test(NAME adds COMMAND test_cart adds)
add_test(NAME waits COMMAND test_cart waits)
add_test(NAME "pays (once)" COMMAND test_till pays)
add_test(NAME "pays (once) more" COMMAND sh ${CMAKE_CURRENT_SOURCE_DIR}/more.sh)
set_tests_properties(waits PROPERTIES SKIP_RETURN_CODE 77)
"#;

const BUILD: &str = r#"project('shop', 'c')
cart = executable('test_cart', 'tests/test_cart.c', 'cart.c')
test('adds', cart, args: 'adds')
test('waits', cart, args: 'waits', suite: 'slow')
test('pays (once)', executable('test_till', 'tests/test_till.c', 'cart.c'), args: 'pays')
test('pays (once) more', find_program('sh'), args: files('tests/more.sh'))
"#;

fn mixed() -> Dir {
    let shop = shop();
    let top = "cmake_minimum_required(VERSION 3.20)\nproject(shop C)\nenable_testing()\nadd_subdirectory(tests)\n";
    shop.file(".gitignore", "build\n")
        .file("CMakeLists.txt", top)
        .file("tests/CMakeLists.txt", LISTS)
        .file("meson.build", BUILD)
        .file("cart.c", "int total;\n")
        .file("tests/test_cart.c", PROGRAM)
        .file("tests/test_till.c", PROGRAM)
        .file("tests/more.sh", "echo more >>\"$RAN_LOG\"\n")
        .commit();
    shop
}

/// `names` are the runner's for the four tests, and `skipped` its options for just the one that skips.
fn is_read_and_narrowed(command: &str, names: [&str; 4], skipped: &str) -> Dir {
    let shop = mixed();
    let hidden = shop.analyse(&["full", "--command", &format!("{command} || true")]);
    let places = [
        "fail tests/test_till.c",
        "pass tests/more.sh",
        "pass tests/test_cart.c",
        "skip tests/test_cart.c",
    ];
    let expected = places.iter().zip(names);
    let expected = Vec::from_iter(expected.map(|(place, name)| format!("{place}: {name}")));
    assert_eq!(hidden.tests(), expected, "{}", hidden.ran);
    assert!(
        hidden.failure("pays")["error"]
            .to_string()
            .contains("off by one")
    );
    hidden.does_not_find("unexplained-skip").ran.exits(1);
    assert_eq!(shop.git(&["status", "--porcelain"]), "");

    let analysed = shop.analyse(&["full", "--command", command]);
    assert_eq!(shop.logged_by_rerun(&analysed, "pays (once)"), ["pays"]);
    (shop.analyse(&["full", "--command", &format!("{command} {skipped}")]))
        .finds("no-tests", "critical");

    let (ran, logged) = shop.run_mapped(command, &["tests/test_cart.c", "tests/more.sh"]);
    ran.exits(0).never_says("nothing selected");
    assert_eq!(logged, ["adds", "more", "waits"], "{ran}");
    shop
}

#[test]
#[ignore = "needs cmake"]
fn ctest_is_read_and_narrowed() {
    let names = ["pays (once)", "pays (once) more", "adds", "waits"];
    let shop = is_read_and_narrowed(CTEST, names, "-R waits");
    (shop.analyse(&["full", "--command", "ctest --test-dir build -R nothing"]))
        .finds("no-tests", "critical");
    let by_name = |text| ["-k", text, "--command", "ctest --test-dir build"];
    shop.runs_just(&by_name("dds"), &["adds"]).exits(0);
    shop.runs_just(&by_name("a.ds"), &[]).exits(3);
    let own_report = "cd build && ctest --output-junit own.xml";
    (shop.analyse(&["full", "--command", own_report])).counts([2, 1, 0, 1]);
    assert!(shop.has("build/own.xml"));

    // The last build knows nothing of these two.
    let more = "add_test(NAME new COMMAND test_cart new)\nadd_test(NAME lost COMMAND /nowhere)\n";
    shop.file("tests/CMakeLists.txt", format!("{LISTS}{more}"));
    let (ran, logged) = shop.run_mapped(CTEST, &["tests/test_cart.c"]);
    assert_eq!(logged, ["adds", "new", "waits"], "{ran}");
    (shop.analyse(&["full", "--command", "ctest --test-dir build -R lost"])).counts([0, 0, 1, 0]);
}

#[test]
#[ignore = "needs meson"]
fn meson_is_read_and_narrowed() {
    let names = [
        "shop:pays (once)",
        "shop:pays (once) more",
        "shop:adds",
        "slow - shop:waits",
    ];
    let shop = is_read_and_narrowed(MESON, names, "--suite slow");
    let command = "meson test -C build --no-suite slow";
    let (ran, logged) = shop.run_mapped(command, &["tests/test_cart.c"]);
    assert_eq!(
        (ran.code, logged),
        (Some(0), vec!["adds".to_owned()]),
        "{ran}"
    );
    (shop.analyse(&["full", "--command", "ninja -C build test"])).counts([2, 1, 0, 1]);

    // It leaves the logs of the run before.
    (shop.analyse(&["full", "--command", "meson test -C build --suite none"]))
        .finds("no-tests", "critical");

    // The last build does not know all of this file's tests.
    shop.file(
        "meson.build",
        format!("{BUILD}test('new', cart, args: 'new')\n"),
    );
    let (ran, logged) = shop.run_mapped(MESON, &["tests/test_cart.c"]);
    assert!(ran.code != Some(0) && logged.is_empty(), "{ran}");
}
