//! The test files that an unquoted `**` was meant to reach. `/bin/sh` reads it as `*`, which is exactly one folder.

use std::cell::LazyCell;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use regex::{Regex, regex};
use serde_json::Value;

use super::{DropCause, Dropped, Results};
use crate::base::files;
use crate::base::glob::{self, Glob};
use crate::base::shell::Word;
use crate::base::words::mentions;
use crate::project::manifest::read_settings;
use crate::runners::RunnerCall;
use crate::runners::arguments::Argument;
use crate::source::language::{Language, test_files};
use crate::source::outline::{Assertion, Field, NodeKind, Outline, SyntaxNode};

/// The folders whose files only look like tests.
const SAMPLES: &str = "fixture fixtures testdata samples snapshots";

pub fn dropped(calls: &[RunnerCall], results: &Results) -> Vec<Dropped> {
    let mut missed = BTreeSet::new();
    for call in calls.iter().filter(|call| call.command.scope.dir_is_known) {
        let words = call.arguments.operands().filter(|it| has_bare_stars(it));
        let excluded = LazyCell::new(|| exclusions(call));
        let is_meant = |file: &PathBuf| {
            !excluded.iter().any(|it| excludes(it, file, call.dir()))
                && holds_tests(file, call.dir())
        };
        let files = words.flat_map(|word| missed_by(&call.path(&word.text)));
        missed.extend(files.filter(is_meant));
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
    let is_shown = |path: &PathBuf| !files::is_hidden(&files::relative(path, &fixed));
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
            let path = call.path(text);
            let (fixed, rest) = glob::split(&path);
            file.strip_prefix(fixed)
                .is_ok_and(|inside| match rest.is_empty() {
                    true => inside.as_os_str().is_empty() || !results.are_known(),
                    false => Glob::new(&rest).is_ok_and(|glob| glob.is_match(inside)),
                })
        })
}

fn holds_tests(file: &Path, dir: &Path) -> bool {
    let folders = files::relative(file.parent().unwrap_or(file), dir);
    if Language::of(file).is_none() || mentions(&folders.to_string_lossy(), SAMPLES) {
        return false;
    }
    let Some(outline) = Outline::read(file).filter(|it| it.errors().is_empty()) else {
        let declaration = regex!(r#"(?m)^\s*(?:(?:it|test)[ (.]|@test |(?:def|function) test)"#);
        return test_files::is_named_as_test(file)
            || declaration.is_match(&files::text_or_empty(file));
    };
    let is_at_top = |it: &Assertion| {
        outline
            .definition_at(outline.node(it.node).span().start)
            .is_none()
    };
    outline.tests().next().is_some()
        || (test_files::is_named_as_test(file) && outline.assertions.iter().any(is_at_top))
}

/// The patterns that the options and settings of `call` give under a name such as `ignore` or `exclude`.
fn exclusions(call: &RunnerCall) -> Vec<String> {
    let is_excluding = |name: &str| mentions(name, "ignore exclude deselect");
    let mut patterns = Vec::new();
    for (argument, _) in call.arguments.iter() {
        if let Argument::Option { name, value } = argument
            && is_excluding(name)
        {
            patterns.extend(value.clone());
        }
    }
    let own_files = call.runner.iter().flat_map(|it| it.profile().own_files);
    let starts = Vec::from_iter(own_files.chain(&["pyproject.toml", "conftest.py", ".rspec"]));
    let is_own = |name: &str| starts.iter().any(|start| name.starts_with(*start));
    let mut settings = files::entries_named(call.dir(), |name| is_own(&name.to_string_lossy()));
    settings.extend(call.arguments.values("--config -c").map(|it| call.path(it)));
    let section = call.runner.and_then(|runner| {
        read_settings(&call.path("package.json"))?
            .get(runner.profile().section)
            .cloned()
    });
    patterns.extend(section.iter().flat_map(|it| excluded_in(it, false)));
    for file in settings {
        let is_json = file
            .extension()
            .is_some_and(|it| it == "json" || it == "jsonc");
        match (
            read_settings(&file).filter(|_| is_json),
            Outline::read(&file),
        ) {
            (Some(settings), _) => patterns.extend(excluded_in(&settings, false)),
            (_, Some(program)) => patterns.extend(excluded_by_program(&program)),
            _ => patterns.extend(excluded_by_text(&files::text_or_empty(&file))),
        }
    }
    patterns
}

/// The strings in `settings` that stand under a key with such a name.
fn excluded_in(settings: &Value, is_under: bool) -> Vec<String> {
    let of_entry = |(key, value): (&String, _)| excluded_in(value, mentions(key, "ignore exclude"));
    match settings {
        Value::String(pattern) if is_under && !pattern.is_empty() => vec![pattern.clone()],
        Value::Array(items) => items
            .iter()
            .flat_map(|it| excluded_in(it, is_under))
            .collect(),
        Value::Object(entries) => entries.iter().flat_map(of_entry).collect(),
        _ => Vec::new(),
    }
}

/// The same in a program, where the key may also be a variable, or a list that is added to.
fn excluded_by_program(program: &Outline) -> Vec<String> {
    let is_excluding = |node: SyntaxNode| {
        let is_naming = matches!(
            node.kind(),
            NodeKind::Pair | NodeKind::Assignment | NodeKind::Call
        );
        let name = node.parts().next().filter(|_| is_naming);
        name.is_some_and(|it| {
            mentions(
                it.text(),
                "ignore ignored ignores exclude excluded excludes",
            )
        })
    };
    let is_value = |text: &SyntaxNode| text.is(NodeKind::Text) && !text.is_field(Field::Left);
    let strings = program.root().tokens().filter(is_value);
    let excluded = strings.filter(|it| !it.value().is_empty() && it.ancestors().any(is_excluding));
    excluded.map(|it| it.value().to_owned()).collect()
}

/// The same among other settings or options: a list in brackets, the rest of the line, or a YAML list below it.
fn excluded_by_text(text: &str) -> Vec<String> {
    let setting = regex!(
        r#"(?i)(?:ignore|exclude|norecursedirs)[\w-]*["']?[ \t]*[:= ][ \t]*(\[[^\]]*\]|.*(?:\n\s*- .*)*)"#
    );
    let values = setting.captures_iter(text).map(|it| it.extract::<1>().1[0]);
    let words =
        values.flat_map(|it| it.split(|c: char| c.is_whitespace() || "\"'`[],".contains(c)));
    let patterns = words.filter(|word| word.contains(char::is_alphabetic));
    patterns.map(str::to_owned).collect()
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
