//! Adds what a statement says to a problem. Whatever the user or a package has stated overrules it.

use std::path::Path;

use super::{Checker, Content, Problem, Source, Test, USUAL_LIMITS};
use crate::corpus::Entry;
use crate::error::fail;
use crate::files::is_unedited_output;
use crate::format::Format;
use crate::infer::guess::{self, Reach};
use crate::infer::statement::{Judging, Reading, Statement};
use crate::text::{decode, printable, read_bytes, words};
use crate::{Draw, Result};

/// A saved page with its scripts and styles is a few megabytes at most.
pub(super) const MAX_STATEMENT_BYTES: usize = 8 << 20;
/// A guess is kept beside a reading if one of this many of its cases keeps to the reading.
const TRIAL_CASES: u64 = 8;
/// How many unread sentences are shown, and how much of each.
const MOST_DOUBTS: usize = 12;
const LONGEST_DOUBT: usize = 300;

/// A problem's statement, once it has been read.
#[derive(Default)]
pub(crate) struct ReadStatement {
    /// What messages call it.
    pub name: String,
    /// `None` where something else says what the inputs are.
    pub reading: Option<Reading>,
    /// The sentence that allows several answers, where no checker tells them.
    pub many_answers: Option<String>,
    /// The guess from the samples, if the reading takes its place. Its cases are the first that a search tries.
    pub first_stage: Option<Format>,
}

impl ReadStatement {
    pub fn format(&self) -> Option<&Format> {
        self.reading.as_ref()?.format.as_ref()
    }

    /// Each sentence that was not understood, and each thing that the samples had to supply, as a line of text.
    pub fn doubts(&self) -> Vec<String> {
        let Some(reading) = &self.reading else { return Vec::new() };
        let quoted = |sentence: &String| {
            let end = if sentence.chars().count() > LONGEST_DOUBT { "…" } else { "" };
            format!("\"{}{end}\"", printable(String::from_iter(sentence.chars().take(LONGEST_DOUBT))))
        };
        reading.unread.iter().map(quoted).chain(reading.gaps.iter().map(printable)).collect()
    }

    /// Those doubts under a heading, for beside a result that rests on them.
    pub fn listed_doubts(&self) -> Option<String> {
        let doubts = self.doubts();
        let mut text = format!("Not understood in {}, so check the input against these:", self.name);
        text.extend(doubts.iter().take(MOST_DOUBTS).map(|doubt| format!("\n  {doubt}")));
        if doubts.len() > MOST_DOUBTS {
            text += &format!("\n  and {} more; `puzzlefuzz init` writes them all", doubts.len() - MOST_DOUBTS);
        }
        (!doubts.is_empty()).then_some(text)
    }
}

/// Whether some of a guess's cases keep to a statement's format.
pub(super) fn overlaps(guess: &Format, read: &Format) -> bool {
    let keeps_to_it =
        |index| guess.generate(&Draw::new("small", 0, index)).is_ok_and(|case| read.parse(case.as_str()).is_ok());
    (1..=TRIAL_CASES).any(keeps_to_it)
}

/// The text of a statement's file.
pub(super) fn text_of(path: &Path) -> Result<String> {
    let bytes = read_bytes(path, MAX_STATEMENT_BYTES)?;
    if bytes.starts_with(b"%PDF") {
        fail!("{} is a PDF, which cannot be read; select all its text and paste it into statement.txt", path.display());
    }
    if bytes.starts_with(b"PK\x03\x04") || bytes.starts_with(b"bplist") || bytes.starts_with(b"From: <Saved by") {
        fail!("{} is an archive; save the page as HTML, or paste its text into statement.txt", path.display());
    }
    Ok(decode(&bytes).into_owned())
}

