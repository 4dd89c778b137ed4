//! Mutations that keep a case valid. Each edits the case's tape, and replay repairs whatever that breaks.

mod dictionary;
mod fresh;
mod graphs;
pub(crate) mod invariants;
mod rows;
mod runs;
mod steer;
mod values;

pub(crate) use dictionary::Dictionary;
pub(crate) use fresh::Spread;
pub(crate) use steer::Hint;

use super::spec::{FieldId, Kind, Spec};
use super::tape::{Edit, Tape};
use super::{Format, Input};
use crate::Rng;

/// No mutation grows a case past this many values.
const MOST_CELLS: usize = 6000;

/// A valid case with its structure.
#[derive(Clone)]
pub(crate) struct Structure<'f> {
    spec: &'f Spec,
    tape: Tape,
}

impl Format {
    /// `None` unless the text is a case of this format.
    pub(crate) fn structure(&self, text: &str) -> Option<Structure<'_>> {
        Tape::read(&self.spec, text).map(|tape| Structure { spec: &self.spec, tape })
    }
}

impl<'f> Structure<'f> {
    pub fn text(&self) -> &str {
        &self.tape.text
    }

    pub fn into_input(self) -> Input {
        Input(self.tape.text)
    }

    /// The name of each number or length that can vary, and the highest magnitude that it has here.
    pub fn peaks(&self) -> Vec<(&'f str, u64)> {
        let mut peaks = vec![0; self.spec.fields.len()];
        self.tape.cells.iter().for_each(|cell| peaks[cell.field] = peaks[cell.field].max(cell.value.unsigned_abs()));
        let is_quantity = |&(field, _): &(FieldId, u64)| {
            let field = &self.spec.fields[field];
            field.low != field.high
                && (field.is_size || (field.kind.is_number() && field.high.fields().iter().next().is_none()))
        };
        peaks
            .into_iter()
            .enumerate()
            .filter(is_quantity)
            .map(|(field, peak)| (self.spec.fields[field].name.as_str(), peak))
            .collect()
    }

    /// A valid case near this one, perhaps with a part of `donor`; `None` if this try changed nothing.
    pub fn mutate(&self, donor: Option<&Self>, dictionary: &Dictionary, rng: &mut Rng) -> Option<Self> {
        let mut mutator = Mutator::new(self, dictionary, rng);
        for _ in 0..mutator.rng.pick(&[1, 1, 1, 1, 2, 2, 3, 5]) {
            // Most mutations suit only some formats.
            for _ in 0..12 {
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
}

impl<'a> Mutator<'a> {
    fn new(start: &Structure<'a>, dictionary: &'a Dictionary, rng: &'a mut Rng) -> Self {
        Self { spec: start.spec, dictionary, rng, tape: start.tape.clone(), edit: start.tape.edit() }
    }

    fn finish<'f>(self, start: &Structure<'f>) -> Option<Structure<'f>> {
        (self.tape.text != start.tape.text).then_some(Structure { spec: start.spec, tape: self.tape })
    }

    /// `None` if the chosen mutation does not apply, or cannot be repaired.
    fn mutate(&mut self, donor: Option<&Tape>) -> Option<()> {
        match self.rng.below(38) {
            0..=6 => self.change_value(),
            7..=10 => self.rearrange_run(),
            11..=14 => self.rewrite_run(),
            15..=17 => self.copy_run(None),
            18..=19 => self.copy_run(Some(donor?)),
            20..=23 => self.change_rows(),
            24..=25 => self.change_count(),
            26 => self.split_or_merge(),
            27..=29 => self.plant_word(),
            30..=31 => self.change_graph(),
            32..=35 => self.add_rows(),
            _ => self.enclose(),
        }?;
        self.commit()
    }

    /// Puts the edit on the tape.
    fn commit(&mut self) -> Option<()> {
        let most = MOST_CELLS.max(self.tape.cells.len());
        self.tape = self.tape.replay(self.spec, &self.edit).filter(|tape| tape.cells.len() <= most)?;
        self.edit = self.tape.edit();
        Some(())
    }

    fn kind(&self, cell: usize) -> &'a Kind {
        &self.spec.fields[self.tape.cells[cell].field].kind
    }

    fn choose<T: Copy>(&mut self, items: &[T]) -> Option<T> {
        (!items.is_empty()).then(|| self.rng.pick(items))
    }

    /// A value that can vary and is no count. Each variable is as likely as any other, however many values it has.
    fn choose_cell(&mut self, is_wanted: impl Fn(&Kind) -> bool) -> Option<usize> {
        let (cells, fields) = (&self.tape.cells, &self.spec.fields);
        let mut is_free = vec![false; fields.len()];
        cells.iter().filter(|cell| cell.low < cell.high).for_each(|cell| is_free[cell.field] = true);
        let free = (0..fields.len())
            .filter(|&field| is_free[field] && !fields[field].is_size && is_wanted(&fields[field].kind));
        let field = self.choose(&Vec::from_iter(free))?;
        let column = column(&self.tape, field, None);
        // The ends of a list are where off-by-one mistakes live.
        match self.rng.below(8) {
            0 => column.first().copied(),
            1 => column.last().copied(),
            _ => self.choose(&column),
        }
    }
}

/// The cells of a field, within one list or in the whole case.
fn column(tape: &Tape, field: FieldId, list: Option<usize>) -> Vec<usize> {
    let range = list.map_or(0..tape.cells.len(), |list| {
        tape.lists[list].marks[0].cell..tape.lists[list].marks[tape.lists[list].len()].cell
    });
    range.filter(|&cell| tape.cells[cell].field == field).collect()
}

/// The innermost list that holds a cell.
fn list_of(tape: &Tape, cell: usize) -> Option<usize> {
    tape.lists.iter().rposition(|list| (list.marks[0].cell..list.marks[list.len()].cell).contains(&cell))
}

/// A number from 1 to `most`, with each order of magnitude as likely as any other.
pub(crate) fn log_uniform(most: u64, rng: &mut Rng) -> u64 {
    let power = 1 << rng.below(u64::from(most.max(1).ilog2()) + 1);
    power + rng.below(power.min(most.max(1) - power + 1))
}
