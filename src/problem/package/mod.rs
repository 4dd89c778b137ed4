//! The loaders for problem packages: Kattis's, Polygon's, testcase-ac's and Library Checker's.

mod archive;
mod kattis;
mod library_checker;
mod polygon;
mod programs;
mod testcase_ac;
mod yaml;

use std::path::{Component, Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use rustc_hash::FxHashMap;

use super::discover::{file_name, folder_name, list, plain_name};
use super::{Checker, Comparison, Convention, Fact, Problem, Role, Settings, Submission, Test, Tool};
use crate::error::fail;
use crate::exec::{Language, Target, Toolchain};
use crate::puzzle::{Case, Judgement};
use crate::text::{digest, excerpt, words};
use crate::{Answer, Error, Limits, Result, Verdict};

const MAX_MANIFEST_BYTES: usize = 4 << 20;
/// What judges give a package's own programs.
const TOOL_LIMITS: Limits = Limits::new(Duration::from_secs(60), 2048 << 20);
/// A reference may be a slower solution than the limit was set for.
const REFERENCE_TIME: Duration = Duration::from_secs(10);
const FAILURES: [Verdict; 5] = [Verdict::Wa, Verdict::Tle, Verdict::Re, Verdict::Mle, Verdict::Ole];
const NO_SCORES: &str = "scores are not computed; each test is passed or failed";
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
    let (mut root, mut name) = (path.to_owned(), folder_name(path));
    if archive::is_zip(path) {
        (root, name) = (archive::unpack(path)?, plain_name(&path.file_stem().unwrap_or_default().to_string_lossy()));
    }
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
    let mut package = Package { root, settings, problem, right: Vec::new(), left_out: Vec::new() };
    (layout.load)(&mut package)?;
    Ok(package.finish())
}

/// A package while it is read.
struct Package<'s> {
    root: PathBuf,
    settings: &'s Settings,
    problem: Problem<'static>,
    /// The accepted solutions, and whether each is marked as the model.
    right: Vec<(programs::Runnable, bool)>,
    /// The solutions that cannot be run, each with the reason.
    left_out: Vec<(String, String)>,
}

impl Package<'_> {
    fn note(&mut self, note: impl Into<String>) {
        let note = note.into();
        if !self.problem.provenance.notes.contains(&note) {
            self.problem.provenance.notes.push(note);
        }
    }

    /// The nearest folder of this name, in or above the package, that holds the header.
    fn library(&self, name: &str, header: &str) -> Option<PathBuf> {
        let real = Path::new(".").join(&self.root).canonicalize().ok()?;
        real.ancestors().map(|folder| folder.join(name)).find(|folder| folder.join(header).is_file())
    }

    fn tool(&self, role: Role, program: &programs::Runnable, convention: Convention) -> Tool {
        let given = &self.settings.toolchain;
        let toolchain = Toolchain {
            include_folders: self.problem.material.include_folders.clone(),
            python: program.python.clone().or(given.python.clone()),
            ..given.clone()
        };
        let Limits { time, memory_bytes, .. } = self.problem.limits.base;
        let time = if role == Role::Reference { (time * 2).max(REFERENCE_TIME) } else { TOOL_LIMITS.time };
        let limits = Limits::new(time, memory_bytes.max(TOOL_LIMITS.memory_bytes));
        let mut tool = Tool::new(role, program.path.clone(), limits, &toolchain);
        tool.convention = convention;
        tool
    }

    /// A program in one file, which keeps to testlib's convention.
    fn testlib_tool(&self, role: Role, path: &Path) -> Result<Tool> {
        let program = programs::of_file(path).map_err(|why| Error::new(why).within(path.display()))?;
        Ok(self.tool(role, &program, Convention::Testlib))
    }

    fn add_test(&mut self, test: Test, is_sample: bool) -> Result<()> {
        if is_sample {
            self.problem.material.samples.push(test.entry()?);
        }
        self.problem.material.tests.push(test);
        Ok(())
    }

    fn add_solution(&mut self, name: String, program: programs::Found, expected: Expected, is_model: bool) {
        let program = match program {
            Ok(program) => program,
            Err(why) => return self.left_out.push((name, why)),
        };
        let target = match &program.python {
            Some(python) => Target::Command(format!("{python} {}", programs::word(&program.path))),
            None => Target::File(program.path.clone()),
        };
        let Expected { verdicts, tolerated } = expected;
        if verdicts == [Verdict::Ac] {
            self.right.push((program, is_model));
        }
        self.problem.material.submissions.push(Submission { name, target, verdicts, tolerated });
    }

    /// Makes it an error to judge an output that is not the answer itself, since only a guess could be given.
    fn cannot_judge(&mut self, why: &str) {
        self.note(format!("{why}, so outputs cannot be judged"));
        let message = format!("this output cannot be judged, as {why}; --checker or --compare says how to");
        let find_fault = move |_: &Case, expected: &Answer, output: &Answer| {
            let is_same = words(&expected.to_bytes()).eq(words(&output.to_bytes()));
            if is_same { Ok(Judgement::ACCEPTED) } else { Err(Error::new(&message)) }
        };
        self.problem.judging.checker = Checker::Function(Box::new(find_fault));
    }

    /// Chooses the reference: the model solution, or else one in the language that is likeliest to be fast.
    fn finish(mut self) -> Problem<'static> {
        let fastest_first = [Language::Cpp, Language::C, Language::Rust, Language::Java, Language::Python];
        let rank = |path: &Path| {
            fastest_first.iter().take_while(|&&language| Language::of_file(path) != Some(language)).count()
        };
        let best = self.right.iter().min_by_key(|(program, is_model)| (!is_model, rank(&program.path)));
        if let Some(reference) = best.map(|(program, _)| self.tool(Role::Reference, program, Convention::Testlib)) {
            self.problem.set_reference(reference);
        }
        if let Some(obstacle) = self.problem.judging.obstacle {
            self.note(format!("{obstacle}, so no solution is judged"));
        }
        let mut left_out = std::mem::take(&mut self.left_out);
        left_out.sort_by(|a, b| a.1.cmp(&b.1));
        for alike in left_out.chunk_by(|a, b| a.1 == b.1) {
            let names: Vec<&str> = alike.iter().map(|(name, _)| name.as_str()).collect();
            self.note(format!("left out {}: {}", names.join(", "), alike[0].1));
        }
        self.problem
    }
}

