//! Finds how to build and run a package's program: a file, a folder of sources, or a folder with scripts.

use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::budget::Budget;
use super::python::{PYTHON_2, Python};
use super::{SOURCE_LIMIT, cached_folder, file_name, is_allowed_name, is_program, pattern, source};
use crate::exec::os::make_executable;
use crate::exec::{Digest, Language, SCRIPTED};
use crate::infer::reverse::Script;
use crate::problem::Build;
use crate::text::{excerpt, read_bytes};
use crate::{Error, Result, files};

const ENTRY_POINTS: [&str; 3] = ["__main__", "main", "Main"];
/// The codes by which Kattis packages declare the languages that we run, each with its usual extension.
const DECLARED_LANGUAGES: [(&str, &str); 12] = [
    ("c", "c"),
    ("cpp", "cpp"),
    ("cppgmp", "cpp"),
    ("csharp", "cs"),
    ("go", "go"),
    ("java", "java"),
    ("javascript", "js"),
    ("kotlin", "kt"),
    ("python2", "py"),
    ("python3", "py"),
    ("python3numpy", "py"),
    ("rust", "rs"),
];
/// Judges run files with these extensions, and we do only if the user's configuration adds the language.
const OTHER_LANGUAGES: &str = "adb apl bas cl cob cr d dart erl ex f90 fs groovy hs jl lisp lua m ml nim pas php pl pm r rb rkt sc scala \
     sh swift ts vb viva zig";

#[derive(Debug, Clone)]
pub(super) struct Runnable {
    /// The file that is built or started.
    pub path: PathBuf,
    /// Its file or folder in the package, or the copy of that which has the constants filled in.
    pub origin: PathBuf,
    pub python: Python,
    units: Vec<PathBuf>,
    data_files: Vec<PathBuf>,
    /// Whether a script had line ends or a first line with which it would not start.
    pub has_mended_script: bool,
}

/// Why something among a package's programs is not run.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Unusable {
    /// A judge passes over it too.
    NoProgram(String),
    /// A judge runs it.
    Unsupported(String),
    /// A judge refuses it.
    Broken(String),
}

pub(super) type Found = Result<Runnable, Unusable>;

/// What a package says of one program.
#[derive(Clone, Copy, Default)]
pub(super) struct Declared<'a> {
    /// A code of Kattis's, such as `python3`.
    pub language: Option<&'a str>,
    /// The main file or class.
    pub entry_point: Option<&'a str>,
}

/// A program's files, by their paths within it.
type Contents = Vec<(PathBuf, Vec<u8>)>;

impl Unusable {
    pub fn reason(&self) -> &str {
        let (Self::NoProgram(reason) | Self::Unsupported(reason) | Self::Broken(reason)) = self;
        reason
    }
}

impl From<Error> for Unusable {
    fn from(error: Error) -> Self {
        Self::Broken(error.to_string())
    }
}

impl Runnable {
    fn alone(path: PathBuf, origin: &Path) -> Self {
        Self {
            path,
            origin: origin.to_owned(),
            python: Python::Three,
            units: Vec::new(),
            data_files: Vec::new(),
            has_mended_script: false,
        }
    }

    pub fn build(&self) -> Build {
        let python = if self.python == Python::Three { None } else { PYTHON_2.map(str::to_owned) };
        Build { units: self.units.clone(), data_files: self.data_files.clone(), python, ..Build::default() }
    }

    /// Fails unless what runs it is installed.
    pub fn if_installed(self) -> Found {
        let tools: &[&str] = match &*extension(&self.path) {
            _ if self.python != Python::Three && PYTHON_2.is_none() => {
                return Err(Unusable::Unsupported(
                    "Python 2 is needed, and neither pypy nor python2 works here".into(),
                ));
            }
            "java" => &["javac"],
            "kt" => &["kotlinc"],
            "js" => &["node", "nodejs"],
            "rs" => &["rustc"],
            "go" => &["go"],
            "cs" => &["dotnet", "mcs"],
            _ => return Ok(self),
        };
        if tools.iter().any(|tool| which::which(tool).is_ok()) {
            return Ok(self);
        }
        let language = Language::of_file(&self.path).map_or("its language", Language::name);
        Err(Unusable::Unsupported(format!("{language} is not installed")))
    }
}

fn extension(path: &Path) -> std::borrow::Cow<'_, str> {
    path.extension().unwrap_or_default().to_string_lossy()
}

