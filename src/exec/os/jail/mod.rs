//! Enforces a [`Confinement`](super::Confinement) on Linux, with no privilege and no namespace.
//!
//! A keeper enters a [`Jail`] once: it gives up its capabilities and installs the seccomp filters, which are slow to
//! install and which its children inherit. Each child then takes its own Landlock ruleset just before `execve`.
//! The keeper is in no Landlock domain, so it can watch and kill a program, and no program can reach it.

mod broker;
mod filters;
mod rulesets;
mod watch;

use std::io;
use std::sync::{Arc, LazyLock, Mutex};
use std::time::Duration;

use rustix::process::{self, Pid, Resource, Rlimit};

use self::broker::Rules;
use self::rulesets::Rulesets;
use super::{Access, Confinement, is_portable};
use crate::exec::Ending;
use crate::threads::lock;

/// The newest version of Landlock that adds something which we use.
const NEWEST_LEVEL: u8 = 9;
/// How often a program's threads and files are counted. A fork bomb starts some hundreds of processes in this time.
const WATCH_INTERVAL: Duration = Duration::from_millis(40);
/// The same for warm servers, dozens of which may be idle.
const SERVER_WATCH_INTERVAL: Duration = Duration::from_millis(250);

/// The version of Landlock to use, or why there is no sandbox. `PUZZLEFUZZ_LANDLOCK` asks for an older one.
pub(in crate::exec) fn level() -> Result<u8, &'static str> {
    static LEVEL: LazyLock<Result<u8, &str>> = LazyLock::new(|| {
        let asked = std::env::var("PUZZLEFUZZ_LANDLOCK").ok().and_then(|level| level.parse().ok());
        let level = rulesets::kernel_level().min(asked.unwrap_or(NEWEST_LEVEL)).min(NEWEST_LEVEL);
        if is_portable() {
            Err("the portable back end has none")
        } else if level == 0 {
            Err("this kernel has no Landlock, which came with Linux 5.13")
        } else if !watch::is_supported() {
            Err("this kernel does not list a process's children in /proc")
        } else if !filters::can_listen() {
            Err("seccomp's notifications are missing or already taken, as under some containers")
        } else {
            Ok(level)
        }
    });
    *LEVEL
}

pub(super) struct Jail {
    rulesets: Rulesets,
    /// What the broker allows the running program.
    rules: Arc<Mutex<Rules>>,
    /// Lets our own `setpgid` pass without the broker, which would cost every start two switches of task.
    password: u64,
    /// The folders whose contents count against `write_bytes`.
    measured: Vec<std::path::PathBuf>,
    write_bytes: u64,
    is_server: bool,
}

impl Jail {
    /// Confines the calling thread, which must be the only one, and all that it starts.
    pub fn enter() -> io::Result<Self> {
        let level = level().map_err(io::Error::other)?;
        drop_capabilities()?;
        let password = std::hash::BuildHasher::hash_one(&std::hash::RandomState::new(), 0);
        let rules = Arc::<Mutex<Rules>>::default();
        // The broker's thread starts first, so that the filters do not bind it.
        let (send_listener, listener) = std::sync::mpsc::channel();
        let brokers_rules = rules.clone();
        std::thread::Builder::new().spawn(move || listener.recv().map(|it| broker::serve(&it, &brokers_rules)))?;
        send_listener.send(filters::install(level, password)?).map_err(io::Error::other)?;
        Ok(Self {
            rulesets: Rulesets::new(level),
            rules,
            password,
            measured: Vec::new(),
            write_bytes: 0,
            is_server: false,
        })
    }

    /// Call this before forking. `encoded` is from [`Confinement::to_bytes`].
    pub fn prepare(&mut self, encoded: &[u8], is_server: bool) -> io::Result<()> {
        let confinement = Confinement::from_bytes(encoded).ok_or(io::ErrorKind::InvalidData)?;
        self.rulesets.select(&confinement.grants, is_server)?;
        let folders = |wanted: &[Access]| {
            let grants = confinement.grants.iter().filter(|(access, _)| wanted.contains(access));
            grants.map(|(_, folder)| folder.to_path_buf()).collect()
        };
        *lock(&self.rules) = Rules { writable: folders(&[Access::Write, Access::Keep]), ..Rules::default() };
        self.measured = folders(&[Access::Write]);
        self.write_bytes = confinement.write_bytes;
        self.is_server = is_server;
        Ok(())
    }

    /// Applies the prepared confinement to the calling process, a new child, and gives it a process group.
    pub fn confine_child(&self) -> io::Result<()> {
        // SAFETY: it takes no pointer.
        unsafe { libc::syscall(libc::SYS_setpgid, 0, 0, self.password) };
        let file_bytes = Some(self.write_bytes.min(process::getrlimit(Resource::Fsize).current.unwrap_or(u64::MAX)));
        process::setrlimit(Resource::Fsize, Rlimit { current: file_bytes, maximum: file_bytes })?;
        self.rulesets.restrict_self()
    }

    pub fn started(&self, program: Pid) {
        if self.is_server {
            lock(&self.rules).server = Some(program);
        }
    }

    pub fn watch_interval(&self) -> Duration {
        if self.is_server { SERVER_WATCH_INTERVAL } else { WATCH_INTERVAL }
    }

    /// The limit that the program has passed, if any.
    pub fn passed_limit(&self) -> Option<Ending> {
        let Some(processes) = watch::processes_within_limit() else { return Some(Ending::OverProcesses) };
        watch::exceeds(&self.measured, &processes, self.write_bytes).then_some(Ending::OverFiles)
    }

    /// A whole group dies at once, however fast it forks, and from now on the broker lets no process start a new one.
    pub fn kill_all(&self) {
        lock(&self.rules).is_ending = true;
        watch::kill_descendants();
    }
}

/// Root keeps only its right to the files of other users, among those that Landlock allows. The filters forbid new
/// privileges, so no `execve` brings the rest back.
fn drop_capabilities() -> io::Result<()> {
    const VERSION_3: u32 = 0x2008_0522;
    const DAC_OVERRIDE: u32 = 1 << 1;
    let mut header = [VERSION_3, 0];
    // The effective, permitted and inheritable sets, in two halves.
    let mut sets = [[0_u32; 3]; 2];
    // SAFETY: both are laid out as the kernel's structures of that version.
    let has_failed = unsafe {
        let is_read = libc::syscall(libc::SYS_capget, &raw mut header, &raw mut sets) == 0;
        let kept = sets[0][1] & DAC_OVERRIDE;
        let sets = [[kept, kept, 0], [0; 3]];
        !is_read || libc::syscall(libc::SYS_capset, &raw mut header, &raw const sets) != 0
    };
    if has_failed { Err(io::Error::last_os_error()) } else { Ok(()) }
}
