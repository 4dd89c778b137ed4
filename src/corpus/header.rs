//! Finds the header of a CSV file, and knows the names that people give to the columns of inputs and answers.

use std::io::{self, BufReader, Read};

use super::records::Records;
use crate::text::{decode, excerpt};
use crate::{Error, Result};

/// The header must be among this many lines.
const TITLE_LINES: usize = 50;

/// A name in a later group counts only where there is none of an earlier one.
pub(super) type Names = [&'static [&'static str]];
pub(super) const INPUT_NAMES: &Names =
    &[&["input"], &["inputs", "stdin", "testinput", "sampleinput", "inputdata", "입력"]];
pub(super) const ANSWER_NAMES: &Names = &[
    &["answer", "expected"],
    &["expectedoutput", "expectedanswer", "expectedresult", "expectedstdout", "correctoutput", "correctanswer", "정답"],
    &["output", "outputs", "answers", "ans", "out", "stdout", "testoutput", "sampleoutput", "outputdata", "출력", "답"],
];

/// A column's name as it is compared: `Expected Output` and `expected_output` are both `expectedoutput`.
pub(super) fn column_key(name: &str) -> String {
    let is_kept = |character: &char| !character.is_whitespace() && !"_-\"\u{feff}".contains(*character);
    name.chars().filter(is_kept).flat_map(char::to_lowercase).collect()
}

/// The position of the best of `names` among `keys`. Two that are equally good are an error.
pub(super) fn find_column(keys: &[String], names: &Names) -> Result<Option<usize>, String> {
    for group in names {
        let mut found = (0..keys.len()).filter(|&index| group.contains(&keys[index].as_str()));
        match (found.next(), found.next()) {
            (Some(a), Some(b)) => {
                return Err(format!("columns {} and {} could both be the {}; rename one", a + 1, b + 1, names[0][0]));
            }
            (Some(only), None) => return Ok(Some(only)),
            (None, _) => {}
        }
    }
    Ok(None)
}

/// Refuses a column such as `input2` or `hidden input`, without which the tests would be cut short or too few.
pub(super) fn refuse_more_input(name: &str) -> Result<(), String> {
    let key = column_key(name);
    let unnumbered = key.trim_end_matches(|letter: char| letter.is_ascii_digit());
    if key != "input" && ["input", "hiddeninput", "secretinput", "privateinput"].contains(&unnumbered) {
        let name = excerpt(name.trim());
        return Err(format!("\"{name}\" would not be read; put each test's whole input under \"input\", or rename it"));
    }
    Ok(())
}

/// Whether a column that is not read may hold the answers all the same.
pub(super) fn suggests_answers(key: &str) -> bool {
    ["output", "answer", "expect", "result", "score", "target", "solution"].iter().any(|word| key.contains(word))
}

/// The header line, and what lies above it.
pub(crate) struct Header {
    /// The byte at which it begins.
    offset: usize,
    line: usize,
    delimiter: Option<u8>,
    /// The cells of the lines above, with their line numbers.
    pub titles: Vec<(usize, String)>,
}

impl Header {
    /// How much of a file is searched for it.
    pub const SEARCHED_BYTES: u64 = 64 << 10;

    /// Looks for a line with a column of inputs at the start of a file.
    pub fn find(start: &[u8]) -> Option<Self> {
        let mut delimiters = b",;\t|".to_vec();
        let mut titles = Vec::new();
        let mut offset = 0;
        for line in 1..=TITLE_LINES {
            let rest = start.get(offset..)?;
            let text = &rest[..memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len())];
            let cells = |delimiter: u8| text.split(move |&byte| byte == delimiter);
            let has_input = |&delimiter: &u8| {
                let keys: Vec<String> = cells(delimiter).map(|cell| column_key(&decode(cell))).collect();
                let has = |names: &Names| find_column(&keys, names) != Ok(None);
                // Any other name than "input" may be a word of a title or of a case, unless answers are named too.
                has(&INPUT_NAMES[..1]) || (has(INPUT_NAMES) && has(ANSWER_NAMES))
            };
            if let Some(delimiter) = delimiters.iter().copied().filter(has_input).max_by_key(|&by| cells(by).count()) {
                return Some(Self { offset, line, delimiter: text.contains(&delimiter).then_some(delimiter), titles });
            }
            match text.strip_prefix(b"\"").unwrap_or(text) {
                [b's' | b'S', b'e' | b'E', b'p' | b'P', b'=', chosen, ..] => delimiters = vec![*chosen],
                _ => {
                    let title = |cell| (line, decode(cell).trim().trim_matches('"').to_owned());
                    titles.extend(text.split(|byte| delimiters.contains(byte)).map(title));
                }
            }
            offset += text.len() + if rest[text.len()..].starts_with(b"\r\n") { 2 } else { 1 };
        }
        None
    }

    pub fn is_lone_word_below_text(&self) -> bool {
        self.delimiter.is_none() && self.titles.iter().any(|(_, text)| !text.is_empty())
    }

    /// The records of the `whole` file, from this header on. Each may take `limit` bytes.
    pub fn records<R: Read>(&self, name: &str, mut whole: R, limit: usize) -> Result<Records<BufReader<R>>> {
        let skipped = io::copy(&mut (&mut whole).take(self.offset as u64), &mut io::sink());
        skipped.map_err(|cause| Error::io("read", name, cause))?;
        let source = BufReader::with_capacity(Self::SEARCHED_BYTES as usize, whole);
        Ok(Records::new(name, source, self.delimiter, self.line, limit))
    }
}
