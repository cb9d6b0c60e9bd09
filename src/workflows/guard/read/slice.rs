//! The part of a table that a test goes through, as in `CASES[1:]` or `cases.slice(0, 2)`.

use std::ops::Range;

use regex::regex;

use crate::source::outline::{CallChain, ChainLink, NodeKind, SyntaxNode};

/// A negative bound counts from the table's end.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Slice {
    start: isize,
    end: isize,
}

impl Slice {
    pub const ALL: Self = Self {
        start: 0,
        end: isize::MAX,
    };

    /// Only bounds that are written as numbers count.
    pub fn of(table: SyntaxNode) -> Self {
        let links = CallChain::of(table).links;
        links.into_iter().find_map(Self::at).unwrap_or(Self::ALL)
    }

    fn at(link: ChainLink) -> Option<Self> {
        let mut bounds = link.arguments().map(SyntaxNode::text);
        let (start, end) = match link.name {
            "slice" | "skip" | "drop" => (bounds.next()?, bounds.next().unwrap_or_default()),
            "take" | "first" => ("", bounds.next()?),
            _ if link.node.is(NodeKind::Index) => {
                let brackets = regex!(r"\[\s*(-?\d*)\s*(?::|\.\.)\s*(-?\d*)\s*\]$");
                let (_, [start, end]) = brackets.captures(link.node.text())?.extract();
                (start, end)
            }
            _ => return None,
        };
        let bound = |text: &str, open| match text {
            "" => Some(open),
            _ => text.parse().ok(),
        };
        Some(Self {
            start: bound(start, Self::ALL.start)?,
            end: bound(end, Self::ALL.end)?,
        })
    }

    /// Which of `count` rows it takes.
    pub fn range(self, count: usize) -> Range<usize> {
        let index = |bound: isize| {
            usize::try_from(bound).unwrap_or_else(|_| count.saturating_add_signed(bound))
        };
        index(self.start)..index(self.end)
    }
}
