//! What `stress` says, to people and as JSON.

use std::time::Duration;

use indicatif::HumanCount;

use super::Args;
use crate::cli::console;
use crate::judge::Verdict;
use crate::search::{Plan, Refined, Retreat, abridged};
use crate::text::{count, duration, is_unsafe};
use crate::{Answer, Error, Puzzle, Result};

/// The object that `--json` prints.
#[derive(serde::Serialize)]
pub(super) struct Outcome {
    pub found: bool,
    pub cases_tried: u64,
    pub verdict: Option<Verdict>,
    pub input: Option<String>,
    pub expected: Option<String>,
    pub got: Option<String>,
    pub mistake: Option<String>,
    pub seed: u64,
}

impl Outcome {
    pub fn nothing(cases_tried: u64, seed: u64) -> Self {
        Self { found: false, cases_tried, verdict: None, input: None, expected: None, got: None, mistake: None, seed }
    }

    pub fn print(&self) -> Result<()> {
        let json = serde_json::to_string(self).map_err(Error::new)?;
        // JSON itself escapes only some of the characters that a terminal acts on.
        let spelled = |character| {
            if is_unsafe(character) { format!("\\u{:04x}", u32::from(character)) } else { character.into() }
        };
        console::emit((json.chars().map(spelled).collect::<String>() + "\n").as_bytes())
    }
}

pub(super) fn retreat(Retreat { largest, over_limit }: &Retreat) -> String {
    let kept = format!("note: sizes were kept to {} or less", HumanCount(*largest));
    match over_limit {
        Some(error) => format!("{kept}, because on a larger case {error}"),
        None => format!("{kept}, because the reference is slow on larger cases"),
    }
}

pub(super) fn dispute(number: u64) -> String {
    format!(
        "note: the stored answer of your case {number} is not the reference's, which is the one used; `validate` shows both"
    )
}

pub(super) fn nothing_found(plan: &Plan<'_, impl Puzzle>, passed: u64, took: Duration, args: &Args) -> String {
    let breakdown = plan.breakdown(passed);
    let [own, samples, suite, generated] = breakdown.map(HumanCount);
    let parts = [
        format!("{own} of yours"),
        count(samples.0, "sample"),
        format!("{suite} of the strong suite"),
        format!("{generated} generated with seed {}", args.seed),
    ];
    let parts: Vec<_> =
        parts.into_iter().zip(breakdown).filter(|&(_, cases)| cases > 0).map(|(part, _)| part).collect();
    let tried = if parts.is_empty() { String::new() } else { format!(": {}", parts.join(", ")) };
    let repeats = match plan.repeats(passed) {
        0 => String::new(),
        repeats => format!(" Without repeats, that is {}.", count(passed - repeats, "different input")),
    };
    let more = if plan.has_run_dry() {
        "hardly any new input comes; `run --all` tries every one"
    } else {
        "a longer --time or another --seed tries more"
    };
    let (tested, cases, took) = (args.tested(), count(passed, "case"), duration(took.as_nanos() as u64));
    format!(
        "No failure found. {tested} passed {cases} in {took}{tried}.{repeats}\nThat is evidence, not proof; {more}."
    )
}

/// A counterexample, ready to be told.
pub(super) struct Found<'a, P: Puzzle> {
    pub puzzle: &'a P,
    pub refined: &'a Refined<'a, P::Case>,
    pub input: Vec<u8>,
    breakdown: [u64; 4],
    args: &'a Args,
}

impl<'a, P: Puzzle> Found<'a, P> {
    pub fn new(puzzle: &'a P, refined: &'a Refined<'a, P::Case>, breakdown: [u64; 4], args: &'a Args) -> Self {
        let input = crate::puzzle::layout(puzzle, &refined.trial.case);
        Self { puzzle, refined, input, breakdown, args }
    }

    pub fn cases_tried(&self) -> u64 {
        self.breakdown.iter().sum()
    }

    pub fn outcome(&self) -> Outcome {
        let trial = &self.refined.trial;
        Outcome {
            found: true,
            cases_tried: self.cases_tried(),
            verdict: Some(trial.verdict),
            input: Some(String::from_utf8_lossy(&self.input).into_owned()),
            expected: Some(trial.expected.to_string()),
            got: trial.output.as_ref().map(Answer::to_string),
            mistake: self.refined.mistake.map(|mistake| mistake.name.clone()),
            seed: self.args.seed,
        }
    }

    pub fn headline(&self) -> String {
        let source = match self.breakdown {
            [_, 0, 0, 0] => "one of yours".to_owned(),
            [_, _, 0, 0] => "a sample".to_owned(),
            [_, _, _, 0] => "from the strong suite".to_owned(),
            _ => format!("generated with seed {}", self.args.seed),
        };
        let shrunk = match (self.refined.was_shrunk, self.refined.was_cut_short) {
            (true, false) => ", shrunk to this",
            (true, true) => ", partly shrunk; a longer --shrink-time goes further",
            (false, true) => ", not shrunk in time; a longer --shrink-time goes further",
            (false, false) => "",
        };
        let (verdict, tested) = (self.refined.trial.verdict.as_str(), self.args.tested());
        format!("{verdict}: {tested} fails case {} ({source}){shrunk}.", HumanCount(self.cases_tried()))
    }

    /// The mistake, or that none matches; nothing where no comparison was made.
    pub fn diagnosis(&self) -> Option<String> {
        match self.refined.mistake {
            Some(mistake) => Some(format!("Likely mistake ({}): {}.", mistake.name, mistake.meaning)),
            None => self.refined.was_examined.then(|| "None of the known mistakes matches its answers.".to_owned()),
        }
    }

    pub fn text(&self) -> String {
        let trial = &self.refined.trial;
        let mut text = format!("{}\n\nInput:\n{}\n", self.headline(), abridged(&self.input));
        text += &labelled("Expected:", &trial.expected.to_bytes());
        if let Some(output) = &trial.output {
            text += &labelled("Got:", &output.to_bytes());
        }
        // For two plain numbers the cause would only repeat them.
        if trial.expected.as_integer().and(trial.output.as_ref().and_then(Answer::as_integer)).is_none()
            || !self.puzzle.extras().answers_are_tokens()
        {
            text += &labelled("Cause:", trial.detail.as_bytes());
        }
        let is_native = matches!(self.args.tested().rsplit_once('.'), Some((_, "c" | "cc" | "cpp" | "cxx")));
        if is_native
            && !self.args.flags.options().toolchain.sanitize
            && matches!(trial.verdict, Verdict::Re | Verdict::Tle)
        {
            text += "If the cause could be an index out of bounds, --sanitize shows where.\n";
        }
        if let Some(line) = self.puzzle.extras().explain(&trial.case) {
            text += &format!("\nThe winning line:\n{}\n", line.trim_end());
        }
        if let Some(diagnosis) = self.diagnosis() {
            text += &format!("\n{diagnosis}\n");
        }
        text
    }
}

/// One short line goes beside its label, and anything else below it.
fn labelled(label: &str, content: &[u8]) -> String {
    match abridged(content) {
        shown if shown.trim().is_empty() => format!("{label:<9} (nothing)\n"),
        shown if shown.lines().count() == 1 => format!("{label:<9} {shown}"),
        shown => format!("{label}\n{shown}"),
    }
}
