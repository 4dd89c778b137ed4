//! The folder that a program runs in, put back in order before every run.

use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Component, Path, PathBuf};

use super::os::{self, SCRATCH_PREFIX, unwritable};
use super::{Ending, Job, Run, Task};
use crate::Result;
use crate::error::fail;
use crate::text::excerpt;

/// The folder lies this deep in a temporary one, so that `../input.txt` is ours to write too.
const NESTING: [&str; 3] = ["a", "b", "scratch"];

/// Refuses a file name that would lead out of the temporary folder.
pub(crate) fn check_file_name(name: &str) -> Result<()> {
    let parts: Vec<_> = Path::new(name).components().filter(|part| *part != Component::CurDir).collect();
    let ups = parts.iter().take_while(|part| **part == Component::ParentDir).count();
    let rest_is_plain = parts.len() > ups && parts[ups..].iter().all(|part| matches!(part, Component::Normal(_)));
    if ups > NESTING.len() || !rest_is_plain || name.ends_with(std::path::is_separator) || name.contains('\0') {
        fail!("\"{}\" must be a file's relative path, with at most three \"..\" at its start", excerpt(name));
    }
    Ok(())
}

pub(super) struct Scratch {
    root: PathBuf,
    folder: PathBuf,
    /// The last program's links, and the names of those that are in place.
    links: Vec<(OsString, PathBuf)>,
    linked: Vec<OsString>,
}

impl Scratch {
    pub fn new() -> io::Result<Self> {
        let parent = std::path::absolute(std::env::temp_dir())?;
        let root = os::private_folder().prefix(SCRATCH_PREFIX).tempdir_in(&parent).map_err(unwritable)?.keep();
        let folder = root.join(PathBuf::from_iter(NESTING));
        let scratch = Self { folder, root, links: Vec::new(), linked: Vec::new() };
        fs::create_dir_all(&scratch.folder).map_err(unwritable)?;
        Ok(scratch)
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Adds the job's collected files to its run, and tidies its standard error.
    pub fn complete(&self, run: &mut Run, Task { program, job, bounds, .. }: Task) -> io::Result<()> {
        self.tidy(&mut run.stderr, program.alias.as_ref());
        // The program's writes may have failed through no fault of its own.
        if !job.collect.is_empty() && run.ending != Ending::OverOutput && os::is_full(&self.folder) {
            return Err(unwritable(io::ErrorKind::StorageFull.into()));
        }
        for name in job.collect {
            let path = self.folder.join(name);
            // Opening anything but a plain file could block.
            let Some(length) = fs::metadata(&path).ok().filter(|file| file.is_file()).map(|file| file.len()) else {
                run.collected.push(None);
                continue;
            };
            if length > bounds.output_bytes {
                run.ending = Ending::OverOutput;
            }
            let length = length.min(bounds.output_bytes);
            let mut contents = Vec::with_capacity(length as usize);
            File::open(path)?.take(length).read_to_end(&mut contents)?;
            run.collected.push(Some(contents));
        }
        Ok(())
    }

    /// Takes our paths out of a program's standard error: they mean nothing to its author, and
    /// differ from run to run.
    fn tidy(&self, stderr: &mut Vec<u8>, alias: Option<&(String, String)>) {
        let folder = format!("{}{}", self.folder.display(), std::path::MAIN_SEPARATOR);
        for (ours, theirs) in [(&*folder, "")].into_iter().chain(alias.map(|(ours, theirs)| (&**ours, &**theirs))) {
            let starts: Vec<_> = memchr::memmem::find_iter(stderr, ours).collect();
            for start in starts.into_iter().rev() {
                stderr.splice(start..start + ours.len(), theirs.bytes());
            }
        }
    }

    /// Makes the folder hold these links and the job's files, and nothing else.
    pub fn lay_out(&mut self, links: &[(OsString, PathBuf)], job: Job) -> io::Result<()> {
        let names = || job.files.iter().map(|(name, _)| name).chain(job.collect);
        if self.links != links {
            self.links = links.to_vec();
            self.linked.clear();
        }
        // A link never stands where a job's file does, so that nothing is written through it.
        let is_free = |link: &OsString| names().all(|name| first_part(name) != Some(link));
        self.linked.retain(is_free);
        self.clear(job).map_err(unwritable)?;
        for name in job.collect.iter().filter(|name| name.contains(std::path::is_separator)) {
            // This makes the file's folder, and removes a stale file that lies above ours.
            self.write(name, &[]).and_then(|()| fs::remove_file(self.folder.join(name))).map_err(unwritable)?;
        }
        for (name, contents) in job.files {
            self.write(name, contents).map_err(unwritable)?;
        }
        for (name, target) in links {
            if !self.linked.contains(name) && is_free(name) {
                os::link(target, &self.folder.join(name)).map_err(unwritable)?;
                self.linked.push(name.clone());
            }
        }
        Ok(())
    }

    /// Removes all but our links, and the files that are about to be written over.
    fn clear(&mut self, job: Job) -> io::Result<()> {
        let linked = std::mem::take(&mut self.linked);
        for entry in fs::read_dir(&self.folder)? {
            let entry = entry?;
            let (name, kind) = (entry.file_name(), entry.file_type()?);
            // On Windows a link may be a copy.
            if (kind.is_symlink() || cfg!(windows)) && linked.contains(&name) {
                self.linked.push(name);
            } else if kind.is_dir() || kind.is_symlink() && cfg!(windows) {
                fs::remove_dir_all(entry.path())?;
            } else if !kind.is_file() || !job.files.iter().any(|(file, _)| name == *file) {
                fs::remove_file(entry.path())?;
            }
        }
        Ok(())
    }

    fn write(&self, name: &str, contents: &[u8]) -> io::Result<()> {
        let path = self.folder.join(name);
        if let Some(parent) = path.parent().filter(|parent| *parent != self.folder) {
            fs::create_dir_all(parent)?;
        }
        // Writing over the old file is far cheaper than truncating it, which makes ext4 flush.
        let mut file = File::options().write(true).create(true).truncate(false).open(path)?;
        file.write_all(contents)?;
        if file.metadata()?.len() != contents.len() as u64 {
            file.set_len(contents.len() as u64)?;
        }
        Ok(())
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        if fs::remove_dir_all(&self.root).is_err() {
            unlock(&self.root);
            let _ = fs::remove_dir_all(&self.root);
        }
    }
}

fn first_part(name: &str) -> Option<&OsStr> {
    Path::new(name).iter().find(|part| *part != ".")
}

/// Gives back the permissions that a program took from its folders.
fn unlock(folder: &Path) {
    os::make_accessible(folder);
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            unlock(&entry.path());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn file_names_stay_inside_the_temporary_folder() {
        for name in ["in.txt", "./src/입력.txt", "../../../in.txt"] {
            assert_eq!(check_file_name(name), Ok(()), "{name}");
        }
        for name in ["", ".", "..", "/etc/x", "../../../../x", "a/../../x", "a/"] {
            assert!(check_file_name(name).is_err(), "{name}");
        }
    }

    #[test]
    fn a_file_is_never_written_through_a_link() {
        let users = tempfile::tempdir().unwrap();
        let links = [("data".into(), users.path().to_owned())];
        let mut scratch = Scratch::new().unwrap();
        scratch.lay_out(&links, Job::default()).unwrap();
        scratch.lay_out(&links, Job { files: &[("data/in.txt", b"1")], ..Job::default() }).unwrap();
        assert_eq!(fs::read(scratch.folder().join("data/in.txt")).unwrap(), b"1");
        assert_eq!(fs::read_dir(users.path()).unwrap().count(), 0);
    }
}
