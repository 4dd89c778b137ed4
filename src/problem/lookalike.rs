//! Where no comparison is stated: tells a wrong output from one that a judge may well accept.

use super::{Comparison, Problem, Source};
use crate::Answer;
use crate::puzzle::{Assumption, Judgement, first_difference};
use crate::text::{excerpt, words};

/// The loosest tolerance that statements commonly allow. Reals that differ by more are wrong by any of them.
const LOOSEST_TOLERANCE: f64 = 1e-4;

/// Longer outputs are not searched for a rearrangement, which takes thirty times their size in memory.
const MOST_BYTES: usize = 4 << 20;

impl Comparison {
    /// Judges where the statement allows many answers. Only whether there is one at all can be compared.
    pub(super) fn judge_one_of_many(&self, refusals: &[&str], expected: &Answer, output: &Answer) -> Judgement {
        let refused = |answer: &Answer| {
            let is_refusal =
                |line: &&[u8]| refusals.iter().any(|word| line.trim_ascii().eq_ignore_ascii_case(word.as_bytes()));
            answer.to_bytes().split(|&byte| byte == b'\n').filter(is_refusal).count()
        };
        let judgement = Judgement::of_fault(self.find_fault(expected, output));
        let is_silent = output.to_bytes().trim_ascii().is_empty();
        if judgement.is_accepted() || is_silent || refused(expected) != refused(output) {
            return judgement;
        }
        Judgement { assumption: Some(Assumption::ManyAnswers), ..judgement }
    }

    /// Judges by what a statement says. Its tolerance is for real numbers, and not for a count or an index beside them.
    pub(super) fn judge_as_read(&self, expected: &Answer, output: &Answer) -> Judgement {
        let (wanted, given) = (expected.to_bytes(), output.to_bytes());
        let is_other_integer = |want: &[u8], got: &[u8]| {
            let integers = whole_digits(want).zip(whole_digits(got));
            !has_decimals(want) && !has_decimals(got) && integers.is_some_and(|(want, got)| want != got)
        };
        let Some(fault) = self.find_fault(expected, output) else {
            return Judgement::of_fault(
                first_pair(&wanted, &given, is_other_integer).filter(|_| has_decimals(&wanted)),
            );
        };
        // What the statement leaves unsaid is as open as with no statement.
        let is_spelling = |want: &[u8], got: &[u8]| {
            self.are_alike(want, got)
                || want.eq_ignore_ascii_case(got)
                || (!self.has_tolerance() && are_spellings(want, got))
        };
        Judgement {
            assumption: all_pairs(&wanted, &given, is_spelling).then_some(Assumption::Spelling),
            ..Judgement::rejected(fault)
        }
    }

    /// Judges by a comparison that nobody stated. A difference that another usual one allows is only assumed to count.
    pub(super) fn judge_as_assumed(&self, input: &[u8], expected: &Answer, output: &Answer) -> Judgement {
        let (wanted, given) = (expected.to_bytes(), output.to_bytes());
        let tolerated = |want: &[u8], got: &[u8]| {
            let are_other_whole_numbers = are_whole(want, got) && number(want) != number(got);
            want == got
                || (has_decimals(want)
                    && !are_other_whole_numbers
                    && !is_truncated(want, got)
                    && self.are_alike(want, got))
        };
        if all_pairs(&wanted, &given, tolerated) {
            let shifted = first_shifted_line(&wanted, &given);
            return Judgement {
                assumption: shifted.is_some().then_some(Assumption::Spelling),
                ..Judgement::of_fault(shifted)
            };
        }
        let are_short = wanted.len().max(given.len()) <= MOST_BYTES;
        let is_reordered = are_short && is_rearrangement(&wanted, &given);
        let is_badly_sorted = is_reordered && is_sorted_input(input, &wanted);
        let assumption = if all_pairs(&wanted, &given, are_spellings) {
            Some(Assumption::Spelling)
        } else if (is_reordered && !is_badly_sorted) || (are_short && has_other_witness(&wanted, &given)) {
            Some(Assumption::ManyAnswers)
        } else {
            None
        };
        // Where a spelling comes before a wrong token, only that token explains the verdict.
        let is_wrong = |want: &[u8], got: &[u8]| want != got && !are_spellings(want, got);
        let is_spelling_first = words(&wanted)
            .zip(words(&given))
            .find(|(want, got)| want != got)
            .is_some_and(|(want, got)| !is_wrong(want, got));
        let mut fault = is_spelling_first
            .then(|| first_pair(&wanted, &given, is_wrong))
            .flatten()
            .or_else(|| self.find_fault(expected, output))
            .or_else(|| first_difference(expected, output));
        if is_badly_sorted && let Some(fault) = &mut fault {
            fault.push_str("; only the order differs, so a checker is needed if any order is right");
        }
        Judgement { assumption, ..Judgement::of_fault(fault) }
    }
}

