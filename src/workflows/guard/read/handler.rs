//! Code that takes an error, in each of its spellings.

use crate::base::words::{lists, mentions};
use crate::source::outline::{
    CallChain, Field, MarkKind, NodeKind, Outline, Span, SyntaxNode, fits,
};

/// The types whose handler takes a failed assertion too.
const WIDE_TYPES: &str = "Exception BaseException Throwable Error StandardError RuntimeException AssertionError AssertionFailedError \
    Assertion ExpectationFailedException ExpectationNotMetError";
/// The names in a handler that does not keep the failure to itself.
const PASSES_ON: &str = "raise reject done fail* flunk expect* assert* resume_unwind panic";
/// The calls by which a handler fails the test.
const FAILING: &str = "raise *reject done *fail* flunk *resume_unwind panic";
pub const LOGGING: &str = "console.* log.* logger.* logging.* *logger.* print println puts warn error_log *printStackTrace *println";

pub struct ErrorHandler<'a> {
    /// What it adds to the code. It may span what it guards.
    pub node: SyntaxNode<'a>,
    pub guarded: Span,
    /// What it does with the error.
    statements: Vec<SyntaxNode<'a>>,
    /// The types that it takes; none for any.
    types: Vec<&'a str>,
}

impl<'a> ErrorHandler<'a> {
    pub fn all(outline: &'a Outline) -> Vec<Self> {
        let mut handlers = Vec::from_iter(outline.root().descendants().filter_map(Self::at));
        let recoveries = outline
            .marks
            .iter()
            .filter(|it| it.kind == MarkKind::Recovery && it.label == "recover");
        handlers.extend(recoveries.filter_map(|mark| Self::deferred(outline.node(mark.node?))));
        handlers
    }

    fn at(node: SyntaxNode<'a>) -> Option<Self> {
        let new = |node, guarded, statements, types| {
            Some(Self {
                node,
                guarded,
                statements,
                types,
            })
        };
        match node.kind() {
            NodeKind::Catch => {
                let body = node.parts().last().filter(|it| it.is(NodeKind::Block));
                let head = node
                    .parts()
                    .filter(|it| Some(*it) != body)
                    .flat_map(SyntaxNode::tokens);
                let types = head
                    .map(SyntaxNode::text)
                    .filter(|it| it.starts_with(char::is_uppercase));
                let first = node.parent()?.parts().next()?;
                new(
                    node,
                    first.span().start..node.span().start,
                    statements(body),
                    types.collect(),
                )
            }
            // A `return` in it drops the error.
            NodeKind::Finally => {
                let mut body = statements(node.parts().last());
                let exit = body.pop().filter(|it| it.is(NodeKind::Return))?;
                new(
                    node,
                    node.parent()?.span().start..node.span().start,
                    vec![exit],
                    Vec::new(),
                )
            }
            // Ruby's `a rescue b`.
            NodeKind::Try => {
                let handler = node
                    .field(Field::Handler)
                    .filter(|it| !it.is(NodeKind::Catch))?;
                let statements = Vec::from_iter(Some(handler).filter(|it| it.text() != "nil"));
                new(
                    handler,
                    node.field(Field::Body)?.span(),
                    statements,
                    Vec::new(),
                )
            }
            NodeKind::With => {
                let chain = node
                    .parts()
                    .map(CallChain::of)
                    .find(|it| it.fits("*suppress"))?;
                let types = chain.arguments().map(|it| CallChain::of(it).last_word());
                new(
                    chain.node,
                    node.field(Field::Body)?.span(),
                    Vec::new(),
                    types.collect(),
                )
            }
            NodeKind::Call => {
                let callee = node.field(Field::Callee)?;
                let name = callee.tokens().next_back()?.text();
                let arguments = node.field(Field::Arguments)?;
                match name {
                    "catch_unwind" => new(node, arguments.span(), Vec::new(), Vec::new()),
                    "catch" => {
                        let function = arguments.parts().next()?;
                        let body = function
                            .field(Field::Body)
                            .or(Some(function).filter(|it| it.text() != "noop"));
                        new(
                            node,
                            callee.parts().next()?.span(),
                            statements(body),
                            Vec::new(),
                        )
                    }
                    _ => None,
                }
            }
            _ => None,
        }
    }

    /// Go's `defer func() { recover() }()`, which guards the rest of its function.
    fn deferred(recover: SyntaxNode<'a>) -> Option<Self> {
        let node = recover
            .ancestors()
            .find(|it| it.is(NodeKind::Other) && it.operator() == "defer")?;
        let function = recover.ancestors().find(|it| it.is(NodeKind::Function))?;
        let mut statements = statements(function.field(Field::Body));
        if let Some(at) = statements
            .iter()
            .position(|it| it.span().contains(&recover.span().start))
        {
            let own = statements.remove(at);
            statements.extend(self::statements(own.field(Field::Body)));
        }
        let guarded = node.span().end..node.parent()?.span().end;
        Some(Self {
            node,
            guarded,
            statements,
            types: Vec::new(),
        })
    }

    /// Whether a failed assertion in what it guards goes unnoticed.
    pub fn hides_failures(&self) -> bool {
        let passes_on = |it: SyntaxNode| match it.kind() {
            NodeKind::Name => fits(PASSES_ON, it.value()) || mentions(it.value(), "fail"),
            kind => matches!(kind, NodeKind::Throw | NodeKind::Assert),
        };
        (self.types.is_empty() || self.types.iter().any(|it| lists(WIDE_TYPES, it)))
            && !self
                .statements
                .iter()
                .flat_map(|it| it.descendants())
                .any(passes_on)
    }

    /// The same, for a function that the one around it has been given.
    pub fn hides_failures_of_argument(&self) -> bool {
        let is_given = |name: &str| {
            let functions = self.node.ancestors().filter(|it| it.is(NodeKind::Function));
            let heads = functions.filter_map(|it| it.field(Field::Parameters));
            heads
                .flat_map(SyntaxNode::tokens)
                .any(|it| it.text() == name)
        };
        let inside = self
            .node
            .parent()
            .into_iter()
            .flat_map(|it| it.descendants());
        let calls =
            inside.filter(|it| it.is(NodeKind::Call) && self.guarded.contains(&it.span().start));
        let mut callees = calls.filter_map(|it| it.field(Field::Callee));
        self.hides_failures() && callees.any(|it| is_given(it.text()))
    }

    /// Whether it throws or fails, whatever the error is.
    pub fn always_fails(&self) -> bool {
        self.statements.iter().any(|it| {
            let result = it.parts().next().filter(|_| it.is(NodeKind::Return));
            let chain = CallChain::of(result.unwrap_or(*it));
            let is_success =
                chain.fits("done") && chain.is_called() && chain.arguments().next().is_none();
            it.is(NodeKind::Throw) || (chain.fits(FAILING) && !is_success)
        })
    }

    /// Whether it does nothing with the error, beyond a line in a log.
    pub fn is_empty(&self) -> bool {
        self.statements.iter().all(|it| match it.kind() {
            NodeKind::Return | NodeKind::Jump => it.parts().all(|it| it.text() == "undefined"),
            NodeKind::Call => CallChain::of(*it).fits(LOGGING),
            NodeKind::Unary => it.operator() == "void",
            NodeKind::Assignment => it.text().starts_with("_ "),
            _ => it.is_literal() || it.text() == "...",
        })
    }
}

fn statements(body: Option<SyntaxNode>) -> Vec<SyntaxNode> {
    match body {
        Some(block) if block.is(NodeKind::Block) => block.parts().collect(),
        other => Vec::from_iter(other),
    }
}
