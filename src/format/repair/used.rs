//! Sets of used values, in which the nearest free value is found in about constant time.

use std::cell::RefCell;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::format::shuffle::mix;

/// The key of the set for the choice that follows `value`, where `key` is that of the choice of `value`.
pub(super) fn key_after(key: u64, value: i64) -> u64 {
    mix(mix(key, 0), value as u64)
}

/// Many sets of used values, each known by a key.
#[derive(Default)]
pub(super) struct UsedValues {
    used: FxHashSet<(u64, i64)>,
    counts: FxHashMap<u64, u64>,
    /// Path compression: from a used value and a direction, the value up to which all are known to be used.
    skips: RefCell<FxHashMap<(u64, i64, i64), i64>>,
}

impl UsedValues {
    pub fn has(&self, key: u64, value: i64) -> bool {
        self.used.contains(&(key, value))
    }

    /// Adds a value to a set, and returns the size of the set.
    pub fn add(&mut self, key: u64, value: i64) -> u64 {
        let count = self.counts.entry(key).or_default();
        *count += u64::from(self.used.insert((key, value)));
        *count
    }

    /// The first value that is not used, going from `value` in steps of 1 or -1.
    pub fn next_free(&self, key: u64, mut value: i64, step: i64) -> Option<i64> {
        let mut skips = self.skips.borrow_mut();
        let mut passed = Vec::new();
        while self.has(key, value) {
            passed.push((key, value, step));
            value = skips.get(&(key, value, step)).copied().or(value.checked_add(step))?;
        }
        skips.extend(passed.into_iter().map(|place| (place, value)));
        Some(value)
    }
}
