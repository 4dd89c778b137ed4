//! For the fuzzer: gives any bytes to each reader of `eval`.

use std::path::Path;

use super::ids::Ids;
use super::json::Json;
use super::row_file::{Rows, Shape};
use super::rules::Rule;
use super::source::Code;
use super::{datasets, submissions};
use crate::problem::Answers;
use crate::puzzle::Case;
use crate::report::submissions::SubmissionReader;
use crate::text::decode;

pub(crate) fn read_any(bytes: &[u8]) -> Result<(), String> {
    let shape = Shape::of(bytes);
    for row in Rows::new(bytes, shape).map_while(Result::ok) {
        if row.span.end > bytes.len() as u64 {
            return Err("a row ends after its file".to_owned());
        }
        if submissions::of_row(&row, shape, Default::default(), "", &Ids::default()).is_empty() {
            return Err("a row of submissions is skipped in silence".to_owned());
        }
        let Ok(value) = Json::parse(&row.text) else { continue };
        if value.one_or_more().iter().any(|item| Json::parse(item.raw()).is_err()) {
            return Err("an item of a valid list is not valid".to_owned());
        }
        let _ = value.fields().and_then(|fields| datasets::read(&fields));
    }
    let text = decode(bytes).into_owned();
    let _ = Code { text: text.clone(), ..Code::default() }.source("", Some("f"));
    let value = Rule::Value { may_be_wrapped: true };
    let results = Rule::Results(Answers::new(None, true));
    let (first, second) = text.split_once('\n').unwrap_or((&text, ""));
    for rule in
        [Rule::AppsText, Rule::DecimalLines, value, results, Rule::EvalPlus { absolute: 0.0, has_special_rule: true }]
    {
        let _ = rule.judge(&Case::from_text(first), &first.to_owned().into(), &second.to_owned().into());
    }
    if let Ok(mut rows) = SubmissionReader::new(Path::new("table"), bytes) {
        while let Ok(Some(_)) = rows.read() {}
    }
    Ok(())
}
