//! Formulas, worked out exactly or over intervals of possible values.

pub(super) use super::operation::{Interval, Op};
use super::spec::{FieldId, FieldSet};

/// `V` is a name as written, or the field that the name was found to mean.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum Expr<V = FieldId> {
    Number(i128),
    Variable(V),
    Apply(Op, Box<[Expr<V>; 2]>),
}

impl<V> Expr<V> {
    /// `self op other`, worked out at once where both are numbers.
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

    /// The same sum with like terms joined, so that the interval of `n-(n+1)` is just -1.
    pub fn collected(&self, ranges: &[Interval]) -> Self {
        let mut terms = Vec::new();
        self.collect(1, ranges, &mut terms);
        terms.into_iter().fold(0.into(), |sum, (factor, term)| {
            sum.then(Op::Add, Self::Number(factor).then(Op::Multiply, term.clone()))
        })
    }

    fn collect<'e>(&'e self, factor: i128, ranges: &[Interval], terms: &mut Vec<(i128, &'e Self)>) {
        if let Self::Apply(op, sides) = self {
            match (op, &**sides) {
                (Op::Add | Op::Subtract, [left, right]) => {
                    left.collect(factor, ranges, terms);
                    return right.collect(if *op == Op::Add { factor } else { factor.saturating_neg() }, ranges, terms);
                }
                (Op::Multiply, [Self::Number(number), other] | [other, Self::Number(number)]) => {
                    return other.collect(factor.saturating_mul(*number), ranges, terms);
                }
                (Op::Max, [left, Self::Number(floor)]) if left.interval(ranges).low >= *floor => {
                    return left.collect(factor, ranges, terms);
                }
                _ => {}
            }
        }
        match terms.iter_mut().find(|(_, term)| *term == self) {
            Some((sum, _)) => *sum = sum.saturating_add(factor),
            None => terms.push((factor, self)),
        }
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

/// The least value from `low` to `high` that passes `test`, or `high`. Once it passes, it must go on passing.
pub(super) fn first_where(mut low: i64, mut high: i64, mut test: impl FnMut(i64) -> bool) -> i64 {
    while low < high {
        let middle = low.wrapping_add_unsigned(high.abs_diff(low) / 2);
        if test(middle) { high = middle } else { low = middle + 1 }
    }
    low
}
