//! Finds what a program's source shows of its input: the names that it reads, and what it asserts of them.
//!
//! Only the usual idioms of Python, C, C++ and Java are known. The examples check all that is found.

use std::sync::LazyLock;

use regex::Regex;

/// A program with more reads or assertions than this has a library in it, which says nothing of its input.
const MAX_FOUND: usize = 100;
/// A longer assertion is no plain bound, and its parsing would go deep.
const MAX_ASSERTION_BYTES: usize = 300;

#[derive(Debug, Default)]
pub(crate) struct Source {
    /// In the order in which they run.
    pub(super) reads: Vec<Read>,
    /// Each condition that is asserted, with no spaces. An element is called by its list's name.
    pub(super) assertions: Vec<String>,
}

#[derive(Debug, Clone, Default)]
pub(super) struct Read {
    /// Empty if the value is used at once.
    pub name: String,
    /// Whether it takes a whole line, however many values that has.
    pub takes_line: bool,
    pub is_text: bool,
    /// The names that count the loops which begin just before it, outermost first.
    pub counts: Vec<String>,
}

/// One side of an inequality: a constant, or a name or its length plus a constant.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Operand<'a> {
    pub name: Option<&'a str>,
    pub is_length: bool,
    pub plus: i64,
}

/// `\w` stands for an ASCII letter, a digit or `_`, which compiles much faster than Unicode's class.
fn pattern(text: &str) -> Option<Regex> {
    Regex::new(&text.replace(r"\w", "[[:word:]]")).ok()
}

/// A loop's count, a read of C or C++, or a read of Java.
static BRACES_STEP: LazyLock<Option<Regex>> = LazyLock::new(|| {
    pattern(concat!(
        r"(?:; *\w+ *<=? *|while *\( *|(?:rep|REP) *\(\w+, *)(?<count>\w+) *(?:;|--|\))",
        r#"|(?:cin *>>|scanf *\("[^"]*" *,)(?<list>[^;)]*)"#,
        r"|(?<name>\w+)(?:\[\w*\])* *=[^=;,]*\.next(?:Int|Long|Double|Token)?\(\)",
    ))
});

fn is_name_letter(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || letter == '_'
}

fn names(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter| !is_name_letter(letter)).filter(|name| !name.is_empty())
}

fn first_name(text: &str) -> String {
    names(text).next().unwrap_or_default().to_owned()
}

fn without_comment(line: &str) -> &str {
    line.split('#').next().and_then(|code| code.split("//").next()).unwrap_or_default()
}

impl Source {
    pub fn scan(text: &str, is_python: bool) -> Self {
        let code = Vec::from_iter(text.lines().map(without_comment)).join("\n");
        let mut reads = if is_python { python_reads(&code) } else { reads_in_braces(&code) };
        // A function that solves one test stands before the code that reads how many there are.
        reads.sort_by_key(|(is_in_main, _)| !is_in_main);
        let reads = reads.into_iter().take(MAX_FOUND).map(|(_, read)| read).collect();
        let asserted = code.split(['\n', ';']).filter_map(|statement| Some(statement.split_once("assert")?.1));
        let asserted = asserted.filter(|condition| condition.len() <= MAX_ASSERTION_BYTES).take(MAX_FOUND);
        Self { reads, assertions: asserted.flat_map(conjuncts).collect() }
    }
}

/// Each read, and whether it is outside every function but `main`.
fn python_reads(code: &str) -> Vec<(bool, Read)> {
    // Each function that reads a line, and whether it leaves that as text.
    let mut readers = vec![("input".to_owned(), true), ("readline".to_owned(), true)];
    let mut reads = Vec::new();
    let mut counts = Vec::new();
    let mut function = String::new();
    for line in code.lines().filter(|line| !line.trim().is_empty()) {
        if !line.starts_with([' ', '\t']) {
            function = line.strip_prefix("def ").map(first_name).unwrap_or_default();
        }
        let ranges = line.split("range(").skip(1).filter_map(|rest| Some(rest.split_once(')')?.0.to_owned()));
        counts.extend(ranges.collect::<Vec<_>>().into_iter().rev());
        let is_called = |reader: &&(String, bool)| {
            line.split('(')
                .rev()
                .skip(1)
                .any(|before| before.rsplit(|letter| !is_name_letter(letter)).next() == Some(&reader.0))
        };
        let Some(&(_, gives_text)) = readers.iter().rfind(is_called) else { continue };
        let is_text = gives_text && !names(line).any(|name| matches!(name, "int" | "float"));
        if names(line).any(|name| matches!(name, "lambda" | "return")) && !line.contains("map(lambda") {
            if readers.len() < MAX_FOUND {
                readers.push((if line.contains("return") { function.clone() } else { first_name(line) }, is_text));
            }
            continue;
        }
        // An `=` inside a call, as in `print(input(), end="")`, assigns nothing.
        let assignment =
            line.split_once('=').filter(|(left, _)| left.matches('(').count() == left.matches(')').count());
        let targets = assignment.map_or("", |(targets, _)| targets.rsplit(':').next().unwrap_or(targets));
        let takes_line = !targets.contains(',');
        for target in targets.split(',').filter(|target| takes_line || !target.trim().is_empty()) {
            let read = Read { name: first_name(target), takes_line, is_text, counts: std::mem::take(&mut counts) };
            reads.push((function.is_empty() || function == "main", read));
        }
    }
    reads
}

