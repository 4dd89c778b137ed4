//! Takes one submission through its problem's tests.

use std::collections::BTreeMap;
use std::time::Duration;

use super::open::{Loaded, OpenProblem, Test};
use crate::batch::rows::RowFormat;
use crate::corpus::{Item, omitted};
use crate::exec::Rigor;
use crate::judge::{Effort, Evaluator, Outcome, Solution};
use crate::puzzle::{Assumption, Case, Credit};
use crate::report::plan::Rows;
use crate::report::row::{KEPT_BYTES, cut};
use crate::report::submissions::{Standing, SubmissionRow};
use crate::text::cell;
use crate::{Answer, Result, Verdict};

/// The row of a test that passed holds no longer input or output, or each would be stored once for each submission.
const PASSED_CELL_BYTES: usize = 200;
/// After a failure that may be another right answer, so many tests more are run in search of a certain one.
const TESTS_AFTER_A_DOUBT: u32 = 10;
const EFFORT: Effort = Effort { rigor: Rigor::Bulk, ..Effort::FULL };

/// How far to go, and what to keep.
#[derive(Clone, Copy)]
pub(super) struct Extent {
    pub all_tests: bool,
    pub rows: Rows,
}

pub(super) fn run_test(loaded: &Loaded, solution: &Solution<'_>, test: &Test) -> Result<Outcome> {
    run_test_within(loaded, solution, test, None)
}

/// `time` stops the program sooner than its limit does.
pub(super) fn run_test_within(
    loaded: &Loaded,
    solution: &Solution<'_>,
    test: &Test,
    time: Option<Duration>,
) -> Result<Outcome> {
    let evaluator = Evaluator { problem: &loaded.problem, reference: None, deputy: None };
    let mut outcome =
        evaluator.judge(solution, &test.item.case, test.item.answer.as_ref(), Effort { time, ..EFFORT })?;
    if let Some(harness) = &loaded.harness {
        harness.interpret(&mut outcome);
    }
    outcome.complete(&loaded.problem, &test.item.label, test.validity);
    // Another right answer cannot explain a crash or a passed limit.
    let applies = |assumed: &Assumption| match assumed {
        Assumption::ManyAnswers => outcome.verdict == Verdict::Wa,
        Assumption::DisputedAnswer => matches!(outcome.verdict, Verdict::Ac | Verdict::Wa),
        _ => outcome.verdict.is_failure() && outcome.verdict != Verdict::Ce,
    };
    outcome.assumption = outcome.assumption.or(test.assumed.filter(applies));
    Ok(outcome)
}

/// Its `detail`, with the escapes that it quotes read back, since the row spells them out again.
pub(super) fn detail(outcome: &Outcome) -> String {
    cut(&cell::decode_text(outcome.detail().trim_end()), KEPT_BYTES)
}

/// Fills in the verdict and the figures of `row`, and adds a row to `cases` for each test that ran.
pub(super) fn judge(
    open: &OpenProblem,
    solution: &Solution<'_>,
    extent: Extent,
    row: &mut SubmissionRow,
    cases: &mut Vec<u8>,
) -> Result<()> {
    let problem = &open.loaded.problem;
    let format = RowFormat::new(problem, None, [row.submission.as_str()].into_iter());
    let mut verdict = Verdict::Ac;
    let mut doubt = None;
    let mut tests_in_doubt = 0;
    let mut passed = 0;
    let mut shares = 0.0;
    let mut results = BTreeMap::new();
    let goes_on = extent.all_tests || problem.judging.scoring.is_some() || open.gives_credit;
    row.tests = Some(open.tests().len() as u64);
    for test in open.tests() {
        let test = test?;
        let label = &test.item.label;
        let outcome =
            run_test(&open.loaded, solution, &test).map_err(|error| error.within(format_args!("test {label}")))?;
        if outcome.verdict == Verdict::Ref {
            crate::error::fail!("test {label}: the checker needs an answer, and there is no reference to give one");
        }
        if outcome.credit.is_some() || problem.judging.scoring.is_some() {
            results.insert(label.to_string(), outcome.result());
        }
        row.cpu_ns = row.cpu_ns.max(outcome.cpu_ns);
        row.peak_kib = row.peak_kib.max(outcome.peak_kib);
        shares += match outcome.credit.filter(|_| open.gives_credit) {
            Some(Credit::Share(share)) => share,
            Some(Credit::OutOf { points, full }) => (points / full).min(1.0),
            _ => f64::from(open.gives_credit && outcome.verdict == Verdict::Ac),
        };
        passed += u64::from(outcome.verdict == Verdict::Ac);
        // A certain failure outweighs an earlier one that rests on an assumption.
        if outcome.verdict.is_failure() && (verdict == Verdict::Ac || (doubt.is_some() && outcome.assumption.is_none()))
        {
            verdict = outcome.verdict;
            doubt = outcome.assumption;
            row.detail = detail(&outcome);
            if verdict != Verdict::Ce {
                row.failed_test = label.to_string();
            }
        }
        if verdict == Verdict::Ac && outcome.assumption == Some(Assumption::DisputedAnswer) {
            row.detail = Assumption::DisputedAnswer.mark(&format!("test {label}"));
        }
        push_case(cases, &format, &test.item, outcome, extent.rows);
        tests_in_doubt += u32::from(doubt.is_some());
        let may_be_settled = matches!(doubt, Some(Assumption::Spelling | Assumption::ManyAnswers))
            && tests_in_doubt <= TESTS_AFTER_A_DOUBT;
        if verdict == Verdict::Ce || (verdict != Verdict::Ac && !goes_on && !may_be_settled) {
            break;
        }
    }
    row.standing = Standing::Judged(verdict);
    row.passed = Some(passed);
    let sum = || results.values().map(|result| result.points).sum::<Option<f64>>();
    row.points = match (problem.objective(), problem.total_points(&|test| results.get(test).copied())?) {
        (Some(_), _) => sum(),
        (None, Some(total)) => Some(total.points),
        (None, None) if verdict == Verdict::Ac => Some(1.0),
        (None, None) => Some(shares / open.tests().len() as f64),
    };
    Ok(())
}

fn push_case(out: &mut Vec<u8>, format: &RowFormat, item: &Item, mut outcome: Outcome, rows: Rows) {
    if outcome.verdict.is_failure() && rows != Rows::None {
        format.push_case(out, item, false);
        format.push_outcome(out, 0, &outcome, item.answer.as_ref());
    } else if rows == Rows::All {
        let is_short = |answer: &Answer| answer.to_bytes().len() <= PASSED_CELL_BYTES;
        if item.case.bytes().len() <= PASSED_CELL_BYTES {
            format.push_case(out, item, false);
        } else {
            let case = Case::from_text(omitted(item.case.bytes()));
            format.push_case(out, &Item { label: item.label.clone(), case, answer: None }, false);
        }
        outcome.output = outcome.output.filter(is_short);
        format.push_outcome(out, 0, &outcome, item.answer.as_ref().filter(|answer| is_short(answer)));
    }
}
