//! Builds C, C++ and Rust, with the fork server linked in where that is possible.

use std::ffi::{OsStr, OsString};
use std::fs;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};

use super::cache::{Cache, Digest};
use super::tool::{self, Tool, compile};
use super::{Compiled, Language, Source, Toolchain, judge_launch, write};
use crate::error::fail;
use crate::exec::{Isolation, Launch, Program};
use crate::{Error, Result};

const FORK_SERVER: &str = include_str!("../servers/fork_server.c");
const SANITIZE: [&str; 5] = [
    "-fsanitize=address,undefined",
    "-fno-sanitize-recover=all",
    "-fno-omit-frame-pointer",
    "-D_GLIBCXX_ASSERTIONS",
    "-g",
];
/// The variables that change what a compiler finds.
const SEARCH_PATHS: [&str; 4] = ["CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "LIBRARY_PATH"];

// The files of a cache entry.
const EXECUTABLE: &str = "program";
const HAS_SERVER: &str = "has-server";
const DEPENDENCIES: &str = "dependencies";

struct Build<'a> {
    source: &'a Source<'a>,
    language: Language,
    compiler: Tool,
    /// The user's, which come last so that they win.
    flags: Vec<String>,
    sanitize: bool,
    cache: Cache,
}

pub(super) fn build(
    source: &Source,
    language: Language,
    toolchain: &Toolchain,
    fingerprint: &mut Digest,
) -> Result<Compiled<Program>> {
    let (option, chosen, usual, flags): (_, _, &[_], _) = match language {
        Language::C => ("--cc", &toolchain.cc, &["gcc", "clang", "cc"], &toolchain.cflags),
        Language::Cpp => ("--cxx", &toolchain.cxx, &["g++", "clang++", "c++"], &toolchain.cxxflags),
        _ => ("--rustc", &toolchain.rustc, &["rustc"], &toolchain.rustflags),
    };
    let mut compiler = Tool::find(language, option, chosen.as_deref(), usual)?;
    // In `ccache g++ -O0`, only the flags may move behind ours.
    let first_flag = compiler.flags.iter().position(|word| word.starts_with('-')).unwrap_or(compiler.flags.len());
    let flags = [compiler.flags.split_off(first_flag), tool::split("flags", flags.as_deref().unwrap_or(""))?].concat();
    let sanitize = toolchain.sanitize && language != Language::Rust;
    let build = Build { source, language, compiler, flags, sanitize, cache: Cache::open()? };
    Ok(build.cached()?.map(|(folder, headers)| {
        fingerprint.add(headers.hex());
        let launch = judge_launch([folder.join(EXECUTABLE)])
            .setting("RUST_BACKTRACE", "0")
            .setting("ASAN_OPTIONS", "detect_leaks=0:print_legend=0:quarantine_size_mb=64");
        let warm = (launch.clone().setting("PUZZLEFUZZ_SERVE", "1"), Isolation::Fork);
        let cold = launch.setting("PUZZLEFUZZ_SERVE", "0");
        Program { cold, warm: folder.join(HAS_SERVER).exists().then_some(warm), ..Program::default() }
    }))
}

