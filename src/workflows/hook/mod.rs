//! `regress hook`: holds a coding agent to `verify`.
//!
//! `protocol` reads an `agent`'s event and writes the answer. `session` remembers the agent's `start` and its stops,
//! and `ruling` decides what a result means for it. `install` adds the hook to an agent's `settings`, by way of
//! `json_edit`, and `pre_commit` adds it to git's.

mod agent;
mod install;
mod json_edit;
mod pre_commit;
mod protocol;
mod ruling;
mod session;
mod settings;
mod start;

use std::path::{Path, PathBuf};
use std::time::Duration;

pub use self::agent::{Agent, Host};
pub use self::install::{Installation, install, uninstall};
pub use self::protocol::{Event, Moment, Reply};
pub use self::ruling::Ruling;
use self::session::{Ending, Session, TreeNote};
#[cfg(any(test, fuzzing))]
pub use self::settings::{with_hook, without_hook};
use super::verdict::{Stop, StopKind};
use super::verify::AgentWork;
use super::{guard, repos};
use crate::base::files;
use crate::base::git::base;
use crate::base::git::loose::LooseCommits;
use crate::project::Repo;
use crate::source::change::Change;

/// So many stops in a row may be blocked.
const MOST_BLOCKS: u32 = 3;
/// So that a reason fits into its 2 KiB.
const LONGEST_CAUSE: usize = 1500;

/// What `verify` has found, in words.
pub struct Judged {
    pub ruling: Ruling,
    /// What is wrong, and how to mend it.
    pub faults: String,
    /// The verdict, in one line.
    pub summary: String,
    /// The waivers and changed expectations.
    pub concessions: Vec<String>,
    /// Those with a test that newly fails; absolute.
    pub failed_files: Vec<PathBuf>,
}

/// Runs `verify` within this time.
pub type Verify<'a> = &'a dyn Fn(&LooseCommits, Duration, &AgentWork) -> Result<Judged, Stop>;

pub fn answer(event: &Event, verify: Verify) -> Reply {
    // An agent may well be started outside any project.
    let repos = repos::every(&event.cwd).unwrap_or_default();
    let repos = Vec::from_iter(
        repos
            .into_iter()
            .filter(|it| crate::base::git::is_repo(&it.root)),
    );
    if repos.is_empty() || event.moment == Moment::Other {
        return Reply::Silence;
    }
    let mut session = Session::open(&event.session, &repos);
    let mut judged_tree = None;
    let replied = match event.moment {
        Moment::Start => session.note_start(&repos).map(|()| Reply::Silence),
        _ => TreeNote::identify(&repos).and_then(|tree| {
            let limit = || settings::time_limit(event.agent, &repos[0].root);
            let is_repeat = session.has_passed_on(&tree);
            judged_tree = Some(tree.clone());
            match is_repeat {
                true => Ok(Reply::Silence),
                false => at_stop(event, &mut session, tree, &limit, verify),
            }
        }),
    };
    let reply = replied.unwrap_or_else(|stop| match event.moment {
        Moment::Start => Reply::Tell(format!(
            "regress cannot note the start of the session. {}",
            stop.message
        )),
        _ => Reply::not_verified(&stop.message),
    });
    match event.agent == Agent::Cursor && event.moment == Moment::Stop {
        true => for_cursor(reply, event, &mut session, judged_tree.unwrap_or_default()),
        false => reply,
    }
}

/// Cursor shows no message of a stop hook, so the agent has to pass it on. The stop after that gets no second one.
fn for_cursor(reply: Reply, event: &Event, session: &mut Session, tree: String) -> Reply {
    if matches!(reply, Reply::Block(_)) {
        return reply;
    }
    let has_just_told = session.end_passing_on();
    let is_first = matches!(event.blocks, 0 | MOST_BLOCKS);
    match reply {
        Reply::Tell(text) if !has_just_told && (session.pass_on(tree) || is_first) => {
            Reply::PassOn(text)
        }
        reply => reply,
    }
}

fn at_stop(
    event: &Event,
    session: &mut Session,
    tree: String,
    limit: &dyn Fn() -> Duration,
    verify: Verify,
) -> Result<Reply, Stop> {
    match session.ending_of(&tree) {
        Some(Ending::Passed) => {
            session.end_blocks();
            return Ok(Reply::Silence);
        }
        Some(Ending::GivenUp(text)) => return Ok(Reply::Tell(text)),
        None => {}
    }
    let commits = LooseCommits::new()?;
    session.pin_start(&commits)?;
    // The suites must be ended and the answer written before the agent gives up on the hook.
    let judged = verify(&commits, limit().mul_f32(0.85), session.work());
    let judged = judged.or_else(|stop| for_broken_file(stop, &event.cwd))?;
    let concessions = judged.concessions.iter().map(|it| format!("\n- {it}"));
    let concessions = String::from_iter(concessions);
    let not_verified = |why: &str| {
        let summary = &judged.summary;
        protocol::unverified(&format!("{why}{summary}\n{}{concessions}", judged.faults))
    };
    Ok(match judged.ruling {
        Ruling::Pass => {
            session.end(tree, Ending::Passed);
            match concessions.is_empty() {
                true => Reply::Silence,
                false => Reply::Tell(format!(
                    "regress: the change is verified, but review these:{concessions}"
                )),
            }
        }
        Ruling::Undecided => {
            session.end_blocks();
            Reply::Tell(not_verified(""))
        }
        Ruling::Block => match session
            .count_block(&judged.failed_files)
            .unwrap_or(event.blocks)
        {
            ..MOST_BLOCKS => Reply::Block(judged.faults),
            _ => {
                let text = not_verified("The agent has not mended it. ");
                session.end(tree, Ending::GivenUp(text.clone()));
                Reply::Tell(text)
            }
        },
    })
}

/// A manifest that the change has made unreadable is the agent's to mend.
fn for_broken_file(stop: Stop, cwd: &Path) -> Result<Judged, Stop> {
    let is_named = |repo: &Repo| {
        let base = base::find(&repo.name, &repo.root, Some(base::USUAL)).ok();
        let change = base.and_then(|it| Change::since(&repo.root, &it).ok());
        let mut files = change.iter().flatten();
        files.any(|it| guard::is_config(it) && stop.message.contains(&*files::name_of(it)))
    };
    if stop.kind != StopKind::InvalidInput || !repos::every(cwd)?.iter().any(is_named) {
        return Err(stop);
    }
    let cause = &stop.message[..stop.message.floor_char_boundary(LONGEST_CAUSE)];
    Ok(Judged {
        ruling: Ruling::Block,
        faults: format!("  {cause}\n"),
        summary: "Nothing was run.".to_owned(),
        concessions: Vec::new(),
        failed_files: Vec::new(),
    })
}
