//! Writes a package as a folder or a zip. Nothing takes its final name until all of it is written.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::File;
use crate::error::fail;
use crate::{Error, Result, files};

fn is_zip(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("zip"))
}

/// Fails unless `path` is free, or `force` may replace it: it is a package, and holds none of the `inputs`.
pub(crate) fn check_destination<'p>(
    path: &Path,
    force: bool,
    inputs: impl IntoIterator<Item = &'p Path>,
) -> Result<()> {
    if fs::read_dir(path).is_ok_and(|mut entries| entries.next().is_none()) && !is_zip(path) {
        return Ok(());
    }
    files::refuse_to_replace(path, force)?;
    let Ok(target) = path.canonicalize() else { return Ok(()) };
    if let Some(input) =
        inputs.into_iter().find(|input| input.canonicalize().is_ok_and(|input| input.starts_with(&target)))
    {
        fail!("{} is read here, and would be overwritten; give another path to -o", input.display());
    }
    if !(if is_zip(path) { path.is_file() } else { path.join("problem.yaml").is_file() }) {
        fail!("{} is not a package, so --force does not replace it", path.display());
    }
    Ok(())
}

pub(crate) fn write(package: &[File], path: &Path) -> Result<()> {
    let unwritable = |cause| Error::io("write", path, cause);
    if is_zip(path) {
        let staged = files::stage(path)?;
        write_zip(package, staged.as_file()).map_err(unwritable)?;
        return files::publish(staged, path);
    }
    files::create_folder(files::parent(path))?;
    let staged = tempfile::Builder::new().suffix(files::PARTIAL).tempdir_in(files::parent(path)).map_err(unwritable)?;
    let (new, old) = (staged.path().join("new"), staged.path().join("old"));
    let replace = || {
        for file in package {
            let place = new.join(&file.path);
            fs::create_dir_all(files::parent(&place))?;
            fs::write(&place, &file.bytes)?;
            if file.is_executable {
                crate::exec::os::make_executable(&place)?;
            }
        }
        if path.exists() {
            files::rename(path, &old)?;
        }
        files::rename(&new, path)
    };
    replace().map_err(unwritable)
}

/// The files lie at the top of the zip, where DOMjudge looks for them.
fn write_zip(package: &[File], file: &fs::File) -> io::Result<()> {
    let mut zip = ZipWriter::new(io::BufWriter::new(file));
    for file in package {
        zip.start_file(
            &file.path,
            SimpleFileOptions::default().unix_permissions(if file.is_executable { 0o755 } else { 0o644 }),
        )?;
        zip.write_all(&file.bytes)?;
    }
    zip.finish()?.flush()
}
