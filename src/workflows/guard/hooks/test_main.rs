//! Follows the exit status of a Go package's tests through its `TestMain`.
//!
//! Go exits with the result of `m.Run()` when `TestMain` returns, so only an `os.Exit` can lose it.

use std::collections::HashSet;

use crate::source::outline::{CallChain, DefinitionKind, Field, NodeKind, Outline, SyntaxNode};

/// How many helpers deep the tests are followed.
const DEEPEST_HELPER: usize = 3;

/// Whether `main` runs no test, or can exit 0 after one failed.
pub fn loses_status(outline: &Outline, main: SyntaxNode) -> bool {
    let trace = StatusTrace::of(outline, main, DEEPEST_HELPER);
    !trace.has_run || trace.is_lost
}

/// A walk through one function that is given the `*testing.M`.
struct StatusTrace<'a> {
    outline: &'a Outline,
    depth: usize,
    body: Option<SyntaxNode<'a>>,
    /// The name of the `*testing.M`.
    tests: &'a str,
    /// The variables that hold the status.
    holders: HashSet<&'a str>,
    has_run: bool,
    is_lost: bool,
    /// The function can return 0 after a test failed.
    returns_zero: bool,
}

impl<'a> StatusTrace<'a> {
    fn of(outline: &'a Outline, function: SyntaxNode<'a>, depth: usize) -> Self {
        let mut parameters = function
            .field(Field::Parameters)
            .into_iter()
            .flat_map(SyntaxNode::parts);
        let tests = parameters
            .find(|it| it.text().ends_with(".M"))
            .and_then(|it| it.field(Field::Name));
        let mut trace = Self {
            outline,
            depth,
            body: function.field(Field::Body),
            tests: tests.map_or("", SyntaxNode::text),
            holders: HashSet::new(),
            has_run: false,
            is_lost: false,
            returns_zero: false,
        };
        let nodes = || {
            function
                .field(Field::Body)
                .into_iter()
                .flat_map(SyntaxNode::descendants)
        };
        let is_deferred = |it: &SyntaxNode| {
            it.ancestors()
                .any(|it| it.is(NodeKind::Other) && it.operator() == "defer")
        };
        let mut has_left = false;
        for node in nodes().filter(|it| !is_deferred(it)) {
            // What an unconditional exit or return leaves out never happens.
            if has_left && node.parent() == trace.body {
                break;
            }
            has_left |= trace.step(node) && node.parent() == trace.body;
        }
        for node in nodes().filter(is_deferred) {
            trace.step(node);
        }
        trace
    }

    /// Returns whether `node` ends the function.
    fn step(&mut self, node: SyntaxNode<'a>) -> bool {
        match node.kind() {
            NodeKind::Assignment => {
                let Some((name, value)) = node.sides() else {
                    return false;
                };
                let is_zero = self.is_zero(value);
                if self.carries_status(value) || (self.is_on_failure(node) && !is_zero) {
                    self.holders.insert(name.text());
                } else if is_zero && (node.parent() == self.body || self.is_on_failure(node)) {
                    self.holders.remove(name.text());
                }
                false
            }
            NodeKind::Return => {
                self.returns_zero |= node
                    .parts()
                    .next()
                    .is_some_and(|it| self.drops_status(node, it));
                true
            }
            NodeKind::Call => self.call(node),
            _ => false,
        }
    }

    fn call(&mut self, node: SyntaxNode<'a>) -> bool {
        let chain = CallChain::of(node);
        if chain.fits("os.Exit syscall.Exit") {
            let status = chain.arguments().next();
            // The arguments of a deferred call are worked out at once.
            let is_early = node.parent().is_some_and(|it| it.operator() == "defer");
            self.is_lost |= status.is_some_and(|it| {
                self.drops_status(node, it) || (is_early && !self.runs_tests(it))
            });
            return true;
        }
        if self.is_run(&chain) {
            let is_dead = |it: SyntaxNode| {
                it.is(NodeKind::If)
                    && it.field(Field::Condition).and_then(SyntaxNode::truth) == Some(false)
            };
            let helper = self.helper(&chain);
            self.is_lost |= helper.as_ref().is_some_and(|it| it.is_lost);
            self.has_run |= !node.ancestors().any(is_dead) && helper.is_none_or(|it| it.has_run);
        }
        false
    }

