//! Sorts a statement in the style of LeetCode or Programmers into its story, examples and constraints.

use super::value::{Reader, Value, read_values};
use crate::exec::Wanted;
use crate::infer::statement::verbatim_lines;

const CONSTRAINT_HEADINGS: [&str; 4] = ["constraints", "제한사항", "제한 사항", "제한 조건"];
/// Older statements have their constraints under these.
const NOTE_HEADINGS: [&str; 2] = ["note", "notes"];
/// What follows these is no part of the problem.
const CLOSING_HEADINGS: [&str; 8] =
    ["follow up", "follow-up", "followup", "solution", "approach", "related topics", "hint", "입출력 예 설명"];
/// A heading is no longer than this, with its number.
const LONGEST_HEADING: usize = 12;
/// The longest examples are grids, with a line for each row.
const MOST_EXAMPLE_LINES: usize = 60;
const RESULT_COLUMNS: [&str; 3] = ["result", "return", "answer"];

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Example {
    /// Empty where a value has none.
    pub names: Vec<String>,
    pub arguments: Vec<Value>,
    /// The result, and then any argument that it shows as changed. Empty if it cannot be read.
    pub answer: Vec<Value>,
}

#[derive(Debug, Default)]
pub(crate) struct Page {
    pub(super) story: Vec<String>,
    pub(super) constraints: Vec<String>,
    pub examples: Vec<Example>,
    /// The numbers of the examples whose input is no list of values.
    pub unreadable: Vec<usize>,
    /// Whether it was pasted from a page, so that its exponents have sunk into the line, as in `105`.
    pub(super) is_flat: bool,
    /// All of the problem's text, in lower case.
    pub(super) words: String,
}

#[derive(Clone, Copy, PartialEq)]
enum Section {
    Story,
    Examples,
    Constraints,
}

impl Page {
    pub fn read(text: &str) -> Self {
        let lines = verbatim_lines(text);
        let is_flat = !["</", "10^", "2^", "⁴", "⁵", "⁹"].iter().any(|sign| text.contains(sign));
        let mut page = Self { is_flat, ..Self::default() };
        let mut section = Section::Story;
        let has_constraints = lines.iter().any(|line| CONSTRAINT_HEADINGS.contains(&title_of(line).as_str()));
        for (at, line) in lines.iter().enumerate() {
            let title = title_of(line);
            let is_short = title.chars().count() <= LONGEST_HEADING;
            let is_closing = CLOSING_HEADINGS.iter().any(|heading| title.starts_with(heading));
            if is_closing
                && !page.examples.is_empty()
                && (section == Section::Constraints || (is_short && !line.contains('(')))
            {
                break;
            }
            page.words.extend([&line.to_lowercase().replace(['`', '*'], ""), "\n"]);
            if let Some(rest) = after_label(line, "Input") {
                section = Section::Examples;
                match labelled_example(rest, &lines[at + 1..]) {
                    Some(example) => page.examples.push(example),
                    None => page.unreadable.push(page.examples.len() + page.unreadable.len() + 1),
                }
            } else if let Some(examples) = table(line, &lines[at + 1..]) {
                section = Section::Examples;
                page.examples.extend(examples);
            } else if CONSTRAINT_HEADINGS.contains(&title.as_str())
                || (!has_constraints && NOTE_HEADINGS.contains(&title.as_str()))
            {
                section = Section::Constraints;
            } else if (title.starts_with("example") && is_short) || title == "입출력 예" {
                section = Section::Examples;
            } else if section != Section::Examples && line.contains(char::is_alphanumeric) {
                let paragraphs = if section == Section::Story { &mut page.story } else { &mut page.constraints };
                paragraphs.push(line.trim().to_owned());
            }
        }
        page
    }

    /// Whether it is a statement of this kind at all.
    pub fn has_sections(&self) -> bool {
        !self.examples.is_empty() || !self.unreadable.is_empty() || !self.constraints.is_empty()
    }

