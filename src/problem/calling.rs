//! How a solution gets its case and gives its output.

use std::path::Path;
use std::sync::Arc;

use super::NamedFiles;
use super::grader::Graders;
use super::tool::{Interactor, Reference, Tester, Tool};
use crate::exec::{Call, Signature, Toolchain};

#[derive(Clone, Default)]
pub(crate) enum Calling {
    /// Standard input and output.
    #[default]
    Streams,
    /// Named files, in place of either stream.
    Files { input: Option<String>, output: Option<String> },
    /// It talks to the interactor, and never sees the case. A checker judges what that writes to its output file.
    Interactive(Arc<Interactor>),
    /// A driver reads the case as JSON, calls the solution's function or class, and prints the result as JSON.
    Function(Arc<Call>),
    /// The jury's main program is compiled with a solution that has none, and uses the streams.
    Grader(Graders),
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

    /// Adds what the program in this file needs to be called so.
    pub fn apply_to(&self, toolchain: &mut Toolchain, program: &Path) {
        match self {
            Self::Function(call) => toolchain.call = Some(Arc::clone(call)),
            Self::Grader(graders) => graders.apply_to(toolchain, program),
            _ => {}
        }
    }

    /// The reference, which is called as any solution is.
    pub(super) fn reference(&self, mut tool: Tool) -> Reference {
        self.apply_to(&mut tool.toolchain, &tool.path);
        let interactor = if let Self::Interactive(interactor) = self { Some(Arc::clone(interactor)) } else { None };
        Reference::new(tool, self.named_files(), interactor)
    }

    pub fn signature(&self) -> Option<&Signature> {
        if let Self::Function(call) = self { call.signature.as_ref() } else { None }
    }

    #[inline]
    pub fn interactor(&self) -> Option<&Interactor> {
        if let Self::Interactive(interactor) = self { Some(interactor) } else { None }
    }
}