impl Problem<'_> {
    /// Whether only samples describe the problem, and both are lists of one size, as two right constructions would be.
    pub fn may_be_another_list(&self, expected: &Answer, output: &Answer) -> bool {
        let inputs = &self.inputs;
        let has_only_samples =
            inputs.rules_source() == Source::Assumed && inputs.generator.is_none() && inputs.statement.is_none();
        let is_assumed = self.judging.checker.is_assumed();
        let (wanted, given) = (expected.to_bytes(), output.to_bytes());
        let are_short = wanted.len().max(given.len()) <= MOST_BYTES;
        let listed = |text: &[u8]| lines(text).iter().filter(|line| !is_claim(line)).map(Vec::len).sum::<usize>();
        has_only_samples && is_assumed && are_short && listed(&wanted) > 2 && listed(&wanted) == listed(&given)
    }
}

/// Whether both have the same number of tokens, and each pair is `alike`.
fn all_pairs(wanted: &[u8], given: &[u8], alike: impl Fn(&[u8], &[u8]) -> bool) -> bool {
    let mut given = words(given);
    words(wanted).all(|want| given.next().is_some_and(|got| alike(want, got))) && given.next().is_none()
}

/// Describes the first two tokens that `differ`.
fn first_pair(wanted: &[u8], given: &[u8], differ: impl Fn(&[u8], &[u8]) -> bool) -> Option<String> {
    let (at, (want, got)) = (1..).zip(words(wanted).zip(words(given))).find(|(_, (want, got))| differ(want, got))?;
    Some(format!("token {at}: expected \"{}\" but got \"{}\"", excerpt(want), excerpt(got)))
}

/// Where the answer is a picture of symbols and blanks, describes the first line that has its blanks elsewhere.
fn first_shifted_line(wanted: &[u8], given: &[u8]) -> Option<String> {
    let is_picture = wanted.iter().all(|byte| byte.is_ascii() && !byte.is_ascii_alphanumeric());
    if !is_picture {
        return None;
    }
    let [wanted, given] = [wanted, given]
        .map(|text| text.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii_end).filter(|line| !line.is_empty()));
    let (at, (want, got)) = (1..).zip(wanted.zip(given)).find(|(_, (want, got))| want != got)?;
    Some(format!("line {at}: expected \"{}\" but got \"{}\"", excerpt(want), excerpt(got)))
}

/// Whether a whole number stands for one with a real fraction, which a relative tolerance hides in a large one.
fn is_truncated(want: &[u8], got: &[u8]) -> bool {
    number(want)
        .zip(number(got))
        .is_some_and(|(want, got)| got.fract() == 0.0 && (want - got).abs() > LOOSEST_TOLERANCE)
}

fn number(token: &[u8]) -> Option<f64> {
    str::from_utf8(token).ok()?.parse().ok().filter(|value: &f64| value.is_finite())
}

fn has_decimals(token: &[u8]) -> bool {
    token.contains(&b'.')
}

fn are_whole(want: &[u8], got: &[u8]) -> bool {
    [want, got].into_iter().all(|token| number(token).is_some_and(|value| value.fract() == 0.0))
}

/// The sign and significant digits of a whole number that is written in full, as `-007` or `12.00` is.
fn whole_digits(token: &[u8]) -> Option<(bool, &str)> {
    let text = str::from_utf8(token).ok()?;
    let (whole, decimals) = text.split_once('.').unwrap_or((text, ""));
    let digits = whole.strip_prefix(['-', '+']).unwrap_or(whole);
    let is_whole = !digits.is_empty() && digits.bytes().all(|digit| digit.is_ascii_digit());
    let significant = digits.trim_start_matches('0');
    (is_whole && decimals.bytes().all(|digit| digit == b'0'))
        .then_some((whole.starts_with('-') && !significant.is_empty(), significant))
}

/// Half a unit of the last decimal, which is what rounding to these digits may have lost.
fn rounding_error(token: &[u8]) -> f64 {
    let decimals = token.split(|&byte| byte == b'.').nth(1).unwrap_or_default();
    let is_plain = !decimals.is_empty() && decimals.iter().all(u8::is_ascii_digit);
    if is_plain { 0.5 * 0.1_f64.powi(decimals.len().min(99) as i32) } else { 0.0 }
}

