//! Submissions as rows of JSON: our own, and those that the data sets' harnesses take.

use std::path::Path;

use super::{Content, Stream, Submission};
use crate::error::fail;
use crate::eval::ids::Ids;
use crate::eval::json::{Fields, Json};
use crate::eval::listing::file_name;
use crate::eval::open::Program;
use crate::eval::row_file::{Row, RowFile, Shape};
use crate::eval::source::Code;
use crate::report::submissions::Standing;
use crate::text::{excerpt, suggestion};
use crate::{Error, Result};

/// Where a row may name its problem, and hold one program or a list of them; the likeliest first.
const PROBLEM_FIELDS: [&str; 6] = ["task_id", "question_id", "problem_id", "problem", "id", "name"];
const CODE_FIELDS: [&str; 6] = ["code", "solution", "completion", "code_list", "completions", "output"];
/// With more problems than this, the search for a similar id would slow a file of wrong ones.
const MOST_SUGGESTED: usize = 200;

/// What one row says.
struct Entry {
    problem: String,
    author: Option<String>,
    name: Option<String>,
    /// Each has its own error.
    codes: Vec<Result<Code>>,
}

pub(super) fn stream<'a>(file: &'a RowFile, author: &'a str, ids: &'a Ids) -> Stream<'a> {
    let short_name = file_name(Path::new(&file.name));
    Box::new(file.rows().flat_map(move |row| match row {
        Ok(row) => {
            let names = [file.place(row.number), format!("{short_name}:{}", row.number)];
            of_row(&row, file.shape(), names, author, ids).into_iter().map(Ok).collect()
        }
        Err(error) => vec![Err(error)],
    }))
}

/// `place` is what messages call the row, and `name` what the report does unless the row has a name of its own.
pub(in crate::eval) fn of_row(
    row: &Row,
    shape: Shape,
    [place, name]: [String; 2],
    author: &str,
    ids: &Ids,
) -> Vec<Submission> {
    let entry = match read(row, shape) {
        Ok(entry) => entry,
        Err(error) => return vec![Submission::broken(String::new(), "", name, &error.within(place))],
    };
    let found = ids.find(&entry.problem);
    let name = entry.name.unwrap_or(name);
    let has_several = entry.codes.len() > 1;
    let unknown = || {
        let hint = suggestion(&entry.problem, ids.all().iter().take(MOST_SUGGESTED).map(String::as_str));
        Error::new(format!("there is no problem \"{}\"{hint}", excerpt(&entry.problem)))
    };
    let submission = |(code, number): (Result<Code>, u64)| Submission {
        problem: found.map_or_else(|| excerpt(&entry.problem), |problem| ids.all()[problem].clone()),
        author: entry.author.as_deref().unwrap_or(author).to_owned(),
        name: if has_several { format!("{name}#{number}") } else { name.clone() },
        content: match found.ok_or_else(unknown).and_then(|problem| Ok((problem, code?))) {
            Ok((problem, code)) => Content::Program { problem, program: Program::Text(code), modules: Vec::new() },
            Err(error) => Content::Unjudged(Standing::Error, error.within(&place).to_string()),
        },
    };
    entry.codes.into_iter().zip(1..).map(submission).collect()
}

fn read(row: &Row, shape: Shape) -> Result<Entry> {
    let value = Json::parse(&row.text)?;
    let only_codes = |problem: String, codes: Json<'_>| Entry {
        problem,
        author: None,
        name: None,
        codes: read_codes(codes, None, false),
    };
    if value.is_list() {
        // A list of lists has the programs of problem 0 first.
        return Ok(only_codes((row.number - 1).to_string(), value));
    }
    let fields = value.fields()?;
    if let (Shape::Members, [(problem, codes)]) = (shape, fields.members()) {
        return Ok(only_codes(problem.clone(), *codes));
    }
    let Some(problem_field) = PROBLEM_FIELDS.into_iter().find(|name| fields.get(name).is_some()) else {
        fail!("it has no \"problem\"; its fields are {}", fields.keys());
    };
    let own_id = if problem_field == "id" { None } else { fields.filled("id")? };
    Ok(Entry {
        problem: fields.required(problem_field, Json::text)?,
        author: fields.filled("author")?,
        name: fields.filled("submission")?.or(own_id),
        codes: codes_of(&fields).unwrap_or_else(|error| vec![Err(error)]),
    })
}

fn codes_of(fields: &Fields<'_>) -> Result<Vec<Result<Code>>> {
    let language = fields.filled("language")?;
    let text_of = |name| Some((name, fields.get(name).filter(|code| code.is_string())?.text().ok()?));
    let filled = Vec::from_iter(CODE_FIELDS[..3].iter().copied().filter_map(text_of));
    // One may have been cut out of the other, and EvalPlus has its own order.
    if let [(first, code), (second, other), ..] = &filled[..]
        && !(code.contains(other.trim())
            || other.contains(code.trim())
            || (*first == "solution" && fields.has("task_id")))
    {
        fail!("its {first} and its {second} are different programs; keep the one that is to be judged");
    }
    match CODE_FIELDS.into_iter().find_map(|name| Some((name, fields.get(name)?))) {
        Some((name, codes)) => Ok(read_codes(codes, language, name == "solution")),
        // A model that gave no reply has failed, and must count in its rate.
        None if CODE_FIELDS.iter().any(|name| fields.has(name)) => Ok(vec![Ok(Code { language, ..Code::default() })]),
        None => fail!("it has no \"code\"; its fields are {}", fields.keys()),
    }
}

fn read_codes(codes: Json<'_>, language: Option<String>, is_whole: bool) -> Vec<Result<Code>> {
    let read = |code: Json<'_>| {
        let text = if code.raw() == "null" { String::new() } else { code.text()? };
        Ok(Code { text, language: language.clone(), is_whole })
    };
    let all = codes.one_or_more();
    if all.is_empty() {
        vec![Err(Error::new("its list of programs is empty"))]
    } else {
        all.into_iter().map(read).collect()
    }
}
