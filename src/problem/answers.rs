//! Compares the results of functions, which are JSON.

use crate::Answer;
use crate::infer::function::{Order, Value, read_values};
use crate::problem::compare::{Comparison, Layout};
use crate::puzzle::{Assumption, Judgement, first_difference};
use crate::text::{count, excerpt};

/// What the site allows a real number to differ by, absolutely or relatively.
const USUAL_TOLERANCE: f64 = 1e-5;

#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Answers {
    pub order: Order,
    /// Numbers that are not both whole may differ by either: an amount, or a part of the expected number.
    pub absolute: f64,
    pub relative: f64,
    /// Whether the result is a count, and that many items at the start of an argument go with it.
    pub is_counted: bool,
    /// Whether the answer lists the results of a class's calls, which keep their places.
    pub is_of_calls: bool,
    /// Whether the statement allows other answers, which only a checker could tell.
    pub are_many: bool,
}

impl Answers {
    /// Applies the comparison that the user has stated, if any, to the values.
    pub fn new(stated: Option<Comparison>, may_be_real: bool) -> Self {
        let order = match stated {
            Some(comparison) if comparison.layout == Layout::Unordered => Order::Any,
            Some(_) => Order::Fixed,
            None => Order::Unknown,
        };
        let usual = if may_be_real { USUAL_TOLERANCE } else { 0.0 };
        let (absolute, relative) =
            match stated.filter(|comparison| comparison.absolute.or(comparison.relative).is_some()) {
                Some(comparison) => (comparison.absolute.unwrap_or(0.0), comparison.relative.unwrap_or(0.0)),
                None => (usual, usual),
            };
        Self { order, absolute, relative, ..Self::default() }
    }

    /// The comparison that [`Self::new`] turns into these, where that is not the usual one.
    pub fn comparison(&self) -> Option<Comparison> {
        let layout = if self.free_depth() > 0 { Layout::Unordered } else { Layout::Tokens };
        let [absolute, relative] =
            [self.absolute, self.relative].map(|error| (error > 0.0 && layout == Layout::Tokens).then_some(error));
        (self.order != Order::Unknown).then_some(Comparison { layout, absolute, relative, ..Comparison::TOKENS })
    }

    /// How many levels of a result's lists may be in any order.
    pub fn free_depth(&self) -> usize {
        match self.order {
            Order::Unknown | Order::Fixed => 0,
            Order::Outer => 1,
            Order::Any => usize::MAX,
        }
    }

    pub fn judge(&self, expected: &Answer, output: &Answer) -> Judgement {
        if expected == output {
            return Judgement::ACCEPTED;
        }
        let (Some(wanted), Some(given)) = (self.read(expected), self.read(output)) else {
            return Judgement::of_fault(first_difference(expected, output));
        };
        let fault_within = |depth: usize| {
            let in_order = |value: &Value| match value {
                Value::List(results) if self.is_of_calls => {
                    Value::List(results.iter().map(|result| sorted(result, depth)).collect())
                }
                _ => sorted(value, depth),
            };
            let [wanted, given] = [&wanted, &given].map(|values| Vec::from_iter(values.iter().map(in_order)));
            match (&wanted[..], &given[..]) {
                ([wanted], [given]) => self.fault(wanted, given),
                _ => self.fault(&Value::List(wanted), &Value::List(given)),
            }
        };
        let depth = self.free_depth();
        let Some((place, fault)) = fault_within(depth) else { return Judgement::ACCEPTED };
        let message = match (place.is_empty(), depth) {
            (true, _) => fault,
            (false, 0) => format!("at {place}: {fault}"),
            (false, _) => format!("at {place}, with both sorted: {fault}"),
        };
        let is_rearranged = self.order != Order::Fixed && fault_within(usize::MAX).is_none();
        Judgement {
            assumption: (self.are_many || is_rearranged).then_some(Assumption::ManyAnswers),
            ..Judgement::rejected(message)
        }
    }

    fn read(&self, answer: &Answer) -> Option<Vec<Value>> {
        let mut values = read_values(&String::from_utf8_lossy(&answer.to_bytes())).ok()?;
        if let [Value::Integer(length), Value::List(items)] = &mut values[..]
            && self.is_counted
        {
            items.truncate(usize::try_from(*length).unwrap_or(0));
        }
        Some(values)
    }

    /// The indices of the first difference, and what it is.
    fn fault(&self, wanted: &Value, given: &Value) -> Option<(String, String)> {
        let fault = match (wanted, given) {
            (Value::List(wanted), Value::List(given)) => {
                let within = wanted.iter().zip(given).enumerate().find_map(|(index, (wanted, given))| {
                    self.fault(wanted, given).map(|(place, fault)| (format!("[{index}]{place}"), fault))
                });
                if wanted.len() == given.len() {
                    return within;
                }
                format!("expected {} but got {}", count(wanted.len() as u64, "item"), given.len())
            }
            (Value::Object(wanted), Value::Object(given))
                if wanted.iter().map(|(key, _)| key).eq(given.iter().map(|(key, _)| key)) =>
            {
                return wanted.iter().zip(given).find_map(|((key, wanted), (_, given))| {
                    self.fault(wanted, given)
                        .map(|(place, fault)| (format!("[{}]{place}", excerpt(key.to_string())), fault))
                });
            }
            _ if wanted == given || self.are_near(wanted, given) => return None,
            _ => format!("expected {} but got {}", excerpt(wanted.to_string()), excerpt(given.to_string())),
        };
        Some((String::new(), fault))
    }

