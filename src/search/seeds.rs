//! The cases that a search starts from: saved counterexamples, the user's own, the samples and a strong suite.

use std::path::Path;

use rustc_hash::{FxHashMap, FxHashSet};

use super::candidate::{Candidate, Expected, Proposal, Runs};
use super::context::Context;
use super::tuning::REFERENCE_LIMIT;
use super::{Note, Options, Origin};
use crate::corpus::{Entry, Item};
use crate::error::Kind;
use crate::judge::{Effort, Evaluator, LeftOut, Stored};
use crate::problem::{Content, Problem, Source, Test};
use crate::puzzle::Case;
use crate::{Answer, Result, Verdict, interrupt, pipeline};

/// How much of a problem's own tests is tried before the search, smallest first.
const OWN_TEST_BYTES: u64 = 32 << 20;

pub(super) struct Seeds(pub Vec<Candidate>);

impl Seeds {
    /// Fails if the reference contradicts a stored answer.
    pub fn gather(
        evaluator: &Evaluator<'_>,
        options: &Options,
        notes: &mut Vec<Note>,
        left_out: &LeftOut,
    ) -> Result<Self> {
        let problem = evaluator.problem;
        let mut samples = Vec::new();
        for loaded in pipeline::map(&problem.material.samples, |entry| Ok(problem.load(entry)))? {
            match loaded {
                Ok(sample) => samples.push(sample),
                Err(error) if error.kind() == Kind::InvalidCase => notes.push(Note::InvalidSample(error)),
                Err(error) => return Err(error),
            }
        }
        let own_tests =
            if options.corpus.is_empty() { own_tests(problem, &samples, notes, left_out)? } else { Vec::new() };
        let corpus = if options.corpus.is_empty() { &own_tests } else { &options.corpus };
        if options.seeks(Verdict::Wa) {
            evaluator.refuse_disputes(&samples, Stored::Samples)?;
            evaluator.refuse_disputes(corpus, Stored::Tests)?;
        }

        let saved = pipeline::map(&options.saved, |entry| Ok(earlier_counterexample(evaluator, entry)))?;
        interrupt::check()?;
        for (entry, _) in options.saved.iter().zip(&saved).filter(|(_, case)| case.is_none()) {
            left_out
                .add("they were saved earlier, and are not known to be valid cases of this problem", entry.location());
        }
        let stored =
            |item: &Item| (item.case.clone(), item.answer.clone().map_or(Expected::Required, Expected::Stored));
        let suite = problem.mistakes().into_iter().flat_map(|catalogue| catalogue.suite());
        let mut groups: [(Origin, Vec<(Case, Expected)>); 4] = [
            (Origin::Saved, saved.into_iter().flatten().collect()),
            (Origin::Corpus, corpus.iter().map(stored).collect()),
            (Origin::Sample, samples.iter().map(stored).collect()),
            (Origin::Suite, suite.map(|case| (case.clone(), Expected::Required)).collect()),
        ];
        if problem.inputs.rules_source() == Source::Assumed {
            // A saved case may be a guessed one, and must not hide a failure on the user's own.
            groups[..3].rotate_left(1);
        }
        // Only the first of equal inputs runs, and it must not lose the answer that a later one has.
        let answers: FxHashMap<&[u8], &Answer> =
            samples.iter().chain(corpus).filter_map(|item| Some((item.case.bytes(), item.answer.as_ref()?))).collect();
        let answers = &answers;
        let candidates = groups.into_iter().flat_map(|(origin, cases)| {
            cases.into_iter().map(move |(case, expected)| {
                let expected = match (expected, answers.get(case.bytes())) {
                    (Expected::Required | Expected::Within(_), Some(&answer)) => Expected::Stored(answer.clone()),
                    (expected, _) => expected,
                };
                let runs = Runs { expected, plain: true, ..Runs::default() };
                Candidate { input: Proposal::Valid(case), origin, runs, tag: 0 }
            })
        });
        Ok(Self(candidates.collect()))
    }
}

/// A format that was narrowed to keep cases small must not hide a wrong answer to a sample.
pub(super) fn fails_an_invalid_sample(context: &Context<'_>) -> Result<bool> {
    let Context { problem, evaluator, solution, .. } = context;
    for entry in problem.material.samples.iter().filter(|entry| problem.load(entry).is_err()) {
        let case = Case::from_text(entry.text().replace("\r\n", "\n"));
        let Ok(Some(answer)) = problem.stored_answer(entry, &case) else { continue };
        // The problem's own programs may well fail on it, which says nothing of the solution.
        let outcome = evaluator.judge(solution, &case, Some(&answer), Effort::FULL);
        let is_wrong = outcome.is_ok_and(|outcome| outcome.verdict == Verdict::Wa && outcome.assumption.is_none());
        if is_wrong && matches!(evaluator.dispute(&case, &answer, Some(REFERENCE_LIMIT)), Ok(None)) {
            return Ok(true);
        }
    }
    interrupt::check().map(|()| false)
}

/// The saved case, unless it seems to be another problem's: invalid here, or with another answer.
fn earlier_counterexample(evaluator: &Evaluator<'_>, entry: &Entry) -> Option<(Case, Expected)> {
    let problem = evaluator.problem;
    let Item { case, answer, .. } = problem.load(entry).ok()?;
    if problem.inputs.capped_format().is_some_and(|capped| capped.parse(&case.text()).is_err()) {
        return None;
    }
    match answer.filter(|_| evaluator.reference.is_some()) {
        Some(answer) => {
            evaluator.dispute(&case, &answer, None).ok()?.is_none().then_some((case, Expected::Stored(answer)))
        }
        None => (problem.inputs.rules_source() != Source::Assumed).then_some((case, Expected::Within(REFERENCE_LIMIT))),
    }
}

/// The stored tests of a problem that are not among its samples.
fn own_tests(problem: &Problem<'_>, samples: &[Item], notes: &mut Vec<Note>, left_out: &LeftOut) -> Result<Vec<Item>> {
    let sample_files = FxHashSet::from_iter(problem.material.samples.iter().map(|sample| Path::new(sample.file())));
    let is_new = |test: &&Test| !matches!(&test.input, Content::File(path) if sample_files.contains(&**path));
    let tests = problem.material.tests.iter().filter(is_new).filter(|_| problem.inputs.caps().is_empty());
    let mut sized: Vec<(u64, &Test)> = tests.filter_map(|test| Some((test.stored_size()?, test))).collect();
    sized.sort_by_key(|&(size, _)| size);
    let mut total = 0;
    sized.retain(|&(size, test)| {
        total += size;
        if total > OWN_TEST_BYTES {
            left_out.add(
                "a search tries only the smallest 32 MiB of the stored tests; `test` and `run` take all",
                &test.name,
            );
        }
        total <= OWN_TEST_BYTES
    });
    let mut items = Vec::new();
    for loaded in pipeline::map(sized, |(_, test)| Ok(problem.load(&test.entry()?)))? {
        match loaded {
            Ok(item) if samples.iter().any(|sample| sample.case == item.case && sample.answer == item.answer) => {}
            Ok(item) => items.push(item),
            Err(error) if error.kind() == Kind::InvalidCase => notes.push(Note::InvalidTest(error)),
            Err(error) => return Err(error),
        }
    }
    Ok(items)
}
