//! Lists every case of a format.

use rustc_hash::FxHashSet;

use super::read::check_unambiguous;
use super::spec::{FieldId, Spec, text_key};
use super::walk::{Lookahead, Source, State, Step};
use crate::error::fail;
use crate::text::count;
use crate::{Result, interrupt};

/// All the cases are kept in memory.
const MAX_BYTES: usize = 128 << 20;
/// These bound the time that goes on a format whose rules reject most combinations: in all, and for each case wanted.
const MAX_STEPS: usize = 30_000_000;
const STEPS_A_CASE: usize = 1500;

/// Cases, stored end to end.
#[derive(Debug, Default)]
pub(crate) struct Domain {
    text: String,
    ends: Vec<usize>,
}

impl Domain {
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    fn push(&mut self, case: &str) {
        self.text.push_str(case);
        self.ends.push(self.text.len());
    }

    pub fn get(&self, position: usize) -> super::Input {
        let start = position.checked_sub(1).map_or(0, |before| self.ends[before]);
        super::Input(self.text[start..self.ends[position]].to_owned())
    }
}

/// In lexicographic order of their values.
pub(super) fn enumerate(spec: &Spec, limit: usize) -> Result<Domain> {
    let mut domain = Domain::default();
    let mut odometer = Odometer::default();
    let mut state = State::new(spec);
    let mut seen = FxHashSet::default();
    let most_steps = limit.saturating_mul(STEPS_A_CASE).min(MAX_STEPS);
    loop {
        // An ambiguous format reaches one case in several ways.
        if state.walk(&mut odometer).is_ok()
            && (!spec.has_choices || seen.insert(text_key(&state.text)))
            && check_unambiguous(spec, &state.text).is_ok()
        {
            match &spec.notation {
                None => domain.push(&state.text),
                // Several sequences of tokens may stand for one case.
                Some(notation) => {
                    let case = notation.to_case(&state.text);
                    if seen.insert(text_key(&case)) {
                        domain.push(&case);
                    }
                }
            }
        }
        odometer.steps += odometer.position + state.rows + state.history.work();
        if domain.len() > limit || domain.text.len() > MAX_BYTES || odometer.steps > most_steps {
            let limit = count(limit as u64, "short case");
            let advice = "cap variables as in --max n=3, or use -n in place of --all";
            fail!("too many inputs to list (the limit is {limit}); {advice}");
        }
        interrupt::check()?;
        if !odometer.advance() {
            return Ok(domain);
        }
    }
}

/// Counts through all cases as an odometer does. A wheel is a value chosen so far, and the highest that it may take.
#[derive(Default)]
struct Odometer {
    wheels: Vec<(i64, i64)>,
    position: usize,
    steps: usize,
}

impl Odometer {
    /// Turns the last wheel that the walk reached; false after the last case.
    fn advance(&mut self) -> bool {
        self.wheels.truncate(std::mem::take(&mut self.position));
        while self.wheels.pop_if(|(value, high)| value >= high).is_some() {}
        self.wheels.last_mut().map(|(value, _)| *value += 1).is_some()
    }
}