/// As in [`Submission`].
struct Expected {
    verdicts: Vec<Verdict>,
    tolerated: Vec<Verdict>,
}

impl Expected {
    fn one_of(verdicts: &[Verdict]) -> Self {
        Self { verdicts: verdicts.to_vec(), tolerated: Vec::new() }
    }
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

/// A limit in the given unit, of which there must be more than none and not absurdly many.
fn amount(key: &str, text: &str, unit: f64) -> Result<u64> {
    match text.trim().parse::<f64>().map(|number| number * unit) {
        Ok(amount) if (1.0..1e15).contains(&amount) => Ok(amount.round() as u64),
        _ => fail!("{key} must be a positive number of a usual size, and is \"{}\"", excerpt(text)),
    }
}

/// A setting that varies between tests. A case is told by its tokens; one that is no test gets the last test's.
struct ByTest<T> {
    known: FxHashMap<u128, T>,
    usual: T,
}

impl<T: Clone + PartialEq + Default> ByTest<T> {
    /// `values` has one for each of the package's tests, which are read only if they differ.
    fn new(package: &mut Package<'_>, what: &str, values: Vec<T>) -> Result<Self> {
        let mut by_test = Self { known: FxHashMap::default(), usual: values.last().cloned().unwrap_or_default() };
        if values.iter().all(|value| *value == by_test.usual) {
            return Ok(by_test);
        }
        let mut is_shared = false;
        for (test, value) in
            package.problem.material.tests.iter().zip(values).filter(|(test, _)| test.stored_size().is_some())
        {
            is_shared |= *by_test.known.entry(Self::key(&test.input.read()?)).or_insert_with(|| value.clone()) != value;
        }
        if is_shared {
            package.note(format!("an input that is in several groups gets the {what} of the first"));
        }
        Ok(by_test)
    }

    fn key(input: &[u8]) -> u128 {
        digest(&Vec::from_iter(words(input)).join(&b' '))
    }

    fn get(&self, case: &Case) -> &T {
        self.known.get(&Self::key(case.bytes())).unwrap_or(&self.usual)
    }
}

impl ByTest<Vec<String>> {
    fn give_to(self, mut tool: Tool) -> Tool {
        tool.arguments = self.usual.clone();
        if !self.known.is_empty() {
            tool.arguments_for = Some(Arc::new(move |case| self.get(case).clone()));
        }
        tool
    }
}

/// For the fuzzer: any bytes give an error, or paths that stay within the package.
pub(super) fn read_any(bytes: &[u8]) -> Result<(), String> {
    let text = crate::text::decode(bytes);
    yaml::parse(&text).iter().for_each(kattis::read_any);
    let mut paths = archive::paths_in(bytes);
    paths.extend(polygon::paths_in(&text).into_iter().chain(library_checker::paths_in(&text)));
    let escapes = |path: &&PathBuf| path.has_root() || path.components().any(|part| part == Component::ParentDir);
    paths.iter().find(escapes).map_or(Ok(()), |path| Err(format!("{} is outside the package", path.display())))
}
