//! The regular expressions of a validator's strings: drawing a match, and finding the longest one.

use std::sync::OnceLock;

use regex_automata::meta::Regex;
use regex_automata::{Anchored, Input, MatchKind};
use regex_syntax::ParserBuilder;
use regex_syntax::hir::{Class, Hir, HirKind, Repetition};

use crate::Rng;

/// The most repeats that are drawn, however many a pattern demands. It is the limit on a string of a format.
const MAX_REPEATS: usize = 20_000_000;
/// The most bytes of one automaton, which is enough for a count of a few million.
const MAX_AUTOMATON: usize = 256 << 20;

/// What a validator reads a string as.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Unit {
    Token,
    Line,
    Letter,
}

#[derive(Debug)]
pub(super) struct Pattern {
    hir: Hir,
    unit: Unit,
    /// Whether the validator gave no pattern, and checks the string in some other way.
    pub is_open: bool,
    /// The automaton of the pattern without its high counts, and the least of those. Then that of the pattern itself.
    relaxed: OnceLock<(Option<Regex>, usize)>,
    exact: OnceLock<Option<Regex>>,
}

/// What a drawn string should be like.
#[derive(Debug, Clone, Copy)]
pub(super) struct TextStyle {
    /// Its length, as near as the pattern allows.
    pub length: usize,
    /// How many letters of each class it uses, from the one at `first`.
    pub letters: usize,
    pub first: usize,
    /// Whether the first of those letters is by far the commonest.
    pub is_lopsided: bool,
}

impl Pattern {
    /// A POSIX extended regular expression, over bytes.
    pub fn regex(source: &str) -> Result<Self, String> {
        let mut parser =
            ParserBuilder::new().unicode(false).utf8(false).dot_matches_new_line(true).nest_limit(50).build();
        let hir = parser.parse(&escape_classes(source)).map_err(|error| match error {
            regex_syntax::Error::Parse(error) => error.kind().to_string(),
            regex_syntax::Error::Translate(error) => error.kind().to_string(),
            error => error.to_string(),
        })?;
        Ok(Self { hir, unit: Unit::Line, is_open: false, relaxed: OnceLock::new(), exact: OnceLock::new() })
    }

    /// Any printable text.
    pub fn any(unit: Unit) -> Self {
        let printable = Self::regex(if unit == Unit::Letter { "[ -~]" } else { "[ -~]+" });
        Self { unit, is_open: true, ..printable.expect("the pattern is valid") }
    }

    /// testlib's patterns ignore plain spaces, and know no `.`, anchors or named classes.
    pub fn testlib(source: &str, unit: Unit) -> Self {
        let mut regex = String::new();
        let mut letters = source.chars();
        let mut is_in_class = false;
        while let Some(letter) = letters.next() {
            let literal = match letter {
                ' ' => continue,
                '\\' => letters.next().unwrap_or('\\'),
                '[' if is_in_class => letter,
                '.' | '$' => letter,
                '^' if !regex.ends_with('[') => letter,
                _ => {
                    is_in_class = letter == '[' || (is_in_class && letter != ']');
                    regex.push(letter);
                    continue;
                }
            };
            regex += &format!("\\x{:02x}", u32::from(literal).min(127));
        }
        Self::regex(&regex).map_or_else(|_| Self::any(unit), |pattern| Self { unit, ..pattern })
    }

    /// The least and the most bytes of a match.
    pub fn lengths(&self) -> [i64; 2] {
        let properties = self.hir.properties();
        [properties.minimum_len(), properties.maximum_len()]
            .map(|length| length.map_or(i64::MAX, |length| length as i64))
    }

    pub fn draw(&self, style: TextStyle, rng: &mut Rng) -> String {
        let spare = style.length.saturating_sub(self.lengths()[0] as usize);
        let mut drawing = Drawing { unit: self.unit, style, spare, rng, text: Vec::new() };
        drawing.add(&self.hir, true);
        String::from_utf8_lossy(&drawing.text).into_owned()
    }

