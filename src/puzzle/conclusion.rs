//! How a command that judges ends, and the assumptions that can leave it undecided.

use std::fmt::{self, Display};

use serde::{Deserialize, Serialize};

/// What a whole search or batch has shown. It displays as in reports: `pass`, `fail` or `undecided`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Conclusion {
    /// All that was asked was checked, and held.
    Pass,
    /// A program fails on an input that is known to be valid, by a rule that is known to apply.
    Fail,
    /// The result rests on an assumption.
    Undecided,
}

impl Display for Conclusion {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Pass => "pass",
            Self::Fail => "fail",
            Self::Undecided => "undecided",
        })
    }
}

/// Something that a verdict rests on, and that nobody has stated. The first that applies is the one to report.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Assumption {
    GuessedInput,
    /// The output differs from the answer only in letter case, in the indentation of a picture, or in how a number is written.
    Spelling,
    /// The output looks like another right answer.
    ManyAnswers,
    TimeLimit,
    /// A Python program imports a library that judges have and this machine lacks.
    MissingLibrary,
    /// A saved counterexample's answer is from a reference that has changed since, or from another problem.
    StaleAnswer,
    /// The problem's reference contradicts the stored answer.
    DisputedAnswer,
    /// New tests of `eval --stress` are judged without the checker or harness of the problem that they were made for.
    OtherRules,
    CheckerCrashed,
    ScorerCrashed,
    /// A score of 0 came with a remark, which may be a reason against the output or only a log.
    ZeroScore,
    Majority,
    UndefinedBehaviour,
    /// The reference crashed on inputs that the statement allows.
    ReferenceFailed,
    /// The program gives another answer to a sample that the format or a validator rejects.
    RejectedSample,
    UnknownBounds,
    /// A search for a costly case found no valid one near the limits.
    NoLargeCase,
    NothingPrinted,
    Unchecked,
    /// A search had a reference, and ended before that answered a new case.
    TooShort,
    /// A search ended during a run that had taken far longer than any other.
    Unfinished,
    /// Under `--only`, the cases that could show that verdict all failed in another way first.
    OtherFailures,
    NothingCompared,
    /// The runs that are compared had different scorers.
    OtherScorer,
    /// A package holds something that its judge would run or check, and we cannot.
    LeftOut,
}

