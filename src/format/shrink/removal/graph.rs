//! Removes vertices and edges so that a graph keeps its properties.

use super::{Removal, RemovalMode};
use crate::format::graph::UnionFind;
use crate::format::spec::Graph;

impl Removal<'_> {
    /// The cells of the ends of each edge, and the number of vertices.
    fn edges(&self, index: usize, graph: &Graph) -> (Vec<[usize; 2]>, usize) {
        let list = &self.tape.lists[index];
        let cells = &self.tape.cells;
        let ends = |row| graph.ends.map(|end| list.cells(row).find(|&cell| cells[cell].field == end).unwrap_or(0));
        let edges: Vec<[usize; 2]> = (0..list.len()).map(ends).collect();
        let vertices = edges.first().map_or(0, |edge| (cells[edge[0]].high - graph.first_vertex + 1) as usize);
        (edges, vertices)
    }

    /// Of the edges that were to go, keeps those without which the graph would fall apart.
    pub(super) fn keep_bridges(&mut self, index: usize, graph: &Graph) {
        let (edges, vertices) = self.edges(index, graph);
        let mut components = UnionFind::new(vertices);
        let mut lost = vec![false; edges.len()];
        let (going, staying): (Vec<_>, Vec<_>) =
            (0..edges.len()).partition(|&row| self.removed.contains(&(row as i64)));
        for row in staying.into_iter().chain(going) {
            let [from, to] = edges[row].map(|cell| (self.tape.cells[cell].value - graph.first_vertex) as usize);
            lost[row] = !components.join(from, to) && self.removed.contains(&(row as i64));
        }
        self.edit.values[self.axis] = self.extent - lost.iter().filter(|&&lost| lost).count() as i64;
        self.drop_rows(index, lost);
    }

    /// Merges each removed vertex into a neighbour, which keeps a graph connected and a tree a tree.
    pub(super) fn contract(&mut self, index: usize, graph: &Graph) {
        let (edges, vertices) = self.edges(index, graph);
        let vertex = |cell: usize| (self.tape.cells[cell].value - graph.first_vertex) as usize;
        let is_removed = |vertex: usize| self.removed.contains(&(vertex as i64));

        let mut merged = UnionFind::new(vertices);
        let mut lost = vec![false; edges.len()];
        let merges = if self.mode == RemovalMode::Cascade { 0 } else { edges.len() };
        for step in 0..merges {
            let row = if self.mode == RemovalMode::Bypass { edges.len() - 1 - step } else { step };
            let [from, to] = edges[row].map(|cell| merged.root(vertex(cell)));
            // In a rooted tree a child merges into its parent, so that edges keep their direction.
            let from_may_go = is_removed(from) && (!graph.is.rooted || from == 0);
            lost[row] = (is_removed(to) && merged.join(to, from)) || (from_may_go && merged.join(from, to));
        }
        let roots = (0..vertices).map(|vertex| merged.root(vertex));
        let survivors: Vec<_> = roots.map(|survivor| (!is_removed(survivor)).then_some(survivor as i64)).collect();

        let mut seen = rustc_hash::FxHashSet::default();
        for (row, edge) in edges.iter().enumerate() {
            let [Some(from), Some(to)] = edge.map(|cell| survivors[vertex(cell)].map(|survivor| self.moved(survivor)))
            else {
                lost[row] = true;
                continue;
            };
            let labels = if graph.is.ordered { [from.min(to), from.max(to)] } else { [from, to] };
            lost[row] = lost[row]
                || (from == to && vertex(edge[0]) != vertex(edge[1]))
                || (graph.is.simple && !seen.insert(graph.is.identity(labels.map(|label| label as usize))));
            for (cell, label) in edge.iter().zip(labels) {
                self.edit.values[*cell] = label + graph.first_vertex;
            }
        }
        self.survivors = survivors;
        self.drop_rows(index, lost);
    }
}
