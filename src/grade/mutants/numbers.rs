//! Reads the constants that programs write, and says what a hasty author would have written.

const MODULI: [f64; 4] = [1e9 + 7.0, 1e9 + 9.0, 998_244_353.0, 1e6 + 3.0];
/// The names that the five languages have for the largest and smallest values.
const HIGHEST: [&str; 12] = [
    "INT_MAX",
    "LLONG_MAX",
    "LONG_MAX",
    "INT64_MAX",
    "Integer.MAX_VALUE",
    "Long.MAX_VALUE",
    "i32::MAX",
    "i64::MAX",
    "u64::MAX",
    "usize::MAX",
    "math.inf",
    "sys.maxsize",
];
const LOWEST: [&str; 7] =
    ["INT_MIN", "LLONG_MIN", "LONG_MIN", "Integer.MIN_VALUE", "Long.MIN_VALUE", "i32::MIN", "i64::MIN"];

/// The value of a literal, or of a sum, product, power or shift of literals, such as `2 * 10**5 + 5`.
fn value(text: &str) -> Option<f64> {
    let text = text.trim();
    if text.len() > 60 {
        return None;
    } else if let Some(inner) = text.strip_prefix('(').and_then(|rest| rest.strip_suffix(')')) {
        return value(inner);
    }
    let text = text.replace("**", "^");
    type Operation = fn(f64, f64) -> f64;
    let operations: [(&str, Operation); 4] =
        [("<<", |a, b| a * b.exp2()), ("+", |a, b| a + b), ("*", |a, b| a * b), ("^", f64::powf)];
    if let Some(((left, right), apply)) =
        operations.iter().find_map(|(sign, apply)| Some((text.split_once(sign)?, apply)))
    {
        return Some(apply(value(left)?, value(right)?));
    }
    let digits = text.replace(['_', '\''], "").to_ascii_lowercase();
    let digits =
        digits.split(['l', 'u', 'i']).next().filter(|digits| digits.starts_with(|c: char| c.is_ascii_digit()))?;
    match digits.strip_prefix("0x") {
        Some(hex) => u64::from_str_radix(hex, 16).ok().map(|value| value as f64),
        None => digits.parse().ok(),
    }
}

/// Whether an expression looks like the modulus of an answer.
pub(super) fn is_modulus(text: &str) -> bool {
    text.to_ascii_lowercase().contains("mod")
        || ["M", "P", "MD"].contains(&text)
        || value(text).is_some_and(|value| value > 9999.0)
}

/// A smaller infinity, a smaller size of an array or a looser tolerance, for a constant that may be one.
pub(super) fn smaller(text: &str) -> Option<String> {
    let is_infinite = text.starts_with("float(") && text.to_ascii_lowercase().contains("inf") && !text.contains('-');
    if HIGHEST.contains(&text) || is_infinite {
        let is_narrow = ["INT_MAX", "Integer", "i32"].iter().any(|start| text.starts_with(start));
        return Some(if is_narrow { "1000000" } else { "1000000000" }.to_owned());
    } else if LOWEST.contains(&text) {
        return Some("0".to_owned());
    }
    let smaller = match value(text).filter(|value| !MODULI.contains(value))? {
        tolerance if tolerance > 0.0 && tolerance < 1e-5 => return Some("1e-3".to_owned()),
        ..500.0 => return None,
        size @ ..1e8 => size / 2.0,
        ..1e10 => 1e6,
        _ => 1e9,
    };
    // It keeps its type, which Java and Rust insist on.
    let is_real = !text.starts_with("0x") && text.contains(['.', 'e', 'E']) && !text.contains("size");
    Some(format!("{}{}", smaller as u64, if is_real { ".0" } else { "" }))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_infinities_and_tolerances_get_worse_and_moduli_stay() {
        let worse = [
            ("200005", "100002"),
            ("2 * 10**5 + 4", "100002"),
            ("1LL << 60", "1000000000"),
            ("1e18", "1000000000.0"),
            ("0x3f3f3f3f", "1000000"),
            ("1_000usize", "500"),
            ("float('inf')", "1000000000"),
            ("1e-9", "1e-3"),
        ];
        for (text, wanted) in worse {
            assert_eq!(smaller(text).as_deref(), Some(wanted), "{text}");
        }
        for text in ["26", "1e9 + 7", "10**9+7", "998244353", "n + 1000", "inf", "(1) + (2000)"] {
            assert_eq!(smaller(text), None, "{text}");
        }
        assert!(is_modulus("MOD") && is_modulus("1000000007") && !is_modulus("2"));
    }
}
