//! Users' text: decoding it, splitting it into tokens, and showing it safely.

pub(crate) mod cell;
mod decode;
mod paths;
mod powershell;
mod shell;
mod show;
mod table;
mod tokens;

pub(crate) use decode::{decode, decode_like, decode_marked, read_bytes, read_limited, read_text};
pub(crate) use paths::{any_optional_path, any_path, path_text};
pub(crate) use shell::{flag_words, shell_feed, shell_word};
pub(crate) use show::{
    abridged, byte_size, count, duration, excerpt, grouped, is_unsafe, printable, source_name, suggestion,
};
pub(crate) use table::table;
pub(crate) use tokens::{Token, Tokens, words};

/// 128 bits of SHA-256: enough that two different texts never meet.
pub(crate) fn digest(bytes: &[u8]) -> u128 {
    use sha2::Digest;
    sha2::Sha256::digest(bytes).iter().take(16).fold(0, |digest, &byte| digest << 8 | u128::from(byte))
}
