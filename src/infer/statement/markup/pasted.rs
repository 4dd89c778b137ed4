//! The blocks of plain text, with the damage undone that copying from a browser or a PDF does to formulas.

use super::browser::{self, ZERO_WIDTH_SPACE};
use super::math::{IMAGE, plain, spell};
use super::{Block, UNCLEAR, WRAPPED_LINE};
use crate::infer::statement::headings::{Section, Sections};

/// The longest formula that is recognised when it was pasted twice.
const MAX_FORMULA: usize = 160;
/// Mending is slow, and a statement's prose is a few kilobytes. Each line counts for some bytes more, since many short
/// lines cost the most.
const MAX_MENDED_BYTES: usize = 128 << 10;
const BYTES_OF_A_LINE: usize = 24;
const MAX_LINE_BYTES: usize = 8 << 10;
/// How many lines with a relation are looked at to tell whether formulas are repeated.
const TELLING_LINES: usize = 8;
/// What follows the last sample on a page that has a form for submitting.
const FORM_LABELS: [&str; 3] = ["Language", "Source Code", "Submit"];

pub(super) fn blocks(text: &str) -> Vec<Block> {
    let mut damage = Damage::of(text);
    let mut sections = Sections::default();
    let mut blocks = Vec::new();
    let mut body: Vec<&str> = Vec::new();
    let mut section = Section::Story;
    let mut has_input = false;
    for line in text.lines() {
        let Some(next) = sections.enter(line) else {
            if !matches!(line.trim(), "Copy" | "복사") {
                body.push(line);
            }
            continue;
        };
        blocks.extend(damage.section(section, &std::mem::take(&mut body)));
        blocks.push(Block::Text(spell(line)));
        has_input |= next == Section::Input;
        // A site's menu has words such as `Source`, and the limits come after it.
        section = if next == Section::Other && !has_input { Section::Story } else { next };
    }
    blocks.extend(damage.section(section, &body));
    blocks
}

struct Damage {
    /// Each formula stands two or three times.
    is_repeated: bool,
    /// Scripts have sunk into the line, as in `109` and `ai`.
    is_flat: bool,
    /// Each script has a line of its own.
    has_katex: bool,
    /// How many more bytes may be mended.
    allowance: usize,
}

impl Damage {
    fn of(text: &str) -> Self {
        let is_repeated = text
            .lines()
            .filter(|line| line.contains(['≤', '<']) && line.len() < MAX_LINE_BYTES)
            .take(TELLING_LINES)
            .any(|line| {
                let relations = |text: &str| text.matches(['≤', '<']).count();
                relations(&without_repeats(line)) < relations(line)
            });
        let has_scripts = text.contains(['^', '⁴', '⁵', '⁶', '⁹']) || text.contains("_i");
        let has_katex = text.contains(ZERO_WIDTH_SPACE)
            || text.contains("10 \n")
            || text.lines().any(|line| {
                line == "≤" || line.chars().all(|letter| ('𝐴'..='𝑧').contains(&letter)) && !line.is_empty()
            });
        Self { is_repeated, is_flat: !has_scripts && !has_katex, has_katex, allowance: MAX_MENDED_BYTES }
    }

    fn section(&mut self, section: Section, lines: &[&str]) -> Vec<Block> {
        match section {
            Section::SampleInput => vec![Block::Code { label: String::new(), text: lines.join("\n") }],
            Section::SampleOutput => {
                let lines = &lines[lines.iter().take_while(|line| line.trim().is_empty()).count()..];
                let Some(length) = answer_length(lines) else {
                    return vec![Block::Code { label: UNCLEAR.to_owned(), text: String::new() }];
                };
                let (answer, explanation) = lines.split_at(length);
                let answer = Block::Code { label: String::new(), text: answer.join("\n") };
                [answer].into_iter().chain(self.section(Section::Other, explanation)).collect()
            }
            _ => {
                let is_allowed = |line: &&&str| {
                    self.allowance = self.allowance.saturating_sub(line.len() + BYTES_OF_A_LINE);
                    self.allowance > 0 && line.len() < MAX_LINE_BYTES
                };
                let allowed = lines.iter().take_while(is_allowed).count();
                // What is left out is marked as a picture is, and so counts as unread.
                let rest = (allowed < lines.len()).then(|| Block::Text(IMAGE.to_string()));
                let lines = &lines[..allowed];
                let paragraphs = unwrapped(&browser::rejoined(lines, self.has_katex));
                let repaired = paragraphs.iter().map(|paragraph| self.repair(paragraph));
                repaired.filter(|text| !text.is_empty()).map(Block::Text).chain(rest).collect()
            }
        }
    }