/// Whether two tokens differ only in letter case, or in how one number is written.
fn are_spellings(want: &[u8], got: &[u8]) -> bool {
    let has_decimal_comma = || {
        let is_alike = |(want, got): (&u8, &u8)| want == got || (*want, *got) == (b',', b'.');
        want.len() == got.len() && want.iter().zip(got).all(is_alike) && number(got).is_some()
    };
    if want.eq_ignore_ascii_case(got) || has_decimal_comma() {
        return true;
    }
    let are_both_reals = has_decimals(want) && has_decimals(got);
    if let Some((want, got)) = whole_digits(want).zip(whole_digits(got))
        && !are_both_reals
    {
        return want == got;
    }
    number(want).zip(number(got)).is_some_and(|(expected, given)| {
        let difference = (expected - given).abs();
        difference <= LOOSEST_TOLERANCE * expected.abs().max(1.0)
            || difference < rounding_error(want).max(rounding_error(got))
    })
}

/// What an output lists: its tokens, or the letters of its one long word.
fn items(text: &[u8]) -> Vec<&[u8]> {
    match Vec::from_iter(words(text))[..] {
        [word] if word.len() > 2 && number(word).is_none() => word.chunks(1).collect(),
        ref tokens => tokens.to_vec(),
    }
}

fn have_same_items<'a>(mut one: Vec<&'a [u8]>, mut other: Vec<&'a [u8]>) -> bool {
    one.len() == other.len() && {
        one.sort_unstable();
        other.sort_unstable();
        one == other
    }
}

fn is_rearrangement(wanted: &[u8], given: &[u8]) -> bool {
    have_same_items(items(wanted), items(given))
}

/// Whether the answer is the list that the input ends with, sorted. The order is then the whole task.
fn is_sorted_input(input: &[u8], wanted: &[u8]) -> bool {
    let answer = items(wanted);
    let is_in_order = |one: &&[u8], next: &&[u8]| number(one).zip(number(next)).map_or(one <= next, |(a, b)| a <= b);
    if answer.len() <= 2 || !answer.is_sorted_by(is_in_order) {
        return false;
    }
    let (input_length, list_length) = (words(input).count(), words(wanted).count());
    // More than a count or two before the list would make it the end of something else, such as a graph's edges.
    let Some(header @ 0..=2) = input_length.checked_sub(list_length) else { return false };
    have_same_items(
        answer,
        words(input).skip(header).flat_map(|token| if list_length == 1 { items(token) } else { vec![token] }).collect(),
    )
}

/// The tokens of each line that has any.
fn lines(text: &[u8]) -> Vec<Vec<&[u8]>> {
    let lines = text.split(|&byte| byte == b'\n').map(|line| Vec::from_iter(words(line)));
    lines.filter(|tokens| !tokens.is_empty()).collect()
}

/// A word such as `YES` or `Impossible` on a line of its own.
fn is_verdict(line: &[&[u8]]) -> bool {
    matches!(line, [word] if number(word).is_none() && (word.len() <= 3 || word.to_ascii_lowercase().ends_with(b"possible")))
}

/// A verdict, or a number such as a best value.
fn is_claim(line: &[&[u8]]) -> bool {
    is_verdict(line) || matches!(line, [word] if number(word).is_some())
}

