//! `regress hook`.

use std::ffi::OsString;
use std::io::{self, IsTerminal};
use std::panic::{self, AssertUnwindSafe};
use std::path::Path;
use std::process::ExitCode;
use std::time::Duration;

use super::Context;
use crate::base::files;
use crate::base::git::loose::LooseCommits;
use crate::base::platform::Interrupts;
use crate::cli::args::Args;
use crate::cli::session::{self, Session};
use crate::report::{self, clean};
use crate::workflows::hook::{self, Agent, Event, Host, Judged, Reply};
use crate::workflows::verdict::{Stop, StopKind};
use crate::workflows::verify::{self, AgentWork, Questions};

#[derive(Debug, clap::Subcommand)]
pub enum HookCommand {
    /// Read a coding agent's event on stdin, and block its stop while `verify` fails
    Run,
    /// Add the hook to this repo, and the skill where the agent has skills
    Install {
        /// Who is to call the hook
        host: Host,
    },
    /// Take back what `hook install` added
    Uninstall {
        /// Who calls the hook
        host: Host,
    },
}

impl HookCommand {
    pub fn run(&self, context: &Context) -> Result<ExitCode, Stop> {
        Ok(match *self {
            Self::Install { host } => context.answer(&hook::install(&context.cwd, host)?),
            Self::Uninstall { host } => context.answer(&hook::uninstall(&context.cwd, host)?),
            Self::Run if io::stdin().is_terminal() => {
                let cause =
                    "`hook run` reads an agent's event on stdin. Type `regress verify` yourself.";
                return Err(Stop::new(StopKind::Usage, cause));
            }
            Self::Run => {
                let (agent, mut reply) = reply();
                match &mut reply {
                    Reply::Block(faults) => *faults = report::hook::reason(faults),
                    // Not every agent shows a message from its answer.
                    Reply::Tell(text) => text.lines().for_each(|it| context.console.say(it)),
                    Reply::Silence | Reply::PassOn(_) => {}
                }
                context.print(&clean::json_line(&reply.json(agent)))
            }
        })
    }
}

fn reply() -> (Agent, Reply) {
    let bytes = files::read_bounded(io::stdin(), Path::new("<stdin>"), 8 * files::TEXT_LIMIT);
    match bytes
        .map_err(|it| it.to_string())
        .and_then(|it| Event::parse(&it))
    {
        Ok(event) => {
            let verify = |commits: &LooseCommits, limit, work: &AgentWork| {
                verify_within(&event.cwd, commits, limit, work)
            };
            let reply = panic::catch_unwind(AssertUnwindSafe(|| hook::answer(&event, &verify)));
            (
                event.agent,
                reply.unwrap_or_else(|_| Reply::not_verified("`regress` has crashed.")),
            )
        }
        Err(why) => (
            Agent::Claude,
            Reply::not_verified(&format!("The hook's input is no event: {why}.")),
        ),
    }
}

fn verify_within(
    cwd: &Path,
    commits: &LooseCommits,
    limit: Duration,
    work: &AgentWork,
) -> Result<Judged, Stop> {
    let deadline = format!("--deadline={}ms", limit.as_millis().max(1));
    let words = ["regress", "verify", "--quiet", &deadline, "-C"].map(OsString::from);
    let args = Args::read(&[&words[..], &[cwd.into()]].concat())
        .map_err(|error| Stop::new(StopKind::Usage, &error.to_string()))?;
    let _ = Interrupts::catch();
    let (cwd, output) = (session::enter(&args)?, args.output());
    let call = Session::new(&args, &output).plan(&cwd)?;
    Ok(report::hook::judged(&verify::run(
        call,
        commits,
        None,
        Questions::Blocking(work),
    )?))
}
