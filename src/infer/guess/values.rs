//! What kind of value each variable holds, and how far its bounds may be widened.

use std::collections::BTreeSet;

use super::Reach;
use super::layout::{Cell, Examples, NOT_A_NUMBER, Position, Term, Var, latest, runs};
use super::list::List;
use super::stated::Statements;
use crate::format::parse_decimal;

const MAX_WORDS: usize = 12;

#[derive(Debug, Clone)]
pub(super) struct Variable {
    pub name: String,
    pub kind: Kind,
    pub position: Position,
    /// Whether a count or a string's length depends on it.
    pub is_count: bool,
    /// The bounds in use: of a string, its length; of a counter, its rounds.
    pub range: [i64; 2],
    /// The bounds at each [`Reach`].
    pub ranges: [[i64; 2]; 3],
    /// Whether each bound is a validator's own, or one that the reference asserts.
    pub is_stated: [bool; 2],
    /// Whether a validator was asked about everything.
    pub is_confirmed: bool,
}

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Kind {
    Counter,
    Integer,
    /// Counted in units of its last digit.
    Decimal(u32),
    /// The letters in use, and those at each [`Reach`].
    Text(BTreeSet<char>, [BTreeSet<char>; 3]),
    Word(Vec<String>),
    /// Numbers with signs between them, such as a time or a date.
    Joined(Vec<Part>),
    /// Its bounds are those of its length.
    List(List),
}

#[derive(Debug, Clone, PartialEq)]
pub(super) struct Part {
    /// What stands before the number.
    pub sign: String,
    pub range: [i64; 2],
    /// The digits that it is padded to, or 0.
    pub width: usize,
}

impl Variable {
    pub fn is_text(&self) -> bool {
        matches!(self.kind, Kind::Text(..))
    }

    pub fn set_reach(&mut self, reach: Reach) {
        self.range = self.ranges[reach as usize];
        if let Kind::Text(letters, all) = &mut self.kind {
            letters.clone_from(&all[reach as usize]);
        }
    }
}

/// Describes each variable, and changes its cells' values to those that its bounds are about.
pub(super) fn describe(
    examples: &Examples<'_>,
    statements: &Statements<'_>,
    is_read_as_text: &dyn Fn(Var) -> bool,
    positions: Vec<Position>,
    columns: &mut [Vec<Cell>],
) -> Vec<Variable> {
    let counts = positions.iter().flat_map(|position| &position.loops).filter_map(|repeat| repeat.count.term());
    let counts: BTreeSet<Var> = counts.flat_map(Term::variables).collect();
    let describe = |(var, position): (Var, Position)| {
        let is_count = counts.contains(&var);
        let kind = match position.loops.last() {
            Some(repeat) if repeat.counter == var => Kind::Counter,
            _ if is_count => Kind::Integer,
            _ => {
                let words: Vec<&str> = columns[var].iter().map(|cell| examples.words[cell.at]).collect();
                match words.first().and_then(|word| statements.about(word)).map(|statement| statement.digits) {
                    Some(Some(0)) if columns[var].iter().all(|cell| cell.value != NOT_A_NUMBER) => Kind::Integer,
                    Some(None) if words.iter().all(|word| is_digits(word)) => text(&words),
                    _ if is_read_as_text(var) && are_rows_of_digits(&words) => text(&words),
                    _ => kind_of(examples, &words, var, &position, columns),
                }
            }
        };
        for cell in &mut columns[var] {
            let word = examples.words.get(cell.at).copied().unwrap_or_default();
            cell.value = match &kind {
                Kind::Counter | Kind::Integer => cell.value,
                Kind::Decimal(digits) => parse_decimal(word, *digits).unwrap_or(0),
                Kind::List(_) => List::length(word),
                _ => word.chars().count() as i64,
            };
        }
        let values: Vec<i64> = match kind {
            Kind::Counter => runs(&columns[var], &columns[var]).iter().map(|run| run.len() as i64).collect(),
            _ => columns[var].iter().map(|cell| cell.value).collect(),
        };
        let ranges = ranges(&kind, &values, is_count, position.loops.is_empty());
        Variable {
            name: String::new(),
            kind,
            position,
            is_count,
            range: ranges[0],
            ranges,
            is_stated: [false; 2],
            is_confirmed: false,
        }
    };
    positions.into_iter().enumerate().map(describe).collect()
}

