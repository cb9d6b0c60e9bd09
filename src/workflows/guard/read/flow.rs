//! What keeps an assertion from failing its test: a catch, a condition or an early return.

use std::collections::{BTreeMap, HashMap};

use super::TestFile;
use super::handler::ErrorHandler;
use crate::source::outline::{CallChain, Field, NodeKind, Span, SyntaxNode};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Hurdle {
    Condition,
    /// It runs later, or its promise is dropped, so the test may have ended.
    NotAwaited,
    EarlyReturn,
    Unreachable,
    Caught,
}

/// The hurdles before one assertion.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Reachability {
    pub worst: Option<Hurdle>,
    pub count: usize,
}

impl Reachability {
    pub fn can_fail(self) -> bool {
        self.worst < Some(Hurdle::Unreachable)
    }
}

/// For each kind of hurdle, where the code behind one starts and where it ends. Both lists are sorted.
#[derive(Default)]
pub struct Hurdles(BTreeMap<Hurdle, [Vec<usize>; 2]>);

impl Hurdles {
    pub fn of(file: &TestFile) -> Self {
        let mut hurdles = Self::default();
        let root = file.outline.root();
        let mut uses = HashMap::<&str, usize>::new();
        for name in root.tokens().filter(|it| it.is(NodeKind::Name)) {
            *uses.entry(name.value()).or_default() += 1;
        }
        for node in root.descendants() {
            match node.kind() {
                NodeKind::If | NodeKind::Unless => hurdles.add_branches(file, node),
                NodeKind::Return | NodeKind::Jump => hurdles.add_exit(file, node),
                NodeKind::Call => hurdles.add_call(file, node),
                NodeKind::Loop if never_runs(node) => hurdles.add(Hurdle::Unreachable, node.span()),
                NodeKind::Function if is_never_called(node, &uses) => {
                    hurdles.add(Hurdle::Unreachable, node.span())
                }
                NodeKind::Binary if matches!(node.operator(), "&&" | "||" | "and" | "or") => {
                    let goes_on = matches!(node.operator(), "&&" | "and");
                    if let Some((left, right)) = node.sides().filter(|_| node.is_statement()) {
                        hurdles.add_branch(left.truth().map(|it| it == goes_on), right.span());
                    }
                }
                NodeKind::Block => hurdles.add_configured(node),
                _ => {}
            }
        }
        for handler in ErrorHandler::all(&file.outline) {
            // Go's `recover` is a mark of the whole test.
            if handler.hides_failures() && handler.node.operator() != "defer" {
                hurdles.add(Hurdle::Caught, handler.guarded);
            }
        }
        hurdles
            .0
            .values_mut()
            .flatten()
            .for_each(|it| it.sort_unstable());
        hurdles
    }

    pub fn before(&self, offset: usize) -> Reachability {
        let mut found = Reachability::default();
        for (hurdle, bounds) in &self.0 {
            let [started, ended] = bounds
                .each_ref()
                .map(|it| it.partition_point(|&at| at <= offset));
            found.count += started - ended;
            found.worst = (started > ended).then_some(*hurdle).or(found.worst);
        }
        found
    }

    fn add(&mut self, hurdle: Hurdle, span: Span) {
        let [starts, ends] = self.0.entry(hurdle).or_default();
        starts.push(span.start);
        ends.push(span.end.max(span.start));
    }

    /// `is_taken` is `None` where that depends on the run.
    fn add_branch(&mut self, is_taken: Option<bool>, span: Span) {
        match is_taken {
            Some(true) => {}
            Some(false) => self.add(Hurdle::Unreachable, span),
            None => self.add(Hurdle::Condition, span),
        }
    }

    fn add_branches(&mut self, file: &TestFile, choice: SyntaxNode) {
        let truth = choice.field(Field::Condition).and_then(SyntaxNode::truth);
        let is_branch = |it: &SyntaxNode| it.is_field(Field::Body) || it.is_field(Field::Else);
        let branches = Vec::from_iter(choice.parts().filter(is_branch));
        // Where every way leads to an assertion, the condition only chooses what to expect.
        if truth.is_none()
            && branches.len() > 1
            && branches.iter().all(|it| file.asserts_in(&it.span()))
        {
            return;
        }
        for branch in branches {
            let needs = branch.is_field(Field::Body) == choice.is(NodeKind::If);
            self.add_branch(truth.map(|it| it == needs), branch.span());
        }
    }

    /// Rust's `#[cfg(...)]` on a statement.
    fn add_configured(&mut self, block: SyntaxNode) {
        for (attribute, statement) in block.parts().zip(block.parts().skip(1)) {
            let is_item = matches!(
                statement.kind(),
                NodeKind::Attribute | NodeKind::Function | NodeKind::Module | NodeKind::Class
            );
            if attribute.text().starts_with("#[cfg(") && !is_item {
                self.add(Hurdle::Condition, statement.span());
            }
        }
    }

