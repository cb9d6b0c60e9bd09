//! What a call adds to its part: a callee, a module that it loads, a write, or reflection.

use std::path::Path;

use regex::regex;
use tree_sitter::Node;

use super::{PartReader, is_class, last_word};
use crate::base::words::lists;
use crate::source::parts::writes::{Write, is_cache, is_mutating, is_self};
use crate::source::parts::{Symbol, module_name};

const REFLECTING: &str = "vars dir eval exec __dict__ getmembers getdoc __annotations__ get_type_hints \
    import_module __import__ getOwnPropertyNames ownKeys";

const NAMING_MODULES: &str =
    "require import mock doMock unstable_mockModule requireActual importActual";

impl<'s> PartReader<'s> {
    pub(super) fn call(&mut self, node: Node) {
        let callee =
            (node.child_by_field_name("function")).or(node.child_by_field_name("constructor"));
        let Some(callee) = callee else { return };
        let name = last_word(self.text(callee));
        self.tokens.callees.push(name);

        let argument = |at| node.child_by_field_name("arguments")?.named_child(at);
        let texts =
            [0, 1].map(|at| Some(self.text(argument(at).filter(|it| it.kind() == "string")?)));
        let [first, second] = texts.map(|text| text.filter(|it| !it.contains('{')));
        if self.is_python {
            let named = texts
                .into_iter()
                .flatten()
                .filter_map(|it| named_by_path(it, name));
            self.tokens.mentions.extend(named.map(Symbol::whole));
        }
        let object = callee.child_by_field_name("object");
        let is_own = object.is_some_and(|it| is_self(self.text(it), self.is_python));
        self.tokens.calls_cache |= !is_own && is_cache(name);
        let is_known = |it: &str| {
            is_self(it, self.is_python)
                || it == "cls"
                || is_class(it)
                || self.imported.contains_key(it)
        };
        if object.is_none_or(|it| is_known(self.text(it))) {
            self.tokens.mentions.push(Symbol::called(name));
        }
        match name {
            _ if !self.is_python && lists(NAMING_MODULES, name) => match first {
                Some(module) => {
                    let module = module.trim_matches(['"', '\'']);
                    self.add_module(module);
                    if lists("require import", name) {
                        self.note_holder(node, module_name(Path::new(module)));
                    }
                }
                None => self.tokens.mentions.push(Symbol::ANY_MODULE),
            },
            "getattr" | "hasattr" if second.is_none() => {
                self.tokens.mentions.push(Symbol::REFLECTION)
            }
            "globals" | "locals" => self.tokens.mentions.push(Symbol::GLOBALS),
            _ if lists(REFLECTING, name) => self.tokens.mentions.push(Symbol::REFLECTION),
            "assign" if object.is_some_and(|it| self.text(it) == "Object") => {
                let place = argument(0).map_or("", |it| self.text(it));
                (self.tokens.writes).add(place, Write::Alters, &self.tokens.mentions)
            }
            _ if is_mutating(name) => {
                // `cart.add()` calls a function if `cart` is a module.
                if let Some(place) = object
                    .map(|it| self.text(it))
                    .filter(|it| !self.namespaces.contains(it))
                {
                    let write = Write::by_method(name, place);
                    (self.tokens.writes).add(place, write, &self.tokens.mentions);
                }
            }
            _ => {}
        }
    }

    /// Takes note of what holds the `module` that `call` loads. It may be handed on whole, at once or by its name.
    fn note_holder(&mut self, call: Node, module: &'s str) {
        let mut holders = std::iter::successors(call.parent(), Node::parent);
        let holder =
            holders.find(|it| !lists("await_expression parenthesized_expression", it.kind()));
        match holder.map(|it| (it.kind(), self.field_text(it, "name"))) {
            Some(("variable_declarator", Some(name))) => _ = self.loaded.insert(name, module),
            Some(("member_expression" | "expression_statement", _)) => {}
            _ => self.tokens.mentions.push(Symbol::whole(module)),
        }
    }
}

/// What a library may import for a `text` that `callee` is given: `Test` for `"config.Test"`, and `config` for
/// `f"config.{name}"`.
fn named_by_path<'s>(text: &'s str, callee: &str) -> Option<&'s str> {
    let found = regex!(r#"^f?["']([\w.]+[.:])?(\w+)(["']$|[.:]\w*\{)"#).captures(text)?;
    let is_path =
        found.get(1).is_some() || found[3].ends_with('{') || callee.ends_with("from_object");
    Some(found.get(2).filter(|_| is_path)?.as_str())
}
