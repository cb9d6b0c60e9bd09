//! Sorts the statements of a Python module and of its classes.

use regex::regex;
use tree_sitter::Node;

use super::tokens::{Decoration, PartReader, PartTokens, is_class, last_word};
use super::writes::is_cache;
use super::{Keeping, StatementKind, Symbol};
use crate::base::words::lists;

/// Decorators that leave a function or class to be reached by its name alone.
const PLAIN_DECORATORS: &str = "property staticmethod classmethod setter getter deleter overload abstractmethod override final \
    wraps contextmanager asynccontextmanager dataclass total_ordering runtime_checkable unique no_type_check";
/// Base classes that keep no list of their subclasses.
const PLAIN_BASES: &str = "object str int float tuple list dict set Exception Enum IntEnum StrEnum Flag IntFlag NamedTuple TypedDict \
    Protocol Generic ABC ABCMeta BaseModel TestCase";
/// Functions that only compute a value. So do classes.
const PURE_CALLS: &str = "compile frozenset set dict list tuple str int float bytes bool range len sorted min max sum round abs zip \
    enumerate object namedtuple getLogger field auto partial timedelta date datetime join format split strip lower upper \
    items keys values get getenv dirname abspath resolve with_name joinpath cast maketrans encode fromkeys lru_cache cache";

/// What the statements of one block have in common.
#[derive(Clone, Default)]
struct Block<'s> {
    /// The conditions under which it runs.
    conditions: PartTokens<'s>,
    class: Option<ClassKind>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum ClassKind {
    Plain,
    /// Its attributes make up what it is, as in a data class or an enum.
    Declarative,
    /// A base class or a decorator may hand its attributes to anyone.
    Registered,
}

pub fn read_module(reader: &mut PartReader, module: Node) {
    read_block(reader, module, &Block::default());
}

pub fn is_docstring(statement: Node) -> bool {
    let is_text = |node: Node| matches!(node.kind(), "string" | "concatenated_string");
    statement.kind() == "expression_statement"
        && statement.named_child_count() == 1
        && statement.named_child(0).is_some_and(is_text)
}

fn read_block<'s>(reader: &mut PartReader<'s>, node: Node, block: &Block<'s>) {
    reader.nested(|reader| {
        for statement in node.named_children(&mut node.walk()) {
            reader.tokens = block.conditions.clone();
            read_statement(reader, statement, block);
        }
    });
}

fn read_statement<'s>(reader: &mut PartReader<'s>, node: Node, block: &Block<'s>) {
    let (kind, defines) = match node.kind() {
        "comment" | "pass_statement" => return,
        "import_statement" | "import_from_statement" => return read_import(reader, node, block),
        "function_definition" | "class_definition" | "decorated_definition" => {
            return read_definition(reader, node, block);
        }
        "if_statement" if is_main_block(reader, node) => {
            reader.read(node);
            reader.tokens.mentions.clear();
            (StatementKind::Inert, Vec::new())
        }
        "if_statement" | "try_statement" => return read_branches(reader, node, block),
        _ if is_docstring(node) => {
            reader.read(node);
            let names = ["__doc__"]
                .into_iter()
                .chain(declared_classes(reader, block));
            (StatementKind::Head, names.collect())
        }
        _ => {
            reader.read(node);
            sort(reader, node, block)
        }
    };
    reader.end_statement(kind, &defines, &block.conditions);
}

fn is_main_block(reader: &PartReader, node: Node) -> bool {
    let condition = reader.field_text(node, "condition").unwrap_or_default();
    condition.replace([' ', '\'', '"'], "") == "__name__==__main__"
        && node.child_by_field_name("alternative").is_none()
}

