//! Removes a range of positions from a count, and renumbers whatever refers to them.
//!
//! The cell of a count such as `n` is called an axis. Lists of about `n` rows lie along it, and the values that `n`
//! bounds (ends of queries, vertices, parents, a permutation) are pointers into it.

mod graph;

use std::ops::Range;

use crate::format::expr::Expr;
use crate::format::spec::{FieldId, FieldSet, Kind, RuleKind, Shape, Spec};
use crate::format::tape::{Cut, Edit, List, Tape};

/// What becomes of the rest of the case. Which one keeps a failure depends on the bug.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum RemovalMode {
    /// Ranges close up, a permutation keeps its order, and removed vertices merge into neighbours.
    CloseUp,
    /// What pointed at a removed row points where that row did, which shortens a cycle.
    Bypass,
    /// Rows that point at a removed position go too.
    Cascade,
    /// Values are not positions, and stay as they are.
    KeepValues,
    /// The removed values are added to the row beside them, which keeps sums.
    Absorb,
    /// All other values go to their upper bound, as an overflow needs when it has fewer terms.
    Raise,
    /// All other values go to their lower bound.
    Sink,
}

impl RemovalMode {
    pub const ALL: [Self; 7] =
        [Self::CloseUp, Self::Bypass, Self::Cascade, Self::KeepValues, Self::Raise, Self::Sink, Self::Absorb];
}

struct Removal<'a> {
    spec: &'a Spec,
    tape: &'a Tape,
    edit: &'a mut Edit,
    axis: usize,
    /// The axis's count before the removal.
    extent: i64,
    removed: Range<i64>,
    mode: RemovalMode,
    /// The cells that this occurrence of the axis can affect.
    scope: Range<usize>,
    /// The fields that point into the axis.
    pointers: FieldSet,
    /// For a graph on the axis, the vertex that each removed one merges into.
    survivors: Vec<Option<i64>>,
}

/// The count in this cell and how far it can go down, if it is a count that can.
pub(super) fn removable(spec: &Spec, tape: &Tape, axis: usize) -> Option<(i64, i64)> {
    let cell = tape.cells.get(axis).filter(|cell| spec.fields[cell.field].is_size)?;
    Some((cell.value, cell.value.checked_sub(cell.low.max(0))?)).filter(|&(_, spare)| spare > 0)
}

/// Adds to `edit` the removal of the positions `removed`, counted from 0, from the count in cell `axis`.
pub(super) fn remove(spec: &Spec, tape: &Tape, edit: &mut Edit, axis: usize, removed: Range<i64>, mode: RemovalMode) {
    let field = tape.cells[axis].field;
    let extent = tape.cells[axis].value;
    let length = removed.end - removed.start;
    edit.values[axis] = extent - length;
    let start = removed.start as usize;
    let ends_align = mode != RemovalMode::KeepValues;
    edit.cuts.push(Cut { field, extent: extent as usize, start, length: length as usize, ends_align });

    let later = tape.cells[axis + 1..].iter().take_while(|cell| cell.field > field).count();
    let scope = axis + 1..axis + 1 + later;
    let pointers = pointers(spec, field);
    let mut removal = Removal { spec, tape, edit, axis, extent, removed, mode, scope, pointers, survivors: Vec::new() };
    let first = tape.lists.partition_point(|list| list.marks[0].cell <= axis);
    let lists = first..tape.lists.partition_point(|list| list.marks[0].cell < removal.scope.end).max(first);
    let mut others = Vec::new();
    for index in lists {
        let repeat = &spec.repeats[tape.lists[index].repeat];
        match &repeat.shape {
            Shape::Edges(graph) if graph.vertices.fields().has(field) => removal.contract(index, graph),
            Shape::Edges(graph) if graph.is.connected && repeat.count == Expr::Variable(field) => {
                removal.keep_bridges(index, graph);
            }
            _ => others.push(index),
        }
    }
    removal.renumber();
    for index in others {
        removal.update_list(index);
    }
}

fn pointers(spec: &Spec, axis: FieldId) -> FieldSet {
    let mut bounded = FieldSet::of(axis);
    let mut pointers = FieldSet::default();
    for (id, field) in spec.fields.iter().enumerate() {
        if (!field.is_size || field.kind == Kind::Counter) && field.high.fields().intersects(bounded) {
            bounded |= FieldSet::of(id);
            if field.kind == Kind::Integer && field.computed.is_none() {
                pointers |= FieldSet::of(id);
            }
        }
    }
    pointers
}

