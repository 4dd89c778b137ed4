//! Remembers which inputs were tried, in bounded memory.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use rustc_hash::FxHashSet;

/// This many are remembered exactly: more than a domain that is listed whole.
const EXACT: usize = 100_000;
/// Later ones go into a Bloom filter of this many bits, which never lets a repeat through.
const FILTER_BITS: u32 = 26;

#[derive(Default)]
pub(super) struct Seen {
    exact: FxHashSet<u64>,
    filter: Vec<u64>,
}

fn hash(input: &[u8]) -> u64 {
    BuildHasherDefault::<DefaultHasher>::new().hash_one(input)
}

/// Each of a hash's places in the filter, as a word and a bit of it.
fn places(hash: u64) -> [(usize, u64); 3] {
    [0, 19, 38].map(|shift| (hash >> shift) as usize & ((1 << FILTER_BITS) - 1)).map(|bit| (bit / 64, 1 << (bit % 64)))
}

impl Seen {
    pub fn contains(&self, input: &[u8]) -> bool {
        self.has(hash(input))
    }

    fn has(&self, hash: u64) -> bool {
        self.exact.contains(&hash)
            || (!self.filter.is_empty() && places(hash).iter().all(|&(word, bit)| self.filter[word] & bit != 0))
    }

    /// False if the input was there already.
    pub fn insert(&mut self, input: &[u8]) -> bool {
        let hash = hash(input);
        if self.has(hash) {
            return false;
        }
        if self.exact.len() < EXACT {
            return self.exact.insert(hash);
        }
        self.filter.resize(1 << (FILTER_BITS - 6), 0);
        places(hash).into_iter().for_each(|(word, bit)| self.filter[word] |= bit);
        true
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
