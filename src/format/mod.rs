//! The input language of user-defined puzzles: one description of an input gives its reader,
//! generator, enumerator, mutator and shrinker. `docs/architecture.md` lists the layers of this module.

#[macro_use]
mod error;

mod bounds;
mod compile;
mod draw;
mod enumerate;
mod export;
mod expr;
mod generate;
mod graph;
pub(crate) mod invariants;
pub(crate) mod mutate;
mod notation;
mod read;
mod recipe;
mod repair;
mod shapes;
mod shrink;
mod shuffle;
mod spec;
mod syntax;
mod tape;
mod walk;

use std::fmt::{self, Display};
use std::sync::Arc;

pub(crate) use bounds::Bound;
pub(crate) use draw::ProfileKind;
pub use draw::{Attempt, Draw, Profile};
pub(crate) use enumerate::Domain;
use error::FormatError;
pub(crate) use error::Origin;
pub(crate) use expr::around_zero;
pub(crate) use generate::Counts;
pub(crate) use notation::Notation;
pub(crate) use recipe::{Recipe, Variable};
pub(crate) use shrink::driver as shrinking;
pub(crate) use spec::parse_decimal;
use spec::{Kind, Spec};
pub(crate) use syntax::KEYWORDS;

use crate::error::fail;
use crate::text::{byte_size, excerpt, suggestion};
use crate::{Error, Result, Rng};

// The limits that the manual states. They bound the memory and the stack that a hostile format can take.
const MAX_FORMAT_BYTES: usize = 64 << 10;
pub(crate) const MAX_CASE_BYTES: usize = 256 << 20;
/// The most rows of a repeat, letters of a string, or vertices.
const MAX_COUNT: i64 = 20_000_000;
const MAX_NESTING: usize = 16;
/// The most terms and brackets of one bound, and of one condition.
const MAX_TERMS: usize = 64;
const MAX_CONDITION_TERMS: usize = 256;
/// The most letters of one class, such as `[a-z]`.
const MAX_LETTERS: usize = 20_000;

/// A description of a puzzle's input, in the language of a puzzle file's `input`.
///
/// ```
/// use puzzlefuzz::{Attempt, Draw, Format};
///
/// let format = Format::new("n:1..1000\na:0..99 * n")?;
/// let random = format.generate(&Draw::new("small", 0, 1))?;
/// assert_eq!(format.parse(random.as_str())?, random);
///
/// let has_a_big_value = |input: &puzzlefuzz::Input| input.integers().skip(1).any(|value| value > 50);
/// let failing = format.parse("4\n7 93 0 12")?;
/// let shrunk = format.shrink(failing, &mut |input| if has_a_big_value(input) { Attempt::StillFails } else { Attempt::Passes });
/// assert_eq!(shrunk.as_str(), "1\n51\n");
/// # Ok::<(), puzzlefuzz::Error>(())
/// ```
#[derive(Clone)]
pub struct Format {
    spec: Spec,
    text: String,
    origin: Origin,
}

/// One valid input of a [`Format`], in the exact layout that a judge sends.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Input(String);

impl Format {
    /// The profiles that [`Format::generate`] knows: `mixed`, `small` and `max`.
    pub const PROFILES: &'static [Profile] = draw::PROFILES;

    /// Compiles a description. An error gives its line and column, and says how to fix it.
    pub fn new(description: &str) -> Result<Self> {
        Self::compile(description, Origin::of("format", description), &[], MAX_CASE_BYTES)
    }

    pub(crate) fn compile(text: &str, origin: Origin, caps: &[(String, i64)], byte_limit: usize) -> Result<Self> {
        if text.len() > MAX_FORMAT_BYTES {
            let limit = byte_size(MAX_FORMAT_BYTES as u64);
            return Err(origin.error(0, format!("the format is longer than the limit of {limit}; use repeat")));
        }
        let compiled = syntax::parse(text, origin.is_flag).and_then(|lines| compile::compile(&lines, caps, byte_limit));
        let spec = compiled.map_err(|error| origin.error(error.at, error.message))?;
        Ok(Self { spec, text: text.to_owned(), origin })
    }

