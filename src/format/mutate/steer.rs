//! Targeted mutations: to make a comparison in the program come out equal, or to bisect between two cases.

use super::columns::Column;
use super::dictionary::{Dictionary, spell};
use super::{Mutator, Structure, list_of};
use crate::Rng;
use crate::format::spec::Kind;
use crate::format::tape::Cell;

/// How far past a focus a value is changed: mostly the next one, since a mended value seldom gets a check much further.
const FOCUS_STEPS: [usize; 8] = [0, 1, 1, 1, 2, 2, 3, 4];

/// Two things that a program compared. Making the first equal to the second may take it down a new path.
#[derive(Debug, Clone)]
pub(crate) enum Hint {
    Numbers(i64, i64),
    Texts(String, String),
}

impl<'f> Structure<'f> {
    /// A case that may make the hint's operands equal, on the guess that the first comes from the input.
    pub fn follow(&self, hint: &Hint, dictionary: &Dictionary, rng: &mut Rng) -> Option<Self> {
        let mut mutator = Mutator::new(self, dictionary, rng);
        match hint {
            Hint::Numbers(found, wanted) => mutator.follow_numbers(*found, *wanted),
            Hint::Texts(found, wanted) => mutator.follow_texts(found, wanted),
        }?;
        mutator.commit()?;
        mutator.finish(self)
    }

    /// The case with another value in one place: anywhere, or just past `focus`. A program that checks its input in
    /// order fails there next, once the value at `focus` has passed.
    pub fn change_one_value(&self, focus: Option<usize>, dictionary: &Dictionary, rng: &mut Rng) -> Option<Self> {
        let mut mutator = Mutator::new(self, dictionary, rng);
        let mut free = mutator.cells_where(|field| !field.is_size);
        free.retain(|&cell| self.tape.cells[cell].low < self.tape.cells[cell].high);
        let near = focus.map(|focus| free.partition_point(|&cell| cell < focus) + mutator.rng.pick(&FOCUS_STEPS));
        let cell = near.and_then(|near| free.get(near).copied()).or_else(|| mutator.choose(&free))?;
        mutator.edit.values[cell] = mutator.new_value(cell);
        mutator.commit()?;
        mutator.finish(self)
    }

    /// The position of the first value, counts aside, in which the two differ.
    pub fn first_difference(&self, other: &Self) -> Option<usize> {
        let differs =
            |(ours, theirs): (&Cell, &Cell)| ours.value != theirs.value && !self.spec.fields[ours.field].is_size;
        self.tape.cells.iter().zip(&other.tape.cells).position(differs)
    }

    /// The positions of the values in which two cases of the same shape differ.
    fn differences(&self, other: &Self) -> Option<Vec<usize>> {
        let (ours, theirs) = (&self.tape.cells, &other.tape.cells);
        let is_alike = ours.len() == theirs.len() && ours.iter().zip(theirs).all(|(a, b)| a.field == b.field);
        is_alike.then(|| (0..ours.len()).filter(|&at| ours[at].value != theirs[at].value).collect())
    }

    /// How far apart the two are, if they differ in one number alone.
    pub fn gap(&self, other: &Self) -> Option<u64> {
        let &[at] = &self.differences(other)?[..] else { return None };
        let cell = self.tape.cells[at];
        self.spec.fields[cell.field].kind.is_number().then(|| cell.value.abs_diff(other.tape.cells[at].value))
    }

    /// The case at the fraction `steps / of` of the way to `other`, or beyond it, and then `offset` further.
    pub fn along(&self, other: &Self, steps: i128, of: i128, offset: i64) -> Option<Self> {
        let mut edit = self.tape.edit();
        for at in self.differences(other)? {
            let (from, to) = (i128::from(edit.values[at]), i128::from(other.tape.cells[at].value));
            edit.values[at] =
                i64::try_from(from + (to - from).checked_mul(steps)?.checked_div(of)? + i128::from(offset)).ok()?;
        }
        self.tape.replay(self.spec, &edit).map(|tape| Self { spec: self.spec, tape })
    }

