//! What the names in a file were given as values.

use std::collections::HashMap;

use crate::source::outline::{DefinitionKind, Field, NodeKind, Outline, SyntaxNode};

/// No more assignments of one name are looked at.
const MOST_CANDIDATES: usize = 8;

pub struct Bindings<'a> {
    /// Each name's values, in order.
    assigned: HashMap<&'a str, Vec<SyntaxNode<'a>>>,
    /// Those outside any function, which may also come after their use.
    constants: HashMap<&'a str, SyntaxNode<'a>>,
    heredocs: Vec<SyntaxNode<'a>>,
}

impl<'a> Bindings<'a> {
    pub fn of(outline: &'a Outline) -> Self {
        let (mut assigned, mut heredocs) = (HashMap::<_, Vec<_>>::new(), Vec::new());
        for node in outline.root().descendants() {
            match node.kind() {
                NodeKind::Heredoc => heredocs.push(node),
                NodeKind::Assignment => {
                    // Go assigns several values to as many names.
                    let side = |field| node.parts().filter(move |it| it.is_field(field));
                    let others = side(Field::Left).zip(side(Field::Right)).skip(1);
                    for (name, value) in node.sides().into_iter().chain(others) {
                        assigned.entry(name.value()).or_default().push(value);
                    }
                }
                _ => {}
            }
        }
        let values = outline
            .definitions
            .iter()
            .filter(|it| it.kind == DefinitionKind::Value);
        let constants = values.filter_map(|it| Some((&*it.name, outline.node(it.body?))));
        Self {
            assigned,
            constants: constants.collect(),
            heredocs,
        }
    }

    /// The value that `node` names, or else itself.
    pub fn resolve(&self, node: SyntaxNode<'a>) -> SyntaxNode<'a> {
        let node = node.unwrapped();
        let value = self.value_of(node).map_or(node, SyntaxNode::unwrapped);
        let start = value.span().start;
        let body = || {
            self.heredocs
                .get(self.heredocs.partition_point(|it| it.span().start < start))
        };
        match value.is(NodeKind::Text) && value.text().starts_with("<<") {
            true => body().copied().unwrap_or(value),
            false => value,
        }
    }

    /// The literal that `token` names, unless it is a key or a property.
    pub fn constant(&self, token: SyntaxNode<'a>) -> Option<&'a str> {
        let is_first = |outer: SyntaxNode| outer.parts().next() == Some(token);
        let is_label = token.parent().is_some_and(|outer| match outer.kind() {
            NodeKind::Pair => is_first(outer),
            NodeKind::Member => !is_first(outer),
            _ => false,
        });
        let value = self
            .value_of(token)
            .filter(|it| !is_label && it.is_literal())?;
        Some(value.value())
    }

    fn value_of(&self, node: SyntaxNode<'a>) -> Option<SyntaxNode<'a>> {
        if node.is(NodeKind::Member) {
            let is_own = matches!(
                node.parts().next()?.value(),
                "self" | "this" | "static" | "Self"
            );
            return self
                .constants
                .get(node.parts().last().filter(|_| is_own)?.value())
                .copied();
        }
        let name = node.is(NodeKind::Name).then(|| node.value())?;
        let start = node.span().start;
        let is_visible = |value: &&SyntaxNode| {
            let scope = value
                .ancestors()
                .find(|it| matches!(it.kind(), NodeKind::Function | NodeKind::Class));
            value.span().end <= start && scope.is_none_or(|it| it.span().contains(&start))
        };
        let values = self.assigned.get(name)?;
        let earlier = &values[..values.partition_point(|it| it.span().start < start)];
        let nearest = earlier.iter().rev().take(MOST_CANDIDATES).find(is_visible);
        nearest.or_else(|| self.constants.get(name)).copied()
    }
}
