//! Turns the entries of a corpus into a problem's cases and answers.

use std::path::Path;

use super::test_set::with_unix_line_ends;
use super::{Author, Checker, Problem, SEEDS_PROFILE, unformatted};
use crate::corpus::{
    self, CUT, Entry, Expectations, Item, Label, Reader, Respelled, omitted, profile_label, with_decimal_point,
};
use crate::error::{Kind, fail};
use crate::puzzle::Case;
use crate::text::{self, excerpt};
use crate::{Answer, Draw, Error, Result};

/// The most cases that [`Problem::read_all`] holds.
const HELD_CASES: usize = 1_000_000;

/// Collects at most `most` entries, and fails before they fill the memory.
pub(crate) fn hold(entries: impl Iterator<Item = Result<Entry>>, most: usize) -> Result<Vec<Entry>> {
    let limit = crate::files::held_limit();
    let mut held = Vec::new();
    let mut bytes = 0;
    for entry in entries {
        let entry = entry?;
        bytes += entry.size();
        if held.len() == most || bytes > limit {
            let limits = format!("{} and {}", text::count(most as u64, "case"), text::byte_size(limit as u64));
            fail!("{}: past the limit of {limits} for this command; `run` takes more", entry.location());
        }
        held.push(entry);
    }
    Ok(held)
}

