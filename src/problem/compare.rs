//! The ways to compare an output with the reference's answer, where there is no checker.

use std::fmt::{self, Display};
use std::str::FromStr;

use rustc_hash::FxHashMap;

use crate::error::fail;
use crate::puzzle::{Case, first_difference};
use crate::text::{excerpt, words};
use crate::{Answer, Error, Result};

/// What counts of an output's spacing and order.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Layout {
    /// Only the tokens.
    Tokens,
    /// Every blank and line break, but for line breaks at the very end.
    Exact,
    /// The tokens of each line, with the lines in any order. It takes no tolerance.
    Unordered,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Comparison {
    pub layout: Layout,
    /// Of ASCII letters.
    pub ignores_case: bool,
    /// A number may differ by either of these: an amount, or a part of the expected number.
    pub absolute: Option<f64>,
    pub relative: Option<f64>,
    /// Whether it is to agree with Kattis's default validator, which forgives neither rounding nor a final line break.
    pub is_kattis: bool,
    /// Whether a test's own flags replace all of this.
    pub varies_by_test: bool,
}

/// One word, or several that add up, as in `nocase float:1e-6`.
impl FromStr for Comparison {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let unknown = || {
            Error::new(format!(
                "unknown comparison \"{}\"; write \"tokens\", \"exact\", \"nocase\", \"unordered\", or \"float:1e-6\", \
                 \"float-abs:1e-6\" or \"float-rel:1e-6\" with a tolerance under 1",
                excerpt(text)
            ))
        };
        let (mut comparison, spaced) = (Self::TOKENS, text.to_ascii_lowercase().replace(':', ": "));
        let mut words = spaced.split_whitespace().peekable();
        words.peek().ok_or_else(unknown)?;
        while let Some(word) = words.next() {
            let mut tolerance = || {
                let value = words.next().and_then(|value| value.parse().ok());
                value.filter(|value| (0.0..1.0).contains(value)).map(Some).ok_or_else(unknown)
            };
            match word {
                "tokens" => {}
                "exact" if comparison.layout == Layout::Tokens => comparison.layout = Layout::Exact,
                "unordered" if comparison.layout == Layout::Tokens => comparison.layout = Layout::Unordered,
                "nocase" => comparison.ignores_case = true,
                "float:" => [comparison.absolute, comparison.relative] = [tolerance()?; 2],
                "float-abs:" => comparison.absolute = tolerance()?,
                "float-rel:" => comparison.relative = tolerance()?,
                _ => return Err(unknown()),
            }
        }
        if comparison.layout == Layout::Unordered && comparison.has_tolerance() {
            fail!("lines in any order cannot be compared with a tolerance; write a checker");
        }
        Ok(comparison)
    }
}

/// In the words that are parsed.
impl Display for Comparison {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self.layout {
            Layout::Tokens => "tokens",
            Layout::Exact => "exact",
            Layout::Unordered => "unordered",
        })?;
        formatter.write_str(if self.ignores_case { " nocase" } else { "" })?;
        self.absolute.iter().try_for_each(|error| write!(formatter, " float-abs:{error:e}"))?;
        self.relative.iter().try_for_each(|error| write!(formatter, " float-rel:{error:e}"))
    }
}

impl Comparison {
    pub const TOKENS: Self = Self {
        layout: Layout::Tokens,
        ignores_case: false,
        absolute: None,
        relative: None,
        is_kattis: false,
        varies_by_test: false,
    };

    /// What Kattis's default validator does with these flags.
    pub fn of_kattis_flags(flags: &[impl AsRef<str>]) -> Result<Self> {
        let mut comparison = Self { ignores_case: true, is_kattis: true, varies_by_test: true, ..Self::TOKENS };
        let mut flags = flags.iter().map(AsRef::as_ref);
        while let Some(flag) = flags.next() {
            let mut tolerance = || {
                let value = flags.next().and_then(|value| value.parse().ok());
                let value = value.filter(|value| (0.0..f64::INFINITY).contains(value));
                value.map(Some).ok_or_else(|| Error::new(format!("the flag {flag} needs a number after it")))
            };
            match flag {
                "case_sensitive" => comparison.ignores_case = false,
                "space_change_sensitive" => comparison.layout = Layout::Exact,
                "float_tolerance" => [comparison.absolute, comparison.relative] = [tolerance()?; 2],
                "float_absolute_tolerance" => comparison.absolute = tolerance()?,
                "float_relative_tolerance" => comparison.relative = tolerance()?,
                _ => fail!("the default output validator has no flag \"{}\"", excerpt(flag)),
            }
        }
        Ok(comparison)
    }

