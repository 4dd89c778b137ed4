//! How the data sets' own harnesses compare an output with the answer.

use std::collections::BTreeSet;

use super::json::Json;
use crate::Answer;
use crate::problem::{Answers, Checker, Comparison, Fact};
use crate::puzzle::{Case, Judgement, first_difference};
use crate::text::excerpt;

/// Values that nest deeper are compared as text, which bounds the stack and the time.
const MOST_DEPTH: usize = 100;
/// What the driver of EvalPlus prints for a result that a function's special rule accepts.
const ACCEPTED_BY_RULE: &str = "{\"accepted\": true}";

#[derive(Debug, Clone, Copy)]
pub(super) enum Rule {
    Usual(Fact<Comparison>),
    /// Passes on close numbers, or on the same set of lines, each as a set of tokens.
    AppsText,
    /// Lines are equal as text or as exact decimals.
    DecimalLines,
    /// A function's result equals the answer as in Python. APPS may wrap the answer in a list.
    Value {
        may_be_wrapped: bool,
    },
    /// As the other commands compare the results of a function.
    Results(Answers),
    /// One result a line. Floats may differ by `absolute`, or by 1e-6 if that is 0.
    EvalPlus {
        absolute: f64,
        has_special_rule: bool,
    },
    /// The driver prints the answer if the test code ran to its end, and else the assertion that failed.
    TestCode,
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
struct Tolerance {
    absolute: f64,
    relative: f64,
}

impl Tolerance {
    fn allows(self, wanted: f64, given: f64) -> bool {
        self != Self::default() && (wanted - given).abs() <= self.absolute + self.relative * wanted.abs()
    }
}

impl Rule {
    pub fn checker(self) -> Checker<'static> {
        if let Self::Usual(comparison) = self {
            return Checker::Compare(comparison);
        }
        Checker::Function(Box::new(move |case: &Case, expected: &Answer, output: &Answer| {
            Ok(self.judge(case, expected, output))
        }))
    }

    pub fn judge(self, case: &Case, expected: &Answer, output: &Answer) -> Judgement {
        if expected == output {
            return Judgement::ACCEPTED;
        }
        let (wanted, given) = (expected.to_string(), output.to_string());
        Judgement::of_fault(match self {
            Self::Usual(comparison) => comparison.value.find_fault(expected, output),
            Self::AppsText if passes_apps(&wanted, &given) => None,
            Self::AppsText => {
                first_difference(expected, output).or_else(|| Some("the lines break in other places".into()))
            }
            Self::DecimalLines => first_unlike_line(&wanted, &given),
            _ if given.is_empty() => Some("it ended before it gave a result".to_owned()),
            Self::TestCode => Some(given),
            Self::Value { may_be_wrapped } => value_fault(&wanted, &given, Tolerance::default(), may_be_wrapped),
            // As in Python, `true` equals 1.
            Self::Results(_) if value_fault(&wanted, &given, Tolerance::default(), false).is_none() => None,
            Self::Results(answers) => return answers.judge(expected, output),
            Self::EvalPlus { absolute, has_special_rule } => {
                let mut results = given.lines();
                wanted.lines().zip(case.text().lines()).enumerate().find_map(|(index, (wanted, input))| {
                    let fault = match results.next() {
                        Some(ACCEPTED_BY_RULE) if has_special_rule => return None,
                        Some(given) if passes_evalplus(wanted, given, absolute) => return None,
                        Some(given) => mismatch(wanted, given),
                        None => "it ended before it gave a result".to_owned(),
                    };
                    Some(format!("input {}, {}: {fault}", index + 1, excerpt(input)))
                })
            }
        })
    }
}

fn value_fault(wanted: &str, given: &str, tolerance: Tolerance, may_be_wrapped: bool) -> Option<String> {
    let is_right = Json::parse(wanted).ok().zip(Json::parse(given).ok()).is_some_and(|(wanted, given)| {
        let inner = wanted.items().ok().and_then(|items| items.first().copied());
        are_equal(wanted, given, tolerance, 0)
            || (may_be_wrapped && inner.is_some_and(|inner| are_equal(inner, given, tolerance, 0)))
    });
    (!is_right).then(|| mismatch(wanted, given))
}

fn mismatch(wanted: &str, given: &str) -> String {
    format!("expected {} but got {}", excerpt(wanted), excerpt(given))
}

