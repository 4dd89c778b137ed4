//! Stands in for the warm servers of Linux. Every program starts cold.

use std::ffi::OsString;
use std::io;

use super::{Command, Monitor, Supervisor};
use crate::exec::{Bounds, Isolation, Job, WarmRun};

pub(in crate::exec) enum Server {}

impl Server {
    pub fn is_supported() -> bool {
        false
    }

    pub fn suits(_: &[OsString]) -> bool {
        false
    }

    pub fn start(_: &mut Supervisor, _: Command, _: Isolation, _: Job, _: Bounds) -> io::Result<Option<Self>> {
        Ok(None)
    }

    pub fn can_take(&self, _: Job) -> bool {
        match *self {}
    }

    pub fn run(&mut self, _: &mut Supervisor, _: Job, _: &mut Monitor) -> io::Result<WarmRun> {
        match *self {}
    }
}
