//! Writes a package as a folder or a zip. In a folder that has one already, it keeps all that the user has added.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use walkdir::WalkDir;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::settings::{self, METADATA};
use super::{File, MOST_FILE_BYTES, Version};
use crate::error::fail;
use crate::exec::os::make_executable;
use crate::files::{self, Overwrite, Ownership};
use crate::text::read_text;
use crate::{Error, Result};

/// Where a package goes.
pub(crate) struct Destination {
    path: PathBuf,
    overwrite: Overwrite,
}

/// What became of the statement.
#[derive(PartialEq, Eq)]
pub(crate) enum Statement {
    Stub,
    UsersOwn,
}

pub(crate) struct Written {
    pub statement: Statement,
    /// The tests and programs that lay there, and that this export neither wrote nor verified.
    pub others: Vec<PathBuf>,
}

impl Destination {
    /// Fails unless the path is free or may be written to. That is known before any program runs.
    pub fn new(path: &Path, force: bool, inputs: &[PathBuf]) -> Result<Self> {
        let destination = Self { path: path.to_owned(), overwrite: Overwrite::new("export", force).reading(inputs) };
        destination.check_inputs(inputs)?;
        let is_empty = fs::read_dir(path).is_ok_and(|mut entries| entries.next().is_none());
        if destination.is_zip() {
            destination.overwrite.check(path)?;
        } else if path.symlink_metadata().is_ok() && !is_empty {
            if !force {
                fail!("{} already exists; add --force to export into it again", path.display());
            } else if !path.join(METADATA).is_file() {
                fail!("{} is not a package, so --force does not replace it", path.display());
            }
        }
        Ok(destination)
    }

    fn is_zip(&self) -> bool {
        self.path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("zip"))
    }

    pub fn check_inputs(&self, inputs: &[PathBuf]) -> Result<()> {
        let Ok(target) = self.path.canonicalize() else { return Ok(()) };
        match inputs.iter().find(|input| input.canonicalize().is_ok_and(|input| input.starts_with(&target))) {
            Some(input) => fail!("{} is read here, and would be overwritten; give another path to -o", input.display()),
            None => Ok(()),
        }
    }

    pub(super) fn write(&self, package: &[&File<'_>], version: Version) -> Result<Written> {
        if !self.is_zip() {
            return self.write_folder(package, version);
        }
        let staged = files::stage(&self.path)?;
        write_zip(package, staged.as_file()).map_err(|cause| Error::io("write", &self.path, cause))?;
        self.overwrite.publish(staged, &self.path).map(|()| Written { statement: Statement::Stub, others: Vec::new() })
    }

    fn is_ours(&self, path: &Path) -> bool {
        self.overwrite.ownership(path) == Ownership::Ours
    }

    fn write_folder(&self, package: &[&File<'_>], version: Version) -> Result<Written> {
        let is_visible =
            |entry: &walkdir::DirEntry| entry.depth() == 0 || !entry.file_name().to_string_lossy().starts_with('.');
        let entries = WalkDir::new(&self.path).into_iter().filter_entry(is_visible).flatten();
        let existing =
            Vec::from_iter(entries.filter(|entry| entry.file_type().is_file()).map(walkdir::DirEntry::into_path));

        let statements = self.path.join(version.statement_folder());
        let is_users_statement = |path: &PathBuf| {
            let is_statement = path.starts_with(&statements)
                && path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"problem."));
            is_statement && !self.is_ours(path) && !package.iter().any(|file| is_same(path, file))
        };
        let statement = if existing.iter().any(is_users_statement) { Statement::UsersOwn } else { Statement::Stub };
        let mut written = Vec::new();
        let mut kept = std::collections::BTreeSet::new();
        for &file in package {
            let path = self.path.join(&file.path);
            let keeps_theirs = match &*file.path {
                METADATA => self.keeps_metadata(&path, file)?,
                _ => path.starts_with(&statements) && statement == Statement::UsersOwn,
            };
            kept.insert(path.clone());
            if !keeps_theirs {
                written.push((path, file));
            }
        }
        // A test whose input or answer the user has edited is theirs, with both its files.
        let is_stale = |path: &&PathBuf| {
            let partners = ["in", "ans"].map(|extension| path.with_extension(extension));
            !kept.contains(*path)
                && self.is_ours(path)
                && partners.iter().all(|file| !file.is_file() || self.is_ours(file))
        };
        let stale = Vec::from_iter(existing.iter().filter(is_stale).map(PathBuf::as_path));
        let contents = Vec::from_iter(written.iter().map(|(path, file)| (path.as_path(), &*file.bytes)));
        self.overwrite.write_all(&contents, &stale)?;
        for (path, _) in written.iter().filter(|(_, file)| file.is_executable) {
            make_executable(path).map_err(|cause| Error::io("write", path, cause))?;
        }
        let is_judged =
            |path: &&PathBuf| ["data", "submissions"].iter().any(|top| path.starts_with(self.path.join(top)));
        let others = existing.iter().filter(is_judged).filter(|path| !kept.contains(*path) && path.exists());
        let others = others.cloned().collect();
        for path in stale {
            // Only a folder that is now empty can be removed, and a judge would refuse that one.
            let _ = path.ancestors().skip(1).take_while(|folder| *folder != self.path).try_for_each(fs::remove_dir);
        }
        Ok(Written { statement, others })
    }

    /// Whether the user has added to `problem.yaml`, such as its author. Fails if that one no longer fits.
    fn keeps_metadata(&self, path: &Path, new: &File<'_>) -> Result<bool> {
        if !path.is_file() || self.is_ours(path) || is_same(path, new) {
            return Ok(false);
        }
        let steps = settings::differences(&read_text(path, MOST_FILE_BYTES)?, &String::from_utf8_lossy(&new.bytes));
        if !steps.is_empty() {
            fail!(
                "{} was edited, and no longer fits the problem; {} in it, or delete it",
                path.display(),
                steps.join(", ")
            );
        }
        Ok(true)
    }
}

fn is_same(path: &Path, file: &File<'_>) -> bool {
    path.ends_with(&file.path) && fs::read(path).is_ok_and(|bytes| bytes == *file.bytes)
}

/// The files lie at the top of the zip, where DOMjudge looks for them.
fn write_zip(package: &[&File<'_>], mut target: &fs::File) -> io::Result<()> {
    // A writer that fails, as on a full disk, prints its own debug text when it is dropped. Memory cannot fail so.
    let mut zip = ZipWriter::new(io::Cursor::new(Vec::new()));
    for file in package {
        let mode = if file.is_executable { 0o755 } else { 0o644 };
        zip.start_file(&file.path, SimpleFileOptions::default().unix_permissions(mode))?;
        zip.write_all(&file.bytes)?;
    }
    target.write_all(zip.finish()?.get_ref())
}
