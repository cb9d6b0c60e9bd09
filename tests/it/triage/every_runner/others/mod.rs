//! The projects for the runners of other languages, and for report files.

mod builds;
mod interpreted;
mod jvm;
mod more_interpreted;
mod native;
mod reports;

pub use self::builds::{bazel, ctest, dotnet, meson};
pub use self::interpreted::{bats, pest, phpunit_9, phpunit_11, rspec};
pub use self::jvm::{gradle, surefire};
pub use self::more_interpreted::{exunit, jasmine, minitest, rails, rake};
pub use self::native::{cargo, go, nextest};
pub use self::reports::{ctrf, jest_json, junit_xml, nunit, tap, trx, xunit};
use crate::support::{Dir, shop};

/// The old failure of the project that `write` makes is excused alone, and not beside any of `faults`.
#[track_caller]
fn also_blocks(write: impl Fn(&Dir), faults: &[&str]) {
    let repo = shop();
    write(&repo);
    repo.file("fault.txt", "none").branch_off();
    repo.file("notes.txt", "A harmless change.\n");
    repo.triage(&["--retry", "0"]).ran.exits(0);
    for fault in faults {
        let ran = repo.file("fault.txt", fault).triage(&["--retry", "0"]).ran;
        assert_eq!(ran.code, Some(1), "a new {fault} fault\n{ran}");
    }
}

/// With `fault` at the base too, the run is not excused, for the `reason` that it gives.
#[track_caller]
fn is_never_excused(write: impl Fn(&Dir), fault: &str, reason: &str) {
    let repo = shop();
    write(&repo);
    repo.file("fault.txt", fault).branch_off();
    repo.file("notes.txt", "A harmless change.\n");
    let analysed = repo.triage(&["--retry", "0"]);
    let given = analysed.json["runs"][0]["unexplained_reason"].to_string();
    assert!(given.contains(reason), "{}", analysed.ran);
    analysed.ran.exits(1);
}
