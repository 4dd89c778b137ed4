//! Parses what stands on a line of input.

use super::scanner::{Scanner, is_space};
use super::{Formula, Item, KEYWORDS, Name, Number, Parsed, Repetition, too_deep};
use crate::format::expr::Expr;
use crate::format::{FormatError, MAX_LETTERS, MAX_NESTING};
use crate::text::suggestion;

const SPACING: &str = "a bound has no spaces, and a * that repeats has a space on each side";

impl<'a> Scanner<'a> {
    pub fn items(&mut self) -> Parsed<Vec<Item<'a>>> {
        let first = self.clone().name("").ok();
        let is_header = self.rest().ends_with(':');
        let items = self.group(0).and_then(|items| self.finish("this bracket closes nothing").map(|()| items));
        // A misspelt keyword reads as a line of names; say what it really is.
        match first {
            Some(Name { text, at }) if is_header && items.is_err() => {
                let hint = suggestion(text, KEYWORDS);
                reject!(at, "a block begins with repeat, for, if, tree, graph or one of, not \"{text}\"{hint}")
            }
            _ => items,
        }
    }

    fn group(&mut self, depth: usize) -> Parsed<Vec<Item<'a>>> {
        let mut items = Vec::new();
        while !self.at_end() && !self.rest().starts_with(')') {
            let at = self.position();
            if self.rest().starts_with('-') && !matches!(items.last(), None | Some(Item::Literal(_))) {
                return Err(self.error(format!("{SPACING}; for a fixed negative number here, put it in quotes")));
            }
            let mut latest = self.joined(depth)?;
            let mut repeats = 0;
            while let Some(times) = self.times()? {
                repeats += 1;
                if repeats > MAX_NESTING {
                    return Err(too_deep(at));
                }
                let separator = self.separator()?;
                latest = vec![Item::Repeat(at, times, latest, separator)];
                if separator.is_some() {
                    latest = vec![Item::Joined(self.since(at), vec![latest])];
                }
            }
            items.append(&mut latest);
        }
        Ok(items)
    }

    /// An item or a bracket, with whatever `~` joins to it.
    fn joined(&mut self, depth: usize) -> Parsed<Vec<Item<'a>>> {
        let at = self.position();
        let mut parts = vec![self.part(depth)?];
        while self.rest().trim_start_matches(is_space).starts_with('~') {
            self.expect("~", "")?;
            parts.push(self.part(depth)?);
        }
        if parts.len() == 1 && !matches!(parts[0][..], [Item::Pattern(..)]) {
            return Ok(parts.remove(0));
        }
        Ok(vec![Item::Joined(self.since(at), parts)])
    }

    fn part(&mut self, depth: usize) -> Parsed<Vec<Item<'a>>> {
        let at = self.position();
        if !self.eat("(") {
            return Ok(vec![self.item()?]);
        }
        if depth >= MAX_NESTING {
            return Err(too_deep(at));
        }
        self.skip_spaces();
        let inner = self.group(depth + 1)?;
        if inner.is_empty() || !self.eat(")") {
            reject!(at, "this bracket needs values and an end, as in (x:1..9 y:1..9) * n");
        }
        Ok(inner)
    }

    /// The `* n` or `for i in 1..n` after an item, if there is one.
    fn times(&mut self) -> Parsed<Option<Repetition<'a>>> {
        if !self.ends_item() {
            return Err(self.unexpected("a space", self.advice()));
        }
        self.skip_spaces();
        if self.keyword("for") {
            return self.counter().map(Some);
        }
        if !self.eat("*") {
            return Ok(None);
        }
        if !self.skip_spaces() {
            return Err(self.unexpected("a space and a count", SPACING));
        }
        Ok(Some(Repetition::Count(self.count()?)))
    }

    fn separator(&mut self) -> Parsed<Option<&'a str>> {
        if !self.keyword("sep") {
            return Ok(None);
        }
        let text = self.quoted()?.ok_or_else(|| self.unexpected("a quote", "write it as: a:1..9 * n sep \",\""))?;
        Ok(Some(text.text))
    }

    /// Advice on the notations that people often try first.
    fn advice(&self) -> &'static str {
        match self.rest().chars().next() {
            Some(',') => "write a number without commas, and only spaces between values",
            Some('[') => "write an array of n values as a:1..9 * n",
            Some('<' | '>' | '≤' | '≥') => "write bounds as a range, as in n:1..100 or r:l..n",
            Some('!' | '≠') => "for values that differ, write distinct a b, or where a != b, on a line of its own",
            Some('~') => "~ joins two values; put a repeat in brackets to join it",
            _ => SPACING,
        }
    }

    fn item(&mut self) -> Parsed<Item<'a>> {
        let at = self.position();
        let rest = self.rest();
        if let Some(word) = self.quoted()? {
            return Ok(Item::Literal(word.text));
        }
        if self.eat("=") {
            let formula = self.formula()?;
            return Ok(Item::Computed(self.since(at), formula));
        }
        if rest.strip_prefix('-').unwrap_or(rest).starts_with(|first: char| first.is_ascii_digit()) {
            self.eat("-");
            self.digits();
            if self.rest().starts_with("..") {
                reject!(at, "this range has no name; write it as in x:1..100");
            }
            return Ok(Item::Literal(&rest[..self.position() - at]));
        }
        let name = self.name(&format!("write a value as in x:1..100; {}", self.advice()))?;
        if !self.eat(":") {
            return Ok(Item::Bare(name));
        }
        if self.eat("[") {
            return Ok(Item::Text(name, self.letters()?, self.length()?));
        }
        if let Some(pattern) = self.pattern()? {
            return Ok(Item::Pattern(name, pattern));
        }
        match self.words() {
            Some(words) => Ok(Item::Word(name, words?)),
            None => Ok(Item::Number(name, self.range()?)),
        }
    }

    /// The `add|remove` here, if there is a bar.
    pub fn words(&mut self) -> Option<Parsed<Vec<String>>> {
        let mut ahead = self.clone();
        let choices = ahead.take_while(|next| !self.ends_word(next) && next != ')');
        if !choices.contains('|') {
            return None;
        }
        let words: Vec<String> = choices.split('|').map(str::to_owned).collect();
        let is_bad =
            |(index, word): (usize, &String)| word.is_empty() || word.contains("..") || words[..index].contains(word);
        if words.iter().enumerate().any(is_bad) {
            return Some(Err(self.error("list single words, each once, with no spaces, as in add|remove")));
        }
        *self = ahead;
        Some(Ok(words))
    }

    /// A range of numbers, with any `digits 0..6` after it.
    fn range(&mut self) -> Parsed<Number<'a>> {
        let (bounds, digits, width) = self.decimal_range()?;
        if !self.keyword("digits") {
            return Ok(Number { bounds, digits, fewest_digits: digits, width });
        }
        let at = self.position();
        let fewest = self.digits();
        let most = if self.eat("..") { self.digits() } else { fewest };
        match [fewest, most].map(str::parse::<u32>) {
            [Ok(fewest_digits), Ok(most @ ..=18)] if fewest_digits <= most && digits <= most && width == 0 => {
                let bounds = bounds.map(|bound| bound.scaled(most - digits));
                Ok(Number { bounds, digits: most, fewest_digits, width })
            }
            _ => reject!(at, "write it as: digits 0..6, with at most 18 and no fewer than a bound has"),
        }
    }

    /// What stands in `[a-z#]`, after the opening bracket.
    fn letters(&mut self) -> Parsed<Vec<char>> {
        let at = self.position() - 1;
        let error = |message: &str| FormatError::new(at, message);
        let next = |scanner: &mut Self| {
            scanner.eat("\\");
            scanner.next_character().ok_or_else(|| error("this [ is never closed; write a string as in s:[a-z]{n}"))
        };
        let (mut letters, mut seen) = (Vec::new(), rustc_hash::FxHashSet::default());
        while !self.eat("]") {
            let first = next(self)?;
            let last = if !self.rest().starts_with("-]") && self.eat("-") { next(self)? } else { first };
            if last < first {
                return Err(error("a range of letters here runs backwards; to allow - itself, put it last"));
            }
            letters.extend((first..=last).filter(|&letter| seen.insert(letter)).take(MAX_LETTERS + 1));
            if letters.len() > MAX_LETTERS {
                return Err(error(&format!("more letters than the limit of {MAX_LETTERS}; list fewer")));
            }
        }
        if letters.is_empty() || letters.iter().any(|&letter| is_space(letter) || letter.is_control()) {
            return Err(error("list at least one letter, and no spaces; for several words write w:[a-z]{1..9} * n"));
        }
        Ok(letters)
    }

    /// `{n}` or `{1..n}`; with neither, one letter.
    fn length(&mut self) -> Parsed<[Formula<'a>; 2]> {
        if !self.eat("{") {
            let one = Formula { expr: Expr::Number(1), at: self.position() };
            return Ok([one.clone(), one]);
        }
        let low = self.formula()?;
        let high = if self.eat("..") { self.formula()? } else { low.clone() };
        if self.eat("}") { Ok([low, high]) } else { Err(self.unexpected("\"}\"", "write a length as {n} or {1..n}")) }
    }
}
