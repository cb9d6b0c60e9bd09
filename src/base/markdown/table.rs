//! Tables, found by a column's name. Cells keep their source text, and rows every cell that was typed.

use super::inline::{self, Piece};
use super::{BlockKind, MarkdownBlock};

/// Each row is held against the header, so the rest of a wider row is one cell, and a longer title is cut.
const MAX_COLUMNS: usize = 64;
const LONGEST_TITLE: usize = 128;

#[derive(Debug)]
pub struct Table {
    pub header: TableRow,
    pub rows: Vec<TableRow>,
}

#[derive(Debug)]
pub struct TableRow {
    pub line: usize,
    /// Trimmed, with `\|` read as `|`.
    pub cells: Vec<String>,
}

/// The tables among `blocks` that have this column. A heading ends one.
pub fn tables_in(blocks: &[MarkdownBlock], column: &str) -> Vec<Table> {
    let parts = blocks.split(|block| matches!(block.kind, BlockKind::Heading { .. }));
    parts
        .flat_map(|blocks| tables_with(blocks, column))
        .collect()
}

/// The tables that have this column. Blank lines and prose between rows do not end one.
pub fn tables_with(blocks: &[MarkdownBlock], column: &str) -> Vec<Table> {
    let mut tables: Vec<Table> = Vec::new();
    let mut is_open = false;
    let mut rows = blocks
        .iter()
        .filter_map(|block| Some((block, TableRow::read(block)?)))
        .peekable();
    while let Some((block, mut row)) = rows.next() {
        let is_ruled = rows.next_if(|(_, next)| next.is_delimiter()).is_some();
        let open = tables.last_mut().filter(|_| is_open);
        let line_above = open
            .as_ref()
            .map(|table| table.rows.last().unwrap_or(&table.header).line);
        let adjoins = line_above.is_some_and(|above| above + 1 == row.line);
        match open {
            _ if row.is_delimiter() || row.cells.iter().all(String::is_empty) => {}
            None if row.positions(column).next().is_none() => {}
            Some(table) if !row.repeats(&table.header, column) => {
                if is_ruled && !adjoins && row.cells.len() != table.header.cells.len() {
                    is_open = false;
                } else if block.text.starts_with('|')
                    || block.text.ends_with('|')
                    || 2 * row.cells.len() > table.header.cells.len()
                {
                    table.rows.push(row);
                }
            }
            _ => {
                is_open = true;
                for title in &mut row.cells {
                    title.truncate(title.floor_char_boundary(LONGEST_TITLE));
                }
                tables.push(Table {
                    header: row,
                    rows: Vec::new(),
                });
            }
        }
    }
    tables
}

impl TableRow {
    /// `None` for a line with no `|` outside its code spans.
    pub fn read(block: &MarkdownBlock) -> Option<Self> {
        if !matches!(block.kind, BlockKind::Line { .. }) || !block.text.contains('|') {
            return None;
        }
        let mut cells = Vec::new();
        let mut cell = String::new();
        for piece in inline::pieces(&block.text) {
            match piece {
                Piece::Code { source, .. } => cell.push_str(source),
                Piece::Text(text) => {
                    for c in text.chars() {
                        if c == '|' && !cell.ends_with('\\') && cells.len() < MAX_COLUMNS {
                            cells.push(std::mem::take(&mut cell));
                        } else {
                            cell.push(c);
                        }
                    }
                }
            }
        }
        if cells.is_empty() {
            return None;
        }
        cells.extend((!cell.is_empty()).then_some(cell));
        let cells = cells
            .iter()
            .skip(usize::from(block.text.starts_with('|')))
            .map(|cell| cell.trim().replace("\\|", "|"))
            .collect();
        Some(Self {
            line: block.line,
            cells,
        })
    }

    /// Where this header has the column `name`.
    pub fn positions(&self, name: &str) -> impl Iterator<Item = usize> {
        (0..self.cells.len()).filter(move |&at| inline::is_label(&self.cells[at], name))
    }

    /// The cell at `position`; empty if there is none.
    pub fn cell(&self, position: Option<usize>) -> &str {
        position
            .and_then(|at| self.cells.get(at))
            .map_or("", String::as_str)
    }

    /// Whether this is a header like `header`. One cell is not enough: a folder can be named `location`.
    fn repeats(&self, header: &TableRow, column: &str) -> bool {
        let is_title = |cell: &&String| header.positions(cell).next().is_some();
        self.positions(column).next().is_some()
            && self.cells.iter().take(16).filter(is_title).count() > 1
    }

    fn is_delimiter(&self) -> bool {
        let marks = || self.cells.iter().flat_map(|cell| cell.chars());
        let is_stroke = |c| inline::is_dash(c) || c == '=';
        marks().any(is_stroke) && marks().all(|c| is_stroke(c) || ":+ ".contains(c))
    }
}
