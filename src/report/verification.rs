//! What `verify` prints: one screen, worst first, that ends in one line. The result files borrow its sentences.

use itertools::Itertools;

use super::palette::{BAD, GOOD, Palette, WARNING};
use super::{clean, tail};
use crate::base::text;
use crate::execute::{Gate, last_words};
use crate::model::issue::{Issue, Severity};
use crate::workflows::verdict::{
    CallResult, Cluster, Exit, Explanation, Failure, Metrics, Objection, Proof, ProofStatus,
    Report, Unmeasured, Untested, Verification,
};

/// How many entries a section shows.
const MOST_ENTRIES: usize = 6;
const MESSAGE_LINES: usize = 3;
const LINE_BYTES: usize = 200;

/// Its first line says what it is, and the others add to that.
pub type Entry = Vec<String>;

pub fn render(
    result: &CallResult,
    report: &Report,
    verification: &Verification,
    palette: Palette,
) -> String {
    let proofs = verification
        .proofs
        .iter()
        .sorted_by_key(|it| std::cmp::Reverse(it.status));
    let place = |repo: &str, file: &str| in_repo(report, repo, file);
    let untested = (verification.untested.iter()).map(|it| vec![place(&it.repo, &untested(it))]);
    let sections = [
        ("Broken", BAD, broken(report)),
        ("In doubt", BAD, doubts(report, verification)),
        (
            "Changed lines that no test ran",
            WARNING,
            untested.collect(),
        ),
        ("To review", WARNING, remarks(report)),
        (
            "New and changed tests, on the base's code",
            GOOD,
            proofs.map(|it| vec![proof(it)]).collect(),
        ),
        ("Failed before the change too", WARNING, excused(report)),
        (
            "Lines not measured",
            WARNING,
            unmeasured(&verification.unmeasured),
        ),
    ];
    let mut screen = String::new();
    for (title, style, entries) in sections.into_iter().filter(|it| !it.2.is_empty()) {
        screen += &format!("{}\n", palette.paint(style, &format!("{title}:")));
        entries
            .iter()
            .take(MOST_ENTRIES)
            .for_each(|it| screen += &indented(it));
        if let more @ 1.. = entries.len().saturating_sub(MOST_ENTRIES) {
            screen += &format!("  and {more} more; `--format json` has all\n");
        }
    }
    if result.exit() == Exit::Objected(Objection::WeakenedTests) {
        screen += "If that is meant, give the reason in a `[[waiver]]` of regress.toml, with its `kind` and `file`.\n";
    }
    let (word, style) = match result.exit() {
        Exit::Success => ("Verified", GOOD),
        Exit::Failed => ("Broken", BAD),
        _ => ("Not verified", BAD),
    };
    let conclusion = clean::harmless(&conclusion(result, report, verification));
    format!("{screen}{}: {conclusion}\n", palette.paint(style, word))
}

pub fn indented(entry: &Entry) -> String {
    let indents = ["  "].into_iter().chain(std::iter::repeat("    "));
    let line = |(indent, line): (&str, &String)| format!("{indent}{}\n", clean::text(line));
    indents.zip(entry).map(line).collect()
}

fn short(line: &str) -> String {
    tail::shortened(line.trim_end().to_owned(), LINE_BYTES)
}

fn in_repo(report: &Report, repo: &str, place: &str) -> String {
    match report.repos.len() > 1 {
        true => format!("{repo}/{place}"),
        false => place.to_owned(),
    }
}

/// The failures that are not excused, and the runs that failed for more than those.
pub fn broken(report: &Report) -> Vec<Entry> {
    let clusters = Cluster::all(&report.blocks);
    let new = clusters.iter().filter(|it| !it.first.is_excused());
    let mut entries = Vec::from_iter(new.map(|cluster| {
        let failure = cluster.first;
        let mut entry = vec![heading(report, cluster)];
        let message = failure.message.lines().filter(|it| !it.trim().is_empty());
        entry.extend(message.take(MESSAGE_LINES).map(short));
        let unknown = failure.judgement.iter().filter(|it| !it.verdict.is_new());
        entry.extend(unknown.map(|it| it.evidence.clone()));
        entry.push(format!("Rerun: {}", failure.rerun));
        entry
    }));
    let failed = report.blocks.iter().filter(|it| it.gate() == Gate::Fail);
    for block in failed.filter(|it| it.failures.iter().all(Failure::is_excused)) {
        let why = match (&block.explanation, &block.unexplained, &block.record) {
            (Some(Explanation::Full), ..) => continue,
            (Some(why), ..) => why.to_string(),
            (_, Some(issue), _) => issue.description.clone(),
            (.., record) => record.as_ref().map(last_words).unwrap_or_default(),
        };
        let mut entry = vec![format!("{}: {why}", block.repo)];
        entry.extend(
            block
                .job()
                .map(|job| format!("Rerun: {}", job.shown_command())),
        );
        entries.push(entry);
    }
    entries
}

fn heading(report: &Report, cluster: &Cluster) -> String {
    let failure = cluster.first;
    let verdict = failure
        .verdict()
        .map_or("failed".to_owned(), |it| it.to_string());
    let place = (failure.frames.first().map(ToString::to_string))
        .or_else(|| failure.location().map(String::from))
        .map(|place| format!(" at {}", in_repo(report, cluster.repo, &place)));
    let others = match cluster.others.len() {
        0 => String::new(),
        count => format!(", and {}", text::count(count, "more test")),
    };
    format!(
        "{verdict}: {}{}{others}",
        short(&failure.name),
        place.unwrap_or_default()
    )
}

