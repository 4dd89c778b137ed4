//! What `stress` says to people.

use super::Args;
use super::worst::{Worst, shown_input};
use crate::cli::console::{labelled, standard_error};
use crate::exec::Language;
use crate::problem::{Problem, Validity};
use crate::search::{Finding, Forecast, Harm, Note, Origin, Searched, StopReason, Suspicion, Warning};
use crate::text::{abridged, count, duration, grouped, printable};
use crate::{Answer, Verdict};

/// A search that its time limit ends before this many cases says how little that is.
const FEW_CASES: u64 = 20;
const MOST_LINES_SHOWN: usize = 8;

pub(super) fn note(note: &Note) -> String {
    match note {
        Note::InvalidSample(error) => {
            format!("warning: a sample is left out, as the puzzle does not accept it: {error}")
        }
        Note::InvalidTest(error) => format!("note: left out {error}"),
        Note::Doubted { failures, first } => format!(
            "warning: {} set aside, the first with {first}, as the reference could not answer those guessed cases either; \
             if the statement allows large inputs, give its limits with --format or a puzzle file",
            count(*failures, "failing case")
        ),
        Note::SlowReference(bounds) => {
            let bounds: Vec<_> = bounds.iter().map(|(name, most)| format!("{name} up to {}", grouped(*most))).collect();
            let sizes = if bounds.is_empty() { "what it could answer".to_owned() } else { bounds.join(" and ") };
            format!("note: the reference is slow on some cases, so for checking answers sizes were kept to {sizes}")
        }
        Note::FewValid { accepted, made } => format!(
            "note: the validator accepted {:.0}% of the inputs made ({} of {}), so the search leaned on changing valid ones",
            100.0 * *accepted as f64 / *made as f64,
            grouped(*accepted),
            grouped(*made)
        ),
        Note::PassedOver(failures) => {
            format!("note: --only passed over {} with another verdict", count(*failures, "failure"))
        }
        Note::Unfinished(time) => format!(
            "warning: the time ran out during a case that had run for {}; a longer --time shows whether it ends in time",
            duration(time.as_nanos() as u64)
        ),
    }
}

pub(super) fn warning(Warning { line, message, case, harm, .. }: &Warning, tested: &str, saved: &str) -> String {
    let place = line.map_or_else(|| tested.to_owned(), |line| format!("{tested}:{line}"));
    let input = if case.bytes().len() <= 200 {
        format!("On this input, saved as {saved}:\n{}", abridged(case.bytes()))
    } else {
        format!("The input is saved as {saved}.\n")
    };
    let note = if *harm == Harm::None { "It changed no answer that was seen.\n" } else { "" };
    format!("Warning: undefined behaviour at {place}: {message}\n{input}{note}")
}

pub(super) fn suspicion(problem: &Problem<'_>, suspicion: &Suspicion, tested: &str, saved: &str) -> String {
    format!(
        "\n{tested} disagrees with the reference on an input past the guessed bounds, saved as {saved}.\n\
         If the statement allows it, this is a counterexample; an overflow is the usual cause.\n\n{}\n{}{}",
        shown_input(problem, &suspicion.case, None),
        labelled("Expected:", &suspicion.expected.to_bytes()),
        suspicion.got.as_ref().map(|got| labelled("Got:", &got.to_bytes())).unwrap_or_default()
    )
}

/// Where some cases came from, and where one did.
fn origin(origin: Origin, cases: u64, seed: u64) -> (String, String) {
    let many = |words: &str| format!("{} {words}", grouped(cases));
    match origin {
        Origin::Saved => (many("saved earlier"), "saved earlier".to_owned()),
        Origin::Corpus => (many("of yours"), "one of yours".to_owned()),
        Origin::Sample => (count(cases, "sample"), "a sample".to_owned()),
        Origin::Suite => (many("of the strong suite"), "from the strong suite".to_owned()),
        Origin::Generated => (many(&format!("generated with seed {seed}")), format!("generated with seed {seed}")),
        Origin::Mutated => (many("mutated from those"), format!("mutated with seed {seed}")),
        Origin::Listed => (many("from the list of all inputs"), "from the list of all inputs".to_owned()),
        Origin::Beyond => (many("past the guessed bounds"), "shrunk from past the guessed bounds".to_owned()),
        Origin::Large => (many("built to be costly"), "built to be costly".to_owned()),
    }
}

