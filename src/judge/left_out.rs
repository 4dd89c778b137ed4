//! Counts the cases that could not be judged, so that none is dropped in silence.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::sync::{Arc, Mutex};

use crate::error::Kind;
use crate::text::count;
use crate::threads::lock;
use crate::{Error, Result};

/// For each reason, how many cases, and what happened on the first. Clones share their counts.
#[derive(Debug, Clone, Default)]
pub(crate) struct LeftOut(Arc<Mutex<BTreeMap<&'static str, (u64, String)>>>);

impl LeftOut {
    /// `reason` completes "left out 3 cases, as".
    pub fn add(&self, reason: &'static str, example: impl Display) {
        let first_line = || example.to_string().lines().next().unwrap_or_default().to_owned();
        lock(&self.0).entry(reason).or_insert_with(|| (0, first_line())).0 += 1;
    }

    /// Counts the case that this error cost. Only an interrupt is passed on.
    pub fn add_error(&self, reason: &'static str, error: Error) -> Result<()> {
        if error.kind() == Kind::Interrupted {
            return Err(error);
        }
        self.add(reason, error);
        Ok(())
    }

    pub fn has(&self, reason: &str) -> bool {
        lock(&self.0).contains_key(reason)
    }

    pub fn total(&self) -> u64 {
        lock(&self.0).values().map(|(cases, _)| cases).sum()
    }

    /// A line for each reason.
    pub fn notes(&self) -> Vec<String> {
        let note = |(reason, (cases, first)): (&&str, &(u64, String))| {
            let example = if first.is_empty() { String::new() } else { format!(" ({first})") };
            format!("note: left out {}, as {reason}{example}", count(*cases, "case"))
        };
        lock(&self.0).iter().map(note).collect()
    }
}
