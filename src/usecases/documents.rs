//! What a token's documents say about code: the code spans of its skill and of its table row.

use std::path::Path;

use super::inventory::{self, ARCHITECTURE, Inventory, InventoryItem, PRODUCT};
use crate::base::error::InputError;
use crate::base::files;
use crate::base::markdown::{BlockKind, Markdown, inline};

pub struct Documented {
    /// Without its prefix.
    pub name: String,
    pub is_use_case: bool,
    pub passages: Vec<Passage>,
    /// Of a use case: the table's document, and the names in its `Domains` column.
    pub domains: Vec<(String, String)>,
}

/// A line, list item or table row.
pub struct Passage {
    /// Relative to the repo.
    pub document: String,
    pub spans: Vec<String>,
    /// The spans of the heading and the list items that it stands under, nearest first.
    pub above: Vec<Vec<String>>,
}

pub fn read(root: &Path, inventory: &Inventory) -> Result<Vec<Documented>, InputError> {
    let rows =
        |file, of: fn(&_) -> _| inventory::read(&root.join(file), of).map(|rows| (file, rows));
    let tables = [
        rows(PRODUCT, inventory::use_case_rows)?,
        rows(ARCHITECTURE, inventory::domain_rows)?,
    ];
    let of_item = |item: &InventoryItem| {
        let mut token = Documented {
            name: item.name.clone(),
            is_use_case: item.is_use_case(),
            passages: Vec::new(),
            domains: Vec::new(),
        };
        if let Some(skill) = item.folder.as_ref().map(|folder| folder.join("SKILL.md")) {
            let text = files::read_text(&skill)?.unwrap_or_default();
            token.add_skill(&files::relative(&skill, root).to_string_lossy(), &text);
        }
        for (document, rows) in &tables {
            let own = rows
                .iter()
                .filter(|row| inventory::is_same(&row.name, &item.name));
            own.for_each(|row| token.add_row(document, &row.cells));
        }
        Ok(token)
    };
    inventory.items.iter().map(of_item).collect()
}

impl Documented {
    fn add_skill(&mut self, document: &str, text: &str) {
        // Each with its depth: a heading has none, and so holds every item.
        let mut open: Vec<(Option<usize>, Vec<String>)> = Vec::new();
        for block in Markdown::parse(text).blocks {
            let depth = match block.kind {
                BlockKind::Code => continue,
                BlockKind::Heading { .. } => None,
                BlockKind::Item { indent } => Some(indent + 1),
                BlockKind::Line { indent, .. } => Some(indent),
            };
            open.retain(|(outer, _)| *outer < depth);
            let spans = spans(&block.text);
            self.passages.push(Passage {
                document: document.to_owned(),
                spans: spans.clone(),
                above: open.iter().rev().map(|(_, spans)| spans.clone()).collect(),
            });
            open.push((depth, spans));
        }
    }

    fn add_row(&mut self, document: &str, cells: &[(String, String)]) {
        let mut code = Vec::new();
        for (column, cell) in cells {
            if !inline::key(column).contains("domain") {
                code.extend(spans(cell));
            } else if self.is_use_case {
                let cell = cell
                    .replace("<br>", ",")
                    .replace(" and ", ",")
                    .replace("` `", "`,`");
                let names = inline::split(&cell, &[',', ';', '·', '+']).into_iter();
                let domains = names.filter_map(|name| inventory::domain(&inline::name(name)));
                self.domains
                    .extend(domains.map(|name| (document.to_owned(), name)));
            }
        }
        self.passages.push(Passage {
            document: document.to_owned(),
            spans: code,
            above: Vec::new(),
        });
    }
}

fn spans(text: &str) -> Vec<String> {
    (inline::code_spans(text).into_iter().map(str::to_owned)).collect()
}
