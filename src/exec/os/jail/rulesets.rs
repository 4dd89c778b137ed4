//! Landlock, which decides what files a program may open, and keeps it from processes outside its own tree.

use std::fs;
use std::io;
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use landlock::{
    ABI, Access as _, AccessFs, BitFlags, PathBeneath, Ruleset, RulesetAttr, RulesetCreatedAttr, Scope, make_bitflags,
};
use rustix::fs::{Mode, OFlags};

use crate::exec::os::{Access, path_bytes};

/// A ruleset takes as long to make as a small program takes to run, so a keeper holds those of its last programs.
const MOST_KEPT: usize = 16;
/// Each start adds a rule for its own folder in `/proc`, which slows the later ones a little.
const MOST_STARTS: u32 = 128;
/// The version from which Landlock decides which sockets in the file system a program may reach.
pub(super) const SOCKETS_LEVEL: u8 = 9;
/// The same for signals.
pub(super) const SIGNALS_LEVEL: u8 = 6;
/// The same for truncating a file.
pub(super) const TRUNCATION_LEVEL: u8 = 3;

/// Zero if there is no Landlock.
pub(super) fn kernel_level() -> u8 {
    const ASK_VERSION: u32 = 1;
    // SAFETY: with this flag it reads no memory.
    let version = unsafe { libc::syscall(libc::SYS_landlock_create_ruleset, 0_usize, 0_usize, ASK_VERSION) };
    version.clamp(0, u8::MAX.into()) as u8
}

pub(super) struct Rulesets {
    abi: ABI,
    /// The last is the one to apply.
    kept: Vec<Kept>,
}

struct Kept {
    grants: Vec<(Access, PathBuf)>,
    /// A rule holds for an inode, so it is lost when an editor replaces one of the user's files.
    files: Vec<(PathBuf, u64)>,
    ruleset: OwnedFd,
    starts: u32,
}

impl Rulesets {
    pub fn new(level: u8) -> Self {
        Self { abi: ABI::from(i32::from(level)), kept: Vec::new() }
    }

    /// A keeper starts either servers or other programs, never both.
    pub fn select(&mut self, grants: &[(Access, &Path)], is_server: bool) -> io::Result<()> {
        let is_same = |kept: &Kept| {
            let mut pairs = kept.grants.iter().zip(grants);
            kept.grants.len() == grants.len()
                && pairs.all(|(own, other)| own.0 == other.0 && path_bytes(&own.1) == path_bytes(other.1))
        };
        let is_fresh = |kept: &Kept| {
            let is_unchanged = |(path, inode): &(PathBuf, u64)| fs::metadata(path).is_ok_and(|it| it.ino() == *inode);
            kept.starts < MOST_STARTS && kept.files.iter().all(is_unchanged)
        };
        let found = self.kept.iter().rposition(is_same).map(|place| self.kept.remove(place));
        let mut kept = match found.filter(is_fresh) {
            Some(kept) => kept,
            None => self.make(grants, is_server)?,
        };
        kept.starts += 1;
        if self.kept.len() == MOST_KEPT {
            self.kept.remove(0);
        }
        self.kept.push(kept);
        Ok(())
    }

    fn make(&self, grants: &[(Access, &Path)], is_server: bool) -> io::Result<Kept> {
        let all = AccessFs::from_all(self.abi);
        let mut ruleset = Ruleset::default().handle_access(all).map_err(io::Error::other)?;
        if !Scope::from_all(self.abi).is_empty() {
            ruleset = ruleset.scope(Scope::from_all(self.abi)).map_err(io::Error::other)?;
        }
        let mut ruleset = ruleset.create().map_err(io::Error::other)?;
        let mut writing = all & !make_bitflags!(AccessFs::{MakeChar | MakeBlock});
        if is_server {
            // A server lives while we write its next case, which a link could lead into any file and a pipe could stall.
            writing &= !make_bitflags!(AccessFs::{MakeSym | MakeFifo});
        }
        let mut files = Vec::new();
        for &(access, path) in grants.iter().chain(&[(Access::Write, Path::new("/dev/null"))]) {
            let place = match rustix::fs::open(path, OFlags::PATH | OFlags::CLOEXEC, Mode::empty()) {
                Ok(place) => fs::File::from(place),
                Err(rustix::io::Errno::NOENT | rustix::io::Errno::ACCESS) => continue,
                Err(cause) => return Err(cause.into()),
            };
            let mut rights: BitFlags<AccessFs> = match access {
                Access::List => AccessFs::ReadDir.into(),
                Access::Read => AccessFs::from_read(self.abi),
                Access::Write | Access::Keep => writing,
            };
            let metadata = place.metadata()?;
            if !metadata.is_dir() {
                rights &= AccessFs::from_file(self.abi);
                if !["/dev", "/etc", "/proc", "/usr"].iter().any(|system| path.starts_with(system)) {
                    files.push((path.to_owned(), metadata.ino()));
                }
            }
            ruleset = ruleset.add_rule(PathBeneath::new(place, rights)).map_err(io::Error::other)?;
        }
        let ruleset = Option::<OwnedFd>::from(ruleset).ok_or(io::ErrorKind::Unsupported)?;
        let grants = grants.iter().map(|&(access, path)| (access, path.to_owned())).collect();
        Ok(Kept { grants, files, ruleset, starts: 0 })
    }

    /// Applies the selected ruleset to a new child, which may also read its own folder in `/proc`.
    ///
    /// This calls the kernel directly: each page of code that a new child touches costs every start a page fault.
    pub fn restrict_self(&self) -> io::Result<()> {
        #[repr(C, packed)]
        struct Rule {
            rights: u64,
            folder: i32,
        }
        const PATH_BENEATH: u32 = 1;
        const READ: u64 = AccessFs::ReadFile as u64 | AccessFs::ReadDir as u64;
        let ruleset = self.kept.last().ok_or(io::ErrorKind::NotFound)?.ruleset.as_raw_fd();
        // SAFETY: the path ends in a zero, and the rule is laid out as the kernel's. `execve` closes the folder.
        let has_failed = unsafe {
            let rule =
                Rule { rights: READ, folder: libc::open(c"/proc/self".as_ptr(), libc::O_PATH | libc::O_CLOEXEC) };
            libc::syscall(libc::SYS_landlock_add_rule, ruleset, PATH_BENEATH, &raw const rule, 0) != 0
                || libc::syscall(libc::SYS_landlock_restrict_self, ruleset, 0) != 0
        };
        if has_failed { Err(io::Error::last_os_error()) } else { Ok(()) }
    }
}
