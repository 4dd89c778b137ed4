//! The blocks of a LaTeX statement, in the styles of Kattis, BAPCtools and Polygon.

use super::Block;
use super::math::{IMAGE, argument, spell};

/// Commands and environments that stand for a heading.
const HEADINGS: [(&str, &str); 10] = [
    ("InputFile", "Input"),
    ("OutputFile", "Output"),
    ("Input", "Input"),
    ("Output", "Output"),
    ("Constraints", "Constraints"),
    ("Interaction", "Interaction"),
    ("Examples", "Examples"),
    ("Example", "Examples"),
    ("Note", "Note"),
    ("Scoring", "Scoring"),
];

pub(super) fn blocks(source: &str) -> Vec<Block> {
    let source: String = source.lines().flat_map(without_comment).collect();
    let mut reader = Reader::default();
    let mut rest = source.as_str();
    while let Some(letter) = rest.chars().next() {
        rest = reader.structure(rest).unwrap_or_else(|| {
            // An escaped character goes with its backslash, so that `\\` begins no command.
            let length = if rest.starts_with("\\\\") { 2 } else { letter.len_utf8() };
            reader.text.push_str(if letter == '~' { " " } else { &rest[..length] });
            &rest[length..]
        });
    }
    reader.end_paragraph();
    reader.blocks
}

fn without_comment(line: &str) -> [&str; 2] {
    match line.match_indices('%').find(|(at, _)| !line[..*at].ends_with('\\')) {
        Some((at, _)) => [&line[..at], ""],
        None => [line, "\n"],
    }
}

#[derive(Default)]
struct Reader {
    blocks: Vec<Block>,
    text: String,
}

impl Reader {
    fn end_paragraph(&mut self) {
        let quoted = std::mem::take(&mut self.text).replace("``", "“").replace("''", "”").replace('`', "‘");
        let text = spell(&quoted);
        if !text.is_empty() {
            self.blocks.push(Block::Text(text));
        }
    }

    fn push(&mut self, block: Block) {
        self.end_paragraph();
        self.blocks.push(block);
    }

    fn code(&mut self, label: &str, text: &str) {
        self.push(Block::Code { label: label.to_owned(), text: text.trim_start_matches('\n').to_owned() });
    }

    /// Reads what begins or ends a block here, if anything does, and returns the text after it.
    fn structure<'a>(&mut self, text: &'a str) -> Option<&'a str> {
        if let Some(rest) = text.strip_prefix("\n\n").or_else(|| text.strip_prefix("\\\\")) {
            self.end_paragraph();
            return Some(rest);
        }
        let text = text.strip_prefix('\\')?;
        let (name, rest) = text.split_at(text.find(|next: char| !next.is_ascii_alphabetic()).unwrap_or(text.len()));
        let first = || argument(rest.trim_start_matches('*'));
        match name {
            "item" | "par" => self.end_paragraph(),
            "section" | "subsection" | "subsubsection" | "paragraph" => {
                let (title, after) = first();
                self.push(Block::Heading(spell(title)));
                return Some(after);
            }
            "exmp" => {
                let (input, after) = first();
                let (output, after) = argument(after);
                self.code("input", input);
                self.code("output", output);
                return Some(after);
            }
            "footnote" => {
                let (note, after) = first();
                self.text += &format!(" ({note})");
                return Some(after);
            }
            "includegraphics" => self.text.push(IMAGE),
            "begin" => return Some(self.environment(first())),
            "end" => {
                self.end_paragraph();
                return Some(first().1);
            }
            _ => self.heading(name)?,
        }
        Some(rest)
    }

    fn heading(&mut self, name: &str) -> Option<()> {
        let (_, title) = HEADINGS.iter().find(|heading| heading.0 == name)?;
        self.push(Block::Heading((*title).to_owned()));
        Some(())
    }

    fn environment<'a>(&mut self, (name, mut rest): (&str, &'a str)) -> &'a str {
        self.end_paragraph();
        match name {
            "verbatim" | "lstlisting" => {
                let (code, after) = rest.split_once(&format!("\\end{{{name}}}")).unwrap_or((rest, ""));
                self.code("", code);
                return after;
            }
            // Polygon's arguments: the title, the two files, and the limits.
            "problem" => {
                for label in ["", "", "", "Time limit", "Memory limit"] {
                    if !rest.starts_with('{') {
                        break;
                    }
                    let (value, after) = argument(rest);
                    if !label.is_empty() {
                        self.push(Block::Text(format!("{label}: {}", spell(value))));
                    }
                    rest = after;
                }
            }
            _ => _ = self.heading(name),
        }
        rest
    }
}
