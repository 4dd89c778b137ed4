//! How one solution did on one case.

use std::fmt::{self, Display};

use crate::exec::{Failure, Start};
use crate::problem::{Problem, TestResult, Transcript, Validity};
use crate::puzzle::{Assumption, Credit, Judgement};
use crate::{Answer, Verdict};

/// What does not apply is `None`.
#[derive(Debug, Clone)]
pub(crate) struct Outcome {
    pub verdict: Verdict,
    pub cause: Option<Box<Cause>>,
    /// Whether it failed, though another run of the same case passed.
    pub is_flaky: bool,
    /// What it printed, if it ended normally.
    pub output: Option<Answer>,
    pub wall_ns: Option<u64>,
    pub cpu_ns: Option<u64>,
    pub peak_kib: Option<u64>,
    pub start: Option<Start>,
    /// What it and the interactor said, if it failed.
    pub transcript: Option<Box<Transcript>>,
    /// What it wrote to standard error, unless its output was accepted.
    pub stderr: Vec<u8>,
    /// What its verdict rests on, if that is not certain.
    pub assumption: Option<Assumption>,
    /// What the checker, the interactor or the scorer gave it, and the points that [`Self::award`] makes of that.
    pub credit: Option<Credit>,
    pub points: Option<f64>,
    /// Only an optimisation problem keeps these.
    pub artifacts: Option<Box<Artifacts>>,
}

/// What a run leaves to look at, beside its output.
#[derive(Debug, Clone, Default)]
pub(crate) struct Artifacts {
    /// What it had printed, if it failed before it had an output.
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
    /// The visualiser's.
    pub page: Vec<u8>,
}

/// Why a verdict is not `AC`, or may not be on a judge.
#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Cause {
    /// The compiler's first error.
    CompileError(String),
    /// The program did not end normally.
    Failed(Failure),
    /// A solver in this process panicked.
    Panic(String),
    /// What is wrong with the output.
    Mismatch(String),
    /// What the interactor has against it.
    Rejected(String),
    /// The output is not the stored answer, but the reference takes its side.
    DisputedMismatch(String),
    /// Two builds of one source print different things.
    BuildsDisagree(String),
    /// It overflows, and a build with wider integers gives another answer.
    Overflow(String),
    /// The case breaks an invariant of the problem's solvers.
    Breach(String),
    /// There is no reference, and no answer that most programs share.
    NoMajority,
    /// It passes here, and overflows the stack that its runtime usually has.
    NeedsLargeStack,
}

impl Cause {
    fn verdict(&self) -> Verdict {
        match self {
            Self::CompileError(_) => Verdict::Ce,
            Self::Failed(Failure::Crash(_)) | Self::Panic(_) => Verdict::Re,
            Self::Failed(Failure::Time(_)) => Verdict::Tle,
            Self::Failed(Failure::Memory(_)) => Verdict::Mle,
            Self::Failed(Failure::Output(_)) => Verdict::Ole,
            Self::Mismatch(_) | Self::DisputedMismatch(_) | Self::BuildsDisagree(_) | Self::Breach(_) => Verdict::Wa,
            Self::Rejected(_) | Self::Overflow(_) => Verdict::Wa,
            Self::NoMajority => Verdict::Ref,
            Self::NeedsLargeStack => Verdict::Ac,
        }
    }
}

impl Display for Cause {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::CompileError(words) | Self::Panic(words) | Self::Mismatch(words) | Self::Rejected(words) => {
                formatter.write_str(words)
            }
            Self::Failed(failure) => failure.fmt(formatter),
            Self::DisputedMismatch(fault) => {
                write!(formatter, "{fault}; the reference agrees with this output, so the stored answer may be wrong")
            }
            Self::BuildsDisagree(fault) => write!(formatter, "two builds of it disagree ({fault})"),
            Self::Overflow(fault) => {
                write!(formatter, "it overflows, and with wider integers its answer changes ({fault})")
            }
            Self::Breach(breach) => write!(formatter, "invariant broken: {breach}"),
            Self::NoMajority => formatter.write_str("unchecked: no majority of the programs agrees on an answer"),
            Self::NeedsLargeStack => formatter.write_str(
                "it passes only with our larger stack; a judge that leaves the runtime its usual one would give RE",
            ),
        }
    }
}

