//! Rust. What a macro or an attribute is given is read as code wherever it can be.

use regex::regex;

use super::LanguageRules;
use crate::source::outline::MarkKind::{self, *};
use crate::source::outline::NodeKind::*;
use crate::source::outline::{CallChain, Definition, OutlineReader, SyntaxNode};

pub const RULES: LanguageRules = LanguageRules {
    kinds: &[
        (
            Function,
            "function_item function_signature_item closure_expression macro_definition",
        ),
        (
            Class,
            "struct_item enum_item union_item trait_item type_item impl_item",
        ),
        (Module, "mod_item"),
        (Attribute, "attribute_item inner_attribute_item"),
        (Import, "use_declaration"),
        (Call, "call_expression macro_invocation"),
        (Arguments, "arguments"),
        (
            Member,
            "field_expression scoped_identifier scoped_type_identifier",
        ),
        (Index, "index_expression"),
        (
            Name,
            "identifier field_identifier type_identifier primitive_type self crate super metavariable",
        ),
        (Text, "string_literal raw_string_literal char_literal"),
        (Number, "integer_literal float_literal"),
        (Constant, "boolean_literal"),
        (List, "array_expression tuple_expression"),
        (Map, "field_initializer_list"),
        (Pair, "field_initializer"),
        (
            Assignment,
            "let_declaration assignment_expression compound_assignment_expr const_item static_item",
        ),
        (Binary, "binary_expression"),
        (Unary, "unary_expression"),
        (
            Wrapper,
            "parenthesized_expression await_expression try_expression reference_expression generic_function generic_type struct_expression",
        ),
        (Block, "block declaration_list"),
        (If, "if_expression"),
        (Else, "else_clause"),
        (Case, "match_arm"),
        (Loop, "for_expression while_expression loop_expression"),
        (Return, "return_expression"),
        (Jump, "break_expression continue_expression"),
        (
            Sign,
            "empty_statement visibility_modifier mutable_specifier",
        ),
    ],
    dissolved: "source_file expression_statement attribute",
    respellings: &[
        // `unsafe extern "C" { safe fn f(); }`
        (|| regex!(r#"\b(unsafe) extern "\w+" \{"#), b' '),
        (|| regex!(r"\b(safe) (?:fn|static)\b"), b' '),
        // A variable called `raw`
        (|| regex!(r"&(raw)[^ \w]"), b'_'),
        // In what a macro is given
        (|| regex!(r"(~)"), b'!'),
    ],
    test_attributes: "*test *rstest *test_case *quickcheck *proptest *wasm_bindgen_test *cargo_test *apply",
    is_test,
    words: &[
        (Skip, "ignore"),
        (RunIf, "cfg cfg_attr"),
        (Retry, "retry flaky_test"),
        (Timeout, "timeout"),
        (Recovery, "should_panic"),
    ],
    calls: &[
        (Wait, "*sleep *sleep_ms"),
        (Retry, "retry"),
        (StepTimeout, "timeout* *time.timeout* *recv_timeout*"),
    ],
    refine,
    assertions: "*assert* debug_assert* prop_assert* *unwrap_err* *expect_err* expect* eqnice",
    failures: "panic unreachable",
    read_more,
    ..LanguageRules::NONE
};

fn is_test(reader: &OutlineReader, function: &Definition, has_attribute: bool) -> bool {
    // As in `#[cfg_attr(unix, test)]`.
    let is_conditional_test = |&id| {
        let chain = CallChain::of(reader.tree.node(id));
        chain.fits("cfg_attr")
            && chain
                .arguments()
                .skip(1)
                .any(|it| CallChain::of(it).fits("*test"))
    };
    has_attribute || function.attributes.iter().any(is_conditional_test)
}

fn refine(kind: MarkKind, chain: &CallChain) -> Option<MarkKind> {
    let mut arguments = chain.arguments();
    let Some(condition) = arguments.next().filter(|_| kind == RunIf) else {
        return Some(kind);
    };
    if chain.fits("cfg_attr") {
        let ignores = arguments.any(|it| it.text().starts_with("ignore"));
        let is_always = holds_in_tests(condition) == Some(true);
        return ignores.then_some(if is_always { Skip } else { SkipIf });
    }
    match holds_in_tests(condition) {
        Some(holds) => (!holds).then_some(Skip),
        None => Some(kind),
    }
}

/// Whether the condition of a `cfg` holds when tests are built, if that is the same everywhere.
fn holds_in_tests(condition: SyntaxNode) -> Option<bool> {
    let chain = CallChain::of(condition);
    let parts = || Vec::from_iter(chain.arguments().map(holds_in_tests));
    let decided_by = |deciding: bool| match parts() {
        parts if parts.contains(&Some(deciding)) => Some(deciding),
        parts => (!parts.contains(&None)).then_some(!deciding),
    };
    match &*chain.label {
        "test" => Some(true),
        "not" => parts().first().copied()?.map(|holds| !holds),
        "any" => decided_by(true),
        "all" => decided_by(false),
        _ => condition.truth(),
    }
}

fn read_more<'t>(reader: &mut OutlineReader<'t>, node: SyntaxNode<'t>) {
    if node.is(Attribute) && node.text().starts_with("#!") {
        reader.read_attribute(node, reader.owner());
    }
}
