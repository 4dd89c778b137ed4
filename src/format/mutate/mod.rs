//! Mutations that keep a case valid. Each edits the case's tape, and replay repairs whatever that breaks.

mod columns;
mod dictionary;
mod fresh;
mod graphs;
mod numerals;
mod rows;
mod steer;
mod stretch;
mod symmetries;
mod values;

pub(crate) use dictionary::Dictionary;
pub(crate) use fresh::Spread;
pub(crate) use steer::Hint;

use super::spec::{Field, FieldId, FieldSet, Kind, Spec};
use super::tape::{Edit, Tape};
use super::{Format, Input};
use crate::Rng;

/// No mutation grows a case past this many values, so that a slow reference can still answer many mutants.
const MOST_CELLS: usize = 6000;
/// How many mutations are stacked. Mostly one, so that a mutant stays near a case that found something.
const STACK_SIZES: [u32; 8] = [1, 1, 1, 1, 2, 2, 3, 5];
/// Most mutations suit only some formats, so this many are drawn to find one that applies.
const DRAWS: usize = 12;

/// `None` if it does not apply. The tape is that of another case, for crossover.
type Mutation = fn(&mut Mutator<'_>, Option<&Tape>) -> Option<()>;

/// Every mutation, with its weight and the kind of bug that it is for.
const MUTATIONS: [(u64, Mutation); 14] = [
    (7, |this, _| this.change_value()), // a boundary, a tie or a special number; the commonest kind
    (4, |this, _| this.rearrange_column()), // sorted, periodic or mirrored input
    (4, |this, _| this.rewrite_column()), // overflow, and equal or evenly spaced values
    (3, |this, _| this.copy_column(None)), // two lists or strings that nearly match
    (2, |this, donor| this.copy_column(Some(donor?))), // two things that different cases have found
    (4, |this, _| this.change_rows()),  // duplicate rows, and their order
    (2, |this, _| this.match_halves()), // two sides that tie until the last rule
    (2, |this, _| this.change_count()), // a size at which the algorithm changes
    (1, |this, _| this.split_or_merge()), // a sum that has to stay as it is
    (3, |this, _| this.plant_word()),   // a keyword in the source
    (2, |this, _| this.change_graph()), // the shape of a graph
    (4, |this, _| this.add_rows()),     // state that only a later query reveals
    (2, |this, _| this.enclose()),      // deep nesting
    (4, |this, _| this.change_numeral()), // a field of a date or an address at its limit
];

/// A valid case with its tape, which mutations edit.
#[derive(Clone)]
pub(crate) struct Structure<'f> {
    spec: &'f Spec,
    tape: Tape,
}

impl Format {
    /// `None` unless the text is a case of this format.
    pub(crate) fn structure(&self, text: &str) -> Option<Structure<'_>> {
        Tape::read(&self.spec, &self.spec.tokens_of(text).ok()?).map(|tape| Structure { spec: &self.spec, tape })
    }
}

impl<'f> Structure<'f> {
    /// The same for two structures only if their tapes are.
    pub fn text(&self) -> &str {
        &self.tape.text
    }

    pub fn into_input(self) -> Input {
        Input(self.spec.case_of(self.tape.text))
    }

    /// The name of each number or length that can vary, and the highest magnitude that it has here.
    pub fn peaks(&self) -> Vec<(&'f str, u64)> {
        let mut peaks = vec![0; self.spec.fields.len()];
        self.tape.cells.iter().for_each(|cell| peaks[cell.field] = peaks[cell.field].max(cell.value.unsigned_abs()));
        let is_quantity = |field: &Field| field.is_size || (field.kind.is_number() && field.high.fields().is_empty());
        let varying =
            self.spec.fields.iter().zip(peaks).filter(|(field, _)| field.low != field.high && is_quantity(field));
        varying.map(|(field, peak)| (field.name.as_str(), peak)).collect()
    }

    /// A valid case near this one, perhaps with a part of `donor`; `None` if this try changed nothing.
    pub fn mutate(&self, donor: Option<&Self>, dictionary: &Dictionary, rng: &mut Rng) -> Option<Self> {
        let mut mutator = Mutator::new(self, dictionary, rng);
        for _ in 0..mutator.rng.pick(&STACK_SIZES) {
            for _ in 0..DRAWS {
                if mutator.mutate(donor.map(|donor| &donor.tape)).is_some() {
                    break;
                }
                mutator.edit = mutator.tape.edit();
            }
        }
        mutator.finish(self)
    }
}

