//! A puzzle's own program: its reference, generator, validator or checker.

use std::ffi::OsString;
use std::path::Path;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use super::confirm::Confirmer;
use super::{INPUT_FILE, ProgramOptions, Start, Verdict, cause};
use crate::error::{Kind, fail};
use crate::exec::{Ending, Job, Language, Runner, build_file};
use crate::{Error, Limits, Result};

const OUTPUT_LIMIT: u64 = 512 << 20;
/// A validator may refuse most cases. Once cold starts have agreed with this many refusals, and
/// never disagreed, warm ones count.
const REFUSALS_TO_CONFIRM: u32 = 3;

pub(crate) struct Helper {
    /// Such as "the reference slow.py".
    name: String,
    program: Confirmer,
    refusals_to_confirm: AtomicU32,
}

/// What a [`Helper`] that ended by itself left behind.
pub(crate) struct Finished {
    pub status: i32,
    pub stdout: Vec<u8>,
    /// Its standard error, without the middle if it is long.
    pub stderr: Vec<u8>,
}

impl Helper {
    /// `role` is "reference", "generator" and so on, for messages. A compile error is an `Err`.
    /// Slower languages get their allowance on top of `limits`.
    pub fn prepare(role: &'static str, path: &Path, limits: Limits) -> Result<Self> {
        let options = ProgramOptions { output_limit: Some(OUTPUT_LIMIT), ..ProgramOptions::default() };
        let bounds = options.bounds(Language::of_file(path), limits);
        let built = build_file(path, &options.toolchain, bounds.memory_bytes);
        let name = format!("the {role} {}", path.display());
        match built.map_err(|error| error.within(format!("the {role}")))?.program {
            Ok(program) => {
                let program = Confirmer::new(Runner::new(name.clone(), program, bounds), false);
                Ok(Self { name, program, refusals_to_confirm: REFUSALS_TO_CONFIRM.into() })
            }
            Err(words) => fail!("{name} does not compile:\n{words}"),
        }
    }

    /// Runs it with `files` written into its scratch folder. A signal or a passed limit is an
    /// `Err` that names the role, of kind `OverLimit` for time and memory.
    pub fn run(&self, arguments: &[OsString], files: &[(&str, &[u8])], stdin: &[u8]) -> Result<Finished> {
        let mut files = files.to_vec();
        if !files.iter().any(|&(name, _)| name == INPUT_FILE) {
            files.push((INPUT_FILE, stdin));
        }
        let mut refusal = None;
        let (run, start) = self.program.run(Job { arguments, files: &files, stdin, ..Job::default() }, |warm| {
            Ok(match warm.ending {
                Ending::Exited(0) => true,
                Ending::Exited(_) => {
                    refusal = Some(warm.ending);
                    // The server's own frames make a warm Python reach its recursion limit sooner.
                    let hit_depth = memchr::memmem::find(&warm.stderr, b"RecursionError").is_some();
                    !hit_depth && self.refusals_to_confirm.load(Relaxed) == 0
                }
                _ => false,
            })
        })?;
        if let (Some(refusal), Start::Cold) = (refusal, start) {
            let update = |left: u32| Some(if refusal == run.ending { left.saturating_sub(1) } else { u32::MAX });
            let _ = self.refusals_to_confirm.fetch_update(Relaxed, Relaxed, update);
        }

        let name = &self.name;
        match (cause::failure(&run, self.program.runner.bounds()), run.ending) {
            (Some((Verdict::Tle | Verdict::Mle, cause)), _) => {
                Err(Error::of_kind(Kind::OverLimit, format!("{name} passed its limit: {cause}")))
            }
            (_, Ending::Exited(status)) => Ok(Finished { status, stdout: run.stdout, stderr: run.stderr }),
            (failure, _) => fail!("{name} failed: {}", failure.map(|(_, cause)| cause).unwrap_or_default()),
        }
    }
}
