//! Splits text in the one spelling into numbers, names, quotes, signs and phrases.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::formula::Expr;
use super::phrases::{Meaning, particle_at, phrase_at};

/// The longest quotation that is taken for a value, in characters.
const MAX_QUOTE: usize = 40;
/// After these words `a` is a name, and no article.
const AFTER_NAME: &str = "and or is are of has have consists consisting contains containing does denotes denoting will \
    must can in to with over representing represents satisfies such that which from for be as on equals";
const LENGTH_MEMBERS: [&str; 3] = [".length()", ".length", ".size()"];
/// The sign that stands for one of those.
pub(super) const LENGTH: char = '♯';
const FUNCTIONS: [&str; 5] = ["min", "max", "gcd", "abs", "len"];

#[derive(Debug, Clone, PartialEq)]
pub(in crate::infer) enum Kind {
    Number(Expr),
    Name(String),
    Quote(String),
    Sign(char),
    Phrase(Meaning),
    /// A word that no table has.
    Word,
}

#[derive(Debug, Clone)]
pub(in crate::infer) struct Token {
    pub kind: Kind,
    pub span: Range<usize>,
    /// Whether no space stands before it.
    pub is_attached: bool,
}

/// The words of several letters that a statement uses as names, since they stand beside a relation or a subscript.
#[derive(Debug, Default)]
pub(super) struct LongNames {
    names: FxHashSet<String>,
}

impl LongNames {
    pub fn find<'a>(texts: impl Iterator<Item = &'a str>) -> Self {
        let mut names = FxHashSet::default();
        for text in texts {
            let is_english = is_english(text);
            let mut rest = text;
            while let Some(start) = rest.find(|letter: char| letter.is_ascii_alphabetic()) {
                let before = text[..text.len() - rest.len() + start].trim_end();
                let word = latin_word(&rest[start..]);
                rest = &rest[start + word.len()..];
                let is_compared = rest.trim_start().starts_with(['≤', '<', '≥', '≠']) || before.ends_with(['≤', '<']);
                let is_indexed =
                    rest.trim_start().starts_with('_') || rest.starts_with('[') || rest.starts_with(".length");
                // Among words of another script, `R, C, ZR` are all names.
                let neighbour =
                    before.strip_suffix(',').and_then(|list| list.rsplit([' ', ',']).next()).unwrap_or_default();
                let is_listed = word.len() == 2
                    && !is_english
                    && (names.contains(neighbour) || (neighbour.len() == 1 && neighbour == latin_word(neighbour)));
                if is_indexed
                    || is_listed
                    || (is_compared && (word.len() <= 2 || phrase_at(word).is_none() || before.ends_with(['≤', '<'])))
                {
                    names.insert(word.to_owned());
                }
            }
        }
        Self { names }
    }
}

fn latin_word(text: &str) -> &str {
    &text[..text.find(|letter: char| !letter.is_ascii_alphabetic()).unwrap_or(text.len())]
}

fn is_hangul(letter: char) -> bool {
    ('가'..='힣').contains(&letter)
}

fn is_hiragana(letter: char) -> bool {
    ('ぁ'..='ゟ').contains(&letter)
}

pub(super) fn is_english(text: &str) -> bool {
    !text.chars().any(|letter| is_hangul(letter) || is_hiragana(letter))
}

pub(super) fn tokens(text: &str, long_names: &LongNames) -> Vec<Token> {
    let is_english = is_english(text);
    let mut lexer = Lexer { text, at: 0, tokens: Vec::new(), long_names, is_english, script_depth: 0 };
    while let Some(letter) = lexer.rest().chars().next() {
        lexer.token(letter);
    }
    lexer.tokens
}

struct Lexer<'a> {
    text: &'a str,
    at: usize,
    tokens: Vec<Token>,
    long_names: &'a LongNames,
    is_english: bool,
    /// How many braces of subscripts are open. In them a comma separates, and letters are indices.
    script_depth: usize,
}

