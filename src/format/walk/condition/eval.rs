//! Evaluates a term over intervals, from the values so far and the ranges of those to come.

use super::history::Span;
use crate::format::expr::{Expr, Interval, Op};
use crate::format::spec::{Access, Aggregate, FieldId, Kind, Leaf, Loop, MAX_ARRAYS, MAX_LOOPS, Part, Series, Term};
use crate::format::walk::State;

/// While values are still to come, a longer loop is evaluated once with its counter as an interval, to save time.
const SHORT_LOOP: i128 = 32;
/// Stands for the string whose length or letter is being chosen.
pub(super) const UNFINISHED: Interval = Interval { low: -1, high: i64::MAX as i128 };

/// The fraction of the values to come, out of 2^32, that are assumed to equal the candidate in a sum or in a count.
/// This keeps the first values of an array from using up a limit. With 0, a value is refused only if no case has it.
#[derive(Debug, Clone, Copy, Default)]
pub(in crate::format) struct Lookahead {
    pub sums: u32,
    pub counts: u32,
}

/// How much of the case is known.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Stage {
    /// Nothing.
    Before,
    /// All that comes before this field, whose next value is a candidate.
    Choosing(FieldId),
    /// All that the term names.
    After,
}

/// Every method gives `None` where a term has no value: an index out of range, a division by zero, an overflow.
pub(super) struct Eval<'e> {
    pub state: &'e State<'e>,
    pub stage: Stage,
    /// The values that are being considered for the field being chosen.
    pub candidate: Interval,
    pub lookahead: Lookahead,
    /// How many repeats are around the term.
    pub depth: usize,
    /// Whether no array gets a value after the candidate.
    pub arrays_end: bool,
    /// The current counter of each loop, and the current value of each array of a total.
    pub locals: [Interval; MAX_LOOPS],
    pub elements: [Interval; MAX_ARRAYS],
}

/// The values that an access names.
#[derive(Debug, Clone, Copy)]
pub(super) struct Slice<'e> {
    pub series: &'e Series,
    /// Those that are known.
    pub span: Span,
    /// Whether the candidate is the next of them.
    pub has_candidate: bool,
    growth: Growth,
}

/// Whether a slice can get more values.
#[derive(Debug, Clone, Copy)]
enum Growth {
    Ended,
    /// The rows of the repeats from this level inwards are not over.
    Open(usize),
    /// It is a row at this level of which nothing is known.
    Unknown(usize),
}

impl Slice<'_> {
    /// How many values it has, with the candidate.
    pub fn len(&self) -> usize {
        self.span.end - self.span.start + usize::from(self.has_candidate)
    }
}

impl<'e> Eval<'e> {
    #[inline]
    pub fn new(state: &'e State<'e>, stage: Stage, depth: usize) -> Self {
        let candidate = Interval::ZERO;
        let (locals, elements) = ([candidate; MAX_LOOPS], [candidate; MAX_ARRAYS]);
        let arrays_end = stage == Stage::After;
        Self { state, stage, candidate, lookahead: Lookahead::default(), depth, arrays_end, locals, elements }
    }

    #[inline]
    pub fn term(&mut self, term: &Term) -> Option<Interval> {
        match term {
            Expr::Number(number) => Some(Interval::point(*number)),
            Expr::Variable(Leaf::Local(local)) => Some(self.locals[*local]),
            Expr::Variable(Leaf::Element(array)) => Some(self.elements[*array]),
            Expr::Variable(leaf) => self.leaf(leaf),
            Expr::Apply(op, sides) => self.apply(*op, sides),
        }
    }

    fn apply(&mut self, op: Op, [left, right]: &[Term; 2]) -> Option<Interval> {
        if matches!(op, Op::And | Op::Or) {
            // One side can settle it even if the other has no value.
            let left = self.term(left);
            let settled = Interval::point(op == Op::Or);
            let right = if left == Some(settled) { left } else { self.term(right) };
            return match (left, right) {
                (Some(left), Some(right)) => Some(op.over(left, right)),
                (left, right) => left.or(right).filter(|side| side.contains(settled.low)).map(|_| settled),
            };
        }
        let (left, right) = (self.term(left)?, self.term(right)?);
        match op {
            Op::Divide | Op::Remainder if right == Interval::ZERO => None,
            Op::Power if right.high < 0 => None,
            _ => Aggregate::defined(op.over(left, right)),
        }
    }

