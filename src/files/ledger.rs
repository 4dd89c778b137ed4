//! Remembers which command wrote which file, so that `--force` can tell its own output from a user's work.
//!
//! The ledger lies in the cache folder, which keeps users' folders free of our bookkeeping. It is only appended to,
//! so processes can share it, and it holds only hashes. If it is lost, `--force` refuses more; it never replaces more.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use rustc_hash::{FxHashMap, FxHashSet};
use sha2::{Digest, Sha256};

use super::names::parent;

/// A longer file is known by its length and time of change, as hashing it would slow the command that wrote it.
const HASHED_BYTES: u64 = 4 << 20;
/// A user may well type a shorter file, such as an answer, that equals one of ours by chance.
const DISTINCTIVE_BYTES: u64 = 256;
/// About 700,000 files. A ledger of this size is set aside, and the one before it is dropped.
const LEDGER_BYTES: u64 = 16 << 20;

/// 64 bits of SHA-256.
type Hash = [u8; 8];
/// The hashes of a file's place, of its content, and of what a moved or copied file still has.
type Record = [Hash; 3];
const RECORD_BYTES: usize = size_of::<Record>();
/// The content of a place that was forgotten.
const NOTHING: Hash = [0; 8];

/// What the ledger says of an existing file.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Ownership {
    /// The command wrote it, and it has not changed.
    Ours,
    /// The command wrote something else at this path.
    Edited,
    Unknown,
}

/// Where we keep what is not the user's: `PUZZLEFUZZ_CACHE`, or else in the system's cache folder.
pub(crate) fn cache_folder() -> Option<PathBuf> {
    let chosen = std::env::var_os("PUZZLEFUZZ_CACHE").filter(|path| !path.is_empty()).map(PathBuf::from);
    chosen.or_else(|| Some(dirs::cache_dir()?.join("puzzlefuzz")))
}

/// The older ledger of a command, and the current one.
fn ledger_paths(command: &str) -> Option<[PathBuf; 2]> {
    let current = cache_folder()?.join("puzzlefuzz-written").join(command);
    Some([current.with_extension("old"), current])
}

fn hash(parts: &[&[u8]]) -> Hash {
    let digest = parts.iter().fold(Sha256::new(), |hasher, part| hasher.chain_update(part)).finalize();
    std::array::from_fn(|index| digest[index])
}

fn place(path: &Path) -> io::Result<Hash> {
    let full = parent(path).canonicalize()?.join(path.file_name().unwrap_or_default());
    Ok(hash(&[full.as_os_str().as_encoded_bytes()]))
}

fn record_of(path: &Path) -> io::Result<Record> {
    let metadata = path.metadata()?;
    if !metadata.is_file() {
        return Err(io::ErrorKind::InvalidInput.into());
    }
    let length = metadata.len();
    let changed = metadata.modified()?.duration_since(UNIX_EPOCH).unwrap_or_default().as_nanos().to_le_bytes();
    let content =
        if length > HASHED_BYTES { hash(&[&length.to_le_bytes(), &changed]) } else { hash(&[&fs::read(path)?]) };
    let name = path.file_name().unwrap_or_default().as_encoded_bytes();
    // Moving a file keeps its time, and typing the same text again does not.
    let time: &[u8] = if length < DISTINCTIVE_BYTES { &changed } else { &[] };
    Ok([place(path)?, content, hash(&[&content, name, time])])
}

/// Notes these files, as they are now, in the ledger of each of the `commands`.
pub(super) fn remember(command: &str, paths: impl Iterator<Item = impl AsRef<Path>>) {
    let records: Vec<Record> = paths.filter_map(|path| record_of(path.as_ref()).ok()).collect();
    // The files are written, so a ledger that cannot be kept is no reason to fail.
    let _ = append(command, &records);
}

/// Notes that these files are about to change, in steps that the ledger does not follow.
pub(super) fn forget(command: &str, paths: impl Iterator<Item = impl AsRef<Path>>) {
    let records: Vec<Record> = paths.filter_map(|path| Some([place(path.as_ref()).ok()?, NOTHING, NOTHING])).collect();
    let _ = append(command, &records);
}

fn append(command: &str, records: &[Record]) -> io::Result<()> {
    let [older, current] = ledger_paths(command).ok_or(io::ErrorKind::NotFound)?;
    fs::create_dir_all(parent(&current))?;
    if current.metadata().is_ok_and(|file| file.len() > LEDGER_BYTES) {
        fs::rename(&current, older)?;
    }
    let mut file = File::options().append(true).create(true).open(current)?;
    // A full disk may have left half a record, which must not shift the next ones.
    let length = file.metadata()?.len() as usize;
    let mut bytes = vec![0; length.next_multiple_of(RECORD_BYTES) - length];
    bytes.extend_from_slice(records.as_flattened().as_flattened());
    file.write_all(&bytes)
}

/// All that is remembered of one command.
#[derive(Debug, Clone, Default)]
pub(super) struct Ledger {
    content_by_place: FxHashMap<Hash, Hash>,
    portable: FxHashSet<Hash>,
}

impl Ledger {
    pub fn read(command: &str) -> Self {
        let mut ledger = Self::default();
        for bytes in ledger_paths(command).into_iter().flatten().filter_map(|path| fs::read(path).ok()) {
            let hashes: &[Hash] = bytes.as_chunks().0;
            for &[place, content, portable] in hashes.as_chunks().0 {
                ledger.content_by_place.insert(place, content);
                ledger.portable.insert(portable);
            }
        }
        ledger
    }

    pub fn ownership(&self, path: &Path) -> Ownership {
        let Ok([place, content, portable]) = record_of(path) else { return Ownership::Unknown };
        match self.content_by_place.get(&place) {
            Some(&written) if written == content => Ownership::Ours,
            _ if self.portable.contains(&portable) => Ownership::Ours,
            None | Some(&NOTHING) => Ownership::Unknown,
            Some(_) => Ownership::Edited,
        }
    }
}
