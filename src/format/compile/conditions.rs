//! Compiles `where`, `if` and computed values, and works out which fields each condition steers.

use super::Compiler;
use super::names::overflow;
use super::terms::{Scope, Sort};
use crate::format::FormatError;
use crate::format::condition::{Access, Condition, Gather, Leaf, Loop, Part, Pin, Term, Trend};
use crate::format::expr::{Expr, Interval, Op};
use crate::format::spec::{FieldId, FieldSet, Kind, Node};
use crate::format::syntax::{self, Formula, Name, Parsed, Statement};

/// The parts that `and` joins.
fn conjuncts<V>(expr: &Expr<V>) -> Vec<&Expr<V>> {
    match expr {
        Expr::Apply(Op::And, sides) => sides.iter().flat_map(conjuncts).collect(),
        other => vec![other],
    }
}

/// Adds the parts of `factor * term` that `+` and `-` join, each with its own factor.
fn addends<'t>(term: &'t Term, factor: i128, found: &mut Vec<(i128, &'t Term)>) {
    let Expr::Apply(op, sides) = term else { return found.push((factor, term)) };
    match (op, &**sides) {
        (Op::Add | Op::Subtract, [left, right]) => {
            addends(left, factor, found);
            addends(right, if *op == Op::Add { factor } else { factor.saturating_neg() }, found);
        }
        (Op::Multiply, [Expr::Number(number), other] | [other, Expr::Number(number)]) => {
            addends(other, factor.saturating_mul(*number), found);
        }
        _ => found.push((factor, term)),
    }
}

