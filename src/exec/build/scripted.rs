//! Builds a package's program that is a folder with its own `build` and `run` scripts.

use std::fs;
use std::path::Path;

use walkdir::WalkDir;

use super::cache::Cache;
use super::digest::Digest;
use super::tool::compile_in;
use super::{Built, judge_launch};
use crate::exec::os::{make_executable, path_bytes};
use crate::exec::sandbox::Policy;
use crate::exec::{Launch, Program};
use crate::{Error, Result};

/// The extension of a folder in the cache that holds such a program. The program's path is that of either script.
pub(crate) const SCRIPTED: &str = "scripted";

/// The program's folder, if `path` is one of its scripts.
pub(super) fn folder_of(path: &Path) -> Option<&Path> {
    let is_scripted = |folder: &&Path| folder.extension().is_some_and(|extension| extension == SCRIPTED);
    path.parent().filter(is_scripted).filter(|_| path.ends_with("build") || path.ends_with("run"))
}

/// Runs `build` in a copy of the folder. The program may then read all of that copy.
pub(super) fn build(folder: &Path, policy: Policy) -> Result<Built> {
    let mut files = Vec::new();
    let mut fingerprint = Digest::default();
    for entry in WalkDir::new(folder).sort_by_file_name() {
        let entry = entry.map_err(|cause| Error::io("read", folder, cause.into()))?;
        if entry.file_type().is_file() {
            let name = entry.path().strip_prefix(folder).unwrap_or(entry.path()).to_owned();
            let added = fingerprint.add(path_bytes(&name)).add_file(entry.path());
            added.map_err(|cause| Error::io("read", entry.path(), cause))?;
            files.push(name);
        }
    }
    let policy = policy.with_child_runtimes();
    let built = Cache::open()?.entry(fingerprint.clone().add(SCRIPTED).add(policy.key()), |copy| {
        for name in &files {
            let (from, to) = (folder.join(name), copy.join(name));
            let copied = fs::create_dir_all(crate::files::parent(&to)).and_then(|()| fs::copy(from, &to));
            copied.and_then(|_| make_executable(&to)).map_err(|cause| Error::io("write", &to, cause))?;
        }
        let script = "if [ -f build ]; then ./build || exit 1; fi; \
                      [ -f run ] && chmod +x run || { echo 'error: the build script made no run file'; exit 1; }";
        compile_in(Launch::new(policy.clone()).with(["/bin/sh", "-c", script]).writing(copy), copy)
    })?;
    let program = built.map(|copy| {
        let cold = judge_launch(policy.reading([&copy]), [copy.join("run")]);
        Program { cold, ..Program::default() }
    });
    Ok(Built::without_source(program, &fingerprint))
}
