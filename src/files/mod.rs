//! Writing files whole or not at all, and never over a user's own; and the limits on reading them.

mod guessed;
mod ledger;
mod limits;
mod names;
mod overwrite;
mod write;

pub(crate) use guessed::{GuessMarks, take_guessed};
pub(crate) use ledger::{Ownership, cache_folder};
pub(crate) use limits::{SOURCE_LIMIT, held_limit, item_limit};
pub(crate) use names::{has_extension, parent};
pub(crate) use overwrite::{Overwrite, is_unedited_output};
pub(crate) use write::{PARTIAL, create_folder, is_stream, open_stream, publish, read_exact_at, stage, write_whole};
