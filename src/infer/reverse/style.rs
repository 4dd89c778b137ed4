//! How the values of one site are drawn.

use regex::Regex;

use super::pattern::{Pattern, TextStyle, Unit};
use super::trace::{Choice, Expected, Read, Site, Trace};
use crate::Rng;
use crate::format::around_zero;

/// The most words and patterns that are taken from a validator's source. With more, each would seldom be tried.
const MAX_HINTS: usize = 200;
/// What a string with no stated pattern most often is.
#[rustfmt::skip]
const USUAL_TEXTS: [&str; 8] = [
    "[a-z]+", "[A-Z]+", "[1-9][0-9]*", "[01]+", "[1-9][0-9]?\\.[0-9]{2}", "[1-9]\\.[0-9]", "[a-z]+( [a-z]{1,5})*",
    "[1-9]( [1-9])*",
];

/// The longest string that is drawn. Statements seldom allow more than a million letters.
const MAX_LENGTH: u64 = 1 << 22;

/// What a validator's source suggests for strings that its patterns leave open.
#[derive(Debug, Default)]
pub(super) struct Hints {
    words: Vec<String>,
    patterns: Vec<Pattern>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Subrange {
    /// Within this distance of the value that is nearest to zero.
    Near(u64),
    /// As `Near`, with the case's size as the distance.
    Small,
    Whole,
    Top,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Order {
    Any,
    Equal,
    Distinct,
    Ascending,
    Descending,
    /// The ends of a tree's edges: a vertex so far, and the next one.
    Parent,
    Child,
}

/// Where strings come from: the read's own pattern, the words of the source, or one of the patterns of `Hints`.
#[derive(Debug, Clone, Copy)]
enum Words {
    Pattern,
    Source,
    Hint(usize),
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Style {
    pub subrange: Subrange,
    order: Order,
    words: Words,
    text: TextStyle,
    /// The site whose latest value is each string's length.
    length: Option<Site>,
    /// Chooses the value that ends a list of unstated length.
    pub filler: u64,
}

/// What drawing needs besides a style.
pub(super) struct Context<'a> {
    pub hints: &'a Hints,
    /// Counts and lengths stay near this.
    pub size: u64,
    pub rng: &'a mut Rng,
}

impl Hints {
    pub fn of(source: &str) -> Self {
        let literal = Regex::new(r#"//.*|#include.*|"((?:[^"\\\n]|\\.)*)"|'([ -&(-\[\]-~])'"#).expect("it is valid");
        let mut hints = Self::default();
        let mut letters = Vec::new();
        for found in literal.captures_iter(source) {
            letters.extend(found.get(2).into_iter().flat_map(|letter| letter.as_str().trim().chars()));
            let Some(text) = found.get(1) else { continue };
            // A call's last argument is usually a name or a message.
            if source[..text.start() - 1].ends_with(", ") && source[text.end() + 1..].starts_with(");") {
                continue;
            }
            let text = text.as_str().replace("\\\\", "\\");
            let is_word = (1..30).contains(&text.len()) && !text.contains(['%', '\\']) && text.split(' ').count() < 4;
            if text.contains(['[', '|']) && !text.contains('%') && hints.patterns.len() < MAX_HINTS {
                hints.patterns.push(Pattern::testlib(&text, Unit::Line));
            } else if is_word && hints.words.len() < MAX_HINTS {
                hints.words.push(text);
            }
        }
        hints.words.extend(letters.iter().map(char::to_string));
        hints.words.sort_unstable();
        hints.words.dedup();
        // The source's letters make a class, with a whole range where both its ends occur. It gets twice the weight.
        let mut class: String = letters.iter().map(|&letter| format!("\\x{:02x}", u32::from(letter))).collect();
        for (first, last) in [('a', 'z'), ('A', 'Z'), ('0', '9')] {
            if letters.contains(&first) && letters.contains(&last) {
                class += &format!("{first}-{last}");
            }
        }
        let own = format!("[{class}]+");
        let sources = [own.as_str(); 2].into_iter().chain(USUAL_TEXTS);
        hints.patterns.extend(sources.filter_map(|source| Pattern::regex(source).ok()));
        hints
    }

    fn word(&self, pattern: &Pattern, rng: &mut Rng) -> Option<String> {
        let matches = |word: &&String| pattern.longest(word.as_bytes()) == Ok(Some(word.len()));
        let words = Vec::from_iter(self.words.iter().filter(matches));
        (!words.is_empty()).then(|| rng.pick(&words).clone())
    }
}

impl Style {
    pub const PLAIN: Self = Self {
        subrange: Subrange::Small,
        order: Order::Any,
        words: Words::Pattern,
        text: TextStyle { length: 0, letters: 26, first: 0, is_lopsided: false },
        length: None,
        filler: 0,
    };

    /// Other values of the same kind.
    pub fn varied(self, rng: &mut Rng) -> Self {
        use Subrange::{Near, Small, Top, Whole};
        let letters = rng.pick(&[2, 2, 3, 26, 99, 99]);
        let text = TextStyle { length: 0, letters, first: rng.pick(&[0, 0, 1, 2, 3]), is_lopsided: rng.one_in(4) };
        Self { subrange: rng.pick(&[Whole, Whole, Small, Small, Near(2), Near(100), Top]), text, ..self }
    }

    /// Any style for the site of this read.
    pub fn random(trace: &Trace, index: usize, context: &mut Context<'_>) -> Self {
        use Order::{Any, Ascending, Child, Descending, Distinct, Equal, Parent};
        let rng = &mut *context.rng;
        let is_open = matches!(&trace.reads[index].expected, Expected::Text(pattern) if pattern.is_open);
        let words = match rng.below(4) {
            0 => Words::Source,
            _ if is_open && !context.hints.patterns.is_empty() => Words::Hint(rng.index(context.hints.patterns.len())),
            _ => Words::Pattern,
        };
        // A string's length is most often one of the first numbers of the case, or one just before it.
        let numbers = trace.reads[..index].iter().filter(|read| matches!(read.expected, Expected::Number { .. }));
        let sites: Vec<Site> = numbers.clone().take(3).chain(numbers.rev().take(2)).map(|read| read.site).collect();
        let length = (!sites.is_empty() && rng.one_in(2)).then(|| rng.pick(&sites));
        let order =
            rng.pick(&[Any, Any, Any, Equal, Distinct, Distinct, Ascending, Ascending, Descending, Parent, Child]);
        let style = Self { order, words, length, ..Self::PLAIN }.varied(rng);
        if rng.one_in(10) { Self { subrange: Subrange::Near(0), ..style } } else { style }
    }

    /// The choice for the reads that come after the last one drawn.
    pub fn filler(self, expected: &Expected, hints: &Hints) -> Choice {
        let rng = &mut Rng::new("filler", self.filler, 0);
        match expected {
            Expected::End => Choice::Number(1),
            Expected::Number { low, high, .. } => {
                Choice::Number([0, -1, *low, *high][self.filler as usize % 4].max(*low).min(*high))
            }
            Expected::Text(pattern) => {
                let plain = TextStyle { letters: 1, ..Self::PLAIN.text };
                Choice::Text(match hints.word(pattern, rng) {
                    Some(word) if self.filler > 0 => word,
                    _ => pattern.draw(plain, rng),
                })
            }
        }
    }

    /// New values for these reads of one site, which belong together as an array does.
    pub fn draw(self, trace: &Trace, group: &[usize], context: &mut Context<'_>) -> Vec<Choice> {
        let reads: Vec<&Read> = group.iter().map(|&index| &trace.reads[index]).collect();
        match reads[0].expected {
            Expected::Number { low, high, digits } => {
                self.numbers(&reads, (low, high, digits), context).into_iter().map(Choice::Number).collect()
            }
            Expected::End => {
                reads.iter().map(|_| Choice::Number(context.rng.one_in(context.size + 1).into())).collect()
            }
            Expected::Text(_) => {
                let length =
                    self.length.and_then(|site| trace.reads[..group[0]].iter().rfind(|read| read.site == site));
                let most = context.size.saturating_mul(4).clamp(100, MAX_LENGTH) as i64;
                let length = length.map(|read| read.value.size().clamp(0, most) as usize);
                let mut texts: Vec<Choice> = reads.iter().map(|read| self.text(read, length, context)).collect();
                if self.order == Order::Ascending {
                    texts.sort_unstable();
                }
                texts
            }
        }
    }

    pub fn text(self, read: &Read, length: Option<usize>, context: &mut Context<'_>) -> Choice {
        let Expected::Text(pattern) = &read.expected else { return read.value.clone() };
        let Context { hints, size, rng } = context;
        let most = (*size).min(MAX_LENGTH);
        let length =
            length.unwrap_or_else(|| if self.subrange == Subrange::Top { most } else { 1 + rng.below(most) } as usize);
        let text = TextStyle { length, ..self.text };
        Choice::Text(match self.words {
            Words::Hint(hint) => hints.patterns[hint].draw(text, rng),
            Words::Source => hints.word(pattern, rng).unwrap_or_else(|| pattern.draw(text, rng)),
            Words::Pattern => pattern.draw(text, rng),
        })
    }

    /// The part of the bounds to draw from, with a width of at least `least`.
    fn range(self, (low, high, digits): (i64, i64, u32), least: u64, size: u64) -> (i64, i64) {
        let high = high.max(low);
        let near = |reach: u64| around_zero(reach.max(least).saturating_mul(10_u64.saturating_pow(digits)), low, high);
        match self.subrange {
            Subrange::Near(reach) => near(reach),
            Subrange::Small => near(size),
            Subrange::Whole => (low, high),
            Subrange::Top => (high.saturating_sub_unsigned(least.max(2)).max(low), high),
        }
    }

    fn numbers(self, reads: &[&Read], bounds: (i64, i64, u32), context: &mut Context<'_>) -> Vec<i64> {
        let count = reads.len();
        let size = context.size;
        let rng = &mut *context.rng;
        let first = bounds.0;
        match self.order {
            Order::Parent => (0..count).map(|index| first.saturating_add(rng.index(index + 1) as i64)).collect(),
            Order::Child => (1..=count).map(|index| first.saturating_add(index as i64)).collect(),
            Order::Equal => {
                let (low, high) = self.range(bounds, 0, size);
                vec![rng.between(low, high); count]
            }
            Order::Any => {
                let draw = |read: &&Read| {
                    let Expected::Number { low, high, digits } = read.expected else { return first };
                    let (low, high) = self.range((low, high, digits), 0, size);
                    rng.between(low, high)
                };
                reads.iter().map(draw).collect()
            }
            Order::Distinct | Order::Ascending | Order::Descending => {
                // Sorted values, each raised by its position, are distinct.
                let (low, high) = self.range(bounds, count as u64 - 1, size);
                let top = high.checked_sub(count as i64 - 1).filter(|&top| top >= low);
                let mut values: Vec<i64> = (0..count).map(|_| rng.between(low, top.unwrap_or(high))).collect();
                values.sort_unstable();
                if top.is_some() {
                    values.iter_mut().zip(0..).for_each(|(value, rise)| *value += rise);
                }
                match self.order {
                    Order::Distinct => rng.shuffle(&mut values),
                    Order::Descending => values.reverse(),
                    _ => {}
                }
                values
            }
        }
    }
}
