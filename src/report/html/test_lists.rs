//! The page's two tables: the slowest tests, and all tests under a filter.

use std::cmp::Reverse;
use std::fmt::{self, Formatter};
use std::time::Duration;

use crate::base::{files, text};
use crate::report::digest::{Digest, RunDigest};
use crate::report::markup::Text;
use crate::runners::{Status, TestCase};

const SCRIPT: &str = include_str!("filter.js");
const SLOWEST: usize = 10;
/// Rows past these start hidden: a browser parses many thousands quickly, but is slow to lay them out.
const PAGE: usize = 50;

const TABLE: &str = "<table><thead><tr><th>Status<th>Test<th>File<th>Time</thead><tbody>";

const FILTER: &str = r#"<div class="filter" hidden>
<input id="words" type="search" placeholder="Filter by name or file (press /)" aria-label="Filter by name or file">
<select id="status" aria-label="Status"><option value="">Any status<option value="fail error">Failed<option value="skip">Skipped<option value="pass">Passed</select>
<output id="shown" class="quiet"></output></div>
<noscript><style>#all tr[hidden] { display: table-row !important }</style></noscript>"#;

struct Row<'a> {
    run: &'a RunDigest<'a>,
    test: &'a TestCase,
    /// The number of its cluster, if it failed.
    cluster: Option<usize>,
}

pub fn write(f: &mut Formatter, digest: &Digest) -> fmt::Result {
    let mut rows: Vec<Row> = digest.runs.iter().flat_map(rows).collect();
    if rows.is_empty() {
        return Ok(());
    }
    let names_repo = digest.runs.len() > 1;
    let mut slowest: Vec<&Row> = rows
        .iter()
        .filter(|row| row.test.duration > Some(Duration::ZERO))
        .collect();
    slowest.sort_by_key(|row| Reverse(row.test.duration));
    if !slowest.is_empty() {
        writeln!(f, "<section><h2>Slowest tests</h2>{TABLE}")?;
        slowest
            .iter()
            .take(SLOWEST)
            .try_for_each(|row| row.write(f, "", names_repo))?;
        writeln!(f, "</table></section>")?;
    }

    rows.sort_by_key(|row| (!row.test.has_failed(), row.test.status == Status::Pass));
    writeln!(
        f,
        r#"<section id="all" data-page="{PAGE}"><h2>All tests <small>{}</small></h2>{FILTER}{TABLE}"#,
        rows.len()
    )?;
    for (index, row) in rows.iter().enumerate() {
        row.write(f, if index < PAGE { "" } else { " hidden" }, names_repo)?;
    }
    writeln!(
        f,
        "</table><button id=\"more\" hidden>Show more</button></section>\n<script type=\"module\">\n{SCRIPT}</script>"
    )
}

fn rows<'a>(run: &'a RunDigest) -> impl Iterator<Item = Row<'a>> {
    let (failures, _) = run.analysis.pair(run.block);
    (run.block.results().tests().zip(failures)).map(move |(test, failure)| Row {
        run,
        test,
        cluster: failure.map(|failure| failure.cluster),
    })
}

impl Row<'_> {
    fn write(&self, f: &mut Formatter, attributes: &str, names_repo: bool) -> fmt::Result {
        let Self { run, test, .. } = self;
        let (status, tone) = match test.status {
            Status::Pass => ("pass", "good"),
            Status::Fail => ("fail", "bad"),
            Status::Error => ("error", "bad"),
            Status::Skip => ("skip", "doubt"),
        };
        write!(f, r#"<tr{attributes}><td class="{tone}">{status}<td>"#)?;
        let name = Text(&test.name);
        match self.cluster {
            Some(number) => write!(f, r##"<a href="#failure-{number}">{name}</a>"##),
            None if test.status == Status::Skip => write!(
                f,
                r#"{name} <span class="quiet">{}</span>"#,
                Text(&test.message)
            ),
            None => write!(f, "{name}"),
        }?;
        let repo = names_repo.then(|| run.repo().to_owned());
        let file = test.file.as_deref().map(|file| {
            files::relative(file, run.block.root())
                .display()
                .to_string()
        });
        let place: Vec<String> = repo.into_iter().chain(file).collect();
        let time = test.duration.map(|duration| match duration.as_millis() {
            milliseconds @ ..1000 => format!("{milliseconds}ms"),
            _ => text::duration(duration),
        });
        writeln!(
            f,
            "<td>{}<td>{}</tr>",
            Text(place.join(": ")),
            time.unwrap_or_default()
        )
    }
}
