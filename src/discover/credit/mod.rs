//! The test files that a command may be trusted to run.
//!
//! A [`Reach`](super::reach::Reach) is generous, which does for comparing commands. Here a file too many is a
//! test that nothing runs, so settings, project borders and the text of unknown programs count too.

mod borders;
mod javascript;
mod unknown;

use std::collections::BTreeSet;
use std::path::Path;

pub use unknown::own_file;

use super::inventory::TestFile;
use super::reach;
use crate::base::glob::Glob;
use crate::base::words::{lists, name_parts};
use crate::project::manifest::pytest;
use crate::runners::{PathPattern, RunnerCall};
use crate::source::language::Language;

/// Where builds put what they make.
pub const OUTPUT_FOLDERS: &str = "dist build lib out";

/// Indices into `files`.
pub fn of(calls: &[RunnerCall], files: &[TestFile]) -> BTreeSet<usize> {
    let each = calls.iter().flat_map(|call| match call.runner {
        Some(runner) => of_runner(call, runner.profile().name(), files),
        None => unknown::credit(call, files),
    });
    each.collect()
}

fn of_runner(call: &RunnerCall, runner: &str, files: &[TestFile]) -> Vec<usize> {
    let dir = &call.command.scope.dir;
    let patterns: Vec<PathPattern> = call.roots().into_iter().map(PathPattern::new).collect();
    let in_language = || {
        let all = files.iter().enumerate();
        all.filter(|(_, file)| call.language == Some(file.language))
    };
    let selected: Vec<(usize, &TestFile)> = in_language()
        .filter(|(_, file)| patterns.iter().any(|pattern| pattern.matches(&file.path)))
        .collect();
    if selected.is_empty() && runs_compiled_tests(call) {
        let own = in_language().filter(|(_, file)| {
            file.path.starts_with(dir) && borders::nested_project(call, file).is_none()
        });
        return own.map(|(index, _)| index).collect();
    }
    let settings = javascript::Settings::of(call, runner);
    let ignored = ignored_by_pytest(call, runner);
    let mut borders = borders::Borders::new(call, runner);
    let is_taken = |(_, file): &(usize, &TestFile)| {
        let is_chosen = match &settings {
            Some(settings) => settings.take(file),
            None if call.is_end_to_end() && is_written_for(call, file) => true,
            None => reach::is_within_bounds(call, file) && is_of_its_kind(call, runner, file),
        };
        is_chosen
            && !file.path.ancestors().any(|path| ignored.is_match(path))
            && borders.admit(file)
    };
    (selected.into_iter().filter(is_taken))
        .map(|(index, _)| index)
        .collect()
}

/// Whether its paths are what a build makes of the test files.
fn runs_compiled_tests(call: &RunnerCall) -> bool {
    call.selection.paths.iter().any(|path| {
        let inside = path.strip_prefix(&call.command.scope.dir).unwrap_or(path);
        let first = inside.iter().next().unwrap_or_default();
        !call.command.scope.path(first).exists()
            || (name_parts(&first.to_string_lossy()).iter()).any(|part| lists(OUTPUT_FOLDERS, part))
    })
}

fn is_written_for(call: &RunnerCall, file: &TestFile) -> bool {
    let text = crate::base::files::text_or_empty(&file.path);
    let mut imports = call.runner.iter().flat_map(|it| it.profile().imports);
    imports.any(|import| text.contains(import))
}

fn is_of_its_kind(call: &RunnerCall, runner: &str, file: &TestFile) -> bool {
    let is_spec = file.path.to_string_lossy().ends_with("_spec.rb");
    match file.language {
        Language::Ruby if runner == "rspec" => is_spec,
        Language::Ruby if call.command.program() == "rails" => !is_spec,
        Language::Go => file.build_tags().iter().all(|tag| {
            let mut words = call.command.words.iter();
            words.any(|word| word.text.split([',', ' ', '=']).any(|given| given == tag))
        }),
        _ => true,
    }
}

/// The files and folders that pytest is told to pass by.
fn ignored_by_pytest(call: &RunnerCall, runner: &str) -> Glob {
    let dir = &call.command.scope.dir;
    let mut words: Vec<String> = Vec::new();
    let mut patterns = Vec::new();
    if runner == "pytest" {
        words.extend(call.command.words.iter().map(|word| word.text.clone()));
        for (key, value) in pytest::settings(dir).unwrap_or_default() {
            let values = value.split_whitespace();
            let values = values.map(|value| value.trim_matches(['\'', '"']).to_owned());
            match key.as_str() {
                "addopts" => words.extend(values),
                "norecursedirs" => patterns.extend(values.map(|name| format!("**/{name}"))),
                _ => {}
            }
        }
    }
    let words: Vec<&str> = words.iter().flat_map(|word| word.split('=')).collect();
    for pair in words.windows(2) {
        match pair[0] {
            "--ignore" => patterns.push(pair[1].to_owned()),
            "--ignore-glob" => patterns.push(format!("**/{}", pair[1])),
            _ => {}
        }
    }
    // A folder that it is pointed at is entered all the same.
    patterns.retain(|pattern| {
        let name = pattern.trim_start_matches("**/");
        !(call.selection.paths.iter()).any(|path| path.ends_with(name))
    });
    Glob::any_of(patterns.iter().map(|pattern| glob_in(dir, pattern)))
}

/// `pattern`, which is relative to `dir`, as a glob for absolute paths.
fn glob_in(dir: &Path, pattern: &str) -> String {
    let (fixed, rest) = crate::base::glob::split(Path::new(pattern));
    let base = globset::escape(&crate::base::files::normalize(&dir.join(fixed)).to_string_lossy());
    if rest.is_empty() {
        base
    } else {
        format!("{base}/{rest}")
    }
}
