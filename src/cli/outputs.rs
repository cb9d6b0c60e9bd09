//! The result files that options ask for.

use std::env;
use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::args::Args;
use super::fix_tasks;
use crate::error::InputError;
use crate::plan::Note;
use crate::render::digest::Digest;
use crate::render::json::{self, Detail};
use crate::render::{github, html, junit, markdown};
use crate::terminal::console::Console;
use crate::verdict::CallResult;
use crate::{files, merge, text};

pub const TASK_FILE: &str = "verification/test-suite-results.md";

/// GitHub drops a step's whole summary if it is larger.
const SUMMARY_BYTES: usize = 1024 * 1024;

/// Writes each requested file. One that cannot be written becomes a warning in `result`.
pub fn write(args: &Args, phase: Option<&str>, result: &mut CallResult, console: Console) {
    if args.dry_run || !args.wants_analysis() {
        return;
    }
    let digest = Digest::new(result, args.tail);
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
    if let Some(path) = &args.analysis.json {
        let content = json::render(result, args.tail, Detail::EveryTest);
        if let Err(error) = files::write_whole(path, content.as_bytes()) {
            fail(&error, result, console);
        }
    }
}

/// An output file that holds a shard's result, which `regress merge --json shard-*.json` must not cost it.
pub fn of_shard(args: &Args) -> Option<&PathBuf> {
    let asked = &args.analysis;
    let outputs = [&asked.json, &asked.junit, &asked.html, &asked.markdown];
    (outputs.into_iter().flatten()).find(|path| merge::is_of_shard(path))
}

fn fail(error: &InputError, result: &mut CallResult, console: Console) {
    let warning = Note::warning(error.to_string());
    console.note(&warning);
    result.notes.push(warning);
    result.file_failed = true;
}

fn write_for_readers(args: &Args, digest: &Digest, console: Console) -> Vec<InputError> {
    let asked = &args.analysis;
    let task_file = asked.task_path.as_ref().map(|dir| dir.join(TASK_FILE));
    let write = |path: &Option<PathBuf>, render: fn(&Digest) -> String| {
        files::write_whole(path.as_ref()?, render(digest).as_bytes()).err()
    };
    let errors = [
        write(&asked.junit, junit::render),
        write(&asked.html, html::render),
        write(&asked.markdown, markdown::render),
        write(&task_file, markdown::render),
        asked
            .github
            .then(|| tell_github(digest, console).err())
            .flatten(),
    ];
    errors.into_iter().flatten().collect()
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
