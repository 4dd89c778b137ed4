//! Mutations of a column: the values of one variable, in one list or in the whole case.

use super::values::nudged;
use super::{Mutator, cells_of, list_of, log_uniform};
use crate::format::expr::simplest;
use crate::format::spec::{FieldId, Kind};
use crate::format::tape::{Cell, Tape};

pub(super) struct Column {
    pub field: FieldId,
    /// The list of which each row has one of its cells, if there is one.
    pub list: Option<usize>,
    pub cells: Vec<usize>,
}

impl Column {
    /// The column of this cell, within a list or else in the whole case.
    pub fn of(tape: &Tape, cell: usize, list: Option<usize>) -> Self {
        let field = tape.cells[cell].field;
        let cells = cells_of(tape, field, list);
        Self { field, list: list.filter(|&list| tape.lists[list].len() == cells.len()), cells }
    }

    pub fn values(&self, tape: &Tape) -> Vec<i64> {
        self.cells.iter().map(|&cell| tape.cells[cell].value).collect()
    }
}

/// The ends of edges have mutations of their own.
fn is_not_vertex(kind: &Kind) -> bool {
    !matches!(kind, Kind::Vertex(_))
}

impl Mutator<'_> {
    pub(super) fn choose_column(&mut self, is_wanted: impl Fn(&Kind) -> bool) -> Option<Column> {
        let cell = self.choose_cell(is_wanted)?;
        let list = if self.rng.one_in(5) { None } else { list_of(&self.tape, cell) };
        Some(Column::of(&self.tape, cell, list))
    }

    /// Gives a column these values, and its list that many rows if its count can change.
    pub(super) fn set_column(&mut self, column: &Column, values: &[i64]) -> Option<()> {
        let mut cells = column.cells.clone();
        if let (Some(list), true) = (column.list, values.len() != cells.len())
            && self.reorder(list, (0..cells.len()).cycle().take(values.len()).collect()).is_some()
        {
            self.commit()?;
            cells = cells_of(&self.tape, column.field, Some(list).filter(|&list| list < self.tape.lists.len()));
        }
        cells.into_iter().zip(values.iter().cycle()).for_each(|(cell, &value)| self.edit.values[cell] = value);
        Some(())
    }

    /// A random part of `0..length`, which is often all of it.
    pub(super) fn segment(&mut self, length: usize) -> std::ops::Range<usize> {
        let size =
            if self.rng.one_in(2) { length } else { log_uniform(length as u64, self.rng).min(length as u64) as usize };
        let start = self.rng.index(length - size + 1);
        start..start + size
    }

    fn rearrange(&mut self, values: &mut [i64]) {
        let segment = self.segment(values.len());
        let part = &mut values[segment];
        let length = part.len();
        let [one, other] = [(); 2].map(|()| self.rng.index(length));
        match self.rng.below(10) {
            0 => part.swap(one, other),
            1 => part.swap(one, (one + 1) % length),
            2 => part.reverse(),
            3 => part.rotate_left(one),
            4 => part.sort_unstable(),
            5 => part.sort_unstable_by(|a, b| b.cmp(a)),
            6 => self.rng.shuffle(part),
            7 => (0..length / 2).for_each(|at| part[length - 1 - at] = part[at]),
            8 => (0..length).for_each(|at| part[at] = part[at % (one % 4 + 1)]),
            _ => part.copy_within(one..length.min(one + length - other), other),
        }
    }

    pub(super) fn rearrange_column(&mut self) -> Option<()> {
        let column = self.choose_column(|_| true).filter(|column| column.cells.len() > 1)?;
        let mut values = column.values(&self.tape);
        self.rearrange(&mut values);
        self.set_column(&column, &values)
    }

    pub(super) fn rewrite_column(&mut self) -> Option<()> {
        let mut column = self.choose_column(is_not_vertex)?;
        let first = column.cells[0];
        if self.kind(first).is_number() && (column.cells.len() == 1 || self.rng.one_in(6)) {
            // Changing all the numbers alike keeps the ties between them.
            column.cells = self.cells_where(|field| field.kind.is_number() && !field.is_size);
            column.list = None;
        }
        let Cell { low, high, .. } = self.tape.cells[first];
        let mut values = column.values(&self.tape);
        let segment = if column.list.is_some() { self.segment(values.len()) } else { 0..values.len() };
        let (least, most) = (*values.iter().min()?, *values.iter().max()?);
        let fresh = self.new_value(first);
        let kept = self.rng.pick(&values);
        let constant =
            self.choose(self.dictionary.numbers_within(2, high)).or_else(|| self.some_number()).unwrap_or(2).max(2);
        let headroom = (high / most.max(least.saturating_neg()).max(1)).max(2);
        let any_factor = log_uniform(headroom as u64, self.rng) as i64;
        let factor = self.rng.pick(&[constant, headroom, any_factor]);
        let step = self.rng.pick(&[1, 1, -1, 2, constant]);
        let mode = self.rng.below(13);
        if mode == 12 {
            return self.use_every_value(&column, low, high);
        }
        let few = self.rng.pick(&[1, 2, 4, values.len() as i64]);
        for (at, value) in (0..).zip(&mut values[segment]) {
            *value = match mode {
                // All equal, two kinds, or an arithmetic progression.
                0 => fresh,
                1 => kept,
                2 => self.rng.pick(&[fresh, kept]),
                3 => kept.saturating_add(step.saturating_mul(at)),
                // Shifted or scaled, which keeps their order; or made multiples of a constant, or that far apart.
                4 => value.saturating_add(high.saturating_sub(most)),
                5 => value.saturating_add(fresh.saturating_sub(kept)),
                6 => value.saturating_mul(factor),
                7 => *value - *value % constant,
                8 => value.saturating_add(constant.saturating_mul(self.rng.between(0, 1))),
                9 => simplest(low, high).saturating_add(self.rng.between(if low < 0 { -few } else { 0 }, few)),
                10 => self.rng.between(low, high),
                _ => nudged(self.new_value(first), self.rng),
            };
        }
        self.set_column(&column, &values)
    }

    /// Every value of a small range, such as the whole alphabet, or all but one.
    fn use_every_value(&mut self, column: &Column, low: i64, high: i64) -> Option<()> {
        let mut values = Vec::from_iter(low..=(high.abs_diff(low) < 1000).then_some(high)?);
        let last = values.len() - 1;
        let any = self.rng.index(values.len());
        let left_out = self.rng.pick(&[None, Some(0), Some(last), Some(any)]);
        if let (Some(at), 1..) = (left_out, last) {
            values.remove(at);
        }
        if self.rng.one_in(2) {
            self.rng.shuffle(&mut values);
        }
        self.set_column(column, &values)
    }

    /// Makes a column a copy or near copy of another, or splices that in. The other is the donor's, if there is one.
    pub(super) fn copy_column(&mut self, donor: Option<&Tape>) -> Option<()> {
        let target = self.choose_column(is_not_vertex)?;
        let tape = donor.unwrap_or(&self.tape);
        let kind = &self.spec.fields[target.field].kind;
        let is_alike = |&cell: &usize| {
            let field = &self.spec.fields[tape.cells[cell].field];
            field.kind == *kind && !field.is_size && (donor.is_none() || tape.cells[cell].field == target.field)
        };
        let alike: Vec<usize> = (0..tape.cells.len()).filter(is_alike).collect();
        let others: Vec<usize> =
            alike.iter().copied().filter(|cell| donor.is_some() || target.cells.binary_search(cell).is_err()).collect();
        // A column with nothing like it can still take a copy of itself.
        let source = self.choose(if others.is_empty() { &alike } else { &others })?;
        let tape = donor.unwrap_or(&self.tape);
        let mut copy = Column::of(tape, source, list_of(tape, source)).values(tape);
        let mut own = target.values(&self.tape);
        let at = self.rng.index(own.len() + 1);
        let any = self.rng.index(copy.len());
        match self.rng.below(10) {
            0..=1 => {}
            2 => copy.reverse(),
            3 => self.rng.shuffle(&mut copy),
            4 => self.rearrange(&mut copy),
            5 => copy[any] = self.new_value(target.cells[0]),
            6 => copy = copy[self.segment(copy.len())].to_vec(),
            7 => copy = [&own[..at], &copy[any..]].concat(),
            _ => {
                let at = self.rng.pick(&[at, own.len() / 2, own.len()]);
                own.splice(at..at, copy);
                copy = own;
            }
        }
        self.set_column(&target, &copy)
    }

    /// Puts a pair of neighbouring values, such as two brackets, around a part of their column.
    pub(super) fn enclose(&mut self) -> Option<()> {
        let column = self.choose_column(is_not_vertex).filter(|column| column.list.is_some())?;
        let mut values = column.values(&self.tape);
        let at = self.rng.index(values.len());
        let part = self.segment(values.len());
        let (open, close) = (values[at], *values.get(at + 1).unwrap_or(&values[at]));
        let part = if self.rng.one_in(2) { at + 1..at + 1 } else { part };
        for _ in 0..self.rng.pick(&[1, 1, 2, 4, 16]) {
            let grown = values.len() - column.cells.len();
            values.insert(part.end + grown, close);
            values.insert(part.start, open);
        }
        self.set_column(&column, &values)
    }

    /// Writes a word of the dictionary into a string: whole, after a prefix of itself, beside another, or rearranged.
    pub(super) fn plant_word(&mut self) -> Option<()> {
        let column = self.choose_column(|kind| matches!(kind, Kind::Letter(_)))?;
        let Kind::Letter(letters) = &self.spec.fields[column.field].kind else { return None };
        let mut words = self.dictionary.words_in(letters);
        if words.iter().any(|word| word.len() > 1) && !self.rng.one_in(4) {
            words.retain(|word| word.len() > 1);
        }
        let [word, other] = [(); 2].map(|()| words.get(self.rng.index(words.len().max(1))).cloned());
        let mut word = word?;
        let cut = self.rng.below(64) as usize;
        match self.rng.below(8) {
            0..=1 => word = [&word[..1 + cut % word.len()], &word].concat(),
            2 => word.extend(other?),
            3 => self.rearrange(&mut word),
            _ => {}
        }
        self.write_word(&column, &word)
    }

    /// Puts a word in place of a column, over a part of it, or into it.
    pub(super) fn write_word(&mut self, column: &Column, word: &[i64]) -> Option<()> {
        let mut values = column.values(&self.tape);
        let anywhere = self.rng.index(values.len() + 1);
        let at = self.rng.pick(&[anywhere, anywhere, 0, values.len()]);
        let replaced = match self.rng.below(3) {
            0 => 0..values.len(),
            1 => at..at,
            _ => at.min(values.len().saturating_sub(word.len()))..values.len().min(at + word.len()),
        };
        values.splice(replaced, word.iter().copied());
        self.set_column(column, &values)
    }
}
