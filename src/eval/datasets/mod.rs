//! Reads a row of JSON as a problem: one of our own, or one of a public data set, which its fields give away.

mod apps;
mod contests;
mod humaneval;
mod livecodebench;
mod own;

use std::time::Duration;

pub(super) use apps::{TESTS_FILE as APPS_TESTS_FILE, read_folder as read_apps_folder};

use super::harness::Harness;
use super::json::{Fields, Json};
use super::rules::Rule;
use super::source::Code;
use crate::error::fail;
use crate::exec::{parse_memory, parse_time};
use crate::problem::{Answers, Calling, Comparison, Fact};
use crate::puzzle::Assumption;
use crate::{Limits, Result};

/// The harnesses that limit only time get this much memory, which stops a runaway before it takes the machine.
const AMPLE_MEMORY: u64 = 2 << 30;
/// Where a problem's id may be, the likeliest first.
const ID_FIELDS: [&str; 5] = ["task_id", "question_id", "problem_id", "id", "name"];

/// All that a row says of its problem.
pub(super) struct Definition {
    pub tests: Vec<TestText>,
    pub rule: Rule,
    pub harness: Option<Harness>,
    pub calling: Calling,
    /// Both are the same for every language. Without a time, the usual limits and allowances apply.
    pub time_limit: Option<Duration>,
    pub memory_limit: Option<u64>,
    /// Whether its contest had a time limit that the row lacks, so that the usual one only stands in.
    pub lacks_time_limit: bool,
    /// The source of a checker of open-r1's.
    pub checker: Option<String>,
    pub statement: String,
    /// What a completion continues.
    pub prompt: String,
    /// The first of these answers a test that has no output.
    pub accepted: Vec<Code>,
    pub rejected: Vec<Code>,
}

pub(super) struct TestText {
    pub name: String,
    pub input: String,
    pub output: Option<String>,
    /// Why a failure on it is not certain.
    pub assumed: Option<Assumption>,
}

impl Definition {
    fn new(tests: Vec<TestText>) -> Self {
        Self {
            tests,
            rule: Rule::Usual(Fact::stated(Comparison::TOKENS)),
            harness: None,
            calling: Calling::default(),
            time_limit: None,
            memory_limit: None,
            lacks_time_limit: false,
            checker: None,
            statement: String::new(),
            prompt: String::new(),
            accepted: Vec::new(),
            rejected: Vec::new(),
        }
    }

    /// For a harness that allows each test this many seconds.
    fn timed(tests: Vec<TestText>, seconds: u64) -> Self {
        Self { time_limit: Some(Duration::from_secs(seconds)), memory_limit: Some(AMPLE_MEMORY), ..Self::new(tests) }
    }

    /// Replaces its own rule or checker, unless a data set's harness calls a function.
    pub fn compare_by(&mut self, comparison: Comparison) {
        if matches!(self.calling, Calling::Function(_)) {
            self.rule = Rule::Results(Answers::new(Some(comparison), true));
        } else if self.harness.as_ref().and_then(Harness::function).is_none() {
            self.rule = Rule::Usual(Fact::stated(comparison));
            self.checker = None;
        }
    }

    pub fn limits(&self, usual: Limits) -> Limits {
        Limits::new(self.time_limit.unwrap_or(usual.time), self.memory_limit.unwrap_or(usual.memory_bytes))
    }
}

