//! Whether a test can fail by a check of its own. In doubt, it can.

use regex::regex;

use crate::runners::TestCase;
use crate::source::outline::{Definition, DefinitionKind, NodeKind, Outline};

/// How far calls are followed through the functions of the test's file.
const DEEPEST: usize = 4;

pub fn asserts_nothing(test: &TestCase) -> bool {
    let Some(outline) = test.file.as_deref().and_then(Outline::read) else {
        return false;
    };
    let lines = |it: &Definition| outline.line(it.span.start)..=outline.line(it.span.end);
    let is_it = |it: &&Definition| {
        let is_placed = test
            .line
            .is_none_or(|line| lines(it).contains(&(line as usize)));
        is_placed && (test.line.is_some() || test.name.ends_with(&it.name))
    };
    let mut found = outline.tests().filter(is_it).peekable();
    // What runs after each test may check what it has left.
    let mut hooks = (outline.definitions.iter()).filter(|it| it.kind == DefinitionKind::Hook);
    outline.errors().is_empty()
        && found.peek().is_some()
        && !found.any(|it| may_assert(&outline, it, DEEPEST))
        && !hooks.any(|it| may_assert(&outline, it, DEEPEST))
}

fn may_assert(outline: &Outline, definition: &Definition, depth: usize) -> bool {
    let sign = regex!(
        r"(?i)assert|expect|check|verif|should|must|raise|throw|panic|unwrap|fail|snapshot|^t$|^done$|^\?$"
    );
    let span = &definition.span;
    let mut assertions = outline
        .assertions
        .iter()
        .map(|it| outline.node(it.node).span().start);
    let body = outline.node(definition.body.unwrap_or(definition.node));
    let attributes = definition.attributes.iter().map(|it| outline.node(*it));
    let tokens = attributes.chain([body]).flat_map(|it| it.tokens());
    let mut words = tokens
        .filter(|it| it.is(NodeKind::Name) || it.is(NodeKind::Sign))
        .map(|it| it.text());
    let helpers = |word: &str| {
        let mut own = (outline.definitions.iter()).filter(|it| it.name == word && it.span != *span);
        own.any(|it| depth == 0 || may_assert(outline, it, depth - 1))
    };
    assertions.any(|start| span.contains(&start))
        || words.any(|word| sign.is_match(word) || helpers(word))
}
