//! Checks that edges form the tree or graph that the format asks for.

use rustc_hash::FxHashSet;

use super::{DeadEnd, State, Step};
use crate::format::graph::UnionFind;
use crate::format::spec::{Graph, Repeat};
use crate::text::count;

pub(super) struct GraphCheck<'s> {
    repeat: &'s Repeat,
    graph: &'s Graph,
    vertices: usize,
    components: UnionFind,
    /// The edges of a simple graph, or the children of a rooted tree.
    seen: FxHashSet<[usize; 2]>,
    arcs: Vec<[usize; 2]>,
}

/// Fails if no such graph has this many edges.
pub(super) fn check_edge_count(state: &State<'_>, repeat: &Repeat, graph: &Graph, edges: usize) -> Step {
    let vertices = state.vertices(graph);
    let pairs = graph.is.pairs_among(vertices as u64);
    let too_few = graph.is.connected && edges + 1 < vertices;
    let too_many = edges as u64 > pairs && (graph.is.simple || vertices <= usize::from(!graph.is.allows_loops()));
    if !too_few && !too_many {
        return Ok(());
    }
    let problem = if too_few { "too few to connect" } else { "too many for" };
    let reason = format!("{} is {problem} this graph of {vertices} vertices", count(edges as u64, "edge"));
    Err(DeadEnd::new(repeat.at, state.spec.fields[graph.ends[0]].dependencies, reason))
}

impl<'s> GraphCheck<'s> {
    pub fn new(state: &State<'_>, repeat: &'s Repeat, graph: &'s Graph) -> Self {
        let vertices = state.vertices(graph);
        let components = UnionFind::new(if graph.is.connected { vertices } else { 0 });
        Self { repeat, graph, vertices, components, seen: FxHashSet::default(), arcs: Vec::new() }
    }

    /// Checks the edge that was just walked.
    pub fn add(&mut self, state: &State<'_>) -> Step {
        let labels = self.graph.ends.map(|end| state.values[end]);
        let is = self.graph.is;
        let edge @ [from, to] = labels.map(|label| (label - self.graph.first_vertex) as usize);
        let joins = is.connected && self.components.join(from, to);
        if is.acyclic || is.reachable {
            self.arcs.push(edge);
        }
        let violation = if from == to && !is.allows_loops() {
            "is a loop"
        } else if is.ordered && from > to {
            "must have its lower end first"
        } else if is.simple && !self.seen.insert(is.identity(edge)) {
            "repeats an earlier one, but the graph must be simple"
        } else if is.tree && !joins {
            "closes a cycle, but the edges must form a tree"
        } else if is.rooted && (to == 0 || !self.seen.insert([to, to])) {
            "must lead from a parent to its child, away from the first vertex"
        } else {
            return Ok(());
        };
        Err(self.dead_end(state, format!("the edge {} {} {violation}", labels[0], labels[1])))
    }

    /// Checks what needs all the edges.
    pub fn finish(mut self, state: &State<'_>) -> Step {
        let Graph { first_vertex: first, is, .. } = *self.graph;
        self.arcs.sort_unstable();
        let reason = if is.connected
            && let Some(apart) = (1..self.vertices).find(|&vertex| self.components.join(vertex, 0))
        {
            format!("no path joins vertices {first} and {}, but the graph must be connected", first + apart as i64)
        } else if is.reachable
            && let Some(apart) = self.first_unreached()
        {
            format!("no path leads from vertex {first} to {}, but all must be reachable", first + apart as i64)
        } else if is.acyclic && self.has_cycle() {
            "the edges form a directed cycle, but the graph must be acyclic".to_owned()
        } else {
            return Ok(());
        };
        Err(self.dead_end(state, reason))
    }

    /// Where the arcs from a vertex lead, once they are sorted.
    fn heads(&self, vertex: usize) -> impl Iterator<Item = usize> {
        let first = self.arcs.partition_point(|arc| arc[0] < vertex);
        self.arcs[first..].iter().take_while(move |arc| arc[0] == vertex).map(|arc| arc[1])
    }

    fn first_unreached(&self) -> Option<usize> {
        let mut seen = vec![false; self.vertices];
        let mut frontier = vec![0];
        while let Some(vertex) = frontier.pop() {
            if !std::mem::replace(seen.get_mut(vertex)?, true) {
                frontier.extend(self.heads(vertex));
            }
        }
        seen.iter().position(|&seen| !seen)
    }

    /// Kahn's algorithm: removes arcs whose tail nothing enters. Any that remain form a cycle.
    fn has_cycle(&self) -> bool {
        let mut entering = vec![0_u32; self.vertices];
        for [_, to] in &self.arcs {
            entering[*to] += 1;
        }
        let mut free: Vec<usize> = self.arcs.iter().map(|arc| arc[0]).filter(|&from| entering[from] == 0).collect();
        free.dedup();
        let mut removed = 0;
        while let Some(vertex) = free.pop() {
            for to in self.heads(vertex) {
                removed += 1;
                entering[to] -= 1;
                if entering[to] == 0 {
                    free.push(to);
                }
            }
        }
        removed < self.arcs.len()
    }

    fn dead_end(&self, state: &State<'_>, reason: String) -> Box<DeadEnd> {
        DeadEnd::new(self.repeat.at, state.spec.fields[self.graph.ends[0]].dependencies, reason)
    }
}
