//! Gives a problem with no format its cases, from its samples, its generator's output and its validator.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::ffi::OsString;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{LazyLock, OnceLock};
use std::time::Duration;

use super::statement::overlaps;
use super::{Problem, unformatted};
use crate::corpus::Entry;
use crate::error::{Kind, fail};
use crate::exec::Language;
use crate::format::{Counts, Format, Input};
use crate::infer::function::read_case;
use crate::infer::guess::{self, Guess, MAX_EXAMPLE_BYTES, Reach};
use crate::infer::reverse::Reversed;
use crate::puzzle::Case;
use crate::text::{decode, read_text};
use crate::{Draw, Result, Rng, interrupt};

/// How many of a generator's cases, and of a package's tests, are studied, and until they have how many bytes.
const MAX_EXAMPLES: u64 = 24;
const ENOUGH_BYTES: usize = MAX_EXAMPLE_BYTES / 8;
/// How many cases of the format, and then of the reversed validator, are tried for one draw.
const TRIES: u64 = 6;
const TRIES_OF_A_FORMAT_ALONE: u64 = 24;
/// How many cases of each of two formats show which is nearer to a validator.
const COMPARED_CASES: u64 = 40;
/// How many changes are tried on an example, when no case of the format is valid.
const CHANGES: usize = 24;
/// How long a validator gets for a guessed case. One that hangs on a case this short was not slowed by its length.
const VALIDATOR_LIMIT: Duration = Duration::from_secs(5);
const SHORT_BYTES: usize = 50_000;
/// A longer reference is an executable, and has no letters to name.
const MAX_SOURCE_BYTES: usize = 256 << 10;

/// What is worked out about a problem's inputs, when it is first needed.
#[derive(Default)]
pub(crate) struct Inference {
    found: OnceLock<Result<Inferred>>,
    /// The length of the last long case that a validator had no time for, or 0.
    slow_bytes: AtomicUsize,
}

#[derive(Default)]
pub(super) struct Inferred {
    guess: Option<Guess>,
    /// From the narrowest to the widest.
    formats: Vec<Format>,
    pub reversed: Option<Reversed>,
    /// Valid cases, for when no new one is found.
    examples: Vec<String>,
}

impl Inferred {
    /// The format to shrink a case within.
    pub fn format_for(&self, case: &str) -> Option<Format> {
        match &self.formats[..] {
            [only] => Some(only.clone()),
            all => self.guess.as_ref().and_then(|guess| guess.around(case)).or(all.last().cloned()),
        }
    }
}

impl Inference {
    pub(super) fn get(&self) -> Option<&Inferred> {
        self.found.get()?.as_ref().ok()
    }

    /// The guessed format of this reach, if one has been worked out.
    pub fn format(&self, reach: Reach) -> Option<&Format> {
        let formats = &self.get()?.formats;
        formats.get(reach as usize).or(formats.last())
    }
}

/// The letters that stand alone in quotes in a source, apart from those that separate output or name a format.
fn quoted_letters(source: &str) -> Vec<char> {
    let quoted = source.as_bytes().windows(3).filter(|three| three[0] == three[2] && b"'\"".contains(&three[0]));
    let is_symbol = |letter: &char| letter.is_ascii_graphic() && !",:'\"\\".contains(*letter);
    let letters: BTreeSet<char> = quoted.map(|three| char::from(three[1])).filter(is_symbol).collect();
    letters.into_iter().collect()
}

/// Whether `rival` gives more of the valid cases than `present`, judging by those that only one of them has.
fn gives_more(rival: &Format, present: &Format, accepts: &mut dyn FnMut(&str) -> Result<bool>) -> Result<bool> {
    let mut own_cases = |one: &Format, other: &Format| {
        let draw = |index: u64| Draw { size: Some(1_u64 << (index % 8)), ..Draw::new("mixed", 0, index) };
        let cases = (1..=COMPARED_CASES).filter_map(|index| one.generate(&draw(index)).ok());
        let mut own = cases.filter(|case| other.parse(case.as_str()).is_err());
        own.try_fold(0, |valid, case| Result::Ok(valid + u64::from(accepts(case.as_str())?)))
    };
    let gained = own_cases(rival, present)?;
    Ok(gained > 0 && gained > own_cases(present, rival)?)
}

