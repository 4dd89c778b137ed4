//! Compiles the functions of conditions.

use super::Compiler;
use super::terms::{Aspect, Scope, Sort, combine};
use crate::format::FormatError;
use crate::format::condition::{Access, CacheId, Gather, Leaf, Loop, MAX_LOOPS, Part, Route, Term, Total, text_key};
use crate::format::expr::{Expr, Op};
use crate::format::syntax::{self, Mention, Name, Parsed, Written};
use crate::text::suggestion;

/// Each function, and how it is used.
const FUNCTIONS: [(&str, &str); 14] = [
    ("sum", "sum(a), or sum(a[i] for i in 1..k)"),
    ("min", "min(a), or min(x, y)"),
    ("max", "max(a), or max(x, y)"),
    ("count", "count(a, 0), or count(a > 0)"),
    ("all", "all(a > 0)"),
    ("any", "any(a > 0)"),
    ("len", "len(s)"),
    ("abs", "abs(x)"),
    ("gcd", "gcd(x, y)"),
    ("prime", "prime(p)"),
    ("balanced", "balanced(s), or balanced(s, \"<>\")"),
    ("permutation", "permutation(a, b), permutation(a, 1, 1, 2) or permutation(s, \"aab\")"),
    ("connected", "connected(row, \"#\")"),
    ("reachable", "reachable(row, \"#\", \"S\", \"E\"), or reachable(row, \"#\", 1, 1, h, w)"),
];

fn leaf(leaf: Leaf, sort: Sort) -> Parsed<(Term, Sort)> {
    Ok((Expr::Variable(leaf), sort))
}

fn has_element(term: &Term) -> bool {
    term.variables().into_iter().any(|leaf| match leaf {
        Leaf::Element(_) => true,
        Leaf::Total(_) => false,
        other => other.terms().into_iter().any(has_element),
    })
}

/// The largest parts of a total's body that do not depend on its elements.
fn inputs(term: &Term, at: usize, found: &mut Vec<Term>) -> Parsed<()> {
    match term {
        Expr::Number(_) => Ok(()),
        _ if !has_element(term) => {
            found.push(term.clone());
            Ok(())
        }
        Expr::Apply(_, sides) => sides.iter().try_for_each(|side| inputs(side, at, found)),
        Expr::Variable(Leaf::Fold(..)) => {
            Err(FormatError::new(at, "index every array that stands inside this for, as in a[i]"))
        }
        Expr::Variable(leaf) => leaf.terms().into_iter().try_for_each(|inner| inputs(inner, at, found)),
    }
}

