//! What `run` and `eval` share: carrying a batch out, and going back to where one began.

use std::path::{Path, PathBuf};
use std::time::Duration;

use super::console::Progress;
use super::{Status, report};
use crate::batch::run::{Ended, Ready};
use crate::error::{Kind, fail};
use crate::report::saved::Manifest;
use crate::text::shell_word;
use crate::{Error, Result, interrupt};

/// Enters the folder in which a saved run began. Gives its manifest, and the path of its report from there.
pub(super) fn go_back_to(folder: &Path) -> Result<(Manifest, PathBuf)> {
    let manifest = Manifest::load(folder)?;
    let is_elsewhere = |home: &&PathBuf| home.is_dir() && std::env::current_dir().ok().as_ref() != Some(home);
    let Some(home) = manifest.working_directory.as_ref().filter(is_elsewhere) else {
        return Ok((manifest, folder.to_owned()));
    };
    let absolute = std::path::absolute(folder).map_err(|cause| Error::io("find", folder, cause))?;
    std::env::set_current_dir(home).map_err(|cause| Error::io("enter", home, cause))?;
    Ok((manifest, absolute))
}

pub(super) fn execute(ready: Ready<'_>, streams_rows: bool) -> Result<Status> {
    interrupt::watch()?;
    if streams_rows {
        exit_soon_after_an_interrupt();
    }
    let mut progress = Progress::new(true, streams_rows);
    let Ended { run, folder, error } = ready.execute(crate::builtin::picture, &mut |event| progress.observe(event));
    drop(progress);
    let Some(error) = error else { return report::conclude(&run, folder.as_deref()) };
    if error.kind() == Kind::ClosedPipe {
        return Ok(report::status(&run));
    }
    // The first error is the one to report.
    let _ = report::conclude(&run, folder.as_deref());
    let Some(folder) = folder else { return Err(error) };
    let plan = &run.manifest.plan;
    fail!(
        "{error}\nTo complete the run: {} {} --resume {}",
        plan.command(),
        plan.subcommand(),
        shell_word(&crate::text::path_text(&folder))
    )
}

/// A reader that has stalled would block the last rows, and with them the end, for ever.
fn exit_soon_after_an_interrupt() {
    std::thread::spawn(|| {
        while !interrupt::requested() {
            std::thread::sleep(Duration::from_millis(200));
        }
        std::thread::sleep(Duration::from_secs(2));
        std::process::exit(2);
    });
}
