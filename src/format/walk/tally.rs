//! Keeps track of `distinct`, `sorted`, `sum` and `once` during a walk.

use std::cell::RefCell;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{DeadEnd, State, Step};
use crate::format::condition::text_key;
use crate::format::spec::{Demand, FieldId, Kind, RuleId, Spec};
use crate::text::excerpt;

#[derive(Debug, Clone, Copy, Default)]
pub(in crate::format) struct Tally {
    /// The values, tuples or terms so far.
    pub count: usize,
    /// For `sorted` the last value, and for `sum` the sum.
    pub amount: i128,
    /// How many keys are taken.
    keys: usize,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
enum Key {
    Value(i64),
    Tuple(Box<[i64]>),
    Text(Box<str>),
}

/// A set that can forget its latest keys.
#[derive(Default)]
struct Taken {
    set: FxHashSet<Key>,
    order: Vec<Key>,
    /// From a taken value, how far down and up all are known to be taken.
    skips: RefCell<[FxHashMap<i64, i64>; 2]>,
}

pub(in crate::format) struct Tallies {
    now: Vec<Tally>,
    taken: Vec<Taken>,
    /// Copies of `now` from the start of each open row.
    saved: Vec<Tally>,
    /// The key of each field's latest string, where a rule names it.
    texts: FxHashMap<FieldId, i64>,
}

impl Tallies {
    pub(super) fn new(spec: &Spec) -> Self {
        let taken = spec.rules.iter().map(|_| Taken::default()).collect();
        Self { now: vec![Tally::default(); spec.rules.len()], taken, saved: Vec::new(), texts: FxHashMap::default() }
    }

    pub fn of(&self, rule: RuleId) -> Tally {
        self.now[rule]
    }

    pub(super) fn begin(&mut self, rule: RuleId) {
        self.now[rule] = Tally::default();
        self.drop_later_keys(rule);
    }

    #[inline]
    pub(super) fn save(&mut self) -> usize {
        let mark = self.saved.len();
        for tally in &self.now {
            self.saved.push(*tally);
        }
        mark
    }

    #[inline]
    pub(super) fn forget(&mut self, mark: usize) {
        self.saved.truncate(mark);
    }

    pub(super) fn restore(&mut self, mark: usize) {
        self.saved.truncate(mark + self.now.len());
        self.now.copy_from_slice(&self.saved[mark..]);
        (0..self.now.len()).for_each(|rule| self.drop_later_keys(rule));
    }

    fn drop_later_keys(&mut self, rule: RuleId) {
        let Taken { set, order, skips } = &mut self.taken[rule];
        if self.now[rule].keys < order.len() {
            *skips = RefCell::default();
        }
        for key in order.drain(self.now[rule].keys.min(order.len())..) {
            set.remove(&key);
        }
    }

    /// False if the key was taken before.
    fn take(&mut self, rule: RuleId, key: Key) -> bool {
        let Taken { set, order, .. } = &mut self.taken[rule];
        let is_new = set.insert(key.clone());
        if is_new {
            order.push(key);
            self.now[rule].keys += 1;
        }
        is_new
    }

    fn has(&self, rule: RuleId, value: i64) -> bool {
        self.taken[rule].set.contains(&Key::Value(value))
    }
}

impl State<'_> {
    /// The first value that is not taken, going from `value` in steps of 1 or -1.
    pub(super) fn next_free(&self, field: FieldId, mut value: i64, step: i64) -> Option<i64> {
        while let Some(&rule) = self.spec.fields[field].rules.iter().find(|&&rule| self.tallies.has(rule, value)) {
            let (skips, mut trail) = (&mut self.tallies.taken[rule].skips.borrow_mut()[usize::from(step > 0)], vec![]);
            while self.tallies.has(rule, value) {
                trail.push(value);
                value = skips.get(&value).copied().or(value.checked_add(step))?;
            }
            skips.extend(trail.into_iter().map(|passed| (passed, value)));
        }
        Some(value)
    }

    /// Whether `distinct` or `once` forbids this value now.
    pub fn is_taken(&self, field: FieldId, value: i64) -> bool {
        self.spec.fields[field].rules.iter().any(|&rule| self.tallies.has(rule, value))
    }

    /// The part of a range that `sorted` still allows; it may be empty.
    pub fn in_order(&self, field: FieldId, mut low: i64, mut high: i64) -> (i64, i64) {
        for &rule in &self.spec.fields[field].rules {
            let Tally { count, amount, .. } = self.tallies.of(rule);
            match self.spec.rules[rule].demand {
                Demand::Sorted { descending: false, .. } if count > 0 => low = low.max(amount as i64),
                Demand::Sorted { descending: true, .. } if count > 0 => high = high.min(amount as i64),
                _ => {}
            }
        }
        (low, high)
    }

