//! The tests that can run some changed code, whether or not a record vouches for them.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::basis::Basis;
use super::packages;
use crate::base::files;
use crate::plan::{Job, Suite};
use crate::source::parts::{CodeParts, Point};
use crate::store::Store;
use crate::store::uses::{Completeness, Use};

/// A test's file, which is absolute, and its name. An empty name stands for all tests of the file.
pub type Caller = (PathBuf, String);

/// The tests that ran the functions around `places`, or a program that may. Paths are relative. `None` if no record says.
pub fn callers(suite: &Suite, places: &[(&Path, Vec<Point>)]) -> Option<Vec<Caller>> {
    let basis = Basis::new(Store::open()?, suite, &[]);
    let usage = (basis.stored()?.usage).filter(|it| it.completeness == Completeness::Whole)?;
    let mut functions = BTreeSet::new();
    for (file, points) in places {
        let source = basis.root.join(file);
        let code = CodeParts::parse(&source, &files::read_text(&source).ok()??)?;
        let around =
            (code.functions.iter()).filter(|it| points.iter().any(|at| it.whole.contains(at)));
        functions.extend(around.map(|it| Use::function(file, it.key)));
    }
    let mut found = Vec::new();
    for (index, file) in usage.test_files.iter().enumerate() {
        // What all tests use, the first does too.
        let is_common = |&it: &Use| file.loading.has(it) || (index == 0 && usage.shared.has(it));
        let loading_calls = functions.iter().any(is_common);
        let tests = file.tests.iter();
        let own = tests.filter(|test| {
            loading_calls
                || test.uses.has(Use::ANYTHING)
                || functions.iter().any(|&it| test.uses.has(it))
        });
        found.extend(own.map(|test| (basis.root.join(&file.path), test.name.clone())));
    }
    Some(found)
}

/// What of `job` depends on the `changed` files, which are absolute. `None` if its packages do not show that.
pub fn dependents(job: &Job, changed: &BTreeSet<PathBuf>) -> Option<Vec<Job>> {
    packages::narrow(job, changed).map(|cut| cut.jobs)
}
