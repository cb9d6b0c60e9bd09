//! A plan as text. It shares no label with the report that could be taken for a result.

use super::clean;
use super::text::{NOT_RUN, UNDISCOVERABLE, UNMAPPED, field, list};
use crate::base::{files, shell, text};
use crate::model::check_kind::CheckKind;
use crate::plan::{Job, Location, Plan, PlanEntry};

pub fn render(plan: &Plan) -> String {
    let runs = text::count(plan.jobs().count(), "command");
    let mut lines = vec![format!("Dry run: {runs} would run\n\n")];
    for entry in &plan.entries {
        match entry {
            PlanEntry::Job(run) => lines.extend(describe(run)),
            PlanEntry::Undiscoverable { repo, .. } => lines.extend([
                field("Repo", repo),
                field("Command", "None"),
                field("Problem", UNDISCOVERABLE),
            ]),
            PlanEntry::NotRun(_) => continue,
        }
        lines.push("\n".to_owned());
    }
    lines.push(list(NOT_RUN, plan.not_run()));
    lines.push(list(UNMAPPED, &plan.unmapped));
    clean::without_gate_label(&lines.concat())
}

fn describe(job: &Job) -> Vec<String> {
    let mut lines = vec![
        field("Repo", &job.suite.repo),
        field("Command", shell::one_line(&job.command().text)),
        field("Folder", job.command().dir.display()),
        field("Source", &job.suite.source),
    ];
    lines.extend((job.suite.kind != CheckKind::Test).then(|| field("Kind", job.suite.kind)));
    lines.extend(
        job.widened_to()
            .into_iter()
            .map(|scope| field("Widened to", scope)),
    );
    lines.extend(job.all_services().iter().map(|service| {
        let start = shell::one_line(&service.start);
        field("Needs", format!("{} (would start: {start})", service.name))
    }));
    let services = job.locations.iter().flat_map(Location::outside_services);
    lines.extend(services.map(|service| field("Needs", format!("{} (not checked)", service.name))));
    lines.extend(
        job.command()
            .hidden_status()
            .iter()
            .map(|piece| field("Warning", format!("`{piece}` hides the exit status"))),
    );
    lines.extend(job.suite.passed_over.iter().map(|lost| {
        let found = &lost.candidate;
        let mut origin = files::relative(&found.file, &job.suite.root)
            .display()
            .to_string();
        if found.dir != job.command().dir {
            origin += &format!(
                ", in {}",
                files::relative(&found.dir, &job.suite.root).display()
            );
        }
        field(
            "Passed over",
            format!("{} ({origin}) — {}", found.command, lost.reason),
        )
    }));
    lines
}
