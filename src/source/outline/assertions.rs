//! The places at which a test can fail on purpose.

use super::OutlineReader;
use super::chain::{CallChain, fits};
use super::definitions::DefinitionKind;
use super::tree::{Field, NodeId, NodeKind, SyntaxNode};

/// A function of the tests' own with such a name is taken to assert, where its result goes unused.
const HELPERS: &str = "assert* Assert* check* Check* verify* Verify* expect* Expect*";

#[derive(Debug, Clone, Copy)]
pub struct Assertion {
    pub node: NodeId,
    pub form: AssertionForm,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum AssertionForm {
    /// The node is a [`CallChain`], such as `expect(a).toBe(b)`.
    Call,
    /// This condition must hold. The node is an `assert` or an `if`.
    Holds(NodeId),
    /// The node is an `if` that fails the test when this condition holds.
    FailsIf(NodeId),
    /// The test fails if it gets to the node.
    Fails,
}

impl<'t> OutlineReader<'t> {
    pub(super) fn read_asserting_call(&mut self, chain: &CallChain<'t>) {
        let rules = self.rules;
        let is_statement = chain.node.is_statement();
        let is_helper = || {
            let own = ["self.", "this.", "static.", "s.", "suite."]
                .iter()
                .find_map(|it| chain.label.strip_prefix(it));
            let name = own.unwrap_or(&chain.label).trim_start_matches('_');
            is_statement && chain.is_called() && !name.contains('.') && fits(HELPERS, name)
        };
        if !(chain.is_called() || is_statement) {
        } else if chain.fits(rules.failures) {
            self.add_failure(chain.node);
        } else if (chain.fits(rules.assertions) || is_helper()) && !chain.fits(rules.not_assertions)
        {
            self.add_assertion(chain.node, AssertionForm::Call);
        }
    }

    pub(super) fn read_asserting_statement(&mut self, node: SyntaxNode<'t>) {
        let Some(first) = node.parts().next() else {
            return;
        };
        if node.is(NodeKind::Assert) {
            return self.add_assertion(node, AssertionForm::Holds(first.id()));
        }
        // What a stand-in throws is an input of the test.
        let is_in_test_itself = || {
            let function = node.ancestors().find(|it| {
                matches!(
                    it.kind(),
                    NodeKind::Function | NodeKind::Catch | NodeKind::Try | NodeKind::With
                )
            });
            let body = function
                .and_then(|it| it.field(Field::Body))
                .map(SyntaxNode::id);
            (self.around().next())
                .is_some_and(|(_, it)| it.kind == DefinitionKind::Test && it.body == body)
        };
        let thrown = CallChain::of(first);
        if thrown.fits("*AssertionError *AssertionFailedError")
            || (is_in_test_itself() && self.rules.meaning_of_call(&thrown).is_none())
        {
            self.add_failure(node);
        }
    }

    /// The assertion is the condition that leads to the failure, where there is one.
    fn add_failure(&mut self, failure: SyntaxNode) {
        let leads_to_it = |it: &SyntaxNode| {
            matches!(
                it.kind(),
                NodeKind::Block | NodeKind::Else | NodeKind::Return | NodeKind::Wrapper
            )
        };
        let branch = failure
            .ancestors()
            .take_while(leads_to_it)
            .last()
            .unwrap_or(failure);
        let choice = branch
            .parent()
            .filter(|it| it.is(NodeKind::If) || it.is(NodeKind::Unless));
        let Some((choice, condition)) =
            choice.and_then(|it| Some((it, it.field(Field::Condition)?)))
        else {
            return self.add_assertion(failure, AssertionForm::Fails);
        };
        let form = match branch.is_field(Field::Body) == choice.is(NodeKind::If) {
            true => AssertionForm::FailsIf(condition.id()),
            false => AssertionForm::Holds(condition.id()),
        };
        if self
            .assertions
            .last()
            .is_none_or(|last| last.node != choice.id())
        {
            self.add_assertion(choice, form);
        }
    }

    pub(super) fn add_assertion(&mut self, node: SyntaxNode, form: AssertionForm) {
        self.assertions.push(Assertion {
            node: node.id(),
            form,
        });
    }
}