/// Whether both open with a claim, make the same claims, and differ only in the longer lines that back them up. Below a
/// verdict those lines may be of any number and length.
fn has_other_witness(wanted: &[u8], given: &[u8]) -> bool {
    let (wanted, given) = (lines(wanted), lines(given));
    let has_witness = |lines: &[Vec<&[u8]>]| lines.iter().any(|line| !is_claim(line));
    if !has_witness(&wanted) || !has_witness(&given) || !is_claim(&wanted[0]) {
        return false;
    }
    let verdicts = |lines: &[Vec<&[u8]>]| {
        Vec::from_iter(lines.iter().filter(|line| is_verdict(line)).map(|line| line[0].to_ascii_lowercase()))
    };
    if is_verdict(&wanted[0]) && is_verdict(&given[0]) {
        return verdicts(&wanted) == verdicts(&given);
    }
    let is_alike =
        |(want, got): (&Vec<&[u8]>, &Vec<&[u8]>)| want == got || (!is_claim(want) && want.len() == got.len());
    wanted.len() == given.len() && wanted.iter().zip(&given).all(is_alike)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Verdict;

    fn judged(comparison: &str, expected: &str, output: &str) -> (Verdict, Option<Assumption>) {
        let comparison: Comparison = comparison.parse().unwrap();
        let judgement =
            comparison.judge_as_assumed(b"3\n3 1 2\n", &expected.to_owned().into(), &output.to_owned().into());
        (judgement.verdict, judgement.assumption)
    }

    #[test]
    fn a_wrong_token_is_named_before_a_spelling() {
        let judgement = "tokens".parse::<Comparison>().unwrap().judge_as_assumed(
            b"",
            &"NO NO".to_owned().into(),
            &"No Yes".to_owned().into(),
        );
        assert_eq!(judgement.message, "token 2: expected \"NO\" but got \"Yes\"");
    }

    #[test]
    fn only_differences_that_no_usual_comparison_allows_are_certain() {
        let spellings = [
            ("YES", "Yes"),
            ("1.5", "1.5000000000"),
            ("3", "3.00"),
            ("0", "-0"),
            ("1000000", "1e+06"),
            ("0.33", "0.333333"),
            ("3", "2.9999999999"),
            ("  *\n **\n***", "*\n**\n***"),
        ];
        for (expected, output) in spellings {
            assert_eq!(judged("tokens", expected, output), (Verdict::Wa, Some(Assumption::Spelling)), "{output}");
        }
        for (expected, output) in [
            ("4 2 5 3 1", "2 4 1 3 5"),
            ("YES\n1 2", "YES\n3 7"),
            ("abab", "baba"),
            ("1 2 3 6", "1 6 2 3"),
            ("aab", "aba"),
            ("No\nYes\n3\n3 4 5", "NO\nYES\n2\n3 4"),
        ] {
            assert_eq!(judged("tokens", expected, output), (Verdict::Wa, Some(Assumption::ManyAnswers)), "{output}");
        }
        let wrong = [
            ("3000000", "3000001"),
            ("3000000", "3000001.0"),
            ("99999999999999999999", "99999999999999999998"),
            ("2.5", "2"),
            ("0.5", "0.6"),
            ("YES", "NO"),
            ("1 2 3", "1 3 2"),
            ("3\n5\n7", "3\n5\n8"),
            ("2\n1 2", "3\n1 2"),
            ("Yes\n4", "Yes\n5"),
            ("Yes\n1 2\nNo", "Yes\n1 2\nYes\n4 3"),
            ("12", "21"),
            ("1", ""),
        ];
        for (expected, output) in wrong {
            assert_eq!(judged("tokens", expected, output), (Verdict::Wa, None), "{output}");
        }
    }

    #[test]
    fn only_a_task_of_sorting_makes_the_order_certain() {
        let assumption = |input: &str, expected: &str, output: &str| {
            let (expected, output) = (expected.to_owned().into(), output.to_owned().into());
            Comparison::TOKENS.judge_as_assumed(input.as_bytes(), &expected, &output).assumption
        };
        assert_eq!(assumption("3\n10 2 3\n", "2 3 10", "10 2 3"), None);
        assert_eq!(assumption("3\nbca\n", "abc", "acb"), None);
        assert_eq!(assumption("3\n", "1 2 3", "3 2 1"), Some(Assumption::ManyAnswers));
        assert_eq!(assumption("3 2\n3 3\n1 2\n1 3\n", "1 2 3", "1 3 2"), Some(Assumption::ManyAnswers));
    }

    #[test]
    fn a_statements_tolerance_leaves_out_an_integer_beside_a_real_number() {
        let comparison: Comparison = "float:1e-6".parse().unwrap();
        let verdict = |expected: &str, output: &str| {
            comparison.judge_as_read(&expected.to_owned().into(), &output.to_owned().into()).verdict
        };
        assert_eq!(verdict("3000000 0.5", "3000001 0.5"), Verdict::Wa);
        assert_eq!(verdict("3000000 0.5", "3000000.4 0.5000001"), Verdict::Ac);
        assert_eq!(verdict("3000000", "3000001"), Verdict::Ac);
    }

    #[test]
    fn an_assumed_tolerance_never_applies_to_whole_numbers() {
        assert_eq!(judged("float:1e-6", "0.333333 3000000", "0.3333334 3000000"), (Verdict::Ac, None));
        assert_eq!(judged("float:1e-6", "0.333333 3000000", "0.333333 3000001"), (Verdict::Wa, None));
        assert_eq!(judged("float:1e-6", "3000000.000000", "3000001.000000").0, Verdict::Wa);
        assert_eq!(judged("float:1e-6", "3.000000", "3"), (Verdict::Ac, None));
        assert_eq!(judged("float:1e-6", "1666666.666667", "1666666").0, Verdict::Wa);
    }
}
