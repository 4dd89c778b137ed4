//! Random values that never change between releases.
//!
//! Only the ChaCha8 stream comes from a dependency. The sampling is ours, because `rand` may
//! change its ranges and shuffles in any minor release, and that would change every corpus.

use rand::{Rng as _, SeedableRng};
use rand_chacha::ChaCha8Rng;

/// The random source of one case.
#[derive(Debug, Clone)]
pub struct Rng(ChaCha8Rng);

impl Rng {
    /// A stream that depends on these three alone. The first 16 bytes of `label` count.
    pub(crate) fn new(label: &str, seed: u64, index: u64) -> Self {
        let mut key = [0; 32];
        key[..8].copy_from_slice(&seed.to_le_bytes());
        key[8..16].copy_from_slice(&index.to_le_bytes());
        for (slot, byte) in key[16..].iter_mut().zip(label.bytes()) {
            *slot = byte;
        }
        Self(ChaCha8Rng::from_seed(key))
    }

    #[inline]
    pub(crate) fn next_u64(&mut self) -> u64 {
        self.0.next_u64()
    }

    /// A value from `low` to `high`, both included, each equally likely.
    ///
    /// # Panics
    /// If `low > high`.
    #[inline]
    pub fn between(&mut self, low: i64, high: i64) -> i64 {
        assert!(low <= high, "empty range {low}..{high}");
        let offset = match high.abs_diff(low).checked_add(1) {
            Some(count) => self.below(count),
            None => self.next_u64(),
        };
        low.wrapping_add_unsigned(offset)
    }

    /// Puts `items` in an order chosen uniformly.
    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in (1..items.len()).rev() {
            items.swap(last, self.index(last + 1));
        }
    }

    /// A value under `count`, by multiplying and rejecting the few biased products (Lemire).
    #[inline]
    pub(crate) fn below(&mut self, count: u64) -> u64 {
        debug_assert!(count > 0);
        if let Ok(count) = u32::try_from(count) {
            loop {
                let product = u64::from(self.0.next_u32()) * u64::from(count);
                let low = product as u32;
                if low >= count || low >= count.wrapping_neg() % count {
                    return product >> 32;
                }
            }
        }
        loop {
            let product = u128::from(self.next_u64()) * u128::from(count);
            let low = product as u64;
            if low >= count || low >= count.wrapping_neg() % count {
                return (product >> 64) as u64;
            }
        }
    }

    /// A position in a slice of this length.
    #[inline]
    pub(crate) fn index(&mut self, length: usize) -> usize {
        self.below(length as u64) as usize
    }

    #[inline]
    pub(crate) fn one_in(&mut self, count: u64) -> bool {
        self.below(count) == 0
    }

    pub(crate) fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.index(items.len())]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_stream_is_standard_chacha8() {
        // The published test vector for an all-zero key starts 3e 00 ef 2f 89 5f 40 d6.
        assert_eq!(Rng::new("", 0, 0).next_u64().to_le_bytes(), [0x3e, 0x00, 0xef, 0x2f, 0x89, 0x5f, 0x40, 0xd6]);
    }

    #[test]
    fn between_is_even_and_reaches_both_ends() {
        let mut rng = Rng::new("test", 1, 2);
        let mut counts = [0_u32; 5];
        for _ in 0..50_000 {
            counts[(rng.between(-2, 2) + 2) as usize] += 1;
        }
        assert!(counts.iter().all(|count| (9_600..10_400).contains(count)), "{counts:?}");
    }

    #[test]
    fn between_handles_the_widest_ranges() {
        let mut rng = Rng::new("test", 1, 2);
        let negative = (0..1000).filter(|_| rng.between(i64::MIN, i64::MAX) < 0).count();
        assert!((400..600).contains(&negative));
        assert!((0..1000).all(|_| rng.between(-1, i64::MAX) >= -1));
    }
}
