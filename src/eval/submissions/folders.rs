//! Submissions as files: `AUTHOR/PROBLEM.ext` or `PROBLEM/AUTHOR.ext`, where either file may be a folder too.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use super::{Content, Stream, Submission};
use crate::batch::helpers::take_helpers;
use crate::error::fail;
use crate::eval::ids::{Ids, file_key};
use crate::eval::listing::{file_name, is_folder_to_read, list};
use crate::eval::open::Program;
use crate::eval::problems::Problems;
use crate::exec::{Language, Target};
use crate::files::has_extension;
use crate::report::plan::Layout;
use crate::report::submissions::Standing;
use crate::text::count;
use crate::threads::lock;
use crate::{Error, Result};

/// How many of the files that are left out a note names.
const NAMED: usize = 5;
const MOST_FILES_OF_A_PERSON: usize = 100;
const ARCHIVES: [&str; 6] = ["zip", "rar", "7z", "tar", "gz", "tgz"];

#[derive(Default)]
pub(super) struct Folder {
    root: PathBuf,
    /// What the report calls the root, which differs for a zip.
    shown: PathBuf,
    layout: Layout,
    /// The root's folders, and its own files.
    folders: Vec<PathBuf>,
    files: Vec<PathBuf>,
    /// Where there is one problem: the names that authors have given to other programs beside the one for it.
    other_problems: BTreeSet<String>,
    /// The first spelling of each author's name, by its letters and digits.
    spellings: Mutex<BTreeMap<String, String>>,
    /// For each folder that has any: how many files the last reading left out, and the first of them.
    left_out: Mutex<BTreeMap<PathBuf, (u64, PathBuf)>>,
}

/// A name up to its first dot, as in `A.py.txt`, and up to its last.
fn stems(path: &Path) -> [String; 2] {
    let last = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    [last, file_name(path).split('.').next().unwrap_or_default().to_owned()]
}

fn is_source(path: &Path) -> bool {
    Language::of_file(path).is_some()
}

/// The files in and below a folder. A link to a folder is not followed, as it could lead anywhere.
fn files_below(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for member in list(folder)? {
        if member.is_dir() && !member.is_symlink() {
            files.extend(files_below(&member)?);
        } else {
            files.push(member);
        }
    }
    Ok(files)
}

/// The problem that a file in an author's folder is named after, or else a folder between the two.
fn named_problem(file: &Path, author_folder: &Path, ids: &Ids) -> Option<usize> {
    let between = file.ancestors().skip(1).take_while(|folder| *folder != author_folder).map(file_name);
    between.chain(stems(file)).find_map(|name| ids.find_by_name(&name))
}

/// The layout under which the larger share of the names are problems' ids.
fn guess_layout(root: &Path, folders: &[PathBuf], ids: &Ids) -> Result<Layout> {
    let named_folders = folders.iter().filter(|folder| ids.find_by_name(&file_name(folder)).is_some()).count();
    if named_folders == 0 {
        return Ok(Layout::AuthorFirst);
    }
    let mut sources = 0;
    let mut named_sources = 0;
    for folder in folders {
        for file in files_below(folder).unwrap_or_default().iter().filter(|file| is_source(file)) {
            sources += 1;
            named_sources += usize::from(named_problem(file, folder, ids).is_some());
        }
    }
    match (named_folders * sources.max(1)).cmp(&(named_sources * folders.len())) {
        std::cmp::Ordering::Greater => Ok(Layout::ProblemFirst),
        std::cmp::Ordering::Less => Ok(Layout::AuthorFirst),
        std::cmp::Ordering::Equal => fail!(
            "{}: both its folders and their files are named as problems are; say which are the authors with --layout",
            root.display()
        ),
    }
}

/// Where there is one problem, the names of the programs that lie beside one which is named after it.
fn other_problems(folders: &[PathBuf], ids: &Ids) -> BTreeSet<String> {
    let mut names = BTreeSet::new();
    for folder in folders.iter().filter(|_| ids.all().len() == 1) {
        let mut sources = files_below(folder).unwrap_or_default();
        sources.retain(|file| is_source(file));
        let (named, others): (Vec<_>, Vec<_>) =
            sources.iter().partition(|file| named_problem(file, folder, ids).is_some());
        names.extend(others.iter().filter(|_| !named.is_empty()).map(|file| file_key(&stems(file)[0])));
    }
    names
}

