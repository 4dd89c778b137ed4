//! Keeps track of `distinct`, `sorted`, `sum` and `once` during a walk.

use std::cell::RefCell;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{DeadEnd, State, Step};
use crate::format::spec::{FieldId, Kind, RuleId, RuleKind, Spec, text_key};
use crate::text::excerpt;

/// What one rule has seen in its block.
#[derive(Debug, Clone, Copy, Default)]
pub(in crate::format) struct RuleState {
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

/// The keys that a rule has used. The latest can be removed again, when a row is retried.
#[derive(Default)]
struct Taken {
    set: FxHashSet<Key>,
    order: Vec<Key>,
    /// Path compression: from a taken value, how far down and up all are known to be taken.
    skips: RefCell<[FxHashMap<i64, i64>; 2]>,
}

#[derive(Default)]
pub(in crate::format) struct RuleStates {
    now: Vec<RuleState>,
    taken: Vec<Taken>,
    /// Copies of `now` from the start of each open row.
    saved: Vec<RuleState>,
    /// The key of each field's latest string, where a rule names it.
    texts: FxHashMap<FieldId, i64>,
}

impl RuleStates {
    pub(super) fn new(spec: &Spec) -> Self {
        let taken = spec.rules.iter().map(|_| Taken::default()).collect();
        Self { now: vec![RuleState::default(); spec.rules.len()], taken, ..Self::default() }
    }

    pub fn of(&self, rule: RuleId) -> RuleState {
        self.now[rule]
    }

    pub(super) fn begin(&mut self, rule: RuleId) {
        self.now[rule] = RuleState::default();
        self.drop_later_keys(rule);
    }

    #[inline]
    pub(super) fn save(&mut self) -> usize {
        let mark = self.saved.len();
        self.saved.extend_from_slice(&self.now);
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
        while let Some(&rule) = self.spec.fields[field].rules.iter().find(|&&rule| self.rule_states.has(rule, value)) {
            let skips = &mut self.rule_states.taken[rule].skips.borrow_mut()[usize::from(step > 0)];
            let mut trail = vec![];
            while self.rule_states.has(rule, value) {
                trail.push(value);
                value = skips.get(&value).copied().or(value.checked_add(step))?;
            }
            skips.extend(trail.into_iter().map(|passed| (passed, value)));
        }
        Some(value)
    }

    /// Whether `distinct` or `once` forbids this value now.
    pub fn is_taken(&self, field: FieldId, value: i64) -> bool {
        self.spec.fields[field].rules.iter().any(|&rule| self.rule_states.has(rule, value))
    }

    /// The part of a range that `sorted` still allows; it may be empty.
    pub fn in_order(&self, field: FieldId, mut low: i64, mut high: i64) -> (i64, i64) {
        for &rule in &self.spec.fields[field].rules {
            let RuleState { count, amount, .. } = self.rule_states.of(rule);
            match self.spec.rules[rule].kind {
                RuleKind::Sorted { descending: false, .. } if count > 0 => low = low.max(amount as i64),
                RuleKind::Sorted { descending: true, .. } if count > 0 => high = high.min(amount as i64),
                _ => {}
            }
        }
        (low, high)
    }

