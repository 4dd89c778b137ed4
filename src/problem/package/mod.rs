//! The loaders for problem packages: Kattis's, Polygon's, testcase-ac's and Library Checker's.

mod archive;
mod budget;
mod kattis;
mod library_checker;
mod loader;
mod polygon;
mod polygon_points;
mod programs;
mod python;
mod testcase_ac;

use std::path::{Component, Path, PathBuf};
use std::time::Duration;

use regex::Regex;

use self::loader::Package;
pub(crate) use self::programs::mended_script;
use super::discover::{file_name, folder_name, is_program, list, plain_name};
use super::grader::Graders;
use super::yaml::{self, positive_amount as amount};
use super::{Calling, Checker, Comparison, Fact, LimitRules, Problem, Settings};
use crate::error::fail;
use crate::exec::{Cache, Digest, Job, ProgramOptions, Run, Runner, Sharing, Toolchain, build_command};
use crate::files::SOURCE_LIMIT;
use crate::text::{excerpt, read_text};
use crate::{Error, Limits, Result, Verdict};

const MAX_MANIFEST_BYTES: usize = 4 << 20;
/// What judges give a package's own programs.
const TOOL_LIMITS: Limits = Limits::new(Duration::from_secs(60), 2048 << 20);
/// A reference may be a slower solution than the limit was set for.
const REFERENCE_TIME: Duration = Duration::from_secs(10);
const FAILURES: [Verdict; 5] = [Verdict::Wa, Verdict::Tle, Verdict::Re, Verdict::Mle, Verdict::Ole];
const SECOND: f64 = 1e9;
const MILLISECOND: f64 = 1e6;
const MEBIBYTE: f64 = 1_048_576.0;

/// A kind of package.
struct Layout {
    about: &'static str,
    is_at: fn(&Path) -> bool,
    load: fn(&mut Package<'_>) -> Result<()>,
    /// The folder below its top in which its solutions lie.
    solutions: &'static str,
}

const LAYOUTS: [Layout; 4] = [
    Layout { about: "a Kattis package", is_at: kattis::is_at, load: kattis::load, solutions: "submissions" },
    Layout { about: "a Polygon package", is_at: polygon::is_at, load: polygon::load, solutions: "solutions" },
    Layout {
        about: "a Library Checker folder",
        is_at: library_checker::is_at,
        load: library_checker::load,
        solutions: "sol",
    },
    Layout { about: "a testcase-ac folder", is_at: testcase_ac::is_at, load: testcase_ac::load, solutions: "" },
];

fn layout_at(folder: &Path) -> Option<&'static Layout> {
    LAYOUTS.iter().find(|layout| (layout.is_at)(folder))
}

/// Whether this is a package's folder, or an archive.
pub(super) fn is_at(path: &Path) -> bool {
    archive::is_zip(path) || layout_at(path).is_some()
}

/// The folder that a zip unpacks to, in the cache. `None` for any other file.
pub(crate) fn unpack_archive(path: &Path) -> Result<Option<PathBuf>> {
    archive::is_zip(path).then(|| archive::unpack(path)).transpose()
}

/// The package at whose top, or among whose solutions, a program in this folder lies.
pub(super) fn around(folder: &Path) -> Option<PathBuf> {
    let real = Path::new(".").join(folder).canonicalize().ok()?;
    let up = |path: PathBuf| if path.file_name().is_some() { path.with_file_name("") } else { path.join("..") };
    let mut places = std::iter::successors(Some(folder.to_owned()), |place| Some(up(place.clone()))).zip(0..3);
    let (root, _) = places.find(|(root, depth)| {
        let below = real.ancestors().take(*depth).last().map(file_name).unwrap_or_default();
        layout_at(root).is_some_and(|layout| *depth == 0 || layout.solutions == below)
    })?;
    Some(root.components().collect())
}

