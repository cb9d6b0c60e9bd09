//! Tests and helpers that return early when a variable is missing, and so pass without testing.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;

use super::skipped_checks::skips_checks;
use crate::base::files;
use crate::base::words::{lists, mentions};
use crate::execute::RunRecord;
use crate::model::issue::{Issue, IssueKind, Position, Severity};
use crate::source::language::{Language, test_files};

/// Variables that switch something on beside the test, not the test itself.
const SWITCHES: &str = "debug verbose log trace color update bless ci helper subprocess child";

const MOST_HELPERS: usize = 5000;

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is valid")
}

/// A variable being read, in any of our languages.
static READ: LazyLock<Regex> = LazyLock::new(|| {
    let call = r"(?:os\.environ\.get|os\.getenv|os\.Getenv|os\.LookupEnv|(?:std::)?env::var(?:_os)?|System\.getenv|getenv|Deno\.env\.get)";
    let forms = [
        r"process\.env\.(\w+)".to_owned(),
        r#"(?:process\.env|ENV)\[["'](\w+)["']\]"#.to_owned(),
        format!(r#"{call}\(\s*["'](\w+)["'](?:,\s*(?:""|''|None))?\s*\)"#),
        r#"["'](\w+)["'] not in os\.environ"#.to_owned(),
    ];
    pattern(&forms.join("|"))
});

/// A condition that holds when `§`, the variable's value, is missing.
static IS_MISSING: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"(?:!|\bnot\s+|\bunless\s+)\(?§(?:[^.\w]|$)|§\s*===?\s*(?:undefined|null|nil|false|""|'')|§\s+is\s+None|§\.(?:is_err|is_none|is_empty|nil\?)|§\s+else\b|\bmatch\s+§|¬"#,
    )
});

/// A `return` that gives back nothing of use.
static RETURNS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"\b(?:return|next)\b\s*(?:None|null|nil|undefined|Ok\(\(\)\)|Promise\.resolve\(\)|done\(\))?\s*(?:[;,}]|$|unless\b|if\b)",
    )
});

