//! The conditions of `where` and `if`, and computed values.
//!
//! A term is worked out over intervals. Once its values are all read, those are single numbers and the result is
//! exact. Before that, the same work says whether a condition can still hold, which is how values are chosen.

mod ahead;
mod eval;
mod grid;
mod history;
mod totals;
mod window;

pub(super) use ahead::Lookahead;
pub(super) use history::{History, text_key};
pub(super) use window::{Ask, MAX_WIDTH, Window};

use super::expr::{Expr, Interval, Op};
use super::spec::{FieldId, FieldSet, RepeatId};

pub(super) type ConditionId = usize;
pub(super) type SeriesId = usize;
pub(super) type CacheId = usize;
pub(super) type Term = Expr<Leaf>;

/// The most `for` clauses and totals within each other, and the most arrays that one total takes together.
pub(super) const MAX_LOOPS: usize = 4;
pub(super) const MAX_ARRAYS: usize = 6;

/// One of the parts of a `where` that `and` joins.
#[derive(Debug, Clone)]
pub(super) struct Condition {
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
    /// For each indexed value, how its position gives the counters of the loops.
    pub pins: Vec<(SeriesId, Vec<Pin>)>,
    pub trends: Vec<Trend>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Loop {
    pub name: String,
    pub local: usize,
    pub bounds: [Term; 2],
}

/// The index at this level of a series is `factor * local + offset`.
#[derive(Debug, Clone)]
pub(super) struct Pin {
    pub level: usize,
    pub local: usize,
    pub factor: i128,
    pub offset: Term,
}

/// Each value of a series lies at least `gap` above, or below, the one before it.
#[derive(Debug, Clone)]
pub(super) struct Trend {
    pub series: SeriesId,
    /// The index of the earlier of two neighbours.
    pub earlier: Pin,
    pub gap: Term,
    pub descending: bool,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum Leaf {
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
    Fold(Gather, Vec<Loop>, Box<Term>),
    /// How many values equal the term.
    Occurrences(Access, Box<Term>, CacheId),
    Permutation([Access; 2], CacheId),
    /// The pairs of an opening and a closing bracket.
    Balanced(Access, Vec<[i64; 2]>, CacheId),
    Reachable(Box<Route>),
}

/// Some values of a series: within the current rows of its first `base` levels, those with these indices.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Access {
    pub series: SeriesId,
    pub base: usize,
    pub indices: Vec<Term>,
}

/// A term gathered over the values of some arrays, taken in step.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Total {
    pub gather: Gather,
    pub arrays: Vec<Access>,
    pub body: Term,
    /// The parts of the body that are the same for all the values. The running result lasts while they do.
    pub inputs: Vec<Term>,
    pub cache: CacheId,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Gather {
    Sum,
    Count,
    Min,
    Max,
    All,
    Any,
}

/// Steps up, down, left and right through a grid, avoiding walls.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Route {
    pub grid: Access,
    pub walls: Vec<i64>,
    /// Nothing for all open cells; the values of the start and the goals; or the row and column of both.
    pub ends: Vec<Term>,
}

/// All the values that a variable has had, by the rows in which they stand.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Series {
    pub field: FieldId,
    pub part: Part,
    /// The repeats that its indices count, outermost first.
    pub path: Vec<RepeatId>,
    /// For how many of those the history notes where rows begin. Their logs come before that of the values.
    pub levels: usize,
    pub first_log: usize,
    /// What each value of a word or letter stands for in a condition; empty for a number.
    pub meanings: Vec<i64>,
    /// Holds everything that it can ever log.
    pub range: Interval,
    /// Whether other strings are chosen from among these.
    pub is_pool: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Part {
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

impl Gather {
    fn op(self) -> Op {
        match self {
            Self::Sum | Self::Count => Op::Add,
            Self::Min | Self::All => Op::Min,
            Self::Max | Self::Any => Op::Max,
        }
    }

    /// The result for no values. `Min` and `Max` have none, and give a number that no term can have.
    fn start(self) -> i128 {
        match self {
            Self::Min => i128::MAX,
            Self::Max => i128::MIN,
            _ => (self == Self::All).into(),
        }
    }

    /// The result after `count` more values.
    fn add(self, so_far: Interval, value: Interval, count: Interval) -> Interval {
        match self.op() {
            _ if count.high <= 0 => so_far,
            Op::Add => Op::Add.over(so_far, Op::Multiply.over(value, count)),
            op if count.low > 0 || Self::defined(so_far).is_none() => op.over(so_far, value),
            op => op.over(so_far, value).hull(so_far),
        }
    }

    fn defined(result: Interval) -> Option<Interval> {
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