    /// Counts the field's new value.
    #[inline]
    pub(super) fn apply_rule(&mut self, id: RuleId, field: FieldId, trusted: bool) -> Step {
        let (rule, value, tally) = (&self.spec.rules[id], self.values[field], self.tallies.of(id));
        let is_last = rule.fields.last() == Some(&field);
        let breach = match &rule.demand {
            Demand::DistinctTuples | Demand::Sum { .. } if !is_last => return Ok(()),
            Demand::Distinct | Demand::DistinctTuples if self.spec.fields[field].kind.is_string() => return Ok(()),
            _ if trusted && rule.dealt => None,
            Demand::Distinct => {
                (!self.tallies.take(id, Key::Value(value))).then(|| " again; it must be distinct".to_owned())
            }
            Demand::DistinctTuples => self.take_tuple(id),
            Demand::Sorted { descending, .. } => {
                let last = std::mem::replace(&mut self.tallies.now[id].amount, value.into()) as i64;
                let (in_order, way) =
                    if *descending { (value <= last, "descending") } else { (value >= last, "ascending") };
                (tally.count > 0 && !in_order)
                    .then(|| format!(", after {}; it must be sorted in {way} order", self.spec.show(field, last)))
            }
            Demand::Sum { term, limit } => {
                let (sum, limit) =
                    (tally.amount.saturating_add(term.wide_value(&self.values)), limit.value(&self.values));
                self.tallies.now[id].amount = sum;
                (sum > limit.into()).then(|| format!(", which brings the sum to {sum}; that must be at most {limit}"))
            }
            Demand::Once(values) => (values.contains(&value) && !self.tallies.take(id, Key::Value(value)))
                .then(|| " again; that must occur once".to_owned()),
        };
        self.tallies.now[id].count += 1;
        breach.map_or(Ok(()), |breach| {
            let (verb, shown) = match self.spec.fields[field].kind {
                Kind::Length | Kind::Pattern => ("has length", value.to_string()),
                Kind::Letter(_) => ("has", self.spec.show(field, value)),
                _ => ("is", self.spec.show(field, value)),
            };
            Err(self.broken(id, format!("{} {verb} {shown}{breach}", self.describe(field))))
        })
    }

    /// Takes the latest values of the rule's fields, or says that they were taken before.
    fn take_tuple(&mut self, id: RuleId) -> Option<String> {
        let (fields, members) = (&self.spec.fields, &self.spec.rules[id].fields);
        let key = |member: &FieldId| {
            if fields[*member].kind.is_string() { self.tallies.texts[member] } else { self.values[*member] }
        };
        (!self.tallies.take(id, Key::Tuple(members.iter().map(key).collect()))).then(|| {
            let names: Vec<_> = members.iter().map(|&member| fields[member].name.as_str()).collect();
            format!(", which repeats an earlier ({}); these must be distinct", names.join(" "))
        })
    }

    /// Counts the string that was written from `start` on.
    pub(super) fn end_string(&mut self, field: FieldId, start: usize) -> Step {
        let spec = self.spec;
        self.history.note_string(spec, field, &self.text[start..]);
        for &id in &spec.fields[field].rules {
            let breach = match spec.rules[id].demand {
                Demand::Distinct => (!self.tallies.take(id, Key::Text(self.text[start..].into())))
                    .then(|| " again; it must be distinct".to_owned()),
                Demand::DistinctTuples => {
                    self.tallies.texts.insert(field, text_key(&self.text[start..]));
                    if spec.rules[id].fields.last() != Some(&field) {
                        continue;
                    }
                    self.take_tuple(id)
                }
                _ => continue,
            };
            self.tallies.now[id].count += 1;
            if let Some(breach) = breach {
                let why = format!("{} is {}{breach}", self.describe(field), excerpt(&self.text[start..]));
                return Err(self.stuck(field + usize::from(spec.fields[field].kind == Kind::Length), why));
            }
        }
        Ok(())
    }

    pub(super) fn end_rule(&self, id: RuleId) -> Step {
        let rule = &self.spec.rules[id];
        let Demand::Once(values) = &rule.demand else { return Ok(()) };
        values.iter().find(|&&value| !self.tallies.has(id, value)).map_or(Ok(()), |&missing| {
            let (name, shown) = (&self.spec.fields[rule.fields[0]].name, self.spec.show(rule.fields[0], missing));
            Err(self.broken(id, format!("{name} has no {shown}; that must occur once")))
        })
    }

    fn broken(&self, rule: RuleId, why: String) -> Box<DeadEnd> {
        let rule = &self.spec.rules[rule];
        Box::new(DeadEnd { at: rule.at, blame: self.spec.with_causes(rule.fields.iter().copied().collect()), why })
    }
}
