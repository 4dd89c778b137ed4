//! The ways to compare an output with the reference's answer, where there is no checker.

use std::str::FromStr;

use crate::error::fail;
use crate::puzzle::first_difference;
use crate::text::{excerpt, words};
use crate::{Answer, Error, Result};

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Comparison {
    Tokens,
    Exact,
    /// Numbers may differ by this much, absolutely or relative to the expected one.
    Float(f64),
}

impl FromStr for Comparison {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match (text, text.strip_prefix("float:").and_then(|tolerance| tolerance.trim().parse::<f64>().ok())) {
            ("tokens", _) => Ok(Self::Tokens),
            ("exact", _) => Ok(Self::Exact),
            (_, Some(tolerance)) if (0.0..1.0).contains(&tolerance) => Ok(Self::Float(tolerance)),
            _ => fail!(
                "unknown comparison \"{}\"; write \"tokens\", \"exact\", or \"float:1e-6\" with a tolerance under 1",
                excerpt(text)
            ),
        }
    }
}

impl Comparison {
    /// Whether it looks at tokens alone.
    pub fn ignores_layout(self) -> bool {
        self != Self::Exact
    }

    /// What stands for it in a problem's fingerprint, which never changes.
    pub(super) fn hash_key(self) -> Option<serde_json::Value> {
        match self {
            Self::Tokens => None,
            Self::Exact => Some((-1.0).into()),
            Self::Float(tolerance) => Some(tolerance.into()),
        }
    }

    #[inline]
    pub fn find_fault(self, expected: &Answer, output: &Answer) -> Option<String> {
        match self {
            Self::Tokens => first_difference(expected, output),
            Self::Exact => first_other_line(&expected.to_bytes(), &output.to_bytes()),
            Self::Float(tolerance) => first_far_number(&expected.to_bytes(), &output.to_bytes(), tolerance),
        }
    }
}

/// Pairs up two sequences, and describes the first pair that is not `alike`.
fn first_unlike<'a>(
    unit: &str,
    mut wanted: impl Iterator<Item = &'a [u8]>,
    mut given: impl Iterator<Item = &'a [u8]>,
    alike: impl Fn(&[u8], &[u8]) -> bool,
) -> Option<String> {
    let pairs = std::iter::from_fn(|| Some((wanted.next(), given.next()))).take_while(|pair| *pair != (None, None));
    let (index, (want, got)) =
        pairs.enumerate().find(|(_, (want, got))| !want.zip(*got).is_some_and(|(a, b)| alike(a, b)))?;
    // Long ones are shown from just before they part.
    let same = want.zip(got).map_or(0, |(a, b)| a.iter().zip(b).take_while(|(a, b)| a == b).count());
    let (skipped, mark) = if same > 30 { (same - 10, "...") } else { (0, "") };
    let show = |text: Option<&[u8]>| {
        text.map_or("the end".to_owned(), |text| format!("\"{mark}{}\"", excerpt(&text[skipped..])))
    };
    Some(format!("{unit} {}: expected {} but got {}", index + 1, show(want), show(got)))
}

/// Line breaks at the very end do not count, as a cell of a corpus does not keep them.
fn first_other_line(expected: &[u8], output: &[u8]) -> Option<String> {
    fn lines(text: &[u8]) -> impl Iterator<Item = &[u8]> {
        text[..text.iter().rposition(|&byte| byte != b'\n').map_or(0, |last| last + 1)].split(|&byte| byte == b'\n')
    }
    first_unlike("line", lines(expected), lines(output), |want, got| want == got)
}

fn first_far_number(expected: &[u8], output: &[u8], tolerance: f64) -> Option<String> {
    let number = |token: &[u8]| str::from_utf8(token).ok()?.parse::<f64>().ok().filter(|value| value.is_finite());
    // The epsilons let a difference of exactly the tolerance pass, however it was rounded.
    let is_near =
        |(want, got): (f64, f64)| (want - got).abs() <= (tolerance + 4.0 * f64::EPSILON) * want.abs().max(1.0);
    let alike = |want: &[u8], got: &[u8]| want == got || number(want).zip(number(got)).is_some_and(is_near);
    first_unlike("token", words(expected), words(output), alike)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fault(comparison: &str, expected: &str, output: &str) -> Option<String> {
        comparison.parse::<Comparison>().unwrap().find_fault(&expected.to_owned().into(), &output.to_owned().into())
    }

    #[test]
    fn floats_may_differ_absolutely_or_relatively() {
        for (expected, output) in
            [("0.5", "0.500001"), ("0", "-0.0000009"), ("2000000", "2.000001e6"), ("Yes 1", "Yes\n1.0")]
        {
            assert_eq!(fault("float:1e-6", expected, output), None, "{output}");
        }
        for (expected, output) in
            [("0.5", "0.500002"), ("1", "nan"), ("1e308", "inf"), ("1 2", "1"), ("1", "1 2"), ("Yes", "yes")]
        {
            assert!(fault("float:1e-6", expected, output).is_some(), "{output}");
        }
    }

    #[test]
    fn exact_sees_spacing_but_not_final_line_breaks() {
        assert_eq!(fault("exact", "a\n1 2\n", "a\n1 2"), None);
        assert_eq!(fault("exact", "a\n1 2\n", "a\n1 2 \n").unwrap(), "line 2: expected \"1 2\" but got \"1 2 \"");
        assert_eq!(fault("exact", "a\nb\n", "a\n").unwrap(), "line 2: expected \"b\" but got the end");
    }
}
