//! Compiles the functions of conditions.

use super::Compiler;
use super::terms::{Scope, Type, Typed, View, combine};
use crate::format::FormatError;
use crate::format::expr::{Expr, Op};
use crate::format::spec::{Access, Aggregate, CacheId, GridPath, Leaf, Loop, MAX_LOOPS, Part, Term, Total};
use crate::format::syntax::{Atom, ForClause, Name, Parsed, RawExpr};
use crate::text::suggestion;

/// Each function, its aggregate if it is one, and how it is used.
const FUNCTIONS: [(&str, Option<Aggregate>, &str); 14] = [
    ("sum", Some(Aggregate::Sum), "sum(a), or sum(a[i] for i in 1..k)"),
    ("min", Some(Aggregate::Min), "min(a), or min(x, y)"),
    ("max", Some(Aggregate::Max), "max(a), or max(x, y)"),
    ("count", Some(Aggregate::Count), "count(a, 0), or count(a > 0)"),
    ("all", Some(Aggregate::All), "all(a > 0)"),
    ("any", Some(Aggregate::Any), "any(a > 0)"),
    ("len", None, "len(s)"),
    ("abs", None, "abs(x)"),
    ("gcd", None, "gcd(x, y)"),
    ("prime", None, "prime(p)"),
    ("balanced", None, "balanced(s), or balanced(s, \"<>\")"),
    ("permutation", None, "permutation(a, b), permutation(a, 1, 1, 2) or permutation(s, \"aab\")"),
    ("connected", None, "connected(row, \"#\")"),
    ("reachable", None, "reachable(row, \"#\", \"S\", \"E\"), or reachable(row, \"#\", 1, 1, h, w)"),
];

fn leaf(leaf: Leaf, ty: Type) -> Parsed<Typed> {
    Ok((Expr::Variable(leaf), ty))
}

fn has_element(term: &Term) -> bool {
    term.variables().into_iter().any(|leaf| match leaf {
        Leaf::Element(_) => true,
        Leaf::Total(_) => false,
        other => other.terms().into_iter().any(has_element),
    })
}

/// The largest parts of a total's body that do not depend on its elements.
fn inputs(term: &Term, at: usize) -> Parsed<Vec<Term>> {
    let parts = match term {
        Expr::Number(_) => Vec::new(),
        _ if !has_element(term) => return Ok(vec![term.clone()]),
        Expr::Apply(_, sides) => sides.iter().collect(),
        Expr::Variable(Leaf::Fold(..)) => reject!(at, "index every array that stands inside this for, as in a[i]"),
        Expr::Variable(leaf) => leaf.terms(),
    };
    Ok(parts.into_iter().map(|part| inputs(part, at)).collect::<Parsed<Vec<_>>>()?.concat())
}

/// The values that a quoted text or a number lists.
fn constants(written: &RawExpr<'_>) -> Option<Vec<i64>> {
    match written {
        Expr::Variable(Atom::Text(text)) => Some(text.text.chars().map(|letter| letter as i64).collect()),
        Expr::Number(number) => Some(vec![i64::try_from(*number).ok()?]),
        Expr::Apply(Op::Subtract, sides) => match **sides {
            [Expr::Number(0), Expr::Number(number)] => Some(vec![i64::try_from(-number).ok()?]),
            _ => None,
        },
        _ => None,
    }
}

