//! Compares the tests before a change with those after it.

use std::collections::HashMap;
use std::path::Path;

use super::Finding;
use super::flow::Flow;
use super::languages::{Mark, MarkKind};
use super::pairing::{Pairing, ranked, take_pairs};
use super::strength::Strength;
use super::unit::{Check, Terms, Unit, likeness};
use crate::base::text;
use crate::model::issue::IssueKind::{self, *};

/// The least likeness of an assertion that was moved and edited.
const EDITED: usize = 75;

/// How many more times each piece of code occurs after the change than before it.
struct Balance<'u, 'a>(HashMap<&'u [&'a str], isize>);

impl<'u, 'a> Balance<'u, 'a> {
    fn new<I: Iterator<Item = &'u Vec<&'a str>>>(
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
    pairing: Pairing<'u, 'a>,
    checks: Balance<'u, 'a>,
    cases: Balance<'u, 'a>,
    after: &'u [Unit<'a>],
}

/// `is_deleted` tells whether a file is gone.
pub fn findings<'a>(
    before: &[Unit<'a>],
    after: &[Unit<'a>],
    is_deleted: impl Fn(&Path) -> bool,
) -> Vec<Finding<'a>> {
    let comparison = TestComparison {
        pairing: Pairing::new(before, after),
        checks: Balance::new([before, after], |unit| {
            unit.checks
                .iter()
                .filter(|check| check.flow < Flow::Unreachable)
                .map(|check| &check.code)
        }),
        cases: Balance::new([before, after], |unit| unit.cases.iter()),
        after,
    };
    let mut found = Vec::new();
    for (old, new) in &comparison.pairing.pairs {
        found.extend(added_marks(old, new));
        found.extend(comparison.assertions(old, new));
        found.extend(comparison.lost_cases(old, new));
    }
    for new in &comparison.pairing.new {
        found.extend(comparison.marks_of_new(before, new));
    }
    let deleted: Vec<_> = (comparison.pairing.gone.iter())
        .filter(|old| old.is_test && !comparison.lives_on(old))
        .collect();
    for tests in deleted.chunk_by(|a, b| a.path == b.path && is_deleted(a.path)) {
        found.extend(tests.first().map(|first| match is_deleted(first.path) {
            true => first.finding(
                1,
                TestDeleted,
                format!(
                    "The file is gone, with {}.",
                    text::count(tests.len(), "test")
                ),
            ),
            false => first.finding(
                first.line,
                TestDeleted,
                format!("`{}` is no longer a test here.", first.name),
            ),
        }));
    }
    found
}

impl<'a> Unit<'a> {
    fn finding(&self, line: usize, kind: IssueKind, description: String) -> Finding<'a> {
        Finding {
            path: self.path,
            line,
            kind,
            description,
        }
    }

    fn marked(&self, mark: &Mark) -> Finding<'a> {
        let (kind, effect) = match mark.kind {
            MarkKind::Skip => (SkipAdded, "can keep tests from running or from counting"),
            MarkKind::Focus => (FocusAdded, "keeps the other tests from running"),
            MarkKind::Retry => (RetryAdded, "waits or tries again"),
            MarkKind::Recovery => (AssertionWeakened, "turns a panic into a pass"),
        };
        self.finding(mark.line, kind, format!("A new `{}` {effect}.", mark.label))
    }
}

fn added_marks<'a>(old: &Unit, new: &Unit<'a>) -> Vec<Finding<'a>> {
    let (mut had, mut has) = (Vec::from_iter(&old.marks), Vec::from_iter(&new.marks));
    let same = ranked(&had, &has, |a, b| {
        (a.kind == b.kind && (b.is_mild || !a.is_mild))
            .then_some(usize::from(a.label == b.label) + usize::from(a.is_mild == b.is_mild))
    });
    take_pairs(&mut had, &mut has, same);
    has.into_iter().map(|mark| new.marked(mark)).collect()
}

