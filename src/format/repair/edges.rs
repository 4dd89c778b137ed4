//! Repairs the ends of edges, so that a graph has its properties. It does not undo a directed cycle.

use super::used::{UsedValues, key_after};
use crate::format::graph::{Properties, UnionFind};

/// A graph whose edges are being chosen, with vertices counted from 0.
#[derive(Default)]
pub(super) struct EdgeRepair {
    is: Properties,
    vertices: i64,
    edges_left: usize,
    components: UnionFind,
    component_count: usize,
    /// The first vertex that is not joined to vertex 0.
    apart: i64,
    /// In a rooted tree, the vertices that cannot be a child any more, and the first and last that can.
    has_parent: Vec<bool>,
    orphans: [i64; 2],
    /// In a simple graph, the edges at each vertex, and the vertices that can take no more.
    used: UsedValues,
    /// The end of the current edge that came first.
    other: Option<i64>,
}

impl EdgeRepair {
    pub fn new(is: Properties, vertices: usize, edges: usize) -> Self {
        Self {
            is,
            vertices: vertices as i64,
            edges_left: edges,
            components: UnionFind::new(if is.connected { vertices } else { 0 }),
            component_count: vertices,
            apart: 1,
            has_parent: if is.rooted { (0..vertices).map(|vertex| vertex == 0).collect() } else { Vec::new() },
            orphans: [1, vertices as i64 - 1],
            ..Self::default()
        }
    }

    /// The key of the set of vertices that cannot stand at this end, given the other end if that is known.
    fn key(&self, end: usize, other: Option<i64>) -> u64 {
        key_after(if self.is.directed || self.is.ordered { end as u64 } else { 0 }, other.unwrap_or(-1))
    }

    fn is_joined(&mut self, vertex: i64, other: i64) -> bool {
        self.components.root(vertex as usize) == self.components.root(other as usize)
    }

    /// The preferred vertex if it can stand at this end, or else one that can.
    pub fn repair(&mut self, end: usize, preferred: i64) -> i64 {
        let Self { is, other, .. } = *self;
        let key = self.key(end, self.other);
        let last = self.vertices - 1;
        let (low, high) = match (is.ordered, end) {
            (true, 0) => (0, other.unwrap_or(last) - 1),
            (true, _) => (other.unwrap_or(0) + 1, last),
            (false, _) => (0, last),
        };
        let must_join = is.connected && self.edges_left < self.component_count;
        let fits = |this: &mut Self, vertex: i64| {
            let is_free = (low..=high).contains(&vertex) && !this.used.has(key, vertex);
            match other {
                _ if !is_free || (is.rooted && end == 1 && this.has_parent[vertex as usize]) => false,
                Some(other) => (vertex != other || is.allows_loops()) && !(must_join && this.is_joined(vertex, other)),
                // The last edge of a rooted tree has to start in the root's component.
                None => !is.rooted || end != 0 || this.component_count > 2 || this.is_joined(vertex, 0),
            }
        };
        let preferred = preferred.min(high).max(low);
        if fits(self, preferred) {
            return preferred;
        }
        let nearby = [1, -1].map(|step| {
            let free = self.used.next_free(key, preferred, step)?;
            if Some(free) == other { self.used.next_free(key, free + step, step) } else { Some(free) }
        });
        let others = nearby.into_iter().flatten().chain([self.apart, 0]).chain(self.orphans);
        others.into_iter().find(|&vertex| fits(self, vertex)).unwrap_or(preferred)
    }

    /// Records the vertex that was chosen for this end.
    pub fn take(&mut self, end: usize, vertex: i64) {
        let Some(other) = self.other.take() else {
            self.other = Some(vertex);
            return;
        };
        let ends = if end == 0 { [vertex, other] } else { [other, vertex] };
        self.edges_left -= 1;
        if self.is.connected {
            self.component_count -= usize::from(self.components.join(vertex as usize, other as usize));
            while self.apart < self.vertices && self.is_joined(self.apart, 0) {
                self.apart += 1;
            }
        }
        if self.is.rooted {
            self.has_parent[ends[1] as usize] = true;
            for (orphan, step) in self.orphans.iter_mut().zip([1, -1]) {
                while self.has_parent.get(*orphan as usize) == Some(&true) {
                    *orphan += step;
                }
            }
        }
        if !self.is.simple {
            return;
        }
        for (end, &vertex) in ends.iter().enumerate() {
            let partners = if self.is.ordered { [self.vertices - 1 - vertex, vertex][end] } else { self.vertices - 1 };
            if self.used.add(self.key(1 - end, Some(vertex)), ends[1 - end]) >= partners as u64 {
                self.used.add(self.key(end, None), vertex);
            }
        }
    }
}
