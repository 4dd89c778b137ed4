//! What the user asked to run.

use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use super::Language;
use super::os::is_program;
use crate::error::fail;
use crate::files::has_extension;
use crate::text::{any_path, path_text, printable};
use crate::{Error, Result};

/// Folders that hold other people's code, or a build's.
const NOT_SOLUTIONS: [&str; 4] = ["node_modules", "__pycache__", "venv", "target"];
/// Source in other languages, and what people wrap a solution in.
const LOOKALIKES: [&str; 19] = [
    "rb", "php", "pas", "hs", "swift", "scala", "lua", "pl", "ts", "ml", "jl", "nim", "sh", "ipynb", "docx", "rtf",
    "zip", "rar", "7z",
];

#[derive(Debug, Clone, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Target {
    /// Source or an executable.
    File(#[serde(with = "any_path")] PathBuf),
    /// The text of `--cmd`.
    Command(String),
}

impl Target {
    /// The programs that `--program PATH` names: the file, or the solutions in and below the folder. Files that look
    /// like solutions and cannot be run go to `unusable`.
    pub fn find(path: &Path, unusable: &mut Vec<PathBuf>) -> Result<Vec<Self>> {
        if !path.metadata().map_err(|cause| Error::io("read", path, cause))?.is_dir() {
            return Ok(vec![Self::File(path.to_owned())]);
        }
        let is_wanted = |entry: &DirEntry| {
            let name = entry.file_name().to_string_lossy();
            entry.depth() == 0 || !(name.starts_with('.') || NOT_SOLUTIONS.contains(&&*name))
        };
        let natural = |a: &DirEntry, b: &DirEntry| {
            let (a, b) = (a.file_name(), b.file_name());
            natord::compare(&a.to_string_lossy(), &b.to_string_lossy()).then_with(|| a.cmp(b))
        };
        let mut found = Vec::new();
        for entry in WalkDir::new(path).sort_by(natural).into_iter().filter_entry(is_wanted) {
            let file = entry.map_err(|cause| Error::io("read", path, cause.into()))?.into_path();
            if file.is_file() && (Language::of_file(&file).is_some() || is_program(&file)) {
                found.push(Self::File(file));
            } else if has_extension(&file, &LOOKALIKES) || Language::of_file(&file.with_extension("")).is_some() {
                unusable.push(file);
            }
        }
        if found.is_empty() {
            fail!("{} holds no executable and no source ({})", path.display(), Language::extensions());
        }
        Ok(found)
    }

    pub fn path(&self) -> Option<&Path> {
        match self {
            Self::File(path) => Some(path),
            Self::Command(_) => None,
        }
    }

    pub fn language(&self) -> Option<Language> {
        match self {
            Self::File(path) => Language::of_file(path),
            Self::Command(text) => Language::of_command(text),
        }
    }

    /// The name as the user gave it.
    pub fn name(&self) -> String {
        match self {
            Self::File(path) => {
                path.to_str().map_or_else(|| printable(path.as_os_str().as_encoded_bytes()), str::to_owned)
            }
            Self::Command(text) => text.clone(),
        }
    }

    /// The flag and value that name this target in a replay command.
    pub fn to_arguments(&self) -> [String; 2] {
        match self {
            Self::File(path) if path_text(path).starts_with('-') => {
                ["--program".to_owned(), format!("./{}", path_text(path))]
            }
            Self::File(path) => ["--program".to_owned(), path_text(path)],
            Self::Command(text) => ["--cmd".to_owned(), text.clone()],
        }
    }
}
