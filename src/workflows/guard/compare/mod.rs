//! Compares the tests before a change with those after it.
//!
//! `pairing` finds the old version of each. The two are then held against each other in their `marks`, their
//! `assertions` and their `cases`, which also tells a test that is gone from one that lives on in another.

mod assertions;
mod cases;
mod marks;
mod pairing;

use std::collections::{HashMap, HashSet};
use std::path::Path;

use pairing::{Pairing, TermIndex};

use super::Finding;
use super::failures::FailedTests;
use super::read::Unit;
use super::read::check::Check;
use super::read::code::{Code, coverage, likeness};
use crate::model::issue::{IssueKind, Severity};

/// The least likeness of a test that was renamed and edited.
const RENAMED: usize = 60;

/// How many more times each piece of code occurs after the change than before it.
struct Balance<'u, 'a>(HashMap<&'u [&'a str], isize>);

impl<'u, 'a> Balance<'u, 'a> {
    fn new<I: Iterator<Item = &'u Code<'a>>>(
        sides: [&'u [Unit<'a>]; 2],
        pieces: impl Fn(&'u Unit<'a>) -> I,
    ) -> Self {
        let mut counts = HashMap::new();
        for (units, step) in sides.into_iter().zip([-1, 1]) {
            for piece in units.iter().flat_map(&pieces) {
                *counts.entry(&piece[..]).or_default() += step;
            }
        }
        Self(counts)
    }

    fn has_lost(&self, piece: &[&'a str]) -> bool {
        self.0.get(piece).is_some_and(|count| *count < 0)
    }
}

struct TestComparison<'u, 'a> {
    units: Pairing<'u, Unit<'a>>,
    checks: Balance<'u, 'a>,
    rows: Balance<'u, 'a>,
    /// The assertions of the new functions, to which old ones may have moved.
    new_checks: Vec<&'u Check<'a>>,
    new_checks_by_term: TermIndex<'u>,
    /// The names of the helpers that assert.
    helpers: HashSet<&'a str>,
    failed: Option<&'u FailedTests>,
}

/// `deleted` are the files that are gone. `failed` is what a fixer was started for.
pub fn findings<'a>(
    before: &[Unit<'a>],
    after: &[Unit<'a>],
    deleted: &HashSet<&Path>,
    failed: Option<&FailedTests>,
) -> Vec<Finding<'a>> {
    let units = paired(before, after);
    let new_checks = Vec::from_iter(units.new.iter().flat_map(|unit| &unit.checks));
    let helpers = after
        .iter()
        .filter(|unit| !unit.is_test && unit.checks.iter().any(Check::can_fail));
    let comparison = TestComparison {
        checks: Balance::new([before, after], |unit| {
            (unit.checks.iter().filter(|it| it.reachability.can_fail())).map(|it| &it.code)
        }),
        rows: Balance::new([before, after], |unit| {
            unit.rows().iter().map(|it| &it.code)
        }),
        new_checks_by_term: TermIndex::new(new_checks.iter().map(|it| &it.terms)),
        new_checks,
        helpers: helpers
            .filter(|unit| unit.definition.is_some())
            .map(|unit| unit.name)
            .collect(),
        units,
        failed,
    };
    let mut found = comparison.marks_of_new(before, after);
    for (old, new) in &comparison.units.pairs {
        found.extend(marks::added(old, new));
        found.extend(marks::raised_limit(old, new));
        if !deleted.contains(new.path) {
            found.extend(comparison.assertions(old, new));
            found.extend(comparison.rows(old, new));
        }
    }
    found.extend(comparison.deleted_tests(deleted));
    found
}

/// From the surest sign that two are the same to the weakest.
fn paired<'u, 'a>(before: &'u [Unit<'a>], after: &'u [Unit<'a>]) -> Pairing<'u, Unit<'a>> {
    let mut units = Pairing::new(before, after);
    let function = |it: &Unit| it.definition.map(|_| it.is_test);
    units.by_key(|it| Some((it.is_test, it.path, &it.full_name, &it.body)));
    units.by_key(|it| Some((function(it)?, it.name, &it.body)));
    let mut namesakes = HashMap::<_, usize>::new();
    for unit in units.gone.iter().chain(&units.new) {
        *namesakes.entry((unit.path, &unit.full_name)).or_default() += 1;
    }
    units.by_key(|it| {
        (namesakes.get(&(it.path, &it.full_name)) == Some(&2)).then_some((
            it.is_test,
            it.path,
            &it.full_name,
        ))
    });
    units.by_score(
        |it| &it.terms,
        |old, new| {
            ((old.is_test, old.path, old.name) == (new.is_test, new.path, new.name))
                .then(|| likeness(&old.terms, &new.terms))
        },
    );
    units.by_key(|it| Some((function(it)?, it.path, it.name)));
    units.by_key(|it| Some((function(it)?, &it.body)).filter(|_| !it.body.is_empty()));
    units.by_score(
        |it| &it.terms,
        |old, new| (function(old) == function(new)).then(|| resemblance(old, new))?,
    );
    units.by_key(|it| Some((function(it)?, it.name)));
    units
}

/// How sure it is that `new` is `old`, renamed and edited.
fn resemblance(old: &Unit, new: &Unit) -> Option<usize> {
    let bodies = likeness(&old.terms, &new.terms);
    // A test keeps its assertions when its set-up moves in or out.
    let has_grown = || {
        let [was, is] = [old, new].map(|unit| unit.checks.iter().map(|check| check.expectation));
        old.path == new.path
            && old.terms.len() >= 5
            && was.eq(is)
            && coverage(&old.terms, &new.terms) >= RENAMED
    };
    if bodies < RENAMED / 2 && old.name != new.name {
        return None;
    }
    let names = (strsim::sorensen_dice(old.name, new.name) * 100.0) as usize;
    (bodies >= RENAMED || names >= 70 || has_grown()).then_some(bodies + names)
}

impl<'a> TestComparison<'_, 'a> {
    /// It is only listed, unless a fixer did this to a test that was failing.
    fn changed_expectation(
        &self,
        old: &Unit,
        new: &Unit<'a>,
        line: usize,
        description: String,
    ) -> Finding<'a> {
        let was_failing = self.failed.is_some_and(|failed| failed.may_include(old));
        Finding {
            severity: was_failing.then_some(Severity::Critical),
            ..new.finding(line, IssueKind::ExpectationChanged, description)
        }
    }
}

impl<'a> Unit<'a> {
    fn finding(&self, line: usize, kind: IssueKind, description: String) -> Finding<'a> {
        Finding::new(self.path, line, kind, description)
    }

    /// [`Unit::shown`], at the start of a sentence.
    fn subject(&self) -> String {
        match self.definition {
            Some(_) => self.shown(),
            None => "The file".to_owned(),
        }
    }
}
