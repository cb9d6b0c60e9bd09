//! Tests that are written in documentation: doctests, and the output of a Go example.

use std::collections::{HashMap, HashSet};

use super::Finding;
use super::failures::FailedTests;
use super::read::code::{excerpt, excerpts};
use crate::base::words::has_name;
use crate::model::issue::{IssueKind, Severity};
use crate::source::change::FileChange;
use crate::source::outline::{Definition, Grammar, NodeKind, Outline, Span};

/// One line of an example that decides whether it passes.
struct ExampleLine<'o> {
    text: &'o str,
    line: usize,
    /// The name of what it documents, or nothing for the file.
    owner: &'o str,
    /// It is in a Rust example that is only compiled, or not even that.
    is_idle: bool,
}

/// A finding for each definition that is still there, and whose examples no longer have one of their lines.
///
/// Examples are edited daily, so it is only listed, unless one is switched off or a fixer edits one that was failing.
pub fn findings<'a>(
    change: &'a FileChange,
    grammar: Grammar,
    failed: Option<&FailedTests>,
) -> Vec<Finding<'a>> {
    let sign = match grammar {
        Grammar::Python => ">>> ",
        Grammar::Rust => "```",
        Grammar::Go => "func Example",
        _ => return Vec::new(),
    };
    if !change.texts()[0].contains(sign) || change.after.is_none() {
        return Vec::new();
    }
    let outlines = change.texts().map(|text| Outline::parse(grammar, text));
    let [old, new] = outlines.each_ref().map(example_lines);
    let [had, has] = [&old, &new]
        .map(|lines| HashSet::<_>::from_iter(lines.iter().map(|it| (it.owner, it.text))));
    let added = new
        .iter()
        .rev()
        .filter(|it| !had.contains(&(it.owner, it.text)));
    let first_added = HashMap::<_, _>::from_iter(added.map(|it| (it.owner, it)));
    let mut untold = HashSet::<&str>::from_iter(
        outlines[1]
            .definitions
            .iter()
            .map(|it| &*it.name)
            .chain([""]),
    );
    let idle = new.iter().filter(|it| it.is_idle);
    let idle = HashSet::<_>::from_iter(idle.map(|it| (it.owner, it.text)));
    let owners = HashSet::<_>::from_iter(new.iter().map(|it| it.owner));
    // Go runs no example without an output.
    let is_switched_off = |it: &ExampleLine| match grammar {
        Grammar::Go => !owners.contains(it.owner),
        _ => !it.is_idle && idle.contains(&(it.owner, it.text)),
    };
    let is_gone = |it: &ExampleLine| !has.contains(&(it.owner, it.text)) || is_switched_off(it);
    let gone = old
        .iter()
        .filter(|it| is_gone(it) && untold.remove(it.owner));
    let finding = |was: &ExampleLine| {
        if is_switched_off(was) {
            let description = format!("The example with `{}` no longer runs.", excerpt(was.text));
            return Finding::new(&change.path, was.line, IssueKind::SkipAdded, description);
        }
        let (line, description) = match first_added.get(was.owner) {
            Some(is) => {
                let [before, after] = excerpts(was.text, is.text);
                (
                    is.line,
                    format!("An example now has `{after}` instead of `{before}`."),
                )
            }
            None => (
                was.line,
                format!("An example no longer has `{}`.", excerpt(was.text)),
            ),
        };
        let was_failing = failed.is_some_and(|it| it.has_example_of(was.owner));
        Finding {
            severity: was_failing.then_some(Severity::Critical),
            ..Finding::new(
                &change.path,
                line,
                IssueKind::ExpectationChanged,
                description,
            )
        }
    };
    gone.map(finding).collect()
}

fn example_lines(outline: &Outline) -> Vec<ExampleLine<'_>> {
    let texts = outline.root().tokens().filter(|it| it.is(NodeKind::Text));
    let blocks = match outline.grammar {
        Grammar::Python => texts.map(|it| it.span()).collect(),
        _ => outline.comments().to_vec(),
    };
    let (mut found, mut is_inside, mut last_owner) = (Vec::new(), false, None);
    let mut is_idle = false;
    for block in &blocks {
        let definition = documented(outline, block);
        let owner = definition.map_or("", |it| &*it.name);
        let id = definition.map(|it| it.node);
        is_inside &=
            std::mem::replace(&mut last_owner, id) == id && outline.grammar != Grammar::Python;
        for (text, line) in outline.text(block).lines().zip(outline.line(block.start)..) {
            let text = text
                .trim()
                .trim_start_matches(['/', '!'])
                .trim_end_matches("\"\"\"")
                .trim();
            if text.starts_with("```") {
                is_idle = has_name(text, "no_run") || has_name(text, "ignore");
            }
            is_inside = match outline.grammar {
                Grammar::Python => text.starts_with(">>> ") || (is_inside && !text.is_empty()),
                Grammar::Rust => is_inside != text.starts_with("```"),
                _ => {
                    is_inside
                        || (owner.starts_with("Example") && text.to_lowercase().contains("output:"))
                }
            };
            if is_inside && (outline.grammar != Grammar::Rust || text.contains("assert")) {
                found.push(ExampleLine {
                    text,
                    line,
                    owner,
                    is_idle,
                });
            }
        }
    }
    found
}

/// Rust documents a definition above it, and the others inside it.
fn documented<'o>(outline: &'o Outline, block: &Span) -> Option<&'o Definition> {
    let index = match outline.text(block).starts_with("///") {
        true => outline
            .definitions
            .partition_point(|it| it.name_start < block.start),
        false => outline.definition_at(block.start)?,
    };
    outline.definitions.get(index)
}
