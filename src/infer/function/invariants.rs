//! What must hold for any text that is read as a function with its statement.

use super::{Page, complete_types, lines_of, read_case, read_format, read_values};
use crate::Draw;
use crate::exec::{Language, Outline};
use crate::text::decode;

/// The bytes are a source, then `---` and a statement. Values read back as they are written, and so do the cases of
/// the format, which fit the signature.
pub(crate) fn cases_fit_their_function(bytes: &[u8]) -> Result<(), String> {
    let text = decode(bytes);
    if let Ok(values) = read_values(&text)
        && read_values(&lines_of(&values)).ok().as_ref() != Some(&values)
    {
        return Err("values read back as others".to_owned());
    }
    let (source, statement) = text.split_once("\n---\n").unwrap_or((&text, ""));
    let page = Page::read(statement);
    for language in [Language::Python, Language::Cpp, Language::Java, Language::JavaScript] {
        let outline = Outline::of(source, language);
        let Some(mut signature) = outline.and_then(|outline| outline.signature(&page.wanted(&[]))) else { continue };
        page.examples
            .iter()
            .for_each(|example| complete_types(&mut signature, &example.arguments, example.answer.first()));
        let fitting =
            page.examples.iter().filter_map(|example| read_case(&signature, &lines_of(&example.arguments)).ok());
        let Some(format) = read_format(&signature, &page, None, &Vec::from_iter(fitting)).format else { continue };
        let Ok(case) = format.generate(&Draw::new("small", 0, 2)) else { continue };
        read_case(&signature, case.as_str()).map_err(|error| format!("{case} does not fit {signature}: {error}"))?;
        if format.parse(case.as_str()).ok().as_ref() != Some(&case) {
            return Err(format!("{case} does not read back under {format:?}"));
        }
    }
    Ok(())
}
