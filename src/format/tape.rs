//! A tape: a case as its values and the rows that they stand in. Replay turns any edit of it into a valid case.

use rustc_hash::FxHashMap;

use super::expr::{Expr, Op};
use super::read::{Reader, check_unambiguous};
use super::repair::{Repaired, repaired_text};
use super::spec::{FieldId, FieldSet, RepeatId, Spec};
use super::walk::{Source, State, Step};

#[derive(Debug, Clone, Default)]
pub(super) struct Tape {
    pub text: String,
    pub cells: Vec<Cell>,
    /// In the order in which they begin.
    pub lists: Vec<List>,
}

/// A value, with the bounds that it had.
#[derive(Debug, Clone, Copy)]
pub(super) struct Cell {
    pub field: FieldId,
    pub value: i64,
    pub low: i64,
    pub high: i64,
}

/// One occurrence of a repeat.
#[derive(Debug, Clone)]
pub(super) struct List {
    pub repeat: RepeatId,
    /// The latest cell that its count names.
    pub count_cell: Option<usize>,
    /// Where each row begins, and where the last one ends.
    pub marks: Vec<Mark>,
}

/// A place on the tape, as the indices of the next cell and the next list.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Mark {
    pub cell: usize,
    pub list: usize,
}

/// Changes to a tape. They may break constraints: replay repairs what it can.
#[derive(Debug, Clone, Default)]
pub(super) struct Edit {
    /// A value for each cell. Cells past the end keep their own.
    pub values: Vec<i64>,
    /// For some lists, whether each row is removed.
    pub dropped: FxHashMap<usize, Vec<bool>>,
    pub cuts: Vec<Cut>,
    /// For some lists, the rows to take in place of their own, which may repeat.
    pub orders: FxHashMap<usize, Vec<usize>>,
}

/// Which rows the lists counted by `field` lose, when it goes down from `extent`: `length` of them, from `start`.
#[derive(Debug, Clone, Copy)]
pub(super) struct Cut {
    pub field: FieldId,
    pub extent: usize,
    pub start: usize,
    pub length: usize,
    /// Whether a list that is shorter than its count, such as `n-1` parents, lacks its first rows.
    pub ends_align: bool,
}

impl List {
    pub fn len(&self) -> usize {
        self.marks.len() - 1
    }

    pub fn cells(&self, row: usize) -> std::ops::Range<usize> {
        self.marks[row].cell..self.marks[row + 1].cell
    }

    pub fn all_cells(&self) -> std::ops::Range<usize> {
        self.marks[0].cell..self.marks[self.len()].cell
    }
}

impl Tape {
    pub fn read(spec: &Spec, text: &str) -> Option<Self> {
        record(spec, Reader::new(spec, text).ok()?)
    }

    /// The tape of the valid case that is nearest to the source's values.
    pub fn repaired(spec: &Spec, source: &mut impl Source) -> Option<Self> {
        record(spec, Repaired::new(spec, source)).filter(|tape| check_unambiguous(spec, &tape.text).is_ok())
    }

    /// An edit that changes nothing yet.
    pub fn edit(&self) -> Edit {
        Edit { values: self.cells.iter().map(|cell| cell.value).collect(), ..Edit::default() }
    }

    /// The edited case, if it can be made valid.
    pub fn replay(&self, spec: &Spec, edit: &Edit) -> Option<Self> {
        Self::repaired(spec, &mut self.source(edit, i64::MAX))
    }

    /// The text of the edited case, which takes much less time and memory than its tape.
    pub fn replay_text(&self, spec: &Spec, edit: &Edit) -> Option<String> {
        repaired_text(spec, &mut self.source(edit, i64::MAX))
    }

    /// The case with no count above `most`, if the format allows. The work grows only with the result.
    pub fn truncated(&self, spec: &Spec, most: i64) -> Option<Self> {
        Self::repaired(spec, &mut self.source(&Edit::default(), most))
    }

    fn source<'t>(&'t self, edit: &'t Edit, most: i64) -> Replay<'t> {
        let end = Mark { cell: self.cells.len(), list: self.lists.len() };
        Replay { tape: self, edit, most, next: Mark::default(), end, open: Vec::new() }
    }
}

fn record(spec: &Spec, source: impl Source) -> Option<Tape> {
    let latest = vec![None; spec.fields.len()];
    let mut recorder = Recorder { source, tape: Tape::default(), open: Vec::new(), latest };
    let mut state = State::new(spec);
    state.walk(&mut recorder).ok()?;
    Some(Tape { text: state.text, ..recorder.tape })
}

/// Writes the values of another source to a tape.
struct Recorder<S> {
    source: S,
    tape: Tape,
    /// The lists that have begun and not ended.
    open: Vec<usize>,
    /// Each field's latest cell.
    latest: Vec<Option<usize>>,
}

impl<S> Recorder<S> {
    fn mark(&mut self) {
        let mark = Mark { cell: self.tape.cells.len(), list: self.tape.lists.len() };
        if let Some(&list) = self.open.last() {
            self.tape.lists[list].marks.push(mark);
        }
    }
}

