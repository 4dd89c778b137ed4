//! Reads limits as people write them.

use std::time::Duration;

use crate::Result;
use crate::error::fail;
use crate::text::excerpt;

/// Reads `500ms` or `2s`.
pub(crate) fn parse_time(text: &str) -> Result<Duration> {
    let nanoseconds = quantity(text, |unit| match unit {
        "ms" => Some(1e6),
        "s" | "sec" | "second" | "seconds" => Some(1e9),
        "m" | "min" => Some(60e9),
        "h" => Some(3600e9),
        _ => None,
    });
    match nanoseconds {
        Some(nanoseconds @ 1_000_000..=86_400_000_000_000) => Ok(Duration::from_nanos(nanoseconds)),
        Some(_) => fail!("the time \"{}\" must be from 1ms to 24h", excerpt(text)),
        None => fail!("\"{}\" is not a time; write a number and a unit, such as 500ms or 2s", excerpt(text)),
    }
}

/// Reads `256MB` as bytes. As on judges, a megabyte is 2^20 bytes.
pub(crate) fn parse_memory(text: &str) -> Result<u64> {
    let bytes = quantity(text, |unit| match unit {
        "b" => Some(1.0),
        "k" | "kb" | "kib" => Some(1024.0),
        "m" | "mb" | "mib" => Some(1024.0 * 1024.0),
        "g" | "gb" | "gib" => Some(1024.0 * 1024.0 * 1024.0),
        _ => None,
    });
    match bytes {
        Some(bytes) if (1 << 10..=1 << 40).contains(&bytes) => Ok(bytes),
        Some(_) => fail!("the size \"{}\" must be from 1KB to 1024GB", excerpt(text)),
        None => fail!("\"{}\" is not a size; write a number and a unit, such as 256MB or 1GB", excerpt(text)),
    }
}

fn quantity(text: &str, scale: impl Fn(&str) -> Option<f64>) -> Option<u64> {
    let text = text.trim();
    let (number, unit) = text.split_at(text.find(|character: char| !character.is_ascii_digit() && character != '.')?);
    Some((number.parse::<f64>().ok()? * scale(&unit.trim().to_ascii_lowercase())?).round() as u64)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn limits_are_read_exactly() {
        assert_eq!(parse_time("500ms"), Ok(Duration::from_millis(500)));
        assert_eq!(parse_time(" 0.3 s"), Ok(Duration::from_millis(300)));
        assert_eq!(parse_memory("256MB"), Ok(256 << 20));
        assert_eq!(parse_memory("1.5 GiB"), Ok(3 << 29));
    }

    #[test]
    fn a_limit_needs_a_unit_and_a_sane_size() {
        for text in ["", "2", "s", "-1s", "0s", "1e9s", "1.2.3s", "99999999999999999999999h", "2 초"] {
            assert!(parse_time(text).is_err(), "{text}");
        }
        for text in ["256", "0MB", "MB", "256XB", "99999GB"] {
            assert!(parse_memory(text).is_err(), "{text}");
        }
    }
}
