//! A plan as text. It shares no label with the report that could be taken for a result.

use super::clean;
use super::text::{NOT_RUN, UNDISCOVERABLE, UNMAPPED, field, list};
use crate::base::{files, shell, text};
use crate::model::check_kind::CheckKind;
use crate::plan::{Entry, Location, Plan, Run};

pub fn render(plan: &Plan) -> String {
    let runs = text::count(plan.runs().count(), "command");
    let mut lines = vec![format!("Dry run: {runs} would run\n\n")];
    for entry in &plan.entries {
        match entry {
            Entry::Run(run) => lines.extend(describe(run)),
            Entry::Undiscoverable { repo, .. } => lines.extend([
                field("Repo", repo),
                field("Command", "None"),
                field("Problem", UNDISCOVERABLE),
            ]),
            Entry::NotRun(_) => continue,
        }
        lines.push("\n".to_owned());
    }
    lines.push(list(NOT_RUN, plan.not_run()));
    lines.push(list(UNMAPPED, &plan.unmapped));
    clean::without_gate_label(&lines.concat())
}

fn describe(run: &Run) -> Vec<String> {
    let mut lines = vec![
        field("Repo", &run.repo),
        field("Command", shell::one_line(&run.command)),
        field("Folder", run.cwd.display()),
        field("Source", &run.provenance.source),
    ];
    lines.extend((run.kind != CheckKind::Test).then(|| field("Kind", run.kind)));
    lines.extend(
        run.narrowed
            .widened_to
            .iter()
            .map(|scope| field("Widened to", scope)),
    );
    lines.extend(run.all_services().iter().map(|service| {
        let start = shell::one_line(&service.start);
        field("Needs", format!("{} (would start: {start})", service.name))
    }));
    let services = run.locations.iter().flat_map(Location::outside_services);
    lines.extend(services.map(|service| field("Needs", format!("{} (not checked)", service.name))));
    lines.extend(
        run.provenance
            .hidden_status
            .iter()
            .map(|piece| field("Warning", format!("`{piece}` hides the exit status"))),
    );
    lines.extend(run.provenance.passed_over.iter().map(|lost| {
        let found = &lost.candidate;
        let mut origin = files::relative(&found.file, &run.root)
            .display()
            .to_string();
        if found.dir != run.cwd {
            origin += &format!(", in {}", files::relative(&found.dir, &run.root).display());
        }
        field(
            "Passed over",
            format!("{} ({origin}) — {}", found.command, lost.reason),
        )
    }));
    lines
}
