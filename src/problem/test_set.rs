//! The tests that come with a problem, which are read or made only when they are needed.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{Problem, Tool};
use crate::corpus::Entry;
use crate::error::Kind;
use crate::format::MAX_CASE_BYTES;
use crate::puzzle::{Case, Flags};
use crate::text::{decode, read_bytes};
use crate::{Error, Result};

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

/// A group of tests. Groups form a tree, of which each test knows its own branch.
#[derive(Debug)]
pub(crate) struct Group {
    /// The whole path, as in `secret/small`. That of the root is empty.
    pub name: String,
    pub parent: Option<Arc<Group>>,
}

impl Group {
    pub fn below(parent: &Arc<Self>, name: &str) -> Arc<Self> {
        let name = if parent.name.is_empty() { name.to_owned() } else { format!("{}/{name}", parent.name) };
        Arc::new(Self { name, parent: Some(Arc::clone(parent)) })
    }

    /// Itself, and then each group that holds it.
    pub fn ancestors(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), |group| group.parent.as_deref())
    }
}

/// What is done to a test's files before a program gets them.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Reading {
    /// Their encoding, line ends and spacing are mended, as for any corpus.
    Tidied,
    /// Nothing.
    Bytes,
    /// Each CRLF becomes LF, as the package was made on Windows for judges on any system.
    WindowsText,
}

impl Reading {
    pub(super) fn applied_to(self, bytes: Vec<u8>) -> Vec<u8> {
        if self == Self::WindowsText { with_unix_line_ends(&bytes) } else { bytes }
    }
}

pub(super) fn with_unix_line_ends(bytes: &[u8]) -> Vec<u8> {
    let is_kept = |&(index, &byte): &(usize, &u8)| byte != b'\r' || bytes.get(index + 1) != Some(&b'\n');
    bytes.iter().enumerate().filter(is_kept).map(|(_, &byte)| byte).collect()
}

#[derive(Clone)]
pub(crate) struct Test {
    /// Begins with its group, if it has one, as in `secret/small/03`.
    pub name: String,
    pub input: Content,
    /// Without one, the reference answers.
    pub answer: Option<Content>,
    /// The innermost one that it is in.
    pub group: Option<Arc<Group>>,
    pub flags: Arc<Flags>,
    pub reading: Reading,
}

impl Test {
    pub fn new(name: String, input: Content, answer: Option<Content>) -> Self {
        Self { name, input, answer, group: None, flags: Arc::default(), reading: Reading::Tidied }
    }

    /// What messages call the place where it lies.
    fn place(&self) -> String {
        match &self.input {
            Content::File(path) => path.display().to_string(),
            Content::Made(_) => format!("test {}", self.name),
        }
    }

    /// The bytes of its input, if that is a file.
    pub fn stored_size(&self) -> Option<u64> {
        if let Content::File(path) = &self.input { Some(path.metadata().ok()?.len()) } else { None }
    }

    pub fn entry(&self) -> Result<Entry> {
        let answer = self.answer.as_ref().map(Content::read).transpose()?;
        Ok(Entry::new(&self.name, self.place(), self.input.read()?, answer))
    }
}

/// Finds a test by the place where it lies, so that it is the same test in any corpus that holds its file.
#[derive(Default)]
pub(crate) struct Places(FxHashMap<PathBuf, usize>);

/// The same for every path to this name in this folder. A link to a test is a test of its own.
fn real_place(place: &str) -> Option<PathBuf> {
    let path = Path::new(place);
    Some(crate::files::parent(path).canonicalize().ok()?.join(path.file_name()?))
}

impl Places {
    pub(super) fn add(&mut self, test: &Test, position: usize) {
        if test.reading == Reading::Tidied {
            return;
        }
        let place = test.place();
        if let (Content::File(_), Some(real)) = (&test.input, real_place(&place)) {
            self.0.entry(real).or_insert(position);
        }
        self.0.insert(place.into(), position);
    }

    fn find(&self, entry: &Entry) -> Option<usize> {
        if self.0.is_empty() || entry.is_row() {
            return None;
        }
        self.0.get(Path::new(entry.file())).or_else(|| self.0.get(&real_place(entry.file())?)).copied()
    }
}

impl Problem<'_> {
    /// The package's test that this entry was read from.
    pub fn test_of(&self, entry: &Entry) -> Option<&Test> {
        self.material.tests.get(self.material.places.find(entry)?)
    }

    /// The case that a package's judge makes of a test's input. An invalid one is an error of kind `InvalidCase`.
    pub fn case_of_test(&self, test: &Test, input: Vec<u8>) -> Result<Case> {
        let case = Case::of_test(test.reading.applied_to(input), Arc::clone(&test.flags));
        if let Some(format) = self.inputs.stated_format() {
            format.parse(&decode(case.bytes()))?;
        }
        match self.objection(&case, None)? {
            Some((_, why)) => Err(Error::of_kind(Kind::InvalidCase, format!("the validator rejects it ({why})"))),
            None => Ok(case),
        }
    }

    /// The path that stands for its own tests wherever a corpus is read, if it has any.
    pub fn own_corpus(&self) -> Option<&Path> {
        if self.material.tests.is_empty() { None } else { self.provenance.path.as_deref() }
    }

    /// Its own tests in order, each read when it is reached.
    pub fn test_entries(&self) -> impl Iterator<Item = Result<Entry>> + Send + 'static {
        self.material.tests.clone().into_iter().map(|test| test.entry())
    }
}
