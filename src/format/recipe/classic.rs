//! The classic worst cases that problem setters know, as recipes. In every table the likeliest to be slow come first.

use super::flood::HashTable::{Libstdcxx, LibstdcxxReserved, PythonDict, PythonSet};
use super::graph::{Arrangement, GraphRecipe};
use super::numbers::Family;
use super::palette::Anchor::{self, High, Low, Near, Part};
use super::palette::Palette::{self, Flood, From, Multiples, Parents, Scattered, Special, Spread};
use super::roles::{Role, is_start, roles};
use super::sequence::Order::{self, Ascending, Equal, Random, Sawtooth, Shuffled};
use super::sequence::{Defect, Layout, Sequence};
use super::shapes::GraphShape::{self, Band, Cliques, Cycles, Diamonds, Grid, Hub, Layers, Triangles};
use super::sizes::Scale;
use super::{Parameters, Recipe};
use crate::format::Format;
use crate::format::shapes::Amount::{self, Fixed, Root};
use crate::format::shapes::Tree;
use crate::format::spec::{FieldId, RepeatId, RuleKind, Shape, Spec};

/// A change to one aspect of a recipe, such as its values, its queries or its graph.
#[derive(Debug, Clone)]
pub(super) enum Change {
    Sequences(Vec<(FieldId, Sequence)>),
    /// The scales of some counts, the others fitting them, and whether the first test is greedy.
    Scales(Vec<(FieldId, Scale)>, bool),
    Graph(RepeatId, GraphRecipe),
    Both(Box<[Change; 2]>),
}

const fn of(order: Order, palette: Palette) -> Sequence {
    Sequence::of(order, palette)
}

const fn equal(anchor: Anchor) -> Sequence {
    of(Equal, From(anchor))
}

const LOW: Palette = From(Low(0));
const TWO: Amount = Fixed(2);

#[rustfmt::skip]
const VALUES: &[Sequence] = &[
    equal(High), of(Ascending, Spread), of(Ascending, Spread).flip(), equal(Near(1)), of(Order::OrganPipe, Spread),
    of(Random, Flood(Libstdcxx)), of(Random, Flood(PythonDict)), of(Random, Flood(PythonSet)),
    of(Shuffled, From(Near(1))), of(Random, Spread).with_kinds(TWO), of(Random, Special(Family::Primes)),
    of(Ascending, From(Near(1))), of(Ascending, From(Near(1))).flip(), equal(Low(0)), of(Order::Zigzag, Spread),
    of(Equal, Special(Family::Divisors)), of(Random, From(Near(1))).with_kinds(Root), of(Shuffled, From(High)),
    of(Sawtooth(TWO), Spread), of(Order::OrganPipe, Spread).flip(), of(Order::MedianKiller, Spread),
    of(Order::InsideOut, Spread), equal(Near(1)).with_defect(Defect::Last), equal(High).with_defect(Defect::Last),
    equal(Near(1)).with_defect(Defect::First), of(Random, From(Near(1))).with_kinds(TWO), equal(Near(0)),
    of(Equal, Special(Family::Primes)), of(Shuffled, Multiples(1 << 16)), of(Random, Special(Family::Powers(2, 0))),
    of(Sawtooth(Root), Spread), of(Order::Rotated(Fixed(1)), Spread), of(Sawtooth(Amount::HALF), Spread),
    of(Order::Palindrome, Scattered), of(Random, Special(Family::Divisors)), of(Order::Ruler, From(Near(1))),
    of(Equal, Special(Family::Powers(2, -1))), of(Random, Special(Family::Semiprimes)), equal(Near(2)),
    of(Random, Flood(LibstdcxxReserved)), of(Ascending, Special(Family::Fibonacci)), Sequence::RANDOM,
];