impl Compiler<'_> {
    fn cache(&mut self) -> CacheId {
        self.spec.caches += 1;
        self.spec.caches - 1
    }

    pub(super) fn call(&mut self, name: Name<'_>, arguments: &[RawExpr<'_>], loops: &[ForClause<'_>]) -> Parsed<Typed> {
        let Some(&(_, aggregate, usage)) = FUNCTIONS.iter().find(|known| known.0 == name.text) else {
            let names = FUNCTIONS.map(|known| known.0);
            let hint = suggestion(name.text, names);
            reject!(name.at, "unknown function \"{}\" (there are {}){hint}", name.text, names.join(", "));
        };
        let misused = || FormatError::new(name.at, format!("write this as in {usage}"));
        match (name.text, aggregate, arguments) {
            (_, Some(aggregate), [body]) => {
                let (term, ty) = if loops.is_empty() {
                    self.over_arrays(aggregate, body, name.at)?
                } else {
                    self.over_loops(aggregate, body, loops)?
                };
                match (aggregate, ty) {
                    (Aggregate::Count | Aggregate::Sum, Type::Truth) => Ok((term, Type::Number(0))),
                    (Aggregate::All | Aggregate::Any, Type::Truth)
                    | (Aggregate::Sum, Type::Number(_))
                    | (Aggregate::Min | Aggregate::Max, Type::Number(_) | Type::Letter) => Ok((term, ty)),
                    _ => Err(misused()),
                }
            }
            _ if !loops.is_empty() => Err(misused()),
            ("count", _, [array, value]) => self.count(array, value),
            ("len", _, [written @ Expr::Variable(Atom::Variable(name, indices))]) => {
                if self.spec.fields[self.find(*name)?].kind.is_string() {
                    return self.variable(*name, indices, View::Length);
                }
                leaf(Leaf::Length(self.collection(written, View::Whole, 1)?.0), Type::Number(0))
            }
            ("balanced", _, [text, brackets @ ..]) if brackets.len() <= 1 => {
                let usual = || Some("()[]{}".bytes().map(i64::from).collect());
                let brackets: Vec<i64> = brackets.first().map_or_else(usual, constants).ok_or_else(misused)?;
                match (self.collection(text, View::Letters, 1)?, brackets.as_chunks()) {
                    ((text, Type::Letter), (pairs, [])) if pairs.iter().all(|pair: &[i64; 2]| pair[0] != pair[1]) => {
                        leaf(Leaf::Balanced(text, pairs.to_vec(), self.cache()), Type::Truth)
                    }
                    _ => Err(misused()),
                }
            }
            ("permutation", _, [array, other @ Expr::Variable(Atom::Variable(..))]) => {
                let (one, one_type) = self.collection(array, View::Letters, 1)?;
                let (other, other_type) = self.collection(other, View::Letters, 1)?;
                if one_type != other_type {
                    return Err(misused());
                }
                leaf(Leaf::Permutation([one, other], self.cache()), Type::Truth)
            }
            ("permutation", _, [array, values @ ..]) if !values.is_empty() => {
                let (array, ty) = self.collection(array, View::Letters, 1)?;
                let is_alike = |value: &RawExpr<'_>| matches!(value, Expr::Variable(_)) == (ty != Type::Number(0));
                let values: Option<Vec<_>> =
                    values.iter().map(|value| if is_alike(value) { constants(value) } else { None }).collect();
                self.arrangement(&array, values.ok_or_else(misused)?.concat(), name.at)
            }
            ("connected" | "reachable", _, [grid, walls, ends @ ..])
                if matches!((name.text, ends.len()), ("connected", 0) | ("reachable", 2 | 4)) =>
            {
                let grid = self.collection(grid, View::Letters, 2)?.0;
                let walls = constants(walls).ok_or_else(misused)?;
                let ends = ends.iter().map(|end| self.term(end).map(|end| end.0)).collect::<Parsed<_>>()?;
                leaf(Leaf::Reachable(Box::new(GridPath { grid, walls, ends })), Type::Truth)
            }
            _ => Err(misused()),
        }
    }

    /// Adds the loops' counters to the self.scope.
    pub(super) fn loops(&mut self, loops: &[ForClause<'_>]) -> Parsed<Vec<Loop>> {
        let compile = |ForClause { name, bounds }: &ForClause<'_>| {
            if self.scope.locals.len() >= MAX_LOOPS {
                return Err(too_nested(name.at));
            }
            if self.look_up(*name).is_ok() || self.scope.locals.iter().any(|local| local == name.text) {
                reject!(name.at, "the name {} is in use here; choose another", name.text);
            }
            let bounds = [self.whole_number(&bounds[0])?, self.whole_number(&bounds[1])?];
            self.scope.locals.push(name.text.to_owned());
            Ok(Loop { name: name.text.to_owned(), local: self.scope.locals.len() - 1, bounds })
        };
        loops.iter().map(compile).collect()
    }

    /// The term of an aggregate such as `sum(a[i] for i in 1..k)`, and the type of its body.
    fn over_loops(&mut self, aggregate: Aggregate, body: &RawExpr<'_>, loops: &[ForClause<'_>]) -> Parsed<Typed> {
        let outer = self.scope.locals.len();
        let loops = self.loops(loops)?;
        let (body, ty) = self.term(body)?;
        self.scope.locals.truncate(outer);
        leaf(Leaf::Fold(aggregate, loops, Box::new(body)), ty)
    }

    /// The same for one such as `sum(h*w)`.
    fn over_arrays(&mut self, aggregate: Aggregate, body: &RawExpr<'_>, at: usize) -> Parsed<Typed> {
        if self.scope.nesting >= MAX_LOOPS {
            return Err(too_nested(at));
        }
        let outer = self.scope.clone();
        let inner = Scope { arrays: Some(Vec::new()), spans_rows: true, so_far: None, deepest: 0, ..outer.clone() };
        self.scope = Scope { nesting: outer.nesting + 1, ..inner };
        let (mut term, mut ty) = self.term(body)?;
        // Inside the repeat of `a`, `sum(a)` finds a single value. It then means the values of all rows so far.
        if !has_element(&term) && self.scope.deepest > 0 {
            self.scope.so_far = Some(self.scope.deepest);
            (term, ty) = self.term(body)?;
        }
        let Some(arrays) = std::mem::replace(&mut self.scope, outer).arrays.filter(|arrays| !arrays.is_empty()) else {
            reject!(at, "this names no repeated variable; name one, or add a for, as in sum(i for i in 1..n)");
        };
        Ok((self.total(aggregate, arrays, term, at)?, ty))
    }

    pub(super) fn total(&mut self, aggregate: Aggregate, arrays: Vec<Access>, body: Term, at: usize) -> Parsed<Term> {
        let inputs = inputs(&body, at)?;
        Ok(Expr::Variable(Leaf::Total(Box::new(Total { aggregate, arrays, body, inputs, cache: self.cache() }))))
    }

    /// `count(array, value)`. A letter is looked for among the letters of strings.
    fn count(&mut self, array: &RawExpr<'_>, written: &RawExpr<'_>) -> Parsed<Typed> {
        let value = self.term(written)?;
        let (access, ty) =
            self.collection(array, if value.1 == Type::Letter { View::Letters } else { View::Whole }, 1)?;
        self.check_word(array, written)?;
        let element = Term::Variable(Leaf::Element(0));
        let test = combine(Op::Equal, [(element.clone(), ty), value], self.scope.at)?.0;
        match &test {
            Expr::Apply(_, sides)
                if sides[0] == element && !matches!(sides[1], Expr::Number(_))
                    || access.indices.iter().any(has_element) =>
            {
                let series = &mut self.spec.series[access.series];
                series.is_copied = series.part == Part::Text;
                leaf(Leaf::Occurrences(access, Box::new(sides[1].clone()), self.cache()), Type::Number(0))
            }
            Expr::Apply(_, sides) if has_element(&sides[1]) => {
                reject!(self.scope.at, "this value has more digits than the array's")
            }
            _ => Ok((self.total(Aggregate::Count, vec![access], test, self.scope.at)?, Type::Number(0))),
        }
    }

    /// The condition that the array has just these values, in any order.
    fn arrangement(&mut self, array: &Access, mut values: Vec<i64>, at: usize) -> Parsed<Typed> {
        values.sort_unstable();
        let length = Term::Variable(Leaf::Length(array.clone())).then(Op::Equal, values.len() as i128);
        let runs: Vec<&[i64]> = values.chunk_by(|one, other| one == other).collect();
        if runs.len() > 128 {
            reject!(at, "more different values than the limit of 128; use distinct");
        }
        let is = |run: &[i64]| Term::Variable(Leaf::Element(0)).then(Op::Equal, i128::from(run[0]));
        let is_listed = runs.iter().map(|run| is(run)).reduce(|one, other| one.then(Op::Or, other));
        let mut all =
            length.then(Op::And, self.total(Aggregate::All, vec![array.clone()], is_listed.unwrap_or(0.into()), at)?);
        for run in runs {
            let count = self.total(Aggregate::Count, vec![array.clone()], is(run), at)?;
            all = all.then(Op::And, count.then(Op::AtMost, run.len() as i128));
        }
        Ok((all, Type::Truth))
    }
}

fn too_nested(at: usize) -> FormatError {
    let message = format!("more loops or totals within each other than the limit of {MAX_LOOPS}; use a validator");
    FormatError::new(at, message)
}
