//! Recipes: a shape and a few parameters for each count, variable and graph, which expand to a valid case of
//! any size. A search tunes a recipe on small cases, and then expands it to the limits.

mod classic;
mod describe;
mod expand;
mod flood;
mod graph;
mod numbers;
mod palette;
mod roles;
mod sequence;
mod shapes;
mod sizes;
#[cfg(test)]
mod tests;
mod vary;

use std::fmt;

use graph::Network;
pub(super) use numbers::Family;
use sequence::Sequence;
use sizes::Scale;

use super::spec::{FieldId, Kind};
use super::{Format, Input};

/// How to make a family of cases, one of each size.
#[derive(Clone)]
pub(crate) struct Recipe<'f> {
    format: &'f Format,
    parts: Parts,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
struct Parts {
    /// For each field. Only those that decide a size use their scale, and only the others their sequence.
    scales: Vec<Scale>,
    sequences: Vec<Sequence>,
    /// For each repeat; only trees and graphs use it.
    networks: Vec<Network>,
    /// Whether the first test takes all that it can of a total such as `sum n`.
    greedy: bool,
    /// Whether every count aims at the size itself. Otherwise they keep the proportions of their limits.
    level: bool,
    caps: Vec<(FieldId, i64)>,
}

/// A recipe's case of one size.
pub(crate) struct Expansion {
    pub input: Input,
    /// The numbers and lengths that reach 2 or more, in the format's order.
    pub variables: Vec<Variable>,
}

/// A number or length of a case, on which a program's cost may depend.
#[derive(Debug, Clone)]
pub(crate) struct Variable {
    field: FieldId,
    /// As a formula names it: `n`, `|s|` or `max(a)`. A count that the input does not state is just `count`.
    pub name: String,
    /// Its highest value in the case.
    pub peak: i64,
    /// Whether the length of the case depends on it.
    pub is_count: bool,
}

impl Variable {
    /// Whether they are one variable, perhaps of two cases.
    pub fn is(&self, other: &Self) -> bool {
        self.field == other.field
    }
}

impl Format {
    /// The size at which a recipe reaches the format's limits: its highest count, or 1 if it has none.
    pub(crate) fn largest_size(&self) -> u64 {
        let counts = self.spec.fields.iter().zip(&self.spec.ranges).filter(|(field, _)| field.is_size);
        counts.map(|(_, range)| range.high).max().unwrap_or(1).clamp(1, super::MAX_COUNT.into()) as u64
    }
}

impl Recipe<'_> {
    /// The case whose counts stay near or under `size`, unless the format's rules cannot be met in this shape.
    pub fn expand(&self, size: u64) -> Option<Input> {
        self.expansion(size).map(|expansion| expansion.input)
    }

    pub fn expansion(&self, size: u64) -> Option<Expansion> {
        let (text, peaks) = expand::expand(self.format, &self.parts, size)?;
        let variable = |(field, peak): (FieldId, i64)| {
            let spec = &self.format.spec.fields[field];
            let name = match spec.kind {
                Kind::Length if spec.low != spec.high => format!("|{}|", spec.name),
                Kind::Count => "count".to_owned(),
                Kind::Integer if spec.low == spec.high || spec.computed.is_some() => return None,
                Kind::Integer if spec.is_size || roles::is_parameter(&self.format.spec, field) => spec.name.clone(),
                // One that counts bound, such as a position, says nothing more than they do.
                Kind::Integer if spec.high.fields().iter().next().is_none() => format!("max({})", spec.name),
                _ => return None,
            };
            (peak > 1).then_some(Variable { field, name, peak, is_count: spec.is_size })
        };
        Some(Expansion { input: Input(text), variables: peaks.into_iter().enumerate().filter_map(variable).collect() })
    }

    /// The same recipe with this variable no higher than `cap`, as far as its range allows.
    pub fn capped(&self, variable: &Variable, cap: i64) -> Self {
        let mut capped = self.clone();
        capped.parts.caps.retain(|known| known.0 != variable.field);
        capped.parts.caps.push((variable.field, cap));
        capped
    }

    /// The case of this size in a line, such as `n = 200,000; a: 200,000 equal values (1)`.
    pub fn describe(&self, size: u64) -> Option<String> {
        Some(describe::describe(&self.format.spec, self.expand(size)?.as_str(), Some(&self.parts)))
    }
}

impl PartialEq for Recipe<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.parts == other.parts
    }
}

impl fmt::Debug for Recipe<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.parts.fmt(formatter)
    }
}

/// A number that may depend on a whole, such as the period of a list or the width of a grid.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
enum Amount {
    Fixed(u64),
    /// The whole's square root.
    Root,
    /// This many sixteenths of the whole.
    Share(u64),
}

impl Amount {
    const ALL: Self = Self::Share(16);
    const HALF: Self = Self::Share(8);

    /// From 1 to the whole.
    fn of(self, whole: u64) -> u64 {
        let amount = match self {
            Self::Fixed(amount) => amount,
            Self::Root => whole.isqrt(),
            Self::Share(sixteenths) => ((u128::from(whole) * u128::from(sixteenths)) >> 4) as u64,
        };
        amount.min(whole).max(1)
    }
}
