//! The passes that bring values nearer to zero.

use super::{Progress, Shrinker};
use crate::format::expr::simplest;
use crate::format::spec::{FieldId, FieldSet, Kind};

/// Nobody traces a case with more uneven values than this by hand, so they are not lowered one by one.
const MAX_SINGLES: usize = 150;

impl Shrinker<'_> {
    /// Changes many values at a stroke.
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
        let is_quantity =
            |id: FieldId, kind: &Kind| kind.is_number() && self.spec.fields[id].high.fields() == FieldSet::default();
        progress |= self.divide(&self.cells_where(is_quantity))?;
        for field in 0..self.spec.fields.len() {
            let cells = self.cells_where(|id, kind| id == field && kind.is_number());
            progress |= cells.len() > 1 && self.shift(&cells)?;
        }
        let uneven = self.uneven(&self.cells_where(|_, kind| !matches!(kind, Kind::Branch(_))));
        for &cell in uneven.iter().filter(|_| uneven.len() <= MAX_SINGLES) {
            // Equal values may have to stay equal.
            let (cells, fields) = (&self.best.cells, &self.spec.fields);
            let is_number = |other: usize| fields[cells[other].field].kind.is_number();
            let is_equal =
                |&other: &usize| cells[other].value == cells[cell].value && is_number(other) == is_number(cell);
            let equals: Vec<usize> = uneven.iter().copied().filter(is_equal).collect();
            progress |= equals.len() > 1 && equals[0] == cell && self.shift(&equals)?;
            progress |= self.shift(&[cell])?;
            progress |= self.map(&[cell], i64::saturating_abs)?;
        }
        // Neighbours may have to keep their difference, as the ends of a range do.
        for pair in self.uneven(&numbers).windows(2).filter(|_| uneven.len() <= MAX_SINGLES) {
            progress |= self.shift(pair)?;
        }
        Ok(progress)
    }

    pub(super) fn cells_where(&self, wanted: impl Fn(FieldId, &Kind) -> bool) -> Vec<usize> {
        let wanted: Vec<bool> =
            self.spec.fields.iter().enumerate().map(|(id, field)| !field.is_size && wanted(id, &field.kind)).collect();
        (0..self.best.cells.len()).filter(|&cell| wanted[self.best.cells[cell].field]).collect()
    }

    /// The simplest value that this cell's field can ever have.
    pub(super) fn target(&self, cell: usize) -> i64 {
        let range = self.spec.ranges[self.best.cells[cell].field];
        simplest(range.low as i64, range.high as i64)
    }

    fn uneven(&self, cells: &[usize]) -> Vec<usize> {
        cells.iter().copied().filter(|&cell| self.best.cells[cell].value != self.target(cell)).collect()
    }

    pub(super) fn map(&mut self, cells: &[usize], change: impl Fn(i64) -> i64) -> Progress {
        if cells.iter().map(|&cell| self.best.cells[cell].value).all(|value| change(value) == value) {
            return Ok(false);
        }
        let mut edit = self.best.edit();
        for &cell in cells {
            edit.values[cell] = change(edit.values[cell]);
        }
        self.try_values(&edit)
    }

    /// Gives all the simplest value, then halves of them, quarters and so on.
    fn flatten(&mut self, cells: &[usize]) -> Progress {
        let (mut length, mut progress) = (usize::MAX, false);
        loop {
            let uneven = self.uneven(cells);
            length = (length / 2).min(uneven.len());
            if length < 2 || (length < 4 && length < uneven.len()) {
                return Ok(progress);
            }
            let mut misses = 0;
            for block in uneven.chunks(length) {
                let flattened = misses < 4 && self.map(block, |_| 0)?;
                misses = if flattened { 0 } else { misses + 1 };
                progress |= flattened;
            }
        }
    }

    /// Replaces values by their ranks, which keeps signs, ties and order.
    fn rank(&mut self, cells: &[usize]) -> Progress {
        let mut known: Vec<i64> = cells.iter().map(|&cell| self.best.cells[cell].value).chain([0]).collect();
        known.sort_unstable();
        known.dedup();
        let place = |value: i64| known.partition_point(|&other| other < value) as i64;
        self.map(cells, |value| place(value) - place(0))
    }

    /// Scales all down together, which keeps their ratios.
    fn divide(&mut self, cells: &[usize]) -> Progress {
        let mut progress = false;
        for divisor in [1_000_000, 1000, 10, 2] {
            let is_large = |this: &Self| {
                cells.iter().filter(|&&cell| this.best.cells[cell].value.unsigned_abs() > 4 * divisor as u64).count()
                    > 1
            };
            while is_large(self) && self.map(cells, |value| value / divisor)? {
                progress = true;
            }
        }
        Ok(progress)
    }

    /// Moves these cells toward zero, all by the same amount, as far as the failure allows.
    fn shift(&mut self, cells: &[usize]) -> Progress {
        let offset = |&cell: &usize| i128::from(self.best.cells[cell].value) - i128::from(self.target(cell));
        let sign = cells.first().map_or(0, |cell| offset(cell).signum());
        let Some(distance @ 1..) = cells.iter().map(|cell| offset(cell) * sign).min() else { return Ok(false) };
        let start = self.best.edit();
        let mut fails_at = |left: i128| {
            let mut edit = start.clone();
            for &cell in cells {
                edit.values[cell] = (i128::from(edit.values[cell]) - sign * (distance - left)) as i64;
            }
            self.try_values(&edit)
        };
        let eagerly = if distance <= 5 { distance } else { 3 };
        for left in 0..eagerly {
            if fails_at(left)? {
                return Ok(true);
            }
        }
        // A search is worth its attempts only if some step down works at all.
        for (mut passing, mut failing) in
            [(2, distance / 2), (distance / 2, distance - 1), (distance / 2, distance - 2)]
        {
            if failing >= eagerly && fails_at(failing)? {
                // Often only the last few units are to spare.
                if passing > 2 && failing - 4 > passing {
                    *(if fails_at(failing - 4)? { &mut failing } else { &mut passing }) = failing - 4;
                }
                while failing - passing > 1 {
                    let middle =
                        if failing > 4 * passing { (failing * passing).isqrt() } else { (failing + passing) / 2 };
                    *(if fails_at(middle)? { &mut failing } else { &mut passing }) = middle;
                }
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Turns lines of `one of` into the first kind.
    fn first_kinds(&mut self) -> Progress {
        let mut progress = false;
        // Backwards, since a line's length can change.
        for cell in self.cells_where(|_, kind| matches!(kind, Kind::Branch(_))).into_iter().rev().take(MAX_SINGLES) {
            let mut edit = self.best.edit();
            if edit.values.get_mut(cell).is_some_and(|kind| std::mem::take(kind) != 0) {
                progress |= self.try_edit(&edit)?;
            }
        }
        Ok(progress)
    }
}
