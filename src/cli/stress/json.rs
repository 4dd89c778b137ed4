//! The object that `stress --json` prints. New keys go last.

use serde::Serialize;

use crate::cli::console;
use crate::problem::{Turn, Validity};
use crate::puzzle::{Assumption, Case};
use crate::search::{Searched, StopReason};
use crate::text::is_unsafe;
use crate::{Answer, Conclusion, Error, Result, Verdict};

#[derive(Default, Serialize)]
pub(super) struct Json {
    pub found: bool,
    pub cases_tried: u64,
    pub verdict: Option<Verdict>,
    pub input: Option<String>,
    pub expected: Option<String>,
    pub got: Option<String>,
    pub mistake: Option<String>,
    pub seed: u64,
    pub validity: Option<Validity>,
    pub flaky: bool,
    pub nearest_passing: Option<String>,
    pub failing_lines: Vec<u32>,
    pub warnings: Vec<Warning>,
    pub answers_checked: u64,
    pub exhaustive: bool,
    pub unreached_lines: Option<Vec<u32>>,
    pub exchange: Option<Vec<Turn>>,
    pub worst_case: Option<super::worst::Json>,
    pub beyond_guess: Option<Suspicion>,
    pub conclusion: Option<Conclusion>,
    pub assumption: Option<Assumption>,
    pub valid_input: Option<String>,
    pub forecast: Option<String>,
    pub left_out: u64,
    /// What of the statement was not understood.
    pub unread: Vec<String>,
}

#[derive(Serialize)]
pub(super) struct Suspicion {
    input: Option<String>,
    expected: String,
    got: Option<String>,
    file: String,
}

impl Suspicion {
    pub fn of(found: &crate::search::Suspicion, file: &str) -> Self {
        let (expected, got) = (found.expected.to_string(), found.got.as_ref().map(Answer::to_string));
        Self { input: unless_long(&found.case), expected, got, file: file.to_owned() }
    }
}

fn unless_long(case: &Case) -> Option<String> {
    (case.bytes().len() <= 64 << 10).then(|| case.text().into_owned())
}

#[derive(Serialize)]
pub(super) struct Warning {
    line: Option<u32>,
    message: String,
    input: Option<String>,
    file: Option<String>,
}

impl Json {
    /// `warning_files` says where each warning's input was saved.
    pub fn of(searched: &Searched, seed: u64, warning_files: &[String]) -> Self {
        let warning = |(at, warning): (usize, &crate::search::Warning)| Warning {
            line: warning.line,
            message: warning.message.clone(),
            input: unless_long(&warning.case),
            file: warning_files.get(at).cloned(),
        };
        let mut json = Self {
            cases_tried: searched.cases(),
            seed,
            warnings: searched.warnings.seen.iter().enumerate().map(warning).collect(),
            answers_checked: searched.checked,
            exhaustive: searched.ending == StopReason::Exhausted,
            unreached_lines: searched.unreached.as_ref().map(|(lines, _)| lines.clone()),
            conclusion: (searched.ending != StopReason::Interrupted).then(|| searched.ruling().conclusion()),
            assumption: searched.ruling().assumption(),
            forecast: searched.forecast.as_ref().map(super::tell::forecast),
            left_out: searched.left_out.total(),
            ..Self::default()
        };
        if let Some(finding) = &searched.finding {
            let (found, explanation) = (&finding.minimized, &finding.explanation);
            (json.found, json.verdict, json.flaky) = (true, Some(found.outcome.verdict), found.outcome.is_flaky);
            (json.input, json.validity) = (Some(found.case.text().into_owned()), Some(found.validity));
            [json.expected, json.got] =
                [&found.expected, &found.outcome.output].map(|answer| answer.as_ref().map(Answer::to_string));
            json.valid_input = found.valid_original.as_ref().and_then(|(case, _)| unless_long(case));
            json.exchange = found.outcome.transcript.as_ref().map(|transcript| transcript.turns());
            json.mistake = found.mistake.as_ref().map(|mistake| mistake.name.clone());
            json.nearest_passing = explanation.nearest_pass.as_ref().map(|(case, _)| case.text().into_owned());
            json.failing_lines = explanation.lines.iter().map(|&(line, _)| line).collect();
        }
        json
    }

    pub fn print(&self) -> Result<()> {
        let json = serde_json::to_string(self).map_err(Error::new)?;
        // JSON itself escapes only some of the characters that a terminal acts on.
        let mut text = String::with_capacity(json.len() + 1);
        for character in json.chars() {
            if is_unsafe(character) {
                text += &format!("\\u{:04x}", u32::from(character))
            } else {
                text.push(character)
            }
        }
        console::emit((text + "\n").as_bytes())
    }
}