/// The addends of a sum that depend on a loop's counter, and the sum of the others.
fn split_by_counters<'t>(parts: &[(i128, &'t Term)]) -> (Vec<(i128, &'t Term)>, Term) {
    let mut found = Vec::new();
    parts.iter().for_each(|(factor, term)| addends(term, *factor, &mut found));
    let varies = |(_, term): &(i128, &Term)| term.leaves().iter().any(|leaf| matches!(leaf, Leaf::Local(_)));
    let (varying, fixed): (Vec<_>, Vec<_>) = found.into_iter().partition(varies);
    let add = |sum: Term, (factor, term): (i128, &Term)| {
        sum.then(Op::Add, Term::Number(factor).then(Op::Multiply, term.clone()))
    };
    (varying, fixed.into_iter().fold(0.into(), add))
}

/// The indices of the access that are a multiple of one of the first `loops` counters, plus something fixed.
fn pins(access: &Access, loops: usize) -> Vec<Pin> {
    let pin = |(level, index): (usize, &Term)| match split_by_counters(&[(1, index)]) {
        (varying, offset) if varying.len() == 1 => match varying[0] {
            (factor, &Expr::Variable(Leaf::Local(local))) if local < loops && factor != 0 => {
                Some(Pin { level, local, factor, offset })
            }
            _ => None,
        },
        _ => None,
    };
    (access.base..).zip(&access.indices).filter_map(pin).collect()
}

/// If `high - low >= least` says that each value of an array lies some way from the one before it, that trend.
fn trend(low: &Term, high: &Term, least: i128) -> Option<Trend> {
    let (mut varying, rest) = split_by_counters(&[(1, high), (-1, low)]);
    varying.sort_by_key(|part| part.0);
    let [(-1, Expr::Variable(Leaf::At(lower))), (1, Expr::Variable(Leaf::At(higher)))] = varying[..] else {
        return None;
    };
    let only_pin = |access: &Access| pins(access, 1).pop().filter(|pin| pin.factor == 1 && access.indices.len() == 1);
    let (below, above) = (only_pin(lower)?, only_pin(higher)?);
    let (earlier, descending) = match above.offset.clone().then(Op::Subtract, below.offset.clone()) {
        _ if lower.series != higher.series => return None,
        Expr::Number(1) => (below, false),
        Expr::Number(-1) => (above, true),
        _ => return None,
    };
    Some(Trend { series: lower.series, earlier, gap: Term::Number(least).then(Op::Subtract, rest), descending })
}

impl Compiler<'_> {
    /// The block of the `where` has the fields from `first` on.
    pub(super) fn condition(
        &mut self,
        line: Name<'_>,
        formula: &Formula<'_>,
        loops: &[syntax::Loop<'_>],
        first: FieldId,
    ) -> Parsed<()> {
        let mut scope = Scope { at: formula.at, ..Scope::default() };
        let loops = self.loops(loops, &mut scope)?;
        for part in conjuncts(&formula.expr) {
            // An array that stands with no index stands for each of its values.
            scope.arrays = Some(Vec::new());
            let mut term = truth(self.term(part, &mut scope)?, formula.at)?;
            if let Some(arrays) = scope.arrays.take().filter(|arrays| !arrays.is_empty()) {
                term = self.total(Gather::All, arrays, term, formula.at)?;
            }
            self.add_condition(line, term, loops.clone(), first)?;
        }
        Ok(())
    }

    /// Makes the digits of a decimal that are not written zeros.
    pub(super) fn limit_digits(&mut self, field: FieldId, shown: FieldId, most: u32) -> Parsed<()> {
        let hidden = Term::Number(most.into()).then(Op::Subtract, Term::Variable(Leaf::Value(shown)));
        let rest = Term::Variable(Leaf::Value(field)).then(Op::Remainder, Term::Number(10).then(Op::Power, hidden));
        self.add_condition(
            Name { text: "digits", at: self.spec.fields[field].at },
            rest.then(Op::Equal, 0),
            Vec::new(),
            shown,
        )
    }

    fn add_condition(&mut self, line: Name<'_>, term: Term, loops: Vec<Loop>, first: FieldId) -> Parsed<()> {
        let (depth, whole) =
            (self.path.len(), Term::Variable(Leaf::Fold(Gather::All, loops.clone(), Box::new(term.clone()))));
        // Under a cap, a part of the format may rightly go unused.
        let is_used = self.caps.is_empty() || self.guards == FieldSet::default();
        if is_used && whole.range(&self.spec, depth).is_none_or(|truth| truth.high == 0) {
            return Err(FormatError::new(
                line.at,
                format!("\"{}\" can never hold; change it, or widen the ranges", line.text),
            ));
        }
        let leaves = whole.leaves();
        let accesses = || leaves.iter().flat_map(|leaf| leaf.accesses());
        let field_of = |access: &Access| self.spec.series[access.series].field;
        let gathered = |gather| {
            let is_wanted = |leaf: &&&Leaf| match leaf {
                Leaf::Total(total) => total.gather == gather,
                other => gather == Gather::Count && matches!(other, Leaf::Occurrences(..)),
            };
            leaves.iter().filter(is_wanted).flat_map(|leaf| leaf.accesses()).map(field_of).collect()
        };
        let mut pinned: Vec<_> = accesses().map(|access| (access, pins(access, loops.len()))).collect();
        // An index that an inner loop runs through would be tested in full for every value.
        let is_inner = |leaf: &Leaf| matches!(leaf, Leaf::Local(local) if *local >= loops.len());
        pinned.retain(|(access, pins)| !pins.is_empty() && !access.indices.iter().flat_map(Term::leaves).any(is_inner));
        pinned.dedup_by_key(|(access, _)| *access);
        let trends = match &term {
            Expr::Apply(op @ (Op::Less | Op::AtMost | Op::Equal), sides) if loops.len() == 1 => {
                let back = trend(&sides[1], &sides[0], 0).filter(|_| *op == Op::Equal);
                trend(&sides[0], &sides[1], (*op == Op::Less).into()).into_iter().chain(back).collect()
            }
            _ => Vec::new(),
        };
        let condition = Condition {
            at: line.at,
            text: line.text.to_owned(),
            depth,
            blame: self.depends_on(&whole),
            summed: gathered(Gather::Sum),
            counted: gathered(Gather::Count),
            last_array: accesses().map(field_of).max().unwrap_or(0),
            pins: pinned.into_iter().map(|(access, pins)| (access.series, pins)).collect(),
            trends,
            term,
            loops,
        };
        // Only a field of its own block is sure to be followed by it.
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
        self.spec.with_causes(self.named_fields(term))
    }

    /// A field whose one value is the term's.
    pub(super) fn computed(&mut self, name: Name<'_>, kind: Kind, term: Term) -> Parsed<FieldId> {
        let range = term.range(&self.spec, self.path.len());
        let Interval { low, high } =
            range.ok_or_else(|| FormatError::new(name.at, "this never has a value; check its indices"))?;
        if low < i64::MIN.into() || high > i64::MAX.into() {
            return Err(overflow(name.at));
        }
        let (causes, field) = (self.depends_on(&term), self.add_field(name, kind, low.into(), high.into())?);
        self.spec.fields[field].causes |= causes;
        self.spec.fields[field].computed = Some(term);
        Ok(field)
    }

    /// The field of `=n+1`.
    pub(super) fn printed(&mut self, name: Name<'_>, formula: &Formula<'_>) -> Parsed<FieldId> {
        match self.term(&formula.expr, &mut Scope { at: formula.at, ..Scope::default() })? {
            (term, Sort::Number(0) | Sort::Truth) => self.computed(name, Kind::Integer, term),
            (term, Sort::Number(digits @ ..=18)) => self.computed(name, Kind::Decimal(digits), term),
            _ => Err(FormatError::new(formula.at, "= prints a number, with at most 18 digits after the point")),
        }
    }

    pub(super) fn branches(
        &mut self,
        arms: &[(Formula<'_>, Vec<Statement<'_>>)],
        rest: &[Statement<'_>],
    ) -> Parsed<()> {
        let Some(((test, block), others)) = arms.split_first() else { return self.block(rest) };
        let term = truth(self.term(&test.expr, &mut Scope { at: test.at, ..Scope::default() })?, test.at)?;
        let field = self.computed(Name { text: "this condition", at: test.at }, Kind::Hidden, term)?;
        let when_true = self.branch(test.at, FieldSet::of(field), |this| this.block(block))?;
        let when_false = self.branch(test.at - 1, FieldSet::of(field), |this| this.branches(others, rest))?;
        self.nodes.push(Node::Branch(field, vec![when_false, when_true]));
        Ok(())
    }
}

fn truth((term, sort): (Term, Sort), at: usize) -> Parsed<Term> {
    if sort == Sort::Truth {
        Ok(term)
    } else {
        Err(FormatError::new(at, "this is not a condition; compare it, as in n % 2 == 0"))
    }
}
