//! A puzzle that a TOML file defines.

use std::path::Path;

use crate::error::fail;
use crate::{Draw, Puzzle, Result, Solver};

pub(crate) struct CustomPuzzle {}

impl CustomPuzzle {
    /// Reads a puzzle file, or the `puzzle.toml` in a folder. `caps` are the values of `--max`.
    pub fn open(_path: &Path, _caps: &[(String, i64)]) -> Result<Self> {
        fail!("not built yet")
    }
}

impl Puzzle for CustomPuzzle {
    type Case = String;

    fn name(&self) -> &str {
        ""
    }

    fn generate(&self, _draw: &Draw<'_>) -> Result<String> {
        fail!("not built yet")
    }

    fn parse(&self, _text: &str) -> Result<String> {
        fail!("not built yet")
    }

    fn write(&self, _case: &String, _out: &mut Vec<u8>) {}

    fn solvers(&self) -> Vec<Box<dyn Solver<String> + '_>> {
        Vec::new()
    }
}