impl Removal<'_> {
    fn is_pointer(&self, cell: usize) -> bool {
        let cell = &self.tape.cells[cell];
        self.pointers.has(cell.field) && cell.high <= self.extent.saturating_add(1)
    }

    /// The value by which this field names the first position.
    fn base(&self, field: FieldId) -> i64 {
        match self.spec.fields[field].low.fields().iter().find(|&other| self.pointers.has(other)) {
            Some(left_end) => self.base(left_end),
            None => i64::from(self.spec.ranges[field].low > 0),
        }
    }

    fn position(&self, cell: usize) -> i64 {
        let cell = &self.tape.cells[cell];
        cell.value.saturating_sub(self.base(cell.field))
    }

    /// The new number of a position. For a removed one, that of the position after the gap.
    fn moved(&self, position: i64) -> i64 {
        position - (position.clamp(self.removed.start, self.removed.end) - self.removed.start)
    }

    fn renumber(&mut self) {
        if self.pointers.is_empty() && !matches!(self.mode, RemovalMode::Raise | RemovalMode::Sink) {
            return;
        }
        let fields = &self.spec.fields;
        let left_ends = self.pointers.iter().fold(FieldSet::default(), |ends, field| ends | fields[field].low.fields());
        for index in self.scope.clone() {
            let cell = self.tape.cells[index];
            if !self.is_pointer(index) {
                if fields[cell.field].kind.is_number() && !fields[cell.field].is_size {
                    match self.mode {
                        RemovalMode::Raise => self.edit.values[index] = cell.high,
                        RemovalMode::Sink => self.edit.values[index] = cell.low,
                        _ => {}
                    }
                }
            } else if self.mode != RemovalMode::KeepValues {
                let position = self.position(index);
                let target = match self.survivors.get(position as usize) {
                    _ if !self.removed.contains(&position) => self.moved(position),
                    Some(&Some(survivor)) => self.moved(survivor),
                    // The left end of a range moves right, and anything else left.
                    _ => {
                        self.removed.start - i64::from(left_ends.has(cell.field) == (self.mode == RemovalMode::Bypass))
                    }
                };
                self.edit.values[index] = target + self.base(cell.field);
            }
        }
    }

    /// Updates a list that is no graph on the axis.
    fn update_list(&mut self, index: usize) {
        let list = &self.tape.lists[index];
        let is_along = list.count_cell == Some(self.axis) && (0..=1).contains(&(self.extent - list.len() as i64));
        let own = |field: FieldId| self.spec.fields[field].path.last() == Some(&list.repeat);
        if self.mode == RemovalMode::Cascade {
            let is_lost = |cell: usize| {
                own(self.tape.cells[cell].field) && self.is_pointer(cell) && self.removed.contains(&self.position(cell))
            };
            let lost = (0..list.len()).map(|row| list.cells(row).any(is_lost)).collect();
            return self.drop_rows(index, lost);
        }
        if !is_along || self.mode == RemovalMode::KeepValues {
            return;
        }
        if self.mode == RemovalMode::Absorb {
            self.absorb(list);
        }
        for field in self.pointers.iter().filter(|&field| own(field)) {
            let is_member = |&cell: &usize| self.tape.cells[cell].field == field && self.is_pointer(cell);
            let column: Vec<usize> = list.all_cells().filter(is_member).collect();
            let details = &self.spec.fields[field];
            let is_parent = details.high.fields().iter().any(|used| self.spec.fields[used].kind == Kind::Counter);
            if column.len() != list.len() {
                continue;
            } else if is_parent != (self.mode == RemovalMode::Bypass) {
                self.bypass(&column, self.base(field));
            } else if details.rules.iter().any(|&rule| matches!(self.spec.rules[rule].kind, RuleKind::Distinct)) {
                self.keep_order(&column);
            }
        }
    }

    /// The rows of a list along the axis that go.
    fn lost_rows(&self, rows: usize) -> Range<usize> {
        let length = ((self.removed.end - self.removed.start) as usize).min(rows);
        let start = (self.removed.start as usize).saturating_sub(self.extent as usize - rows).min(rows - length);
        start..start + length
    }

    /// Closes the gaps that the removed rows leave among distinct values, so that a permutation stays one.
    fn keep_order(&mut self, column: &[usize]) {
        let mut lost: Vec<i64> =
            column[self.lost_rows(column.len())].iter().map(|&cell| self.tape.cells[cell].value).collect();
        lost.sort_unstable();
        for &cell in column {
            let value = self.tape.cells[cell].value;
            self.edit.values[cell] = value - lost.partition_point(|&other| other < value) as i64;
        }
    }

    /// Makes each pointer to a removed row point where that row did.
    fn bypass(&mut self, column: &[usize], base: i64) {
        let lacking = self.extent - column.len() as i64;
        // Where each removed position leads. Each is followed once, so that the work stays linear.
        let mut exits: Vec<Option<i64>> = vec![None; (self.removed.end - self.removed.start) as usize];
        for &cell in column {
            let mut position = self.position(cell);
            let mut trail = Vec::new();
            while self.removed.contains(&position) {
                let slot = (position - self.removed.start) as usize;
                if let Some(exit) = exits[slot].replace(position) {
                    exits[slot] = Some(exit);
                    position = exit;
                    break;
                }
                trail.push(slot);
                position = usize::try_from(position - lacking).map_or(position, |row| self.position(column[row]));
            }
            trail.into_iter().for_each(|slot| exits[slot] = Some(position));
            self.edit.values[cell] = self.moved(position) + base;
        }
    }

    /// Adds the numbers of the removed rows to the row beside them.
    fn absorb(&mut self, list: &List) {
        let lost = self.lost_rows(list.len());
        let Some(survivor) = lost.start.checked_sub(1).or((lost.end < list.len()).then_some(lost.end)) else { return };
        for (to, from) in lost.flat_map(|row| list.cells(survivor).zip(list.cells(row))) {
            let cell = self.tape.cells[from];
            let field = &self.spec.fields[cell.field];
            let is_quantity = field.kind.is_number() && !field.is_size && !self.is_pointer(to);
            if self.tape.cells[to].field == cell.field && is_quantity {
                self.edit.values[to] = self.edit.values[to].saturating_add(cell.value);
            }
        }
    }

    fn drop_rows(&mut self, index: usize, lost: Vec<bool>) {
        let count = lost.iter().filter(|&&lost| lost).count() as i64;
        if count == 0 {
            return;
        }
        if let Some(cell) = self.tape.lists[index].count_cell.filter(|&cell| cell != self.axis) {
            self.edit.values[cell] = self.tape.cells[cell].value.saturating_sub(count);
        }
        self.edit.dropped.insert(index, lost);
    }
}