struct Mutator<'a> {
    spec: &'a Spec,
    dictionary: &'a Dictionary,
    rng: &'a mut Rng,
    tape: Tape,
    /// The changes that are not yet on the tape.
    edit: Edit,
    most_cells: usize,
}

impl<'a> Mutator<'a> {
    fn new(start: &Structure<'a>, dictionary: &'a Dictionary, rng: &'a mut Rng) -> Self {
        Self {
            spec: start.spec,
            dictionary,
            rng,
            tape: start.tape.clone(),
            edit: start.tape.edit(),
            most_cells: MOST_CELLS,
        }
    }

    fn finish<'f>(self, start: &Structure<'f>) -> Option<Structure<'f>> {
        (self.tape.text != start.tape.text).then_some(Structure { spec: start.spec, tape: self.tape })
    }

    /// `None` if the chosen mutation does not apply, or cannot be repaired.
    fn mutate(&mut self, donor: Option<&Tape>) -> Option<()> {
        let mut ticket = self.rng.below(MUTATIONS.iter().map(|(weight, _)| weight).sum());
        for (weight, mutation) in MUTATIONS {
            if ticket < weight {
                return mutation(self, donor).and_then(|()| self.commit());
            }
            ticket -= weight;
        }
        None
    }

    /// Replays the edit, which gives the next tape.
    fn commit(&mut self) -> Option<()> {
        let most = self.most_cells.max(self.tape.cells.len());
        self.tape = self.tape.replay(self.spec, &self.edit).filter(|tape| tape.cells.len() <= most)?;
        self.edit = self.tape.edit();
        Some(())
    }

    fn field(&self, cell: usize) -> &'a Field {
        &self.spec.fields[self.tape.cells[cell].field]
    }

    fn kind(&self, cell: usize) -> &'a Kind {
        &self.field(cell).kind
    }

    fn cells_where(&self, is_wanted: impl Fn(&Field) -> bool) -> Vec<usize> {
        (0..self.tape.cells.len()).filter(|&cell| is_wanted(self.field(cell))).collect()
    }

    fn choose<T: Copy>(&mut self, items: &[T]) -> Option<T> {
        (!items.is_empty()).then(|| self.rng.pick(items))
    }

    /// A cell that can vary and is not a count. Each variable is as likely as any other, however many values it has.
    fn choose_cell(&mut self, is_wanted: impl Fn(&Kind) -> bool) -> Option<usize> {
        let mut varying = FieldSet::default();
        self.tape.cells.iter().filter(|cell| cell.low < cell.high).for_each(|cell| varying |= FieldSet::of(cell.field));
        let is_free = |&id: &FieldId| !self.spec.fields[id].is_size && is_wanted(&self.spec.fields[id].kind);
        let field = self.choose(&Vec::from_iter(varying.iter().filter(is_free)))?;
        let column = cells_of(&self.tape, field, None);
        // Off-by-one mistakes show at the ends of a list.
        match self.rng.below(8) {
            0 => column.first().copied(),
            1 => column.last().copied(),
            _ => self.choose(&column),
        }
    }
}

/// The cells of a field, within one list or in the whole case.
fn cells_of(tape: &Tape, field: FieldId, list: Option<usize>) -> Vec<usize> {
    let range = list.map_or(0..tape.cells.len(), |list| tape.lists[list].all_cells());
    range.filter(|&cell| tape.cells[cell].field == field).collect()
}

/// The innermost list that holds a cell.
fn list_of(tape: &Tape, cell: usize) -> Option<usize> {
    tape.lists.iter().rposition(|list| list.all_cells().contains(&cell))
}

/// A number from 1 to `most`, with each order of magnitude as likely as any other.
pub(crate) fn log_uniform(most: u64, rng: &mut Rng) -> u64 {
    let power = 1 << rng.below(u64::from(most.max(1).ilog2()) + 1);
    power + rng.below(power.min(most.max(1) - power + 1))
}
