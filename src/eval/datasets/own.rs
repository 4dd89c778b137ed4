//! Our own rows.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::{Definition, argument_lines, each, memory_limit, numbered, pairs, time_limit};
use crate::error::fail;
use crate::eval::json::{Fields, Json};
use crate::eval::rules::Rule;
use crate::eval::source::Code;
use crate::exec::Call;
use crate::problem::{Answers, Calling, Comparison, Fact, tidy};
use crate::puzzle::Assumption;
use crate::text::excerpt;
use crate::{Error, Result};

pub(super) fn read(row: &Fields<'_>) -> Result<Definition> {
    let function = row.filled("function")?.map(|name| name.trim().to_owned());
    let comparison = row.optional("compare", |text| text.text()?.parse::<Comparison>())?;
    let read_tests = |tests: Json<'_>| {
        let tests =
            if tests.is_list() { each(tests, |test| read_test(test, function.is_some())) } else { pairs(tests) }?;
        Ok(if function.is_some() { tests } else { tests.into_iter().map(tidied).collect() })
    };
    let tests = row.required("tests", |tests| tests.unwrapped(read_tests))?;
    let inputs = FxHashSet::from_iter(tests.iter().map(|(input, _)| input));
    // A list that only repeats some tests, as one of samples does, loses nothing.
    let has_other_tests = |(key, value): &&(String, Json<'_>)| {
        key != "tests"
            && match value.unwrapped(read_tests) {
                Ok(others) => others.iter().any(|(input, _)| !inputs.contains(input)),
                Err(_) => key.contains("test") && value.items().is_ok_and(|items| !items.is_empty()),
            }
    };
    if let Some((key, _)) = row.members().iter().find(has_other_tests) {
        fail!("{}: only the field \"tests\" is read; move these there, or remove them", excerpt(key));
    }
    let accepted = row.optional("reference", |all| all.one_or_more().into_iter().map(read_code).collect())?;
    let mut definition = Definition {
        rule: Rule::Usual(comparison.map_or(Fact::assumed(Comparison::TOKENS), Fact::stated)),
        time_limit: row.optional("time_limit", time_limit)?,
        memory_limit: row.optional("memory_limit", memory_limit)?,
        statement: row.filled("statement")?.unwrap_or_default(),
        accepted: accepted.unwrap_or_default(),
        ..Definition::new(numbered("", tests))
    };
    // `eval --stress` marks its tests, and the row where it cannot state its problem's rules.
    let of_row = row.optional("assumed", read_assumption)?;
    let of_test = |test: Json<'_>| test.fields()?.optional("assumed", read_assumption);
    let marks = row.required("tests", |tests| if tests.is_list() { each(tests, of_test) } else { Ok(Vec::new()) })?;
    for (test, mark) in definition.tests.iter_mut().zip(marks) {
        test.assumed = mark.or(of_row);
    }
    if let Some(name) = function {
        if !name.chars().all(|letter| letter.is_alphanumeric() || "_$".contains(letter)) {
            fail!("function: \"{}\" is not a name; give only that, with no class or parameters", excerpt(&name));
        }
        if comparison.is_some_and(|comparison| comparison.ignores_case) {
            fail!("compare: a function's results are compared as values, in which letter case counts");
        }
        definition.rule = Rule::Results(Answers::new(comparison, true));
        definition.calling = Calling::Function(Arc::new(Call { name, signature: None, result_argument: None }));
    }
    Ok(definition)
}

/// The test as it would be read from files.
fn tidied((input, output): (String, Option<String>)) -> (String, Option<String>) {
    let mut input = tidy(&input).into_owned();
    if !input.is_empty() && !input.ends_with('\n') {
        input.push('\n');
    }
    (input, output.map(|output| tidy(&output).into_owned()))
}

/// A function's test is a list of arguments and a value, or else both as the text of a case and its answer.
fn read_test(test: Json<'_>, is_call: bool) -> Result<(String, Option<String>)> {
    let test = test.fields()?;
    if is_call && test.get("input").is_some_and(Json::is_list) {
        let output = test.members().iter().find(|(key, _)| key == "output").map(|(_, value)| value.line());
        return Ok((test.required("input", argument_lines)?, output));
    }
    let output = test.optional("output", |output| {
        let text = if is_call && !output.is_string() { output.line() } else { output.text()? };
        // A string that is no JSON can only be the result itself.
        Ok(if is_call && Json::parse(&text).is_err() { output.line() } else { text })
    })?;
    Ok((test.required("input", Json::text)?, output))
}

fn read_assumption(name: Json<'_>) -> Result<Assumption> {
    serde_json::from_str(name.raw()).map_err(Error::new)
}

/// Its text, or an object of `code` and `language`.
fn read_code(code: Json<'_>) -> Result<Code> {
    if !code.is_object() {
        return Ok(Code { text: code.text()?, ..Code::default() });
    }
    let code = code.fields()?;
    Ok(Code { text: code.required("code", Json::text)?, language: code.filled("language")?, is_whole: false })
}