fn filled_lines(text: &str) -> impl Iterator<Item = &str> {
    text.lines().map(str::trim).filter(|line| !line.is_empty())
}

fn passes_apps(wanted: &str, given: &str) -> bool {
    fn sets<'t, T: Ord>(text: &'t str, key: impl Fn(&'t str) -> Option<T>) -> Option<BTreeSet<BTreeSet<T>>> {
        filled_lines(text).map(|line| line.split_whitespace().map(&key).collect()).collect()
    }
    let numbers = |text: &str| filled_lines(text).map(|line| line.parse().ok()).collect::<Option<Vec<f64>>>();
    // NumPy's `allclose`, with its defaults.
    let tolerance = Tolerance { absolute: 1e-8, relative: 1e-5 };
    let are_close = |(wanted, given): (Vec<f64>, Vec<f64>)| {
        wanted.len() == given.len() && wanted.iter().zip(given).all(|(&wanted, given)| tolerance.allows(wanted, given))
    };
    let rounded = |token: &str| {
        let number = token.parse::<f64>().ok().filter(|number| !number.is_nan())?;
        Some(format!("{number:.3}").replace("-0.000", "0.000"))
    };
    sets(wanted, Some) == sets(given, Some)
        || numbers(wanted).zip(numbers(given)).is_some_and(are_close)
        || sets(wanted, rounded).is_some_and(|wanted| Some(wanted) == sets(given, rounded))
}

/// A number's sign, its digits without the zeros at either end, and the power of ten of the last of those.
fn exact_decimal(token: &str) -> Option<(bool, String, i64)> {
    let (mantissa, exponent) = token.split_once(['e', 'E']).unwrap_or((token, "0"));
    let unsigned = mantissa.strip_prefix(['+', '-']).unwrap_or(mantissa);
    let (whole, fraction) = unsigned.split_once('.').unwrap_or((unsigned, ""));
    let digits = [whole, fraction].concat();
    let exponent: i32 = exponent.parse().ok()?;
    if digits.is_empty() || !digits.bytes().all(|digit| digit.is_ascii_digit()) {
        return None;
    }
    let significant = digits.trim_matches('0');
    if significant.is_empty() {
        return Some((false, String::new(), 0));
    }
    let zeros = digits.len() - digits.trim_end_matches('0').len();
    let power = i64::from(exponent) + zeros as i64 - fraction.len() as i64;
    Some((mantissa.starts_with('-'), significant.to_owned(), power))
}

fn first_unlike_line(wanted: &str, given: &str) -> Option<String> {
    let [wanted, given] = [wanted, given].map(|text| Vec::from_iter(text.trim().split('\n').map(str::trim)));
    let decimals = |line: &str| line.split_whitespace().map(exact_decimal).collect::<Option<Vec<_>>>();
    let are_alike =
        |wanted: &str, given: &str| wanted == given || decimals(wanted).is_some_and(|all| Some(all) == decimals(given));
    match wanted.iter().zip(&given).position(|(wanted, given)| !are_alike(wanted, given)) {
        Some(line) => Some(format!("line {}: {}", line + 1, mismatch(wanted[line], given[line]))),
        None if wanted.len() == given.len() => None,
        None => Some(format!("expected {} lines but got {}", wanted.len(), given.len())),
    }
}

/// As Python's `==`, to which `True`, `1` and `1.0` are one number.
fn are_equal(wanted: Json<'_>, given: Json<'_>, tolerance: Tolerance, depth: usize) -> bool {
    if wanted == given || depth > MOST_DEPTH {
        return wanted == given;
    }
    let are_inner_equal = |wanted: Json<'_>, given: Json<'_>| are_equal(wanted, given, tolerance, depth + 1);
    if let (Ok(wanted), Ok(given)) = (wanted.items(), given.items()) {
        return wanted.len() == given.len()
            && wanted.iter().zip(given).all(|(&one, other)| are_inner_equal(one, other));
    }
    if let (Ok(wanted), Ok(given)) = (wanted.fields(), given.fields()) {
        let [mut wanted, mut given] = [&wanted, &given].map(|fields| fields.members().to_vec());
        wanted.sort_by(|one, other| one.0.cmp(&other.0));
        given.sort_by(|one, other| one.0.cmp(&other.0));
        let mut pairs = wanted.iter().zip(&given);
        return wanted.len() == given.len()
            && pairs.all(|(one, other)| one.0 == other.0 && are_inner_equal(one.1, other.1));
    }
    if wanted.is_string() || given.is_string() {
        return wanted.is_string() && given.is_string() && wanted.text().is_ok_and(|text| Ok(text) == given.text());
    }
    let [wanted, given] = [wanted, given].map(|value| match value.raw() {
        "true" => "1",
        "false" => "0",
        number => number,
    });
    let reals = wanted.parse::<f64>().ok().zip(given.parse::<f64>().ok());
    let [is_wanted_float, is_given_float] = [wanted, given].map(|number| number.contains(['.', 'e', 'E']));
    let is_near = |(wanted, given): (f64, f64)| {
        (is_wanted_float && is_given_float && wanted == given)
            || ((is_wanted_float || is_given_float) && tolerance.allows(wanted, given))
    };
    exact_decimal(wanted).is_some_and(|exact| Some(exact) == exact_decimal(given)) || reals.is_some_and(is_near)
}

