//! The result as Markdown, for pull requests, step summaries and agents.

use std::fmt::{self, Display, Formatter};

use super::digest::{self, Digest, RunDigest};
use super::{clean, verification};
use crate::base::text;
use crate::model::issue::Issue;
use crate::workflows::verdict::{Cluster, LayerCounts, Metrics, RunbookEntry};

const TITLE: &str = "# Test results: ";

/// Whether a file with this opening is such a document.
pub fn is_own(opening: &str) -> bool {
    opening.starts_with(TITLE)
}

pub fn render(digest: &Digest) -> String {
    MarkdownPage {
        digest,
        most: usize::MAX,
    }
    .to_string()
}

/// The result with its lists cut until it fits into `bytes`, or else its verdict alone, if that fits.
pub fn within(digest: &Digest, bytes: usize) -> Option<String> {
    let limits = [usize::MAX, 1000, 300, 100, 30, 10, 3, 1, 0].into_iter();
    let pages = limits.map(|most| MarkdownPage { digest, most }.to_string());
    pages
        .chain([heading(digest)])
        .find(|page| page.len() <= bytes)
}

fn heading(digest: &Digest) -> String {
    format!("{TITLE}{}\n", digest.standing.title())
}

struct MarkdownPage<'a> {
    digest: &'a Digest<'a>,
    /// How many items each list shows.
    most: usize,
}

impl Display for MarkdownPage<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let digest = self.digest;
        f.write_str(&heading(digest))?;
        for line in digest
            .explanation
            .lines()
            .filter(|line| !line.trim().is_empty())
        {
            writeln!(f, "\n{}", prose(line))?;
        }
        match digest.status {
            Some(status) => writeln!(f, "\n**Status:** `{status}`"),
            None => writeln!(f, "\n**Status:** no result"),
        }?;
        if let Some(subject) = digest.subject() {
            writeln!(f, "\n**Change:** {}", prose(&subject))?;
        }
        if !digest.runs.is_empty() {
            writeln!(
                f,
                "\n| Repo | Gate | Total | Passing | Failing | Errors | Skipped | Pass rate | Duration |"
            )?;
            writeln!(f, "| --- | --- | --: | --: | --: | --: | --: | --: | --: |")?;
            digest
                .runs
                .iter()
                .try_for_each(|run| write_metrics(f, run))?;
        }
        if let Some(counts) = &digest.layer_counts {
            write_layers(f, counts)?;
        }
        self.section(f, "Commands", &digest.runs, write_command)?;
        self.section(f, "Failures", &digest.clusters, |f, cluster| {
            self.write_cluster(f, cluster)
        })?;
        self.section(f, "Issues", digest.findings, write_finding)?;
        self.section(f, "Untested lines", digest.untested(), |f, lines| {
            writeln!(f, "- {}", code(&verification::untested(lines)))
        })?;
        self.section(f, "Proofs", digest.proofs, |f, proof| {
            writeln!(
                f,
                "- **{}** {} in {}",
                proof.status,
                code(&proof.test_name),
                code(&proof.file)
            )?;
            write_fenced(f, "  ", &proof.output)
        })?;
        self.section(f, "Not examined", &digest.unexamined(), |f, entry| {
            writeln!(f, "- {}", prose(entry))
        })?;
        self.section(f, "Not run", &digest.left_out, |f, entry| {
            writeln!(f, "- {}", prose(entry))
        })?;
        self.section(f, "Warnings", &digest.warnings, |f, warning| {
            writeln!(f, "- {}", prose(warning))
        })?;
        self.section(f, "Runbook", &digest.runbook, write_runbook_entry)
    }
}

impl MarkdownPage<'_> {
    fn section<T>(
        &self,
        f: &mut Formatter,
        title: &str,
        items: &[T],
        write: impl Fn(&mut Formatter, &T) -> fmt::Result,
    ) -> fmt::Result {
        if items.is_empty() {
            return Ok(());
        }
        writeln!(f, "\n## {title}\n")?;
        items
            .iter()
            .take(self.most)
            .try_for_each(|item| write(f, item))?;
        match items.len().saturating_sub(self.most) {
            0 => Ok(()),
            more => writeln!(f, "\nAnd {more} more, left out for lack of room."),
        }
    }

    fn write_cluster(&self, f: &mut Formatter, cluster: &Cluster) -> fmt::Result {
        let failure = cluster.first;
        writeln!(f, "### {}. {}\n", failure.cluster, code(&failure.name))?;
        writeln!(
            f,
            "- Type: {}",
            prose(&self.digest.labels(cluster).join(", "))
        )?;
        for (label, value) in digest::assessment(failure) {
            writeln!(f, "- {label}: {}", prose(&value))?;
        }
        for (label, place) in digest::places(failure) {
            writeln!(f, "- {label}: {}", code(&place))?;
        }
        if !cluster.others.is_empty() {
            let names = cluster.others.iter().map(|other| code(&other.name));
            writeln!(f, "- Also: {}", text::some_of(names, self.most.max(1)))?;
        }
        writeln!(f, "- Rerun: {}\n", code(&failure.rerun))?;
        write_fenced(f, "", &failure.message)?;
        writeln!(f)
    }
}

fn write_metrics(f: &mut Formatter, run: &RunDigest) -> fmt::Result {
    let caveat = run
        .caveat()
        .map(|caveat| format!(" ({})", prose(&caveat)))
        .unwrap_or_default();
    write!(f, "| {} | {}{caveat} |", prose(&run.block.repo), run.gate())?;
    match run.block.metrics() {
        Some(counts) => write_counts(f, &counts),
        None => f.write_str(&" – |".repeat(6)),
    }?;
    writeln!(
        f,
        " {} |",
        run.block
            .record
            .as_ref()
            .map_or("–".to_owned(), |record| text::duration(record.duration))
    )
}

