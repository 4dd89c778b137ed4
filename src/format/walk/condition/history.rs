//! The earlier values that conditions look at, and the running results over them.

use rustc_hash::FxHashMap;
use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet};

use crate::format::spec::{FieldId, Part, Repeat, Spec, text_key};

/// The longest string that the generator copies from an earlier one, for `x in a`. Each letter costs a lookup.
pub(super) const MAX_COPIED: usize = 256;

/// Logs only grow, so a walk can go back by cutting them short.
#[derive(Default)]
pub(in crate::format) struct History {
    /// A series has a log for each level of rows, with where each begins in the next log, and then one of values.
    pub(super) logs: Vec<Vec<i64>>,
    pub(super) caches: Vec<RefCell<Cache>>,
    /// By `text_key`, the length and then the letters of each string that others may be copied from.
    pub(super) strings: FxHashMap<i64, Vec<i64>>,
    /// The lengths of the logs at each place that the walk may go back to.
    saved: Vec<usize>,
    /// The steps spent on loops.
    pub(super) work: Cell<usize>,
    /// How many intervals of values the searches for allowed values have tested.
    pub(super) probes: Cell<usize>,
}

/// The part of a log that a cache has taken in.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Span {
    pub log: usize,
    pub start: usize,
    pub end: usize,
}

/// What one total has worked out so far.
#[derive(Default)]
pub(super) struct Cache {
    /// The values of its `Total::inputs`, for which the results hold.
    pub inputs: Vec<i128>,
    pub spans: Vec<Span>,
    /// The result after each value.
    pub results: Vec<i128>,
    /// How much more often each value is in the first span than in the second, if the cache counts them.
    pub counts: Option<BTreeMap<i64, i64>>,
    /// The counted strings, as in `History::strings`. Their order allows a search by prefix.
    pub strings: BTreeSet<Vec<i64>>,
}

impl History {
    pub fn new(spec: &Spec) -> Self {
        let logs = vec![Vec::new(); spec.log_count()];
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
        for series in spec.series_of(field).filter(|series| series.part == Part::Value) {
            self.logs[series.values_log()].push(series.meanings.get(value as usize).copied().unwrap_or(value));
        }
    }

    pub fn note_string(&mut self, spec: &Spec, field: FieldId, text: &str) {
        let letters = || text.chars().map(|letter| i64::from(u32::from(letter)));
        for series in spec.series_of(field) {
            match series.part {
                Part::Value => {}
                Part::Letters => self.logs[series.values_log()].extend(letters()),
                Part::Text => self.logs[series.values_log()].push(text_key(text)),
            }
            if series.is_copied && letters().count() <= MAX_COPIED {
                let spelled = [letters().count() as i64].into_iter().chain(letters());
                self.strings.insert(text_key(text), spelled.collect());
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
        let log = &self.logs[span.log];
        let sign = if which == 0 { 1 } else { -1 };
        let part = |span: Span| log.get(span.start + kept..span.end).unwrap_or_default().iter();
        for (value, change) in part(old).map(|value| (value, -sign)).chain(part(span).map(|value| (value, sign))) {
            self.work.set(self.work.get() + 1);
            let count = counts.entry(*value).or_default();
            *count += change;
            let spelling = self.strings.get(value);
            if *count == 0 {
                counts.remove(value);
                spelling.map(|spelling| cache.strings.remove(spelling));
            } else {
                cache.strings.extend(spelling.cloned());
            }
        }
    }
}
