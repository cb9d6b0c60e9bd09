//! The walk over tree-sitter's nodes that gives each part its fingerprint and its mentions.
//! It hands `calls` and `functions` their nodes.

mod calls;
mod functions;

use std::collections::{HashMap, HashSet};

use regex::regex;
use tree_sitter::{Node, TreeCursor};
use xxhash_rust::xxh3::xxh3_64;

use super::writes::{Write, Writes};
use super::{Calls, CodeParts, FunctionBody, Keeping, StatementKind, Symbol, TopStatement};
use crate::base::list::add_new;

/// A file that nests deeper counts as a whole.
const DEEPEST: usize = 400;
/// A longer string is prose or data, and names nothing.
const LONGEST_NAMING_TEXT: usize = 200;

/// What a node means to the walk.
#[derive(Clone, Copy, PartialEq)]
enum Role {
    Comment,
    Identifier,
    Function,
    Parentheses,
    Comma,
    Semicolon,
    Quote,
    Text,
    /// Its layout has a meaning.
    Verbatim,
    Assignment,
    Increment,
    Call,
    Branch,
    Import,
    Global,
    Declarator,
    Return,
    Subscript,
    Other,
}

fn role_of(kind: &str, is_named: bool) -> Role {
    match (kind, is_named) {
        (",", false) => Role::Comma,
        (";", false) => Role::Semicolon,
        ("'" | "\"", false) | ("string_start" | "string_end", true) => Role::Quote,
        ("or" | "||" | "??" | "||=" | "??=", false) => Role::Branch,
        (_, false) => Role::Other,
        ("comment" | "html_comment" | "line_continuation", _) => Role::Comment,
        _ if kind.contains("identifier") && !kind.starts_with("nested") => Role::Identifier,
        (
            "function_definition"
            | "function_declaration"
            | "function_expression"
            | "arrow_function"
            | "generator_function"
            | "generator_function_declaration"
            | "method_definition",
            _,
        ) => Role::Function,
        ("parenthesized_expression", _) => Role::Parentheses,
        ("string_content" | "string_fragment" | "jsx_text", _) => Role::Text,
        ("template_string" | "interpolation" | "regex", _) => Role::Verbatim,
        ("assignment" | "assignment_expression", _) => Role::Assignment,
        ("augmented_assignment" | "augmented_assignment_expression" | "update_expression", _) => {
            Role::Increment
        }
        ("call" | "call_expression" | "new_expression", _) => Role::Call,
        ("if_statement" | "try_statement" | "conditional_expression" | "ternary_expression", _) => {
            Role::Branch
        }
        ("import_statement" | "import_from_statement", _) => Role::Import,
        ("global_statement" | "nonlocal_statement", _) => Role::Global,
        ("variable_declarator", _) => Role::Declarator,
        ("return_statement", _) => Role::Return,
        ("subscript" | "subscript_expression", _) => Role::Subscript,
        _ => Role::Other,
    }
}

/// What has been read of one part.
#[derive(Clone, Default)]
pub struct PartTokens<'s> {
    pub bytes: Vec<u8>,
    pub mentions: Vec<Symbol>,
    /// The last word of each callee.
    pub callees: Vec<&'s str>,
    /// One of them has the name of a cache, and is no method of its own, which would speak for itself.
    calls_cache: bool,
    pub functions: Vec<u32>,
    handed_on: Vec<&'s str>,
    writes: Writes<'s>,
}

/// What stands before a function and is no part of its node.
#[derive(Default)]
pub struct Decoration {
    pub start: Option<usize>,
    pub mentions: Vec<Symbol>,
    pub keeping: Option<Keeping>,
}

