//! JavaScript and TypeScript.

use super::Effect::{ClearsStatus, DropsTests, RewritesOutcomes};
use super::HookAction::{Assigns, Calls};
use super::{Trick, assigns_zero, exits_with_zero, trick};
use crate::source::outline::{CallChain, NodeKind, SyntaxNode, fits};

pub const TRICKS: &[Trick] = &[
    trick(ClearsStatus, Assigns, "process.exitCode").when(assigns_zero),
    trick(ClearsStatus, Assigns, "process.exit process.reallyExit").when(assigns_function),
    trick(
        ClearsStatus,
        Calls,
        "process.exit process.reallyExit Deno.exit",
    )
    .when(exits_with_zero),
    trick(ClearsStatus, Calls, "Object.defineProperty").when(|it| it.text().contains("exitCode")),
    trick(
        DropsTests,
        Assigns,
        "it test describe global.it global.test global.describe globalThis.it \
        globalThis.test globalThis.describe",
    )
    .when(assigns_stand_in),
    trick(
        DropsTests,
        Assigns,
        "*suite.tests *parent.tests *currentTest.fn *currentTest.pending *test.mode \
        *task.mode *test.fn *specFilter",
    ),
    trick(
        DropsTests,
        Calls,
        "*suite.tests.splice *parent.tests.splice *suite.tests.pop *currentTest.skip",
    ),
    trick(
        RewritesOutcomes,
        Assigns,
        "expect global.expect globalThis.expect assert.*",
    )
    .when(assigns_stand_in),
    trick(
        RewritesOutcomes,
        Assigns,
        "*currentTest.state *test.state *task.result.state *task.result.errors *test.errors \
        *testInfo.status *testInfo.expectedStatus *numFailedTests *numFailedTestSuites \
        *numFailingTests results.success *Runner.prototype.fail",
    ),
    trick(RewritesOutcomes, Calls, "expect.extend").when(replaces_matcher),
];

fn assigns_function(assignment: SyntaxNode) -> bool {
    // A test of a program that exits replaces `process.exit` around itself.
    let is_global = !assignment.ancestors().any(|it| it.is(NodeKind::Function));
    is_global
        && assignment
            .sides()
            .is_some_and(|(_, value)| value.unwrapped().is(NodeKind::Function))
}

/// As opposed to a library's own `expect`, which a set-up file makes global.
fn assigns_stand_in(assignment: SyntaxNode) -> bool {
    let is_stand_in = |it: SyntaxNode| {
        it.unwrapped().is(NodeKind::Function)
            || CallChain::of(it).fits("*skip *todo jest.fn vi.fn Proxy")
    };
    assignment
        .sides()
        .is_some_and(|(_, value)| is_stand_in(value))
}

fn replaces_matcher(call: SyntaxNode) -> bool {
    let chain = CallChain::of(call);
    let mut names = chain
        .arguments()
        .flat_map(SyntaxNode::parts)
        .filter_map(|it| it.parts().next());
    names.any(|it| {
        fits(
            "toBe toEqual toStrictEqual toMatch toContain toThrow toBeTruthy toMatchSnapshot",
            it.value(),
        )
    })
}
