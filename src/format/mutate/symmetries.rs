//! Edits that tend to keep what makes a case special, such as an equation between its values or a finished board.

use super::rows::latest;
use super::{Dictionary, Mutator, Structure, cells_of, log_uniform};
use crate::Rng;
use crate::format::spec::{Field, Kind};
use crate::format::tape::Cell;

/// Most edits suit only some formats, so this many are drawn to find one that changes the case.
const DRAWS: usize = 12;

const SYMMETRIES: [fn(&mut Mutator<'_>) -> Option<()>; 12] = [
    |this| this.exchange_variables(),
    |this| this.exchange_values(),
    |this| this.permute_rows(),
    |this| this.permute_columns(),
    |this| this.transpose(),
    |this| this.scale(),
    |this| this.shift(),
    |this| this.relabel(),
    |this| this.empty_or_double(),
    |this| this.double_apart(),
    |this| this.nest(),
    |this| this.move_two_values(),
];

impl Structure<'_> {
    /// A valid case that is like this one by some symmetry; `None` if no try changed it.
    pub fn transform(&self, dictionary: &Dictionary, rng: &mut Rng) -> Option<Self> {
        (0..DRAWS).find_map(|_| {
            let symmetry = rng.pick(&SYMMETRIES);
            let mut mutator = Mutator::new(self, dictionary, rng);
            symmetry(&mut mutator)?;
            mutator.commit()?;
            mutator.finish(self)
        })
    }

    /// The positions of up to `most` numbers that can vary and count nothing.
    pub fn free_numbers(&self, most: usize, rng: &mut Rng) -> Vec<usize> {
        let is_free = |&at: &usize| {
            let cell = self.tape.cells[at];
            let field = &self.spec.fields[cell.field];
            cell.low < cell.high && field.kind.is_number() && !field.is_size
        };
        let mut numbers = Vec::from_iter((0..self.tape.cells.len()).filter(is_free));
        rng.shuffle(&mut numbers);
        numbers.truncate(most);
        numbers
    }

    /// The case with each of these numbers moved by its step, if that is valid as it stands.
    pub fn shifted(&self, numbers: &[usize], steps: &[i64]) -> Option<Self> {
        let mut edit = self.tape.edit();
        for (&at, &step) in numbers.iter().zip(steps) {
            edit.values[at] = edit.values.get(at)?.checked_add(step)?;
        }
        let tape = self.tape.replay(self.spec, &edit)?;
        tape.cells.iter().map(|cell| cell.value).eq(edit.values).then_some(Self { spec: self.spec, tape })
    }
}

