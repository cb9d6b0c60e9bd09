//! Reads a function as a part of its own.

use std::ops::Range;

use regex::regex;
use tree_sitter::Node;
use xxhash_rust::xxh3::xxh3_64;

use super::{PartReader, last_word};
use crate::source::parts::{FunctionBody, Keeping, Point, Symbol, python};

impl<'s> PartReader<'s> {
    /// Its body becomes a part of its own. The part around it keeps what can be seen of a function without calling it.
    pub(super) fn function(&mut self, node: Node, parent: Option<Node>) {
        let Some(body) = node.child_by_field_name("body") else {
            return self.add_word(self.text(node));
        };
        let decoration = match parent.filter(|it| it.kind() == "decorated_definition") {
            Some(decorated) => python::inner_decoration(self, decorated),
            None => std::mem::take(&mut self.decoration),
        };
        let own_name = self.name_of(node, parent);
        let docstring =
            (body.named_child(0)).filter(|it| self.is_python && python::is_docstring(*it));
        let head = Vec::from_iter(node.children(&mut node.walk()).filter(|it| *it != body));
        let outer_mentions = self.tokens.mentions.len();
        for &child in &head {
            match self.is_python || !child.kind().contains("parameters") {
                true => self.read(child),
                false => self.add_word(&child.named_child_count().to_string()),
            }
        }
        let mut mentions = [
            &self.tokens.mentions[outer_mentions..],
            &decoration.mentions,
        ]
        .concat();
        // The examples in it do not run with the function.
        docstring.into_iter().for_each(|it| self.read(it));
        // Its own name is no use of it.
        mentions.retain(|it| Some(*it) != own_name.map(Symbol::name));
        mentions.extend(self.class.map(Symbol::name));
        let outer = std::mem::take(&mut self.tokens);
        self.tokens.writes.is_nested = self.open_functions > 0;
        self.open_functions += 1;
        self.path.extend(own_name);
        let name = self.path.join(".");
        let occurrence = self.namesakes.entry(name.clone()).or_default();
        *occurrence += 1;
        let key = xxh3_64(format!("{name} {occurrence}").as_bytes()) as u32;

        for &child in head.iter().filter(|it| it.kind().contains("parameters")) {
            self.read(child);
            // Python makes a default value once, for all calls.
            let lasting = regex!(r"(\w+)\s*(?::[^=,]*)?=\s*(?:\[\]|\{\}|(?:set|dict|list)\(\))");
            let text = Some(self.text(child)).filter(|it| self.is_python && it.contains('='));
            let names = text.into_iter().flat_map(|it| lasting.captures_iter(it));
            (self.tokens.writes.declared_global)
                .extend(names.map(|found| found.extract::<1>().1[0]));
            // A default value may be a name from outside.
            let plain = Vec::from_iter(
                child
                    .named_children(&mut child.walk())
                    .map(|it| self.text(it)),
            );
            let plain = plain.into_iter().filter(|it| !it.contains('='));
            (self.tokens.writes.locals).extend(plain.filter_map(|it| it.split(':').next()));
        }
        match docstring {
            Some(_) => body
                .children(&mut body.walk())
                .skip(1)
                .for_each(|it| self.read(it)),
            None if self.is_python => body.children(&mut body.walk()).for_each(|it| self.read(it)),
            None => self.read(body),
        }
        self.read_to = node.end_byte();
        self.open_functions -= 1;
        own_name.into_iter().for_each(|_| _ = self.path.pop());
        let mut tokens = std::mem::replace(&mut self.tokens, outer);
        self.tokens.functions.push(key);
        self.add_word(&name);

        tokens.writes.returns |= body.kind() != "statement_block" && !self.is_python;
        tokens.mentions.extend(mentions);
        let brace = usize::from(body.kind() == "statement_block");
        let function = FunctionBody {
            name,
            key,
            fingerprint: xxh3_64(&std::mem::take(&mut tokens.bytes)),
            mentions: Vec::new().into(),
            writes: Vec::new(),
            writes_own_object: false,
            keeping: decoration.keeping.unwrap_or(Keeping::No),
            infers_result: node.child_by_field_name("return_type").is_none(),
            whole: self.points(decoration.start.unwrap_or(node.start_byte())..node.end_byte()),
            inside: self.points(body.start_byte() + brace..body.end_byte() - brace),
        };
        self.functions.push((function, tokens));
    }

    /// Its own name, or that which it is given.
    fn name_of(&self, node: Node, parent: Option<Node>) -> Option<&'s str> {
        let given = || {
            let parent = parent.filter(|it| {
                let value = it
                    .child_by_field_name("value")
                    .or(it.child_by_field_name("right"));
                value == Some(node)
            })?;
            let mut fields = ["name", "key", "left", "property"].into_iter();
            fields.find_map(|field| self.field_text(parent, field))
        };
        let name = self.field_text(node, "name").or_else(given).map(last_word);
        name.filter(|it| !it.is_empty() && *it != "exports")
    }

    fn points(&self, span: Range<usize>) -> Range<Point> {
        let point = |offset: usize| {
            let line = self.line_starts.partition_point(|&start| start <= offset) - 1;
            let before = self
                .source
                .get(self.line_starts[line]..offset)
                .unwrap_or_default();
            let column = match before.is_ascii() {
                true => before.len(),
                false => before.encode_utf16().count(),
            };
            (line as u32, column as u32)
        };
        point(span.start)..point(span.end)
    }
}