    fn leaf(&mut self, leaf: &Leaf) -> Option<Interval> {
        match leaf {
            Leaf::Value(field) => Some(self.value(*field)),
            Leaf::Local(local) => Some(self.locals[*local]),
            Leaf::Element(array) => Some(self.elements[*array]),
            Leaf::At(access) => self.at(access),
            Leaf::Length(access) => self.slice(access).map(|slice| self.final_length(&slice)),
            Leaf::Total(total) => self.total(total),
            Leaf::Fold(aggregate, loops, body) => {
                Aggregate::defined(self.fold(*aggregate, loops, body, Interval::point(aggregate.start()))?)
            }
            Leaf::Occurrences(access, value, cache) => self.occurrences(access, value, *cache),
            Leaf::Permutation(arrays, cache) => self.permutation(arrays, *cache),
            Leaf::Balanced(access, pairs, cache) => self.balanced(access, pairs, *cache),
            Leaf::Reachable(route) => self.reachable(route),
        }
    }

    fn value(&self, field: FieldId) -> Interval {
        match self.stage {
            Stage::Choosing(chosen) if field > chosen => self.bounds(field, self.depth),
            _ => self.known(field, usize::MAX),
        }
    }

    /// The field's value if it is known and stays the same inside `depth` repeats, or else all that it can be.
    #[inline]
    fn known(&self, field: FieldId, depth: usize) -> Interval {
        match self.stage {
            Stage::After => Interval::point(self.state.values[field]),
            Stage::Choosing(chosen) if field <= chosen && self.state.spec.fields[field].path.len() <= depth => {
                if field == chosen { self.candidate } else { Interval::point(self.state.values[field]) }
            }
            _ => self.state.spec.ranges[field],
        }
    }

    fn bounds(&self, field: FieldId, depth: usize) -> Interval {
        let field = &self.state.spec.fields[field];
        let known = |&used: &FieldId| self.known(used, depth);
        let low = field.low.over(&known).low;
        Interval::new(low, field.high.over(&known).high.max(low))
    }

    /// What a value of the series that is still to come can be.
    #[inline]
    pub fn future(&self, series: &Series) -> Interval {
        let is_number = series.part == Part::Value && series.meanings.is_empty();
        if is_number { self.bounds(series.field, self.depth) } else { series.range }
    }

    /// What the values of the slice that are not known can be.
    #[inline]
    pub fn unknown(&self, slice: &Slice<'_>) -> Interval {
        if matches!(slice.growth, Growth::Open(_)) { self.future(slice.series) } else { slice.series.range }
    }

    /// The candidate, as a value of its series.
    #[inline]
    pub fn candidate_of(&self, series: &Series) -> Interval {
        match self.candidate.single() {
            _ if series.part == Part::Text => UNFINISHED,
            _ if series.meanings.is_empty() => self.candidate,
            Some(value) => Interval::point(series.meanings[value as usize]),
            None => series.range,
        }
    }

    /// Whether the next value of the series is the one being chosen.
    #[inline]
    pub fn is_choosing(&self, series: &Series) -> bool {
        let Stage::Choosing(field) = self.stage else { return false };
        let has_letters = series.part == Part::Text && self.state.spec.fields[series.field].kind == Kind::Length;
        (series.field..=series.field + usize::from(has_letters)).contains(&field) && series.part != Part::Letters
    }

