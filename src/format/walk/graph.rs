//! Checks that edges form the tree or graph that the format asks for.

use rustc_hash::FxHashSet;

use super::{DeadEnd, State, Step};
use crate::format::spec::{Graph, Repeat};
use crate::text::count;

/// Which vertices are joined so far (union-find).
#[derive(Default)]
pub(in crate::format) struct Components(Vec<u32>);

impl Components {
    pub fn new(vertices: usize) -> Self {
        Self((0..vertices as u32).collect())
    }

    pub fn leader(&mut self, mut vertex: usize) -> usize {
        while self.0[vertex] as usize != vertex {
            self.0[vertex] = self.0[self.0[vertex] as usize];
            vertex = self.0[vertex] as usize;
        }
        vertex
    }

    /// Puts the first vertex's component under the second's leader; false if they were one already.
    pub fn join(&mut self, vertex: usize, other: usize) -> bool {
        let (vertex, other) = (self.leader(vertex), self.leader(other));
        self.0[vertex] = other as u32;
        vertex != other
    }
}

pub(super) struct Check<'s> {
    repeat: &'s Repeat,
    graph: &'s Graph,
    vertices: usize,
    components: Components,
    /// The edges of a simple graph, or the children of a rooted tree.
    seen: FxHashSet<[usize; 2]>,
    arcs: Vec<[usize; 2]>,
}

impl<'s> Check<'s> {
    /// Fails if no such graph has this many edges.
    pub fn new(state: &State<'_>, repeat: &'s Repeat, graph: &'s Graph, edges: usize) -> Step<Self> {
        let vertices = graph.vertices.value(&state.values).max(0) as usize;
        let (components, seen) = Default::default();
        let check = Self { repeat, graph, vertices, components, seen, arcs: Vec::new() };
        let pairs = vertices as u64 * vertices.saturating_sub(1) as u64 / if graph.is.two_way() { 1 } else { 2 };
        let problem = if graph.is.connected && edges + 1 < vertices {
            "too few to connect"
        } else if edges as u64 > pairs && (graph.is.simple || vertices <= usize::from(!graph.is.allows_loops())) {
            "too many for"
        } else {
            return Ok(check);
        };
        Err(check
            .stuck(state, format!("{} is {problem} this graph of {vertices} vertices", count(edges as u64, "edge"))))
    }

    pub fn prepared(mut self) -> Self {
        self.components = Components::new(if self.graph.is.connected { self.vertices } else { 0 });
        self
    }

    /// Takes the edge that was just walked.
    pub fn add(&mut self, state: &State<'_>) -> Step {
        let (labels, is) = (self.graph.ends.map(|end| state.values[end]), self.graph.is);
        let edge @ [from, to] = labels.map(|label| (label - self.graph.first_vertex) as usize);
        let joins = is.connected && self.components.join(from, to);
        if is.acyclic || is.reachable {
            self.arcs.push(edge);
        }
        let breach = if from == to && !is.allows_loops() {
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
        Err(self.stuck(state, format!("the edge {} {} {breach}", labels[0], labels[1])))
    }

    pub fn finish(mut self, state: &State<'_>) -> Step {
        let first = self.graph.first_vertex;
        if self.graph.is.connected
            && let Some(apart) = (1..self.vertices).find(|&vertex| self.components.join(vertex, 0))
        {
            let why =
                format!("no path joins vertices {first} and {}, but the graph must be connected", first + apart as i64);
            return Err(self.stuck(state, why));
        }
        self.arcs.sort_unstable();
        if let Some(apart) = self.graph.is.reachable.then(|| self.first_unreached()).flatten() {
            let why =
                format!("no path leads from vertex {first} to {}, but all must be reachable", first + apart as i64);
            return Err(self.stuck(state, why));
        }
        if self.graph.is.acyclic && self.has_cycle() {
            return Err(self.stuck(state, "the edges form a directed cycle, but the graph must be acyclic".to_owned()));
        }
        Ok(())
    }

    /// Where the arcs from a vertex lead, once they are sorted.
    fn heads(&self, vertex: usize) -> impl Iterator<Item = usize> {
        let first = self.arcs.partition_point(|arc| arc[0] < vertex);
        self.arcs[first..].iter().take_while(move |arc| arc[0] == vertex).map(|arc| arc[1])
    }

    fn first_unreached(&self) -> Option<usize> {
        let (mut seen, mut frontier) = (vec![false; self.vertices], vec![0]);
        while let Some(vertex) = frontier.pop() {
            if !std::mem::replace(seen.get_mut(vertex)?, true) {
                frontier.extend(self.heads(vertex));
            }
        }
        seen.iter().position(|&seen| !seen)
    }

    /// Removes arcs whose tail nothing enters; a cycle is what remains.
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

    fn stuck(&self, state: &State<'_>, why: String) -> Box<DeadEnd> {
        Box::new(DeadEnd { at: self.repeat.at, blame: state.spec.fields[self.graph.ends[0]].causes, why })
    }
}