type Reader = fn(&Fields<'_>) -> Result<Definition>;

/// The field that tells each kind of row, and its reader.
const KINDS: [(&str, Reader); 7] = [
    ("input_output", apps::read),
    ("public_test_cases", livecodebench::read),
    ("official_tests", contests::read_open_r1),
    ("public_tests", contests::read_code_contests),
    ("base_input", humaneval::read_evalplus),
    ("entry_point", humaneval::read),
    ("tests", own::read),
];

fn reader_of(row: &Fields<'_>) -> Result<Reader> {
    // A table that joins several kinds has each other kind's fields as null.
    let filled = KINDS.iter().find(|(field, _)| row.get(field).is_some());
    match filled.or_else(|| KINDS.iter().find(|(field, _)| row.has(field))) {
        Some(&(_, reader)) => Ok(reader),
        None => fail!("it has no \"tests\", and its fields ({}) are those of no data set that we know", row.keys()),
    }
}

pub(super) fn check_kind(row: &Fields<'_>) -> Result<()> {
    reader_of(row).map(drop)
}

/// `None` if the row is known only by its place, as TACO's are.
pub(super) fn id_of(row: &Fields<'_>) -> Result<Option<String>> {
    // TACO's `name` is a title, which few rows have.
    let fields = if row.has("input_output") { &ID_FIELDS[..4] } else { &ID_FIELDS[..] };
    let own_id = if row.has("tests") { row.get("id") } else { None };
    own_id.or(row.first(fields)).map(Json::text).transpose()
}

pub(super) fn read(row: &Fields<'_>) -> Result<Definition> {
    reader_of(row)?(row)
}

/// Names tests from 1, after `group` if that is not empty.
fn numbered(group: &str, tests: impl IntoIterator<Item = (String, Option<String>)>) -> Vec<TestText> {
    let separator = if group.is_empty() { "" } else { "/" };
    let named = |((input, output), number): (_, u64)| TestText {
        name: format!("{group}{separator}{number}"),
        input,
        output,
        assumed: None,
    };
    tests.into_iter().zip(1..).map(named).collect()
}

/// Reads each item of a list. An error says which.
fn each<T>(list: Json<'_>, read: impl Fn(Json<'_>) -> Result<T>) -> Result<Vec<T>> {
    let items = list.items()?.into_iter().zip(1..);
    items
        .map(|(item, number): (_, u64)| read(item).map_err(|error| error.within(format_args!("item {number}"))))
        .collect()
}

/// Reads a list of `input` and `output`, or an object with a list of each, as tables give them.
fn pairs(tests: Json<'_>) -> Result<Vec<(String, Option<String>)>> {
    if tests.is_list() {
        return each(tests, |test| {
            let test = test.fields()?;
            Ok((test.required("input", Json::text)?, Some(test.required("output", Json::text)?)))
        });
    }
    let lists = tests.fields()?;
    let [inputs, outputs] = ["input", "output"].map(|name| lists.required(name, |list| each(list, |item| item.text())));
    zipped(inputs?, outputs?)
}

fn zipped(inputs: Vec<String>, outputs: Vec<String>) -> Result<Vec<(String, Option<String>)>> {
    if inputs.len() != outputs.len() {
        fail!("it has {} inputs and {} outputs", inputs.len(), outputs.len());
    }
    Ok(inputs.into_iter().zip(outputs.into_iter().map(Some)).collect())
}

/// A function's arguments as a case: one value a line.
fn argument_lines(arguments: Json<'_>) -> Result<String> {
    Ok(arguments.items()?.into_iter().map(|argument| argument.line() + "\n").collect())
}

/// Seconds, or text with a unit.
fn time_limit(value: Json<'_>) -> Result<Duration> {
    let text = value.text()?;
    match text.trim().parse::<f64>() {
        // No judge allows this many seconds, and many write their limits in milliseconds.
        Ok(100.0..) => fail!("{text} may be seconds or milliseconds; write \"{text}ms\" or \"{text}s\""),
        Ok(seconds) => parse_time(&format!("{seconds}s")),
        Err(_) => parse_time(&text),
    }
}

/// Megabytes, or bytes if it is a million or more, or text with a unit.
fn memory_limit(value: Json<'_>) -> Result<u64> {
    let text = value.text()?;
    match text.trim().parse::<f64>() {
        Ok(bytes @ 1e6..) => parse_memory(&format!("{bytes}B")),
        Ok(megabytes) => parse_memory(&format!("{megabytes}MB")),
        Err(_) => parse_memory(&text),
    }
}
