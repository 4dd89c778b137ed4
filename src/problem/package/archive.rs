//! Unpacks a zip into the cache. It makes only folders and plain files, so nothing can lead a write elsewhere.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, BufReader, Cursor, Read, Seek};
use std::path::{Path, PathBuf};

use zip::ZipArchive;

use super::{cached_folder, inside};
use crate::error::fail;
use crate::exec::os::file_identity;

use crate::text::{byte_size, count, excerpt};
use crate::{Error, Result, files};

const MAX_BYTES: u64 = 2 << 30;
const MAX_FILES: usize = 100_000;
/// For a path in the archive, and for that of a link's target.
const MAX_NAME_BYTES: usize = 1024;
/// How many links may lead to one another.
const MAX_LINK_DEPTH: usize = 8;

pub(super) fn is_zip(path: &Path) -> bool {
    let mut start = [0; 4];
    path.is_file()
        && File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
        && matches!(&start, b"PK\x03\x04" | b"PK\x05\x06")
}

/// Gives the folder that holds the archive's files.
pub(super) fn unpack(path: &Path) -> Result<PathBuf> {
    let unreadable = |cause| Error::io("read", path, cause);
    let key = format!("zip {:?} {}", path.canonicalize().ok(), file_identity(path).map_err(unreadable)?);
    cached_folder(&key, |folder| {
        let file = BufReader::new(File::open(path).map_err(unreadable)?);
        extract(file, folder).map_err(|error| error.within(path.display()))
    })
}

struct Member {
    index: usize,
    path: PathBuf,
    size: u64,
    /// For a symbolic link, the path in the archive that it stands for.
    target: Option<PathBuf>,
}

fn damaged(cause: impl std::fmt::Display) -> Error {
    Error::new(format!("cannot read the archive: {cause}"))
}

fn too_large() -> Error {
    let (size, files) = (byte_size(MAX_BYTES), count(MAX_FILES as u64, "file"));
    Error::new(format!("the archive is past the limit of {size} and {files}; unpack it yourself, and name the folder"))
}

/// Its files, all checked before any is written.
fn members(archive: &mut ZipArchive<impl Read + Seek>) -> Result<Vec<Member>> {
    let mut members = Vec::new();
    let mut total = 0_u64;
    for index in 0..archive.len() {
        let mut file = archive.by_index(index).map_err(damaged)?;
        let name = file.name().map_err(damaged)?.into_owned();
        let (path, size) = (inside(&name)?, file.size());
        total = total.saturating_add(size);
        if total > MAX_BYTES || index >= MAX_FILES {
            return Err(too_large());
        }
        if name.len() > MAX_NAME_BYTES {
            fail!("the name \"{}\" is past the limit of {MAX_NAME_BYTES} bytes", excerpt(&name));
        }
        let mut target = None;
        if file.is_symlink() {
            let mut text = String::new();
            (&mut file).take(MAX_NAME_BYTES as u64).read_to_string(&mut text).map_err(damaged)?;
            let outside = || Error::new(format!("the link \"{}\" leads out of the package", excerpt(&name)));
            target = Some(follow(&path, &text).ok_or_else(outside)?);
        }
        if !file.is_dir() && path.file_name().is_some() {
            members.push(Member { index, path, size, target });
        }
    }
    Ok(members)
}

fn follow(link: &Path, text: &str) -> Option<PathBuf> {
    if text.starts_with('/') {
        return None;
    }
    let mut path = link.parent()?.to_owned();
    for part in text.split('/') {
        match part {
            ".." => path.pop().then_some(())?,
            _ => path.extend(&inside(part).ok()?),
        }
    }
    Some(path)
}

fn extract(source: impl Read + Seek, folder: &Path) -> Result<()> {
    let mut archive = ZipArchive::new(source).map_err(damaged)?;
    let (mut links, plain): (Vec<_>, Vec<_>) =
        members(&mut archive)?.into_iter().partition(|file| file.target.is_some());
    let create = |name: &Path| files::create_folder(files::parent(&folder.join(name))).map(|()| folder.join(name));
    for Member { index, path, size, .. } in &plain {
        crate::interrupt::check()?;
        // The stated size was counted against the limit, and may be a lie.
        let mut content = archive.by_index(*index).map_err(damaged)?.take(size + 1);
        let copied = File::create(create(path)?).and_then(|mut file| io::copy(&mut content, &mut file));
        if copied.map_err(|cause| Error::io("unpack", path, cause))? != *size {
            fail!("{} is not of the size that the archive states", path.display());
        }
    }
    // A link becomes a second name for its file, or for each file of its folder.
    let mut made: BTreeSet<PathBuf> = plain.into_iter().map(|member| member.path).collect();
    for _ in 0..MAX_LINK_DEPTH {
        let waiting: BTreeSet<PathBuf> = links.iter().map(|link| link.path.clone()).collect();
        for link in std::mem::take(&mut links) {
            let target = link.target.clone().unwrap_or_default();
            let is_below = |path: &&PathBuf| path.starts_with(&target);
            let is_ready = waiting.range(target.clone()..).next().filter(is_below).is_none();
            let sources: Vec<PathBuf> =
                made.range(target.clone()..).take_while(|path| is_ready && is_below(path)).cloned().collect();
            for source in &sources {
                let name: PathBuf = link.path.iter().chain(source.iter().skip(target.iter().count())).collect();
                fs::hard_link(folder.join(source), create(&name)?)
                    .map_err(|cause| Error::io("unpack", &name, cause))?;
                made.insert(name);
                if made.len() > MAX_FILES {
                    return Err(too_large());
                }
            }
            links.extend(sources.is_empty().then_some(link));
        }
    }
    match links.iter().find(|link| link.path.extension().is_some_and(|end| end == "in" || end == "ans")) {
        Some(link) => fail!("the link {} leads to no file", link.path.display()),
        None => Ok(()),
    }
}

/// For the fuzzer: what unpacking these bytes would write to and read from.
pub(super) fn paths_in(bytes: &[u8]) -> Vec<PathBuf> {
    let members = ZipArchive::new(Cursor::new(bytes)).ok().and_then(|mut archive| members(&mut archive).ok());
    members.into_iter().flatten().flat_map(|member| member.target.into_iter().chain([member.path])).collect()
}