/// Each read, and whether it follows the start of `main`.
fn reads_in_braces(code: &str) -> Vec<(bool, Read)> {
    let main = code.rfind(" main").unwrap_or(0);
    let declarations = code.split([';', '{']).filter_map(|statement| statement.split_once("string "));
    let strings: Vec<&str> = declarations.flat_map(|(_, declared)| names(declared)).take(MAX_FOUND).collect();
    let mut reads = Vec::new();
    let mut counts = Vec::new();
    for step in BRACES_STEP.iter().flat_map(|pattern| pattern.captures_iter(code)) {
        counts.extend(step.name("count").map(|count| count.as_str().to_owned()));
        let Some(targets) = step.name("list").or(step.name("name")) else { continue };
        for name in targets.as_str().split(">>").flat_map(|targets| targets.split(',')).map(first_name) {
            let is_text = strings.contains(&name.as_str());
            let read = Read { name, takes_line: false, is_text, counts: std::mem::take(&mut counts) };
            reads.push((targets.start() > main, read));
        }
    }
    reads
}

/// The conditions that an assertion joins by `and`, in one spelling for all languages.
fn conjuncts(assertion: &str) -> Vec<String> {
    if assertion.contains("||") || names(assertion).any(|name| matches!(name, "or" | "not" | "if" | "any")) {
        return Vec::new();
    }
    let mut condition = assertion.split(['"', ':']).next().unwrap_or_default().to_owned();
    if let Some((each, (element, list))) =
        assertion.split_once(" for ").and_then(|(each, rest)| Some((each, rest.split_once(" in ")?)))
    {
        let pieces = each.split_inclusive(|letter| !is_name_letter(letter));
        let renamed = |piece: &str| {
            if first_name(piece) == element { piece.replace(element, &first_name(list)) } else { piece.to_owned() }
        };
        condition = pieces.map(renamed).collect::<String>().replace("all(", "");
    }
    let spellings = [(" and ", "&&"), (" ", ""), ("**", "^"), ("1<<", "2^"), ("1LL<<", "2^"), ("(int)", "")];
    let condition = spellings.into_iter().fold(condition, |text, (from, to)| text.replace(from, to));
    condition.split("&&").map(|conjunct| conjunct.trim_end_matches(',').to_owned()).collect()
}

/// The pairs of a chain such as `1<=l<r<=n` of which the first is at most the second.
pub(super) fn inequalities(condition: &str) -> Vec<[Operand<'_>; 2]> {
    let sides: Vec<&str> = condition.split(['<', '>']).collect();
    let mut pairs = Vec::new();
    for (sign, pair) in condition.matches(['<', '>']).zip(sides.windows(2)) {
        let gap = i64::from(!pair[1].starts_with('='));
        let [lesser, greater] = if sign == "<" { [pair[0], pair[1]] } else { [pair[1], pair[0]] };
        let (Some(low), Some(high)) = (Operand::parse(lesser), Operand::parse(greater)) else { continue };
        let high = Operand { plus: high.plus.saturating_sub(gap), ..high };
        pairs.push([low, high]);
        if lesser.contains("abs(") && high.name.is_none() {
            pairs.push([Operand { plus: high.plus.saturating_neg(), ..high }, low]);
        }
    }
    pairs
}

impl<'a> Operand<'a> {
    fn parse(text: &'a str) -> Option<Self> {
        let text = text.trim_matches(['=', '(', ')']);
        if let Some(plus) = constant(text) {
            return Some(Self { name: None, is_length: false, plus });
        }
        let inner = ["len(", "min(", "max(", "abs("].iter().find_map(|call| text.strip_prefix(call)).unwrap_or(text);
        let (name, rest) = inner.split_at(inner.find(|letter| !is_name_letter(letter)).unwrap_or(inner.len()));
        let rest = if rest.starts_with('[') { rest.rsplit(']').next()? } else { rest };
        let after_member = [".size", ".length"].iter().find_map(|member| rest.strip_prefix(member));
        let is_length = text.starts_with("len(") || after_member.is_some();
        let addend = after_member.unwrap_or(rest).trim_start_matches(['(', ')']);
        let plus = if addend.is_empty() { 0 } else { constant(addend)? };
        Some(Self { name: Some(name), is_length, plus })
    }
}

/// The value of a whole number that is written as `2*10^5`, `1e9+7` or `1'000LL`.
fn constant(text: &str) -> Option<i64> {
    if let Some(at) = text.rfind(['+', '-']) {
        let left = if at == 0 { 0 } else { constant(&text[..at])? };
        let right = constant(&text[at + 1..])?;
        return if text[at..].starts_with('+') { left.checked_add(right) } else { left.checked_sub(right) };
    }
    if let Some((left, right)) = text.split_once('*') {
        return constant(left)?.checked_mul(constant(right)?);
    }
    if let Some((base, exponent)) = text.split_once('^') {
        return constant(base)?.checked_pow(constant(exponent)?.try_into().ok()?);
    }
    let digits = text.trim_end_matches(['L', 'l']).replace(['_', '\''], "");
    let (factor, zeros) = digits.split_once('e').unwrap_or((&digits, "0"));
    factor.parse::<i64>().ok()?.checked_mul(10_i64.checked_pow(zeros.parse().ok()?)?)
}
