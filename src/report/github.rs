//! The result as annotations: workflow commands that GitHub Actions reads from stderr.

use std::path::Path;

use itertools::Itertools;

use super::digest::{Digest, Standing, assessment};
use super::tail::shortened;
use super::{clean, verification};
use crate::model::issue::{Issue, Position, Severity};
use crate::workflows::verdict::{Explanation, Failure};

/// GitHub cuts off longer titles and messages.
const TITLE_BYTES: usize = 250;
const MESSAGE_BYTES: usize = 4000;

/// One line for each cluster, each failure that no test explains, and each finding.
pub fn annotations(digest: &Digest, workspace: Option<&Path>) -> String {
    let mut lines = String::new();
    let is_excused = digest.standing == Standing::Excused;
    let level = if is_excused { "warning" } else { "error" };
    if digest.has_own_fault() || is_excused {
        let title = format!("regress: {}", digest.standing.title());
        lines += &command(level, "", &title, &digest.explanation);
    }
    let place = |issue: &Issue| place(issue, digest, workspace).unwrap_or_default();
    for cluster in &digest.clusters {
        let failure = cluster.first;
        let verdict = failure.verdict().map(|verdict| verdict.to_string());
        let mut labels = verdict.into_iter().chain(digest.labels(cluster));
        let title = format!("{} ({})", failure.name, labels.join(", "));
        let assessed: String = (assessment(failure).iter())
            .map(|(label, value)| format!("{label}: {value}\n"))
            .collect();
        // A long message must not push out what follows it.
        let cause = shortened(failure.message.clone(), MESSAGE_BYTES / 2);
        let message = format!("{cause}\n\n{assessed}Rerun: {}", failure.rerun);
        lines += &command(level, &place(&cluster.issue()), &title, &message);
    }
    for run in &digest.runs {
        let title = format!("{} failed", run.block.repo);
        // Otherwise a failure that is not excused says why the run counts.
        if let Some(why @ Explanation::Lacking(_)) = &run.block.explanation
            && run.block.failures.iter().all(Failure::is_excused)
        {
            lines += &command("error", "", &title, &why.to_string());
        }
        if let Some(issue) = &run.block.unexplained {
            let message = format!("{}\n\n{}", issue.description, run.tail);
            lines += &command("error", "", &title, &message);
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
    let at = |repo: &str, file: &str, line: usize| {
        let position = Position::new(file, Some(line));
        place_in(repo, &position, digest, workspace)
    };
    for untested in digest.untested() {
        for (first, last) in untested.spans() {
            let place = format!(
                "{}endLine={last},",
                at(&untested.repo, &untested.file, first as usize)
            );
            lines += &command(
                "warning",
                &place,
                "untested",
                "No test ran this changed code.",
            );
        }
    }
    for proof in digest.proofs {
        let place = at(&proof.repo, &proof.file, proof.line);
        lines += &command(
            "notice",
            &place,
            &proof.status.to_string(),
            &verification::proof(proof),
        );
    }
    for entry in digest.unexamined() {
        lines += &command("notice", "", "not examined", &entry);
    }
    lines
}

/// The `file` and `line` properties, each followed by a comma.
fn place(issue: &Issue, digest: &Digest, workspace: Option<&Path>) -> Option<String> {
    Some(place_in(
        &issue.repo,
        issue.location.as_ref()?,
        digest,
        workspace,
    ))
}

fn place_in(repo: &str, position: &Position, digest: &Digest, workspace: Option<&Path>) -> String {
    let Position { file, line } = position;
    let line = line.map_or(String::new(), |line| format!("line={line},"));
    let in_workspace = || {
        let run = digest.runs.iter().find(|run| run.block.repo == repo)?;
        let path = crate::base::files::normalize(&run.block.root.join(file));
        Some(path.strip_prefix(workspace?).ok()?.display().to_string())
    };
    let file = in_workspace().unwrap_or_else(|| file.display().to_string());
    format!("file={},{line}", property(&file))
}

fn command(level: &str, place: &str, title: &str, message: &str) -> String {
    let title = property(&shortened(title.to_owned(), TITLE_BYTES));
    let message = shortened(message.trim().to_owned(), MESSAGE_BYTES);
    let message = message.lines().map(data).join("%0A");
    format!("::{level} {place}title={title}::{message}\n")
}

fn data(line: &str) -> String {
    clean::harmless(line).replace('%', "%25")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}
