//! Precompiles `<bits/stdc++.h>`, which is most of the time that a solution takes to compile.
//!
//! That takes longer than one compilation, so no build waits for it. It is made in the background
//! after a build that could have used it.

use std::collections::{BTreeSet, VecDeque};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, LazyLock, Mutex};
use std::thread::{self, JoinHandle};

use super::cache::Cache;
use super::digest::Digest;
use super::inputs::{Inputs, listed_in};
use super::scan::{self, Include};
use super::tool::compile;
use super::{Language, Source, write};
use crate::exec::Launch;
use crate::threads::lock;
use crate::{Error, Result, interrupt};

const HEADER: &str = "bits/stdc++.h";
const PREFIX: &str = "prefix.h";
const COMPILED: &str = "prefix.h.gch";

static QUEUE: LazyLock<Mutex<Queue>> = LazyLock::new(Mutex::default);

#[derive(Default)]
struct Queue {
    /// The first is being made.
    headers: VecDeque<Header>,
    /// The keys of all that this process has asked for.
    asked: BTreeSet<String>,
    worker: Option<JoinHandle<()>>,
    cancelled: Arc<AtomicBool>,
}

/// The header, as one compiler with one set of flags sees it.
#[derive(Clone)]
pub(super) struct Header {
    pub key: Digest,
    pub compiler: Launch,
    pub is_clang: bool,
    /// Whether a user waits for the builds that use it. Probes compile while a search goes on.
    pub is_urgent: bool,
}

/// A header that is ready.
pub(super) struct Precompiled {
    pub flags: [OsString; 2],
    pub folder: PathBuf,
    /// The file that includes the header, which Clang reads again.
    pub source: PathBuf,
    /// The files that it was made from.
    pub inputs: Vec<PathBuf>,
}

/// Whether the header comes before anything that could change its meaning, such as a macro or a pragma.
pub(super) fn applies_to(source: &Source) -> bool {
    starts_with_header(&source.text) && !source.folder.join(HEADER).exists()
}

pub(super) fn starts_with_header(text: &str) -> bool {
    // A backslash joins the next line to a comment.
    let code = scan::without_comments(&text.replace("\\\r\n", "").replace("\\\n", ""), Language::Cpp);
    let includes = code.lines().filter(|line| !line.trim().is_empty()).map_while(Include::in_line);
    let is_standard = |include: &Include| !include.is_quoted && !include.name.contains(['.', '/']);
    includes.into_iter().find(|include| !is_standard(include)).is_some_and(|include| include.name == HEADER)
}

impl Header {
    pub fn find(&self, cache: &Cache) -> Option<Precompiled> {
        let entry = Inputs::find(cache, &self.key)?;
        let (flag, file) = if self.is_clang { ("-include-pch", COMPILED) } else { ("-include", PREFIX) };
        let flags = [flag.into(), entry.folder.join(file).into()];
        Some(Precompiled { flags, folder: entry.folder, source: prefix(cache).ok()?, inputs: entry.inputs.system })
    }

    /// Has it made in the background. One that is not urgent waits until a later command wants it too.
    pub fn request(self, cache: &Cache) {
        let mut queue = lock(&QUEUE);
        if !queue.asked.insert(self.key.hex()) {
            return;
        }
        let mark = self.key.clone().add("wanted").clone();
        if !self.is_urgent && cache.note(&mark).is_none() {
            let _ = cache.write_note(&mark, &[]);
            return;
        }
        queue.headers.push_back(self);
        if queue.headers.len() == 1 {
            let cancelled = Arc::clone(&queue.cancelled);
            queue.worker = thread::Builder::new().spawn(move || interrupt::cancellable(&cancelled, work)).ok();
        }
    }

    fn make(&self) -> Result<()> {
        let cache = Cache::open()?;
        let prefix = prefix(&cache)?;
        let draft = cache.draft()?;
        // GCC wants a copy beside the result.
        write_prefix(draft.path())?;
        let rule = draft.path().join("dependencies");
        let launch =
            self.compiler.clone().writing(draft.path()).with(["-MD", "-MF"]).with([&rule]).with(["-x", "c++-header"]);
        compile(launch.with([&prefix]).with(["-o"]).with([draft.path().join(COMPILED)]))?.map_err(Error::new)?;
        Inputs { local: Vec::new(), system: listed_in(&rule, &prefix) }.keep(&cache, &self.key, draft, false).map(drop)
    }
}

fn write_prefix(folder: &Path) -> Result<()> {
    write(&folder.join(PREFIX), format!("#include <{HEADER}>\n"))
}

/// The file to precompile. Clang remembers where that was, so it must not move.
fn prefix(cache: &Cache) -> Result<PathBuf> {
    let entry = cache.entry(Digest::default().add(PREFIX).add(HEADER), |folder| write_prefix(folder).map(Ok))?;
    Ok(entry.map_err(Error::new)?.join(PREFIX))
}

fn work() {
    let mut next = lock(&QUEUE).headers.front().cloned();
    while let Some(header) = next {
        // Without it, builds are only slower.
        let _ = header.make();
        let mut queue = lock(&QUEUE);
        queue.headers.pop_front();
        next = queue.headers.front().cloned();
    }
}

/// Whether a header that would speed up the next plain build is still being made.
pub(crate) fn is_precompiling() -> bool {
    lock(&QUEUE).headers.iter().any(|header| header.is_urgent)
}

/// Ends the background work, before the process ends. With `wait`, urgent headers are finished first.
pub(crate) fn end_precompiling(wait: bool) {
    while wait && is_precompiling() && !interrupt::requested() {
        thread::sleep(std::time::Duration::from_millis(10));
    }
    let (cancelled, worker) = {
        let mut queue = lock(&QUEUE);
        queue.asked.clear();
        (std::mem::take(&mut queue.cancelled), queue.worker.take())
    };
    cancelled.store(true, Relaxed);
    let _ = worker.map(JoinHandle::join);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_comments_and_standard_headers_may_come_first() {
        let include = "#include<bits/stdc++.h>\nint main() {}";
        for before in ["", "// a\r\n\n/* #define b\n*/ ", "# include <iostream> // c\n"] {
            assert!(starts_with_header(&format!("{before}{include}")), "{before}");
        }
        let changes = ["#define NDEBUG\n", "#pragma GCC target(\"avx2\")\n", "#if 0\n", "#include \"mine\"\n"];
        for before in changes.into_iter().chain(["#include <mine.h>\n", "/**/ int a; /**/\n", "// \\\n", "/* "]) {
            assert!(!starts_with_header(&format!("{before}{include}")), "{before}");
        }
    }
}
