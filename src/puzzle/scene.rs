//! A line of play as pictures, in a form that any page can draw without knowing the rules.

use serde::Serialize;

/// A board and the positions of one game on it.
#[derive(Debug, Clone, Serialize)]
pub struct Scene {
    pub spots: Vec<Spot>,
    /// Arrows between spots: from, to, and whether it is a shortcut.
    pub arrows: Vec<(usize, usize, bool)>,
    pub square: bool,
    pub frames: Vec<Frame>,
}

/// A cell of the board. Its place is in units of about one cell.
#[derive(Debug, Clone, Serialize)]
pub struct Spot {
    pub x: f32,
    pub y: f32,
    pub label: String,
    pub blue: bool,
}

/// The position after one step.
#[derive(Debug, Clone, Serialize)]
pub struct Frame {
    pub caption: String,
    pub pieces: Vec<Piece>,
}

/// Spot, label, direction (1 to 8, or 0 for none), and whether this step is about it.
#[derive(Debug, Clone, Serialize)]
pub struct Piece(pub usize, pub String, pub u8, pub bool);
