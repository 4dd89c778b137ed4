//! Fills the fuzzing dictionary from a program's source.

use crate::exec::Language;
use crate::exec::scan::{self, Token, TokenKind};
use crate::format::mutate::Dictionary;

/// A longer source holds tables, of which the first entries serve as well as all.
const MOST_TOKENS: usize = 100_000;

/// Adds each string and number, and what constants such as `2*10**5 + 5` and `(1<<20)-1` come to.
pub(super) fn add_constants(dictionary: &mut Dictionary, source: &str, language: Language) {
    let tokens = Vec::from_iter(scan::tokens(source, language).filter(Token::is_code).take(MOST_TOKENS));
    let texts = Vec::from_iter(tokens.iter().map(|token| token.text));
    for (at, token) in tokens.iter().enumerate() {
        if let Some(text) = token.contents() {
            dictionary.add_text(text);
        } else if token.kind == TokenKind::Number {
            values(&texts[at..]).into_iter().flatten().for_each(|value| dictionary.add_number(value));
        }
    }
}

/// The number at the start; that with its power and factor; and that with its offset.
fn values(tokens: &[&str]) -> [Option<i64>; 3] {
    let Some((mut product, mut rest)) = power(tokens) else { return [number(tokens[0]), None, None] };
    if let ["*", after @ ..] = rest
        && let Some((factor, after)) = power(after)
    {
        (product, rest) = (product.saturating_mul(factor), after);
    }
    let sum = match rest.strip_prefix(&[")"]).unwrap_or(rest) {
        ["+", offset, ..] => number(offset).and_then(|offset| product.checked_add(offset)),
        ["-", offset, ..] => number(offset).and_then(|offset| product.checked_sub(offset)),
        _ => None,
    };
    [number(tokens[0]), Some(product), sum]
}

/// The number at the start with any exponent or shift, and the tokens after that.
fn power<'t>(tokens: &'t [&'t str]) -> Option<(i64, &'t [&'t str])> {
    let exponent = |text| u32::try_from(number(text)?).ok();
    match tokens {
        [base, "*", "*", times, rest @ ..] => Some((number(base)?.checked_pow(exponent(times)?)?, rest)),
        [base, "<", "<", bits, rest @ ..] => {
            Some((2_i64.checked_pow(exponent(bits)?)?.checked_mul(number(base)?)?, rest))
        }
        [base, rest @ ..] => Some((number(base)?, rest)),
        [] => None,
    }
}

/// A literal, less its separators and its type's suffix.
fn number(text: &str) -> Option<i64> {
    let digits = text.split(['u', 'U', 'l', 'L', 'i']).next()?.replace(['_', '\''], "");
    if let Some(hex) = digits.strip_prefix("0x").or(digits.strip_prefix("0X")) {
        return i64::from_str_radix(hex, 16).ok();
    }
    digits.parse().ok().or_else(|| digits.parse().ok().filter(|real: &f64| real.abs() < 9e18).map(|real| real as i64))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn constants_are_read_as_people_write_them() {
        let mut dictionary = Dictionary::default();
        let source = "#include <x77>\nM = 10**9 + 7; a[2*10**5]; (1<<20)-1; 1e18, 0x3f, 998'244'353LL; \
                      s == \"ab ba\" or 'c' /* 77 */";
        add_constants(&mut dictionary, source, Language::Cpp);
        for value in [1_000_000_007, 200_000, (1 << 20) - 1, 10_i64.pow(18), 63, 998_244_353] {
            assert!(dictionary.numbers().contains(&value), "{value}");
        }
        assert!(!dictionary.numbers().contains(&77));
        assert_eq!(dictionary.words_in(&['a', 'b']), [[0, 1], [1, 0]]);
    }
}
