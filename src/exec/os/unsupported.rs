//! Stands in for `linux` elsewhere, so that everything but running programs still builds and works.

use std::io;
use std::path::Path;

use super::{Bounds, Job, Program, Run, WarmRun};

pub(super) fn room_for_slots(wanted: usize) -> usize {
    wanted
}

pub(super) enum Slot {}

impl Slot {
    pub fn new() -> io::Result<Self> {
        Err(io::Error::other("running programs needs Linux; use a container or a virtual machine"))
    }

    pub fn has_server(&self) -> bool {
        match *self {}
    }

    pub fn stop_server(&mut self) {
        match *self {}
    }

    pub fn run_cold(&mut self, _: &Program, _: Job, _: &Bounds, _: Option<&Path>) -> io::Result<Run> {
        match *self {}
    }

    pub fn run_warm(&mut self, _: &Program, _: Job, _: &Bounds) -> io::Result<WarmRun> {
        match *self {}
    }
}
