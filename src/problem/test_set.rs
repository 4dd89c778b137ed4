//! The tests that come with a problem, which are read or made only when they are needed.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Problem, Tool};
use crate::corpus::Entry;
use crate::format::MAX_CASE_BYTES;
use crate::text::read_bytes;
use crate::{Result, pipeline};

/// Where the bytes of an input or an answer come from.
#[derive(Clone)]
pub(crate) enum Content {
    File(PathBuf),
    /// Held in another file, or printed by a generator.
    Made(Arc<dyn Fn() -> Result<Vec<u8>> + Send + Sync>),
}

impl Content {
    pub fn of(bytes: impl Into<Vec<u8>>) -> Self {
        let bytes = bytes.into();
        Self::Made(Arc::new(move || Ok(bytes.clone())))
    }

    /// What a generator prints for these arguments. It runs again each time, as large tests need not fit in memory.
    pub fn printed(tool: Arc<Tool>, arguments: Vec<String>) -> Self {
        Self::Made(Arc::new(move || tool.generate(&arguments)))
    }

    pub fn read(&self) -> Result<Vec<u8>> {
        match self {
            Self::File(path) => read_bytes(path, MAX_CASE_BYTES),
            Self::Made(make) => make(),
        }
    }
}

#[derive(Clone)]
pub(crate) struct Test {
    /// Begins with its group, if it has one, as in `secret/small/03`.
    pub name: String,
    pub input: Content,
    /// Without one, the reference answers.
    pub answer: Option<Content>,
}

impl Test {
    /// The bytes of its input, if that is a file.
    pub fn stored_size(&self) -> Option<u64> {
        if let Content::File(path) = &self.input { Some(path.metadata().ok()?.len()) } else { None }
    }

    pub fn entry(&self) -> Result<Entry> {
        let place = match &self.input {
            Content::File(path) => path.display().to_string(),
            Content::Made(_) => format!("test {}", self.name),
        };
        let answer = self.answer.as_ref().map(Content::read).transpose()?;
        Ok(Entry::new(&self.name, place, self.input.read()?, answer))
    }
}

impl Problem<'_> {
    /// The path that stands for its own tests wherever a corpus is read, if it has any.
    pub fn own_corpus(&self) -> Option<&Path> {
        if self.material.tests.is_empty() { None } else { self.provenance.path.as_deref() }
    }

    /// Its own tests in order, each read when it is reached.
    pub fn test_entries(&self) -> impl Iterator<Item = Result<Entry>> + Send + 'static {
        self.material.tests.clone().into_iter().map(|test| test.entry())
    }

    /// All its own tests at once.
    pub fn read_tests(&self) -> Result<Vec<Entry>> {
        pipeline::map(&self.material.tests, Test::entry)
    }
}
