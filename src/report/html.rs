//! The result as one page that works offline. All foreign text goes through [`Text`].

mod test_lists;

use std::fmt::{self, Formatter};

use super::digest::{self, Digest, RunDigest, Standing};
use super::markup::Text;
use super::tail::shortened;
use crate::base::text;
use crate::model::issue::{Issue, Severity};
use crate::workflows::verdict::{Cluster, Gate, Metrics, Risk};

const STYLE: &str = include_str!("html/page.css");
const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'";

/// Later clusters start folded.
const OPEN_CLUSTERS: usize = 5;
const TRACE_BYTES: usize = 16 * 1024;

/// Whether a file with this opening is such a page.
pub fn is_own(opening: &str) -> bool {
    opening.contains(" · regress</title>")
}

pub fn render(digest: &Digest) -> String {
    let page = fmt::from_fn(|f| {
        writeln!(
            f,
            "<!doctype html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">"
        )?;
        writeln!(
            f,
            r#"<meta name="viewport" content="width=device-width, initial-scale=1">"#
        )?;
        writeln!(
            f,
            r#"<meta http-equiv="Content-Security-Policy" content="{POLICY}">"#
        )?;
        writeln!(f, "<title>{} · regress</title>", digest.standing.title())?;
        writeln!(f, "<style>\n{STYLE}</style>\n</head>\n<body>\n<main>")?;
        write_verdict(f, digest)?;
        write_runs(f, digest)?;
        section(f, "Failures", &digest.clusters, |f, cluster| {
            write_cluster(f, cluster, digest)
        })?;
        section(f, "Findings", digest.findings, write_finding)?;
        section(f, "Not run", &digest.left_out, |f, entry| {
            write_line(f, entry)
        })?;
        section(f, "Warnings", &digest.warnings, |f, warning| {
            write_line(f, warning)
        })?;
        test_lists::write(f, digest)?;
        writeln!(
            f,
            "<footer>regress {}</footer>\n</main>\n</body>\n</html>",
            env!("CARGO_PKG_VERSION")
        )
    });
    page.to_string()
}

fn section<T>(
    f: &mut Formatter,
    title: &str,
    items: &[T],
    write: impl Fn(&mut Formatter, &T) -> fmt::Result,
) -> fmt::Result {
    if items.is_empty() {
        return Ok(());
    }
    writeln!(
        f,
        r#"<section><h2>{title} <small>{}</small></h2><div class="card">"#,
        items.len()
    )?;
    items.iter().try_for_each(|item| write(f, item))?;
    writeln!(f, "</div></section>")
}

fn write_line(f: &mut Formatter, line: &str) -> fmt::Result {
    writeln!(f, "<div>{}</div>", Text(line))
}

