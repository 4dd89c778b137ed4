//! Turns source, an executable or a command into a [`Program`].

mod c;
mod cache;
mod cargo;
mod command;
mod config;
mod data_files;
mod dialects;
mod digest;
mod function;
mod headers;
mod inputs;
mod invariants;
mod java;
mod java_names;
mod javascript;
mod language;
mod listed;
mod mode;
mod named_code;
mod named_files;
pub(super) mod native;
pub(super) mod native_steps;
mod precompiled;
pub(super) mod python;
mod rust;
pub(crate) mod scan;
mod script;
mod scripted;
mod seal;
mod tool;
mod wide;
mod words;

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

pub(crate) use cache::Cache;
pub(crate) use command::build_command;
pub(crate) use config::check as check_configuration;
pub(crate) use digest::Digest;
pub(crate) use function::{Call, Method, Outline, Signature, Type, Wanted};
pub(crate) use invariants::read_any_source;
pub(crate) use language::Language;
pub(crate) use mode::BuildMode;
pub(crate) use named_code::may_build_with;
pub(crate) use precompiled::{end_precompiling, is_precompiling};
pub(crate) use python::PythonDriver;
pub(crate) use scripted::SCRIPTED;

use self::function::{Driver, PYTHON_DRIVER};
use self::named_files::OpenedFiles;
use self::native_steps::Mode;
pub(crate) use super::os::is_executable;
use super::os::path_from_bytes;
use super::{Disposable, Enforcement, Launch, Policy, Program, Sandbox};
use crate::error::fail;
use crate::files::SOURCE_LIMIT;
use crate::{Error, Result, text};

/// The first part of the folder of a source that lies in no file.
const NO_FOLDER: &str = "puzzlefuzz-no-folder";
/// How many compiled patterns a thread keeps. A few are made from names in the source.
const PATTERNS_KEPT: usize = 64;

/// The compilers and interpreters to use.
#[derive(Debug, Clone, Default, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(default)]
pub(crate) struct Toolchain {
    #[serde(rename = "sanitize")]
    pub mode: BuildMode,
    /// The C compiler [default: gcc]
    pub cc: Option<String>,
    /// The C++ compiler [default: g++]
    pub cxx: Option<String>,
    /// The Rust compiler [default: rustc]
    pub rustc: Option<String>,
    /// The Python interpreter, such as pypy3, with any flags [default: python3]
    pub python: Option<String>,
    /// The JDK's java, with any flags [default: the one beside javac]
    pub java: Option<String>,
    /// The JavaScript interpreter, with any flags [default: node]
    pub node: Option<String>,
    /// Flags for C, after the usual ones
    pub cflags: Option<String>,
    /// Flags for C++, after the usual ones
    pub cxxflags: Option<String>,
    /// Flags for Rust, after the usual ones
    pub rustflags: Option<String>,
    /// Whether the command judges many programs, so that those in Python had best share an interpreter.
    #[serde(skip)]
    pub is_one_of_many: bool,
    /// Whether a script's syntax may go unchecked, as the caller builds it again if a run ends in a syntax error.
    #[serde(skip)]
    pub skips_syntax_check: bool,
    #[serde(flatten)]
    pub sandbox: Sandbox,
    /// More folders to search for headers and modules, after the usual ones.
    #[serde(skip)]
    pub include_folders: Vec<PathBuf>,
    /// More C, C++ or Java sources of the same program, each compiled by itself.
    #[serde(skip)]
    pub units: Vec<PathBuf>,
    /// Files that the program may read, beside its source and in its working folder.
    #[serde(skip)]
    pub data_files: Vec<PathBuf>,
    /// How to call a source that has no main program.
    #[serde(skip)]
    pub call: Option<Arc<Call>>,
    /// What runs a source in Python, in place of the interpreter itself or the driver for `call`.
    #[serde(skip)]
    pub python_driver: Option<Arc<PythonDriver>>,
}

impl Toolchain {
    /// With the usual tools, flags and library folders of the user's configuration.
    pub(super) fn completed(&self) -> Self {
        config::config().complete(self)
    }

    /// The Python that a flag or the user's configuration names.
    pub fn chosen_python(&self) -> Option<String> {
        self.completed().python
    }

