//! What keeps an assertion from failing its test: a catch, a condition or an early return.

use std::collections::{BTreeMap, HashMap};

use super::ParsedTestFile;
use super::handler::ErrorHandler;
use crate::base::words::{lists, mentions};
use crate::source::outline::{CallChain, DefinitionKind, Field, NodeKind, Span, SyntaxNode};

const EXITS: &str = "process.exit sys.exit os._exit os.Exit *process.exit System.exit exit exit!";
/// The calls that do their work later, so that a test must wait for them.
const DEFERRING: &str = "*resolves* *rejects* *doesNotReject *waitFor *then setTimeout setImmediate process.nextTick \
    queueMicrotask *thread.spawn tokio.spawn";
/// The assertions that run code and want it to fail.
const EXPECTING_ERROR: &str = "*toThrow* *throw *throws *assertThrows* *assertThatThrownBy* *assertRaises* *assert_raises \
    *raises *rejects *Panics*";
/// The calls that leave some items of a list out.
const FILTERS: &str = "slice filter take skip first drop reject select";

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Hurdle {
    Condition,
    /// It runs later, or its promise is dropped, so the test may have ended.
    NotAwaited,
    /// Something around it takes an error, and may or may not pass it on.
    Handled,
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
    pub fn of(file: &ParsedTestFile) -> Self {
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
                NodeKind::Loop if node.field(Field::Right).is_some_and(is_filtered) => {
                    hurdles.add(Hurdle::Condition, node.span())
                }
                NodeKind::Function | NodeKind::Other if is_dropped_code(file, node) => {
                    hurdles.add(Hurdle::Unreachable, node.span())
                }
                NodeKind::With => hurdles.add_context(node),
                // Few runners go through a generator.
                NodeKind::Function if node.children().any(|it| it.text() == "*") => {
                    hurdles.add(Hurdle::NotAwaited, node.span())
                }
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
            if handler.node.operator() == "defer" || handler.always_fails() {
                continue;
            }
            let hurdle = if handler.hides_failures() {
                Hurdle::Caught
            } else {
                Hurdle::Handled
            };
            hurdles.add(hurdle, handler.guarded);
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

    fn add_branches(&mut self, file: &ParsedTestFile, choice: SyntaxNode) {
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

    fn add_call(&mut self, file: &ParsedTestFile, call: SyntaxNode) {
        let Some(chain) = CallChain::ending_at(call) else {
            return;
        };
        let first = chain.arguments().next();
        let is_dropped = call.parent().is_some_and(|it| it.is(NodeKind::Block));
        let mut add_to_callbacks = |hurdle| {
            let functions = chain.arguments().filter(|it| it.is(NodeKind::Function));
            functions.for_each(|it| self.add(hurdle, it.span()));
        };
        if chain.fits(EXITS) {
            if first.is_none_or(|it| it.text() == "0") {
                self.add_exit(file, call);
            }
        } else if is_dropped && chain.fits(DEFERRING) {
            self.add(Hurdle::NotAwaited, call.span());
        } else if expects_error(&chain) {
            // One that takes a parameter is handed the error, to check it.
            let runs_code = |it: &SyntaxNode| {
                let parameters = it.field(Field::Parameters);
                it.is(NodeKind::Function) && parameters.is_none_or(|it| it.text() == "()")
            };
            chain
                .arguments()
                .filter(runs_code)
                .for_each(|it| self.add(Hurdle::Caught, it.span()));
        } else if chain.links.first().is_some_and(|it| is_empty_list(it.node)) {
            add_to_callbacks(Hurdle::Unreachable);
        } else if chain.fits("*forEach *for_each *each") && is_filtered(call) {
            add_to_callbacks(Hurdle::Condition);
        } else if let Some(block) = call.parent().filter(|_| chain.fits("*expectException")) {
            self.add(Hurdle::Handled, call.span().end..block.span().end);
        }
    }

    /// Python's `with pytest.raises(...)`.
    fn add_context(&mut self, with: SyntaxNode) {
        if let Some(body) = with.field(Field::Body)
            && with
                .parts()
                .any(|it| CallChain::of(it).fits(EXPECTING_ERROR))
        {
            self.add(Hurdle::Handled, body.span());
        }
    }

    /// The code that `exit` leaves out, unless the test has failed or judged by then.
    fn add_exit(&mut self, file: &ParsedTestFile, exit: SyntaxNode) {
        use NodeKind::{Assignment, Block, Case, Catch, Else, If, Other, Try, Unless, With};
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
                if has_judged
                    || !is_quiet(file, exit)
                    || (outer.is(Case) && exit.operator() == "break")
                {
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

fn expects_error(chain: &CallChain) -> bool {
    let is_rspec = || {
        chain.fits("expect.to")
            && chain
                .arguments()
                .any(|it| CallChain::of(it).fits("raise_error raise_exception"))
    };
    (chain.fits(EXPECTING_ERROR) && !chain.fits("*not.*")) || is_rspec()
}

/// Whether the test may pass when it leaves at `exit`. A function inside it returns its values for other reasons.
fn is_quiet(file: &ParsedTestFile, exit: SyntaxNode) -> bool {
    let ends_test = is_in_test_itself(file, exit);
    let is_harmless = |it: SyntaxNode| match it.kind() {
        NodeKind::Sign | NodeKind::Constant => true,
        NodeKind::Name if ends_test => !mentions(it.text(), "e err error fail reject bail"),
        _ => ends_test || matches!(it.text(), "Ok" | "done" | "Promise" | "resolve"),
    };
    !exit.is(NodeKind::Return) || exit.tokens().all(is_harmless)
}

/// As opposed to a function inside the test.
fn is_in_test_itself(file: &ParsedTestFile, node: SyntaxNode) -> bool {
    let outline = &file.outline;
    let function = node.ancestors().find(|it| it.is(NodeKind::Function));
    let body = function
        .and_then(|it| it.field(Field::Body))
        .map(SyntaxNode::id);
    let mut around = outline.outwards(outline.definition_at(node.span().start));
    around.any(|(_, it)| it.kind == DefinitionKind::Test && it.body == body)
}

/// Whether it is a closure or an `async` block that a test makes and never runs.
fn is_dropped_code(file: &ParsedTestFile, node: SyntaxNode) -> bool {
    let is_code = || match node.kind() {
        NodeKind::Function => node.field(Field::Name).is_none(),
        _ => matches!(node.operator(), "->" | "async"),
    };
    node.parent().is_some_and(|it| it.is(NodeKind::Block))
        && is_code()
        && is_in_test_itself(file, node)
}

/// Whether it is a part of a list, such as `cases.slice(1)` or `cases[:1]`.
fn is_filtered(items: SyntaxNode) -> bool {
    let is_range = |it: SyntaxNode| matches!(it.operator(), ":" | "..");
    (items.is(NodeKind::Index) && items.parts().skip(1).any(is_range))
        || CallChain::of(items)
            .words()
            .skip(1)
            .any(|word| lists(FILTERS, word))
}

fn is_empty_list(node: SyntaxNode) -> bool {
    let node = node.unwrapped();
    (node.is(NodeKind::List) && node.parts().next().is_none())
        || lists("0 0..0 range(0)", node.text())
}

fn never_runs(repetition: SyntaxNode) -> bool {
    repetition.field(Field::Right).is_some_and(is_empty_list)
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
