//! The test files that an unquoted `**` was meant to reach. `/bin/sh` reads it as `*`, which is exactly one folder.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;

use super::{DropCause, Dropped, Results};
use crate::base::files;
use crate::base::glob::{self, Glob};
use crate::base::shell::Word;
use crate::base::words::mentions;
use crate::runners::RunnerCall;
use crate::runners::arguments::Argument;
use crate::source::language::{Language, test_files};

/// The folders whose files only look like tests.
const SAMPLES: &str = "fixture fixtures testdata samples snapshots";

pub fn dropped(calls: &[RunnerCall], results: &Results) -> Vec<Dropped> {
    let mut missed = BTreeSet::new();
    for call in calls.iter().filter(|call| call.command.scope.dir_is_known) {
        let words = call
            .arguments
            .operands()
            .filter(|word| has_bare_stars(word));
        let mut files =
            Vec::from_iter(words.flat_map(|word| missed_by(&call.command.scope.path(&word.text))));
        if !files.is_empty() {
            let excluded = exclusions(call);
            files.retain(|file| {
                !excluded
                    .iter()
                    .any(|pattern| excludes(pattern, file, &call.command.scope.dir))
            });
            missed.extend(
                files
                    .into_iter()
                    .filter(|file| holds_tests(file, &call.command.scope.dir)),
            );
        }
    }
    if !missed.is_empty() {
        let reported = BTreeSet::from_iter(results.tests().filter_map(|test| test.file.as_deref()));
        missed.retain(|file| {
            !reported.contains(&*files::real_path(file)) && !reported.contains(&**file)
        });
        missed.retain(|file| !calls.iter().any(|call| is_given(file, call, results)));
    }
    let dropped = |path| Dropped {
        path,
        cause: DropCause::ShellGlob,
    };
    missed.into_iter().map(dropped).collect()
}

fn has_bare_stars(word: &Word) -> bool {
    let outside_quotes = word.raw.split(['"', '\'']).step_by(2);
    !word.expands && outside_quotes.into_iter().any(|text| text.contains("**"))
}

fn matches(pattern: &Path) -> Vec<PathBuf> {
    let (fixed, rest) = glob::split(pattern);
    let Ok(glob) = Glob::new(&rest) else {
        return Vec::new();
    };
    let is_shown = |path: &PathBuf| {
        !files::relative(path, &fixed)
            .iter()
            .any(|name| name.as_encoded_bytes().starts_with(b"."))
    };
    glob.walk(&fixed, usize::MAX)
        .map(|entry| entry.into_path())
        .filter(is_shown)
        .collect()
}

/// The files that `pattern` matches, and the shell's reading of it does not.
fn missed_by(pattern: &Path) -> Vec<PathBuf> {
    let text = pattern.to_string_lossy();
    // dash takes braces for text. A pattern that matches nothing reaches the runner as it is.
    let given = BTreeSet::from_iter(matches(text.replace("**", "*").as_ref()));
    if given.is_empty()
        || (text.contains('{') && files::real_path("/bin/sh".as_ref()).ends_with("dash"))
    {
        return Vec::new();
    }
    // `**.js` is meant as `**/*.js`.
    let mut meant = matches(text.replace("**.", "**/*.").as_ref());
    meant.retain(|file| file.is_file() && !file.ancestors().any(|path| given.contains(path)));
    meant
}

/// Whether a path of `call` gives it `file`, for which a name filter or a runner without results may show nothing.
fn is_given(file: &Path, call: &RunnerCall, results: &Results) -> bool {
    let is_whole_call = call.selection.paths.is_empty()
        && !results.are_known()
        && call.language == Language::of(file);
    is_whole_call
        || call.arguments.operands().any(|word| {
            let text = match has_bare_stars(word) {
                true => word.text.replace("**", "*"),
                false => word.text.clone(),
            };
            let path = call.command.scope.path(text);
            let (fixed, rest) = glob::split(&path);
            file.strip_prefix(fixed)
                .is_ok_and(|inside| match rest.is_empty() {
                    true => inside.as_os_str().is_empty() || !results.are_known(),
                    false => Glob::new(&rest).is_ok_and(|glob| glob.is_match(inside)),
                })
        })
}

