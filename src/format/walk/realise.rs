//! Turns any wishes into a valid case.

use super::crowd::{Crowd, after};
use super::edges::Edges;
use super::{Source, State, Step};
use crate::format::spec::{Demand, FieldId, Kind, RepeatId, RuleId, Shape, Spec};

/// The valid case nearest to the source's wishes, which may be any numbers at all.
pub(in crate::format) fn realise(spec: &Spec, source: &mut impl Source) -> Option<String> {
    let mut state = State::new(spec);
    state.walk(&mut Repaired::new(spec, source)).and_then(|()| state.confirm()).ok().map(|()| state.text)
}

/// A source whose values are repaired.
pub(in crate::format) struct Repaired<'a, S> {
    source: &'a mut S,
    /// For each open repeat, its graph.
    graphs: Vec<Option<Box<Edges>>>,
    /// For each field, the rule of the distinct tuple or string that it is a part of.
    tuple_rules: Vec<Option<RuleId>>,
    tuples: Vec<Tuples>,
}

/// The tuples or strings of one rule, as a trie: a value is used up once all that can follow it is.
#[derive(Default)]
struct Tuples {
    crowd: Crowd,
    /// The current one so far: the key of each choice, its value, and the width of its range.
    trail: Vec<(u64, i64, u64)>,
}

fn tuple_rule(spec: &Spec, field: FieldId) -> Option<RuleId> {
    spec.rules.iter().position(|rule| {
        let mut members = rule.fields.iter().map(|&member| &spec.fields[member]);
        let first = &spec.fields[rule.fields[0]];
        let is_tuple = match rule.demand {
            Demand::Distinct => rule.fields.len() == 1 && first.kind.is_string(),
            Demand::DistinctTuples => {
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
    fn repair(&mut self, state: &State<'_>, rule: RuleId, field: FieldId, wish: i64, (low, high): (i64, i64)) -> i64 {
        if self.trail.is_empty() && state.tallies.of(rule).count == 0 {
            self.crowd = Crowd::default();
        }
        let key = self.trail.last().map_or(0, |&(key, value, _)| after(key, value));
        let value = state.repair_among(field, wish, (low, high), |value, step| self.crowd.next_free(key, value, step));
        self.trail.push((key, value, high.abs_diff(low)));
        let last = state.spec.rules[rule].fields[state.spec.rules[rule].fields.len() - 1];
        let is_complete = match state.spec.fields[last].kind {
            Kind::Length if field == last => value == 0,
            Kind::Length => {
                field == last + 1 && state.frames.last().is_some_and(|frame| frame.index + 1 == frame.count)
            }
            _ => field == last,
        };
        if is_complete {
            while self.trail.pop().is_some_and(|(key, value, width)| self.crowd.add(key, value) > width) {}
            self.trail.clear();
        }
        value
    }
}

impl<S: Source> Source for Repaired<'_, S> {
    #[inline]
    fn value(&mut self, state: &State<'_>, field: FieldId, low: i64, high: i64) -> Step<i64> {
        let wish = self.source.value(state, field, low, high)?;
        if let (Kind::Vertex(end), Some(Some(edges))) = (&state.spec.fields[field].kind, self.graphs.last_mut()) {
            let value =
                state.repair(field, low.saturating_add(edges.repair(*end, wish.clamp(low, high) - low)), low, high);
            edges.take(*end, value - low);
            return Ok(value);
        }
        Ok(match self.tuple_rules[field] {
            Some(rule) => self.tuples[rule].repair(state, rule, field, wish, (low, high)),
            None => state.repair(field, wish, low, high),
        })
    }

    fn open(&mut self, state: &State<'_>, repeat: RepeatId, count: usize) {
        self.source.open(state, repeat, count);
        self.graphs.push(match &state.spec.repeats[repeat].shape {
            Shape::Edges(graph) => {
                Some(Box::new(Edges::new(graph.is, graph.vertices.value(&state.values).max(0) as usize, count)))
            }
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

    /// Wishes for the largest counts, and for one value everywhere else.
    struct Stubborn(i64);

    impl Source for Stubborn {
        fn value(&mut self, state: &State<'_>, field: FieldId, _: i64, _: i64) -> Step<i64> {
            Ok(if state.spec.fields[field].is_size { i64::MAX } else { self.0 })
        }
    }

    #[test]
    fn equal_wishes_become_a_valid_case_of_full_size() {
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
            for wish in [i64::MIN, 7, i64::MAX] {
                let case = realise(&format.spec, &mut Stubborn(wish)).unwrap_or_else(|| panic!("{lines} with {wish}"));
                assert!(case.starts_with("500\n") && format.parse(&case).is_ok(), "{lines}\n{case}");
            }
        }
    }
}
