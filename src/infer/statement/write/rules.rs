//! Writes rules and conditions, each after the values that it is about.

use super::Writer;
use crate::infer::statement::constraint::{Constraint, End, Type};
use crate::infer::statement::formula::{Expr, Function, Var};

impl Writer<'_> {
    pub fn add_rule_after_line(&mut self, var: Var, rule: String) {
        self.add_rule(self.layout.variables[var].step, rule);
    }

    fn add_rule(&mut self, step: usize, rule: String) {
        if !self.rules[step].contains(&rule) {
            self.rules[step].push(rule);
        }
    }

    /// The step after which a variable's repeats from this depth on are over.
    fn step_after(&self, var: Var, depth: usize) -> Option<usize> {
        let variable = &self.layout.variables[var];
        match variable.repeats.get(depth) {
            Some(repeat) if !self.layout.repeats[*repeat].is_inline => {
                self.layout.end_of(self.layout.opening_of(*repeat)?)
            }
            _ => Some(variable.step),
        }
    }

    /// The step after which all the elements of these variables are known, within one test.
    fn step_after_all(&self, vars: &[Var]) -> Option<usize> {
        let depth = |var: &Var| {
            let repeats = &self.layout.variables[*var].repeats;
            let is_in_tests = self.has_tests
                && repeats.len() > 1
                && self.layout.repeats[repeats[0]].count.as_ref().is_none_or(|count| *count == Expr::Var(0));
            // The lists of rows that have their own lengths are separate, and the rows of a matrix are not.
            let is_list = repeats.len() > 1
                && self.layout.repeats[repeats[repeats.len() - 1]]
                    .count
                    .iter()
                    .flat_map(Expr::variables)
                    .any(|count| self.layout.variables[count].repeats.len() == repeats.len() - 1);
            if is_list { repeats.len() - 1 } else { usize::from(is_in_tests) }
        };
        vars.iter().map(|var| self.step_after(*var, depth(var))).collect::<Option<Vec<_>>>()?.into_iter().max()
    }

    pub(super) fn rule(&mut self, constraint: &Constraint) -> Option<()> {
        let list = |vars: &[Var]| vars.iter().map(|var| self.names[*var].as_str()).collect::<Vec<_>>().join(" ");
        let (step, rule) = match constraint {
            _ if self.forbids_loops(constraint) => return Some(()),
            Constraint::DistinctRows(vars) if self.graph_with(|edges| edges.ends == vars[..]).is_some() => {
                return Some(());
            }
            Constraint::Distinct(vars) => (self.step_after_all(vars)?, format!("distinct {}", list(vars))),
            Constraint::DistinctRows(vars) => (self.step_after_all(vars)?, format!("distinct ({})", list(vars))),
            Constraint::Sorted { var, is_descending } => {
                let depth = self.layout.variables[*var].repeats.len().checked_sub(1)?;
                (
                    self.step_after(*var, depth)?,
                    format!("sorted {}{}", self.names[*var], if *is_descending { " descending" } else { "" }),
                )
            }
            Constraint::NeighboursDiffer(var) => (
                self.step_after_all(&[*var])?,
                format!("where {0}[at] != {0}[at-1] for at in 2..len({0})", self.names[*var]),
            ),
            Constraint::Once(var, letters) => {
                (self.step_after_all(&[*var])?, format!("once {} in {}", letters.join(" "), self.names[*var]))
            }
            Constraint::Total { term, limit, is_over_tests } => {
                let vars = term.variables();
                let step =
                    if *is_over_tests { self.step_after(*vars.iter().max()?, 0)? } else { self.step_after_all(&vars)? };
                let is_rule =
                    limit.is_constant() && vars.iter().all(|var| self.ranges.end(*var, End::Lower) >= Some(0));
                let (term, limit) = (self.formula(term, None)?, self.formula(limit, None)?);
                (step, if is_rule { format!("sum {term} <= {limit}") } else { format!("where sum({term}) <= {limit}") })
            }
            Constraint::Where(template, terms)
                if template == "{} <= {}" && self.ranges.always_holds(&terms[0], &terms[1]) =>
            {
                return Some(());
            }
            Constraint::Where(template, terms) => self.condition(template, terms)?,
            // A bound that could not be used where its variable stands must have a twin that could.
            Constraint::Bound(var, _, limit) => {
                let is_usable = self.is_known_at(limit, *var) || limit.variables().iter().any(|other| other > var);
                return is_usable.then_some(());
            }
            _ => return Some(()),
        };
        self.add_rule(step, rule);
        Some(())
    }

    fn condition(&mut self, template: &str, terms: &[Expr]) -> Option<(usize, String)> {
        let vars: Vec<Var> = terms.iter().flat_map(Expr::variables).collect();
        let is_whole =
            |term: &Expr| term.has(&|inner| matches!(inner, Expr::Element(..) | Expr::Call(Function::Sum, _)));
        let is_on_whole = template.starts_with("any(")
            || template.starts_with("count(")
            || (template.contains("[at]") && self.types[vars[0]] != Type::Text)
            || terms.iter().any(is_whole);
        let step = if is_on_whole {
            self.step_after_all(&vars)?
        } else {
            vars.iter().map(|var| self.layout.variables[*var].step).max()?
        };
        let mut text = String::from("where ");
        for (at, piece) in template.split("{}").enumerate() {
            text.push_str(piece);
            if let Some(term) = terms.get(at) {
                text.push_str(&self.formula(term, None)?);
            }
        }
        Some((step, text))
    }
}
