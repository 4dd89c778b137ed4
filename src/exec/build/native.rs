//! Builds C, C++ and Rust, or finds the build in the cache.

use std::fs;
use std::path::{Path, PathBuf};

use super::cache::Cache;
use super::digest::Digest;
use super::inputs::{self, Entry, Inputs};
use super::native_steps::{Build, FORK_SERVER, HAS_SERVER, Mode, executable};
use super::tool::Tool;
use super::words::{paths_in, split};
use super::{BuildMode, Compiled, Language, Source, Toolchain, c, cargo, headers, judge_launch, rust, write};
use crate::exec::os::{Access, path_bytes};
use crate::exec::{Isolation, Policy, Program};
use crate::{Error, Result};

/// A native program and its cache entry.
pub(in crate::exec) struct Native {
    pub program: Program,
    pub folder: PathBuf,
    pub(super) local_hash: Digest,
}

pub(in crate::exec) fn build(
    source: &Source,
    toolchain: &Toolchain,
    memory_bytes: u64,
    mode: Mode,
) -> Result<Compiled<Native>> {
    let (option, chosen, usual, more_flags): (_, _, &[_], _) = match source.language {
        Language::C => ("--cc", &toolchain.cc, &["gcc", "clang", "cc"], &toolchain.cflags),
        Language::Cpp => ("--cxx", &toolchain.cxx, &["g++", "clang++", "c++"], &toolchain.cxxflags),
        _ => ("--rustc", &toolchain.rustc, &["rustc"], &toolchain.rustflags),
    };
    let mut compiler =
        Tool::find(source.language, option, chosen.as_deref(), usual, &Policy::new(&toolchain.sandbox)?)?;
    // In `ccache g++ -O0`, only the flags may move behind ours.
    let first_flag = compiler.flags.iter().position(|word| word.starts_with('-')).unwrap_or(compiler.flags.len());
    let mut flags = compiler.flags.split_off(first_flag);
    flags.extend(split("flags", more_flags.as_deref().unwrap_or(""))?);
    if source.language != Language::Rust && toolchain.mode == BuildMode::Asserting && !flags.is_empty() {
        flags.push("-UNDEBUG".to_owned());
    }
    let named_by_flags = paths_in(&flags);
    compiler.policy = compiler.policy.with_libraries(named_by_flags.clone()).reading(inputs::named_by_flags(&flags));
    let policy = compiler.policy.clone();
    compiler.policy = compiler.policy.reading(&toolchain.units);
    let crates = if source.language == Language::Rust { cargo::crates(source, &compiler)? } else { Ok(None) };
    let crates = match crates {
        Ok(crates) => crates,
        Err(words) => return Ok(Err(words)),
    };
    if let Some(crates) = &crates {
        let has_edition = flags.iter().any(|flag| flag.starts_with("--edition"));
        flags.extend(crates.flags.iter().filter(|flag| !(has_edition && flag.starts_with("--edition"))).cloned());
        compiler.policy = compiler.policy.reading([&crates.folder]);
    }
    let stack_bytes = cfg!(any(windows, target_os = "macos")).then(|| memory_bytes.clamp(8 << 20, 512 << 20));
    let mut build = Build {
        source,
        mode,
        compiler,
        flags,
        library_folders: Vec::new(),
        units: &toolchain.units,
        stack_bytes,
        is_one_of_many: toolchain.is_one_of_many,
        cache: Cache::open()?,
    };
    if source.language != Language::Rust {
        let searched: Vec<_> = named_by_flags.into_iter().filter(|path| path.is_dir()).collect();
        let headers = headers::find(source, &toolchain.include_folders, &searched, |path| build.may_read(path));
        build.library_folders = headers.library_folders;
        build.compiler.policy = build.compiler.policy.reading(headers.files);
        // A compiler opens whatever has a header's name in a folder that it searches, even a folder.
        for folder in &searched {
            build.compiler.policy = build.compiler.policy.with(Access::List, folder);
        }
    }
    Ok(build.cached()?.map(|Entry { folder, mut local_hash, .. }| {
        if let Some(crates) = &crates {
            local_hash.add(crates.local_hash.hex());
        }
        let launch = judge_launch(policy.reading([executable(&folder)]), [executable(&folder)])
            .setting("RUST_BACKTRACE", "0")
            .setting("ASAN_OPTIONS", "detect_leaks=0:print_legend=0:quarantine_size_mb=64");
        let warm = (launch.clone().setting("PUZZLEFUZZ_SERVE", "1"), Isolation::Fork);
        let warm = folder.join(HAS_SERVER).exists().then_some(warm);
        let program = Program { cold: launch.setting("PUZZLEFUZZ_SERVE", "0"), warm, ..Program::default() };
        Native { program, folder, local_hash }
    }))
}

impl Build<'_> {
    fn cached(&self) -> Result<Compiled<Entry>> {
        let Source { path, folder, bytes, language, .. } = self.source;
        let mut key = self.compiler_key()?;
        key.add(FORK_SERVER).add(language.name()).add(bytes).add(format!("{:?}", self.stack_bytes));
        match self.mode {
            Mode::Probe(probe) => {
                key.add([probe.c_flags, probe.rust_flags, &[probe.runtime, probe.wrappers]].concat().concat())
            }
            mode => key.add(format!("{mode:?}")),
        };
        let here = std::env::current_dir().unwrap_or_default();
        for place in self.library_folders.iter().chain(self.units).chain([folder, &here, &path.to_path_buf()]) {
            key.add(path_bytes(place));
        }
        for file in inputs::named_by_flags(&self.flags) {
            key.add_file(&file).map_err(|cause| Error::io("read", &file, cause))?;
        }
        key.add(self.compiler.policy.key());
        // A header of the last build may be another submission of this command.
        if let Some(entry) = Inputs::find(&self.cache, &key)
            && entry.inputs.local.iter().all(|path| self.may_read(path))
        {
            return Ok(Ok(entry));
        }

        let draft = self.cache.draft()?;
        let file = self.file_to_compile(draft.path())?;
        let make = if *language == Language::Rust { rust::make } else { c::make };
        match make(self, &file, draft.path())? {
            Ok(inputs) => {
                let was_saved_meanwhile = !self.source.is_edited && fs::read(path).ok().as_ref() != Some(bytes);
                inputs.keep(&self.cache, &key, draft, was_saved_meanwhile).map(Ok)
            }
            Err(words) => Ok(Err(words.replace(&*file.to_string_lossy(), &path.to_string_lossy()))),
        }
    }

    /// The user's own file, so that messages and includes are right, unless the compiler could not read it.
    fn file_to_compile(&self, folder: &Path) -> Result<PathBuf> {
        let Source { path, bytes, text, language, .. } = self.source;
        let is_readable = !self.source.is_edited && (*language != Language::Rust || path.to_str().is_some());
        // MinGW takes only names that the system's code page can spell.
        let needs_plain_name = cfg!(windows) && *language != Language::Rust && !path_bytes(path).is_ascii();
        if is_readable
            && !needs_plain_name
            && bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes) == text.as_bytes()
        {
            let looks_like_flag = matches!(path_bytes(path), [b'-' | b'@', ..]);
            return Ok(if looks_like_flag { Path::new(".").join(path) } else { path.to_path_buf() });
        }
        let mut copy = folder.join("source").join(self.source.name());
        if needs_plain_name {
            copy = copy.with_file_name("source").with_extension(path.extension().unwrap_or_default());
        }
        write(&copy, text)?;
        Ok(copy)
    }
}