    /// What it says of the function or class. Other examples stand in if it has none.
    pub fn wanted(&self, others: &[Example]) -> Wanted {
        let shown = self.examples.iter().chain(others).next().map(Example::wanted);
        Wanted { statement: self.words.clone(), ..shown.unwrap_or_default() }
    }
}

impl Example {
    fn wanted(&self) -> Wanted {
        if let [Value::List(calls), Value::List(arguments)] = &self.arguments[..]
            && let Some(class) = calls.first().and_then(Value::text)
            && class.starts_with(char::is_uppercase)
            && calls.len() == arguments.len()
            && arguments.iter().all(|arguments| arguments.items().is_some())
            && self.answer.first().is_none_or(|results| results.items().and_then(<[_]>::first) == Some(&Value::Null))
        {
            return Wanted { name: Some(class.to_owned()), is_class: true, ..Wanted::default() };
        }
        Wanted { parameters: self.names.clone(), ..Wanted::default() }
    }
}

fn title_of(line: &str) -> String {
    line.trim_matches(|mark: char| !mark.is_alphanumeric()).to_lowercase()
}

/// What follows `Input:`, or nothing after a line that is only `Input`.
fn after_label<'l>(line: &'l str, label: &str) -> Option<&'l str> {
    let is_decoration = |mark: char| mark.is_whitespace() || "*>#\u{200b}".contains(mark);
    let rest = line.trim_start_matches(is_decoration).strip_prefix(label)?.trim_start_matches(is_decoration);
    let values = rest.strip_prefix([':', '：']).or((rest.is_empty() || rest.starts_with('[')).then_some(rest))?;
    Some(values.trim_start_matches('*'))
}

fn labelled_example(first: &str, later: &[String]) -> Option<Example> {
    let later = later.iter().take(MOST_EXAMPLE_LINES).take_while(|line| after_label(line, "Input").is_none());
    let text = later.fold(first.to_owned(), |text, line| text + "\n" + line);
    let (input, output) = text.split_once("Output")?;
    let mut example = Example { names: Vec::new(), arguments: Vec::new(), answer: Vec::new() };
    let mut reader = Reader::new(input.trim_end_matches(['*', '>', ' ']));
    while !reader.is_at_end() {
        let (name, value) = reader.named_value().ok()?;
        example.names.push(name.unwrap_or_default().to_owned());
        example.arguments.push(value);
    }
    let output = output.trim_start_matches([':', '：', '*', ' ']);
    let mut reader = Reader::new(output);
    if let Ok((_, result)) = reader.named_value() {
        // As in `2, nums = [1,2,_]`.
        let has_more = output.trim_start().lines().next().is_some_and(|line| line.contains('='));
        let changed = reader.named_value().ok().filter(|(name, _)| has_more && name.is_some());
        example.answer = [result].into_iter().chain(changed.map(|(_, value)| value)).collect();
    }
    (!example.arguments.is_empty()).then_some(example)
}

/// The examples of a table, if this line names the parameters and the result, and values follow.
fn table(heading: &str, later: &[String]) -> Option<Vec<Example>> {
    let mut names = Vec::from_iter(
        heading.split(['|', ' ', '\t']).map(|name| name.trim_matches('`')).filter(|name| !name.is_empty()),
    );
    let is_name = |name: &&str| name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_');
    if !RESULT_COLUMNS.contains(&names.pop()?) || names.is_empty() || !names.iter().all(is_name) {
        return None;
    }
    let example = |row: &String| {
        let row = row.trim().trim_matches('|').replace(" | ", " ");
        let mut arguments = read_values(&row).or_else(|_| read_values(&row.replace('|', " "))).ok()?;
        let answer = vec![arguments.pop()?];
        (arguments.len() == names.len()).then(|| Example {
            names: names.iter().map(|name| (*name).to_owned()).collect(),
            arguments,
            answer,
        })
    };
    let rows = later.iter().filter(|row| row.contains(|mark: char| !"|-: ".contains(mark)));
    Some(Vec::from_iter(rows.map_while(example))).filter(|examples| !examples.is_empty())
}
