//! Makes, lists and shrinks cases, keeping to those that the format and the validator both accept.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::program::{Program, on_case};
use super::{CustomPuzzle, unformatted};
use crate::error::fail;
use crate::format::{Domain, Format, Input};
use crate::text::decode;
use crate::{Attempt, Draw, Error, Profile, Result, Rng, interrupt};

pub(super) const GENERATOR_PROFILES: &[Profile] = &[
    Profile::new("mixed", "whatever the generator prints"),
    Profile::new("small", "the shortest of 8 cases from the generator"),
    Profile::new("max", "the longest of 8 cases from the generator"),
];
const GENERATOR_SAMPLE: usize = 8;
/// How many cases in a row may be rejected.
const MAX_REJECTIONS: u64 = 400;
/// The most inputs for `--all`; fewer where each costs a run of the validator.
const MAX_DOMAIN: usize = 1_000_000;
const MAX_VALIDATED_DOMAIN: usize = 20_000;

impl CustomPuzzle {
    /// Reads a case without asking the validator.
    pub(super) fn read(&self, text: &str) -> Result<Input> {
        self.format.as_ref().map_or_else(|| unformatted::read(text), |format| format.parse(text))
    }

    pub(super) fn objection(&self, case: &Input) -> Result<Option<String>> {
        self.validator.as_ref().map_or(Ok(None), |validator| validator.validate(case))
    }

    fn format_under_caps(&self) -> Option<&Format> {
        self.capped.as_ref().or(self.format.as_ref())
    }

    pub(super) fn valid_case(&self, draw: &Draw<'_>) -> Result<Input> {
        let mut rng = draw.rng();
        let mut case = self.first_accepted(draw, &mut rng)?;
        // A generator has no setting for size, so the two ends are picked from a sample.
        if self.generator.is_some() && draw.profile != GENERATOR_PROFILES[0].name {
            for _ in 1..GENERATOR_SAMPLE {
                let other = self.first_accepted(draw, &mut rng)?;
                if (other.as_str().len() > case.as_str().len()) == (draw.profile == "max") {
                    case = other;
                }
            }
        }
        Ok(case)
    }

    fn first_accepted(&self, draw: &Draw<'_>, rng: &mut Rng) -> Result<Input> {
        // Small cases come up again and again, and the validator need not see them twice.
        let (mut rejected, mut tries) = (FxHashMap::default(), 0);
        loop {
            let case = match (&self.generator, self.format_under_caps()) {
                (None, Some(format)) => format.generate_again(draw, tries, rng)?,
                (Some(generator), _) => self.printed_by(generator, rng)?,
                (None, None) => fail!("the puzzle has neither input nor generator"),
            };
            let capped = self.capped.as_ref().filter(|_| self.generator.is_some());
            let rejection = match (capped.and_then(|capped| capped.parse(case.as_str()).err()), &self.validator) {
                (Some(error), _) => Some(format!("--max ({error}); raise the cap")),
                (None, None) => None,
                (None, Some(_)) if rejected.contains_key(&case) => rejected.get(&case).cloned(),
                (None, Some(validator)) => validator.validate(&case)?.map(|why| {
                    format!("{} ({why}); describe more of its rules in input, or write a generator", validator.name())
                }),
            };
            let Some(rejection) = rejection else { return Ok(case) };
            tries += 1;
            if tries == MAX_REJECTIONS {
                let message = format!("{tries} generated cases in a row were rejected, the last by {rejection}");
                return Err(on_case(Error::new(message), &case));
            }
            if case.as_str().len() < 1000 {
                rejected.insert(case, rejection);
            }
            interrupt::check()?;
        }
    }

    /// Runs the generator with a seed that fits any language's `int`.
    fn printed_by(&self, generator: &Program, rng: &mut Rng) -> Result<Input> {
        let seed = rng.below(1 << 31);
        let printed = generator.generate(seed)?;
        let text = decode(&printed);
        self.read(&text).map_err(|error| {
            let message = format!("{} printed an invalid case for the argument {seed}: {error}", generator.name());
            on_case(Error::new(message), &Input::unchecked(text.into_owned()))
        })
    }

    pub(super) fn domain(&self) -> Result<&(Domain, Vec<usize>)> {
        let list = || {
            let Some(format) = self.format_under_caps() else {
                fail!("a puzzle with no input key cannot list its inputs; use -n in place of --all");
            };
            let cases = format.enumerate(if self.validator.is_some() { MAX_VALIDATED_DOMAIN } else { MAX_DOMAIN })?;
            let if_valid =
                |index| self.objection(&cases.get(index)).map(|why| why.is_none().then_some(index)).transpose();
            let valid: Vec<usize> = (0..cases.len()).into_par_iter().filter_map(if_valid).collect::<Result<_>>()?;
            if valid.is_empty() {
                fail!("the puzzle has no valid input to list; widen its ranges, or the caps of --max");
            }
            Ok((cases, valid))
        };
        self.domain.get_or_init(list).as_ref().map_err(Error::clone)
    }

    /// The shrunk case, and the failure of the validator or generator if one ended the work.
    pub(super) fn shrink_validly(
        &self,
        case: Input,
        attempt: &mut dyn FnMut(&Input) -> Attempt,
    ) -> (Input, Option<Error>) {
        let (mut fault, mut rejections) = (None, 0);
        let mut attempt_if_valid = |candidate: &Input| match self.objection(candidate) {
            Ok(None) => {
                rejections = 0;
                attempt(candidate)
            }
            // With no format, most candidates are malformed, and a validator may well crash on them.
            Err(error) if self.format.is_some() || interrupt::requested() => {
                fault = Some(error);
                Attempt::Stop
            }
            _ => {
                rejections += 1;
                if rejections < MAX_REJECTIONS { Attempt::Passes } else { Attempt::Stop }
            }
        };
        let shrunk = match (&self.format, &self.generator) {
            (Some(format), _) => format.shrink(case, &mut attempt_if_valid),
            (None, generator) => {
                let mut rng = Rng::new("shrink", 0, 0);
                let others = std::iter::from_fn(|| self.printed_by(generator.as_ref()?, &mut rng).ok());
                unformatted::shrink(case, others, self.validator.is_some(), &mut attempt_if_valid)
            }
        };
        (shrunk, fault)
    }
}
