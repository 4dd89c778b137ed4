//! Keys that collide in the hash tables of standard libraries, where a whole number is its own hash.

use std::iter::{repeat, successors};

use rustc_hash::FxHashSet;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum HashTable {
    /// libstdc++'s unordered containers, as they grow from empty.
    Libstdcxx,
    /// The same after `reserve` for the list's length, or as older releases grow.
    LibstdcxxReserved,
    PythonDict,
    PythonSet,
}

/// The bucket counts that a growing table passes through. It grows when it has more keys than buckets.
const BUCKETS: [u64; 19] = [
    1, 13, 29, 59, 127, 257, 541, 1109, 2357, 5087, 10273, 20753, 42043, 85229, 172933, 351061, 712697, 1447153,
    2938679,
];
/// The bucket counts that `reserve` gives for 1, 2 and 5 times a power of ten, and for 300,000.
const RESERVED: [u64; 11] = [1031, 2029, 5087, 10273, 20753, 53201, 107897, 202409, 324503, 520241, 1056323];

impl HashTable {
    pub const ALL: [Self; 4] = [Self::Libstdcxx, Self::PythonDict, Self::PythonSet, Self::LibstdcxxReserved];

    /// `count` keys from `low` to `high`, or none if the range is too narrow for collisions.
    pub fn keys(self, low: i64, high: i64, count: u64) -> Vec<i64> {
        let Ok(high) = u64::try_from(high) else { return Vec::new() };
        let keys = match self {
            Self::Libstdcxx => {
                // Every key after the table has reached its size walks the one chain.
                let kinds = |buckets: u64| buckets.min(high / buckets).min(count);
                let reached = BUCKETS.windows(2).filter(|pair| pair[0] < kinds(pair[1]));
                let best = reached.max_by_key(|pair| (count - pair[0]) * (pair[0] + kinds(pair[1])));
                best.map(|pair| multiples(pair[1], kinds(pair[1]), count))
            }
            Self::LibstdcxxReserved => {
                let buckets = RESERVED.into_iter().find(|&buckets| buckets >= count && buckets <= high);
                buckets.map(|buckets| multiples(buckets, high / buckets, count))
            }
            // A dict doubles when two thirds full. A set quadruples at three fifths, and later doubles.
            Self::PythonDict => probe_chain((3..24).map(|bits| (1 << bits, (2 << bits) / 3)), 0, high, count),
            Self::PythonSet => {
                let bits = (3..18).step_by(2).chain(18..24);
                probe_chain(bits.map(|bits| (1 << bits, ((3 << bits) - 3) / 5)), 9, high, count)
            }
        };
        keys.unwrap_or_default().into_iter().map(|key| (key as i64).max(low)).collect()
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Libstdcxx | Self::LibstdcxxReserved => "colliding in C++'s unordered containers",
            Self::PythonDict => "colliding in Python's dict",
            Self::PythonSet => "colliding in Python's set",
        }
    }
}

fn multiples(step: u64, kinds: u64, count: u64) -> Vec<u64> {
    (0..count).map(|index| (index % kinds + 1) * step).collect()
}

/// Fills the slots that CPython probes for the key 1, and then repeats that key. `tables` are the sizes that
/// the table grows through, each with the most keys that it holds. A probe also tries `neighbours` next slots.
fn probe_chain(tables: impl Iterator<Item = (u64, u64)>, neighbours: u64, high: u64, count: u64) -> Option<Vec<u64>> {
    let tables: Vec<_> = tables.take_while(|table| table.0 < high).collect();
    let choices = tables.windows(2).map(|pair| (pair[1].0, (count / 2).clamp(pair[0].1 + 2, pair[1].1 - 2)));
    let (size, filled) = choices.max_by_key(|&(_, filled)| filled * count.saturating_sub(filled))?;
    let probes = successors(Some(1), |slot| Some((5 * slot + 1) % size));
    let slots = probes.flat_map(|slot| slot..=if slot + neighbours < size { slot + neighbours } else { slot });
    let mut seen = FxHashSet::default();
    // Another key must hold the first slot, or 1 would be found there at once.
    let blockers = slots.filter(|&slot| seen.insert(slot)).map(|slot| if slot <= 1 { size + slot } else { slot });
    Some(blockers.take(filled as usize).chain(repeat(1)).take(count as usize).collect())
}
