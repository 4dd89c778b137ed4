//! Finds the properties that hold in every example, each with the evidence that it is not chance.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::layout::{Cell, Count, Formula, Term, Var, latest, runs};
use super::property::{CERTAIN, Claim, Evidence, Property};
use super::values::{Kind, span};
use super::{graphs, patterns};

/// Ordered pairs within a list are nearly always ranges of it, so two such rows are enough at the widest reach.
const RANGE_PRIOR: f64 = 6.0;
/// A letter that stands once in a grid is nearly always a start or a goal.
const MARK_PRIOR: f64 = 3.0;
/// A value beside a count, and never above it, is most often a part of it.
const PART_PRIOR: f64 = 3.0;
/// For each of a few rows in which two neighbours are in order. They are often the ends of an interval, though the first
/// are all so small that no row shows it.
const INTERVAL_PRIOR: f64 = 0.6;
const INTERVAL_ROWS: f64 = 6.0;
/// A value of a later row that never passes the length of a list is most often a position in it.
const POSITION_PRIOR: f64 = 2.5;
/// A list that rises at every step in the examples seldom has equal values in other cases.
const STRICT_PRIOR: f64 = 2.5;
/// How many of the latest variables a bound may use.
const MAX_RELATED: usize = 10;

/// The bits of evidence in one pair's being in order, judged by how often values of different pairs are.
fn surprise(pairs: &[(Cell, Cell)], is_at_most: bool) -> f64 {
    let sample: Vec<_> = pairs.iter().step_by(pairs.len().div_ceil(30).max(1)).collect();
    let crossed =
        sample.iter().flat_map(|a| sample.iter().filter(|b| a.0.at != b.0.at).map(|b| (a.0.value, b.1.value)));
    let ordered = crossed.clone().filter(|(value, other)| if is_at_most { value <= other } else { value >= other });
    ((crossed.count() + 4) as f64 / (ordered.count() + 2) as f64).log2().min(1.0)
}

