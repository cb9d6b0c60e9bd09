//! Finds a fix that is only a new empty handler around the code that failed.

use std::collections::HashSet;

use super::Finding;
use super::failures::FailedTests;
use super::read::handler::ErrorHandler;
use crate::model::issue::IssueKind;
use crate::source::change::FileChange;
use crate::source::outline::{Grammar, NodeKind, Outline, Span, SyntaxNode};

/// A shorter name turns up in a message by chance.
const SHORTEST_NAME: usize = 4;

pub fn findings<'a>(
    change: &'a FileChange,
    grammar: Grammar,
    failed: &FailedTests,
) -> Vec<Finding<'a>> {
    let [old, new] = change.texts().map(|text| Outline::parse(grammar, text));
    let [had, mut has] = [&old, &new].map(|outline| {
        let mut handlers = ErrorHandler::all(outline);
        handlers.retain(ErrorHandler::is_empty);
        handlers
    });
    let (old_words, new_words) = (words(&old), words(&new));
    let guarded_before = HashSet::<usize>::from_iter(
        had.iter()
            .flat_map(|it| within(&old_words, &it.guarded))
            .map(|it| it.line()),
    );
    let known =
        HashSet::<_>::from_iter(had.iter().map(|it| texts(within(&old_words, &it.guarded))));
    let has_more = has.len() > had.len();
    has.retain(|it| !known.contains(&texts(within(&new_words, &it.guarded))));
    // The names of the handlers themselves are all that is new.
    let own = HashSet::<_>::from_iter(
        has.iter()
            .flat_map(|handler| {
                within(&new_words, &handler.node.span())
                    .iter()
                    .filter(|it| !handler.guarded.contains(&it.span().start))
            })
            .map(|it| it.id()),
    );
    let is_code = |it: &&SyntaxNode| !it.ancestors().any(|it| it.is(NodeKind::Import));
    let rest = new_words
        .iter()
        .filter(|it| !own.contains(&it.id()))
        .filter(is_code);
    let is_whole_fix = rest
        .map(|it| it.text())
        .eq(old_words.iter().filter(is_code).map(|it| it.text()));
    let lines = HashSet::<usize>::from_iter(
        failed
            .lines_in(&change.path)
            .filter(|line| !guarded_before.contains(line)),
    );
    let failed_lines = Vec::from_iter(
        old_words
            .chunk_by(|a, b| a.line() == b.line())
            .filter(|it| lines.contains(&it[0].line()))
            .map(texts),
    );
    let old_names = HashSet::<&str>::from_iter(old_words.iter().map(|it| it.text()));
    let guards_failure = |handler: &ErrorHandler| {
        let guarded = within(&new_words, &handler.guarded);
        let code = texts(guarded);
        // A function on one line holds the guarded code, and not the other way round.
        let has_line = |line: &Vec<&str>| holds(&code, line) || holds(line, &code);
        let is_named = |it: &SyntaxNode| {
            it.text().len() >= SHORTEST_NAME
                && old_names.contains(it.text())
                && failed.mention(it.text())
        };
        is_whole_fix
            || failed_lines.iter().any(has_line)
            || (has_more && lines.is_empty() && guarded.iter().any(is_named))
    };
    let description = "A new handler drops the error of the code that failed.";
    (has.into_iter().filter(guards_failure))
        .map(|it| {
            Finding::new(
                &change.path,
                it.node.line(),
                IssueKind::ErrorSwallowed,
                description.to_owned(),
            )
        })
        .collect()
}

/// The names and values of a file, in order.
fn words(outline: &Outline) -> Vec<SyntaxNode<'_>> {
    let is_word = |it: &SyntaxNode| it.is(NodeKind::Name) || it.is_literal();
    outline.root().tokens().filter(is_word).collect()
}

fn within<'w, 'a>(words: &'w [SyntaxNode<'a>], span: &Span) -> &'w [SyntaxNode<'a>] {
    let [start, end] = [span.start, span.end.max(span.start)]
        .map(|at| words.partition_point(|it| it.span().start < at));
    &words[start..end]
}

fn texts<'a>(words: &[SyntaxNode<'a>]) -> Vec<&'a str> {
    words.iter().map(|it| it.text()).collect()
}

fn holds(whole: &[&str], part: &[&str]) -> bool {
    !part.is_empty() && whole.windows(part.len()).any(|window| window == part)
}