static IS_LOUD: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?i)skip\w*\s*\(|\bthrow\b|\braise\b|panic|fatal|fail\w*\s*\(|assum|\.todo\(")
});

/// The name that a line assigns to; Go's `value, ok :=` gives `ok`.
static ASSIGNS: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(\$?\w+)\s*(?::\s*[\w<>&| ]+)?:?=\s*§"));

pub fn find(record: &RunRecord) -> Vec<Issue> {
    let mut issues = Vec::new();
    for file in test_sources(record) {
        let text = files::text_or_empty(&file);
        // Most files read no variable, and compiling the patterns costs more than the rest of a quick call.
        if !text.contains("env") && !text.contains("ENV") {
            continue;
        }
        for (line, name) in early_returns(&text, Language::of(&file)) {
            let is_set = is_set(record, name);
            let state = if is_set {
                "It was set in this run."
            } else {
                "It was unset in this run."
            };
            let issue = record.job.issue(
                IssueKind::SilentReturn,
                format!("Test code returns early when {name} is missing. {state}"),
            );
            let severity = if is_set {
                Severity::Warning
            } else {
                Severity::Critical
            };
            issues.push(issue.with(severity).at(Some(Position::new(
                record.job.shown_path(&file),
                Some(line),
            ))));
        }
    }
    issues
}

/// The files whose tests ran, and the helpers in their test folders.
fn test_sources(record: &RunRecord) -> BTreeSet<PathBuf> {
    let root = &record.job.suite.root;
    let tests: BTreeSet<&Path> = record
        .results()
        .tests()
        .filter_map(|test| test.file.as_deref())
        .filter(|file| file.starts_with(root))
        .collect();
    let is_test_folder = |dir: &&Path| {
        dir.file_name()
            .is_some_and(|name| lists(test_files::FOLDERS, &name.to_string_lossy()))
    };
    let above = || {
        tests
            .iter()
            .flat_map(|file| file.ancestors().skip(1))
            .filter(|dir| dir.starts_with(root))
    };
    let folders: BTreeSet<&Path> = above()
        .filter(|dir| dir != root)
        .filter(is_test_folder)
        .collect();
    let inside = folders.into_iter().flat_map(|folder| {
        let is_code = |entry: &walkdir::DirEntry| {
            !["node_modules", "fixtures", "testdata"]
                .contains(&&*entry.file_name().to_string_lossy())
        };
        walkdir::WalkDir::new(folder)
            .into_iter()
            .filter_entry(is_code)
            .flatten()
            .map(walkdir::DirEntry::into_path)
    });
    // Another test file in such a folder did not run, so it is no part of this result.
    let is_helper = |file: &PathBuf| {
        Language::of(file).is_some()
            && !file.file_stem().is_some_and(|stem| {
                mentions(&stem.to_string_lossy(), "test spec")
                    && !mentions(&stem.to_string_lossy(), "helper helpers util utils")
            })
    };
    let conftests: BTreeSet<PathBuf> = above().map(|dir| dir.join("conftest.py")).collect();
    inside
        .filter(is_helper)
        .take(MOST_HELPERS)
        .chain(conftests)
        .chain(tests.iter().map(|file| file.to_path_buf()))
        .collect()
}

/// The line of each early return in `text`, and the variable that it depends on.
fn early_returns(text: &str, language: Option<Language>) -> Vec<(usize, &str)> {
    // Rust's tests share their file with the code under test, which comes first.
    let start = text
        .find("#[cfg(test)]")
        .filter(|_| language == Some(Language::Rust))
        .unwrap_or(0);
    let skipped_lines = files::line_of(text, start) - 1;
    let lines: Vec<&str> = text.lines().collect();
    let mut found = Vec::new();
    for (index, line) in lines
        .iter()
        .enumerate()
        .skip(skipped_lines)
        .filter(|(_, line)| !is_comment(line))
    {
        for read in READ.captures_iter(line) {
            let (whole, [name]) = read.extract();
            let marked = line.replacen(whole, if whole.contains("not in") { "¬" } else { "§" }, 1);
            let alias = ASSIGNS
                .captures(&marked)
                .map(|assigned| assigned.extract::<1>().1[0]);
            let conditions = lines
                .iter()
                .enumerate()
                .skip(index)
                .take(if alias.is_some() { usize::MAX } else { 1 })
                .filter(|(_, line)| !is_comment(line));
            let guard = conditions.filter(|(at, line)| {
                let line = if *at == index { marked.as_str() } else { line };
                let line = match alias {
                    Some(alias) if line.contains(alias) => &mark_word(line, alias),
                    _ => line,
                };
                line.contains(['§', '¬'])
                    && IS_MISSING.is_match(line)
                    && returns_quietly(&lines[*at..])
                    && skips_checks(&lines, *at)
            });
            let is_relevant = !mentions(name, SWITCHES) && !is_set_by(text, name);
            found.extend(
                guard
                    .take(usize::from(is_relevant))
                    .map(|(at, _)| (at + 1, name)),
            );
        }
    }
    found.dedup_by_key(|(line, _)| *line);
    found
}

/// `line` with `§` wherever `word` stands whole, and is no field of something else.
fn mark_word(line: &str, word: &str) -> String {
    let is_in_word = |c: char| c.is_alphanumeric() || c == '_';
    let (mut marked, mut copied) = (String::new(), 0);
    for (at, _) in line.match_indices(word) {
        let end = at + word.len();
        if !line[..at].ends_with(|c| is_in_word(c) || c == '.')
            && !line[end..].starts_with(is_in_word)
        {
            marked.extend([&line[copied..at], "§"]);
            copied = end;
        }
    }
    marked + &line[copied..]
}

fn is_comment(line: &str) -> bool {
    ["//", "#", "*", "/*"]
        .iter()
        .any(|mark| line.trim_start().starts_with(mark))
}

/// Whether the branch that opens on the first of `lines` returns without skipping or failing.
fn returns_quietly(lines: &[&str]) -> bool {
    let indent = |line: &str| line.len() - line.trim_start().len();
    let Some((first, rest)) = lines.split_first() else {
        return false;
    };
    let body = rest
        .iter()
        .take(6)
        .take_while(|line| line.trim().is_empty() || indent(line) > indent(first));
    let branch: Vec<&str> = [first]
        .into_iter()
        .chain(body)
        .map(|line| {
            line.split(" //")
                .next()
                .unwrap_or(line)
                .split("  #")
                .next()
                .unwrap_or(line)
                .trim_end()
        })
        .collect();
    branch.iter().any(|line| RETURNS.is_match(line))
        && !branch.iter().any(|line| IS_LOUD.is_match(line))
}

/// Whether the file sets the variable itself, as a test does that starts itself as a child.
fn is_set_by(text: &str, name: &str) -> bool {
    let forms = [
        format!("\"{name}="),
        format!("env.{name} = "),
        format!("env(\"{name}\", \"1"),
        format!("Setenv(\"{name}\""),
        format!("setenv(\"{name}\""),
        format!("[\"{name}\"] = "),
    ];
    forms.iter().any(|form| text.contains(form))
}

/// Whether the suite saw the variable: from outside, from its own command, or from a `.env` file.
fn is_set(record: &RunRecord, name: &str) -> bool {
    let job = &record.job;
    let by_command = || {
        job.command().tree().is_some_and(|tree| {
            tree.runner_calls().any(|call| {
                call.command
                    .scope
                    .variable(name)
                    .is_some_and(|value| !value.text.is_empty())
            })
        })
    };
    let by_file = |file| {
        let text = files::text_or_empty(&job.command().dir.join(file));
        text.lines().any(|line| {
            line.split_once('=')
                .is_some_and(|(own, value)| own.trim() == name && !value.trim().is_empty())
        })
    };
    job.has_variable(name) || by_command() || [".env", ".env.test"].into_iter().any(by_file)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quiet_returns_are_found_in_each_language() {
        for (text, line) in [
            ("if (!process.env.DB) return;", 1),
            (
                "const url = process.env['DB'];\ntest(() => {\n  if (!url) {\n    console.log('skipping');\n    return;\n  }\n})",
                3,
            ),
            ("if (process.env.DB === undefined) { return }", 1),
            (
                "def test():\n    if not os.environ.get(\"DB\"):\n        return\n    check()",
                2,
            ),
            ("if 'DB' not in os.environ: return", 1),
            ("url = os.getenv('DB')\nif url is None:\n    return None", 2),
            ("if os.Getenv(\"DB\") == \"\" {\n\treturn\n}", 1),
            ("url, ok := os.LookupEnv(\"DB\")\nif !ok {\n\treturn\n}", 2),
            ("let Ok(url) = std::env::var(\"DB\") else { return; };", 1),
            ("if env::var(\"DB\").is_err() {\n    return Ok(());\n}", 1),
            (
                "let url = match env::var(\"DB\") {\n    Ok(url) => url,\n    Err(_) => return,\n};",
                1,
            ),
            ("next unless ENV['DB']", 1),
        ] {
            assert_eq!(early_returns(text, None), [(line, "DB")], "{text}");
        }
    }

    #[test]
    fn skips_failures_defaults_and_switches_are_not() {
        for text in [
            "if (!process.env.DB) return t.skip('no database');",
            "if (!process.env.DB) {\n  this.skip();\n  return;\n}",
            "if (!process.env.DB) throw Error();\nreturn;",
            "if (!process.env.DB) return 'localhost';",
            "if (process.env.DB) return;",
            "// if (!process.env.DB) return;",
            "if (!process.env.DEBUG) return;",
            "if not os.getenv('DB'):\n    pytest.skip('no database')\nreturn",
            "if os.Getenv(\"BE_CRASHER\") == \"\" {\n\treturn\n}\ncmd.Env = []string{\"BE_CRASHER=1\"}",
        ] {
            assert_eq!(early_returns(text, None), [], "{text}");
        }
        let before_the_tests =
            "if env::var(\"DB\").is_err() { return; }\n#[cfg(test)]\nmod tests {}";
        assert_eq!(early_returns(before_the_tests, Some(Language::Rust)), []);
    }
}
