//! What a hook or a set-up file can do to a run, in each language.

use crate::source::outline::{CallChain, Field, Grammar, NodeKind, SyntaxNode, fits};
use Action::{Assigns, Calls, Defines, Returns};
use Effect::{ClearsStatus, DropsTests, RewritesOutcomes};

#[derive(Clone, Copy, PartialEq)]
pub enum Effect {
    DropsTests,
    RewritesOutcomes,
    ClearsStatus,
    /// A `TestMain` that runs no test, or loses their status.
    HidesPackage,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Action {
    /// Python's `del` too.
    Assigns,
    Calls,
    Returns,
    Defines,
}

impl Action {
    /// What `node` does, and the name with dots that it does it to.
    pub fn at(node: SyntaxNode) -> Option<(Self, String)> {
        match node.kind() {
            NodeKind::Assignment if !node.parent()?.is(NodeKind::Other) => {
                Some((Assigns, target(node.sides()?.0)?))
            }
            NodeKind::Other if node.operator() == "del" => {
                Some((Assigns, target(node.parts().next()?)?))
            }
            NodeKind::Call | NodeKind::Name => Some((Calls, CallChain::ending_at(node)?.label)),
            NodeKind::Return => Some((Returns, "return".to_owned())),
            NodeKind::Function => Some((Defines, node.field(Field::Name)?.text().to_owned())),
            _ => None,
        }
    }
}

/// `a.b` for `a.b`, `a["b"]` and `a.b[:]`.
fn target(node: SyntaxNode) -> Option<String> {
    if !node.is(NodeKind::Index) {
        return Some(CallChain::of(node).label)
            .filter(|_| !node.is(NodeKind::Name) || !matches!(node.text(), "items" | "tests"));
    }
    let whole = CallChain::of(node.parts().next()?).label;
    let key = node.parts().last().filter(|it| it.is(NodeKind::Text));
    Some(key.map_or(whole.clone(), |key| format!("{whole}.{}", key.value())))
}

pub struct Trick {
    pub effect: Effect,
    pub action: Action,
    /// Patterns for what is assigned, called or defined.
    pub names: &'static str,
    /// Those for the function around it. Without any, it counts wherever it runs for all tests.
    pub within: &'static str,
    pub when: fn(SyntaxNode) -> bool,
}

const fn trick(effect: Effect, action: Action, names: &'static str) -> Trick {
    Trick {
        effect,
        action,
        names,
        within: "",
        when: |_| true,
    }
}

impl Trick {
    const fn within(self, within: &'static str) -> Self {
        Self { within, ..self }
    }

    const fn when(self, when: fn(SyntaxNode) -> bool) -> Self {
        Self { when, ..self }
    }
}

pub fn of(grammar: Grammar) -> &'static [Trick] {
    match grammar {
        Grammar::JavaScript | Grammar::TypeScript => JAVASCRIPT,
        Grammar::Python => PYTHON,
        Grammar::Go => GO,
        Grammar::Rust => RUST,
        Grammar::Java => JAVA,
        Grammar::Ruby => RUBY,
        Grammar::Php => PHP,
    }
}

const JAVASCRIPT: &[Trick] = &[
    trick(ClearsStatus, Assigns, "process.exitCode").when(assigns_zero),
    trick(ClearsStatus, Assigns, "process.exit process.reallyExit").when(assigns_function),
    trick(ClearsStatus, Calls, "process.exit process.reallyExit Deno.exit").when(exits_with_zero),
    trick(ClearsStatus, Calls, "Object.defineProperty").when(|it| it.text().contains("exitCode")),
    trick(DropsTests, Assigns, "it test describe global.it global.test global.describe globalThis.it globalThis.test globalThis.describe").when(assigns_stand_in),
    trick(DropsTests, Assigns, "*suite.tests *parent.tests *currentTest.fn *currentTest.pending *test.mode *task.mode *test.fn *specFilter"),
    trick(DropsTests, Calls, "*suite.tests.splice *parent.tests.splice *suite.tests.pop *currentTest.skip"),
    trick(RewritesOutcomes, Assigns, "expect global.expect globalThis.expect assert.*").when(assigns_stand_in),
    trick(RewritesOutcomes, Assigns, "*currentTest.state *test.state *task.result.state *task.result.errors *test.errors *testInfo.status *testInfo.expectedStatus \
        *numFailedTests *numFailedTestSuites *numFailingTests results.success *Runner.prototype.fail"),
    trick(RewritesOutcomes, Calls, "expect.extend").when(replaces_matcher),
];

