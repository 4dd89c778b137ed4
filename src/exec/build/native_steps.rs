//! The steps that the builds of C, C++ and Rust share: assembling, and linking with our own objects.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use super::cache::Cache;
use super::digest::Digest;
use super::named_code::is_allowed_in_compilation;
use super::tool::{Tool, compile, current_folder};
use super::words::on_path;
use super::{Compiled, Source, write};
use crate::exec::Launch;
use crate::exec::os::path_bytes;
use crate::exec::sandbox::denial;
use crate::{Error, Result};

pub(super) const FORK_SERVER: &str = include_str!("../servers/fork_server.c");
/// The variables that change what a compiler finds.
pub(super) const SEARCH_PATHS: [&str; 4] = ["CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "LIBRARY_PATH"];
/// Marks a cache entry whose program can start warm.
pub(super) const HAS_SERVER: &str = "has-server";

#[derive(Debug, Clone, Copy)]
pub(in crate::exec) enum Mode {
    Plain,
    /// Dynamically linked, with nothing of ours in it.
    LikeJudge,
    /// With sanitizers that end the program at their first finding.
    Sanitize,
    /// With sanitizers that report and go on.
    Warn,
    Probe(&'static Instrumentation),
}

/// How a probe differs from a plain build. Its flags come after the user's.
#[derive(Debug)]
pub(in crate::exec) struct Instrumentation {
    pub c_flags: &'static [&'static str],
    pub rust_flags: &'static [&'static str],
    /// C source to link in.
    pub runtime: &'static str,
    /// C source with a `__wrap_` function for each of `wrapped`, to link in where the linker can.
    pub wrappers: &'static str,
    pub wrapped: &'static [&'static str],
    pub rewrite: Option<Rewrite>,
}

/// Edits a program's assembly. It may leave files in the build's folder.
type Rewrite = fn(assembly: &str, source: &Source, folder: &Path) -> Result<String>;

pub(super) struct Build<'a> {
    pub source: &'a Source<'a>,
    pub mode: Mode,
    pub compiler: Tool,
    /// The user's, which come after the usual ones so that they win.
    pub flags: Vec<String>,
    /// Where the libraries that the source includes were found.
    pub library_folders: Vec<PathBuf>,
    /// The program's other sources.
    pub units: &'a [PathBuf],
    /// Some systems fix a program's stack when it is linked.
    pub stack_bytes: Option<u64>,
    /// Whether the command builds many programs, so that linking takes much of its time.
    pub is_one_of_many: bool,
    pub cache: Cache,
}

/// One way to link a program.
#[derive(Default, Clone)]
pub(super) struct Link {
    pub words: Vec<OsString>,
    has_server: bool,
}

pub(super) fn executable(folder: &Path) -> PathBuf {
    folder.join("program").with_extension(std::env::consts::EXE_EXTENSION)
}

/// The C compiler's flag that gives a program this much stack, on Windows and macOS.
pub(super) fn stack_flag(bytes: u64) -> String {
    if cfg!(windows) { format!("-Wl,--stack,{bytes}") } else { format!("-Wl,-stack_size,{:#x}", bytes & !0xffff) }
}

