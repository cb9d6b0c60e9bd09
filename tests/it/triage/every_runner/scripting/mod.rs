//! The projects for JavaScript's and Python's runners, and the faults that only some of them have.

mod hosted;
mod javascript;
mod python;

pub use self::hosted::{hatch, nox, tox};
pub use self::javascript::{bun, deno, jest, mocha, node, node_20, playwright, vitest};
pub use self::python::{django, doctest, pytest, pytest_with_xdist, unittest};
use crate::support::{Dir, shop};

/// A project of the table, to add to.
fn project(write: fn(&Dir)) -> Dir {
    let repo = shop();
    write(&repo);
    repo
}

/// The old failure is excused alone, and not once `fault.txt` holds one of `faults`.
#[track_caller]
fn blocks_each(repo: &Dir, faults: &[&str]) {
    repo.file("fault.txt", "none").branch_off();
    repo.file("notes.txt", "A harmless change.\n");
    let analysed = repo.triage(&["--retry", "0"]);
    analysed.judges("old", "pre-existing").ran.exits(0);
    for fault in faults {
        let ran = repo.file("fault.txt", fault).triage(&["--retry", "0"]).ran;
        assert_eq!(ran.code, Some(1), "a new {fault} fault\n{ran}");
    }
}
