//! The code blocks in a crate's documentation comments, each of which rustdoc may run as a test.

use std::path::PathBuf;

use super::items::{self, CrateItem, CrateItemKind, CrateItems};
use crate::base::files;
use crate::source::outline::{Grammar, NodeKind, Outline, Span};

const FENCES: [&str; 2] = ["```", "~~~"];

pub struct DocExample {
    /// Of the item that it documents.
    pub path: String,
    pub file: PathBuf,
    /// Of its opening fence.
    pub line: u32,
}

pub fn examples(items: &CrateItems) -> Vec<DocExample> {
    let in_file = |module: &CrateItem| {
        let text = files::text_or_empty(&module.file);
        match FENCES.iter().any(|fence| text.contains(fence)) {
            true => examples_in(&Outline::shared(Grammar::Rust, &text), module),
            false => Vec::new(),
        }
    };
    let files = items
        .modules
        .iter()
        .filter(|it| it.kind == CrateItemKind::File);
    files.flat_map(in_file).collect()
}

fn examples_in(outline: &Outline, module: &CrateItem) -> Vec<DocExample> {
    let (mut examples, mut open) = (Vec::new(), None);
    for comment in outline.comments() {
        let text = outline.text(comment);
        let is_inner = text.starts_with("//!") || text.starts_with("/*!");
        let is_outer =
            (text.starts_with("///") && !text.starts_with("////")) || text.starts_with("/**");
        let is_fence = |line: &str| {
            let prose = line.trim_start_matches(['/', '!', '*', ' ', '\t']);
            (is_inner || is_outer) && FENCES.iter().any(|fence| prose.starts_with(fence))
        };
        let first_line = outline.line(comment.start) as u32;
        for (line, _) in (first_line..)
            .zip(text.lines())
            .filter(|(_, it)| is_fence(it))
        {
            let path = match is_inner {
                true => items::path_of(&module.path, outline, outline.definition_at(comment.start)),
                false => item_below(outline, comment, &module.path),
            };
            if open.take().as_ref() != Some(&path) {
                open = Some(path.clone());
                let file = module.file.clone();
                examples.push(DocExample { path, file, line });
            }
        }
    }
    examples
}

fn item_below(outline: &Outline, comment: &Span, module: &str) -> String {
    let mut next = outline.node_from(comment.end);
    while let Some(attribute) = next.filter(|it| it.is(NodeKind::Attribute)) {
        next = outline.node_from(attribute.span().end);
    }
    let start = next.map_or(comment.end, |it| it.span().start);
    let index = outline.definition_at(start);
    let path = items::path_of(module, outline, index);
    let is_defined = index.is_some_and(|at| outline.definitions[at].name_start >= start);
    match next.and_then(|it| it.tokens().find(|it| it.is(NodeKind::Name))) {
        // A field or a variant.
        Some(name) if !is_defined => items::join(&path, name.text()),
        _ => path,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_example_is_named_after_its_item() {
        let source = "//! ```\n//! ```\nimpl<'a, T> From<T> for Cart<'a> {\n/// ```\n/// fn no() {\n/// ```\n#[inline]\n\
            pub const fn total() { \"\n/// ```\n\"; }\n}\nstruct Line {\n/** ~~~\n * ~~~ */\npub cents: u8 }";
        let module = CrateItem {
            path: "pay".to_owned(),
            file: "pay.rs".into(),
            kind: CrateItemKind::File,
        };
        let found = examples_in(&Outline::parse(Grammar::Rust, source), &module);
        assert_eq!(
            Vec::from_iter(found.iter().map(|it| (&*it.path, it.line))),
            [
                ("pay", 1),
                ("pay::Cart::total", 4),
                ("pay::Line::cents", 13)
            ]
        );
    }
}
