//! Mutations that add, drop and move rows, and keep counts and parallel lists in step.

use rustc_hash::FxHashSet;

use super::{MOST_CELLS, Mutator, log_uniform};
use crate::format::spec::{FieldSet, Kind, Repeat};
use crate::format::tape::{Cell, Tape};

/// The index of the last value before `before` that belongs to one of these variables.
pub(super) fn latest(tape: &Tape, fields: FieldSet, before: usize) -> Option<usize> {
    if fields.is_empty() {
        return None;
    }
    tape.cells[..before].iter().rposition(|cell| fields.has(cell.field))
}

impl Mutator<'_> {
    /// The cell that decides a list's count. In `s:[a-z]{n}` that is `n`, and not the string's own length.
    pub(super) fn count_cell(&self, list: usize) -> Option<usize> {
        let mut cell = self.tape.lists[list].count_cell?;
        // A length fixed by a formula is followed to the variable that it names.
        while self.field(cell).low == self.field(cell).high {
            cell = latest(&self.tape, self.field(cell).high.fields(), cell)?;
        }
        Some(cell)
    }

    /// Gives a list these of its rows. Lists with the same count follow if the length changes, and else half the time.
    pub(super) fn reorder(&mut self, list: usize, order: Vec<usize>) -> Option<()> {
        let length = self.tape.lists[list].len();
        let change = order.len() as i64 - length as i64;
        if change != 0 {
            let count = self.count_cell(list)?;
            let cell = self.tape.cells[count];
            if !(cell.low..=cell.high).contains(&cell.value.saturating_add(change)) {
                return None;
            }
            self.set_count(count, cell.value + change)?;
        }
        let count = self.count_cell(list);
        let others_follow = count.is_some() && (change != 0 || self.rng.one_in(2));
        for other in 0..self.tape.lists.len() {
            let is_parallel = self.tape.lists[other].len() == length && self.count_cell(other) == count;
            if other == list || (others_follow && is_parallel) {
                self.edit.orders.insert(other, order.clone());
            }
        }
        Some(())
    }

    /// Changes a count. The lists that grow by it repeat their rows, in turn or at random.
    pub(super) fn set_count(&mut self, count: usize, value: i64) -> Option<()> {
        let old = self.tape.cells[count].value.max(1);
        let in_turn = self.rng.one_in(2);
        let lists: Vec<usize> =
            (0..self.tape.lists.len()).filter(|&list| self.count_cell(list) == Some(count)).collect();
        // Several lists from one repeat mean that it is nested. A count of both rows and columns grows the case by its square.
        let repeats = FxHashSet::from_iter(lists.iter().map(|&list| self.tape.lists[list].repeat)).len();
        let growth = (value as f64 / old as f64).powi(if lists.len() > repeats { 2 } else { 1 });
        if value > old && growth * self.tape.cells.len() as f64 > 2.0 * self.most_cells as f64 {
            return None;
        }
        self.edit.values[count] = value;
        for list in lists {
            let length = self.tape.lists[list].len();
            let needed = if length == 0 { 0 } else { (length + 1) * value.max(0) as usize / old as usize + 1 };
            let row = |at| if at < length || in_turn { at % length } else { self.rng.index(length) };
            self.edit.orders.insert(list, (0..needed).map(row).collect());
        }
        Some(())
    }

    /// A list that is not empty. Each repeat of the format is as likely as any other.
    pub(super) fn choose_list(&mut self, is_wanted: impl Fn(&Repeat) -> bool) -> Option<usize> {
        let repeat =
            self.choose(&Vec::from_iter((0..self.spec.repeats.len()).filter(|&at| is_wanted(&self.spec.repeats[at]))))?;
        let lists = &self.tape.lists;
        self.choose(&Vec::from_iter((0..lists.len()).filter(|&at| lists[at].repeat == repeat && lists[at].len() > 0)))
    }

    /// Drops, keeps, copies, repeats, swaps or reverses some rows.
    pub(super) fn change_rows(&mut self) -> Option<()> {
        let list = self.choose_list(|_| true)?;
        let mut order = Vec::from_iter(0..self.tape.lists[list].len());
        let length = order.len();
        let size = log_uniform(length as u64, self.rng) as usize;
        let start = self.rng.index(length - size + 1);
        let at = self.rng.index(length + 1);
        let piece = start..start + size;
        match self.rng.below(10) {
            0..=1 => drop(order.drain(piece)),
            2 => order = piece.collect(),
            3..=4 => drop(order.splice(at..at, piece)),
            5..=6 => {
                let times = log_uniform((300 / size).max(2) as u64, self.rng) as usize;
                order.splice(start..start, piece.cycle().take(size * times));
            }
            7 => order.swap(start, at % length),
            8 => order[piece].reverse(),
            _ => order[start] = at % length,
        }
        self.reorder(list, order)
    }

    /// Makes the second half of a list the first again, in its order or in another.
    pub(super) fn match_halves(&mut self) -> Option<()> {
        let list = self.choose_list(|_| true)?;
        let length = self.tape.lists[list].len();
        let half = Some(length / 2).filter(|&half| half > 0)?;
        let mut order = Vec::from_iter((0..length - half).chain(0..half));
        match self.rng.below(4) {
            0 => order[length - half..].reverse(),
            1 => self.rng.shuffle(&mut order[length - half..]),
            _ => {}
        }
        self.reorder(list, order)
    }

    /// Adds new rows, most often at the end, where they cannot make the earlier ones invalid.
    pub(super) fn add_rows(&mut self) -> Option<()> {
        let list = self.choose_list(|_| true)?;
        let length = self.tape.lists[list].len();
        let count = self.rng.pick(&[1, 1, 1, 2, 4, 12]);
        let at = if self.rng.one_in(3) { self.rng.index(length + 1) } else { length };
        let copies: Vec<usize> = (0..count).map(|_| self.rng.index(length)).collect();
        self.reorder(list, (0..at).chain(copies).chain(at..length).collect())?;
        // Twice: a changed value may pick another form of the row, whose values must be drawn too.
        for _ in 0..2 {
            self.commit()?;
            let marks = &self.tape.lists.get(list)?.marks;
            for cell in marks.get(at)?.cell..marks.get(at + count)?.cell {
                let Cell { low, high, .. } = self.tape.cells[cell];
                if low < high && !self.field(cell).is_count() && self.rng.one_in(2) {
                    let has_variable_bound = !self.field(cell).high.fields().is_empty();
                    self.edit.values[cell] =
                        if has_variable_bound { self.rng.between(low, high) } else { self.new_value(cell) };
                }
            }
        }
        Some(())
    }

    pub(super) fn change_count(&mut self) -> Option<()> {
        let mut counts = self.cells_where(|field| field.is_size);
        counts.retain(|&cell| self.tape.cells[cell].low < self.tape.cells[cell].high);
        // The first count is usually that of the whole case.
        let count = if self.rng.one_in(3) { counts.first().copied() } else { self.choose(&counts) }?;
        let Cell { value: old, low, high, .. } = self.tape.cells[count];
        let most = high.min(low.saturating_add(MOST_CELLS as i64 / 4));
        let constant =
            self.choose(self.dictionary.numbers_within(low.max(3), most)).unwrap_or(old) + self.rng.between(-1, 1);
        let any = log_uniform(most as u64, self.rng) as i64;
        let other = self.some_number().unwrap_or(old);
        let value = self.rng.pick(&[old - 1, old + 1, old + 1, old / 2, 2 * old, low, most, constant, any, other]);
        self.set_count(count, value.clamp(low, most.max(old)))
    }

    /// Splits a number in two, or merges two neighbours, which keeps the sum of a list.
    pub(super) fn split_or_merge(&mut self) -> Option<()> {
        let column = self.choose_column(Kind::is_number).filter(|column| column.list.is_some())?;
        let mut values = column.values(&self.tape);
        let at = self.rng.index(values.len());
        if at > 0 && self.rng.one_in(2) {
            let merged = values.remove(at);
            values[at - 1] = values[at - 1].saturating_add(merged);
        } else {
            let any = self.rng.between(values[at].min(0), values[at].max(0));
            let part = self.rng.pick(&[values[at] / 2, any]);
            values[at] -= part;
            values.insert(at, part);
        }
        self.set_column(&column, &values)
    }
}