    /// Whether leaving at `exit` with `status` can give 0 after a failure.
    fn drops_status(&self, exit: SyntaxNode<'a>, status: SyntaxNode<'a>) -> bool {
        if self.carries_status(status) {
            return false;
        }
        let may_be_zero = self.is_zero(status)
            || status.is(NodeKind::Name)
            || self.runs_tests(status)
            || status.tokens().any(|it| self.holders.contains(it.text()));
        // An earlier `if code != 0 { os.Exit(code) }` has passed the failure on.
        let has_passed_on = || {
            let mut earlier = exit
                .preceding()
                .filter(|it| it.is(NodeKind::If))
                .flat_map(SyntaxNode::descendants);
            earlier.any(|it| self.is_failing_exit(it))
        };
        let is_on_success = self
            .conditions(exit)
            .any(|(condition, holds)| self.failure_test(condition) == Some(!holds));
        may_be_zero
            && (self.has_run || self.runs_tests(status))
            && !is_on_success
            && !has_passed_on()
    }

    fn is_failing_exit(&self, node: SyntaxNode<'a>) -> bool {
        let chain = CallChain::of(node);
        let status = match node.kind() {
            NodeKind::Return => node.parts().next(),
            NodeKind::Call if chain.fits("panic log.Fatal* log.Panic*") => {
                return self.is_on_failure(node);
            }
            NodeKind::Call if chain.fits("os.Exit") => chain.arguments().next(),
            _ => None,
        };
        status.is_some_and(|it| !self.is_zero(it)) && self.is_on_failure(node)
    }

    fn carries_status(&self, value: SyntaxNode<'a>) -> bool {
        let value = value.unwrapped();
        match value.kind() {
            NodeKind::Name => self.holders.contains(value.text()),
            NodeKind::Call => {
                let chain = CallChain::of(value);
                let wipes = chain.fits("min") && chain.arguments().any(|it| self.is_zero(it));
                match self.is_run(&chain) {
                    true => self.helper(&chain).is_none_or(|it| !it.returns_zero),
                    false => {
                        !wipes
                            && (chain.arguments().any(|it| self.carries_status(it))
                                || (chain.label.is_empty() && self.runs_tests(value)))
                    }
                }
            }
            NodeKind::Binary => {
                matches!(value.operator(), "+" | "|")
                    && value.parts().any(|it| self.carries_status(it))
            }
            _ => false,
        }
    }

    /// `m.Run()`, or a call that is handed `m` or `m.Run`.
    fn is_run(&self, chain: &CallChain) -> bool {
        let run = format!("{}.Run", self.tests);
        chain.label == run
            || chain
                .arguments()
                .any(|it| it.text() == self.tests || it.text() == run)
    }

    fn runs_tests(&self, value: SyntaxNode) -> bool {
        value.tokens().any(|it| it.text() == self.tests)
    }

    /// The function of this file that `chain` hands the tests to.
    fn helper(&self, chain: &CallChain) -> Option<Self> {
        let mut functions = self.outline.definitions.iter();
        let helper =
            functions.find(|it| it.kind == DefinitionKind::Function && it.name == chain.label)?;
        let trace = Self::of(
            self.outline,
            self.outline.node(helper.node),
            self.depth.checked_sub(1)?,
        );
        (!trace.tests.is_empty()).then_some(trace)
    }

    fn is_zero(&self, value: SyntaxNode) -> bool {
        let mut constants = self
            .outline
            .definitions
            .iter()
            .filter(|it| it.name == value.text());
        value.unwrapped().text() == "0"
            || constants.any(|it| {
                it.body
                    .is_some_and(|it| self.outline.node(it).text() == "0")
            })
    }

    /// The conditions around `node`, each with whether it holds there.
    fn conditions(&self, node: SyntaxNode<'a>) -> impl Iterator<Item = (SyntaxNode<'a>, bool)> {
        let branches = node
            .ancestors()
            .filter(|it| it.is_field(Field::Body) || it.is_field(Field::Else));
        branches.filter_map(|it| {
            Some((
                it.parent()?.field(Field::Condition)?,
                it.is_field(Field::Body),
            ))
        })
    }

    fn is_on_failure(&self, node: SyntaxNode<'a>) -> bool {
        self.conditions(node)
            .any(|(condition, holds)| self.failure_test(condition) == Some(holds))
    }

    /// `Some(true)` for a condition such as `code != 0`, and `Some(false)` for `code == 0`.
    fn failure_test(&self, condition: SyntaxNode<'a>) -> Option<bool> {
        let (left, right) = condition.sides()?;
        if condition.operator() == "&&" {
            return self.failure_test(left).or_else(|| self.failure_test(right));
        }
        match (
            self.carries_status(left),
            condition.operator(),
            right.text(),
        ) {
            (true, "!=" | ">", "0") | (true, "==" | ">=", "1") => Some(true),
            (true, "==", "0") => Some(false),
            _ => None,
        }
    }
}
