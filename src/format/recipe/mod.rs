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

use graph::GraphRecipe;
pub(super) use numbers::Family;
use sequence::Sequence;
use sizes::Scale;

use super::shuffle::scale;
use super::spec::{FieldId, Kind};
use super::{Format, Input};

/// How to make a family of cases, one of each size.
#[derive(Debug, Clone)]
pub(crate) struct Recipe<'f> {
    format: &'f Format,
    parameters: Parameters,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
struct Parameters {
    /// For each field. Only those that decide a size use their scale, and only the others their sequence.
    scales: Vec<Scale>,
    sequences: Vec<Sequence>,
    /// For each repeat; only trees and graphs use it.
    networks: Vec<GraphRecipe>,
    /// Whether the first test takes all that it can of a total such as `sum n`.
    greedy: bool,
    /// Whether every count aims at the size itself. Otherwise they keep the proportions of their limits.
    equal_counts: bool,
    /// Upper bounds on some fields, with which a search finds out which variable a cost depends on.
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
        self.spec.highest_count().unwrap_or(1).clamp(1, super::MAX_COUNT.into()) as u64
    }
}

impl Recipe<'_> {
    /// The case whose counts stay near or under `size`, unless the format's rules cannot be met in this shape.
    pub fn expand(&self, size: u64) -> Option<Input> {
        self.expansion(size).map(|expansion| expansion.input)
    }

    pub fn expansion(&self, size: u64) -> Option<Expansion> {
        let (text, peaks) = expand::expand(self.format, &self.parameters, size)?;
        let variable = |(field, peak): (FieldId, i64)| {
            let spec = &self.format.spec.fields[field];
            let name = match spec.kind {
                Kind::Length if spec.low != spec.high => format!("|{}|", spec.name),
                Kind::Count => "count".to_owned(),
                Kind::Integer if spec.low == spec.high || spec.computed.is_some() => return None,
                Kind::Integer if spec.is_size || roles::is_parameter(&self.format.spec, field) => spec.name.clone(),
                // A variable that counts bound, such as a position, says nothing more than they do.
                Kind::Integer if spec.high.fields().is_empty() => format!("max({})", spec.name),
                _ => return None,
            };
            (peak > 1).then_some(Variable { field, name, peak, is_count: spec.is_size })
        };
        Some(Expansion {
            input: Input(self.format.spec.case_of(text)),
            variables: peaks.into_iter().enumerate().filter_map(variable).collect(),
        })
    }

    /// The same recipe with this variable no higher than `cap`, as far as its range allows.
    pub fn capped(&self, variable: &Variable, cap: i64) -> Self {
        let mut capped = self.clone();
        capped.parameters.caps.retain(|known| known.0 != variable.field);
        capped.parameters.caps.push((variable.field, cap));
        capped
    }

    /// The case of this size in a line, such as `n = 200,000; a: 200,000 equal values (1)`.
    pub fn describe(&self, size: u64) -> Option<String> {
        let spec = &self.format.spec;
        Some(describe::describe(spec, &spec.tokens_of(self.expand(size)?.as_str()).ok()?, Some(&self.parameters)))
    }
}

impl PartialEq for Recipe<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.parameters == other.parameters
    }
}

/// Number `index`, from 0, of `count`: a place in a list, or a rank among values.
#[derive(Debug, Clone, Copy)]
struct Position {
    index: u64,
    count: u64,
}

/// The number of ranks of a random order. It is so high that equal ranks practically never occur.
const RANDOM_RANKS: u64 = 1 << 63;

impl Position {
    pub const ALONE: Self = Self { index: 0, count: 1 };

    pub fn new(index: u64, count: u64) -> Self {
        Self { index, count: count.max(index + 1) }
    }

    /// The index, scaled to a list of `count`.
    #[inline]
    pub fn among(self, count: u64) -> u64 {
        match self.count {
            RANDOM_RANKS => scale(self.index << 1, count),
            _ => (u128::from(self.index) * u128::from(count) / u128::from(self.count)) as u64,
        }
    }

    fn mirrored(self) -> u64 {
        self.count - 1 - self.index
    }
}
