//! Writing files: whole or not at all, and never over a user's own.

mod ledger;
mod overwrite;
mod write;

pub(crate) use ledger::Ownership;
pub(crate) use overwrite::{Overwrite, take_guessed};
pub(crate) use write::{
    PARTIAL, create_folder, is_stream, open_stream, parent, publish, read_exact_at, refuse_to_replace, rename, stage,
    write_whole,
};
