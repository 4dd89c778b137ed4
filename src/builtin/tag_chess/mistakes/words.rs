//! How mistakes speak of cells and directions.

use super::rules::{Cell, SIDE};

/// Directions 1 to 8.
pub fn directions() -> impl Iterator<Item = (u8, &'static str)> + Clone {
    (1..).zip(["up", "up-left", "left", "down-left", "down", "down-right", "right", "up-right"])
}

/// For a name: `r1c2`.
pub fn slug(cell: Cell) -> String {
    format!("r{}c{}", cell / SIDE + 1, cell % SIDE + 1)
}

/// For a sentence: `row 1, column 2`.
pub fn place(cell: Cell) -> String {
    format!("row {}, column {}", cell / SIDE + 1, cell % SIDE + 1)
}
