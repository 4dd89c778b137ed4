//! The problems of an evaluation: all are listed at the start, and each is opened when a submission first needs it.

use std::collections::{BTreeMap, VecDeque};
use std::fs::File;
use std::io;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};

use sha2::{Digest, Sha256};

use super::datasets::{self, APPS_TESTS_FILE};
use super::ids::Ids;
use super::json::Json;
use super::listing::{file_name, is_folder_to_read, list, unpacked};
use super::open::{Loaded, OpenProblem, OwnSolutions};
use super::row_file::RowFile;
use super::time_limit::DerivedLimit;
use crate::corpus::{files_below, pair_up};
use crate::error::{Kind, fail};
use crate::exec::ProgramOptions;
use crate::problem::{FILE_NAME, Objective, Problem, Settings, defines_problem, is_program};
use crate::text::duration;
use crate::threads::lock;
use crate::{Error, Result, interrupt};

/// The open problems may hold this much. Submissions that come author by author go round all the problems.
const OPEN_BYTES: usize = 512 << 20;
/// The problems that were read for the listing may hold this much until they are opened.
const SURVEYED_BYTES: usize = 128 << 20;
/// About what an open problem holds beside its tests.
const PROBLEM_BYTES: usize = 32 << 10;
/// Folders of one problem that hold its tests or solutions, and would open as problems too.
const PARTS_OF_A_PROBLEM: [&str; 12] = [
    "tests",
    "test",
    "data",
    "samples",
    "sample",
    "cases",
    "testcases",
    "solutions",
    "in",
    "hidden",
    "secret",
    "hidden_tests",
];

/// False for a folder of pictures or notes.
fn may_be_a_problem(member: &Path) -> bool {
    let files = files_below(member).unwrap_or_default();
    member.is_file()
        || defines_problem(member)
        || files.iter().any(|file| is_program(file) || file.ends_with(APPS_TESTS_FILE))
        || !pair_up(member, files).pairs.is_empty()
}

enum Place {
    Row { number: u64, span: Range<u64> },
    Files(Box<Surveyed>),
    AppsFolder(PathBuf),
    Broken(Error),
}

/// A problem in files, which had to be read to be listed.
struct Surveyed {
    path: PathBuf,
    /// The accepted ones, and the rejected ones.
    solutions: [OwnSolutions; 2],
    /// Kept for its first submission, if there was room.
    loaded: Mutex<Option<Loaded>>,
}

/// Filled by the first thread that needs it, while any others wait.
type Opening = Arc<OnceLock<Result<Arc<OpenProblem>>>>;

pub(super) struct Problems {
    path: PathBuf,
    pub ids: Ids,
    /// For each that has its own points, whether more or fewer are better.
    pub objectives: BTreeMap<String, Objective>,
    places: Vec<Place>,
    rows: Option<RowFile>,
    settings: Settings,
    hasher: Sha256,
    /// What was meant as a problem and has not even an id.
    pub nameless: Vec<Error>,
    pub notes: Vec<String>,
    /// The most recently used last.
    open: Mutex<VecDeque<(usize, Opening)>>,
    /// What the problems that were kept from the listing held then.
    surveyed_bytes: usize,
    /// A problem that is opened again keeps its limit.
    derived: Mutex<BTreeMap<usize, Option<DerivedLimit>>>,
}

impl Problems {
    /// `submissions` may lie among the problems, and are none.
    pub fn survey(path: &Path, settings: Settings, submissions: &[PathBuf]) -> Result<Self> {
        let mut problems = Self {
            path: path.to_owned(),
            ids: Ids::default(),
            objectives: BTreeMap::new(),
            places: Vec::new(),
            rows: None,
            settings,
            hasher: Sha256::new(),
            nameless: Vec::new(),
            notes: Vec::new(),
            open: Mutex::default(),
            surveyed_bytes: 0,
            derived: Mutex::default(),
        };
        let is_one_problem = is_program(path) || path.extension().is_some_and(|extension| extension == "toml");
        match unpacked(path)? {
            Some(folder) => problems.add_folder(path, &folder, submissions)?,
            None if is_one_problem => problems.add_files(path)?,
            None => problems.add_rows(RowFile::open(path)?)?,
        }
        let first_fault = problems.faults().next().cloned();
        if problems.places.iter().all(|place| matches!(place, Place::Broken(_))) {
            return Err(first_fault.unwrap_or_else(|| Error::new(format!("{} holds no problem", path.display()))));
        }
        Ok(problems)
    }