impl<'a> Lexer<'a> {
    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    fn previous(&self) -> Option<char> {
        self.text[..self.at].chars().next_back()
    }

    fn follows(&self, sign: char) -> bool {
        self.tokens.last().is_some_and(|token| token.kind == Kind::Sign(sign))
    }

    fn push(&mut self, kind: Kind, length: usize) {
        let is_attached = self.previous().is_some_and(|letter| letter != ' ');
        self.tokens.push(Token { kind, span: self.at..self.at + length, is_attached });
        self.at += length;
    }

    fn token(&mut self, letter: char) {
        if letter == ' ' {
            self.at += 1;
        } else if let Some((quote, length)) = self.quote(letter) {
            self.push(Kind::Quote(quote.to_owned()), length);
        } else if let Some(member) = LENGTH_MEMBERS.iter().find(|member| self.rest().starts_with(**member)) {
            self.push(Kind::Sign(LENGTH), member.len());
        } else if letter.is_ascii_alphabetic() {
            self.latin();
        } else if is_hangul(letter) {
            self.hangul();
        } else if let Some((meaning, length)) = phrase_at(self.rest()).filter(|_| self.script_depth == 0) {
            self.push(Kind::Phrase(meaning), length);
        } else if letter.is_ascii_digit() {
            self.number();
        } else if is_hiragana(letter) {
            self.at += letter.len_utf8();
        } else if letter.is_alphabetic() && letter != 'Σ' {
            self.unknown_word();
        } else {
            match letter {
                '{' if self.script_depth > 0 || self.follows('_') => self.script_depth += 1,
                '}' => self.script_depth = self.script_depth.saturating_sub(1),
                _ => {}
            }
            self.push(Kind::Sign(letter), letter.len_utf8());
        }
    }

    /// The text of the quotation that begins here, and its whole length. Writers mix up the kinds of marks.
    fn quote(&self, opening: char) -> Option<(&'a str, usize)> {
        let closings: &[char] = match opening {
            '`' => &['`'],
            '"' | '“' | '”' => &['"', '”', '“'],
            '\'' | '‘' | '’' if !self.previous().is_some_and(|letter| letter.is_ascii_alphanumeric()) => {
                &['\'', '’', '‘']
            }
            // Korean names a sign, and shows it in brackets.
            '(' if !self.is_english
                && matches!(self.rest().as_bytes(), [_, sign, b')', ..] if sign.is_ascii_punctuation()) =>
            {
                &[')']
            }
            '「' => &['」'],
            '«' => &['»'],
            _ => return None,
        };
        let inner = &self.rest()[opening.len_utf8()..];
        let (end, closing) =
            inner.char_indices().take(MAX_QUOTE).skip(1).find(|(_, letter)| closings.contains(letter))?;
        let quote = &inner[..end];
        let unwrapped = ['`', '\'', '"'].iter().fold(quote, |quote, mark| {
            quote
                .strip_prefix(*mark)
                .and_then(|rest| rest.strip_suffix(*mark))
                .filter(|rest| !rest.is_empty())
                .unwrap_or(quote)
        });
        Some((unwrapped, opening.len_utf8() + end + closing.len_utf8()))
    }

