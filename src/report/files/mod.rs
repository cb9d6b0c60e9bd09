//! The result files that options ask for.

pub mod fix_tasks;
mod overwriting;

use std::cell::LazyCell;
use std::env;
use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::tail::TailStyle;
use crate::base::error::InputError;
use crate::base::{files, text};
use crate::model::note::Note;
use crate::report::digest::Digest;
use crate::report::json::{self, Detail};
use crate::report::terminal::console::Console;
use crate::report::{github, html, junit, markdown};
use crate::workflows::merge;
use crate::workflows::verdict::{CallResult, Stop, StopKind};

/// GitHub drops a step's whole summary if it is larger.
const SUMMARY_BYTES: usize = 1024 * 1024;

#[derive(Default)]
pub struct ResultFiles {
    pub json: Option<PathBuf>,
    pub junit: Option<PathBuf>,
    pub html: Option<PathBuf>,
    pub markdown: Vec<PathBuf>,
    /// Annotations, and the step summary.
    pub github: bool,
    /// The folder for fix tasks.
    pub fix_tasks: Option<PathBuf>,
    /// The state file's phase, which fix tasks name.
    pub phase: Option<String>,
    /// What the call reads, and no output may replace.
    pub inputs: Vec<PathBuf>,
    pub tail: TailStyle,
}

type Render = fn(&Digest) -> String;

impl ResultFiles {
    pub fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        (self.json.iter()).chain(self.documents().map(|(path, _)| path))
    }

    /// Before anything runs: refuses a file that must stay, and takes an earlier call's result out of the others, since
    /// a call that is killed writes nothing.
    pub fn claim(&self) -> Result<(), Stop> {
        overwriting::check(self)?;
        let cause = "The call has not finished: it is still running, or it was killed.";
        let unfinished = CallResult::stopped(Stop::new(StopKind::Unfinished, cause));
        let digest = Digest::new(&unfinished, self.tail);
        // A file that cannot be written is reported at the end, with the result.
        for (path, render) in self.documents().filter(|(path, _)| path.is_file()) {
            let _ = files::write_whole(path, render(&digest).as_bytes());
        }
        if let Some(path) = self.json.as_ref().filter(|path| path.is_file()) {
            let _ = self.write_json(path, &unfinished);
        }
        Ok(())
    }

    /// Writes each of them. One that cannot be written becomes a warning in `result`.
    pub fn write(&self, result: &mut CallResult, console: Console) {
        let digest = LazyCell::new(|| Digest::new(result, self.tail));
        let written = (self.documents())
            .filter(|(path, _)| overwriting::may_write(self, path))
            .map(|(path, render)| files::write_whole(path, render(&digest).as_bytes()));
        let mut errors: Vec<InputError> = written.filter_map(Result::err).collect();
        if self.github {
            errors.extend(tell_github(&digest, console).err());
        }
        // After a signal, a failure that would have been excused may lack its verdict.
        if let (Some(dir), None) = (&self.fix_tasks, result.signal) {
            match fix_tasks::write(dir, &digest, self.phase.as_deref(), console) {
                Ok(tasks) if tasks.is_empty() => {}
                Ok(tasks) => {
                    let count = text::count(tasks.len(), "fix task");
                    console.note(&Note::new(format!("Wrote {count} to {}.", dir.display())));
                }
                Err(error) => errors.push(error),
            }
        }
        drop(digest);
        for error in errors {
            fail(&error, result, console);
        }
        // Last, because it holds the exit code, which the other files can change.
        if let Some(path) = self
            .json
            .as_ref()
            .filter(|path| overwriting::may_write(self, path))
            && let Err(error) = self.write_json(path, result)
        {
            fail(&error, result, console);
        }
    }

    /// What the fixer of `regress loop` reads: fix tasks in the folder `tasks`, and the file `json`.
    pub fn write_for_fixer(
        &self,
        result: &CallResult,
        tasks: &Path,
        json: &Path,
        console: Console,
    ) -> Result<(), InputError> {
        let digest = Digest::new(result, self.tail);
        fix_tasks::write(tasks, &digest, self.phase.as_deref(), console)?;
        self.write_json(json, result)
    }

    /// One that holds a shard's result, which `regress merge --json shard-*.json` must not cost it.
    pub fn of_shard(&self) -> Option<&PathBuf> {
        self.paths().find(|path| merge::is_of_shard(path))
    }

    fn write_json(&self, path: &Path, result: &CallResult) -> Result<(), InputError> {
        let content = json::render(result, self.tail, Detail::EveryTest);
        files::write_whole(path, content.as_bytes())
    }

    /// Those that are written from a [`Digest`].
    fn documents(&self) -> impl Iterator<Item = (&PathBuf, Render)> {
        let all: [(&[PathBuf], Render); 3] = [
            (self.junit.as_slice(), junit::render),
            (self.html.as_slice(), html::render),
            (&self.markdown, markdown::render),
        ];
        (all.into_iter()).flat_map(|(paths, render)| paths.iter().map(move |path| (path, render)))
    }
}

fn fail(error: &InputError, result: &mut CallResult, console: Console) {
    let warning = Note::warning(error.to_string());
    console.note(&warning);
    result.notes.push(warning);
    result.file_failed = true;
}

fn tell_github(digest: &Digest, console: Console) -> Result<(), InputError> {
    let path_in = |name| {
        env::var_os(name)
            .filter(|value| !value.is_empty())
            .map(PathBuf::from)
    };
    let workspace = path_in("GITHUB_WORKSPACE").and_then(|path| path.canonicalize().ok());
    console.err(&github::annotations(digest, workspace.as_deref()));
    let Some(path) = path_in("GITHUB_STEP_SUMMARY") else {
        console.note(&Note::new(
            "GITHUB_STEP_SUMMARY is not set, so there is no step summary.",
        ));
        return Ok(());
    };
    append_summary(&path, digest).map_err(|error| {
        InputError::new(
            &path,
            format!("cannot be written: {error}"),
            "Check GITHUB_STEP_SUMMARY, or use --markdown.",
        )
    })
}

/// Adds to what the step's other commands wrote, whole or not at all.
fn append_summary(path: &Path, digest: &Digest) -> io::Result<()> {
    if fs::metadata(path).is_ok_and(|existing| !existing.is_file()) {
        return Err(io::Error::other("it is not a regular file"));
    }
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    let mut file = OpenOptions::new().create(true).append(true).open(path)?;
    let length = file.metadata()?.len();
    let gap = if length == 0 { "" } else { "\n\n" };
    let room =
        usize::try_from(length).map_or(0, |used| (SUMMARY_BYTES - gap.len()).saturating_sub(used));
    let summary = markdown::within(digest, room)
        .ok_or_else(|| io::Error::other("it already holds the 1 MiB that GitHub allows"))?;
    file.write_all(format!("{gap}{summary}").as_bytes())
        .or_else(|error| file.set_len(length).and(Err(error)))
}
