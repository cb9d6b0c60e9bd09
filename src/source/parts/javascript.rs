//! Sorts the statements of a JavaScript or TypeScript module, and the members of its classes.

use tree_sitter::Node;

use super::tokens::{PartReader, PartTokens, is_class, last_word};
use super::{StatementKind, Symbol};
use crate::base::words::lists;

/// Functions that only compute a value. So do classes.
const PURE_CALLS: &str = "freeze for keys values entries fromEntries from of map filter reduce concat join split slice repeat \
    toString bind resolve dirname fileURLToPath parseInt parseFloat min max floor round pow create memoize once";
const DECLARING_TESTS: &str = "describe it test context suite specify xdescribe xit";
/// The language and common libraries call these methods, so no code need name them.
const SPECIAL_METHODS: &str = "constructor toString toJSON valueOf then inspect";

pub fn read_module(reader: &mut PartReader, module: Node) {
    for statement in module.named_children(&mut module.walk()) {
        read_statement(reader, statement);
    }
}

fn end(reader: &mut PartReader, kind: StatementKind, defines: &[&str]) {
    reader.end_statement(kind, defines, &PartTokens::default());
}

fn named_children(node: Node) -> Vec<Node> {
    let mut cursor = node.walk();
    let children = node.named_children(&mut cursor);
    children.filter(|it| it.kind() != "comment").collect()
}

fn read_statement(reader: &mut PartReader, node: Node) {
    let whole = |reader: &mut PartReader, kind, defines: &[&str]| {
        reader.read(node);
        end(reader, kind, defines);
    };
    let name = reader.field_text(node, "name").unwrap_or_default();
    match node.kind() {
        "empty_statement" | "hash_bang_line" => {}
        "comment" => {
            reader.read(node);
            if !reader.tokens.bytes.is_empty() {
                end(reader, StatementKind::Effect, &[]);
            }
        }
        "interface_declaration"
        | "type_alias_declaration"
        | "ambient_declaration"
        | "function_signature" => {
            reader.read(node);
            reader.tokens.mentions.clear();
            end(reader, StatementKind::Inert, &[]);
        }
        "import_statement" => read_import(reader, node),
        "export_statement" => read_export(reader, node),
        "function_declaration" | "generator_function_declaration" => {
            reader.read(node);
            reader
                .tokens
                .mentions
                .retain(|it| *it != Symbol::name(name));
            end(reader, StatementKind::Head, &[name]);
        }
        "enum_declaration" => whole(reader, StatementKind::Value, &[name]),
        "class_declaration" | "abstract_class_declaration" | "class" => read_class(reader, node),
        "lexical_declaration" | "variable_declaration" => {
            let start = reader.tokens.bytes.clone();
            let keyword = node.child(0).map_or("", |it| reader.text(it));
            for declarator in named_children(node) {
                reader.tokens.bytes.clone_from(&start);
                reader.add_word(keyword);
                read_declarator(reader, declarator);
            }
        }
        "expression_statement" => read_expression(reader, node),
        _ => whole(reader, StatementKind::Effect, &[]),
    }
}

/// The kind of a statement that has been read, and that gives a name to `value`.
fn kind_of_value(reader: &PartReader, value: Option<Node>) -> StatementKind {
    let is_pure = |callee: &&str| lists(PURE_CALLS, callee) || is_class(callee);
    match value.map(|it| it.kind()) {
        Some("arrow_function" | "function_expression" | "generator_function") => {
            StatementKind::Head
        }
        Some("await_expression") => StatementKind::Effect,
        _ if reader.tokens.callees.iter().all(is_pure) => StatementKind::Value,
        _ => StatementKind::Effect,
    }
}

fn read_declarator(reader: &mut PartReader, node: Node) {
    let pattern = reader.field_text(node, "name").unwrap_or_default();
    let words = pattern.split(|c: char| !c.is_alphanumeric() && c != '_' && c != '$');
    let names = Vec::from_iter(words.filter(|it| !it.is_empty()));
    let value = node.child_by_field_name("value");
    reader.read(node);
    let kind = match reader.tokens.callees[..] {
        ["require"] => {
            reader
                .namespaces
                .extend((names == [pattern]).then_some(pattern));
            reader
                .imported
                .extend(names.iter().map(|name| (*name, *name)));
            StatementKind::Import
        }
        _ => kind_of_value(reader, value),
    };
    if names == [pattern] && kind != StatementKind::Import {
        reader
            .tokens
            .mentions
            .retain(|it| *it != Symbol::name(pattern));
    }
    end(reader, kind, &names);
}

/// CommonJS exports are values like any other.
fn read_expression(reader: &mut PartReader, node: Node) {
    let assignment = node
        .named_child(0)
        .filter(|it| it.kind() == "assignment_expression");
    let target = assignment
        .and_then(|it| reader.field_text(it, "left"))
        .unwrap_or_default();
    let value = assignment.and_then(|it| it.child_by_field_name("right"));
    let exported = target
        .trim_start_matches("module.")
        .strip_prefix("exports.");
    let properties = value
        .filter(|it| target == "module.exports" && it.kind() == "object")
        .map(named_children);
    if let Some(properties) = properties {
        for property in properties {
            let key = ["key", "name"]
                .into_iter()
                .find_map(|field| reader.field_text(property, field));
            let name = key.unwrap_or(reader.text(property));
            reader.read(property);
            let kind = match property.kind() {
                _ if last_word(name) != name => StatementKind::Effect,
                "method_definition" | "shorthand_property_identifier" => StatementKind::Head,
                _ => kind_of_value(reader, property.child_by_field_name("value")),
            };
            end(reader, kind, &[last_word(name)]);
        }
        return;
    }
    reader.read(node);
    let first_word = reader
        .text(node)
        .split(['(', '.'])
        .next()
        .unwrap_or_default();
    match exported.filter(|name| last_word(name) == *name) {
        Some(name) => {
            reader
                .tokens
                .mentions
                .retain(|it| *it != Symbol::name(name));
            end(reader, kind_of_value(reader, value), &[name])
        }
        None if lists(DECLARING_TESTS, first_word) => end(reader, StatementKind::Tests, &[]),
        None if reader.text(node).contains("use strict") && reader.tokens.callees.is_empty() => {
            end(reader, StatementKind::Tests, &[])
        }
        None => end(reader, StatementKind::Effect, &[]),
    }
}

