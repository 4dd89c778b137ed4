//! What the fuzz targets call: each function takes any bytes, and `Err` describes a breach.
//!
//! This is public only so that the crate in `fuzz/` can reach it. It is no part of the API.

mod shrink;

use std::io::Cursor;
use std::path::Path;

use crate::builtin::dice_yut::{self, DiceYut, Rolls};
use crate::builtin::invariants::{Invariant, generates_soundly, layout, survives_writing};
use crate::builtin::tag_chess::{self, Board, TagChess};
use crate::corpus::{self, Encoded, Encoder, Item, Reader};
use crate::error::fail;
use crate::report::row::RowReader;
use crate::report::tally::Tally;
use crate::text::{self, cell};
use crate::{Draw, Puzzle, Result};

/// Ten bytes are the rolls, and the rest steer a rival line.
pub fn dice_yut(bytes: &[u8]) -> Invariant {
    let (rolls, choices) = Rolls::from_bytes(bytes);
    dice_yut::invariants::check(&rolls, choices, false)
}

/// The same with `plain`, which would starve [`dice_yut`].
pub fn dice_yut_plain(bytes: &[u8]) -> Invariant {
    let (rolls, choices) = Rolls::from_bytes(bytes);
    dice_yut::invariants::check(&rolls, choices, true)
}

/// 32 bytes are the board, and the rest steer a rival line.
pub fn tag_chess(bytes: &[u8]) -> Invariant {
    let (board, choices) = Board::from_bytes(bytes);
    tag_chess::invariants::check(&board, choices)
}

pub fn read_score(bytes: &[u8]) -> Invariant {
    crate::problem::read_any_score(bytes)
}

pub fn parse_case(bytes: &[u8]) -> Invariant {
    fn check<P: Puzzle<Case: PartialEq>>(puzzle: &P, text: &str) -> Invariant {
        puzzle.parse(text).map_or(Ok(()), |case| survives_writing(puzzle, &case))
    }
    let text = text::decode(bytes);
    check(&DiceYut, &text).and_then(|()| check(&TagChess, &text))
}

pub fn read_corpus(bytes: &[u8]) -> Invariant {
    crate::builtin::problems().iter().try_for_each(|problem| corpus_survives_writing(problem, bytes))
}

fn corpus_survives_writing(problem: &crate::problem::Problem<'_>, bytes: &[u8]) -> Invariant {
    let read = |bytes: Vec<u8>| -> Result<Vec<_>> {
        let entries = Reader::from_stream(&problem.expectations(), Path::new("corpus"), Box::new(Cursor::new(bytes)))?;
        let items = entries.map(|entry| problem.load(&entry?));
        items.map(|item| item.map(|Item { label, case, answer }| (label.to_string(), case, answer))).collect()
    };
    let Ok(first) = read(bytes.to_vec()) else { return Ok(()) };
    let mut written = Encoded { rows: corpus::HEADER.to_vec(), ..Encoded::default() };
    for (name, case, answer) in &first {
        let label = corpus::Label::Stored(Box::new(corpus::Stored { name: name.clone(), origin: None }));
        Encoder::rows(problem.cell_style()).encode(&label, case, answer.as_ref(), &mut written);
    }
    match read(written.rows) {
        Ok(second) if second == first => Ok(()),
        Ok(_) => Err("the corpus reads back as another".to_owned()),
        Err(error) => Err(format!("the corpus does not read back: {error}")),
    }
}

/// The reader of a report's rows, and the coding of cells.
pub fn read_report(bytes: &[u8]) -> Invariant {
    let (mut rows, mut tally) = (RowReader::new(Path::new("rows"), bytes), Tally::default());
    while let Ok(Some(row)) = rows.read() {
        tally.add(&row, None);
    }
    let saved = serde_json::to_string(&tally).map_err(|error| error.to_string())?;
    let loaded: Tally = serde_json::from_str(&saved).map_err(|error| format!("a tally does not load: {error}"))?;
    if (loaded.cases(), loaded.verdicts, &loaded.scores, loaded.wall_figures())
        != (tally.cases(), tally.verdicts, &tally.scores, tally.wall_figures())
    {
        return Err("a tally loads as another".to_owned());
    }
    if *cell::decode(&cell::encode(bytes)) == *bytes { Ok(()) } else { Err("a cell decodes as other bytes".to_owned()) }
}

