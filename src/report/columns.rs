//! Rows of text in aligned columns.

use itertools::Itertools;

use super::clean;

/// Pads every cell but the last of its row to the width of its column.
pub fn align<const N: usize>(rows: impl IntoIterator<Item = [String; N]>) -> Vec<String> {
    let rows: Vec<_> = (rows.into_iter())
        .map(|row| row.map(|cell| clean::printable(&cell)))
        .collect();
    let mut widths = [0; N];
    for row in &rows {
        for (width, cell) in widths.iter_mut().zip(row) {
            *width = cell.chars().count().max(*width);
        }
    }
    let line = |row: &[String; N]| {
        let cells = row.iter().zip(widths);
        let line = cells
            .map(|(cell, width)| format!("{cell:width$}"))
            .join("  ");
        line.trim_end().to_owned()
    };
    rows.iter().map(line).collect()
}
