//! Turns the bytes of a file into text, whichever editor or shell saved it.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{EUC_KR, Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::files::item_limit;
use crate::{Error, Result};

/// The detector gets this much from the first byte that is not UTF-8: it is slow, and by then it is sure.
const DETECTED_BYTES: usize = 64 << 10;

/// The encoding of text that has no BOM.
fn encoding_of(bytes: &[u8]) -> &'static Encoding {
    let Err(error) = str::from_utf8(bytes) else { return UTF_8 };
    let sample = &bytes[..bytes.len().min(error.valid_up_to() + DETECTED_BYTES)];
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(sample, sample.len() == bytes.len());
    // A word or two fit many encodings, and the built-in puzzles' users are Korean. The detector follows this hint
    // even where the text is not valid CP949, so it gets none then.
    let region = EUC_KR.decode_without_bom_handling_and_without_replacement(bytes).map(|_| &b"kr"[..]);
    detector.guess(region, Utf8Detection::Deny)
}

/// Decodes text by its BOM, which is dropped, or else as [`encoding_of`] names it.
pub(crate) fn decode(bytes: &[u8]) -> Cow<'_, str> {
    encoding_of(bytes).decode(bytes).0
}

/// Decodes text by its BOM, or else in the encoding of its `companion`. `None` if it is not valid in that.
pub(crate) fn decode_like<'b>(bytes: &'b [u8], companion: &[u8]) -> Option<Cow<'b, str>> {
    let plain = str::from_utf8(bytes).is_ok() || Encoding::for_bom(companion).is_some();
    let (text, _, has_errors) = if plain { UTF_8 } else { encoding_of(companion) }.decode(bytes);
    (!has_errors).then_some(text)
}

/// Decodes a stream by its BOM, which is dropped. With none, the bytes pass as they are.
pub(crate) fn decode_marked<R: Read>(stream: R) -> impl Read + use<R> {
    DecodeReaderBytesBuilder::new().strip_bom(true).build(stream)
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
    let limit = item_limit(limit);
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

#[cfg(test)]
mod tests {
    use encoding_rs::{WINDOWS_1251, WINDOWS_1252};

    use super::*;

    #[test]
    fn short_texts_in_code_pages_are_read() {
        let korean = ["윷", "가", "답", "예", "아니오", "3\n가 나 다\n", "# 합\nprint(1)", "똠방각하", "입력,출력"];
        let western = ["1\u{a0}2", "1\u{a0}2\u{a0}3\u{a0}4\n", "café"];
        for (encoding, texts) in
            [(EUC_KR, &korean[..]), (WINDOWS_1252, &western), (WINDOWS_1251, &["// ответ на задачу"])]
        {
            let decoded = texts.iter().map(|text| decode(&encoding.encode(text).0).into_owned());
            assert_eq!(decoded.collect::<Vec<_>>(), texts);
        }
        assert_eq!(decode(b"\xff\xfe1\0\xb7\xc7"), "1\u{c7b7}");
    }
}
