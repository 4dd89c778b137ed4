//! CodeContests, and open-r1's Codeforces.

use std::time::Duration;

use super::{Definition, each, memory_limit, numbered, pairs, time_limit};
use crate::Result;
use crate::error::fail;
use crate::eval::json::{Fields, Json};
use crate::eval::rules::Rule;
use crate::eval::source::Code;
use crate::exec::parse_time;
use crate::problem::{Calling, Fact};

/// By CodeContests' number, and by its name for that.
const LANGUAGES: [(&str, &str, &str); 4] =
    [("1", "PYTHON", "python2"), ("2", "CPP", "cpp"), ("3", "PYTHON3", "python3"), ("4", "JAVA", "java")];

pub(super) fn read_code_contests(row: &Fields<'_>) -> Result<Definition> {
    let mut tests = Vec::new();
    for group in ["public", "private", "generated"] {
        tests.extend(numbered(group, row.optional(&format!("{group}_tests"), pairs)?.unwrap_or_default()));
    }
    // A limit of 0 is one that the contest did not state.
    let memory = row.get("memory_limit_bytes").and_then(|bytes| bytes.text().ok()?.parse::<f64>().ok());
    let time_limit = row.optional("time_limit", read_duration)?.flatten();
    Ok(Definition {
        rule: Rule::Usual(Fact::stated("nocase float-abs:1e-5".parse()?)),
        calling: Calling::of_files(row.filled("input_file")?, row.filled("output_file")?),
        time_limit,
        lacks_time_limit: time_limit.is_none(),
        memory_limit: memory.filter(|&bytes| bytes >= 1e6).map(|bytes| bytes as u64),
        statement: row.filled("description")?.unwrap_or_default(),
        accepted: row.optional("solutions", read_solutions)?.unwrap_or_default(),
        rejected: row.optional("incorrect_solutions", read_solutions)?.unwrap_or_default(),
        ..Definition::new(tests)
    })
}

fn read_duration(value: Json<'_>) -> Result<Option<Duration>> {
    if !value.is_object() {
        return time_limit(value).map(Some);
    }
    let fields = value.fields()?;
    let part = |name: &str| fields.get(name).and_then(|part| part.text().ok()?.parse::<f64>().ok()).unwrap_or(0.0);
    let seconds = part("seconds") + part("nanos") / 1e9;
    (seconds > 0.0).then(|| parse_time(&format!("{seconds}s"))).transpose()
}

/// A list of `language` and `solution`, or an object with a list of each.
fn read_solutions(value: Json<'_>) -> Result<Vec<Code>> {
    let code = |language: Option<String>, text: String| {
        let known =
            LANGUAGES.iter().find(|(number, name, _)| [Some(*number), Some(*name)].contains(&language.as_deref()));
        Code { text, language: known.map(|(_, _, ours)| (*ours).to_owned()), is_whole: false }
    };
    if value.is_list() {
        return each(value, |solution| {
            let solution = solution.fields()?;
            Ok(code(solution.filled("language")?, solution.required("solution", Json::text)?))
        });
    }
    let lists = value.fields()?;
    let [languages, texts] =
        ["language", "solution"].map(|name| lists.required(name, |list| each(list, |it| it.text())));
    let (languages, texts) = (languages?, texts?);
    if languages.len() != texts.len() {
        fail!("it has {} languages and {} solutions", languages.len(), texts.len());
    }
    Ok(languages.into_iter().zip(texts).map(|(language, text)| code(Some(language), text)).collect())
}

pub(super) fn read_open_r1(row: &Fields<'_>) -> Result<Definition> {
    if row.filled("interaction_format")?.is_some() {
        fail!("it is interactive, and the row has no interactor");
    }
    let uses_files = row.filled("input_mode")?.is_some_and(|mode| mode == "file");
    let mut statement = row.filled("description")?.unwrap_or_default();
    for (heading, field) in [("Input", "input_format"), ("Output", "output_format")] {
        if let Some(section) = row.filled(field)? {
            statement += &format!("\n\n{heading}\n\n{section}");
        }
    }
    let file = |name: &str| uses_files.then(|| name.to_owned());
    let time_limit = row.optional("time_limit", time_limit)?;
    Ok(Definition {
        calling: Calling::of_files(file("input.txt"), file("output.txt")),
        time_limit,
        lacks_time_limit: time_limit.is_none(),
        memory_limit: row.optional("memory_limit", memory_limit)?,
        checker: row.filled("generated_checker")?,
        statement,
        ..Definition::new(numbered("", row.optional("official_tests", pairs)?.unwrap_or_default()))
    })
}
