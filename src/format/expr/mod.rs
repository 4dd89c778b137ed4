//! Formulas, evaluated exactly or over intervals of possible values.

mod fields;
mod operation;

pub(super) use fields::{FieldId, FieldSet};
pub(super) use operation::{Interval, Op};

/// `V` is a name as written, or the field that the name was found to mean.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum Expr<V = FieldId> {
    Number(i128),
    Variable(V),
    Apply(Op, Box<[Expr<V>; 2]>),
}

impl<V: Clone> Expr<V> {
    /// `self op other`, with constants folded.
    pub fn then(self, op: Op, other: impl Into<Self>) -> Self {
        match (self, other.into()) {
            (Self::Number(left), Self::Number(right)) => Self::Number(op.exact(left, right)),
            (Self::Number(0), other) if op == Op::Add => other,
            (Self::Number(1), other) if op == Op::Multiply => other,
            (left, right) => Self::Apply(op, Box::new([left, right])),
        }
    }

    /// An interval that holds every result, given one for each variable.
    #[inline]
    pub fn over(&self, variable: &impl Fn(&V) -> Interval) -> Interval {
        match self {
            Self::Number(number) => Interval::point(*number),
            Self::Variable(name) => variable(name),
            Self::Apply(op, sides) => op.over(sides[0].over(variable), sides[1].over(variable)),
        }
    }

    /// The parts of `factor * self` that `+` and `-` join, each with its factor. `max(x, floor)` counts as `x` where
    /// `is_above(x, floor)`.
    pub fn addends(&self, factor: i128, is_above: &impl Fn(&Self, i128) -> bool) -> Vec<(i128, &Self)> {
        let Self::Apply(op, sides) = self else { return vec![(factor, self)] };
        match (op, &**sides) {
            (Op::Add | Op::Subtract, [left, right]) => {
                let signed = if *op == Op::Add { factor } else { factor.saturating_neg() };
                [left.addends(factor, is_above), right.addends(signed, is_above)].concat()
            }
            (Op::Multiply, [Self::Number(number), other] | [other, Self::Number(number)]) => {
                other.addends(factor.saturating_mul(*number), is_above)
            }
            (Op::Max, [left, Self::Number(floor)]) if is_above(left, *floor) => left.addends(factor, is_above),
            _ => vec![(factor, self)],
        }
    }

    /// The inverse of `addends`.
    pub fn sum(addends: Vec<(i128, &Self)>) -> Self {
        let products = addends.into_iter().map(|(factor, term)| Self::Number(factor).then(Op::Multiply, term.clone()));
        products.fold(Self::Number(0), |sum, product| sum.then(Op::Add, product))
    }

    /// The variables that it names, from left to right.
    pub fn variables(&self) -> Vec<&V> {
        match self {
            Self::Number(_) => Vec::new(),
            Self::Variable(name) => vec![name],
            Self::Apply(_, sides) => sides.iter().flat_map(Self::variables).collect(),
        }
    }
}

impl Expr {
    /// How many whole numbers lie from `low` to `high`; not positive if none do.
    pub fn span(low: &Self, high: &Self) -> Self {
        match low {
            Self::Number(1) => high.clone(),
            _ => high.clone().then(Op::Subtract, low.clone()).then(Op::Add, 1),
        }
    }

    #[inline]
    pub fn value(&self, values: &[i64]) -> i64 {
        match self {
            Self::Variable(field) => values[*field],
            Self::Number(number) => clamp_to_i64(*number),
            Self::Apply(..) => clamp_to_i64(self.wide_value(values)),
        }
    }

    /// The value in 128 bits, given the latest value of each field.
    pub fn wide_value(&self, values: &[i64]) -> i128 {
        match self {
            Self::Number(number) => *number,
            Self::Variable(field) => values[*field].into(),
            Self::Apply(op, sides) => op.exact(sides[0].wide_value(values), sides[1].wide_value(values)),
        }
    }

    pub fn interval(&self, ranges: &[Interval]) -> Interval {
        self.over(&|&field| ranges[field])
    }

    /// The same sum with like terms collected, so that the interval of `n-(n+1)` is just -1.
    pub fn collected(&self, ranges: &[Interval]) -> Self {
        let mut terms: Vec<(i128, &Self)> = Vec::new();
        for (factor, term) in self.addends(1, &|term, floor| term.interval(ranges).low >= floor) {
            match terms.iter_mut().find(|(_, known)| *known == term) {
                Some((sum, _)) => *sum = sum.saturating_add(factor),
                None => terms.push((factor, term)),
            }
        }
        Self::sum(terms)
    }

    /// The fields that it names.
    pub fn fields(&self) -> FieldSet {
        match self {
            Self::Number(_) => FieldSet::default(),
            Self::Variable(field) => FieldSet::of(*field),
            Self::Apply(_, sides) => sides[0].fields() | sides[1].fields(),
        }
    }
}

impl<V> Default for Expr<V> {
    fn default() -> Self {
        Self::Number(0)
    }
}

impl<V> From<i128> for Expr<V> {
    fn from(number: i128) -> Self {
        Self::Number(number)
    }
}

#[inline]
pub(super) fn clamp_to_i64(value: i128) -> i64 {
    value.clamp(i64::MIN.into(), i64::MAX.into()) as i64
}

/// The value from `low` to `high` that is nearest to zero, which counts as the simplest.
#[inline]
pub(super) fn simplest(low: i64, high: i64) -> i64 {
    0.max(low).min(high)
}

/// The part of the range within `reach` of its simplest value.
#[inline]
pub(crate) fn around_zero(reach: u64, low: i64, high: i64) -> (i64, i64) {
    let zero = simplest(low, high);
    (low.max(zero.saturating_sub_unsigned(reach)), high.min(zero.saturating_add_unsigned(reach)))
}

/// Binary search: the least value from `low` to `high` that passes `test`, or else `high`. `test` must be monotone.
pub(super) fn first_where(mut low: i64, mut high: i64, mut test: impl FnMut(i64) -> bool) -> i64 {
    while low < high {
        let middle = low.wrapping_add_unsigned(high.abs_diff(low) / 2);
        if test(middle) { high = middle } else { low = middle + 1 }
    }
    low
}
