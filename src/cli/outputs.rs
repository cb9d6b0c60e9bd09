//! The result files that options ask for.

use std::env;
use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::args::Args;
use super::{fix_tasks, overwriting};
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

/// Before anything runs: refuses a file that must stay, and takes an earlier call's result out of the others, since
/// a call that is killed writes nothing.
pub fn claim(args: &Args) -> Result<(), Stop> {
    if args.dry_run {
        return Ok(());
    }
    overwriting::check(args)?;
    let cause = "The call has not finished: it is still running, or it was killed.";
    let unfinished = CallResult::stopped(Stop::new(StopKind::Unfinished, cause));
    let digest = Digest::new(&unfinished, args.tail_style());
    // A file that cannot be written is reported at the end, with the result.
    for (path, render) in documents(args).filter(|(path, _)| path.is_file()) {
        let _ = files::write_whole(&path, render(&digest).as_bytes());
    }
    if let Some(path) = args.analysis.json.as_ref().filter(|path| path.is_file()) {
        let content = json::render(&unfinished, args.tail_style(), Detail::EveryTest);
        let _ = files::write_whole(path, content.as_bytes());
    }
    Ok(())
}

/// Writes each requested file. One that cannot be written becomes a warning in `result`.
pub fn write(args: &Args, phase: Option<&str>, result: &mut CallResult, console: Console) {
    if args.dry_run || !args.shows_analysis() {
        return;
    }
    let digest = Digest::new(result, args.tail_style());
    let mut errors = write_for_readers(args, &digest, console);
    // After a signal, a failure that would have been excused may lack its verdict.
    if let (Some(dir), None) = (&args.triage.fix_tasks, result.signal) {
        match fix_tasks::write(dir, &digest, phase, console) {
            Ok(tasks) if tasks.is_empty() => {}
            Ok(tasks) => {
                let count = text::count(tasks.len(), "fix task");
                console.note(&Note::new(format!("Wrote {count} to {}.", dir.display())));
            }
            Err(error) => errors.push(error),
        }
    }
    for error in errors {
        fail(&error, result, console);
    }
    // Last, because it holds the exit code, which the other files can change.
    if let Some(path) = &args.analysis.json
        && overwriting::may_write(args, path)
    {
        let content = json::render(result, args.tail_style(), Detail::EveryTest);
        if let Err(error) = files::write_whole(path, content.as_bytes()) {
            fail(&error, result, console);
        }
    }
}

/// An output file that holds a shard's result, which `regress merge --json shard-*.json` must not cost it.
pub fn of_shard(args: &Args) -> Option<PathBuf> {
    (args.output_files().into_iter()).find(|path| merge::is_of_shard(path))
}

fn fail(error: &InputError, result: &mut CallResult, console: Console) {
    let warning = Note::warning(error.to_string());
    console.note(&warning);
    result.notes.push(warning);
    result.file_failed = true;
}

type Render = fn(&Digest) -> String;

/// The requested files that are written from a [`Digest`].
fn documents(args: &Args) -> impl Iterator<Item = (PathBuf, Render)> {
    let asked = &args.analysis;
    let all: [(_, Render); 4] = [
        (asked.junit.clone(), junit::render),
        (asked.html.clone(), html::render),
        (asked.markdown.clone(), markdown::render),
        (args.task_file(), markdown::render),
    ];
    (all.into_iter()).filter_map(|(path, render)| Some((path?, render)))
}

fn write_for_readers(args: &Args, digest: &Digest, console: Console) -> Vec<InputError> {
    let written = documents(args)
        .filter(|(path, _)| overwriting::may_write(args, path))
        .map(|(path, render)| files::write_whole(&path, render(digest).as_bytes()));
    let mut errors: Vec<InputError> = written.filter_map(Result::err).collect();
    if args.analysis.github {
        errors.extend(tell_github(digest, console).err());
    }
    errors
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