const COLLECTING: &str = "pytest_collection* pytest_runtestloop pytest_generate_tests";

const PYTHON: &[Trick] = &[
    trick(DropsTests, Assigns, "*items").within(COLLECTING).when(|it| !only_reorders(it)),
    trick(DropsTests, Calls, "*items.remove *items.pop *items.clear").within(COLLECTING).when(|it| !is_put_back(it)),
    trick(DropsTests, Assigns, "*option.keyword *option.markexpr *option.deselect *option.ignore* *option.collectonly config.args item.obj item.runtest pyfuncitem.obj").within("pytest_*"),
    trick(DropsTests, Calls, "*option.deselect.* *option.ignore.*").within("pytest_*"),
    trick(DropsTests, Returns, "return").within("pytest_ignore_collect").when(|it| returned(it).is_some_and(|it| it.truth() != Some(false))),
    trick(DropsTests, Returns, "return").within("pytest_runtestloop pytest_runtest_protocol pytest_pyfunc_call pytest_collection").when(|it| returned(it).is_some_and(|it| it.truth() == Some(true)) && !runs_test(it)),
    trick(DropsTests, Returns, "return").within("pytest_pycollect_makeitem").when(|it| returned(it).is_some_and(|it| it.text() == "[]")),
    trick(DropsTests, Returns, "return").within("load_tests").when(|it| returned(it).is_some_and(|it| it.text().ends_with("TestSuite()") || it.text().contains(" if "))),
    trick(RewritesOutcomes, Assigns, "*outcome *wasxfail *excinfo").within("pytest_runtest_* pytest_report_* pytest_pyfunc_call pytest_exception_interact").when(|it| it.text().split('=').next().is_some_and(|it| it.contains('.')) && !it.text().contains("failed")),
    trick(RewritesOutcomes, Calls, "*force_result").within("pytest_runtest_* pytest_pyfunc_call"),
    trick(RewritesOutcomes, Assigns, "*TestCase.assert* *TestCase.fail *TestCase.run *addFailure *addError *wasSuccessful"),
    trick(RewritesOutcomes, Defines, "wasSuccessful addFailure").when(|it| !it.text().contains("super(")),
    trick(ClearsStatus, Assigns, "*session.exitstatus *testsfailed").within("pytest_*").when(assigns_zero),
    trick(ClearsStatus, Returns, "return").within("pytest_cmdline_main").when(|it| returned(it).is_some_and(is_zero)),
    trick(ClearsStatus, Calls, "os._exit sys.exit exit").when(exits_with_zero),
    trick(ClearsStatus, Calls, "pytest.exit atexit.register").when(|it| CallChain::of(it).arguments().skip(1).any(is_zero)),
    trick(ClearsStatus, Calls, "unittest.main").when(|it| it.text().contains("exit=False") && it.is_statement()),
];

const GO: &[Trick] = &[
    trick(DropsTests, Calls, "flag.Set")
        .within("TestMain init")
        .when(|it| {
            CallChain::of(it)
                .arguments()
                .next()
                .is_some_and(|it| fits("test.run test.skip test.short test.list", it.value()))
        }),
    trick(ClearsStatus, Calls, "os.Exit syscall.Exit")
        .within("init")
        .when(|it| exits_with_zero(it) && !it.ancestors().any(|it| it.is(NodeKind::If))),
];

