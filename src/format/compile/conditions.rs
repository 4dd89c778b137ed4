//! Compiles `where`, `if` and computed values, and works out which fields each condition restricts.

use super::Compiler;
use super::names::check_width;
use super::terms::{Scope, Type, Typed};
use crate::format::expr::{Expr, Op};
use crate::format::spec::{
    Access, Aggregate, Condition, FieldId, FieldSet, Kind, Leaf, LinearIndex, Loop, Node, Part, Term, Trend,
};
use crate::format::syntax::{Arm, Formula, Name, Parsed, Statement, Where};

/// The parts that `and` joins.
fn conjuncts<V>(expr: &Expr<V>) -> Vec<&Expr<V>> {
    match expr {
        Expr::Apply(Op::And, sides) => sides.iter().flat_map(conjuncts).collect(),
        other => vec![other],
    }
}

/// The addends of a sum that depend on a loop's counter, and the sum of the others.
fn split_by_counters(sum: &Term) -> (Vec<(i128, &Term)>, Term) {
    let varies = |(_, term): &(i128, &Term)| term.leaves().iter().any(|leaf| matches!(leaf, Leaf::Local(_)));
    let (varying, fixed): (Vec<_>, Vec<_>) = sum.addends(1, &|_, _| false).into_iter().partition(varies);
    (varying, Term::sum(fixed))
}

/// The indices of the access that are linear in one of the first `loops` counters.
fn linear_indices(access: &Access, loops: usize) -> Vec<LinearIndex> {
    let linear = |(level, index): (usize, &Term)| {
        let (varying, offset) = split_by_counters(index);
        let [(factor, &Expr::Variable(Leaf::Local(local)))] = varying[..] else { return None };
        (local < loops && factor != 0).then_some(LinearIndex { level, local, factor, offset })
    };
    (access.base..).zip(&access.indices).filter_map(linear).collect()
}

/// The trend that `high - low >= least` states, if its sides are neighbours such as `a[i]` and `a[i+1]`.
fn trend(low: &Term, high: &Term, least: i128) -> Option<Trend> {
    let difference = Term::Apply(Op::Subtract, Box::new([high.clone(), low.clone()]));
    let (mut varying, rest) = split_by_counters(&difference);
    varying.sort_by_key(|part| part.0);
    let [(-1, Expr::Variable(Leaf::At(lower))), (1, Expr::Variable(Leaf::At(higher)))] = varying[..] else {
        return None;
    };
    let only_index = |at: &Access| linear_indices(at, 1).pop().filter(|one| one.factor == 1 && at.indices.len() == 1);
    let (below, above) = (only_index(lower)?, only_index(higher)?);
    let (earlier, descending) = match above.offset.clone().then(Op::Subtract, below.offset.clone()) {
        _ if lower.series != higher.series => return None,
        Expr::Number(1) => (below, false),
        Expr::Number(-1) => (above, true),
        _ => return None,
    };
    Some(Trend { series: lower.series, earlier, gap: Term::Number(least).then(Op::Subtract, rest), descending })
}