    /// The same format with these variables, or lengths of strings, no higher than their caps.
    pub(crate) fn capped(&self, caps: &[(String, i64)]) -> Result<Self> {
        let cappable = self.spec.fields.iter().filter(|field| {
            matches!(field.kind, Kind::Length | Kind::Count) || (field.kind.is_number() && field.computed.is_none())
        });
        let mut names: Vec<&str> = cappable.map(|field| field.name.as_str()).collect();
        names.sort_unstable();
        names.dedup();
        if let Some((name, _)) = caps.iter().find(|cap| !names.contains(&cap.0.as_str())) {
            let known = names.join(", ");
            let hint = suggestion(name, names.iter().copied());
            fail!("--max: {} has no variable \"{}\" to cap (it has {known}){hint}", self.origin.name, excerpt(name));
        }
        let capped = Self::compile(&self.text, self.origin.clone(), caps, self.spec.byte_limit);
        let mut capped = capped.map_err(|error| error.within("--max"))?;
        capped.spec.notation.clone_from(&self.spec.notation);
        Ok(capped)
    }

    /// The same format, taking and giving its cases in this notation.
    pub(crate) fn with_notation(mut self, notation: Arc<dyn Notation>) -> Self {
        self.spec.notation = Some(notation);
        self
    }

    /// Whether a case can be read from its tokens alone, so that its line breaks do not matter.
    pub(crate) fn ignores_layout(&self) -> bool {
        !self.spec.has_choices && self.spec.notation.is_none()
    }

    pub(crate) fn description(&self) -> &str {
        &self.text
    }

    /// Reads and validates an input, however its tokens are spaced.
    pub fn parse(&self, text: &str) -> Result<Input> {
        match read::read(&self.spec, &self.spec.tokens_of(text)?) {
            Ok(tokens) => Ok(Input(self.spec.case_of(tokens))),
            // The place would be among tokens that the user never sees.
            Err(error) if self.spec.notation.is_some() => Err(Error::of_kind(error.kind(), error.cause())),
            Err(error) => Err(error),
        }
    }

    /// Makes a valid input, which depends on the description and `draw` alone.
    pub fn generate(&self, draw: &Draw<'_>) -> Result<Input> {
        self.generate_again(draw, 0, &mut Counts::default(), &mut draw.rng())
    }

    /// Makes another input for a draw, after a validator has turned down `rejected` of them.
    pub(crate) fn generate_again(
        &self,
        draw: &Draw<'_>,
        rejected: u64,
        counts: &mut Counts,
        rng: &mut Rng,
    ) -> Result<Input> {
        if ProfileKind::of(draw).is_none() {
            fail!("unknown profile \"{}\"; a format has mixed, small and max", excerpt(draw.profile));
        }
        let text = generate::generate(&self.spec, draw, rejected, counts, rng);
        text.map(|tokens| Input(self.spec.case_of(tokens))).map_err(|error| self.origin.error(error.at, error.message))
    }

    /// Returns the simplest valid input found that still fails. `attempt` sees only valid inputs, each once.
    pub fn shrink(&self, input: Input, attempt: &mut dyn FnMut(&Input) -> Attempt) -> Input {
        if self.spec.notation.is_none() {
            return shrink::shrink(&self.spec, input, attempt);
        }
        let Ok(tokens) = self.spec.tokens_of(&input.0).map(|tokens| Input(tokens.into_owned())) else { return input };
        let case_of = |tokens: &Input| Input(self.spec.case_of(tokens.0.clone()));
        case_of(&shrink::shrink(&self.spec, tokens, &mut |tokens| attempt(&case_of(tokens))))
    }

    /// Every input, unless there are more than `limit`.
    pub(crate) fn enumerate(&self, limit: usize) -> Result<Domain> {
        enumerate::enumerate(&self.spec, limit)
    }
}

impl fmt::Debug for Format {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("Format").field(&self.text).finish()
    }
}

impl Input {
    /// For a puzzle that has no format, where any text may be a case.
    pub(crate) fn unchecked(text: String) -> Self {
        Self(text)
    }

    pub(crate) fn into_string(self) -> String {
        self.0
    }

    /// The text, final newline included.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The tokens that are whole numbers, in order.
    pub fn integers(&self) -> impl Iterator<Item = i64> {
        self.0.split_ascii_whitespace().filter_map(|token| token.parse().ok())
    }
}

impl Display for Input {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}
