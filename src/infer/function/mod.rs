//! The cases of a solution that is a function: one JSON value a line, with a format from its signature and statement.
//!
//! | Layer | Files |
//! | --- | --- |
//! | Values, and cases that fit a signature | `value`, `case` |
//! | A statement's examples and sentences | `page` |
//! | What it leaves open about a result | `results` |
//! | Sentences to facts | `pattern`, `term`, `fact`, `conditions`, `sentence`, `story` |
//! | Facts to the variables of the arguments | `shape`, `names`, `model`, `guess` |
//! | A format of plain tokens, and their translation to JSON | `write`, `notation`, `reading` |

mod case;
mod conditions;
mod fact;
mod guess;
pub(crate) mod invariants;
mod model;
mod names;
mod notation;
mod page;
mod pattern;
mod reading;
mod results;
mod sentence;
mod shape;
mod story;
mod term;
mod value;
mod write;

pub(crate) use case::{complete_types, read_case};
pub(crate) use page::{Example, Page};
pub(crate) use reading::{read_format, understood};
pub(crate) use results::Order;
pub(crate) use value::{Value, lines_of, read_values};
