//! Python: pytest and unittest.

use regex::regex;

use super::LanguageRules;
use crate::base::words::mentions;
use crate::source::outline::MarkKind::*;
use crate::source::outline::NodeKind::*;
use crate::source::outline::{Definition, DefinitionKind, Field, OutlineReader, SyntaxNode};

pub const RULES: LanguageRules = LanguageRules {
    kinds: &[
        (Function, "function_definition lambda"),
        (Class, "class_definition"),
        (Attribute, "decorator"),
        (Import, "import_statement import_from_statement"),
        (Call, "call"),
        (Arguments, "argument_list"),
        (Member, "attribute"),
        (Index, "subscript"),
        (Name, "identifier dotted_name"),
        (Text, "string"),
        (Number, "integer float"),
        (Constant, "true false none"),
        (List, "list tuple set expression_list"),
        (Map, "dictionary"),
        (Pair, "pair keyword_argument"),
        (Assignment, "assignment augmented_assignment"),
        (
            Binary,
            "comparison_operator boolean_operator binary_operator",
        ),
        (Unary, "not_operator unary_operator"),
        (Wrapper, "parenthesized_expression await"),
        (Block, "block"),
        (If, "if_statement elif_clause"),
        (Else, "else_clause"),
        (Case, "case_clause"),
        (Loop, "for_statement while_statement"),
        (Try, "try_statement"),
        (Catch, "except_clause"),
        (Finally, "finally_clause"),
        (With, "with_statement"),
        (Return, "return_statement"),
        (Jump, "break_statement continue_statement"),
        (Throw, "raise_statement"),
        (Assert, "assert_statement"),
        (Sign, "pass_statement"),
    ],
    dissolved: "module expression_statement decorated_definition with_clause with_item line_continuation",
    respellings: &[
        // `class Box[T = int]`
        (|| regex!(r"\[\w+( = [\w.]+)\]"), b' '),
    ],
    hook_attributes: "*fixture *hookimpl",
    hook_names: "setUp* tearDown* asyncSetUp asyncTearDown setup teardown setup_method setup_class setup_module setup_function \
        teardown_method teardown_class teardown_module teardown_function pytest_* load_tests",
    is_test,
    words: &[
        (Skip, "skip xfail expectedFailure"),
        (RunIf, "skipUnless*"),
        (SkipIf, "skipif skip* xfail*"),
        (Focus, "only focus"),
        (Retry, "flaky retry"),
        (Timeout, "timeout"),
    ],
    options: &[(Timeout, "timeout deadline")],
    calls: &[
        (
            Skip,
            "pytest.skip pytest.xfail skip xfail *skipTest *SkipTest *mark.skip *mark.xfail",
        ),
        (SkipIf, "*mark.skipif *importorskip"),
        (Retry, "*mark.flaky"),
        (Wait, "*sleep"),
        (Timeout, "*mark.timeout"),
        (StepTimeout, "*wait_for *fail_after asyncio.timeout"),
    ],
    assertions: "*assert* *raises pytest.warns *deprecated_call expect.* *fnmatch_lines",
    failures: "pytest.fail self.fail",
    read_more,
    ..LanguageRules::NONE
};

fn is_test(reader: &OutlineReader, function: &Definition, _: bool) -> bool {
    // A class without a base is collected by its name, unless others inherit its tests.
    let is_collected = |outer: &Definition| {
        outer.kind == DefinitionKind::Class
            && (outer.name.starts_with("Test")
                || mentions(&outer.name, "mixin base tests")
                || reader.tree.node(outer.node).field(Field::Type).is_some())
    };
    function.name.starts_with("test")
        && reader.tree.node(function.node).field(Field::Name).is_some()
        && reader.around().all(|(_, outer)| is_collected(outer))
}

fn read_more<'t>(reader: &mut OutlineReader<'t>, node: SyntaxNode<'t>) {
    if let Some((target, value)) = node.is(Assignment).then(|| node.sides()).flatten()
        && target.text().ends_with("__test__")
        && value.truth() == Some(false)
    {
        reader.add_mark(Skip, "__test__ = False", node, None, reader.owner());
    }
}
