//! A fuzzing dictionary: the numbers and strings in programs' source, which are the likeliest to matter to them.

use std::sync::LazyLock;

use regex::Regex;

/// A source with more than this holds tables, of which a few entries serve as well as all.
const MOST_ENTRIES: usize = 400;
const MOST_SOURCE_BYTES: usize = 200_000;

#[derive(Debug, Clone, Default)]
pub(crate) struct Dictionary {
    /// In order, each once.
    numbers: Vec<i64>,
    words: Vec<Vec<char>>,
}

/// A quoted string, or a number with any power, shift or factor and any offset: `1e9+7`, `1 << 20`, `2*10**5`.
static LITERAL: LazyLock<Regex> = LazyLock::new(|| {
    let text = r#""((?:[^"\\\n]|\\.){1,64})"|'((?:[^'\\\n]|\\.){1,64})'"#;
    let number = r"\b(0[xX][0-9a-fA-F]+|\d[\d_']*(?:\.\d+)?(?:[eE]\+?\d+)?)[uUlL]*";
    let pattern = format!(r"{text}|(?:\b(\d+) *\* *)?{number}(?: *(\*\*|<<|\*) *(\d+))?(?:\)? *([+-]) *(\d+)\b)?");
    Regex::new(&pattern).expect("the pattern is valid")
});

impl Dictionary {
    pub fn add_source(&mut self, source: &str) {
        let skipped = ["#include", "import ", "from ", "use ", "//", "# "];
        let is_code = |line: &&str| !skipped.iter().any(|start| line.trim_start().starts_with(start));
        let mut bytes = 0;
        let lines = source.lines().filter(is_code).take_while(|line| {
            bytes += line.len();
            bytes <= MOST_SOURCE_BYTES
        });
        for found in lines.flat_map(|line| LITERAL.captures_iter(line)) {
            let part = |group: usize| found.get(group).map(|part| part.as_str());
            if let Some(text) = part(1).or(part(2)) {
                self.add_word(text);
                continue;
            }
            let [factor, base, operand, offset] = [3, 4, 6, 8].map(|group| part(group).and_then(number));
            let applied = match (part(5), base, operand.and_then(|operand| u32::try_from(operand).ok())) {
                (Some("**"), Some(base), Some(exponent)) => base.checked_pow(exponent),
                (Some("<<"), Some(base), Some(shift)) => 2_i64.checked_pow(shift).and_then(|two| two.checked_mul(base)),
                (Some(_), Some(base), _) => operand.and_then(|operand| operand.checked_mul(base)),
                _ => base,
            };
            let scaled = applied.and_then(|value| value.checked_mul(factor.unwrap_or(1)));
            let sign = if part(7) == Some("-") { -1 } else { 1 };
            let whole = scaled.zip(offset).and_then(|(value, offset)| value.checked_add(sign * offset));
            for value in [factor, base, operand, offset, scaled, whole].into_iter().flatten() {
                self.add_number(value);
            }
        }
    }

    fn add_number(&mut self, value: i64) {
        if let (Err(at), true) = (self.numbers.binary_search(&value), self.numbers.len() < MOST_ENTRIES) {
            self.numbers.insert(at, value);
        }
    }

    fn add_word(&mut self, text: &str) {
        for word in [text].into_iter().chain(text.split_whitespace()).filter(|word| !word.contains(['%', '\\', ' '])) {
            number(word).into_iter().for_each(|value| self.add_number(value));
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
    pub(super) fn words_in(&self, letters: &[char]) -> Vec<Vec<i64>> {
        self.words.iter().filter_map(|word| spell(word.iter().copied(), letters)).collect()
    }
}

/// The word as positions among these letters, if it has no others.
pub(super) fn spell(word: impl Iterator<Item = char>, letters: &[char]) -> Option<Vec<i64>> {
    word.map(|letter| letters.iter().position(|&known| known == letter).map(|at| at as i64)).collect()
}

fn number(text: &str) -> Option<i64> {
    let digits = text.replace(['_', '\''], "");
    if let Some(hex) = digits.strip_prefix("0x").or(digits.strip_prefix("0X")) {
        return i64::from_str_radix(hex, 16).ok();
    }
    digits.parse().ok().or_else(|| digits.parse().ok().filter(|real: &f64| real.abs() < 9e18).map(|real| real as i64))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn constants_are_read_as_people_write_them() {
        let mut dictionary = Dictionary::default();
        dictionary.add_source(
            "#include <x77>\nM = 10**9 + 7; a[2*10**5]; (1<<20)-1; 1e18, 0x3f, 998'244'353LL; s == \"ab ba\" or 'c'",
        );
        for value in [1_000_000_007, 200_000, (1 << 20) - 1, 10_i64.pow(18), 63, 998_244_353] {
            assert!(dictionary.numbers().contains(&value), "{value}");
        }
        assert!(!dictionary.numbers().contains(&77));
        assert_eq!(dictionary.words_in(&['a', 'b']), [[0, 1], [1, 0]]);
    }
}