fn write_verdict(f: &mut Formatter, digest: &Digest) -> fmt::Result {
    let tone = match digest.standing {
        Standing::Passed => "good",
        Standing::Failed => "bad",
        Standing::Excused
        | Standing::InDoubt
        | Standing::NothingRan
        | Standing::Stopped
        | Standing::Interrupted => "doubt",
    };
    let (title, explanation) = (digest.standing.title(), Text(&digest.explanation));
    writeln!(
        f,
        r#"<header><div class="verdict {tone}"><h1>{title}</h1><p>{explanation}</p></div>"#
    )?;
    let known = || digest.runs.iter().filter_map(|run| run.analysis.metrics);
    if known().next().is_some() {
        let sum = |count: fn(Metrics) -> usize| known().map(count).sum::<usize>();
        let is_whole = digest.runs.iter().all(|run| run.caveat().is_none());
        let totals = [
            (
                if is_whole { "Tests" } else { "Tests read" },
                sum(|counts| counts.total),
                "",
            ),
            ("Passing", sum(|counts| counts.passing), ""),
            ("Failing", sum(|counts| counts.failing), "bad"),
            ("Errors", sum(|counts| counts.errors), "bad"),
            ("Skipped", sum(|counts| counts.skipped), ""),
        ];
        write!(f, r#"<dl class="totals">"#)?;
        for (label, count, tone) in totals {
            let tone = if count == 0 { "quiet" } else { tone };
            write!(
                f,
                r#"<div><dt>{label}</dt><dd class="{tone}">{count}</dd></div>"#
            )?;
        }
        writeln!(f, "</dl>")?;
    }
    writeln!(f, "</header>")
}

fn write_runs(f: &mut Formatter, digest: &Digest) -> fmt::Result {
    let records = || digest.runs.iter().filter_map(RunDigest::record);
    let first = records().map(|record| record.started).min();
    let last = records()
        .map(|record| record.started + record.duration)
        .max();
    section(f, "Runs", &digest.runs, |f, run| {
        let tone = match run.block.gate() {
            Gate::Fail => "bad",
            Gate::Pass
                if digest.findings.iter().any(|finding| {
                    finding.repo == run.repo() && finding.severity == Severity::Critical
                }) =>
            {
                "doubt"
            }
            Gate::Pass => "good",
        };
        let (gate, repo, command) = (
            run.gate(),
            Text(run.repo()),
            Text(run.command().unwrap_or_default()),
        );
        write!(
            f,
            r#"<div class="run"><div><span class="tag {tone}">{gate}</span> <b>{repo}</b> <code>{command}</code>"#
        )?;
        let counts = run.analysis.metrics.map(|counts| counts.to_string());
        let facts: Vec<String> = counts.into_iter().chain(run.caveat()).collect();
        write!(f, r#"<p class="quiet">{}</p>"#, Text(facts.join("; ")))?;
        if let Some(explanation) = &run.analysis.explanation {
            write!(f, "<p>{}</p>", Text(explanation))?;
        }
        write!(f, "</div>")?;
        if let (Some(record), Some(first), Some(last)) = (run.record(), first, last) {
            let (start, took) = (record.started - first, record.duration);
            let whole = (last - first).as_secs_f64().max(f64::EPSILON);
            let [left, width] = [start, took].map(|part| 100.0 * part.as_secs_f64() / whole);
            let (start, took) = (text::duration(start), text::duration(took));
            write!(
                f,
                r#"<div class="track" role="img" aria-label="Started after {start}" title="Started after {start}">"#
            )?;
            write!(
                f,
                r#"<i class="{tone}" style="left:{left:.1}%;width:{width:.1}%"></i></div><span class="time">{took}</span>"#
            )?;
        }
        match &run.analysis.unexplained {
            Some(issue) => write_output(f, &issue.description, &run.tail, true),
            None if run.tail.is_empty() => Ok(()),
            None => write_output(f, "End of the output", &run.tail, false),
        }?;
        writeln!(f, "</div>")
    })
}

fn write_output(f: &mut Formatter, summary: &str, output: &str, is_open: bool) -> fmt::Result {
    let open = if is_open { " open" } else { "" };
    write!(
        f,
        r#"<details class="more"{open}><summary>{}</summary>{}</details>"#,
        Text(summary),
        preformatted(output)
    )
}

/// It can be focused, so that the keyboard can scroll it.
fn preformatted(text: &str) -> String {
    match text {
        "" => String::new(),
        _ => format!(r#"<pre tabindex="0">{}</pre>"#, Text(text)),
    }
}

fn write_cluster(f: &mut Formatter, cluster: &Cluster, digest: &Digest) -> fmt::Result {
    let failure = cluster.first;
    let open = if failure.cluster <= OPEN_CLUSTERS {
        " open"
    } else {
        ""
    };
    write!(
        f,
        r#"<details class="cluster" id="failure-{}"{open}><summary><b>{}</b>"#,
        failure.cluster,
        Text(&failure.name)
    )?;
    let tone = if failure.is_excused() { "doubt" } else { "bad" };
    if let Some(verdict) = failure.verdict() {
        write!(f, r#" <span class="tag {tone}">{verdict}</span>"#)?;
    }
    if failure.risk() == Risk::High {
        write!(f, r#" <span class="tag bad">high risk</span>"#)?;
    }
    for label in digest.labels(cluster) {
        write!(f, r#" <span class="tag">{}</span>"#, Text(label))?;
    }
    write!(
        f,
        r#"</summary>{}<dl class="facts">"#,
        preformatted(&failure.message)
    )?;
    for (label, value) in digest::assessment(failure) {
        write!(f, "<dt>{label}</dt><dd>{}</dd>", Text(value))?;
    }
    for (label, value) in digest::places(failure)
        .into_iter()
        .chain([("Rerun", failure.rerun.clone())])
    {
        write!(f, "<dt>{label}</dt><dd><code>{}</code></dd>", Text(value))?;
    }
    write!(f, "</dl>")?;
    if !failure.trace.is_empty() && failure.trace != failure.message {
        write_output(
            f,
            "Stack and output",
            &shortened(failure.trace.clone(), TRACE_BYTES),
            false,
        )?;
    }
    if !cluster.others.is_empty() {
        let names: Vec<&str> = cluster.others.iter().map(|other| &*other.name).collect();
        let summary = format!("{} with this cause", text::count(names.len(), "more test"));
        write_output(f, &summary, &names.join("\n"), false)?;
    }
    writeln!(f, "</details>")
}

fn write_finding(f: &mut Formatter, finding: &Issue) -> fmt::Result {
    let Issue { kind, severity, .. } = finding;
    let tone = match severity {
        Severity::Critical => "bad",
        Severity::Warning => "doubt",
        Severity::Info => "",
    };
    let place = finding.place();
    let (repo, location) = (Text(&finding.repo), Text(&place));
    write!(
        f,
        r#"<div><span class="tag {tone}">{severity}</span> <b>{kind}</b> <span class="quiet">in {repo}</span> <code>{location}</code>"#
    )?;
    writeln!(
        f,
        r#"<p>{} <span class="quiet">{}</span></p></div>"#,
        Text(&finding.description),
        Text(&finding.suggestion)
    )
}
