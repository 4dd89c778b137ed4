//! What is known of a problem's inputs, and so whether a case is known to be valid.

use super::inferred::Inference;
use super::{Generator, ReadStatement, Source, Tool};
use crate::format::Format;
use crate::infer::guess::Reach;
use crate::puzzle::Case;
use crate::{Attempt, Draw, Profile, Result};
use std::path::PathBuf;

pub(crate) struct Inputs<'a> {
    pub description: Description<'a>,
    pub generator: Option<Generator>,
    /// A valid case is accepted by all of them.
    pub validators: Vec<Tool>,
    pub statement: Option<ReadStatement>,
    /// A function's, a line for each: those that the user states, or else those of its statement that were understood.
    pub constraints: Option<String>,
    /// Of each group of a puzzle file.
    pub group_bounds: Vec<GroupBounds>,
    /// Whether a stored case keeps the blanks at the ends of its lines, as a judge's own tests must.
    pub keeps_blanks: bool,
    /// Whether the puzzle file still has the guess that `init` wrote, with its marks.
    pub is_unedited_guess: bool,
    /// Names another problem of which a text is a case, as a hint in errors.
    pub recognise: fn(&str) -> Option<&'static str>,
}

/// What the tests of one group keep to: its own caps, and those of the groups that include it.
pub(crate) struct GroupBounds {
    pub group: String,
    /// Where its tests lie.
    pub folder: PathBuf,
    pub caps: Vec<(String, i64)>,
    /// The format under those caps, if there are any.
    pub format: Option<Format>,
}

/// What says how an input looks.
#[allow(clippy::large_enum_variant, reason = "a problem has only one")]
pub(crate) enum Description<'a> {
    /// Code makes, reads and shrinks the cases. A format lets the search mutate them.
    Code { source: Box<dyn CaseSource + 'a>, format: Option<Format> },
    /// `capped` is the format under the values of `--max`, if any are given.
    Stated { format: Format, caps: Vec<(String, i64)>, capped: Option<Format> },
    /// Nothing does, so a format is worked out when one is needed.
    Inferred(Inference),
}

/// Code that knows a problem's inputs, such as a puzzle written in Rust.
pub(crate) trait CaseSource: Send + Sync {
    fn profiles(&self) -> &[Profile];

    fn generate(&self, draw: &Draw<'_>) -> Result<Case>;

    /// An invalid case is an error of kind `InvalidCase`.
    fn parse(&self, text: &str) -> Result<Case>;

    /// Offers ever simpler valid cases to `attempt`.
    fn shrink(&self, case: &Case, attempt: &mut dyn FnMut(&Case) -> Attempt) -> Result<()>;
}

/// Every valid input of a problem, by its position from 0.
pub(crate) struct Domain {
    pub size: u64,
    pub case: Box<dyn Fn(u64) -> Case + Send + Sync>,
}

/// Who made a case.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Author {
    /// It is a sample, one of the user's tests, or what their generator printed.
    User,
    /// We made or changed it, now or in an earlier run.
    Harness,
}

/// Why a case is taken to be valid.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Validity {
    /// By the format or a validator.
    Checked,
    /// By a statement of which every rule on the input was understood.
    Statement,
    /// The problem's generator printed it, or it is one of the user's.
    Generated,
    /// It only keeps to a format that was guessed from examples, or read from a part of a statement.
    Guessed,
}

impl Validity {
    pub fn is_known(self) -> bool {
        self != Self::Guessed
    }
}

impl Description<'_> {
    pub fn stated(format: Format) -> Self {
        Self::Stated { format, caps: Vec::new(), capped: None }
    }
}

impl Default for Inputs<'_> {
    fn default() -> Self {
        Self {
            description: Description::Inferred(Inference::default()),
            generator: None,
            validators: Vec::new(),
            statement: None,
            constraints: None,
            group_bounds: Vec::new(),
            keeps_blanks: false,
            is_unedited_guess: false,
            recognise: |_| None,
        }
    }
}

impl Inputs<'_> {
    #[inline]
    pub fn code(&self) -> Option<&dyn CaseSource> {
        if let Description::Code { source, .. } = &self.description { Some(source.as_ref()) } else { None }
    }

    pub(super) fn inference(&self) -> Option<&Inference> {
        if let Description::Inferred(inference) = &self.description { Some(inference) } else { None }
    }

    /// The format that every valid input keeps to.
    pub fn stated_format(&self) -> Option<&Format> {
        match &self.description {
            Description::Code { format, .. } => format.as_ref(),
            Description::Stated { format, .. } => Some(format),
            Description::Inferred(_) => None,
        }
    }

    /// Whether a format or a validator checks each stored case.
    pub fn can_reject(&self) -> bool {
        self.stated_format().is_some() || !self.validators.is_empty()
    }

    pub fn caps(&self) -> &[(String, i64)] {
        if let Description::Stated { caps, .. } = &self.description { caps } else { &[] }
    }

    /// The stated format under `--max`, if that is given.
    pub fn capped_format(&self) -> Option<&Format> {
        if let Description::Stated { capped, .. } = &self.description { capped.as_ref() } else { None }
    }

    /// The stated format, under `--max` if that is given.
    pub fn format_under_caps(&self) -> Option<&Format> {
        self.capped_format().or(self.stated_format())
    }

    /// The format that new cases keep to: the stated one, or once it is worked out, a guess of this reach.
    pub fn format_at(&self, reach: Reach) -> Option<&Format> {
        self.inference().map_or_else(|| self.format_under_caps(), |inference| inference.format(reach))
    }

    /// The same, keeping closest to the examples.
    pub fn format(&self) -> Option<&Format> {
        self.format_at(Reach::ALL[0])
    }

    /// How the rules of a valid input are known.
    pub fn rules_source(&self) -> Source {
        match self.inference() {
            None if self.read_format().is_some() => Source::Statement,
            Some(_) if self.validators.is_empty() => Source::Assumed,
            _ => Source::Stated,
        }
    }

    /// Takes a format in place of a guess.
    pub(super) fn adopt_format(&mut self, format: Format) {
        self.description = Description::stated(format);
    }

    /// The format that was read from the statement, whole or in part.
    pub fn read_format(&self) -> Option<&Format> {
        self.statement.as_ref()?.format()
    }

    pub fn validity(&self, author: Author) -> Validity {
        match (self.rules_source(), author) {
            (_, Author::Harness) if self.is_unedited_guess => Validity::Guessed,
            (Source::Stated, _) => Validity::Checked,
            (Source::Statement, _) => Validity::Statement,
            (Source::Assumed, Author::User) => Validity::Generated,
            (Source::Assumed, Author::Harness) => Validity::Guessed,
        }
    }

    /// Who makes the cases of a profile.
    pub fn author_of_profiles(&self) -> Author {
        if self.generator.is_some() { Author::User } else { Author::Harness }
    }
}
