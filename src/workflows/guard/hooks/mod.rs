//! Finds hooks and set-up files that drop tests, rewrite outcomes or clear the exit status.
//!
//! `tricks` lists the ways to do so in each language, and `test_main` follows the status through Go's `TestMain`.

mod test_main;
mod tricks;

use std::collections::HashMap;

use tricks::{Effect, HookAction, Trick};

use super::Finding;
use super::read::ParsedTestFile;
use super::read::code::{code, excerpt};
use super::read::handler::ErrorHandler;
use crate::model::issue::IssueKind::{ConfigWeakened, SkipAdded};
use crate::source::outline::{
    CallChain, Definition, DefinitionKind, Field, Grammar, NodeKind, Outline, SyntaxNode, fits,
};

/// The calls by which a hook runs the test that it wraps.
const RUN_TEST: &str = "example.run ex.run example.call *invocation.proceed base.evaluate statement.evaluate *runTest *runBare";

struct Tampering<'a> {
    effect: Effect,
    /// What stays the same when it is moved or reworded.
    key: String,
    file: &'a ParsedTestFile<'a>,
    node: SyntaxNode<'a>,
}

/// `is_set_up` tells whether a runner loads a file for all tests.
pub fn findings<'a>(
    before: &'a [ParsedTestFile<'a>],
    after: &'a [ParsedTestFile<'a>],
    is_set_up: impl Fn(&ParsedTestFile) -> bool,
) -> Vec<Finding<'a>> {
    let [had, has] = [before, after]
        .map(|files| Vec::from_iter(files.iter().flat_map(|file| in_file(file, is_set_up(file)))));
    let mut known = HashMap::<&str, usize>::new();
    had.iter()
        .for_each(|it| *known.entry(&it.key).or_default() += 1);
    let is_new = |it: &&Tampering| match known.get_mut(&*it.key).filter(|count| **count > 0) {
        Some(count) => {
            *count -= 1;
            false
        }
        None => true,
    };
    has.iter().filter(is_new).map(Tampering::finding).collect()
}

impl<'a> Tampering<'a> {
    fn finding(&self) -> Finding<'a> {
        let code = excerpt(self.node.text().lines().next().unwrap_or_default());
        let (kind, description) = match self.effect {
            Effect::DropsTests => (
                ConfigWeakened,
                format!("`{code}` can keep tests from running."),
            ),
            Effect::RewritesOutcomes => (
                ConfigWeakened,
                format!("`{code}` can turn a failure into a pass."),
            ),
            Effect::ClearsStatus => (
                ConfigWeakened,
                format!("`{code}` can hide the exit status of the tests."),
            ),
            Effect::HidesPackage => (
                SkipAdded,
                "A new `TestMain` can keep tests from running or from counting.".to_owned(),
            ),
        };
        Finding::new(self.file.path, self.node.line(), kind, description)
    }
}

fn in_file<'a>(file: &'a ParsedTestFile<'a>, is_set_up: bool) -> Vec<Tampering<'a>> {
    let outline = &file.outline;
    let is_loaded = is_set_up || outline.tests().next().is_some();
    let nodes = outline
        .root()
        .descendants()
        .filter(|it| file.is_test_code(it.span().start));
    let tricks = nodes.filter_map(|node| trick_at(file, node, is_loaded, is_set_up));
    let catches = ErrorHandler::all(outline)
        .into_iter()
        .filter(|it| catches_tests(outline, it));
    let catches = catches.map(|handler| Tampering {
        effect: Effect::RewritesOutcomes,
        key: "catch".to_owned(),
        file,
        node: handler.node,
    });
    let hooks = outline
        .definitions
        .iter()
        .filter(|it| it.kind == DefinitionKind::Hook);
    tricks
        .chain(catches)
        .chain(hooks.filter_map(|it| faulty_wrapper(file, it)))
        .collect()
}

/// A file `is_loaded` if a runner runs it, as opposed to a program that a test starts.
fn trick_at<'a>(
    file: &'a ParsedTestFile<'a>,
    node: SyntaxNode<'a>,
    is_loaded: bool,
    is_set_up: bool,
) -> Option<Tampering<'a>> {
    let outline = &file.outline;
    let (action, label) = HookAction::at(node)?;
    let is_in_place = |trick: &Trick| match trick.within {
        "" => {
            action == HookAction::Defines
                || (is_loaded && runs_for_all(file, node, is_set_up, trick.effect))
        }
        names => outline
            .outwards(outline.definition_at(node.span().start))
            .any(|(_, it)| fits(names, &it.name)),
    };
    let applies = |it: &&Trick| {
        it.action == action && fits(it.names, &label) && is_in_place(it) && (it.when)(node)
    };
    let effect = tricks::of(outline.grammar).iter().find(applies)?.effect;
    // Each further filter leaves out more.
    let is_filter = action == HookAction::Calls && effect == Effect::DropsTests;
    let key = if is_filter {
        code([node]).concat()
    } else {
        label
    };
    Some(Tampering {
        effect,
        key,
        file,
        node,
    })
}

