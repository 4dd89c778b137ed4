//! Random permutations and hashes that take constant memory. Seeds depend on them, so they never change.

use crate::Rng;

/// Up to this many, a stored shuffle makes every order equally likely.
const STORED: u64 = 256;

/// A permutation of the numbers under a count.
#[derive(Debug, Clone)]
pub(super) enum Shuffle {
    /// Each number stays where it is.
    Identity,
    /// A small one, written out.
    Stored(Vec<u8>),
    /// A Feistel network on a grid of `2^bits` by `rows`, which is barely larger than `count`.
    Computed { count: u64, bits: u32, rows: u64, keys: [u64; 4] },
}

impl Shuffle {
    pub fn new(count: u64, rng: &mut Rng) -> Self {
        if count <= STORED {
            let mut order: Vec<u8> = (0..count).map(|position| position as u8).collect();
            rng.shuffle(&mut order);
            return Self::Stored(order);
        }
        let bits = count.ilog2() / 2;
        Self::Computed { count, bits, rows: count.div_ceil(1 << bits), keys: [(); 4].map(|()| rng.next_u64()) }
    }

    #[inline]
    pub fn at(&self, mut position: u64) -> u64 {
        match *self {
            Self::Identity => position,
            Self::Stored(ref order) => order[position as usize].into(),
            Self::Computed { count, bits, rows, keys } => loop {
                let (mut row, mut column) = (position >> bits, position & ((1 << bits) - 1));
                for pair in keys.chunks_exact(2) {
                    row += scale(mix(pair[0], column), rows);
                    row = row.min(row.wrapping_sub(rows));
                    column ^= mix(pair[1], row) >> (64 - bits);
                }
                position = row << bits | column;
                if position < count {
                    return position;
                }
            },
        }
    }
}

/// A random-looking number that depends on these two alone.
#[inline]
pub(super) fn mix(key: u64, value: u64) -> u64 {
    let value = (key ^ value).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    (value ^ value >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9)
}

/// The number under `count` that lies `fraction / 2^64` of the way up.
#[inline]
pub(super) fn scale(fraction: u64, count: u64) -> u64 {
    ((u128::from(fraction) * u128::from(count)) >> 64) as u64
}

/// The same from `low` to `high`.
#[inline]
pub(super) fn within(fraction: u64, low: i64, high: i64) -> i64 {
    low.wrapping_add_unsigned(scale(fraction, high.abs_diff(low).saturating_add(1)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shuffle_gives_each_number_once_and_in_no_order() {
        for count in [200, 256, 257, 1000, 4096, 70_001] {
            let shuffle = Shuffle::new(count, &mut Rng::new("test", 0, count));
            let mut order: Vec<u64> = (0..count).map(|position| shuffle.at(position)).collect();
            let rises = order.windows(2).filter(|pair| pair[0] < pair[1]).count() as u64;
            assert!((count * 4 / 10..count * 6 / 10).contains(&rises), "{rises} rises in {count}");
            order.sort_unstable();
            assert!(order.into_iter().eq(0..count));
        }
    }
}
