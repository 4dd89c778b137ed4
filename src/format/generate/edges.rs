//! Makes the edges of trees and graphs one at a time, in constant memory.
//!
//! Vertices are numbered from 0 so that a parent comes before its child, and get their labels last.

use crate::Rng;
use crate::format::expr::first_where;
use crate::format::graph::Properties;
use crate::format::shapes::Amount::Fixed;
use crate::format::shapes::Tree;
use crate::format::shuffle::{Shuffle, mix};

#[derive(Debug, Clone)]
pub(super) struct EdgeGenerator {
    is: Properties,
    vertices: u64,
    tree: Tree,
    key: u64,
    /// Of four tree edges, how many have the child first.
    flips: u64,
    /// The vertices from 1 to this have an edge to their parent.
    children: u64,
    child_order: Shuffle,
    children_left: u64,
    others_left: u64,
    /// The edges that are not in the tree lie among this many vertices. Few make a dense part.
    core: u64,
    /// The order of the pairs in the core, and the next one to take, where none may repeat.
    pairs: Option<(Shuffle, u64)>,
    labels: Shuffle,
    /// Whether vertex 0 keeps the first label, or else gets the last.
    root_first: bool,
    reversed: bool,
    latest: [u64; 2],
}

impl EdgeGenerator {
    /// Such a graph must exist.
    pub fn new(is: Properties, vertices: u64, edges: u64, varied: bool, rng: &mut Rng) -> Self {
        let half = Fixed(vertices.div_ceil(2));
        let tree = match if varied { rng.below(12) } else { 0 } {
            0..=3 => Tree::Random,
            4 | 5 => Tree::PATH,
            6 => Tree::Deep(Fixed(rng.pick(&[2, 3, 10]))),
            7 | 8 => Tree::STAR,
            9 => Tree::Full(Fixed(rng.pick(&[2, 2, 3]))),
            10 => rng.pick(&[Tree::Comb(half), Tree::Broom(half)]),
            _ => Tree::Spider(Fixed(rng.pick(&[2, 3, 5]))),
        };
        let children =
            if is.connected || (varied && rng.one_in(3)) { edges.min(vertices.saturating_sub(1)) } else { 0 };
        let pairs_among = |core: u64| is.pairs_among(core);
        let densest = first_where(2, vertices.max(2) as i64, |core| pairs_among(core as u64) >= edges) as u64;
        let core = if varied && rng.one_in(5) { densest.min(vertices) } else { vertices };
        let no_repeats = is.simple || (pairs_among(core) >= edges && rng.one_in(3));
        let maybe_shuffled =
            |count, rng: &mut Rng| if varied && rng.one_in(4) { Shuffle::Identity } else { Shuffle::new(count, rng) };
        let has_root = is.rooted || is.reachable;
        let root_first = has_root || (varied && rng.one_in(2));
        let labelled = vertices.saturating_sub(root_first.into());
        // With ordered ends, a parent must also have the lower label.
        let keeps_order = has_root && is.ordered;
        Self {
            is,
            vertices,
            tree,
            key: rng.next_u64(),
            flips: if has_root || is.acyclic { 0 } else { rng.pick(&[0, 2, 2, 2, 4]) },
            children,
            child_order: maybe_shuffled(children, rng),
            children_left: children,
            others_left: edges - children,
            core,
            pairs: no_repeats.then(|| (Shuffle::new(pairs_among(core), rng), 0)),
            labels: if keeps_order { Shuffle::Identity } else { maybe_shuffled(labelled, rng) },
            root_first,
            reversed: !root_first && rng.one_in(2),
            latest: [0, 1.min(vertices.saturating_sub(1))],
        }
    }

    /// The labels of the next edge, counted from 0.
    #[inline]
    pub fn next(&mut self, rng: &mut Rng) -> [u64; 2] {
        let is_tree_edge = self.others_left == 0
            || (self.children_left > 0 && rng.below(self.children_left + self.others_left) < self.children_left);
        self.latest = if is_tree_edge {
            self.children_left -= 1;
            self.tree_edge(1 + self.child_order.at(self.children - 1 - self.children_left))
        } else {
            self.others_left -= 1;
            self.unused_pair(rng).unwrap_or_else(|| self.any_pair(rng))
        };
        let [from, to] = self.latest.map(|vertex| self.label(vertex));
        if self.is.ordered { [from.min(to), from.max(to)] } else { [from, to] }
    }

    #[inline]
    fn label(&self, vertex: u64) -> u64 {
        match (self.root_first, self.reversed) {
            (true, _) => vertex.checked_sub(1).map_or(0, |others| 1 + self.labels.at(others)),
            (false, true) => self.vertices - 1 - self.labels.at(vertex),
            (false, false) => self.labels.at(vertex),
        }
    }

    #[inline]
    fn tree_edge(&self, child: u64) -> [u64; 2] {
        let chance = mix(self.key, child);
        let parent = self.tree.parent(child, self.vertices, chance);
        if (chance >> 20) % 4 < self.flips { [child, parent] } else { [parent, child] }
    }

    /// The next pair in the shuffled order that is not an edge of the tree, if edges must not repeat.
    fn unused_pair(&mut self, rng: &mut Rng) -> Option<[u64; 2]> {
        loop {
            let (order, next) = self.pairs.as_mut()?;
            let number = order.at(*next);
            *next += 1;
            let (pair, backward) = if self.is.is_two_way() { (number / 2, number % 2 == 1) } else { (number, false) };
            let high = (8 * pair + 1).isqrt().div_ceil(2);
            let low = pair - high * (high - 1) / 2;
            let edge = if backward { [high, low] } else { [low, high] };
            let is_used = high <= self.children && {
                let tree_edge = self.tree_edge(high);
                if self.is.is_two_way() { tree_edge == edge } else { tree_edge.contains(&low) }
            };
            if !is_used {
                let may_turn = !self.is.is_two_way() && !self.is.acyclic;
                return Some(if may_turn && rng.one_in(2) { [high, low] } else { edge });
            }
        }
    }

    /// Repeated edges and loops often expose bugs, so they come more often than by chance.
    fn any_pair(&self, rng: &mut Rng) -> [u64; 2] {
        let from = rng.below(self.core);
        let [from, to] = match rng.below(16) {
            0 => self.latest,
            1 => [self.latest[1], self.latest[0]],
            _ if self.core == 1 => [0, 0],
            2 if self.is.allows_loops() => [from, from],
            _ => [from, (from + 1 + rng.below(self.core - 1)) % self.core],
        };
        if self.is.acyclic { [from.min(to), from.max(to)] } else { [from, to] }
    }
}