impl Outcome {
    /// An outcome that nothing has checked or measured.
    #[inline]
    pub fn unchecked(output: Option<Answer>) -> Self {
        let (verdict, is_flaky, transcript) = (Verdict::Ref, false, None);
        Self {
            verdict,
            cause: None,
            is_flaky,
            output,
            wall_ns: None,
            cpu_ns: None,
            peak_kib: None,
            start: None,
            transcript,
            stderr: Vec::new(),
            assumption: None,
            credit: None,
            points: None,
            artifacts: None,
        }
    }

    /// Gives it this cause, and the verdict that goes with it.
    pub fn blame(&mut self, cause: Cause) {
        (self.verdict, self.cause) = (cause.verdict(), Some(Box::new(cause)));
    }

    pub fn because(mut self, cause: Cause) -> Self {
        self.blame(cause);
        self
    }

    /// Gives it the verdict of its output.
    #[inline]
    pub fn settle(&mut self, judgement: Judgement) {
        self.assumption = judgement.assumption;
        if judgement.credit.is_some() || judgement.is_rejected() {
            self.credit = judgement.credit;
        }
        match judgement.verdict {
            Verdict::Wa => self.blame(Cause::Mismatch(judgement.message)),
            verdict => self.verdict = verdict,
        }
    }

    /// Gives it the points that the problem has for it on the test of this name.
    pub fn award(&mut self, problem: &Problem<'_>, test: &str) {
        self.points = match &problem.judging.scoring {
            Some(scoring) => scoring.points(test, self.verdict, self.credit),
            None => self.credit.map(Credit::value),
        };
    }

    /// Adds what follows from its test: the doubt of a guessed input, and any points.
    #[inline]
    pub fn complete(&mut self, problem: &Problem<'_>, test: &impl Display, validity: Validity) {
        self.set_validity(validity);
        if self.credit.is_some() || problem.judging.scoring.is_some() {
            self.award(problem, &test.to_string());
        }
    }

    pub fn result(&self) -> TestResult {
        TestResult { verdict: self.verdict, points: self.points }
    }

    /// Says why its input is taken to be valid. A failure on a guessed one is only a disagreement.
    #[inline]
    pub fn set_validity(&mut self, validity: Validity) {
        if !validity.is_known() && self.verdict.is_failure() && self.verdict != Verdict::Ce {
            self.assumption.get_or_insert(Assumption::GuessedInput);
        }
    }

    /// Whether it has the same verdict as `other`, and its output is as surely wrong.
    pub fn fails_like(&self, other: &Self) -> bool {
        let doubt = |outcome: &Self| outcome.assumption.filter(|&assumption| assumption != Assumption::GuessedInput);
        self.verdict == other.verdict && doubt(self) == doubt(other)
    }

    /// As the `detail` column has it.
    pub fn detail(&self) -> String {
        let detail = match &self.transcript {
            Some(transcript) => format!("{}; {}", self.reason(), transcript.summary()),
            None => self.reason(),
        };
        self.assumption.map_or_else(|| detail.clone(), |assumption| assumption.mark(&detail))
    }

    /// The cause for a reader who is shown standard error too, and so without the lines that a crash quotes from that.
    pub fn reason_beside_stderr(&self) -> String {
        let reason = self.reason();
        let stderr = crate::text::printable(&self.stderr);
        let last_line = stderr.lines().map(str::trim).rfind(|line| !line.is_empty() && reason.contains(line));
        match (self.cause.as_deref(), reason.split_once(": ").filter(|_| !self.is_flaky), last_line) {
            (Some(Cause::Failed(Failure::Crash(_))), Some((ending, words)), Some(last_line)) => {
                format!("{ending}{}", words.rsplit_once(last_line).map_or("", |(_, advice)| advice))
            }
            _ => reason,
        }
    }

    /// The cause in words.
    pub fn reason(&self) -> String {
        let flaky = if self.is_flaky { "flaky, as another run of this case passed: " } else { "" };
        self.cause.as_ref().map(|cause| format!("{flaky}{cause}")).unwrap_or_default()
    }
}
