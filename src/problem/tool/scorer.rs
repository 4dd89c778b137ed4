//! A program that scores an output of an optimisation problem, and how such a program gives its score.

use std::ffi::OsString;
use std::path::Path;
use std::sync::{LazyLock, OnceLock};

use regex::Regex;

use super::ending::{has_crashed, last_words};
use super::{Convention, GARBLED, OUTPUT_FILE, Tool, on_case};
use crate::exec::{Ending, INPUT_FILE, Job, Run};
use crate::problem::Objective;
use crate::puzzle::{Assumption, Case, Credit, Judgement};
use crate::text::{excerpt, printable};
use crate::{Answer, Result};

/// Where AtCoder's visualiser draws the output.
const PAGE_FILE: &str = "vis.html";
const HOW_TO_SCORE: &str = "It must print \"Score = N\" or a bare number, or exit with 1 to reject.";

static SCORE_LINE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?i)^\W*score\s*[=:]\s*(\S+)$").expect("a valid pattern"));
/// With one of these, a remark beside a score of 0 is a reason against the output.
static REJECTION: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new("(?i-u)illegal|invalid|error|wrong|bad |fail|out of|too (many|few|long)|exceed|unexpected|cannot|can't")
        .expect("a valid pattern")
});

pub(crate) struct Scorer {
    pub tool: Tool,
    pub objective: Objective,
    zero: OnceLock<Zero>,
}

/// What a tool means by a score of 0 with a remark.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Zero {
    Illegal,
    Score,
    Unknown,
}

/// What a scorer or a tester made of a solution.
pub(crate) struct Scored {
    pub judgement: Judgement,
    /// The visualiser's; empty if there is none.
    pub page: Vec<u8>,
}

/// A score as it was printed on one stream.
#[derive(Debug, PartialEq)]
pub(super) struct Printed {
    pub points: f64,
    /// Whether it came as `Score = N`.
    is_labelled: bool,
    /// The last other line of that stream.
    pub remark: String,
}

impl Printed {
    /// The last `Score = N`, or else a last line that is a number.
    pub fn find(stream: &[u8]) -> Option<Self> {
        let text = String::from_utf8_lossy(stream);
        let mut lines: Vec<&str> = text.lines().map(str::trim).filter(|line| !line.is_empty()).collect();
        let labelled =
            lines.iter().enumerate().rev().find_map(|(at, line)| Some((at, SCORE_LINE.captures(line)?.get(1)?)));
        let (at, number) =
            labelled.map(|(at, number)| (at, number.as_str())).or(lines.iter().copied().enumerate().next_back())?;
        let points = number.parse().ok().filter(|points: &f64| points.is_finite())?;
        lines.remove(at);
        Some(Self { points, is_labelled: labelled.is_some(), remark: remark(&lines) })
    }
}

fn remark(lines: &[&str]) -> String {
    printable(lines.last().unwrap_or(&"")).chars().take(400).collect()
}

/// For the fuzzer: any bytes give a finite score or none.
pub(crate) fn read_any_score(bytes: &[u8]) -> Result<(), String> {
    match Printed::find(bytes) {
        Some(printed) if !printed.points.is_finite() => Err("a score is not finite".to_owned()),
        _ => Ok(()),
    }
}

impl Convention {
    /// AtCoder's, for a program or a build in its `tools/`.
    pub fn of_scorer(path: &Path) -> Self {
        let is_atcoders = |folder: &Path| folder.ends_with("tools") && folder.join("seeds.txt").is_file();
        if path.ancestors().any(is_atcoders) { Self::AtCoder } else { Self::Testlib }
    }
}

