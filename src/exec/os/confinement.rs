//! The paths that a confined process may use, as the harness sends them to a keeper.
#![cfg_attr(
    not(all(target_os = "linux", target_arch = "x86_64")),
    allow(dead_code, reason = "only the sandbox reads them")
)]

use std::path::Path;

/// What may be done with a file, or with all that is in a folder.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(in crate::exec) enum Access {
    /// Only the names in it may be read.
    List,
    /// Also run.
    Read,
    Write,
    /// As `Write`, for a compiler's own cache, whose size is not limited.
    Keep,
}

pub(in crate::exec) struct Confinement<'a> {
    /// Absolute paths without links. The first is the scratch folder.
    pub grants: Vec<(Access, &'a Path)>,
    /// The most that it may hold in the folders that it writes.
    pub write_bytes: u64,
}

#[cfg(unix)]
impl<'a> Confinement<'a> {
    const ACCESSES: [(Access, u8); 4] =
        [(Access::List, b'l'), (Access::Read, b'r'), (Access::Write, b'w'), (Access::Keep, b'k')];

    /// The size, and then for each grant a letter, its path and a zero.
    pub(super) fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = self.write_bytes.to_ne_bytes().to_vec();
        for (access, path) in &self.grants {
            bytes.push(Self::ACCESSES[*access as usize].1);
            bytes.extend_from_slice(super::path_bytes(path));
            bytes.push(0);
        }
        bytes
    }

    pub(super) fn from_bytes(bytes: &'a [u8]) -> Option<Self> {
        use std::os::unix::ffi::OsStrExt;

        let (size, mut rest) = bytes.split_first_chunk()?;
        let mut grants = Vec::new();
        while let Some(end) = memchr::memchr(0, rest) {
            let (letter, path) = rest[..end].split_first()?;
            let (access, _) = Self::ACCESSES.iter().find(|(_, own)| own == letter)?;
            grants.push((*access, Path::new(std::ffi::OsStr::from_bytes(path))));
            rest = &rest[end + 1..];
        }
        Some(Self { grants, write_bytes: u64::from_ne_bytes(*size) })
    }
}
