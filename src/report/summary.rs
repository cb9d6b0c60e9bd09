//! The line that ends stderr: `211 passed, 2 failed, 1 skipped in 3.1s`.

use std::collections::BTreeSet;
use std::time::Duration;

use itertools::Itertools;

use crate::base::text;
use crate::execute::Gate;
use crate::model::issue::Severity;
use crate::workflows::verdict::{Block, CallResult, Exit, Metrics, Report, Verdict};

/// `took` is the time of the whole call.
pub fn render(result: &CallResult, report: &Report, took: Duration) -> String {
    let is_of_tests = |block: &&Block| block.job().is_some_and(|job| job.suite.kind.is_test());
    let runs = || report.blocks.iter().filter(is_of_tests);
    let counts = Metrics::sum(runs());
    let unknown = runs().filter(|run| run.metrics().is_none()).count();
    let took = text::duration(took);
    let mut parts = vec![match (counts, unknown) {
        (Some(counts), _) => format!("{} in {took}", listed(counts)),
        (None, 0) => format!("no test ran in {took}"),
        (None, _) => format!("ran in {took}; test counts are unknown"),
    }];
    parts.extend(by_origin(report));
    if counts.is_some() && unknown > 0 {
        let runs = text::count(unknown, "more run");
        parts.push(format!("counts are unknown for {runs}"));
    }
    if runs().any(Block::is_partial) {
        parts.push("counts are partial".to_owned());
    }
    // Green counts must not be the last word on a call that did not pass.
    let shows_failure = counts.is_some_and(|counts| counts.passing < counts.executed());
    match (report.gate(), result.exit()) {
        (Some(Gate::Fail), Exit::Failed) if !shows_failure => {
            parts.push("the gate failed".to_owned())
        }
        (_, Exit::Objected(_)) => parts.push("not accepted".to_owned()),
        _ => {}
    }
    // What a fixer did stays critical, whatever is allowed.
    let allowed = (report.allowed_findings()).filter(|it| it.severity != Severity::Critical);
    let allowed = BTreeSet::from_iter(allowed.map(|finding| finding.kind));
    if !allowed.is_empty() {
        parts.push(format!("allowed: {}", allowed.iter().join(", ")));
    }
    parts.join("; ")
}

fn listed(counts: Metrics) -> String {
    let others = [
        (counts.failing, format!("{} failed", counts.failing)),
        (counts.errors, text::count(counts.errors, "error")),
        (counts.skipped, format!("{} skipped", counts.skipped)),
    ];
    let others = others.into_iter().filter(|(count, _)| *count > 0);
    let mut parts = vec![format!("{} passed", counts.passing)];
    parts.extend(others.map(|(_, text)| text));
    parts.join(", ")
}

/// `failures: 1 new, 2 old, 1 flaky`. `None` without verdicts.
fn by_origin(report: &Report) -> Option<String> {
    let origin = |verdict| match verdict {
        Verdict::Regression | Verdict::NewTest => "new",
        Verdict::PreExisting | Verdict::Known => "old",
        Verdict::Flaky => "flaky",
        Verdict::Unknown => "unknown",
    };
    let failures = report.failures();
    let counts = failures
        .filter_map(|failure| failure.verdict().map(origin))
        .counts();
    let counted = |word| Some(format!("{} {word}", counts.get(word)?));
    let mut listed = ["new", "old", "flaky", "unknown"]
        .into_iter()
        .filter_map(counted);
    (!counts.is_empty()).then(|| format!("failures: {}", listed.join(", ")))
}