impl Compiler<'_> {
    /// Compiles a `where`, whose block has the fields from `first` on.
    pub(super) fn condition(&mut self, clause: &Where<'_>, first: FieldId) -> Parsed<()> {
        let Where { line, formula, loops } = clause;
        self.scope = Scope::at(formula.at);
        let loops = self.loops(loops)?;
        for part in conjuncts(&formula.expr) {
            // An array that stands with no index stands for each of its values.
            self.scope.arrays = Some(Vec::new());
            let mut term = truth(self.term(part)?, formula.at)?;
            if let Some(arrays) = self.scope.arrays.take().filter(|arrays| !arrays.is_empty()) {
                term = self.total(Aggregate::All, arrays, term, formula.at)?;
            }
            self.add_condition(*line, term, loops.clone(), first)?;
        }
        Ok(())
    }

    /// Adds the condition that the digits of a decimal which are not written are zeros.
    pub(super) fn limit_digits(&mut self, field: FieldId, shown: FieldId, most: u32) -> Parsed<()> {
        let hidden = Term::Number(most.into()).then(Op::Subtract, Term::Variable(Leaf::Value(shown)));
        let rest = Term::Variable(Leaf::Value(field)).then(Op::Remainder, Term::Number(10).then(Op::Power, hidden));
        let line = Name { text: "digits", at: self.spec.fields[field].at };
        self.add_condition(line, rest.then(Op::Equal, 0), Vec::new(), shown)
    }

    fn add_condition(&mut self, line: Name<'_>, term: Term, loops: Vec<Loop>, first: FieldId) -> Parsed<()> {
        let depth = self.path.len();
        let whole = Term::Variable(Leaf::Fold(Aggregate::All, loops.clone(), Box::new(term.clone())));
        if !self.may_be_capped_away() && whole.range(&self.spec, depth).is_none_or(|truth| truth.high == 0) {
            reject!(line.at, "\"{}\" can never hold; change it, or widen the ranges", line.text);
        }
        let leaves = whole.leaves();
        let accesses = || leaves.iter().flat_map(|leaf| leaf.accesses());
        let field_of = |access: &Access| self.spec.series[access.series].field;
        let aggregated = |aggregate| {
            let is_wanted = |leaf: &&&Leaf| match leaf {
                Leaf::Total(total) => total.aggregate == aggregate,
                other => aggregate == Aggregate::Count && matches!(other, Leaf::Occurrences(..)),
            };
            leaves.iter().filter(is_wanted).flat_map(|leaf| leaf.accesses()).map(field_of).collect()
        };
        let mut indexed: Vec<_> = accesses().map(|access| (access, linear_indices(access, loops.len()))).collect();
        // An index that an inner loop runs through would be tested in full for every value.
        let is_inner = |leaf: &Leaf| matches!(leaf, Leaf::Local(local) if *local >= loops.len());
        indexed.retain(|(at, linear)| !linear.is_empty() && !at.indices.iter().flat_map(Term::leaves).any(is_inner));
        indexed.dedup_by_key(|(access, _)| *access);
        let mut trends = Vec::new();
        if let (Expr::Apply(op @ (Op::Less | Op::AtMost | Op::Equal), sides), [_]) = (&term, &loops[..]) {
            trends.extend(trend(&sides[0], &sides[1], (*op == Op::Less).into()));
            if *op == Op::Equal {
                trends.extend(trend(&sides[1], &sides[0], 0));
            }
        }
        let condition = Condition {
            at: line.at,
            text: line.text.to_owned(),
            depth,
            blame: self.depends_on(&whole),
            summed: aggregated(Aggregate::Sum),
            counted: aggregated(Aggregate::Count),
            last_array: accesses().map(field_of).max().unwrap_or(0),
            linear_indices: indexed.into_iter().map(|(access, linear)| (access.series, linear)).collect(),
            trends,
            term,
            loops,
        };
        // It restricts only the fields of its own block. After an outer one, the block may be skipped.
        for field in condition.blame.iter().filter(|&field| field >= first) {
            let field = &mut self.spec.fields[field];
            if field.computed.is_none() && !matches!(field.kind, Kind::Counter | Kind::Pattern) {
                field.conditions.push(self.spec.conditions.len());
            }
        }
        self.nodes.push(Node::Check(self.spec.conditions.len()));
        self.spec.conditions.push(condition);
        Ok(())
    }

    /// The fields that a term reads.
    pub(super) fn named_fields(&self, term: &Term) -> FieldSet {
        let mut fields = FieldSet::default();
        for leaf in term.leaves() {
            fields |= if let Leaf::Value(field) = leaf { FieldSet::of(*field) } else { FieldSet::default() };
            for series in leaf.accesses().iter().map(|access| &self.spec.series[access.series]) {
                let has_letters = series.part == Part::Text && self.spec.fields[series.field].kind == Kind::Length;
                fields |= (series.field..=series.field + usize::from(has_letters)).collect();
            }
        }
        fields
    }

    fn depends_on(&self, term: &Term) -> FieldSet {
        self.spec.with_dependencies(self.named_fields(term))
    }

    /// A field whose one value is the term's.
    pub(super) fn computed(&mut self, name: Name<'_>, kind: Kind, term: Term) -> Parsed<FieldId> {
        let Some(range) = term.range(&self.spec, self.path.len()) else {
            reject!(name.at, "this never has a value; check its indices");
        };
        check_width(range, name.at)?;
        let dependencies = self.depends_on(&term);
        let field = self.add_field(name, kind, range.low.into(), range.high.into())?;
        self.spec.fields[field].dependencies |= dependencies;
        self.spec.fields[field].computed = Some(term);
        Ok(field)
    }

    /// The field of `=n+1`.
    pub(super) fn printed(&mut self, name: Name<'_>, formula: &Formula<'_>) -> Parsed<FieldId> {
        self.scope = Scope::at(formula.at);
        match self.term(&formula.expr)? {
            (term, Type::Number(0) | Type::Truth) => self.computed(name, Kind::Integer, term),
            (term, Type::Number(digits @ ..=18)) => self.computed(name, Kind::Decimal(digits), term),
            _ => reject!(formula.at, "= prints a number, with at most 18 digits after the point"),
        }
    }

    pub(super) fn branches(&mut self, arms: &[Arm<'_>], rest: &[Statement<'_>]) -> Parsed<()> {
        let Some(((test, block), others)) = arms.split_first() else { return self.block(rest) };
        self.scope = Scope::at(test.at);
        let term = truth(self.term(&test.expr)?, test.at)?;
        let field = self.computed(Name { text: "this condition", at: test.at }, Kind::Hidden, term)?;
        let when_true = self.branch(test.at, field, &|this| this.block(block))?;
        // A branch is known by its offset, so the two need different ones.
        let when_false = self.branch(test.at - 1, field, &|this| this.branches(others, rest))?;
        self.nodes.push(Node::Branch(field, vec![when_false, when_true]));
        Ok(())
    }
}

fn truth((term, ty): Typed, at: usize) -> Parsed<Term> {
    if ty != Type::Truth {
        reject!(at, "this is not a condition; compare it, as in n % 2 == 0");
    }
    Ok(term)
}
