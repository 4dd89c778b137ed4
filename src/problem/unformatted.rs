//! Cases that no format describes: reading, mutating and shrinking them as plain lines of tokens.

use std::borrow::Cow;
use std::ops::Range;

use primal_check::miller_rabin;

use crate::format::Input;
use crate::format::mutate::log_uniform;
use crate::format::shrinking::{Blocks, Candidate, Driver, Progress, lower};
use crate::{Attempt, Error, Result, Rng};

// Every attempt runs the user's programs, and without a format most are invalid. These limits keep their number down.
/// How many other cases of the generator are looked through for a shorter one that fails.
const OTHER_CASES: usize = 60;
/// How many blocks in a row may fail to go before smaller ones are tried.
const PATIENCE: usize = 12;
/// How many earlier numbers are tried as the count of what is removed.
const COUNT_GUESSES: usize = 4;
/// How many lines have their tokens cut, and the most tokens of a case whose numbers are lowered.
const MAX_CUT_LINES: usize = 12;
const MAX_LOWERED_TOKENS: usize = 100;

/// Undoes what editors and web pages do to a text: other line breaks, no-break spaces, and DOS's end-of-file mark.
pub(crate) fn tidy(text: &str) -> Cow<'_, str> {
    let text = text.trim_end_matches('\u{1a}');
    if text.is_ascii() && !text.contains('\r') {
        return Cow::Borrowed(text);
    }
    let mut tidied = String::with_capacity(text.len());
    let mut previous = ' ';
    for character in text.chars() {
        match character {
            '\n' if previous == '\r' => {}
            '\r' | '\u{85}' | '\u{2028}' | '\u{2029}' => tidied.push('\n'),
            '\u{a0}' => tidied.push(' '),
            _ => tidied.push(character),
        }
        previous = character;
    }
    Cow::Owned(tidied)
}

/// Tidies the text, and drops the blanks at the ends of its lines.
pub(super) fn read(text: &str) -> Result<Input> {
    let text = tidy(text);
    // A last line that is empty stays: it may be an array of no elements.
    let text = text.trim_end_matches(['\u{1a}', ' ', '\t']);
    if text.trim().is_empty() {
        return Err(Error::invalid_case(1, 1, "the case is empty"));
    }
    Ok(Input::unchecked(text.lines().flat_map(|line| [line.trim_end(), "\n"]).collect()))
}

/// Keeps all of the text, with LF at the end of each line.
pub(super) fn verbatim(text: &str) -> Input {
    let mut kept = String::with_capacity(text.len() + 1);
    kept.extend(text.lines().flat_map(|line| [line, "\n"]));
    Input::unchecked(kept)
}

/// The case with one or two of its numbers changed, which only a validator can tell to be valid.
pub(super) fn mutate(text: &str, rng: &mut Rng) -> Option<String> {
    let mut pieces: Vec<String> = text.split_inclusive([' ', '\n']).map(str::to_owned).collect();
    let number = |(at, piece): (usize, &String)| Some((at, piece.trim_end().parse().ok()?));
    let numbers: Vec<(usize, i64)> = pieces.iter().enumerate().filter_map(number).collect();
    for _ in 0..rng.pick(&[1, 1, 2]).min(numbers.len()) {
        let [(at, old), (_, other)] = [(); 2].map(|()| rng.pick(&numbers));
        let any = log_uniform(old.unsigned_abs().clamp(10, 1 << 56) * 100, rng);
        let prime = (2..=any).rev().find(|&value| miller_rabin(value)).unwrap_or(2) as i64;
        let any = any as i64;
        let near = old.saturating_add(rng.pick(&[-2, -1, 1, 2]));
        let value = rng.pick(&[near, near, any, any, prime, other, other.saturating_sub(1), 0, old / 2]);
        pieces[at] = format!("{value}{}", &pieces[at][pieces[at].trim_end().len()..]);
    }
    Some(pieces.concat()).filter(|mutant| mutant != text)
}

/// Looks among `others` for a shorter failing case. If `attempt` validates, also cuts lines and tokens.
pub(super) fn shrink(
    case: Input,
    others: impl Iterator<Item = Input>,
    validates: bool,
    attempt: &mut dyn FnMut(&Input) -> Attempt,
) -> Input {
    let mut others = Vec::from_iter(others.take(OTHER_CASES).filter(|other| other.text().len() < case.text().len()));
    others.sort_by_key(|other| other.text().len());
    let mut driver = Driver::new(case, attempt);
    if others.into_iter().all(|other| driver.offer(other).is_ok()) && validates {
        while edit_once(&mut driver) == Ok(true) {}
    }
    driver.best
}