    /// A package's loader has checked the flags of every test.
    pub fn for_case(self, case: &Case) -> Self {
        match case.flags() {
            Some(flags) if self.varies_by_test => Self::of_kattis_flags(&flags.output).unwrap_or(self),
            _ => self,
        }
    }

    /// The flags with which Kattis's default validator does the same. It has none for lines in any order.
    pub fn kattis_flags(self) -> Vec<String> {
        let switches =
            [("case_sensitive", !self.ignores_case), ("space_change_sensitive", self.layout == Layout::Exact)];
        let mut flags = Vec::from_iter(switches.iter().filter(|(_, is_on)| *is_on).map(|(flag, _)| flag.to_string()));
        for (flag, value) in [("float_absolute_tolerance", self.absolute), ("float_relative_tolerance", self.relative)]
        {
            flags.extend(value.iter().flat_map(|value| [flag.to_owned(), format!("{value:e}")]));
        }
        flags
    }

    pub fn ignores_order(self) -> bool {
        self.layout == Layout::Unordered
    }

    /// Whether it looks at tokens alone.
    pub fn ignores_layout(self) -> bool {
        self.layout == Layout::Tokens
    }

    pub(super) fn has_tolerance(self) -> bool {
        self.absolute.is_some() || self.relative.is_some()
    }

    /// What stands for it in a problem's fingerprint, which never changes.
    pub(crate) fn hash_key(self) -> Option<serde_json::Value> {
        match (self.layout, self.ignores_case) {
            (Layout::Tokens, false) if self.absolute == self.relative => self.absolute.map(Into::into),
            (Layout::Exact, false) if !self.has_tolerance() => Some((-1.0).into()),
            (layout, ignores_case) => {
                let (is_exact, is_unordered) = (layout == Layout::Exact, layout == Layout::Unordered);
                Some(serde_json::json!([is_exact, is_unordered, ignores_case, self.absolute, self.relative]))
            }
        }
    }

    #[inline]
    pub fn find_fault(&self, expected: &Answer, output: &Answer) -> Option<String> {
        if *self == Self::TOKENS {
            return first_difference(expected, output);
        }
        let (expected, output) = (expected.to_bytes(), output.to_bytes());
        match self.layout {
            Layout::Tokens => first_unlike("token", words(&expected), words(&output), |a, b| self.are_alike(a, b)),
            Layout::Exact => first_unlike("line", self.lines(&expected), self.lines(&output), |want, got| {
                want == got || first_unlike("", pieces(want), pieces(got), |a, b| self.are_alike(a, b)).is_none()
            }),
            Layout::Unordered => self.first_unmatched_line(&expected, &output),
        }
    }

    pub(super) fn are_alike(&self, want: &[u8], got: &[u8]) -> bool {
        let number = |token: &[u8]| str::from_utf8(token).ok()?.parse::<f64>().ok().filter(|value| value.is_finite());
        let is_near = |(want, got): (f64, f64)| {
            let allowed = self.absolute.unwrap_or(0.0).max(self.relative.unwrap_or(0.0) * want.abs());
            // This lets a difference of exactly the tolerance pass, however it was rounded.
            let rounding = 4.0 * f64::EPSILON * want.abs().max(if self.absolute.is_some() { 1.0 } else { 0.0 });
            (want - got).abs() <= if self.is_kattis { allowed } else { allowed + rounding }
        };
        want == got
            || (self.ignores_case && want.eq_ignore_ascii_case(got))
            || (self.has_tolerance() && number(want).zip(number(got)).is_some_and(is_near))
    }

    /// Line breaks at the very end count only for Kattis, as a cell of a corpus does not keep them.
    fn lines(self, text: &[u8]) -> impl Iterator<Item = &[u8]> {
        let end = text.iter().rposition(|&byte| self.is_kattis || byte != b'\n').map_or(0, |last| last + 1);
        text[..end].split(|&byte| byte == b'\n')
    }

