//! The line that ends stderr: `211 passed, 2 failed, 1 skipped in 3.1s`.

use std::time::Duration;

use crate::base::text;
use crate::workflows::verdict::{Analysis, CallResult, Exit, Gate, Metrics, Report, Verdict};

/// `took` is the time of the whole call.
pub fn render(result: &CallResult, report: &Report, took: Duration) -> String {
    let runs = report.blocks.iter().zip(&result.analysis.runs);
    let of_tests =
        runs.filter(|(block, _)| block.run().is_some_and(|run| run.suite.kind.is_test()));
    let runs = Vec::from_iter(of_tests.map(|(_, run)| run));
    let counts = Metrics::sum(runs.iter().filter_map(|run| run.metrics));
    let unknown = runs.iter().filter(|run| run.metrics.is_none()).count();
    let took = text::duration(took);
    let mut parts = vec![match (counts, unknown) {
        (Some(counts), _) => format!("{} in {took}", listed(counts)),
        (None, 0) => format!("no test ran in {took}"),
        (None, _) => format!("ran in {took}; test counts are unknown"),
    }];
    parts.extend(by_origin(&result.analysis));
    if counts.is_some() && unknown > 0 {
        let runs = text::count(unknown, "more run");
        parts.push(format!("counts are unknown for {runs}"));
    }
    if runs.iter().any(|run| run.partial) {
        parts.push("counts are partial".to_owned());
    }
    // Green counts must not be the last word on a call that did not pass.
    let shows_failure = counts.is_some_and(|counts| counts.passing < counts.executed());
    match (report.gate(), result.verdict().1) {
        (Some(Gate::Fail), Exit::Failed) if !shows_failure => {
            parts.push("the gate failed".to_owned())
        }
        (_, Exit::Objected(_)) => parts.push("not accepted".to_owned()),
        _ => {}
    }
    if !result.analysis.allowed.is_empty() {
        let kinds = Vec::from_iter(result.analysis.allowed.iter().map(ToString::to_string));
        parts.push(format!("allowed: {}", kinds.join(", ")));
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
fn by_origin(analysis: &Analysis) -> Option<String> {
    let origin = |verdict| match verdict {
        Verdict::Regression | Verdict::NewTest => "new",
        Verdict::PreExisting | Verdict::Known => "old",
        Verdict::Flaky => "flaky",
        Verdict::Unknown => "unknown",
    };
    let failures = analysis.runs.iter().flat_map(|run| &run.failures);
    let origins = Vec::from_iter(failures.filter_map(|failure| failure.verdict().map(origin)));
    let counted = ["new", "old", "flaky", "unknown"]
        .into_iter()
        .filter_map(|word| {
            let count = origins.iter().filter(|origin| **origin == word).count();
            (count > 0).then(|| format!("{count} {word}"))
        });
    (!origins.is_empty()).then(|| format!("failures: {}", Vec::from_iter(counted).join(", ")))
}
