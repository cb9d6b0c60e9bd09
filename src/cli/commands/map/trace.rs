//! `regress map trace`.

use std::process::ExitCode;

use super::Context;
use crate::base::platform::Interrupts;
use crate::base::text::count;
use crate::cli::live::Live;
use crate::execute;
use crate::model::note::Note;
use crate::plan::{Plan, Settings};
use crate::workflows::trace::{Summary, TokenSummary, Tracing};
use crate::workflows::verdict::{Exit, Stop};

const LAST_LINES: usize = 15;
const MOST_OUTPUTS: usize = 3;

/// Measure which tests belong to which use case or domain
#[derive(Debug, clap::Args)]
pub struct Trace {
    /// Also trace the tests whose inputs have not changed
    #[arg(long)]
    all: bool,
}

impl Trace {
    pub fn run(&self, context: &Context) -> Result<ExitCode, Stop> {
        let (product, args) = (context.product(None)?, context.args);
        let settings = Settings {
            checks: crate::plan::Checks::None,
            command: None,
            timeout: args.timeout,
            include: args.include.clone(),
            dry_run: false,
            map: None,
            allow: Default::default(),
            reports: Vec::new(),
        };
        let tracing = Tracing {
            root: &product.root,
            strategy: &product.strategy,
            inventory: &product.inventory,
            settings: &settings,
            all: self.all,
        };
        let summary = tracing.run(|plan| execute(plan, context))?;
        show_failures(&summary, context);
        context.answer(&summary, lines(&summary));
        let has_fault = summary.untraced.iter().any(|test| test.is_fault);
        Ok(match Interrupts::signal() {
            Some(signal) => Exit::Signal(signal).into(),
            None if has_fault => Exit::Failed.into(),
            None => ExitCode::SUCCESS,
        })
    }
}

fn execute(plan: &Plan, context: &Context) -> execute::Outcome {
    let options = execute::Options {
        jobs: context.args.jobs,
        deadline: None,
        tail_lines: LAST_LINES,
        log_dir: None,
    };
    let live = Live::start(plan, context.args, context.console, None, None);
    execute::execute(plan, &options, &live)
}

fn show_failures(summary: &Summary, context: &Context) {
    let failed = summary
        .untraced
        .iter()
        .filter(|test| !test.output.is_empty());
    for test in failed.take(MOST_OUTPUTS) {
        (context.console).note(&Note::warning(format!(
            "{} failed. Its output ends:",
            test.subject
        )));
        let output = String::from_utf8_lossy(&test.output);
        let lines: Vec<_> = output.lines().collect();
        for line in lines.rchunks(LAST_LINES).next().unwrap_or_default() {
            context.console.say(&format!("    {line}"));
        }
    }
}

fn lines(summary: &Summary) -> Vec<String> {
    let mut lines = vec![format!(
        "Traced {}; {} unchanged.",
        count(summary.traced, "test file"),
        summary.unchanged
    )];
    let untraced = summary.untraced.iter();
    lines.extend(untraced.map(|test| format!("Not traced: {} — {}", test.subject, test.reason)));
    if !summary.untraced.is_empty() {
        lines.push(
            "The map is incomplete until these are traced, or `regress map stamp` vouches for it."
                .to_owned(),
        );
    }
    lines.extend(summary.tokens.iter().map(token_line));
    lines
}

fn token_line(summary: &TokenSummary) -> String {
    let mut line = format!("{}: {}", summary.token, count(summary.mapped, "test"));
    if summary.unresolved > 0 {
        line += &format!(
            ", {} to link or reject",
            count(summary.unresolved, "candidate")
        );
    }
    if !summary.assessed {
        line += ", not assessed: its documents name no existing code";
    }
    line
}
