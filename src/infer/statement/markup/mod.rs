//! Turns a statement in any markup into blocks of text in one spelling.
//!
//! In that spelling formulas have no delimiters, relations are `≤ ≥ ≠`, scripts are `_` and `^`, an ellipsis is `…`,
//! and what was set in a typewriter font stands in backticks.

mod browser;
mod html;
mod latex;
mod math;
mod pasted;

use pulldown_cmark::{Event, Options, Parser};

pub(super) use math::IMAGE;
pub(in crate::infer) use math::spell;
pub(in crate::infer) use pasted::as_power;

/// A line shorter than this was ended on purpose, and not wrapped.
const WRAPPED_LINE: usize = 45;

/// The label of a sample's answer whose end cannot be told.
pub(super) const UNCLEAR: &str = "unclear";

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Block {
    Heading(String),
    /// A paragraph or an item of a list, in the one spelling.
    Text(String),
    /// Preformatted text as it stands. The label is a Markdown fence's, such as `input1`.
    Code {
        label: String,
        text: String,
    },
}

/// The blocks of a statement. Its markup is told from its content, since pasted text is saved under any name.
pub(super) fn blocks(text: &str) -> Vec<Block> {
    let text = with_line_feeds(text);
    let has_any = |marks: &[&str]| marks.iter().any(|mark| text.contains(mark));
    if let Some(page) = as_html(&text) {
        html::blocks(&page, spell)
    } else if has_any(&[
        "\\section",
        "\\subsection",
        "\\problemname",
        "\\InputFile",
        "\\begin{problem}",
        "\\begin{Input}",
    ]) {
        latex::blocks(&text)
    } else {
        pasted::blocks(&text)
    }
}

/// A statement's paragraphs and preformatted lines as they were written, for where the strings in them are data.
pub(in crate::infer) fn verbatim_lines(text: &str) -> Vec<String> {
    let text = with_line_feeds(text);
    // Markdown would take the indented items of a list in HTML for code.
    let is_html = text.contains("</li>") && text.contains("</p>");
    let Some(page) = (if is_html { Some(text.clone()) } else { as_html(&text) }) else {
        return text.lines().map(str::to_owned).collect();
    };
    let lines = |block| match block {
        Block::Heading(text) | Block::Text(text) => vec![text],
        Block::Code { text, .. } => text.lines().map(str::to_owned).collect(),
    };
    html::blocks(&page, |paragraph| paragraph.trim().replace('\n', " ")).into_iter().flat_map(lines).collect()
}

fn with_line_feeds(text: &str) -> String {
    text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n")
}

/// `None` unless it is HTML or Markdown.
fn as_html(text: &str) -> Option<String> {
    let has_any = |marks: &[&str]| marks.iter().any(|mark| text.contains(mark));
    let is_page = has_any(&["<html", "<HTML", "<body", "<!DOCTYPE", "<!doctype"]);
    if !is_page && text.lines().any(is_markdown_line) {
        return Some(markdown_as_html(text));
    }
    (is_page || has_any(&["</p>", "</div>", "</pre>", "</h2>", "</h3>", "</li>"])).then(|| text.to_owned())
}

fn is_markdown_line(line: &str) -> bool {
    // A row of a grid may begin with `#` too, but no word follows it.
    let is_title =
        |rest: &str| rest.chars().filter(|letter| letter.is_alphabetic()).count() >= 2 && !rest.contains('#');
    let is_heading = line.starts_with('#') && line.trim_start_matches('#').strip_prefix(' ').is_some_and(is_title);
    let is_bold_title =
        line.strip_prefix("**").and_then(|rest| rest.trim_end().strip_suffix("**")).is_some_and(is_title);
    is_heading || is_bold_title || line.starts_with("```")
}

fn markdown_as_html(text: &str) -> String {
    // Markdown would take the backslashes of TeX's delimiters for escapes.
    let text = text.replace("$$$", "$").replace("\\(", "$").replace("\\)", "$");
    let events = Parser::new_ext(&text, Options::ENABLE_MATH | Options::ENABLE_TABLES).into_offset_iter();
    let events = events.map(|(event, range)| match event {
        Event::SoftBreak if !text[..range.start].chars().rev().take(WRAPPED_LINE).all(|letter| letter != '\n') => {
            Event::HardBreak
        }
        event => event,
    });
    let mut page = String::new();
    pulldown_cmark::html::push_html(&mut page, events);
    page
}
