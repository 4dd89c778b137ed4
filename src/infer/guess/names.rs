//! Gives variables the names that a statement would.

use super::layout::{Count, Node, Term, Var};
use super::property::{Claim, Property};
use super::values::{Kind, Variable};
use crate::format::KEYWORDS;

/// Names the variables that have no name of their own, or one that is taken or cannot be written.
pub(super) fn assign(nodes: &[Node], variables: &mut [Variable], claims: &[Claim]) {
    let mut taken: Vec<String> = ["min", "max", "len", "in", "on", "if", "or"].map(String::from).into();
    taken.extend(KEYWORDS.map(String::from));
    for variable in variables.iter_mut() {
        let name = &mut variable.name;
        name.truncate(name.find(|next: char| !next.is_ascii_alphanumeric() && next != '_').unwrap_or(name.len()));
        if !name.starts_with(|first: char| first.is_ascii_alphabetic()) || taken.contains(name) {
            name.clear();
        }
        taken.push(name.clone());
    }
    let mut order: Vec<Var> = (0..variables.len()).filter(|&var| variables[var].name.is_empty()).collect();
    order.sort_by_key(|&var| !variables[var].is_count);
    for var in order {
        let usual = usual_names(var, nodes, variables, claims);
        let numbered = (2..).map(|number| format!("{}{number}", &usual[..1]));
        let name = usual.chars().map(String::from).chain(numbered).find(|name| !taken.contains(name));
        variables[var].name = name.unwrap_or_default();
        taken.push(variables[var].name.clone());
    }
}

fn usual_names(var: Var, nodes: &[Node], variables: &[Variable], claims: &[Claim]) -> &'static str {
    let variable = &variables[var];
    let any = |holds: &dyn Fn(&Property) -> bool| claims.iter().any(|claim| claim.bits > 3.0 && holds(&claim.property));
    let counts = |wanted: fn(&[Node]) -> bool| {
        nodes.iter().any(|node| matches!(node, Node::Repeat(repeat, body) if repeat.count == Count::Stated(Term::of(var, 0)) && wanted(body)))
    };
    let is_end = |property: &Property| matches!(property, Property::Graph(counter, ..) if (counter + 1..=counter + 2).contains(&var));
    let is_interval = |property: &Property| matches!(property, Property::AtLeast(right, left) if *left == Term::of(right - 1, 0) && (right - 1..=*right).contains(&var));
    match variable.kind {
        Kind::Counter => "ijk",
        Kind::Text(..) if variable.range[1] == 1 => "cde",
        Kind::Text(..) | Kind::Joined(_) => "stu",
        Kind::List(_) => "abc",
        Kind::Word(_) => "wo",
        _ if variables.len() > 3 && var == 0 && counts(|body| body.len() > 1) => "t",
        _ if counts(|body| matches!(body, [Node::OneOf(_)])) => "qm",
        _ if variable.is_count => "nmkq",
        _ if any(&is_end) => "uvab",
        _ if variable.position.loops.is_empty() && variables.iter().any(|other| other.is_count) => "nkxyzpqr",
        _ if !variable.position.loops.is_empty() && any(&is_interval) => "lrxy",
        _ if variable.position.loops.is_empty() || variable.position.line.len() == 1 => "abcdefgh",
        _ => "xyzwabcdefgh",
    }
}