fn kind_of(examples: &Examples<'_>, words: &[&str], var: Var, position: &Position, columns: &[Vec<Cell>]) -> Kind {
    let cells = &columns[var];
    if cells.iter().all(|cell| cell.value != NOT_A_NUMBER) {
        let stands_alone = position.line.len() == 1 && !position.is_in_array;
        let states_length = |&other: &Var| {
            latest(cells, &columns[other]).all(|(cell, length)| examples.words[cell.at].len() as i64 == length.value)
        };
        let [shortest, longest] = span(words.iter().map(|word| word.len() as i64));
        let is_unsigned = cells.iter().all(|cell| cell.value >= 0);
        // One example's numbers often have as many digits as there are numbers.
        let is_telling =
            shortest < longest || longest >= 5 || cells.iter().any(|cell| cell.value % 10 != 0) && cells.len() >= 5;
        let is_row = stands_alone && longest >= 3 && is_telling && position.visible.iter().any(states_length);
        let is_binary = words.iter().all(|word| word.bytes().all(|digit| digit == b'0' || digit == b'1'))
            && words.iter().any(|word| word.len() >= 4 && word[1..].contains('1'))
            && words.len() > 1;
        return if is_unsigned && (is_row || is_binary) { text(words) } else { Kind::Integer };
    }
    decimal(words)
        .or_else(|| list(words))
        .or_else(|| joined(words))
        .or_else(|| choice(words))
        .unwrap_or_else(|| text(words))
}

pub(super) fn span(values: impl IntoIterator<Item = i64>) -> [i64; 2] {
    let widen = |[low, high]: [i64; 2], value: i64| [low.min(value), high.max(value)];
    Some(values.into_iter().fold([i64::MAX, i64::MIN], widen)).filter(|[low, high]| low <= high).unwrap_or([1, 1])
}

fn is_digits(word: &str) -> bool {
    !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_digit())
}

/// A program may read a number as text too, but numbers seldom all have one length, or only the digits 0 and 1.
fn are_rows_of_digits(words: &[&str]) -> bool {
    let [shortest, longest] = span(words.iter().map(|word| word.len() as i64));
    let is_binary = words.iter().all(|word| word.bytes().all(|digit| digit <= b'1'));
    words.iter().all(|word| is_digits(word)) && longest > 2 && (is_binary || (shortest == longest && words.len() > 1))
}

fn decimal(words: &[&str]) -> Option<Kind> {
    let fraction = |word: &&str| {
        let (whole, fraction) = word.split_once('.').unwrap_or((word, "0"));
        let whole = whole.strip_prefix('-').unwrap_or(whole);
        (is_digits(whole) && is_digits(fraction) && (whole == "0" || !whole.starts_with('0'))).then_some(fraction.len())
    };
    let digits = words.iter().map(fraction).try_fold(0, |most, digits| Some(digits?.max(most)))?.min(99) as u32;
    let fits = |word: &&str| parse_decimal(word, digits).is_some_and(|units| units.unsigned_abs() < 1 << 56);
    (digits < 17 && words.iter().any(|word| word.contains('.')) && words.iter().all(fits))
        .then_some(Kind::Decimal(digits))
}

/// The values of a list have one range, which is that of the middle reach.
fn list(words: &[&str]) -> Option<Kind> {
    let list = List::parse(words)?;
    let [_, values, _] = ranges(&Kind::Integer, &list.values, false, false);
    Some(Kind::List(List { values, ..list }))
}

fn joined(words: &[&str]) -> Option<Kind> {
    let is_sign = |letter: char| ":/,-.x".contains(letter);
    let signs: Vec<&str> = words[0].matches(is_sign).collect();
    let fits = |word: &&str| {
        word.matches(is_sign).eq(signs.iter().copied())
            && word.split(is_sign).all(|part| is_digits(part) && part.len() < 18)
    };
    if !(1..8).contains(&signs.len()) || !words.iter().all(fits) {
        return None;
    }
    let part = |(index, sign): (usize, &str)| {
        let texts = || words.iter().filter_map(move |word| word.split(is_sign).nth(index));
        let [shortest, longest] = span(texts().map(|text| text.len() as i64));
        let is_padded = texts().any(|text| text.len() > 1 && text.starts_with('0'));
        let width = if shortest == longest && (is_padded || longest == 2) { longest as usize } else { 0 };
        let range = span(texts().filter_map(|text| text.parse().ok()));
        let range = if signs.iter().all(|&sign| sign == ":") && width == 2 && range[1] < 60 && index > 0 {
            [0, 59]
        } else {
            range
        };
        (width > 0 || !is_padded).then(|| Part { sign: sign.to_owned(), range, width })
    };
    [""].into_iter().chain(signs.iter().copied()).enumerate().map(part).collect::<Option<_>>().map(Kind::Joined)
}

