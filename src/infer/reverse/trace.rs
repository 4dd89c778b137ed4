//! What goes into a reversed validator and what comes out. A trace is the second kind of tape: a case as its reads.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use super::pattern::Pattern;
use crate::Result;

/// A call site in the validator that reads a value.
pub(super) type Site = i64;

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Choice {
    /// A number in units of its last digit, or 1 or 0 for whether the line or the case ends.
    Number(i64),
    Text(String),
}

/// The choices for each site, in order. A site's last choice stands in for all that follow.
pub(super) type Choices = BTreeMap<Site, Vec<Choice>>;

/// What a read accepts.
#[derive(Debug, Clone)]
pub(super) enum Expected {
    /// A number with this many digits after the point.
    Number { low: i64, high: i64, digits: u32 },
    /// A string that matches.
    Text(Arc<Pattern>),
    /// A test for the end of the line or of the case.
    End,
}

#[derive(Debug, Clone)]
pub(super) struct Read {
    pub site: Site,
    pub expected: Expected,
    pub value: Choice,
    /// Where it stands in the text.
    pub bytes: Range<usize>,
}

/// A check that failed.
#[derive(Debug, Clone)]
pub(super) struct Failure {
    /// How many reads came before it.
    pub reads: usize,
    pub message: String,
}

/// How a run ended, from the best to the worst.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum End {
    Finished,
    /// It gave up or crashed, or met a string for which there was no choice.
    Stopped,
    TooManyReads,
    TimedOut,
}

#[derive(Debug, Clone)]
pub(super) struct Trace {
    pub text: String,
    pub reads: Vec<Read>,
    pub names: BTreeMap<Site, String>,
    pub failures: Vec<Failure>,
    pub end: End,
}

/// Where a run stops.
#[derive(Debug, Clone, Copy)]
pub(super) struct Budget {
    pub reads: usize,
    /// A run goes on past failed checks, so that one run shows them all.
    pub failures: usize,
}

/// A validator that can write what it would accept.
pub(super) trait Reverser: Send + Sync {
    /// Runs it with each read taking its site's next choice, brought within its bounds.
    fn write(&self, choices: &Choices, budget: Budget) -> Result<Trace>;

    /// The reads that it makes of a case.
    fn read(&self, case: &str) -> Result<Trace>;
}

impl Choice {
    /// The number, or the string's length.
    pub fn size(&self) -> i64 {
        match self {
            Self::Number(value) => *value,
            Self::Text(text) => text.len() as i64,
        }
    }
}

impl Expected {
    pub fn is_like(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Number { low, high, .. }, Self::Number { low: least, high: most, .. }) => {
                (low, high) == (least, most)
            }
            (Self::Text(one), Self::Text(other)) => one.lengths() == other.lengths(),
            _ => true,
        }
    }
}

impl Trace {
    pub fn new(end: End) -> Self {
        Self { text: String::new(), reads: Vec::new(), names: BTreeMap::new(), failures: Vec::new(), end }
    }

    pub fn is_valid(&self) -> bool {
        self.end == End::Finished && self.failures.is_empty()
    }

    /// The positions of each site's reads.
    pub fn sites(&self) -> BTreeMap<Site, Vec<usize>> {
        let mut sites = BTreeMap::<_, Vec<_>>::new();
        self.reads.iter().enumerate().for_each(|(index, read)| sites.entry(read.site).or_default().push(index));
        sites
    }
}

/// The choices that give these reads again.
pub(super) fn choices<'a>(reads: impl IntoIterator<Item = &'a Read>) -> Choices {
    let mut choices = Choices::new();
    reads.into_iter().for_each(|read| choices.entry(read.site).or_default().push(read.value.clone()));
    choices
}