pub(super) fn load(path: &Path, settings: &Settings) -> Result<Problem<'static>> {
    let (root, name) = if archive::is_zip(path) {
        let root = top_of_package(archive::unpack(path)?)?;
        (root, plain_name(&path.file_stem().unwrap_or_default().to_string_lossy()))
    } else {
        (path.to_owned(), folder_name(path))
    };
    let Some(layout) = layout_at(&root) else {
        let mut inner = list(&root)?.into_iter().chain(list(&root.join("problems")).unwrap_or_default());
        if inner.any(|folder| layout_at(&folder).is_some()) {
            fail!("{}: the archive holds a contest; unpack it, and name one problem's folder", path.display());
        }
        fail!("{}: the archive holds no problem.yaml, problem.xml, info.toml or metadata.yaml", path.display())
    };
    let shown = if path.as_os_str().is_empty() { "This folder".to_owned() } else { path.display().to_string() };
    let found = Some(format!("{shown} is {}", layout.about));
    let mut problem = Problem::new(name, layout.about);
    problem.provenance.found = found;
    problem.inputs.keeps_blanks = true;
    problem.judging.checker = Checker::Compare(Fact::stated(Comparison::TOKENS));
    let statement = STATEMENTS.iter().map(|name| root.join(name)).find(|path| path.is_file());
    let graders = Graders::find(&[&root]);
    let mut package = Package::new(root, settings, problem);
    (layout.load)(&mut package)?;
    let mut problem = package.finish();
    if let (Calling::Streams, Some(graders)) = (&problem.calling, graders) {
        problem.call_by(Calling::Grader(graders));
    }
    if problem.inputs.validators.is_empty() {
        problem.material.statement = statement;
    } else {
        problem.material.overruled_statement = statement;
    }
    Ok(problem)
}

/// Where packages keep a statement.
const STATEMENTS: [&str; 8] = [
    "problem_statement/problem.en.tex",
    "problem_statement/problem.tex",
    "problem_statement/problem.en.md",
    "statement/problem.en.tex",
    "statement/problem.en.md",
    "statements/english/problem.tex",
    "statements/.html/english/problem.html",
    "task.md",
];

/// The package of an unpacked archive: at its top, or below it beside files such as a README.
fn top_of_package(mut folder: PathBuf) -> Result<PathBuf> {
    while layout_at(&folder).is_none() {
        let mut inner = list(&folder)?;
        inner.retain(|entry| entry.is_dir() && !file_name(entry).starts_with('.') && file_name(entry) != "__MACOSX");
        if inner.len() > 1 {
            inner.retain(|entry| layout_at(entry).is_some());
        }
        match inner.pop() {
            Some(only) if inner.is_empty() => folder = only,
            _ => break,
        }
    }
    Ok(folder)
}

fn limit_of_reference(rules: &LimitRules) -> Duration {
    if rules.is_time_stated() { (rules.base.time * 2).max(REFERENCE_TIME) } else { TOOL_LIMITS.time }
}

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("our own patterns are valid")
}

/// The text of a file, to search for signs in. One that cannot be read has none.
fn source(path: &Path) -> String {
    read_text(path, SOURCE_LIMIT).unwrap_or_default()
}

/// Kattis's format has a judge ignore every file and folder with any other name.
pub(crate) fn is_allowed_name(name: &str) -> bool {
    let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"_.-".contains(&byte);
    (1..=255).contains(&name.len()) && name.bytes().all(is_allowed) && !name.starts_with(['.', '-'])
}

fn run_command(command: &str) -> Result<Run> {
    let program = build_command(command, &Toolchain::default())?.program.map_err(Error::new)?;
    let bounds = ProgramOptions::default().bounds(None, TOOL_LIMITS);
    Runner::new(command.to_owned(), program, bounds).cold(Job::default(), Sharing::Shared)
}

/// A folder in the cache, which `fill` makes unless one was made for this key before.
fn cached_folder(key: &str, fill: impl FnOnce(&Path) -> Result<()>) -> Result<PathBuf> {
    Cache::open()?.entry(Digest::default().add("package").add(key), |folder| fill(folder).map(Ok))?.map_err(Error::new)
}

/// A path that a package names, unless it could lead out of the package.
fn inside(name: &str) -> Result<PathBuf> {
    let path = PathBuf::from(name.replace('\\', "/"));
    let is_plain = |part: Component<'_>| matches!(part, Component::Normal(_) | Component::CurDir);
    if !path.components().all(is_plain) || (cfg!(windows) && name.contains(':')) {
        fail!("the path \"{}\" leads out of the package", excerpt(name));
    }
    Ok(path.components().filter(|part| *part != Component::CurDir).collect())
}

/// For the fuzzer: any bytes give an error, or paths that stay within the package.
pub(super) fn read_any(bytes: &[u8]) -> Result<(), String> {
    let text = crate::text::decode(bytes);
    if let Ok(document) = yaml::parse(&text) {
        kattis::read_any(&document.value);
    }
    let mut paths = archive::paths_in(bytes);
    paths.extend(polygon::paths_in(&text).into_iter().chain(library_checker::paths_in(&text)));
    let escapes = |path: &&PathBuf| path.has_root() || path.components().any(|part| part == Component::ParentDir);
    paths.iter().find(escapes).map_or(Ok(()), |path| Err(format!("{} is outside the package", path.display())))
}
