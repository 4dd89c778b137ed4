//! The patterns of a validator's strings: drawing a match, and finding the longest one.

use regex_syntax::ParserBuilder;
use regex_syntax::hir::{Class, Hir, HirKind, Repetition};

use crate::Rng;

/// The most repeats that are drawn, however many a pattern demands.
const MAX_REPEATS: usize = 20_000_000;

#[derive(Debug)]
pub(super) struct Pattern {
    hir: Hir,
    allows_spaces: bool,
    /// Whether the validator gave no pattern, and checks the string in some other way.
    pub is_open: bool,
}

/// What a drawn string should be like.
#[derive(Debug, Clone, Copy)]
pub(super) struct Look {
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
        Ok(Self { hir, allows_spaces: true, is_open: false })
    }

    /// Any token, line or single letter.
    pub fn any(is_line: bool, is_letter: bool) -> Self {
        let hir = Self::regex(if is_letter { "[ -~]" } else { "[ -~]+" })
            .map_or_else(|_| Hir::empty(), |pattern| pattern.hir);
        Self { hir, allows_spaces: is_line || is_letter, is_open: true }
    }

    /// testlib's patterns ignore plain spaces, and know no `.`, anchors or named classes.
    pub fn testlib(source: &str, is_line: bool) -> Self {
        let (mut regex, mut letters, mut is_in_class) = (String::new(), source.chars(), false);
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
        Self::regex(&regex)
            .map_or_else(|_| Self::any(is_line, false), |pattern| Self { allows_spaces: is_line, ..pattern })
    }

    /// The least and the most bytes of a match.
    pub fn lengths(&self) -> [i64; 2] {
        let properties = self.hir.properties();
        [properties.minimum_len(), properties.maximum_len()]
            .map(|length| length.map_or(i64::MAX, |length| length as i64))
    }

    pub fn draw(&self, look: Look, rng: &mut Rng) -> String {
        let mut spare = look.length.saturating_sub(self.lengths()[0] as usize);
        let mut text = Vec::new();
        self.add(&self.hir, look, &mut spare, true, rng, &mut text);
        String::from_utf8_lossy(&text).into_owned()
    }

    /// `spare` is how many bytes are wanted beyond the least. The last part that can grow takes them all.
    fn add(&self, hir: &Hir, look: Look, spare: &mut usize, is_last: bool, rng: &mut Rng, text: &mut Vec<u8>) {
        match hir.kind() {
            HirKind::Empty | HirKind::Look(_) => {}
            HirKind::Literal(literal) => text.extend_from_slice(&literal.0),
            HirKind::Class(class) => self.add_letters(class, 1, look, rng, text),
            HirKind::Capture(capture) => self.add(&capture.sub, look, spare, is_last, rng, text),
            HirKind::Alternation(choices) => {
                let shortest =
                    choices.iter().min_by_key(|choice| choice.properties().minimum_len()).filter(|_| look.length == 0);
                self.add(shortest.unwrap_or(&choices[rng.index(choices.len())]), look, spare, is_last, rng, text);
            }
            HirKind::Concat(parts) => {
                let last =
                    parts.iter().rposition(|part| part.properties().minimum_len() != part.properties().maximum_len());
                for (index, part) in parts.iter().enumerate() {
                    self.add(part, look, spare, is_last && Some(index) == last, rng, text);
                }
            }
            HirKind::Repetition(Repetition { min, max, sub, .. }) => {
                let (least, unit) =
                    ((*min as usize).min(MAX_REPEATS), sub.properties().minimum_len().unwrap_or(1).max(1));
                let room = (spare.div_ceil(unit)).min(max.map_or(MAX_REPEATS, |max| (max - min) as usize));
                let is_fixed = sub.properties().maximum_len() == Some(unit);
                let more = if is_last && is_fixed { room } else { rng.index(room + 1) };
                *spare = spare.saturating_sub(more * unit);
                if let HirKind::Class(class) = sub.kind() {
                    return self.add_letters(class, least + more, look, rng, text);
                }
                for _ in 0..least + more {
                    if text.len() < MAX_REPEATS {
                        self.add(sub, look, spare, false, rng, text);
                    }
                }
            }
        }
    }

    fn add_letters(&self, class: &Class, count: usize, look: Look, rng: &mut Rng, text: &mut Vec<u8>) {
        let first = if self.allows_spaces { b' ' } else { b'!' };
        let mut letters: Vec<u8> = (first..=b'~').filter(|&byte| holds(class, byte)).collect();
        if letters.is_empty() {
            letters.extend((1..=b' ').find(|&byte| holds(class, byte)));
        }
        // Letters and digits first, as the likeliest to be valid.
        letters.sort_by_key(|byte| (!byte.is_ascii_lowercase(), !byte.is_ascii_uppercase(), !byte.is_ascii_digit()));
        for _ in 0..if letters.is_empty() { 0 } else { count } {
            let offset =
                if look.is_lopsided && !rng.one_in(5) { 0 } else { rng.index(look.letters.clamp(1, letters.len())) };
            text.push(letters[(look.first + offset) % letters.len()]);
        }
    }

    /// The length of the longest match at the start of the text.
    pub fn longest(&self, text: &[u8]) -> Option<usize> {
        ends(&self.hir, text, vec![0]).pop()
    }
}

