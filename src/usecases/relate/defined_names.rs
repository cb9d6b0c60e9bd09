//! The functions and classes that a source file defines.

use std::collections::BTreeSet;
use std::path::Path;

use regex::regex;

use crate::source::outline::{Definition, Field, Grammar, NodeKind, Outline};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum NameKind {
    Function,
    /// Go's `struct` too, but no type that is only a description.
    Class,
}

/// Where `text`, the content of `file`, cannot all be parsed, what looks like a definition counts too.
pub fn of(file: &Path, text: &str) -> BTreeSet<(NameKind, String)> {
    let mut names = BTreeSet::new();
    let outline = Grammar::of(file).map(|grammar| Outline::parse(grammar, text));
    if let Some(outline) = &outline {
        let named = |it: &Definition| {
            Some((
                kind_of(outline, it)?,
                it.name.trim_start_matches('#').to_owned(),
            ))
        };
        names.extend(outline.definitions.iter().filter_map(named));
    }
    if outline.is_none_or(|it| !it.errors().is_empty()) {
        names.extend(likely(text));
    }
    names
}

fn kind_of(outline: &Outline, definition: &Definition) -> Option<NameKind> {
    let node = outline.node(definition.node);
    let is_class = || {
        node.children().any(|it| it.text() == "class")
            || node
                .field(Field::Type)
                .is_some_and(|it| it.operator() == "struct")
    };
    match node.kind() {
        NodeKind::Function => Some(NameKind::Function),
        NodeKind::Class => is_class().then_some(NameKind::Class),
        _ => None,
    }
}

/// As in a Vue or Svelte component: a name after a keyword, a method's head, or an assigned function.
fn likely(text: &str) -> impl Iterator<Item = (NameKind, String)> {
    let function = regex!(
        r"(?mx) \b(?: function[\s*]+ | def\s+ | func\s+(?:\([^)]*\)\s*)? ) ([\w$]+)
        | ^\s* (?:async\s+)? ([\w$]+) \([^()]*\) [^;(){}\n]* \{
        | ([\w$]+) \s*[:=]\s* (?:async\s*)? (?: function\b | (?:\([^()]*\)[^=;\n]*|[\w$]+\s*)=> )"
    );
    let patterns = [
        (NameKind::Function, function),
        (NameKind::Class, regex!(r"\bclass\s+([\w$]+)")),
    ];
    patterns.into_iter().flat_map(move |(kind, pattern)| {
        (pattern.captures_iter(text)).map(move |found| (kind, found.extract::<1>().1[0].to_owned()))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_code_defines_a_name() {
        for (file, text) in [
            (
                "a.ts",
                "// function old() {}\ninterface Shape {}\nclass Cart { #pay(\na = f(),\n) { if (a) {} } }",
            ),
            (
                "a.py",
                "class Cart:\n    \"\"\"\n    def old(): pass\n    \"\"\"\n    def pay(self): pass",
            ),
            (
                "a.go",
                "package a\ntype Cart struct{}\ntype Cents int\nfunc (c Cart) pay() { use(`func old()`) }",
            ),
            (
                "a.vue",
                "<script>class Cart {}; const pay = () => 1;</script>",
            ),
        ] {
            let wanted = [(NameKind::Function, "pay"), (NameKind::Class, "Cart")];
            assert_eq!(
                of(Path::new(file), text),
                wanted.map(|(kind, name)| (kind, name.to_owned())).into(),
                "{file}"
            );
        }
    }
}