    /// A case halfway to `other`; `None` if they are neighbours, or differ in shape.
    pub fn halfway(&self, other: &Self) -> Option<Self> {
        let differences = self.differences(other)?;
        let mut edit = self.tape.edit();
        // First the values that differ are narrowed down to one, and then that one's range.
        if let &[at] = &differences[..] {
            let (from, to) = (i128::from(edit.values[at]), i128::from(other.tape.cells[at].value));
            // Far apart, the geometric mean finds the order of magnitude first.
            let is_lopsided = from.min(to) > 0 && from.max(to) > 64 * from.min(to);
            edit.values[at] = if is_lopsided { (from * to).isqrt() } else { (from + to) / 2 } as i64;
        }
        differences[..differences.len() / 2].iter().for_each(|&at| edit.values[at] = other.tape.cells[at].value);
        let tape = self.tape.replay(self.spec, &edit)?;
        (tape.text != self.tape.text && tape.text != other.tape.text).then_some(Self { spec: self.spec, tape })
    }
}

impl Mutator<'_> {
    fn follow_numbers(&mut self, found: i64, wanted: i64) -> Option<()> {
        let wanted = match self.rng.below(8) {
            // The second may be a divisor.
            0 => found - found.checked_rem(wanted)?,
            1 => wanted.saturating_sub(1),
            2 => wanted.saturating_add(1),
            _ => wanted,
        };
        if !self.rng.one_in(4) && self.replace_numeral(Some(found), |_| wanted).is_some() {
            return Some(());
        }
        // A program often compares a value minus 1, or a letter's code.
        let code = |cell: usize| match self.kind(cell) {
            Kind::Letter(letters) => letters[self.edit.values[cell] as usize] as i64,
            _ => self.edit.values[cell],
        };
        let can_vary = |&cell: &usize| self.tape.cells[cell].low < self.tape.cells[cell].high;
        let is_operand = |&cell: &usize| (0..=1).contains(&code(cell).saturating_sub(found));
        let sources = Vec::from_iter((0..self.tape.cells.len()).filter(can_vary).filter(is_operand));
        let cell = match self.choose(&sources) {
            Some(cell) if !self.rng.one_in(4) => cell,
            _ => return self.close_gap(found.into(), wanted.into()),
        };
        let old = self.edit.values[cell];
        let value = match self.kind(cell) {
            Kind::Letter(letters) => letters.iter().position(|&letter| letter as i64 == wanted)? as i64,
            _ => old.saturating_add(wanted.saturating_sub(found)),
        };
        if self.field(cell).is_size {
            return self.set_count(cell, value.clamp(self.tape.cells[cell].low, self.tape.cells[cell].high));
        }
        // Equal values may have to stay equal.
        for other in sources {
            if other == cell || (self.edit.values[other] == old && self.rng.one_in(2)) {
                self.edit.values[other] = value;
            }
        }
        Some(())
    }

    /// The operand may be a sum, a difference or a product, of which any term can make up the gap.
    fn close_gap(&mut self, found: i128, wanted: i128) -> Option<()> {
        let cell = self.choose_cell(Kind::is_number)?;
        let old = i128::from(self.edit.values[cell]);
        let gap = wanted - found;
        let scaled = (old * wanted).checked_div(found).unwrap_or(old);
        self.edit.values[cell] = self.rng.pick(&[old + gap, old + gap, old - gap, scaled]).try_into().ok()?;
        Some(())
    }

    fn follow_texts(&mut self, found: &str, wanted: &str) -> Option<()> {
        let cell = self.choose_cell(|kind| matches!(kind, Kind::Letter(_) | Kind::Word(_)))?;
        let Kind::Letter(letters) = self.kind(cell) else {
            return self.kind(cell).parse(wanted).map(|word| self.edit.values[cell] = word);
        };
        let column = Column::of(&self.tape, cell, list_of(&self.tape, cell));
        let wanted = spell(wanted.chars(), letters).filter(|word| !word.is_empty())?;
        let mut values = column.values(&self.tape);
        let found = spell(found.chars(), letters).unwrap_or_default();
        let places: Vec<usize> =
            (0..values.len()).filter(|&at| !found.is_empty() && values[at..].starts_with(&found)).collect();
        match self.choose(&places) {
            Some(at) if !self.rng.one_in(3) => {
                values.splice(at..at + found.len(), wanted);
                self.set_column(&column, &values)
            }
            _ => self.write_word(&column, &wanted),
        }
    }
}
