//! Turns the formulas of a statement into constraints on the variables of a layout.

use super::scope::{INDEX, Scope, index_letters};
use crate::infer::statement::constraint::{Constraint, End, Type};
use crate::infer::statement::formula::{Chain, Expr, Function, Relation, Var};

impl Scope<'_> {
    pub fn chain(&self, chain: &Chain) -> Option<Vec<Constraint>> {
        // `1 ≤ u ≠ v ≤ n` bounds both.
        if let ([low, first, second, high], &[below, Relation::Differs, above]) =
            (&chain.lists[..], &chain.relations[..])
        {
            let both = Chain {
                lists: vec![low.clone(), [&first[..], second].concat(), high.clone()],
                relations: vec![below, above],
            };
            return Some([self.chain(&both)?, self.lists(first, Relation::Differs, second)?].concat());
        }
        // `a < P = 7` names a constant on the way.
        if let ([earlier @ .., named, value], [relations @ .., Relation::Equal]) =
            (&chain.lists[..], &chain.relations[..])
            && !earlier.is_empty()
            && matches!(&named[..], [Expr::Name(name)] if self.matches(name).is_empty())
        {
            return self.chain(&Chain {
                lists: [earlier, std::slice::from_ref(value)].concat(),
                relations: relations.to_vec(),
            });
        }
        let mut constraints = Vec::new();
        let chain = self.without_run(chain, &mut constraints)?;
        for (start, left) in chain.lists.iter().enumerate() {
            let mut order = Relation::Equal;
            let mut gaps = 0;
            for (distance, (relation, right)) in
                chain.relations[start..].iter().zip(&chain.lists[start + 1..]).enumerate()
            {
                let direction = match relation {
                    Relation::Less => Relation::AtMost,
                    Relation::Greater => Relation::AtLeast,
                    other => *other,
                };
                if distance == 0 {
                    constraints.extend(self.lists(left, *relation, right)?);
                } else if direction.is_order() && (order == direction || order == Relation::Equal) {
                    let gaps = gaps + i128::from(direction != *relation);
                    let mut bounds = self.implied_bounds(left, direction, gaps, right);
                    // `1 ≤ u < v ≤ n` says nothing of n where there is no edge.
                    if self.are_in_rows(&chain.lists[start + distance]) {
                        bounds.retain(|bound| !matches!(bound, Constraint::Bound(var, _, Expr::Int(_)) if self.layout.variables[*var].repeats.is_empty()));
                    }
                    constraints.extend(bounds);
                } else {
                    break;
                }
                order = direction;
                gaps += i128::from(direction != *relation);
            }
        }
        Some(constraints)
    }

    /// Replaces `a_1 < a_2 < … < a_n` in a chain by `a_i`, and notes its order.
    fn without_run(&self, chain: &Chain, constraints: &mut Vec<Constraint>) -> Option<Chain> {
        let Some(dots) = chain.lists.iter().position(|list| list[..] == [Expr::Dots]) else {
            return Some(chain.clone());
        };
        let element = chain.lists.get(dots.checked_sub(1)?)?.first()?;
        let is_of_run = |list: &&Vec<Expr>| list.len() == 1 && list[0].is_like(element);
        let first = dots - chain.lists[..dots].iter().rev().take_while(is_of_run).count();
        let last = dots + chain.lists[dots + 1..].iter().take_while(is_of_run).count();
        let (relation, generic) = (chain.relations[dots - 1], element.generic());
        if last == dots
            || first == dots
            || (first > 0 && chain.lists[first - 1][0].names().iter().any(|name| name.has_fixed_subscripts()))
        {
            return None;
        }
        constraints.extend(self.order(&generic, relation)?);
        let mut chain = chain.clone();
        for (outer, inner) in [(first.checked_sub(1), first), (Some(last + 1), last)] {
            let between = outer.unwrap_or(usize::MAX).min(inner);
            if let Some(list) = outer
                .and_then(|outer| chain.lists.get(outer))
                .filter(|_| chain.relations.get(between) == Some(&Relation::Equal))
            {
                constraints.extend(self.lists(list, Relation::Equal, &chain.lists[inner])?);
                chain.relations[between] = if relation == Relation::Less || relation == Relation::AtMost {
                    Relation::AtMost
                } else {
                    Relation::AtLeast
                };
            }
        }
        chain.lists.splice(first..=last, [vec![generic]]);
        chain.relations.drain(first..last);
        Some(chain)
    }

    /// Each element has this relation to the next.
    fn order(&self, element: &Expr, relation: Relation) -> Option<Vec<Constraint>> {
        let mut constraints = Vec::new();
        for resolved in self.resolve(&[element])? {
            let [Expr::Var(var)] = resolved[..] else { return None };
            relation.is_order().then_some(())?;
            constraints.push(Constraint::Sorted {
                var,
                is_descending: matches!(relation, Relation::Greater | Relation::AtLeast),
            });
            if matches!(relation, Relation::Less | Relation::Greater) {
                constraints.push(Constraint::Distinct(vec![var]));
            }
        }
        Some(constraints)
    }

    fn are_in_rows(&self, list: &[Expr]) -> bool {
        let mut variables = list.iter().flat_map(Expr::names).flat_map(|name| self.matches(name));
        variables.any(|var| !self.layout.variables[var].repeats.is_empty())
    }

    /// The bounds between two lists of a chain that are not neighbours.
    fn implied_bounds(&self, left: &[Expr], direction: Relation, gaps: i128, right: &[Expr]) -> Vec<Constraint> {
        let pairs = left.iter().flat_map(|left| right.iter().map(move |right| [left, right]));
        let bounds = pairs.filter_map(|pair| self.resolve(&pair)).flatten().flat_map(|pair| {
            let [low, high] = if direction == Relation::AtMost { [&pair[0], &pair[1]] } else { [&pair[1], &pair[0]] };
            self.at_most(low, high, gaps).unwrap_or_default()
        });
        bounds.filter(|constraint| matches!(constraint, Constraint::Bound(..))).collect()
    }

    fn lists(&self, left: &[Expr], relation: Relation, right: &[Expr]) -> Option<Vec<Constraint>> {
        let mut constraints = Vec::new();
        for subject in left {
            match (relation, right) {
                (Relation::In, [Expr::Interval(low, high)]) => constraints.extend(self.range(subject, low, high)?),
                (Relation::In, [Expr::Run(low, high)]) => constraints.extend(self.range(subject, low, high)?),
                (Relation::In, [Expr::Tuple(choices)]) => constraints.extend(self.choices(subject, choices)?),
                (Relation::In | Relation::Equal, choices @ [_, _, ..]) => {
                    constraints.extend(self.choices(subject, choices)?)
                }
                _ => {
                    for other in right {
                        constraints.extend(self.pair(subject, relation, other)?);
                    }
                }
            }
        }
        Some(constraints)
    }

    fn range(&self, subject: &Expr, low: &Expr, high: &Expr) -> Option<Vec<Constraint>> {
        Some([self.pair(low, Relation::AtMost, subject)?, self.pair(subject, Relation::AtMost, high)?].concat())
    }

    fn choices(&self, subject: &Expr, choices: &[Expr]) -> Option<Vec<Constraint>> {
        let word = |choice: &Expr| match choice {
            Expr::Int(number) => Some(number.to_string()),
            Expr::Text(word) => Some(word.clone()),
            _ => None,
        };
        let words: Vec<String> = choices.iter().map(word).collect::<Option<_>>()?;
        let of = |resolved: Vec<Expr>| {
            if let Expr::Var(var) = resolved[0] { Some(Constraint::Choices(var, words.clone())) } else { None }
        };
        self.resolve(&[subject])?.into_iter().map(of).collect()
    }

    pub fn pair(&self, left: &Expr, relation: Relation, right: &Expr) -> Option<Vec<Constraint>> {
        let has_indices =
            |expr: &Expr| expr.names().iter().any(|name| !name.subscripts.is_empty() && !name.has_fixed_subscripts());
        let are_columns = left
            .names()
            .iter()
            .zip(right.names())
            .any(|(left, right)| left.column().has_fixed_subscripts() && left.column() != right.column());
        if left != right && left.is_like(right) && !are_columns && has_indices(left) && has_indices(right) {
            return self.between_elements(left, relation, right);
        }
        // `a_i < b_j` is about all pairs, of which only `≠` can be stated, and more strictly than it is meant.
        let indices: Vec<String> = left
            .names()
            .into_iter()
            .chain(right.names())
            .map(index_letters)
            .filter(|letters| !letters.is_empty())
            .collect();
        if indices.iter().any(|letters| !letters.contains(&indices[0]) && !indices[0].contains(letters)) {
            let [Expr::Var(first), Expr::Var(second)] = self.resolve(&[left, right])?.concat()[..] else { return None };
            return (relation == Relation::Differs).then(|| vec![Constraint::Distinct(vec![first, second])]);
        }
        let each = self.resolve(&[left, right])?.into_iter().map(|pair| self.relate(&pair[0], relation, &pair[1]));
        each.collect::<Option<Vec<_>>>().map(|all| all.concat())
    }

    /// `a_i ≠ a_j`, `(x_i, y_i) ≠ (x_j, y_j)` and `a_i < a_{i+1}`.
    fn between_elements(&self, left: &Expr, relation: Relation, right: &Expr) -> Option<Vec<Constraint>> {
        let offset = |expr: &Expr| expr.names().first()?.subscripts.last().map(|index| index.split_constant().1);
        let step = offset(right)? - offset(left)?;
        let generic = left.generic();
        let [resolved] = &self.resolve(&[&generic])?.concat()[..] else { return None };
        let is_transposed = index_letters(left.names()[0]).chars().rev().eq(index_letters(right.names()[0]).chars());
        match (relation, step, resolved) {
            (Relation::Differs, 0, _) if is_transposed => None,
            (Relation::Differs, 0, Expr::Var(var)) => Some(vec![Constraint::Distinct(vec![*var])]),
            (Relation::Differs, 0, Expr::Tuple(_)) => Some(vec![Constraint::DistinctRows(resolved.variables())]),
            (Relation::Differs, 1 | -1, Expr::Var(var)) => Some(vec![Constraint::NeighboursDiffer(*var)]),
            (_, 1, _) => self.order(&generic, relation),
            (_, -1, _) => self.order(&generic, relation.reversed()),
            _ => None,
        }
    }

    /// The constraints of a relation between two formulas of variables.
    pub fn relate(&self, left: &Expr, relation: Relation, right: &Expr) -> Option<Vec<Constraint>> {
        let condition =
            || vec![Constraint::Where(format!("{{}} {} {{}}", relation.symbol()), vec![left.clone(), right.clone()])];
        match (relation, left, right) {
            _ if left.variables().is_empty() && right.variables().is_empty() => None,
            (Relation::AtMost | Relation::Less, ..) => {
                self.at_most(left, right, i128::from(relation == Relation::Less))
            }
            (Relation::AtLeast | Relation::Greater, ..) => {
                self.at_most(right, left, i128::from(relation == Relation::Greater))
            }
            (Relation::Differs, Expr::Tuple(lefts), Expr::Tuple(rights)) if lefts.len() == rights.len() => {
                let terms = lefts.iter().zip(rights).flat_map(|(left, right)| [left.clone(), right.clone()]).collect();
                Some(vec![Constraint::Where(vec!["{} != {}"; lefts.len()].join(" or "), terms)])
            }
            (Relation::Equal, Expr::Var(var), Expr::Text(word)) => {
                Some(vec![Constraint::Choices(*var, vec![word.clone()])])
            }
            (Relation::Equal, ..) => {
                let bounds = self
                    .at_most(left, right, 0)
                    .zip(self.at_most(right, left, 0))
                    .map(|(upper, lower)| [upper, lower].concat());
                let mut bounds = bounds.unwrap_or_default();
                let is_stated = bounds.iter().all(|bound| matches!(bound, Constraint::Bound(..))) && !bounds.is_empty();
                bounds.retain(|bound| matches!(bound, Constraint::Bound(..)));
                Some(if is_stated { bounds } else { [bounds, condition()].concat() })
            }
            (Relation::Differs, Expr::Var(var), index) if *index == INDEX => {
                let first = self.layout.repeats[*self.layout.variables[*var].repeats.last()?].first;
                let text = format!(
                    "{{}}[at] != at{} for at in 1..len({{}})",
                    if first == 1 { String::new() } else { format!("{:+}", first - 1) }
                );
                Some(vec![Constraint::Where(text, vec![left.clone(); 2])])
            }
            (Relation::Differs, ..) => Some(condition()),
            (Relation::In, ..) => None,
        }
    }

    /// The variable that a term is the value or the length of, and the constant that is added.
    fn subject(&self, term: &Expr) -> Option<(Var, i128)> {
        let (term, addend) = term.split_constant();
        match term? {
            Expr::Var(var) => Some((*var, addend)),
            Expr::Call(Function::Length, arguments) => match arguments[..] {
                [Expr::Var(var)] if self.types[var] == Type::Text => Some((var, addend)),
                _ => None,
            },
            _ => None,
        }
    }

    /// `low + gap ≤ high`.
    fn at_most(&self, low: &Expr, high: &Expr, gap: i128) -> Option<Vec<Constraint>> {
        let variables = [low.variables(), high.variables()].concat();
        let counter = variables.iter().filter_map(|var| self.layout.variables[*var].repeats.last()).max();
        let (low, high) = (&with_counter(low, counter)?, &with_counter(high, counter)?);
        let is_real = variables.iter().any(|var| self.types[*var] == Type::Real);
        let mut constraints = Vec::new();
        let mut is_stated = false;
        for (side, end, other, sign) in [(low, End::Upper, high, -1), (high, End::Lower, low, 1)] {
            let Some((var, addend)) = self.subject(side).filter(|(var, _)| !other.variables().contains(var)) else {
                continue;
            };
            if self.layout.variables[var].length.is_some() && *side == Expr::Var(var) {
                // The digits of a row that is written with no spaces.
                constraints.push(Constraint::Digit(
                    var,
                    end,
                    u8::try_from(other.integer()?.checked_add(sign * gap)?).ok().filter(|digit| *digit <= 9)?,
                ));
                is_stated = true;
                continue;
            }
            (self.types[var] != Type::Text || *side != Expr::Var(var)).then_some(())?;
            let limit = if end == End::Lower { rounded_up(other) } else { other.clone() };
            constraints.push(Constraint::Bound(
                var,
                end,
                limit.plus(if is_real { -addend } else { sign * gap - addend }),
            ));
            if is_real && gap > 0 {
                constraints.push(Constraint::Exclusive(var, end));
            }
            is_stated |= other.variables().iter().all(|earlier| *earlier < var)
                && !other.has(&|term| matches!(term, Expr::Call(Function::Sum, _)));
        }
        if is_stated {
            return Some(constraints);
        }
        let limit = high.plus(-gap);
        match low {
            Expr::Call(Function::Bars, arguments) if !is_real || gap == 0 => {
                let negated = Expr::binary('-', Expr::Int(0), limit.clone());
                return Some(
                    [self.at_most(&arguments[0], &limit, 0)?, self.at_most(&negated, &arguments[0], 0)?].concat(),
                );
            }
            Expr::Call(Function::Sum, arguments)
                if !limit.variables().iter().any(|var| low.variables().iter().all(|summed| var > summed)) =>
            {
                constraints.push(Constraint::Total {
                    term: arguments[0].clone(),
                    limit: limit.clone(),
                    is_over_tests: self.is_over_tests,
                });
            }
            _ => constraints.push(Constraint::Where(
                if gap > 0 { "{} < {}" } else { "{} <= {}" }.to_owned(),
                vec![low.clone(), high.clone()],
            )),
        }
        Some(constraints)
    }
}

fn with_counter(expr: &Expr, repeat: Option<&usize>) -> Option<Expr> {
    if *expr == INDEX {
        repeat.map(|repeat| Expr::Counter(*repeat))
    } else {
        expr.map_children(&mut |child| with_counter(child, repeat))
    }
}

/// Division rounds down in the input language, and a lower bound must not.
fn rounded_up(limit: &Expr) -> Expr {
    if matches!(limit, Expr::Binary('/', ..)) { Expr::call(Function::Ceiling, limit.clone()) } else { limit.clone() }
}