fn excused(report: &Report) -> Vec<Entry> {
    let clusters = Cluster::all(&report.blocks);
    let old = clusters.iter().filter(|it| it.first.is_excused());
    old.map(|it| vec![heading(report, it)]).collect()
}

/// The finding with what to do about it.
fn objection(report: &Report, issue: &Issue) -> Entry {
    vec![finding(report, issue), issue.suggestion.clone()]
}

fn finding(report: &Report, issue: &Issue) -> String {
    match &issue.location {
        Some(_) => {
            let place = in_repo(report, &issue.repo, &issue.place());
            format!("{}: {place}: {}", issue.kind, issue.description)
        }
        None => format!("{}: {}", issue.kind, issue.description),
    }
}

pub fn doubts(report: &Report, verification: &Verification) -> Vec<Entry> {
    let findings = report.findings.iter().filter(|it| it.is_objection());
    let unchecked = verification.unchecked.iter().map(|it| {
        let file = in_repo(report, &it.repo, &it.file);
        vec![format!(
            "unchecked: {file}: Guard cannot read this test file. Review it yourself."
        )]
    });
    findings
        .map(|it| objection(report, it))
        .chain(unchecked)
        .collect()
}

/// The waivers and changed expectations.
pub fn concessions(report: &Report) -> impl Iterator<Item = String> {
    let of_guard = report.findings.iter().filter(|it| it.kind.is_of_guard());
    (of_guard.filter(|it| it.severity == Severity::Info)).map(|it| finding(report, it))
}

fn remarks(report: &Report) -> Vec<Entry> {
    let is_warning = |it: &&Issue| it.severity == Severity::Warning && !it.is_objection();
    let warnings = report.findings.iter().filter(is_warning);
    let left_out = report.not_run.iter().filter(|it| it.finding().is_none());
    (concessions(report).chain(warnings.map(|it| finding(report, it))))
        .chain(left_out.map(|it| format!("not run: {it}")))
        .map(|line| vec![line])
        .collect()
}

/// `proven: test_a (tests/test_a.py:3): assert 1 == 2`.
pub fn proof(proof: &Proof) -> String {
    let Proof {
        status, file, line, ..
    } = proof;
    let head = format!("{status}: {} ({file}:{line})", short(&proof.test_name));
    match proof.output.lines().find(|it| !it.trim().is_empty()) {
        Some(output) => format!("{head}: {}", short(output.trim())),
        None => head,
    }
}

/// `hall.py:3, 7-9 (shop:UC-08)`.
pub fn untested(untested: &Untested) -> String {
    let span = |(first, last)| match first == last {
        true => format!("{first}"),
        false => format!("{first}-{last}"),
    };
    let place = format!(
        "{}:{}",
        untested.file,
        untested.spans().map(span).join(", ")
    );
    match untested.tokens.is_empty() {
        true => place,
        false => format!("{place} ({})", untested.tokens.join(", ")),
    }
}

/// One for each reason.
fn unmeasured(files: &[Unmeasured]) -> Vec<Entry> {
    let by_reason = files
        .iter()
        .map(|it| (&it.reason, &it.file))
        .into_group_map();
    let entry = |(reason, files)| vec![format!("{}: {reason}", text::some_of(files, 3))];
    by_reason.into_iter().sorted().map(entry).collect()
}

/// What follows the verdict.
pub fn conclusion(result: &CallResult, report: &Report, verification: &Verification) -> String {
    let mut parts = Vec::new();
    match result.exit() {
        _ if verification.changed_files == 0 => return "nothing differs from the base.".to_owned(),
        Exit::Objected(why) => parts.push(why.to_string()),
        Exit::Signal(_) => parts.push("interrupted".to_owned()),
        Exit::Trouble => parts.push("a result file could not be written".to_owned()),
        Exit::Success | Exit::Failed | Exit::NothingRun => {}
    }
    let (old, new): (Vec<_>, Vec<_>) = report.failures().partition(|it| it.is_excused());
    let counted = |count: usize, noun| (count > 0).then(|| text::count(count, noun));
    parts.extend(counted(new.len(), "failure"));
    parts.push(match Metrics::sum(&report.blocks) {
        Some(counts) => format!("{} passed", text::count(counts.passing, "test")),
        None if report.test_records().next().is_some() => "test counts are unknown".to_owned(),
        None if report.is_vouched_for => "no test needs to run".to_owned(),
        None => "no test ran".to_owned(),
    });
    parts.extend(counted(old.len(), "old failure"));
    let proofs = &verification.proofs;
    let proving = proofs
        .iter()
        .filter(|it| it.status <= ProofStatus::NewInterface)
        .count();
    match counted(proofs.len(), "changed test") {
        Some(all) => parts.push(format!("{proving} of {all} failed without the change")),
        None if verification.changes_source => parts.push("no new test".to_owned()),
        None => {}
    }
    let missed: usize = verification.untested.iter().map(|it| it.lines.len()).sum();
    let ran = verification.tested_lines;
    parts.extend(counted(ran + missed, "changed line").map(|all| format!("{ran} of {all} ran")));
    parts.join("; ") + "."
}
