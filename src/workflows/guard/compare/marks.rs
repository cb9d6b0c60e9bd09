//! New skips, focuses, retries and waits, and longer time limits.

use std::collections::{HashMap, HashSet};

use super::TestComparison;
use super::pairing::Pairing;
use crate::model::issue::IssueKind::{
    AssertionWeakened, FocusAdded, RetryAdded, SkipAdded, TimeoutRaised,
};
use crate::source::outline::{DefinitionKind, MarkKind};
use crate::workflows::guard::Finding;
use crate::workflows::guard::read::code::excerpt;
use crate::workflows::guard::read::{Unit, UnitMark};

impl UnitMark<'_> {
    /// Whether it is at home in a new test, as a skip for another platform is.
    fn is_mild(&self) -> bool {
        !matches!(self.mark.kind, MarkKind::Skip | MarkKind::Focus)
    }

    /// Marks of one family can stand for each other.
    fn family(&self) -> MarkKind {
        match self.mark.kind {
            kind if kind.is_skip() => MarkKind::Skip,
            MarkKind::Wait => MarkKind::Retry,
            kind => kind,
        }
    }

    fn finding<'a>(&self, unit: &Unit<'a>) -> Finding<'a> {
        let (kind, effect) = match self.family() {
            MarkKind::Focus => (FocusAdded, "keeps the other tests from running"),
            MarkKind::Retry => (RetryAdded, "waits or tries again"),
            MarkKind::Recovery => (AssertionWeakened, "turns a panic into a pass"),
            _ => (SkipAdded, "can keep tests from running or from counting"),
        };
        unit.finding(
            self.mark.line,
            kind,
            format!("A new `{}` {effect}.", self.mark.label),
        )
    }
}

pub fn added<'a>(old: &Unit<'a>, new: &Unit<'a>) -> Vec<Finding<'a>> {
    if new.marks.is_empty() {
        return Vec::new();
    }
    let mut marks = Pairing::new(&old.marks, &new.marks);
    marks.by_key(|it| Some((it.mark.kind, &it.mark.label, &it.terms)));
    marks.by_key(|it| Some((it.family(), it.is_mild())));
    marks.by_score(
        |it| &it.terms,
        |was, is| (was.family() == is.family() && is.is_mild()).then_some(0),
    );
    let is_in_new_part = |it: &UnitMark<'a>| {
        it.part
            .as_ref()
            .is_some_and(|part| !old.parts.contains(part))
    };
    // An expected exception may move from an assertion to an attribute.
    let expected_error = old.checks.iter().any(|it| it.claim.matcher.expects_error());
    // So may a condition, from an `if` to a skip.
    let [had, has] =
        [old, new].map(|unit| unit.checks.iter().map(|it| it.reachability.count).min());
    let was_conditional = has.is_some() && has < had;
    let is_harmless = |it: &UnitMark<'a>| {
        (it.is_mild() && (is_in_new_part(it) || (it.mark.kind.is_skip() && was_conditional)))
            || (it.mark.kind == MarkKind::Recovery && expected_error)
    };
    (marks
        .new
        .into_iter()
        .filter(|it| !is_harmless(it))
        .map(|it| it.finding(new)))
    .collect()
}

/// `lenient` are the functions that hide the failures of those they are given.
pub fn lenient_decorator<'a>(
    old: &Unit<'a>,
    new: &Unit<'a>,
    lenient: &HashSet<&str>,
) -> Option<Finding<'a>> {
    let mut added = new.decorators.difference(&old.decorators);
    let name = added.find(|it| old.is_test && lenient.contains(**it))?;
    let description = format!("A new `{name}` catches the failures of {}.", new.shown());
    Some(new.finding(new.line, AssertionWeakened, description))
}

/// A test that does more than it did may well need longer.
pub fn raised_limit<'a>(old: &Unit<'a>, new: &Unit<'a>) -> Option<Finding<'a>> {
    if new.calls > old.calls
        || new.checks.len() > old.checks.len()
        || new.rows().len() > old.rows().len()
    {
        return None;
    }
    let steps = old
        .step_limits
        .iter()
        .zip(&new.step_limits)
        .filter(|_| old.step_limits.len() == new.step_limits.len());
    let (was, is) = [(&old.limit, &new.limit)]
        .into_iter()
        .chain(steps)
        .find(|(was, is)| is.is_longer_than(was))?;
    let line = is.mark.map_or(new.line, |mark| mark.line);
    let [was, is] = [was, is].map(|it| {
        it.mark
            .map_or(it.shown.to_owned(), |_| format!("`{}`", excerpt(it.shown)))
    });
    Some(new.finding(
        line,
        TimeoutRaised,
        format!("A time limit went up from {was} to {is}."),
    ))
}

impl<'a> TestComparison<'_, 'a> {
    /// The mild marks of a new function make nothing easier, unless it runs with an old test.
    pub(super) fn marks_of_new(&self, before: &[Unit<'a>], after: &[Unit<'a>]) -> Vec<Finding<'a>> {
        let pairs = self.units.pairs.iter();
        let newly_used = HashSet::<&str>::from_iter(
            pairs
                .clone()
                .flat_map(|(old, new)| new.terms.difference(&old.terms).copied()),
        );
        let old_tests = pairs.filter(|(old, _)| old.is_test).map(|(_, new)| new);
        let scopes =
            HashSet::<_>::from_iter(old_tests.flat_map(|it| {
                (0..it.full_name.len()).map(|depth| (it.path, &it.full_name[..depth]))
            }));
        let runs_with_old_tests = |new: &Unit| {
            let is_hook = new
                .definition
                .is_some_and(|it| it.kind == DefinitionKind::Hook);
            let scope = new
                .full_name
                .split_last()
                .map_or(&[][..], |(_, scope)| scope);
            let is_global = new.name.starts_with("pytest_") || new.name.starts_with("config.");
            newly_used.contains(new.name)
                || (is_hook && (is_global || scopes.contains(&(new.path, scope))))
        };
        let [had, has] = [before, after].map(|units| {
            let places = units.iter().flat_map(|unit| {
                unit.marks
                    .iter()
                    .map(|it| (&it.mark.label, unit.path, it.mark.line))
            });
            let mut counts = HashMap::<&str, usize>::new();
            HashSet::<_>::from_iter(places)
                .into_iter()
                .for_each(|(label, ..)| *counts.entry(label).or_default() += 1);
            counts
        });
        let mut found = Vec::new();
        for new in &self.units.new {
            let counts = |it: &&UnitMark| {
                (!it.is_mild() || (!new.is_test && runs_with_old_tests(new)))
                    && has.get(&*it.mark.label) > had.get(&*it.mark.label)
            };
            found.extend(new.marks.iter().filter(counts).map(|it| it.finding(new)));
        }
        found
    }
}
