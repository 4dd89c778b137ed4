//! The lines and counts that could come next in a layout, each with a cost: about the bits of surprise
//! at finding it in a real problem.

use super::layout::{Count, Cursor, Examples, Formula, Item, Loop, Term, Var};

pub(super) const LINE: f32 = 2.0;
pub(super) const VALUE: f32 = 2.0;
pub(super) const LOOP: f32 = 3.0;
pub(super) const FIXED_COUNT: f32 = 5.5;
/// A count that the case does not state leaves each example's size unexplained.
pub(super) const UNSTATED_COUNT: f32 = 21.0;
/// The most values of a line that each get a name.
const MAX_NAMED: usize = 12;
/// Up to this many values on a line are separate ones, which may have relations such as `l <= r`, unless a count says
/// that they are an array.
const MAX_SEPARATE: usize = 6;
/// How many variables a count may choose from.
const MAX_VISIBLE: usize = 8;
/// How many of them, from the first, may stand in a rare formula.
const MAX_IN_RARE: usize = 4;

/// What a layout has declared so far.
#[derive(Debug, Clone, Default)]
pub(super) struct Scope {
    pub next: Var,
    /// The variables that a count may use, each with the cost of using it.
    pub visible: Vec<(Var, f32)>,
    /// The counter of the innermost repeat.
    pub counter: Option<Var>,
}

impl Scope {
    pub fn declare(&mut self) -> Var {
        self.next += 1;
        self.next - 1
    }

    /// Declares a value that later counts may use. Those that begin a line are the likeliest.
    fn value(&mut self, column: usize) -> Item {
        let var = self.declare();
        if self.visible.len() == MAX_VISIBLE {
            self.visible.remove(MAX_VISIBLE / 2);
        }
        self.visible.push((var, 0.1 * column as f32));
        Item::Value(var)
    }

    /// Makes the count's variables a little dearer, since a new count is likelier to use another.
    pub fn spend(&mut self, count: Count) {
        let Count::Stated(term) = count else { return };
        for (_, cost) in self.visible.iter_mut().filter(|(var, _)| term.variables().any(|used| used == *var)) {
            *cost = cost.max(0.45);
        }
    }

    /// The scope of a repeat's body.
    pub fn enter(&self, count: Count) -> (Loop, Self) {
        let mut inner = self.clone();
        inner.spend(count);
        let counter = inner.declare();
        inner.counter = Some(counter);
        (Loop { counter, count }, inner)
    }

    /// The formulas that a count is likely to be, and with `rare`, those that it could be.
    pub fn terms(&self, rare: bool) -> Vec<(Term, f32)> {
        let mut terms = Vec::new();
        let mut add = |formula, base: f32, offsets: &[(i64, f32)]| {
            terms.extend(offsets.iter().map(|&(plus, cost)| (Term(formula, plus), base + cost)));
        };
        for (index, &(a, cost)) in self.visible.iter().enumerate() {
            add(Formula::Times(1, a), cost, &[(0, 0.0), (-1, 2.0), (1, 4.6)]);
            add(Formula::Times(2, a), cost, &[(0, 4.0)]);
            if let Some(counter) = self.counter.filter(|&counter| a < counter) {
                add(Formula::Difference(a, counter), cost, &[(0, 4.0), (1, 4.5)]);
            }
            if !rare || index >= MAX_IN_RARE {
                continue;
            }
            add(Formula::Times(1, a), cost, &[(-2, 7.0), (2, 7.5)]);
            add(Formula::Times(2, a), cost, &[(-1, 6.5), (1, 7.0), (-2, 8.0)]);
            add(Formula::Times(3, a), cost, &[(0, 6.5)]);
            add(Formula::Times(4, a), cost, &[(0, 9.0)]);
            add(Formula::PowerOfTwo(a), cost, &[(0, 6.0), (-1, 7.0)]);
            add(Formula::Product(a, a), cost, &[(0, 7.5)]);
            add(Formula::Pairs(a), cost, &[(0, 7.0)]);
            add(Formula::Half(a), cost, &[(0, 9.0)]);
            for &(b, other) in &self.visible[..index] {
                add(Formula::Sum(b, a), cost + other, &[(0, 6.0), (-1, 8.0)]);
                add(Formula::Product(b, a), cost + other, &[(0, 7.0)]);
                add(Formula::Difference(b, a), cost + other, &[(0, 9.0), (1, 9.0)]);
            }
        }
        if let Some(counter) = self.counter {
            add(Formula::Times(1, counter), 0.0, &[(0, 3.5), (-1, 6.0), (1, 6.0)]);
            add(Formula::Times(2, counter), 0.0, &[(-1, 8.0)]);
        }
        terms
    }
}

