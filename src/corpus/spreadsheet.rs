//! What a spreadsheet makes of an answer when it saves a corpus again.

use std::sync::LazyLock;

use regex::Regex;

use crate::Answer;
use crate::text::words;

/// A spreadsheet keeps this many digits of a number.
const DIGITS_KEPT: usize = 15;
const NO_VALUE: [&str; 11] =
    ["N/A", "NA", "NaN", "NULL", "#N/A", "#NAME?", "#VALUE!", "#REF!", "#NUM!", "#DIV/0!", "#ERROR!"];

/// A cell that may not be the text which was put into it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Respelled {
    /// `190.0` or `1,200,000`: this number for certain.
    Exact(i128),
    /// `1.23457E+12`: this number, or one near it.
    Rounded(i128),
    /// A long number that ends in zeros, which may stand for other digits.
    Long,
    /// `TRUE` or `FALSE`, in whatever letter case it was.
    Truth,
    /// `N/A`, `#NAME?` and the like.
    NoValue,
}

static GROUPED: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^-?[1-9]\d{0,2}(?:(?:,\d{3})+|(?:\.\d{3}){2,}|(?:['\x{a0}\x{202f}]\d{3})+)$")
        .expect("the pattern is valid")
});

static DECIMAL_COMMA: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^(-?[0-9]+),([0-9]+(?:E-[0-9]+)?)$").expect("the pattern is valid"));

/// The real number that `1,5` is in much of the world.
pub(crate) fn with_decimal_point(cell: &str) -> Option<Answer> {
    DECIMAL_COMMA.captures(cell.trim()).map(|parts| Answer::from(format!("{}.{}\n", &parts[1], &parts[2])))
}

impl Respelled {
    pub fn of(text: &str) -> Option<Self> {
        let text = text.trim_matches(|character: char| character.is_whitespace() || character == '\u{1a}');
        if let Ok(number) = text.parse::<i128>() {
            let digits = number.unsigned_abs().to_string();
            return (digits.len() > DIGITS_KEPT && digits[DIGITS_KEPT..].bytes().all(|digit| digit == b'0'))
                .then_some(Self::Long);
        } else if text.len() > 60 {
            return None;
        } else if NO_VALUE.contains(&text) || text == "n/a" {
            return Some(Self::NoValue);
        } else if matches!(text, "TRUE" | "FALSE") {
            return Some(Self::Truth);
        } else if GROUPED.is_match(text) {
            return text
                .replace(|character: char| !character.is_ascii_digit() && character != '-', "")
                .parse()
                .ok()
                .map(Self::Exact);
        }
        let (mantissa, exponent) = text
            .split_once("E+")
            .or_else(|| text.split_once("e+"))
            .map_or((text, None), |(start, end)| (start, Some(end)));
        let (whole, fraction) = mantissa.split_once(['.', ',']).unwrap_or((mantissa, ""));
        match exponent {
            // Three zeros after a comma are thousands.
            None if matches!(fraction, "0" | "00") => whole.parse().ok().map(Self::Exact),
            None => None,
            Some(exponent) => {
                let scale = 10_i128.checked_pow(exponent.parse::<u32>().ok()?.checked_sub(fraction.len() as u32)?);
                let number = format!("{whole}{fraction}").parse::<i128>().ok()?;
                Some(Self::Rounded(scale.and_then(|scale| scale.checked_mul(number)).unwrap_or(i128::MAX)))
            }
        }
    }

    /// The answer that the cell stands for, given the right one if that is known; else what was lost.
    /// `cell` is its text as an answer, which does not pass as it is.
    pub fn answer(&self, cell: &Answer, right: Option<&Answer>) -> Result<Answer, &'static str> {
        let token = |answer: &Answer| {
            String::from_utf8_lossy(&words(&answer.to_bytes()).collect::<Vec<_>>().join(&b' ')).into_owned()
        };
        let written = token(cell);
        let right = right.map(token);
        let right_number = right.as_ref().and_then(|right| right.parse::<i128>().ok());
        let answer = |text| Ok(Answer::from(format!("{text}\n")));
        match *self {
            Self::Exact(number) if right_number.is_some() => answer(number.to_string()),
            Self::Exact(_) if right.is_none() && !written.ends_with(".0") && !written.ends_with(".00") => {
                Err("may be a number with a spreadsheet's separators, and there is no reference to tell")
            }
            Self::Rounded(number) if right_number == Some(number) => answer(number.to_string()),
            Self::Rounded(_) => Err("has an exponent, as when a spreadsheet rounds a long number"),
            Self::Long
                if right_number
                    .zip(written.parse::<i128>().ok())
                    .is_some_and(|(right, cell)| right.abs_diff(cell) < cell.unsigned_abs() / 10_u128.pow(14)) =>
            {
                Err("has lost its last digits, as a spreadsheet keeps only 15")
            }
            Self::Truth => answer(right.filter(|right| right.eq_ignore_ascii_case(&written)).unwrap_or(written)),
            Self::NoValue => {
                Err("is a spreadsheet's word for no value; leave the cell empty for a case with no answer")
            }
            Self::Exact(_) | Self::Long => Ok(cell.clone()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(cell: &str, right: &str) -> Option<String> {
        let answer = |text: &str| Answer::from(format!("{text}\n"));
        Respelled::of(cell).unwrap().answer(&answer(cell), Some(&answer(right))).ok().map(|answer| answer.to_string())
    }

    #[test]
    fn a_respelled_answer_is_read_only_where_nothing_is_lost() {
        let exact = [
            ("1E+12", "1000000000000"),
            ("1,200,000", "1200000"),
            ("1.200.000", "1200000"),
            ("-7,0", "-7"),
            ("TRUE", "true"),
        ];
        for (cell, right) in exact {
            assert_eq!(read(cell, right).as_deref(), Some(right));
        }
        assert_eq!(read("1,200,001", "1200000").as_deref(), Some("1200001"));
        for (cell, right) in [
            ("1.23457E+12", "1234567890124"),
            ("1E+12", "1000000000001"),
            ("N/A", "5"),
            ("123456789012345000", "123456789012345678"),
        ] {
            assert_eq!(read(cell, right), None, "{cell}");
        }
        assert_eq!(["12", "1.5", "1 2", "1,2", "Yes"].map(Respelled::of), [None, None, None, None, None]);
    }
}
