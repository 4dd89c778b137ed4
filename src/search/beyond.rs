//! The strategy that looks past a format guessed from samples, which seldom show a statement's limits. A wrong answer
//! out there is most often an overflow, but the input may be invalid, so it leaves the search undecided.

use std::ops::ControlFlow::{Break, Continue};
use std::time::{Duration, Instant};

use super::extremes::magnitude;
use super::gauge::SMALL;
use super::strategy::{Candidate, Context, Expected, Fate, Generation, Origin, Proposal, Runs, Strategy};
use super::trial::{REFERENCE_LIMIT, nominal_cost};
use super::{Searched, StopReason};
use crate::format::mutate::Spread;
use crate::format::{Format, Input, Recipe};
use crate::infer::guess::Stretch;
use crate::judge::Effort;
use crate::problem::Source;
use crate::puzzle::Case;
use crate::{Answer, Attempt, Result, Rng, Verdict, pipeline};

/// How many cases within the guess come first.
const CASES_BEFORE: u64 = 300;
const SHRINK_TIME: Duration = Duration::from_secs(3);
/// What is stretched, and the size of its cases. After a case that takes too long, that stretch gets no more.
const STAGES: [(Stretch, u64); 7] = [
    (Stretch::Values, 3),
    (Stretch::Values, 12),
    (Stretch::Values, 100),
    (Stretch::Counts, 3000),
    (Stretch::Both, 3000),
    (Stretch::Counts, 200_000),
    (Stretch::Both, 200_000),
];
const SPREADS: [Spread; 5] = [Spread::Top(3), Spread::Uniform, Spread::Ends, Spread::AnyMagnitude, Spread::Notable];
/// How many shapes a stage with large counts scores, and how many it tries.
const SCORED: usize = 48;
const SHAPES: usize = 4;

/// A wrong answer on an input that the guessed format does not allow.
#[derive(Debug, Clone)]
pub(crate) struct Suspicion {
    pub case: Case,
    pub expected: Answer,
    pub got: Option<Answer>,
}

enum Probed {
    Differs(Suspicion),
    /// They agree, or one of them crashes, as a right program may on an invalid input.
    Harmless,
    TooSlow,
}

pub(super) struct Beyond {
    /// The last comes first.
    stages: Vec<(Stretch, u64)>,
    rng: Rng,
    suspicion: Option<Suspicion>,
}

impl Beyond {
    pub fn new(context: &Context<'_>) -> Option<Self> {
        let problem = context.problem;
        let is_from_samples = problem.inputs.rules_source() != Source::Stated && problem.inputs.generator.is_none();
        (is_from_samples && context.checks_answers()).then(|| Self {
            stages: STAGES.into_iter().rev().collect(),
            rng: Rng::new("beyond", context.options.seed, 0),
            suspicion: None,
        })
    }

    fn inputs(&mut self, context: &Context<'_>, format: &Format, stage: (Stretch, u64)) -> Result<Vec<Input>> {
        let (stretch, size) = stage;
        if stretch == Stretch::Values {
            let sample = |spread| Some(format.sample(size, spread, &context.dictionary, &mut self.rng)?.into_input());
            return Ok(SPREADS.into_iter().filter_map(sample).collect());
        }
        // The plain shape, and then those whose small cases have the largest answers.
        let (mut recipes, mut scored, started) = (format.recipes(&[]), Vec::new(), Instant::now());
        recipes.truncate(SCORED / 2);
        recipes.resize_with(SCORED, || Recipe::random(format, &[], &mut self.rng));
        let score = |recipe| {
            let answer = |input: Input| context.try_reference(&input.into(), REFERENCE_LIMIT / 4);
            let answer = Recipe::expand(recipe, SMALL).map(answer).transpose()?.flatten();
            Ok((answer.as_ref().map(magnitude), recipe))
        };
        pipeline::in_order(&recipes[1..], score, |(magnitude, recipe)| {
            scored.extend(magnitude.map(|magnitude| (magnitude, recipe)));
            Ok(if started.elapsed() > REFERENCE_LIMIT || context.is_late() { Break(()) } else { Continue(()) })
        })?;
        scored.sort_by(|a, b| b.0.total_cmp(&a.0));
        scored.dedup_by_key(|(magnitude, _)| *magnitude);
        let chosen = recipes[..1].iter().chain(scored.into_iter().map(|(_, recipe)| recipe));
        Ok(chosen.take(SHAPES).filter_map(|recipe| recipe.expand(size)).collect())
    }
}

