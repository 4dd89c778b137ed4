//! What the built-in puzzles and puzzle files can do beyond the public trait.
//!
//! These names cannot be reached from outside the crate, so they are free to change.

use std::path::PathBuf;

use super::Scene;
use crate::Result;
use crate::error::fail;
use crate::mistakes::Catalogue;

/// Which solvers a batch uses when the user does not say.
#[derive(Debug, Clone, Copy)]
pub struct Lineup {
    /// Empty means all of them.
    pub solvers: &'static [&'static str],
    /// A number of cases that those solvers finish in a second or two.
    pub cases: u64,
}

pub trait Extras<C>: Sync {
    /// One line for `list`.
    fn about(&self) -> &str {
        ""
    }

    fn aliases(&self) -> &[&str] {
        &[]
    }

    /// The puzzle file, as the user named it.
    fn file(&self) -> Option<PathBuf> {
        None
    }

    /// The values of `--max`.
    fn caps(&self) -> &[(String, i64)] {
        &[]
    }

    /// A hash of everything that defines the puzzle's cases and answers, wherever its files lie.
    fn fingerprint(&self) -> Result<String> {
        Ok(String::new())
    }

    fn lineup(&self) -> Lineup {
        Lineup { solvers: &[], cases: 100 }
    }

    /// A solver to use as the reference in place of the first, for a batch of this size in which
    /// these solvers run anyway.
    fn batch_reference(&self, _cases: u64, _solvers: &[String]) -> Option<&'static str> {
        None
    }

    /// Whether every answer is one integer, so that anything else in a corpus is a fault.
    fn integer_answers(&self) -> bool {
        false
    }

    /// Whether `parse` can restore a case from its tokens on one line. If not, CSV cells keep
    /// the line breaks.
    fn restores_layout(&self) -> bool {
        false
    }

    /// Whether answers are compared by tokens alone, so CSV cells need not keep their line breaks.
    fn answers_are_tokens(&self) -> bool {
        true
    }

    /// The most bytes of text that one case may take.
    fn case_limit(&self) -> usize {
        256 << 20
    }

    /// How many valid inputs there are, or why they cannot be listed.
    fn domain_size(&self) -> Result<u64> {
        fail!("this puzzle has too many inputs to list; use -n in place of --all")
    }

    /// The input at this position of the domain, counted from 0.
    fn domain_case(&self, _position: u64) -> Result<C> {
        fail!("this puzzle's inputs cannot be listed")
    }

    /// The cases of the problem statement.
    fn samples(&self) -> Vec<C> {
        Vec::new()
    }

    /// Applies every invariant and describes the first breach; `None` if the puzzle has none.
    fn check(&self, _case: &C) -> Option<Result<(), String>> {
        None
    }

    /// The winning line, drawn move by move as text.
    fn explain(&self, _case: &C) -> Option<String> {
        None
    }

    /// The winning line, for the HTML report.
    fn scene(&self, _case: &C) -> Option<Scene> {
        None
    }

    /// The modelled misreadings of the rules.
    fn mistakes(&self) -> Option<&dyn Catalogue<C>> {
        None
    }

    /// Known-wrong programs: each one's name and path.
    fn wrong_programs(&self) -> Vec<(String, PathBuf)> {
        Vec::new()
    }

    /// The failure of the puzzle's own validator or generator that cut the last `shrink` short.
    fn shrink_fault(&self) -> Option<crate::Error> {
        None
    }
}

pub struct NoExtras;

impl<C> Extras<C> for NoExtras {}