    /// Checks and counts the field's new value.
    #[inline]
    pub(super) fn apply_rule(&mut self, id: RuleId, field: FieldId, is_generated: bool) -> Step {
        let rule = &self.spec.rules[id];
        let value = self.values[field];
        let seen = self.rule_states.of(id);
        let is_last = rule.fields.last() == Some(&field);
        let violation = match &rule.kind {
            RuleKind::DistinctTuples | RuleKind::Sum { .. } if !is_last => return Ok(()),
            RuleKind::Distinct | RuleKind::DistinctTuples if self.spec.fields[field].kind.is_string() => return Ok(()),
            _ if is_generated && rule.has_sampler => None,
            RuleKind::Distinct => self.take_distinct(id, Key::Value(value)),
            RuleKind::DistinctTuples => self.take_tuple(id),
            RuleKind::Sorted { descending, .. } => {
                let last = std::mem::replace(&mut self.rule_states.now[id].amount, value.into()) as i64;
                let in_order = if *descending { value <= last } else { value >= last };
                let way = if *descending { "descending" } else { "ascending" };
                (seen.count > 0 && !in_order)
                    .then(|| format!(", after {}; it must be sorted in {way} order", self.spec.show(field, last)))
            }
            RuleKind::Sum { term, limit } => {
                let sum = seen.amount.saturating_add(term.wide_value(&self.values));
                let limit = limit.value(&self.values);
                self.rule_states.now[id].amount = sum;
                (sum > limit.into()).then(|| format!(", which brings the sum to {sum}; that must be at most {limit}"))
            }
            RuleKind::Once(values) => (values.contains(&value) && !self.rule_states.take(id, Key::Value(value)))
                .then(|| " again; that must occur once".to_owned()),
        };
        self.rule_states.now[id].count += 1;
        let Some(violation) = violation else { return Ok(()) };
        let (verb, shown) = match self.spec.fields[field].kind {
            Kind::Length | Kind::Pattern => ("has length", value.to_string()),
            Kind::Letter(_) => ("has", self.spec.show(field, value)),
            _ => ("is", self.spec.show(field, value)),
        };
        Err(self.broken(id, format!("{} {verb} {shown}{violation}", self.describe(field))))
    }

    /// Records a value. Returns the end of an error message if it is a duplicate.
    fn take_distinct(&mut self, id: RuleId, key: Key) -> Option<String> {
        (!self.rule_states.take(id, key)).then(|| " again; it must be distinct".to_owned())
    }

    /// The same for the latest values of all the rule's fields.
    fn take_tuple(&mut self, id: RuleId) -> Option<String> {
        let fields = &self.spec.fields;
        let members = &self.spec.rules[id].fields;
        let key = |member: &FieldId| {
            if fields[*member].kind.is_string() { self.rule_states.texts[member] } else { self.values[*member] }
        };
        (!self.rule_states.take(id, Key::Tuple(members.iter().map(key).collect()))).then(|| {
            let names: Vec<_> = members.iter().map(|&member| fields[member].name.as_str()).collect();
            format!(", which repeats an earlier ({}); these must be distinct", names.join(" "))
        })
    }

    /// Checks and records the string that was written from `start` on.
    pub(super) fn end_string(&mut self, field: FieldId, start: usize) -> Step {
        let spec = self.spec;
        self.history.note_string(spec, field, &self.text[start..]);
        for &id in &spec.fields[field].rules {
            let violation = match spec.rules[id].kind {
                RuleKind::Distinct => self.take_distinct(id, Key::Text(self.text[start..].into())),
                RuleKind::DistinctTuples => {
                    self.rule_states.texts.insert(field, text_key(&self.text[start..]));
                    if spec.rules[id].fields.last() != Some(&field) {
                        continue;
                    }
                    self.take_tuple(id)
                }
                _ => continue,
            };
            self.rule_states.now[id].count += 1;
            if let Some(violation) = violation {
                let reason = format!("{} is {}{violation}", self.describe(field), excerpt(&self.text[start..]));
                return Err(self.dead_end(field + usize::from(spec.fields[field].kind == Kind::Length), reason));
            }
        }
        Ok(())
    }

    pub(super) fn end_rule(&self, id: RuleId) -> Step {
        let rule = &self.spec.rules[id];
        let RuleKind::Once(values) = &rule.kind else { return Ok(()) };
        let Some(&missing) = values.iter().find(|&&value| !self.rule_states.has(id, value)) else { return Ok(()) };
        let name = &self.spec.fields[rule.fields[0]].name;
        Err(self.broken(id, format!("{name} has no {}; that must occur once", self.spec.show(rule.fields[0], missing))))
    }

    fn broken(&self, rule: RuleId, reason: String) -> Box<DeadEnd> {
        let rule = &self.spec.rules[rule];
        DeadEnd::new(rule.at, self.spec.with_dependencies(rule.fields.iter().copied().collect()), reason)
    }
}
