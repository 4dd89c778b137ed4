//! The files that a compiler read. They are known only after a build, and complete its cache key.

use std::fs;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use super::cache::Cache;
use super::digest::Digest;
use crate::exec::os::{file_identity, path_bytes, path_from_bytes};
use crate::{Error, Result};

#[derive(Default)]
pub(super) struct Inputs {
    /// The user's own headers and modules, which are part of a fingerprint.
    pub local: Vec<PathBuf>,
    /// The rest, such as the standard library's.
    pub system: Vec<PathBuf>,
}

/// A finished build.
pub(super) struct Entry {
    pub folder: PathBuf,
    pub inputs: Inputs,
    /// A hash of the local inputs.
    pub local_hash: Digest,
}

impl Inputs {
    /// The build for `key`, if none of the files that it read has changed.
    pub fn find(cache: &Cache, key: &Digest) -> Option<Entry> {
        let mut inputs = Self::default();
        for item in cache.note(key)?.split(|&byte| byte == 0) {
            match item {
                [b'L', path @ ..] => inputs.local.push(path_from_bytes(path)),
                [b'S', path @ ..] => inputs.system.push(path_from_bytes(path)),
                _ => {}
            }
        }
        let (full_key, local_hash) = inputs.hash(key).ok()?;
        Some(Entry { folder: cache.find(&full_key)?, inputs, local_hash })
    }

    /// Stores a build. One whose files were saved meanwhile serves this run only.
    pub fn keep(self, cache: &Cache, key: &Digest, draft: TempDir, source_changed: bool) -> Result<Entry> {
        let (mut full_key, local_hash) = self.hash(key)?;
        let started = fs::metadata(draft.path()).and_then(|folder| folder.created()).ok();
        let is_newer = |path: &PathBuf| {
            let changed = fs::metadata(path).and_then(|file| file.modified()).ok();
            started.is_some() && changed > started && changed.is_some_and(|time| time.elapsed().is_ok())
        };
        if source_changed || self.local.iter().chain(&self.system).any(is_newer) {
            full_key.add(path_bytes(draft.path()));
        }
        let mut note = Vec::new();
        for (tag, paths) in [(b"L", &self.local), (b"S", &self.system)] {
            paths.iter().for_each(|path| note.extend([tag, path_bytes(path), b"\0"].concat()));
        }
        cache.write_note(key, &note)?;
        Ok(Entry { folder: cache.keep(draft, &full_key)?, inputs: self, local_hash })
    }

    /// `key` completed by all the files, and a hash of the local ones.
    fn hash(&self, key: &Digest) -> Result<(Digest, Digest)> {
        let (mut full_key, mut local) = (key.clone(), Digest::default());
        for path in &self.local {
            local.add_file(path).map_err(|cause| Error::io("read", path, cause))?;
        }
        for path in &self.system {
            full_key.add(file_identity(path).map_err(|cause| Error::io("read", path, cause))?);
        }
        full_key.add(local.hex());
        Ok((full_key, local))
    }
}

/// The files that the makefile at `rule` names, other than `source`.
pub(super) fn listed_in(rule: &Path, source: &Path) -> Vec<PathBuf> {
    let is_source =
        |path: &Path| path.file_name() == source.file_name() && path.canonicalize().ok() == source.canonicalize().ok();
    let mut paths = prerequisites(&fs::read(rule).unwrap_or_default());
    paths.retain(|path| path.is_file() && !is_source(path));
    paths
}

/// The paths after the colon of a makefile's first rule.
pub(super) fn prerequisites(makefile: &[u8]) -> Vec<PathBuf> {
    let mut rest = memchr::memmem::find(makefile, b": ").map_or(&[][..], |colon| &makefile[colon + 2..]);
    let mut paths = vec![Vec::new()];
    loop {
        let (byte, length) = match rest {
            [] | [b'\n', ..] => break,
            [b'\\', b'\r', b'\n', ..] => (None, 3),
            [b'\\', b'\n', ..] => (None, 2),
            [b' ' | b'\r', ..] => (None, 1),
            [b'\\', byte @ (b' ' | b'\t' | b'#' | b':'), ..] | [b'$', byte @ b'$', ..] => (Some(*byte), 2),
            [byte, ..] => (Some(*byte), 1),
        };
        match (byte, paths.last_mut()) {
            (Some(byte), Some(path)) => path.push(byte),
            _ => paths.push(Vec::new()),
        }
        rest = &rest[length..];
    }
    paths.iter().filter(|path| !path.is_empty()).map(|path| path_from_bytes(path)).collect()
}

/// The objects, libraries and response files that a compiler's flags name.
pub(super) fn named_by_flags(flags: &[String]) -> Vec<PathBuf> {
    let values = |option: &str| -> Vec<&str> {
        let value = |(index, flag): (usize, &String)| match flag.strip_prefix(option)? {
            "" => flags.get(index + 1).map(String::as_str),
            _ => Some(&flags[index][option.len()..]),
        };
        flags.iter().enumerate().filter_map(value).map(after_equals).collect()
    };
    let mut folders: Vec<PathBuf> = values("-L").into_iter().map(Into::into).collect();
    folders.extend(std::env::var_os("LIBRARY_PATH").iter().flat_map(std::env::split_paths));
    let mut paths: Vec<PathBuf> = flags.iter().map(|flag| after_equals(flag).trim_start_matches('@').into()).collect();
    for (library, folder) in values("-l").into_iter().flat_map(|name| folders.iter().map(move |folder| (name, folder)))
    {
        let names = [format!("lib{library}.a"), format!("lib{library}.so"), library.replace(':', "")];
        paths.extend(names.map(|name| folder.join(name)));
    }
    paths.retain(|path| path.is_file());
    paths
}

/// As in `--extern name=path` and `-L native=folder`.
fn after_equals(flag: &str) -> &str {
    flag.split_once('=').map_or(flag, |(_, value)| value)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_makefile_rule_gives_its_paths_unescaped() {
        let paths = prerequisites("my\\ dir/a.o: a.cpp \\\n 내\\ 폴더/b\\#$$.h\n\nother.h:\n".as_bytes());
        assert_eq!(paths, [Path::new("a.cpp"), Path::new("내 폴더/b#$.h")]);
        assert_eq!(prerequisites(b"C:\\a.o: C:\\a.c \\\r\n b.h\r\n"), [Path::new("C:\\a.c"), Path::new("b.h")]);
    }
}