    /// The length of the longest match at the start of the text. Fails if the automaton would be too large.
    ///
    /// `[a-z]{1,1000000}` takes a million states, so `[a-z]+` is tried first: up to that length they agree.
    pub fn longest(&self, text: &[u8]) -> Result<Option<usize>, &'static str> {
        let search = |regex: &Option<Regex>| {
            let regex = regex.as_ref().ok_or("its counts are too high to match; check the length with STRLEN")?;
            Ok(regex.search_half(&Input::new(text).anchored(Anchored::Yes)).map(|end| end.offset()))
        };
        let (relaxed, least_count) = self.relaxed.get_or_init(|| {
            let mut least_count = usize::MAX;
            (compile(&without_high_counts(&self.hir, &mut least_count)), least_count)
        });
        match search(relaxed)? {
            Some(length) if length > *least_count => search(self.exact.get_or_init(|| compile(&self.hir))),
            found => Ok(found),
        }
    }
}

/// A match that is being drawn.
struct Drawing<'a> {
    unit: Unit,
    style: TextStyle,
    /// How many bytes are still wanted beyond the least. The last part that can grow takes them all.
    spare: usize,
    rng: &'a mut Rng,
    text: Vec<u8>,
}

impl Drawing<'_> {
    fn add(&mut self, hir: &Hir, is_last: bool) {
        match hir.kind() {
            HirKind::Empty | HirKind::Look(_) => {}
            HirKind::Literal(literal) => self.text.extend_from_slice(&literal.0),
            HirKind::Class(class) => self.add_letters(class, 1),
            HirKind::Capture(capture) => self.add(&capture.sub, is_last),
            HirKind::Alternation(choices) => {
                let shortest = choices.iter().min_by_key(|choice| choice.properties().minimum_len());
                let any = &choices[self.rng.index(choices.len())];
                self.add(if self.style.length == 0 { shortest.unwrap_or(any) } else { any }, is_last);
            }
            HirKind::Concat(parts) => {
                let can_grow = |part: &Hir| part.properties().minimum_len() != part.properties().maximum_len();
                let last = parts.iter().rposition(can_grow);
                for (index, part) in parts.iter().enumerate() {
                    self.add(part, is_last && Some(index) == last);
                }
            }
            HirKind::Repetition(Repetition { min, max, sub, .. }) => {
                let least = (*min as usize).min(MAX_REPEATS);
                let width = sub.properties().minimum_len().unwrap_or(1).max(1);
                let room = self.spare.div_ceil(width).min(max.map_or(MAX_REPEATS, |max| (max - min) as usize));
                let is_fixed = sub.properties().maximum_len() == Some(width);
                let more = if is_last && is_fixed { room } else { self.rng.index(room + 1) };
                self.spare = self.spare.saturating_sub(more * width);
                if let HirKind::Class(class) = sub.kind() {
                    return self.add_letters(class, least + more);
                }
                for _ in 0..least + more {
                    if self.text.len() < MAX_REPEATS {
                        self.add(sub, false);
                    }
                }
            }
        }
    }

    fn add_letters(&mut self, class: &Class, count: usize) {
        let contains = |&byte: &u8| match class {
            Class::Bytes(class) => class.iter().any(|range| (range.start()..=range.end()).contains(&byte)),
            Class::Unicode(class) => {
                class.iter().any(|range| (range.start()..=range.end()).contains(&char::from(byte)))
            }
        };
        let first = if self.unit == Unit::Token { b'!' } else { b' ' };
        let mut letters = Vec::from_iter((first..=b'~').filter(contains));
        if letters.is_empty() {
            let Some(blank) = (1..=b' ').find(contains) else { return };
            letters.push(blank);
        }
        // Letters and digits first, as the likeliest to be valid.
        letters.sort_by_key(|byte| (!byte.is_ascii_lowercase(), !byte.is_ascii_uppercase(), !byte.is_ascii_digit()));
        for _ in 0..count {
            let takes_first = self.style.is_lopsided && !self.rng.one_in(5);
            let offset = if takes_first { 0 } else { self.rng.index(self.style.letters.clamp(1, letters.len())) };
            self.text.push(letters[(self.style.first + offset) % letters.len()]);
        }
    }
}

fn compile(hir: &Hir) -> Option<Regex> {
    // `All` makes the search go on to the longest match, as POSIX does. Most patterns are used too briefly for a DFA.
    let config = Regex::config().match_kind(MatchKind::All).utf8_empty(false).dfa(false).onepass(false);
    Regex::builder().configure(config.nfa_size_limit(Some(MAX_AUTOMATON))).build_from_hir(hir).ok()
}

