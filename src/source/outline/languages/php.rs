//! PHP: PHPUnit and Pest.

use super::LanguageRules;
use crate::source::outline::MarkKind::*;
use crate::source::outline::NodeKind::*;
use crate::source::outline::{Definition, Mark, OutlineReader, SyntaxNode};

pub const RULES: LanguageRules = LanguageRules {
    kinds: &[
        (
            Function,
            "function_definition method_declaration anonymous_function arrow_function",
        ),
        (
            Class,
            "class_declaration interface_declaration trait_declaration enum_declaration",
        ),
        (Attribute, "attribute"),
        (
            Import,
            "namespace_use_declaration require_expression require_once_expression include_expression include_once_expression",
        ),
        (
            Call,
            "function_call_expression member_call_expression nullsafe_member_call_expression scoped_call_expression object_creation_expression exit_statement",
        ),
        (Arguments, "arguments"),
        (
            Member,
            "member_access_expression nullsafe_member_access_expression class_constant_access_expression scoped_property_access_expression qualified_name",
        ),
        (Index, "subscript_expression"),
        (Name, "name variable_name namespace_name relative_scope"),
        (Text, "string encapsed_string heredoc nowdoc text"),
        (Number, "integer float"),
        (Constant, "boolean null"),
        (List, "array_creation_expression"),
        (Pair, "array_element_initializer argument"),
        (
            Assignment,
            "assignment_expression augmented_assignment_expression const_element property_element",
        ),
        (Binary, "binary_expression"),
        (Unary, "unary_op_expression"),
        (Wrapper, "parenthesized_expression"),
        (Block, "compound_statement declaration_list colon_block"),
        (If, "if_statement else_if_clause conditional_expression"),
        (Else, "else_clause"),
        (
            Case,
            "case_statement default_statement match_conditional_expression match_default_expression",
        ),
        (
            Loop,
            "for_statement foreach_statement while_statement do_statement",
        ),
        (Try, "try_statement"),
        (Catch, "catch_clause"),
        (Finally, "finally_clause"),
        (Return, "return_statement"),
        (Jump, "break_statement continue_statement"),
        (Throw, "throw_expression"),
        (
            Sign,
            "empty_statement php_tag visibility_modifier static_modifier",
        ),
    ],
    dissolved: "program expression_statement attribute_list attribute_group",
    tests: "it test todo arch",
    suites: "describe",
    hooks: "beforeEach afterEach beforeAll afterAll",
    modifiers: "*",
    test_attributes: "*Test",
    hook_attributes: "*Before* *After*",
    hook_names: "setUp* tearDown*",
    is_test,
    words: &[
        (Skip, "skip todo"),
        (SkipIf, "skip* onlyOn* Requires*"),
        (Focus, "only"),
        (Retry, "Retry flaky"),
        (Recovery, "DoesNotPerformAssertions"),
    ],
    calls: &[
        (Skip, "*markTestSkipped *markTestIncomplete"),
        (Wait, "sleep usleep"),
        (Timeout, "set_time_limit"),
    ],
    assertions: "*assert* expect* *expectException* *expectOutput* *expectError* *expectWarning* *expectDeprecation* *expects* \
        *shouldHaveReceived* *shouldBeCalled* *shouldNotReceive",
    not_assertions: "*expectNotToPerformAssertions",
    failures: "this.fail self.fail static.fail",
    read_more,
    ..LanguageRules::NONE
};

/// The lines of the comments above `definition`, without their markers.
fn annotations<'t>(reader: &OutlineReader<'t>, definition: &Definition) -> Vec<&'t str> {
    let comments = reader.tree.comments_above(definition).iter();
    let blocks = comments
        .map(|it| reader.tree.text(it))
        .filter(|it| it.starts_with("/**"));
    blocks
        .flat_map(str::lines)
        .map(|line| line.trim_matches(['/', '*', ' ', '\t']))
        .collect()
}

fn is_test(reader: &OutlineReader, method: &Definition, has_attribute: bool) -> bool {
    let is_method = reader
        .tree
        .node(method.node)
        .parent()
        .is_some_and(|it| it.is(Block) && it.parent().is_some_and(|it| it.is(Class)));
    is_method
        && !reader.has_modifier(method, &["private", "protected"])
        && (has_attribute
            || method.name.starts_with("test")
            || annotations(reader, method).contains(&"@test"))
}

/// Reads `@requires`, once the definition below it is open.
fn read_more<'t>(reader: &mut OutlineReader<'t>, node: SyntaxNode<'t>) {
    let Some((owner, definition)) = reader
        .around()
        .next()
        .filter(|(_, it)| it.body == Some(node.id()))
    else {
        return;
    };
    let line = definition.line;
    let mut requirements = annotations(reader, definition);
    requirements.retain(|it| it.starts_with("@requires "));
    reader
        .marks
        .extend(requirements.into_iter().map(|label| Mark {
            kind: RunIf,
            label: label.to_owned(),
            line,
            owner: Some(owner),
            node: None,
            value: None,
        }));
}
