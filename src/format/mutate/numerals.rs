//! Mutations of the numbers that stand inside a string, as in a date, an address or an expression.

use std::ops::Range;

use super::columns::Column;
use super::dictionary::spell;
use super::values::nudged;
use super::{Mutator, list_of};
use crate::format::spec::Kind;

/// A longer run of digits is no 64-bit number.
const MOST_DIGITS: usize = 18;

impl Mutator<'_> {
    /// Gives a run of digits a value near its own, or near a constant of the programs.
    pub(super) fn change_numeral(&mut self) -> Option<()> {
        let constant = self.choose(self.dictionary.numbers_within(2, i64::MAX));
        let takes_constant = !self.rng.one_in(3);
        let offset = nudged(0, self.rng);
        self.replace_numeral(None, |old| constant.filter(|_| takes_constant).unwrap_or(old).saturating_add(offset))
    }

    /// Replaces a run of digits, one that has the value `found` if that is given, by a function of its value.
    pub(super) fn replace_numeral(&mut self, found: Option<i64>, replace: impl Fn(i64) -> i64) -> Option<()> {
        let cell = self.choose_cell(|kind| matches!(kind, Kind::Letter(letters) if letters.contains(&'9')))?;
        let Kind::Letter(letters) = self.kind(cell) else { return None };
        let column = Column::of(&self.tape, cell, list_of(&self.tape, cell));
        let mut values = column.values(&self.tape);
        let mut numerals = numerals(&Vec::from_iter(values.iter().map(|&value| letters[value as usize])));
        numerals.retain(|&(_, value)| found.is_none_or(|found| found == value));
        let (span, old) = numerals.get(self.rng.index(numerals.len().max(1)))?.clone();
        let is_fixed = column.list.and_then(|list| self.count_cell(list)).is_none();
        let width = if is_fixed || self.rng.one_in(4) { span.len() } else { 0 };
        let digits = spell(format!("{:0width$}", replace(old)).chars(), letters)?;
        if is_fixed && digits.len() > width {
            return None;
        }
        values.splice(span, digits);
        self.set_column(&column, &values)
    }
}

/// Each run of digits, with its value.
fn numerals(text: &[char]) -> Vec<(Range<usize>, i64)> {
    let mut found = Vec::new();
    let mut start = 0;
    for run in text.chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()) {
        if run.len() <= MOST_DIGITS && run[0].is_ascii_digit() {
            found.extend(String::from_iter(run).parse().map(|value| (start..start + run.len(), value)));
        }
        start += run.len();
    }
    found
}

#[cfg(test)]
mod tests {
    use crate::format::mutate::{Dictionary, Hint};
    use crate::{Format, Rng};

    #[test]
    fn a_compared_number_is_replaced_inside_a_string() {
        for (description, text, wanted) in
            [("s:[0-9.]{1..20}", "1.37.4\n", "1.255.4\n"), ("s:[0-9-]{7}", "0037-12\n", "0255-12\n")]
        {
            let format = Format::new(description).unwrap();
            let start = format.structure(text).unwrap();
            let follow =
                |seed| start.follow(&Hint::Numbers(37, 255), &Dictionary::default(), &mut Rng::new("", seed, 0));
            assert!((0..20).filter_map(follow).any(|case| case.text() == wanted), "{description}");
        }
    }
}
