//! Adapts the shape of a tree or graph to the format: its number of edges, its properties, and its labels.

use rustc_hash::FxHashSet;

use super::shapes::{Edge, GraphShape, Weight};
use crate::Rng;
use crate::format::graph::{Properties, UnionFind};
use crate::format::shapes::Tree;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct GraphRecipe {
    pub shape: GraphShape,
    pub labels: Arrangement,
    /// The order of the lines.
    pub lines: Arrangement,
    /// Which end of an edge comes first.
    pub ends: Arrangement,
    /// Whether edges beyond the shape's own repeat them, where they may. Otherwise they are random.
    pub repeats: bool,
    pub key: u64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Arrangement {
    Natural,
    Reversed,
    /// The first and the last stay, so that a source and a sink are still far apart.
    ShuffledInside,
    Shuffled,
}

impl Arrangement {
    fn apply<T>(self, items: &mut [T], rng: &mut Rng) {
        match (self, items) {
            (Self::Reversed, items) => items.reverse(),
            (Self::ShuffledInside, [_, items @ .., _]) | (Self::Shuffled, items) => rng.shuffle(items),
            _ => {}
        }
    }
}

impl GraphRecipe {
    pub const fn of(shape: GraphShape) -> Self {
        let natural = Arrangement::Natural;
        Self { shape, labels: natural, lines: natural, ends: natural, repeats: false, key: 0 }
    }

    /// The shape, or a tree in its place where the graph must be one or needs one to be connected.
    pub fn shape_for(&self, is: Properties) -> GraphShape {
        match self.shape {
            GraphShape::Random if is.connected => GraphShape::Tree(Tree::Random),
            shape @ GraphShape::Tree(_) => shape,
            _ if is.tree => GraphShape::Tree(Tree::PATH),
            shape => shape,
        }
    }

    /// `count` edges with labels from 0. Such a graph must exist.
    pub fn edges(&self, is: Properties, vertices: u64, count: usize, rng: &mut Rng) -> Vec<Edge> {
        let key = self.key ^ rng.next_u64();
        let mut edges: Vec<Edge> = self.shape_for(is).edges(vertices, key).take(count).collect();
        if is.connected && !is.tree {
            connect(&mut edges, vertices, count);
        }
        pad(&mut edges, is, vertices, count, self.repeats, rng);
        let mut labels: Vec<u32> = (0..vertices as u32).collect();
        // A root keeps the first label, and with ordered ends each parent has a lower one than its child.
        let kept = if is.rooted && is.ordered { labels.len() } else { usize::from(is.rooted).min(labels.len()) };
        self.labels.apply(&mut labels[kept..], rng);
        for Edge { ends, .. } in &mut edges {
            if is.acyclic {
                ends.sort_unstable();
            }
            let turns = match self.ends {
                _ if is.rooted => false,
                Arrangement::Reversed => true,
                Arrangement::Shuffled => !is.acyclic && !is.directed && rng.one_in(2),
                _ => false,
            };
            ends.rotate_left(turns.into());
            *ends = ends.map(|vertex| labels.get(vertex as usize).copied().unwrap_or(0));
            if is.ordered {
                ends.sort_unstable();
            }
        }
        self.lines.apply(&mut edges, rng);
        edges
    }
}

/// Joins the components, dropping the last edges that close cycles to make room.
fn connect(edges: &mut Vec<Edge>, vertices: u64, count: usize) {
    let mut components = UnionFind::new(vertices as usize);
    let mut spare = (count + 1).saturating_sub(vertices as usize);
    edges.retain(|&Edge { ends: [from, to], .. }| {
        components.join(from as usize, to as usize) || spare.checked_sub(1).map(|left| spare = left).is_some()
    });
    let apart = (1..vertices).filter(|&to| components.join(to as usize, to as usize - 1));
    edges.extend(apart.map(|to| Edge::new(to - 1, to, Weight::Exact(0))));
}

/// Adds edges up to `count`. They are heavy, so that they leave the shape's shortest paths alone.
fn pad(edges: &mut Vec<Edge>, is: Properties, vertices: u64, count: usize, repeats: bool, rng: &mut Rng) {
    let own = edges.len();
    let weight = if edges.is_empty() { Weight::Random } else { Weight::Highest };
    if own >= count {
        return;
    }
    if vertices < 2 {
        return edges.resize(count, Edge::new(0, 0, weight));
    }
    if repeats && !is.simple && own > 0 {
        return (own..count).for_each(|index| edges.push(edges[index - own]));
    }
    let identity = |&Edge { ends: [from, to], .. }: &Edge| {
        if is.is_two_way() { [from, to] } else { [from.min(to), from.max(to)] }
    };
    let mut seen: FxHashSet<_> = if is.simple { edges.iter().map(identity).collect() } else { FxHashSet::default() };
    let random = (0..3 * count).map(|_| (rng.below(vertices), 1 + rng.below(vertices - 1)));
    // Chance finds the last free pairs of a dense graph too slowly.
    let all = (1..vertices).flat_map(|skip| (0..vertices).map(move |from| (from, skip)));
    let candidates = random.chain(all).map(|(from, skip)| Edge::new(from, (from + skip) % vertices, weight));
    edges.extend(candidates.filter(|edge| !is.simple || seen.insert(identity(edge))).take(count - own));
}
