//! Takes names and bounds from what a validator asked of each value as it read it.

use super::layout::{Cell, Examples, Formula, Term, Var};
use super::property::{CERTAIN, Claim, Property};
use super::stated::Statements;
use super::values::{Kind, Variable};

impl Statements<'_> {
    /// Gives each variable its stated name and fixed bounds, and claims the bounds that are formulas.
    pub fn apply(
        &self,
        examples: &Examples<'_>,
        columns: &[Vec<Cell>],
        variables: &mut [Variable],
        claims: &mut Vec<Claim>,
    ) {
        for var in 0..variables.len() {
            let digits = match variables[var].kind {
                Kind::Integer => Some(0),
                Kind::Decimal(digits) => Some(digits),
                Kind::Counter => continue,
                _ => None,
            };
            let about =
                |cell: &Cell| self.about(examples.words[cell.at]).filter(|statement| statement.digits == digits);
            let Some(stated) = columns[var].iter().map(about).collect::<Option<Vec<_>>>() else { continue };
            let Some(first) = stated.first() else { continue };
            variables[var].name = first.name.split(['_', '[']).next().unwrap_or_default().replace(' ', "_");
            for end in [0, 1] {
                let bounds: Vec<i64> = stated.iter().map(|statement| statement.range[end]).collect();
                if bounds.iter().all(|&bound| bound == bounds[0]) {
                    // A bound that the type or the pattern leaves open is for the validator's other checks to set.
                    let is_open = [i64::MIN + 1, i32::MIN.into(), i32::MAX.into(), i64::MAX].contains(&bounds[0])
                        || bounds[0] == i64::MIN;
                    if !is_open && (digits.is_some() || bounds[0] > 0) {
                        variables[var].ranges.iter_mut().for_each(|range| range[end] = bounds[0]);
                        variables[var].is_stated[end] = true;
                    }
                } else if let Some(term) = formula(var, &bounds, columns, variables).filter(|_| digits == Some(0)) {
                    let property = if end == 0 { Property::AtLeast(var, term) } else { Property::Index(var, term) };
                    claims.retain(|claim| claim.property != property);
                    claims.push(Claim { property, bits: CERTAIN, is_kept: true });
                }
            }
        }
    }
}

/// The formula in earlier variables that gives each cell's bound.
fn formula(var: Var, bounds: &[i64], columns: &[Vec<Cell>], variables: &[Variable]) -> Option<Term> {
    let mut visible = variables[var].position.visible.clone();
    visible.retain(|&other| matches!(variables[other].kind, Kind::Integer | Kind::Counter | Kind::Text(..)));
    let singles = visible.iter().flat_map(|&a| {
        [
            Formula::Times(1, a),
            Formula::Times(2, a),
            Formula::Times(-1, a),
            Formula::Pairs(a),
            Formula::Half(a),
            Formula::PowerOfTwo(a),
        ]
    });
    let pairs = visible.iter().flat_map(|&a| {
        visible.iter().flat_map(move |&b| [Formula::Product(a, b), Formula::Sum(a, b), Formula::Difference(a, b)])
    });
    let value = |formula, cell: &Cell| {
        Term(formula, 0).value(|other| {
            columns[other][..columns[other].partition_point(|of| of.at <= cell.at)].last().map_or(0, |of| of.value)
        })
    };
    singles.chain(pairs).find_map(|formula| {
        let mut offsets = columns[var].iter().zip(bounds).map(|(cell, bound)| bound.checked_sub(value(formula, cell)?));
        let plus = offsets.next()??;
        offsets.all(|offset| offset == Some(plus)).then_some(Term(formula, plus))
    })
}