impl Problem<'_> {
    /// What the reader of corpora needs to know.
    pub fn expectations(&self) -> Expectations<'_> {
        Expectations {
            puzzle: &self.name,
            case_limit: self.case_limit(),
            cases_are_numbers: self.game.is_some(),
            own_tests: match self.own_corpus() {
                Some(path) => Some((path, Box::new(|| Box::new(self.test_entries())))),
                None => None,
            },
            is_invalid: Box::new(|text| self.parse(text).is_err_and(|error| error.kind() == Kind::InvalidCase)),
        }
    }

    /// Reads one case as a judge sends it, from a file or from standard input for `-`.
    pub fn read_case(&self, path: &Path) -> Result<Case> {
        self.stored_case(&corpus::read_one(path, self.case_limit())?)
    }

    /// Every case of a corpus, and what [`Reader::note`] has to say.
    pub fn read_all(&self, path: &Path) -> Result<(Vec<Item>, Option<String>)> {
        let mut reader = Reader::open(&self.expectations(), path)?;
        let entries = hold(&mut reader, HELD_CASES)?;
        Ok((crate::pipeline::map(entries, |entry| self.load(&entry))?, reader.note()))
    }

    pub fn load(&self, entry: &Entry) -> Result<Item> {
        let mut case = self.stored_case(entry)?;
        // A report names a generated case by its profile and seed.
        let is_ours = entry.stored.origin.is_some() && self.inputs.author_of_profiles() == Author::Harness;
        case.is_stored_guess = (entry.is_guessed || is_ours) && !self.inputs.validity(Author::Harness).is_known();
        case.was_saved_by_stress =
            entry.answer.is_some() && !entry.is_row() && corpus::is_saved_by_stress(entry.file().as_ref(), true);
        let answer = self.stored_answer(entry, &case)?;
        Ok(Item { label: Label::Stored(Box::new(entry.stored.clone())), case, answer })
    }

    /// A fault of the case itself is an error of kind `InvalidCase`.
    pub fn stored_case(&self, entry: &Entry) -> Result<Case> {
        let case = match self.test_of(entry) {
            Some(test) => self.case_of_test(test, entry.input.clone()),
            None if entry.is_omitted() => self.regenerate(entry),
            None => self.parse(&entry.text()),
        };
        let case = case.and_then(|case| self.check_group_bounds(entry, &case).map(|()| case));
        case.map_err(|error| {
            let hint = self.other_problem(entry).map(|other| format!("; this is a case of {other}"));
            entry.locate(&error, &hint.unwrap_or_default())
        })
    }

    /// Another problem of which this is a valid case.
    pub fn other_problem(&self, entry: &Entry) -> Option<&'static str> {
        (self.inputs.recognise)(&entry.text()).filter(|&other| other != self.name)
    }

    fn regenerate(&self, entry: &Entry) -> Result<Case> {
        let lost = |cause: String| Error::new(format!("the input was too long for the report, and {cause}"));
        let case = match (&entry.stored.origin, entry.stored.name.parse()) {
            (Some(origin), _) if origin.profile == SEEDS_PROFILE => self.case_of_seed(origin.seed)?,
            (Some(origin), Ok(index @ 1..)) => {
                let matches = |name: &&str| profile_label(name, self.inputs.caps()) == origin.profile;
                let profile = self.profiles().iter().map(|profile| profile.name).find(matches);
                let profile =
                    profile.ok_or_else(|| lost(format!("its profile is {}: give the same --max", origin.profile)))?;
                self.generate(&Draw::new(profile, origin.seed, index))?
            }
            _ => return Err(lost("it came from a corpus: run that corpus with --case".to_owned())),
        };
        if omitted(case.bytes()).as_bytes() != entry.input {
            return Err(lost(
                "the puzzle has changed, or its format is guessed otherwise now: its seed gives another case"
                    .to_owned(),
            ));
        }
        Ok(case)
    }

    /// Does to an answer what [`Problem::parse`] does to its `input`.
    fn tidy_answer(&self, answer: &[u8], input: &[u8]) -> Vec<u8> {
        let Some(text) = text::decode_like(answer, input) else {
            // A program's output is compared as bytes, and it may well print these.
            return with_unix_line_ends(answer);
        };
        if self.inputs.keeps_blanks { text.replace("\r\n", "\n") } else { unformatted::tidy(&text).into_owned() }.into()
    }

    pub fn stored_answer(&self, entry: &Entry, case: &Case) -> Result<Option<Answer>> {
        let Some(bytes) = &entry.answer else { return Ok(None) };
        if let Some(test) = self.test_of(entry) {
            return Ok(Some(test.reading.applied_to(bytes.clone()).into()));
        }
        let unreadable = |cause: &str| {
            let cause = format!("the answer \"{}\" {cause}", excerpt(text::decode(bytes).trim()));
            Error::of_kind(Kind::InvalidCase, cause).within(entry.answer_location())
        };
        if self.game.is_some() {
            let text = text::decode(bytes);
            let text = text.trim_matches(|character: char| character.is_whitespace() || character == '\u{1a}');
            let value = match Respelled::of(text) {
                // These answers have too few digits for a spreadsheet to lose any.
                Some(Respelled::Exact(number) | Respelled::Rounded(number)) => i64::try_from(number).ok(),
                _ => text
                    .split_once('.')
                    .filter(|(_, zeros)| zeros.bytes().all(|digit| digit == b'0'))
                    .map_or(text, |parts| parts.0)
                    .parse()
                    .ok(),
            };
            return value.map(|value| Some(value.into())).ok_or_else(|| unreadable("is not a whole number"));
        }
        if !entry.is_row() {
            return Ok(Some(self.tidy_answer(bytes, &entry.input).into()));
        }
        if entry.in_report() && memchr::memmem::find(bytes, CUT.as_bytes()).is_some() {
            return Ok(None);
        }
        let answer = Answer::from(self.tidy_answer(&[bytes, &b"\n"[..]].concat(), &entry.input));
        let cell = text::decode(bytes);
        let (respelled, real) = (Respelled::of(&cell), with_decimal_point(&cell));
        if respelled.is_none() && real.is_none() {
            return Ok(Some(answer));
        }
        // Only the reference can tell whether `7.0` is the answer, or what a spreadsheet made of 7.
        let right = self.judging.solvers.first().and_then(|reference| reference.solve(case).ok());
        if right
            .as_ref()
            .is_some_and(|right| self.judge_output(case, right, &answer).is_ok_and(|judged| judged.is_accepted()))
        {
            return Ok(Some(answer));
        }
        let has_tolerance = matches!(&self.judging.checker, Checker::Compare(rule) if rule.value.has_tolerance());
        let is_real = match &right {
            Some(right) => right.to_bytes().contains(&b'.'),
            // `1,200` may be either number.
            None => has_tolerance && respelled.is_none(),
        };
        if real.is_some() && is_real {
            return Ok(real);
        }
        let Some(respelled) = respelled else { return Ok(Some(answer)) };
        respelled
            .answer(&answer, right.as_ref())
            .map(Some)
            .map_err(|cause| unreadable(&format!("{cause}; save the column as text")))
    }
}