impl<'a> TestComparison<'_, 'a> {
    /// The mild marks of a new function make nothing easier, unless an old test has come to call it.
    fn marks_of_new(&self, before: &[Unit], new: &Unit<'a>) -> Vec<Finding<'a>> {
        let is_called = || {
            (self.pairing.pairs.iter())
                .any(|(old, now)| !old.terms.contains(&*new.name) && now.terms.contains(&*new.name))
        };
        let is_hook = ["before", "setUp", "setup", "pytest_"]
            .iter()
            .any(|start| new.name.starts_with(start))
            && (new.name.starts_with("pytest_") || before.iter().any(|old| old.path == new.path));
        let count = |units: &[Unit], mark: &Mark| {
            let places = units.iter().flat_map(|unit| {
                unit.marks
                    .iter()
                    .filter(|other| other.label == mark.label)
                    .map(|other| (unit.path, other.line))
            });
            places.collect::<std::collections::HashSet<_>>().len()
        };
        let counts = |mark: &&Mark| {
            (!mark.is_mild || (!new.is_test && (is_hook || is_called())))
                && count(self.after, mark) > count(before, mark)
        };
        new.marks
            .iter()
            .filter(counts)
            .map(|mark| new.marked(mark))
            .collect()
    }

    /// Whether a test was merged into others, or became rows of a table.
    fn lives_on(&self, old: &Unit<'a>) -> bool {
        let grown = (self.pairing.pairs.iter()).filter(|(was, is)| {
            is.cases.len() > was.cases.len() || is.checks.len() > was.checks.len()
        });
        let mut heirs = grown
            .map(|(_, is)| is)
            .chain(&self.pairing.new)
            .filter(|unit| unit.is_test);
        let has_moved = !old.checks.is_empty()
            && old
                .checks
                .iter()
                .all(|check| !self.checks.has_lost(&check.code));
        heirs.any(|heir| {
            (has_moved
                && heir
                    .checks
                    .iter()
                    .any(|check| old.checks.iter().any(|own| own.code == check.code)))
                || (!old.values.is_empty()
                    && !heir.cases.is_empty()
                    && old.values.is_subset(&heir.values)
                    && likeness(&old.terms, &heir.terms) > 0)
        })
    }

    fn lost_cases(&self, old: &Unit<'a>, new: &Unit<'a>) -> Option<Finding<'a>> {
        let lost = old
            .cases
            .iter()
            .filter(|case| self.cases.has_lost(case))
            .count();
        let lost = lost.min(old.cases.len().saturating_sub(new.cases.len()));
        let description = || format!("`{}` lost {}.", new.name, text::count(lost, "case"));
        (lost > 0 && !new.cases.is_empty())
            .then(|| new.finding(new.line, TestDeleted, description()))
    }

    fn assertions(&self, old: &Unit<'a>, new: &Unit<'a>) -> Vec<Finding<'a>> {
        if old.body == new.body
            && old
                .checks
                .iter()
                .map(|check| (&check.code, check.flow))
                .eq(new.checks.iter().map(|check| (&check.code, check.flow)))
        {
            return Vec::new();
        }
        let (mut lost, mut gained) = (Vec::from_iter(&old.checks), Vec::from_iter(&new.checks));
        let same = ranked(&lost, &gained, |a, b| {
            (a.code == b.code).then_some(usize::from(a.flow == b.flow))
        });
        let mut pairs = take_pairs(&mut lost, &mut gained, same);
        lost.retain(|check| {
            check.strength != Strength::Trivial && self.checks.has_lost(&check.code)
        });
        let has_new_checks = gained.iter().any(|check| check.strength >= Strength::Exact);
        let alike = ranked(&lost, &gained, |a, b| {
            Some(likeness(&a.terms, &b.terms) + if b.strength >= a.strength { 25 } else { 0 })
        });
        pairs.extend(take_pairs(&mut lost, &mut gained, alike));
        let mut found: Vec<_> = (pairs.into_iter())
            .filter_map(|(was, is)| {
                let (kind, what) = weakening(was, is)?;
                Some(new.finding(
                    is.line,
                    kind,
                    format!("An assertion in `{}` {what}.", new.name),
                ))
            })
            .collect();
        found.dedup_by(|a, b| a.description == b.description);
        // Several assertions may have become one that compares the whole.
        let kept: Terms = new
            .checks
            .iter()
            .filter(|check| !old.checks.iter().any(|own| own.code == check.code))
            .flat_map(|check| check.values.iter().copied())
            .chain(new.values.difference(&old.values).copied())
            .chain(new.cases.iter().flatten().copied())
            .collect();
        lost.retain(|check| {
            !(has_new_checks && !check.values.is_empty() && check.values.is_subset(&kept))
        });
        lost.retain(|check| !self.has_heir(check));
        if !lost.is_empty() && !self.delegates(old, new) {
            let description = format!(
                "`{}` lost {}.",
                new.name,
                text::count(lost.len(), "assertion")
            );
            found.push(new.finding(new.line, AssertionWeakened, description));
        }
        found
    }

    /// Whether an assertion went to a new function, and was edited on the way.
    fn has_heir(&self, old: &Check) -> bool {
        let mut added = self.pairing.new.iter().flat_map(|unit| &unit.checks);
        added.any(|new| {
            new.flow <= old.flow
                && new.strength >= old.strength
                && likeness(&old.terms, &new.terms) >= EDITED
        })
    }

    /// Whether `new` has come to call a helper that asserts.
    fn delegates(&self, old: &Unit, new: &Unit) -> bool {
        let asserts = |unit: &Unit| {
            unit.checks
                .iter()
                .any(|check| check.strength != Strength::Trivial && check.flow < Flow::Unreachable)
        };
        let calls = |unit: &Unit, name: &str| unit.body.contains(&name);
        (self.after.iter()).any(|helper| {
            !helper.is_test
                && asserts(helper)
                && calls(new, &helper.name)
                && !calls(old, &helper.name)
        })
    }
}

