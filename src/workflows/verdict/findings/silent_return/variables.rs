//! Which expressions are the value of an environment variable, and which conditions ask whether it is missing.

use std::collections::HashMap;

use crate::base::words::lists;
use crate::source::outline::{
    CallChain, DefinitionKind, Field, NodeKind, Outline, Span, SyntaxNode,
};

const READERS: &str =
    "*environ.get *getenv os.Getenv os.LookupEnv *env.var *env.var_os Deno.env.get";
/// The methods whose result is missing if what they are called on is.
const CONVERSIONS: &str = "ok unwrap_or_default as_deref as_ref to_s strip trim length";
const IS_MISSING: &str = "is_err is_none is_empty isEmpty isBlank nil? empty? blank?";
const IS_PRESENT: &str = "is_ok is_some present?";

/// The variables that one file reads, directly or through a name.
pub struct VariableReads<'t> {
    /// What is assigned to each name, in the order of the source.
    bindings: HashMap<&'t str, Vec<VariableBinding<'t>>>,
}

struct VariableBinding<'t> {
    /// From the assignment to the end of its function. What a hook assigns, the tests below it may use.
    scope: Span,
    /// `None` for any other value, which hides an outer binding.
    variable: Option<&'t str>,
}

impl<'t> VariableReads<'t> {
    pub fn of(outline: &'t Outline) -> Self {
        let mut reads = Self {
            bindings: HashMap::new(),
        };
        let root = outline.root();
        for assignment in root.descendants().filter(|it| it.is(NodeKind::Assignment)) {
            let Some((first, value)) = assignment.sides() else {
                continue;
            };
            let owner = outline.definition_at(assignment.span().start);
            let is_in_hook =
                owner.is_some_and(|at| outline.definitions[at].kind == DefinitionKind::Hook);
            let function =
                (assignment.ancestors()).find(|it| it.is(NodeKind::Function) && !is_in_hook);
            let scope = assignment.span().end..function.unwrap_or(root).span().end;
            let variable = (reads.deciding(value, false)).or_else(|| reads.compared_in(value));
            // Go assigns to several names at once, and JavaScript and Rust to a pattern.
            let targets =
                (assignment.parts()).filter(|it| *it == first || it.is_field(Field::Left));
            let names = targets
                .filter(|it| !it.is(NodeKind::Member))
                .flat_map(SyntaxNode::tokens);
            for name in names.filter(|it| it.is(NodeKind::Name)) {
                let is_picked = value.text() == "process.env" && name.parent() == Some(first);
                let binding = VariableBinding {
                    scope: scope.clone(),
                    variable: variable.or(is_picked.then(|| name.text())),
                };
                reads.bindings.entry(name.text()).or_default().push(binding);
            }
        }
        reads
    }

    /// The variable of a flag such as `process.env.DB === 'on'`.
    fn compared_in(&self, node: SyntaxNode<'t>) -> Option<&'t str> {
        let is_equation = node.is(NodeKind::Binary) && lists("== ===", node.operator());
        let (value, other) = node.sides().filter(|_| is_equation)?;
        self.value(value).filter(|_| !is_nothing(other))
    }

    /// The variable that `node` is the value of.
    pub fn value(&self, node: SyntaxNode<'t>) -> Option<&'t str> {
        let node = node.unwrapped();
        match node.kind() {
            NodeKind::Name => {
                let (bindings, at) = (self.bindings.get(node.text())?, node.span().start);
                let earlier = &bindings[..bindings.partition_point(|it| it.scope.start <= at)];
                earlier.iter().rfind(|it| it.scope.contains(&at))?.variable
            }
            NodeKind::Index => {
                let (table, key) = (node.parts().next()?, node.parts().nth(1)?);
                (lists("process.env ENV", table.text()) && key.is(NodeKind::Text))
                    .then(|| key.value())
            }
            NodeKind::Binary if lists("|| ?? or ?:", node.operator()) => {
                let (value, default) = node.sides()?;
                self.value(value).filter(|_| is_nothing(default))
            }
            NodeKind::Member | NodeKind::Call => match method_call(node) {
                Some((object, method)) if lists(CONVERSIONS, method) => self.value(object),
                Some((object, name)) if object.text() == "process.env" => Some(name),
                _ => read_by_call(&CallChain::of(node)),
            },
            _ => None,
        }
    }

    /// A variable that can make `condition` come out as `outcome` by being missing.
    pub fn deciding(&self, condition: SyntaxNode<'t>, outcome: bool) -> Option<&'t str> {
        let node = condition.unwrapped();
        if let Some(variable) = self.value(node) {
            return (!outcome).then_some(variable);
        }
        match node.kind() {
            NodeKind::Unary if lists("! not", node.operator()) => {
                self.deciding(node.parts().next()?, !outcome)
            }
            NodeKind::Binary => self.deciding_binary(node, outcome),
            NodeKind::Call if CallChain::of(node).fits("empty is_null") => self
                .value(CallChain::of(node).arguments().next()?)
                .filter(|_| outcome),
            NodeKind::Call => {
                let (object, method) = method_call(node)?;
                let methods = if outcome { IS_MISSING } else { IS_PRESENT };
                self.value(object).filter(|_| lists(methods, method))
            }
            _ => None,
        }
    }

    fn deciding_binary(&self, node: SyntaxNode<'t>, outcome: bool) -> Option<&'t str> {
        let (left, right) = node.sides()?;
        let signs = node.children().filter(|it| it.is(NodeKind::Sign));
        let operator = String::from_iter(signs.flat_map(|it| it.text().split_whitespace()));
        let compared = || {
            let mut orders = [(left, right), (right, left)].into_iter();
            orders.find_map(|(value, other)| self.value(value).filter(|_| is_nothing(other)))
        };
        let is_lookup = left.is(NodeKind::Text) && right.text().ends_with("environ");
        match (&*operator, outcome) {
            // A default, or another way for it to hold.
            ("||" | "or", false) => self.deciding(right, false).and(self.deciding(left, false)),
            ("||" | "&&" | "or" | "and", _) => self
                .deciding(left, outcome)
                .or_else(|| self.deciding(right, outcome)),
            ("==" | "===" | "is", true) | ("!=" | "!==" | "isnot", false) => compared(),
            ("notin", true) | ("in", false) => is_lookup.then(|| left.value()),
            _ => None,
        }
    }
}

/// What the last link of `node` is called on, and its name.
fn method_call(node: SyntaxNode<'_>) -> Option<(SyntaxNode<'_>, &str)> {
    let member = node
        .field(Field::Callee)
        .filter(|it| it.is(NodeKind::Member))
        .unwrap_or(node);
    let object = match member.kind() {
        NodeKind::Member => member.parts().next()?,
        _ => member.field(Field::Object)?,
    };
    Some((object, CallChain::of(node).last_word()))
}

/// A call with a default of any use is no such read.
fn read_by_call<'t>(call: &CallChain<'t>) -> Option<&'t str> {
    let mut arguments = call.arguments();
    let name = arguments.next().filter(|it| it.is(NodeKind::Text))?;
    (call.fits(READERS) && arguments.all(is_nothing)).then(|| name.value())
}

fn is_nothing(node: SyntaxNode) -> bool {
    node.is_literal() && node.truth() == Some(false) && !node.is(NodeKind::Number)
}
