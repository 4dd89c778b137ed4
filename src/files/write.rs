//! Writes files so that a reader sees the whole file or none of it.

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use tempfile::{Builder, NamedTempFile, TempPath};

use super::names::parent;
use crate::{Error, Result};

/// Ends the name of whatever is still being written.
pub(crate) const PARTIAL: &str = ".partial";

pub(crate) fn create_folder(path: &Path) -> Result<()> {
    fs::create_dir_all(path).map_err(|cause| Error::io("create the folder", path, cause))
}

/// Whether the path is a pipe, a device or an open descriptor: something to write to, never to replace.
pub(crate) fn is_stream(path: &Path) -> bool {
    let is_descriptor = ["/dev/stdout", "/dev/stderr", "/dev/fd"].iter().any(|name| path.starts_with(name));
    let is_device = cfg!(windows) && ["NUL", "CON"].iter().any(|name| path.as_os_str().eq_ignore_ascii_case(name));
    is_descriptor || is_device || path.metadata().is_ok_and(|found| !found.is_file() && !found.is_dir())
}

pub(crate) fn open_stream(path: &Path) -> Result<File> {
    File::options().append(true).open(path).map_err(|cause| Error::io("write", path, cause))
}

/// Fills `buffer` from `offset`, and leaves the file's position where it was.
pub(crate) fn read_exact_at(mut file: &File, buffer: &mut [u8], offset: u64) -> io::Result<()> {
    let position = file.stream_position()?;
    let read = file.seek(SeekFrom::Start(offset)).and_then(|_| file.read_exact(buffer));
    file.seek(SeekFrom::Start(position)).and(read)
}

/// Where a link leads, so that writing goes through it as it would for any other tool.
pub(super) fn followed(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}

/// A hidden file beside `path`, which goes away unless it is passed to [`publish`].
pub(crate) fn stage(path: &Path) -> Result<NamedTempFile> {
    create_folder(parent(path))?;
    // Made as any file is, since a temporary file's own permissions are private.
    let staged = Builder::new().suffix(PARTIAL).make_in(parent(&followed(path)), |path| File::create_new(path));
    staged.map_err(|cause| Error::io("write", path, cause.kind().into()))
}

pub(crate) fn publish(staged: NamedTempFile, path: &Path) -> Result<()> {
    let (staged, target) = (staged.into_temp_path(), followed(path));
    rename(&staged, &target).map_err(|cause| Error::io("write", path, cause))?;
    let _ = staged.keep();
    Ok(())
}

/// On Windows an open file blocks this. A virus scanner lets go in a moment; a spreadsheet does not.
pub(crate) fn rename(from: &Path, to: &Path) -> io::Result<()> {
    const DENIED_OR_SHARED: [i32; 2] = [5, 32];
    let mut pauses = (0..10).map(|doublings| Duration::from_millis(1 << doublings));
    loop {
        let Err(cause) = fs::rename(from, to) else { return Ok(()) };
        if !cfg!(windows) || to.is_dir() || !cause.raw_os_error().is_some_and(|code| DENIED_OR_SHARED.contains(&code)) {
            return Err(cause);
        }
        let Some(pause) = pauses.next() else {
            return Err(io::Error::new(cause.kind(), format!("{cause}; is it open in another program?")));
        };
        std::thread::sleep(pause);
    }
}

/// Creates or replaces the file in one step.
pub(crate) fn write_whole(path: &Path, bytes: &[u8]) -> Result<()> {
    if is_stream(path) {
        return open_stream(path)?.write_all(bytes).map_err(|cause| Error::io("write", path, cause));
    }
    publish(stage_bytes(path, bytes)?, path)
}

fn stage_bytes(path: &Path, bytes: &[u8]) -> Result<NamedTempFile> {
    let staged = stage(path)?;
    staged.as_file().write_all(bytes).map_err(|cause| Error::io("write", path, cause))?;
    Ok(staged)
}

/// Writes all of `files` and removes those in `earlier`, or changes nothing. It replaces no file but those.
pub(super) fn write_together(files: &[(&Path, &[u8])], earlier: &[&Path]) -> Result<()> {
    let mut staged = Vec::new();
    for &(path, bytes) in files {
        staged.push((stage_bytes(path, bytes)?.into_temp_path(), followed(path)));
    }
    let mut set_aside: Vec<(TempPath, PathBuf)> = Vec::new();
    let mut created = Vec::new();
    let swap = || {
        for &path in earlier {
            let is_rewritten = files.iter().any(|&(new, _)| new == path);
            let target = if is_rewritten { followed(path) } else { path.to_owned() };
            let backup = stage(path)?.into_temp_path();
            rename(&target, &backup).map_err(|cause| Error::io("replace", path, cause))?;
            set_aside.push((backup, target));
        }
        for (file, target) in staged {
            file.persist_noclobber(&target).map_err(|failure| Error::io("write", &target, failure.error))?;
            created.push(target);
        }
        Ok(())
    };
    let result = swap();
    if result.is_err() {
        created.iter().for_each(|path| _ = fs::remove_file(path));
        for (backup, target) in set_aside {
            let _ = rename(&backup, &target);
            // If it could not be put back, its bytes at least stay on the disk.
            let _ = backup.keep();
        }
    }
    result
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn files_that_are_written_together_all_change_or_none_does() {
        let folder = tempfile::tempdir().unwrap();
        let [answer, input, stale] = ["1.ans", "1.in", "2.ans"].map(|name| folder.path().join(name));
        let contents = || [&answer, &input, &stale].map(|path| fs::read_to_string(path).unwrap_or_default());
        [&answer, &input, &stale].iter().for_each(|path| fs::write(path, "old").unwrap());
        let files = [(&*answer, &b"new"[..]), (&input, b"new")];
        // The input is in the way, which shows only after the answer has been moved in.
        assert!(write_together(&files, &[&answer, &stale]).is_err());
        assert_eq!(contents(), ["old"; 3]);
        write_together(&files, &[&answer, &input, &stale]).unwrap();
        assert_eq!(contents(), ["new", "new", ""]);
        assert_eq!(folder.path().read_dir().unwrap().count(), 2);
    }
}
