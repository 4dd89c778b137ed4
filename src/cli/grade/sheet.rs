//! The grades of a test set, as text and as CSV.

use std::collections::BTreeMap;

use indicatif::HumanCount;

use crate::Answer;
use crate::corpus::{Item, omitted};
use crate::grade::{Catch, Entry, Subject};
use crate::problem::Problem;
use crate::problem::mistakes::{Likelihood, Mistake};
use crate::puzzle::Case;
use crate::report::row::{CELL_LIMIT, cut};
use crate::text::{abridged, cell, count, excerpt, table};

const COLUMNS: &str = "puzzle,mistake,kind,family,result,case,input,answer,wrong_answer,verdict,meaning\n";
/// How many missed mistakes the text gives an input for.
const MISSES_SHOWN: usize = 20;
const LONGEST_SHOWN: usize = 2000;

/// A line of source, cut if it is very long.
pub(super) fn short_line(line: &str) -> String {
    line.char_indices().nth(160).map_or_else(|| line.to_owned(), |(end, _)| format!("{}...", &line[..end]))
}

impl Entry<'_> {
    fn mistake(&self) -> Option<&Mistake> {
        if let Subject::Mistake(_, mistake) = self.subject { Some(mistake) } else { None }
    }

    /// A mutant's line, before and after.
    fn change(&self) -> Option<(&str, &str)> {
        if let Subject::Mutant { before, after, .. } = &self.subject { Some((before, after)) } else { None }
    }

    fn family(&self) -> Option<&'static str> {
        if let Subject::Mutant { family, .. } = self.subject {
            Some(family)
        } else {
            self.mistake().map(|mistake| mistake.family)
        }
    }

    fn meaning(&self) -> Option<String> {
        let change = self.change().map(|(before, after)| format!("`{before}` becomes `{after}`"));
        change.or_else(|| self.mistake().map(|mistake| mistake.meaning.clone()))
    }

    /// A mutant that no input exposes may well be right, and is not held against the test set.
    fn counts(&self) -> bool {
        self.change().is_none() || !matches!(self.catch, Catch::Unexposed)
    }

    fn kind(&self) -> &'static str {
        match self.mistake().map(|mistake| mistake.likelihood) {
            None if self.change().is_some() => "mutant",
            None => "program",
            Some(Likelihood::Listed) => "listed",
            Some(Likelihood::Plausible) => "plausible",
            Some(_) => "derived",
        }
    }

    fn result(&self) -> &'static str {
        match self.catch {
            Catch::Caught(..) => "caught",
            Catch::Missed(_) => "missed",
            Catch::Unexposed => "unexposed",
            Catch::Unbuilt(_) => "unbuilt",
        }
    }
}

pub(super) struct Sheet<'a> {
    pub problem: &'a Problem<'a>,
    pub items: &'a [Item],
    /// The programs, the mistakes from the likeliest down, and the mutants.
    pub entries: Vec<Entry<'a>>,
    /// What else the test set lacks, a paragraph each.
    pub gaps: Vec<String>,
}

