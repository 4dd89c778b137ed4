//! The earlier values that conditions look at, and the running results over them.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use std::hash::Hasher;

use rustc_hash::FxHashMap;

use super::Part;
use crate::format::spec::{FieldId, Repeat, Spec};

/// The longest string that is copied, letter by letter, from an earlier one.
pub(super) const MAX_COPIED: usize = 256;

/// What a word, letter or string is in a condition: a letter's code, or else a hash that is no letter's code.
pub(in crate::format) fn text_key(text: &str) -> i64 {
    text.parse::<char>().map_or_else(
        |_| {
            let mut hasher = std::hash::DefaultHasher::new();
            hasher.write(text.as_bytes());
            (hasher.finish() >> 2 | 1 << 62) as i64
        },
        |letter| u32::from(letter).into(),
    )
}

/// Logs only grow, so a walk can go back by cutting them short.
#[derive(Default)]
pub(in crate::format) struct History {
    /// A series has a log for each level of rows, with where each begins in the next log, and then one of values.
    pub(super) logs: Vec<Vec<i64>>,
    pub(super) caches: Vec<RefCell<Cache>>,
    /// The length and letters of the strings that others are chosen from, by key.
    pub(super) spellings: FxHashMap<i64, Vec<i64>>,
    /// The lengths of the logs at each place that the walk may go back to.
    saved: Vec<usize>,
    /// The steps spent on loops.
    pub(super) work: Cell<usize>,
    /// The stretches of values that searches have tested.
    pub(super) probes: Cell<usize>,
}

/// The part of a log that a cache has taken in.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Span {
    pub log: usize,
    pub start: usize,
    pub end: usize,
}

#[derive(Default)]
pub(super) struct Cache {
    pub inputs: Vec<i128>,
    pub spans: Vec<Span>,
    /// The result after each value.
    pub results: Vec<i128>,
    /// How much more often each value is in the first span than in the second, if the cache counts them.
    pub counts: Option<BTreeMap<i64, i64>>,
    pub spellings: BTreeSet<Vec<i64>>,
}

impl History {
    pub fn new(spec: &Spec) -> Self {
        let logs = vec![Vec::new(); spec.series.last().map_or(0, |series| series.values_log() + 1)];
        Self { logs, caches: (0..spec.caches).map(|_| RefCell::default()).collect(), ..Self::default() }
    }

    /// All the steps spent on conditions.
    pub fn work(&self) -> usize {
        self.work.get() + self.probes.get()
    }

    #[inline]
    pub fn begin_row(&mut self, repeat: &Repeat) {
        for &log in &repeat.logs {
            let start = self.logs[log + 1].len() as i64;
            self.logs[log].push(start);
        }
    }

    #[inline]
    pub fn note_value(&mut self, spec: &Spec, field: FieldId, value: i64) {
        for series in spec.fields[field].series.iter().map(|&id| &spec.series[id]) {
            if series.part == Part::Value {
                self.logs[series.values_log()].push(series.meanings.get(value as usize).copied().unwrap_or(value));
            }
        }
    }

    pub fn note_string(&mut self, spec: &Spec, field: FieldId, text: &str) {
        let letters = || text.chars().map(|letter| i64::from(u32::from(letter)));
        for series in spec.fields[field].series.iter().map(|&id| &spec.series[id]) {
            match series.part {
                Part::Value => {}
                Part::Letters => self.logs[series.values_log()].extend(letters()),
                Part::Text => self.logs[series.values_log()].push(text_key(text)),
            }
            if series.is_pool && letters().count() <= MAX_COPIED {
                self.spellings
                    .insert(text_key(text), [letters().count() as i64].into_iter().chain(letters()).collect());
            }
        }
    }

    #[inline]
    pub fn save(&mut self) -> usize {
        let mark = self.saved.len();
        self.saved.extend(self.logs.iter().map(Vec::len));
        mark
    }

    #[inline]
    pub fn forget(&mut self, mark: usize) {
        self.saved.truncate(mark);
    }

    /// Goes back to a saved place, which stays saved.
    pub fn restore(&mut self, mark: usize) {
        self.saved.truncate(mark + self.logs.len());
        for cache in &self.caches {
            let mut cache = cache.borrow_mut();
            for which in 0..cache.spans.len() {
                let Span { log, start, end } = cache.spans[which];
                self.follow(&mut cache, which, Span { log, start, end: self.saved[mark + log].clamp(start, end) });
            }
        }
        for (log, &length) in self.logs.iter_mut().zip(&self.saved[mark..]) {
            log.truncate(length);
        }
    }

    /// Moves one of a cache's spans, and drops or updates what was worked out from it.
    #[inline]
    pub(super) fn follow(&self, cache: &mut Cache, which: usize, span: Span) {
        if cache.spans.len() <= which {
            cache.spans.push(Span { end: span.start, ..span });
        }
        let old = std::mem::replace(&mut cache.spans[which], span);
        let kept = if old.start == span.start { old.end.min(span.end) - span.start } else { 0 };
        cache.results.truncate(kept);
        let Some(counts) = &mut cache.counts else { return };
        let (log, sign) = (&self.logs[span.log], if which == 0 { 1 } else { -1 });
        let part = |span: Span| log.get(span.start + kept..span.end).unwrap_or_default().iter();
        for (value, change) in part(old).map(|value| (value, -sign)).chain(part(span).map(|value| (value, sign))) {
            self.work.set(self.work.get() + 1);
            let count = counts.entry(*value).or_default();
            *count += change;
            let spelling = self.spellings.get(value);
            if *count == 0 {
                counts.remove(value);
                spelling.map(|spelling| cache.spellings.remove(spelling));
            } else {
                cache.spellings.extend(spelling.cloned());
            }
        }
    }
}
