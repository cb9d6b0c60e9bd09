//! Selects tests by name, with regular expressions that mean the same in JavaScript and here.

use std::collections::BTreeSet;

use crate::base::files;
use crate::base::shell::Word;
use crate::model::target::{Target, TestName};

/// Targets that one call can run.
pub struct Batch<'a> {
    pub targets: Vec<&'a Target>,
    /// `None` if the files run whole.
    pub pattern: Option<String>,
}

impl Batch<'_> {
    /// The pattern as the value of `option`.
    pub fn filter(&self, option: &str) -> Vec<Word> {
        self.pattern
            .iter()
            .flat_map(|pattern| [option, pattern])
            .map(Word::literal)
            .collect()
    }
}

/// One batch of whole files, and as few of named tests as keep each name from matching in another's file.
pub fn batches<'a>(
    targets: &[&'a Target],
    pattern: impl Fn(&Target, &TestName) -> String,
) -> Vec<Batch<'a>> {
    let mut whole = Vec::new();
    let mut named: Vec<(Vec<&Target>, String)> = Vec::new();
    for in_file in targets.chunk_by(|a, b| a.file == b.file) {
        let Some(first) = in_file
            .first()
            .filter(|_| in_file.iter().all(|target| target.test.is_some()))
        else {
            whole.extend(in_file);
            continue;
        };
        let source = files::text_or_empty(&first.file);
        let fits = |(others, sources): &&mut (Vec<&Target>, String)| {
            !may_hold(&source, others) && !may_hold(sources, in_file)
        };
        match named.iter_mut().find(fits) {
            Some((others, sources)) => {
                others.extend(in_file);
                sources.push_str(&source);
            }
            None => named.push((in_file.to_vec(), source)),
        }
    }
    let named = named.into_iter().map(|(targets, _)| {
        let patterns: BTreeSet<String> = targets
            .iter()
            .filter_map(|target| Some(pattern(target, target.test.as_ref()?)))
            .collect();
        Batch {
            targets,
            pattern: Some(Vec::from_iter(patterns).join("|")),
        }
    });
    let whole = (!whole.is_empty()).then_some(Batch {
        targets: whole,
        pattern: None,
    });
    whole.into_iter().chain(named).collect()
}

/// Whether `source` may declare a test with the name of one of `targets`.
fn may_hold(source: &str, targets: &[&Target]) -> bool {
    let computes_names = source.contains(".each") || source.contains("${");
    let mut names = targets.iter().filter_map(|target| target.test.as_ref());
    computes_names
        || names.any(|name| source.contains(name.identity.rsplit(' ').next().unwrap_or_default()))
}

/// The pattern for a runner that matches a test's full name.
pub fn exactly(_: &Target, name: &TestName) -> String {
    whole(name.selector_or_identity())
}

/// A pattern that matches `name` and nothing else.
pub fn whole(name: &str) -> String {
    format!("^{}$", literal(name))
}

/// A pattern for every name that none of `patterns` matches from its start. Only JavaScript reads it.
pub fn all_but(patterns: impl Iterator<Item = String>) -> String {
    format!("^(?!{})", Vec::from_iter(patterns).join("|"))
}

/// A pattern that matches `text`.
pub fn literal(text: &str) -> String {
    crate::base::text::escaped(text, r"\^$.*+?()[]{}|")
        .replace('\n', r"\n")
        .replace('\r', r"\r")
        .replace('\0', r"\x00")
}
