//! The classic graphs, on vertices numbered from 0 in their natural order, with weights that slow down shortest paths.

use crate::format::shapes::{Amount, Tree};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum GraphShape {
    /// No edges of its own.
    Random,
    Tree(Tree),
    /// Cycles of this length, each sharing a vertex with the next.
    Cycles(Amount),
    /// A grid of this width, with light edges across and random weights along.
    Grid(Amount),
    /// Layers of this width, each joined fully to the next.
    Layers(Amount),
    /// A chain in which each link offers this many routes of two edges.
    Diamonds(u64),
    /// A path with a shortcut past every other vertex.
    Triangles,
    /// Each vertex is joined to this many next ones, by edges that cost more than the steps that they skip.
    Band(Amount),
    /// Separate cliques of this size. A later vertex always offers a cheaper route.
    Cliques(Amount),
    /// A path whose every vertex offers a cheaper route to a hub, which has the other vertices as leaves.
    Hub,
}

/// An edge's weight. An exact one is counted from the least that the format allows.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Weight {
    Exact(u32),
    Random,
    Highest,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Edge {
    pub ends: [u32; 2],
    pub weight: Weight,
}

const LIGHT: Weight = Weight::Exact(0);

impl Edge {
    pub fn new(from: u64, to: u64, weight: Weight) -> Self {
        Self { ends: [from as u32, to as u32], weight }
    }
}

impl GraphShape {
    /// Its edges, of which none repeats or is a loop. Only one that closes a cycle leads to a lower vertex.
    pub fn edges(self, n: u64, key: u64) -> Box<dyn Iterator<Item = Edge>> {
        let exact = |weight: u64| Weight::Exact(weight.min(u32::MAX.into()) as u32);
        let step = |to: u64| Edge::new(to - 1, to, LIGHT);
        match self {
            Self::Random => Box::new(std::iter::empty()),
            Self::Tree(tree) => Box::new((1..n).map(move |to| Edge::new(tree.keyed_parent(to, n, key), to, LIGHT))),
            Self::Cycles(length) => {
                let steps = length.of(n).max(3) - 1;
                let back = move |to: u64| to.is_multiple_of(steps).then(|| Edge::new(to, to - steps, Weight::Highest));
                Box::new((1..n).flat_map(move |to| [Some(step(to)), back(to)]).flatten())
            }
            Self::Grid(width) => {
                let width = width.of(n);
                let along = move |to: u64| Some(Edge::new(to.checked_sub(width)?, to, Weight::Random));
                Box::new((1..n).flat_map(move |to| [(to % width > 0).then(|| step(to)), along(to)]).flatten())
            }
            Self::Layers(width) => {
                // The first and the last vertex are layers of their own.
                let width = width.of(n);
                let before = move |to: u64| match (to - 1) / width * width {
                    _ if to == n - 1 => to.saturating_sub(width)..to,
                    0 => 0..1,
                    start => start + 1 - width..start + 1,
                };
                Box::new((1..n).flat_map(move |to| before(to).map(move |from| Edge::new(from, to, LIGHT))))
            }
            Self::Diamonds(routes) => {
                let before = move |to: u64| match to % (routes + 1) {
                    _ if to > (n - 1) / (routes + 1) * (routes + 1) => to - 1..to,
                    0 => to - routes..to,
                    route => to - route..to - route + 1,
                };
                Box::new((1..n).flat_map(move |to| before(to).map(move |from| Edge::new(from, to, LIGHT))))
            }
            Self::Triangles => {
                // Each shortcut costs more than all the later ones together, which makes SPFA exponential.
                let loss = move |to: u64| exact(2 + (1 << ((n - to) / 2).min(31)));
                let shortcut = move |to: u64| to.is_multiple_of(2).then(|| Edge::new(to - 2, to, loss(to)));
                Box::new((1..n).flat_map(move |to| [shortcut(to), Some(step(to))]).flatten())
            }
            Self::Band(reach) => {
                let edge = move |skip: u64, to: u64| Edge::new(to - skip, to, exact(skip * skip - 1));
                Box::new((1..=reach.of(n)).flat_map(move |skip| (skip..n).map(move |to| edge(skip, to))))
            }
            Self::Cliques(size) => {
                let size = size.of(n);
                let weight =
                    move |from: u64, to: u64| if from + 1 == to { LIGHT } else { exact(2 * (size - from % size)) };
                let after = move |from: u64| (from + 1..n.min((from / size + 1) * size)).rev();
                Box::new((0..n).flat_map(move |from| after(from).map(move |to| Edge::new(from, to, weight(from, to)))))
            }
            Self::Hub => {
                let hub = n / 2;
                let spokes = (0..hub).map(move |from| Edge::new(from, hub, exact(2 * (hub - from))));
                Box::new(spokes.chain((1..hub).map(step)).chain((hub + 1..n).map(move |to| Edge::new(hub, to, LIGHT))))
            }
        }
    }

    /// About how many edges it has on `n` vertices.
    pub fn edge_estimate(self, n: u64) -> u64 {
        match self {
            Self::Random => 0,
            Self::Tree(_) => n.saturating_sub(1),
            Self::Cycles(length) => n + n / (length.of(n).max(3) - 1),
            Self::Grid(_) => 2 * n,
            Self::Layers(width) => n.saturating_sub(width.of(n)) * width.of(n) + n,
            Self::Diamonds(routes) => 2 * n * routes / (routes + 1),
            Self::Triangles | Self::Hub => 3 * n / 2,
            Self::Band(reach) => n * reach.of(n) - reach.of(n).pow(2) / 2,
            Self::Cliques(size) => n * (size.of(n) - 1) / 2,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Random => "a random graph",
            Self::Tree(tree) => tree.name(),
            Self::Cycles(Amount::ALL) => "a cycle",
            Self::Cycles(_) => "a chain of cycles",
            Self::Grid(Amount::Fixed(_)) => "a narrow grid",
            Self::Grid(_) => "a grid",
            Self::Layers(_) => "fully joined layers",
            Self::Diamonds(_) => "a chain of diamonds",
            Self::Triangles => "a chain of triangles",
            Self::Band(_) => "a path with shortcuts",
            Self::Cliques(Amount::ALL) => "a clique",
            Self::Cliques(_) => "separate cliques",
            Self::Hub => "a path joined all along to the centre of a star",
        }
    }
}