pub(super) fn nothing_found(problem: &Problem<'_>, searched: &Searched, args: &Args) -> String {
    let parts: Vec<_> = searched.tried.iter().map(|&(from, cases)| origin(from, cases, args.seed).0).collect();
    let (cases, took) = (searched.cases(), duration(searched.took.as_nanos() as u64));
    let (sought, did) = match args.only {
        Some(verdict) => (verdict.as_str(), "ran"),
        None => ("failure", "passed"),
    };
    let mut lines = vec![format!(
        "No {sought} found. {} {did} {} in {took}: {}.",
        args.tested(),
        count(cases, "case"),
        parts.join(", ")
    )];
    let seeks_answers = args.only.is_none_or(|only| only == Verdict::Wa);
    let can_check = (problem.has_reference() && !args.no_reference) || searched.newly_checked > 0;
    if seeks_answers && !can_check && searched.checked < cases {
        let stored = if searched.checked == 0 {
            String::new()
        } else {
            format!(", but for {}", count(searched.checked, "stored one"))
        };
        lines.push(format!(
            "There is no reference, so answers went unchecked{stored}: only crashes and limits could show."
        ));
    } else if seeks_answers && searched.checked < cases {
        lines.push(format!(
            "Answers were checked on {} of them; the rest ran without the reference.",
            grouped(searched.checked)
        ));
    }
    if let Some((source, (unreached, _))) = args.source().zip(searched.unreached.as_ref()) {
        lines.extend(super::unreached::sentence(&source, unreached));
    }
    lines.push(match searched.ending {
        StopReason::Exhausted if problem.inputs.is_unedited_guess => {
            "That is every input of the guessed format, and not proof; the real bounds may be wider.".to_owned()
        }
        StopReason::Exhausted if problem.inputs.caps().is_empty() => {
            "That is every valid input, so the search is exhaustive.".to_owned()
        }
        StopReason::Exhausted => {
            "That is every valid input under --max, so the search is exhaustive for those.".to_owned()
        }
        StopReason::RanDry => {
            "That is evidence, not proof; hardly any new input comes, so the search ended early.".to_owned()
        }
        _ if cases < FEW_CASES && args.count.is_none_or(|wanted| cases < wanted) => {
            "The search hardly ran, so that is not proof and says little; give it a longer --time.".to_owned()
        }
        _ => "That is evidence, not proof; a longer --time or another --seed tries more.".to_owned(),
    });
    lines.join("\n")
}

pub(super) fn forecast(Forecast { variable, limit, growth, largest }: &Forecast) -> String {
    let limit = duration(limit.as_nanos() as u64);
    let Some((exponent, value)) = growth else {
        return format!("Forecast: far under {limit} up to {variable} = {}.", grouped(*largest));
    };
    let growth = match exponent {
        ..1.5 => variable.clone(),
        // No loops are nested so deep.
        5.0.. => format!("c^{variable}"),
        _ => format!("{variable}^{exponent}"),
    };
    format!("Forecast: about {growth}: {limit} near {variable} = {}.", grouped(*value))
}

/// What was seen, for the last line.
pub(super) fn summary(searched: &Searched, args: &Args) -> String {
    let (tested, cases) = (args.tested(), count(searched.cases(), "case"));
    if let (None, None, Some(verdict)) = (&searched.finding, &searched.suspicion, searched.doubted_verdict()) {
        return format!("{tested} would get {verdict} on a case that the reference could not answer in time either");
    }
    match (searched.finding.as_ref().map(|finding| &finding.minimized.outcome), args.only) {
        (Some(outcome), _) if outcome.assumption.is_none() => format!("{tested} gets {}", outcome.verdict),
        (Some(outcome), _) if outcome.verdict != Verdict::Wa => format!("{tested} would get {}", outcome.verdict),
        (None, Some(verdict)) if searched.suspicion.is_none() => format!("no {verdict} of {tested} in {cases}"),
        (None, None) if searched.suspicion.is_none() => format!("no failure of {tested} in {cases}"),
        _ => format!("{tested} disagrees with the expected answer"),
    }
}

/// A counterexample, ready to be told.
pub(super) struct Found<'a> {
    pub problem: &'a Problem<'a>,
    pub finding: &'a Finding,
    pub worst: Option<Worst<'a>>,
    pub args: &'a Args,
}