    /// Whether this folder, which may lie among the submissions, is the problems' own.
    pub fn lie_in(&self, folder: &Path) -> bool {
        folder.file_name() == self.path.file_name() && folder.canonicalize().ok() == self.path.canonicalize().ok()
    }

    /// Equal for equal problems, wherever they lie.
    pub fn hash(&self) -> String {
        format!("{:x}", self.hasher.clone().finalize())
    }

    /// What is known to be broken before anything is opened.
    pub fn faults(&self) -> impl Iterator<Item = &Error> {
        let named =
            self.places.iter().filter_map(|place| if let Place::Broken(error) = place { Some(error) } else { None });
        self.nameless.iter().chain(named)
    }

    fn add(&mut self, id: String, place: Place, shown: &str) {
        self.hasher.update(id.as_bytes());
        match self.ids.add(&id) {
            Ok(()) => self.places.push(place),
            Err(earlier) => {
                self.places[earlier] =
                    Place::Broken(Error::new(format!("{shown}: an earlier problem is \"{id}\" too")));
            }
        }
    }

    fn add_rows(&mut self, file: RowFile) -> Result<()> {
        for (position, row) in file.rows().enumerate() {
            interrupt::check()?;
            let row = row?;
            self.hasher.update(&row.text);
            let shown = file.place(row.number);
            let identify = || {
                let fields = Json::parse(&row.text)?.fields()?;
                let kind = datasets::check_kind(&fields);
                match datasets::id_of(&fields)? {
                    Some(id) => Ok((id, kind)),
                    None if fields.has("input_output") => Ok((position.to_string(), kind)),
                    None => kind.and(Err(Error::new("it has no \"id\""))),
                }
            };
            match identify() {
                Ok((id, Ok(()))) => self.add(id, Place::Row { number: row.number, span: row.span }, &shown),
                Ok((id, Err(error))) => self.add(id, Place::Broken(error.within(&shown)), &shown),
                Err(error) => self.nameless.push(error.within(&shown)),
            }
        }
        self.rows = Some(file);
        Ok(())
    }

    /// `folder` is what `path` names, or unpacks to.
    fn add_folder(&mut self, path: &Path, folder: &Path, submissions: &[PathBuf]) -> Result<()> {
        if defines_problem(folder) || folder.join(APPS_TESTS_FILE).is_file() {
            return self.add_files(path);
        }
        let contest = Some(folder.join("problems")).filter(|inner| inner.is_dir() && !defines_problem(inner));
        let submissions = Vec::from_iter(submissions.iter().filter_map(|path| path.canonicalize().ok()));
        let mut members = list(contest.as_deref().unwrap_or(folder))?;
        members.retain(|member| {
            let is_problem_file = member.extension().is_some_and(|extension| extension == "zip" || extension == "toml");
            (is_problem_file || is_folder_to_read(member))
                && !member.canonicalize().is_ok_and(|real| submissions.contains(&real))
        });
        let is_part = |member: &PathBuf| PARTS_OF_A_PROBLEM.contains(&&*file_name(member).to_lowercase());
        let own_files = list(folder)?.into_iter().filter(|member| member.is_file()).collect();
        let has_own_tests = pair_up(folder, own_files).pairs.iter().any(|pair| !pair.answers.is_empty());
        let stands_alone = |member: &PathBuf| {
            member.is_file() || defines_problem(member) || list(member).is_ok_and(|inner| inner.iter().any(is_part))
        };
        if members.is_empty()
            || (has_own_tests && !members.iter().any(stands_alone))
            || (members.iter().any(is_part) && members.iter().all(|it| is_part(it) || !may_be_a_problem(it)))
        {
            return self.add_files(folder);
        }
        for member in members {
            interrupt::check()?;
            let says_it_is_one = defines_problem(&member) || member.join("question.txt").exists() || member.is_file();
            match self.add_files(&member) {
                Ok(()) => {}
                Err(error) if says_it_is_one => {
                    self.add(id_of_path(&member), Place::Broken(error), &file_name(&member))
                }
                Err(error) => self.notes.push(format!("left out {}, which is no problem: {error}", member.display())),
            }
        }
        Ok(())
    }