#[rustfmt::skip]
const LETTERS: &[Sequence] = &[
    equal(Low(0)), equal(Low(0)).with_defect(Defect::Last), of(Random, LOW).with_kinds(TWO), equal(High),
    of(Sawtooth(TWO), LOW), of(Ascending, LOW).with_kinds(TWO), equal(Low(0)).with_defect(Defect::Middle),
    equal(Low(0)).with_defect(Defect::First), of(Ascending, LOW).with_kinds(TWO).flip(), equal(Low(1)),
    of(Order::FibonacciWord, LOW), of(Order::Ruler, LOW), equal(Low(0)).with_defect(Defect::Tail),
    of(Order::Palindrome, Scattered), of(Sawtooth(TWO), LOW).flip(), of(Order::ThueMorse, LOW), of(Ascending, LOW),
    of(Ascending, LOW).flip(), of(Order::Stairs, LOW), of(Order::Periodic(Root), Scattered), of(Shuffled, LOW),
    equal(Low(0)).with_defect(Defect::Sparse(8)), equal(High).with_defect(Defect::Sparse(8)),
    equal(High).with_defect(Defect::Last), of(Order::OrganPipe, LOW), Sequence::RANDOM,
];

/// For values and letters in rows.
#[rustfmt::skip]
const GRIDS: &[Sequence] = &[
    of(Equal, LOW).with_layout(Layout::Corridor), of(Equal, LOW).with_layout(Layout::Corridor).flip(),
    of(Ascending, Spread).with_layout(Layout::Snake), Sequence::RANDOM.with_layout(Layout::Copies),
    of(Sawtooth(TWO), LOW).with_layout(Layout::Diagonals), of(Ascending, Spread).with_layout(Layout::Diagonals),
    of(Ascending, Spread).with_layout(Layout::Spiral), of(Ascending, Spread).with_layout(Layout::Spiral).flip(),
    of(Ascending, Spread).with_layout(Layout::Diagonals).flip(), of(Ascending, Spread).with_layout(Layout::Columns),
    Sequence::RANDOM.with_layout(Layout::Copies).with_defect(Defect::Tail),
];

#[rustfmt::skip]
const PARAMETERS: &[Sequence] = &[
    equal(Part(Amount::HALF)), equal(Near(1)), of(Equal, Special(Family::Primes)), equal(Part(Root)), equal(Near(2)),
    of(Equal, Special(Family::Divisors)), of(Equal, Special(Family::Powers(2, 0))), Sequence::RANDOM, equal(Low(0)),
    of(Equal, Special(Family::Powers(2, -1))), of(Equal, Special(Family::PrimeSquares)), equal(High),
    of(Equal, Special(Family::Semiprimes)), of(Random, Special(Family::Primes)), of(Shuffled, From(High)),
    of(Equal, Special(Family::Fibonacci)), of(Equal, Special(Family::Powers(10, -1))),
];

/// For the first and the second position of a query.
#[rustfmt::skip]
const POSITIONS: &[[Sequence; 2]] = &[
    WIDE, [equal(Low(0)), equal(High)], [of(Ascending, LOW), of(Ascending, From(Low(1)))], [equal(High), equal(High)],
    [Sequence::RANDOM; 2], [of(Ascending, From(Low(1))), of(Ascending, LOW)], [equal(Low(0)), of(Ascending, LOW)],
    [of(Ascending, LOW), equal(Low(0))], [equal(Low(0)), equal(Low(0))], [of(Ascending, LOW), equal(High)],
    [of(Ascending, LOW).flip(), of(Ascending, From(Low(1))).flip()], [equal(High), equal(Low(0))],
    [of(Shuffled, Spread), equal(Low(0))], [of(Order::Zigzag, Spread), of(Order::Zigzag, Spread).flip()],
    [of(Ascending, LOW), of(Ascending, From(High)).flip()], [equal(Part(Amount::HALF)); 2],
    [of(Ascending, LOW).flip(), equal(High)],
];
const WIDE: [Sequence; 2] = [of(Random, LOW).with_kinds(Root), of(Random, From(High)).with_kinds(Root)];

