//! Stands in for the sandbox where none has been tested.

#[cfg(unix)]
use std::io;

pub(in crate::exec) fn level() -> Result<u8, &'static str> {
    Err("it needs Linux on x86-64")
}

#[cfg(unix)]
pub(super) enum Jail {}

#[cfg(unix)]
impl Jail {
    pub fn enter() -> io::Result<Self> {
        Err(io::ErrorKind::Unsupported.into())
    }

    pub fn prepare(&mut self, _: &[u8], _: bool) -> io::Result<()> {
        match *self {}
    }

    pub fn confine_child(&self) -> io::Result<()> {
        match *self {}
    }

    pub fn started(&self, _: rustix::process::Pid) {
        match *self {}
    }

    pub fn watch_interval(&self) -> std::time::Duration {
        match *self {}
    }

    pub fn passed_limit(&self) -> Option<crate::exec::Ending> {
        match *self {}
    }

    pub fn kill_all(&self) {
        match *self {}
    }
}
