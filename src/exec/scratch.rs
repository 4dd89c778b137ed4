//! The folder that a program runs in, put back in order before every run.

use std::ffi::{OsStr, OsString};
use std::fs::{self, File, Permissions};
use std::io::{self, Read, Write};
use std::path::{Component, Path, PathBuf};

use super::os::{self, SCRATCH_PREFIX, unwritable};
use super::sandbox::denial;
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
    /// Whether the last job's program could write above its folder.
    reached_up: bool,
    /// Those of a file that we have just made.
    file_permissions: Option<Permissions>,
}

impl Scratch {
    pub fn new() -> io::Result<Self> {
        let parent = std::path::absolute(std::env::temp_dir())?;
        // The sandbox knows a folder by its real path. Windows would give a spelling that many tools refuse.
        let parent = if cfg!(windows) { parent } else { parent.canonicalize().map_err(unwritable)? };
        let root = os::private_folder().prefix(SCRATCH_PREFIX).tempdir_in(&parent).map_err(unwritable)?.keep();
        let folder = root.join(PathBuf::from_iter(NESTING));
        let scratch =
            Self { folder, root, links: Vec::new(), linked: Vec::new(), reached_up: false, file_permissions: None };
        fs::create_dir_all(&scratch.folder).map_err(unwritable)?;
        Ok(scratch)
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// The folder in which the job's program may write.
    pub fn writable(&self, job: Job) -> &Path {
        if reaches_up(job) { &self.root } else { &self.folder }
    }

    /// Adds the job's collected files to its run, and tidies its standard error.
    pub fn complete(&self, run: &mut Run, Task { program, job, bounds, folder, .. }: Task) -> io::Result<()> {
        if folder.is_none() {
            denial::annotate(run, &self.folder, &program.cold.policy);
        }
        self.tidy(&mut run.stderr, program.alias.as_ref());
        // The program's writes may have failed through no fault of its own.
        if !job.collect.is_empty() && run.ending != Ending::OverOutput && os::is_full(&self.folder) {
            return Err(unwritable(io::ErrorKind::StorageFull.into()));
        }
        for name in job.collect {
            let path = self.folder.join(name);
            // Opening anything but a plain file could block, and a link could have us read the answer for the program.
            let file = fs::symlink_metadata(&path).ok().filter(|file| file.is_file() && self.is_plain_path(name));
            let Some(length) = file.map(|file| file.len()) else {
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

    /// Whether no link stands among the folders of this relative path.
    fn is_plain_path(&self, name: &str) -> bool {
        let mut folders = Path::new(name).ancestors().skip(1);
        let goes_through_link =
            folders.any(|folder| !folder.as_os_str().is_empty() && self.folder.join(folder).is_symlink());
        !goes_through_link && (!self.reached_up || self.is_in_place())
    }

    /// Whether the folder is still where we made it, after a program that could move it.
    fn is_in_place(&self) -> bool {
        self.folder.ancestors().take(NESTING.len()).all(|folder| folder.is_dir() && !folder.is_symlink())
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
        if std::mem::replace(&mut self.reached_up, reaches_up(job)) {
            self.clear_above().map_err(unwritable)?;
        }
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

    /// Removes what a program left above its folder.
    fn clear_above(&self) -> io::Result<()> {
        if !self.is_in_place() {
            return Err(io::ErrorKind::NotFound.into());
        }
        for kept in self.folder.ancestors().take(NESTING.len()) {
            for entry in fs::read_dir(crate::files::parent(kept))? {
                let entry = entry?;
                // On Windows our own files lie at the top.
                if entry.path() != kept && !(cfg!(windows) && kept.parent() == Some(&self.root)) {
                    if entry.file_type()?.is_dir() {
                        fs::remove_dir_all(entry.path())?
                    } else {
                        fs::remove_file(entry.path())?
                    }
                }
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
            let is_ours = |(own, target): &(OsString, PathBuf)| {
                // On Windows a link may be a copy.
                *own == name && (cfg!(windows) || fs::read_link(entry.path()).is_ok_and(|found| found == *target))
            };
            if linked.contains(&name) && self.links.iter().any(is_ours) {
                self.linked.push(name);
            } else if kind.is_dir() || kind.is_symlink() && cfg!(windows) {
                fs::remove_dir_all(entry.path())?;
            } else if !kind.is_file() || !job.files.iter().any(|(file, _)| name == *file) {
                fs::remove_file(entry.path())?;
            }
        }
        Ok(())
    }

    fn write(&mut self, name: &str, contents: &[u8]) -> io::Result<()> {
        let path = self.folder.join(name);
        if let Some(parent) = path.parent().filter(|parent| *parent != self.folder) {
            fs::create_dir_all(parent)?;
        }
        // Writing over the old file is far cheaper than truncating it, which makes ext4 flush.
        let mut file = File::options().write(true).create(true).truncate(false).open(&path)?;
        let before = file.metadata()?;
        // Two of a checker's files that the last program had linked would be one.
        if !os::is_untouched(&before, self.file_permissions.get_or_insert_with(|| before.permissions())) {
            fs::remove_file(&path)?;
            file = File::create_new(&path)?;
        }
        file.write_all(contents)?;
        if before.len() > contents.len() as u64 || contents.is_empty() {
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

/// Whether the job names a file above the scratch folder.
pub(super) fn reaches_up(job: Job) -> bool {
    job.files.iter().map(|(name, _)| name).chain(job.collect).any(|name| first_part(name) == Some("..".as_ref()))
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