/// The readers of a program's source, of `--cmd` and of limits.
pub fn read_program(bytes: &[u8]) -> Invariant {
    let text = text::decode(bytes);
    if crate::exec::parse_time(&text).is_ok_and(|time| time.is_zero()) || crate::exec::parse_memory(&text) == Ok(0) {
        return Err("a limit of nothing is accepted".to_owned());
    }
    crate::exec::read_any_source(bytes)
}

/// Byte 0 picks the puzzle, byte 1 the profile, and eight bytes each the seed and the index.
fn draw<'a>(puzzle: &impl Puzzle, bytes: &[u8]) -> Draw<'a> {
    let byte = |index: usize| bytes.get(index).copied().unwrap_or(0);
    let number = |start: usize| u64::from_le_bytes(std::array::from_fn(|offset| byte(start + offset)));
    Draw::new(puzzle.profiles()[usize::from(byte(1)) % puzzle.profiles().len()].name, number(2), number(10).max(1))
}

fn picks_dice_yut(bytes: &[u8]) -> bool {
    bytes.first().is_none_or(|byte| byte % 2 == 0)
}

pub fn generate(bytes: &[u8]) -> Invariant {
    if picks_dice_yut(bytes) {
        generates_soundly(&DiceYut, &draw(&DiceYut, bytes))
    } else {
        generates_soundly(&TagChess, &draw(&TagChess, bytes))
    }
}

/// Byte 0 picks the puzzle, the next three the failure and the budget, and the rest are the case.
pub fn shrink(bytes: &[u8]) -> Invariant {
    shrink::check_shrink(bytes)
}

/// A package's YAML, XML, TOML or zip, or an editor's saved cases.
pub fn read_package(bytes: &[u8]) -> Invariant {
    crate::problem::read_any_package(bytes)
}

/// The rows that `eval` reads: problems, submissions, a model's reply and its own report.
pub fn read_rows(bytes: &[u8]) -> Invariant {
    crate::eval::invariants::read_any(bytes)
}

/// A puzzle file.
pub fn puzzle_file(bytes: &[u8]) -> Invariant {
    crate::problem::parse_any(bytes)
}

/// A format, then `---` and a case of it.
pub fn format_text(bytes: &[u8]) -> Invariant {
    crate::format::invariants::parse_any(bytes)
}

/// A format, whose generated and shrunk cases must validate.
pub fn format_cases(bytes: &[u8]) -> Invariant {
    crate::format::invariants::generated_and_shrunk_validate(bytes)
}

/// A format, whose cases' mutants must validate.
pub fn mutate(bytes: &[u8]) -> Invariant {
    crate::format::invariants::mutants_are_valid(bytes).map(drop)
}

/// Examples, with `---` between them, which the format guessed from them must accept.
pub fn guess(bytes: &[u8]) -> Invariant {
    crate::infer::guess::invariants::accepts_its_examples(bytes)
}

/// A statement in any markup, whose format must accept its samples.
pub fn statement(bytes: &[u8]) -> Invariant {
    crate::infer::statement::invariants::reads_its_samples(bytes)
}

/// A function's source, then `---` and its statement.
pub fn function(bytes: &[u8]) -> Invariant {
    crate::infer::function::invariants::cases_fit_their_function(bytes)
}

/// The case that a target makes of these bytes, in judge layout.
pub(crate) fn case_of(target: &str, bytes: &[u8]) -> Result<String> {
    Ok(match target {
        "dice_yut" | "dice_yut_plain" => layout(&DiceYut, &Rolls::from_bytes(bytes).0),
        "tag_chess" => layout(&TagChess, &Board::from_bytes(bytes).0),
        "generate" if picks_dice_yut(bytes) => layout(&DiceYut, &DiceYut.generate(&draw(&DiceYut, bytes))?),
        "generate" => layout(&TagChess, &TagChess.generate(&draw(&TagChess, bytes))?),
        "shrink" => {
            case_of(if picks_dice_yut(bytes) { "dice_yut" } else { "tag_chess" }, bytes.get(4..).unwrap_or_default())?
        }
        _ => fail!(
            "\"{target}\" is not one of dice_yut, dice_yut_plain, tag_chess, generate and shrink; \
             the artifact of a target that reads text is that text itself"
        ),
    })
}
