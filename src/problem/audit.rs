//! What a package's own files show of its health, for `verify`.

use super::{Content, Test};

#[derive(Default)]
pub(crate) struct Audit {
    /// The judge's own tools refuse the package for these.
    pub faults: Vec<String>,
    pub warnings: Vec<String>,
    /// Whether the judge would run or check something that we cannot. A note names it.
    pub is_incomplete: bool,
    /// Whether that includes the checker, or a validator.
    pub lacks_checker: bool,
    pub lacks_validator: bool,
    pub trials: Vec<Trial>,
}

/// A test of the validators or the checker.
pub(crate) struct Trial {
    pub test: Test,
    /// What the checker is to judge. With none, the validators are to judge the input.
    pub output: Option<Content>,
    pub should_pass: bool,
}
