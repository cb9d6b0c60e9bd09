//! What `accept` and `loop` add to the text report.

use itertools::Itertools;

use super::{clean, columns, verification};
use crate::base::text;
use crate::plan::TestType;
use crate::runners::Status;
use crate::workflows::verdict::{
    ChangedFile, Criterion, CriterionStatus, Repair, SubcommandResult,
};

const MOST_NAMES: usize = 10;

pub fn render(subcommand: &SubcommandResult) -> String {
    let mut lines = vec![String::new()];
    match subcommand {
        SubcommandResult::Acceptance {
            criteria, proofs, ..
        } => {
            lines.extend(describe_criteria(criteria));
            lines.extend(proofs.iter().flat_map(|_| by_test_type(criteria)));
        }
        SubcommandResult::Repair(repair) => lines.extend(describe_repair(repair)),
        SubcommandResult::Verification(_) => return String::new(),
    }
    if let Some(unclaimed @ [_, ..]) = subcommand.unclaimed().as_deref() {
        lines.push("New tests of no criterion:".to_owned());
        lines.extend(
            unclaimed
                .iter()
                .map(|it| format!("  {}", verification::proof(it))),
        );
    }
    lines.extend(ticked(subcommand));
    (lines.iter())
        .map(|line| clean::harmless(line) + "\n")
        .collect()
}

/// What `--tick` did, if it was given.
pub fn ticked(subcommand: &SubcommandResult) -> Option<String> {
    match subcommand {
        SubcommandResult::Acceptance {
            criteria,
            ticked: Some((count, file)),
            ..
        } => Some(format!(
            "Updated {count}/{} criteria checkboxes in {}",
            criteria.len(),
            file.display()
        )),
        _ => None,
    }
}

fn describe_criteria(criteria: &[Criterion]) -> Vec<String> {
    let count = |status| criteria.iter().filter(|it| it.status == status).count();
    let mut lines = vec![format!(
        "Criteria: {} passed, {} failed, {}",
        count(CriterionStatus::Passed),
        count(CriterionStatus::Failed),
        text::count(count(CriterionStatus::Gap), "gap")
    )];
    let headings = columns::align(criteria.iter().map(|criterion| {
        let id = criterion.id.as_deref().unwrap_or("(no ID)");
        let status = criterion.status.to_string();
        [status, id.to_owned(), criterion.text.clone()]
    }));
    for (heading, criterion) in headings.iter().zip(criteria) {
        lines.push(format!("  {heading}"));
        let mut tests: Vec<_> = criterion.evidence.iter().collect();
        tests.sort_by_key(|test| test.status == Status::Pass);
        lines.extend(tests.iter().take(MOST_NAMES).map(|test| {
            let status = match test.status {
                Status::Pass => "pass",
                Status::Fail | Status::Error => "fail",
                Status::Skip => "skip",
            };
            let place = test.file.as_ref().unwrap_or(&test.repo);
            let remarks = test.proof.map(|it| it.to_string()).into_iter();
            let remarks = remarks.chain(test.asserts_nothing.then(|| "asserts nothing".to_owned()));
            let remarks = String::from_iter(remarks.map(|it| format!(", {it}")));
            format!("    {status}{remarks}: {} ({place})", test.name)
        }));
        match tests.len() {
            0 => lines.push("    no test ran for it".to_owned()),
            1..=MOST_NAMES => {}
            all => lines.push(format!("    and {} more", all - MOST_NAMES)),
        }
    }
    lines
}

/// The results of the criteria's tests.
fn by_test_type(criteria: &[Criterion]) -> Vec<String> {
    let line = |kind: TestType| {
        let has_kind = |it: &&Criterion| it.evidence.iter().any(|test| test.test_type == kind);
        let ids = Vec::from_iter(criteria.iter().filter(has_kind).flat_map(|it| &it.id));
        let tests = criteria
            .iter()
            .flat_map(|it| &it.evidence)
            .filter(|it| it.test_type == kind);
        let tests = Vec::from_iter(tests.unique_by(|it| (&it.repo, &it.file, &it.name)));
        let passed = tests.iter().filter(|it| it.status == Status::Pass).count();
        let (all, ids) = (
            text::count(tests.len(), "test"),
            text::some_of(ids, MOST_NAMES),
        );
        (!tests.is_empty()).then(|| format!("{}: {passed} of {all} passed ({ids})", kind.title()))
    };
    let kinds = [TestType::Unit, TestType::Integration, TestType::E2e];
    kinds.into_iter().filter_map(line).collect()
}

fn describe_repair(repair: &Repair) -> Vec<String> {
    let list = |label: &str, names: &[String]| match names {
        [] => format!("  {label}: None"),
        _ => format!("  {label}: {}", text::some_of(names, MOST_NAMES)),
    };
    let paths = |files: &[ChangedFile]| {
        Vec::from_iter(files.iter().map(|it| format!("{}/{}", it.repo, it.file)))
    };
    let rounds = text::count(repair.rounds.len(), "round");
    let mut lines = vec![format!("Loop: {rounds}; {}", repair.ending)];
    for round in &repair.rounds {
        lines.push(format!("Round {}", round.round));
        lines.extend((round.fixer_failure.iter()).map(|why| format!("  Fixer failed: {why}")));
        lines.push(list("Changed", &paths(&round.changed)));
        lines.push(list("Fixed", &round.fixed));
        lines.extend((!round.broken.is_empty()).then(|| list("Broke", &round.broken)));
    }
    if !repair.rounds.is_empty() {
        lines.push(format!(
            "Guard: {}",
            text::count(repair.findings.len(), "finding")
        ));
    }
    lines.extend(repair.findings.iter().map(|finding| {
        let place = finding
            .location
            .as_ref()
            .map_or(finding.repo.clone(), ToString::to_string);
        format!("  {} at {place}: {}", finding.kind, finding.description)
    }));
    let unchecked = paths(&repair.unchecked);
    lines.extend((!unchecked.is_empty()).then(|| list("Unchecked", &unchecked)));
    lines
}
