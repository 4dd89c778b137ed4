//! The submissions of an evaluation, as a stream that can be read again from its start.

mod folders;
mod rows;

use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

pub(super) use rows::of_row;

use self::folders::Folder;
use super::listing::{file_name, unpacked};
use super::open::Program;
use super::problems::Problems;
use super::row_file::RowFile;
use crate::exec::{Language, Target};
use crate::files::SOURCE_LIMIT;
use crate::report::plan::Layout;
use crate::report::submissions::Standing;
use crate::{Error, Result, interrupt};

#[derive(Debug, Clone)]
pub(super) struct Submission {
    /// The id of its problem, or else what stood in place of one.
    pub problem: String,
    pub author: String,
    pub name: String,
    pub content: Content,
}

#[derive(Debug, Clone)]
pub(super) enum Content {
    /// `problem` is a position, and `modules` are the helpers that lie beside a file.
    Program { problem: usize, program: Program, modules: Vec<PathBuf> },
    /// With the reason.
    Unjudged(Standing, String),
}

enum Origin {
    /// With the author of a row that names none.
    Rows(RowFile, String),
    Folder(Folder),
    /// The problems' own solutions.
    Problems,
}

pub(super) struct Submissions(Vec<Origin>);

pub(super) type Stream<'a> = Box<dyn Iterator<Item = Result<Submission>> + Send + 'a>;

impl Submission {
    /// The memory that it holds.
    pub fn bytes(&self) -> usize {
        if let Content::Program { program: Program::Text(code), .. } = &self.content { code.text.len() } else { 0 }
    }

    fn broken(problem: String, author: &str, name: String, error: &Error) -> Self {
        Self {
            problem,
            author: author.to_owned(),
            name,
            content: Content::Unjudged(Standing::Error, error.to_string()),
        }
    }
}

/// `gpt` for `runs/gpt.jsonl.gz`, or the whole path where another file has that name too.
fn author_of_file(path: &Path, all: &[PathBuf]) -> String {
    let short = |path: &Path| {
        let name = file_name(path);
        [".gz", ".jsonl", ".json", ".ndjson"]
            .iter()
            .fold(&*name, |name, end| name.strip_suffix(end).unwrap_or(name))
            .to_owned()
    };
    if path == Path::new("-") {
        "stdin".to_owned()
    } else if all.iter().filter(|other| short(other) == short(path)).count() > 1 {
        path.display().to_string()
    } else {
        short(path)
    }
}

impl Submissions {
    /// With no `paths`, the problems' own solutions.
    pub fn open(paths: &[PathBuf], problems: &Problems, layout: Option<Layout>) -> Result<Self> {
        let open = |path: &PathBuf| match unpacked(path)? {
            Some(folder) => Folder::survey(path, folder, problems, layout).map(Origin::Folder),
            None if Language::of_file(path).is_some() => Folder::of_one_file(path).map(Origin::Folder),
            None => Ok(Origin::Rows(RowFile::open(path)?, author_of_file(path, paths))),
        };
        Ok(Self(if paths.is_empty() {
            vec![Origin::Problems]
        } else {
            paths.iter().map(open).collect::<Result<_>>()?
        }))
    }

    /// Whether they were handed in for a whole set of problems, as a class's folders are.
    pub fn are_folders(&self) -> bool {
        self.folders().count() == self.0.len()
    }

    fn folders(&self) -> impl Iterator<Item = &Folder> {
        self.0.iter().filter_map(|origin| if let Origin::Folder(folder) = origin { Some(folder) } else { None })
    }

    /// The files and folders that hold them.
    pub fn roots(&self) -> impl Iterator<Item = &Path> {
        self.folders().map(Folder::root)
    }

    pub fn notes(&self) -> impl Iterator<Item = String> {
        self.folders().filter_map(Folder::note)
    }

    pub fn stream<'a>(&'a self, problems: &'a Problems) -> Stream<'a> {
        Box::new(self.0.iter().flat_map(move |origin| match origin {
            Origin::Rows(file, author) => rows::stream(file, author, &problems.ids),
            Origin::Folder(folder) => folder.stream(&problems.ids),
            Origin::Problems => own_solutions(problems),
        }))
    }

    /// How many there are, and a hash of them all that is the same wherever they lie.
    pub fn survey(&self, problems: &Problems) -> Result<(u64, String)> {
        let mut count = 0;
        let mut hasher = Sha256::new();
        for submission in self.stream(problems) {
            interrupt::check()?;
            let Submission { problem, author, content, .. } = submission?;
            count += 1;
            hasher.update(format!("{problem}\0{author}\0"));
            match content {
                Content::Program { program: Program::Text(code), .. } => {
                    hasher.update(code.language.unwrap_or_default() + &code.text)
                }
                Content::Program { program: Program::Target(Target::File(path)), .. } => {
                    hasher.update(crate::text::read_bytes(&path, SOURCE_LIMIT).unwrap_or_default());
                }
                _ => {}
            }
        }
        match count {
            0 if matches!(self.0[..], [Origin::Problems]) => {
                Err(Error::new("the problems have no solutions of their own; name the submissions after them"))
            }
            0 => Err(Error::new("there is no submission to judge")),
            _ => Ok((count, format!("{:.32x}", hasher.finalize()))),
        }
    }
}

/// Their authors are `accepted` and `rejected`.
fn own_solutions(problems: &Problems) -> Stream<'_> {
    let nameless = problems.nameless.iter().map(|error| Submission::broken(String::new(), "", String::new(), error));
    let of_problem = move |(place, id): (usize, &String)| match problems.own_solutions(place) {
        Ok(solutions) => {
            let labelled = ["accepted", "rejected"].into_iter().zip(solutions);
            let submission = |author: &str, (name, program)| Submission {
                problem: id.clone(),
                author: author.to_owned(),
                name,
                content: Content::Program { problem: place, program, modules: Vec::new() },
            };
            labelled.flat_map(|(author, all)| all.into_iter().map(move |own| submission(author, own))).collect()
        }
        Err(error) => vec![Submission::broken(id.clone(), "accepted", String::new(), &error)],
    };
    Box::new(nameless.chain(problems.ids.all().iter().enumerate().flat_map(of_problem)).map(Ok))
}
