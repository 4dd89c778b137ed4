//! What Python and JavaScript share: a decoded copy of the source and its modules, checked for syntax.
//!
//! The copy is linked into the scratch folder and run from there, so that `input.txt` is also
//! "beside the source", where some programs look for it.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::cache::Cache;
use super::digest::Digest;
use super::tool::{Tool, compile};
use super::{Compiled, SOURCE_LIMIT, Source, named_code, write};
use crate::exec::os::path_bytes;
use crate::exec::{Launch, Policy, Program};
use crate::{Error, Result, text};

/// Not the user's name for it, which could be `queue.py` and hide a standard module.
const MAIN: &str = "puzzlefuzz-main";

/// A folder, and a file's path below it.
pub(super) type Module = (PathBuf, PathBuf);

pub(super) struct Bundle {
    /// The name of the source's copy.
    pub main: String,
    /// By their paths beside it.
    pub files: BTreeMap<PathBuf, Vec<u8>>,
    /// What the source imports and the sandbox does not allow it.
    withheld: Vec<PathBuf>,
}

impl Bundle {
    /// The source, and every file that it imports, directly or not. `imports` gives the files that
    /// a text could mean, the likeliest last, when that text is in the given subfolder.
    pub fn gather(
        source: &Source,
        extension: &str,
        policy: &Policy,
        imports: impl Fn(&str, &Path) -> Result<Vec<Module>>,
    ) -> Result<Self> {
        let main = format!("{MAIN}.{extension}");
        let mut files = BTreeMap::from([(main.clone().into(), source.bytes.clone())]);
        let mut wanted = imports(&source.text, Path::new(""))?;
        let mut withheld = Vec::new();
        while let Some((folder, path)) = wanted.pop() {
            let is_itself = folder == source.folder && source.path.file_name() == Some(path.as_os_str());
            if !is_itself && !files.contains_key(&path) && folder.join(&path).is_file() {
                if !named_code::is_allowed(&folder.join(&path), policy) {
                    withheld.push(folder.join(&path));
                    continue;
                }
                let bytes = text::read_bytes(&folder.join(&path), SOURCE_LIMIT).map_err(Error::new)?;
                wanted.extend(imports(&text::decode(&bytes), path.parent().unwrap_or(&path))?);
                files.insert(path, bytes);
            }
        }
        Ok(Self { main, files, withheld })
    }

    pub fn decoded(&self, decode: impl Fn(&[u8]) -> Vec<u8>) -> Self {
        let files = self.files.iter().map(|(path, bytes)| (path.clone(), decode(bytes))).collect();
        Self { main: self.main.clone(), files, withheld: self.withheld.clone() }
    }

    pub fn add_to(&self, digest: &mut Digest) {
        for (path, contents) in &self.files {
            digest.add(path_bytes(path)).add(contents);
        }
    }

    /// Puts the files in the cache, unless `check` refuses the main one. Gives their folder.
    pub fn store(
        &self,
        source: &Source,
        tool: &Tool,
        check: Option<impl FnOnce(&Path) -> Launch>,
    ) -> Result<Compiled<PathBuf>> {
        let mut key = tool.key(None)?;
        self.add_to(key.add([u8::from(check.is_some())]));
        Cache::open()?.entry(&key, |folder| {
            for (path, contents) in &self.files {
                write(&folder.join(path), contents)?;
            }
            let Some(check) = check else { return Ok(Ok(())) };
            let copy = folder.join(&self.main);
            let checked = compile(check(folder).with([&copy]).writing(folder))?;
            Ok(checked.map_err(|words| words.replace(&*copy.to_string_lossy(), &source.path.to_string_lossy())))
        })
    }

    /// The program that `cold` starts, with links to all that was stored in `folder`.
    pub fn program(&self, source: &Source, folder: &Path, mut cold: Launch) -> Program {
        cold.policy.withheld_files.clone_from(&self.withheld);
        let tops = self.files.keys().filter_map(|path| path.iter().next());
        let mut links: Vec<(OsString, _)> = tops.map(|top| (top.into(), folder.join(top))).collect();
        links.dedup();
        Program {
            cold,
            links,
            alias: Some((self.main.clone(), source.path.display().to_string())),
            ..Program::default()
        }
    }
}
