//! Makes, reads, lists and shrinks a problem's cases, keeping to those that are valid.

use std::cell::Cell;
use std::time::Duration;

use rustc_hash::FxHashMap;

use super::tool::on_case;
use super::{Call, Description, Domain, Generator, Problem, Tester, Tool, unformatted};
use crate::error::{Kind, fail};
use crate::format::{Counts, Format, Input};
use crate::infer::function::{lines_of, read_case};
use crate::puzzle::Case;
use crate::text::decode;
use crate::{Attempt, Draw, Error, Profile, Result, Rng, interrupt, pipeline};

const GENERATOR_PROFILES: &[Profile] = &[
    Profile::new("mixed", "whatever the generator prints"),
    Profile::new("small", "the shortest of 8 cases from the generator"),
    Profile::new("max", "the longest of 8 cases from the generator"),
];
const SIZED_PROFILES: &[Profile] = &[
    Profile::new("mixed", "sizes from the least to about 2,000, mostly small"),
    Profile::new("small", "the five least sizes"),
    Profile::new("max", "the largest size"),
];
/// What the `profile` column says of a case that `--seeds` named.
pub(crate) const SEEDS_PROFILE: &str = "seeds";
const GENERATOR_SAMPLE: usize = 8;
/// How many cases in a row may be rejected.
const MAX_REJECTIONS: u64 = 400;
/// How many sizes in a row a generator may refuse.
const MAX_SIZES: u64 = 100;
/// The most inputs for `--all`; fewer where each costs a run of the validator.
const MAX_DOMAIN: usize = 1_000_000;
const MAX_VALIDATED_DOMAIN: usize = 20_000;

