//! Java: JUnit and TestNG, with AssertJ, Hamcrest, Truth and Mockito.

use regex::regex;

use super::LanguageRules;
use crate::source::outline::MarkKind::*;
use crate::source::outline::NodeKind::*;
use crate::source::outline::{CallChain, Definition, DefinitionKind, Field, OutlineReader};

pub const RULES: LanguageRules = LanguageRules {
    kinds: &[
        (
            Function,
            "method_declaration constructor_declaration compact_constructor_declaration lambda_expression",
        ),
        (
            Class,
            "class_declaration interface_declaration enum_declaration record_declaration annotation_type_declaration",
        ),
        (Attribute, "annotation marker_annotation"),
        (Import, "import_declaration"),
        (Call, "method_invocation object_creation_expression"),
        (Arguments, "argument_list annotation_argument_list"),
        (
            Member,
            "field_access scoped_identifier scoped_type_identifier",
        ),
        (Index, "array_access"),
        (Name, "identifier type_identifier this super"),
        (Text, "string_literal character_literal"),
        (
            Number,
            "decimal_integer_literal hex_integer_literal octal_integer_literal binary_integer_literal decimal_floating_point_literal",
        ),
        (Constant, "true false null_literal"),
        (List, "array_initializer element_value_array_initializer"),
        (Pair, "element_value_pair"),
        (Assignment, "variable_declarator assignment_expression"),
        (Binary, "binary_expression instanceof_expression"),
        (Unary, "unary_expression"),
        (
            Wrapper,
            "parenthesized_expression cast_expression generic_type array_creation_expression",
        ),
        (Block, "block class_body constructor_body"),
        (If, "if_statement ternary_expression"),
        (Case, "switch_block_statement_group switch_rule"),
        (
            Loop,
            "for_statement enhanced_for_statement while_statement do_statement",
        ),
        (Try, "try_statement try_with_resources_statement"),
        (Catch, "catch_clause"),
        (Finally, "finally_clause"),
        (Return, "return_statement"),
        (Jump, "break_statement continue_statement"),
        (Throw, "throw_statement"),
        (Assert, "assert_statement"),
    ],
    dissolved: "program expression_statement modifiers",
    respellings: &[
        // `String @Nullable ... names`
        (|| regex!(r"(@\w+) ?\.\.\."), b' '),
        // `case Shape.Square(int side)`
        (|| regex!(r"(?:instanceof|case) ((?:\w+\.)+)\w+\("), b' '),
    ],
    test_attributes: "*Test *ParameterizedTest *RepeatedTest *TestFactory *TestTemplate *RetryingTest *RepeatedIfExceptionsTest *Theory *Property *CartesianTest",
    hook_attributes: "*Before* *After*",
    hook_names: "setUp tearDown",
    is_test,
    words: &[
        (Skip, "Disabled Ignore ExpectedToFail"),
        (SkipIf, "Disabled* Enabled*"),
        (Retry, "RetryingTest RepeatedIfExceptionsTest Retry Flaky"),
        (Timeout, "Timeout"),
    ],
    options: &[
        (RunIf, "enabled"),
        (Retry, "retryAnalyzer successPercentage"),
        (Timeout, "timeout timeOut"),
        (Recovery, "expected expectedExceptions"),
    ],
    calls: &[
        (
            Skip,
            "Assumptions.abort *SkipException *TestAbortedException *AssumptionViolatedException",
        ),
        (SkipIf, "*assumeFalse"),
        (RunIf, "*assume* *assumingThat"),
        (Wait, "*sleep *sleepUninterruptibly"),
        (Timeout, "Timeout.seconds Timeout.millis"),
        (StepTimeout, "*assertTimeout* *atMost*"),
    ],
    assertions: "*assert* verify* *Mockito.verify* inOrder.verify* then.* *andExpect* *expectThrows thrown.expect* StepVerifier.*",
    failures: "fail Assert.fail Assertions.fail *failBecauseExceptionWasNotThrown",
    ..LanguageRules::NONE
};

fn is_test(reader: &OutlineReader, method: &Definition, has_attribute: bool) -> bool {
    // JUnit 3 goes by the name, and TestNG takes every public method of a class with `@Test`.
    let is_collected_by = |(_, class): (usize, &Definition)| {
        let base = reader.tree.node(class.node).field(Field::Type);
        let is_marked = |&id| CallChain::of(reader.tree.node(id)).fits("*Test");
        class.attributes.iter().any(is_marked)
            || (method.name.starts_with("test")
                && base.is_some()
                && !reader
                    .imports
                    .iter()
                    .any(|it| it.starts_with("org.junit.") && it.ends_with(".Test")))
    };
    let is_public = || reader.has_modifier(method, &["public"]);
    // JUnit takes an inner class only if it is told to.
    let is_left_out = |(_, class): (usize, &Definition)| {
        class.kind == DefinitionKind::Class
            && class.parent.is_some()
            && class.attributes.is_empty()
            && !reader.has_modifier(class, &["static", "abstract", "interface"])
    };
    !reader.has_modifier(method, &["private", "static"])
        && !reader.around().next().is_some_and(is_left_out)
        && (has_attribute || (is_public() && reader.around().next().is_some_and(is_collected_by)))
}