    fn repair(&self, paragraph: &str) -> String {
        let text = spell(&if self.is_repeated { without_repeats(paragraph) } else { paragraph.to_owned() });
        if self.is_flat { with_scripts_raised(&text) } else { text }
    }
}

/// How many lines are a sample's answer, and not the explanation or the site's footer after it.
fn answer_length(lines: &[&str]) -> Option<usize> {
    let is_prose = |line: &str| {
        let words =
            line.split_whitespace().filter(|word| word.chars().filter(char::is_ascii_lowercase).count() > 1).count();
        let is_equation = line.contains('=') && line.trim_end().ends_with('.') && line.contains(char::is_alphanumeric);
        words >= 3 || is_equation || (words >= 1 && line.trim_end().ends_with(['.', ':'])) || !line.is_ascii()
    };
    let first = lines.first()?;
    let is_plain = |line: &str| !line.chars().any(char::is_alphabetic);
    let blank = lines.iter().position(|line| line.trim().is_empty());
    Some(
        match (1..lines.len()).position(|at| {
            is_prose(lines[at]) || FORM_LABELS.contains(&lines[at]) || browser::leads_to_formula(&lines[at..])
        }) {
            // An answer in words cannot be told from what follows it, unless a blank line does.
            Some(_) if is_prose(first) => blank?,
            Some(prose) => {
                // An explanation may begin with a formula, whose symbols have a line each.
                let answer = &lines[..=prose];
                let end = browser::formula_start(lines, answer.len()).unwrap_or(answer.len());
                blank
                    .filter(|blank| *blank < end && !lines[*blank..end].iter().all(|line| is_plain(line)))
                    .unwrap_or(end)
            }
            // An equation below a plain answer may explain it, or belong to it.
            None if !first.contains('=')
                && lines.iter().any(|line| line.contains('=') && line.contains(char::is_numeric)) =>
            {
                return None;
            }
            None => lines.len(),
        },
    )
}

fn is_unfinished(line: &str) -> bool {
    !line.trim().is_empty() && !line.trim_end().ends_with(['.', ':', '。', '．'])
}

/// Joins the lines of paragraphs that were wrapped, as in a PDF or an editor.
fn unwrapped(lines: &[String]) -> Vec<String> {
    let mut paragraphs: Vec<String> = Vec::new();
    let mut is_wrapped = false;
    for line in lines {
        let item = line.trim_start().strip_prefix(['•', '・', '◦']).or_else(|| line.trim_start().strip_prefix("- "));
        let item = item.or_else(|| line.trim_start().strip_prefix("* "));
        match paragraphs.last_mut() {
            Some(last) if is_wrapped && item.is_none() && !line.trim().is_empty() => last.extend([" ", line]),
            _ => paragraphs.push(item.unwrap_or(line).to_owned()),
        }
        // An item of a list of constraints is long for its formulas, and has few words.
        let words = line.split(' ').filter(|word| word.len() > 1 && word.chars().all(char::is_alphabetic)).count();
        is_wrapped = line.chars().count() >= WRAPPED_LINE && words >= 4 && is_unfinished(line);
    }
    paragraphs
}

/// Keeps one copy of each formula that stands twice, and the TeX of one that stands as flat, TeX, flat.
fn without_repeats(line: &str) -> String {
    let letters: Vec<char> = line.chars().filter_map(plain).collect();
    let is_inside_word = |at: usize| {
        at > 0 && letters.get(at).is_some_and(char::is_ascii_alphanumeric) && letters[at - 1].is_ascii_alphanumeric()
    };
    let mut kept = String::new();
    let mut at = 0;
    while at < letters.len() {
        let rest = &letters[at..];
        let ends_word = |length: usize| !is_inside_word(at + length);
        let repeat = if is_inside_word(at) || rest[0] == ' ' { None } else { repeat_at(rest, ends_word) };
        let (copy, length) = repeat.unwrap_or((&rest[..1], 1));
        kept.extend(copy);
        at += length;
    }
    kept
}

