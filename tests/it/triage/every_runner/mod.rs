//! In every runner whose results are read, an old failure is excused alone, and hides no new fault.

mod others;
mod scripting;

use crate::support::{Dir, shop};

/// The words that a project's `fault.txt` may hold in place of `none`.
const NEW_FAULTS: [&str; 4] = ["teardown", "subtest", "crash", "value"];

/// `write` makes a project whose test `old` logs itself and always fails. Each word in `fault.txt` adds to that:
///
/// - `teardown`: cleaning up after `old`, or after its group, fails too;
/// - `subtest`: a part or a row of `old` that passed fails too;
/// - `crash`: the process dies while or after `old` runs, before a later test;
/// - `value`: `old` fails at the same line, with another number in its message.
fn excuses_only_the_old_failure(write: fn(&Dir)) {
    let repo = shop();
    write(&repo);
    repo.file("fault.txt", "none").branch_off();

    repo.file("notes.txt", "A harmless change.\n");
    let (analysed, logged) = repo.logging(|| repo.triage(&[]));
    analysed.judges("old", "pre-existing").ran.exits(0);
    assert!(logged.contains(&"old".to_owned()), "{}", analysed.ran);

    for fault in NEW_FAULTS {
        let ran = repo.file("fault.txt", fault).triage(&["--retry", "0"]).ran;
        assert_eq!(ran.code, Some(1), "a new {fault} fault\n{ran}");
    }
}

/// How many files called `name` lie in the home folder once the base of the project that `write` makes has run.
fn left_in_home(write: fn(&Dir), name: &str) -> usize {
    let repo = shop();
    write(&repo);
    repo.file("fault.txt", "none").branch_off();
    repo.file("notes.txt", "A harmless change.\n");
    repo.triage(&["--retry", "0"]).ran.exits(0);
    let home = repo.dir("../../home").path;
    let entries = walkdir::WalkDir::new(home).into_iter().flatten();
    entries.filter(|entry| entry.file_name() == name).count()
}

#[test]
#[ignore = "needs hatch and bazel"]
fn the_base_gets_no_lasting_environment_or_output_base() {
    assert_eq!(left_in_home(scripting::hatch, "pyvenv.cfg"), 1);
    assert_eq!(left_in_home(others::bazel, "command.log"), 1);
}

/// One test for each function that writes a project.
macro_rules! table {
    ($($module:ident::$runner:ident),* $(,)?) => {$(
        #[test]
        #[ignore = "needs the runner"]
        fn $runner() {
            excuses_only_the_old_failure($module::$runner);
        }
    )*};
}

table! {
    scripting::node,
    scripting::node_20,
    scripting::jest,
    scripting::vitest,
    scripting::mocha,
    scripting::playwright,
    scripting::bun,
    scripting::deno,
    scripting::pytest,
    scripting::pytest_with_xdist,
    scripting::unittest,
    scripting::django,
    scripting::doctest,
    scripting::tox,
    scripting::nox,
    scripting::hatch,
}

table! {
    others::go,
    others::cargo,
    others::nextest,
    others::surefire,
    others::gradle,
    others::phpunit_9,
    others::phpunit_11,
    others::pest,
    others::rspec,
    others::minitest,
    others::rails,
    others::rake,
    others::jasmine,
    others::exunit,
    others::bats,
    others::ctest,
    others::meson,
    others::bazel,
    others::dotnet,
    others::junit_xml,
    others::tap,
    others::jest_json,
    others::trx,
    others::nunit,
    others::xunit,
    others::ctrf,
}
