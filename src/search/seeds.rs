//! The cases that a search starts from: saved counterexamples, the user's own, the samples and a strong suite.

use super::strategy::{Candidate, Expected, Proposal, Runs};
use super::{Note, Options, Origin};
use crate::corpus::{Entry, Item};
use crate::error::Kind;
use crate::judge::Evaluator;
use crate::problem::Validity;
use crate::puzzle::Case;
use crate::{Result, interrupt, pipeline};

pub(super) struct Seeds(pub Vec<Candidate>);

impl Seeds {
    /// Fails if the reference contradicts a stored answer.
    pub fn gather(evaluator: &Evaluator<'_>, options: &Options, notes: &mut Vec<Note>) -> Result<Self> {
        let problem = evaluator.problem;
        let mut samples = Vec::new();
        for loaded in pipeline::map(&problem.samples, |entry| Ok(problem.load(entry)))? {
            match loaded {
                Ok(sample) => samples.push(sample),
                Err(error) if error.kind() == Kind::InvalidCase => notes.push(Note::InvalidSample(error)),
                Err(error) => return Err(error),
            }
        }
        evaluator.refuse_disputes(&samples, "sample")?;
        evaluator.refuse_disputes(&options.corpus, "case")?;

        let saved = pipeline::map(&options.saved, |entry| Ok(earlier_counterexample(evaluator, entry)))?;
        interrupt::check()?;
        let stored =
            |item: &Item| (item.case.clone(), item.answer.clone().map_or(Expected::Required, Expected::Stored));
        let suite = problem.mistakes.iter().flat_map(|catalogue| catalogue.suite());
        let groups: [(Origin, Vec<(Case, Expected)>); 4] = [
            (Origin::Saved, saved.into_iter().flatten().collect()),
            (Origin::Corpus, options.corpus.iter().map(stored).collect()),
            (Origin::Sample, samples.iter().map(stored).collect()),
            (Origin::Suite, suite.map(|case| (case.clone(), Expected::Required)).collect()),
        ];
        let candidates = groups.into_iter().flat_map(|(origin, cases)| {
            cases.into_iter().map(move |(case, expected)| {
                let runs = Runs { expected, plain: true, ..Runs::default() };
                Candidate { input: Proposal::Valid(case), origin, runs, tag: 0 }
            })
        });
        Ok(Self(candidates.collect()))
    }
}

/// The saved case, unless it seems to be another problem's: invalid here, or with another answer.
fn earlier_counterexample(evaluator: &Evaluator<'_>, entry: &Entry) -> Option<(Case, Expected)> {
    let problem = evaluator.problem;
    let Item { case, answer, .. } = problem.load(entry).ok()?;
    if problem.capped.as_ref().is_some_and(|capped| capped.parse(&case.text()).is_err()) {
        return None;
    }
    match answer.filter(|_| evaluator.reference.is_some()) {
        Some(answer) => {
            evaluator.dispute(&case, &answer, None).ok()?.is_none().then_some((case, Expected::Stored(answer)))
        }
        None => (problem.validity() == Validity::Checked).then_some((case, Expected::Within(super::trial::PATIENCE))),
    }
}
