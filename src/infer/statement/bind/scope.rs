//! Finds the variables that the names of a sentence mean.

use crate::infer::statement::constraint::Type;
use crate::infer::statement::formula::{Expr, Function, Name, Var};
use crate::infer::statement::layout::Layout;
use crate::infer::statement::wording::Names;

/// Which of the variables that share a name is meant: that of one kind of query, or `x_1` for `x_i`.
#[derive(Debug, Clone, PartialEq)]
enum Instance {
    Branch(usize),
    Subscripts(Vec<Expr>),
    Step(usize),
}

pub(in crate::infer::statement) struct Scope<'a> {
    pub layout: &'a Layout,
    pub types: &'a [Type],
    pub names: &'a dyn Names,
    /// What the names that are no variables stand for.
    pub definitions: &'a [(Name, Expr)],
    /// The sentence at hand.
    pub sentence: usize,
    /// The kind of query that it speaks of.
    pub branch: Option<usize>,
    pub is_over_tests: bool,
    pub is_in_input_section: bool,
}

impl Scope<'_> {
    /// The variables that a name may mean.
    pub fn matches(&self, name: &Name) -> Vec<Var> {
        let variables = &self.layout.variables;
        let named = |is_match: &dyn Fn(&Name) -> bool| -> Vec<Var> {
            (0..variables.len()).filter(|&var| variables[var].name.as_ref().is_some_and(is_match)).collect()
        };
        let is_other = |known: &Name| known.has_fixed_subscripts() && name.has_fixed_subscripts();
        let tests: [&dyn Fn(&Name) -> bool; 5] = [
            &|known| known == name,
            &|known| *known == name.column(),
            &|known| {
                known.base == name.base && !is_other(known) && known.subscripts.is_empty() == name.subscripts.is_empty()
            },
            &|known| known.base == name.base && !is_other(known),
            &|known| known.base.eq_ignore_ascii_case(&name.base) && !is_other(known) && !self.names.is_index(name),
        ];
        let mut found = tests.into_iter().map(named).find(|found| !found.is_empty()).unwrap_or_default();
        if found.iter().any(|&var| self.branch.is_some() && variables[var].branch == self.branch) {
            found.retain(|&var| variables[var].branch == self.branch);
        }
        // A name that several lines use means that of the line which was just described.
        let latest =
            found.iter().map(|&var| variables[var].sentence).filter(|&sentence| sentence <= self.sentence).max();
        let is_of_query = found.iter().any(|&var| variables[var].branch.is_some());
        let is_repeated = found.iter().any(|&var| {
            variables[var].name == variables[found[0]].name && variables[var].part != variables[found[0]].part
        });
        if latest.is_some()
            && if is_of_query { latest == Some(self.sentence) } else { is_repeated && self.is_in_input_section }
        {
            found.retain(|&var| Some(variables[var].sentence) == latest);
        }
        found
    }

    fn instance_of(&self, var: Var) -> Instance {
        let variable = &self.layout.variables[var];
        match (&variable.name, variable.branch) {
            (_, Some(branch)) => Instance::Branch(branch),
            (Some(name), _) if name.has_fixed_subscripts() => Instance::Subscripts(name.subscripts.clone()),
            _ => Instance::Step(variable.step),
        }
    }

    /// These formulas in terms of variables, once for each set of variables that their names mean.
    pub fn resolve(&self, terms: &[&Expr]) -> Option<Vec<Vec<Expr>>> {
        let mut instances = Vec::new();
        for found in
            terms.iter().flat_map(|term| term.names()).map(|name| self.matches(name)).filter(|found| found.len() > 1)
        {
            for instance in found.into_iter().map(|var| self.instance_of(var)) {
                if !instances.contains(&instance) {
                    instances.push(instance);
                }
            }
        }
        let instances = if instances.is_empty() { vec![None] } else { instances.iter().map(Some).collect() };
        let resolve_all =
            |instance| terms.iter().map(|term| self.resolve_as(term, instance)).collect::<Option<Vec<_>>>();
        let resolved: Vec<Vec<Expr>> =
            instances.into_iter().filter_map(resolve_all).filter(|terms| self.is_of_one_branch(terms)).collect();
        (!resolved.is_empty()).then_some(resolved)
    }

    fn is_of_one_branch(&self, terms: &[Expr]) -> bool {
        let branches: Vec<usize> =
            terms.iter().flat_map(Expr::variables).filter_map(|var| self.layout.variables[var].branch).collect();
        branches.iter().all(|branch| *branch == branches[0])
    }

    fn resolve_as(&self, expr: &Expr, instance: Option<&Instance>) -> Option<Expr> {
        match expr {
            Expr::Name(name) => self.resolve_name(name, instance),
            Expr::Run(first, _) if !first.is_constant() => self.resolve_as(&expr.generic(), instance),
            Expr::Call(Function::Bars, arguments) => {
                let argument = self.resolve_as(arguments.first()?, instance)?;
                let is_text = matches!(argument, Expr::Var(var) if self.types[var] == Type::Text);
                Some(Expr::call(if is_text { Function::Length } else { Function::Bars }, argument))
            }
            Expr::Dots | Expr::Run(..) | Expr::Interval(..) | Expr::Call(Function::Pair, _) => None,
            _ => expr.map_children(&mut |child| self.resolve_as(child, instance)),
        }
    }

    fn resolve_name(&self, name: &Name, instance: Option<&Instance>) -> Option<Expr> {
        if let Some((_, definition)) = self.definitions.iter().find(|(defined, _)| defined == name) {
            return Some(definition.clone());
        }
        let found = self.matches(name);
        let var = match found[..] {
            [] if self.names.is_index(name) => return Some(INDEX),
            // `HW` is a product.
            [] if name.base.len() == 2 && name.subscripts.is_empty() => {
                let mut factors =
                    name.base.chars().map(|letter| self.resolve_name(&Name::plain(&letter.to_string()), instance));
                return Some(Expr::binary('*', factors.next()??, factors.next()??));
            }
            [only] => only,
            _ => found.into_iter().find(|&var| Some(&self.instance_of(var)) == instance)?,
        };
        let variable = &self.layout.variables[var];
        // The subscript of `a_v` stands for any element if v has many values.
        let varies = |index: &Name| {
            self.matches(index)
                .iter()
                .all(|other| self.layout.variables[*other].repeats.len() >= variable.repeats.len())
        };
        let is_any = !variable.repeats.is_empty()
            && matches!(&name.subscripts[..], [Expr::Name(index)] if index.base.len() == 1 && varies(index));
        if is_any
            || variable.name.as_ref().is_some_and(|own| own == name || *own == name.column())
            || self.is_generic(name)
        {
            return Some(Expr::Var(var));
        }
        let [index] = &name.subscripts[..] else { return None };
        let index = self.resolve_as(index, instance).filter(|index| !index.has(&|term| *term == INDEX))?;
        match variable.repeats.last() {
            Some(repeat) if variable.name.as_ref().is_some_and(|name| !name.subscripts.is_empty()) => {
                Some(Expr::Element(var, Box::new(index.plus(1 - self.layout.repeats[*repeat].first))))
            }
            _ => (self.types[var] == Type::Text).then(|| Expr::Element(var, Box::new(index))),
        }
    }

    /// Whether a name stands for every element: its subscripts are different indices.
    fn is_generic(&self, name: &Name) -> bool {
        let letters = index_letters(name);
        let is_index = |subscript: &Expr| match subscript {
            Expr::Name(index) => index
                .base
                .chars()
                .all(|letter| self.names.is_index(&Name::plain(&letter.to_string())) || "ijk".contains(letter)),
            _ => false,
        };
        name.subscripts.iter().all(is_index) && letters.chars().all(|letter| letters.matches(letter).count() == 1)
    }
}

/// An index such as the `i` of `p_i < i`, until it is known whose it is.
pub(super) const INDEX: Expr = Expr::Counter(usize::MAX);

/// The letters of a name's subscripts that are indices, as `ij` for `a_{i,j}`.
pub(super) fn index_letters(name: &Name) -> String {
    name.subscripts
        .iter()
        .flat_map(Expr::names)
        .map(|index| index.base.as_str())
        .filter(|index| index.chars().all(|letter| "ijk".contains(letter)))
        .collect()
}