    fn are_near(&self, wanted: &Value, given: &Value) -> bool {
        let Some((expected, got)) = wanted.real().zip(given.real()) else { return false };
        if wanted.is_whole() && got.fract() == 0.0 {
            // An integer that went through a float must still be that integer, to its last digit.
            return !given.is_whole() && format!("{:.0}", got + 0.0) == wanted.to_string();
        }
        expected.is_finite() && (expected - got).abs() <= self.absolute.max(self.relative * expected.abs())
    }
}

/// With its lists in order, down to this depth.
fn sorted(value: &Value, depth: usize) -> Value {
    let (Value::List(items), Some(depth)) = (value, depth.checked_sub(1)) else { return value.clone() };
    let mut items = Vec::from_iter(items.iter().map(|item| sorted(item, depth)));
    if items.iter().all(|item| item.real().is_some()) {
        items.sort_by(|one, other| {
            one.real().unwrap_or(0.0).total_cmp(&other.real().unwrap_or(0.0)).then_with(|| one.cmp(other))
        });
    } else {
        items.sort();
    }
    Value::List(items)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn judged(answers: Answers, expected: &str, output: &str) -> String {
        let judgement = answers.judge(&expected.to_owned().into(), &output.to_owned().into());
        format!("{}{} {}", judgement.verdict, if judgement.assumption.is_some() { "?" } else { "" }, judgement.message)
            .trim()
            .to_owned()
    }

    #[test]
    fn order_counts_unless_something_frees_it() {
        let in_order = |order| Answers { order, ..Answers::default() };
        assert_eq!(judged(in_order(Order::Fixed), "[[1, 2], [3]]", "[[1,2],[3]]"), "AC");
        assert_eq!(judged(in_order(Order::Fixed), "[1,2]", "[2,1]"), "WA at [0]: expected 1 but got 2");
        assert_eq!(judged(in_order(Order::Unknown), "[1,2]", "[2,1]"), "WA? at [0]: expected 1 but got 2");
        assert_eq!(judged(in_order(Order::Outer), "[[1,2],[3]]", "[[3],[1,2]]"), "AC");
        assert!(judged(in_order(Order::Outer), "[[1,2],[3]]", "[[3],[2,1]]").starts_with("WA? "));
        assert_eq!(judged(in_order(Order::Any), "[[1,2],[3]]", "[[3],[2,1]]"), "AC");
        assert_eq!(judged(in_order(Order::Any), "[1,1,2]", "[1,2]"), "WA expected 3 items but got 2");
    }

    #[test]
    fn the_results_of_calls_keep_their_places() {
        let answers = Answers { order: Order::Any, is_of_calls: true, ..Answers::default() };
        assert_eq!(judged(answers, "[null,[1,2],3]", "[null,[2,1],3]"), "AC");
        assert!(judged(answers, "[null,1,2]", "[null,2,1]").starts_with("WA at [1]"));
    }

    #[test]
    fn only_real_numbers_have_a_tolerance() {
        let answers = Answers::new(None, true);
        assert_eq!(judged(answers, "[2.00000,0.33333]", "[2,0.333333333]"), "AC");
        for (expected, output) in [
            ("0.5", "0.5001"),
            ("1000000", "1000001"),
            ("1000000", "1000001.0"),
            ("999999998000000001", "9.99999998e17"),
            ("99999999999999999999", "99999999999999999998"),
            ("1", "true"),
        ] {
            assert!(judged(answers, expected, output).starts_with("WA "), "{output}");
        }
    }

    #[test]
    fn a_tolerance_is_of_the_stated_kind_and_reaches_into_objects() {
        let stated = |comparison: &str| Answers::new(Some(comparison.parse().unwrap()), true);
        assert!(judged(stated("float-abs:1e-3"), "1000000.5", "1000900.5").starts_with("WA "));
        assert_eq!(judged(stated("float-rel:1e-3"), "1000000.5", "1000900.5"), "AC");
        assert_eq!(judged(Answers::new(None, true), r#"{"a":0.3}"#, r#"{"a":0.30000000000000004}"#), "AC");
        assert!(judged(Answers::new(None, true), r#"{"a":0.3}"#, r#"{"b":0.3}"#).starts_with("WA "));
    }

    #[test]
    fn items_past_a_count_do_not_matter() {
        let answers = Answers { is_counted: true, ..Answers::default() };
        assert_eq!(judged(answers, "2\n[1,2,null]", "2\n[1,2,2]"), "AC");
        assert_eq!(judged(answers, "2\n[1,2,null]", "2\n[1,1,2]"), "WA at [1][1]: expected 2 but got 1");
    }
}
