//! APPS and TACO, as rows and as folders.

use std::path::Path;

use super::{Definition, argument_lines, each, numbered, zipped};
use crate::Result;
use crate::error::fail;
use crate::eval::harness::{Harness, Imports};
use crate::eval::json::{Fields, Json};
use crate::eval::rules::Rule;
use crate::eval::source::Code;
use crate::text::read_text;

pub(in crate::eval) const TESTS_FILE: &str = "input_output.json";
const SECONDS: u64 = 4;
/// The largest of APPS's own files has under 400 MB.
const FILE_LIMIT: usize = 1 << 30;

pub(super) fn read(row: &Fields<'_>) -> Result<Definition> {
    let filled = |name: &str| row.get(name).is_some_and(|value| value.raw() != "\"\"");
    if !filled("input_output") {
        fail!("it has no tests");
    }
    let mut definition = row.required("input_output", |tests| tests.unwrapped(read_tests))?;
    if filled("solutions") {
        definition.accepted = row.required("solutions", |list| list.unwrapped(read_solutions))?;
    }
    definition.statement = row.filled("question")?.unwrap_or_default();
    Ok(definition)
}

pub(in crate::eval) fn read_folder(folder: &Path) -> Result<Definition> {
    let text_of = |name: &str| {
        let path = folder.join(name);
        path.exists().then(|| read_text(&path, FILE_LIMIT)).transpose()
    };
    let tests = text_of(TESTS_FILE)?.unwrap_or_default();
    let mut definition = Json::parse(&tests).and_then(read_tests).map_err(|error| error.within(TESTS_FILE))?;
    if let Some(solutions) = text_of("solutions.json")? {
        let solutions = Json::parse(&solutions).and_then(read_solutions);
        definition.accepted = solutions.map_err(|error| error.within("solutions.json"))?;
    }
    definition.statement = text_of("question.txt")?.unwrap_or_default();
    Ok(definition)
}

fn read_solutions(list: Json<'_>) -> Result<Vec<Code>> {
    each(list, |code| code.text().map(Code::python))
}

fn read_tests(tests: Json<'_>) -> Result<Definition> {
    let tests = tests.fields()?;
    let function = tests.filled("fn_name")?;
    let is_call = function.is_some();
    let inputs = tests.required("inputs", |all| each(all, if is_call { argument_lines } else { stream_text }))?;
    let outputs = tests
        .required("outputs", |all| each(all, |output| if is_call { Ok(output.line()) } else { stream_text(output) }))?;
    let (rule, harness) = match function {
        Some(function) => {
            (Rule::Value { may_be_wrapped: true }, Harness::Call { function, imports: Imports::Apps, list_depth: 2 })
        }
        None => (Rule::AppsText, Harness::Script(Imports::Apps)),
    };
    Ok(Definition {
        rule,
        harness: Some(harness),
        ..Definition::timed(numbered("", zipped(inputs, outputs)?), SECONDS)
    })
}

/// Text, or a list of its lines.
fn stream_text(value: Json<'_>) -> Result<String> {
    if value.is_list() { Ok(each(value, |line| line.text())?.join("\n") + "\n") } else { value.text() }
}