#[rustfmt::skip]
pub(super) const TREES: &[Tree] = &[
    Tree::PATH, Tree::STAR, Tree::Comb(Amount::HALF), Tree::Broom(Amount::HALF), Tree::Full(TWO), Tree::Spider(Root),
    Tree::Deep(Fixed(5)), Tree::Dumbbell, Tree::Comb(Root), Tree::Spider(TWO), Tree::Full(Root), Tree::Random,
];

#[rustfmt::skip]
pub(super) const GRAPHS: &[GraphShape] = &[
    GraphShape::Tree(Tree::PATH), Grid(Fixed(10)), Cliques(Amount::ALL), GraphShape::Tree(Tree::STAR), Hub, Diamonds(2),
    Triangles, Cycles(Amount::ALL), Layers(TWO), Grid(Root), Band(Fixed(3)), Layers(Root), Layers(Amount::HALF),
    Band(Root), Cycles(Fixed(3)), Cliques(TWO), Cliques(Root), GraphShape::Tree(Tree::Broom(Amount::HALF)), Grid(TWO),
    GraphShape::Random,
];

/// At most how many of a source's constants are tried as the modulus of a hand-written hash table.
const MOST_STEPS: usize = 12;
/// How many of each aspect's first changes are also tried in pairs, and at most how many pairs. Each costs a run.
const PAIRED: usize = 3;
const MOST_PAIRS: usize = 60;

impl Format {
    /// The first of the classic recipes.
    pub(crate) fn plain_recipe(&self) -> Recipe<'_> {
        Recipe::plain(self)
    }

    /// The classic recipes, likeliest to be slow first. `constants` are numbers from the program's source.
    pub(crate) fn recipes(&self, constants: &[i64]) -> Vec<Recipe<'_>> {
        let plain = Recipe::plain(self);
        let mut adversarial = plain.clone();
        // Most variations are slow only where queries are wide and trees are deep.
        let roles = roles(&self.spec);
        adversarial.parameters.apply(&self.spec, &positions(&self.spec, &roles, WIDE));
        if roles.contains(&Role::Position) {
            let chain = each(&with_role(&roles, Role::Parent), of(Equal, Parents(Tree::PATH)));
            adversarial.parameters.apply(&self.spec, &chain);
            adversarial.parameters.networks.fill(GraphRecipe::of(GraphShape::Tree(Tree::PATH)));
        }
        let variations = adversarial.variations(constants);
        let mut recipes = vec![plain];
        for recipe in std::iter::once(adversarial).chain(variations) {
            if !recipes.contains(&recipe) {
                recipes.push(recipe);
            }
        }
        recipes
    }
}

impl<'f> Recipe<'f> {
    /// Random values and the highest counts and parameters.
    pub(super) fn plain(format: &'f Format) -> Self {
        let spec = &format.spec;
        let sequence = |(field, role)| match role {
            Role::Parameter if is_start(spec, field) => equal(Low(0)).keyed_for(field),
            Role::Parameter => equal(High).keyed_for(field),
            _ => Sequence::RANDOM.keyed_for(field),
        };
        let shuffled = Arrangement::Shuffled;
        let network = GraphRecipe { labels: shuffled, lines: shuffled, ..GraphRecipe::of(GraphShape::Random) };
        let scales = vec![Scale::Fit; spec.fields.len()];
        let sequences = roles(spec).into_iter().enumerate().map(sequence).collect();
        let networks = vec![network; spec.repeats.len()];
        Self { format, parameters: Parameters { scales, sequences, networks, ..Parameters::default() } }
    }

