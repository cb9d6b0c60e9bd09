//! `--fix-tasks`: a folder of tasks for whoever mends the failures. No file in it is ever overwritten.

use std::path::{Path, PathBuf};

use crate::base::error::InputError;
use crate::base::files;
use crate::model::note::Note;
use crate::report::digest::Digest;
use crate::report::fix_task::{self, Task};
use crate::report::terminal::console::Console;

const BASELINE_FILE: &str = "baseline-failures.md";

/// Returns the tasks' files. Their numbers go on from the highest one in `dir`.
pub fn write(
    dir: &Path,
    digest: &Digest,
    phase: Option<&str>,
    console: Console,
) -> Result<Vec<PathBuf>, InputError> {
    let taken = files::entries(dir)
        .iter()
        .filter_map(|file| number_of(file))
        .max();
    let mut number = taken.map_or(0, u64::from);
    let mut written = Vec::new();
    for task in Task::all(digest) {
        // Another call may take a number at the same time.
        written.push(loop {
            number += 1;
            let path = dir.join(format!("task-{number:02}.md"));
            if files::write_new(&path, task.render(number, phase).as_bytes())? {
                break path;
            }
        });
    }
    let path = dir.join(BASELINE_FILE);
    if let Some(list) = fix_task::baseline_failures(digest)
        && !files::write_new(&path, list.as_bytes())?
    {
        console.note(&Note::new(format!(
            "{} exists, and is left as it is.",
            path.display()
        )));
    }
    Ok(written)
}

/// Whether [`write`] gives files this name.
pub fn is_own(file: &Path) -> bool {
    file.ends_with(BASELINE_FILE) || number_of(file).is_some()
}

fn number_of(file: &Path) -> Option<u32> {
    let name = file.file_name()?.to_str()?;
    name.strip_prefix("task-")?
        .strip_suffix(".md")?
        .parse()
        .ok()
}