/// The values that a quoted text or a number lists.
fn constants(written: &Written<'_>) -> Option<Vec<i64>> {
    match written {
        Expr::Variable(Mention::Text(text)) => {
            Some(text.text.chars().map(|letter| text_key(&letter.to_string())).collect())
        }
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

    pub(super) fn call(
        &mut self,
        name: Name<'_>,
        arguments: &[Written<'_>],
        loops: &[syntax::Loop<'_>],
        scope: &mut Scope,
    ) -> Parsed<(Term, Sort)> {
        let gather = ["sum", "count", "min", "max", "all", "any"].iter().position(|known| *known == name.text);
        let gather =
            gather.map(|at| [Gather::Sum, Gather::Count, Gather::Min, Gather::Max, Gather::All, Gather::Any][at]);
        let misused = || match FUNCTIONS.iter().find(|known| known.0 == name.text) {
            Some((_, usage)) => FormatError::new(name.at, format!("write this as in {usage}")),
            None => {
                let names = FUNCTIONS.map(|known| known.0);
                let (known, hint) = (names.join(", "), suggestion(name.text, names));
                FormatError::new(name.at, format!("unknown function \"{}\" (there are {known}){hint}", name.text))
            }
        };
        match (name.text, gather, arguments) {
            (_, Some(gather), [body]) => {
                let (term, sort) = self.gathered(gather, body, loops, name.at, scope)?;
                match (gather, sort) {
                    (Gather::Count | Gather::Sum, Sort::Truth) => Ok((term, Sort::Number(0))),
                    (Gather::All | Gather::Any, Sort::Truth)
                    | (Gather::Sum, Sort::Number(_))
                    | (Gather::Min | Gather::Max, Sort::Number(_) | Sort::Letter) => Ok((term, sort)),
                    _ => Err(misused()),
                }
            }
            _ if !loops.is_empty() => Err(misused()),
            ("count", _, [array, value]) => self.count(array, value, scope),
            ("len", _, [written @ Expr::Variable(Mention::Variable(name, indices))]) => {
                if self.spec.fields[self.find(*name)?].kind.is_string() {
                    return self.variable(*name, indices, Aspect::Length, scope);
                }
                leaf(Leaf::Length(self.collection(written, Aspect::Whole, 1, scope)?.0), Sort::Number(0))
            }
            ("balanced", _, [text, brackets @ ..]) if brackets.len() <= 1 => {
                let usual = || Some("()[]{}".bytes().map(i64::from).collect());
                let brackets: Vec<i64> = brackets.first().map_or_else(usual, constants).ok_or_else(misused)?;
                match (self.collection(text, Aspect::Letters, 1, scope)?, brackets.as_chunks()) {
                    ((text, Sort::Letter), (pairs, [])) if pairs.iter().all(|pair: &[i64; 2]| pair[0] != pair[1]) => {
                        leaf(Leaf::Balanced(text, pairs.to_vec(), self.cache()), Sort::Truth)
                    }
                    _ => Err(misused()),
                }
            }
            ("permutation", _, [array, other @ Expr::Variable(Mention::Variable(..))]) => {
                match [
                    self.collection(array, Aspect::Letters, 1, scope)?,
                    self.collection(other, Aspect::Letters, 1, scope)?,
                ] {
                    [one, other] if one.1 == other.1 => {
                        leaf(Leaf::Permutation([one.0, other.0], self.cache()), Sort::Truth)
                    }
                    _ => Err(misused()),
                }
            }
            ("permutation", _, [array, values @ ..]) if !values.is_empty() => {
                let (array, sort) = self.collection(array, Aspect::Letters, 1, scope)?;
                let is_alike = |value: &Written<'_>| matches!(value, Expr::Variable(_)) == (sort != Sort::Number(0));
                let values: Option<Vec<_>> =
                    values.iter().map(|value| constants(value).filter(|_| is_alike(value))).collect();
                self.arrangement(&array, values.ok_or_else(misused)?.concat(), name.at)
            }
            ("connected" | "reachable", _, [grid, walls, ends @ ..])
                if matches!((name.text, ends.len()), ("connected", 0) | ("reachable", 2 | 4)) =>
            {
                let (grid, walls) =
                    (self.collection(grid, Aspect::Letters, 2, scope)?.0, constants(walls).ok_or_else(misused)?);
                let ends = ends.iter().map(|end| self.term(end, scope).map(|end| end.0)).collect::<Parsed<_>>()?;
                leaf(Leaf::Reachable(Box::new(Route { grid, walls, ends })), Sort::Truth)
            }
            _ => Err(misused()),
        }
    }

    /// Adds the loops' counters to the scope.
    pub(super) fn loops(&mut self, loops: &[syntax::Loop<'_>], scope: &mut Scope) -> Parsed<Vec<Loop>> {
        let compile = |syntax::Loop { name, bounds }: &syntax::Loop<'_>| {
            if scope.locals.len() >= MAX_LOOPS {
                return Err(too_nested(name.at));
            }
            if self.look_up(*name).is_ok() || scope.locals.iter().any(|local| local == name.text) {
                return Err(FormatError::new(
                    name.at,
                    format!("the name {} is in use here; choose another", name.text),
                ));
            }
            let bounds = [self.whole_number(&bounds[0], scope)?, self.whole_number(&bounds[1], scope)?];
            scope.locals.push(name.text.to_owned());
            Ok(Loop { name: name.text.to_owned(), local: scope.locals.len() - 1, bounds })
        };
        loops.iter().map(compile).collect()
    }

    /// The gathered term, and the sort of its body.
    fn gathered(
        &mut self,
        gather: Gather,
        body: &Written<'_>,
        loops: &[syntax::Loop<'_>],
        at: usize,
        scope: &mut Scope,
    ) -> Parsed<(Term, Sort)> {
        if !loops.is_empty() {
            let (outer, loops) = (scope.locals.len(), self.loops(loops, scope)?);
            let (body, sort) = self.term(body, scope)?;
            scope.locals.truncate(outer);
            return leaf(Leaf::Fold(gather, loops, Box::new(body)), sort);
        }
        if scope.nesting >= MAX_LOOPS {
            return Err(too_nested(at));
        }
        let (nesting, arrays) = (scope.nesting + 1, Some(Vec::new()));
        let mut inner = Scope { nesting, arrays, spans_rows: true, so_far: None, deepest: 0, ..scope.clone() };
        let (mut term, mut sort) = self.term(body, &mut inner)?;
        if !has_element(&term) && inner.deepest > 0 {
            inner.so_far = Some(inner.deepest);
            (term, sort) = self.term(body, &mut inner)?;
        }
        match inner.arrays.filter(|arrays| !arrays.is_empty()) {
            Some(arrays) => Ok((self.total(gather, arrays, term, at)?, sort)),
            None => Err(FormatError::new(
                at,
                "this names no repeated variable; name one, or add a for, as in sum(i for i in 1..n)",
            )),
        }
    }

    pub(super) fn total(&mut self, gather: Gather, arrays: Vec<Access>, body: Term, at: usize) -> Parsed<Term> {
        let mut found = Vec::new();
        inputs(&body, at, &mut found)?;
        Ok(Expr::Variable(Leaf::Total(Box::new(Total { gather, arrays, body, inputs: found, cache: self.cache() }))))
    }

    /// `count(array, value)`. A letter is looked for among the letters of strings.
    fn count(&mut self, array: &Written<'_>, written: &Written<'_>, scope: &mut Scope) -> Parsed<(Term, Sort)> {
        let value = self.term(written, scope)?;
        let (access, sort) =
            self.collection(array, if value.1 == Sort::Letter { Aspect::Letters } else { Aspect::Whole }, 1, scope)?;
        self.check_word(array, written)?;
        let element = Term::Variable(Leaf::Element(0));
        let test = combine(Op::Equal, [(element.clone(), sort), value], scope.at)?.0;
        match &test {
            Expr::Apply(_, sides)
                if sides[0] == element && !matches!(sides[1], Expr::Number(_))
                    || access.indices.iter().any(has_element) =>
            {
                let series = &mut self.spec.series[access.series];
                series.is_pool = series.part == Part::Text;
                leaf(Leaf::Occurrences(access, Box::new(sides[1].clone()), self.cache()), Sort::Number(0))
            }
            Expr::Apply(_, sides) if has_element(&sides[1]) => {
                Err(FormatError::new(scope.at, "this value has more digits than the array's"))
            }
            _ => Ok((self.total(Gather::Count, vec![access], test, scope.at)?, Sort::Number(0))),
        }
    }

    /// That the array has just these values, in any order.
    fn arrangement(&mut self, array: &Access, mut values: Vec<i64>, at: usize) -> Parsed<(Term, Sort)> {
        values.sort_unstable();
        let length = Term::Variable(Leaf::Length(array.clone())).then(Op::Equal, values.len() as i128);
        let runs: Vec<&[i64]> = values.chunk_by(|one, other| one == other).collect();
        if runs.len() > 128 {
            return Err(FormatError::new(at, "more different values than the limit of 128; use distinct"));
        }
        let is = |run: &[i64]| Term::Variable(Leaf::Element(0)).then(Op::Equal, i128::from(run[0]));
        let is_listed = runs.iter().map(|run| is(run)).reduce(|one, other| one.then(Op::Or, other));
        let mut all =
            length.then(Op::And, self.total(Gather::All, vec![array.clone()], is_listed.unwrap_or(0.into()), at)?);
        for run in runs {
            let count = self.total(Gather::Count, vec![array.clone()], is(run), at)?;
            all = all.then(Op::And, count.then(Op::AtMost, run.len() as i128));
        }
        Ok((all, Sort::Truth))
    }
}

fn too_nested(at: usize) -> FormatError {
    FormatError::new(
        at,
        format!("more loops or totals within each other than the limit of {MAX_LOOPS}; use a validator"),
    )
}
