//! Stretches a small case: one part is repeated until a counter wraps or a buffer ends, and the rest stays to show it.

use super::{Dictionary, MOST_CELLS, Mutator, Structure};
use crate::Rng;

/// Where counters of 8 and 16 bits wrap.
const WRAPS: [i64; 4] = [1 << 7, 1 << 8, 1 << 15, 1 << 16];
/// A shorter run is left to the ordinary mutations.
const SHORTEST_RUN: i64 = 100;
/// Bounds the memory of a stretched case whose rows are long.
const MOST_STRETCHED_CELLS: usize = 100 * MOST_CELLS;

impl Structure<'_> {
    /// The case with a row or two repeated in place, in a list of at most `most_rows`.
    pub fn stretched(&self, most_rows: u64, dictionary: &Dictionary, rng: &mut Rng) -> Option<Self> {
        let mut mutator = Mutator { most_cells: MOST_STRETCHED_CELLS, ..Mutator::new(self, dictionary, rng) };
        mutator.stretch(most_rows.min(MOST_STRETCHED_CELLS as u64) as i64)?;
        mutator.commit()?;
        mutator.finish(self)
    }
}

impl Mutator<'_> {
    fn stretch(&mut self, most_rows: i64) -> Option<()> {
        let list = self.choose_list(|_| true)?;
        let length = self.tape.lists[list].len();
        let count = self.tape.cells[self.count_cell(list)?];
        let width = self.rng.pick(&[1, 1, 1, 2]).min(length);
        let start = self.rng.index(length - width + 1);
        let room = (count.high.min(most_rows) - count.value) / width as i64 + 1;
        let mut runs = Vec::from_iter(WRAPS.into_iter().filter(|&wrap| wrap < room).rev().take(2));
        runs.extend(runs.first().copied());
        runs.extend(self.choose(self.dictionary.numbers_within(SHORTEST_RUN, room)));
        runs.push(room);
        let run = self.rng.pick(&runs) + self.rng.pick(&[-1, 0, 0, 1]);
        let run = usize::try_from(run.min(room)).ok().filter(|_| room >= SHORTEST_RUN)?;
        let repeated = (start..start + width).cycle().take(width * run);
        self.reorder(list, (0..start).chain(repeated).chain(start + width..length).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Format;

    #[test]
    fn a_run_wraps_a_counter_between_the_rows_that_stay() {
        let format = Format::new("s:[a-c]{1..1000}").unwrap();
        let start = format.structure("abc\n").unwrap();
        let stretched = |seed| start.stretched(600, &Dictionary::default(), &mut Rng::new("test", seed, 0));
        let texts = Vec::from_iter((0..200).filter_map(stretched).map(|case| case.text().to_owned()));
        assert!(texts.contains(&format!("a{}c\n", "b".repeat(256))));
        assert_eq!(texts.iter().map(|text| text.trim_end().len()).max(), Some(600));
    }
}
