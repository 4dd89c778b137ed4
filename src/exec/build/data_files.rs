//! Puts the files of a program's folder that are no sources where it can find them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::cache::Cache;
use super::digest::Digest;
use super::{SOURCE_LIMIT, Source, write};
use crate::exec::Program;
use crate::exec::os::path_bytes;
use crate::{Error, Result, text};

/// The files by their paths from the source's folder. One that lies outside that is left out.
pub(super) fn read(source: &Source, files: &[PathBuf]) -> Result<BTreeMap<PathBuf, Vec<u8>>> {
    let folder = source.path.parent().unwrap_or(Path::new(""));
    let inside = files.iter().filter_map(|file| Some((file.strip_prefix(folder).ok()?, file)));
    inside.map(|(name, file)| Ok((name.to_owned(), text::read_bytes(file, SOURCE_LIMIT)?))).collect()
}

/// Links copies of them into the program's scratch folder, so that it can never change the originals.
pub(super) fn link(program: &mut Program, source: &Source, files: &[PathBuf]) -> Result<()> {
    let contents = read(source, files)?;
    if contents.is_empty() {
        return Ok(());
    }
    let mut key = Digest::default();
    for (name, bytes) in &contents {
        key.add(path_bytes(name)).add(bytes);
    }
    let fill = |folder: &Path| contents.iter().try_for_each(|(name, bytes)| write(&folder.join(name), bytes)).map(Ok);
    let folder = Cache::open()?.entry(key.add("data files"), fill)?.map_err(Error::new)?;
    for launch in [&mut program.cold].into_iter().chain(program.warm.as_mut().map(|(launch, _)| launch)) {
        *launch = std::mem::take(launch).reading([&folder]);
    }
    for top in contents.keys().filter_map(|name| name.iter().next()) {
        if program.links.iter().all(|(name, _)| name != top) {
            program.links.push((top.to_owned(), folder.join(top)));
        }
    }
    Ok(())
}