    /// This recipe with each classic change in turn: first the best of every aspect, then the second best, and so on.
    fn variations(&self, constants: &[i64]) -> Vec<Self> {
        let aspects = aspects(&self.format.spec, constants);
        let mut changes: Vec<_> = aspects.iter().flat_map(|aspect| aspect.iter().cloned().enumerate()).collect();
        // Many programs are slow only when two things go wrong at once. Such pairs are ranked among the later changes.
        let leading = |aspect: usize| aspects[aspect].iter().cloned().enumerate().take(PAIRED);
        let mut pairs = Vec::new();
        for (one, other) in (0..aspects.len()).flat_map(|other| (0..other).map(move |one| (one, other))) {
            for (rank, first) in leading(one) {
                let both = |(more, second)| (6 + 4 * (rank + more), Change::Both(Box::new([first.clone(), second])));
                pairs.extend(leading(other).map(both));
            }
        }
        pairs.sort_by_key(|pair| pair.0);
        changes.extend(pairs.into_iter().take(MOST_PAIRS));
        changes.sort_by_key(|change| change.0);
        let changed = changes.into_iter().map(|(_, change)| self.with(&change));
        changed.filter(|recipe| recipe != self).collect()
    }

    pub(super) fn with(&self, change: &Change) -> Self {
        let mut recipe = self.clone();
        recipe.parameters.apply(&self.format.spec, change);
        recipe
    }
}

impl Parameters {
    pub(super) fn apply(&mut self, spec: &Spec, change: &Change) {
        match change {
            Change::Sequences(sequences) => {
                for &(field, sequence) in sequences {
                    // Random values differ between variables; patterns are shared, so that strings match.
                    let is_random = matches!(sequence.order, Random | Shuffled);
                    self.sequences[field] = if is_random { sequence.keyed_for(field) } else { sequence };
                }
            }
            Change::Scales(scales, greedy) => {
                self.scales.fill(Scale::Fit);
                scales.iter().for_each(|&(field, scale)| self.scales[field] = scale);
                self.greedy = *greedy;
            }
            Change::Both(changes) => changes.iter().for_each(|change| self.apply(spec, change)),
            Change::Graph(repeat, network) => {
                self.networks[*repeat] = *network;
                let is_shaped = !matches!(network.shape, GraphShape::Random | GraphShape::Tree(_));
                for field in spec.repeats[*repeat].inner.iter() {
                    let sequence = &mut self.sequences[field];
                    if is_shaped || sequence.palette == Palette::Weights {
                        let palette = if is_shaped { Palette::Weights } else { Scattered };
                        *sequence = Sequence { palette, key: sequence.key, ..Sequence::RANDOM };
                    }
                }
            }
        }
    }
}

fn with_role(roles: &[Role], role: Role) -> Vec<FieldId> {
    (0..roles.len()).filter(|&field| roles[field] == role).collect()
}

fn each(fields: &[FieldId], sequence: Sequence) -> Change {
    Change::Sequences(fields.iter().map(|&field| (field, sequence)).collect())
}

/// Gives the positions of each line these two sequences in turn.
fn positions(spec: &Spec, roles: &[Role], pair: [Sequence; 2]) -> Change {
    let fields = with_role(roles, Role::Position);
    let line = |field: FieldId| (&spec.fields[field].path, spec.fields[field].branch);
    let turn = |field: FieldId| {
        let on_line: Vec<_> = fields.iter().filter(|&&other| line(other) == line(field)).collect();
        // A position alone is most costly at the far end.
        if on_line.len() == 1 { 1 } else { on_line.partition_point(|&&other| other < field) % 2 }
    };
    Change::Sequences(fields.iter().map(|&field| (field, pair[turn(field)])).collect())
}