/// The pattern with no upper counts above 100, and `least` lowered to the least that was dropped.
fn without_high_counts(hir: &Hir, least: &mut usize) -> Hir {
    let mut each = |parts: &[Hir]| Vec::from_iter(parts.iter().map(|part| without_high_counts(part, least)));
    match hir.kind() {
        HirKind::Concat(parts) => Hir::concat(each(parts)),
        HirKind::Alternation(parts) => Hir::alternation(each(parts)),
        HirKind::Capture(capture) => without_high_counts(&capture.sub, least),
        HirKind::Repetition(repetition) => {
            let mut relaxed = repetition.with(without_high_counts(&repetition.sub, least));
            *least = relaxed.max.take_if(|max| *max > 100).map_or(*least, |max| (*least).min(max as usize));
            Hir::repetition(relaxed)
        }
        _ => hir.clone(),
    }
}

/// Within brackets, POSIX gives no meaning to what `regex-syntax` reads as nested sets and their operators.
fn escape_classes(source: &str) -> String {
    let mut regex = String::new();
    let mut rest = source;
    let mut class = None::<Vec<char>>;
    while let Some(letter) = rest.chars().next() {
        let mut length = letter.len_utf8();
        match (&mut class, letter) {
            (_, '\\') if rest.len() > 1 => {
                length += rest[1..].chars().next().map_or(0, char::len_utf8);
                regex += &rest[..length];
                class.iter_mut().for_each(|seen| seen.push('\\'));
            }
            (None, _) => {
                length += usize::from(rest.starts_with("[^"));
                regex += &rest[..length];
                class = (letter == '[').then(Vec::new);
            }
            (Some(seen), '[') if rest.starts_with("[:") && rest.contains(":]") => {
                length = rest.find(":]").unwrap_or(0) + 2;
                regex += &rest[..length];
                seen.push('-');
            }
            (Some(seen), ']') if !seen.is_empty() => {
                regex.push(']');
                class = None;
            }
            (Some(seen), _) => {
                // A dash makes a range unless it is first, last, or next to a range. `seen` has `\0` for one that does.
                let is_free = !matches!(seen[..], [] | [.., '\0'] | [.., '\0', _]);
                let joins = letter == '-' && is_free && !rest.starts_with("-]");
                regex += &if joins { "-".to_owned() } else { regex_syntax::escape(&rest[..length]) };
                seen.push(if joins { '\0' } else { letter });
            }
        }
        rest = &rest[length..];
    }
    regex
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_longest_match_wins() {
        let longest = |regex: &str, text: &str| Pattern::regex(regex).unwrap().longest(text.as_bytes()).unwrap();
        assert_eq!(longest("add|add_all", "add_all 3"), Some(7));
        assert_eq!(longest("[a-z]{2,3}", "abcd"), Some(3));
        assert_eq!(longest("[a-z]{2,3}", "a"), None);
        assert_eq!(longest("[!-+--~]+", "a-[,b"), Some(3));
        assert_eq!(longest("[][&~-]+[[:digit:]]", "]-[&&7"), Some(6));
        assert_eq!(longest("(a*)*b?", "aac"), Some(2));
        assert_eq!(longest("[a-z]{1,20000000}", "abc d"), Some(3));
        assert_eq!(longest("b(a{1,200}|c)", &format!("b{}", "a".repeat(300))), Some(201));
        assert_eq!(longest("a{1,200}b", &format!("{}b", "a".repeat(201))), None);
    }

    #[test]
    fn what_is_drawn_matches_and_has_the_wanted_length() {
        let mut rng = Rng::new("test", 0, 0);
        for (source, regex) in [
            ("[1-9][0-9]{0,20}", None),
            ("[a-c]+\\ [.#]{1,30}", Some("[a-c]+ [.#]{1,30}")),
            ("x.[+-]*", Some("x\\.[-+]*")),
        ] {
            let style = TextStyle { length: 12, letters: 99, first: 0, is_lopsided: false };
            let text = Pattern::testlib(source, Unit::Line).draw(style, &mut rng);
            let matched = Pattern::regex(regex.unwrap_or(source)).unwrap().longest(text.as_bytes());
            assert_eq!(matched, Ok(Some(text.len())), "{text}");
            assert!((12..=13).contains(&text.len()), "{text}");
        }
    }
}