impl Tool {
    /// What a scorer or a tester means by its `run`, in which it `printed` a score, perhaps with a `reason` against it.
    pub(super) fn judge_score(
        &self,
        run: &Run,
        printed: Option<&Printed>,
        reason: &str,
        objective: Objective,
        zero: impl FnOnce() -> Result<Zero>,
    ) -> Result<Judgement> {
        let rejection = |why: &str| Judgement::rejected(format!("the {} rejects it ({why})", self.role.as_str()));
        match self.objection(run) {
            Ok(None) => {}
            Ok(Some(objection)) => return Ok(rejection(&objection.why)),
            // Most often the output is malformed, but the fault may be the tool's own.
            Err(_) if has_crashed(run) || matches!(run.ending, Ending::Signaled(_)) => {
                return Ok(Judgement { assumption: Some(Assumption::ScorerCrashed), ..rejection(&last_words(run)) });
            }
            Err(error) => return Err(error),
        }
        let Some(printed) = printed else {
            let said = excerpt([&run.stdout[..], &run.stderr].concat().trim_ascii());
            return Err(self.failure(format_args!("it printed no score, but \"{said}\"")).noting(HOW_TO_SCORE));
        };
        // AtCoder's tools give an illegal output 0 and a reason, and exit with 0.
        let is_atcoders = self.convention == Convention::AtCoder;
        let has_reason = !reason.is_empty() && (printed.is_labelled || is_atcoders);
        if printed.points == 0.0 && has_reason {
            match if is_atcoders || REJECTION.is_match(reason) { Zero::Illegal } else { zero()? } {
                Zero::Illegal => return Ok(rejection(reason)),
                Zero::Unknown => return Ok(Judgement { assumption: Some(Assumption::ZeroScore), ..rejection(reason) }),
                Zero::Score => {}
            }
        } else if printed.points == 0.0 && is_atcoders && objective == Objective::Min {
            return Ok(rejection("Score = 0"));
        }
        Ok(Judgement { credit: Some(Credit::Points(printed.points + 0.0)), ..Judgement::ACCEPTED })
    }
}

impl Scorer {
    pub fn new(tool: Tool, objective: Objective) -> Self {
        Self { tool, objective, zero: OnceLock::new() }
    }

    fn run(&self, case: &Case, output: &[u8]) -> Result<Run> {
        let arguments = [INPUT_FILE, OUTPUT_FILE].map(OsString::from);
        let files = [(INPUT_FILE, case.bytes()), (OUTPUT_FILE, output)];
        self.tool.run(Job { arguments: &arguments, files: &files, collect: &[PAGE_FILE], ..Job::default() })
    }

    /// Tells by how it treats an output that is illegal for certain.
    fn meaning_of_zero(&self, case: &Case) -> Result<Zero> {
        if let Some(&known) = self.zero.get() {
            return Ok(known);
        }
        let run = self.run(case, GARBLED)?;
        let printed = Printed::find(&run.stdout).or_else(|| Printed::find(&run.stderr));
        let zero = match self.tool.objection(&run) {
            Ok(Some(_)) => Zero::Score,
            Ok(None) if printed.is_some_and(|printed| printed.points == 0.0) => Zero::Illegal,
            _ => Zero::Unknown,
        };
        Ok(*self.zero.get_or_init(|| zero))
    }

    pub fn score(&self, case: &Case, output: &Answer) -> Result<Scored> {
        let score = || {
            let mut run = self.run(case, &output.to_bytes())?;
            let page = run.collected.pop().flatten().unwrap_or_default();
            let on_stdout = Printed::find(&run.stdout);
            let other_stream = String::from_utf8_lossy(if on_stdout.is_some() { &run.stderr } else { &run.stdout });
            let other_remark = remark(&Vec::from_iter(other_stream.trim().lines()));
            let printed = on_stdout.or_else(|| Printed::find(&run.stderr));
            let own_remark = printed.as_ref().map(|printed| &printed.remark).filter(|remark| !remark.is_empty());
            let reason = own_remark.unwrap_or(&other_remark);
            let zero = || self.meaning_of_zero(case);
            Ok(Scored { judgement: self.tool.judge_score(&run, printed.as_ref(), reason, self.objective, zero)?, page })
        };
        score().map_err(|error| on_case(error, case))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_labelled_score_counts_and_else_a_last_bare_number() {
        let points = |text: &str| Printed::find(text.as_bytes()).map(|printed| printed.points);
        assert_eq!(points("Score = 1\r\nScore = 12.5\r\n7\r\n"), Some(12.5));
        assert_eq!(points("\u{feff}score: -3"), Some(-3.0));
        assert_eq!(points("checking\n 1e3 \n\n"), Some(1000.0));
        assert_eq!(["", "3 4", "bad move: Score = 5", "Score = NaN\n4", "inf"].map(points), [None; 5]);
        assert_eq!(Printed::find(b"out of range\nScore = 0\n").unwrap().remark, "out of range");
    }
}
