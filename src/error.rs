//! The one error type: bad input, bad usage, or a failure of the harness.

use std::fmt::{self, Display};
use std::io;
use std::path::Path;

/// The result of anything here that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why something could not be done. A solver's wrong answer is a verdict, never an error.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Error(Box<Details>);

#[derive(Debug, Clone, PartialEq, Eq)]
struct Details {
    kind: Kind,
    place: Option<Place>,
    message: String,
}

/// The differences between errors that callers act on.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    /// A text is not a valid case of the puzzle.
    InvalidCase,
    /// A puzzle's own program, such as its reference, ran out of time or memory.
    OverLimit,
    /// A puzzle's own program ended in a way that it must not.
    Crashed,
    /// Ctrl-C or SIGTERM.
    Interrupted,
    /// Whoever read our output has left, as `head` does.
    ClosedPipe,
    Other,
}

/// A position in a text; both count from 1.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Place {
    pub line: usize,
    pub column: usize,
}

impl Error {
    /// An error with this message.
    pub fn new(message: impl Display) -> Self {
        Self::of_kind(Kind::Other, message)
    }

    /// Says that a text is not a valid case. `line` and `column` count from 1.
    pub fn invalid_case(line: usize, column: usize, cause: impl Display) -> Self {
        let mut error = Self::of_kind(Kind::InvalidCase, cause);
        error.0.place = Some(Place { line, column });
        error
    }

    pub(crate) fn of_kind(kind: Kind, message: impl Display) -> Self {
        Self(Box::new(Details { kind, place: None, message: message.to_string() }))
    }

    pub(crate) fn interrupted() -> Self {
        Self::of_kind(Kind::Interrupted, "interrupted")
    }

    /// A failed file operation; `action` is a verb such as "read".
    pub(crate) fn io(action: &str, path: impl AsRef<Path>, cause: io::Error) -> Self {
        let path = path.as_ref().display();
        match cause.kind() {
            io::ErrorKind::BrokenPipe => Self::of_kind(Kind::ClosedPipe, format!("{path} was closed")),
            io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => {
                Self::new(format!("cannot {action} {path}: the disk is full ({cause})"))
            }
            _ => Self::new(format!("cannot {action} {path}: {cause}")),
        }
    }

    /// Puts the file or case that the error is about in front of it, keeping its kind.
    pub(crate) fn within(self, context: impl Display) -> Self {
        Self::of_kind(self.0.kind, format!("{context}: {self}"))
    }

    /// Adds a line below the message, keeping its kind.
    pub(crate) fn noting(self, note: impl Display) -> Self {
        if self.0.kind == Kind::Interrupted { self } else { Self::of_kind(self.0.kind, format!("{self}\n{note}")) }
    }

    /// Passes the error on, unless it is of this kind.
    pub(crate) fn unless(self, kind: Kind) -> Result<()> {
        if self.0.kind == kind { Ok(()) } else { Err(self) }
    }

    pub(crate) fn kind(&self) -> Kind {
        self.0.kind
    }

    pub(crate) fn place(&self) -> Option<Place> {
        self.0.place
    }

    /// The message without its place.
    pub(crate) fn cause(&self) -> &str {
        &self.0.message
    }
}

impl Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(Place { line, column }) = self.0.place {
            write!(formatter, "line {line}, column {column}: ")?;
        }
        formatter.write_str(&self.0.message)
    }
}

impl std::error::Error for Error {}

/// Returns early with a formatted [`Error`].
macro_rules! fail {
    ($($message:tt)*) => {
        return Err($crate::Error::new(format!($($message)*)))
    };
}
pub(crate) use fail;