fn holds_tests(file: &Path, dir: &Path) -> bool {
    static DECLARATION: LazyLock<Option<Regex>> = LazyLock::new(|| {
        Regex::new(r#"(?m)^[^/*#\n]*(?:(?:^|[^.\w]|Deno\.|QUnit\.|\bt\.|tap\.|\)\.)(?:it|test|specify|scenario)(?:\.\w+)*\s*[("'`{]|\b(?:def|function) test|@test |require\(.(?:node:test|tape).\)\()"#).ok()
    });
    let folders = files::relative(file.parent().unwrap_or(file), dir);
    let text = files::text_or_empty(file);
    let asserts =
        test_files::is_named_as_test(file) && text.lines().any(|line| line.starts_with("assert"));
    Language::of(file).is_some()
        && !mentions(&folders.to_string_lossy(), SAMPLES)
        && (asserts
            || DECLARATION
                .as_ref()
                .is_some_and(|pattern| pattern.is_match(&text)))
}

/// The patterns that the options and settings of `call` give under a name such as `ignore` or `exclude`.
fn exclusions(call: &RunnerCall) -> Vec<String> {
    // A list in brackets, the rest of the line, or a YAML list below it.
    static SETTING: LazyLock<Option<Regex>> = LazyLock::new(|| {
        Regex::new(r#"(?i)(?:ignore|exclude|norecursedirs)[\w-]*["']?[ \t]*[:= ][ \t]*(\[[^\]]*\]|.*(?:\n\s*- .*)*)"#).ok()
    });
    let mut patterns = Vec::new();
    for (argument, _) in call.arguments.iter() {
        if let Argument::Option {
            name,
            value: Some(value),
        } = argument
            && mentions(name, "ignore exclude deselect")
        {
            patterns.push(value.to_string());
        }
    }
    let (dir, own_files) = (
        &call.command.scope.dir,
        call.runner
            .map_or(&[][..], |runner| runner.profile().own_files),
    );
    let is_own = |name: &str| {
        own_files
            .iter()
            .chain(&["pyproject.toml", "conftest.py", ".rspec"])
            .any(|start| name.starts_with(start))
    };
    let mut settings = files::entries_named(dir, |name| is_own(&name.to_string_lossy()));
    settings.extend(
        call.arguments
            .values("--config -c")
            .map(|name| dir.join(name)),
    );
    let section = call.runner.and_then(|runner| {
        let manifest: serde_json::Value =
            serde_json::from_str(&files::text_or_empty(&dir.join("package.json"))).ok()?;
        serde_json::to_string_pretty(manifest.get(runner.profile().section)?).ok()
    });
    for text in settings
        .iter()
        .map(|file| files::text_or_empty(file))
        .chain(section)
    {
        for found in SETTING
            .iter()
            .flat_map(|pattern| pattern.captures_iter(&text))
        {
            let words = found[1].split(|c: char| c.is_whitespace() || "\"'`[],".contains(c));
            patterns.extend(
                words
                    .filter(|word| word.contains(char::is_alphabetic))
                    .map(str::to_owned),
            );
        }
    }
    patterns
}

/// A runner may take `pattern` for a path, a glob or a regular expression.
fn excludes(pattern: &str, file: &Path, dir: &Path) -> bool {
    let inside = files::relative(file, dir);
    let pattern = pattern.replace("<rootDir>", "").replace(r"\\", r"\");
    let glob = Glob::new(pattern.trim_start_matches("./").trim_matches('/'));
    inside
        .ancestors()
        .any(|path| glob.as_ref().is_ok_and(|glob| glob.is_match(path)))
        || (!pattern.contains("**")
            && Regex::new(&pattern)
                .is_ok_and(|regex| regex.is_match(&format!("/{}", inside.display()))))
}
