//! A call or a path such as `expect(a).not.toBe(b)`, as the list of its links.

use super::tree::{Field, NodeKind, SyntaxNode};

/// The calls that load a module.
const LOADERS: [&str; 3] = ["require", "require_relative", "import"];

pub struct CallChain<'t> {
    /// The whole of it.
    pub node: SyntaxNode<'t>,
    pub links: Vec<ChainLink<'t>>,
    /// The names with dots between them: `expect.not.toBe`.
    pub label: String,
}

#[derive(Clone, Copy)]
pub struct ChainLink<'t> {
    /// Empty for the second call in `a(b)(c)`, and for a start that is no name.
    pub name: &'t str,
    /// Its name, or else the expression that it starts with.
    pub node: SyntaxNode<'t>,
    /// Its arguments with their brackets.
    pub call: Option<SyntaxNode<'t>>,
    /// The block after a Ruby call.
    pub block: Option<SyntaxNode<'t>>,
}

impl<'t> ChainLink<'t> {
    /// A Ruby block is the last of them.
    pub fn arguments(self) -> impl Iterator<Item = SyntaxNode<'t>> {
        let list = self
            .call
            .filter(|it| it.is(NodeKind::Arguments) || it.is(NodeKind::Call));
        let single = self.call.filter(|_| list.is_none());
        (list.into_iter().flat_map(SyntaxNode::parts))
            .chain(single)
            .chain(self.block)
    }

    pub fn is_called(self) -> bool {
        self.call.is_some() || self.block.is_some()
    }

    fn import(self) -> Option<&'t str> {
        let module = self.arguments().next().filter(|it| it.is(NodeKind::Text))?;
        LOADERS.contains(&self.name).then(|| module.value())
    }
}

impl<'t> CallChain<'t> {
    /// The chain that `node` is the whole of. A name counts where it is a statement, as a Ruby call may be.
    pub fn ending_at(node: SyntaxNode<'t>) -> Option<Self> {
        let whole = node.wrapped();
        let goes_on = || whole.parent().and_then(inner).is_some_and(|it| it == whole);
        let is_chain = match node.kind() {
            NodeKind::Call | NodeKind::Member => !goes_on(),
            NodeKind::Name => node.is_statement(),
            _ => false,
        };
        is_chain.then(|| Self::of(node))
    }

    /// Reads any expression, and an attribute.
    pub fn of(node: SyntaxNode<'t>) -> Self {
        let mut links = Vec::new();
        let (mut next, mut call, mut block) = (Some(node), None, None);
        while let Some(step) = next.map(SyntaxNode::unwrapped) {
            next = inner(step);
            let own = match step.kind() {
                NodeKind::Call | NodeKind::Attribute => {
                    if call.is_some() {
                        links.push(ChainLink {
                            name: "",
                            node: step,
                            call,
                            block,
                        });
                    }
                    (call, block) = (arguments(step), step.field(Field::Block));
                    match step.field(Field::Object) {
                        Some(_) => step
                            .field(Field::Callee)
                            .or_else(|| step.field(Field::Name)),
                        // PHP's `exit` is a keyword.
                        None if next.is_none() => step.children().next(),
                        None => None,
                    }
                }
                NodeKind::Member => step.parts().last(),
                _ => Some(step),
            };
            if let Some(node) = own {
                let is_name = node.is_token() && !node.is_literal();
                let name = if is_name { node.value() } else { "" };
                links.push(ChainLink {
                    name,
                    node,
                    call: call.take(),
                    block: block.take(),
                });
            }
        }
        links.reverse();
        let mut chain = Self {
            node,
            links,
            label: String::new(),
        };
        chain.label = Vec::from_iter(chain.words()).join(".");
        chain
    }

    /// Its names. A module that is loaded in place, as in `require('node:assert').ok`, counts by its own name.
    pub fn words(&self) -> impl Iterator<Item = &'t str> {
        let word = |(at, link): (usize, &ChainLink<'t>)| match link.import() {
            Some(module) if at == 0 && self.links.len() > 1 => {
                let module = module.strip_prefix("node:").unwrap_or(module);
                module.strip_suffix("/strict").unwrap_or(module)
            }
            _ => link.name,
        };
        self.links
            .iter()
            .enumerate()
            .map(word)
            .filter(|it| !it.is_empty())
    }

    pub fn last_word(&self) -> &'t str {
        self.words().last().unwrap_or_default()
    }

    /// Those of all its links.
    pub fn arguments(&self) -> impl Iterator<Item = SyntaxNode<'t>> {
        let links = self.links.iter().filter(|link| link.import().is_none());
        links.flat_map(|link| link.arguments())
    }

    pub fn is_called(&self) -> bool {
        self.links.iter().any(|link| link.is_called())
    }

    /// See [`fits`].
    pub fn fits(&self, patterns: &str) -> bool {
        fits(patterns, &self.label)
    }

    pub(super) fn import(&self) -> Option<&'t str> {
        self.links.first()?.import()
    }
}

/// Whether a name with dots fits one of `patterns`.
///
/// `*` at the start stands for any links. At the end it stands for any further words, so `assert*` fits `assert`,
/// `assertEqual`, `assert_eq` and `assert.ok`, but not `assertion`.
pub fn fits(patterns: &str, label: &str) -> bool {
    patterns.split_ascii_whitespace().any(|pattern| {
        let core = pattern.trim_matches('*');
        let fits_start = |rest: &str| match rest.strip_prefix(core) {
            Some(end) if pattern.ends_with('*') => {
                core.ends_with(['.', '_']) || !end.starts_with(char::is_lowercase)
            }
            end => end == Some(""),
        };
        let mut later = label.match_indices('.').map(|(at, _)| &label[at + 1..]);
        fits_start(label) || (pattern.starts_with('*') && later.any(fits_start))
    })
}

/// What comes before the last link of `node`.
fn inner(node: SyntaxNode) -> Option<SyntaxNode> {
    match node.kind() {
        NodeKind::Member => node
            .parts()
            .next()
            .filter(|_| node.parts().nth(1).is_some()),
        NodeKind::Call | NodeKind::Attribute => {
            let named = [Field::Object, Field::Callee, Field::Name];
            let unnamed = || node.parts().next().filter(|_| !is_keyword_call(node));
            named
                .into_iter()
                .find_map(|field| node.field(field))
                .or_else(unnamed)
        }
        _ => None,
    }
}

fn is_keyword_call(node: SyntaxNode) -> bool {
    matches!(node.operator(), "exit" | "die")
}

fn arguments(call: SyntaxNode) -> Option<SyntaxNode> {
    let mut parts = call.parts();
    let list = parts.find(|it| it.is_field(Field::Arguments) || it.is(NodeKind::Arguments));
    list.or(is_keyword_call(call).then_some(call))
}