impl Build<'_> {
    /// The folder that holds the executable, and a hash of the local headers or modules.
    fn cached(&self) -> Result<Compiled<(PathBuf, Digest)>> {
        let mut key = self.compiler.key(Some("--version"))?;
        key.add(FORK_SERVER).add(self.language.name()).add(&self.source.bytes).add([u8::from(self.sanitize)]);
        key.add(self.flags.join("\0")).add(self.source.folder.as_os_str().as_bytes());
        key.add(self.source.path.as_os_str().as_bytes());
        key.add(std::env::current_dir().unwrap_or_default().as_os_str().as_bytes());
        // A flag may be an object file or a library to link.
        for file in self.flags.iter().map(Path::new).filter(|file| file.is_file()) {
            key.add_file(file).map_err(|cause| Error::io("read", file, cause))?;
        }
        for name in SEARCH_PATHS {
            key.add(std::env::var_os(name).unwrap_or_default().as_bytes());
        }
        // Under `key` is a note of the headers that the last build read. Their contents complete the key.
        let full_key = |headers: &Digest| key.clone().add(headers.hex()).clone();
        if let Some(headers) = self.cache.note(&key).and_then(|list| hash_files(&list).ok())
            && let Some(folder) = self.cache.find(&full_key(&headers))
        {
            return Ok(Ok((folder, headers)));
        }

        let draft = self.cache.draft()?;
        let folder = draft.path();
        let file = self.file_to_compile(folder)?;
        let made = if self.language == Language::Rust { self.rust(&file, folder)? } else { self.c(&file, folder)? };
        if let Err(words) = made {
            return Ok(Err(words.replace(&*file.to_string_lossy(), &self.source.path.to_string_lossy())));
        }
        let rule = fs::read(folder.join(DEPENDENCIES)).unwrap_or_default();
        let mut paths = prerequisites(&rule);
        paths.retain(|path| *path != file && path.is_file() && !is_same_file(path, &file));
        let list = paths.iter().map(|path| path.as_os_str().as_bytes()).collect::<Vec<_>>().join(&0);
        let headers = hash_files(&list)?;
        // A file that was saved during the build would leave new code under the old key.
        let started = fs::metadata(folder).and_then(|folder| folder.created()).ok();
        let is_newer = |path: &PathBuf| {
            let changed = fs::metadata(path).and_then(|file| file.modified()).ok();
            started.is_some() && changed > started && changed.is_some_and(|time| time.elapsed().is_ok())
        };
        let mut kept_key = full_key(&headers);
        if paths.iter().any(is_newer) || fs::read(self.source.path).ok().as_ref() != Some(&self.source.bytes) {
            kept_key.add(folder.as_os_str().as_bytes());
        }
        self.cache.write_note(&key, &list)?;
        Ok(Ok((self.cache.keep(draft, &kept_key)?, headers)))
    }

    /// The user's own file, so that messages and includes are right, unless it needs decoding.
    fn file_to_compile(&self, folder: &Path) -> Result<PathBuf> {
        let Source { path, bytes, text, .. } = self.source;
        if bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes) == text.as_bytes() {
            let looks_like_flag = matches!(path.as_os_str().as_bytes(), [b'-' | b'@', ..]);
            return Ok(if looks_like_flag { Path::new(".").join(path) } else { path.to_path_buf() });
        }
        let copy = folder.join("source");
        write(&copy, text)?;
        Ok(copy)
    }

    fn c(&self, file: &Path, folder: &Path) -> Result<Compiled<()>> {
        let sanitize = if self.sanitize { &SANITIZE[..] } else { &[] };
        let driver = self.compiler.launch().with(["-O2", "-pthread"]).with(sanitize);
        let object = folder.join("program.o");
        // Each C++ standard refuses some programs that an older or a newer one takes.
        let (kind, standards): (_, &[_]) = match self.language {
            Language::C => ("c", &["-std=gnu11"]),
            _ if self.flags.iter().any(|flag| flag.starts_with("-std=")) => ("c++", &["-std=gnu++17"]),
            _ => ("c++", &["-std=gnu++17", "-std=gnu++20", "-std=gnu++14"]),
        };
        let wants_warnings = self.flags.iter().any(|flag| flag.starts_with("-W"));
        let attempts = standards.iter().map(|standard| {
            let launch = driver.clone().with([standard, "-DONLINE_JUDGE", "-iquote"]).with([&self.source.folder]);
            let launch = launch.with((!wants_warnings).then_some("-w"));
            let launch = launch.with(&self.flags).with(["-MMD", "-MF"]).with([folder.join(DEPENDENCIES)]);
            launch.with(["-c", "-x", kind]).with([file]).with(["-o"]).with([&object])
        });
        if let Err(words) = first_success(attempts)?.map_err(|mut refusals| refusals.swap_remove(0)) {
            return Ok(Err(words));
        }

        // A static program forks twice as fast, but threads break in it with an older C library.
        let may_be_static = !self.sanitize && !self.source.text.contains("thread");
        let mut extras: Vec<Vec<OsString>> = Vec::new();
        if let Some(server) = fork_server(&self.cache, &self.compiler)? {
            extras.extend(may_be_static.then(|| vec![server.clone().into(), "-static".into()]));
            extras.push(vec![server.into()]);
        }
        extras.push(Vec::new());
        let links = extras.iter().map(|extra| {
            let launch = driver.clone().with(extra).with([&object]).with(&self.flags);
            launch.with(["-lm", "-o"]).with([folder.join(EXECUTABLE)])
        });
        let linked = first_success(links)?.map_err(|mut refusals| refusals.pop().unwrap_or_default());
        let _ = fs::remove_file(&object);
        match linked {
            Ok(attempt) if !extras[attempt].is_empty() => write(&folder.join(HAS_SERVER), "").map(Ok),
            Err(words) if self.sanitize && words.contains("cannot find") && words.contains("san") => {
                fail!("--sanitize needs the compiler's sanitizer libraries: {words}")
            }
            linked => Ok(linked.map(drop)),
        }
    }

    fn rust(&self, file: &Path, folder: &Path) -> Result<Compiled<()>> {
        let joined = |start: &str, path: &Path| OsString::from_iter([OsStr::new(start), path.as_os_str()]);
        let has_edition = self.flags.iter().any(|flag| flag.starts_with("--edition"));
        let launch = self.compiler.launch().with((!has_edition).then_some("--edition=2021"));
        let launch = launch.with(["-Copt-level=3", "-Awarnings", "--cfg=ONLINE_JUDGE", "--crate-name", EXECUTABLE]);
        let launch = launch.with([joined("--emit=link,dep-info=", &folder.join(DEPENDENCIES))]);
        let launch = launch.with([joined("--out-dir=", folder)]).with(&self.flags).with([file]);
        // rustc links with `cc`, so a Rust user has one.
        let linker = tool::on_path("cc").map(|path| Tool { path, flags: Vec::new() });
        if let Some(server) = linker.map(|linker| fork_server(&self.cache, &linker)).transpose()?.flatten() {
            match compile(launch.clone().with([joined("-Clink-arg=", &server)]))? {
                Ok(()) => return write(&folder.join(HAS_SERVER), "").map(Ok),
                Err(words) if !words.contains("linking with") => return Ok(Err(words)),
                Err(_) => {}
            }
        }
        match compile(launch)? {
            Err(words) if words.starts_with("error: linker `") => fail!("Rust needs a linker: {words}"),
            compiled => Ok(compiled),
        }
    }
}