    /// Marks the programs as someone else's, and fails if they could not be confined and were not let off.
    pub fn require_sandbox(&mut self) -> Result<()> {
        self.sandbox.is_foreign = true;
        Policy::new(&self.completed().sandbox).map(drop)
    }

    pub fn is_sanitized(&self) -> bool {
        self.mode == BuildMode::Sanitized
    }

    /// What the sandbox enforces on the programs that are built with this.
    pub fn enforcement(&self) -> Enforcement {
        self.completed().sandbox.enforcement()
    }

    /// Each flag that takes a value, and that value.
    pub fn settings(&self) -> [(&'static str, &Option<String>); 9] {
        [
            ("--cc", &self.cc),
            ("--cxx", &self.cxx),
            ("--rustc", &self.rustc),
            ("--python", &self.python),
            ("--java", &self.java),
            ("--node", &self.node),
            ("--cflags", &self.cflags),
            ("--cxxflags", &self.cxxflags),
            ("--rustflags", &self.rustflags),
        ]
    }
}

/// A value, or the words of the compiler that refused to make it.
pub(super) type Compiled<T> = std::result::Result<T, String>;

pub(crate) struct Built {
    pub program: Compiled<Program>,
    /// A hash of the source, the local files that it uses and the user's flags.
    pub fingerprint: String,
    pub files: OpenedFiles,
}

impl Built {
    fn without_source(program: Compiled<Program>, fingerprint: &Digest) -> Self {
        Self { program, fingerprint: fingerprint.hex(), files: OpenedFiles::default() }
    }
}

/// A source file, read once so that what we hash is what we build.
pub(super) struct Source<'a> {
    /// As the user gave it.
    path: &'a Path,
    folder: PathBuf,
    pub language: Language,
    bytes: Vec<u8>,
    pub text: String,
    /// Whether the text is not the file's.
    is_edited: bool,
    /// Where the user's first line is in the text, after any driver's.
    start: usize,
    python_driver: Option<Arc<PythonDriver>>,
}

impl<'a> Source<'a> {
    /// `None` if the file is in no language that we know.
    pub fn read(path: &'a Path) -> Result<Option<Self>> {
        config::check()?;
        let unreadable = |cause| Error::io("read", path, cause);
        if !fs::metadata(path).map_err(unreadable)?.is_file() {
            fail!("{} is not a file", path.display());
        }
        let Some(language) = Language::of_file(path) else { return Ok(None) };
        let bytes = text::read_bytes(path, SOURCE_LIMIT).map_err(Error::new)?;
        let mut folder = std::path::absolute(path).map_err(unreadable)?;
        folder.pop();
        Ok(Some(Self {
            path,
            folder,
            language,
            text: text::decode(&bytes).into_owned(),
            bytes,
            is_edited: false,
            start: 0,
            python_driver: None,
        }))
    }

    fn edited(self, text: String) -> Self {
        Self { bytes: text.clone().into(), text, is_edited: true, ..self }
    }

    /// With the driver that it needs, if it is a function.
    pub fn driven(self, toolchain: &Toolchain) -> Compiled<Self> {
        if toolchain.python_driver.is_some() && self.language == Language::Python {
            return Ok(Self { python_driver: toolchain.python_driver.clone(), ..self });
        }
        let Some(call) = &toolchain.call else { return Ok(self) };
        match Driver::of(call, &self.text, self.language, self.path) {
            Ok(None) => Ok(self),
            Ok(Some(Driver::Joined { text, start })) => Ok(Self { start, ..self.edited(text) }),
            Ok(Some(Driver::Python(call))) => {
                Ok(Self { python_driver: Some(Arc::new(PythonDriver { module: PYTHON_DRIVER, call })), ..self })
            }
            Err(error) => Err(format!("{}: error: {error}", self.path.display())),
        }
    }

    /// The text from the user's first line on.
    pub fn users_text(&self) -> &str {
        &self.text[self.start..]
    }

    /// Its folder without links and `..`, so that the folders above it can be listed.
    fn real_folder(&self) -> PathBuf {
        real_path(&self.folder)
    }

