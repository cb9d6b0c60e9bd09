//! A token's tests where no map speaks for them: by what they were recorded to call, or else by what they name.

use std::collections::BTreeSet;

use super::recorded::{RecordGap, RowRecords};
use super::survey::{KnownTest, Survey};
use crate::base::error::InputError;
use crate::base::files;
use crate::model::target::{Placement, Target};
use crate::plan::PlanOptions;
use crate::usecases::documents::{self, Documented};
use crate::usecases::relate::Rules;
use crate::usecases::testmap::edit::{Draft, Inferred, MappingEvidence};
use crate::usecases::testmap::{Doubt, RepoFile, TestMap, TokenTests, Traces, names};
use crate::usecases::{Product, inventory};

#[derive(Default)]
pub struct InferredTests {
    pub tests: Vec<InferredTest>,
    pub doubts: Vec<Doubt>,
}

pub struct InferredTest {
    pub target: Target,
    pub place: RepoFile,
    pub ground: Ground,
}

pub enum Ground {
    Recorded(Vec<MappingEvidence>),
    /// Its text holds the name of this documented function.
    Names(String),
}

/// One answer for each of `tokens`, which have their prefix.
pub fn without_map(
    product: &Product,
    tokens: &[&str],
    settings: &PlanOptions,
) -> Result<Vec<InferredTests>, InputError> {
    // The survey takes its repos from a map. This one is never written.
    let mut blank = Draft::open(&product.root)?;
    blank.sync(product)?;
    let blank = blank.to_map()?;
    let survey = Survey::new(&product.root, &blank, &product.areas)?;
    let records = RowRecords::stored(&survey, settings);
    let traces = Vec::from_iter(survey.tests.iter().map(|test| records.traces(test)));
    let (documents, code) = (documents_of(product, tokens)?, survey.code(traces.iter()));
    let rules = Rules::new(survey.id, &documents, &code);
    let unknown = Vec::from_iter(survey.areas.iter().enumerate().filter_map(|(row, area)| {
        let sign = (survey.unlisted(row)).or_else(|| survey.unaccounted(row, records.of_row(row)?));
        Some(Doubt::UnknownTests {
            row: area.row.location.clone(),
            sign: sign?.to_string(),
        })
    }));
    let answer = |token: &&str| {
        let mut answer = InferredTests::default();
        let (functions, mut unrecorded) = (rules.function_names(token), Vec::new());
        for (test, traces) in survey.tests.iter().zip(&traces) {
            let found = relationship(&rules, token, traces, |_| false);
            let is_recorded = found.is_some_and(|found| answer.add(test, found));
            match records.gap(test) {
                None => {}
                // All of the file runs, whatever it has come to call.
                Some(RecordGap::Outdated | RecordGap::Failed) if is_recorded => {}
                Some(_) => {
                    unrecorded.push(test.place.to_string());
                    (answer.tests)
                        .extend((!is_recorded).then(|| naming(test, &functions)).flatten());
                }
            }
        }
        if rules.unassessed().contains(*token) {
            answer.doubts.push(Doubt::NamesNoCode);
        } else if !unrecorded.is_empty() {
            answer.doubts.push(Doubt::Unrecorded(unrecorded));
        }
        answer.doubts.extend_from_slice(&unknown);
        answer
    };
    Ok(tokens.iter().map(answer).collect())
}

/// Takes the new and changed test files that have a current record out of the doubts of the map's `answers`. For each of
/// `tokens`, gives those that belong to it.
pub fn beside_map(
    product: &Product,
    map: &TestMap,
    tokens: &[&str],
    answers: &mut [TokenTests],
    settings: &PlanOptions,
) -> Result<Vec<InferredTests>, InputError> {
    let mut more = Vec::from_iter(tokens.iter().map(|_| InferredTests::default()));
    let mut doubts = answers.iter().flat_map(|it| &it.doubts);
    if !doubts.any(|it| matches!(it, Doubt::Unassessed(_))) {
        return Ok(more);
    }
    let survey = Survey::new(&product.root, map, &product.areas)?;
    let records = RowRecords::stored(&survey, settings);
    let current = survey.tests.iter().filter(|it| records.gap(it).is_none());
    let current = Vec::from_iter(current.map(|test| (test, records.traces(test))));
    if current.is_empty() {
        return Ok(more);
    }
    let documents = documents_of(product, tokens)?;
    let code = survey.code(current.iter().map(|(_, traces)| traces));
    let rules = Rules::new(survey.id, &documents, &code);
    let unassessed = rules.unassessed();
    for ((token, answer), more) in tokens.iter().zip(answers).zip(&mut more) {
        let mut settle = |name: &String| {
            let found = (current.iter()).find(|(test, _)| test.place.to_string() == *name);
            let Some((test, traces)) = found.filter(|_| !unassessed.contains(*token)) else {
                return false;
            };
            // A file that has come back has its decisions under its path.
            let ids = || test.listed.iter().map(|it| &it.id).chain([name]);
            let is_rejected = |token: &str| ids().any(|id| map.is_rejected(id, token));
            let found = relationship(&rules, token, traces, is_rejected);
            if let Some(found) = found.filter(|_| !is_rejected(token)) {
                more.add(test, found);
            }
            true
        };
        answer.doubts.retain_mut(|doubt| {
            let Doubt::Unassessed(names) = doubt else {
                return true;
            };
            names.retain(|name| !settle(name));
            !names.is_empty()
        });
    }
    Ok(more)
}

impl InferredTests {
    /// False if `test` is only a candidate, which is a doubt.
    fn add(&mut self, test: &KnownTest, found: Inferred) -> bool {
        let is_mapped = found.unresolved.is_none();
        match found.unresolved {
            None => self
                .tests
                .push(selected(test, Ground::Recorded(found.evidence))),
            Some(reason) => self.doubts.push(Doubt::Unresolved {
                test: test.place.to_string(),
                reason: reason.trim_end_matches('.').to_owned(),
            }),
        }
        is_mapped
    }
}

/// Those of `tokens`, and of the use cases that a domain among them takes its tests from.
fn documents_of(product: &Product, tokens: &[&str]) -> Result<Vec<Documented>, InputError> {
    let is_asked = |name: &String| {
        let mut asked = tokens.iter().filter_map(|token| token.rsplit(':').next());
        asked.any(|it| inventory::is_same(it, name) || it.eq_ignore_ascii_case(name))
    };
    let mut all = documents::read(&product.root, &product.inventory)?;
    all.retain(|it| is_asked(&it.name) || it.domains.iter().any(|(_, name)| is_asked(name)));
    Ok(all)
}

fn relationship(
    rules: &Rules,
    token: &str,
    traces: &Traces,
    is_rejected: impl Fn(&str) -> bool,
) -> Option<Inferred> {
    let mut all = rules.relationships(traces, &[], is_rejected).into_iter();
    all.find(|found| found.token == token)
}

fn naming(test: &KnownTest, functions: &BTreeSet<&str>) -> Option<InferredTest> {
    if test.target.placement != Placement::Separate || functions.is_empty() {
        return None;
    }
    let text = files::text_or_empty(&test.target.file);
    let name = functions.iter().find(|name| names::has_word(&text, name))?;
    Some(selected(test, Ground::Names((*name).to_owned())))
}

fn selected(test: &KnownTest, ground: Ground) -> InferredTest {
    InferredTest {
        target: test.target.clone(),
        place: test.place.clone(),
        ground,
    }
}
