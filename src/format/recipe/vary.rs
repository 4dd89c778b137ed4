//! Random recipes, and the mutation and crossover with which a search tunes them. In each `match` on a random number,
//! the width of an arm is its weight; the shapes that are slow for more programs have more.

use super::Recipe;
use super::classic::{GRAPHS, TREES, aspects};
use super::flood::HashTable;
use super::graph::{Arrangement, GraphRecipe};
use super::numbers::Family;
use super::palette::{Anchor, Palette};
use super::roles::{Role, roles};
use super::sequence::{Defect, Layout, Order, Sequence};
use super::shapes::GraphShape;
use super::sizes::Scale;
use crate::Rng;
use crate::format::Format;
use crate::format::shapes::{Amount, Tree};
use crate::format::spec::{FieldId, Kind, Shape};

impl<'f> Recipe<'f> {
    /// Any recipe. `constants` are numbers from the programs' sources.
    pub fn random(format: &'f Format, constants: &[i64], rng: &mut Rng) -> Self {
        let mut recipe = Self::plain(format);
        let aspects = aspects(&format.spec, constants);
        let mut changes: Vec<_> = aspects.iter().map(|aspect| &aspect[rng.index(aspect.len())]).collect();
        rng.shuffle(&mut changes);
        // Two thirds of the aspects change, so that some stay random.
        for change in &changes[changes.len() / 3..] {
            recipe.parameters.apply(&format.spec, change);
        }
        let key = rng.next_u64();
        recipe.parameters.sequences.iter_mut().for_each(|sequence| sequence.key ^= key);
        recipe.parameters.networks.iter_mut().for_each(|network| network.key = rng.next_u64());
        recipe.parameters.equal_counts = rng.one_in(2);
        (0..rng.below(4)).fold(recipe, |recipe, _| recipe.mutate(constants, rng))
    }

    /// The recipe with one of its aspects, such as its graph or its queries, in a classic shape.
    pub fn vary(&self, constants: &[i64], rng: &mut Rng) -> Self {
        let aspects = aspects(&self.format.spec, constants);
        if aspects.is_empty() {
            return self.clone();
        }
        let aspect = &aspects[rng.index(aspects.len())];
        // The lower of two draws favours the likelier shapes.
        self.with(&aspect[rng.index(aspect.len()).min(rng.index(aspect.len()))])
    }

    /// The recipe with one parameter changed.
    pub fn mutate(&self, constants: &[i64], rng: &mut Rng) -> Self {
        let spec = &self.format.spec;
        let mut mutant = self.clone();
        let roles = roles(spec);
        let is_open =
            |&field: &FieldId| roles[field] != Role::Fixed || matches!(spec.fields[field].kind, Kind::Vertex(_));
        let fields: Vec<_> = (0..roles.len()).filter(is_open).collect();
        if fields.is_empty() {
            return mutant;
        }
        let id = rng.pick(&fields);
        let parameters = &mut mutant.parameters;
        let field = &spec.fields[id];
        let range = spec.ranges[id];
        let mut chooser = Chooser { constants, span: (range.high - range.low).min(1 << 62) as u64 + 1, rng };
        let others: Vec<_> = fields.iter().copied().filter(|&other| other != id && roles[other] == roles[id]).collect();
        match (roles[id], field.path.last()) {
            (Role::Fixed, Some(&repeat)) => {
                let is_tree = matches!(&spec.repeats[repeat].shape, Shape::Edges(graph) if graph.is.tree);
                chooser.vary_network(&mut parameters.networks[repeat], is_tree);
            }
            (Role::Count, _) if !field.rules.is_empty() && chooser.rng.one_in(4) => parameters.greedy ^= true,
            (Role::Count, _) => parameters.scales[id] = chooser.scale(),
            _ if !others.is_empty() && chooser.rng.one_in(4) => {
                parameters.sequences[id] = parameters.sequences[chooser.rng.pick(&others)];
                match chooser.rng.below(3) {
                    0 => parameters.sequences[id].defect = chooser.defect(),
                    1 => parameters.sequences[id].flipped ^= true,
                    _ => {}
                }
            }
            (role, _) => chooser.vary_sequence(&mut parameters.sequences[id], role, field.path.len() > 1),
        }
        mutant
    }

    /// A recipe that has each variable and graph from this one or the other.
    pub fn cross(&self, other: &Self, rng: &mut Rng) -> Self {
        fn blend<T: Copy>(own: &mut [T], other: &[T], rng: &mut Rng) {
            for (own, other) in own.iter_mut().zip(other) {
                *own = if rng.one_in(2) { *other } else { *own };
            }
        }
        let mut child = self.clone();
        blend(&mut child.parameters.scales, &other.parameters.scales, rng);
        blend(&mut child.parameters.sequences, &other.parameters.sequences, rng);
        blend(&mut child.parameters.networks, &other.parameters.networks, rng);
        child
    }
}

/// Draws the parameters of one variable.
struct Chooser<'a> {
    constants: &'a [i64],
    /// How many values the variable can have.
    span: u64,
    rng: &'a mut Rng,
}

