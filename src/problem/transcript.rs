//! Shows what a program and the interactor said to each other.

use serde::Serialize;

use crate::exec::{Exchange, Message, Side};
use crate::text::{byte_size, excerpt, printable};

/// How many lines of each end are shown, and how much of a line.
const END_LINES: usize = 20;
const LINE_CHARACTERS: usize = 160;

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Transcript(pub Exchange);

/// All that one side said before the other spoke again.
#[derive(Serialize)]
pub(crate) struct Turn {
    /// `program`, `interactor`, or `omitted` for the middle of a long exchange.
    from: &'static str,
    text: String,
}

fn speaker(message: &Message) -> &'static str {
    if message.from == Side::Program { "program" } else { "interactor" }
}

impl Transcript {
    pub fn turns(&self) -> Vec<Turn> {
        let Exchange { start, omitted_bytes, end } = &self.0;
        let turn = |message: &Message| Turn {
            from: speaker(message),
            text: String::from_utf8_lossy(&message.bytes).into_owned(),
        };
        let gap = (*omitted_bytes > 0).then(|| Turn { from: "omitted", text: byte_size(*omitted_bytes) });
        start.iter().map(turn).chain(gap).chain(end.iter().map(turn)).collect()
    }

    /// The first and last lines, each with who said it, fit for a terminal.
    pub fn text(&self) -> String {
        let mut lines = Vec::new();
        for Turn { from, text } in self.turns() {
            lines.extend(printable(text).lines().map(|line| {
                let end = line.char_indices().nth(LINE_CHARACTERS).map(|(end, _)| end);
                format!(
                    "{from:>12}: {}{}\n",
                    &line[..end.unwrap_or(line.len())],
                    if end.is_some() { "..." } else { "" }
                )
            }));
        }
        if lines.len() > 2 * END_LINES + 1 {
            lines.splice(END_LINES..lines.len() - END_LINES, [format!("{:>12}\n", "[...]")]);
        }
        if lines.is_empty() {
            "Neither side said anything.\n".to_owned()
        } else {
            format!("The exchange:\n{}", lines.concat())
        }
    }

    /// How it ended, on one line.
    pub fn summary(&self) -> String {
        let messages = if self.0.end.is_empty() { &self.0.start } else { &self.0.end };
        let last = messages[messages.len().saturating_sub(3)..].iter();
        let last = last.map(|message| format!("{} \"{}\"", speaker(message), excerpt(message.bytes.trim_ascii())));
        match Vec::from_iter(last).join(", ") {
            last if last.is_empty() => "neither side said anything".to_owned(),
            last => format!("the exchange ended with {last}"),
        }
    }
}
