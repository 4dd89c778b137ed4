//! Reading and writing sets of cases.

mod cells;
mod entry;
mod folder;
mod header;
mod json;
mod pairs;
mod reader;
mod records;
mod spreadsheet;
mod table;
mod writer;

pub(crate) use cells::{CUT, CellStyle, INPUTS, OMITTED, omitted, profile_label, push_answer, push_input};
pub(crate) use entry::{Entry, Item, Label, Origin, Stored};
pub(crate) use header::Header;
pub(crate) use pairs::{NO_ROLE, Pair, Paired, TABLE_AMONG_FILES, files_below, is_saved_by_stress, left_out, pair_up};
pub(crate) use reader::{Expectations, Reader, read_one};
pub(crate) use records::{Record, Records};
pub(crate) use spreadsheet::{Respelled, with_decimal_point};
pub(crate) use writer::{Encoded, Encoder, HEADER, Output, Writer};