fn probe(context: &Context<'_>, input: &Input, time: Duration) -> Result<Probed> {
    let case = Case::from(input.clone());
    let reason = "the reference or the checker failed on those inputs past the guessed bounds";
    let left_out = |error| context.left_out.add_error(reason, error).map(|()| Probed::Harmless);
    let expected = match context.evaluator.answer_within(&case, time) {
        Ok(Some(expected)) => expected,
        Ok(None) => return Ok(Probed::TooSlow),
        Err(error) => return left_out(error),
    };
    let effort = Effort { time: Some(time), ..Effort::SCREEN };
    let outcome = match context.evaluator.judge(context.solution, &case, Some(&expected), effort) {
        Ok(outcome) => outcome,
        Err(error) => return left_out(error),
    };
    Ok(match outcome.verdict {
        Verdict::Wa if outcome.assumption.is_none() => {
            Probed::Differs(Suspicion { case, expected, got: outcome.output })
        }
        Verdict::Tle | Verdict::Mle => Probed::TooSlow,
        _ => Probed::Harmless,
    })
}

fn shrink(context: &Context<'_>, format: &Format, input: Input, mut smallest: Suspicion) -> Suspicion {
    let deadline = Instant::now() + context.options.shrink_time.unwrap_or(SHRINK_TIME);
    format.shrink(
        input,
        &mut |input| match (Instant::now() < deadline).then(|| probe(context, input, REFERENCE_LIMIT)) {
            Some(Ok(Probed::Differs(smaller))) => {
                smallest = smaller;
                Attempt::StillFails
            }
            Some(Ok(_)) => Attempt::Passes,
            _ => Attempt::Stop,
        },
    );
    smallest
}

impl Strategy for Beyond {
    fn share(&self, context: &Context<'_>) -> u32 {
        if context.tried >= CASES_BEFORE { 4 } else { 0 }
    }

    fn propose(&mut self, context: &Context<'_>) -> Result<Option<Generation>> {
        let (Some(stage), Some(guess)) = (self.stages.pop(), context.problem.guess()?) else { return Ok(None) };
        let (mut generation, Some(format)) = (Generation::default(), guess.stretched(stage.0)) else {
            return Ok(Some(Generation::default()));
        };
        for input in self.inputs(context, &format, stage)? {
            let left = context.deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()));
            if context.is_late() {
                break;
            }
            match probe(context, &input, left.unwrap_or(REFERENCE_LIMIT).min(REFERENCE_LIMIT))? {
                Probed::Harmless => generation.effort += 2 * nominal_cost(&input.into()),
                Probed::TooSlow => {
                    generation.effort += REFERENCE_LIMIT;
                    self.stages.retain(|&(stretch, _)| stretch != stage.0 && stretch != Stretch::Both);
                    break;
                }
                Probed::Differs(suspicion) => {
                    let smallest = shrink(context, &format, input, suspicion);
                    self.stages.clear();
                    // It needs no stretching after all, so it is tried like any other case.
                    if guess.around(&smallest.case.text()).is_some() {
                        let runs = Runs { expected: Expected::Within(REFERENCE_LIMIT), plain: true, ..Runs::default() };
                        let input = Proposal::Unchecked(Input::unchecked(smallest.case.text().into_owned()));
                        generation.candidates.push(Candidate { input, origin: Origin::Generated, runs, tag: 0 });
                    } else {
                        self.suspicion = Some(smallest);
                    }
                    break;
                }
            }
        }
        Ok(Some(generation))
    }

    fn learn(&mut self, _: &Context<'_>, _: usize, _: Fate<'_>) {}

    fn report(&mut self, _: &Context<'_>, searched: &mut Searched) {
        searched.suspicion = self.suspicion.take().filter(|_| searched.ending != StopReason::Found);
    }
}
