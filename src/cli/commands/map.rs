//! `regress map`: the subcommands that keep the test map.

use std::path::PathBuf;
use std::process::ExitCode;

use super::Context;
use crate::base::platform::Interrupts;
use crate::base::text::after;
use crate::cli::words;
use crate::execute;
use crate::execute::Executor;
use crate::report::answers;
use crate::workflows::map::{self, LinkRequest, TypedToken};
use crate::workflows::repos;
use crate::workflows::trace::{LAST_LINES, Tracing};
use crate::workflows::verdict::{Exit, Stop};

#[derive(Debug, clap::Subcommand)]
pub enum MapCommand {
    /// Measure which tests belong to which use case or domain
    Trace {
        /// Also trace the tests that no change has reached
        #[arg(long)]
        all: bool,
    },
    /// Say that tests belong to a use case or domain
    Link {
        /// `UC-<id>` or `domain-<name>`, with or without `<repo>:`
        #[arg(value_parser = parse_token)]
        token: TypedToken,

        /// Files with tests, in any repo of the strategy
        #[arg(required = true, value_name = "FILE")]
        files: Vec<PathBuf>,

        /// One test in FILE; in a source file, only that test runs
        #[arg(long, value_name = "NAME", value_parser = parse_text)]
        test: Option<String>,

        /// Why they belong to it
        #[arg(long, value_name = "TEXT", value_parser = parse_text)]
        reason: Option<String>,

        /// Add the token to the inventory under this title, if it is not there
        #[arg(long, value_name = "TEXT", value_parser = parse_text)]
        title: Option<String>,
    },
    /// Say that tests do not belong to a use case or domain
    Reject {
        /// `UC-<id>` or `domain-<name>`, with or without `<repo>:`
        #[arg(value_parser = parse_token)]
        token: TypedToken,

        /// Files, none of whose tests belong to it
        #[arg(required = true, value_name = "FILE")]
        files: Vec<PathBuf>,

        /// Why they do not
        #[arg(long, value_name = "TEXT", value_parser = parse_text)]
        reason: Option<String>,
    },
    /// Show the relationships of a token or a file, with their evidence
    Show {
        /// A token, a file with tests, or a file that is evidence
        #[arg(value_name = "TOKEN|FILE")]
        subject: PathBuf,
    },
    /// Exit 1 if the map has anything stale, missing or unassessed
    Check,
    /// Say that the map is complete as of now
    Stamp,
}

impl MapCommand {
    pub fn run(&self, context: &Context) -> Result<ExitCode, Stop> {
        let cwd = &context.cwd;
        Ok(match self {
            Self::Trace { all } => trace(context, *all)?,
            Self::Link {
                token,
                files,
                test,
                reason,
                title,
            } => {
                let [test, reason, title] = [test, reason, title].map(Option::as_deref);
                let request = LinkRequest {
                    token,
                    files,
                    test,
                    reason,
                    title,
                };
                context.answer(&map::link(cwd, &request)?)
            }
            Self::Reject {
                token,
                files,
                reason,
            } => context.answer(&map::reject(cwd, token, files, reason.as_deref())?),
            Self::Show { subject } => {
                let word = subject.to_str().filter(|_| !subject.is_file());
                context.answer(&match word.and_then(|word| parse_token(word).ok()) {
                    Some(token) => map::show_token(cwd, &token)?,
                    None => map::show_file(cwd, subject)?,
                })
            }
            Self::Check => {
                let checked = map::check(cwd)?;
                context.answer(&checked);
                Exit::failed_if(!checked.problems.is_empty()).into()
            }
            Self::Stamp => context.answer(&map::stamp(cwd, &context.notes())?),
        })
    }
}

fn parse_token(word: &str) -> Result<TypedToken, &'static str> {
    let (prefix, name) = match word.rsplit_once(':') {
        Some((prefix, name)) => (Some(prefix.to_owned()), name),
        None => (None, word),
    };
    let respelled = |kind| Some(format!("{kind}{}", after(name, kind)?));
    let name = (words::KINDS.into_iter().find_map(respelled))
        .filter(|name| words::is_scope(name))
        .ok_or("expected `UC-<id>` or `domain-<name>`, with or without `<repo>:`")?;
    Ok(TypedToken { prefix, name })
}

/// The value of `--test`, `--reason` or `--title`.
fn parse_text(text: &str) -> Result<String, &'static str> {
    match text.trim() {
        "" => Err("it is empty"),
        text => Ok(text.to_owned()),
    }
}

fn trace(context: &Context, all: bool) -> Result<ExitCode, Stop> {
    let (product, args) = (repos::product(&context.cwd, None)?, context.args);
    let settings = args.settings();
    let tracing = Tracing {
        product: &product,
        settings: &settings,
        all,
    };
    let options = execute::Options {
        jobs: args.jobs,
        tail_lines: LAST_LINES,
        ..execute::Options::default()
    };
    let output = args.output();
    let summary = tracing.run(&Executor::new(options, &output, &[]))?;
    answers::show_trace_failures(&summary, context.console);
    context.answer(&summary);
    Ok(match Interrupts::signal() {
        Some(signal) => Exit::Signal(signal).into(),
        None if summary.has_fault() => Exit::Failed.into(),
        None => ExitCode::SUCCESS,
    })
}
