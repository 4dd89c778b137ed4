//! Random cases for a search, in which counts and values have independent scales. Unlike a profile, they may change.

use super::dictionary::Dictionary;
use super::values::notable;
use super::{Structure, log_uniform};
use crate::Rng;
use crate::format::Format;
use crate::format::expr::{Interval, around_zero, simplest};
use crate::format::spec::{Field, FieldId, Kind, Node, Repeat, Shape, Spec};
use crate::format::tape::Tape;
use crate::format::walk::{Source, State, Step};

/// How often a list that may be empty is so, whatever the other counts are.
const EMPTY_ONE_IN: u64 = 24;

/// Where in its range a variable's values lie.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Spread {
    /// Within this of the value nearest to zero.
    Near(u64),
    /// Within this of the top.
    Top(u64),
    /// At one end or the other.
    Ends,
    /// Anywhere.
    Uniform,
    /// Each order of magnitude is as likely as any other.
    AnyMagnitude,
    /// Bounds, the programs' constants and special numbers.
    Notable,
    /// This many different ones.
    Few(usize),
    /// One value, but for one in `one_in`: that is its neighbour, or if `is_wild` any value.
    Mostly { one_in: u64, is_wild: bool },
    /// Runs of equal small values, each mostly one above the last.
    Runs,
    /// Each value is near the one before it.
    Walk,
    /// 1, 11 and 111 and the like, which run together where a program joins their digits.
    Repdigits,
    /// Small values, of which a later list of the same kind is a near copy or a rearrangement.
    Echo { is_shuffled: bool },
    /// Each variable draws one of the above.
    Mixed,
}

struct Sampler<'a> {
    rng: &'a mut Rng,
    dictionary: &'a Dictionary,
    size: u64,
    is_empty: bool,
    /// For each field: the cap if it is a count, its spread, and the values that the spread remembers.
    sizes: Vec<i64>,
    spreads: Vec<Spread>,
    known: Vec<Vec<i64>>,
    /// For each field that a count bounds, whether it stays small, as a length might.
    are_short: Vec<bool>,
    /// The field with which each of several tests begins, if they are to differ in their spreads.
    test_start: Option<FieldId>,
}

impl Format {
    /// A case whose counts stay near or under `size`, unless its values cannot be repaired into one. At 0, every list
    /// is empty that may be.
    pub(crate) fn sample(&self, size: u64, spread: Spread, words: &Dictionary, rng: &mut Rng) -> Option<Structure<'_>> {
        let spec = &self.spec;
        let is_empty = size == 0;
        let size = affordable(&self.spec, size.max(1));
        let spreads = if spread == Spread::Mixed { mixed(spec, size, rng) } else { vec![spread; spec.fields.len()] };
        let mut own_size =
            || if spread == Spread::Mixed && rng.one_in(3) { log_uniform(size, rng) } else { size } as i64;
        let mut sizes: Vec<i64> = spec.fields.iter().map(|_| own_size()).collect();
        // With as many edges as vertices, a small graph seldom has two routes between the same ends.
        for repeat in &spec.repeats {
            if let Shape::Edges(graph) = &repeat.shape
                && let Some(edges) = repeat.count.fields().iter().find(|&count| !graph.vertices.fields().has(count))
                && size <= 10
            {
                sizes[edges] *= rng.pick(&[1, 2, 3]);
            }
        }
        // Many queries or tests are many chances in one run, so small cases get more: 300 to 600 values' worth of tests.
        let mut test_start = None;
        if (2..=40).contains(&size) && (spread != Spread::Mixed || !rng.one_in(4)) {
            if let Some((count, start)) = tests(spec) {
                sizes[count] = rng.between(300, 600) / size.max(6) as i64;
                test_start = Some(start);
            } else if let Some(count) = queries(spec)
                && !rng.one_in(4)
            {
                sizes[count] = sizes[count].max(rng.between(10, 60));
            }
        }
        let known = vec![Vec::new(); spec.fields.len()];
        let are_short = spec.fields.iter().map(|_| spread == Spread::Mixed && rng.one_in(2)).collect();
        let mut sampler =
            Sampler { rng, dictionary: words, size, is_empty, sizes, spreads, known, are_short, test_start };
        Tape::repaired(spec, &mut sampler).map(|tape| Structure { spec, tape })
    }
}