fn read_import(reader: &mut PartReader, node: Node) {
    let from = reader
        .field_text(node, "source")
        .unwrap_or_default()
        .trim_matches(['"', '\'']);
    let clause = named_children(node)
        .into_iter()
        .find(|it| it.kind() == "import_clause");
    let is_for_types = reader.text(node).starts_with("import type ");
    let Some(clause) = clause.filter(|_| !is_for_types) else {
        reader.read(node);
        reader.add_module(from);
        return end(
            reader,
            if is_for_types {
                StatementKind::Inert
            } else {
                StatementKind::Effect
            },
            &[],
        );
    };
    let attributes = reader
        .text(node)
        .rsplit(from)
        .next()
        .unwrap_or_default()
        .trim_matches(['"', '\'', ';']);
    for group in named_children(clause) {
        let items = match group.kind() {
            "named_imports" => named_children(group),
            _ => vec![group],
        };
        for item in items {
            let original = reader
                .field_text(item, "name")
                .unwrap_or(last_word(reader.text(item)));
            let here = reader.field_text(item, "alias").unwrap_or(original);
            reader.read(item);
            reader.add_module(from);
            reader.add_word(attributes);
            reader.imported.insert(here, original);
            reader
                .namespaces
                .extend((item.kind() == "namespace_import").then_some(here));
            end(reader, StatementKind::Import, &[here]);
        }
    }
}

fn read_export(reader: &mut PartReader, node: Node) {
    let children = named_children(node);
    let is_default = node
        .children(&mut node.walk())
        .any(|it| it.kind() == "default");
    let declaration = node.child_by_field_name("declaration");
    let from = reader
        .field_text(node, "source")
        .unwrap_or_default()
        .trim_matches(['"', '\'']);
    let is_decorated = children.iter().any(|it| it.kind() == "decorator");
    if let Some(declaration) = declaration.filter(|_| !is_decorated) {
        reader.add_word("export");
        read_statement(reader, declaration);
        if is_default {
            // Importers give it any name, so what concerns it concerns all of them.
            let name = reader.field_text(declaration, "name").unwrap_or_default();
            reader.add_word(name);
            reader.tokens.mentions.push(Symbol::name(name));
            end(reader, StatementKind::Effect, &[]);
        }
    } else if let Some(clause) = children.iter().find(|it| it.kind() == "export_clause") {
        for item in named_children(*clause) {
            let name = ["alias", "name"]
                .into_iter()
                .find_map(|field| reader.field_text(item, field));
            reader.read(item);
            reader.add_module(from);
            let kind = match name {
                _ if reader.text(node).starts_with("export type") => StatementKind::Inert,
                Some("default") => StatementKind::Effect,
                _ if from.is_empty() => StatementKind::Head,
                _ => StatementKind::Value,
            };
            end(reader, kind, &[name.unwrap_or_default()]);
        }
    } else {
        reader.read(node);
        reader.add_module(from);
        end(
            reader,
            if from.is_empty() {
                StatementKind::Effect
            } else {
                StatementKind::Wildcard
            },
            &[],
        );
    }
}

fn read_class(reader: &mut PartReader, node: Node) {
    let name = reader.field_text(node, "name").unwrap_or("default");
    let Some(body) = node.child_by_field_name("body") else {
        return;
    };
    let head = Vec::from_iter(node.children(&mut node.walk()).filter(|it| *it != body));
    head.iter().for_each(|part| reader.read(*part));
    reader
        .tokens
        .mentions
        .retain(|it| *it != Symbol::name(name));
    let has = |kind| head.iter().any(|it| it.kind() == kind);
    end(
        reader,
        if has("decorator") {
            StatementKind::Effect
        } else {
            StatementKind::Value
        },
        &[name],
    );
    let outer = reader.class.replace(name);
    reader.path.push(name);
    let mut is_decorated = false;
    for member in named_children(body) {
        reader.read(member);
        let own = ["name", "property"]
            .into_iter()
            .find_map(|field| reader.field_text(member, field));
        let own = own.unwrap_or_default();
        is_decorated |= reader.text(member).starts_with('@');
        let kind = match member.kind() {
            "decorator" => continue,
            _ if is_decorated
                || last_word(own) != own.trim_start_matches('#')
                || own.is_empty() =>
            {
                StatementKind::Effect
            }
            "method_definition" if has("class_heritage") || lists(SPECIAL_METHODS, own) => {
                StatementKind::Override
            }
            "method_definition" => StatementKind::Head,
            "method_signature" | "abstract_method_signature" => StatementKind::Inert,
            _ if reader.text(member).contains("static ") => {
                kind_of_value(reader, member.child_by_field_name("value"))
            }
            // A field is part of each object that the class makes.
            _ => StatementKind::Override,
        };
        reader.tokens.mentions.retain(|it| *it != Symbol::name(own));
        end(reader, kind, &[own]);
        is_decorated = false;
    }
    reader.path.pop();
    reader.class = outer;
}