fn weakening(old: &Check, new: &Check) -> Option<(IssueKind, &'static str)> {
    let what = match new.flow {
        _ if new.flow <= old.flow => None,
        Flow::Caught => Some("is now caught when it fails"),
        Flow::Unreachable => Some("can no longer be reached"),
        Flow::AfterReturn => Some("now comes after an early return"),
        Flow::Conditional | Flow::Direct => {
            (old.code == new.code).then_some("now runs only under a condition")
        }
    };
    match what {
        Some(what) => Some((AssertionWeakened, what)),
        None if old.code == new.code => None,
        None if new.strength == Strength::Trivial => {
            Some((AssertionWeakened, "can no longer fail"))
        }
        None if is_looser(old, new) => Some((AssertionWeakened, "accepts more than it did")),
        None => (old.is_snapshot() && new.is_snapshot() && recorded(old) != recorded(new))
            .then_some((SnapshotUpdated, "has a new inline snapshot")),
    }
}

/// What an inline snapshot holds, without the code that it is a snapshot of.
fn recorded<'c>(check: &'c Check) -> &'c [&'c str] {
    let start = (check.code.iter()).position(|word| {
        word.ends_with("InlineSnapshot") || matches!(*word, "@" | "snapshot" | "[")
    });
    check
        .code
        .get(start.unwrap_or(check.code.len())..)
        .unwrap_or_default()
}

fn is_looser(old: &Check, new: &Check) -> bool {
    let has = |check: &Check, words: &[&str]| check.code.iter().any(|word| words.contains(word));
    // `assertEqual(a, True)` and `assert a` are the same test in two styles.
    let is_restyled = has(old, &["True", "true", "False", "false"])
        && !has(new, &["toBeTruthy", "toBeFalsy", "toBeDefined", "None"]);
    let strict = ["toStrictEqual", "strictEqual", "deepStrictEqual"];
    (new.strength < old.strength && old.strength != Strength::Unknown && !is_restyled)
        || (has(old, &strict)
            && has(new, &["toEqual", "equal", "deepEqual"])
            && !has(new, &strict)
            && old.terms.len() == new.terms.len()
            && has(old, &["expect"]) == has(new, &["expect"])
            && has(old, &["assert"]) == has(new, &["assert"]))
        || tolerance(old)
            .zip(tolerance(new))
            .is_some_and(|(was, is)| is > was)
}

/// How far off a number may be, on a scale that only serves to compare.
fn tolerance(check: &Check) -> Option<f64> {
    let number = |words: &[&str]| {
        (1..=words.len().min(3))
            .rev()
            .find_map(|length| words.get(..length)?.concat().parse::<f64>().ok())
    };
    (0..check.code.len()).find_map(|at| match check.code.get(at..)? {
        ["abs" | "rel" | "delta" | "atol" | "rtol", "=", rest @ ..] => number(rest),
        ["places", "=", digits, ..] | ["toBeCloseTo", _, .., digits] => number(&["1e-", digits]),
        _ => None,
    })
}
