//! Finds the loops whose rows are the edges of a tree or a graph.

use rustc_hash::{FxHashMap, FxHashSet};

use super::layout::{Cell, Count, Term, Var, latest, runs};
use super::property::{Claim, Evidence, Property};
use super::values::{Kind, Variable};

/// One example's graph, with vertices from 0.
struct Graph {
    vertices: usize,
    edges: Vec<[usize; 2]>,
}

/// Claims the properties of the graph that the loop with this counter gives, if it may give one.
pub(super) fn find(evidence: &mut Evidence<'_>, counter: Var) {
    let variables = evidence.variables;
    let Some([from, to]) = variables.get(counter + 1..counter + 3) else { return };
    let Some(Count::Stated(count)) = variables[counter].position.loops.last().map(|repeat| repeat.count) else {
        return;
    };
    let is_edge = from.position.line.starts_with(&[counter + 1, counter + 2])
        && [from, to].iter().all(|end| end.kind == Kind::Integer && !end.is_count)
        && !(from.position.is_in_array || from.position.is_in_branch);
    // A range may hold one value, and an edge seldom joins a vertex to itself.
    let has_loop = || {
        latest(&evidence.columns[counter + 2], &evidence.columns[counter + 1]).any(|(to, from)| to.value == from.value)
    };
    if !is_edge || (range_ends(evidence, counter + 2).is_some() && has_loop()) {
        return;
    }
    let first = from.ranges[0][0].min(to.ranges[0][0]).clamp(0, 1);
    let mut sizes = variables[counter].position.visible.clone();
    sizes.retain(|&size| variables[size].kind == Kind::Integer);
    sizes.sort_by_key(|&size| (count != Term::of(size, -1), count == Term::of(size, 0)));
    let Some((size, graphs)) = sizes.into_iter().find_map(|size| Some((size, read(evidence, counter, size, first)?)))
    else {
        return;
    };
    let all = |holds: fn(&Graph) -> bool| graphs.iter().all(holds);
    let edges: f64 = graphs.iter().map(|graph| graph.edges.len() as f64).sum();
    let density: f64 = graphs.iter().map(|graph| (graph.edges.len() as f64 / graph.vertices as f64).powi(2)).sum();
    let (is_tree, has_own_count) =
        (count == Term::of(size, -1) && all(Graph::is_connected), count != Term::of(size, 0));
    // Most problems' graphs are simple, and many are connected. Pairs that `n` counts are seldom edges.
    let prior = if has_own_count { 4.0 } else { 0.0 };
    let no_loops = prior + graphs.iter().map(|graph| graph.edges.len() as f64 / graph.vertices as f64).sum::<f64>();
    let is_loopless = all(|graph| graph.edges.iter().all(|[from, to]| from != to));
    let is_ordered = all(|graph| graph.edges.iter().all(|[from, to]| from < to));
    let is_simple = is_loopless && all(|graph| graph.has_no_twins(|[from, to]| [from.min(to), from.max(to)]));
    let is_directed = is_loopless && !is_simple && all(|graph| graph.has_no_twins(|edge| edge));
    let is_rooted = all(|graph| graph.has_no_twins(|[_, to]| [to, to]) && graph.edges.iter().all(|edge| edge[1] != 0));
    // People write the lower end first where either order would do.
    let properties = [
        ("tree", is_tree, 8.0 + edges),
        ("rooted", is_tree && is_rooted, edges * 0.25),
        ("ordered", is_ordered, edges * 0.3),
        ("loopless", !is_tree && is_loopless, no_loops + 1.0),
        ("directed", !is_tree && is_directed, no_loops + density - 1.0),
        ("simple", !is_tree && (is_simple || is_directed), no_loops + density - 1.0),
        ("connected", !is_tree && all(Graph::is_connected), prior / 2.0 + 1.5 * graphs.len() as f64),
        ("acyclic", !is_tree && all(Graph::is_acyclic), if is_ordered { edges * 0.3 } else { 1.0 + density }),
    ];
    for (name, _, bits) in properties.into_iter().filter(|property| property.1) {
        evidence.claim(Property::Graph(counter, first, Term::of(size, first - 1), name), bits);
    }
}

