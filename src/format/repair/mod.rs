//! Takes values from any source, and replaces each one that breaks a constraint by the nearest that does not.

mod edges;
mod used;

use edges::EdgeRepair;
use used::{UsedValues, key_after};

use super::read::check_unambiguous;
use super::spec::{FieldId, Kind, RepeatId, RuleId, RuleKind, Shape, Spec};
use super::walk::{Source, State, Step};

/// The valid case nearest to the source's values, which may be any numbers at all.
pub(super) fn repaired_text(spec: &Spec, source: &mut impl Source) -> Option<String> {
    let mut state = State::new(spec);
    state.walk(&mut Repaired::new(spec, source)).ok()?;
    check_unambiguous(spec, &state.text).is_ok().then_some(state.text)
}

/// A source whose values are repaired.
pub(super) struct Repaired<'a, S> {
    source: &'a mut S,
    /// For each open repeat, its graph.
    graphs: Vec<Option<Box<EdgeRepair>>>,
    /// For each field, the rule of the distinct tuple or string that it is a part of.
    tuple_rules: Vec<Option<RuleId>>,
    tuples: Vec<Tuples>,
}

/// The distinct tuples or strings of one rule, as a trie: a prefix is used up once all its continuations are.
#[derive(Default)]
struct Tuples {
    used: UsedValues,
    /// The prefix of the current one: for each choice its key, its value, and the width of its range.
    trail: Vec<(u64, i64, u64)>,
}

fn tuple_rule(spec: &Spec, field: FieldId) -> Option<RuleId> {
    spec.rules.iter().position(|rule| {
        let mut members = rule.fields.iter().map(|&member| &spec.fields[member]);
        let first = &spec.fields[rule.fields[0]];
        let is_tuple = match rule.kind {
            RuleKind::Distinct => rule.fields.len() == 1 && first.kind.is_string(),
            RuleKind::DistinctTuples => {
                members.clone().all(|member| member.path == first.path && member.branch == first.branch)
            }
            _ => false,
        };
        // All the fields of one string stand at its place in the format.
        is_tuple && members.any(|member| member.at == spec.fields[field].at)
    })
}

impl<'a, S> Repaired<'a, S> {
    pub fn new(spec: &Spec, source: &'a mut S) -> Self {
        let tuple_rules = (0..spec.fields.len()).map(|field| tuple_rule(spec, field)).collect();
        Self { source, graphs: Vec::new(), tuple_rules, tuples: spec.rules.iter().map(|_| Tuples::default()).collect() }
    }
}

impl Tuples {
    fn repair(&mut self, state: &State<'_>, rule: RuleId, field: FieldId, preferred: i64, range: (i64, i64)) -> i64 {
        if self.trail.is_empty() && state.rule_states.of(rule).count == 0 {
            self.used = UsedValues::default();
        }
        let key = self.trail.last().map_or(0, |&(key, value, _)| key_after(key, value));
        let value = state.repair_among(field, preferred, range, |value, step| self.used.next_free(key, value, step));
        self.trail.push((key, value, range.1.abs_diff(range.0)));
        let last = state.spec.rules[rule].fields[state.spec.rules[rule].fields.len() - 1];
        let ends_string = || state.frames.last().is_some_and(|frame| frame.index + 1 == frame.count);
        let is_complete = match state.spec.fields[last].kind {
            Kind::Length if field == last => value == 0,
            Kind::Length => field == last + 1 && ends_string(),
            _ => field == last,
        };
        if is_complete {
            while self.trail.pop().is_some_and(|(key, value, width)| self.used.add(key, value) > width) {}
            self.trail.clear();
        }
        value
    }
}

impl<S: Source> Source for Repaired<'_, S> {
    #[inline]
    fn value(&mut self, state: &State<'_>, field: FieldId, low: i64, high: i64) -> Step<i64> {
        let preferred = self.source.value(state, field, low, high)?;
        if let (Kind::Vertex(end), Some(Some(edges))) = (&state.spec.fields[field].kind, self.graphs.last_mut()) {
            let vertex = edges.repair(*end, preferred.clamp(low, high) - low);
            let value = state.repair(field, low.saturating_add(vertex), low, high);
            edges.take(*end, value - low);
            return Ok(value);
        }
        Ok(match self.tuple_rules[field] {
            Some(rule) => self.tuples[rule].repair(state, rule, field, preferred, (low, high)),
            None => state.repair(field, preferred, low, high),
        })
    }

    fn open(&mut self, state: &State<'_>, repeat: RepeatId, count: usize) {
        self.source.open(state, repeat, count);
        self.graphs.push(match &state.spec.repeats[repeat].shape {
            Shape::Edges(graph) => Some(Box::new(EdgeRepair::new(graph.is, state.vertices(graph), count))),
            _ => None,
        });
    }

    fn row(&mut self) {
        self.source.row();
    }

    fn close(&mut self) {
        self.source.close();
        self.graphs.pop();
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Format;

    /// Asks for the largest counts, and for one value everywhere else.
    struct Stubborn(i64);

    impl Source for Stubborn {
        fn value(&mut self, state: &State<'_>, field: FieldId, _: i64, _: i64) -> Step<i64> {
            Ok(if state.spec.fields[field].is_size { i64::MAX } else { self.0 })
        }
    }

    #[test]
    fn equal_values_are_repaired_into_a_valid_case_of_full_size() {
        for lines in [
            "distinct a; a:1..n * n",
            "distinct a; sorted a descending; a:1..2*n * n",
            "sum a <= 2*n; once 1 in b; a:1..9 * n; b:0..9 * n",
            "sum h*w <= 3*n; repeat n: h:1..9 w:1..9",
            "repeat n: l:1..n r:l+1..n",
            "distinct (x y); repeat n: x:1..30 y:x..40",
            "distinct s; s:[ab]{1..9} * n",
            "distinct (s x); repeat n: s:/[ab]{1,3}c?/ x:1..20",
            "tree u v on n: u v",
            "tree u v on n rooted: u v",
            "tree u v on n rooted: v u",
            "graph u v on 33 edges n simple connected: u v",
            "graph u v on 33 edges n simple ordered: v u",
            "graph u v on 23 edges n simple directed: u v",
            "a:1..10^9 * n; where sum(a) == 10^6",
            "a:1..10^9 * n; where prime(a); where a[i] != a[i-1] for i in 2..n",
            "a:1..2*n * n; where a[i] < a[i+1] for i in 1..n-1",
            "s:[()]{n}; where balanced(s)",
        ] {
            let format = Format::new(&format!("n:2..500; {lines}")).unwrap();
            for preferred in [i64::MIN, 7, i64::MAX] {
                let case = repaired_text(&format.spec, &mut Stubborn(preferred))
                    .unwrap_or_else(|| panic!("{lines} with {preferred}"));
                assert!(case.starts_with("500\n") && format.parse(&case).is_ok(), "{lines}\n{case}");
            }
        }
    }
}