fn language_of(path: &Path) -> Option<Language> {
    if matches!(&*extension(path), "py2" | "py3") { Some(Language::Python) } else { Language::of_file(path) }
}

pub(super) fn of_file(path: &Path) -> Found {
    of_declared_file(path, Declared::default())
}

pub(super) fn of_declared_file(path: &Path, declared: Declared<'_>) -> Found {
    if !path.is_file() {
        return Err(Unusable::Broken("the file is not there".to_owned()));
    }
    of_files(path, &[file_name(path).into_owned().into()], declared)?.if_installed()
}

/// The files of a program, by their paths within it. A file's only one is its name.
pub(super) fn list_files(path: &Path, budget: &Budget) -> Result<Vec<PathBuf>> {
    let is_wanted = |entry: &walkdir::DirEntry| {
        let name = entry.file_name().to_string_lossy();
        entry.depth() == 0 || (is_allowed_name(&name) && name != "__pycache__")
    };
    let mut found = Vec::new();
    for entry in WalkDir::new(path).follow_links(true).sort_by_file_name().into_iter().filter_entry(is_wanted) {
        let entry = entry.map_err(|cause| Error::io("read", path, cause.into()))?;
        budget.spend_on_entries(1)?;
        if entry.file_type().is_file() {
            budget.spend(entry.metadata().map_or(0, |file| file.len()))?;
            found.push(entry.path().strip_prefix(top(path)).unwrap_or(entry.path()).to_owned());
        }
    }
    Ok(found)
}

/// The folder from which a program's files are named.
pub(super) fn top(path: &Path) -> &Path {
    if path.is_dir() { path } else { path.parent().unwrap_or(path) }
}

/// The program at `path`, which has these files. What runs it may not be installed.
pub(super) fn of_files(path: &Path, names: &[PathBuf], declared: Declared<'_>) -> Found {
    if path.is_dir() && names.iter().any(|name| name == Path::new("build") || name == Path::new("run")) {
        return with_scripts(path, names, Path::new("run"));
    }
    let declared_extension = declared.language.map(|code| {
        let known = DECLARED_LANGUAGES.iter().find(|(known, _)| *known == code).map(|&(_, extension)| extension);
        known.ok_or_else(|| Unusable::Unsupported(format!("its language is \"{}\"", excerpt(code))))
    });
    let declared_extension = declared_extension.transpose()?;
    let declared_language =
        declared_extension.and_then(|extension| Language::of_file(Path::new(&format!("a.{extension}"))));
    let written_in = |language| names.iter().filter(move |name| language_of(name) == Some(language));
    // As in problemtools, a folder's language is that of most of its files.
    let commonest = || {
        let languages = names.iter().take(1000).filter_map(|name| language_of(name));
        languages.max_by_key(|&language| (written_in(language).take(1000).count(), language == Language::Cpp))
    };
    let Some(language) = declared_language.or_else(commonest) else { return without_language(path, names) };
    let sources: Vec<&PathBuf> = if path.is_dir() { written_in(language).collect() } else { names.iter().collect() };
    let main = main_file(top(path), &sources, declared.entry_point)?;

    let mut program = Runnable::alone(top(path).join(main), path);
    if language == Language::Python {
        program.python = match (declared.language, &*extension(main)) {
            (Some("python2"), _) | (None, "py2") => Python::Two,
            (Some(_), _) | (None, "py3") => Python::Three,
            _ => Python::of_source(&source(&program.path)),
        };
    }
    let mut folder = top(path).to_owned();
    if Language::of_file(main) != Some(language) {
        // We tell a language by its extension, so a copy gets the usual one.
        let renamed = main.with_extension(declared_extension.unwrap_or("py"));
        let mut contents = read(path, names)?;
        contents.iter_mut().filter(|(name, _)| name == main).for_each(|(name, _)| name.clone_from(&renamed));
        folder = copied(&file_name(path), &contents)?;
        program.path = folder.join(renamed);
    }
    let others = names.iter().filter(|name| *name != main);
    if matches!(language, Language::C | Language::Cpp | Language::Java) {
        program.units = sources.iter().filter(|name| **name != main).map(|name| folder.join(name)).collect();
    } else if matches!(language, Language::Listed(_)) && sources.len() > 1 {
        return Err(Unusable::Unsupported(format!("a folder of several {} files cannot be built", language.name())));
    }
    let is_data = |name: &&PathBuf| language_of(name) != Some(language) && !matches!(&*extension(name), "h" | "hpp");
    program.data_files = others.filter(is_data).map(|name| folder.join(name)).collect();
    Ok(program)
}

