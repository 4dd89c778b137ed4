//! How the values of one site are drawn.

use regex::Regex;

use super::pattern::{Look, Pattern};
use super::trace::{Demand, Read, Site, Trace, Wish};
use crate::Rng;

/// The most words and patterns that are taken from a validator's source.
const MAX_HINTS: usize = 200;
const USUAL_TEXTS: [&str; 8] = [
    "[a-z]+",
    "[A-Z]+",
    "[1-9][0-9]*",
    "[01]+",
    "[1-9][0-9]?\\.[0-9]{2}",
    "[1-9]\\.[0-9]",
    "[a-z]+( [a-z]{1,5})*",
    "[1-9]( [1-9])*",
];

/// What a validator's source suggests for strings that its patterns leave open.
#[derive(Debug, Default)]
pub(super) struct Hints {
    words: Vec<String>,
    patterns: Vec<Pattern>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Window {
    /// This near to the value that is nearest to zero.
    Near(u64),
    /// As `Near`, by the case's size.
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

#[derive(Debug, Clone, Copy)]
enum Words {
    Pattern,
    Source,
    Hint(usize),
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Style {
    pub window: Window,
    order: Order,
    words: Words,
    look: Look,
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
        let Ok(literal) = Regex::new(r#"//.*|#include.*|"((?:[^"\\\n]|\\.)*)"|'([ -&(-\[\]-~])'"#) else {
            return Self::default();
        };
        let (mut hints, mut letters) = (Self::default(), Vec::new());
        for found in literal.captures_iter(source) {
            letters
                .extend(found.get(2).and_then(|letter| letter.as_str().chars().next()).filter(|&letter| letter != ' '));
            // A call's last argument is usually a name or a message.
            let Some(text) = found.get(1).filter(|text| {
                !source[..text.start() - 1].ends_with(", ") || !source[text.end() + 1..].starts_with(");")
            }) else {
                continue;
            };
            let text = text.as_str().replace("\\\\", "\\");
            if text.contains(['[', '|']) && !text.contains('%') && hints.patterns.len() < MAX_HINTS {
                hints.patterns.push(Pattern::testlib(&text, true));
            } else if (1..30).contains(&text.len())
                && !text.contains(['%', '\\'])
                && text.split(' ').count() < 4
                && hints.words.len() < MAX_HINTS
            {
                hints.words.push(text);
            }
        }
        hints.words.extend(letters.iter().map(char::to_string));
        hints.words.sort_unstable();
        hints.words.dedup();
        let mut class: String = letters.iter().map(|&letter| format!("\\x{:02x}", u32::from(letter))).collect();
        for (first, last) in [('a', 'z'), ('A', 'Z'), ('0', '9')]
            .into_iter()
            .filter(|ends| letters.contains(&ends.0) && letters.contains(&ends.1))
        {
            class += &format!("{first}-{last}");
        }
        let own = [format!("[{class}]+"), format!("[{class}]+")];
        hints
            .patterns
            .extend(own.iter().map(String::as_str).chain(USUAL_TEXTS).filter_map(|source| Pattern::regex(source).ok()));
        hints
    }

    fn word(&self, pattern: &Pattern, rng: &mut Rng) -> Option<String> {
        let words: Vec<&String> =
            self.words.iter().filter(|word| pattern.longest(word.as_bytes()) == Some(word.len())).collect();
        (!words.is_empty()).then(|| rng.pick(&words).clone())
    }
}

impl Style {
    pub const PLAIN: Self = Self {
        window: Window::Small,
        order: Order::Any,
        words: Words::Pattern,
        look: Look { length: 0, letters: 26, first: 0, is_lopsided: false },
        length: None,
        filler: 0,
    };

    /// Other values of the same kind.
    pub fn varied(self, rng: &mut Rng) -> Self {
        let windows = [
            Window::Whole,
            Window::Whole,
            Window::Small,
            Window::Small,
            Window::Near(2),
            Window::Near(100),
            Window::Top,
        ];
        let look = Look {
            length: 0,
            letters: rng.pick(&[2, 2, 3, 26, 99, 99]),
            first: rng.pick(&[0, 0, 1, 2, 3]),
            is_lopsided: rng.one_in(4),
        };
        Self { window: rng.pick(&windows), look, ..self }
    }

    /// Any style for the site of this read.
    pub fn random(trace: &Trace, index: usize, context: &mut Context<'_>) -> Self {
        use Order::{Any, Ascending, Child, Descending, Distinct, Equal, Parent};
        let rng = &mut *context.rng;
        let is_open = matches!(&trace.reads[index].demand, Demand::Text(pattern) if pattern.is_open);
        let words = match rng.below(4) {
            0 => Words::Source,
            _ if is_open && !context.hints.patterns.is_empty() => Words::Hint(rng.index(context.hints.patterns.len())),
            _ => Words::Pattern,
        };
        let numbers = trace.reads[..index].iter().filter(|read| matches!(read.demand, Demand::Number { .. }));
        let sites: Vec<Site> = numbers.clone().take(3).chain(numbers.rev().take(2)).map(|read| read.site).collect();
        let length = (!sites.is_empty() && rng.one_in(2)).then(|| rng.pick(&sites));
        let order =
            rng.pick(&[Any, Any, Any, Equal, Distinct, Distinct, Ascending, Ascending, Descending, Parent, Child]);
        let style = Self { order, words, length, ..Self::PLAIN }.varied(rng);
        if rng.one_in(10) { Self { window: Window::Near(0), ..style } } else { style }
    }

    /// The wish for reads beyond those that have one.
    pub fn filler(self, demand: &Demand, hints: &Hints) -> Wish {
        let rng = &mut Rng::new("filler", self.filler, 0);
        match demand {
            Demand::End => Wish::Number(1),
            Demand::Number { low, high, .. } => {
                Wish::Number([0, -1, *low, *high][self.filler as usize % 4].max(*low).min(*high))
            }
            Demand::Text(pattern) => {
                let word = hints.word(pattern, rng).filter(|_| self.filler > 0);
                Wish::Text(word.unwrap_or_else(|| pattern.draw(Look { letters: 1, ..Self::PLAIN.look }, rng)))
            }
        }
    }

    /// New values for these reads of one site, which belong together as an array does.
    pub fn draw(self, trace: &Trace, group: &[usize], context: &mut Context<'_>) -> Vec<Wish> {
        let reads: Vec<&Read> = group.iter().map(|&index| &trace.reads[index]).collect();
        match reads[0].demand {
            Demand::Number { low, high, digits } => {
                self.numbers(&reads, (low, high, digits), context).into_iter().map(Wish::Number).collect()
            }
            Demand::End => reads.iter().map(|_| Wish::Number(context.rng.one_in(context.size + 1).into())).collect(),
            Demand::Text(_) => {
                let length =
                    self.length.and_then(|site| trace.reads[..group[0]].iter().rfind(|read| read.site == site));
                let length = length.map(|read| {
                    read.value.size().clamp(0, context.size.saturating_mul(4).clamp(100, 1 << 22) as i64) as usize
                });
                let mut texts: Vec<Wish> = reads.iter().map(|read| self.text(read, length, context)).collect();
                if self.order == Order::Ascending {
                    texts.sort_unstable();
                }
                texts
            }
        }
    }

    pub fn text(self, read: &Read, length: Option<usize>, context: &mut Context<'_>) -> Wish {
        let Demand::Text(pattern) = &read.demand else { return read.value.clone() };
        let Context { hints, size, rng } = context;
        let most = (*size).min(1 << 22);
        let length =
            length.unwrap_or_else(|| if self.window == Window::Top { most } else { 1 + rng.below(most) } as usize);
        let look = Look { length, ..self.look };
        Wish::Text(match self.words {
            Words::Hint(hint) => hints.patterns[hint].draw(look, rng),
            Words::Source => hints.word(pattern, rng).unwrap_or_else(|| pattern.draw(look, rng)),
            Words::Pattern => pattern.draw(look, rng),
        })
    }

    fn range(self, (low, high, digits): (i64, i64, u32), least: u64, size: u64) -> (i64, i64) {
        let high = high.max(low);
        let near = |reach: u64| {
            let (centre, reach) = (0.clamp(low, high), reach.max(least).saturating_mul(10_u64.saturating_pow(digits)));
            (centre.saturating_sub_unsigned(reach).max(low), centre.saturating_add_unsigned(reach).min(high))
        };
        match self.window {
            Window::Near(reach) => near(reach),
            Window::Small => near(size),
            Window::Whole => (low, high),
            Window::Top => (high.saturating_sub_unsigned(least.max(2)).max(low), high),
        }
    }

    fn numbers(self, reads: &[&Read], bounds: (i64, i64, u32), context: &mut Context<'_>) -> Vec<i64> {
        let (count, size, rng) = (reads.len(), context.size, &mut *context.rng);
        let first = bounds.0;
        match self.order {
            Order::Parent => (0..count).map(|index| first.saturating_add(rng.index(index + 1) as i64)).collect(),
            Order::Child => (1..=count).map(|index| first.saturating_add(index as i64)).collect(),
            Order::Equal => {
                let (low, high) = self.range(bounds, 0, size);
                vec![rng.between(low, high); count]
            }
            Order::Any => {
                let own = |read: &&Read| {
                    if let Demand::Number { low, high, digits } = read.demand { (low, high, digits) } else { bounds }
                };
                reads
                    .iter()
                    .map(own)
                    .map(|bounds| self.range(bounds, 0, size))
                    .map(|(low, high)| rng.between(low, high))
                    .collect()
            }
            Order::Distinct | Order::Ascending | Order::Descending => {
                // Sorted values, each raised by its position, are distinct.
                let (low, high) = self.range(bounds, count as u64 - 1, size);
                let top = high.checked_sub(count as i64 - 1).filter(|&top| top >= low);
                let mut values: Vec<i64> = (0..count).map(|_| rng.between(low, top.unwrap_or(high))).collect();
                values.sort_unstable();
                values.iter_mut().zip(0..).filter(|_| top.is_some()).for_each(|(value, rise)| *value += rise);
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
