//! Cases that no format describes, about which little is known.

use std::borrow::Cow;
use std::hash::BuildHasher;
use std::ops::{ControlFlow, Range};

use rustc_hash::FxHashSet;

use crate::format::mutate::log_uniform;
use crate::format::{Input, is_prime};
use crate::{Attempt, Error, Result, Rng};

/// How many other cases of the generator are looked through for a shorter one that fails.
const OTHER_CASES: usize = 60;
/// How many blocks in a row may fail to go before smaller ones are tried.
const MOST_FAILED_REMOVALS: usize = 12;
/// How many earlier numbers are tried as the count of what is removed.
const COUNT_GUESSES: usize = 4;
const MAX_CUT_LINES: usize = 12;
const MAX_LOWERED_TOKENS: usize = 100;

/// Undoes what editors and web pages do to a text: other line breaks, no-break spaces, and DOS's end-of-file mark.
pub(super) fn tidy(text: &str) -> Cow<'_, str> {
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
        let [any, prime] = [any, (2..=any).rev().find(|&value| is_prime(value)).unwrap_or(2)].map(|value| value as i64);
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
    let mut shrinker = Shrinker { best: case, attempt, tried: FxHashSet::default() };
    let _ = shrinker.run(others, validates);
    shrinker.best
}

type Lines = Vec<Vec<String>>;
/// Breaks when the budget is spent; otherwise says whether a simpler case was found.
type Shrunk = ControlFlow<(), bool>;

struct Shrinker<'a> {
    best: Input,
    attempt: &'a mut dyn FnMut(&Input) -> Attempt,
    tried: FxHashSet<u64>,
}

impl Shrinker<'_> {
    fn run(&mut self, others: impl Iterator<Item = Input>, validates: bool) -> ControlFlow<()> {
        let length = self.best.as_str().len();
        let mut others: Vec<Input> = others.take(OTHER_CASES).filter(|other| other.as_str().len() < length).collect();
        others.sort_by_key(|other| other.as_str().len());
        for other in others {
            self.try_case(other)?;
        }
        while validates && (self.cut_lines()? | self.cut_tokens()? || self.lower_numbers()?) {}
        ControlFlow::Continue(())
    }

    fn try_case(&mut self, case: Input) -> Shrunk {
        let order = |case: &Input| (case.as_str().len(), case.as_str().to_owned());
        let is_simpler = !case.as_str().trim().is_empty() && order(&case) < order(&self.best);
        if !is_simpler || !self.tried.insert(rustc_hash::FxBuildHasher.hash_one(&case)) {
            return ControlFlow::Continue(false);
        }
        match (self.attempt)(&case) {
            Attempt::StillFails => self.best = case,
            Attempt::Passes => return ControlFlow::Continue(false),
            Attempt::Stop => return ControlFlow::Break(()),
        }
        ControlFlow::Continue(true)
    }

    fn lines(&self) -> Lines {
        self.best.as_str().lines().map(|line| line.split(' ').map(str::to_owned).collect()).collect()
    }

    fn try_lines(&mut self, lines: &Lines) -> Shrunk {
        self.try_case(Input::unchecked(lines.iter().map(|line| line.join(" ") + "\n").collect()))
    }

    /// Tries `lines` with a number that may count the `removed` things lowered to match, then as they are.
    fn try_recounted(
        &mut self,
        mut lines: Lines,
        before: usize,
        removed: usize,
        could_count: impl Fn(usize) -> bool,
    ) -> Shrunk {
        let numbers = |row: usize| {
            (0..).zip(&lines[row]).filter_map(move |(column, token)| Some((row, column, token.parse().ok()?)))
        };
        let headers = (0..before).filter(|&row| row == 0 || lines[row].len() != lines.get(before).map_or(0, Vec::len));
        let is_likely = |&(_, _, number): &(usize, usize, usize)| number >= removed && could_count(number);
        let guesses: Vec<_> = headers.flat_map(numbers).filter(is_likely).take(COUNT_GUESSES).collect();
        for (row, column, number) in guesses {
            let original = std::mem::replace(&mut lines[row][column], (number - removed).to_string());
            if self.try_lines(&lines)? {
                return ControlFlow::Continue(true);
            }
            lines[row][column] = original;
        }
        self.try_lines(&lines)
    }

    /// Calls `cut` on halves, quarters and so on of however many things `count` finds.
    fn in_blocks(
        &mut self,
        count: impl Fn(&Lines) -> usize,
        cut: impl Fn(&mut Self, Lines, Range<usize>) -> Shrunk,
    ) -> Shrunk {
        let (mut length, mut progress) = (count(&self.lines()), false);
        while length > 1 {
            length /= 2;
            let (mut end, mut misses) = (count(&self.lines()), 0);
            while end > 0 && misses < MOST_FAILED_REMOVALS {
                let start = end.saturating_sub(length);
                let was_cut = cut(self, self.lines(), start..end)?;
                (end, misses, progress) = (start, if was_cut { 0 } else { misses + 1 }, progress || was_cut);
            }
        }
        ControlFlow::Continue(progress)
    }

    fn cut_lines(&mut self) -> Shrunk {
        self.in_blocks(Vec::len, |this, mut lines, block| {
            let total = lines.len();
            lines.drain(block.clone());
            this.try_recounted(lines, block.start, block.len(), |number| number <= total)
        })
    }

    /// Cuts from all lines of one length at once, as parallel arrays and the rows of a grid need, then from one.
    fn cut_tokens(&mut self) -> Shrunk {
        let mut progress = false;
        for (row, together) in (0..self.lines().len().min(MAX_CUT_LINES)).flat_map(|row| [(row, true), (row, false)]) {
            progress |= self.in_blocks(
                |lines| lines[row].len(),
                |this, mut lines, block| {
                    let width = lines[row].len();
                    let alike = lines[row..].iter_mut().filter(|line| line.len() == width);
                    alike.take(if together { usize::MAX } else { 1 }).for_each(|line| drop(line.drain(block.clone())));
                    this.try_recounted(lines, row, block.len(), |number| number == width)
                },
            )?;
        }
        ControlFlow::Continue(progress)
    }

    fn lower_numbers(&mut self) -> Shrunk {
        let (mut lines, mut progress) = (self.lines(), false);
        let places: Vec<_> =
            (0..lines.len()).flat_map(|row| (0..lines[row].len()).map(move |column| (row, column))).collect();
        for &(row, column) in places.iter().filter(|_| places.len() <= MAX_LOWERED_TOKENS) {
            let Ok(value) = lines[row][column].parse::<i64>() else { continue };
            let (mut passing, mut failing, mut kept) = (-1, i128::from(value).abs(), lines[row][column].clone());
            while failing - passing > 1 {
                let middle = if passing < 1 { passing + 1 } else { (passing + failing) / 2 };
                lines[row][column] = (middle * i128::from(value.signum())).to_string();
                if self.try_lines(&lines)? {
                    (failing, progress, kept) = (middle, true, lines[row][column].clone());
                } else {
                    passing = middle;
                }
            }
            lines[row][column] = kept;
        }
        ControlFlow::Continue(progress)
    }
}