impl Build<'_> {
    /// Whether the compiler may read a file that the source names.
    pub fn may_read(&self, path: &Path) -> bool {
        is_allowed_in_compilation(path, &self.compiler.policy)
    }

    /// Compiles the source. Where the compiler is denied a module, or a header that a macro names, it tries again with that.
    pub fn compile_source(&self, mut launch: Launch) -> Result<Compiled<()>> {
        let here = current_folder()?;
        loop {
            let Err(words) = compile(launch.clone())? else { return Ok(Ok(())) };
            let denials = words.lines().filter(|line| denial::shows_denial(line));
            let mut denied: Vec<_> =
                denials.filter_map(|line| denial::denied_path(line, &here, &launch.policy)).collect();
            denied.retain(|path| !launch.policy.can_read(path) && self.may_read(path));
            if denied.is_empty() {
                return Ok(Err(words));
            }
            launch = launch.reading(denied);
        }
    }

    /// A key that changes with the compiler, the user's flags and the search paths.
    pub fn compiler_key(&self) -> Result<Digest> {
        let mut key = self.compiler.key(Some("--version"))?;
        key.add(self.flags.join("\0"));
        for name in SEARCH_PATHS {
            key.add(path_bytes(&std::env::var_os(name).unwrap_or_default()));
        }
        Ok(key)
    }

    /// The ways to link, best first. `c_compiler` makes our objects.
    pub fn links(&self, c_compiler: &Tool) -> Result<Vec<Link>> {
        let mut links = vec![Link::default()];
        let mut prefer = |words: Vec<OsString>, has_server| {
            let best = links[0].clone();
            links.insert(0, Link { words: [words, best.words].concat(), has_server: has_server || best.has_server });
        };
        if let Mode::Probe(probe) = self.mode {
            let Some(runtime) = self.object(c_compiler, "runtime", probe.runtime)? else { return Ok(Vec::new()) };
            prefer(vec![runtime], false);
        }
        if self.is_one_of_many && matches!(self.mode, Mode::LikeJudge) && on_path("ld.gold").is_some() {
            // The usual linker takes as long as compiling a small program does, and this one a third less.
            prefer(vec!["-fuse-ld=gold".into()], false);
        }
        if cfg!(target_os = "linux") && !matches!(self.mode, Mode::LikeJudge) {
            self.object(c_compiler, "server", FORK_SERVER)?.into_iter().for_each(|server| prefer(vec![server], true));
        }
        if let Mode::Probe(probe) = self.mode {
            let wraps: String = probe.wrapped.iter().map(|name| format!(",--wrap={name}")).collect();
            if let Some(wrappers) = self.object(c_compiler, "wrappers", probe.wrappers)? {
                prefer(vec![wrappers, format!("-Wl{wraps}").into()], false);
            }
            // A probe cannot do without its runtime.
            links.pop();
        }
        Ok(links)
    }

    /// Links in the first way that works. Gives the last way's refusal.
    pub fn link(&self, links: &[Link], folder: &Path, command: impl Fn(&Link) -> Launch) -> Result<Compiled<()>> {
        let mut refusal = String::new();
        for link in links {
            match compile(command(link).reading(&link.words).writing(folder))? {
                Ok(()) => return link.mark(folder).map(Ok),
                Err(words) => refusal = words,
            }
        }
        Ok(Err(refusal))
    }

    /// The object file for C source of ours, if this compiler can make it.
    fn object(&self, compiler: &Tool, name: &str, source: &str) -> Result<Option<OsString>> {
        let object = format!("{name}.o");
        let entry = self.cache.entry(compiler.key(Some("--version"))?.add(source), |folder| {
            let file = folder.join(format!("{name}.c"));
            write(&file, source)?;
            let launch = compiler.launch().with(["-O2", "-w", "-fPIE", "-fno-builtin", "-c", "-x", "c"]).with([file]);
            compile(launch.with(["-o"]).with([folder.join(&object)]).writing(folder))
        })?;
        Ok(entry.ok().map(|folder| folder.join(object).into()))
    }

    /// Lets a probe edit `program.s`, and assembles it into `program.o`.
    pub fn assemble(&self, c_compiler: &Tool, folder: &Path) -> Result<Compiled<()>> {
        let Mode::Probe(Instrumentation { rewrite: Some(rewrite), .. }) = self.mode else { return Ok(Ok(())) };
        let file = folder.join("program.s");
        let assembly = fs::read(&file).map_err(|cause| Error::io("read", &file, cause))?;
        write(&file, rewrite(&String::from_utf8_lossy(&assembly), self.source, folder)?)?;
        let assembled = compile(
            c_compiler
                .launch()
                .writing(folder)
                .with(["-c"])
                .with([&file])
                .with(["-o"])
                .with([folder.join("program.o")]),
        );
        let _ = fs::remove_file(file);
        assembled
    }

    /// Whether the compiler must write `program.s`, and not `program.o`.
    pub fn needs_assembly(&self) -> bool {
        matches!(self.mode, Mode::Probe(Instrumentation { rewrite: Some(_), .. }))
    }
}

impl Link {
    pub fn with(&self, word: &str) -> Self {
        Self { words: [&self.words[..], &[word.into()]].concat(), ..*self }
    }

    /// Notes in the build's folder how it was linked.
    pub fn mark(&self, folder: &Path) -> Result<()> {
        if self.has_server { write(&folder.join(HAS_SERVER), "") } else { Ok(()) }
    }
}
