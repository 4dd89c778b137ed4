//! The passes that bring values nearer to zero.

use super::Shrinker;
use super::driver::{Progress, lower};
use crate::format::expr::simplest;
use crate::format::spec::{FieldId, Kind};

/// Nobody traces a case with more values than this by hand, so they are not lowered one by one.
const MAX_SINGLES: usize = 150;

impl Shrinker<'_> {
    /// Changes many values in each attempt.
    pub(super) fn simplify_fields(&mut self) -> Progress {
        let mut progress = self.rank(&self.cells_where(|_, kind| kind.is_number()))?;
        for field in 0..self.spec.fields.len() {
            let cells = self.cells_where(|id, kind| id == field && !matches!(kind, Kind::Branch(_) | Kind::Vertex(_)));
            if cells.len() > 1 {
                progress |= self.flatten(&cells)?;
                progress |= self.rank(&cells)?;
            }
        }
        Ok(progress)
    }

    pub(super) fn lower_values(&mut self) -> Progress {
        let mut progress = self.first_kinds()?;
        let numbers = self.cells_where(|_, kind| kind.is_number());
        let is_quantity = |id: FieldId, kind: &Kind| kind.is_number() && self.spec.fields[id].high.fields().is_empty();
        progress |= self.divide(&self.cells_where(is_quantity))?;
        for field in 0..self.spec.fields.len() {
            let cells = self.cells_where(|id, kind| id == field && kind.is_number());
            progress |= cells.len() > 1 && self.shift(&cells)?;
        }
        let unsimplified = self.unsimplified(&self.cells_where(|_, kind| !matches!(kind, Kind::Branch(_))));
        if unsimplified.len() > MAX_SINGLES {
            return Ok(progress);
        }
        for &cell in &unsimplified {
            // Equal values may have to stay equal.
            let cells = &self.driver.best.cells;
            let fields = &self.spec.fields;
            let is_number = |other: usize| fields[cells[other].field].kind.is_number();
            let is_equal =
                |&other: &usize| cells[other].value == cells[cell].value && is_number(other) == is_number(cell);
            let equals: Vec<usize> = unsimplified.iter().copied().filter(is_equal).collect();
            progress |= equals.len() > 1 && equals[0] == cell && self.shift(&equals)?;
            progress |= self.shift(&[cell])?;
            progress |= self.map(&[cell], i64::saturating_abs)?;
        }
        // Neighbours may have to keep their difference, as the ends of a range do.
        for pair in self.unsimplified(&numbers).windows(2) {
            progress |= self.shift(pair)?;
        }
        Ok(progress)
    }

    /// The cells of the wanted fields, except for counts.
    pub(super) fn cells_where(&self, wanted: impl Fn(FieldId, &Kind) -> bool) -> Vec<usize> {
        let wanted: Vec<bool> =
            self.spec.fields.iter().enumerate().map(|(id, field)| !field.is_size && wanted(id, &field.kind)).collect();
        (0..self.driver.best.cells.len()).filter(|&cell| wanted[self.driver.best.cells[cell].field]).collect()
    }

    /// The simplest value that this cell's field can ever have.
    pub(super) fn target(&self, cell: usize) -> i64 {
        let range = self.spec.ranges[self.driver.best.cells[cell].field];
        simplest(range.low as i64, range.high as i64)
    }

    fn unsimplified(&self, cells: &[usize]) -> Vec<usize> {
        cells.iter().copied().filter(|&cell| self.driver.best.cells[cell].value != self.target(cell)).collect()
    }

    pub(super) fn map(&mut self, cells: &[usize], change: impl Fn(i64) -> i64) -> Progress {
        if cells.iter().map(|&cell| self.driver.best.cells[cell].value).all(|value| change(value) == value) {
            return Ok(false);
        }
        let mut edit = self.driver.best.edit();
        for &cell in cells {
            edit.values[cell] = change(edit.values[cell]);
        }
        self.try_values(&edit)
    }

    /// Sets all to their simplest value, then halves of them, quarters and so on. Blocks under 4 are left to `shift`.
    fn flatten(&mut self, cells: &[usize]) -> Progress {
        let mut length = usize::MAX;
        let mut progress = false;
        loop {
            let unsimplified = self.unsimplified(cells);
            length = (length / 2).min(unsimplified.len());
            if length < 2 || (length < 4 && length < unsimplified.len()) {
                return Ok(progress);
            }
            let mut misses = 0;
            for block in unsimplified.chunks(length) {
                let flattened = misses < 4 && self.map(block, |_| 0)?;
                misses = if flattened { 0 } else { misses + 1 };
                progress |= flattened;
            }
        }
    }

    /// Replaces values by their ranks, which keeps signs, ties and order.
    fn rank(&mut self, cells: &[usize]) -> Progress {
        let mut known: Vec<i64> = cells.iter().map(|&cell| self.driver.best.cells[cell].value).chain([0]).collect();
        known.sort_unstable();
        known.dedup();
        let place = |value: i64| known.partition_point(|&other| other < value) as i64;
        self.map(cells, |value| place(value) - place(0))
    }

    /// Scales all down together, which keeps their ratios.
    fn divide(&mut self, cells: &[usize]) -> Progress {
        let mut progress = false;
        for divisor in [1_000_000, 1000, 10, 2] {
            let is_large =
                |this: &Self, cell: usize| this.driver.best.cells[cell].value.unsigned_abs() > 4 * divisor as u64;
            let has_ratios = |this: &Self| cells.iter().filter(|&&cell| is_large(this, cell)).count() > 1;
            while has_ratios(self) && self.map(cells, |value| value / divisor)? {
                progress = true;
            }
        }
        Ok(progress)
    }

    /// Moves these cells toward zero, all by the same amount, as far as the failure allows.
    fn shift(&mut self, cells: &[usize]) -> Progress {
        let offset = |&cell: &usize| i128::from(self.driver.best.cells[cell].value) - i128::from(self.target(cell));
        let sign = cells.first().map_or(0, |cell| offset(cell).signum());
        let Some(distance @ 1..) = cells.iter().map(|cell| offset(cell) * sign).min() else { return Ok(false) };
        let start = self.driver.best.edit();
        lower(distance, |left| {
            let mut edit = start.clone();
            for &cell in cells {
                edit.values[cell] = (i128::from(edit.values[cell]) - sign * (distance - left)) as i64;
            }
            self.try_values(&edit)
        })
    }

    /// Turns lines of `one of` into the first kind.
    fn first_kinds(&mut self) -> Progress {
        let mut progress = false;
        // Backwards, since a line's length can change.
        for cell in self.cells_where(|_, kind| matches!(kind, Kind::Branch(_))).into_iter().rev().take(MAX_SINGLES) {
            let mut edit = self.driver.best.edit();
            if edit.values.get_mut(cell).is_some_and(|kind| std::mem::take(kind) != 0) {
                progress |= self.try_edit(&edit)?;
            }
        }
        Ok(progress)
    }
}
