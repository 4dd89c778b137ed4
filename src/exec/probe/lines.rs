//! Where a probe's sites are in the user's source. `instrument.py` writes the same file.

use std::fs;
use std::path::Path;

use crate::Result;
use crate::exec::build::write;

const FILE: &str = "puzzlefuzz-lines.json";

#[derive(Default, serde::Serialize, serde::Deserialize)]
pub(super) struct Lines {
    /// For each site, its line or zero.
    pub of_sites: Vec<u32>,
    /// The lines that cannot run unless a block starts on them, in order.
    pub own_block: Vec<u32>,
}

impl Lines {
    pub fn read(folder: &Path) -> Self {
        fs::read(folder.join(FILE)).ok().and_then(|json| serde_json::from_slice(&json).ok()).unwrap_or_default()
    }

    pub fn write(&self, folder: &Path) -> Result<()> {
        write(&folder.join(FILE), serde_json::to_vec(self).unwrap_or_default())
    }

    /// A site's upper half only tells apart the comparisons of one place.
    pub fn of(&self, site: u32) -> Option<u32> {
        self.of_sites.get((site & 0xffff) as usize).copied().filter(|&line| line != 0)
    }
}
