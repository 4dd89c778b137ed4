//! Turns the bytes of a file into text, whichever editor or shell saved it.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use encoding_rs::{EUC_KR, Encoding, UTF_16BE, UTF_16LE};

use crate::{Error, Result};

/// The encoding that a file's first bytes show: a BOM, or the zero bytes of UTF-16 without one.
pub(crate) fn evident_encoding(start: &[u8]) -> Option<&'static Encoding> {
    let sample = &start[..start.len().min(512)];
    let zeros = |offset: usize| sample.iter().skip(offset).step_by(2).filter(|&&byte| byte == 0).count();
    let leans = |to: usize| zeros(to) > sample.len() / 4 && zeros(1 - to) <= zeros(to) / 8;
    let unmarked = || if leans(1) { Some(UTF_16LE) } else { leans(0).then_some(UTF_16BE) };
    Encoding::for_bom(start).map(|(encoding, _)| encoding).or_else(unmarked)
}

/// Decodes UTF-8, UTF-16 or CP949, dropping a BOM.
pub(crate) fn decode(bytes: &[u8]) -> Cow<'_, str> {
    match evident_encoding(bytes) {
        Some(encoding) => encoding.decode(bytes).0,
        None => decode_unmarked(bytes),
    }
}

/// Decodes text that has no BOM: UTF-8, else CP949, else the Western code page, in which a
/// no-break space is one byte.
pub(crate) fn decode_unmarked(bytes: &[u8]) -> Cow<'_, str> {
    if let Ok(text) = str::from_utf8(bytes) {
        return Cow::Borrowed(text);
    }
    EUC_KR
        .decode_without_bom_handling_and_without_replacement(bytes)
        .unwrap_or_else(|| encoding_rs::WINDOWS_1252.decode_without_bom_handling(bytes).0)
}

/// Reads a file, or standard input for `-`, stopping as soon as it passes `limit` bytes.
pub(crate) fn read_bytes(path: &Path, limit: usize) -> Result<Vec<u8>> {
    let name = super::source_name(path);
    let source: Box<dyn Read> = if path == Path::new("-") {
        Box::new(io::stdin().lock())
    } else {
        Box::new(File::open(path).map_err(|cause| Error::io("read", path, cause))?)
    };
    read_limited(source, &name, limit)
}

/// Reads a stream that messages call `name`, stopping as soon as it passes `limit` bytes.
pub(crate) fn read_limited(source: impl Read, name: &str, limit: usize) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    source.take(limit as u64 + 1).read_to_end(&mut bytes).map_err(|cause| Error::io("read", name, cause))?;
    if bytes.len() > limit {
        return Err(Error::new(format!("{name}: longer than the limit of {}", super::byte_size(limit as u64))));
    }
    Ok(bytes)
}

/// [`read_bytes`], decoded.
pub(crate) fn read_text(path: &Path, limit: usize) -> Result<String> {
    Ok(decode(&read_bytes(path, limit)?).into_owned())
}
