//! The runners that come with a build tool.

use super::is_never_excused;
use crate::runners::bazel::bazel_project;
use crate::runners::dotnet::dotnet_project;
use crate::support::Dir;

/// A test that is a whole program. It is given the path of `fault.txt`.
const PROGRAM: &str = r#"echo old >>"$RAN_LOG"; fault=$(cat "$1")
[ $fault != subtest ] || echo 'row 2 is wrong'
[ $fault = value ] && echo 'got 3' || echo 'got 1'
[ $fault != teardown ] || echo 'still open'
[ $fault != crash ] || kill -KILL $$
exit 1"#;

pub fn ctest(repo: &Dir) {
    let lists = "cmake_minimum_required(VERSION 3.20)\nproject(shop NONE)\nenable_testing()\n\
        add_test(NAME old COMMAND ${CMAKE_SOURCE_DIR}/old.sh fault.txt WORKING_DIRECTORY ${CMAKE_SOURCE_DIR})\n\
        add_test(NAME sound COMMAND true)\n";
    repo.suite("cmake -S . -B build && ctest --test-dir build")
        .file(".gitignore", "build\n")
        .file("CMakeLists.txt", lists)
        .script("old.sh", PROGRAM);
}

pub fn meson(repo: &Dir) {
    let build = "project('shop')\n\
        test('old', find_program('old.sh'), args: 'fault.txt', workdir: meson.current_source_dir())\n\
        test('sound', find_program('true'))\n";
    repo.suite("meson setup build && meson test -C build")
        .file(".gitignore", "build\n")
        .file("meson.build", build)
        .script("old.sh", PROGRAM);
}

pub fn bazel(repo: &Dir) {
    let rules =
        r#"script_test(name = "old", src = "old.sh", data = ["fault.txt"], args = ["fault.txt"])"#;
    bazel_project(repo, &[("", rules)]);
    repo.suite("bazel test //...").script("old.sh", PROGRAM);
}

#[test]
#[ignore = "needs cmake and meson"]
fn an_old_crash_of_a_test_program_is_not_excused() {
    is_never_excused(ctest, "crash", "crashed");
    is_never_excused(meson, "crash", "crashed");
}

const DOTNET_TESTS: &str = r#"public class ShopTests : IDisposable {
    static bool Fault(string name) => File.ReadAllText("../../../fault.txt") == name;
    bool isOpen;

    [Fact] public void old() {
        Shop.Ran("old");
        isOpen = true;
        if (Fault("subtest")) throw new Exception("row 2 is wrong");
        throw new Exception($"got {(Fault("value") ? 3 : 1)}");
    }

    [Fact] public void sound() { if (Fault("crash")) Environment.Exit(1); }

    public void Dispose() { if (isOpen && Fault("teardown")) throw new Exception("still open"); }
}
"#;

pub fn dotnet(repo: &Dir) {
    dotnet_project(repo);
    repo.suite("dotnet test")
        .file("tests/ShopTests.cs", DOTNET_TESTS);
}
