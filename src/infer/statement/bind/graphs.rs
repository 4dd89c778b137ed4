//! Finds the rows that are a graph's edges, for the rules that speak of "the graph".

use super::Binder;
use crate::infer::statement::constraint::{Constraint, Edges, End, Type};
use crate::infer::statement::formula::{Expr, Var};
use crate::infer::statement::layout::{Field, Step};
use crate::infer::statement::phrases::{Meaning, Noun, Property};

/// The rows of two vertices and perhaps more.
pub(in crate::infer::statement) fn candidates(binder: &Binder<'_>) -> Vec<Edges> {
    let layout = binder.layout;
    let rows = layout.steps.windows(3).filter_map(|steps| match steps {
        [Step::Open(repeat), Step::Line(fields), Step::Close] => Some((*repeat, fields)),
        _ => None,
    });
    let edges = rows.filter_map(|(repeat, fields)| {
        fields.windows(2).find_map(|pair| {
            let [Field::Value(first), Field::Value(second)] = *pair else { return None };
            let ends = [first, second];
            let vertices = vertex_count(binder, repeat, ends)?;
            let is_from_zero = ends
                .iter()
                .any(|end| binder.columns[*end].contains(&"0") || has_bound(binder, *end, End::Lower, &Expr::Int(0)));
            ends.iter().all(|end| binder.types[*end] == Type::Integer).then_some(Edges {
                repeat,
                ends,
                vertices,
                is_from_zero,
            })
        })
    });
    edges.collect()
}

fn has_bound(binder: &Binder<'_>, var: Var, end: End, limit: &Expr) -> bool {
    binder.constraints().any(|constraint| matches!(constraint, Constraint::Bound(of, side, bound) if (*of, *side) == (var, end) && bound == limit))
}

/// The variable that bounds both ends. Where they have no bounds, it is the first of the block around the rows.
fn vertex_count(binder: &Binder<'_>, repeat: usize, ends: [Var; 2]) -> Option<Var> {
    let variables = &binder.layout.variables;
    let outer = &variables[ends[0]].repeats[..variables[ends[0]].repeats.len() - 1];
    let mut earlier = (0..ends[0]).filter(|var| variables[*var].repeats == outer);
    if ends.iter().all(|end| !binder.has_bound(*end, End::Upper)) {
        let count = binder.layout.repeats[repeat].count.as_ref()?;
        return earlier.find(|var| *count != Expr::Var(*var));
    }
    earlier.find(|var| {
        ends.iter().all(|end| (-2..=0).any(|offset| has_bound(binder, *end, End::Upper, &Expr::Var(*var).plus(offset))))
    })
}

/// The ends of edges are vertices, even where the statement gives them no bounds.
pub(in crate::infer::statement) fn vertex_bounds(binder: &Binder<'_>) -> Vec<Constraint> {
    let is_called_edge = |edges: &&Edges| {
        binder.sentence_of(edges.ends[0]).is_some_and(|sentence| {
            sentence.has(Meaning::Edge)
                || sentence.has(Meaning::Noun(Noun::Pair))
                    && binder.sentences.iter().any(|other| other.has(Meaning::Means) && other.has(Meaning::Between))
        })
    };
    candidates(binder).iter().filter(is_called_edge).flat_map(|edges| missing_bounds(binder, edges)).collect()
}

fn missing_bounds(binder: &Binder<'_>, edges: &Edges) -> Vec<Constraint> {
    let least = i128::from(!edges.is_from_zero);
    let ends = edges.ends.into_iter().filter(|end| !binder.has_bound(*end, End::Upper));
    ends.flat_map(|end| {
        [
            Constraint::Bound(end, End::Lower, Expr::Int(least)),
            Constraint::Bound(end, End::Upper, Expr::Var(edges.vertices).plus(least - 1)),
        ]
    })
    .collect()
}

fn is_tree_sized(binder: &Binder<'_>, edges: &Edges) -> bool {
    binder.layout.repeats[edges.repeat].count == Some(Expr::Var(edges.vertices).plus(-1))
}

/// Whether some array gives each vertex a parent with a smaller number, which makes a tree by itself.
pub(in crate::infer::statement) fn has_ordered_parents(binder: &Binder<'_>) -> bool {
    binder.constraints().any(|constraint| matches!(constraint, Constraint::Bound(_, End::Upper, limit) if limit.has(&|term| matches!(term, Expr::Counter(_)))))
}

pub(in crate::infer::statement) fn constraints(binder: &Binder<'_>, property: Property) -> Option<Vec<Constraint>> {
    let (trees, graphs): (Vec<Edges>, Vec<Edges>) =
        candidates(binder).into_iter().partition(|edges| is_tree_sized(binder, edges));
    let is_directed = binder.edges().any(|(_, property)| property == Property::Directed);
    let chosen = match property {
        Property::Tree if trees.is_empty() => return has_ordered_parents(binder).then(Vec::new),
        Property::Tree => trees,
        Property::Directed => graphs.into_iter().take(1).collect(),
        Property::Connected | Property::Acyclic if !trees.is_empty() => return constraints(binder, Property::Tree),
        _ if graphs.is_empty() && !trees.is_empty() => trees,
        // With no directions, that is a forest.
        Property::Acyclic if !is_directed => return None,
        _ => vec![graphs.into_iter().next()?],
    };
    let mut constraints = Vec::new();
    for edges in chosen {
        let vertices = Expr::Var(edges.vertices);
        constraints.extend(missing_bounds(binder, &edges));
        if let Some(Expr::Var(count)) =
            binder.layout.repeats[edges.repeat].count.clone().filter(|count| *count != vertices)
        {
            let pairs = Expr::binary('*', vertices.clone(), vertices.plus(-1));
            match property {
                Property::Connected => constraints.push(Constraint::Bound(count, End::Lower, vertices.plus(-1))),
                Property::Simple | Property::NoMultipleEdges => {
                    constraints.push(Constraint::Bound(
                        count,
                        End::Upper,
                        if is_directed { pairs } else { Expr::binary('/', pairs, Expr::Int(2)) },
                    ));
                }
                _ => {}
            }
        }
        constraints.push(Constraint::Graph(edges, property));
    }
    Some(constraints)
}
