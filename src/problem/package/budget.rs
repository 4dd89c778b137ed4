//! Bounds what a package's small files can grow into, through links, constants and inherited settings.

use std::cell::Cell;

use crate::Result;
use crate::error::fail;
use crate::text::byte_size;

/// Real packages stay under a few MiB, as their tests do not count.
const MAX_BYTES: u64 = 256 << 20;
/// What each file or folder that is listed counts for. This ends links that form a loop.
const ENTRY_BYTES: u64 = 512;

#[derive(Default)]
pub(super) struct Budget {
    spent: Cell<u64>,
}

impl Budget {
    pub fn spend(&self, bytes: u64) -> Result<()> {
        self.spent.set(self.spent.get().saturating_add(bytes));
        if self.spent.get() > MAX_BYTES {
            fail!(
                "the package is past the limit of {} for its settings, programs and names, with links followed and \
                 constants filled in",
                byte_size(MAX_BYTES)
            );
        }
        Ok(())
    }

    pub fn spend_on_entries(&self, entries: usize) -> Result<()> {
        self.spend(ENTRY_BYTES * entries as u64)
    }
}
