//! Users' text: decoding it, splitting it into tokens, and showing it safely.

pub(crate) mod cell;
mod decode;
mod show;
mod tokens;

pub(crate) use decode::{decode, decode_unmarked, evident_encoding, read_bytes, read_limited, read_text};
pub(crate) use show::{byte_size, count, duration, excerpt, is_unsafe, printable, shell_word, source_name, suggestion};
pub(crate) use tokens::{Token, Tokens, words};
