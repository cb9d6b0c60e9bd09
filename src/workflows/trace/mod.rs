//! `map trace`: measures the tests that a change has reached, and derives every relationship anew.
//!
//! `measure` renews the record of each suite, and has `go` run Go's test files one by one.

mod go;
mod measure;

use std::collections::BTreeSet;
use std::path::PathBuf;

use measure::Measured;
use serde::Serialize;

use crate::base::error::InputError;
use crate::base::git::is_repo;
use crate::execute::Executor;
use crate::plan::{PlanOptions, Survey};
use crate::usecases::relate::Rules;
use crate::usecases::testmap::edit::{Draft, Store};
use crate::usecases::testmap::{MappingStatus, TestMap};
use crate::usecases::{Product, documents};

/// How much of a failed run's output is kept.
pub const LAST_LINES: usize = 15;

pub struct Tracing<'a> {
    pub product: &'a Product,
    pub settings: &'a PlanOptions,
    /// Current traces are measured again too.
    pub all: bool,
}

#[derive(Default, Serialize)]
pub struct Summary {
    /// Test files that were measured now.
    pub traced: usize,
    /// Test files whose trace was still current.
    pub unchanged: usize,
    pub untraced: Vec<Untraced>,
    pub tokens: Vec<TokenSummary>,
}

impl Summary {
    pub fn has_fault(&self) -> bool {
        self.untraced.iter().any(|test| test.is_fault)
    }
}

#[derive(Serialize)]
pub struct Untraced {
    /// A test file, or a row of the strategy.
    pub subject: String,
    pub reason: String,
    /// It was not left out on purpose, for a prerequisite of its row.
    #[serde(skip)]
    pub is_fault: bool,
    #[serde(skip)]
    pub output: Vec<u8>,
}

#[derive(Serialize)]
pub struct TokenSummary {
    pub token: String,
    pub assessed: bool,
    pub mapped: usize,
    pub unresolved: usize,
}

impl Tracing<'_> {
    /// The map is not locked while the tests run, so a decision made meanwhile stands.
    pub fn run(&self, executor: &Executor) -> Result<Summary, InputError> {
        let product @ Product { root, areas, .. } = self.product;
        let documents = documents::read(root, &product.inventory)?;
        let map = Store::lock(root)?.update(product, |draft| self.list_tests(draft))?;
        let survey = Survey::new(root, &map, areas)?;
        let (measured, records) = measure::all(&survey, self, executor)?;
        let code = survey.code(measured.iter().filter_map(Measured::traces));
        let rules = Rules::new(survey.id, &documents, &code);
        Store::lock(root)?.update(product, |draft| {
            let (mut summary, mut incomplete) = record(draft, &survey, &measured, &rules)?;
            for (row, area) in areas.iter().enumerate() {
                let sure = survey.unlisted(row);
                let is_fault = sure.is_some();
                if let Some(unlisted) =
                    sure.or_else(|| survey.unaccounted(row, records.of_row(row)?))
                {
                    incomplete.extend(map.locations_over(root, area));
                    summary.untraced.push(Untraced {
                        subject: format!("{}: {}", survey.id, area.row.location.display()),
                        reason: unlisted.to_string(),
                        is_fault,
                        output: Vec::new(),
                    });
                }
            }
            draft.stamp(&incomplete, &rules.unassessed())?;
            summary.tokens = tokens(&draft.to_map()?, &rules);
            Ok(summary)
        })
    }

    /// Adds the new test files and drops the gone ones.
    fn list_tests(&self, draft: &mut Draft) -> Result<TestMap, InputError> {
        let repos = draft.repos();
        for (file, test) in draft.to_map()?.tests(&self.product.root) {
            let is_cloned =
                |(_, root): &(_, PathBuf)| root.join(&test.file) == file && is_repo(root);
            if !file.is_file() && repos.iter().any(is_cloned) {
                draft.remove_test(&test.id);
            }
        }
        draft.add_test_files(self.product);
        draft.drop_traces();
        draft.to_map()
    }
}

/// Writes each test's relationships. Also returns the locations that stay incomplete.
fn record(
    draft: &mut Draft,
    survey: &Survey,
    measured: &[Measured],
    rules: &Rules,
) -> Result<(Summary, BTreeSet<String>), InputError> {
    let (mut summary, mut incomplete) = (Summary::default(), BTreeSet::new());
    let now = draft.to_map()?;
    let standing = now.standing();
    for (test, measured) in survey.tests.iter().zip(measured) {
        let ids = test.listed.iter().map(|listed| &*listed.id);
        let ids: Vec<_> = ids.filter(|id| draft.has_test(id)).collect();
        let traces = match measured {
            Measured::Unchanged(traces) => {
                summary.unchanged += 1;
                traces
            }
            Measured::Now(traces) => {
                summary.traced += 1;
                traces
            }
            Measured::Not(gap) => {
                incomplete.extend(test.listed.iter().map(|listed| listed.location.clone()));
                // The files of one suite share their output.
                let is_new =
                    |output: &&Vec<u8>| summary.untraced.iter().all(|it| it.output != **output);
                let output = gap.output().filter(is_new).cloned();
                summary.untraced.push(Untraced {
                    subject: test.place.to_string(),
                    reason: gap.to_string(),
                    is_fault: gap.is_fault(),
                    output: output.unwrap_or_default(),
                });
                continue;
            }
        };
        for id in ids {
            let earlier = standing.get(id).map_or(&[][..], Vec::as_slice);
            let is_rejected = |token: &str| draft.is_rejected(&(id.to_owned(), token.to_owned()));
            let relationships = rules.relationships(traces, earlier, is_rejected);
            draft.set_inferred(id, relationships);
        }
    }
    Ok((summary, incomplete))
}

fn tokens(map: &TestMap, rules: &Rules) -> Vec<TokenSummary> {
    let (standing, unassessed) = (map.standing(), rules.unassessed());
    let summary = |token: &String| {
        let count = |status| {
            let all = standing.values().flatten();
            all.filter(|mapping| mapping.token == *token && mapping.status == status)
                .count()
        };
        TokenSummary {
            token: token.clone(),
            assessed: !unassessed.contains(token),
            mapped: count(MappingStatus::Mapped),
            unresolved: count(MappingStatus::Unresolved),
        }
    };
    rules.tokens().map(summary).collect()
}
