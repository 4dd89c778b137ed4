//! Carries a file name that is not UTF-8 through text, such as JSON and shell commands, with nothing lost.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Deserializer, Serializer};

/// A byte that is not UTF-8 is mapped this far into the last private-use plane, which no real name uses.
const STAND_INS: u32 = 0x10_fe00;

pub(crate) fn path_text(path: impl AsRef<OsStr>) -> String {
    let stand_in = |&byte: &u8| char::from_u32(STAND_INS + u32::from(byte));
    let chunks = path.as_ref().as_encoded_bytes().utf8_chunks();
    chunks.flat_map(|chunk| chunk.valid().chars().chain(chunk.invalid().iter().filter_map(stand_in))).collect()
}

/// Undoes [`path_text`].
pub(super) fn original_bytes(text: &str) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(text.len());
    for character in text.chars() {
        match u32::from(character).checked_sub(STAND_INS).and_then(|byte| u8::try_from(byte).ok()) {
            Some(byte) => bytes.push(byte),
            None => bytes.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes()),
        }
    }
    bytes
}

fn path_of(text: String) -> PathBuf {
    #[cfg(unix)]
    let text: std::ffi::OsString = std::os::unix::ffi::OsStringExt::from_vec(original_bytes(&text));
    text.into()
}

/// For `#[serde(with)]` on a path.
pub(crate) mod any_path {
    use super::*;

    pub fn serialize<S: Serializer>(path: &Path, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&path_text(path))
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<PathBuf, D::Error> {
        String::deserialize(deserializer).map(path_of)
    }
}

/// The same for a path that may be absent.
pub(crate) mod any_optional_path {
    use super::*;

    pub fn serialize<S: Serializer>(path: &Option<PathBuf>, serializer: S) -> Result<S::Ok, S::Error> {
        serde::Serialize::serialize(&path.as_ref().map(path_text), serializer)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<PathBuf>, D::Error> {
        Ok(Option::deserialize(deserializer)?.map(path_of))
    }
}
