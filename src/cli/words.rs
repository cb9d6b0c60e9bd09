//! The arguments that say what to run, and help with those that are misspelled.

use std::borrow::Cow;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use itertools::Itertools;

use crate::base::text::{self, after};
use crate::base::{git, shell};
use crate::plan::ScopeToken;
use crate::project::Project;
use crate::source::language::Language;

/// How the name of a use case and that of a domain start.
pub const KINDS: [&str; 2] = ["UC-", "domain-"];

const FULL: [&str; 2] = ["full", "full-suite"];

#[derive(Debug, PartialEq)]
pub enum Words {
    Full,
    Tokens(Vec<ScopeToken>),
    /// Files and folders; absolute, with links resolved.
    Paths(Vec<PathBuf>),
    /// No argument, or at least one that is not understood.
    Undecided {
        rejected: Vec<String>,
    },
}

pub fn parse(arguments: &[OsString], project: Option<&Project>) -> Words {
    let words = Vec::from_iter(arguments.iter().map(|word| word.to_string_lossy()));
    if !words.is_empty() && words.iter().all(|word| is_full(word)) {
        return Words::Full;
    }
    let read = |word: &Cow<str>| token(word).ok_or_else(|| word.to_string());
    let (tokens, rejected): (Vec<_>, Vec<_>) = words.iter().unique().map(read).partition_result();
    if tokens.is_empty() && !rejected.is_empty() && !words.iter().any(|word| is_full(word)) {
        let read = |word: &OsString| path(word, project).ok_or(word.to_string_lossy().into_owned());
        let (paths, rejected): (Vec<_>, Vec<_>) =
            arguments.iter().unique().map(read).partition_result();
        return match rejected.is_empty() {
            true => Words::Paths(paths),
            false => Words::Undecided { rejected },
        };
    }
    if tokens.is_empty() || !rejected.is_empty() {
        return Words::Undecided { rejected };
    }
    Words::Tokens(tokens)
}

/// A repo's bare name is a token that lacks its `full:`. `./shop` is the folder.
fn path(word: &OsString, project: Option<&Project>) -> Option<PathBuf> {
    let path = Path::new(word).canonicalize().ok()?;
    let mut members = project.iter().flat_map(|project| project.workspace().1);
    let is_repo = members.any(|member| word == member.name())
        || (git::is_repo(&path) && path.file_name() == Some(word));
    (!is_repo).then_some(path)
}

fn is_full(word: &str) -> bool {
    FULL.iter().any(|full| word.eq_ignore_ascii_case(full))
}

fn token(word: &str) -> Option<ScopeToken> {
    let (prefix, name) = match after(word, "full:") {
        Some(repo) => (repo, None),
        None => {
            let (prefix, name) = word.rsplit_once(':').filter(|(_, name)| is_scope(name))?;
            (prefix, Some(name.to_owned()))
        }
    };
    // Two tokens joined by a comma or inside one pair of quotes leave a colon here.
    (!prefix.is_empty() && !prefix.contains(':')).then(|| ScopeToken {
        prefix: prefix.to_owned(),
        name,
    })
}

/// Whether `word` is spelled like the name of a use case or domain.
pub fn is_scope(word: &str) -> bool {
    let is_allowed = |c: char| c.is_alphanumeric() || "-_.".contains(c);
    KINDS.iter().any(|kind| after(word, kind).is_some()) && word.chars().all(is_allowed)
}

/// What to tell the person who typed `word`.
pub fn rejection(word: &str, project: Option<&Project>) -> String {
    let (file, test) = word.split_once("::").unwrap_or((word, ""));
    if Path::new(file).is_file() && !test.is_empty() {
        let test = test.rsplit("::").next().unwrap_or(test);
        let [file, test] = [file, test].map(shell::quote);
        return format!("`{word}` is not recognized. Did you mean `{file} -k {test}`?");
    }
    if Language::of(Path::new(word)).is_some() && !word.contains(':') {
        return match Path::new(word).exists() {
            true => {
                format!("`{word}` is not recognized: a path cannot stand beside `full` or a token.")
            }
            false => format!("`{word}` is not recognized: there is no such file."),
        };
    }
    let problem = format!(
        "`{word}` is not recognized: `full` stands alone, and scope tokens need a `<repo>:` prefix."
    );
    match likely_spelling(word.trim(), project) {
        Some(spelling) => format!("{problem} Did you mean `{spelling}`?"),
        None => {
            format!("{problem} Write `full:<repo>`, `<repo>:UC-<id>` or `<repo>:domain-<name>`.")
        }
    }
}

fn likely_spelling(word: &str, project: Option<&Project>) -> Option<String> {
    let current = project.and_then(|project| project.current.as_ref());
    let here = current.map_or("<repo>", |repo| &repo.name);
    let is_repo =
        |name| project.is_some_and(|project| matches!(project.repo_named(name), Ok(Some(_))));
    let is_like_full = |word| text::closest(word, FULL).is_some();

    let parts: Vec<_> = word
        .split([',', ' '])
        .filter(|part| !part.is_empty())
        .collect();
    if !parts.is_empty() && parts.iter().all(|part| token(part).is_some()) {
        return Some(parts.join(" "));
    }
    let (prefix, rest) = word.split_once([':', '/', '=']).unwrap_or(("", word));
    let repo = if prefix.is_empty() { here } else { prefix };
    match (prefix, rest) {
        ("", "") => None,
        ("", _) if is_full(rest) => Some(format!("full:{here}")),
        ("", _) if is_repo(rest) => Some(format!("full:{rest}")),
        ("", _) if is_like_full(rest) || rest == "all" => Some("full".to_owned()),
        ("", _) => likely_selection(rest).map(|selection| format!("{here}:{selection}")),
        (_, "") if is_like_full(prefix) => Some(format!("full:{here}")),
        _ if is_like_full(prefix) => Some(format!("full:{rest}")),
        _ if rest.is_empty() || is_like_full(rest) => Some(format!("full:{repo}")),
        _ => {
            let domain = || Some(format!("domain-{rest}")).filter(|name| is_scope(name));
            let is_bare_label = ["uc-", "domain-"].contains(&&*rest.to_lowercase());
            let selection = likely_selection(rest)
                .or_else(domain)
                .filter(|_| !is_bare_label)?;
            Some(format!("{repo}:{selection}"))
        }
    }
}

/// `uc08`, `8` or `domain_billing`, spelled as a token needs it.
fn likely_selection(word: &str) -> Option<String> {
    let separators = ['-', '_', ' ', ':'];
    let id = after(word, "uc")
        .unwrap_or(word)
        .trim_start_matches(separators);
    let spelled = if is_scope(word) {
        word.to_owned()
    } else if id.starts_with(|c: char| c.is_ascii_digit()) {
        format!("UC-{id}")
    } else {
        let (label, name) = word.split_once(separators)?;
        format!("{}-{name}", text::closest(label, ["domain"])?)
    };
    is_scope(&spelled).then_some(spelled)
}