/// A few words that keep coming back, unless they look like rows of a grid.
fn choice(words: &[&str]) -> Option<Kind> {
    let known: BTreeSet<&str> = words.iter().copied().collect();
    let letters: BTreeSet<char> = known.iter().take(MAX_WORDS).flat_map(|word| word.chars()).collect();
    let is_choice = (2..=MAX_WORDS).contains(&known.len())
        && words.len() * 2 >= known.len() * 5
        && letters.len() > known.len().max(3)
        && letters.iter().all(|&letter| letter.is_alphanumeric() || "_-+".contains(letter));
    is_choice.then(|| Kind::Word(known.into_iter().map(str::to_owned).collect()))
}

fn text(words: &[&str]) -> Kind {
    let mut seen = BTreeSet::new();
    words.iter().for_each(|word| seen.extend(word.chars()));
    let length: usize = words.iter().map(|word| word.len()).sum();
    // A few letters that keep coming back are the whole alphabet.
    let widened = |least: usize| {
        let mut letters = seen.clone();
        for class in ['a'..='z', 'A'..='Z', '1'..='9'] {
            let used = seen.range(class.clone()).count();
            let is_start = used > 1 && class.clone().take(used).all(|letter| seen.contains(&letter));
            if used >= least + 2
                || (used >= least && length < 3 * used)
                || (is_start && used >= least && *class.start() == 'a')
            {
                letters.extend(class);
            }
        }
        letters
    };
    Kind::Text(seen.clone(), [seen.clone(), widened(6), widened(3)])
}

/// The least usual bound, a step times a power of ten, that is not under `value`.
fn round_up(value: i64, steps: &[i64]) -> i64 {
    let bounds = (0..=18).flat_map(|power| steps.iter().filter_map(move |step| step.checked_mul(10_i64.pow(power))));
    bounds.into_iter().find(|&bound| bound >= value).unwrap_or(value)
}

fn ranges(kind: &Kind, values: &[i64], is_count: bool, is_single: bool) -> [[i64; 2]; 3] {
    let [low, high] = span(values.iter().copied());
    let (width, is_length) = (high.abs_diff(low).saturating_add(1), !matches!(kind, Kind::Integer | Kind::Decimal(_)));
    let is_size = is_count || is_length;
    // Few values that keep coming back are codes, and a length that never varies is fixed.
    let are_codes = |most: u64| !is_size && width <= most && values.len() as u64 >= 3 * width.max(2);
    let is_fixed = low == high && values.len() > if is_length { 1 } else { 3 } && !is_count && *kind != Kind::Counter;
    let is_letter = matches!(kind, Kind::Text(..)) && high == 1;
    if is_fixed || is_letter || are_codes(3) {
        return [[low, high]; 3];
    }
    let magnitude = high.max(low.saturating_neg());
    let near = round_up(magnitude, &[1, 2, 3, 5]);
    let is_a_bound = near == magnitude && magnitude >= 1000;
    let far = match magnitude {
        _ if is_a_bound || is_size && magnitude > 100_000 => near,
        1_000_000_001..=0x7fff_ffff => magnitude,
        _ => round_up(magnitude.max(100), &[1]),
    };
    let [likely, wide] = match (low, kind) {
        (-1, _) if high > 1 => [-1, -1],
        (..0, _) => [-near, -far],
        (0 | 1, _) => [low, low],
        (_, Kind::Decimal(digits)) => [low.min(10_i64.pow(*digits)), 1],
        _ => [if is_single || is_size { 2 } else { 1 }, 1],
    };
    let has_one_width = low >= 100 && low.ilog10() == high.ilog10() && values.len() >= 3 && !is_size;
    let likely = if are_codes(10) {
        [low, high]
    } else if has_one_width {
        [10_i64.pow(low.ilog10()), high.max(near - 1)]
    } else {
        [likely, near.max(10)]
    };
    [[low, high], likely, [wide, far.max(likely[1])]]
}
