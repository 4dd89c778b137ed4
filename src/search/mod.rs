//! Searching for a case on which a solver fails, shrinking it, and grading sets of cases.

pub(crate) mod fuzzing;
pub(crate) mod grade;
mod plan;
mod refine;
mod search;
mod trial;

pub(crate) use plan::{Plan, Retreat};
pub(crate) use refine::{Refined, refine};
pub(crate) use search::{Budget, End, Searched, search};
pub(crate) use trial::{Referee, Subject, Trial, abridged};
