//! Finds hooks and set-up files that drop tests, rewrite outcomes or clear the exit status.
//!
//! `tricks` lists the ways to do so in each language, and `test_main` follows the status through Go's `TestMain`.

mod test_main;
mod tricks;

use std::collections::HashMap;

use tricks::{Action, Effect, Trick};

use super::Finding;
use super::read::TestFile;
use super::read::code::excerpt;
use super::read::handler::ErrorHandler;
use crate::model::issue::IssueKind::{ConfigWeakened, SkipAdded};
use crate::source::outline::{
    CallChain, DefinitionKind, Field, Grammar, NodeKind, SyntaxNode, fits,
};

/// The calls by which a hook runs the test that it wraps.
const RUN_TEST: &str = "example.run ex.run example.call *invocation.proceed base.evaluate statement.evaluate *runTest *runBare";

struct Tampering<'a> {
    effect: Effect,
    /// What stays the same when it is moved or reworded.
    key: String,
    file: &'a TestFile<'a>,
    node: SyntaxNode<'a>,
}

/// `is_set_up` tells whether a runner loads a file for all tests.
pub fn findings<'a>(
    before: &'a [TestFile<'a>],
    after: &'a [TestFile<'a>],
    is_set_up: impl Fn(&TestFile) -> bool,
) -> Vec<Finding<'a>> {
    let [had, has] = [before, after]
        .map(|files| Vec::from_iter(files.iter().flat_map(|file| in_file(file, &is_set_up))));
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

fn in_file<'a>(
    file: &'a TestFile<'a>,
    is_set_up: &impl Fn(&TestFile) -> bool,
) -> Vec<Tampering<'a>> {
    let outline = &file.outline;
    let mut found = Vec::new();
    let mut add = |effect, key: String, node| {
        found.push(Tampering {
            effect,
            key,
            file,
            node,
        })
    };
    let is_set_up = is_set_up(file);
    let is_loaded = is_set_up || outline.tests().next().is_some();
    for node in outline
        .root()
        .descendants()
        .filter(|it| file.is_test_code(it.span().start))
    {
        let Some((action, label)) = Action::at(node) else {
            continue;
        };
        let around = || {
            outline
                .outwards(outline.definition_at(node.span().start))
                .map(|(_, it)| it)
        };
        let applies = |trick: &&Trick| {
            trick.action == action
                && fits(trick.names, &label)
                && (trick.within.is_empty() || around().any(|it| fits(trick.within, &it.name)))
                && (trick.when)(node)
                && (!trick.within.is_empty()
                    || action == Action::Defines
                    || (is_loaded && runs_for_all(file, node, is_set_up, trick.effect)))
        };
        if let Some(trick) = tricks::of(outline.grammar).iter().find(applies) {
            // Each further filter leaves out more.
            let is_filter = action == Action::Calls && trick.effect == Effect::DropsTests;
            let detail = if is_filter {
                super::read::code::code([node]).concat()
            } else {
                label
            };
            add(trick.effect, detail, node);
        }
    }
    for handler in ErrorHandler::all(outline)
        .iter()
        .filter(|it| it.hides_failures())
    {
        let hook = outline
            .outwards(outline.definition_at(handler.guarded.start))
            .next();
        let is_wrapper =
            hook.is_some_and(|(_, it)| fits("pytest_runtest_* pytest_pyfunc_call", &it.name));
        let guarded = handler
            .node
            .parent()
            .into_iter()
            .flat_map(SyntaxNode::descendants);
        let mut guarded = guarded
            .take_while(|it| it.span().start < handler.guarded.end)
            .filter(|it| it.span().start >= handler.guarded.start);
        if guarded.any(|it| {
            (is_wrapper && it.text() == "yield")
                || CallChain::ending_at(it).is_some_and(|it| it.fits(RUN_TEST))
        }) {
            add(Effect::RewritesOutcomes, "catch".to_owned(), handler.node);
        }
    }
    for hook in outline
        .definitions
        .iter()
        .filter(|it| it.kind == DefinitionKind::Hook)
    {
        let (node, Some(body)) = (
            outline.node(hook.node),
            hook.body.map(|it| outline.node(it)),
        ) else {
            continue;
        };
        if outline.grammar == Grammar::Go
            && hook.name == "TestMain"
            && test_main::loses_status(outline, node)
        {
            add(
                Effect::HidesPackage,
                format!("{:?}", file.path.parent()),
                node,
            );
        } else if outline.grammar == Grammar::Ruby
            && fits("*around*", &hook.name)
            && !uses_parameter(body)
        {
            add(Effect::DropsTests, "around".to_owned(), node);
        }
    }
    found
}

/// Whether `node` acts on the whole run, and is not what one test or a program under test does.
fn runs_for_all(file: &TestFile, node: SyntaxNode, is_set_up: bool, effect: Effect) -> bool {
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
