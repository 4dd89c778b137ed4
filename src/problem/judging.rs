//! What decides whether an output is right.

use std::sync::Arc;

use super::answers::Answers;
use super::tool::{CheckerProgram, Reference, Scorer, Tool};
use super::{Comparison, Fact, Scoring, Source};
use crate::puzzle::{Case, Judgement};
use crate::text::decode;
use crate::{Answer, Result, Solver};

pub(crate) struct Judging<'a> {
    /// The first is the reference. There may be none.
    pub solvers: Vec<Box<dyn Solver<Case> + 'a>>,
    /// The reference, if it is a program.
    pub reference: Option<Arc<Reference>>,
    pub checker: Checker<'a>,
    /// Whether a checker lies beside a puzzle file that does not name it, and so may accept other answers.
    pub has_unnamed_checker: bool,
    pub scoring: Option<Scoring>,
    /// A package's own program for the points of a group.
    pub grader: Option<Tool>,
    /// Why no solution can be judged, such as a kind of problem that is not supported.
    pub obstacle: Option<&'static str>,
}

/// Gets the case, the expected answer and an output.
type JudgeOutput<'a> = dyn Fn(&Case, &Answer, &Answer) -> Result<Judgement> + Send + Sync + 'a;

pub(crate) enum Checker<'a> {
    Compare(Fact<Comparison>),
    Program(Box<CheckerProgram>),
    Scorer(Box<Scorer>),
    /// The results of a function, which are JSON.
    Values(Answers),
    Function(Box<JudgeOutput<'a>>),
}

impl Default for Judging<'_> {
    fn default() -> Self {
        let checker = Checker::Compare(Fact::assumed(Comparison::TOKENS));
        Self {
            solvers: Vec::new(),
            reference: None,
            checker,
            has_unnamed_checker: false,
            scoring: None,
            grader: None,
            obstacle: None,
        }
    }
}

impl Checker<'_> {
    /// Whether nobody has said how outputs are judged.
    pub fn is_assumed(&self) -> bool {
        matches!(self, Self::Compare(Fact { source: Source::Assumed, .. }))
    }

    /// With no `expected`, only a program can tell.
    #[inline]
    pub fn judge(&self, case: &Case, expected: Option<&Answer>, output: &Answer) -> Result<Judgement> {
        match (self, expected) {
            (Self::Compare(_), Some(expected)) if expected == output => Ok(Judgement::ACCEPTED),
            (Self::Compare(fact), Some(expected))
                if !fact.value.is_kattis && is_in_other_encoding(expected, output) =>
            {
                self.judge(case, Some(&decode(&expected.to_bytes()).into_owned().into()), output)
            }
            (Self::Compare(Fact { value, source: Source::Assumed }), Some(expected)) => {
                Ok(value.judge_as_assumed(case.bytes(), expected, output))
            }
            (Self::Compare(Fact { value, source: Source::Statement }), Some(expected)) => {
                Ok(value.judge_as_read(expected, output))
            }
            (Self::Compare(Fact { value, .. }), Some(expected)) => {
                Ok(Judgement::of_fault(value.for_case(case).find_fault(expected, output)))
            }
            (Self::Values(answers), Some(expected)) => Ok(answers.judge(expected, output)),
            (Self::Function(judge), Some(expected)) => judge(case, expected, output),
            (Self::Program(checker), _) => checker.judge(case, expected, output),
            (Self::Scorer(scorer), _) => Ok(scorer.score(case, output)?.judgement),
            (_, None) => Ok(Judgement::UNCHECKED),
        }
    }
}

/// Whether the answer was saved in a code page, and the program prints UTF-8.
fn is_in_other_encoding(expected: &Answer, output: &Answer) -> bool {
    expected.as_integer().is_none()
        && str::from_utf8(&expected.to_bytes()).is_err()
        && str::from_utf8(&output.to_bytes()).is_ok()
}