impl Candidate for Input {
    fn text(&self) -> &str {
        self.as_str()
    }

    fn is_simpler_than(&self, other: &Self) -> bool {
        !self.text().trim().is_empty() && (self.text().len(), self.text()) < (other.text().len(), other.text())
    }
}

type Shrinker<'a> = Driver<'a, Input>;
type Lines = Vec<Vec<String>>;

fn edit_once(driver: &mut Shrinker<'_>) -> Progress {
    let mut progress = in_blocks(driver, Vec::len, |driver, mut lines, block| {
        let total = lines.len();
        lines.drain(block.clone());
        offer_recounted(driver, lines, block.start, block.len(), |number| number <= total)
    })?;
    for row in 0..lines_of(driver).len().min(MAX_CUT_LINES) {
        // Parallel arrays and the rows of a grid have to lose their tokens together.
        progress |= cut_tokens(driver, row, usize::MAX)?;
        progress |= cut_tokens(driver, row, 1)?;
    }
    Ok(progress || lower_numbers(driver)?)
}

fn lines_of(driver: &Shrinker<'_>) -> Lines {
    driver.best.text().lines().map(|line| line.split(' ').map(str::to_owned).collect()).collect()
}

fn offer(driver: &mut Shrinker<'_>, lines: &Lines) -> Progress {
    driver.offer(Input::unchecked(lines.iter().map(|line| line.join(" ") + "\n").collect()))
}

/// Offers `lines` with an earlier number, which may count the `removed` things, lowered to match, and then as they are.
fn offer_recounted(
    driver: &mut Shrinker<'_>,
    mut lines: Lines,
    before: usize,
    removed: usize,
    could_count: impl Fn(usize) -> bool,
) -> Progress {
    let numbers =
        |row: usize| (0..).zip(&lines[row]).filter_map(move |(column, token)| Some((row, column, token.parse().ok()?)));
    let headers = (0..before).filter(|&row| row == 0 || lines[row].len() != lines.get(before).map_or(0, Vec::len));
    let is_likely = |&(_, _, number): &(usize, usize, usize)| number >= removed && could_count(number);
    let guesses: Vec<_> = headers.flat_map(numbers).filter(is_likely).take(COUNT_GUESSES).collect();
    for (row, column, number) in guesses {
        let original = std::mem::replace(&mut lines[row][column], (number - removed).to_string());
        if offer(driver, &lines)? {
            return Ok(true);
        }
        lines[row][column] = original;
    }
    offer(driver, &lines)
}

/// Calls `cut` on blocks of however many things `count` finds. One of them always stays.
fn in_blocks<'a>(
    driver: &mut Shrinker<'a>,
    count: impl Fn(&Lines) -> usize,
    cut: impl Fn(&mut Shrinker<'a>, Lines, Range<usize>) -> Progress,
) -> Progress {
    let extent = &|driver: &Shrinker<'a>| Some(count(&lines_of(driver)) as i64).filter(|&n| n > 1).map(|n| (n, n - 1));
    let remove =
        &|driver: &mut _, block: Range<i64>| cut(driver, lines_of(driver), block.start as usize..block.end as usize);
    Blocks { extent, remove, patience: PATIENCE }.sweep(driver, 0)
}

/// Cuts tokens from a line, and from later lines of the same length, `most_lines` in all.
fn cut_tokens(driver: &mut Shrinker<'_>, row: usize, most_lines: usize) -> Progress {
    let count = |lines: &Lines| lines[row].len();
    in_blocks(driver, count, |driver, mut lines, block| {
        let width = lines[row].len();
        for line in lines[row..].iter_mut().filter(|line| line.len() == width).take(most_lines) {
            line.drain(block.clone());
        }
        offer_recounted(driver, lines, row, block.len(), |number| number == width)
    })
}

fn lower_numbers(driver: &mut Shrinker<'_>) -> Progress {
    let lines = lines_of(driver);
    if lines.iter().map(Vec::len).sum::<usize>() > MAX_LOWERED_TOKENS {
        return Ok(false);
    }
    let mut progress = false;
    for (row, column) in (0..lines.len()).flat_map(|row| (0..lines[row].len()).map(move |column| (row, column))) {
        let Ok(value) = lines[row][column].parse::<i64>().map(i128::from) else { continue };
        progress |= lower(value.abs(), |magnitude| {
            let mut lines = lines_of(driver);
            lines[row][column] = (magnitude * value.signum()).to_string();
            offer(driver, &lines)
        })?;
    }
    Ok(progress)
}