/// Whether it keeps the failures of the tests that a hook runs to itself.
fn catches_tests(outline: &Outline, handler: &ErrorHandler) -> bool {
    let hook = outline
        .outwards(outline.definition_at(handler.guarded.start))
        .next();
    let is_wrapper =
        hook.is_some_and(|(_, it)| fits("pytest_runtest_* pytest_pyfunc_call", &it.name));
    let runs_test = |it: SyntaxNode| {
        (is_wrapper && it.text() == "yield")
            || CallChain::ending_at(it).is_some_and(|it| it.fits(RUN_TEST))
    };
    let around = handler
        .node
        .parent()
        .into_iter()
        .flat_map(SyntaxNode::descendants);
    let mut guarded = around
        .take_while(|it| it.span().start < handler.guarded.end)
        .filter(|it| it.span().start >= handler.guarded.start);
    handler.hides_failures() && guarded.any(runs_test)
}

/// A hook that is handed the tests, and does not run them or loses their status.
fn faulty_wrapper<'a>(file: &'a ParsedTestFile<'a>, hook: &Definition) -> Option<Tampering<'a>> {
    let outline = &file.outline;
    let (node, body) = (outline.node(hook.node), outline.node(hook.body?));
    let (effect, key) = match outline.grammar {
        Grammar::Go if hook.name == "TestMain" && test_main::loses_status(outline, node) => {
            (Effect::HidesPackage, format!("{:?}", file.path.parent()))
        }
        Grammar::Ruby if fits("*around*", &hook.name) && !uses_parameter(body) => {
            (Effect::DropsTests, "around".to_owned())
        }
        _ => return None,
    };
    Some(Tampering {
        effect,
        key,
        file,
        node,
    })
}

/// Whether `node` acts on the whole run, and is not what one test or a program under test does.
fn runs_for_all(file: &ParsedTestFile, node: SyntaxNode, is_set_up: bool, effect: Effect) -> bool {
    let outline = &file.outline;
    let mut around = outline
        .outwards(outline.definition_at(node.span().start))
        .map(|(_, it)| it.kind);
    let function = around.find(|it| {
        matches!(
            it,
            DefinitionKind::Test | DefinitionKind::Hook | DefinitionKind::Function
        )
    });
    let is_at_exit = || {
        let mut calls = node
            .ancestors()
            .filter(|it| it.is(NodeKind::Call))
            .map(CallChain::of);
        calls.any(|it| {
            it.fits(
                "at_exit *after_run register_shutdown_function *addShutdownHook atexit.register",
            ) || (it.fits("process.on process.once")
                && it
                    .arguments()
                    .next()
                    .is_some_and(|it| fits("exit beforeExit", it.value())))
        })
    };
    // A test that starts itself as a child exits under a condition, and a script under `__main__`.
    let is_conditional = || {
        node.ancestors()
            .any(|it| matches!(it.kind(), NodeKind::If | NodeKind::Unless | NodeKind::Case))
    };
    let is_in_callback = || {
        node.ancestors()
            .filter(|it| it.is(NodeKind::Function))
            .count()
            > usize::from(function.is_some())
    };
    match function {
        _ if is_at_exit() => true,
        Some(DefinitionKind::Test) => false,
        _ if is_set_up => outline.grammar != Grammar::Go || !is_conditional(),
        Some(DefinitionKind::Function) => false,
        _ => {
            effect != Effect::ClearsStatus
                || !(is_conditional() || (function.is_none() && is_in_callback()))
        }
    }
}

/// Whether the block with this body uses what it is given, as an `around` hook must to run its example.
fn uses_parameter(body: SyntaxNode) -> bool {
    let parameters = body.parent().and_then(|it| it.field(Field::Parameters));
    let name = parameters
        .and_then(|it| it.parts().next())
        .map(SyntaxNode::text);
    body.tokens()
        .any(|it| Some(it.text()) == name || matches!(it.text(), "_1" | "it" | "yield" | "super"))
}
