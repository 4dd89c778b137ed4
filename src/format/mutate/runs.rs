//! Mutations of a run: the values of one variable, in one list or in the whole case.

use super::values::nudged;
use super::{Mutator, column, list_of, log_uniform};
use crate::format::expr::simplest;
use crate::format::spec::{FieldId, Kind};
use crate::format::tape::Tape;

pub(super) struct Run {
    pub field: FieldId,
    /// The list of which each row has one of its cells, if there is one.
    pub list: Option<usize>,
    pub cells: Vec<usize>,
}

impl Run {
    pub fn around(tape: &Tape, cell: usize, is_whole: bool) -> Self {
        let (field, list) = (tape.cells[cell].field, list_of(tape, cell).filter(|_| !is_whole));
        let cells = column(tape, field, list);
        Self { field, list: list.filter(|&list| tape.lists[list].len() == cells.len()), cells }
    }

    pub fn values(&self, tape: &Tape) -> Vec<i64> {
        self.cells.iter().map(|&cell| tape.cells[cell].value).collect()
    }
}

impl Mutator<'_> {
    pub(super) fn choose_run(&mut self, is_wanted: impl Fn(&Kind) -> bool) -> Option<Run> {
        let cell = self.choose_cell(is_wanted)?;
        Some(Run::around(&self.tape, cell, self.rng.one_in(5)))
    }

    /// Gives a run these values, and its list their number if that can change.
    pub(super) fn set_run(&mut self, run: &Run, values: &[i64]) -> Option<()> {
        let mut cells = run.cells.clone();
        if let Some(list) = run.list.filter(|_| values.len() != cells.len())
            && self.reorder(list, (0..cells.len()).cycle().take(values.len()).collect()).is_some()
        {
            self.commit()?;
            cells = column(&self.tape, run.field, Some(list).filter(|&list| list < self.tape.lists.len()));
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
        let (length, one, other) = (part.len(), self.rng.index(part.len()), self.rng.index(part.len()));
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

    pub(super) fn rearrange_run(&mut self) -> Option<()> {
        let run = self.choose_run(|_| true).filter(|run| run.cells.len() > 1)?;
        let mut values = run.values(&self.tape);
        self.rearrange(&mut values);
        self.set_run(&run, &values)
    }

    pub(super) fn rewrite_run(&mut self) -> Option<()> {
        let mut run = self.choose_run(|kind| !matches!(kind, Kind::Vertex(_)))?;
        let first = run.cells[0];
        if self.kind(first).is_number() && (run.cells.len() == 1 || self.rng.one_in(6)) {
            // Changing all the numbers alike keeps the ties between them.
            let is_plain =
                |&cell: &usize| self.kind(cell).is_number() && !self.spec.fields[self.tape.cells[cell].field].is_size;
            (run.cells, run.list) = ((0..self.tape.cells.len()).filter(is_plain).collect(), None);
        }
        let (low, high, mut values) = (self.tape.cells[first].low, self.tape.cells[first].high, run.values(&self.tape));
        let segment = if run.list.is_some() { self.segment(values.len()) } else { 0..values.len() };
        let (least, most) =
            values.iter().fold((i64::MAX, i64::MIN), |(least, most), &value| (least.min(value), most.max(value)));
        let (fresh, base, kept) = (self.new_value(first), simplest(low, high), self.rng.pick(&values));
        let constant =
            self.choose(self.dictionary.numbers_within(2, high)).or_else(|| self.some_number()).unwrap_or(2).max(2);
        let headroom = (high / most.max(least.saturating_neg()).max(1)).max(2);
        let any_factor = log_uniform(headroom as u64, self.rng) as i64;
        let (factor, step) =
            (self.rng.pick(&[constant, headroom, any_factor]), self.rng.pick(&[1, 1, -1, 2, constant]));
        let manner = self.rng.below(13);
        if manner == 12 {
            return self.use_every_value(&run, low, high);
        }
        let few = self.rng.pick(&[1, 2, 4, values.len() as i64]);
        for (at, value) in (0..).zip(&mut values[segment]) {
            *value = match manner {
                0 => fresh,
                1 => kept,
                2 => self.rng.pick(&[fresh, kept]),
                3 => kept.saturating_add(step.saturating_mul(at)),
                4 => value.saturating_add(high.saturating_sub(most)),
                5 => value.saturating_add(fresh.saturating_sub(kept)),
                6 => value.saturating_mul(factor),
                7 => *value - *value % constant,
                8 => value.saturating_add(constant.saturating_mul(self.rng.between(0, 1))),
                9 => base.saturating_add(self.rng.between(if low < 0 { -few } else { 0 }, few)),
                10 => self.rng.between(low, high),
                _ => nudged(self.new_value(first), self.rng),
            };
        }
        self.set_run(&run, &values)
    }

    /// Every value of a small range, such as the whole alphabet, or all but one.
    fn use_every_value(&mut self, run: &Run, low: i64, high: i64) -> Option<()> {
        let mut values = Vec::from_iter(low..=(high.abs_diff(low) < 1000).then_some(high)?);
        let (last, any) = (values.len() - 1, self.rng.index(values.len()));
        let left_out = self.rng.pick(&[None, Some(0), Some(last), Some(any)]);
        left_out.filter(|_| last > 0).map(|at| values.remove(at));
        if self.rng.one_in(2) {
            self.rng.shuffle(&mut values);
        }
        self.set_run(run, &values)
    }

    /// Makes a run a copy or near copy of another, or splices that in. The other is the donor's, if there is one.
    pub(super) fn copy_run(&mut self, donor: Option<&Tape>) -> Option<()> {
        let target = self.choose_run(|kind| !matches!(kind, Kind::Vertex(_)))?;
        let (tape, kind) = (donor.unwrap_or(&self.tape), &self.spec.fields[target.field].kind);
        let is_alike = |&cell: &usize| {
            let field = &self.spec.fields[tape.cells[cell].field];
            field.kind == *kind && !field.is_size && (donor.is_none() || tape.cells[cell].field == target.field)
        };
        let alike: Vec<usize> = (0..tape.cells.len()).filter(is_alike).collect();
        let others: Vec<usize> =
            alike.iter().copied().filter(|cell| donor.is_some() || target.cells.binary_search(cell).is_err()).collect();
        // A run with nothing like it can still take a copy of itself.
        let source = self.choose(if others.is_empty() { &alike } else { &others })?;
        let tape = donor.unwrap_or(&self.tape);
        let (mut copy, mut own) = (Run::around(tape, source, false).values(tape), target.values(&self.tape));
        let (at, any) = (self.rng.index(own.len() + 1), self.rng.index(copy.len()));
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
        self.set_run(&target, &copy)
    }

    /// Puts a pair of neighbouring values, such as two brackets, round a part of their run.
    pub(super) fn enclose(&mut self) -> Option<()> {
        let run = self.choose_run(|kind| !matches!(kind, Kind::Vertex(_))).filter(|run| run.list.is_some())?;
        let mut values = run.values(&self.tape);
        let (at, part) = (self.rng.index(values.len()), self.segment(values.len()));
        let (open, close) = (values[at], *values.get(at + 1).unwrap_or(&values[at]));
        let part = if self.rng.one_in(2) { at + 1..at + 1 } else { part };
        for _ in 0..self.rng.pick(&[1, 1, 2, 4, 16]) {
            let grown = values.len() - run.cells.len();
            values.insert(part.end + grown, close);
            values.insert(part.start, open);
        }
        self.set_run(&run, &values)
    }

    /// Writes a word from the source into a string: whole, or after a false start.
    pub(super) fn plant_word(&mut self) -> Option<()> {
        let run = self.choose_run(|kind| matches!(kind, Kind::Letter(_)))?;
        let Kind::Letter(letters) = &self.spec.fields[run.field].kind else { return None };
        let mut words = self.dictionary.words_in(letters);
        if words.iter().any(|word| word.len() > 1) && !self.rng.one_in(4) {
            words.retain(|word| word.len() > 1);
        }
        let [word, other] = [(); 2].map(|()| words.get(self.rng.index(words.len().max(1))).cloned());
        let (mut word, cut) = (word?, self.rng.below(64) as usize);
        match self.rng.below(8) {
            0..=1 => word = [&word[..1 + cut % word.len()], &word].concat(),
            2 => word.extend(other?),
            3 => self.rearrange(&mut word),
            _ => {}
        }
        self.write_word(&run, &word)
    }

    /// Puts a word in place of a run, over a part of it, or into it.
    pub(super) fn write_word(&mut self, run: &Run, word: &[i64]) -> Option<()> {
        let mut values = run.values(&self.tape);
        let anywhere = self.rng.index(values.len() + 1);
        let at = self.rng.pick(&[anywhere, anywhere, 0, values.len()]);
        let replaced = match self.rng.below(3) {
            0 => 0..values.len(),
            1 => at..at,
            _ => at.min(values.len().saturating_sub(word.len()))..values.len().min(at + word.len()),
        };
        values.splice(replaced, word.iter().copied());
        self.set_run(run, &values)
    }
}