    fn number(&mut self) {
        let rest = self.rest();
        let digits = |text: &str| text.find(|letter: char| !letter.is_ascii_digit()).unwrap_or(text.len());
        let mut length = digits(rest);
        let is_script = self.script_depth > 0 || self.follows('_') || self.follows('^');
        let may_be_grouped = length <= 3 && !is_script && !rest.starts_with('0');
        while let Some(group) = [",", ", 000", " "].iter().find_map(|mark| {
            let mark = rest[length..].starts_with(mark).then(|| mark.trim_end_matches('0'))?;
            (may_be_grouped && digits(&rest[length + mark.len()..]) == 3).then_some(mark.len() + 3)
        }) {
            length += group;
        }
        if !is_script && rest[length..].starts_with('.') && digits(&rest[length + 1..]) > 0 {
            length += 1 + digits(&rest[length + 1..]);
        }
        let plain = rest[..length].replace([',', ' '], "");
        let mut value = plain.parse().map_or_else(|_| Expr::Real(plain.parse().unwrap_or(f64::MAX)), Expr::Int);
        if let Some(exponent) = rest[length..].strip_prefix(['e', 'E']).filter(|after| digits(after) > 0) {
            let power = Expr::Int(exponent[..digits(exponent)].parse().unwrap_or(i128::MAX));
            value = Expr::binary('*', value, Expr::binary('^', Expr::Int(10), power));
            length += 1 + digits(exponent);
        }
        for (unit, factor) in [("천", 1000), ("만", 10_000), ("万", 10_000), ("억", 100_000_000), ("億", 100_000_000)]
        {
            // `1만 주어진다` says "only 1".
            if rest[length..]
                .strip_prefix(unit)
                .is_some_and(|after| !after.starts_with(" 주") && !after.starts_with("으로"))
            {
                value = Expr::binary('*', value, Expr::Int(factor));
                length += unit.len();
            }
        }
        self.push(Kind::Number(value), length);
    }

    fn latin(&mut self) {
        let word = latin_word(self.rest());
        let after = &self.rest()[word.len()..];
        if self.script_depth > 0 || self.follows('_') || self.follows('^') {
            // TeX gives a bare script one letter, but people write `a_ij` and `w_max`.
            let is_whole =
                self.script_depth > 0 || word == "ij" || (word.len() > 2 && word.chars().all(char::is_lowercase));
            let length = if is_whole { word.len() } else { 1 };
            return self.push(Kind::Name(word[..length].to_owned()), length);
        }
        let is_call = FUNCTIONS.contains(&word) && after.trim_start().starts_with(['(', '{']);
        let is_name = match word {
            "a" | "A" | "I" => !self.is_article(after),
            _ => {
                word.len() == 1
                    || self.is_product(word, after)
                    || self.long_names.names.contains(word) && self.is_used_as_name(word, after)
            }
        };
        let phrase = phrase_at(self.rest());
        match phrase {
            Some((meaning, length)) if !is_call && (!is_name || (length > word.len() && word.len() == 1)) => {
                self.push(Kind::Phrase(meaning), length);
            }
            _ if is_name || is_call || (word.len() == 2 && after.starts_with(|next: char| next.is_ascii_digit())) => {
                let has_prime =
                    after.starts_with('\'') && !after[1..].starts_with(|next: char| next.is_ascii_alphabetic());
                let length = word.len() + usize::from(has_prime);
                self.push(Kind::Name(self.rest()[..length].to_owned()), length);
            }
            _ if self.is_listed_word(word, after) => self.push(Kind::Quote(word.to_owned()), word.len()),
            _ if word.len() == 1 => self.push(Kind::Phrase(Meaning::Filler), 1),
            _ if after.starts_with("'s") || after.starts_with("’s") => {
                self.push(Kind::Word, word.len() + after.find('s').unwrap_or(0) + 1)
            }
            _ => self.push(Kind::Word, word.len()),
        }
    }

    /// A word that lost its quotes, as in "S is Sunny, Cloudy or Rainy".
    fn is_listed_word(&self, word: &str, after: &str) -> bool {
        let before = self.text[..self.at].trim_end();
        let is_listed = before.ends_with(" or")
            || after.starts_with(" or ")
            || (after.starts_with(',') && (before.ends_with(',') || before.ends_with(" is")) && after.contains(" or "));
        let is_listed_in_other_script =
            !self.is_english && (before.ends_with(',') || after.trim_start().starts_with(','));
        word.len() > 1 && word.starts_with(char::is_uppercase) && (is_listed || is_listed_in_other_script)
    }