fn write_counts(f: &mut Formatter, counts: &Metrics) -> fmt::Result {
    let rate = (counts.pass_rate).map_or("–".to_owned(), |rate| format!("{rate}%"));
    write!(
        f,
        " {} | {} | {} | {} | {} | {rate} |",
        counts.total, counts.passing, counts.failing, counts.errors, counts.skipped
    )
}

fn write_layers(f: &mut Formatter, counts: &LayerCounts) -> fmt::Result {
    writeln!(f, "\n## Layers\n")?;
    writeln!(
        f,
        "| Layer | Total | Passing | Failing | Errors | Skipped | Pass rate |"
    )?;
    writeln!(f, "| --- | --: | --: | --: | --: | --: | --: |")?;
    for (layer, metrics) in &counts.layers {
        write!(f, "| {} |", layer.title())?;
        write_counts(f, metrics)?;
        writeln!(f)?;
    }
    counts
        .caveat()
        .map_or(Ok(()), |caveat| writeln!(f, "\n{caveat}"))
}

fn write_runbook_entry(f: &mut Formatter, entry: &RunbookEntry) -> fmt::Result {
    writeln!(f, "- {}", prose(&entry.title))?;
    writeln!(f, "  - Needs: {}", prose(&entry.needs))?;
    (entry.command.iter()).try_for_each(|command| writeln!(f, "  - Run: {}", code(command)))
}

fn write_command(f: &mut Formatter, run: &RunDigest) -> fmt::Result {
    let command = run
        .command()
        .map_or("none".to_owned(), |command| code(&command));
    writeln!(f, "- {}: {command}", prose(&run.block.repo))?;
    if let Some(explanation) = &run.block.explanation {
        writeln!(f, "  - {}", prose(&explanation.to_string()))?;
    }
    if let Some(issue) = &run.block.unexplained {
        writeln!(f, "\n  {}\n", prose(&issue.description))?;
        write_fenced(f, "  ", &run.tail)?;
    }
    Ok(())
}

fn write_finding(f: &mut Formatter, finding: &Issue) -> fmt::Result {
    let place = finding
        .location
        .as_ref()
        .map(|location| format!(", {}", code(&location.to_string())))
        .unwrap_or_default();
    let Issue { severity, kind, .. } = finding;
    writeln!(
        f,
        "- **{severity}** `{kind}` in {}{place}: {} {}",
        prose(&finding.repo),
        prose(&finding.description),
        prose(&finding.suggestion)
    )
}

pub(super) fn write_fenced(f: &mut Formatter, indent: &str, text: &str) -> fmt::Result {
    let lines: Vec<String> = text.lines().map(clean::text).collect();
    let Some(longest) = lines.iter().map(|line| longest_backticks(line)).max() else {
        return Ok(());
    };
    let fence = "`".repeat(longest.max(2) + 1);
    writeln!(f, "{indent}{fence}text")?;
    lines
        .iter()
        .try_for_each(|line| writeln!(f, "{indent}{line}"))?;
    writeln!(f, "{indent}{fence}")
}

fn longest_backticks(text: &str) -> usize {
    text.split(|c| c != '`').map(str::len).max().unwrap_or(0)
}

/// `text` as a code span. Not for tables, where a `|` would end the cell.
pub(super) fn code(text: &str) -> String {
    let text = clean::text(text);
    let longest = longest_backticks(&text);
    let ticks = "`".repeat(longest + 1);
    let space = if longest > 0 || text.is_empty() {
        " "
    } else {
        ""
    };
    format!("{ticks}{space}{text}{space}{ticks}")
}

/// `text` as one line in which nothing is markup.
pub(super) fn prose(text: &str) -> String {
    let text = clean::text(text);
    let text = text.trim_start();
    let mut escaped = String::with_capacity(text.len());
    for (at, character) in text.char_indices() {
        let (before, rest) = text.split_at(at);
        let is_markup = match character {
            '\\' | '`' | '*' | '[' | ']' | '|' | '~' | '$' | '&' => true,
            // Inside a word it is no emphasis, and names of variables stay searchable.
            '_' => {
                !before.ends_with(char::is_alphanumeric)
                    || !rest[1..].starts_with(char::is_alphanumeric)
            }
            '#' | '>' | '-' | '+' | '=' => at == 0,
            '.' | ')' => at > 0 && before.bytes().all(|byte| byte.is_ascii_digit()),
            _ => false,
        };
        escaped.extend(is_markup.then_some('\\'));
        match character {
            '<' => escaped.push_str("&lt;"),
            _ => escaped.push(character),
        }
    }
    escaped
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

    use super::*;

    /// The text of a paragraph that holds no markup but code spans.
    fn shown(markdown: &str) -> String {
        let text = |event| match event {
            Event::Text(text) | Event::Code(text) => text.to_string(),
            Event::Start(Tag::Paragraph) | Event::End(TagEnd::Paragraph) => String::new(),
            markup => panic!("{markup:?} in {markdown:?}"),
        };
        let options = Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_MATH;
        Parser::new_ext(markdown, options)
            .map(text)
            .collect::<String>()
            .trim()
            .to_owned()
    }

    proptest! {
        #![proptest_config(crate::base::seeded::config())]

        #[test]
        fn any_text_reads_as_it_was(input in "[-a1 .)(`*_<>\\[\\]|~$&;#+=!\\\\\n\0]{0,12}") {
            let expected = clean::text(&input);
            prop_assert_eq!(shown(&prose(&input)), expected.trim());
            prop_assert_eq!(shown(&code(&input)), expected.trim());
        }
    }
}