impl Folder {
    /// `root` is the folder that `path` names or unpacks to.
    pub fn survey(path: &Path, root: PathBuf, problems: &Problems, layout: Option<Layout>) -> Result<Self> {
        let (mut folders, files): (Vec<_>, Vec<_>) = list(&root)?.into_iter().partition(|member| member.is_dir());
        folders.retain(|folder| is_folder_to_read(folder) && !problems.lie_in(folder));
        let is_zip = !path.is_dir();
        if let ([only], [_], true) =
            (&folders[..], problems.ids.all(), is_zip && !files.iter().any(|file| is_source(file)))
        {
            let mut sources = list(only)?;
            sources.retain(|file| is_source(file));
            take_helpers(&mut sources);
            if sources.len() > 1 {
                // The archiver has put the authors' files in one folder more.
                return Self::survey(path, only.clone(), problems, layout);
            }
        }
        let layout = layout.map_or_else(|| guess_layout(path, &folders, &problems.ids), Ok)?;
        let other_problems =
            if layout == Layout::AuthorFirst { other_problems(&folders, &problems.ids) } else { BTreeSet::new() };
        Ok(Self { root, shown: path.to_owned(), layout, folders, files, other_problems, ..Self::default() })
    }

    pub fn of_one_file(path: &Path) -> Result<Self> {
        path.metadata().map_err(|cause| Error::io("read", path, cause))?;
        let root = path.parent().unwrap_or(path).to_owned();
        Ok(Self { shown: root.clone(), root, files: vec![path.to_owned()], ..Self::default() })
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// Names the files that are no submissions, once the stream has been read.
    pub fn note(&self) -> Option<String> {
        let left_out = lock(&self.left_out);
        let all: u64 = left_out.values().map(|(files, _)| files).sum();
        let names = Vec::from_iter(left_out.values().take(NAMED).map(|(_, first)| self.name_of(first)));
        (all > 0).then(|| format!("left out {} as no submissions, such as {}", count(all, "file"), names.join(", ")))
    }

    fn leave_out(&self, folder: &Path, files: &[PathBuf]) {
        if let Some(first) = files.first() {
            lock(&self.left_out).insert(folder.to_owned(), (files.len() as u64, first.clone()));
        }
    }

    fn name_of(&self, path: &Path) -> String {
        self.shown.join(path.strip_prefix(&self.root).unwrap_or(path)).display().to_string()
    }

    pub fn stream<'a>(&'a self, ids: &'a Ids) -> Stream<'a> {
        let of_folder = move |folder: &PathBuf| {
            let found = match (self.layout, ids.find_by_name(&file_name(folder))) {
                (Layout::AuthorFirst, _) => self.of_author(&file_name(folder), folder, None, ids),
                (Layout::ProblemFirst, Some(problem)) => self.of_problem(folder, list(folder), problem, ids),
                (Layout::ProblemFirst, None) => {
                    Ok(vec![self.unrecognised("", None, folder, "no problem has this name", ids)])
                }
            };
            let author = if self.layout == Layout::AuthorFirst { file_name(folder) } else { String::new() };
            found.unwrap_or_else(|error| vec![Submission::broken(String::new(), &author, self.name_of(folder), &error)])
        };
        Box::new(self.of_own_files(ids).into_iter().chain(self.folders.iter().flat_map(of_folder)).map(Ok))
    }

    /// The files in the root are the authors' if there is one problem. Else they are all by one author, unless there are
    /// authors' folders beside them.
    fn of_own_files(&self, ids: &Ids) -> Vec<Submission> {
        let has_source = self.files.iter().any(|file| is_source(file));
        if has_source && ids.all().len() == 1 {
            return self.of_problem(&self.root, Ok(self.files.clone()), 0, ids).unwrap_or_default();
        }
        let is_authors =
            |folder: &PathBuf| files_below(folder).is_ok_and(|files| files.iter().any(|file| is_source(file)));
        if has_source && !self.folders.iter().any(is_authors) {
            let author = file_name(&std::path::absolute(Path::new(".").join(&self.shown)).unwrap_or_default());
            return self.of_files(&author, &self.root, self.files.clone(), None, ids);
        }
        let (strays, others): (Vec<_>, Vec<_>) =
            self.files.iter().cloned().partition(|file| is_source(file) || has_extension(file, &ARCHIVES));
        self.leave_out(&self.root, &others);
        let stray = |file: &PathBuf| match is_source(file) {
            true => self.unrecognised("", None, file, "it is in no author's or problem's folder", ids),
            false => self.unrecognised(&stems(file)[1], None, file, "it is an archive; unpack it", ids),
        };
        strays
            .iter()
            .filter(|file| is_source(file) || !self.folders.contains(&file.with_extension("")))
            .map(stray)
            .collect()
    }

    /// Each of the `members` is named after its author.
    fn of_problem(
        &self,
        folder: &Path,
        members: Result<Vec<PathBuf>>,
        problem: usize,
        ids: &Ids,
    ) -> Result<Vec<Submission>> {
        let members = members?;
        let mut left_out = Vec::new();
        let authors = BTreeSet::from_iter(members.iter().filter(|it| is_source(it)).map(|it| stems(it)[0].clone()));
        let mut submissions = Vec::new();
        for member in members {
            let [author, first_word] = stems(&member);
            if member.is_dir() {
                submissions.extend(self.of_author(&file_name(&member), &member, Some(problem), ids)?);
            } else if is_source(&member) {
                submissions.push(self.program(&author, problem, member, &[], ids));
            } else if authors.contains(&author) || first_word.eq_ignore_ascii_case("readme") {
                left_out.push(member);
            } else {
                let author = if is_source(Path::new(&author)) { first_word } else { author };
                submissions.push(self.unrecognised(&author, Some(problem), &member, &no_language(), ids));
            }
        }
        self.leave_out(folder, &left_out);
        // In one problem's folder two spellings are two people, and in two folders one.
        let mut spellings = lock(&self.spellings);
        let own = BTreeSet::from_iter(submissions.iter().map(|submission| submission.author.clone()));
        let mut keys = BTreeMap::<String, u64>::new();
        own.iter().for_each(|author| *keys.entry(file_key(author)).or_default() += 1);
        for Submission { author, .. } in submissions.iter_mut().filter(|it| keys[&file_key(&it.author)] == 1) {
            *author = spellings.entry(file_key(author)).or_insert_with(|| author.clone()).clone();
        }
        Ok(submissions)
    }

    /// All in the folder is for `problem`, if that is given.
    fn of_author(&self, author: &str, folder: &Path, problem: Option<usize>, ids: &Ids) -> Result<Vec<Submission>> {
        let files = files_below(folder)?;
        if files.is_empty() {
            let content = Content::Unjudged(Standing::Missing, "the folder is empty".to_owned());
            let problem = problem.map(|problem| ids.all()[problem].clone()).unwrap_or_default();
            return Ok(vec![Submission { problem, author: author.to_owned(), name: self.name_of(folder), content }]);
        }
        Ok(self.of_files(author, folder, files, problem.or((ids.all().len() == 1).then_some(0)), ids))
    }

    fn of_files(
        &self,
        author: &str,
        folder: &Path,
        mut files: Vec<PathBuf>,
        only: Option<usize>,
        ids: &Ids,
    ) -> Vec<Submission> {
        let is_anothers = |file: &Path| self.other_problems.contains(&file_key(&stems(file)[0]));
        let problem_of = |file: &Path| only.filter(|_| !is_anothers(file)).or_else(|| named_problem(file, folder, ids));
        let is_named_itself = |file: &Path| ids.find_by_name(&stems(file)[0]).is_some();
        let mut modules = Vec::new();
        if files.iter().any(|file| is_source(file) && !is_named_itself(file)) {
            modules = take_helpers(&mut files.clone());
            modules.retain(|helper| !is_named_itself(helper));
            files.retain(|file| !modules.contains(file));
        }
        // An author's programs may use their sources that answer no problem.
        modules.extend(files.iter().filter(|file| is_source(file) && problem_of(file).is_none()).cloned());
        // A student's script may import another of theirs. A model's thousands of samples never do.
        let is_script =
            |file: &&PathBuf| matches!(Language::of_file(file), Some(Language::Python | Language::JavaScript));
        if files.len() <= MOST_FILES_OF_A_PERSON {
            modules.extend(files.iter().filter(is_script).filter(|file| problem_of(file).is_some()).cloned());
        }
        let mut left_out = Vec::new();
        let has_source = files.iter().any(|file| is_source(file));
        let mut answered =
            Vec::from_iter(files.iter().filter(|file| is_source(file)).filter_map(|file| problem_of(file)));
        let mut submissions = Vec::new();
        for file in files {
            match (is_source(&file), problem_of(&file)) {
                (true, Some(problem)) => submissions.push(self.program(author, problem, file, &modules, ids)),
                (true, None) => {
                    submissions.push(self.unrecognised(author, None, &file, "no problem has this name", ids))
                }
                (false, Some(problem)) if !answered.contains(&problem) => {
                    answered.push(problem);
                    submissions.push(self.unrecognised(author, Some(problem), &file, &no_language(), ids));
                }
                (false, None) if !has_source && submissions.is_empty() => {
                    submissions.push(self.unrecognised(author, None, &file, &no_language(), ids));
                }
                (false, _) => left_out.push(file),
            }
        }
        self.leave_out(folder, &left_out);
        submissions
    }

    fn program(&self, author: &str, problem: usize, file: PathBuf, modules: &[PathBuf], ids: &Ids) -> Submission {
        Submission {
            problem: ids.all()[problem].clone(),
            author: author.to_owned(),
            name: self.name_of(&file),
            content: Content::Program {
                problem,
                program: Program::Target(Target::File(file)),
                modules: modules.to_vec(),
            },
        }
    }

    fn unrecognised(&self, author: &str, problem: Option<usize>, file: &Path, why: &str, ids: &Ids) -> Submission {
        Submission {
            problem: problem.map(|problem| ids.all()[problem].clone()).unwrap_or_default(),
            author: author.to_owned(),
            name: self.name_of(file),
            content: Content::Unjudged(Standing::Unrecognised, why.to_owned()),
        }
    }
}

fn no_language() -> String {
    format!("it is not source ({})", Language::extensions())
}
