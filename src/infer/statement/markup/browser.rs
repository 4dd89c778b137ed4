//! Joins the lines into which a browser breaks the formulas of a page that is copied.
//!
//! KaTeX gives each formula twice: a symbol on each line, and then as it is drawn, with a line for each script and a
//! zero-width space after a subscript. MathJax ends the line after each formula.

use super::math::plain;

pub(super) const ZERO_WIDTH_SPACE: char = '\u{200b}';
/// The stroke that KaTeX draws over `=` to make `≠`.
const STROKE: char = '\u{e020}';
/// The most symbols of a formula that is recognised.
const MAX_SYMBOLS: usize = 90;
const MAX_SYMBOL_LETTERS: usize = 24;

pub(super) fn rejoined(lines: &[&str], has_katex: bool) -> Vec<String> {
    let mut joined: Vec<String> = Vec::new();
    let mut at = 0;
    while at < lines.len() {
        let symbols = if has_katex { symbol_lines(&lines[at..]) } else { 0 };
        at += symbols;
        let (line, length) = if has_katex { with_scripts(&lines[at..]) } else { (lines[at].to_owned(), 1) };
        at += length;
        match joined.last_mut() {
            Some(last)
                if !last.trim().is_empty() && (continues(&line) || (symbols > 0 && awaits_formula(last, &line))) =>
            {
                last.push_str(&line);
            }
            _ => joined.push(line),
        }
    }
    joined
}

/// Where the symbols begin of a formula that is drawn in or just after the line at this position.
pub(super) fn formula_start(lines: &[&str], position: usize) -> Option<usize> {
    let first = position.saturating_sub(MAX_SYMBOLS).max(1);
    (first..position).find(|&start| symbol_lines(&lines[start..]) + start >= position.max(start + 1))
}

/// Whether the first line is the start of a sentence that goes on with a formula.
pub(super) fn leads_to_formula(lines: &[&str]) -> bool {
    lines[0].ends_with(' ') && lines[0].contains(|letter: char| letter.is_lowercase()) && symbol_lines(&lines[1..]) > 0
}

/// How many lines at the start only spell out the formula that is drawn after them.
fn symbol_lines(lines: &[&str]) -> usize {
    let is_symbol =
        |line: &&&str| !line.is_empty() && !line.ends_with(' ') && line.chars().count() <= MAX_SYMBOL_LETTERS;
    let letters = |line: &&str| {
        let letters = line.chars().filter(|letter| !letter.is_whitespace() && *letter != STROKE).filter_map(plain);
        letters.map(|letter| if letter == '≠' { '=' } else { letter }).take(MAX_SYMBOLS * 2).collect::<Vec<char>>()
    };
    let candidates = lines.iter().take(MAX_SYMBOLS).take_while(is_symbol).count().min(lines.len().saturating_sub(1));
    if candidates == 0 {
        return 0;
    }
    let each: Vec<Vec<char>> = lines.iter().take(4 * candidates + 4).map(letters).collect();
    let is_repeated = |&count: &usize| {
        // The drawn formula has several symbols on its first line, or a script after them.
        if count > 1
            && each[count].len() < 2
            && !lines[count].contains(' ')
            && !lines.get(count + 2).is_some_and(|line| line.contains(ZERO_WIDTH_SPACE))
        {
            return false;
        }
        let mut spelled = each[..count].concat();
        let mut drawn: Vec<char> = each[count..].iter().flatten().copied().take(spelled.len()).collect();
        // A fraction is drawn with its denominator first.
        let is_in_order = spelled == drawn;
        spelled.sort_unstable();
        drawn.sort_unstable();
        let has_scripts = lines[count..].iter().take(4 * count).any(|line| line.contains(ZERO_WIDTH_SPACE));
        !spelled.is_empty() && (is_in_order || (has_scripts && count > 2 && spelled == drawn))
    };
    (1..=candidates).rev().find(is_repeated).unwrap_or(0)
}

/// The first line with the scripts that follow it, and how many lines that takes.
fn with_scripts(lines: &[&str]) -> (String, usize) {
    let is_mark = |at: usize| lines.get(at).is_some_and(|line| line.trim().chars().eq([ZERO_WIDTH_SPACE]));
    let goes_on = |at: usize| lines.get(at).is_some_and(|line| line.starts_with(' '));
    let mut text = lines[0].to_owned();
    let mut at = 1;
    while let Some(&script) = lines.get(at) {
        if script.starts_with(STROKE) {
            text.truncate(text.trim_end().len());
            text.push('≠');
            text.push_str(lines.get(at + 1).and_then(|rest| rest.strip_prefix('=')).unwrap_or_default());
            at += 2;
            continue;
        }
        let is_script = !script.is_empty() && script.chars().count() < MAX_SYMBOL_LETTERS && !script.starts_with(' ');
        let (written, length) = if !is_script {
            break;
        } else if is_mark(at + 1) && text.ends_with(' ') {
            (format!("_{{{script}}}"), 2)
        } else if is_mark(at + 1) && at == 1 {
            (format!("(({script})/({}))", std::mem::take(&mut text)), 2)
        } else if is_mark(at + 2) && text.trim_end().ends_with('∑') {
            (String::new(), 3)
        } else if is_mark(at + 2) && text.ends_with(' ') && !script.ends_with(' ') {
            (format!(" (({})/({script}))", lines[at + 1]), 3)
        } else if goes_on(at + 1) && text.ends_with(' ') && !script.ends_with(' ') {
            (format!("^{{{script}}}"), 1)
        } else {
            break;
        };
        text.truncate(text.trim_end().len());
        text.push_str(&written);
        at += length;
        if let Some(rest) = lines.get(at).and_then(|rest| rest.strip_prefix(' ')) {
            text.push_str(rest);
            at += 1;
        }
    }
    (text, at.min(lines.len()))
}

/// Whether a line is the rest of a sentence, after a formula.
fn continues(line: &str) -> bool {
    let is_end_mark = |rest: &str| rest.is_empty() || rest.starts_with([' ', '\u{a0}', ')', '.', ',']);
    let has_one_space =
        line.strip_prefix([' ', '\u{a0}']).is_some_and(|rest| !rest.starts_with(' ') && !rest.is_empty());
    let is_dots = line.trim().chars().all(|letter| letter == '.') && line.trim().len() > 1;
    has_one_space
        || line.starts_with("-th")
        || line.starts_with("-st")
        || (!is_dots && line.strip_prefix(['.', ',', ')', ';']).is_some_and(is_end_mark))
}

/// Whether a formula belongs to the line before it.
fn awaits_formula(before: &str, formula: &str) -> bool {
    // The cells of a grid's row are formulas with nothing between them, as in `A_{11}` `A_{12}` `...` `A_{1W}`.
    let row = |text: &'_ str| {
        text.split_once("_{")
            .filter(|(_, script)| script.find('}') > Some(1))
            .map(|(base, script)| (base.to_owned(), script.chars().next()))
    };
    let is_dots = |text: &str| matches!(text.trim(), "..." | "…" | "⋯");
    let is_same_row = row(before).is_some()
        && !before.contains(' ')
        && (row(before) == row(formula) || is_dots(formula) && !before.contains(['.', '…', '⋯']));
    before.ends_with([' ', '(', ',', '、', '，', '（', '「']) || is_same_row
}
