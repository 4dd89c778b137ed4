//! Aligned columns for a terminal.

use std::ops::Range;

use comfy_table::{CellAlignment, Table, presets};

use super::printable;

/// The columns in `figures` are aligned on the right. Cells may hold any text.
pub(crate) fn table(headings: &[&str], figures: Range<usize>, rows: impl Iterator<Item = Vec<String>>) -> String {
    let mut table = Table::new();
    table.load_preset(presets::NOTHING).set_header(headings);
    for row in rows {
        table.add_row(row.iter().map(|cell| printable(cell).replace('\n', "\\n").replace('\t', "\\t")));
    }
    for (index, column) in table.column_iter_mut().enumerate() {
        column.set_padding((0, 2));
        if figures.contains(&index) {
            column.set_cell_alignment(CellAlignment::Right);
        }
    }
    table.trim_fmt()
}