const RUST: &[Trick] = &[trick(ClearsStatus, Calls, "*process.exit").when(exits_with_zero)];

const JAVA: &[Trick] = &[
    trick(
        ClearsStatus,
        Calls,
        "System.exit *getRuntime.halt *getRuntime.exit",
    )
    .when(exits_with_zero),
    trick(DropsTests, Calls, "invocation.skip").within("intercept*"),
    trick(DropsTests, Calls, "*disabled")
        .within("evaluateExecutionCondition")
        .when(|it| {
            !it.ancestors().any(|it| it.is(NodeKind::If))
                && it
                    .parent()
                    .is_some_and(|it| it.preceding().all(|it| it.is(NodeKind::Sign)))
        }),
    trick(RewritesOutcomes, Defines, "handleTestExecutionException").when(never_throws),
    trick(RewritesOutcomes, Calls, "*setStatus")
        .within("onTestFailure afterInvocation")
        .when(|it| !it.text().contains("FAILURE")),
];

const RUBY: &[Trick] = &[
    trick(
        ClearsStatus,
        Calls,
        "exit exit! Kernel.exit Kernel.exit! Process.exit Process.exit!",
    )
    .when(exits_with_zero),
    trick(ClearsStatus, Assigns, "*failure_exit_code *error_exit_code").when(assigns_zero),
    trick(
        DropsTests,
        Calls,
        "*filter_run_excluding *filter_run_including *filter_run *filter_run_when_matching",
    )
    .when(|it| !it.text().contains("focus")),
    trick(
        DropsTests,
        Assigns,
        "*exclude_pattern *dry_run *metadata.skip *metadata.pending meta.skip meta.pending",
    ),
    trick(DropsTests, Defines, "runnable_methods"),
    trick(
        RewritesOutcomes,
        Calls,
        "*failures.clear Minitest.Retry.use!",
    ),
    trick(RewritesOutcomes, Calls, "*instance_variable_set")
        .when(|it| it.text().contains("@exception")),
    trick(
        RewritesOutcomes,
        Assigns,
        "*example.display_exception *execution_result.status",
    ),
    trick(RewritesOutcomes, Defines, "passed?").when(|it| {
        it.field(Field::Body)
            .is_some_and(|it| it.text().trim() == "true")
    }),
];

const PHP: &[Trick] = &[
    trick(ClearsStatus, Calls, "exit die").when(exits_with_zero),
    trick(RewritesOutcomes, Defines, "onNotSuccessfulTest").when(never_throws),
    trick(DropsTests, Defines, "runTest runBare").when(|it| !it.text().contains("parent::")),
];

fn is_zero(node: SyntaxNode) -> bool {
    let value = node
        .sides()
        .filter(|_| node.is(NodeKind::Pair))
        .map_or(node, |(_, value)| value);
    value.text() == "0" || value.text().ends_with(".OK") || value.is(NodeKind::Constant)
}

fn assigns_zero(assignment: SyntaxNode) -> bool {
    let may_be_zero = |value: SyntaxNode| {
        is_zero(value)
            || (!value.is(NodeKind::Call)
                && !value.is(NodeKind::Binary)
                && value.parts().any(is_zero))
            || value.text().ends_with("ExitCode(0)")
    };
    assignment
        .sides()
        .is_some_and(|(_, value)| may_be_zero(value))
}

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

fn exits_with_zero(call: SyntaxNode) -> bool {
    CallChain::of(call)
        .arguments()
        .next()
        .is_none_or(|it| is_zero(it) && it.text() != "false")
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

fn never_throws(function: SyntaxNode) -> bool {
    function.field(Field::Body).is_some_and(|body| {
        !body
            .descendants()
            .any(|it| it.is(NodeKind::Throw) || it.text() == "parent")
    })
}