/// For each aspect of the format that can vary, its classic changes in order.
pub(super) fn aspects(spec: &Spec, constants: &[i64]) -> Vec<Vec<Change>> {
    let roles = roles(spec);
    let fields = |role| with_role(&roles, role);
    let all = |fields: &[FieldId], sequences: &[Sequence]| -> Vec<Change> {
        if fields.is_empty() { Vec::new() } else { sequences.iter().map(|&sequence| each(fields, sequence)).collect() }
    };
    let [values, letters, parameters] = [Role::Value, Role::Letter, Role::Parameter].map(fields);
    let in_rows: Vec<_> = values.iter().chain(&letters).copied().filter(|&id| spec.fields[id].path.len() > 1).collect();
    let parents: Vec<_> = TREES.iter().map(|&tree| of(Equal, Parents(tree))).collect();
    let queries = if roles.contains(&Role::Position) { POSITIONS } else { &[] };
    let mut aspects = vec![
        all(&values, VALUES),
        all(&letters, LETTERS),
        all(&parameters, PARAMETERS),
        all(&fields(Role::Parent), &parents),
        all(&fields(Role::Weight), &[&VALUES[..4], &[Sequence::RANDOM]].concat()),
        all(&in_rows, GRIDS),
        all(&values, &multiples(spec, &values, constants)),
        queries.iter().map(|&pair| positions(spec, &roles, pair)).collect(),
        [alike(spec, &roles), related(spec, &values, &letters)].concat(),
    ];
    // Where several variables have a role, each also varies alone.
    for (fields, sequences) in [(&values, &VALUES[..5]), (&parameters, &PARAMETERS[..5]), (&letters, &LETTERS[..4])] {
        if fields.len() > 1 {
            let alone = |&sequence| fields.iter().map(move |&field| each(&[field], sequence));
            aspects.push(sequences.iter().flat_map(alone).collect());
        }
    }
    for field in fields(Role::Choice) {
        let kinds = spec.ranges[field].high as u64 + 1;
        let only = (0..kinds.min(8)).rev().map(|kind| equal(Low(kind as u8)));
        let mixed = [of(Ascending, LOW), of(Ascending, LOW).flip(), of(Sawtooth(Fixed(kinds)), LOW), Sequence::RANDOM];
        // Among three or more kinds of query, the first mostly inserts and the last asks, while those between delete.
        let ends = [Ascending, Sawtooth(TWO)].map(|order| of(order, Spread).with_kinds(TWO));
        let ends = ends.into_iter().take(if kinds > 2 { 2 } else { 0 });
        aspects.push(all(&[field], &ends.chain(only).chain(mixed).collect::<Vec<_>>()));
    }
    for (id, repeat) in spec.repeats.iter().enumerate() {
        if let Shape::Edges(graph) = &repeat.shape {
            aspects.extend(networks(id, graph.is.tree));
        }
    }
    aspects.push(scales(spec, &fields(Role::Count)));
    aspects.retain(|aspect| !aspect.is_empty());
    aspects
}

/// Multiples of each constant that may be a hash table's size: over 60, with 8 multiples in range, round ones last.
fn multiples(spec: &Spec, fields: &[FieldId], constants: &[i64]) -> Vec<Sequence> {
    let highest = fields.iter().map(|&field| spec.ranges[field].high).max().unwrap_or(0);
    let mut steps: Vec<i64> =
        constants.iter().copied().filter(|&step| step > 60 && i128::from(step) < highest / 8).collect();
    steps.sort_unstable_by_key(|&step| (step % 10 == 0, -step));
    steps.dedup();
    steps.into_iter().take(MOST_STEPS).map(|step| of(Shuffled, Multiples(step))).collect()
}

/// One long list in which every value equals the parameters, so that every pair and every segment counts.
fn alike(spec: &Spec, roles: &[Role]) -> Vec<Change> {
    let [values, parameters, counts] = [Role::Value, Role::Parameter, Role::Count].map(|role| with_role(roles, role));
    if values.is_empty() || parameters.is_empty() {
        return Vec::new();
    }
    let longest =
        Change::Scales(counts.iter().map(|&field| (field, Scale::Part(Amount::ALL))).collect(), has_total(spec));
    let all = [values, parameters].concat();
    [0, 1].map(|value| Change::Both(Box::new([each(&all, equal(Near(value))), longest.clone()]))).into()
}

fn has_total(spec: &Spec) -> bool {
    spec.rules.iter().any(|rule| matches!(rule.kind, RuleKind::Sum { .. }))
}