impl Problem<'_> {
    pub fn profiles(&self) -> &[Profile] {
        match (self.inputs.code(), &self.inputs.generator) {
            (Some(source), _) => source.profiles(),
            (None, Some(generator)) if generator.takes_sizes() => SIZED_PROFILES,
            (None, Some(_)) => GENERATOR_PROFILES,
            (None, None) => Format::PROFILES,
        }
    }

    /// Reads a case, however its tokens are spaced. An invalid one is an error of kind `InvalidCase`.
    pub fn parse(&self, text: &str) -> Result<Case> {
        if let Some(source) = self.inputs.code() {
            return source.parse(text);
        }
        let arguments = self.calling.signature().map(|signature| read_case(signature, text)).transpose()?;
        let arguments = arguments.map(|values| lines_of(&values));
        let text = arguments.as_deref().unwrap_or(text);
        let format = self.inputs.stated_format();
        let case = Case::from(match format {
            Some(format) => format.parse(text)?,
            None if self.inputs.keeps_blanks => unformatted::verbatim(text),
            None => unformatted::verbatim(&unformatted::tidy(text)),
        });
        let Some((_, why)) = self.objection(&case, None)? else { return Ok(case) };
        // Only a validator can tell whether odd blanks are part of a case that no format describes.
        if format.is_none() {
            let others = unformatted::read(text).into_iter().chain([unformatted::verbatim(text)]).map(Case::from);
            for other in others.filter(|other| other.bytes() != case.bytes()) {
                if self.objection(&other, None)?.is_none() {
                    return Ok(other);
                }
            }
        }
        Err(Error::of_kind(Kind::InvalidCase, format!("the validator rejects it ({why})")))
    }

    /// The case for an input that keeps to the format, unless something else rejects it.
    pub fn accept(&self, input: Input) -> Result<Option<Case>> {
        if let Some(source) = self.inputs.code() {
            return source
                .parse(input.as_str())
                .map(Some)
                .or_else(|error| error.unless(Kind::InvalidCase).map(|()| None));
        }
        if self.inputs.stated_format().is_none() {
            return self.accept_guessed(input.as_str().to_owned());
        }
        let case = Case::from(input);
        Ok(self.objection(&case, None)?.is_none().then_some(case))
    }

    /// Reads a case without asking the validators.
    fn read(&self, text: &str) -> Result<Case> {
        match (self.inputs.stated_format(), self.calling.signature()) {
            (Some(format), _) => format.parse(text).map(Case::from),
            (None, Some(signature)) => read_case(signature, text).map(|values| Case::from_text(lines_of(&values))),
            (None, None) => unformatted::read(text).map(Case::from),
        }
    }

    /// The first validator that rejects the case, and why.
    pub(super) fn objection(&self, case: &Case, time: Option<Duration>) -> Result<Option<(&Tool, String)>> {
        let objection =
            |validator| Tool::validate(validator, case, time).map(|why| Some((validator, why?))).transpose();
        self.inputs.validators.iter().find_map(objection).transpose()
    }

    /// A valid case, which depends on the problem and `draw` alone.
    #[inline]
    pub fn generate(&self, draw: &Draw<'_>) -> Result<Case> {
        self.generate_counted(draw, &mut Counts::default())
    }

    /// The same, and says in `counts` how large a case was tried for and how large a one came out.
    #[inline]
    pub fn generate_counted(&self, draw: &Draw<'_>, counts: &mut Counts) -> Result<Case> {
        match &self.inputs.description {
            Description::Code { source, .. } => source.generate(draw),
            Description::Inferred(_) if self.inputs.generator.is_none() => self.generate_inferred(draw, counts),
            _ => self.generate_by_profile(draw, counts),
        }
    }

    /// The case that the generator prints for this very seed. With no generator, it is case 1 of that seed.
    pub fn case_of_seed(&self, seed: u64) -> Result<Case> {
        if self.tester().is_some_and(Tester::takes_seed) {
            return Ok(Case::from_text(format!("{seed}\n")));
        }
        let Some(generator) = &self.inputs.generator else {
            return self.generate(&Draw::new(self.profile(None)?, seed, 1));
        };
        let largest = self.inputs.stated_format().map(Format::largest_size).filter(|&largest| largest > 1);
        let case = self.printed_by(&generator.call_with_seed(seed, largest)?)?;
        match self.objection(&case, None)? {
            Some((validator, why)) => {
                Err(on_case(Error::new(format!("{} rejects it ({why})", validator.name())), &case))
            }
            None => Ok(case),
        }
    }

    /// The names of the numbers that open an input, as far as the format gives them one each.
    pub fn leading_variables(&self) -> Vec<String> {
        let description = self.inputs.stated_format().map(Format::description).unwrap_or_default();
        let line = description.trim_start().split(['\n', ';']).next().unwrap_or_default();
        let names = line.split_whitespace().map_while(|item| Some(item.split_once(':')?.0.to_owned()));
        if line.contains('*') { Vec::new() } else { names.collect() }
    }

    fn generate_by_profile(&self, draw: &Draw<'_>, counts: &mut Counts) -> Result<Case> {
        let mut rng = draw.rng();
        let mut case = self.first_accepted(draw, counts, &mut rng)?;
        // Where a generator has no setting for size, the two ends are picked from a sample.
        if self.inputs.generator.as_ref().is_some_and(|generator| !generator.takes_sizes())
            && draw.profile != GENERATOR_PROFILES[0].name
        {
            for _ in 1..GENERATOR_SAMPLE {
                let other = self.first_accepted(draw, counts, &mut rng)?;
                if (other.bytes().len() > case.bytes().len()) == (draw.profile == "max") {
                    case = other;
                }
            }
        }
        Ok(case)
    }

    fn first_accepted(&self, draw: &Draw<'_>, reached: &mut Counts, rng: &mut Rng) -> Result<Case> {
        // Small cases come up again and again, and the validator need not see them twice.
        let (mut rejected, mut tries, mut counts) = (FxHashMap::<Vec<u8>, String>::default(), 0, Counts::default());
        loop {
            let case = match (&self.inputs.generator, self.inputs.format_under_caps()) {
                (None, Some(format)) => format.generate_again(draw, tries, &mut counts, rng)?.into(),
                (Some(generator), _) => self.printed(generator, draw, tries, rng)?,
                (None, None) => fail!("{} has neither an input format nor a generator", self.name),
            };
            let capped = if self.inputs.generator.is_some() { self.inputs.capped_format() } else { None };
            let rejection =
                match (capped.and_then(|capped| capped.parse(&case.text()).err()), rejected.get(case.bytes())) {
                    (Some(error), _) => Some(format!("--max ({error}); raise the cap")),
                    (None, Some(known)) => Some(known.clone()),
                    (None, None) => self.objection(&case, None)?.map(|(validator, why)| {
                        format!(
                            "{} ({why}); describe more of its rules in input, or write a generator",
                            validator.name()
                        )
                    }),
                };
            let Some(rejection) = rejection else {
                *reached = counts;
                return Ok(case);
            };
            tries += 1;
            if tries == MAX_REJECTIONS {
                let message = format!("{tries} generated cases in a row were rejected, the last by {rejection}");
                return Err(on_case(Error::new(message), &case));
            }
            if case.bytes().len() < 1000 {
                rejected.insert(case.bytes().to_vec(), rejection);
            }
            interrupt::check()?;
        }
    }

    /// The case that a generator prints. One that breaks the format is an error of kind `InvalidCase`.
    pub fn printed_by(&self, call: &Call<'_>) -> Result<Case> {
        let printed = call.run()?;
        let text = decode(&printed);
        self.read(&text).map_err(|error| {
            let message = format!("{} printed an invalid case: {error}", call.tool.name());
            on_case(call.explain(Error::of_kind(Kind::InvalidCase, message)), &Case::from_text(text))
        })
    }

    /// A case from the generator. A size that was our own guess may not suit it, and then others are tried.
    fn printed(&self, generator: &Generator, draw: &Draw<'_>, mut tries: u64, rng: &mut Rng) -> Result<Case> {
        let largest = self.inputs.format_under_caps().map(Format::largest_size).filter(|&largest| largest > 1);
        loop {
            let call = generator.call(draw, tries, largest, rng);
            match self.printed_by(&call) {
                Err(error) if error.kind() == Kind::Interrupted => return Err(error),
                Err(error) if call.size_is_guessed && tries < MAX_SIZES && error.kind() != Kind::OverLimit => {
                    tries += 1
                }
                Err(error) if error.kind() == Kind::InvalidCase => return Err(Error::new(error)),
                printed => return printed,
            }
        }
    }

    /// More cases from the generator. The sizes that it is asked for grow, and fall back once a case has this `length`.
    fn others(&self, length: usize, rng: &mut Rng) -> impl Iterator<Item = Input> {
        let mut size = 1;
        std::iter::from_fn(move || {
            let draw = Draw { size: Some(size), ..Draw::new("max", 0, 1) };
            let text = self.printed(self.inputs.generator.as_ref()?, &draw, 0, rng).ok()?.text().into_owned();
            size = if text.len() < length { size + 1 + size / 4 } else { 1 + size / 2 };
            Some(Input::unchecked(text))
        })
    }

    /// Whether a seed names a case. A generator may ignore its seed, and take the time for one.
    pub fn is_seeded(&self) -> Result<bool> {
        self.inputs.generator.as_ref().map_or(Ok(true), Generator::is_seeded)
    }

    /// Whether its cases come from a guessed or derived format, and so may be others in the next release.
    pub fn generates_by_inference(&self) -> bool {
        self.inputs.inference().is_some() && self.inputs.generator.is_none()
    }

    /// Every valid input, or why they cannot be listed.
    pub fn domain(&self) -> Result<Domain> {
        let format = match (
            self.game.as_ref().and_then(|game| game.every_input),
            self.inputs.code(),
            self.inputs.format_under_caps(),
        ) {
            (Some(every_input), ..) => return Ok(every_input()),
            (_, Some(_), _) => fail!("this puzzle has too many inputs to list; use -n in place of --all"),
            (.., None) => fail!("a puzzle with no input key cannot list its inputs; use -n in place of --all"),
            (.., Some(format)) => format,
        };
        let inputs =
            format.enumerate(if self.inputs.validators.is_empty() { MAX_DOMAIN } else { MAX_VALIDATED_DOMAIN })?;
        let mut valid = Vec::from_iter(0..inputs.len());
        if !self.inputs.validators.is_empty() {
            let if_valid = |index| Ok(self.accept(inputs.get(index))?.map(|_| index));
            valid = pipeline::map(valid, if_valid)?.into_iter().flatten().collect();
        }
        if valid.is_empty() {
            fail!("the puzzle has no valid input to list; widen its ranges, or the caps of --max");
        }
        Ok(Domain { size: valid.len() as u64, case: Box::new(move |at| inputs.get(valid[at as usize]).into()) })
    }

    /// Offers ever simpler valid cases to `attempt`. An error is that of a validator, which ended the work.
    pub fn shrink(&self, case: &Case, attempt: &mut dyn FnMut(&Case) -> Attempt) -> Result<()> {
        if let Some(source) = self.inputs.code() {
            return source.shrink(case, attempt);
        }
        let inferred = self.inferred()?;
        let (mut fault, mut rejections, is_stopped) = (None, 0, Cell::new(false));
        let mut attempt_if_valid = |input: &Input| match self.accept(input.clone()) {
            Ok(Some(case)) => {
                rejections = 0;
                let outcome = attempt(&case);
                is_stopped.set(outcome == Attempt::Stop);
                outcome
            }
            // With no format, most candidates are malformed, and a validator may well crash on them.
            Err(error) if self.inputs.stated_format().is_some() || interrupt::requested() => {
                fault = Some(error);
                Attempt::Stop
            }
            _ => {
                rejections += 1;
                if rejections < MAX_REJECTIONS { Attempt::Passes } else { Attempt::Stop }
            }
        };
        let text = case.text();
        // One of the user's own cases may lie beyond the caps.
        let guessed = inferred.format_for(&text);
        let mut formats =
            [self.inputs.capped_format(), self.inputs.stated_format(), guessed.as_ref()].into_iter().flatten();
        let smallest = match formats.find_map(|format| Some((format, format.parse(&text).ok()?))) {
            Some((format, input)) => format.shrink(input, &mut attempt_if_valid),
            None => {
                let validates = !self.inputs.validators.is_empty() && inferred.reversed.is_none();
                let (mut rng, mut best) = (Rng::new("shrink", 0, 0), Input::unchecked(text.into_owned()));
                // Each shorter case narrows the sizes that are worth asking a generator for.
                loop {
                    let length = best.as_str().len();
                    best = unformatted::shrink(best, self.others(length, &mut rng), validates, &mut attempt_if_valid);
                    let takes_sizes = self.inputs.generator.as_ref().is_some_and(Generator::takes_sizes);
                    if !takes_sizes || best.as_str().len() == length || is_stopped.get() {
                        break best;
                    }
                }
            }
        };
        // The validator in reverse mends what a cut breaks, where a format could only be refused.
        if let Some(reversed) = inferred.reversed.as_ref().filter(|_| !is_stopped.get()) {
            reversed.shrink(smallest.as_str(), &mut |text| attempt_if_valid(&Input::unchecked(text.to_owned())))?;
        }
        fault.map_or(Ok(()), Err)
    }
}