/// The kind of a simple statement that has been read, and the names that it defines.
fn sort<'s>(
    reader: &mut PartReader<'s>,
    node: Node,
    block: &Block,
) -> (StatementKind, Vec<&'s str>) {
    let (mut targets, mut reads_target) = (Vec::new(), false);
    let mut assignment = node
        .named_child(0)
        .filter(|_| node.kind() == "expression_statement");
    while let Some(found) = assignment.filter(|it| it.kind().ends_with("assignment")) {
        targets.extend(
            reader
                .field_text(found, "left")
                .unwrap_or_default()
                .split(','),
        );
        reads_target |= found.kind() != "assignment";
        assignment = found.child_by_field_name("right");
    }
    if node.kind() == "type_alias_statement" {
        targets.extend(
            reader
                .field_text(node, "left")
                .and_then(|it| it.split('[').next()),
        );
    }
    let mut names = Vec::from_iter(
        targets
            .iter()
            .map(|it| it.trim_matches(|c: char| c.is_whitespace() || "()*".contains(c))),
    );
    names.retain(|name| !name.is_empty());
    // To give a name a value is no use of another value with that name.
    for name in names.iter().filter(|_| !reads_target) {
        let mentions = &mut reader.tokens.mentions;
        if let Some(at) = mentions.iter().position(|it| *it == Symbol::name(name)) {
            mentions.remove(at);
        }
    }
    let is_pure = |callee: &&str| lists(PURE_CALLS, callee) || is_class(callee);
    let is_value = !names.is_empty()
        && names.iter().all(|name| last_word(name) == *name)
        && reader.tokens.callees.iter().all(is_pure);
    names.extend(declared_classes(reader, block));
    match (is_value, &names[..]) {
        // An object may be a field, which tells its class about itself.
        (true, _) if block.class == Some(ClassKind::Registered) => {
            match reader.tokens.callees.iter().any(|it| is_class(it)) {
                true => (StatementKind::Effect, names),
                false => (StatementKind::Attribute, names),
            }
        }
        // Only a wildcard import reads it.
        (true, ["__all__"]) => (StatementKind::Head, names),
        (true, _) => (StatementKind::Value, names),
        (false, _) if reader.text(node) == "..." => (StatementKind::Inert, names),
        (false, _) => {
            names.retain(|name| last_word(name) == *name);
            (StatementKind::Effect, names)
        }
    }
}

/// The classes that a statement of `block` makes up: its own, and those around one such as `Config`.
fn declared_classes<'s>(reader: &PartReader<'s>, block: &Block) -> Vec<&'s str> {
    match block.class {
        Some(ClassKind::Declarative) => reader.path.clone(),
        _ => Vec::new(),
    }
}

/// Each statement in a branch stands alone, with all that decides whether it runs.
fn read_branches<'s>(reader: &mut PartReader<'s>, node: Node, block: &Block<'s>) {
    let mut inner = block.clone();
    let mut rest = Vec::from_iter(node.children(&mut node.walk()));
    rest.reverse();
    while let Some(child) = rest.pop() {
        if child.kind() == "block" {
            read_block(reader, child, &inner);
        } else if child.kind().ends_with("_clause") {
            let parts = Vec::from_iter(child.children(&mut child.walk()));
            rest.extend(parts.into_iter().rev());
        } else {
            reader.tokens = inner.conditions;
            reader.read(child);
            reader.tokens.callees.clear();
            inner.conditions = std::mem::take(&mut reader.tokens);
        }
    }
}

/// Each imported name is a statement of its own.
fn read_import<'s>(reader: &mut PartReader<'s>, node: Node, block: &Block<'s>) {
    let from = reader.field_text(node, "module_name");
    if reader.text(node).ends_with('*') {
        reader.add_module(from.unwrap_or_default());
        reader.tokens.mentions.push(Symbol::name("__all__"));
        return reader.end_statement(StatementKind::Wildcard, &[], &block.conditions);
    }
    for item in node.children_by_field_name("name", &mut node.walk()) {
        let original = reader.field_text(item, "name").unwrap_or(reader.text(item));
        let first = original.split('.').next().unwrap_or_default();
        let here = reader.field_text(item, "alias").unwrap_or(first);
        reader.add_module(from.unwrap_or_default());
        reader.add_module(original);
        reader.add_word(here);
        (reader.tokens.mentions).extend(from.map(|_| Symbol::name(original)));
        reader.imported.insert(here, last_word(original));
        reader.namespaces.extend(from.is_none().then_some(here));
        reader.end_statement(StatementKind::Import, &[here], &block.conditions);
    }
}

/// The kinds of decorator that a definition has, beside the plain ones.
#[derive(Default)]
struct Decorators {
    /// It marks, skips or patches a test.
    has_mark: bool,
    has_cache: bool,
    has_unknown: bool,
}

impl Decorators {
    fn of(reader: &PartReader, definition: Node) -> Self {
        let mut found = Self::default();
        for decorator in decorators_of(definition) {
            let callee = reader.text(decorator).split(['(', '#']).next();
            let callee = callee.unwrap_or_default().trim_end();
            match last_word(callee) {
                _ if is_mark(callee) => found.has_mark = true,
                name if lists(PLAIN_DECORATORS, name) => {}
                name if is_cache(name) => found.has_cache = true,
                _ => found.has_unknown = true,
            }
        }
        found
    }
}

