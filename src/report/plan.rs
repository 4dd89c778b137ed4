//! What a run was asked to do, in the form that `run.json` keeps.

use std::collections::BTreeMap;
use std::fmt::{self, Display};
use std::ops::Range;
use std::path::PathBuf;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::exec::{ProgramOptions, Target};
use crate::problem::{Objective, Parts};
use crate::text::any_optional_path;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Plan {
    /// PUZZLE as it was given; `None` for all of them.
    pub puzzle: Option<String>,
    /// What `--reference` and the like set.
    #[serde(skip_serializing_if = "Parts::is_empty")]
    pub parts: Parts,
    pub caps: Vec<(String, i64)>,
    pub selection: Selection,
    pub solvers: Vec<String>,
    pub programs: Vec<Target>,
    pub program_options: ProgramOptions,
    pub check: bool,
    pub rows: Rows,
    /// Whether cases with no stored answer go without the reference's.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub no_reference: bool,
    /// The command's name, where a library user's program stands in for `puzzlefuzz`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub command: Option<String>,
    /// Whether a seed may not make a case again: the format is a guess, or the generator ignores its seed.
    pub replays_by_input: bool,
    /// Where such a run keeps its long inputs.
    #[serde(skip_serializing_if = "Option::is_none", with = "any_optional_path")]
    pub saved_inputs: Option<PathBuf>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub eval: Option<EvalPlan>,
}

/// What `eval` adds to a plan. Its one part has a case for each submission, and no solvers.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct EvalPlan {
    #[serde(with = "crate::text::any_path")]
    pub problems: PathBuf,
    pub submissions: Vec<PathBuf>,
    pub layout: Option<Layout>,
    pub all_tests: bool,
    /// In rising order, from 1.
    pub k: Vec<u64>,
    /// How long each problem is searched, in milliseconds.
    #[serde(rename = "stress_ms")]
    pub stress: Option<u64>,
    pub problem_ids: Vec<String>,
    /// For each problem that has its own points, whether more or fewer are better.
    pub objectives: BTreeMap<String, Objective>,
    /// Whether a problem that nobody attempted counts in the rates, as it does for a class.
    pub sets_every_problem: bool,
}

/// What the folders in a folder of submissions stand for.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Layout {
    #[default]
    AuthorFirst,
    ProblemFirst,
}

impl Plan {
    pub fn command(&self) -> String {
        crate::text::shell_word(self.command.as_deref().unwrap_or("puzzlefuzz"))
    }

    /// The one that makes and resumes such a run.
    pub fn subcommand(&self) -> &'static str {
        if self.eval.is_some() { "eval" } else { "run" }
    }

    /// Whether it matters in which folder the run started.
    pub fn names_files(&self) -> bool {
        let names_puzzle_file = self.puzzle.as_ref().is_some_and(|puzzle| std::fs::exists(puzzle).unwrap_or(false));
        names_puzzle_file || self.selection.corpus.is_some() || !self.programs.is_empty() || self.eval.is_some()
    }
}

/// Which cases: a corpus, or all inputs, or else generated ones.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Selection {
    #[serde(with = "any_optional_path")]
    pub corpus: Option<PathBuf>,
    pub all: bool,
    pub count: Option<u64>,
    pub seed: u64,
    pub profile: Option<String>,
    /// Seeds for the generator itself, in place of the three above.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub seeds: Option<Seeds>,
    /// Only the case with this number or name.
    pub case: Option<String>,
    pub shard: Option<Shard>,
    /// Only `gen` has this.
    #[serde(skip)]
    pub unique: bool,
}

/// A range that has both its ends.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Seeds {
    pub first: u64,
    pub last: u64,
}

impl Seeds {
    /// Those with which a contest's tools come.
    pub const USUAL: Self = Self { first: 0, last: 99 };

    pub fn count(self) -> u64 {
        self.last.saturating_sub(self.first).saturating_add(1)
    }
}

impl FromStr for Seeds {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (first, last) = text.split_once("..=").or(text.split_once("..")).unwrap_or((text, text));
        match (first.trim().parse(), last.trim().parse()) {
            (Ok(first), Ok(last)) if first <= last => Ok(Self { first, last }),
            _ => Err("write one seed, or the first and the last as in 0..99"),
        }
    }
}

/// Which rows `cases.csv` gets.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Rows {
    #[default]
    All,
    Failures,
    None,
}

/// Share number `index`, from 1, of `of` consecutive shares.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Shard {
    pub index: u32,
    pub of: u32,
}

impl Shard {
    /// Its positions among `total` cases.
    pub fn range(self, total: u64) -> Range<u64> {
        let boundary = |shares: u32| (u128::from(total) * u128::from(shares) / u128::from(self.of.max(1))) as u64;
        boundary(self.index.saturating_sub(1))..boundary(self.index.min(self.of))
    }
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let numbers = text.split_once('/').and_then(|(index, of)| index.parse().ok().zip(of.parse().ok()));
        match numbers {
            Some((index, of)) if (1..=of).contains(&index) => Ok(Self { index, of }),
            _ => Err("write K/N with K from 1 to N, such as 2/8"),
        }
    }
}

impl Display for Shard {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}/{}", self.index, self.of)
    }
}