impl Sheet<'_> {
    pub fn misses_held_against(&self) -> impl Iterator<Item = &Entry<'_>> {
        self.entries.iter().filter(|entry| entry.counts() && !entry.is_caught())
    }

    fn catcher(&self, entry: &Entry<'_>) -> String {
        if let Catch::Caught(at, _) = entry.catch { self.items[at].label.to_string() } else { String::new() }
    }

    pub fn csv(&self) -> Vec<u8> {
        let (mut csv, style) = (COLUMNS.as_bytes().to_vec(), self.problem.cell_style());
        let text = |text: &str| cell::encode(text.as_bytes());
        let answer = |answer: &Answer| cut(&cell::encode_lines(&answer.to_bytes(), style.flat_answers), CELL_LIMIT);
        for entry in &self.entries {
            let witness = entry.witness();
            let input = witness.map(|witness| witness.case.bytes()).map(|input| {
                // A long input that catches is in the test set already; one for a miss is nowhere else.
                let is_spare = input.len() > CELL_LIMIT && entry.is_caught();
                if is_spare { omitted(input) } else { cell::encode_lines(input, style.flat_inputs) }
            });
            let cells = [
                Some(text(&self.problem.name)),
                Some(text(&entry.name)),
                Some(entry.kind().to_owned()),
                entry.family().map(str::to_owned),
                Some(entry.result().to_owned()),
                Some(text(&self.catcher(entry))),
                input,
                witness.and_then(|witness| witness.expected.as_ref()).map(answer),
                witness.and_then(|witness| witness.outcome.output.as_ref()).map(answer),
                witness.map(|witness| witness.outcome.verdict.as_str().to_owned()),
                entry.meaning().map(|meaning| cut(&text(&meaning), CELL_LIMIT)),
            ];
            cell::push_row(&mut csv, &cells.map(Option::unwrap_or_default));
        }
        csv
    }

    pub fn totals(&self) -> String {
        let share = |(kind, noun): (&str, &str)| {
            let of_kind = || self.entries.iter().filter(|entry| entry.kind() == kind && entry.counts());
            let (caught, all) = (of_kind().filter(|entry| entry.is_caught()).count(), of_kind().count());
            (all > 0).then(|| format!("{} of {}", HumanCount(caught as u64), count(all as u64, noun)))
        };
        let kinds = [
            ("program", "program"),
            ("listed", "listed mistake"),
            ("plausible", "plausible one"),
            ("derived", "derived one"),
            ("mutant", "mutant"),
        ];
        let shares: Vec<_> = kinds.into_iter().filter_map(share).collect();
        let shares = if shares.is_empty() { "nothing, as no mutant was exposed".to_owned() } else { shares.join(", ") };
        format!("Caught by {}: {shares}.", count(self.items.len() as u64, "case"))
    }

    pub fn text(&self, has_csv: bool) -> String {
        let named = self.entries.iter().filter(|entry| matches!(entry.kind(), "program" | "listed"));
        let rows = named.clone().map(|entry| {
            let remark = match entry.catch {
                Catch::Unexposed => "no failing input found; it may be right".to_owned(),
                Catch::Unbuilt(_) => "CE".to_owned(),
                _ => self.catcher(entry),
            };
            vec![entry.name.clone(), entry.result().to_owned(), remark]
        });
        let sections = [
            named.clone().next().map(|_| table(&["mistake or program", "result", "first by case"], 0..0, rows)),
            self.families(),
            self.misses(has_csv),
            self.unexposed_mutants(),
        ];
        Vec::from_iter(sections.into_iter().flatten().chain(self.gaps.iter().cloned()).chain([self.totals()]))
            .join("\n\n")
    }

    fn unexposed_mutants(&self) -> Option<String> {
        let mutants: Vec<_> = self.entries.iter().filter(|entry| !entry.counts()).collect();
        let mut text = format!(
            "No input was found that exposes {}, which may be right:",
            count(mutants.len() as u64, "more mutant")
        );
        for (entry, (_, after)) in mutants.iter().filter_map(|entry| Some((entry, entry.change()?))).take(MISSES_SHOWN)
        {
            text += &format!("\n  {} ({}): {}", entry.name, entry.family()?, short_line(after));
        }
        if mutants.len() > MISSES_SHOWN {
            text += &format!("\n  and {} more, which --csv lists", mutants.len() - MISSES_SHOWN);
        }
        (!mutants.is_empty()).then_some(text)
    }

    fn families(&self) -> Option<String> {
        let mut families = BTreeMap::<_, [usize; 2]>::new();
        for (entry, family) in
            self.entries.iter().filter(|entry| entry.counts()).filter_map(|entry| Some((entry, entry.family()?)))
        {
            families.entry(family).or_default()[usize::from(!entry.is_caught())] += 1;
        }
        let rows = families
            .iter()
            .map(|(family, [caught, missed])| vec![family.to_string(), caught.to_string(), missed.to_string()]);
        (!families.is_empty()).then(|| table(&["family of mistakes", "caught", "missed"], 1..3, rows))
    }

    /// An input, or a description of a long one.
    fn shown(&self, case: &Case) -> String {
        let format = self.problem.inputs.stated_format().filter(|_| case.bytes().len() > LONGEST_SHOWN);
        let described =
            format.and_then(|format| Some(format!("[{}]", format.describe(&format.parse(&case.text()).ok()?))));
        described.unwrap_or_else(|| abridged(case.bytes()))
    }

    fn misses(&self, has_csv: bool) -> Option<String> {
        let mut missed: Vec<_> = (self.entries.iter())
            .filter_map(|entry| if let Catch::Missed(witness) = &entry.catch { Some((entry, witness)) } else { None })
            .collect();
        let programs = missed.iter().filter(|(entry, _)| entry.kind() == "program").count();
        let unshown = missed.split_off(missed.len().min(programs + MISSES_SHOWN)).len() as u64;
        let mut text = "Inputs that catch what was missed:".to_owned();
        for &(entry, witness) in &missed {
            let meaning = entry.mistake().map(|mistake| format!(": {}", mistake.meaning)).unwrap_or_default();
            let brief = |answer: &Answer| excerpt(answer.to_bytes().trim_ascii());
            let given = match &witness.outcome.output {
                Some(output) => brief(output),
                None if entry.mistake().is_some() => "no legal game".to_owned(),
                None => witness.outcome.verdict.as_str().to_owned(),
            };
            let expected =
                witness.expected.as_ref().map(|answer| format!("expected {}, ", brief(answer))).unwrap_or_default();
            text += &format!("\n\n{}{meaning} ({expected}gets {given})", entry.name);
            if let Some((before, after)) = entry.change() {
                text += &format!("\n  - {}\n  + {}", short_line(before), short_line(after));
            }
            text.extend(self.shown(&witness.case).lines().map(|line| format!("\n  {line}")));
        }
        if unshown > 0 {
            let place = if has_csv { "The CSV has" } else { "--csv FILE gives" };
            text += &format!("\n\n{place} inputs for these and {} more.", HumanCount(unshown));
        }
        (!missed.is_empty()).then_some(text)
    }
}
