//! Aggregates over whole arrays. Each keeps a running result, so one more value costs one step.

use super::eval::{Eval, Slice, Stage, UNFINISHED};
use super::history::MAX_COPIED;
use crate::format::expr::{Interval, Op, clamp_to_i64};
use crate::format::spec::{Access, Aggregate, CacheId, Kind, Leaf, Term, Total};

/// The state of brackets that can no longer be balanced.
const UNBALANCED: i128 = -1;

impl Eval<'_> {
    pub(super) fn total(&mut self, total: &Total) -> Option<Interval> {
        let outer = self.elements;
        let result = match &total.arrays[..] {
            [array] => self.slice(array).and_then(|slice| self.aggregate(total, &[slice])),
            arrays => {
                let slices: Option<Vec<_>> = arrays.iter().map(|array| self.slice(array)).collect();
                slices.and_then(|slices| self.aggregate(total, &slices))
            }
        };
        self.elements = outer;
        Aggregate::defined(result?)
    }

    /// Combines the known values, then the candidate, then the values to come.
    fn aggregate(&mut self, total: &Total, slices: &[Slice<'_>]) -> Option<Interval> {
        let Total { aggregate, body, .. } = total;
        let (mut result, done) = self.running_result(total, slices)?;
        let length = slices.iter().map(|slice| self.final_length(slice)).reduce(|a, b| Op::Min.over(a, b))?;
        let mut left = Op::Subtract.over(length, Interval::point(done as i128));
        let chosen = slices.iter().find(|slice| slice.has_candidate).map(|slice| slice.len() - 1);
        if let Some(position) = chosen.filter(|&position| (position as i128) < length.low) {
            self.take_elements(slices, position);
            let value = self.term(body)?;
            let copies = self.copies(*aggregate, value, left.low - 1);
            result = aggregate.add(result, value, copies);
            left = Op::Subtract.over(left, copies);
            if *aggregate == Aggregate::All && left.high > 0 {
                return Some(Interval::new(0, result.high));
            }
        }
        if left.high <= 0 {
            return Some(result);
        }
        for (array, slice) in slices.iter().enumerate() {
            let is_ahead = slice.span.end - slice.span.start <= done;
            self.elements[array] = if is_ahead { self.unknown(slice) } else { slice.series.range };
        }
        Some(self.term(body).map_or(result, |each| aggregate.add(result, each, left)))
    }

    /// The result over the first values, as far as it is exact, and how many those are.
    fn running_result(&mut self, total: &Total, slices: &[Slice<'_>]) -> Option<(Interval, usize)> {
        let history = &self.state.history;
        let start = total.aggregate.start();
        let known = slices.iter().map(|slice| slice.span.end - slice.span.start).min()?;
        if known == 0 {
            return Some((Interval::point(start), 0));
        }
        let mut cache = history.caches[total.cache].borrow_mut();
        cache.inputs.resize(total.inputs.len(), 0);
        for (which, input) in total.inputs.iter().enumerate() {
            // An input with no value, such as `a[0]`, does no harm if `and` or `or` keeps the body from reaching it.
            let Some(value) = self.term(input).map_or(Some(i128::MAX), Interval::single) else {
                return Some((Interval::point(start), 0));
            };
            if std::mem::replace(&mut cache.inputs[which], value) != value {
                cache.results.clear();
            }
        }
        for (which, slice) in slices.iter().enumerate() {
            history.follow(&mut cache, which, slice.span);
        }
        let mut result = cache.results.last().copied().unwrap_or(start);
        if let (Term::Variable(Leaf::Element(0)), [Slice { span, .. }]) = (&total.body, slices) {
            let op = total.aggregate.op();
            let new = &history.logs[span.log][span.start + cache.results.len()..span.end];
            self.spend(new.len() + 1)?;
            cache.results.extend(new.iter().map(|&value| {
                result = op.exact(result, value.into());
                result
            }));
        }
        for position in cache.results.len()..known {
            self.spend(1)?;
            self.take_elements(slices, position);
            let Some(value) = self.term(&total.body)?.single() else { break };
            result = total.aggregate.op().exact(result, value);
            cache.results.push(result);
        }
        Some((Interval::point(result), cache.results.len()))
    }

    #[inline]
    fn take_elements(&mut self, slices: &[Slice<'_>], position: usize) {
        for (array, slice) in slices.iter().enumerate() {
            self.elements[array] = match slice.span.start + position {
                at if at < slice.span.end => Interval::point(self.state.history.logs[slice.span.log][at]),
                _ if position < slice.len() => self.candidate_of(slice.series),
                _ => slice.series.range,
            };
        }
    }

    /// How many values the lookahead assumes to equal the candidate, itself included.
    #[inline]
    fn copies(&self, aggregate: Aggregate, value: Interval, to_come: i128) -> Interval {
        let share = match (aggregate, value.single(), self.lookahead.counts) {
            (Aggregate::Sum, ..) => self.lookahead.sums,
            (Aggregate::Count, Some(1), share) => share,
            // A value that is not counted gets the rest of the fraction, so that one of the two kinds is always allowed.
            (Aggregate::Count, Some(0), share @ 1..) => !share,
            _ => 0,
        };
        Interval::point(1 + (((to_come.clamp(0, i64::MAX.into()) + 1) * i128::from(share)) >> 32))
    }

    pub(super) fn occurrences(&mut self, access: &Access, value: &Term, cache: CacheId) -> Option<Interval> {
        let slice = self.slice(access)?;
        let value = self.term(value)?;
        let mut cache = self.state.history.caches[cache].borrow_mut();
        cache.counts.get_or_insert_default();
        self.state.history.follow(&mut cache, 0, slice.span);
        let counts = cache.counts.as_ref()?;
        let known = (slice.span.end - slice.span.start) as i128;
        let spelling = if slice.series.is_copied { self.spelling(value) } else { None };
        let mut result = match (value.single(), spelling) {
            (_, Some((bounds, is_whole))) => {
                let is_found = cache.strings.range(bounds).next().is_some();
                if is_found { Interval::new(is_whole, known) } else { Interval::ZERO }
            }
            (Some(value), _) => {
                Interval::point(value.try_into().ok().and_then(|value| counts.get(&value).copied()).unwrap_or(0))
            }
            _ => {
                let may_occur = counts.range(clamp_to_i64(value.low)..=clamp_to_i64(value.high)).next().is_some();
                Interval::new(0, if may_occur { known } else { 0 })
            }
        };
        let mut left = self.to_come(&slice);
        if slice.has_candidate {
            let is_equal = Op::Equal.over(self.candidate_of(slice.series), value);
            let copies = self.copies(Aggregate::Count, is_equal, left.low);
            result = Aggregate::Count.add(result, is_equal, copies);
            left = Op::Add.over(Op::Subtract.over(left, copies), Interval::point(1));
        }
        Some(Aggregate::Count.add(result, Op::Equal.over(slice.series.range, value), left))
    }

    /// If the value is the string being chosen: the range of `Cache::strings` that it can still become, and whether
    /// the candidate completes it.
    fn spelling(&self, value: Interval) -> Option<(std::ops::Range<Vec<i64>>, bool)> {
        let (UNFINISHED, Stage::Choosing(field)) = (value, self.stage) else { return None };
        let Kind::Letter(letters) = &self.state.spec.fields[field].kind else {
            let Interval { low, high } = self.candidate;
            return (high <= MAX_COPIED as i128).then(|| (vec![low as i64]..vec![high as i64 + 1], false));
        };
        let frame = self.state.frames.last().filter(|frame| frame.count <= MAX_COPIED)?;
        let written = self.state.text.chars().rev().take(frame.index);
        let codes = [letters[self.candidate.single()? as usize]].into_iter().chain(written).map(u32::from);
        let mut prefix: Vec<i64> = codes.map(i64::from).chain([frame.count as i64]).collect();
        prefix.reverse();
        Some((prefix.clone()..[prefix, vec![i64::MAX]].concat(), frame.index + 1 == frame.count))
    }

    pub(super) fn permutation(&mut self, arrays: &[Access; 2], cache: CacheId) -> Option<Interval> {
        let slices = [self.slice(&arrays[0])?, self.slice(&arrays[1])?];
        let mut cache = self.state.history.caches[cache].borrow_mut();
        cache.counts.get_or_insert_default();
        for (which, slice) in slices.iter().enumerate() {
            self.state.history.follow(&mut cache, which, slice.span);
        }
        let surplus = cache.counts.as_ref()?;
        let [first, second] = slices.map(|slice| self.final_length(&slice));
        let is_complete = |which: usize| !slices[which].has_candidate && self.to_come(&slices[which]).high == 0;
        if is_complete(0) && is_complete(1) {
            return Some(Interval::point(surplus.is_empty()));
        }
        let mut may_hold = Op::Equal.over(first, second).high > 0;
        for (which, sign) in [(0, -1), (1, 1)] {
            if slices[which].has_candidate && is_complete(1 - which) {
                let Interval { low, high } = self.candidate_of(slices[which].series);
                may_hold &= surplus.range(low as i64..=high as i64).any(|(_, count)| count * sign > 0);
            }
        }
        Some(Interval::new(0, may_hold))
    }

    /// Each running result packs two numbers: the depth of nesting in the high 64 bits, and in the low ones the
    /// position, from 1, of the innermost open bracket.
    pub(super) fn balanced(&mut self, access: &Access, pairs: &[[i64; 2]], cache: CacheId) -> Option<Interval> {
        let slice = self.slice(access)?;
        let mut cache = self.state.history.caches[cache].borrow_mut();
        self.state.history.follow(&mut cache, 0, slice.span);
        let letters = self.state.history.logs[slice.span.log].get(slice.span.start..slice.span.end)?;
        let after = |results: &[i128], letter: i64| {
            let at = |count: usize| count.checked_sub(1).map_or(0, |last| results[last]);
            let (before, top) = (at(results.len()), at(results.len()) as u64 as usize);
            match pairs.iter().find(|pair| pair.contains(&letter)) {
                Some(_) if before == UNBALANCED => before,
                Some(pair) if pair[0] == letter => ((before >> 64) + 1) << 64 | (results.len() as i128 + 1),
                Some(pair) if top > 0 && letters[top - 1] == pair[0] => at(top - 1),
                Some(_) => UNBALANCED,
                None => before,
            }
        };
        for &letter in &letters[cache.results.len()..] {
            let result = after(&cache.results, letter);
            cache.results.push(result);
        }
        let mut result = cache.results.last().copied().unwrap_or(0);
        let mut left = self.to_come(&slice);
        match slice.has_candidate.then(|| self.candidate_of(slice.series).single()) {
            Some(Some(letter)) => result = after(&cache.results, letter as i64),
            Some(None) => left = Op::Add.over(left, Interval::point(1)),
            None => {}
        }
        let alphabet = &slice.series.meanings;
        let only_brackets = || !alphabet.is_empty() && alphabet.iter().all(|one| pairs.as_flattened().contains(one));
        let is_odd = |left: i128| (left + (result >> 64)) % 2 == 1 && only_brackets();
        let may_hold = result != UNBALANCED && result >> 64 <= left.high && !left.single().is_some_and(is_odd);
        Some(Interval::new(may_hold && left.high == 0, may_hold))
    }
}
