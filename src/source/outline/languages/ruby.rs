//! Ruby: RSpec, Minitest, test-unit and Rails.

use super::LanguageRules;
use crate::source::outline::MarkKind::*;
use crate::source::outline::NodeKind::*;

pub const RULES: LanguageRules = LanguageRules {
    kinds: &[
        (Function, "method singleton_method block do_block"),
        (Class, "class"),
        (Module, "module"),
        (Call, "call"),
        (Arguments, "argument_list"),
        (Member, "scope_resolution"),
        (Index, "element_reference"),
        (
            Name,
            "identifier constant instance_variable class_variable global_variable self super",
        ),
        (
            Text,
            "string bare_string bare_symbol simple_symbol delimited_symbol hash_key_symbol regex character subshell heredoc_beginning",
        ),
        (Heredoc, "heredoc_body"),
        (Number, "integer float"),
        (Constant, "true false nil"),
        (List, "array string_array symbol_array"),
        (Map, "hash"),
        (Pair, "pair"),
        (Assignment, "assignment operator_assignment"),
        (Binary, "binary"),
        (Unary, "unary"),
        (Wrapper, "parenthesized_statements"),
        (Block, "body_statement block_body then do"),
        (If, "if elsif if_modifier conditional"),
        (Unless, "unless unless_modifier"),
        (Else, "else"),
        (Case, "when in_clause"),
        (Loop, "for while until while_modifier until_modifier"),
        (Try, "begin rescue_modifier"),
        (Catch, "rescue"),
        (Finally, "ensure"),
        (Return, "return next"),
        (Jump, "break"),
        (Sign, "empty_statement"),
    ],
    dissolved: "program",
    tests: "it specify example scenario its test should xit xspecify xexample xscenario fit fspecify fexample fscenario focus",
    suites: "describe context feature shared_examples shared_examples_for shared_context xdescribe xcontext xfeature fdescribe fcontext \
        ffeature RSpec.describe RSpec.feature RSpec.xdescribe RSpec.fdescribe RSpec.shared_examples RSpec.shared_examples_for RSpec.shared_context",
    hooks: "before after around setup teardown config.before config.after config.around c.before c.after c.around",
    shared_tests: "it_behaves_like it_should_behave_like include_examples",
    hook_names: "setup teardown before_setup after_teardown",
    is_test: |reader, method, _| {
        method.name.starts_with("test_") && !reader.has_modifier(method, &["self"])
    },
    words: &[
        (
            Skip,
            "xit xspecify xexample xscenario xdescribe xcontext xfeature",
        ),
        (
            Focus,
            "fit fspecify fexample fscenario focus fdescribe fcontext ffeature",
        ),
    ],
    options: &[
        (Skip, "skip pending"),
        (SkipIf, "unless"),
        (RunIf, "if"),
        (Focus, "focus"),
        (Retry, "retry"),
        (Timeout, "timeout wait"),
    ],
    calls: &[
        (Skip, "skip pending omit pend"),
        (SkipIf, "omit_if skip_if* skip_unless* skip_until"),
        (RunIf, "omit_unless"),
        (Focus, "focus"),
        (Wait, "sleep Kernel.sleep"),
        (StepTimeout, "Timeout.timeout *using_wait_time"),
    ],
    assertions: "assert* refute* expect* is_expected* expect_any_instance_of* *should *should_not *should_receive* *must_* *wont_* *expects*",
    failures: "flunk",
    ..LanguageRules::NONE
};