impl Problem<'_> {
    /// Reads the statement in this file.
    pub(super) fn use_statement_at(&mut self, path: &Path) -> Result<()> {
        let statement = match self.material.parsed_statement.take() {
            Some(parsed) => parsed,
            None => Statement::parse(&text_of(path)?),
        };
        if statement.samples().iter().any(|sample| sample.answer.is_some()) && !self.inputs.keeps_blanks {
            self.drop_loose_inputs();
        }
        let known = self.material.samples.len();
        let are_samples_tests = !self.inputs.keeps_blanks && self.material.tests.len() == known;
        self.use_statement(&path.display().to_string(), &statement);
        // `run` judges them as it does samples in files. A package's tests stay as they are.
        if are_samples_tests {
            for sample in &self.material.samples[known..] {
                let (input, answer) = (Content::of(sample.input.clone()), sample.answer.clone().map(Content::of));
                self.material.tests.push(Test::new(sample.stored.name.clone(), input, answer));
            }
        }
        Ok(())
    }

    /// Call it last: the problem's samples check the reading.
    pub fn use_statement(&mut self, name: &str, statement: &Statement) {
        let judging = statement.judging();
        let mut read = ReadStatement { name: name.to_owned(), ..ReadStatement::default() };
        self.take_limits(&judging);
        if judging.is_interactive || self.interactor().is_some() {
            // Its samples and its input section are of the exchange, and not of the case that the interactor gets.
            if self.interactor().is_none() {
                self.judging.obstacle = Some("its statement says that it is interactive, and no --interactor is given");
            }
            self.inputs.statement = Some(read);
            return;
        }
        let own: Vec<String> = self.material.samples.iter().map(|sample| sample.text().into_owned()).collect();
        self.take_samples(statement, name);
        if self.judging.checker.is_assumed() {
            self.take_comparison(&judging);
            read.many_answers = judging.many_answers;
        }
        if self.inputs.inference().is_some() && self.inputs.validators.is_empty() {
            let reading = statement.read_input(&own.iter().map(String::as_str).collect::<Vec<_>>());
            // A generator is the user's own word on what is valid, so its cases need not keep to the reading.
            if let Some(format) =
                reading.format.as_ref().filter(|_| reading.is_complete() && self.inputs.generator.is_none())
            {
                read.first_stage = self.guess_from_samples().filter(|guess| overlaps(guess, format));
                self.inputs.adopt_format(format.clone());
            }
            read.reading = Some(reading);
        }
        self.inputs.statement = Some(read);
    }

    /// The format in a statement that a validator overrules. It may still be the best way to make valid cases.
    pub(super) fn overruled_format(&self, examples: &[&str]) -> Option<Format> {
        let path = self.material.overruled_statement.as_ref().or(self.material.statement.as_ref())?;
        Statement::parse(&text_of(path).ok()?).read_input(examples).format
    }

    fn guess_from_samples(&self) -> Option<Format> {
        let samples: Vec<_> = self.material.samples.iter().map(Entry::text).collect();
        guess::guess(&samples.iter().map(AsRef::as_ref).collect::<Vec<&str>>())?.at(Reach::Likely).format().ok()
    }

    fn take_limits(&mut self, judging: &Judging) {
        let limits = &mut self.limits;
        if limits.are_exact {
            return;
        }
        if !limits.has_time_key && limits.base.time == USUAL_LIMITS.time {
            limits.base.time = judging.time_limit.unwrap_or(limits.base.time);
        }
        if !limits.has_memory_key && limits.base.memory_bytes == USUAL_LIMITS.memory_bytes {
            limits.base.memory_bytes = judging.memory_limit.unwrap_or(limits.base.memory_bytes);
        }
    }

    fn take_samples(&mut self, statement: &Statement, name: &str) {
        for (number, sample) in (1..).zip(statement.samples()) {
            let is_known = |known: &Entry| words(known.text().as_bytes()).eq(words(sample.input.as_bytes()));
            let answer = sample.answer.clone().map(String::into_bytes);
            if let Some(known) = self.material.samples.iter_mut().find(|known| is_known(known)) {
                let differs = known.answer.as_ref().zip(answer.as_ref()).is_some_and(|(a, b)| words(a).ne(words(b)));
                // What `init` copied from the statement does not outlast a correction there.
                let is_copy = || is_unedited_output("init", &Path::new(known.file()).with_extension("ans"));
                if known.answer.is_none() || (differs && is_copy()) {
                    known.answer = answer;
                } else if differs && self.judging.checker.is_assumed() {
                    let file = known.file();
                    self.provenance
                        .notes
                        .push(format!("sample {number} of {name} has another answer than {file}, which is used"));
                }
            } else {
                let place = format!("sample {number} of {name}");
                self.material.samples.push(Entry::new(
                    format!("statement-{number}"),
                    place,
                    sample.input.clone().into_bytes(),
                    answer,
                ));
            }
        }
    }

    /// Takes only the rules for comparing from a statement, where nothing else states any.
    pub fn compare_as_in(&mut self, statement: &str) {
        if self.judging.checker.is_assumed() && !statement.is_empty() {
            self.take_comparison(&Statement::parse(statement).judging());
        }
    }

    fn take_comparison(&mut self, judging: &Judging) {
        let Checker::Compare(assumed) = &mut self.judging.checker else { return };
        let value = &mut assumed.value;
        value.ignores_case |= judging.ignores_case;
        let has_tolerance = judging.absolute_error.or(judging.relative_error).is_some();
        if has_tolerance {
            (value.absolute, value.relative) = (judging.absolute_error, judging.relative_error);
        }
        // A tolerance that only the samples suggest stays an assumption.
        if has_tolerance || (judging.ignores_case && value.absolute.is_none()) {
            assumed.source = Source::Statement;
        }
        if judging.many_answers.is_some() {
            let (comparison, refusals) = (*value, judging.refusals.clone());
            self.judging.checker = Checker::Function(Box::new(move |_, expected, output| {
                Ok(comparison.judge_one_of_many(&refusals, expected, output))
            }));
        }
    }

    /// Says how the statement's input section was read, with the format.
    pub fn note_on_reading(&self) -> Option<String> {
        let statement = self.inputs.statement.as_ref()?;
        let is_complete = statement.reading.as_ref()?.is_complete();
        let lines =
            Vec::from_iter(statement.format()?.description().lines().map(|line| format!("    {}", printable(line))));
        let how = if is_complete { "read from" } else { "read in part from" };
        Some(format!("note: this input format was {how} {}:\n{}", statement.name, lines.join("\n")))
    }
}
