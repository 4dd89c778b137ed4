//! Well-formed outputs that are most likely wrong, on which a checker can show how it rejects.

use std::collections::BTreeSet;

use crate::exec::Run;
use crate::text::words;

/// The output with its first token changed, and with its last.
pub(super) fn near_misses(output: &[u8]) -> Vec<Vec<u8>> {
    let output = output.trim_ascii();
    let (Some(first), Some(last)) = (words(output).next(), words(output).last()) else { return Vec::new() };
    let mut changed = vec![
        [&altered(first), &output[first.len()..], b"\n"].concat(),
        [&output[..output.len() - last.len()], &altered(last), b"\n"].concat(),
    ];
    changed.dedup();
    changed
}

/// Another token of the same kind.
fn altered(token: &[u8]) -> Vec<u8> {
    let text = String::from_utf8_lossy(token);
    let other = match (&*text.to_lowercase(), text.parse::<i64>(), text.parse::<f64>()) {
        ("yes", ..) => "NO".to_owned(),
        ("no", ..) => "YES".to_owned(),
        (_, Ok(whole), _) => whole.wrapping_add(1).to_string(),
        (_, _, Ok(real)) => (real + 1.0).to_string(),
        _ => text.repeat(2),
    };
    other.into_bytes()
}

/// What a checker said, less its numbers and whatever it may have quoted from the texts that it was `shown`.
pub(super) fn own_words(run: &Run, shown: &[&[u8]]) -> BTreeSet<Vec<u8>> {
    let of = |text: &[u8]| {
        let words = text.split(|byte| byte.is_ascii() && !byte.is_ascii_alphabetic()).filter(|word| !word.is_empty());
        BTreeSet::from_iter(words.map(<[u8]>::to_ascii_lowercase))
    };
    let said = &of(&run.stdout) | &of(&run.stderr);
    shown.iter().fold(said, |own, text| &own - &of(text))
}