impl Source for Odometer {
    fn value(&mut self, state: &State<'_>, field: FieldId, low: i64, high: i64) -> Step<i64> {
        if self.position == self.wheels.len() {
            let (first, last) = state.in_order(field, low, high);
            // Where `sorted` leaves no value, one try is enough for the walk to fail.
            self.wheels.push(if first <= last { (first, last) } else { (low, low) });
        }
        let is_newest = self.position + 1 == self.wheels.len();
        let (value, high) = &mut self.wheels[self.position];
        while is_newest && *value < *high && state.is_taken(field, *value) {
            *value += 1;
            self.steps += 1;
        }
        if is_newest && !state.spec.fields[field].conditions.is_empty() {
            let Some(allowed) = state.first_allowed(field, *value, *high, Lookahead::default()) else {
                // Some other value before this one has to change.
                self.wheels.pop();
                return state.no_value(field, low);
            };
            self.steps += allowed.abs_diff(*value).min(1000) as usize;
            *value = allowed;
        }
        self.position += 1;
        Ok(*value)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use crate::{Draw, Format};

    /// Formats with as many cases as combinatorics says.
    const COUNTED: [(&str, usize); 32] = [
        ("n:1..4\ndistinct p\np:1..n * n", 1 + 2 + 6 + 24),
        ("sorted a\na:1..4 * 3", 20),
        ("sorted a descending\ndistinct a\na:1..5 * 3", 10),
        ("distinct (x y)\n(x:1..2 y:1..2) * 2", 12),
        ("sum a <= 3\na:0..9 * 3", 20),
        ("p:1..i-1 for i in 2..5", 24),
        ("s:[ab]{1..3}", 14),
        ("distinct s\ns:[ab]{2} * 2", 12),
        ("once S E in row\nrow:[.#SE]{3}", 12),
        ("l:1..4 r:l+1..4", 6),
        ("one of:\n 1 x:0.0..0.3\n 2 op:a|b|c", 7),
        ("repeat 1..2: a:1..2 * 0..1; 0", 3 + 9),
        ("p:1..100; where prime(p)", 25),
        ("n:12..12 d:1..n; where n % d == 0", 6),
        ("a:0..9 * 3; where sum(a) == 4", 15),
        ("a:1..3 * 4; where a[i] != a[i-1] for i in 2..4", 24),
        ("a:1..5 * 3; where a[i] < a[i+1] for i in 1..2", 10),
        ("a:0..1 * 5; where count(a, 1) == 2", 10),
        ("a:1..2 * 3; b:1..2 * 3; where permutation(a, b)", 1 + 9 + 9 + 1),
        ("repeat 2: a:0..1 * 2\nwhere a[i][j] == a[j][i] for i in 1..2 for j in 1..2", 8),
        // Catalan numbers.
        ("s:[()]{1..6}; where balanced(s)", 1 + 2 + 5),
        ("s:[ab]{1..2} t:[ab]{1..2} * 1..2; where t == s", 12),
        ("u:a|b; if u == 'a': d:1..2; else: d:1..3", 5),
        ("s:/a?a?(b|[cd])/", 9),
        ("h:00..02 ~ ':' ~ m:0..1 =h+m", 6),
        ("x:0.0..1.0 digits 0..1", 2 + 11),
        ("distinct (x s); repeat 2: x:1..2 s:[ab]", 12),
        // Cayley's 4^2 trees, with their edges in any order.
        ("tree u v on 0..3 ordered:\n u v", 16 * 6),
        ("tree u v on 3 rooted:\n u v", 3 * 2),
        ("graph u v on 3 edges 2 simple:\n u v", 3 * 2 * 4),
        ("graph u v on 3 edges 2 simple directed:\n u v", 6 * 5),
        ("graph u v on 3 edges 3 simple acyclic:\n u v", 6 * 6),
    ];

    fn all(format: &Format) -> HashSet<crate::Input> {
        let domain = format.enumerate(1000).unwrap();
        let cases: HashSet<_> = (0..domain.len()).map(|position| domain.get(position)).collect();
        assert_eq!(cases.len(), domain.len());
        cases
    }

    #[test]
    fn every_case_is_listed_once_and_can_be_generated() {
        for (description, count) in COUNTED {
            let format = Format::new(description).unwrap();
            let listed = all(&format);
            assert_eq!(listed.len(), count, "{description}");
            let generated = (1..=if count > 50 { 4000 } else { 1500 })
                .map(|index| format.generate(&Draw::new("mixed", 0, index)).unwrap());
            assert_eq!(generated.collect::<HashSet<_>>(), listed, "{description}");
        }
    }

    #[test]
    fn a_cap_also_limits_what_the_capped_variable_depends_on() {
        let format = Format::new("n:1..100 m:n..100").unwrap().capped(&[("m".to_owned(), 3)]).unwrap();
        let generated = (1..=300).map(|index| format.generate(&Draw::new("mixed", 0, index)).unwrap());
        assert_eq!(generated.collect::<HashSet<_>>(), all(&format));
        assert_eq!(all(&format).len(), 6);
    }
}
