//! A fuzzing dictionary: the numbers and strings in programs' source, which are the likeliest to matter to them.

/// A source with more than this holds tables, of which a few entries serve as well as all.
const MOST_ENTRIES: usize = 400;
/// A longer string is a message, and no word of the input.
const LONGEST_TEXT: usize = 64;

#[derive(Debug, Clone, Default)]
pub(crate) struct Dictionary {
    /// In order, each once.
    numbers: Vec<i64>,
    words: Vec<Vec<char>>,
}

impl Dictionary {
    pub fn add_number(&mut self, value: i64) {
        if let (Err(at), true) = (self.numbers.binary_search(&value), self.numbers.len() < MOST_ENTRIES) {
            self.numbers.insert(at, value);
        }
    }

    /// Adds the words of a string literal, apart from those with escapes or places to fill.
    pub fn add_text(&mut self, text: &str) {
        for word in text.split_whitespace().filter(|word| text.len() <= LONGEST_TEXT && !word.contains(['%', '\\'])) {
            word.parse().into_iter().for_each(|value| self.add_number(value));
            let word: Vec<char> = word.chars().collect();
            if self.words.len() < MOST_ENTRIES && !self.words.contains(&word) {
                self.words.push(word);
            }
        }
    }

    pub fn numbers(&self) -> &[i64] {
        &self.numbers
    }

    /// Its numbers from `low` to `high`.
    pub(super) fn numbers_within(&self, low: i64, high: i64) -> &[i64] {
        let start = self.numbers.partition_point(|&value| value < low);
        &self.numbers[start..self.numbers.partition_point(|&value| value <= high).max(start)]
    }

    /// Its words that these letters can spell, as positions among them.
    pub fn words_in(&self, letters: &[char]) -> Vec<Vec<i64>> {
        self.words.iter().filter_map(|word| spell(word.iter().copied(), letters)).collect()
    }
}

/// The word as positions among these letters, if it has no others.
pub(super) fn spell(word: impl Iterator<Item = char>, letters: &[char]) -> Option<Vec<i64>> {
    word.map(|letter| letters.iter().position(|&known| known == letter).map(|at| at as i64)).collect()
}