/// Whether `decorator` is one of pytest's or unittest's, unlike `router.patch` and `dispatch`.
fn is_mark(decorator: &str) -> bool {
    regex!(r"^@((\w+\.)*mark\.\w+|(unittest\.)?((mock\.)?patch(\.\w+)?|skip\w*))$")
        .is_match(decorator)
}

/// That of a function inside another. No other code calls it by its name, so an unknown decorator hides no such call.
pub fn inner_decoration(reader: &PartReader, definition: Node) -> Decoration {
    Decoration {
        start: Some(definition.start_byte()),
        mentions: Vec::new(),
        keeping: (Decorators::of(reader, definition).has_cache).then_some(Keeping::Cached),
    }
}

fn decorators_of(definition: Node) -> Vec<Node> {
    let mut children = Vec::from_iter(definition.named_children(&mut definition.walk()));
    children.retain(|it| it.kind() == "decorator");
    children
}

fn read_definition<'s>(reader: &mut PartReader<'s>, node: Node, block: &Block<'s>) {
    let definition = node.child_by_field_name("definition").unwrap_or(node);
    let name = reader.field_text(definition, "name").unwrap_or_default();
    let decorators = Decorators::of(reader, node);
    decorators_of(node)
        .into_iter()
        .for_each(|it| reader.read(it));
    if definition.kind() == "class_definition" {
        let is_decorated = node != definition && !decorators.has_mark;
        let has_unknown = decorators.has_cache || decorators.has_unknown;
        return read_class(reader, definition, block, is_decorated, has_unknown);
    }
    reader.decoration = Decoration {
        start: Some(node.start_byte()),
        mentions: reader.tokens.mentions.clone(),
        keeping: (decorators.has_cache.then_some(Keeping::Cached))
            .or(decorators.has_unknown.then_some(Keeping::Decorated)),
    };
    reader.read(definition);
    // Its own name is no use of it.
    reader
        .tokens
        .mentions
        .retain(|it| *it != Symbol::name(name));
    let is_special = name.starts_with("__") && name.ends_with("__");
    let kind = match block.class {
        _ if decorators.has_unknown => StatementKind::Effect,
        None if is_special => StatementKind::Effect,
        Some(class) if is_special || class != ClassKind::Plain => StatementKind::Override,
        _ => StatementKind::Head,
    };
    reader.end_statement(kind, &[name], &block.conditions);
}

fn read_class<'s>(
    reader: &mut PartReader<'s>,
    node: Node,
    block: &Block<'s>,
    is_decorated: bool,
    has_unknown_decorator: bool,
) {
    let name = reader.field_text(node, "name").unwrap_or_default();
    reader.add_word(name);
    let head = ["superclasses", "type_parameters"].map(|field| node.child_by_field_name(field));
    head.into_iter()
        .flatten()
        .for_each(|part| reader.read(part));
    let bases = Vec::from_iter(
        head[0]
            .iter()
            .flat_map(|list| list.named_children(&mut list.walk()).collect::<Vec<_>>()),
    );
    let is_plain = |base: &Node| {
        let base = last_word(reader.text(*base).split('[').next().unwrap_or_default());
        lists(PLAIN_BASES, base) || base.ends_with("Error") || base.ends_with("Warning")
    };
    let class = match (
        has_unknown_decorator || !bases.iter().all(is_plain),
        is_decorated || !bases.is_empty(),
    ) {
        (true, _) => ClassKind::Registered,
        (false, true) => ClassKind::Declarative,
        (false, false) => ClassKind::Plain,
    };
    let kind = match (class, block.class) {
        (_, Some(ClassKind::Registered)) => StatementKind::Effect,
        (ClassKind::Registered, _) => StatementKind::Subclass,
        _ => StatementKind::Value,
    };
    reader.end_statement(kind, &[name], &block.conditions);
    let inner = Block {
        conditions: block.conditions.clone(),
        // A class such as `Meta` speaks for the one around it.
        class: block.class.max(Some(class)),
    };
    let outer = reader.class.replace(name);
    reader.path.push(name);
    (node.child_by_field_name("body"))
        .into_iter()
        .for_each(|body| read_block(reader, body, &inner));
    reader.path.pop();
    reader.class = outer;
}