/// The variable before `right` and the length of an earlier list, if each row's two values are a range of that list.
pub(super) fn range_ends(evidence: &Evidence<'_>, right: Var) -> Option<(Var, Var)> {
    let (variables, columns) = (evidence.variables, evidence.columns);
    let left = right.checked_sub(1)?;
    let position = &variables[right].position;
    let are_values = [left, right].iter().all(|end| variables[*end].kind == Kind::Integer && !variables[*end].is_count);
    let rows = position.loops.last().filter(|_| are_values && position.line.contains(&left))?;
    let is_listed = |size: &Var| {
        let is_own_count = rows.count.term().is_some_and(|count| count.variables().any(|var| var == *size));
        let counts = |earlier: &Variable| {
            earlier.position.loops.last().is_some_and(|list| list.count == Count::Stated(Term::of(*size, 0)))
        };
        let is_length = |claim: &Claim| matches!(claim.property, Property::Equal(text, term) if variables[text].is_text() && term == Term::of(*size, 0));
        !is_own_count && (variables[..left].iter().any(counts) || evidence.claims.iter().any(is_length))
    };
    let is_ordered =
        latest(&columns[right], &columns[left]).all(|(right, left)| (1..=right.value).contains(&left.value));
    let is_within =
        |size: &Var| latest(&columns[right], &columns[*size]).all(|(right, size)| right.value <= size.value);
    let size = position.visible.iter().copied().filter(is_listed).find(is_within)?;
    (is_ordered && columns[right].len() > 1).then_some((left, size))
}

/// Each example's graph, if `size` can be its number of vertices.
fn read(evidence: &Evidence<'_>, counter: Var, size: Var, first: i64) -> Option<Vec<Graph>> {
    let columns = evidence.columns;
    let [from, to] = [1, 2].map(|end| runs(&columns[counter + end], &columns[counter]));
    let starts: Vec<_> = from.iter().map(|run| run[0]).collect();
    let graph = |((from, to), (_, size)): ((&&[Cell], &&[Cell]), (_, Cell))| {
        let vertices = usize::try_from(size.value).ok()?;
        let vertex = |value: i64| usize::try_from(value.checked_sub(first)?).ok().filter(|&vertex| vertex < vertices);
        let edges = from.iter().zip(*to).map(|(from, to)| Some([vertex(from.value)?, vertex(to.value)?]));
        Some(Graph { vertices, edges: edges.collect::<Option<_>>()? })
    };
    let graphs: Vec<Graph> =
        from.iter().zip(&to).zip(latest(&starts, &columns[size])).map(graph).collect::<Option<_>>()?;
    let reaches_far = |graph: &&Graph| graph.edges.iter().flatten().any(|&vertex| 2 * (vertex + 1) > graph.vertices);
    (2 * graphs.iter().filter(reaches_far).count() > graphs.len()).then_some(graphs)
}

impl Graph {
    fn has_no_twins(&self, key: fn([usize; 2]) -> [usize; 2]) -> bool {
        let mut seen = FxHashSet::default();
        self.edges.iter().all(|&edge| seen.insert(key(edge)))
    }

    fn is_connected(&self) -> bool {
        if self.vertices > self.edges.len() + 1 {
            return false;
        }
        let mut leaders: Vec<usize> = (0..self.vertices).collect();
        let joins = |edge: &&[usize; 2]| {
            let [from, to] = edge.map(|mut vertex| {
                while leaders[vertex] != vertex {
                    leaders[vertex] = leaders[leaders[vertex]];
                    vertex = leaders[vertex];
                }
                vertex
            });
            leaders[from] = to;
            from != to
        };
        self.edges.iter().filter(joins).count() + 1 == self.vertices
    }

    /// Removes edges out of vertices that no edge enters, for as long as there are any.
    fn is_acyclic(&self) -> bool {
        let mut edges = self.edges.clone();
        edges.sort_unstable();
        let mut entering = FxHashMap::<usize, usize>::default();
        edges.iter().for_each(|edge| *entering.entry(edge[1]).or_default() += 1);
        let mut free: Vec<usize> =
            edges.iter().map(|edge| edge[0]).filter(|from| !entering.contains_key(from)).collect();
        free.dedup();
        while let Some(vertex) = free.pop() {
            let start = edges.partition_point(|edge| edge[0] < vertex);
            for &[_, to] in edges[start..].iter().take_while(|edge| edge[0] == vertex) {
                let left = entering.entry(to).or_default();
                *left -= 1;
                free.extend((*left == 0).then_some(to));
            }
        }
        entering.values().all(|&left| left == 0)
    }
}
