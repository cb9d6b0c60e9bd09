//! Go: the `testing` package, testify and Ginkgo.

use regex::regex;

use super::LanguageRules;
use crate::source::outline::MarkKind::{self, *};
use crate::source::outline::NodeKind::*;
use crate::source::outline::{CallChain, Definition, Mark, OutlineReader, SyntaxNode};

const FAILURES: &str = "t.Error t.Errorf t.Fatal t.Fatalf t.Fail t.FailNow tb.Error tb.Errorf tb.Fatal tb.Fatalf b.Error b.Errorf b.Fatal \
    b.Fatalf f.Fatal f.Fatalf c.Fatal c.Fatalf c.Errorf *t.Errorf *t.Fatal *t.Fatalf *T.Error *T.Errorf *T.Fatal *T.Fatalf assert.Fail* require.Fail* Fail";

pub const RULES: LanguageRules = LanguageRules {
    kinds: &[
        (
            Function,
            "function_declaration method_declaration func_literal",
        ),
        (Class, "type_spec type_alias"),
        (Import, "import_spec"),
        (Call, "call_expression"),
        (Arguments, "argument_list"),
        (Member, "selector_expression"),
        (Index, "index_expression slice_expression"),
        (
            Name,
            "identifier field_identifier type_identifier package_identifier",
        ),
        (
            Text,
            "interpreted_string_literal raw_string_literal rune_literal",
        ),
        (Number, "int_literal float_literal imaginary_literal"),
        (Constant, "true false nil"),
        (List, "literal_value"),
        (Pair, "keyed_element"),
        (
            Assignment,
            "short_var_declaration assignment_statement var_spec const_spec",
        ),
        (Binary, "binary_expression"),
        (Unary, "unary_expression"),
        (Wrapper, "parenthesized_expression composite_literal"),
        (Block, "block"),
        (If, "if_statement"),
        (
            Case,
            "expression_case default_case type_case communication_case",
        ),
        (Loop, "for_statement"),
        (Return, "return_statement"),
        (Jump, "break_statement continue_statement"),
    ],
    dissolved: "source_file expression_statement statement_list expression_list literal_element range_clause",
    respellings: &[
        // `new(1)`, and not `new([]int)`
        (
            || regex!(r"new\((?:\[|map\[|chan |struct|func|interface)|\b(new)\("),
            b'_',
        ),
    ],
    tests: "t.Run s.Run suite.Run tt.Run It Specify FIt XIt PIt Entry FEntry XEntry PEntry ginkgo.It",
    suites: "Describe Context When DescribeTable FDescribe FContext FWhen XDescribe XContext XWhen PDescribe PContext PWhen ginkgo.Describe ginkgo.Context",
    hooks: "BeforeEach AfterEach JustBeforeEach BeforeSuite AfterSuite",
    hook_names: "TestMain init SetupTest SetupSuite TearDownTest TearDownSuite BeforeTest AfterTest",
    is_test,
    words: &[
        (
            Skip,
            "XIt PIt XEntry PEntry XDescribe XContext XWhen PDescribe PContext PWhen",
        ),
        (Focus, "FIt FEntry FDescribe FContext FWhen"),
    ],
    calls: &[
        (
            Skip,
            "*t.Skip tt.Skip tb.Skip b.Skip f.Skip c.Skip *T.Skip Skip *Skipf *SkipNow",
        ),
        (Retry, "retry.*"),
        (Wait, "time.Sleep"),
        (StepTimeout, "context.WithTimeout time.After *Eventually*"),
        (Recovery, "recover"),
    ],
    refine,
    assertions: "assert* require* is.* qt.* c.Assert c.Check *Assert* *Require.* Expect* *Expect.* *Should* s.Equal* s.True s.False \
        s.NoError s.Error* s.Nil s.NotNil s.Len s.Contains s.Empty suite.Equal* suite.True suite.False suite.NoError suite.Nil suite.NotNil",
    not_assertions: "*New s.Require s.Assert assert.AnError* assert.ObjectsAre*",
    failures: FAILURES,
    read_more,
    ..LanguageRules::NONE
};

fn is_test(reader: &OutlineReader, function: &Definition, _: bool) -> bool {
    let name = &function.name;
    let rest = ["Test", "Fuzz", "Example"]
        .iter()
        .find_map(|start| name.strip_prefix(start));
    reader.open.is_empty() && rest.is_some_and(|rest| !rest.starts_with(char::is_lowercase))
}

fn refine(kind: MarkKind, chain: &CallChain) -> Option<MarkKind> {
    // A `recover` beside an assertion checks the panic, and one whose result is kept may be checked later.
    let judges = |function: SyntaxNode| {
        let mut calls = function.descendants().filter_map(CallChain::ending_at);
        calls.any(|it| it.fits(FAILURES) || it.fits("panic assert* require*"))
    };
    let is_kept = || {
        chain
            .node
            .parent()
            .is_some_and(|it| it.operator() == "=" && !it.text().starts_with('_'))
    };
    let function = || chain.node.ancestors().find(|it| it.is(Function));
    (kind != Recovery || !(is_kept() || function().is_some_and(judges))).then_some(kind)
}

/// Each term of a build constraint is one more reason for the file's tests not to run.
fn read_more<'t>(reader: &mut OutlineReader<'t>, node: SyntaxNode<'t>) {
    if node.parent().is_some() {
        return;
    }
    let (tree, code) = (
        reader.tree,
        node.parts().next().map_or(0, |it| it.span().start),
    );
    let mut header = tree.comments.iter().take_while(|it| it.start < code);
    let constraint = header.find_map(|comment| {
        let text = tree.text(comment);
        let terms = text
            .strip_prefix("//go:build ")
            .or(text.strip_prefix("// +build "))?;
        Some((terms.trim(), tree.line(comment.start)))
    });
    let Some((terms, line)) = constraint else {
        return;
    };
    reader.marks.extend(terms.split("&&").map(|term| Mark {
        kind: if term.trim() == "ignore" { Skip } else { RunIf },
        label: format!("//go:build {terms}"),
        line,
        owner: None,
        node: None,
        value: None,
    }));
}
