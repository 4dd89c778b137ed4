//! The passes that make a case shorter.

use std::ops::Range;

use super::removal::{RemovalMode, remove};
use super::{Progress, Shrinker};
use crate::format::spec::Spec;
use crate::format::tape::Tape;

/// Up to this count, every position is tried in every manner.
const SHORT: i64 = 12;

/// The count in this cell and how far it can go down, if it can.
pub(super) fn slack(spec: &Spec, tape: &Tape, axis: usize) -> Option<(i64, i64)> {
    let cell = tape.cells.get(axis).filter(|cell| spec.fields[cell.field].is_size)?;
    Some((cell.value, cell.value.checked_sub(cell.low.max(0))?)).filter(|&(_, spare)| spare > 0)
}

impl Shrinker<'_> {
    pub(super) fn remove_blocks(&mut self) -> Progress {
        self.each_axis(|this, axis, _| this.sweep(axis, RemovalMode::CloseUp, 6))
    }

    pub(super) fn remove_in_other_manners(&mut self) -> Progress {
        for manner in RemovalMode::ALL.into_iter().skip(1) {
            let patience = |count| if count <= SHORT { SHORT as usize } else { 2 };
            if self.each_axis(|this, axis, count| this.sweep(axis, manner, patience(count)))? {
                return Ok(true);
            }
        }
        self.each_axis(Self::remove_from_equal_axes)
    }

    pub(super) fn remove_patiently(&mut self) -> Progress {
        self.each_axis(|this, axis, count| {
            // Neighbours that only go together, such as a pair of brackets, may start anywhere.
            let mut progress = false;
            for start in (0..if count <= 100 { count - 1 } else { 0 }).rev() {
                if slack(this.spec, &this.best, axis).is_some_and(|(count, spare)| spare >= 2 && start + 2 <= count) {
                    progress |= this.try_removal(&[axis], start..start + 2, RemovalMode::CloseUp)?;
                }
            }
            Ok(progress || this.blocks(axis, 1, RemovalMode::CloseUp, if count <= 200 { 200 } else { 30 })?)
        })
    }

    /// A square grid, or two strings of one length, may fail only while they stay so.
    fn remove_from_equal_axes(&mut self, axis: usize, count: i64) -> Progress {
        let cells = &self.best.cells;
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

    fn each_axis(&mut self, mut pass: impl FnMut(&mut Self, usize, i64) -> Progress) -> Progress {
        let (mut axis, mut progress) = (0, false);
        while axis < self.best.cells.len() {
            if let Some((count, _)) = slack(self.spec, &self.best, axis) {
                progress |= pass(self, axis, count)?;
            }
            axis += 1;
        }
        Ok(progress)
    }

    /// Removes all that may go, then halves, quarters and so on.
    fn sweep(&mut self, axis: usize, manner: RemovalMode, patience: usize) -> Progress {
        let Some((count, spare)) = slack(self.spec, &self.best, axis) else { return Ok(false) };
        if manner == RemovalMode::CloseUp && self.try_removal(&[axis], count - spare..count, manner)? {
            return Ok(true);
        }
        let (mut length, mut progress) = (count, false);
        while let Some((count, spare)) = slack(self.spec, &self.best, axis) {
            let singly = count <= SHORT && manner != RemovalMode::CloseUp;
            length = if singly { 1 } else { (length.min(count) / 2).clamp(1, spare) };
            progress |= self.blocks(axis, length, manner, patience)?;
            if length == 1 {
                break;
            }
        }
        Ok(progress)
    }

    /// Tries blocks of one length from the end backwards, until `patience` in a row have passed.
    fn blocks(&mut self, axis: usize, length: i64, manner: RemovalMode, patience: usize) -> Progress {
        let (mut end, mut misses, mut progress) = (i64::MAX, 0, false);
        while let Some((count, spare)) = slack(self.spec, &self.best, axis).filter(|_| end > 0 && misses < patience) {
            end = end.min(count);
            // An odd few at the start go with the last block.
            let start = end - spare.min(if end - length < length / 2 { end } else { length });
            let removed = self.try_removal(&[axis], start..end, manner)?;
            misses = if removed { 0 } else { misses + 1 };
            progress |= removed;
            end = start;
        }
        Ok(progress)
    }

    fn try_removal(&mut self, axes: &[usize], gone: Range<i64>, manner: RemovalMode) -> Progress {
        let mut edit = self.best.edit();
        for &axis in axes {
            remove(self.spec, &self.best, &mut edit, axis, gone.clone(), manner);
        }
        self.try_edit(&edit)
    }
}