/// The number of the first attempt that works, or what each of them said.
fn first_success(attempts: impl Iterator<Item = Launch>) -> Result<std::result::Result<usize, Vec<String>>> {
    let mut refusals = Vec::new();
    for attempt in attempts {
        match compile(attempt)? {
            Ok(()) => return Ok(Ok(refusals.len())),
            Err(words) => refusals.push(words),
        }
    }
    Ok(Err(refusals))
}

/// The server's object file, if this compiler can make it.
fn fork_server(cache: &Cache, compiler: &Tool) -> Result<Option<PathBuf>> {
    let entry = cache.entry(compiler.key(Some("--version"))?.add(FORK_SERVER), |folder| {
        let source = folder.join("server.c");
        write(&source, FORK_SERVER)?;
        let launch = compiler.launch().with(["-O2", "-fPIC", "-c", "-x", "c"]).with([source]);
        compile(launch.with(["-o"]).with([folder.join("server.o")]))
    })?;
    Ok(entry.ok().map(|folder| folder.join("server.o")))
}

fn is_same_file(one: &Path, other: &Path) -> bool {
    one.canonicalize().ok() == other.canonicalize().ok()
}

/// Hashes the contents of the files in a list that zero bytes separate.
fn hash_files(list: &[u8]) -> Result<Digest> {
    let mut digest = Digest::default();
    for path in list.split(|&byte| byte == 0).filter(|path| !path.is_empty()).map(OsStr::from_bytes) {
        digest.add_file(Path::new(path)).map_err(|cause| Error::io("read", path, cause))?;
    }
    Ok(digest)
}

/// The paths after the colon of a makefile's first rule.
pub(super) fn prerequisites(makefile: &[u8]) -> Vec<PathBuf> {
    let mut rest = memchr::memmem::find(makefile, b": ").map_or(&[][..], |colon| &makefile[colon + 2..]);
    let mut paths = vec![Vec::new()];
    loop {
        let (byte, length) = match rest {
            [] | [b'\n', ..] => break,
            [b'\\', b'\n', ..] => (None, 2),
            [b' ', ..] => (None, 1),
            [b'\\', byte @ (b' ' | b'\t' | b'#' | b':'), ..] | [b'$', byte @ b'$', ..] => (Some(*byte), 2),
            [byte, ..] => (Some(*byte), 1),
        };
        match (byte, paths.last_mut()) {
            (Some(byte), Some(path)) => path.push(byte),
            _ => paths.push(Vec::new()),
        }
        rest = &rest[length..];
    }
    paths.into_iter().filter(|path| !path.is_empty()).map(|path| OsString::from_vec(path).into()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_makefile_rule_gives_its_paths_unescaped() {
        let paths = prerequisites("my\\ dir/a.o: a.cpp \\\n 내\\ 폴더/b\\#$$.h\n\nother.h:\n".as_bytes());
        assert_eq!(paths, [Path::new("a.cpp"), Path::new("내 폴더/b#$.h")]);
    }
}
