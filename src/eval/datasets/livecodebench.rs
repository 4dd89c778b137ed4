//! LiveCodeBench.

use base64::Engine;
use flate2::read::ZlibDecoder;

use super::{Definition, numbered, pairs};
use crate::eval::harness::{Harness, Imports};
use crate::eval::json::{Fields, Json};
use crate::eval::rules::Rule;
use crate::text::read_limited;
use crate::{Error, Result};

const SECONDS: u64 = 6;
/// The most that a problem's private tests may unpack to.
const UNPACKED_LIMIT: usize = 1 << 30;

pub(super) fn read(row: &Fields<'_>) -> Result<Definition> {
    let mut tests = Vec::new();
    for group in ["public", "private"] {
        tests.extend(numbered(group, row.optional(&format!("{group}_test_cases"), read_tests)?.unwrap_or_default()));
    }
    let function = row.optional("metadata", |metadata| metadata.unwrapped(|all| all.fields()?.filled("func_name")))?;
    let (rule, harness) = match function.flatten() {
        Some(function) => (
            Rule::Value { may_be_wrapped: false },
            Harness::Call { function, imports: Imports::LiveCodeBench, list_depth: 1 },
        ),
        None => (Rule::DecimalLines, Harness::Script(Imports::LiveCodeBench)),
    };
    let statement = row.filled("question_content")?.unwrap_or_default();
    Ok(Definition { rule, harness: Some(harness), statement, ..Definition::timed(tests, SECONDS) })
}

/// A list, a string of JSON, or base64 of zlib of such a string's pickle.
fn read_tests(tests: Json<'_>) -> Result<Vec<(String, Option<String>)>> {
    if !tests.is_string() {
        return pairs(tests);
    }
    let text = tests.text()?;
    match text.trim() {
        "" => Ok(Vec::new()),
        list if list.starts_with('[') => pairs(Json::parse(list)?),
        encoded => {
            let packed = base64::engine::general_purpose::STANDARD.decode(encoded);
            let packed = packed.map_err(|cause| Error::new(format!("it is neither JSON nor base64 ({cause})")))?;
            let pickle = read_limited(ZlibDecoder::new(&packed[..]), "its packed tests", UNPACKED_LIMIT)?;
            let refusal = || Error::new("its pickle holds more than one string, and a pickle is never run");
            pairs(Json::parse(pickled_string(&pickle).ok_or_else(refusal)?)?)
        }
    }
}

/// The text of a pickle that is one string and nothing else, in protocol 2 or later.
fn pickled_string(pickle: &[u8]) -> Option<&str> {
    let [0x80, _protocol, body @ ..] = pickle else { return None };
    let unframed = if let [0x95, framed @ ..] = body { framed.get(8..)? } else { body };
    let (length_bytes, rest) = match unframed {
        [0x8c, rest @ ..] => (1, rest),
        [b'X', rest @ ..] => (4, rest),
        [0x8d, rest @ ..] => (8, rest),
        _ => return None,
    };
    let (length, rest) = rest.split_at_checked(length_bytes)?;
    let length = length.iter().rev().fold(0_u64, |length, &byte| length << 8 | u64::from(byte));
    let (text, ending) = rest.split_at_checked(usize::try_from(length).ok()?)?;
    // The string is put in the memo, and then the pickle stops.
    matches!(ending, b"." | b"\x94." | [b'q', _, b'.']).then(|| str::from_utf8(text).ok())?
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_pickled_string_is_read() {
        assert_eq!(pickled_string(b"\x80\x04\x95\x06\0\0\0\0\0\0\0\x8c\x02[]\x94."), Some("[]"));
        assert_eq!(pickled_string(b"\x80\x03X\x02\0\0\0[]q\0."), Some("[]"));
        assert_eq!(pickled_string(b"\x80\x04\x8c\x02os\x94\x8c\x06getpid\x94\x93\x94)R\x94."), None);
        assert_eq!(pickled_string(b"\x80\x04\x8d\xff\xff\xff\xff\xff\xff\xff\xff."), None);
    }
}