impl Problem<'_> {
    /// Works out the format of a problem that states none. It may build the validator a second time.
    pub fn infer(&self) -> Result<()> {
        self.inferred().map(drop)
    }

    /// The best guess at the format of a problem that states none.
    pub fn guess(&self) -> Result<Option<&Guess>> {
        Ok(self.inferred()?.guess.as_ref())
    }

    /// Names the format that has been worked out, if one has.
    pub fn note_on_guess(&self) -> Option<String> {
        if self.inputs.read_format().is_some() {
            return self.note_on_reading();
        }
        let format = self.inputs.inference()?.format(Reach::Wide)?;
        let how = if self.inputs.validators.is_empty() {
            "guessed from examples; `puzzlefuzz init` writes it down for you to correct"
        } else {
            "worked out from the validator; if it is too narrow, give --format"
        };
        let lines = Vec::from_iter(format.description().lines().map(|line| format!("    {line}")));
        Some(format!("note: this input format was {how}:\n{}", lines.join("\n")))
    }

    pub(super) fn inferred(&self) -> Result<&Inferred> {
        static NOTHING: LazyLock<Inferred> = LazyLock::new(Inferred::default);
        let Some(inference) = self.inputs.inference() else { return Ok(&NOTHING) };
        inference.found.get_or_init(|| self.work_out()).as_ref().map_err(Clone::clone)
    }

    fn work_out(&self) -> Result<Inferred> {
        // A contest promises only what its generator prints, and its scorer trusts the input.
        if self.objective().is_some() && self.inputs.generator.is_some() && self.inputs.validators.is_empty() {
            return Ok(Inferred::default());
        }
        let mut examples = self.examples()?;
        if self.calling.signature().is_some() {
            // A guess at the tokens of JSON would not keep to the signature.
            return Ok(Inferred {
                formats: Vec::from_iter(self.inputs.read_format().cloned()),
                examples,
                ..Inferred::default()
            });
        }
        let texts: Vec<&str> = examples.iter().map(String::as_str).collect();
        let mut accepts = |text: &str| Ok(self.accept_guessed(text.to_owned())?.is_some());
        let mut reversed = None;
        for validator in &self.inputs.validators {
            let arguments: Vec<OsString> = validator.arguments.iter().map(OsString::from).collect();
            if reversed.is_none() {
                validator.prepare()?;
                reversed = Reversed::open(&validator.path, &validator.toolchain, &arguments, &texts, &mut accepts)?;
            }
        }
        let found: Vec<String> = reversed.iter().flat_map(Reversed::examples).map(str::to_owned).collect();
        let guess =
            reversed.as_ref().and_then(|reversed| reversed.guess(&texts)).or_else(|| self.guess_with_hints(&texts));
        let (guess, reaches) = match guess {
            None => (None, Vec::new()),
            Some(guess) if !self.inputs.validators.is_empty() => {
                let mut refined = guess.refine(&texts, &mut accepts)?;
                if let Some(flat) = guess.without_loops(&texts).filter(|_| reversed.is_none()) {
                    let flat = flat.refine(&texts, &mut accepts)?;
                    if gives_more(&flat.format()?, &refined.format()?, &mut accepts)? {
                        refined = flat;
                    }
                }
                (Some(refined.clone()), vec![refined])
            }
            // A generator's bounds are the user's own word on what is valid.
            Some(guess) if self.inputs.generator.is_some() => (Some(guess.clone()), vec![guess.for_shrinking()]),
            Some(guess) => (Some(guess.clone()), Reach::ALL.map(|reach| guess.at(reach)).into()),
        };
        let formats = reaches.iter().filter_map(|guess| guess.format().ok()).collect();
        let mut formats = self.within_statement(formats, &texts);
        let short = Vec::from_iter(texts.iter().copied().filter(|text| text.len() < SHORT_BYTES));
        if !self.inputs.validators.is_empty()
            && let Some(read) = self.overruled_format(&short)
            && formats.last().map_or(Ok(true), |derived| gives_more(&read, derived, &mut accepts))?
        {
            formats = vec![read];
        }
        examples.retain(|example| example.len() < ENOUGH_BYTES);
        examples.extend(found);
        Ok(Inferred { guess, formats, reversed, examples })
    }

    /// Where a statement was read in part, its format is the widest. The guesses come first, as they keep closer to the
    /// samples, and so are likelier to keep the rules that were not read.
    fn within_statement(&self, guesses: Vec<Format>, examples: &[&str]) -> Vec<Format> {
        let reads_examples = |read: &&Format| examples.iter().all(|example| read.parse(example).is_ok());
        let Some(read) = self.inputs.read_format().filter(reads_examples) else { return guesses };
        let narrow = guesses.into_iter().take(Reach::Wide as usize).filter(|guess| overlaps(guess, read));
        narrow.chain([read.clone()]).collect()
    }

    /// The guess from examples, with what the samples' answers and the reference's source add.
    fn guess_with_hints(&self, examples: &[&str]) -> Option<Guess> {
        let reference = self.reference_tool().map(|tool| tool.path.as_path());
        let source = reference.and_then(|path| read_text(path, MAX_SOURCE_BYTES).ok()).unwrap_or_default();
        // A validator knows the real bounds, and a brute force may assert smaller ones.
        let mut guess = if self.inputs.validators.is_empty() {
            let is_python = reference.and_then(Language::of_file) == Some(Language::Python);
            guess::guess_for(examples, &guess::Source::scan(&source, is_python))?
        } else {
            guess::guess(examples)?
        };
        let samples = &self.material.samples;
        let answers: Vec<_> = samples.iter().filter_map(|sample| sample.answer.as_deref()).map(decode).collect();
        // A lone first number that is always the number of lines of the answer counts tests.
        let counts_answers = |(sample, answer): (&Entry, &Cow<'_, str>)| {
            sample.text().lines().next().is_some_and(|first| first.trim().parse() == Ok(answer.trim().lines().count()))
        };
        if !samples.is_empty() && answers.len() == samples.len() && samples.iter().zip(&answers).all(counts_answers) {
            guess.allow_one_test();
        }
        let mut named = quoted_letters(&source);
        named.retain(|letter| !answers.iter().any(|answer| answer.contains(*letter)));
        guess.add_letters(&named);
        Some(guess)
    }

    /// The valid samples, and some of the tests and of the generator's cases.
    fn examples(&self) -> Result<Vec<String>> {
        let samples = self.material.samples.iter().map(|entry| self.stored_case(entry));
        let tests =
            self.material.tests.iter().step_by(self.material.tests.len().div_ceil(MAX_EXAMPLES as usize).max(1));
        let tests = tests.map(|test| self.stored_case(&test.entry()?));
        let draw = |index| Draw { size: Some(2 + index), ..Draw::new("mixed", 0, index) };
        // A generator that fails is reported where its cases are needed.
        let printed = (1..=MAX_EXAMPLES)
            .filter(|_| self.inputs.generator.is_some())
            .map_while(|index| self.generate(&draw(index)).ok());
        let (mut examples, mut bytes) = (Vec::new(), 0);
        for case in samples.chain(printed.map(Ok)).chain(tests) {
            let case = match case {
                // Whatever judges the stored cases names those that are invalid.
                Err(error) if error.kind() == Kind::InvalidCase => continue,
                case => case?,
            };
            bytes += case.bytes().len();
            examples.push(case.text().into_owned());
            if bytes > ENOUGH_BYTES {
                break;
            }
        }
        interrupt::check().map(|()| examples)
    }

    /// As [`Problem::accept`], for text that may be malformed, on which a validator may well crash.
    pub(super) fn accept_guessed(&self, text: String) -> Result<Option<Case>> {
        let Some(Inference { slow_bytes, .. }) = self.inputs.inference() else { return Ok(None) };
        let bytes = text.len();
        let is_read =
            self.inputs.generator.is_some() || self.inputs.read_format().is_none_or(|read| read.parse(&text).is_ok());
        if !is_read || text.trim().is_empty() || (1..2 * bytes).contains(&slow_bytes.load(Relaxed)) {
            return Ok(None);
        }
        if self.calling.signature().is_some_and(|signature| read_case(signature, &text).is_err()) {
            return Ok(None);
        }
        let case = Case::from(Input::unchecked(text));
        match self.objection(&case, Some(VALIDATOR_LIMIT)) {
            Ok(objection) => Ok(objection.is_none().then_some(case)),
            Err(error) if error.kind() == Kind::OverLimit && bytes > SHORT_BYTES => {
                slow_bytes.store(bytes, Relaxed);
                Ok(None)
            }
            Err(error) if matches!(error.kind(), Kind::Crashed | Kind::OverLimit) => Ok(None),
            Err(error) => Err(error),
        }
    }

    /// A case of a problem that has neither a format nor a generator.
    pub(super) fn generate_inferred(&self, draw: &Draw<'_>, counts: &mut Counts) -> Result<Case> {
        let (Inferred { reversed, examples, .. }, rng) = (self.inferred()?, &mut draw.rng());
        // The guess may be narrower than the validator, so some cases never come from it.
        let is_reversed = reversed.is_some() && draw.profile != "max" && rng.one_in(3);
        // The narrowest reach may hold little but the samples, and the widest is the one that the user is shown.
        let reach = if draw.profile == "max" { Reach::Wide } else { Reach::ALL[(draw.index % 3) as usize] };
        if let Some(format) = self.inputs.format_at(reach).filter(|_| !is_reversed) {
            let mut bytes = 0;
            for tries in 0..if reversed.is_some() { TRIES } else { TRIES_OF_A_FORMAT_ALONE } {
                // Where large cases are seldom valid, each try is smaller than the last.
                let size = (bytes > ENOUGH_BYTES).then(|| (format.largest_size() >> tries.min(63)).max(3));
                let draw = Draw { size: [draw.size, size].into_iter().flatten().min(), ..*draw };
                let Ok(input) = format.generate_again(&draw, tries, counts, rng) else { break };
                bytes += input.as_str().len();
                if let Some(case) = self.accept(input)? {
                    return Ok(case);
                }
                interrupt::check()?;
            }
        }
        for reversed in (0..TRIES / 2).filter_map(|_| reversed.as_ref()) {
            if let Some(case) = self.accept_guessed(reversed.generate(draw, rng)?)? {
                // Its counts are unknown, but each thing that is counted takes a byte.
                counts.reached = case.bytes().len() as u64;
                return Ok(case);
            }
        }
        if examples.is_empty() || (reversed.is_none() && self.inputs.format().is_none()) {
            let what = match (examples.is_empty(), self.inputs.validators.is_empty()) {
                (false, _) => "no format fits its samples",
                (true, true) => "no samples to guess a format from",
                (true, false) => "no valid case came of running its validator in reverse",
            };
            fail!(
                "{} has neither an input format nor a generator, and {what}; give --format or --generator",
                self.name
            );
        }
        let example: Case = Input::unchecked(examples[rng.index(examples.len())].clone()).into();
        counts.reached = example.bytes().len() as u64;
        let changes = if reversed.is_some() { 0 } else { CHANGES };
        (0..changes).try_fold(example, |case, _| Ok(self.mutate(&case, rng)?.unwrap_or(case)))
    }

    /// A valid case near this one, for where no format reads it or the guessed one seldom gives any.
    pub fn mutate(&self, case: &Case, rng: &mut Rng) -> Result<Option<Case>> {
        let mutant =
            match self.inputs.inference().and_then(Inference::get).and_then(|inferred| inferred.reversed.as_ref()) {
                Some(reversed) => reversed.mutate(&case.text(), rng)?,
                None if self.inputs.validators.is_empty() || self.inputs.code().is_some() => None,
                None => unformatted::mutate(&case.text(), rng),
            };
        mutant.map_or(Ok(None), |text| self.accept_guessed(text))
    }
}