    /// Two names with no sign between them, as in `min(HW, 100)`.
    fn is_product(&self, word: &str, after: &str) -> bool {
        let is_operand = self.text[..self.at].trim_end().ends_with(['(', '+', '×', '/'])
            || after.trim_start().starts_with([')', '+', '×', '/'])
            || (after.trim_start().starts_with('-') && word == word.to_uppercase());
        word.len() == 2 && is_operand && phrase_at(word).is_none()
    }

    /// A name such as `sum` or `value` is also a word.
    fn is_used_as_name(&self, word: &str, after: &str) -> bool {
        let before = self.text[..self.at].trim_end();
        phrase_at(word).is_none()
            || after.trim_start().starts_with(['_', '[', '≤', '<', '≥', '≠', '='])
            || before.ends_with(['≤', '<'])
    }

    fn is_article(&self, after: &str) -> bool {
        let Some(next) = after.strip_prefix(' ').filter(|_| self.is_english) else { return false };
        let word = latin_word(next);
        let is_in_formula = self.text[..self.at].trim_end().ends_with(['≤', '<', '=', '≠', '+', '×']);
        let begins_noun = word.len() > 1 && !AFTER_NAME.split(' ').any(|known| known == word);
        !is_in_formula && (begins_noun || next.starts_with(['`', '"', '\'', '“']))
    }

    /// Reads one Korean word: phrases, then particles. What no table has is a word, which may end in a particle.
    fn hangul(&mut self) {
        let mut is_word_start = self.previous().is_none_or(|letter| matches!(letter, ' ' | '(' | ',' | '.'));
        let mut is_after_hangul = false;
        loop {
            let rest = self.rest();
            let word = &rest[..rest.find(|letter| !is_hangul(letter)).unwrap_or(rest.len())];
            if word.is_empty() {
                return;
            }
            // One syllable, such as 수 or 가, begins many other words.
            let is_complete = |&(_, length): &(Meaning, usize)| {
                let after = word.get(length..).unwrap_or_default();
                length > 3
                    || after.is_empty()
                    || particle_at(after).is_some()
                    || phrase_at(after).is_some_and(|next| next.1 > 3 || after.starts_with(['줄', '개']))
            };
            let is_after_space = is_word_start
                && self.tokens.last().is_some_and(|token| !matches!(token.kind, Kind::Phrase(_) | Kind::Word));
            let particle =
                particle_at(rest).filter(|found| !is_word_start || (is_after_space && found.1 == word.len()));
            let phrase = phrase_at(rest).filter(is_complete);
            let found = [phrase, particle.filter(|found| is_after_hangul || is_complete(found))];
            match found.into_iter().flatten().max_by_key(|found| found.1) {
                Some((meaning, length)) => self.push(Kind::Phrase(meaning), length),
                None if is_after_hangul => self.at += word.len(),
                None => {
                    let stem = word
                        .strip_suffix(['은', '는', '의', '와', '과'])
                        .filter(|stem| !stem.is_empty())
                        .unwrap_or(word);
                    // A verb's ending may hold its negation.
                    let is_negated = stem.contains(['않', '없']);
                    self.push(if is_negated { Kind::Phrase(Meaning::Not) } else { Kind::Word }, stem.len());
                }
            }
            is_word_start = false;
            is_after_hangul = true;
        }
    }

    /// A word of another script. Japanese has no spaces, so its words end where a phrase begins.
    fn unknown_word(&mut self) {
        let rest = self.rest();
        let ends = |&(at, letter): &(usize, char)| {
            !letter.is_alphabetic()
                || letter.is_ascii()
                || is_hiragana(letter)
                || phrase_at(&rest[at..]).is_some_and(|found| found.1 > 3)
        };
        let length = rest.char_indices().skip(1).find(ends).map_or(rest.len(), |(at, _)| at);
        self.push(Kind::Word, length);
    }
}
