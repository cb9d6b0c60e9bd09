//! Tests and table rows that are gone.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use super::pairing::{Pairing, TermIndex};
use super::{RENAMED, REWRITTEN, TestComparison};
use crate::base::text;
use crate::model::issue::IssueKind::TestDeleted;
use crate::workflows::guard::Finding;
use crate::workflows::guard::read::Unit;
use crate::workflows::guard::read::code::{Terms, coverage, excerpts, likeness};

/// How many in a hundred of its terms a test keeps when it is merged into another.
const MERGED: usize = 80;
/// How alike the names of two tests are that become the rows of one.
const SIMILAR_NAME: f64 = 0.8;

/// The tests that are new or have grown, in which a deleted one may live on.
struct Heirs<'u, 'a> {
    /// Each with the values that it has gained.
    units: Vec<(&'u Unit<'a>, Terms<'a>)>,
    by_value: TermIndex<'u>,
    by_term: TermIndex<'u>,
    checks: HashSet<&'u [&'a str]>,
    /// The heirs with subtests, by each title.
    by_subtest: HashMap<&'u [&'a str], &'u Unit<'a>>,
}

impl<'u, 'a> TestComparison<'u, 'a> {
    pub(super) fn deleted_tests(&self, deleted_files: &HashSet<&Path>) -> Vec<Finding<'a>> {
        let heirs = self.heirs();
        let is_lost = |old: &&&Unit<'a>| {
            old.is_test && (self.idle.contains(&old.body[..]) || !self.lives_on(old, &heirs))
        };
        let deleted = Vec::from_iter(self.units.gone.iter().filter(is_lost));
        let describe = |tests: &[&&Unit<'a>]| {
            let first = tests.first()?;
            Some(match deleted_files.contains(first.path) {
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
                    format!("{} is no longer a test here.", first.shown()),
                ),
            })
        };
        let groups = deleted.chunk_by(|a, b| a.path == b.path && deleted_files.contains(a.path));
        let mut found = Vec::from_iter(groups.filter_map(describe));
        // A script of plain assertions is one test.
        let with_tests = HashSet::<_>::from_iter(
            self.units
                .gone
                .iter()
                .filter(|it| it.is_test)
                .map(|it| it.path),
        );
        for (old, _) in self
            .units
            .pairs
            .iter()
            .filter(|(old, _)| old.definition.is_none())
        {
            let has_lost = || {
                !old.checks.is_empty() && old.checks.iter().all(|it| self.checks.has_lost(&it.code))
            };
            if deleted_files.contains(old.path) && !with_tests.contains(old.path) && has_lost() {
                found.push(old.finding(1, TestDeleted, "The test file is gone.".to_owned()));
            }
        }
        found
    }

    fn heirs(&self) -> Heirs<'u, 'a> {
        let has_grown = |was: &Unit, is: &Unit| {
            is.rows().len() > was.rows().len() || is.checks.len() > was.checks.len()
        };
        let grown = self
            .units
            .pairs
            .iter()
            .filter(|(was, is)| has_grown(was, is));
        let grown =
            grown.map(|(was, is)| (*is, is.values.difference(&was.values).copied().collect()));
        let new = self.units.new.iter().map(|it| (*it, it.values.clone()));
        let units = Vec::from_iter(
            grown
                .chain(new)
                .filter(|(it, _)| it.is_test || it.rows.is_some()),
        );
        Heirs {
            by_value: TermIndex::new(units.iter().map(|&(it, _)| &it.values)),
            by_term: TermIndex::new(units.iter().map(|&(it, _)| &it.terms)),
            checks: units
                .iter()
                .flat_map(|&(it, _)| &it.checks)
                .map(|it| &it.code[..])
                .collect(),
            by_subtest: (units.iter())
                .flat_map(|&(heir, _)| heir.parts.iter().map(move |it| (&it[..], heir)))
                .collect(),
            units,
        }
    }

    /// Whether a test was merged into others, split, or became a subtest or rows of a table.
    fn lives_on(&self, old: &Unit<'a>, heirs: &Heirs) -> bool {
        let has_moved = old.checks.iter().all(|it| !self.checks.has_lost(&it.code))
            && old
                .checks
                .iter()
                .any(|it| heirs.checks.contains(&it.code[..]));
        let is_row_of = |(heir, gained): &(&Unit, Terms)| {
            heir.rows.is_some()
                && coverage(&old.values, &heir.values) >= MERGED
                && !old.values.is_disjoint(gained)
        };
        let is_part_of = |(heir, gained): &(&Unit, Terms)| {
            old.terms.len() >= 4
                && coverage(&old.terms, &heir.terms) >= MERGED
                && (old.values.is_empty() || !old.values.is_disjoint(gained))
        };
        let has_become_subtest = (heirs.by_subtest.get(&[old.name][..])).is_some_and(|heir| {
            heir.checks.len() >= old.checks.len() && coverage(&old.terms, &heir.terms) >= RENAMED
        });
        let is_variant_of = |(heir, _): &(&Unit, Terms)| {
            heir.rows.is_some()
                && heir.path == old.path
                && coverage(&old.terms, &heir.terms) >= REWRITTEN
                && strsim::sorensen_dice(old.name, heir.name) >= SIMILAR_NAME
        };
        has_moved
            || has_become_subtest
            || heirs
                .by_value
                .candidates(&old.values, 0)
                .into_iter()
                .any(|at| is_row_of(&heirs.units[at]))
            || heirs
                .by_term
                .candidates(&old.terms, 0)
                .into_iter()
                .map(|at| &heirs.units[at])
                .any(|heir| is_part_of(heir) || is_variant_of(heir))
    }

    /// The rows that are gone, and those that have other values.
    pub(super) fn rows(&self, old: &Unit<'a>, new: &Unit<'a>) -> Vec<Finding<'a>> {
        if old.rows.is_none() || new.rows.is_none() {
            return Vec::new();
        }
        let mut rows = Pairing::new(old.rows(), new.rows());
        rows.by_key(|it| Some(&it.code));
        rows.pairs.clear();
        rows.gone.retain(|it| self.rows.has_lost(&it.code));
        let lost = rows
            .gone
            .len()
            .min(old.rows().len().saturating_sub(new.rows().len()));
        rows.by_score(
            |it| &it.terms,
            |was, is| Some(likeness(&was.terms, &is.terms)),
        );
        let edited = rows
            .pairs
            .iter()
            .filter(|(was, is)| !was.terms.is_subset(&is.terms) || was.code.len() == is.code.len());
        let mut found = Vec::from_iter(edited.map(|(was, is)| {
            let [before, after] = excerpts(was.node.text(), is.node.text());
            let description = format!(
                "A case of {} is now `{after}`, and was `{before}`.",
                new.shown()
            );
            self.changed_expectation(old, new, is.node.line(), description)
        }));
        let line = new.definition.map_or_else(
            || new.rows().first().map_or(1, |it| it.node.line()),
            |it| it.line,
        );
        found.extend((lost > 0).then(|| {
            new.finding(
                line,
                TestDeleted,
                format!("{} lost {}.", new.subject(), text::count(lost, "case")),
            )
        }));
        found
    }
}