impl Assumption {
    /// What is not known.
    pub fn doubt(self) -> &'static str {
        match self {
            Self::GuessedInput => "the input comes from a guessed format, so the statement may forbid it",
            Self::Spelling => {
                "the outputs differ only in letter case, in indentation or in how a number is written, and no comparison is stated"
            }
            Self::ManyAnswers => "the outputs look like different right answers, so a checker may be needed",
            Self::TimeLimit => "the time limit is a stand-in, as the problem states none",
            Self::MissingLibrary => "it imports a library that judges often have, and that is not installed here",
            Self::CheckerCrashed => {
                "the checker or the interactor crashed, and no right answer shows whose fault that is"
            }
            Self::ScorerCrashed => "the scorer or the tester crashed, which an illegal output may or may not explain",
            Self::StaleAnswer => "the case was saved for another version of the reference or of the problem",
            Self::DisputedAnswer => "the reference gives another answer to a test than the stored one",
            Self::ReferenceFailed => {
                "the reference failed on inputs that the statement allows, so those went unchecked"
            }
            Self::RejectedSample => "it gives another answer to a sample that was left out as invalid",
            Self::OtherScorer => "the runs had different scorers, so their points may not be alike",
            Self::OtherRules => "the tests were made for a problem whose checker or harness their row cannot hold",
            Self::OtherFailures => "the cases that could show it all failed in another way first",
            Self::ZeroScore => "a score of 0 came with a remark, which may or may not mean an illegal output",
            Self::Majority => "the expected answers are only those of a majority of the programs",
            Self::UndefinedBehaviour => {
                "the program has undefined behaviour on a valid input, so a judge may get another answer"
            }
            Self::UnknownBounds => "nothing states the bounds and rules of the input",
            Self::NoLargeCase => "no valid case came near the limits of the input",
            Self::NothingPrinted => "the programs agree only by printing nothing",
            Self::Unchecked => "answers went unchecked",
            Self::TooShort => "the search ended before the reference answered any new case",
            Self::Unfinished => "the time ran out during a run that had taken far longer than any other",
            Self::NothingCompared => "no row is in both runs, so nothing was compared",
            Self::LeftOut => "a part of the package was left out, as a note says",
        }
    }

    /// The one step that settles it.
    pub fn remedy(self) -> &'static str {
        match self {
            Self::GuessedInput => "Check it against the statement, or state the format with --format",
            Self::Spelling => "State one: --compare tokens, nocase, exact or float:1e-6",
            Self::ManyAnswers => {
                "Give one with --checker, or --compare unordered if any order is right, or --compare tokens if only one answer is"
            }
            Self::TimeLimit => "Give the real one with --time-limit",
            Self::MissingLibrary => "Install it, or name a Python that has it with --python",
            Self::CheckerCrashed | Self::Majority | Self::Unchecked => "Give a right solution with --reference",
            Self::ScorerCrashed => "Make it exit with 1 on such an output",
            Self::StaleAnswer => "Delete the case, and run stress again",
            Self::DisputedAnswer => "Mend one of them; validate lists such tests",
            Self::ReferenceFailed => "Mend the reference, or state the rule that forbids them with --format",
            Self::RejectedSample => "Mend the format or the validator so that it takes the sample, or mend the sample",
            Self::OtherScorer => "Run both with the same scorer",
            Self::OtherRules => "Add them to that problem's own tests",
            Self::OtherFailures => "Run it without --only, and mend that failure",
            Self::ZeroScore => "Make the scorer or the tester exit with 1 on an illegal output",
            Self::TooShort => "Give it a longer --time or a larger -n",
            Self::Unfinished => "Give it a longer --time",
            Self::NothingCompared => "Run both on the same cases",
            Self::LeftOut => "Install what it needs, or check that part with the judge's own tools",
            Self::UndefinedBehaviour => "Mend the line that the warning names",
            Self::UnknownBounds => "State them with --format",
            Self::NoLargeCase => "Give a generator of large cases with --generator",
            Self::NothingPrinted => "Make them print their answers, or name the file that they write as output_file",
        }
    }

    /// A row's `detail`, marked so that [`Self::of_detail`] finds the assumption again.
    pub fn mark(self, detail: &str) -> String {
        let separator = if detail.is_empty() { "" } else { " " };
        format!("[assumed: {}]{separator}{detail}", serde_json::json!(self).as_str().unwrap_or_default())
    }

    pub fn of_detail(detail: &str) -> Option<Self> {
        let (key, _) = detail.strip_prefix("[assumed: ")?.split_once(']')?;
        serde_json::from_value(key.into()).ok()
    }
}

/// A conclusion with its ground.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Ruling {
    Pass,
    Fail,
    Undecided(Assumption),
}

impl Ruling {
    /// A certain failure outweighs any assumption.
    pub fn new(has_certain_failure: bool, assumptions: impl IntoIterator<Item = Assumption>) -> Self {
        if has_certain_failure { Self::Fail } else { assumptions.into_iter().min().map_or(Self::Pass, Self::Undecided) }
    }

    pub fn conclusion(self) -> Conclusion {
        match self {
            Self::Pass => Conclusion::Pass,
            Self::Fail => Conclusion::Fail,
            Self::Undecided(_) => Conclusion::Undecided,
        }
    }

    pub fn assumption(self) -> Option<Assumption> {
        if let Self::Undecided(assumption) = self { Some(assumption) } else { None }
    }

    /// A command's last line. `finding` says what was seen, as in "2 failures in 100 cases".
    pub fn line(self, finding: impl Display) -> String {
        match self {
            Self::Pass => format!("Pass: {finding}."),
            Self::Fail => format!("Fail: {finding}."),
            Self::Undecided(assumption) => {
                format!("Undecided: {finding}, but {}. {}.", assumption.doubt(), assumption.remedy())
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_assumption_has_one_name_in_json_and_in_a_row() {
        let marked = Assumption::GuessedInput.mark("expected 1 but got 2");
        assert_eq!(serde_json::json!(Assumption::GuessedInput), "guessed_input");
        assert_eq!(marked, "[assumed: guessed_input] expected 1 but got 2");
        assert_eq!(Assumption::of_detail(&marked), Some(Assumption::GuessedInput));
        assert_eq!(Assumption::of_detail("expected 1 but got [assumed: spelling]"), None);
    }
}