pub struct PartReader<'s> {
    source: &'s str,
    is_python: bool,
    line_starts: Vec<usize>,
    roles: Vec<Option<Role>>,
    depth: usize,
    open_functions: usize,
    is_too_deep: bool,
    /// Where the last token ended.
    read_to: usize,
    pub tokens: PartTokens<'s>,
    /// The classes and functions around what is being read.
    pub path: Vec<&'s str>,
    pub class: Option<&'s str>,
    pub decoration: Decoration,
    /// By its name here, the name that an import has in its module.
    pub imported: HashMap<&'s str, &'s str>,
    /// The names here of whole modules.
    pub namespaces: HashSet<&'s str>,
    /// By the name that holds it, a module that a call has loaded.
    loaded: HashMap<&'s str, &'s str>,
    namesakes: HashMap<String, u32>,
    modules: Vec<String>,
    functions: Vec<(FunctionBody, PartTokens<'s>)>,
    statements: Vec<(TopStatement, PartTokens<'s>)>,
}

impl<'s> PartReader<'s> {
    pub fn new(source: &'s str, is_python: bool) -> Self {
        let line_ends = memchr::memchr_iter(b'\n', source.as_bytes());
        Self {
            source,
            is_python,
            line_starts: [0].into_iter().chain(line_ends.map(|at| at + 1)).collect(),
            roles: Vec::new(),
            depth: 0,
            open_functions: 0,
            is_too_deep: false,
            read_to: 0,
            tokens: PartTokens::default(),
            path: Vec::new(),
            class: None,
            decoration: Decoration::default(),
            imported: HashMap::new(),
            namespaces: HashSet::new(),
            loaded: HashMap::new(),
            namesakes: HashMap::new(),
            modules: Vec::new(),
            functions: Vec::new(),
            statements: Vec::new(),
        }
    }

    pub fn text(&self, node: Node) -> &'s str {
        self.source.get(node.byte_range()).unwrap_or_default()
    }

    pub fn field_text(&self, node: Node, field: &str) -> Option<&'s str> {
        Some(self.text(node.child_by_field_name(field)?))
    }

    fn after(&self, node: Node) -> &'s str {
        self.source.get(node.end_byte()..).unwrap_or_default()
    }

    /// Runs `read` one level further in, unless that is too deep.
    pub fn nested(&mut self, read: impl FnOnce(&mut Self)) {
        self.is_too_deep |= self.depth >= DEEPEST;
        if !self.is_too_deep {
            self.depth += 1;
            read(self);
            self.depth -= 1;
        }
    }

    /// Adds `node` to the part that is being read.
    pub fn read(&mut self, node: Node) {
        self.read_to = node.start_byte();
        self.visit(&mut node.walk(), None);
    }

    pub fn add_word(&mut self, word: &str) {
        self.tokens.bytes.extend_from_slice(word.as_bytes());
        self.tokens.bytes.push(0);
    }

    /// Takes note that the part imports the module with this name or path.
    pub fn add_module(&mut self, module: &str) {
        self.add_word(module);
        add_new(&mut self.modules, [module.to_owned()]);
        let words = module.split(['.', '/', '"', '\'', '`', ':', '?']);
        (self.tokens.mentions).extend(words.filter(|it| !it.is_empty()).map(Symbol::module));
    }

    /// Ends the statement that is being read. The next one starts as `shared`.
    pub fn end_statement(
        &mut self,
        kind: StatementKind,
        defines: &[&str],
        shared: &PartTokens<'s>,
    ) {
        let owner = self.class.unwrap_or_default();
        self.add_word(owner);
        let mut tokens = std::mem::replace(&mut self.tokens, shared.clone());
        if kind == StatementKind::Import {
            tokens.handed_on.clear();
        }
        let statement = TopStatement {
            kind,
            fingerprint: xxh3_64(&tokens.bytes),
            defines: defines.iter().map(|&name| name.to_owned()).collect(),
            mentions: Vec::new().into(),
            owner: self.class.map(str::to_owned),
            functions: tokens.functions.clone(),
            calls: match &tokens.callees[..] {
                [] => Calls::Nothing,
                _ if kind != StatementKind::Head && tokens.calls_cache => Calls::Cache,
                callees if callees.iter().any(|it| is_class(it)) => Calls::Class,
                _ => Calls::Other,
            },
        };
        self.statements.push((statement, tokens));
    }

    /// What only the whole file can tell is filled in last.
    pub fn finish(self) -> Option<CodeParts> {
        let statements = self.statements.iter().map(|(statement, _)| statement);
        let of_module = statements.filter(|it| it.owner.is_none());
        let of_module: HashSet<String> = of_module.flat_map(|it| it.defines.clone()).collect();
        let mentions = |mut tokens: PartTokens| {
            let modules = tokens.handed_on.iter().filter_map(|it| self.loaded.get(it));
            tokens.mentions.extend(modules.map(|it| Symbol::whole(it)));
            for name in tokens
                .handed_on
                .iter()
                .filter(|it| of_module.contains(**it))
            {
                let original = self.imported.get(name).unwrap_or(name);
                tokens.mentions.push(Symbol::whole(original));
                let is_reflected = !self.is_python && self.namespaces.contains(name);
                (tokens.mentions).extend(is_reflected.then_some(Symbol::REFLECTION));
            }
            tokens.mentions.into()
        };
        let mut parts = CodeParts {
            imports: xxh3_64(self.modules.join("\n").as_bytes()),
            ..CodeParts::default()
        };
        for (mut function, tokens) in self.functions {
            (tokens.writes).describe(&mut function, &of_module, &self.imported, self.is_python);
            if tokens.calls_cache {
                function.keeping = function.keeping.max(Keeping::Itself);
            }
            function.mentions = mentions(tokens);
            parts.functions.push(function);
        }
        for (mut statement, tokens) in self.statements {
            statement.mentions = mentions(tokens);
            parts.statements.push(statement);
        }
        (!self.is_too_deep).then_some(parts)
    }

    fn role(&mut self, node: Node) -> Role {
        let id = usize::from(node.kind_id());
        if self.roles.len() <= id {
            self.roles.resize(id + 1, None);
        }
        *self.roles[id].get_or_insert_with(|| role_of(node.kind(), node.is_named()))
    }

    fn visit<'t>(&mut self, cursor: &mut TreeCursor<'t>, parent: Option<Node<'t>>) {
        let node = cursor.node();
        match self.role(node) {
            Role::Comment => {
                let text = self.take(node);
                if !self.is_python && is_directive(text) {
                    self.add_word(text);
                }
            }
            Role::Identifier => {
                let is_followed = matches!(
                    cursor.field_name(),
                    Some("function" | "constructor" | "attribute" | "property" | "name" | "key")
                );
                let is_object = cursor.field_name() == Some("object")
                    && parent.is_some_and(|it| self.role(it) != Role::Subscript);
                self.identifier(node, !is_followed && !is_object);
            }
            Role::Function => self.nested(|reader| reader.function(node, parent)),
            Role::Comma => {
                self.take(node);
                let rest = self.after(node);
                let is_after_hole =
                    self.tokens.bytes.ends_with(b",\0") || self.tokens.bytes.ends_with(b"[\0");
                let is_trailing = rest.trim_start().starts_with([')', ']', '}']) && !is_after_hole;
                if !is_trailing || parent.is_some_and(|it| self.role(it) == Role::Subscript) {
                    self.add_word(",");
                }
            }
            Role::Semicolon => {
                self.take(node);
                if parent.is_some_and(|it| it.kind() == "for_statement") {
                    self.add_word(";");
                }
            }
            Role::Quote => {
                let prefix = self.take(node).trim_end_matches(['"', '\'']);
                self.add_word(prefix);
            }
            Role::Text => self.text_token(node),
            Role::Parentheses if !self.text(node).contains("?.") => {
                self.visit_children(cursor, |child| !child.is_named())
            }
            role => self.other(cursor, role),
        }
    }

    fn other(&mut self, cursor: &mut TreeCursor, role: Role) {
        let node = cursor.node();
        match role {
            Role::Verbatim => self.add_word(self.text(node)),
            Role::Branch => self.tokens.writes.has_branch = true,
            Role::Call => self.call(node),
            Role::Declarator => {
                let [name, value] =
                    ["name", "value"].map(|it| self.field_text(node, it).unwrap_or_default());
                self.tokens.writes.add_local(name, value)
            }
            Role::Subscript
                if !self.is_python && computes_member(self.text(node), self.after(node)) =>
            {
                self.tokens.mentions.push(Symbol::REFLECTION)
            }
            Role::Return => self.tokens.writes.returns |= node.named_child_count() > 0,
            Role::Import => self.inner_import(node),
            Role::Global => {
                let names = self.text(node).split([' ', ',']).skip(1);
                self.tokens.writes.declared_global.extend(names);
            }
            Role::Assignment => {
                let [place, value] =
                    ["left", "right"].map(|it| self.field_text(node, it).unwrap_or_default());
                self.assignment(node, Write::by_assignment(place, value))
            }
            Role::Increment if regex!(r"^[^=]*(\|\||\?\?)=").is_match(self.text(node)) => {
                self.assignment(node, Write::SetsIfEmpty)
            }
            Role::Increment => self.assignment(node, Write::Alters),
            _ => {}
        }
        if node.child_count() == 0 {
            let text = self.take(node);
            return self.add_word(text);
        }
        // Python's indentation shows only in the shape of the tree.
        self.add_word(node.kind());
        self.visit_children(cursor, |_| false);
        self.tokens.bytes.push(1);
    }

    fn visit_children(&mut self, cursor: &mut TreeCursor, is_layout: fn(Node) -> bool) {
        let parent = cursor.node();
        self.nested(|reader| {
            let mut has_next = cursor.goto_first_child();
            while has_next {
                match is_layout(cursor.node()) {
                    true => _ = reader.take(cursor.node()),
                    false => reader.visit(cursor, Some(parent)),
                }
                has_next = cursor.goto_next_sibling();
            }
            cursor.goto_parent();
        });
    }

    /// The text of a token. What the grammar has no node for, before it, is added to the part.
    fn take(&mut self, node: Node) -> &'s str {
        let gap = self.source.get(self.read_to..node.start_byte());
        let gap = gap.unwrap_or_default().trim_ascii();
        if !gap.is_empty() && gap != "\\" {
            self.add_word(gap);
        }
        self.read_to = node.end_byte();
        self.text(node)
    }

    fn identifier(&mut self, node: Node, is_handed_on: bool) {
        let name = self.take(node);
        self.add_word(name);
        self.tokens.mentions.push(Symbol::name(name));
        self.tokens.handed_on.extend(is_handed_on.then_some(name));
        let after = || self.source.get(node.end_byte()..).unwrap_or_default();
        let is_of_process = || {
            self.source[..node.start_byte()].ends_with("process.")
                || self.source[..node.start_byte()].ends_with("meta.")
        };
        let spells_variable = || {
            regex!(r#"^\s*(\.get|\.pop|\.setdefault)?\s*[\[(]\s*["'][^"']*["']\s*[\]),]|^\??\.[A-Z_]|^\.npm_"#).is_match(after())
        };
        let special = match name {
            "__subclasses__" => Symbol::SUBCLASSES,
            "BaseSettings" | "expandvars" => Symbol::ANY_VARIABLE,
            "environ" | "getenv" if !spells_variable() => Symbol::ANY_VARIABLE,
            "env" if is_of_process() && !spells_variable() => Symbol::ANY_VARIABLE,
            "glob" | "context"
                if !self.is_python
                    && after().starts_with(['(', '<'])
                    && regex!(r"(meta|require)\.$").is_match(
                        &self.source[self
                            .source
                            .floor_char_boundary(node.start_byte().saturating_sub(8))
                            ..node.start_byte()],
                    ) =>
            {
                Symbol::ANY_MODULE
            }
            "import_module" | "__import__" => Symbol::ANY_MODULE,
            "__dict__" | "__annotations__" => Symbol::REFLECTION,
            _ => return,
        };
        self.tokens.mentions.push(special);
    }

    fn text_token(&mut self, node: Node) {
        let text = self.take(node);
        match text.split_once('\n').filter(|_| node.kind() == "jsx_text") {
            // JSX drops the indentation of all lines but the first.
            Some((first, others)) => {
                self.add_word(first);
                for line in others.split('\n') {
                    self.add_word(line.trim_start_matches([' ', '\t']));
                }
            }
            None => self.add_word(text),
        }
        // A template or a quoted type, such as `Address | None`, has blanks too.
        let is_code = !text.contains(' ') || text.contains(['{', '[', '|']);
        let is_name = text.len() <= LONGEST_NAMING_TEXT && is_code;
        if is_name || text.contains(">>> ") {
            let words = text.split(|c: char| !c.is_alphanumeric() && c != '_' && c != '$');
            (self.tokens.mentions).extend(words.filter(|it| !it.is_empty()).map(Symbol::name));
        }
    }

    fn inner_import(&mut self, node: Node) {
        let words = self
            .text(node)
            .split(|c: char| !c.is_alphanumeric() && c != '_');
        (self.tokens.mentions).extend(words.filter(|it| !it.is_empty()).map(Symbol::module));
    }

    fn assignment(&mut self, node: Node, write: Write) {
        let target = (node.child_by_field_name("left")).or(node.child_by_field_name("argument"));
        let Some(target) = target else { return };
        let place = self.text(target);
        let is_name = self.role(target) == Role::Identifier;
        let value = self.field_text(node, "right").unwrap_or_default();
        let writes = &mut self.tokens.writes;
        // In Python, a plain name is local unless it is declared otherwise.
        match self.is_python && is_name && !writes.declared_global.contains(&place) {
            true if write != Write::Alters => writes.add_local(place, value),
            true => writes.locals.push(place),
            false if is_name => writes.add_place(place, write, &self.tokens.mentions),
            false => writes.add(place, write, &self.tokens.mentions),
        }
    }
}

/// `total` of `cart.total`. Empty if `text` does not end in a name.
pub fn last_word(text: &str) -> &str {
    let mut words = text.rsplit(|c: char| !c.is_alphanumeric() && c != '_' && c != '$');
    words.next().unwrap_or_default()
}

/// By its capital letter.
pub fn is_class(name: &str) -> bool {
    name.trim_start_matches('_').starts_with(char::is_uppercase)
}

/// Whether a JavaScript `subscript`, before the text `after`, may be any method, as `this["on" + kind]` may.
fn computes_member(subscript: &str, after: &str) -> bool {
    let is_put_together =
        regex!(r#"\[\s*(["'][^"']*["']\s*\+|`\w+\$\{)[^\]]*\]$"#).is_match(subscript);
    let is_called = after.starts_with('(') || after.starts_with("?.(");
    let is_own = subscript.starts_with("this[");
    (is_called && is_own) || (is_put_together && (is_called || is_own))
}

/// Whether a compiler or a runner reads this comment.
fn is_directive(comment: &str) -> bool {
    [
        "@jsx",
        "@ts-",
        "-environment",
        "@flow",
        "<reference",
        "@vite",
        "@module-tag",
    ]
    .iter()
    .any(|mark| comment.contains(mark))
}
