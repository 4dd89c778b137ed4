//! The passes that make a case shorter. An axis is the cell of a count, such as `n`: see `removal`.

use std::ops::Range;

use super::Shrinker;
use super::driver::{Blocks, Progress};
use super::removal::{RemovalMode, removable, remove};

/// Up to this count, every position is tried in every mode. The attempts grow with both.
const SHORT: i64 = 12;

impl Shrinker<'_> {
    /// For each axis, removes all that may go, or else ever shorter blocks.
    pub(super) fn remove_blocks(&mut self) -> Progress {
        self.each_axis(|this, axis, count, spare| {
            Ok(this.try_removal(&[axis], count - spare..count, RemovalMode::CloseUp)?
                || this.in_blocks(axis, RemovalMode::CloseUp, 6, |blocks, this| blocks.sweep(this, 0))?)
        })
    }

    pub(super) fn remove_in_other_modes(&mut self) -> Progress {
        for mode in RemovalMode::ALL.into_iter().skip(1) {
            let sweep = |this: &mut Self, axis, count, _| {
                let patience = if count <= SHORT { SHORT as usize } else { 2 };
                this.in_blocks(axis, mode, patience, |blocks, this| blocks.sweep(this, SHORT))
            };
            if self.each_axis(sweep)? {
                return Ok(true);
            }
        }
        self.each_axis(|this, axis, count, _| this.remove_from_equal_axes(axis, count))
    }

    /// Takes an attempt for each position, so it is complete only for counts of a few hundred.
    pub(super) fn remove_pairs_and_singles(&mut self) -> Progress {
        self.each_axis(|this, axis, count, _| {
            // Neighbours that only go together, such as a pair of brackets, may start anywhere.
            let mut progress = false;
            for start in (0..if count <= 100 { count - 1 } else { 0 }).rev() {
                if removable(this.spec, &this.driver.best, axis)
                    .is_some_and(|(count, spare)| spare >= 2 && start + 2 <= count)
                {
                    progress |= this.try_removal(&[axis], start..start + 2, RemovalMode::CloseUp)?;
                }
            }
            let patience = if count <= 200 { 200 } else { 30 };
            Ok(progress
                || this.in_blocks(axis, RemovalMode::CloseUp, patience, |blocks, this| blocks.remove_each(this, 1))?)
        })
    }

    /// A square grid, or two strings of one length, may fail only while they stay so.
    fn remove_from_equal_axes(&mut self, axis: usize, count: i64) -> Progress {
        let cells = &self.driver.best.cells;
        let twin = |&other: &usize| cells[other].value == count && self.spec.fields[cells[other].field].is_size;
        let axes: Vec<usize> = (axis..cells.len()).filter(twin).collect();
        if axes.len() < 2 || (0..axis).any(|other| twin(&other)) {
            return Ok(false);
        }
        // The later axes move on the tape, so stop at the first success.
        let mut length = count;
        while length > 1 {
            length /= 2;
            for start in (0..count / length).rev().take(SHORT as usize).map(|block| block * length) {
                if self.try_removal(&axes, start..start + length, RemovalMode::CloseUp)? {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    /// Calls `pass` with each axis that can go down, its count, and how far it can.
    fn each_axis(&mut self, mut pass: impl FnMut(&mut Self, usize, i64, i64) -> Progress) -> Progress {
        let mut axis = 0;
        let mut progress = false;
        while axis < self.driver.best.cells.len() {
            if let Some((count, spare)) = removable(self.spec, &self.driver.best, axis) {
                progress |= pass(self, axis, count, spare)?;
            }
            axis += 1;
        }
        Ok(progress)
    }

    fn in_blocks(&mut self, axis: usize, mode: RemovalMode, patience: usize, pass: BlockPass<Self>) -> Progress {
        let extent = &|this: &Self| removable(this.spec, &this.driver.best, axis);
        pass(&Blocks { extent, remove: &|this, block| this.try_removal(&[axis], block, mode), patience }, self)
    }

    fn try_removal(&mut self, axes: &[usize], removed: Range<i64>, mode: RemovalMode) -> Progress {
        let mut edit = self.driver.best.edit();
        for &axis in axes {
            remove(self.spec, &self.driver.best, &mut edit, axis, removed.clone(), mode);
        }
        self.try_edit(&edit)
    }
}

type BlockPass<S> = fn(&Blocks<'_, S>, &mut S) -> Progress;