impl Mutator<'_> {
    /// All the cells of a random variable.
    fn choose_variable(&mut self, is_wanted: impl Fn(&Kind) -> bool) -> Option<Vec<usize>> {
        let cell = self.choose_cell(is_wanted)?;
        Some(cells_of(&self.tape, self.tape.cells[cell].field, None))
    }

    /// The cells of every number that counts nothing, or of some of the variables.
    fn choose_numbers(&mut self) -> Vec<usize> {
        let takes_all = self.rng.one_in(2);
        let is_taken = Vec::from_iter(self.spec.fields.iter().map(|_| takes_all || self.rng.one_in(2)));
        let mut cells = self.cells_where(|field| field.kind.is_number() && !field.is_size);
        cells.retain(|&cell| is_taken[self.tape.cells[cell].field]);
        cells
    }

    /// Exchanges one or two pairs of variables, as `x` with `y`, or two points with each other.
    fn exchange_variables(&mut self) -> Option<()> {
        for _ in 0..self.rng.pick(&[1, 1, 2]) {
            let one = self.choose_variable(|_| true)?;
            let kind = std::mem::discriminant(self.kind(one[0]));
            let other = self.choose_variable(|other| std::mem::discriminant(other) == kind)?;
            one.into_iter().zip(other).for_each(|(one, other)| self.edit.values.swap(one, other));
        }
        Some(())
    }

    fn exchange_values(&mut self) -> Option<()> {
        let one = self.choose_cell(|_| true)?;
        let kind = std::mem::discriminant(self.kind(one));
        let other = self.choose_cell(|other| std::mem::discriminant(other) == kind)?;
        self.edit.values.swap(one, other);
        Some(())
    }

    /// A new order of `length` things: reversed, rotated, shuffled, or with two exchanged.
    fn permutation(&mut self, length: usize) -> Vec<usize> {
        let mut order = Vec::from_iter(0..length);
        match self.rng.below(4) {
            0 => order.reverse(),
            1 => order.rotate_left(self.rng.index(length)),
            2 => self.rng.shuffle(&mut order),
            _ => order.swap(self.rng.index(length), self.rng.index(length)),
        }
        order
    }

    fn permute_rows(&mut self) -> Option<()> {
        let list = self.choose_list(|_| true)?;
        let order = self.permutation(self.tape.lists[list].len());
        self.reorder(list, order)
    }

    /// The varying cells of a list's rows, if each row has as many, and more than one.
    fn choose_grid(&mut self) -> Option<Vec<Vec<usize>>> {
        let list = self.choose_list(|_| true)?;
        let list = &self.tape.lists[list];
        let is_entry =
            |&cell: &usize| !self.field(cell).is_size && self.tape.cells[cell].low < self.tape.cells[cell].high;
        let grid = Vec::from_iter((0..list.len()).map(|row| Vec::from_iter(list.cells(row).filter(is_entry))));
        grid.iter().all(|row| row.len() == grid[0].len() && row.len() > 1).then_some(grid)
    }

    fn permute_columns(&mut self) -> Option<()> {
        let grid = self.choose_grid()?;
        let order = self.permutation(grid[0].len());
        for row in grid {
            for (&to, &from) in row.iter().zip(&order) {
                self.edit.values[to] = self.tape.cells[row[from]].value;
            }
        }
        Some(())
    }

    fn transpose(&mut self) -> Option<()> {
        let grid = self.choose_grid().filter(|grid| grid.len() == grid[0].len())?;
        for (row, cells) in grid.iter().enumerate() {
            for (column, &cell) in cells.iter().enumerate() {
                self.edit.values[cell] = self.tape.cells[grid[column][row]].value;
            }
        }
        Some(())
    }

    /// Multiplies by a small factor, or by the largest that the bounds allow; or divides by the common divisor.
    fn scale(&mut self) -> Option<()> {
        let cells = self.choose_numbers();
        let room = |&cell: &usize| self.tape.cells[cell].high.checked_div(self.tape.cells[cell].value.checked_abs()?);
        let most = cells.iter().filter_map(room).min()?.max(1);
        let common =
            cells.iter().fold(0, |common, &cell| num_integer::gcd(common, self.edit.values[cell].unsigned_abs()));
        let any = log_uniform(most as u64, self.rng) as i64;
        let factor = self.rng.pick(&[-1, 1, 2, 3, most, any]);
        let divisor = if factor == 1 { i64::try_from(common).ok()? } else { 1 };
        for cell in cells {
            self.edit.values[cell] = self.edit.values[cell].checked_mul(factor)?.checked_div(divisor)?;
        }
        Some(())
    }

    /// Adds one amount to many numbers: a little, or so much that one reaches its bound or zero.
    fn shift(&mut self) -> Option<()> {
        let cells = self.choose_numbers();
        let values = || cells.iter().map(|&cell| self.tape.cells[cell]);
        let up = values().map(|cell| cell.high.saturating_sub(cell.value)).min()?;
        let down = values().map(|cell| cell.low.saturating_sub(cell.value)).max()?;
        let to_zero = self.tape.cells[self.rng.pick(&cells)].value.saturating_neg();
        let any = self.rng.between(down, up);
        let amount = self.rng.pick(&[1, -1, up, down, to_zero, any]);
        for cell in cells {
            self.edit.values[cell] = self.edit.values[cell].checked_add(amount)?;
        }
        Some(())
    }

    /// Exchanges two labels wherever they stand among values of their kind.
    fn relabel(&mut self) -> Option<()> {
        let cell = self.choose_cell(|_| true)?;
        let kind = std::mem::discriminant(self.kind(cell));
        let cells = self.cells_where(|field| std::mem::discriminant(&field.kind) == kind && !field.is_size);
        let one = self.edit.values[cell];
        let other = if self.rng.one_in(2) { self.edit.values[self.rng.pick(&cells)] } else { self.new_value(cell) };
        for cell in cells {
            let value = &mut self.edit.values[cell];
            if *value == one || *value == other {
                *value = if *value == one { other } else { one };
            }
        }
        Some(())
    }

    /// Leaves a list with no row or one, or has all of it or one row twice.
    fn empty_or_double(&mut self) -> Option<()> {
        let list = self.choose_list(|_| true)?;
        let length = self.tape.lists[list].len();
        let row = self.rng.index(length);
        let order = match self.rng.below(5) {
            0 => Vec::new(),
            1 => vec![row],
            2 => (0..length).chain(0..length).collect(),
            3 => (0..length).flat_map(|row| [row, row]).collect(),
            _ => (0..=row).chain(row..length).collect(),
        };
        self.reorder(list, order)
    }

    /// Follows a list with a copy under other labels, which makes two components of a graph or two groups of equals.
    fn double_apart(&mut self) -> Option<()> {
        let list = self.choose_list(|_| true)?;
        let (length, repeat) = (self.tape.lists[list].len(), self.tape.lists[list].repeat);
        let cells = self.tape.lists[list].all_cells();
        let is_label =
            |field: &Field| !field.is_size && matches!(field.kind, Kind::Integer | Kind::Vertex(_) | Kind::Letter(_));
        // A weight keeps its value beside labels that a variable bounds, such as vertices.
        let bound = cells.clone().find_map(|cell| latest(&self.tape, self.field(cell).high.fields(), cells.start));
        let is_moved = |field: &Field| is_label(field) && (bound.is_none() || !field.high.fields().is_empty());
        let originals =
            Vec::from_iter(cells.filter(|&cell| is_moved(self.field(cell))).map(|cell| self.tape.cells[cell].value));
        let span = originals.iter().max()?.checked_sub(*originals.iter().min()?)?.checked_add(1)?;

        // The copy's labels start past the originals', so the variable that bounds them doubles.
        let offset = bound.map_or(span, |bound| self.tape.cells[bound].value);
        if let Some(bound) = bound.filter(|&bound| Some(bound) != self.count_cell(list)) {
            self.set_count(bound, offset.checked_mul(2)?)?;
        }
        self.reorder(list, (0..length).chain(0..length).collect())?;
        self.commit()?;

        let marks = &self.tape.lists.get(list).filter(|list| list.repeat == repeat)?.marks;
        let second_half = marks.get(length)?.cell..marks.last()?.cell;
        let copies = Vec::from_iter(second_half.filter(|&cell| is_moved(self.field(cell))));
        copies
            .into_iter()
            .zip(originals)
            .try_for_each(|(cell, label)| self.set_wrapping(cell, label.checked_add(offset)?))
    }

    /// A value past the cell's bound starts again from its least, as letters go round their alphabet.
    fn set_wrapping(&mut self, cell: usize, value: i64) -> Option<()> {
        let Cell { low, high, .. } = self.tape.cells[cell];
        let kinds = high.checked_sub(low)?.checked_add(1)?;
        self.edit.values[cell] = if value <= high { value } else { low + (value - high - 1) % kinds };
        Some(())
    }

    /// Puts a list, or a part of it, in place of one of its own values, which keeps an expression well formed.
    fn nest(&mut self) -> Option<()> {
        let column = self.choose_column(|_| true).filter(|column| column.list.is_some())?;
        let mut values = column.values(&self.tape);
        let part = values[self.segment(values.len())].to_vec();
        let at = self.rng.index(values.len());
        values.splice(at..=at, part);
        self.set_column(&column, &values)
    }

    /// Keeps the sum, the difference or the product of two numbers.
    fn move_two_values(&mut self) -> Option<()> {
        let one = self.choose_cell(Kind::is_number)?;
        let other = self.choose_cell(Kind::is_number).filter(|&other| other != one)?;
        let (first, second) = (self.edit.values[one], self.edit.values[other]);
        let moved = self.new_value(one);
        let step = moved.checked_sub(first)?;
        (self.edit.values[one], self.edit.values[other]) = match self.rng.below(3) {
            0 => (moved, second.checked_sub(step)?),
            1 => (moved, second.checked_add(step)?),
            _ => {
                let factor = (2..=13).find(|factor| second % factor == 0)?;
                (first.checked_mul(factor)?, second / factor)
            }
        };
        Some(())
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;
    use crate::Format;

    fn transformed(description: &str, text: &str) -> BTreeSet<String> {
        let format = Format::new(description).unwrap();
        let start = format.structure(text).unwrap();
        let made = (0..600).filter_map(|seed| start.transform(&Dictionary::default(), &mut Rng::new("test", seed, 0)));
        made.map(|case| case.text().to_owned()).inspect(|text| assert!(format.parse(text).is_ok())).collect()
    }

    #[test]
    fn a_board_is_transposed_mirrored_and_relabelled() {
        let boards = transformed("repeat 3:\n    s:[.ox]{3}", "xxx\noo.\n...\n");
        for board in ["xo.\nxo.\nx..\n", "xxx\n.oo\n...\n", "...\noo.\nxxx\n", "ooo\nxx.\n...\n"] {
            assert!(boards.contains(board), "{board}");
        }
    }

    #[test]
    fn a_graph_gets_a_second_component() {
        let graph = "n:2..9 m:1..9\ngraph u v on n edges m simple:\n    u v w:1..9";
        assert!(transformed(graph, "2 1\n1 2 7\n").contains("4 2\n1 2 7\n3 4 7\n"));
        let names = transformed("m:1..9\nrepeat m:\n    u:[a-z]{1} v:[a-z]{1}", "2\na b\nb a\n");
        assert!(names.contains("4\na b\nb a\nc d\nd c\n"));
    }

    #[test]
    fn an_expression_is_nested_in_itself() {
        assert!(transformed("s:[0-9+()]{1..30}", "(1+2)\n").contains("((1+2)+2)\n"));
    }

    #[test]
    fn numbers_are_scaled_shifted_and_exchanged() {
        let triples = transformed("a:1..100 b:1..100 c:1..100", "3 4 5\n");
        for triple in ["6 8 10\n", "60 80 100\n", "4 5 6\n", "98 99 100\n", "4 3 5\n"] {
            assert!(triples.contains(triple), "{triple}");
        }
    }
}