/// A line, and the scope after it.
pub(super) struct Proposal {
    pub items: Vec<Item>,
    pub scope: Scope,
    pub cost: f32,
}

/// The lines that fit the next line of the first cursor that has one, after its first `skipped` tokens.
pub(super) fn lines(examples: &Examples<'_>, cursors: &[Cursor], scope: &Scope, skipped: usize) -> Vec<Proposal> {
    let Some(cursor) = cursors.iter().find(|cursor| !cursor.lines.is_empty()) else { return Vec::new() };
    let values = &examples.values[examples.lines[cursor.lines.start].clone()][skipped..];
    let (mut proposals, mut cursor) = (Vec::new(), cursor.clone());
    let mut head = Proposal { items: Vec::new(), scope: scope.clone(), cost: LINE };
    for (column, &value) in values.iter().enumerate().take(MAX_NAMED) {
        if column <= 3 {
            arrays(&head, &cursor, values.len() - column, &mut proposals);
        }
        cursor.set(head.scope.next, value);
        head.items.push(head.scope.value(column));
        head.cost += VALUE;
    }
    if values.len() <= 3 {
        arrays(&head, &cursor, 0, &mut proposals);
    }
    if values.len() <= MAX_NAMED {
        proposals.push(head);
    }
    proposals
}

/// The ways to end a line with an array, and perhaps one more value, that take `left` tokens.
fn arrays(head: &Proposal, cursor: &Cursor, left: usize, proposals: &mut Vec<Proposal>) {
    let mut add = |count, width: usize, has_tail: bool, cost: f32| {
        let (mut items, mut scope) = (head.items.clone(), head.scope.clone());
        scope.spend(count);
        let counter = scope.declare();
        items.push(Item::Array(Loop { counter, count }, scope.next..scope.next + width));
        scope.next += width;
        items.extend(has_tail.then(|| scope.value(4)));
        proposals.push(Proposal { items, scope, cost: head.cost + LOOP + cost });
    };
    let own = |term: Term| term.variables().any(|var| head.items.contains(&Item::Value(var)));
    for (term, cost) in head.scope.terms(head.items.is_empty()) {
        let Some(count) = cursor.count(term) else { continue };
        // Values seldom stand before an array unless one of them is its count.
        let cost = cost
            + if head.items.is_empty() {
                0.0
            } else if own(term) {
                (head.items.len() - 1) as f32
            } else {
                3.0
            };
        for (width, has_tail, extra) in
            [(1, false, 0.0), (2, false, if own(term) { 3.9 } else { 4.5 }), (3, false, 6.4), (1, true, 6.0)]
        {
            let is_blank = count == 0 && head.items.is_empty() && extra == 0.0;
            let fits = count.saturating_mul(width).saturating_add(has_tail.into()) == left;
            if (fits || is_blank) && cost + extra < 10.0 {
                add(Count::Stated(term), width, has_tail, cost + extra);
            }
        }
    }
    if left > MAX_SEPARATE {
        add(Count::Stated(Term(Formula::Zero, left as i64)), 1, false, FIXED_COUNT);
    }
    if left >= 1 && head.items.is_empty() {
        add(Count::Until(0), 1, false, UNSTATED_COUNT);
    }
}