/// Within brackets, POSIX gives no meaning to what `regex-syntax` reads as nested sets and their operators.
fn escape_classes(source: &str) -> String {
    let (mut regex, mut rest, mut class) = (String::new(), source, None::<Vec<char>>);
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
                // A dash joins two letters unless it is first, last, or next to a range.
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

fn holds(class: &Class, byte: u8) -> bool {
    match class {
        Class::Bytes(class) => class.ranges().iter().any(|range| (range.start()..=range.end()).contains(&byte)),
        Class::Unicode(class) => {
            class.ranges().iter().any(|range| (range.start()..=range.end()).contains(&char::from(byte)))
        }
    }
}

/// Where a match can end, if it begins at one of `starts`. Both are in ascending order.
fn ends(hir: &Hir, text: &[u8], mut starts: Vec<usize>) -> Vec<usize> {
    let (mut all, step) = (Vec::new(), |starts: &mut Vec<usize>, length, fits: &dyn Fn(&[u8]) -> bool| {
        starts.retain(|&start| text.get(start..start + length).is_some_and(fits));
        starts.iter_mut().for_each(|start| *start += length);
    });
    match hir.kind() {
        HirKind::Empty => {}
        HirKind::Look(regex_syntax::hir::Look::End) => starts.retain(|&start| start == text.len()),
        HirKind::Look(_) => starts.retain(|&start| start == 0),
        HirKind::Literal(literal) => step(&mut starts, literal.0.len(), &|bytes| *bytes == *literal.0),
        HirKind::Class(class) => step(&mut starts, 1, &|bytes| holds(class, bytes[0])),
        HirKind::Capture(capture) => return ends(&capture.sub, text, starts),
        HirKind::Concat(parts) => return parts.iter().fold(starts, |starts, part| ends(part, text, starts)),
        HirKind::Alternation(choices) => {
            choices.iter().for_each(|choice| all.extend(ends(choice, text, starts.clone())));
            starts.clear();
        }
        HirKind::Repetition(Repetition { min, max, sub, .. }) => {
            let mut reached = rustc_hash::FxHashSet::default();
            for round in 0..=max.unwrap_or(u32::MAX).min(text.len().saturating_add(1).try_into().unwrap_or(u32::MAX)) {
                // A part that can be empty makes up any number of rounds.
                if round >= *min || sub.properties().minimum_len() == Some(0) {
                    starts.retain(|&start| reached.insert(start));
                    all.extend(&starts);
                }
                if starts.is_empty() {
                    break;
                }
                starts = ends(sub, text, starts);
            }
            starts.clear();
        }
    }
    all.append(&mut starts);
    all.sort_unstable();
    all.dedup();
    all
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_longest_match_wins() {
        let longest = |regex: &str, text: &str| Pattern::regex(regex).unwrap().longest(text.as_bytes());
        assert_eq!(longest("add|add_all", "add_all 3"), Some(7));
        assert_eq!(longest("[a-z]{2,3}", "abcd"), Some(3));
        assert_eq!(longest("[a-z]{2,3}", "a"), None);
        assert_eq!(longest("[!-+--~]+", "a-[,b"), Some(3));
        assert_eq!(longest("[][&~-]+[[:digit:]]", "]-[&&7"), Some(6));
        assert_eq!(longest("(a*)*b?", "aac"), Some(2));
    }

    #[test]
    fn what_is_drawn_matches_and_has_the_wanted_length() {
        let mut rng = Rng::new("test", 0, 0);
        for (source, regex) in [
            ("[1-9][0-9]{0,20}", None),
            ("[a-c]+\\ [.#]{1,30}", Some("[a-c]+ [.#]{1,30}")),
            ("x.[+-]*", Some("x\\.[-+]*")),
        ] {
            let text = Pattern::testlib(source, true)
                .draw(Look { length: 12, letters: 99, first: 0, is_lopsided: false }, &mut rng);
            assert_eq!(
                Pattern::regex(regex.unwrap_or(source)).unwrap().longest(text.as_bytes()),
                Some(text.len()),
                "{text}"
            );
            assert!((12..=13).contains(&text.len()), "{text}");
        }
    }
}
