//! Timing commands, and printing a ratio beside its target.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

pub enum Target {
    AtLeast(f64),
    AtMost(f64),
}

/// Prints one result. `figures` are the measurements behind the ratio.
pub fn report(what: &str, ratio: f64, target: Target, figures: &str) {
    let (is_met, bound) = match target {
        Target::AtLeast(bound) => (ratio >= bound, format!(">= {bound}")),
        Target::AtMost(bound) => (ratio <= bound, format!("<= {bound}")),
    };
    println!("  {what:<58} {ratio:>8.2}  {bound:<8} {:<6}  {figures}", if is_met { "met" } else { "MISSED" });
}

/// A path in the repository.
pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// A scratch folder on the same disk as the build.
pub fn scratch() -> tempfile::TempDir {
    tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).expect("a scratch folder")
}

/// `program` in `folder`, with its arguments split as a shell would and its output dropped.
pub fn command(program: &str, folder: &Path, arguments: &str) -> Command {
    let mut command = Command::new(program);
    command.args(shlex::split(arguments).expect("balanced quotes")).current_dir(folder);
    command.stdin(Stdio::null()).stdout(Stdio::null());
    command
}

pub fn puzzlefuzz(folder: &Path, arguments: &str) -> Command {
    command(env!("CARGO_BIN_EXE_puzzlefuzz"), folder, arguments)
}

pub struct Cost {
    pub seconds: f64,
    /// With that of all the processes that it waited for.
    pub cpu_seconds: f64,
    pub peak_kib: f64,
}

/// Runs a command, which must succeed.
#[expect(clippy::zombie_processes, reason = "wait4 reaps it, and also gives its peak memory")]
pub fn measure(command: &mut Command) -> Cost {
    let started = Instant::now();
    let child = command.spawn().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    // SAFETY: an all-zero rusage is valid, and wait4 writes only to the two places given.
    let (status, usage) = unsafe {
        let (mut status, mut usage) = (-1, std::mem::zeroed::<libc::rusage>());
        libc::wait4(child.id() as libc::pid_t, &mut status, 0, &mut usage);
        (status, usage)
    };
    assert_eq!(status, 0, "{command:?} failed");
    let cpu_seconds =
        [usage.ru_utime, usage.ru_stime].iter().map(|time| time.tv_sec as f64 + time.tv_usec as f64 / 1e6).sum();
    Cost { seconds: started.elapsed().as_secs_f64(), cpu_seconds, peak_kib: usage.ru_maxrss as f64 }
}

/// The median of each figure over `rounds`. A round takes all its figures in turn, so that a slow
/// spell of the machine touches them alike.
pub fn medians<const N: usize>(rounds: usize, mut round: impl FnMut() -> [f64; N]) -> [f64; N] {
    let results: Vec<[f64; N]> = (0..rounds).map(|_| round()).collect();
    std::array::from_fn(|figure| {
        let mut values: Vec<f64> = results.iter().map(|result| result[figure]).collect();
        values.sort_by(f64::total_cmp);
        values[rounds / 2]
    })
}
