//! What is known of a problem, together with how it is known.

/// From the most certain to the least.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Source {
    /// By the user, a package, or the documented default of a puzzle file.
    Stated,
    /// Read from the problem's statement, with nothing there left unread that bears on it.
    Statement,
    /// Our own guess or stand-in. No failure that rests on it is certain.
    Assumed,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Fact<T> {
    pub value: T,
    pub source: Source,
}

impl<T> Fact<T> {
    pub const fn stated(value: T) -> Self {
        Self { value, source: Source::Stated }
    }

    pub const fn assumed(value: T) -> Self {
        Self { value, source: Source::Assumed }
    }
}
