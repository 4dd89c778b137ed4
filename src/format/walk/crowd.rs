//! Remembers which choices are used up, so that repair can pass over them in about constant time.

use std::cell::RefCell;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::format::generate::mix;

/// The key of the choices that follow this value.
pub(super) fn after(key: u64, value: i64) -> u64 {
    mix(mix(key, 0), value as u64)
}

/// The used values of many choices, each known by a key.
#[derive(Default)]
pub(super) struct Crowd {
    used: FxHashSet<(u64, i64)>,
    counts: FxHashMap<u64, u64>,
    /// From a used value, how far down (-1) or up (1) all are known to be used.
    skips: RefCell<FxHashMap<(u64, i64, i64), i64>>,
}

impl Crowd {
    pub fn has(&self, key: u64, value: i64) -> bool {
        self.used.contains(&(key, value))
    }

    /// Uses a value, and says how many of this choice are used.
    pub fn add(&mut self, key: u64, value: i64) -> u64 {
        let count = self.counts.entry(key).or_default();
        *count += u64::from(self.used.insert((key, value)));
        *count
    }

    /// The first value that is not used, going from `value` in steps of 1 or -1.
    pub fn next_free(&self, key: u64, mut value: i64, step: i64) -> Option<i64> {
        let (mut skips, mut passed) = (self.skips.borrow_mut(), Vec::new());
        while self.has(key, value) {
            passed.push((key, value, step));
            value = skips.get(&(key, value, step)).copied().or(value.checked_add(step))?;
        }
        skips.extend(passed.into_iter().map(|place| (place, value)));
        Some(value)
    }
}