    fn add_files(&mut self, path: &Path) -> Result<()> {
        let mut parts = Vec::new();
        let place = if path.join(APPS_TESTS_FILE).is_file() {
            parts.push(path.join(APPS_TESTS_FILE));
            Place::AppsFolder(path.to_owned())
        } else {
            let loaded = self.load_files(path)?;
            let problem = &loaded.problem;
            self.hasher.update(format!("{} {}", problem.limits.base.time.as_nanos(), problem.limits.base.memory_bytes));
            let notes = problem.provenance.notes.iter().chain(&problem.provenance.left_out_tests);
            self.notes.extend(notes.map(|note| format!("{}: {note}", id_of_path(path))));
            parts.extend([path.to_owned(), path.join(FILE_NAME), path.join("problem.yaml"), path.join("problem.xml")]);
            parts.extend(problem.test_files());
            parts.extend(problem.tools().map(|tool| tool.path.clone()));
            self.objectives
                .extend(problem.judging.scoring.iter().map(|scoring| (id_of_path(path), scoring.direction())));
            let solutions = [loaded.accepted.clone(), loaded.rejected.clone()];
            self.surveyed_bytes += PROBLEM_BYTES + loaded.bytes();
            let loaded = Mutex::new((self.surveyed_bytes <= SURVEYED_BYTES).then_some(loaded));
            Place::Files(Box::new(Surveyed { path: path.to_owned(), solutions, loaded }))
        };
        for part in parts.iter().filter(|part| part.is_file()) {
            let hashed = File::open(part).and_then(|mut file| io::copy(&mut file, &mut self.hasher));
            hashed.map_err(|cause| Error::io("read", part, cause))?;
        }
        self.add(id_of_path(path), place, &path.display().to_string());
        Ok(())
    }

    fn load_files(&self, path: &Path) -> Result<Loaded> {
        let mut problem = Problem::open(path, &self.settings)?;
        problem.take_all_stored_tests()?;
        Ok(Loaded::of_files(Problem { name: id_of_path(path), ..problem }))
    }

    /// Where a problem lies, for messages.
    fn shown(&self, problem: usize) -> String {
        match (&self.places[problem], &self.rows) {
            (Place::Row { number, .. }, Some(rows)) => rows.place(*number),
            (Place::Files(surveyed), _) => surveyed.path.display().to_string(),
            (Place::AppsFolder(path), _) => path.display().to_string(),
            _ => self.ids.all()[problem].clone(),
        }
    }

    pub fn load(&self, problem: usize) -> Result<Loaded> {
        let id = &self.ids.all()[problem];
        let definition = match (&self.places[problem], &self.rows) {
            (Place::Row { span, .. }, Some(rows)) => {
                rows.read(span.clone()).and_then(|text| datasets::read(&Json::parse(&text)?.fields()?))
            }
            (Place::Row { .. }, None) => fail!("a row needs its file"),
            (Place::AppsFolder(folder), _) => datasets::read_apps_folder(folder),
            (Place::Broken(error), _) => return Err(error.clone()),
            (Place::Files(surveyed), _) => {
                let kept = lock(&surveyed.loaded).take();
                return kept.map_or_else(|| self.load_files(&surveyed.path), Ok);
            }
        };
        let mut definition = definition.map_err(|error| error.within(self.shown(problem)))?;
        if let Some(text) = &self.settings.parts.compare {
            definition.compare_by(text.parse()?);
        }
        Loaded::of_row(id, definition, &self.settings.toolchain).map_err(|error| error.within(self.shown(problem)))
    }