/// A spread for each field. Variables often meet in one comparison, which is close only if they share a scale.
fn mixed(spec: &Spec, size: u64, rng: &mut Rng) -> Vec<Spread> {
    let shared = any_spread(size, rng);
    spec.fields.iter().map(|_| if rng.one_in(2) { shared } else { any_spread(size, rng) }).collect()
}

/// For a case of several tests: their count, and the first field of each.
fn tests(spec: &Spec) -> Option<(FieldId, FieldId)> {
    let [count, inner @ ..] = &spec.fields[..] else { return None };
    let outermost = |field: &Field| field.path.first().copied();
    let repeat = outermost(inner.first()?).filter(|&repeat| spec.repeats[repeat].count.fields().has(0))?;
    // Rows of plain numbers could be points or items, so they count as tests only under a usual name.
    let has_counts = inner.iter().any(|field| field.is_size && field.kind == Kind::Integer);
    let are_tests = has_counts || ["t", "tc", "tests"].contains(&&*count.name.to_lowercase());
    let start = inner.iter().position(|field| field.kind != Kind::Counter)?;
    (are_tests && inner.iter().all(|field| outermost(field) == Some(repeat))).then_some((0, start + 1))
}

/// The count of the last block of lines, if other counts give the size of what those lines are about.
fn queries(spec: &Spec) -> Option<FieldId> {
    let last = spec.body.iter().rev().find_map(|node| if let Node::Repeat(id) = node { Some(*id) } else { None })?;
    let Repeat { count, shape: Shape::Plain | Shape::Counted(_), .. } = &spec.repeats[last] else { return None };
    let count = count.fields().iter().next()?;
    let is_other_count = |(id, field): (FieldId, &Field)| id != count && field.is_count() && field.low != field.high;
    spec.fields.iter().enumerate().any(is_other_count).then_some(count)
}

/// Lowers `size` until nested counts take no more bytes than one list of that size would, at 60 bytes a row.
fn affordable(spec: &Spec, mut size: u64) -> u64 {
    let budget = 20_000 + 60 * i128::from(size);
    let bytes = |size: u64| {
        let value = |(field, range): (&Field, &Interval)| {
            (if field.is_size { range.high.min(size.into()).max(range.low) } else { range.high }) as i64
        };
        spec.cost.wide_value(&Vec::from_iter(spec.fields.iter().zip(&spec.ranges).map(value)))
    };
    while size > 4 && bytes(size) > budget {
        size = size * 3 / 4;
    }
    size
}

/// Small values come most often: they make ties, and the slow reference can answer them.
fn any_spread(size: u64, rng: &mut Rng) -> Spread {
    match rng.below(24) {
        0..=1 => Spread::Near(rng.pick(&[1, 2, 3])),
        2..=4 => Spread::Near(size.max(4)),
        5..=6 => Spread::Near(rng.pick(&[10, 30, 100, 300])),
        7 => Spread::Near(log_uniform(1 << 32, rng)),
        8..=9 => Spread::Uniform,
        10 => Spread::Ends,
        11 => Spread::Top(rng.pick(&[0, 2, 10])),
        12 => Spread::AnyMagnitude,
        13 => Spread::Notable,
        14..=16 => Spread::Mostly { one_in: rng.pick(&[3, 5, 12]), is_wild: rng.one_in(2) },
        17 => Spread::Runs,
        18 => Spread::Walk,
        19 => Spread::Repdigits,
        20..=21 => Spread::Echo { is_shuffled: rng.one_in(2) },
        _ => Spread::Few(rng.pick(&[2, 3, 5])),
    }
}

impl Sampler<'_> {
    /// The next value of an earlier list like this field's, if there is one.
    fn echo(&mut self, spec: &Spec, id: FieldId, is_shuffled: bool) -> Option<i64> {
        let field = &spec.fields[id];
        let is_alike = |other: &Field| other.kind == field.kind && other.path.len() == field.path.len();
        let source = (0..id).rev().find(|&other| is_alike(&spec.fields[other]) && !self.known[other].is_empty())?;
        let at = if is_shuffled { self.rng.index(self.known[source].len()) } else { 0 };
        let value = self.known[source].remove(at);
        // A copy in order differs from its original in about one place.
        (is_shuffled || !self.rng.one_in(self.size + 1)).then_some(value)
    }
}

