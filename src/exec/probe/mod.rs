//! Instrumented builds, which guide a search. Their runs are never verdicts.

mod observation;

use std::path::Path;

pub(crate) use observation::{Comparison, Detail, Observation, Operands};

use super::{Bounds, Job, Run, Toolchain};
use crate::Result;

pub(crate) struct Probe(std::convert::Infallible);

impl Probe {
    pub fn build(_path: &Path, _toolchain: &Toolchain, _bounds: Bounds) -> Result<Option<Self>> {
        Ok(None)
    }

    pub fn observe(&self, _job: Job, _detail: Detail, _step_limit: u64) -> Result<Observation> {
        match self.0 {}
    }

    pub fn steps_per_second(&self) -> u64 {
        match self.0 {}
    }

    pub fn lines_of(&self, _sites: &[u32]) -> Vec<Option<u32>> {
        match self.0 {}
    }

    pub fn lines(&self) -> Vec<u32> {
        match self.0 {}
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Warning {
    pub line: Option<u32>,
    pub message: String,
}

pub(crate) struct Sanitized(std::convert::Infallible);

impl Sanitized {
    pub fn build(_path: &Path, _toolchain: &Toolchain, _bounds: Bounds) -> Result<Option<Self>> {
        Ok(None)
    }

    pub fn run(&self, _job: Job) -> Result<(Run, Vec<Warning>)> {
        match self.0 {}
    }
}
