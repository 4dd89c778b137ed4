//! `--watch`: does a command's work again whenever a file that it depends on is saved.

use std::collections::BTreeMap;
use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread;
use std::time::{Duration, SystemTime};

use walkdir::WalkDir;

use super::{Status, console};
use crate::corpus::is_saved_by_stress;
use crate::error::Kind;
use crate::exec::Language;
use crate::{Result, files, interrupt};

/// Short enough to feel immediate. An editor that saves in several steps has finished by the next look.
const POLL: Duration = Duration::from_millis(100);
/// Deep enough for `tests/a/1.in`.
const DEPTH: usize = 3;
/// A home folder has far more, which would take longer to list than a look may.
const MOST_FILES: usize = 2000;
/// Beside sources: headers, tests, statements, and what describes a problem.
const EXTENSIONS: &str = "h hpp in out ans txt md markdown html htm tex toml yml yaml xml ctd prob testcases";

type Snapshot = BTreeMap<PathBuf, (Option<SystemTime>, u64)>;

fn snapshot(paths: &[PathBuf]) -> Snapshot {
    let is_watched = |path: &Path| {
        let has_extension =
            path.extension().is_some_and(|extension| EXTENSIONS.split(' ').any(|known| extension == known));
        (has_extension || Language::of_file(path).is_some()) && !is_saved_by_stress(&path.with_extension("in"), false)
    };
    let is_entered = |entry: &walkdir::DirEntry| {
        let name = entry.file_name().to_string_lossy();
        entry.depth() == 0
            || name == ".cph"
            || !(name.starts_with('.') || ["target", "node_modules", "__pycache__"].contains(&&*name))
    };
    let mut watched = paths.to_vec();
    for path in paths {
        let folder = if path.is_dir() { path } else { files::parent(path) };
        let entries =
            WalkDir::new(folder).max_depth(DEPTH).into_iter().filter_entry(is_entered).flatten().take(MOST_FILES);
        watched.extend(entries.map(walkdir::DirEntry::into_path).filter(|path| is_watched(path)));
    }
    let state = |path: PathBuf| {
        let file = path.metadata().ok().filter(std::fs::Metadata::is_file)?;
        Some((path, (file.modified().ok(), file.len())))
    };
    watched.into_iter().filter_map(state).collect()
}

/// Runs `work` now, and after each change to these files or those near them, until Ctrl-C. A change ends a run that
/// is still going. Gives the status of the last run that finished.
pub(super) fn watch(paths: &[PathBuf], mut work: impl FnMut() -> Result<Status>) -> Result<Status> {
    interrupt::watch()?;
    let mut last = Err(crate::Error::interrupted());
    loop {
        let before = snapshot(paths);
        let is_over = AtomicBool::new(false);
        thread::scope(|scope| {
            scope.spawn(|| {
                while !is_over.load(Relaxed) && snapshot(paths) == before {
                    thread::sleep(POLL);
                }
                interrupt::set_outdated(true);
            });
            match work() {
                Err(error) if error.kind() == Kind::Interrupted => {}
                result => {
                    result.iter().for_each(|_| crate::exec::end_precompiling(true));
                    if let Err(error) = &result {
                        console::note(format!("error: {error}"));
                    }
                    last = result;
                    console::note("Watching for a save; Ctrl-C ends this.");
                }
            }
            while !interrupt::requested() {
                thread::sleep(POLL / 4);
            }
            is_over.store(true, Relaxed);
        });
        crate::exec::end_precompiling(false);
        interrupt::set_outdated(false);
        thread::sleep(POLL);
        if interrupt::requested() {
            return last;
        }
        if std::io::stdout().is_terminal() {
            console::emit_styled("\x1b[2J\x1b[H")?;
        } else {
            console::say("")?;
        }
    }
}
