//! The compiled conditions of `where` and `if`, and computed values.

use std::hash::Hasher;

use super::RepeatId;
use crate::format::expr::{Expr, FieldId, FieldSet, Interval, Op};

pub(in crate::format) type ConditionId = usize;
pub(in crate::format) type SeriesId = usize;
pub(in crate::format) type CacheId = usize;
pub(in crate::format) type Term = Expr<Leaf>;

/// The most `for` clauses and totals within each other, and the most arrays that one total takes together.
pub(in crate::format) const MAX_LOOPS: usize = 4;
pub(in crate::format) const MAX_ARRAYS: usize = 6;

/// The number that stands for a word, letter or string in a condition: a letter's code, or else a hash above all codes.
pub(in crate::format) fn text_key(text: &str) -> i64 {
    if let Ok(letter) = text.parse::<char>() {
        return u32::from(letter).into();
    }
    let mut hasher = std::hash::DefaultHasher::new();
    hasher.write(text.as_bytes());
    (hasher.finish() >> 2 | 1 << 62) as i64
}

/// One of the parts of a `where` that `and` joins.
#[derive(Debug, Clone)]
pub(in crate::format) struct Condition {
    pub at: usize,
    /// The whole line as written.
    pub text: String,
    pub term: Term,
    pub loops: Vec<Loop>,
    /// How many repeats are around it.
    pub depth: usize,
    /// The fields that it depends on.
    pub blame: FieldSet,
    /// The fields whose values it adds up, and those that it counts.
    pub summed: FieldSet,
    pub counted: FieldSet,
    /// The last field whose series it reads.
    pub last_array: FieldId,
    /// For each access such as `a[i+1]`, its indices that are linear in the counter of a loop.
    pub linear_indices: Vec<(SeriesId, Vec<LinearIndex>)>,
    pub trends: Vec<Trend>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(in crate::format) struct Loop {
    pub name: String,
    pub local: usize,
    pub bounds: [Term; 2],
}

/// The index at this level of a series is `factor * local + offset`.
#[derive(Debug, Clone)]
pub(in crate::format) struct LinearIndex {
    pub level: usize,
    pub local: usize,
    pub factor: i128,
    pub offset: Term,
}

/// Each value of a series lies at least `gap` above, or below, the one before it.
#[derive(Debug, Clone)]
pub(in crate::format) struct Trend {
    pub series: SeriesId,
    /// The index of the earlier of two neighbours.
    pub earlier: LinearIndex,
    pub gap: Term,
    pub descending: bool,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(in crate::format) enum Leaf {
    /// The latest value of a number.
    Value(FieldId),
    /// The counter of a loop.
    Local(usize),
    /// The current value of one of the arrays of the total around it.
    Element(usize),
    /// One value; the last index may be left out where there is only one.
    At(Access),
    /// How many values there are.
    Length(Access),
    Total(Box<Total>),
    Fold(Aggregate, Vec<Loop>, Box<Term>),
    /// How many values equal the term.
    Occurrences(Access, Box<Term>, CacheId),
    Permutation([Access; 2], CacheId),
    /// The pairs of an opening and a closing bracket.
    Balanced(Access, Vec<[i64; 2]>, CacheId),
    Reachable(Box<GridPath>),
}

/// Some values of a series, as in `a[i]` or `row`: those with these indices, within the current rows of its first
/// `base` levels.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(in crate::format) struct Access {
    pub series: SeriesId,
    pub base: usize,
    pub indices: Vec<Term>,
}

/// An aggregate of a term over the values of some arrays, zipped together, as in `sum(h*w)`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(in crate::format) struct Total {
    pub aggregate: Aggregate,
    pub arrays: Vec<Access>,
    pub body: Term,
    /// The parts of the body that are the same for all the values. The running result lasts while they do.
    pub inputs: Vec<Term>,
    pub cache: CacheId,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(in crate::format) enum Aggregate {
    Sum,
    Count,
    Min,
    Max,
    All,
    Any,
}

/// The arguments of `connected` or `reachable`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(in crate::format) struct GridPath {
    pub grid: Access,
    pub walls: Vec<i64>,
    /// Nothing for all open cells; the values of the start and the goals; or the row and column of both.
    pub ends: Vec<Term>,
}

