//! Finds the statement that lies beside a solution.

use std::path::{Path, PathBuf};

use super::names::Key;
use super::{Folder, Owner, list};
use crate::Result;
use crate::infer::statement::Statement;
use crate::problem::statement::text_of;
use crate::problem::{Problem, function};

/// In the order in which they are preferred.
const EXTENSIONS: [&str; 7] = ["html", "htm", "md", "markdown", "tex", "txt", "pdf"];
const STEMS: [&str; 5] = ["statement", "problem", "task", "문제", "問題"];

/// How a file's name suggests a statement, from the surest to the least.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Sign {
    /// `a.html` beside `a.cpp`.
    SolutionsName,
    /// `statement.md`.
    UsualName,
    /// A browser names a saved page by its title.
    AnyPage,
}

fn extension_rank(path: &Path) -> Option<usize> {
    let extension = path.extension()?.to_string_lossy().to_lowercase();
    EXTENSIONS.iter().position(|known| *known == extension)
}

fn sign(folder: &Folder<'_>, path: &Path) -> Option<Sign> {
    let stem = path.file_stem()?.to_string_lossy().to_lowercase();
    let is_page = extension_rank(path)? <= 1 || stem.starts_with("readme");
    let is_usual =
        STEMS.iter().any(|usual| stem.strip_prefix(usual).is_some_and(|rest| rest.is_empty() || rest.starts_with('.')));
    let is_namesake =
        folder.solution.and_then(Path::file_stem).is_some_and(|own| own.to_string_lossy().to_lowercase() == stem);
    match folder.owner(&Key::of_name(&stem)) {
        _ if is_namesake => Some(Sign::SolutionsName),
        Owner::Solution => Some(Sign::SolutionsName),
        _ if is_usual => Some(Sign::UsualName),
        Owner::Unsaid if is_page => Some(Sign::AnyPage),
        _ => None,
    }
}

/// A file that is named as a statement and is not used gets a note.
pub(super) fn find(folder: &Folder<'_>, problem: &mut Problem<'_>) -> Result<Option<PathBuf>> {
    let files = list(folder.path)?.into_iter().filter(|path| path.is_file());
    let mut candidates: Vec<(Sign, PathBuf)> = files.filter_map(|path| Some((sign(folder, &path)?, path))).collect();
    candidates.sort_by_key(|(sign, path)| (*sign, extension_rank(path)));
    let mut found: Vec<(Sign, PathBuf)> = Vec::new();
    let mut parsed = None;
    for (sign, path) in candidates {
        if found.first().is_some_and(|first| first.0 < sign || first.1.file_stem() == path.file_stem()) {
            continue;
        }
        match text_of(&path).map(|text| (Statement::parse(&text), text)) {
            Ok((statement, text)) if statement.has_sections() || function::is_statement(&text) => {
                found.push((sign, path));
                parsed = Some(statement);
            }
            Ok(_) if sign == Sign::UsualName => {
                problem.note_left_out(&[path], "it has no section on the input, under a heading such as Input");
            }
            Err(error) if sign != Sign::AnyPage => problem.provenance.notes.push(error.to_string()),
            _ => {}
        }
    }
    let is_anyones = found.first().is_some_and(|first| first.0 != Sign::SolutionsName) && folder.rival().is_some();
    let mut paths: Vec<PathBuf> = found.into_iter().map(|(_, path)| path).collect();
    if paths.len() > 1 || is_anyones {
        problem.note_left_out(&paths, "it may be another problem's statement; name the right one with --statement");
        return Ok(None);
    }
    problem.material.parsed_statement = parsed;
    Ok(paths.pop())
}
