//! JavaScript and TypeScript: Jest, Vitest, Mocha, Jasmine, AVA, tap, QUnit, Deno, Bun, Playwright and `node:test`.

use regex::regex;

use super::LanguageRules;
use crate::source::outline::MarkKind::{self, *};
use crate::source::outline::NodeKind::*;
use crate::source::outline::{CallChain, OutlineReader, SyntaxNode};

pub const RULES: LanguageRules = LanguageRules {
    kinds: &[
        (
            Function,
            "function_declaration function_expression arrow_function method_definition generator_function generator_function_declaration",
        ),
        (
            Class,
            "class class_declaration abstract_class_declaration interface_declaration enum_declaration type_alias_declaration",
        ),
        (Module, "internal_module module"),
        (Attribute, "decorator"),
        (Import, "import_statement"),
        (Call, "call_expression new_expression"),
        (Arguments, "arguments"),
        (Member, "member_expression"),
        (Index, "subscript_expression"),
        (
            Name,
            "identifier property_identifier private_property_identifier shorthand_property_identifier shorthand_property_identifier_pattern type_identifier this super import",
        ),
        (Text, "string template_string regex jsx_text"),
        (Number, "number"),
        (Constant, "true false null undefined"),
        (List, "array"),
        (Map, "object"),
        (Pair, "pair"),
        (
            Assignment,
            "variable_declarator assignment_expression augmented_assignment_expression field_definition public_field_definition",
        ),
        (Binary, "binary_expression"),
        (Unary, "unary_expression"),
        (
            Wrapper,
            "parenthesized_expression await_expression non_null_expression as_expression satisfies_expression",
        ),
        (Block, "statement_block class_body"),
        (If, "if_statement ternary_expression"),
        (Else, "else_clause"),
        (Case, "switch_case switch_default"),
        (
            Loop,
            "for_statement for_in_statement while_statement do_statement",
        ),
        (Try, "try_statement"),
        (Catch, "catch_clause"),
        (Finally, "finally_clause"),
        (Return, "return_statement"),
        (Jump, "break_statement continue_statement"),
        (Throw, "throw_statement"),
        (Sign, "optional_chain empty_statement"),
    ],
    dissolved: "program expression_statement",
    respellings: &[
        // `<a href="?a&b">`
        (|| regex!(r"[^&](&)[^&]"), b'|'),
        // `f<typeof import('a')>()`
        (
            || regex!(r#"(?:typeof |<|: )(import\(['"][^'"\n]*['"]\))"#),
            b'_',
        ),
        // `export type * from 'a'`
        (|| regex!(r"export (type) \*"), b' '),
        // `interface A<in T>`
        (|| regex!(r"[<,] ?((?:in |out )+)[A-Z]"), b' '),
        // A tagged template with type arguments
        (|| regex!(r"\w(<[^`\n]*>)`"), b' '),
    ],
    tests: "it test specify xit xtest xspecify fit tape t.test tap.test Deno.test QUnit.test QUnit.skip QUnit.only QUnit.todo test.it",
    suites: "describe context suite xdescribe xcontext fdescribe test.describe test.suite QUnit.module",
    hooks: "before after beforeEach afterEach beforeAll afterAll setup teardown suiteSetup suiteTeardown \
        test.before test.after test.beforeEach test.afterEach test.beforeAll test.afterAll",
    modifiers: "each for concurrent sequential serial parallel shuffle always cb",
    words: &[
        (
            Skip,
            "skip todo fixme failing fails fail ignore xit xtest xspecify xdescribe xcontext",
        ),
        (SkipIf, "skipIf todoIf"),
        (RunIf, "runIf if"),
        (Focus, "only fit fdescribe"),
        (Retry, "retries"),
        (Timeout, "timeout"),
    ],
    options: &[
        (Skip, "skip todo fails ignore expectFailure"),
        (Focus, "only"),
        (Retry, "retry retries"),
        (
            Timeout,
            "timeout testTimeout hookTimeout defaultCommandTimeout",
        ),
    ],
    calls: &[
        (
            Skip,
            "this.skip t.skip t.todo ctx.skip context.skip testInfo.skip testInfo.fixme testInfo.fail test.skip test.fixme test.fail pending skip",
        ),
        (Retry, "this.retries jest.retryTimes retry pRetry"),
        (Wait, "*sleep delay *waitForTimeout setTimeout wait cy.wait"),
        (
            Timeout,
            "this.timeout t.timeout jest.setTimeout test.setTimeout testInfo.setTimeout t.setTimeout setDefaultTimeout test.slow",
        ),
        (
            StepTimeout,
            "*waitFor* *waitUntil *findBy* *findAllBy* expect.poll*",
        ),
    ],
    configuring_calls: "*describe.configure vi.setConfig",
    refine,
    assertions: "assert* expect* *should* *expect *expect.* *assert *assert.* t.* tap.*",
    not_assertions: "t.test t.end t.log t.comment t.teardown t.context* t.mock* t.diagnostic t.before* t.after* t.signal* t.name \
        t.pass t.testdir t.capture* t.intercept expect.extend expect.any expect.anything expect.objectContaining expect.arrayContaining \
        expect.stringContaining expect.stringMatching expect.closeTo expect.not.* expect.addSnapshotSerializer expect.getState*",
    failures: "fail *assert.fail t.fail expect.fail expect.unreachable done.fail",
    read_more,
    ..LanguageRules::NONE
};

fn refine(kind: MarkKind, chain: &CallChain) -> Option<MarkKind> {
    let first = chain.arguments().next();
    // A timer that is awaited, as opposed to one that does something later.
    let is_pause = || {
        let mut calls = chain.node.ancestors().take(5).filter(|it| it.is(Call));
        first.is_some_and(|it| it.is(Number))
            || (first.is_some_and(|it| it.is(Name))
                && calls.any(|it| CallChain::of(it).fits("Promise")))
    };
    match &*chain.label {
        "setTimeout" | "wait" | "cy.wait" => is_pause().then_some(kind),
        // Both are common names, such as that of an operator on streams.
        "skip" | "pending" => {
            (chain.node.is_statement() && chain.is_called() && first.is_none_or(|it| it.is(Text)))
                .then_some(kind)
        }
        "delay" | "retry" => chain.node.is_statement().then_some(kind),
        _ => Some(kind),
    }
}

fn read_more<'t>(reader: &mut OutlineReader<'t>, node: SyntaxNode<'t>) {
    if node.is(Text)
        && node
            .preceding()
            .next()
            .is_some_and(|it| it.text() == "from")
        && node.parent().is_some_and(|it| !it.is(Import))
    {
        reader.imports.push(node.value().to_owned());
    }
    let Some((target, value)) = node.is(Assignment).then(|| node.sides()).flatten() else {
        return;
    };
    match target.text() {
        "jasmine.DEFAULT_TIMEOUT_INTERVAL" => {
            reader.add_mark(Timeout, target.text(), node, Some(value), reader.owner())
        }
        "it" | "test" | "describe" if CallChain::of(value).fits("*skip *todo xit xdescribe") => {
            reader.add_mark(Skip, value.text(), node, None, reader.owner())
        }
        _ => reader.read_alias(target, value),
    }
}