/// The best copy of a formula that is repeated at the start of this text, and the length of all its copies.
fn repeat_at(text: &[char], ends_word: impl Fn(usize) -> bool) -> Option<(&[char], usize)> {
    let first_word = text.iter().take(MAX_FORMULA).take_while(|letter| **letter != ' ').count();
    let starts_again = |start: &usize| text[*start] == text[0];
    let thrice = (2..text.len().min(2 * MAX_FORMULA)).filter(starts_again).find_map(|third| {
        let common =
            text.iter().zip(&text[third..]).take(first_word.min(third - 1)).take_while(|(a, b)| a == b).count();
        (1..=common).rev().filter(|&length| ends_word(third + length)).find_map(|length| {
            let tex = &text[length..third];
            let may_be_tex = tex.len() >= length
                && (tex[0] == text[0] || tex[0] == '\\')
                && (tex.len() <= 3 * length || tex.contains(&'\\') && tex.len() <= 9 * length);
            (may_be_tex && flattened(tex).eq(text[..length].iter().copied())).then_some((tex, third + length))
        })
    });
    let mut twice = (1..=MAX_FORMULA.min(text.len() / 2)).rev().filter(starts_again);
    let twice = twice
        .find(|&length| text[..length] == text[length..2 * length] && ends_word(2 * length) && text[length - 1] != ' ');
    [twice.map(|length| (&text[..length], 2 * length)), thrice].into_iter().flatten().max_by_key(|repeat| repeat.1)
}

fn flattened(tex: &[char]) -> impl Iterator<Item = char> {
    let spelled: Vec<char> = spell(&tex.iter().collect::<String>()).chars().collect();
    spelled.into_iter().filter(|letter| !matches!(letter, ' ' | '^' | '_' | '{' | '}'))
}

/// Restores the scripts of flat text.
fn with_scripts_raised(text: &str) -> String {
    let mut raised = String::new();
    // The letter of the latest name with a subscript, as in `a1, a2, …, an`.
    let mut bases = String::new();
    let mut rest = text;
    while let Some(start) = rest.find(|letter: char| letter.is_ascii_alphanumeric()) {
        raised.push_str(&rest[..start]);
        rest = &rest[start..];
        let (word, after) =
            rest.split_at(rest.find(|letter: char| !letter.is_ascii_alphanumeric()).unwrap_or(rest.len()));
        rest = after;
        let (base, script) = word.split_at(1);
        let is_name = base.chars().all(char::is_alphabetic) && !script.is_empty();
        let follows_dots = raised.trim_end_matches([' ', ',', '≤', '<', '+']).ends_with('…');
        let is_last = is_name
            && script.len() <= 3
            && (follows_dots || script.len() == 1 && after.trim_start().starts_with(['≠', '=', '≤', '<', '>']))
            && bases.contains(base);
        let is_grouped =
            raised.strip_suffix([',', '.']).is_some_and(|before| before.ends_with(|last: char| last.is_ascii_digit()));
        if let Some(power) =
            as_power(word).filter(|_| !is_grouped && !after.starts_with(",0") && !after.starts_with(" 000"))
        {
            raised.push_str(&power);
        } else if word == "10" && after.starts_with('-') && after[1..].starts_with(|next: char| next.is_ascii_digit()) {
            raised.push_str("10^");
        } else if is_last
            || (is_name
                && (matches!(script, "i" | "j" | "ij")
                    || (script == "k" && base != "o")
                    || script.parse::<u8>().is_ok()))
        {
            let tail = script_tail(after, is_last || script == "i");
            raised.push_str(&format!("{base}_{{{script}{tail}}}"));
            if !bases.contains(base) {
                bases.push_str(base);
            }
            rest = &after[tail.len()..];
        } else {
            raised.push_str(word);
        }
    }
    raised + rest
}

/// What else belongs to a flat subscript, as in `an-1` and `ai,j`.
fn script_tail(after: &str, may_go_on: bool) -> &str {
    let is_whole = |tail: &&str| {
        after.strip_prefix(*tail).is_some_and(|rest| !rest.starts_with(|next: char| next.is_ascii_alphanumeric()))
    };
    if may_go_on { ["-1", "+1", ",j"].into_iter().find(is_whole).unwrap_or_default() } else { "" }
}

/// The power that a number of flat text stands for. Statements do not have these numbers themselves as bounds.
pub(in crate::infer) fn as_power(word: &str) -> Option<String> {
    match word.parse::<u32>().ok()? {
        102..=109 | 1010..=1018 => Some(format!("10^{}", &word[2..])),
        215..=220 | 230..=232 | 260..=264 => Some(format!("2^{}", &word[1..])),
        _ => None,
    }
}
