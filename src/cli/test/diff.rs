//! Shows where an output differs from the answer, cut to the part that matters.
//!
//! Lines are paired by their numbers, as a judge pairs them.

use std::ops::Range;

use clap::builder::styling::{AnsiColor, Style};

use crate::text::{count, printable};

pub(super) const EXPECTED: Style = AnsiColor::Green.on_default();
pub(super) const GOT: Style = AnsiColor::Red.on_default();
const DIM: Style = Style::new().dimmed();
/// The lines before the first difference, the lines from it on, and the characters of each.
const LINES_BEFORE: usize = 2;
const LINES_FROM: usize = 8;
const WIDTH: usize = 90;
/// How much of a long line is kept before the place where it differs.
const LEAD: usize = 30;

fn lines(text: &[u8]) -> Vec<&[u8]> {
    let text = text.trim_ascii_end();
    if text.is_empty() { Vec::new() } else { text.split(|&byte| byte == b'\n').collect() }
}

/// The text has styles, and is otherwise safe for a terminal. `are_alike` tells the lines that a judge takes as equal.
pub(super) fn diff(expected: &[u8], got: &[u8], are_alike: impl Fn(&[u8], &[u8]) -> bool) -> String {
    let (expected, got) = (lines(expected), lines(got));
    let total = expected.len().max(got.len());
    let differs = |at: &usize| {
        !expected.get(*at).zip(got.get(*at)).is_some_and(|(expected, got)| expected == got || are_alike(expected, got))
    };
    let first = (0..total).find(differs).unwrap_or(0);
    let end = total.min(first + LINES_FROM);
    let last = (first..end).rfind(differs).unwrap_or(first);
    let shown = first.saturating_sub(LINES_BEFORE)..end.min(last + 1 + LINES_BEFORE);
    let digits = shown.end.to_string().len();

    let mut text = format!("Output ({EXPECTED}- expected{EXPECTED:#}, {GOT}+ got{GOT:#}):\n");
    for at in shown.clone() {
        let [wanted, given] =
            [&expected, &got].map(|lines| lines.get(at).map(|line| Vec::from_iter(printable(line).chars())));
        let number = at + 1;
        if !differs(&at) {
            text += &format!("{DIM}  {number:>digits$}  {}{DIM:#}\n", window(&given.unwrap_or_default(), 0..0, DIM));
            continue;
        }
        for (sign, style, own, other) in [('-', EXPECTED, &wanted, &given), ('+', GOT, &given, &wanted)] {
            if let Some(own) = own {
                let marked = other.as_ref().map_or(0..0, |other| difference(own, other));
                text += &format!("{style}{sign} {number:>digits$}  {}{style:#}\n", window(own, marked, style));
            }
        }
    }
    if shown.end < total {
        let more = (shown.end..total).filter(differs).count();
        text +=
            &format!("{DIM}  [{} more, of which {more} differ]{DIM:#}\n", count((total - shown.end) as u64, "line"));
    }
    if got.is_empty() { text + "  (it printed nothing)\n" } else { text }
}

/// The first word of `own` that differs from the other line's.
fn difference(own: &[char], other: &[char]) -> Range<usize> {
    let is_in_word = |letter: &&char| letter.is_alphanumeric() || "-._".contains(**letter);
    let same = own.iter().zip(other).take_while(|(one, other)| one == other).count();
    let start = same - own[..same].iter().rev().take(LEAD / 2).take_while(is_in_word).count();
    let end = same + own[same..].iter().take(LEAD).take_while(is_in_word).count();
    start..end.max(start + 1).min(own.len())
}

/// As much of a line as fits, around the `marked` part.
fn window(line: &[char], marked: Range<usize>, style: Style) -> String {
    let start = if marked.end > WIDTH { marked.start - LEAD } else { 0 };
    let end = line.len().min(start + WIDTH);
    let part = |range: Range<usize>| String::from_iter(&line[range]);
    let strong = style.invert();
    let middle =
        if marked.is_empty() { String::new() } else { format!("{strong}{}{strong:#}{style}", part(marked.clone())) };
    let [before, after] = [start > 0, end < line.len()].map(|is_cut| if is_cut { "..." } else { "" });
    format!("{before}{}{middle}{}{after}", part(start..marked.start), part(marked.end..end))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn plain(expected: &str, got: &str) -> String {
        let text = diff(expected.as_bytes(), got.as_bytes(), |_, _| false);
        anstream::adapter::strip_str(&text).to_string().replace("Output (- expected, + got):\n", "")
    }

    #[test]
    fn only_the_lines_around_the_first_difference_are_shown() {
        let expected = String::from_iter((1..=100).map(|number| format!("{number}\n")));
        let got = expected.replace("\n50\n", "\n5\n").replace("\n90\n", "\n9\n");
        assert_eq!(
            plain(&expected, &got),
            "  48  48\n  49  49\n- 50  50\n+ 50  5\n  51  51\n  52  52\n  [48 lines more, of which 1 differ]\n"
        );
        assert_eq!(plain("1\n", ""), "- 1  1\n  (it printed nothing)\n");
    }

    #[test]
    fn a_long_line_is_cut_around_its_difference_and_stays_text() {
        let line = |middle| format!("{}{middle} {}", "1 ".repeat(500), "2 ".repeat(500));
        let shown = plain(&line("77"), &line("7\x1b[2J"));
        assert!(
            shown.lines().all(|line| line.len() < 110 && line.contains("  ...1 1") && line.ends_with("...")),
            "{shown}"
        );
        assert!(shown.contains(" 77 2") && shown.contains(" 7\\x1b[2J 2"), "{shown}");
    }
}