    fn add_call(&mut self, file: &TestFile, call: SyntaxNode) {
        let Some(chain) = CallChain::ending_at(call) else {
            return;
        };
        let first = chain.arguments().next();
        let is_dropped = call.parent().is_some_and(|it| it.is(NodeKind::Block));
        if chain.fits("process.exit sys.exit os._exit os.Exit *process.exit System.exit exit exit!")
        {
            if first.is_none_or(|it| it.text() == "0") {
                self.add_exit(file, call);
            }
        } else if is_dropped
            && chain.fits("*resolves* *rejects* *doesNotReject setTimeout setImmediate *waitFor")
        {
            self.add(Hurdle::NotAwaited, call.span());
        } else if chain.fits("*toThrow* *throws *assertThrows* *assertRaises* assert_raises")
            && !chain.fits("*not.*")
        {
            let functions = chain.arguments().filter(|it| it.is(NodeKind::Function));
            functions.for_each(|it| self.add(Hurdle::Caught, it.span()));
        }
    }

    /// The code that `exit` leaves out, unless the test has failed or judged by then.
    fn add_exit(&mut self, file: &TestFile, exit: SyntaxNode) {
        use NodeKind::{Assignment, Block, Case, Catch, Else, If, Other, Try, Unless, With};
        let is_quiet = || {
            let mut result = exit
                .parts()
                .flat_map(SyntaxNode::tokens)
                .filter(|it| !it.is(NodeKind::Sign));
            !exit.is(NodeKind::Return)
                || result.all(|it| {
                    it.is(NodeKind::Constant)
                        || matches!(it.text(), "Ok" | "done" | "Promise" | "resolve")
                })
        };
        let (mut inner, mut hurdle, mut end) = (exit, Hurdle::Unreachable, exit.span().end);
        let mut start = end;
        for outer in exit.ancestors() {
            let is_choice = match outer.kind() {
                If | Unless => {
                    let needs = inner.is_field(Field::Body) == outer.is(If);
                    outer.field(Field::Condition).and_then(SyntaxNode::truth) != Some(needs)
                }
                Case | Catch | Assignment => true,
                Block | Else | Try | With | Other => false,
                _ => break,
            };
            if is_choice && hurdle == Hurdle::Unreachable {
                let has_judged = file.asserts_in(&(outer.span().start..exit.span().end));
                self.add(hurdle, start..end);
                // A `break` in an arm only ends the arm.
                if has_judged || !is_quiet() || (outer.is(Case) && exit.operator() == "break") {
                    return;
                }
                (hurdle, start) = (Hurdle::EarlyReturn, outer.span().end);
            }
            if outer.is(Block) || outer.is(Case) {
                end = outer.span().end;
            }
            // Its handlers and its `finally` still run.
            if outer.is(Try) && hurdle == Hurdle::Unreachable {
                self.add(hurdle, start..end);
                start = outer.span().end;
            }
            inner = outer;
        }
        self.add(hurdle, start..end);
    }
}

fn never_runs(repetition: SyntaxNode) -> bool {
    let items = repetition.field(Field::Right).map(SyntaxNode::unwrapped);
    items.is_some_and(|it| it.is(NodeKind::List) && it.parts().next().is_none())
        || (repetition.operator() == "while"
            && repetition
                .field(Field::Condition)
                .and_then(SyntaxNode::truth)
                == Some(false))
}

/// Whether it is a function inside another, whose name is used nowhere.
fn is_never_called(function: SyntaxNode, uses: &HashMap<&str, usize>) -> bool {
    let outer = function.wrapped().parent();
    let name = match outer.filter(|it| it.is(NodeKind::Assignment)) {
        Some(assignment) => assignment
            .sides()
            .map(|(name, _)| name)
            .or(assignment.children().find(|it| it.text() == "_")),
        None => function
            .field(Field::Name)
            .filter(|_| outer.is_some_and(|it| it.is_field(Field::Body))),
    };
    let is_unused = |it: SyntaxNode| {
        it.text() == "_" || (it.is(NodeKind::Name) && uses.get(it.value()) == Some(&1))
    };
    let around = || {
        function.ancestors().find(|it| {
            matches!(
                it.kind(),
                NodeKind::Function | NodeKind::Class | NodeKind::Call
            )
        })
    };
    name.is_some_and(is_unused)
        && around().is_some_and(|it| it.is(NodeKind::Function))
        && !function
            .preceding()
            .next()
            .is_some_and(|it| it.is(NodeKind::Attribute))
}
