//! The analysis as text, after the report. It is for reading, so it is short; JSON has all of it.

use super::clean;
use super::digest::{assessment, labels, places};
use super::tail::{PREFIX, shortened};
use crate::base::text;
use crate::model::issue::Issue;
use crate::workflows::verdict::{
    Block, Caveat, Cluster, LayerCounts, Report, Room, RunbookEntry, excerpt,
};

const MOST_CLUSTERS: usize = 20;
const MOST_FINDINGS: usize = 20;
const MOST_RUNBOOK_ENTRIES: usize = 20;
const MOST_NAMESAKES: usize = 2;

/// Bounds that keep three failures within 4 KiB.
const MESSAGE_LINES: usize = 8;
const MESSAGE_BYTES: usize = 400;
const NAME_BYTES: usize = 160;
const EVIDENCE_BYTES: usize = 280;

pub fn render(report: &Report) -> String {
    let status = report
        .health()
        .map_or("nothing ran".to_owned(), |health| health.to_string());
    let mut sections = vec![vec!["Analysis".to_owned(), format!("Status: {status}")]];
    sections.extend(report.blocks.iter().map(describe_run));
    sections.extend(LayerCounts::of(report).as_ref().map(describe_layers));

    let clusters = Cluster::all(&report.blocks);
    let names_repo = report.blocks.len() > 1;
    sections.extend(
        clusters
            .iter()
            .take(MOST_CLUSTERS)
            .map(|cluster| describe_cluster(cluster, names_repo)),
    );
    sections.extend(more(clusters.len(), MOST_CLUSTERS, "more cause"));
    sections.extend(
        report
            .findings
            .iter()
            .take(MOST_FINDINGS)
            .map(describe_finding),
    );
    sections.extend(more(report.findings.len(), MOST_FINDINGS, "more finding"));
    let runbook = report.runbook();
    sections.extend((!runbook.is_empty()).then(|| describe_runbook(&runbook)));

    let lines = sections
        .iter()
        .flat_map(|section| [""].into_iter().chain(section.iter().map(String::as_str)));
    lines.map(|line| clean::harmless(line) + "\n").collect()
}

fn more(count: usize, shown: usize, noun: &str) -> Option<Vec<String>> {
    (count > shown).then(|| {
        vec![format!(
            "And {}; `--format json` has all.",
            text::count(count - shown, noun)
        )]
    })
}

fn describe_run(block: &Block) -> Vec<String> {
    let mut lines = Vec::new();
    if let Some(record) = &block.record {
        let duration = text::duration(record.duration);
        lines.push(format!(
            "Run of {}: {}",
            block.repo,
            shortened(record.job.shown_command(), NAME_BYTES)
        ));
        lines.push(match (block.caveat(), block.metrics()) {
            (Some(Caveat::Unset(names)), _) => format!("  Counts as not run: {names} unset"),
            (Some(Caveat::Partial), Some(metrics)) => format!("  {metrics}; {duration} (partial)"),
            (None, Some(metrics)) => format!("  {metrics}; {duration}"),
            _ if !block.is_for_tests() => {
                format!("  A {} check; {duration}", record.job.suite.kind)
            }
            _ => format!("  Test counts unknown; {duration}"),
        });
    } else {
        lines.push(format!("Run of {}: none", block.repo));
    }
    lines.extend(
        block
            .unexplained
            .iter()
            .map(|issue| format!("  {}", issue.description)),
    );
    let explanation = block.explanation.iter().map(ToString::to_string);
    lines.extend(explanation.map(|text| format!("  {}", shortened(text, EVIDENCE_BYTES))));
    lines
}

fn describe_layers(counts: &LayerCounts) -> Vec<String> {
    let layers = counts
        .layers
        .iter()
        .map(|(layer, metrics)| match metrics.total {
            0 => format!("  {}: no tests ran", layer.title()),
            _ => format!("  {}: {metrics}", layer.title()),
        });
    let caveat = counts.caveat().map(|caveat| format!("  {caveat}"));
    ["Layers".to_owned()]
        .into_iter()
        .chain(layers)
        .chain(caveat)
        .collect()
}

fn describe_runbook(entries: &[RunbookEntry]) -> Vec<String> {
    let mut lines = vec!["Runbook".to_owned()];
    for (entry, number) in entries.iter().zip(1..=MOST_RUNBOOK_ENTRIES) {
        lines.push(format!("  {number}. {}", entry.title));
        lines.push(format!("     Needs: {}", entry.needs));
        lines.extend(
            entry
                .command
                .iter()
                .map(|command| format!("     Run: {command}")),
        );
    }
    if entries.len() > MOST_RUNBOOK_ENTRIES {
        let more = entries.len() - MOST_RUNBOOK_ENTRIES;
        lines.push(format!("  And {more} more; `--markdown` has all."));
    }
    lines
}

fn describe_cluster(cluster: &Cluster, names_repo: bool) -> Vec<String> {
    let failure = cluster.first;
    let mut lines = vec![format!(
        "Failure {} ({}): {}",
        failure.cluster,
        labels(cluster, names_repo).join(", "),
        shortened(failure.name.clone(), NAME_BYTES)
    )];
    let facts = assessment(failure)
        .into_iter()
        .map(|(label, value)| (label, shortened(value, EVIDENCE_BYTES)));
    let assessed: Vec<String> = facts.map(labelled).collect();
    // The evidence shares the message's room.
    let room = Room {
        lines: MESSAGE_LINES,
        bytes: MESSAGE_BYTES
            - assessed
                .iter()
                .map(String::len)
                .sum::<usize>()
                .min(MESSAGE_BYTES)
                / 3,
    };
    lines.extend(assessed);
    lines.extend(places(failure).into_iter().map(labelled));
    let message = excerpt(&failure.message, room);
    lines.extend(message.iter().map(|line| format!("{PREFIX}{line}")));
    if !cluster.others.is_empty() {
        let names = cluster
            .others
            .iter()
            .map(|other| shortened(other.name.clone(), NAME_BYTES));
        lines.push(format!("  Also: {}", text::some_of(names, MOST_NAMESAKES)));
    }
    lines.push(format!("  Rerun: {}", failure.rerun));
    lines
}

fn labelled((label, value): (&str, String)) -> String {
    format!("  {label}: {value}")
}

fn describe_finding(finding: &Issue) -> Vec<String> {
    let place = finding
        .location
        .as_ref()
        .map_or(finding.repo.clone(), |location| {
            format!("{}, {location}", finding.repo)
        });
    vec![
        format!("Finding ({}) {}: {place}", finding.severity, finding.kind),
        format!("  {}", finding.description),
        format!("  {}", finding.suggestion),
    ]
}
