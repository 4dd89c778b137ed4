//! Remembers which inputs were tried, in bounded memory.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use fastbloom::BloomFilter;
use rustc_hash::FxHashSet;

/// This many are remembered exactly: more than a domain that is listed whole.
const EXACT: usize = 100_000;
/// Later ones go into a Bloom filter, which never lets a repeat through. At this size it loses one new input in 10,000
/// after a million.
const FILTER_BITS: usize = 1 << 26;

#[derive(Default)]
pub(super) struct Seen {
    exact: FxHashSet<u64>,
    filter: Option<BloomFilter>,
}

fn hash(input: &[u8]) -> u64 {
    BuildHasherDefault::<DefaultHasher>::new().hash_one(input)
}

impl Seen {
    pub fn contains(&self, input: &[u8]) -> bool {
        let hash = hash(input);
        self.exact.contains(&hash) || self.filter.as_ref().is_some_and(|filter| filter.contains(&hash))
    }

    /// False if the input was there already.
    pub fn insert(&mut self, input: &[u8]) -> bool {
        let hash = hash(input);
        if self.exact.len() < EXACT {
            return self.exact.insert(hash);
        }
        let filter = self.filter.get_or_insert_with(|| BloomFilter::with_num_bits(FILTER_BITS).seed(&0).hashes(3));
        !self.exact.contains(&hash) && !filter.insert(&hash)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_repeat_passes_and_hardly_any_new_input_is_lost() {
        let (mut seen, inputs) = (Seen::default(), || (0..2 * EXACT).map(usize::to_le_bytes));
        assert!(inputs().filter(|input| seen.insert(input)).count() >= 2 * EXACT - 2);
        assert!(inputs().all(|input| !seen.insert(&input)));
    }
}