impl Source for Sampler<'_> {
    fn value(&mut self, state: &State<'_>, id: FieldId, low: i64, high: i64) -> Step<i64> {
        if self.test_start == Some(id) && state.frames.first().is_some_and(|tests| tests.index > 0) {
            self.spreads = mixed(state.spec, self.size, self.rng);
            self.known.iter_mut().for_each(Vec::clear);
        }
        if let Spread::Echo { is_shuffled } = self.spreads[id]
            && !state.spec.fields[id].is_size
            && let Some(value) = self.echo(state.spec, id, is_shuffled)
        {
            return Ok(value);
        }
        let field = &state.spec.fields[id];
        let rng = &mut *self.rng;
        if field.is_count() {
            let most = high.min(self.sizes[id].max(low.saturating_add(self.sizes[id] / 2)));
            if low == 0 && (self.is_empty || rng.one_in(EMPTY_ONE_IN)) {
                return Ok(low);
            }
            // Each test of a case has a size of its own, so that one case holds many kinds.
            return Ok(rng.between(if field.path.is_empty() { low.max(most - most / 3) } else { low }, most));
        }
        // A position in a list or a vertex: its range is already as small as the case.
        let is_position = field.high.fields().iter().any(|other| state.spec.fields[other].is_size);
        let reach = |distance: u64| distance.min(1 << 62) as i64;
        let base = simplest(low, high);
        let is_number = field.kind.is_number();
        let last = self.known[id].last().copied();
        let span = high.min(base.saturating_add(self.size as i64));
        let value = match self.spreads[id] {
            Spread::Echo { .. } => rng.between(base, if is_number { span } else { high.min(base.saturating_add(2)) }),
            // A length or a distance may have the same range as a position, and matter only when it is short.
            Spread::Near(distance) if is_position && self.are_short[id] => {
                rng.between(low, high.min(low.saturating_add(reach(distance).min(4))))
            }
            _ if is_position || matches!(field.kind, Kind::Branch(_) | Kind::Vertex(_)) => rng.between(low, high),
            // Values that must differ or rise need the room.
            Spread::Near(distance) if !field.rules.is_empty() && is_number => {
                let (below, above) = (reach(distance) + self.sizes[id], reach(distance) + 2 * self.sizes[id]);
                rng.between(low.max(base.saturating_sub(below)), high.min(base.saturating_add(above)))
            }
            Spread::Near(distance) => {
                // A wide reach would cover a whole alphabet, so letters keep to three.
                let (low, high) = around_zero(if is_number || distance < 10 { distance } else { 2 }, low, high);
                rng.between(low, high)
            }
            Spread::Top(distance) if low < 0 && rng.one_in(3) => {
                rng.between(low, high.min(low.saturating_add(reach(distance))))
            }
            Spread::Top(distance) => rng.between(low.max(high.saturating_sub(reach(distance))), high),
            Spread::Ends if is_number => rng.pick(&[low, high]).saturating_add(rng.pick(&[0, 0, 0, -1, 1])),
            Spread::AnyMagnitude if is_number => {
                let sign = if base == high || (low < base && rng.one_in(2)) { -1 } else { 1 };
                base.saturating_add(sign * (reach(log_uniform(high.abs_diff(low), rng)) - 1))
            }
            Spread::Notable if is_number => notable(&field.kind, low, high, self.dictionary, rng),
            Spread::Few(count) => {
                let known = &mut self.known[id];
                if known.len() < count {
                    known.push(rng.between(low, high));
                }
                rng.pick(known)
            }
            Spread::Mostly { one_in, is_wild } => {
                let known = &mut self.known[id];
                let any = rng.between(low, high);
                if known.is_empty() {
                    known.push(rng.pick(&[base, base, high, any]));
                }
                match rng.one_in(one_in) {
                    false => known[0],
                    true if is_wild => any,
                    true => known[0].saturating_add(if known[0] < high { 1 } else { -1 }),
                }
            }
            Spread::Runs => match last {
                Some(last) if !rng.one_in(3) => last,
                Some(last) if last < span.min(base.saturating_add(2)) && !rng.one_in(4) => last + 1,
                _ if rng.one_in(2) => base,
                _ => rng.between(base, span),
            },
            Spread::Walk => match last {
                Some(last) => last.saturating_add(rng.between(-2, 3)).clamp(low, high),
                None => rng.between(low, high),
            },
            Spread::Repdigits if is_number => rng.pick(&[1, 1, 11, 11, 111, 2, 12, 21]),
            _ => rng.between(low, high),
        };
        if matches!(self.spreads[id], Spread::Runs | Spread::Walk | Spread::Echo { .. }) {
            self.known[id].push(value);
        }
        Ok(value)
    }
}
