//! Has `go test` cover the packages with wanted lines, and reads its profile.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::{fs, process};

use itertools::Itertools;

use super::{BlindSpot, FOLDER, MeasuredFile, QUESTION, UNSEEN, WantedFile};
use crate::base::git;
use crate::runners::ShimCall;
use crate::source::parts::Point;

/// The answer of a call that must not be measured.
const DISPLACED: &str = "lost";

pub struct CoverProfile {
    /// For `go test`.
    pub options: [OsString; 2],
    profile: PathBuf,
    answer: PathBuf,
    /// Each import path with its folder.
    packages: Vec<(String, String)>,
}

impl CoverProfile {
    /// For a `go test` in `dir`, if lines are wanted of it. With `has_own`, the command asks for coverage itself.
    pub fn begin(go: &ShimCall, dir: &Path, has_own: bool) -> Option<Self> {
        let question = fs::read(go.path(QUESTION)).ok()?;
        let wanted: Vec<(PathBuf, Vec<u32>)> = serde_json::from_slice(&question).ok()?;
        let files = wanted.iter().map(|(file, _)| file);
        let files = files.filter(|it| it.extension().is_some_and(|it| it == "go"));
        let folders = BTreeSet::from_iter(files.filter_map(|it| it.parent()));
        folders.first()?;
        let answer = go.path(FOLDER).join(format!("go.{}", process::id()));
        if has_own || asks_for_cover_mode(dir) {
            return fs::write(answer, DISPLACED).ok().and(None);
        }
        let ask = |arguments: &[&str], more: &BTreeSet<&Path>| {
            let mut command = go.command();
            command.current_dir(dir).args(arguments).args(more);
            let output = command.stderr(Stdio::null()).output().ok()?;
            (output.status.success()).then(|| String::from_utf8_lossy(&output.stdout).into_owned())
        };
        // Some toolchains lack it, and then fail each covered package that has no tests.
        ask(&["tool", "-n", "covdata"], &BTreeSet::new())?;
        let format = "{{if .Module}}{{.ImportPath}} {{.Dir}}{{end}}";
        let listed = ask(&["list", "-e", "-f", format], &folders)?;
        let pairs = listed.lines().filter_map(|it| it.split_once(' '));
        let packages = Vec::from_iter(pairs.map(|(path, dir)| (path.to_owned(), dir.to_owned())));
        packages.first()?;
        if tests_build_programs(dir) {
            fs::write(go.path(FOLDER).join(format!("{UNSEEN}go.")), "").ok()?;
        }
        let profile = go.path(&format!("go-cover.{}", process::id()));
        let mut option = OsString::from("-coverprofile=");
        option.push(&profile);
        let covered = packages.iter().map(|(path, _)| path).join(",");
        Some(Self {
            options: [format!("-coverpkg={covered}").into(), option],
            profile,
            answer,
            packages,
        })
    }

    /// Leaves the profile as the answer, with folders in place of import paths.
    pub fn end(self) {
        let Ok(profile) = fs::read_to_string(&self.profile) else {
            return;
        };
        let placed = |line: &str| {
            let (package, rest) = line.rsplit_once('/')?;
            let (_, folder) = self.packages.iter().find(|(path, _)| path == package)?;
            Some(format!("{folder}/{rest}"))
        };
        let _ = fs::write(&self.answer, profile.lines().filter_map(placed).join("\n"));
    }
}

/// Such a test behaves differently under coverage.
fn asks_for_cover_mode(dir: &Path) -> bool {
    let holding = |root| git::listing::files_holding(root, &["testing.CoverMode()"]).ok();
    let found = git::top_level(dir).and_then(holding);
    found.is_some_and(|files| files.iter().any(|it| !it.starts_with("vendor")))
}

/// Whether a test below `dir` has the `go` tool make a program.
fn tests_build_programs(dir: &Path) -> bool {
    let calls = ["build", "install", "run"].map(|verb| format!(r#""go", "{verb}""#));
    let holders = git::listing::files_holding(dir, &calls).unwrap_or_default();
    (holders.iter()).any(|it| it.to_string_lossy().ends_with("_test.go"))
}

/// `source` is the absolute path of `file`.
pub(super) fn read(answers: &[String], source: &Path, file: &WantedFile) -> MeasuredFile {
    if answers.is_empty() {
        return file.unseen(BlindSpot::Runner);
    }
    let start = format!("{}:", source.display());
    let lines = answers.iter().flat_map(|it| it.lines());
    let blocks = Vec::from_iter(lines.filter_map(|it| block(it.strip_prefix(&start)?)));
    let measured = file.measured(|statement| {
        let around =
            (blocks.iter()).filter(|(from, to, _)| (*from..*to).contains(&statement.start));
        // Each test binary lists a block once, and the one that starts last is the innermost.
        let innermost = around.map(|(from, _, has_run)| (from, *has_run)).max();
        (innermost.map(|(_, has_run)| has_run)).or(blocks.is_empty().then_some(false))
    });
    let is_displaced = answers.iter().any(|it| it == DISPLACED);
    measured.doubted(is_displaced.then_some(BlindSpot::OtherTool))
}

/// Reads `3.20,5.2 1 0`: its start, its end, and whether it ran.
fn block(text: &str) -> Option<(Point, Point, bool)> {
    let numbers = text.split(['.', ',', ' ']).map(|it| it.parse::<u64>().ok());
    let [line, column, end_line, end_column, _, count] = numbers.collect_array()?;
    let from_zero = |number: Option<u64>| u32::try_from(number?.checked_sub(1)?).ok();
    Some((
        (from_zero(line)?, from_zero(column)?),
        (from_zero(end_line)?, from_zero(end_column)?),
        count? > 0,
    ))
}
