//! HumanEval, and EvalPlus's HumanEval+ and MBPP+.

use super::{Definition, TestText, each};
use crate::Result;
use crate::eval::harness::Harness;
use crate::eval::json::{Fields, Json};
use crate::eval::rules::Rule;
use crate::eval::source::Code;
use crate::text::digest;

const SECONDS: u64 = 3;
/// For all the calls of one test together.
const EVALPLUS_SECONDS: u64 = 60;
/// The functions for which `harness.py` knows other right results.
const WITH_SPECIAL_RULES: [&str; 5] = ["are_equivalent", "find_zero", "surface_Area", "digit_distance_nums", "sum_div"];

fn with_prompt(row: &Fields<'_>, definition: Definition) -> Result<Definition> {
    Ok(Definition {
        prompt: row.optional("prompt", Json::text)?.unwrap_or_default(),
        accepted: Vec::from_iter(row.filled("canonical_solution")?.map(Code::python)),
        ..definition
    })
}

pub(super) fn read(row: &Fields<'_>) -> Result<Definition> {
    let code = row.required("test", Json::text)?;
    // The driver prints this once the test code has ended, so neither exiting early nor printing "passed" passes.
    let word = format!("passed-{:08x}\n", digest(code.as_bytes()) as u32);
    let test = TestText { name: "check".to_owned(), input: format!("{word}{code}"), output: Some(word), assumed: None };
    let harness = Some(Harness::Check { function: row.required("entry_point", Json::text)? });
    with_prompt(row, Definition { rule: Rule::TestCode, harness, ..Definition::timed(vec![test], SECONDS) })
}

/// It has two tests, `base` and `plus`, of many calls each.
pub(super) fn read_evalplus(row: &Fields<'_>) -> Result<Definition> {
    let mut tests = Vec::new();
    for name in ["base", "plus"] {
        // A task with no further inputs has an empty object in place of the list.
        let read_calls = |calls: Json<'_>| {
            if calls.raw() == "{}" { Ok(Vec::new()) } else { each(calls, |call| Ok(call.line() + "\n")) }
        };
        let input =
            row.optional(&format!("{name}_input"), |calls| calls.unwrapped(read_calls))?.unwrap_or_default().concat();
        if !input.is_empty() {
            tests.push(TestText { name: name.to_owned(), input, output: None, assumed: None });
        }
    }
    let function = row.required("entry_point", Json::text)?;
    let tolerance = row.get("atol").and_then(Json::number).filter(|tolerance| tolerance.is_finite()).unwrap_or(0.0);
    let id = row.filled("task_id")?.unwrap_or_default().to_lowercase();
    let mbpp_task = id.strip_prefix("mbpp/").and_then(|number| number.parse().ok()).unwrap_or(0);
    let rule =
        Rule::EvalPlus { absolute: tolerance, has_special_rule: WITH_SPECIAL_RULES.contains(&function.as_str()) };
    let harness = Some(Harness::EvalPlus { function, mbpp_task, tolerance });
    with_prompt(row, Definition { rule, harness, ..Definition::timed(tests, EVALPLUS_SECONDS) })
}
