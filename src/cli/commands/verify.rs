//! `regress verify`.

use std::path::Path;

use crate::base::git::loose::LooseCommits;
use crate::cli::session::Session;
use crate::workflows::verdict::{CallResult, Stop};
use crate::workflows::verify::{self, Questions, Staged};

/// The options of a plain call that it takes, by their IDs.
pub const OPTIONS: &str = "base checks no_e2e strict allow dry_run command deadline stream log_dir retry reports \
    require_env json junit html markdown task_path github fix_tasks";

pub fn run(session: &mut Session, cwd: &Path, is_staged: bool) -> Result<CallResult, Stop> {
    let commits = LooseCommits::new()?;
    let staged = is_staged.then(|| Staged::read(cwd, &commits)).transpose()?;
    // What `--changed` knows, it knows of the working tree.
    session.runs_all = staged.as_ref().is_some_and(|it| !it.is_working_tree());
    verify::run(
        session.plan(cwd)?,
        &commits,
        staged.as_ref(),
        Questions::All,
    )
}