impl Chooser<'_> {
    /// A constant of the source or one of its neighbours, or else a small number.
    fn number(&mut self) -> i64 {
        if self.constants.is_empty() || self.rng.one_in(2) {
            return self.rng.pick(&[1, 2, 2, 3, 3, 4, 5, 7, 10, 16, 26, 32, 64, 100]);
        }
        self.rng.pick(self.constants).saturating_add(self.rng.pick(&[0, 0, 1, -1]))
    }

    fn amount(&mut self) -> Amount {
        match self.rng.below(8) {
            0..=3 => Amount::Fixed(self.number().unsigned_abs()),
            4 | 5 => Amount::Root,
            6 => Amount::HALF,
            _ => Amount::Share(1 + self.rng.below(16)),
        }
    }

    fn scale(&mut self) -> Scale {
        match self.rng.below(10) {
            0 | 1 => Scale::Fit,
            2 | 3 => Scale::Part(Amount::ALL),
            4..=6 => Scale::Part(self.amount()),
            7 => Scale::NearPower(self.rng.between(-1, 1)),
            8 => Scale::Rising,
            _ => Scale::Random(self.rng.next_u64()),
        }
    }

    fn defect(&mut self) -> Defect {
        use Defect::*;
        let sparse = Sparse(self.rng.pick(&[3, 5, 10, 50, 1000]));
        self.rng.pick(&[None, None, First, Middle, Last, Last, Somewhere, sparse, sparse, Tail])
    }

    fn order(&mut self) -> Order {
        use Order::*;
        let amount = self.amount();
        let plain =
            [Equal, Random, Shuffled, Ascending, Rotated(amount), Sawtooth(amount), Periodic(amount), OrganPipe];
        let rare = [Zigzag, InsideOut, MedianKiller, Palindrome, Ruler, Stairs, ThueMorse, FibonacciWord];
        let orders = if self.rng.one_in(3) { rare } else { plain };
        self.rng.pick(&orders)
    }

    fn palette(&mut self, role: Role) -> Palette {
        use Family::*;
        let is_number = !matches!(role, Role::Letter | Role::Choice);
        match self.rng.below(if is_number { 15 } else { 7 }) {
            _ if role == Role::Weight && self.rng.one_in(3) => Palette::Weights,
            _ if role == Role::Parent && !self.rng.one_in(3) => Palette::Parents(self.tree()),
            0 => Palette::Spread,
            1 => Palette::Scattered,
            2 | 3 => Palette::From(Anchor::Low(self.rng.pick(&[0, 0, 1, 2]))),
            4 => Palette::From(Anchor::High),
            5 | 6 => Palette::From(Anchor::Part(self.amount())),
            7 => Palette::From(Anchor::Near(self.rng.between(-1, 1))),
            8 => Palette::From(Anchor::Near(self.number())),
            9 => Palette::Multiples(self.number().saturating_abs().max(2)),
            10 if role == Role::Parameter => Palette::Multiples(1 << self.rng.below(32)),
            10 => self.rng.pick(&HashTable::ALL.map(Palette::Flood)),
            14 => self.rng.pick(&[Palette::Parabola, Palette::Wave(0), Palette::Wave(1)]),
            11 if role == Role::Position => Palette::Parents(self.tree()),
            _ => {
                let powers = Powers(self.rng.pick(&[2, 2, 3, 10]), self.rng.between(-1, 1));
                let families = [Primes, PrimeSquares, Semiprimes, powers, powers, Fibonacci, Divisors];
                Palette::Special(self.rng.pick(&families))
            }
        }
    }

    fn vary_sequence(&mut self, sequence: &mut Sequence, role: Role, is_in_rows: bool) {
        use Layout::*;
        match self.rng.below(12) {
            _ if role == Role::Parameter && !self.rng.one_in(4) => sequence.palette = self.palette(role),
            0..=2 => sequence.order = self.order(),
            3..=5 => sequence.palette = self.palette(role),
            6 => sequence.flipped ^= true,
            7 | 8 => {
                let amount = self.amount();
                let all_but_one = Amount::Fixed(self.span - 1);
                sequence.kinds = self.rng.pick(&[None, Some(amount), Some(amount), Some(all_but_one)]);
            }
            9 => sequence.defect = self.defect(),
            10 if is_in_rows => {
                sequence.layout = self.rng.pick(&[Rows, Copies, Flat, Snake, Spiral, Diagonals, Columns, Corridor]);
            }
            _ => sequence.key = self.rng.next_u64(),
        }
    }

    fn tree(&mut self) -> Tree {
        let amount = self.amount();
        let classic = self.rng.pick(TREES);
        let shapes = [Tree::Deep, Tree::Full, Tree::Broom, Tree::Comb, Tree::Spider];
        if self.rng.one_in(2) { classic } else { self.rng.pick(&shapes)(amount) }
    }

    fn vary_network(&mut self, network: &mut GraphRecipe, is_tree: bool) {
        use Arrangement::*;
        use GraphShape::{Band, Cliques, Cycles, Diamonds, Grid, Layers};
        let amount = self.amount();
        let arrangement = self.rng.pick(&[Natural, Reversed, ShuffledInside, Shuffled]);
        match self.rng.below(10) {
            0..=3 if is_tree => network.shape = GraphShape::Tree(self.tree()),
            0 => network.shape = GraphShape::Tree(self.tree()),
            1 => network.shape = self.rng.pick(GRAPHS),
            2 | 3 => {
                network.shape = match network.shape {
                    Grid(_) => Grid(amount),
                    Diamonds(_) => Diamonds(2 + self.rng.below(3)),
                    _ => self.rng.pick(&[Cycles, Grid, Layers, Band, Cliques])(amount),
                }
            }
            4 | 5 => network.labels = arrangement,
            6 | 7 => network.lines = arrangement,
            8 => network.ends = arrangement,
            _ => {
                network.repeats = self.rng.one_in(2);
                network.key = self.rng.next_u64();
            }
        }
    }
}
