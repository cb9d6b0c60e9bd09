//! Compares the tests before a change with those after it.
//!
//! `pairing` finds the old version of each. The two are then held against each other in their `marks`, their
//! `assertions` and their `cases`, which also tells a test that is gone from one that lives on in another.
//! `edit` judges one pair of assertions, and `failing` is stricter with the tests that a fixer was started for.

mod assertions;
mod cases;
mod edit;
mod failing;
mod marks;
mod pairing;

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::Path;

use pairing::{Pairing, TermIndex};

use super::Finding;
use super::failures::FailedTests;
use super::read::Unit;
use super::read::check::TestCheck;
use super::read::code::{Code, coverage, likeness};
use crate::model::issue::{IssueKind, Severity};
use crate::source::outline::{Definition, DefinitionKind};

/// The least likeness of a test that was renamed and edited.
const RENAMED: usize = 60;
/// The same, for one that has kept its place.
const REWRITTEN: usize = 45;
/// No more of a helper's assertions are looked at for each test that calls it.
const MOST_DELEGATED: usize = 64;

/// How many more times each piece of code occurs after the change than before it.
struct Balance<'u, 'a>(HashMap<&'u [&'a str], isize>);

impl<'u, 'a> Balance<'u, 'a> {
    fn new<I: Iterator<Item = &'u Code<'a>>>(
        sides: [&[&'u Unit<'a>]; 2],
        pieces: impl Fn(&'u Unit<'a>) -> I,
    ) -> Self {
        let mut counts = HashMap::new();
        for (units, step) in sides.into_iter().zip([-1, 1]) {
            for piece in units.iter().copied().flat_map(&pieces) {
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
    new_checks: Vec<&'u TestCheck<'a>>,
    new_checks_by_term: TermIndex<'u>,
    /// The assertions of each helper, by its name.
    helpers: HashMap<&'a str, Vec<&'u TestCheck<'a>>>,
    /// The bodies of the new functions that nothing runs.
    idle: HashSet<&'u [&'a str]>,
    failed: Option<&'u FailedTests>,
}

/// `deleted` are the files that are gone. `failed` is what a fixer was started for.
pub fn findings<'a>(
    before: &[Unit<'a>],
    after: &[Unit<'a>],
    deleted: &HashSet<&Path>,
    failed: Option<&FailedTests>,
) -> Vec<Finding<'a>> {
    let mut units = paired(before, after);
    let uncalled = uncalled(&units.new, after);
    // A new file may be loaded for the function that it exports, under any name.
    let old_files = HashSet::<_>::from_iter(before.iter().map(|it| it.path));
    let is_stranded = |unit: &Unit| {
        old_files.contains(unit.path) && unit.declared_in.is_some_and(|it| uncalled.contains(it))
    };
    let stranded = units.pairs.extract_if(.., |(_, new)| is_stranded(new));
    units.gone.extend(stranded.map(|(old, _)| old));
    units.new.retain(|unit| !is_stranded(unit));
    let is_used =
        |unit: &&Unit| !is_stranded(unit) && (unit.is_test || !uncalled.contains(unit.name));
    let (had, has) = (
        Vec::from_iter(before),
        Vec::from_iter(after.iter().filter(is_used)),
    );
    let new_checks = Vec::from_iter(
        units
            .new
            .iter()
            .copied()
            .filter(is_used)
            .flat_map(|unit| &unit.checks),
    );
    let mut helpers = HashMap::<_, Vec<_>>::new();
    for helper in after
        .iter()
        .filter(|it| !it.is_test && it.definition.is_some())
    {
        let checks = helper.checks.iter().filter(|it| it.can_fail());
        helpers.entry(helper.name).or_default().extend(checks);
    }
    let comparison = TestComparison {
        checks: Balance::new([&had[..], &has[..]], |unit| {
            unit.checks
                .iter()
                .filter(|it| it.can_fail())
                .map(|it| &it.code)
        }),
        rows: Balance::new([&had[..], &has[..]], |unit| {
            unit.rows().iter().map(|it| &it.code)
        }),
        new_checks_by_term: TermIndex::new(new_checks.iter().map(|it| &it.terms)),
        new_checks,
        helpers,
        idle: (units
            .new
            .iter()
            .copied()
            .filter(|it| !is_used(it))
            .map(|it| &it.body[..]))
        .collect(),
        units,
        failed,
    };
    let mut found = comparison.marks_of_new(before, after);
    let lenient = after.iter().filter(|it| it.hides_failures);
    let lenient = HashSet::from_iter(lenient.map(|it| it.name));
    for (old, new) in &comparison.units.pairs {
        found.extend(marks::added(old, new));
        found.extend(marks::raised_limit(old, new));
        found.extend(marks::lenient_decorator(old, new, &lenient));
        if !deleted.contains(new.path) {
            let edits = comparison.assertions(old, new);
            found.extend(
                edits
                    .is_empty()
                    .then(|| comparison.rewritten_failure(old, new))
                    .flatten(),
            );
            found.extend(edits);
            found.extend(comparison.rows(old, new));
        }
    }
    found.extend(comparison.deleted_tests(deleted));
    found
}

/// The new functions that nothing names, and the tests that a namesake replaces. An assertion that moves into one is lost.
fn uncalled<'u, 'a>(new: &[&'u Unit<'a>], after: &'u [Unit<'a>]) -> HashSet<&'a str> {
    let is_plain = |it: &Definition| {
        it.kind == DefinitionKind::Test
            || (it.kind == DefinitionKind::Function && it.attributes.is_empty())
    };
    let functions = new
        .iter()
        .filter(|it| !it.is_test && it.definition.is_some_and(is_plain));
    let mut names = HashSet::from_iter(functions.map(|it| it.name));
    for word in after
        .iter()
        .flat_map(|unit| unit.body.iter().chain(&unit.terms).chain(&unit.outer_names))
    {
        names.remove(word);
    }
    names
}

/// From the surest sign that two are the same to the weakest.
fn paired<'u, 'a>(before: &'u [Unit<'a>], after: &'u [Unit<'a>]) -> Pairing<'u, Unit<'a>> {
    let mut units = Pairing::new(before, after);
    let function = |it: &Unit| it.definition.map(|_| it.is_test);
    units.by_key(|it| Some((it.is_test, it.path, &it.full_name, &it.body)));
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
    units.by_key(|it| Some((function(it)?, it.name, &it.body)));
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
    let is_in_place = (old.path, old.follows) == (new.path, new.follows);
    if bodies < RENAMED / 2 && old.name != new.name && !is_in_place {
        return None;
    }
    let names = (strsim::sorensen_dice(old.name, new.name) * 100.0) as usize;
    let is_alike = match is_in_place {
        true => bodies >= REWRITTEN || (names >= 55 && bodies > 0),
        false => bodies >= RENAMED || names >= 70,
    };
    (is_alike || has_grown()).then_some(bodies + names)
}

impl<'u, 'a> TestComparison<'u, 'a> {
    /// The assertions of the helpers that `new` calls, and `old` did not.
    fn delegated(&self, old: &Unit<'a>, new: &Unit<'a>) -> Vec<&'u TestCheck<'a>> {
        let [had, has] = [old, new].map(|unit| BTreeSet::from_iter(&unit.body));
        let helpers = has
            .difference(&had)
            .filter_map(|name| self.helpers.get(**name));
        helpers
            .flat_map(|checks| checks.iter().take(MOST_DELEGATED))
            .copied()
            .collect()
    }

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
