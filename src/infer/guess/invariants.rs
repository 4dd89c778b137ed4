//! What must hold of any guess, for the fuzz target and the property test.

use super::{Reach, Source, guess_for, studied};
use crate::format::invariants::assemble;
use crate::text::decode;
use crate::{Draw, Format, Rng};

/// The bytes are examples with `---` between them, or if they are only a few, choose a format to make some.
/// A program's source may follow them, after `===`.
/// At every reach the guess compiles and accepts them, and its `input` key says the same.
pub fn accepts_its_examples(bytes: &[u8]) -> Result<(), String> {
    let text = decode(bytes);
    let (text, source) = text.split_once("===").unwrap_or((&text, ""));
    let source = Source::scan(source, !source.contains(';'));
    let examples: Vec<String> = match <[u8; 4]>::try_from(bytes).map(|seed| u64::from(u32::from_le_bytes(seed))) {
        Ok(seed) => {
            let Ok(format) = Format::new(&assemble(&mut Rng::new("fuzz", seed, 0))) else { return Ok(()) };
            (1..=3)
                .filter_map(|index| format.generate(&Draw::new("small", seed, index)).ok())
                .map(crate::Input::into_string)
                .collect()
        }
        Err(_) => text.split("---").map(str::to_owned).collect(),
    };
    let examples = studied(&examples.iter().map(String::as_str).collect::<Vec<_>>());
    let Some(guess) = guess_for(&examples, &source) else { return Ok(()) };
    Reach::ALL.into_iter().map(|reach| guess.at(reach)).try_for_each(|guess| {
        let breach = |error: &dyn std::fmt::Display| format!("{error}\nguess:\n{}examples: {examples:?}", guess.text());
        let table: toml::Table = guess.puzzle_input().parse().map_err(|error| breach(&error))?;
        let written = Format::new(table["input"].as_str().unwrap_or_default());
        for format in [guess.format(), written] {
            let format = format.map_err(|error| breach(&error))?;
            examples.iter().try_for_each(|example| format.parse(example).map(drop).map_err(|error| breach(&error)))?;
        }
        Ok(())
    })
}