/// The last string as a near copy of the others, lists that run against each other, and convex points.
fn related(spec: &Spec, values: &[FieldId], letters: &[FieldId]) -> Vec<Change> {
    let mut changes = Vec::new();
    let mut last_differs = |fields: &[FieldId], most: Sequence, last: Sequence| {
        let Some((field, others @ [_, ..])) = fields.split_last() else { return };
        let change = Change::Sequences(others.iter().map(|&other| (other, most)).chain([(*field, last)]).collect());
        // A pattern half as long as its text has the most letters to compare at the most places.
        let length = spec.fields[*field].path.last().map(|&repeat| spec.repeats[repeat].count.fields());
        let own =
            length.filter(|&length| others.iter().all(|&other| !spec.fields[other].dependencies.intersects(length)));
        if last.defect != Defect::None
            && let Some(count) = own.and_then(|own| own.iter().next())
        {
            let halved = Change::Scales(vec![(count, Scale::Part(Amount::HALF))], false);
            changes.push(Change::Both(Box::new([change.clone(), halved])));
        }
        changes.push(change);
    };
    let copy = of(Order::Periodic(Amount::ALL), Scattered);
    for pattern in [equal(Low(0)), of(Sawtooth(TWO), LOW), copy] {
        for defect in [Defect::Last, Defect::Middle, Defect::First] {
            last_differs(letters, pattern, pattern.with_defect(defect));
        }
    }
    for pattern in [of(Ascending, Spread), of(Ascending, Spread).flip(), of(Order::Zigzag, Spread)] {
        last_differs(values, pattern, pattern.flip());
    }
    last_differs(values, of(Ascending, Palette::Wave(1)), of(Ascending, Palette::Wave(0)));
    last_differs(values, of(Ascending, Spread), of(Ascending, Palette::Parabola));
    last_differs(values, equal(Low(0)), equal(High));
    last_differs(values, equal(High), equal(Low(0)));
    last_differs(values, copy, copy);
    last_differs(values, equal(Near(1)), equal(Near(1)).with_defect(Defect::Last));
    changes
}

fn scales(spec: &Spec, counts: &[FieldId]) -> Vec<Change> {
    let highest: Vec<_> = counts.iter().map(|&field| (field, Scale::Part(Amount::ALL))).collect();
    let mut changes = Vec::new();
    if counts.len() > 1 {
        changes.push(Change::Scales(highest.clone(), false));
        for scale in [Amount::HALF, Root, Fixed(1), Fixed(3)].map(Scale::Part) {
            changes.extend(counts.iter().rev().map(|&field| Change::Scales(vec![(field, scale)], false)));
        }
    }
    if has_total(spec) {
        changes.insert(changes.len().min(1), Change::Scales(highest, true));
    }
    for &field in counts {
        let scale = if spec.fields[field].path.is_empty() { Scale::NearPower(1) } else { Scale::Rising };
        changes.push(Change::Scales(vec![(field, scale)], false));
    }
    changes
}

/// Each shape as it is numbered naturally, and then shuffled and reversed.
fn networks(repeat: RepeatId, is_tree: bool) -> [Vec<Change>; 2] {
    use Arrangement::{Natural, Reversed, Shuffled, ShuffledInside};
    let shapes = if is_tree { TREES.iter().map(|&tree| GraphShape::Tree(tree)).collect() } else { GRAPHS.to_vec() };
    let arranged = |shape, [labels, lines, ends]: [Arrangement; 3]| {
        Change::Graph(repeat, GraphRecipe { labels, lines, ends, ..GraphRecipe::of(shape) })
    };
    let mut others: Vec<_> =
        shapes.iter().map(|&shape| arranged(shape, [ShuffledInside, Shuffled, Shuffled])).collect();
    let turned = [[Natural, Reversed, Natural], [Natural, Natural, Reversed], [Reversed, Natural, Natural]];
    others.splice(2..2, shapes[..2].iter().flat_map(|&shape| turned.map(|ways| arranged(shape, ways))));
    [shapes.iter().map(|&shape| arranged(shape, [Natural; 3])).collect(), others]
}
