//! Repairs the ends of edges, so that a graph has its properties. It does not undo a directed cycle.

use super::Components;
use super::crowd::{Crowd, after};
use crate::format::spec::Properties;

/// A graph in the making, with vertices counted from 0.
pub(super) struct Edges {
    is: Properties,
    vertices: i64,
    edges_left: usize,
    components: Components,
    parts: usize,
    /// The first vertex that is not joined to vertex 0.
    apart: i64,
    /// In a rooted tree, which vertices can be no one's child any more, and the first and last that can.
    has_parent: Vec<bool>,
    orphans: [i64; 2],
    /// In a simple graph, the edges at each vertex, and the vertices that can take no more.
    crowd: Crowd,
    /// The end of the current edge that came first.
    other: Option<i64>,
}

impl Edges {
    pub fn new(is: Properties, vertices: usize, edges: usize) -> Self {
        let components = Components::new(if is.connected { vertices } else { 0 });
        let has_parent = (0..if is.rooted { vertices } else { 0 }).map(|vertex| vertex == 0).collect();
        let (parts, vertices, crowd) = (vertices, vertices as i64, Crowd::default());
        Self {
            is,
            vertices,
            edges_left: edges,
            components,
            parts,
            apart: 1,
            has_parent,
            orphans: [1, vertices - 1],
            crowd,
            other: None,
        }
    }

    /// The key for what may stand at this end, given the other end if that is known.
    fn key(&self, end: usize, other: Option<i64>) -> u64 {
        after(if self.is.directed || self.is.ordered { end as u64 } else { 0 }, other.unwrap_or(-1))
    }

    fn is_joined(&mut self, vertex: i64, other: i64) -> bool {
        self.components.leader(vertex as usize) == self.components.leader(other as usize)
    }

    /// The wish, or a vertex that can stand at this end in its place.
    pub fn repair(&mut self, end: usize, wish: i64) -> i64 {
        let (is, other, key, last) = (self.is, self.other, self.key(end, self.other), self.vertices - 1);
        let (low, high) = match (is.ordered, end) {
            (true, 0) => (0, other.unwrap_or(last) - 1),
            (true, _) => (other.unwrap_or(0) + 1, last),
            (false, _) => (0, last),
        };
        let must_join = is.connected && self.edges_left < self.parts;
        let fits = |this: &mut Self, vertex: i64| {
            (low..=high).contains(&vertex)
                && !this.crowd.has(key, vertex)
                && !(is.rooted && end == 1 && this.has_parent[vertex as usize])
                && match other {
                    Some(other) => {
                        (vertex != other || is.allows_loops()) && !(must_join && this.is_joined(vertex, other))
                    }
                    None if is.rooted && end == 0 => this.parts > 2 || this.is_joined(vertex, 0),
                    None => true,
                }
        };
        let wish = wish.min(high).max(low);
        if fits(self, wish) {
            return wish;
        }
        let nearby = [1, -1].map(|step| {
            let free = self.crowd.next_free(key, wish, step)?;
            if Some(free) == other { self.crowd.next_free(key, free + step, step) } else { Some(free) }
        });
        let others = nearby.into_iter().flatten().chain([self.apart, 0]).chain(self.orphans);
        others.into_iter().find(|&vertex| fits(self, vertex)).unwrap_or(wish)
    }

    /// Takes the vertex that stands at this end.
    pub fn take(&mut self, end: usize, vertex: i64) {
        let Some(other) = self.other.take() else {
            self.other = Some(vertex);
            return;
        };
        let ends = if end == 0 { [vertex, other] } else { [other, vertex] };
        self.edges_left -= 1;
        if self.is.connected {
            self.parts -= usize::from(self.components.join(vertex as usize, other as usize));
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
        for (end, &vertex) in ends.iter().enumerate().filter(|_| self.is.simple) {
            let partners = if self.is.ordered { [self.vertices - 1 - vertex, vertex][end] } else { self.vertices - 1 };
            if self.crowd.add(self.key(1 - end, Some(vertex)), ends[1 - end]) >= partners as u64 {
                self.crowd.add(self.key(end, None), vertex);
            }
        }
    }
}
