//! How a problem gives points: by an objective, or by groups of tests.

mod demand;
mod subtasks;
mod total;

use std::str::FromStr;

use serde::{Deserialize, Serialize};

pub(crate) use self::demand::Demand;
pub(crate) use self::subtasks::{Aggregation, CheckerScale, Member, ScoredGroup, Subtasks, VerdictRule, Worth};
pub(crate) use self::total::{TestResult, Total};
use crate::error::fail;
use crate::puzzle::Credit;
use crate::text::excerpt;
use crate::{Error, Result, Verdict};

/// `run.json` keeps it, so that a report needs no problem to add up its points.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Scoring {
    /// There is no right answer, and each legal output has a score.
    Objective(Objective),
    Subtasks(Subtasks),
}

/// Whether more points or fewer are better.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Objective {
    #[default]
    Max,
    Min,
}

impl Scoring {
    pub fn objective(&self) -> Option<Objective> {
        if let Self::Objective(objective) = self { Some(*objective) } else { None }
    }

    /// Whether more points or fewer are better, of either kind of scoring.
    pub fn direction(&self) -> Objective {
        match self {
            Self::Objective(objective) => *objective,
            Self::Subtasks(subtasks) if subtasks.prefers_fewer => Objective::Min,
            Self::Subtasks(_) => Objective::Max,
        }
    }

    pub fn subtasks(&self) -> Option<&Subtasks> {
        if let Self::Subtasks(subtasks) = self { Some(subtasks) } else { None }
    }

    /// What one test gives for this verdict, and for what the checker or scorer said.
    pub fn points(&self, test: &str, verdict: Verdict, credit: Option<Credit>) -> Option<f64> {
        match self {
            Self::Subtasks(subtasks) => subtasks.points(test, verdict, credit),
            Self::Objective(_) if !verdict.is_failure() => credit.map(Credit::value),
            Self::Objective(Objective::Max) => Some(0.0),
            // Any number here could pass for the best.
            Self::Objective(Objective::Min) => None,
        }
    }
}

impl Objective {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Max => "max",
            Self::Min => "min",
        }
    }

    pub fn prefers(self, points: f64, to: f64) -> bool {
        match self {
            Self::Max => points > to,
            Self::Min => points < to,
        }
    }
}

impl FromStr for Objective {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match &*text.trim().to_lowercase() {
            "max" => Ok(Self::Max),
            "min" => Ok(Self::Min),
            _ => fail!("unknown objective \"{}\"; write \"max\" or \"min\"", excerpt(text)),
        }
    }
}