fn without_language(path: &Path, names: &[PathBuf]) -> Found {
    if let [only] = names {
        let file = top(path).join(only);
        if Script::is_one(&file) {
            return Ok(Runnable::alone(file, path));
        } else if is_program(&file) {
            return with_scripts(path, names, only);
        }
    }
    let is_other_language = |name: &PathBuf| OTHER_LANGUAGES.split_whitespace().any(|known| known == extension(name));
    let reason = "no known language has that extension".to_owned();
    Err(if names.iter().any(is_other_language) { Unusable::Unsupported(reason) } else { Unusable::NoProgram(reason) })
}

fn main_file<'p>(folder: &Path, sources: &[&'p PathBuf], entry_point: Option<&str>) -> Result<&'p PathBuf, Unusable> {
    let called = |name: &str| {
        sources.iter().copied().find(|path| *path == Path::new(name) || path.with_extension("") == Path::new(name))
    };
    if let [only] = sources {
        return Ok(only);
    } else if let Some(name) = entry_point {
        let class = name.rsplit('.').next().unwrap_or(name);
        let missing = || Unusable::Broken(format!("its entry point \"{}\" is not among its sources", excerpt(name)));
        return called(name).or_else(|| called(class)).ok_or_else(missing);
    }
    let defines_main = pattern(r"\b(?:int|void|signed|auto|fn|int32_t)\s+main\s*\(|__name__\s*==");
    let main = ENTRY_POINTS.into_iter().find_map(called);
    let main = main.or_else(|| sources.iter().copied().find(|name| defines_main.is_match(&source(&folder.join(name)))));
    main.or(sources.first().copied()).ok_or_else(|| Unusable::Broken("it has no source in its language".to_owned()))
}

pub(super) fn read(path: &Path, names: &[PathBuf]) -> Result<Contents> {
    names.iter().map(|name| Ok((name.clone(), read_bytes(&top(path).join(name), SOURCE_LIMIT)?))).collect()
}

/// A folder `name` in the cache with these files.
pub(super) fn copied(name: &str, contents: &Contents) -> Result<PathBuf> {
    let key: Vec<_> = contents.iter().map(|(path, bytes)| (path, Digest::default().add(bytes).hex())).collect();
    let fill = |folder: &Path| {
        for (path, bytes) in contents {
            let copy = folder.join(name).join(path);
            files::write_whole(&copy, bytes)?;
            make_executable(&copy).map_err(|cause| Error::io("write", &copy, cause))?;
        }
        Ok(())
    };
    Ok(cached_folder(&format!("copy {name} {key:?}"), fill)?.join(name))
}

/// A script as the system can start it: with Unix line ends, and a first line that names its interpreter.
pub(crate) fn mended_script(name: &Path, bytes: &[u8]) -> Option<Vec<u8>> {
    let text = str::from_utf8(bytes).ok()?.trim_start_matches('\u{feff}');
    let first_line = match text.starts_with("#!") {
        true => "",
        false if name == Path::new("build") || name == Path::new("run") => "#!/bin/sh\n",
        false if extension(name) == "sh" => "",
        false => return None,
    };
    let mended = format!("{first_line}{}", text.replace("\r\n", "\n")).into_bytes();
    (mended != bytes).then_some(mended)
}

/// A copy of a program that `start` starts, after any `build` script has run.
fn with_scripts(path: &Path, names: &[PathBuf], start: &Path) -> Found {
    let mut contents = read(path, names)?;
    let mut has_mended_script = false;
    for (name, bytes) in &mut contents {
        if let Some(mended) = mended_script(name, bytes) {
            *bytes = mended;
            has_mended_script = true;
        }
    }
    if !path.is_dir() && !has_mended_script {
        return Ok(Runnable::alone(path.to_owned(), path));
    } else if cfg!(windows) {
        return Err(Unusable::Unsupported("its scripts need a POSIX shell".to_owned()));
    }
    // Nothing runs while a package is read. The folder's extension has it built when it is first needed.
    let copy = copied(&format!("{}.{}", file_name(path), if path.is_dir() { SCRIPTED } else { "mended" }), &contents)?;
    let script = if copy.join(start).is_file() { start } else { Path::new("build") };
    Ok(Runnable { has_mended_script, ..Runnable::alone(copy.join(script), path) })
}
