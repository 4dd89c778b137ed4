//! How a solution gets its case and gives its output.

use std::sync::Arc;

use super::NamedFiles;
use super::tool::{Interactor, Tester};

#[derive(Clone, Default)]
pub(crate) enum Calling {
    /// Standard input and output.
    #[default]
    Streams,
    /// Named files, in place of either stream.
    Files { input: Option<String>, output: Option<String> },
    /// It talks to the interactor, and never sees the case. A checker judges what that writes to its output file.
    Interactive(Arc<Interactor>),
    /// The tester gets the case, starts the solution and scores it.
    Wrapped(Arc<Tester>),
}

impl Calling {
    pub fn of_files(input: Option<String>, output: Option<String>) -> Self {
        if input.is_none() && output.is_none() { Self::Streams } else { Self::Files { input, output } }
    }

    pub fn named_files(&self) -> NamedFiles {
        match self {
            Self::Files { input, output } => NamedFiles::new(input.as_deref(), output.as_deref()),
            _ => NamedFiles::default(),
        }
    }

    #[inline]
    pub fn interactor(&self) -> Option<&Interactor> {
        if let Self::Interactive(interactor) = self { Some(interactor) } else { None }
    }
}