    /// The file's name without its folder, as text.
    pub fn name(&self) -> String {
        self.path.file_name().unwrap_or_default().to_string_lossy().into_owned()
    }
}

/// `memory_bytes` sizes the heap and stack of runtimes that need to be told.
pub(crate) fn build_file(path: &Path, toolchain: &Toolchain, memory_bytes: u64) -> Result<Built> {
    if let Some(source) = Source::read(path)? {
        return build(source, toolchain, memory_bytes);
    }
    let policy = Policy::new(&toolchain.completed().sandbox).map_err(|error| error.within(path.display()))?;
    match scripted::folder_of(path) {
        Some(folder) => scripted::build(folder, policy),
        None => executable(path, policy),
    }
}

/// Builds `text` as if it were the file at `path`, with the headers and modules beside that.
pub(crate) fn build_edited(path: &Path, text: &str, toolchain: &Toolchain, memory_bytes: u64) -> Result<Built> {
    let Some(source) = Source::read(path)? else { fail!("{} is not source", path.display()) };
    build(source.edited(text.to_owned()), toolchain, memory_bytes)
}

/// Builds source that lies in no file, and so has no headers or modules. `name` shows its language.
pub(crate) fn build_text(name: &Path, text: &str, toolchain: &Toolchain, memory_bytes: u64) -> Result<Built> {
    static BUILDS: AtomicU64 = AtomicU64::new(0);
    config::check()?;
    let Some(language) = Language::of_file(name) else { fail!("{} is not source", name.display()) };
    if text.len() > SOURCE_LIMIT {
        fail!("its source is longer than the limit of {}", text::byte_size(SOURCE_LIMIT as u64));
    }
    // No search for a header or a module climbs out of this, and it makes a native build's entry in the cache its own.
    let nowhere = format!("/{NO_FOLDER}/{}/{}/{}", std::process::id(), BUILDS.fetch_add(1, Relaxed), "a/".repeat(8));
    let folder = std::path::absolute(&nowhere).map_err(|cause| Error::io("find", nowhere, cause))?;
    let source = Source {
        path: name,
        folder,
        language,
        bytes: text.into(),
        text: text.to_owned(),
        is_edited: true,
        start: 0,
        python_driver: None,
    };
    build(source, toolchain, memory_bytes)
}

fn build(mut source: Source, toolchain: &Toolchain, memory_bytes: u64) -> Result<Built> {
    let language = source.language;
    let mut fingerprint = Digest::default();
    fingerprint.add(language.name()).add(&source.bytes).add([u8::from(toolchain.is_sanitized())]);
    for (flag, value) in toolchain.settings() {
        if let Some(value) = value {
            fingerprint.add(flag).add(value);
        }
    }
    // The configuration is no part of a fingerprint, which is the same on every machine.
    let toolchain = &toolchain.completed();
    // A compiler would quote the file in its errors.
    if toolchain.sandbox.is_foreign && Language::of_file(&real_path(source.path)).is_none() {
        let why = format!("{}: error: it is a link to a file that is not source", source.path.display());
        return Ok(Built::without_source(Err(why), &fingerprint));
    }
    source = match source.driven(toolchain) {
        Ok(source) => source,
        Err(why) => return Ok(Built::without_source(Err(why), &fingerprint)),
    };
    if toolchain.mode == BuildMode::WideIntegers {
        source = match wide::widened(source.users_text(), language) {
            Ok(text) => {
                let text = source.text[..source.start].to_owned() + &text;
                source.edited(text)
            }
            Err(why) => return Ok(Built::without_source(Err(why), &fingerprint)),
        };
    }
    let program = match language {
        Language::C | Language::Cpp | Language::Rust => {
            let mode = match toolchain.mode {
                BuildMode::LikeJudge => Mode::LikeJudge,
                BuildMode::Sanitized if language != Language::Rust => Mode::Sanitize,
                _ => Mode::Plain,
            };
            native::build(&source, toolchain, memory_bytes, mode).map(|built| {
                built.map(|native| {
                    fingerprint.add(native.local_hash.hex());
                    // A hundred thousand executables that nobody can name again would fill the disk.
                    let has_no_file = source.folder.iter().any(|part| part == NO_FOLDER);
                    Program { _disposable: has_no_file.then(|| Disposable(native.folder).into()), ..native.program }
                })
            })
        }
        Language::Python => python::build_plain(&source, toolchain, memory_bytes, &mut fingerprint),
        Language::JavaScript => javascript::build(&source, toolchain, memory_bytes, &mut fingerprint),
        Language::Java => java::build(&source, toolchain, memory_bytes, &mut fingerprint),
        Language::Listed(_) => listed::build(&source, toolchain, memory_bytes),
    };
    let mut program = program.map_err(|error| error.within(source.path.display()))?;
    if let Err(words) = &mut program {
        words.extend(super::missing::advice(words).map(|advice| format!("\n{advice}")));
    }
    if let Ok(program) = &mut program {
        data_files::link(program, &source, &toolchain.data_files)?;
        named_code::note_withheld(&mut program.cold.policy, &source.text, language);
    }
    let flags = if language == Language::C { &toolchain.cflags } else { &toolchain.cxxflags };
    let files = match source.python_driver {
        // A driver has the case and the result on the streams, whatever files the source opens.
        Some(_) => OpenedFiles::default(),
        None => named_files::find(source.users_text(), language, flags.as_deref().unwrap_or_default()),
    };
    Ok(Built { program, fingerprint: fingerprint.hex(), files })
}