    /// Blank lines do not count, and a line that is expected twice must come twice.
    fn first_unmatched_line(&self, expected: &[u8], output: &[u8]) -> Option<String> {
        let key = |line: &[u8]| {
            let joined = Vec::from_iter(words(line)).join(&b' ');
            if self.ignores_case { joined.to_ascii_lowercase() } else { joined }
        };
        let unmatched = |one: &[u8], other: &[u8]| {
            let mut counts = FxHashMap::<Vec<u8>, i64>::default();
            self.lines(other).for_each(|line| *counts.entry(key(line)).or_default() += 1);
            let (index, line) = self.lines(one).enumerate().find(|(_, line)| {
                let left = counts.entry(key(line)).and_modify(|count| *count -= 1).or_insert(-1);
                *left < 0 && words(line).next().is_some()
            })?;
            Some((index + 1, excerpt(line.trim_ascii())))
        };
        match unmatched(output, expected) {
            Some((number, line)) => Some(format!("line {number}: \"{line}\" is not expected, or not so often")),
            None => unmatched(expected, output).map(|(_, line)| format!("the line \"{line}\" is missing")),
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

/// The tokens of a line, and the blanks between them.
fn pieces(line: &[u8]) -> impl Iterator<Item = &[u8]> {
    let is_blank = |byte: &u8| byte.is_ascii_whitespace() || *byte == 0x0b;
    line.chunk_by(move |a, b| is_blank(a) == is_blank(b))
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
    fn each_comparison_allows_its_own_differences_and_no_others() {
        for (comparison, expected, right, wrong) in [
            ("nocase", "Yes 1", "YES\n1", "YES 1.0"),
            ("unordered", "1 2\n3\n3\n", "3\n\n1  2\n3", "3\n1 2\n"),
            ("unordered", "1 2\n3\n", "3\n1 2", "3\n2 1\n"),
            ("unordered nocase", "a\nb\n", "B\nA\n", "B\nA\nA\n"),
            ("float-abs:1e-3", "5000", "5000.001", "5000.002"),
            ("float-rel:1e-3", "0.001", "0.001001", "0.001002"),
            ("float-rel: 1e-3", "0", "-0.0", "1e-30"),
            ("exact nocase float:0.1", "a 1\n", "A 1.05", "A  1"),
        ] {
            assert_eq!(fault(comparison, expected, right), None, "{comparison}");
            assert!(fault(comparison, expected, wrong).is_some(), "{comparison}");
        }
        for text in ["", "float", "float:1", "float-abs:-1", "exact unordered", "unordered float:0.1"] {
            assert!(text.parse::<Comparison>().is_err(), "{text}");
        }
    }

    #[test]
    fn kattis_flags_are_read_and_written() {
        for (flags, same) in [
            (&[][..], "nocase"),
            (&["case_sensitive", "float_tolerance", "1E-6"], "float:1e-6"),
            (&["space_change_sensitive", "float_relative_tolerance", "0.5"], "exact nocase float-rel:0.5"),
        ] {
            let comparison = Comparison::of_kattis_flags(flags).unwrap();
            assert_eq!(comparison, Comparison { is_kattis: true, varies_by_test: true, ..same.parse().unwrap() });
            assert_eq!(Comparison::of_kattis_flags(&comparison.kattis_flags()), Ok(comparison));
        }
        assert!(Comparison::of_kattis_flags(&["float_tolerance"]).is_err());
    }

    #[test]
    fn the_default_validator_forgives_neither_rounding_nor_a_final_line_break() {
        for (flags, own, expected, output) in [
            (&["space_change_sensitive"][..], "EXACT", "1\n", "1"),
            (&["float_absolute_tolerance", "0.1"], "float-abs:0.1", "1.0", "1.1"),
        ] {
            assert_eq!(fault(own, expected, output), None);
            let [expected, output] = [expected, output].map(|text| Answer::from(text.to_owned()));
            assert!(Comparison::of_kattis_flags(flags).unwrap().find_fault(&expected, &output).is_some());
        }
    }

    #[test]
    fn exact_sees_spacing_but_not_final_line_breaks() {
        assert_eq!(fault("exact", "a\n1 2\n", "a\n1 2"), None);
        assert_eq!(fault("exact", "a\n1 2\n", "a\n1 2 \n").unwrap(), "line 2: expected \"1 2\" but got \"1 2 \"");
        assert_eq!(fault("exact", "a\nb\n", "a\n").unwrap(), "line 2: expected \"b\" but got the end");
    }
}
