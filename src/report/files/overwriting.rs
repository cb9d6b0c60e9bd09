//! Which existing files an output option may replace.

use std::fs::File;
use std::io::Read;
use std::path::{self, Path, PathBuf};

use super::ResultFiles;
use crate::base::{files, git};
use crate::project::{config, strategy};
use crate::report::{html, json, junit, markdown};
use crate::usecases::testmap;
use crate::workflows::verdict::{Stop, StopKind};

/// A result of `regress` gives itself away within this many bytes.
const OPENING_BYTES: u64 = 1024;

/// The files that steer every call in a repo, committed or not.
const PROJECT_INPUTS: [&str; 3] = [config::FILE_NAME, strategy::PATH, testmap::PATH];

/// The stop for the first output file that must stay as it is.
pub fn check(asked: &ResultFiles) -> Result<(), Stop> {
    let refused = |path: &PathBuf| Some((path.clone(), refusal(asked, path)?));
    let Some((path, why)) = asked.paths().find_map(refused) else {
        return Ok(());
    };
    let cause = format!("{} {why}. Name another output file.", path.display());
    Err(Stop::new(StopKind::Usage, &cause))
}

pub fn may_write(asked: &ResultFiles, path: &Path) -> bool {
    refusal(asked, path).is_none()
}

fn refusal(asked: &ResultFiles, path: &Path) -> Option<&'static str> {
    let real = real(path);
    if asked.paths().filter(|it| self::real(it) == real).count() > 1 {
        return Some("is named for two outputs");
    }
    if asked.inputs.iter().any(|input| self::real(input) == real)
        || PROJECT_INPUTS.iter().any(|it| real.ends_with(it))
    {
        return Some("is an input of this call, and would be overwritten");
    }
    (path.is_file() && !is_result(path) && is_tracked(&real))
        .then_some("is tracked by git, is no result of `regress`, and would be overwritten")
}

fn real(path: &Path) -> PathBuf {
    files::real_path(&path::absolute(path).unwrap_or_else(|_| path.to_owned()))
}

/// An empty file has nothing to lose either.
fn is_result(path: &Path) -> bool {
    let mut opening = Vec::new();
    let read = File::open(path).and_then(|file| file.take(OPENING_BYTES).read_to_end(&mut opening));
    let opening = String::from_utf8_lossy(&opening);
    let marks = [json::is_own, junit::is_own, html::is_own, markdown::is_own];
    read.is_ok() && (opening.is_empty() || marks.iter().any(|is_own| is_own(&opening)))
}

fn is_tracked(file: &Path) -> bool {
    let Some(root) = file.parent().and_then(git::top_level) else {
        return false;
    };
    let pattern = format!(":(literal){}", files::relative(file, root).display());
    git::listing::tracked(root, &[&pattern]).is_ok_and(|found| !found.is_empty())
}
