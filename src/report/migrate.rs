//! All that is done for the sake of stored runs: reading an older `run.json`, and hashing a problem as it did.

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::row::HEADER;
use crate::error::fail;
use crate::format::Format;
use crate::problem::{Calling, Checker, Convention, Problem, Tool};
use crate::{Error, Result, pipeline};

/// The version of a report folder's layout. Every later release reads every earlier version.
pub(crate) const FORMAT_VERSION: u32 = 2;

/// A run of version 1 has no points, and keeps its columns when it is resumed.
pub(crate) fn has_points(format_version: u32) -> bool {
    format_version >= 2
}

/// The first line of `cases.csv` in a run of this version, without its line break.
pub(super) fn header(format_version: u32) -> &'static str {
    let header = HEADER.trim_end();
    if has_points(format_version) { header } else { header.trim_end_matches(",points") }
}

/// Adds to a `run.json` of any release the keys whose default would be wrong for it.
pub(super) fn upgrade(mut manifest: Value) -> Result<Value> {
    match manifest["format_version"].as_u64() {
        Some(newer) if newer > FORMAT_VERSION.into() => {
            fail!("format version {newer} needs a newer puzzlefuzz than this")
        }
        Some(_) => {}
        None => fail!("it has no format_version"),
    }
    let plan = &manifest["plan"];
    if plan.is_object() && plan["replays_by_input"].is_null() {
        // Such a run does not say whether its format was a guess, which this release may make otherwise.
        let is_from_files = manifest["puzzles"][0]["puzzle_hash"].as_str().is_some_and(|hash| !hash.is_empty());
        let may_be_guessed = is_from_files && plan["parts"]["format"].is_null() && plan["selection"]["all"] != true;
        manifest["plan"]["replays_by_input"] = (may_be_guessed || !plan["saved_inputs"].is_null()).into();
    }
    Ok(manifest)
}

/// Whether a `saved` summary says what `today`'s does, which may have more columns at its end.
pub(super) fn is_same_summary(saved: &[u8], today: &[u8]) -> bool {
    let [saved, today] = [saved, today].map(|text| Vec::from_iter(text.split(|&byte| byte == b'\n')));
    let is_start = |(old, new): (&&[u8], &&[u8])| matches!(new.strip_prefix(*old), Some([] | [b',', ..]));
    saved.len() == today.len() && saved.iter().zip(&today).all(is_start)
}

/// A hash of everything that defines a problem's cases and answers, wherever its files lie.
pub(crate) fn puzzle_hash(problem: &Problem<'_>) -> Result<String> {
    if problem.provenance.path.is_none() {
        return Ok(String::new());
    }
    let generator = problem.inputs.generator.as_ref().and_then(|generator| generator.tools().next());
    let usual = [
        problem.reference_tool(),
        problem.checker_program().map(|checker| &checker.tool),
        problem.inputs.validators.first(),
        generator,
    ];
    let tools = usual.into_iter().chain(problem.inputs.validators.iter().skip(1).map(Some));
    let comparison =
        if let Checker::Compare(comparison) = &problem.judging.checker { comparison.value.hash_key() } else { None };
    // Saved runs hold this hash, so its parts are plain values that no renaming can change.
    let parts = (
        (&problem.name, problem.inputs.stated_format().map(Format::description), problem.inputs.caps()),
        (problem.limits.base.time.as_nanos(), problem.limits.base.memory_bytes, comparison),
        pipeline::map(tools, |tool| tool.map(Tool::fingerprint).transpose())?,
    );
    let mut bytes = serde_json::to_vec(&parts).map_err(Error::new)?;
    bytes.extend(conventions_key(problem)?.iter().flat_map(|part| part.to_string().into_bytes()));
    Ok(format!("{:x}", Sha256::digest(bytes)))
}

/// A hash of the program that gives an optimisation problem's points. Runs that share it can be rated together.
pub(crate) fn scorer_hash(problem: &Problem<'_>) -> Result<String> {
    let tester = problem.tester().map(|tester| (&tester.tool, tester.arguments.join(" ")));
    let Some((tool, arguments)) = tester.or(problem.scorer().map(|scorer| (&scorer.tool, String::new()))) else {
        return Ok(String::new());
    };
    Ok(format!("{:.32x}", Sha256::digest(tool.fingerprint()? + &arguments)))
}

/// The rest of the hash. It is empty for a problem with the usual conventions, so that each one that is added leaves
/// the hashes in stored runs right.
fn conventions_key(problem: &Problem<'_>) -> Result<Vec<Value>> {
    let mut parts = Vec::new();
    if let Some(interactor) = problem.interactor() {
        parts.push(json!(["interactor", interactor.tool.fingerprint()?]));
    }
    if let Calling::Files { input, output } = &problem.calling {
        parts.push(json!(["files", input, output]));
    }
    for tool in problem.tools().filter(|tool| tool.convention != Convention::Testlib || !tool.arguments.is_empty()) {
        parts.push(json!([tool.role.as_str(), tool.convention == Convention::Kattis, tool.arguments]));
    }
    if let Some(generator) = problem.inputs.generator.as_ref().filter(|generator| !generator.is_plain()) {
        let hashes = pipeline::map(Vec::from_iter(generator.tools()), Tool::fingerprint)?;
        let commands = generator
            .commands()
            .iter()
            .map(|command| (generator.tools().position(|tool| std::ptr::eq(tool, &*command.tool)), &command.arguments));
        parts.push(json!(["generators", hashes, Vec::from_iter(commands)]));
    }
    Ok(parts)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_older_summary_may_lack_only_the_last_columns() {
        let saved = ["a,b\n1,22\n", "a\n1\n", "a,b\n1,2\n", "a,b\n1,22\nmine\n", "a,b,c\n1,22,3\n"];
        assert_eq!(saved.map(|old| is_same_summary(old.as_bytes(), b"a,b\n1,22\n")), [true, true, false, false, false]);
    }

    #[test]
    fn an_older_run_is_replayed_by_input_unless_its_seeds_surely_name_its_cases() {
        for (hash, plan, by_input) in [
            ("", json!({}), false),
            ("ab", json!({}), true),
            ("ab", json!({"parts": {"format": "n:1..9"}}), false),
            ("ab", json!({"parts": {"format": "n:1..9"}, "saved_inputs": "r/inputs"}), true),
            ("ab", json!({"replays_by_input": false}), false),
        ] {
            let stored = json!({"format_version": 1, "plan": plan, "puzzles": [{"puzzle_hash": hash}]});
            assert_eq!(upgrade(stored).unwrap()["plan"]["replays_by_input"], by_input, "{plan}");
        }
        assert!(upgrade(json!({"format_version": 3})).unwrap_err().to_string().contains("needs a newer"));
        assert!(upgrade(json!([1])).is_err());
    }
}