impl<S: Source> Source for Recorder<S> {
    fn value(&mut self, state: &State<'_>, field: FieldId, low: i64, high: i64) -> Step<i64> {
        let value = self.source.value(state, field, low, high)?;
        self.latest[field] = Some(self.tape.cells.len());
        self.tape.cells.push(Cell { field, value, low, high });
        Ok(value)
    }

    fn literal(&mut self, word: &str) -> Step {
        self.source.literal(word)
    }

    fn open(&mut self, state: &State<'_>, repeat: RepeatId, count: usize) {
        self.source.open(state, repeat, count);
        let count_cell = state.spec.repeats[repeat].count.fields().iter().filter_map(|field| self.latest[field]).max();
        self.open.push(self.tape.lists.len());
        self.tape.lists.push(List { repeat, count_cell, marks: Vec::with_capacity(count + 1) });
    }

    fn row(&mut self) {
        self.source.row();
        self.mark();
    }

    fn close(&mut self) {
        self.source.close();
        self.mark();
        self.open.pop();
    }
}

/// Gives the edited tape's values, and 0 where it has none. They may be out of range.
struct Replay<'t> {
    tape: &'t Tape,
    edit: &'t Edit,
    /// A cap on every count.
    most: i64,
    /// The unread part of the current row.
    next: Mark,
    end: Mark,
    open: Vec<OpenList<'t>>,
}

struct OpenList<'t> {
    marks: &'t [Mark],
    rows: std::vec::IntoIter<u32>,
    /// The rest of the row that holds this list.
    resume: (Mark, Mark),
}

impl Replay<'_> {
    /// The rows of list number `index` to replay, now that its count is `count`.
    fn surviving_rows(&self, spec: &Spec, index: usize, count: usize) -> Vec<u32> {
        let list = &self.tape.lists[index];
        let dropped = self.edit.dropped.get(&index);
        if let Some(order) = self.edit.orders.get(&index) {
            return order.iter().map(|&row| row as u32).collect();
        }
        let kept = (0..list.len()).filter(|&row| dropped.is_none_or(|dropped| !dropped[row]));
        let most = if self.edit.cuts.is_empty() { count } else { usize::MAX };
        let mut rows: Vec<_> = kept.map(|row| row as u32).take(most).collect();
        let Some(surplus @ 1..) = rows.len().checked_sub(count) else { return rows };
        let named = spec.repeats[list.repeat].count.fields();
        let cut_in = |fields: FieldSet| self.edit.cuts.iter().find(|cut| fields.has(cut.field));
        // A list of h*w values is a grid, from which a cut in w takes columns.
        if let Expr::Apply(Op::Multiply, sides) = &spec.repeats[list.repeat].count
            && let [height @ Expr::Variable(_), width] = &**sides
            && let Some(columns) = cut_in(width.fields())
        {
            let takes = |cut: &Cut, position: usize| (cut.start..cut.start + cut.length).contains(&position);
            let lines = cut_in(height.fields());
            let stays = |at: &usize| {
                !takes(columns, at % columns.extent) && lines.is_none_or(|lines| !takes(lines, at / columns.extent))
            };
            return (0..rows.len()).filter(stays).map(|at| rows[at]).collect();
        }
        if let Some(cut) = cut_in(named).or_else(|| cut_in(spec.with_dependencies(named))) {
            let lacking =
                if cut.ends_align && surplus == cut.length { cut.extent.saturating_sub(rows.len()) } else { 0 };
            let start = (cut.start.saturating_sub(lacking).saturating_mul(surplus) / cut.length).min(count);
            rows.drain(start..start + surplus);
        }
        rows
    }
}

impl Source for Replay<'_> {
    fn value(&mut self, state: &State<'_>, field: FieldId, _: i64, _: i64) -> Step<i64> {
        // Field numbers rise through a row, so the cells of a branch that is no longer taken can be skipped.
        let mut preferred = 0;
        while let Some(cell) = self.tape.cells[..self.end.cell].get(self.next.cell).filter(|cell| cell.field <= field) {
            self.next.cell += 1;
            if cell.field == field {
                preferred = self.edit.values.get(self.next.cell - 1).copied().unwrap_or(cell.value);
                break;
            }
        }
        Ok(if state.spec.fields[field].is_size { preferred.min(self.most) } else { preferred })
    }

    fn open(&mut self, state: &State<'_>, repeat: RepeatId, count: usize) {
        let lists = &self.tape.lists[..self.end.list];
        while lists.get(self.next.list).is_some_and(|list| list.repeat < repeat) {
            self.next.list += 1;
        }
        let (marks, rows) = match lists.get(self.next.list).filter(|list| list.repeat == repeat) {
            Some(list) => (&list.marks[..], self.surviving_rows(state.spec, self.next.list, count)),
            None => Default::default(),
        };
        let resume = (marks.last().copied().unwrap_or(self.next), self.end);
        self.open.push(OpenList { marks, rows: rows.into_iter(), resume });
    }

    fn row(&mut self) {
        let span = |list: &mut OpenList<'_>| {
            list.rows.next().map(|row| (list.marks[row as usize], list.marks[row as usize + 1]))
        };
        (self.next, self.end) = self.open.last_mut().and_then(span).unwrap_or_default();
    }

    fn close(&mut self) {
        (self.next, self.end) = self.open.pop().map(|list| list.resume).unwrap_or_default();
    }
}