fn passes_evalplus(wanted: &str, given: &str, absolute: f64) -> bool {
    if wanted == given {
        return true;
    }
    let (Ok(wanted), Ok(given)) = (Json::parse(wanted), Json::parse(given)) else { return false };
    let is_float = |value: &Json<'_>| value.number().is_some() && value.raw().contains(['.', 'e', 'I', 'N']);
    let tuple = wanted.fields().ok().and_then(|fields| fields.get("tuple"));
    let holds_floats = tuple.unwrap_or(wanted).one_or_more().iter().all(is_float);
    let absolute = if absolute == 0.0 && holds_floats { 1e-6 } else { absolute };
    // Only a value of the answer's own type may be merely close.
    let is_near_allowed = absolute > 0.0 && is_float(&wanted) == is_float(&given);
    let tolerance = if is_near_allowed { Tolerance { absolute, relative: 1e-7 } } else { Tolerance::default() };
    are_equal(wanted, given, tolerance, 0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_rule_allows_its_own_differences_and_no_others() {
        let value = |may_be_wrapped| Rule::Value { may_be_wrapped };
        let results = Rule::Results(Answers::new(None, true));
        let plus = Rule::EvalPlus { absolute: 0.0, has_special_rule: false };
        for (rule, expected, right, wrong) in [
            (Rule::AppsText, "1 2\n3\n", "3\n\n2 1 ", "1 2 3"),
            (Rule::AppsText, "1000000\n", "1000001", "1000100"),
            (Rule::AppsText, "0.5 2\n", "0.5001 2.0", "0.51 2"),
            (Rule::DecimalLines, "1.50 100\nYes\n", " 1.5 1e2\nYes", "1.5 100\nYES"),
            (Rule::DecimalLines, "50000000000000000", "50000000000000000.0", "50000000000000001"),
            (Rule::DecimalLines, "1\n2", "1\r\n2\n\n", "1\n\n2"),
            (value(false), "[1, true]", "[1.0,1]", "[1, \"true\"]"),
            (value(false), r#"{"a": "é", "b": null}"#, r#"{"b": null, "a": "\u00e9"}"#, r#"{"a": "é"}"#),
            (
                value(false),
                "123456789012345678901234567890",
                "123456789012345678901234567890 ",
                "1.2345678901234568e29",
            ),
            (value(false), "[[1]]", "[ [1] ]", "[1]"),
            (value(true), "[[1]]", "[1]", "1"),
            (results, "[0.5, 1000000]", "[0.500001,1000000]", "[0.5,1000001]"),
            (results, r#"{"a": 0.5, "b": 1000000}"#, r#"{"b":1000000,"a":0.500001}"#, r#"{"a":0.5,"b":1000001}"#),
            (plus, "[0.5]\n2", "[0.5000001]\n2.0", "[0.5]\n2.0000001"),
            (plus, "1\n{\"tuple\": [1]}", "true\n{\"tuple\": [1]}", "1\n[1]"),
            (plus, "1\n2", "1\n2\n", "1"),
            (plus, "1", "1\n", ACCEPTED_BY_RULE),
        ] {
            let case = Case::from_text("[]\n[]\n");
            let judged = |output: &str| rule.judge(&case, &expected.to_owned().into(), &output.to_owned().into());
            assert!(judged(right).is_accepted(), "{rule:?} {right}");
            assert!(judged(wrong).is_rejected(), "{rule:?} {wrong}");
        }
    }
}
