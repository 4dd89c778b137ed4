//! Tells apart the operands of `test`: a puzzle, a solution and cases, any of which may be left out.

use std::path::{Path, PathBuf};

use crate::cli::puzzles::Registry;
use crate::error::fail;
use crate::problem::{defines_problem, is_program, newest_solution};
use crate::{Error, Result};

pub(super) struct Operands {
    /// What names the problem, which may be the solution.
    pub puzzle: String,
    pub solution: PathBuf,
    /// Whether it was taken as the newest in its folder.
    pub is_chosen: bool,
    pub cases: Vec<PathBuf>,
}

impl Operands {
    pub fn of(words: &[PathBuf], registry: Registry<'_>) -> Result<Self> {
        let is_puzzle = |path: &Path| {
            let is_file_of_one = path.extension().is_some_and(|extension| extension == "toml" || extension == "zip");
            registry.knows(&path.to_string_lossy()) || is_file_of_one || (path.is_dir() && defines_problem(path))
        };
        let (puzzle, rest) = match words {
            [first, rest @ ..]
                if is_puzzle(first) && !(registry.knows(&first.to_string_lossy()) && is_program(first)) =>
            {
                (Some(first), rest)
            }
            [first, second, ..] if first.is_dir() && is_program(second) => (Some(first), &words[1..]),
            _ => (None, words),
        };
        let own_folder = puzzle.filter(|puzzle| puzzle.is_dir()).map_or(Path::new(""), PathBuf::as_path);
        let (named, cases) = match rest {
            [first, cases @ ..] if is_program(first) => (Ok(first.clone()), cases),
            [first, cases @ ..] if first.is_dir() && newest_solution(first)?.is_some() => (Err(first.as_path()), cases),
            cases => (Err(own_folder), cases),
        };
        for path in cases {
            path.metadata().map_err(|cause| Error::io("read", path, cause))?;
            if is_program(path) {
                fail!("test takes one solution, and {} is a second; `run --program` takes many", path.display());
            }
        }
        let solution = match &named {
            Ok(solution) => solution.clone(),
            Err(folder) => newest_solution(folder)?.ok_or_else(|| {
                let place = if folder.as_os_str().is_empty() { "this folder".into() } else { folder.to_string_lossy() };
                Error::new(format!("{place} holds no solution; name one, as in `test sol.cpp`"))
            })?,
        };
        let puzzle = puzzle.unwrap_or(&solution).to_string_lossy().into_owned();
        Ok(Self { puzzle, solution, is_chosen: named.is_err(), cases: cases.to_vec() })
    }
}