    #[inline]
    pub fn slice(&mut self, access: &Access) -> Option<Slice<'e>> {
        self.locate(access, &access.indices)
    }

    /// Follows these indices down through the logs of row starts, to the values below them.
    fn locate(&mut self, access: &Access, indices: &[Term]) -> Option<Slice<'e>> {
        let series = &self.state.spec.series[access.series];
        let log = series.values_log();
        let inner = access.base + indices.len();
        let span = Span { log, start: 0, end: 0 };
        let unknown = Slice { series, span, has_candidate: false, growth: Growth::Unknown(inner) };
        if self.stage == Stage::Before {
            return Some(unknown);
        }
        let logs = &self.state.history.logs[series.first_log..=log];
        let below = |level: usize, row: usize| logs[level].get(row).map_or(logs[level + 1].len(), |&at| at as usize);
        let mut start = access.base.checked_sub(1).and_then(|level| logs[level].last()).map_or(0, |&at| at as usize);

        let mut end = logs[access.base].len();
        let mut is_last = self.stage != Stage::After;
        for (level, index) in (access.base..).zip(indices) {
            match self.term(index)?.single() {
                Some(index) if (1..=(end - start) as i128).contains(&index) => {
                    let row = start + index as usize - 1;
                    is_last &= row + 1 == end;
                    (start, end) = (below(level, row), below(level, row + 1));
                }
                Some(index) if index < 1 || !is_last => return None,
                _ => return Some(unknown),
            }
        }
        for level in inner..series.levels {
            (start, end) = (below(level, start), below(level, end));
        }
        let growth = if is_last { Growth::Open(inner.max(self.depth)) } else { Growth::Ended };
        let has_candidate = is_last && self.is_choosing(series);
        Some(Slice { series, span: Span { log, start, end }, has_candidate, growth })
    }

    /// How many values the slice gains, after any candidate, before the term is reached.
    #[inline]
    pub fn to_come(&self, slice: &Slice<'_>) -> Interval {
        let series = slice.series;
        let spec = self.state.spec;
        // The values in one row of the first `level` repeats, given what stays the same inside `depth` of them.
        let per_row = |level: usize, depth: usize| {
            let counts = series.path[level.min(series.path.len())..].iter().map(|&repeat| {
                Op::Max.over(spec.repeats[repeat].count.over(&|&field| self.known(field, depth)), Interval::ZERO)
            });
            let each = if series.part == Part::Letters { spec.ranges[series.field] } else { Interval::point(1) };
            counts.fold(each, |all, count| Op::Multiply.over(all, count))
        };
        let (from, chosen) = match (slice.growth, self.stage) {
            (Growth::Unknown(level), _) => return Interval::new(0, per_row(level, 0).high),
            (Growth::Open(from), Stage::Choosing(chosen)) => (from, chosen),
            _ => return Interval::ZERO,
        };
        let open = series.path.iter().zip(&self.state.frames).take_while(|(id, frame)| **id == frame.repeat).count();
        let mut count = Interval::ZERO;
        if open >= from && series.field >= chosen && !slice.has_candidate {
            count = per_row(open, open);
        }
        for level in from..open {
            let rows = self.state.frames[level].count - self.state.frames[level].index - 1;
            count = Op::Add.over(count, Op::Multiply.over(Interval::point(rows as i128), per_row(level + 1, level)));
        }
        if spec.fields[series.field].branch.is_some() { Interval::new(0, count.high) } else { count }
    }

    /// How many values the slice has when the term is reached.
    #[inline]
    pub fn final_length(&self, slice: &Slice<'_>) -> Interval {
        Op::Add.over(Interval::point(slice.len() as i128), self.to_come(slice))
    }

    fn at(&mut self, access: &Access) -> Option<Interval> {
        let (slice, index) = match access.indices.split_last() {
            Some((last, rows)) => (self.locate(access, rows)?, self.term(last)?),
            None => (self.slice(access)?, Interval::point(1)),
        };
        let Span { log, start, end } = slice.span;
        let length = slice.len() as i128;
        match index.single() {
            _ if index.high < 1 => None,
            Some(index) if index <= (end - start) as i128 => {
                Some(Interval::point(self.state.history.logs[log][start + index as usize - 1]))
            }
            Some(index) if index == length => Some(self.candidate_of(slice.series)),
            _ if index.low > length.saturating_add(self.to_come(&slice).high) => None,
            Some(_) => Some(self.unknown(&slice)),
            _ => Some(slice.series.range),
        }
    }

    fn fold(&mut self, aggregate: Aggregate, loops: &[Loop], body: &Term, mut so_far: Interval) -> Option<Interval> {
        let Some((Loop { local, bounds, .. }, inner)) = loops.split_first() else {
            return Some(aggregate.op().over(so_far, self.term(body)?));
        };
        let (low, high) = (self.term(&bounds[0])?, self.term(&bounds[1])?);
        let count = Op::Max.over(Op::Add.over(Op::Subtract.over(high, low), Interval::point(1)), Interval::ZERO);
        if count.single().is_some_and(|count| self.arrays_end || count <= SHORT_LOOP && self.stage != Stage::Before) {
            for counter in low.low..=high.high {
                self.spend(1)?;
                self.locals[*local] = Interval::point(counter);
                so_far = self.fold(aggregate, inner, body, so_far)?;
                if matches!(aggregate, Aggregate::All | Aggregate::Any) && !so_far.contains(aggregate.start()) {
                    break;
                }
            }
            return Some(so_far);
        }
        self.locals[*local] = Interval::new(low.low, high.high.max(low.low));
        // The inner loops may run no times for some counters and not for others.
        let count = if inner.is_empty() { count } else { Interval::new(0, count.high) };
        let each = self.fold(aggregate, inner, body, Interval::point(aggregate.start())).and_then(Aggregate::defined);
        Some(each.map_or(so_far, |each| aggregate.add(so_far, each, count)))
    }

    /// Counts steps of work. `None` once there have been too many.
    #[inline]
    pub fn spend(&self, steps: usize) -> Option<()> {
        self.state.history.work.set(self.state.history.work.get() + steps);
        (!self.state.is_over_step_limit()).then_some(())
    }
}
