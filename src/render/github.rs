//! The result as annotations: workflow commands that GitHub Actions reads from stderr.

use std::path::Path;

use super::clean;
use super::digest::Digest;
use super::tail::shortened;
use crate::analyze::{Issue, Severity};

/// GitHub cuts off longer titles and messages.
const TITLE_BYTES: usize = 250;
const MESSAGE_BYTES: usize = 4000;

/// One line for each cluster, each failure that no test explains, and each finding.
pub fn annotations(digest: &Digest, workspace: Option<&Path>) -> String {
    let mut lines = String::new();
    if digest.has_own_fault() {
        let title = format!("regress: {}", digest.standing.title());
        lines += &command("error", "", &title, &digest.explanation);
    }
    let place = |issue: &Issue| place(issue, digest, workspace).unwrap_or_default();
    for cluster in &digest.clusters {
        let failure = cluster.first;
        let title = format!("{} ({})", failure.name, digest.labels(cluster).join(", "));
        let message = format!("{}\n\nRerun: {}", failure.message, failure.rerun);
        lines += &command("error", &place(&cluster.issue()), &title, &message);
    }
    for run in &digest.runs {
        if let Some(issue) = &run.analysis.unexplained {
            let message = format!("{}\n\n{}", issue.description, run.tail);
            lines += &command("error", "", &format!("{} failed", run.repo()), &message);
        }
    }
    for finding in digest.findings {
        let level = match finding.severity {
            Severity::Critical => "error",
            Severity::Warning => "warning",
            Severity::Info => "notice",
        };
        let title = format!("{} in {}", finding.kind, finding.repo);
        let message = format!("{}\n{}", finding.description, finding.suggestion);
        lines += &command(level, &place(finding), &title, &message);
    }
    lines
}

/// The `file` and `line` properties, each followed by a comma.
fn place(issue: &Issue, digest: &Digest, workspace: Option<&Path>) -> Option<String> {
    let location = issue.location.as_deref()?;
    let (file, line) = match location.rsplit_once(':') {
        Some((file, line)) if line.parse::<u32>().is_ok() => (file, format!("line={line},")),
        _ => (location, String::new()),
    };
    let in_workspace = || {
        let run = digest.runs.iter().find(|run| run.repo() == issue.repo)?;
        let path = crate::files::normalize(&run.block.root().join(file));
        Some(path.strip_prefix(workspace?).ok()?.display().to_string())
    };
    let file = in_workspace().unwrap_or_else(|| file.to_owned());
    Some(format!("file={},{line}", property(&file)))
}

fn command(level: &str, place: &str, title: &str, message: &str) -> String {
    let title = property(&shortened(title.to_owned(), TITLE_BYTES));
    let message = shortened(message.trim().to_owned(), MESSAGE_BYTES);
    let lines: Vec<String> = message.lines().map(data).collect();
    format!("::{level} {place}title={title}::{}\n", lines.join("%0A"))
}

fn data(line: &str) -> String {
    clean::without_gate_label(&clean::text(line)).replace('%', "%25")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}