    /// The accepted ones, and the rejected ones.
    pub fn own_solutions(&self, problem: usize) -> Result<[OwnSolutions; 2]> {
        match &self.places[problem] {
            Place::Files(surveyed) => Ok(surveyed.solutions.clone()),
            _ => self.load(problem).map(|loaded| [loaded.accepted, loaded.rejected]),
        }
    }

    /// A note for each time limit that was worked out.
    pub fn derived_limits(&self) -> Vec<String> {
        let note = |(&problem, limit): (&usize, &Option<DerivedLimit>)| {
            let DerivedLimit { time, is_certain } = (*limit)?;
            let time = duration(time.as_nanos() as u64);
            let doubt = if is_certain { "" } else { " or more, as not all of them pass here" };
            let id = &self.ids.all()[problem];
            Some(format!("note: {id} states no time limit; its accepted solutions make it {time}{doubt}"))
        };
        lock(&self.derived).iter().filter_map(note).collect()
    }

    fn with_time_limit(&self, problem: usize, mut open: OpenProblem, options: &ProgramOptions) -> Result<OpenProblem> {
        let known = lock(&self.derived).get(&problem).copied();
        let limit = known.map_or_else(|| DerivedLimit::of(&open, options), Ok)?;
        lock(&self.derived).insert(problem, limit);
        limit.inspect(|limit| limit.apply_to(&mut open));
        Ok(open)
    }

    /// A problem that fails to open gives the same error to each of its submissions.
    pub fn open(&self, problem: usize, options: &ProgramOptions) -> Result<Arc<OpenProblem>> {
        let mut open = lock(&self.open);
        let known = open.iter().rposition(|(place, _)| *place == problem).and_then(|position| open.remove(position));
        let is_new = known.is_none();
        let (_, opening) = known.unwrap_or_default();
        open.push_back((problem, Arc::clone(&opening)));
        drop(open);
        let opened = opening.get_or_init(|| {
            let opened = self.load(problem)?.open(&self.settings.toolchain);
            let opened = opened.and_then(|open| self.with_time_limit(problem, open, options));
            opened.map(Arc::new).map_err(|error| match error.kind() {
                Kind::Interrupted => error,
                _ => error.within(self.shown(problem)),
            })
        });
        if is_new {
            self.close_unused();
        }
        opened.clone()
    }

    fn close_unused(&self) {
        let bytes =
            |opening: &Opening| PROBLEM_BYTES + opening.get().and_then(|it| it.as_ref().ok()).map_or(0, |it| it.bytes);
        let mut open = lock(&self.open);
        let mut held: usize = open.iter().map(|(_, opening)| bytes(opening)).sum();
        // Those that the workers are busy with stay, however large they are.
        while held > OPEN_BYTES
            && open.front().is_some_and(|(_, opening)| Arc::strong_count(opening) == 1)
            && open.len() > 2
        {
            held -= open.pop_front().map_or(0, |(_, opening)| bytes(&opening));
        }
    }
}

/// A folder's name, or a file's without its extension.
fn id_of_path(path: &Path) -> String {
    let full = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let full = if full.file_name().is_none() { path.canonicalize().unwrap_or(full) } else { full };
    match full.parent() {
        _ if path.is_dir() => file_name(&full),
        Some(folder) if full.ends_with(FILE_NAME) => file_name(folder),
        _ => full.file_stem().unwrap_or_default().to_string_lossy().into_owned(),
    }
}