/// All the values that a variable has had, by the rows in which they stand.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(in crate::format) struct Series {
    pub field: FieldId,
    pub part: Part,
    /// The repeats that its indices count, outermost first.
    /// The repeats that its indices count, outermost first.
    pub path: Vec<RepeatId>,
    /// For how many of those the history logs where rows begin. These logs come before that of the values.
    pub levels: usize,
    pub first_log: usize,
    /// For a word or letter, the number that each of its values stands for in a condition. Empty for a number.
    pub meanings: Vec<i64>,
    /// Holds everything that it can ever log.
    pub range: Interval,
    /// Whether other strings are copied from these, as `x in a` needs.
    pub is_copied: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(in crate::format) enum Part {
    Value,
    /// The letters that a regular expression gave.
    Letters,
    /// A whole string, by its `text_key`.
    Text,
}

impl Series {
    /// How many indices name one value.
    pub fn dimensions(&self) -> usize {
        self.path.len() + usize::from(self.part == Part::Letters)
    }

    pub fn values_log(&self) -> usize {
        self.first_log + self.levels
    }
}

impl Aggregate {
    pub fn op(self) -> Op {
        match self {
            Self::Sum | Self::Count => Op::Add,
            Self::Min | Self::All => Op::Min,
            Self::Max | Self::Any => Op::Max,
        }
    }

    /// The result for no values. `Min` and `Max` have none, and give a number that no term can have.
    pub fn start(self) -> i128 {
        match self {
            Self::Min => i128::MAX,
            Self::Max => i128::MIN,
            _ => (self == Self::All).into(),
        }
    }

    /// The result after `count` more values that each lie in `value`.
    pub fn add(self, so_far: Interval, value: Interval, count: Interval) -> Interval {
        match self.op() {
            _ if count.high <= 0 => so_far,
            Op::Add => Op::Add.over(so_far, Op::Multiply.over(value, count)),
            op if count.low > 0 || Self::defined(so_far).is_none() => op.over(so_far, value),
            op => op.over(so_far, value).hull(so_far),
        }
    }

    /// `None` for a result that has saturated, or is the minimum or maximum of no values.
    pub fn defined(result: Interval) -> Option<Interval> {
        (result.low < i128::MAX && result.high > -i128::MAX).then_some(result)
    }
}

impl Leaf {
    pub fn accesses(&self) -> &[Access] {
        match self {
            Self::At(access) | Self::Length(access) | Self::Occurrences(access, ..) | Self::Balanced(access, ..) => {
                std::slice::from_ref(access)
            }
            Self::Total(total) => &total.arrays,
            Self::Permutation(arrays, _) => arrays,
            Self::Reachable(route) => std::slice::from_ref(&route.grid),
            Self::Value(_) | Self::Local(_) | Self::Element(_) | Self::Fold(..) => &[],
        }
    }

    /// The terms directly within it.
    pub fn terms(&self) -> Vec<&Term> {
        let mut terms: Vec<&Term> = self.accesses().iter().flat_map(|access| &access.indices).collect();
        match self {
            Self::Total(total) => terms.push(&total.body),
            Self::Fold(_, loops, body) => terms.extend(loops.iter().flat_map(|each| &each.bounds).chain([&**body])),
            Self::Occurrences(_, value, _) => terms.push(value),
            Self::Reachable(route) => terms.extend(&route.ends),
            _ => {}
        }
        terms
    }
}

impl Term {
    /// Every leaf, however deep.
    pub fn leaves(&self) -> Vec<&Leaf> {
        let below = |leaf| Leaf::terms(leaf).into_iter().flat_map(Self::leaves).chain([leaf]);
        self.variables().into_iter().flat_map(below).collect()
    }
}
