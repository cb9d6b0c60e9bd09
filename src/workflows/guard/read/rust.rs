//! Rust's tests, which also live inside production files.

use crate::source::outline::{CallChain, NodeKind, Outline, Span, SyntaxNode};

/// The items that are compiled only for tests, in order, each with its attributes.
pub fn test_code(outline: &Outline) -> Vec<Span> {
    let mut spans = Vec::from_iter(outline.tests().map(|test| test.span.clone()));
    for block in outline
        .root()
        .descendants()
        .filter(|it| it.is(NodeKind::Block))
    {
        let (mut start, mut is_gated) = (None, false);
        for item in block.parts() {
            let first = *start.get_or_insert(item.span().start);
            if item.is(NodeKind::Attribute) && item.text().starts_with("#!") {
                spans.extend(is_gate(item).then(|| block.span()));
            } else if item.is(NodeKind::Attribute) {
                is_gated |= is_gate(item);
                continue;
            }
            spans.extend(is_gated.then(|| first..item.span().end));
            (start, is_gated) = (None, false);
        }
    }
    spans.sort_by_key(|span| (span.start, usize::MAX - span.end));
    spans.dedup_by(|inner, outer| inner.start < outer.end);
    spans
}

/// The tokens that are compiled without `cfg(test)`.
pub fn production_code(outline: &Outline) -> Vec<SyntaxNode<'_>> {
    let (tests, tokens) = (test_code(outline), outline.root().tokens());
    tokens
        .filter(|it| !lies_in(&tests, it.span().start))
        .collect()
}

/// `spans` are in order, and do not overlap.
pub fn lies_in(spans: &[Span], offset: usize) -> bool {
    let next = spans.get(spans.partition_point(|span| span.end <= offset));
    next.is_some_and(|span| span.contains(&offset))
}

/// Whether `attribute` is `cfg(test)`, or `cfg(all(test, ...))`.
fn is_gate(attribute: SyntaxNode) -> bool {
    let needs_test = |condition: SyntaxNode| {
        let all = CallChain::of(condition);
        condition.text() == "test"
            || (all.fits("all") && all.arguments().any(|it| it.text() == "test"))
    };
    let chain = CallChain::of(attribute);
    chain.fits("cfg") && chain.arguments().any(needs_test)
}
