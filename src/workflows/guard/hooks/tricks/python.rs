//! pytest's hooks, and unittest.

use super::Effect::{ClearsStatus, DropsTests, RewritesOutcomes};
use super::HookAction::{Assigns, Calls, Defines, Returns};
use super::{Trick, assigns_zero, exits_with_zero, is_zero, trick};
use crate::source::outline::{CallChain, NodeKind, SyntaxNode, fits};

const COLLECTING: &str = "pytest_collection* pytest_runtestloop pytest_generate_tests";

pub const TRICKS: &[Trick] = &[
    trick(DropsTests, Assigns, "*items")
        .within(COLLECTING)
        .when(|it| !only_reorders(it)),
    trick(DropsTests, Calls, "*items.remove *items.pop *items.clear")
        .within(COLLECTING)
        .when(|it| !is_put_back(it)),
    trick(
        DropsTests,
        Assigns,
        "*option.keyword *option.markexpr *option.deselect *option.ignore* \
        *option.collectonly config.args item.obj item.runtest pyfuncitem.obj",
    )
    .within("pytest_*"),
    trick(DropsTests, Calls, "*option.deselect.* *option.ignore.*").within("pytest_*"),
    trick(DropsTests, Returns, "return")
        .within("pytest_ignore_collect")
        .when(|it| returned(it).is_some_and(|it| it.truth() != Some(false))),
    trick(DropsTests, Returns, "return")
        .within("pytest_runtestloop pytest_runtest_protocol pytest_pyfunc_call pytest_collection")
        .when(|it| returned(it).is_some_and(|it| it.truth() == Some(true)) && !runs_test(it)),
    trick(DropsTests, Returns, "return")
        .within("pytest_pycollect_makeitem")
        .when(|it| returned(it).is_some_and(|it| it.text() == "[]")),
    trick(DropsTests, Returns, "return")
        .within("load_tests")
        .when(|it| {
            returned(it)
                .is_some_and(|it| it.text().ends_with("TestSuite()") || it.text().contains(" if "))
        }),
    trick(RewritesOutcomes, Assigns, "*outcome *wasxfail *excinfo")
        .within("pytest_runtest_* pytest_report_* pytest_pyfunc_call pytest_exception_interact")
        .when(|it| {
            it.text()
                .split('=')
                .next()
                .is_some_and(|it| it.contains('.'))
                && !it.text().contains("failed")
        }),
    trick(RewritesOutcomes, Calls, "*force_result").within("pytest_runtest_* pytest_pyfunc_call"),
    trick(
        RewritesOutcomes,
        Assigns,
        "*TestCase.assert* *TestCase.fail *TestCase.run *addFailure *addError \
        *wasSuccessful",
    ),
    trick(RewritesOutcomes, Defines, "wasSuccessful addFailure")
        .when(|it| !it.text().contains("super(")),
    trick(ClearsStatus, Assigns, "*session.exitstatus *testsfailed")
        .within("pytest_*")
        .when(assigns_zero),
    trick(ClearsStatus, Returns, "return")
        .within("pytest_cmdline_main")
        .when(|it| returned(it).is_some_and(is_zero)),
    trick(ClearsStatus, Calls, "os._exit sys.exit exit").when(exits_with_zero),
    trick(ClearsStatus, Calls, "pytest.exit atexit.register")
        .when(|it| CallChain::of(it).arguments().skip(1).any(is_zero)),
    trick(ClearsStatus, Calls, "unittest.main")
        .when(|it| it.text().contains("exit=False") && it.is_statement()),
];

fn returned(statement: SyntaxNode) -> Option<SyntaxNode> {
    statement.parts().next()
}

fn function_around(node: SyntaxNode) -> impl Iterator<Item = SyntaxNode> {
    (node
        .ancestors()
        .find(|it| it.is(NodeKind::Function))
        .into_iter())
    .flat_map(SyntaxNode::descendants)
}

/// Whether the hook around `node` runs the tests itself, as one for asynchronous tests does.
fn runs_test(node: SyntaxNode) -> bool {
    function_around(node).take(2000).any(|it| {
        it.is(NodeKind::Name)
            && fits(
                "obj function runtestprotocol pytest_runtest_protocol",
                it.text(),
            )
            && it.parent().is_some_and(|it| !it.is(NodeKind::Function))
    })
}

/// `items[:] = sorted(items)`, or the sum of the lists into which they were sorted.
fn only_reorders(assignment: SyntaxNode) -> bool {
    let Some((_, value)) = assignment
        .sides()
        .filter(|_| assignment.is(NodeKind::Assignment))
    else {
        return false;
    };
    let chain = CallChain::of(value);
    let is_all = |it: SyntaxNode| it.is(NodeKind::Name) && it.text() == "items";
    (chain.fits("sorted reversed list random.sample")
        && chain
            .arguments()
            .next()
            .is_some_and(|it| is_all(it) || CallChain::of(it).fits("sorted reversed")))
        || value.operator() == "+"
        || value.text().ends_with("[::-1]")
}

fn is_put_back(removal: SyntaxNode) -> bool {
    let mut calls = function_around(removal)
        .take(2000)
        .filter_map(CallChain::ending_at);
    calls.any(|it| it.fits("*items.insert *items.append *items.extend"))
}