impl Found<'_> {
    pub fn headline(&self) -> String {
        let found = &self.finding.minimized;
        let shrunk = match (found.was_shrunk, found.was_cut_short) {
            (true, false) => ", shrunk to this",
            (true, true) => ", partly shrunk; a longer --shrink-time goes further",
            (false, true) => ", not shrunk in time; a longer --shrink-time goes further",
            (false, false) => "",
        };
        let (source, number) = (origin(self.finding.origin, 1, self.args.seed).1, grouped(self.finding.number));
        let doubt = match (found.validity, &found.valid_original) {
            (_, Some(_)) => " The case as found is valid; it was shrunk within a guessed format.",
            (Validity::Guessed, None) => " Its format was guessed, so check that the statement allows it.",
            _ => "",
        };
        let (verdict, tested) = (found.outcome.verdict, self.args.tested());
        let opening = match (found.outcome.assumption, verdict) {
            (None, _) => format!("{verdict}: {tested} fails case"),
            (Some(_), Verdict::Wa) => format!("Disagreement: {tested} gives another answer on case"),
            (Some(_), _) => format!("Disagreement: {tested} would get {verdict} on case"),
        };
        format!("{opening} {number} ({source}){shrunk}.{doubt}")
    }

    /// The mistake, or that none matches; nothing where no comparison was made.
    pub fn diagnosis(&self) -> Option<String> {
        match &self.finding.minimized.mistake {
            Some(mistake) => Some(format!("Likely mistake ({}): {}.", mistake.name, mistake.meaning)),
            None => self
                .finding
                .minimized
                .was_examined
                .then(|| "None of the known mistakes matches its answers.".to_owned()),
        }
    }

    pub fn text(&self) -> String {
        let (found, explanation) = (&self.finding.minimized, &self.finding.explanation);
        let outcome = &found.outcome;
        let mut text =
            format!("{}\n\n{}\n", self.headline(), shown_input(self.problem, &found.case, self.worst.as_ref()));
        text.extend(outcome.transcript.as_ref().map(|transcript| transcript.text() + "\n"));
        // Only a checker looks at what an interactor writes.
        let has_answers = self.problem.interactor().is_none() || self.problem.checker_program().is_some();
        let answer_line = |label, answer: &Answer| has_answers.then(|| labelled(label, &answer.to_bytes()));
        for (label, answer) in [("Expected:", &found.expected), ("Got:", &outcome.output)] {
            text.extend(answer.as_ref().and_then(|answer| answer_line(label, answer)));
        }
        // For two plain numbers the cause would only repeat them.
        let are_numbers = [&found.expected, &outcome.output]
            .iter()
            .all(|answer| answer.as_ref().and_then(Answer::as_integer).is_some());
        let is_plain = self.problem.cell_style().flat_answers || self.problem.calling.signature().is_some();
        if !are_numbers || outcome.is_flaky || !is_plain {
            text += &labelled("Cause:", outcome.reason_beside_stderr().as_bytes());
        }
        text += &standard_error(&outcome.stderr);
        text.extend(self.worst.iter().filter_map(Worst::growth).map(|growth| growth + "\n"));
        let is_native = matches!(Language::of_file(self.args.tested().as_ref()), Some(Language::C | Language::Cpp));
        if found.is_like_judge {
            text +=
                "It fails when built as a judge builds it, through undefined behaviour that another build may hide.\n";
        } else if is_native && !self.args.flags.options().toolchain.is_sanitized() && outcome.verdict == Verdict::Re {
            text += "If the cause could be an index out of bounds, --sanitize shows where.\n";
        }
        if let Some((case, output)) = &explanation.nearest_pass {
            text += &format!(
                "\nThe nearest input that passes:\n{}{}",
                abridged(case.bytes()),
                answer_line("Got:", output).unwrap_or_default()
            );
        }
        if !explanation.lines.is_empty() {
            text += "\nLines that only failing cases reach:\n";
            let shown = |(number, line): &(u32, String)| {
                format!("{number:>5}  {}\n", printable(String::from_iter(line.chars().take(110))))
            };
            text.extend(explanation.lines.iter().take(MOST_LINES_SHOWN).map(shown));
        }
        if let Some(game) = &self.problem.game {
            text += &format!("\nThe winning line:\n{}\n", (game.explain)(&found.case).trim_end());
        }
        text.extend(self.diagnosis().map(|diagnosis| format!("\n{diagnosis}\n")));
        text
    }
}