fn executable(path: &Path, policy: Policy) -> Result<Built> {
    if !is_executable(path) {
        let (path, known) = (path.display(), Language::extensions());
        fail!("{path} is neither executable nor source ({known}); --cmd runs anything else");
    }
    let unreadable = |cause| Error::io("read", path, cause);
    let mut start = Vec::new();
    File::open(path).and_then(|file| file.take(256).read_to_end(&mut start)).map_err(unreadable)?;
    // The kernel would only say "no such file", as if of the script.
    if let Some(line) = start.strip_prefix(b"#!")
        && let Some(interpreter) = line.split(|byte| b" \t\n".contains(byte)).find(|word| !word.is_empty())
        && !path_from_bytes(interpreter).is_file()
    {
        fail!("{}: its first line names \"{}\", which does not exist", path.display(), text::printable(interpreter));
    }
    let absolute = std::path::absolute(path).map_err(unreadable)?;
    // A script may start the files beside it, and an executable may load libraries from there.
    let contents = text::read_bytes(path, SOURCE_LIMIT).unwrap_or_default();
    let policy = policy.reading([path]).with_interpreter_of(path);
    let policy = if start.starts_with(b"#!") || memchr::memmem::find(&contents, b"$ORIGIN").is_some() {
        named_code::grant_named(policy, &contents, &[crate::files::parent(&absolute).to_owned()])
    } else {
        policy
    };
    let cold = judge_launch(policy, [absolute]);
    Ok(Built::without_source(
        Ok(Program { cold, ..Program::default() }),
        Digest::default().add_file(path).map_err(unreadable)?,
    ))
}

/// Without links. Windows would give a spelling that many tools refuse, and has few links.
fn real_path(path: &Path) -> PathBuf {
    path.canonicalize().ok().filter(|_| !cfg!(windows)).unwrap_or_else(|| path.to_owned())
}

/// A command in the environment that every judged program gets.
fn judge_launch<Word: Into<OsString>>(policy: Policy, words: impl IntoIterator<Item = Word>) -> Launch {
    Launch::new(policy).with(words).setting("ONLINE_JUDGE", "1")
}

pub(super) fn pattern(text: &str) -> regex::Regex {
    // Compiling one takes longer than a small program's whole run.
    thread_local! {
        static KEPT: std::cell::RefCell<rustc_hash::FxHashMap<String, regex::Regex>> = Default::default();
    }
    KEPT.with_borrow_mut(|kept| {
        if kept.len() >= PATTERNS_KEPT {
            kept.clear();
        }
        let compile = || regex::Regex::new(text).expect("our own patterns are valid");
        kept.entry(text.to_owned()).or_insert_with(compile).clone()
    })
}

pub(super) fn write(path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    let parent = path.parent().unwrap_or(path);
    fs::create_dir_all(parent).and_then(|()| fs::write(path, contents)).map_err(|cause| Error::io("write", path, cause))
}