impl Evidence<'_> {
    pub fn find(mut self) -> Vec<Claim> {
        for (var, variable) in self.variables.iter().enumerate().filter(|(var, _)| !self.columns[*var].is_empty()) {
            match variable.kind {
                Kind::Counter => graphs::find(&mut self, var),
                Kind::Integer | Kind::Decimal(_) => {
                    self.relations(var);
                    self.range_query(var);
                    self.own_positions(var);
                    self.arithmetic(var);
                    self.order(var);
                }
                Kind::Text(..) => {
                    if !self.stated_length(var) {
                        self.relations(var);
                        self.beginning(var);
                    }
                    self.strings(var);
                }
                Kind::Word(_) | Kind::Joined(_) | Kind::List(_) => {}
            }
            patterns::find(&mut self, var);
        }
        self.claims
    }

    fn words(&self, cells: &[Cell]) -> Vec<&str> {
        cells.iter().map(|cell| self.examples.words[cell.at]).collect()
    }

    /// The chance that two values of the variable are equal, in bits of evidence when they are not.
    fn collision(&self, var: Var) -> f64 {
        let [low, high] = self.variables[var].ranges[0];
        std::f64::consts::LOG2_E / (high.abs_diff(low) as f64 + 1.0)
    }

    fn related(&self, var: Var) -> Vec<Var> {
        let visible = &self.variables[var].position.visible;
        visible[visible.len().saturating_sub(MAX_RELATED)..].to_vec()
    }

    fn stated_length(&mut self, var: Var) -> bool {
        let (cells, variable) = (&self.columns[var], &self.variables[var]);
        let varies = variable.ranges[0][0] < variable.ranges[0][1];
        let mut numbers = self.related(var);
        numbers.retain(|&other| matches!(self.variables[other].kind, Kind::Integer | Kind::Counter));
        // A square example leaves the choice open: the height already counts the rows.
        numbers.sort_by_key(|&other| {
            variable.position.loops.iter().any(|rows| rows.count == Count::Stated(Term::of(other, 0)))
        });
        let shapes = [(1, 0), (1, -1), (2, 0), (1, 1), (2, -1), (2, 1), (3, 0), (0, 0), (0, -1)];
        let terms = shapes.into_iter().take(if varies { shapes.len() } else { 3 }).flat_map(|(factor, plus)| {
            let formula =
                move |other| if factor == 0 { Formula::PowerOfTwo(other) } else { Formula::Times(factor, other) };
            numbers.iter().map(move |&other| (other, Term(formula(other), plus)))
        });
        let holds = |&(other, term): &(Var, Term)| {
            latest(cells, &self.columns[other]).all(|(cell, of)| term.value(|_| of.value) == Some(cell.value))
        };
        let found = terms.into_iter().find(holds).filter(|_| variable.ranges[0][1] > 1);
        // A length that never varies may be fixed, which only a validator can tell.
        let bits = if varies { CERTAIN } else { CERTAIN / 2.0 };
        found.inspect(|&(_, term)| self.claim(Property::Equal(var, term), bits)).is_some()
    }

    /// Bounds in earlier variables.
    fn relations(&mut self, var: Var) {
        let (variable, cells) = (&self.variables[var], &self.columns[var]);
        for other in self.related(var) {
            let earlier = &self.variables[other];
            let is_peer = earlier.position.loops == variable.position.loops && earlier.kind != Kind::Counter;
            let are_texts = variable.is_text() && earlier.is_text();
            let is_number = variable.kind == Kind::Integer
                && matches!(earlier.kind, Kind::Integer | Kind::Counter | Kind::Text(..));
            // Only whole numbers and lengths can stand in a bound.
            if !(are_texts || is_number) {
                continue;
            }
            let pairs: Vec<_> = latest(cells, &self.columns[other]).collect();
            let [least, most] = span(pairs.iter().map(|(cell, of)| cell.value.saturating_sub(of.value)));
            let (count, strictness) = (pairs.len() as f64, 1.0 + pairs.len() as f64 * self.collision(var));
            if least == 0 && most == 0 {
                // People write 1 2 3 where any values would do.
                let bits = if earlier.kind == Kind::Counter {
                    count.min(3.0)
                } else {
                    count * if are_texts { 3.0 } else { 1.0 }
                };
                self.claim(Property::Equal(var, Term::of(other, 0)), bits);
            }
            if most <= 0 && !is_peer {
                self.index(var, other, &pairs, most < 0);
            } else if is_peer && (most <= 0 || least >= 0) {
                let is_size = earlier.is_count || earlier.is_text();
                let ends_edge =
                    |claim: &Claim| matches!(claim.property, Property::Graph(counter, ..) if counter + 2 == other);
                let is_vertex = self.claims.iter().any(ends_edge);
                let mut bits = count * surprise(&pairs, most <= 0);
                if variable.is_count || earlier.is_count && least >= 0 {
                    bits /= 2.0;
                } else if most <= 0 && is_size {
                    bits += PART_PRIOR;
                } else if least >= 0 && !is_size && !is_vertex && variable.position.line.ends_with(&[other, var]) {
                    bits += INTERVAL_PRIOR * count.min(INTERVAL_ROWS);
                }
                let (property, step): (fn(_, _) -> _, _) =
                    if most <= 0 { (Property::AtMost, -1) } else { (Property::AtLeast, 1) };
                self.claim(property(var, Term::of(other, 0)), bits);
                if (most < 0 || least > 0) && variable.kind == Kind::Integer {
                    self.claim(property(var, Term::of(other, step)), strictness.min(bits));
                }
            } else if is_peer && variable.kind == earlier.kind && other + 1 == var && !variable.position.is_in_array {
                let are_values = !variable.is_count && !earlier.is_count && !variable.is_text();
                if are_values && pairs.iter().all(|(cell, of)| cell.value != of.value) {
                    self.claim(Property::Differ(other, var), strictness);
                }
            }
        }
    }

    /// A repeated variable that is never above one outside its loop, or its counter.
    fn index(&mut self, var: Var, other: Var, pairs: &[(Cell, Cell)], is_below: bool) {
        let (variable, earlier) = (&self.variables[var], &self.variables[other]);
        let [low, high] = variable.ranges[0];
        let is_parent = earlier.kind == Kind::Counter;
        if is_parent && low < -1 {
            return;
        }
        let plus = if is_below && low <= 0 { -1 } else { 0 };
        let (mut bits, mut near, mut groups) = (0.0, 0, 0);
        for group in pairs.chunk_by(|a, b| a.1.at == b.1.at) {
            let (bound, top) = (group[0].1.value.saturating_add(plus), span(group.iter().map(|pair| pair.0.value))[1]);
            let squeeze = (high as f64 / bound.max(1) as f64).log2().max(0.0) * group.len() as f64;
            bits += if is_parent { squeeze / 2.0 } else { squeeze + 0.9 + if top == bound { 1.5 } else { 0.0 } };
            (near, groups) = (near + usize::from(top > bound / 2), groups + 1);
        }
        let is_code = variable.ranges[0] == variable.ranges[2];
        let is_tight = low >= -1 && !is_code && (is_parent || 2 * near > groups);
        let is_size = earlier.is_count || earlier.is_text();
        bits += if is_tight && !is_parent {
            (pairs.len().min(10) as f64) * 0.2 + if is_size { 2.0 } else { 1.0 }
        } else {
            0.0
        };
        let is_own_count =
            variable.position.loops.iter().any(|repeat| repeat.count == Count::Stated(Term::of(other, 0)));
        if earlier.is_count && !is_own_count && !is_code && low >= 1 {
            bits += POSITION_PRIOR;
        }
        let property = if is_tight && variable.kind == Kind::Integer { Property::Index } else { Property::AtMost };
        self.claim(property(var, Term::of(other, plus)), bits);
        if is_below && plus == 0 {
            self.claim(
                Property::AtMost(var, Term::of(other, -1)),
                bits.min(0.5 + pairs.len() as f64 * self.collision(var) / 2.0),
            );
        }
    }

    /// Rows with `1 <= l <= r <= n`, where `r` is this variable, are ranges of an earlier list of `n` values.
    fn range_query(&mut self, right: Var) {
        let Some((left, size)) = graphs::range_ends(self, right) else { return };
        let bits = RANGE_PRIOR + self.columns[right].len() as f64;
        self.claim(Property::AtLeast(right, Term::of(left, 0)), bits);
        [left, right].into_iter().for_each(|end| self.claim(Property::Index(end, Term::of(size, 0)), bits));
    }

    /// A list of `2*n` or `n*m` values, of which the largest is always that count, holds positions in itself.
    fn own_positions(&mut self, var: Var) {
        let Some(repeat) = self.variables[var].position.loops.last() else { return };
        let Some(count) = repeat.count.term().filter(|count| !matches!(count, Term(Formula::Times(1, _), 0))) else {
            return;
        };
        let lists = runs(&self.columns[var], &self.columns[repeat.counter]);
        let is_covered = |list: &&[Cell]| span(list.iter().map(|cell| cell.value)) == [1, list.len() as i64];
        if count.0 != Formula::Zero && self.variables[var].kind == Kind::Integer && lists.iter().all(is_covered) {
            self.claim(Property::Index(var, count), self.columns[var].len() as f64);
        }
    }

    fn arithmetic(&mut self, var: Var) {
        let variable = &self.variables[var];
        if variable.kind != Kind::Integer || variable.position.is_in_array || variable.position.is_in_branch {
            return;
        }
        let values: FxHashSet<i64> = self.columns[var].iter().take(2000).map(|cell| cell.value).collect();
        let (remainder, count) = (self.columns[var][0].value.rem_euclid(2), values.len() as f64);
        if count > 2.0 && self.columns[var].iter().all(|cell| cell.value.rem_euclid(2) == remainder) {
            self.claim(Property::Remainder(var, remainder), count * if remainder == 0 { 0.5 } else { 0.8 });
        }
        let is_prime = |&value: &i64| (2..1 << 32).contains(&value) && (2..=value.isqrt()).all(|by| value % by != 0);
        if count <= 200.0 && variable.ranges[0][1] > 10 && values.iter().all(is_prime) {
            self.claim(Property::Prime(var), values.iter().map(|&value| (value as f64).ln().log2().max(0.0)).sum());
        }
        if let (true, [tests]) = (variable.is_count, &variable.position.loops[..]) {
            self.claims.push(Claim { property: Property::Sum(tests.counter, var), bits: 0.0, is_kept: false });
        }
    }

    /// Whether a number is sorted or distinct in its loop, alone or with the one before it.
    fn order(&mut self, var: Var) {
        let variable = &self.variables[var];
        let Some(counter) = variable.position.loops.last().map(|repeat| repeat.counter) else { return };
        if variable.is_count || variable.position.is_in_branch {
            return;
        }
        let groups = runs(&self.columns[var], &self.columns[counter]);
        let mut strictness = 0.0;
        for descending in [false, true] {
            let step = |pair: &[Cell]| {
                pair[1].value.saturating_sub(pair[0].value).saturating_mul(if descending { -1 } else { 1 })
            };
            if groups.iter().all(|group| group.windows(2).all(|pair| step(pair) >= 0)) {
                // People write 1 2 3 where any order would do, so that counts for less.
                let bits = |group: &&[Cell]| {
                    let rises = group.windows(2).filter(|pair| step(pair) > 0).count();
                    let weight = if group.windows(2).all(|pair| step(pair) <= 1) { 0.3 } else { 0.7 };
                    (2..=rises + 1).map(|factor| (factor as f64).log2()).sum::<f64>() * weight
                };
                let bits = groups.iter().map(bits).sum();
                self.claim(Property::Sorted(counter, var, descending), bits);
                strictness = STRICT_PRIOR.min(bits).max(strictness);
            }
        }
        if let Some(bits) = self.distinctness(&[var], counter) {
            self.claim(Property::Distinct(counter, vec![var]), bits + strictness);
        }
        if variable.position.line.get(1) == Some(&var) && self.variables[var - 1].kind == variable.kind {
            // Points and pairs are often distinct, which few examples can show.
            let bits = self.distinctness(&[var - 1, var], counter);
            bits.inspect(|bits| self.claim(Property::Distinct(counter, vec![var - 1, var]), bits + 3.0));
        }
        if let [.., rows, _] = variable.position.loops[..]
            && let Some(bits) = self.distinctness(&[var], rows.counter)
        {
            self.claim(Property::Distinct(rows.counter, vec![var]), bits - 1.0);
        }
    }

    /// The evidence that these variables' tuples are distinct in each run of a loop, if they are.
    fn distinctness(&self, vars: &[Var], counter: Var) -> Option<f64> {
        let [first, last] = [vars[0], vars[vars.len() - 1]].map(|var| runs(&self.columns[var], &self.columns[counter]));
        let bits = |(first, last): (&&[Cell], &&[Cell])| {
            let mut seen = FxHashSet::default();
            let is_distinct = first.iter().zip(*last).all(|(a, b)| seen.insert((a.value, b.value)));
            let width = |cells: &&[Cell]| {
                let [low, high] = span(cells.iter().map(|cell| cell.value));
                high.abs_diff(low) as f64 + 1.0
            };
            let (count, room) =
                (first.len() as f64, [first, last].into_iter().take(vars.len()).map(width).product::<f64>());
            is_distinct.then_some(count * (count - 1.0) / 2.0 / room * (1.0 + count / room / 2.0))
        };
        let bits = first.iter().zip(&last).map(bits).sum::<Option<f64>>()?;
        Some(if bits > 0.0 { bits + 1.0 } else { 0.0 })
    }

    /// Numbers with no leading zero, names, and words with a sign.
    fn beginning(&mut self, var: Var) {
        let words = self.words(&self.columns[var]);
        let follows = |first: fn(&u8) -> bool, rest: fn(&u8) -> bool| {
            words.iter().all(|word| first(&word.as_bytes()[0]) && word.as_bytes()[1..].iter().all(rest))
        };
        let is_binary = follows(|&first| first == b'1', |rest| b"01".contains(rest));
        let (first, rest, bits) = match () {
            () if is_binary => ("1", "01", words.len() as f64),
            () if follows(|first| (b'1'..=b'9').contains(first), u8::is_ascii_digit) => ("1-9", "0-9", CERTAIN),
            () if follows(u8::is_ascii_uppercase, u8::is_ascii_lowercase) => ("A-Z", "a-z", 2.0 * words.len() as f64),
            () if follows(|first| b"+-".contains(first), u8::is_ascii_lowercase) => ("+-", "a-z", CERTAIN),
            () => return,
        };
        if self.variables[var].ranges[0][1] > 1 {
            self.claim(Property::Begins(var, first, rest), bits);
        }
    }

    fn strings(&mut self, var: Var) {
        let (variable, cells) = (&self.variables[var], &self.columns[var]);
        let Kind::Text(letters, _) = &variable.kind else { return };
        let counter = variable.position.loops.last().map(|repeat| repeat.counter);
        let each_alone: Vec<&[Cell]> = cells.chunks(1).collect();
        let groups = counter.map_or_else(Vec::new, |counter| runs(cells, &self.columns[counter]));
        if variable.position.is_in_branch {
            return;
        }
        if let Some(counter) = counter.filter(|_| letters.len() > 4 && groups.len() < cells.len()) {
            let is_distinct = |group: &&[Cell]| self.words(group).iter().collect::<FxHashSet<_>>().len() == group.len();
            if groups.iter().all(is_distinct) {
                self.claim(Property::Distinct(counter, vec![var]), 1.0 + cells.len() as f64 * 0.2);
            }
        }
        let whole = variable
            .position
            .loops
            .iter()
            .rev()
            .nth(1)
            .filter(|_| variable.position.is_in_array)
            .map(|rows| rows.counter);
        let grids = whole.map_or_else(Vec::new, |counter| runs(cells, &self.columns[counter]));
        for (scope, groups) in [(whole, grids), (counter, groups), (None, each_alone)] {
            let mut once: Vec<char> =
                letters.iter().copied().filter(|_| (2..=8).contains(&letters.len()) && !groups.is_empty()).collect();
            let mut bits = if scope.is_some() && variable.ranges[0][0] > 1 { MARK_PRIOR } else { 0.0 };
            for group in &groups {
                let mut counts = BTreeMap::<char, usize>::new();
                self.words(group)
                    .iter()
                    .flat_map(|word| word.chars())
                    .for_each(|letter| *counts.entry(letter).or_default() += 1);
                once.retain(|letter| counts.get(letter) == Some(&1));
                bits += (counts.values().max().copied().unwrap_or(1) as f64).log2() * 2.0 + 0.5;
                if once.is_empty() {
                    break;
                }
            }
            once.into_iter().for_each(|letter| self.claim(Property::Once(scope, var, letter), bits));
        }
    }
}
