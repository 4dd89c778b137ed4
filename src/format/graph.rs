//! The properties that a tree or graph can have, and union-find to keep track of its components.

#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Properties {
    pub tree: bool,
    pub rooted: bool,
    pub simple: bool,
    pub loopless: bool,
    pub connected: bool,
    pub acyclic: bool,
    pub directed: bool,
    pub ordered: bool,
    pub reachable: bool,
}

impl Properties {
    pub fn allows_loops(self) -> bool {
        !(self.tree || self.simple || self.loopless || self.acyclic || self.ordered)
    }

    /// Whether `u v` and `v u` can both occur, as different edges.
    pub fn is_two_way(self) -> bool {
        self.directed && !self.acyclic && !self.ordered
    }

    /// How many different edges, other than loops, this many vertices have room for.
    pub fn pairs_among(self, vertices: u64) -> u64 {
        vertices * vertices.saturating_sub(1) / if self.is_two_way() { 1 } else { 2 }
    }

    /// A key that two edges share if one is a duplicate of the other.
    pub fn identity(self, [from, to]: [usize; 2]) -> [usize; 2] {
        if self.directed { [from, to] } else { [from.min(to), from.max(to)] }
    }
}

/// The connected components of a graph, as edges are added.
#[derive(Default)]
pub(super) struct UnionFind(Vec<u32>);

impl UnionFind {
    pub fn new(vertices: usize) -> Self {
        Self((0..vertices as u32).collect())
    }

    pub fn root(&mut self, mut vertex: usize) -> usize {
        while self.0[vertex] as usize != vertex {
            self.0[vertex] = self.0[self.0[vertex] as usize];
            vertex = self.0[vertex] as usize;
        }
        vertex
    }

    /// Puts the first vertex's component under the second's root. False if they were one already.
    pub fn join(&mut self, vertex: usize, other: usize) -> bool {
        let (vertex, other) = (self.root(vertex), self.root(other));
        self.0[vertex] = other as u32;
        vertex != other
    }
}
