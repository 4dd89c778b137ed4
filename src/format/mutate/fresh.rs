//! Random cases for a search, in which counts and values have independent scales.

use super::values::notable;
use super::{Dictionary, Structure, log_uniform};
use crate::Rng;
use crate::format::Format;
use crate::format::expr::{Interval, simplest};
use crate::format::spec::{Field, FieldId, Kind, Node, Shape, Spec};
use crate::format::tape::Tape;
use crate::format::walk::{Source, State, Step};

/// Where in its range a variable's values lie.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Spread {
    /// Within this of the value nearest to zero.
    Near(u64),
    /// Within this of the top.
    Top(u64),
    /// At one end or the other.
    Ends,
    Uniform,
    /// Each order of magnitude is as likely as any other.
    AnyMagnitude,
    /// Bounds, the programs' constants and special numbers.
    Notable,
    /// This many different ones.
    Few(usize),
    /// One value, but for `one_in` so many: those are its neighbour, or if `is_wild` any.
    Mostly {
        one_in: u64,
        is_wild: bool,
    },
    /// Each variable draws one of the above.
    Mixed,
}

struct Wishes<'a> {
    rng: &'a mut Rng,
    dictionary: &'a Dictionary,
    /// For each field: the most for a count, and else its spread and the values that it has had.
    sizes: Vec<i64>,
    spreads: Vec<Spread>,
    known: Vec<Vec<i64>>,
}

impl Format {
    /// A case whose counts stay near or under `size`, unless its values cannot be repaired into one.
    pub(crate) fn sample(
        &self,
        size: u64,
        spread: Spread,
        dictionary: &Dictionary,
        rng: &mut Rng,
    ) -> Option<Structure<'_>> {
        let (spec, size) = (&self.spec, affordable(&self.spec, size.max(1)));
        // Variables often meet in one comparison, which is close only if they share a scale.
        let shared = any_spread(size, rng);
        let mut own_spread = || {
            if spread != Spread::Mixed {
                spread
            } else if rng.one_in(2) {
                shared
            } else {
                any_spread(size, rng)
            }
        };
        let spreads = spec.fields.iter().map(|_| own_spread()).collect();
        let mut own_size =
            || if spread == Spread::Mixed && rng.one_in(3) { log_uniform(size, rng) } else { size } as i64;
        let mut sizes: Vec<i64> = spec.fields.iter().map(|_| own_size()).collect();
        // Many queries or tests are many chances in one run, however small each is.
        if let Some(count) = queries(spec).filter(|_| size > 1 && !rng.one_in(4)) {
            sizes[count] = sizes[count].max(if size <= 40 { rng.between(10, 60) } else { 0 });
        }
        let mut wishes = Wishes { rng, dictionary, sizes, spreads, known: vec![Vec::new(); spec.fields.len()] };
        Tape::realise(spec, &mut wishes).map(|tape| Structure { spec, tape })
    }
}

/// The count of the last block of lines, if other counts give the size of what those lines are about.
fn queries(spec: &Spec) -> Option<FieldId> {
    let last = spec
        .body
        .iter()
        .rev()
        .find_map(|node| if let Node::Repeat(repeat) = node { Some(&spec.repeats[*repeat]) } else { None })?;
    let count = last.count.fields().iter().next().filter(|_| matches!(last.shape, Shape::Plain | Shape::Counted(_)))?;
    let is_other_count = |(id, field): (FieldId, &Field)| {
        id != count && field.is_size && field.low != field.high && !matches!(field.kind, Kind::Branch(_))
    };
    spec.fields.iter().enumerate().any(is_other_count).then_some(count)
}

/// Lowers `size` until nested counts multiply to no more than a long list of it would have.
fn affordable(spec: &Spec, mut size: u64) -> u64 {
    let budget = 20_000 + 60 * i128::from(size);
    let bytes = |size: u64| {
        let value = |(field, range): (&Field, &Interval)| {
            (if field.is_size { range.high.min(size.into()).max(range.low) } else { range.high }) as i64
        };
        spec.cost
            .as_ref()
            .map_or(0, |cost| cost.wide_value(&Vec::from_iter(spec.fields.iter().zip(&spec.ranges).map(value))))
    };
    while size > 4 && bytes(size) > budget {
        size = size * 3 / 4;
    }
    size
}

fn any_spread(size: u64, rng: &mut Rng) -> Spread {
    match rng.below(19) {
        0..=1 => Spread::Near(rng.pick(&[1, 2, 3])),
        2..=4 => Spread::Near(size.max(4)),
        5..=6 => Spread::Near(rng.pick(&[10, 30, 100])),
        7 => Spread::Near(log_uniform(1 << 32, rng)),
        8..=9 => Spread::Uniform,
        10 => Spread::Ends,
        11 => Spread::Top(rng.pick(&[0, 2, 10])),
        12 => Spread::AnyMagnitude,
        13 => Spread::Notable,
        14..=16 => Spread::Mostly { one_in: rng.pick(&[3, 5, 12]), is_wild: rng.one_in(2) },
        _ => Spread::Few(rng.pick(&[2, 3, 5])),
    }
}

impl Source for Wishes<'_> {
    fn value(&mut self, state: &State<'_>, id: FieldId, low: i64, high: i64) -> Step<i64> {
        let (field, rng) = (&state.spec.fields[id], &mut *self.rng);
        if field.is_size && !matches!(field.kind, Kind::Branch(_)) {
            let most = high.min(self.sizes[id].max(low.saturating_add(self.sizes[id] / 2)));
            // Each test of a case has a size of its own, so that one case holds many kinds.
            return Ok(rng.between(if field.path.is_empty() { low.max(most - most / 3) } else { low }, most));
        }
        // A position in a list, a vertex or a kind of query: its range is that of the case itself.
        let is_position = field.high.fields().iter().any(|other| state.spec.fields[other].is_size);
        let reach = |distance: u64| distance.min(1 << 62) as i64;
        let (base, is_number) = (simplest(low, high), field.kind.is_number());
        Ok(match self.spreads[id] {
            _ if is_position || matches!(field.kind, Kind::Branch(_) | Kind::Vertex(_)) => rng.between(low, high),
            // Values that must differ or rise need the room.
            Spread::Near(distance) if !field.rules.is_empty() && is_number => rng.between(
                low.max(base.saturating_sub(reach(distance) + self.sizes[id])),
                high.min(base.saturating_add(reach(distance) + 2 * self.sizes[id])),
            ),
            Spread::Near(distance) => {
                let distance = if is_number || distance < 10 { reach(distance) } else { 2 };
                rng.between(low.max(base.saturating_sub(distance)), high.min(base.saturating_add(distance)))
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
                let (known, any) = (&mut self.known[id], rng.between(low, high));
                if known.is_empty() {
                    known.push(rng.pick(&[base, base, high, any]));
                }
                match rng.one_in(one_in) {
                    false => known[0],
                    true if is_wild => any,
                    true => known[0].saturating_add(if known[0] < high { 1 } else { -1 }),
                }
            }
            _ => rng.between(low, high),
        })
    }
}
