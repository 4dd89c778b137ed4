//! Compiles and links C and C++.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use super::dialects::first_accepted;
use super::inputs::{Inputs, listed_in};
use super::native_steps::{Build, Mode, executable, stack_flag};
use super::precompiled::{self, Header, Precompiled};
use super::scan;
use super::{Compiled, Language, headers};
use crate::Result;
use crate::error::fail;
use crate::exec::Launch;
use crate::exec::os::path_bytes;

const C_DIALECTS: [&str; 3] = ["-std=gnu11", "-std=gnu2x", "-std=gnu89"];
const CPP_DIALECTS: [&str; 4] = ["-std=gnu++17", "-std=gnu++20", "-std=gnu++2b", "-std=gnu++14"];
const SANITIZERS: [&str; 3] = ["-fsanitize=address,undefined", "-fno-omit-frame-pointer", "-D_GLIBCXX_ASSERTIONS"];
const LIBCXX_ASSERTIONS: &str = "-D_LIBCPP_HARDENING_MODE=_LIBCPP_HARDENING_MODE_EXTENSIVE";
const GCC_CONSTEXPR: [&str; 3] =
    ["-fconstexpr-depth=100000", "-fconstexpr-loop-limit=2147483647", "-fconstexpr-ops-limit=2147483647"];
const CLANG_CONSTEXPR: [&str; 2] = ["-fconstexpr-depth=2048", "-fconstexpr-steps=2147483647"];

struct Compiler<'a> {
    build: &'a Build<'a>,
    is_clang: bool,
    /// Flags for the headers that this source needs.
    search: Launch,
    file: &'a Path,
    folder: &'a Path,
}

/// Leaves the executable in `folder`.
pub(super) fn make(build: &Build, file: &Path, folder: &Path) -> Result<Compiled<Inputs>> {
    let is_clang = build.compiler.version()?.contains("clang");
    let mut search = Launch::default().with(["-iquote"]).with([&build.source.folder]);
    search = search.with(scan::judge_macros(&build.source.text).map(|name| format!("-D{name}")));
    for library in &build.library_folders {
        search = search.with(["-idirafter"]).with([library]);
    }
    let compiler = Compiler { build, is_clang, search, file, folder };
    let dialects: &[_] = match build.source.language {
        Language::C => &C_DIALECTS,
        _ => &CPP_DIALECTS,
    };
    let count = if build.flags.iter().any(|flag| flag.starts_with("-std=")) { 1 } else { dialects.len() };
    let inputs = match first_accepted(&dialects[..count], |dialect| compiler.compile(dialect))? {
        Ok(inputs) => inputs,
        refused => return Ok(refused),
    };
    let linked = match build.assemble(&build.compiler, folder)? {
        Ok(()) => compiler.link()?,
        refused => refused,
    };
    let _ = fs::remove_file(folder.join("program.o"));
    Ok(linked.map(|()| inputs))
}

impl Compiler<'_> {
    /// The compiler with the flags that linking needs too.
    fn driver(&self) -> Launch {
        let launch = self.build.compiler.launch().with(["-O2", "-pthread"]);
        let sanitized = launch.clone().with(SANITIZERS).with(self.is_clang.then_some(LIBCXX_ASSERTIONS));
        match self.build.mode {
            Mode::Sanitize => sanitized.with(["-fno-sanitize-recover=all", "-g"]),
            Mode::Warn => sanitized.with(["-fsanitize-recover=address", "-O1", "-g1"]),
            _ => launch,
        }
    }

    /// The compiler with all the flags that depend neither on the source nor on a probe.
    fn front_end(&self, dialect: &str) -> Result<Launch> {
        let flags = &self.build.flags;
        let wants_warnings = flags.iter().any(|flag| flag.starts_with("-W"));
        let mut launch = self.driver().with([dialect, "-DONLINE_JUDGE"]).with((!wants_warnings).then_some("-w"));
        if self.is_clang {
            let own_headers = headers::own_folder(&self.build.cache)?;
            launch = launch.with(["-idirafter"]).with([&own_headers]).reading([own_headers]);
        }
        Ok(launch.with(self.testlib_flags()).with(flags))
    }

    /// Most of the time for a validator, checker or generator goes to optimising the parts of testlib that it never
    /// calls. These flags drop them, which is safe unless the user's flags name more files.
    fn testlib_flags(&self) -> &'static [&'static str] {
        let Build { source, flags, .. } = self.build;
        let applies = !self.is_clang && headers::includes_testlib(&source.text);
        let is_alone = self.build.units.is_empty() && flags.iter().all(|flag| flag.starts_with('-'));
        if applies && is_alone { &["-O1", "-fwhole-program", "-ftoplevel-reorder"] } else { &[] }
    }

    fn probe_flags(&self) -> Vec<&'static str> {
        let Mode::Probe(probe) = self.build.mode else { return Vec::new() };
        probe.c_flags.iter().copied().chain(self.is_clang.then_some("-fsanitize-coverage=no-prune")).collect()
    }

    /// The header to precompile, if this build can use one.
    fn header(&self, front_end: &Launch) -> Result<Option<Header>> {
        let Build { source, mode, flags, .. } = self.build;
        let has_own_prefix = flags.iter().any(|flag| flag.starts_with("-include") || flag.starts_with("-imacros"));
        let is_wanted = source.language == Language::Cpp && !has_own_prefix;
        if !is_wanted || !precompiled::applies_to(source) {
            return Ok(None);
        }
        // With GCC, a probe that only adds calls to the optimised code can share the plain build's.
        let own_flags = if self.is_clang || self.build.needs_assembly() { self.probe_flags() } else { Vec::new() };
        let is_urgent = own_flags.is_empty() && !matches!(mode, Mode::Warn);
        let compiler = front_end.clone().with(own_flags);
        let mut key = self.build.compiler_key()?;
        compiler.words.iter().for_each(|word| _ = key.add(path_bytes(word)));
        if self.widens_search() {
            key.add(path_bytes(&std::env::current_dir().unwrap_or_default()));
        }
        Ok(Some(Header { key, compiler, is_clang: self.is_clang, is_urgent }))
    }

    fn widens_search(&self) -> bool {
        let is_search = |flag: &String| ["-I", "-i", "@"].iter().any(|start| flag.starts_with(start));
        self.build.flags.iter().any(is_search) || std::env::var_os("CPATH").is_some()
    }

    fn kind(&self) -> [&'static str; 2] {
        ["-x", if self.build.source.language == Language::C { "c" } else { "c++" }]
    }

    fn compile(&self, dialect: &str) -> Result<Compiled<Inputs>> {
        let front_end = self.front_end(dialect)?;
        let header = self.header(&front_end)?;
        let mut ready = header.as_ref().and_then(|header| header.find(&self.build.cache));
        let missing = header.filter(|_| ready.is_none());
        let front_end = front_end.with(self.probe_flags()).with(&self.search.words).writing(self.folder);
        let (stage, output) = if self.build.needs_assembly() { ("-S", "program.s") } else { ("-c", "program.o") };
        let rule = self.folder.join("dependencies");
        let attempt = |ready: &Option<Precompiled>, more: &[&str]| {
            let launch = front_end.clone().with(ready.iter().flat_map(|ready| &ready.flags)).with(more);
            let launch = launch.reading(ready.iter().flat_map(|ready| [&ready.folder, &ready.source]));
            let launch = launch.with(["-MD", "-MF"]).with([&rule]).with([stage]).with(self.kind());
            self.build.compile_source(launch.with([self.file]).with(["-o"]).with([self.folder.join(output)]))
        };
        let says = |compiled: &Compiled<()>, signs: &[&str]| {
            compiled.as_ref().is_err_and(|words| signs.iter().any(|sign| words.contains(sign)))
        };
        let mut compiled = attempt(&ready, &[])?;
        if ready.is_some() && says(&compiled, &["PCH", "precompiled header", "AST file", "internal compiler error"]) {
            ready = None;
            compiled = attempt(&None, &[])?;
        }
        // Limits this high from the start would make the compiler evaluate what it need not.
        if says(&compiled, &["-fconstexpr-", "constexpr evaluation"]) {
            compiled = attempt(&None, if self.is_clang { &CLANG_CONSTEXPR } else { &GCC_CONSTEXPR })?;
        }
        // Every build tries the first dialect, whichever takes it in the end.
        if let Some(header) = missing.filter(|_| compiled.is_ok() || dialect == CPP_DIALECTS[0]) {
            header.request(&self.build.cache);
        }
        if let Err(words) = compiled {
            return Ok(Err(words));
        }
        let mut headers = listed_in(&rule, self.file);
        if let Some(ready) = ready {
            // In the order of a build without it, which a fingerprint depends on.
            let precompiled: BTreeSet<_> = ready.inputs.iter().collect();
            let is_ours = |path: &Path| path.ancestors().nth(2) == ready.folder.parent();
            headers.retain(|path| !precompiled.contains(path) && !is_ours(path));
            headers.splice(..0, ready.inputs);
        }
        let mut inputs = self.inputs(headers, front_end)?;
        Ok(self.compile_units(dialect)?.map(|files| {
            inputs.local.extend(files);
            inputs
        }))
    }

    fn unit_object(&self, number: usize) -> PathBuf {
        self.folder.join(format!("unit-{number}.o"))
    }

    /// Compiles the program's other sources, with no probe in them. Gives them and their own headers.
    fn compile_units(&self, dialect: &str) -> Result<Compiled<Vec<PathBuf>>> {
        let rule = self.folder.join("unit-dependencies");
        let mut files = self.build.units.to_vec();
        for (number, unit) in self.build.units.iter().enumerate() {
            let launch = self.front_end(dialect)?.with(&self.search.words).with(["-MMD", "-MF"]).with([&rule]);
            let launch = launch.with(["-c"]).with(self.kind()).with([Path::new(".").join(unit)]);
            let launch = launch.with(["-o"]).with([self.unit_object(number)]).writing(self.folder);
            if let Err(words) = self.build.compile_source(launch)? {
                return Ok(Err(words));
            }
            files.extend(listed_in(&rule, unit));
        }
        Ok(Ok(files))
    }

    /// Tells the user's headers from the system's, asking the compiler unless that is plain to see.
    fn inputs(&self, headers: Vec<PathBuf>, front_end: Launch) -> Result<Inputs> {
        let Build { source, library_folders, .. } = self.build;
        let is_standard = |path: &PathBuf| {
            path.is_absolute() && !path.starts_with(&source.folder) && path.iter().any(|part| part == "include")
        };
        if library_folders.is_empty() && !self.widens_search() && headers.iter().all(is_standard) {
            return Ok(Inputs { local: Vec::new(), system: headers });
        }
        let rule = self.folder.join("local-dependencies");
        let _ = self
            .build
            .compile_source(front_end.with(["-MM", "-MF"]).with([&rule]).with(self.kind()).with([self.file]))?;
        let listed = listed_in(&rule, self.file);
        // The compiler counts these folders as the system's.
        let is_library =
            |path: &PathBuf| library_folders.iter().any(|folder| path.starts_with(folder) && folder.parent().is_some());
        let (local, system) = headers.into_iter().partition(|path| listed.contains(path) || is_library(path));
        Ok(Inputs { local, system })
    }

    fn link(&self) -> Result<Compiled<()>> {
        let Build { source, flags, mode, compiler, stack_bytes, .. } = self.build;
        let mut links = self.build.links(compiler)?;
        // A static program forks twice as fast, but threads break in it with an older C library.
        // On Windows it saves finding the compiler's DLLs.
        let has_gnu_library = !cfg!(target_os = "macos") && !flags.iter().any(|flag| flag == "-stdlib=libc++");
        let may_be_static = matches!(mode, Mode::Plain | Mode::Probe(_)) && !source.text.contains("thread");
        if let Some(best) = links.first().filter(|_| cfg!(windows) || (may_be_static && has_gnu_library)) {
            links.insert(0, best.with("-static"));
        }
        let stack = stack_bytes.map(stack_flag);
        let linked = self.build.link(&links, self.folder, |link| {
            let launch = self.driver().with(&link.words).with(&stack).with([self.folder.join("program.o")]);
            let launch = launch.with((0..self.build.units.len()).map(|number| self.unit_object(number)));
            launch.with(flags).with(["-lm", "-o"]).with([executable(self.folder)])
        })?;
        match linked {
            Err(words) if matches!(mode, Mode::Sanitize) && words.contains("cannot find") && words.contains("san") => {
                fail!("--sanitize needs the compiler's sanitizer libraries: {words}")
            }
            linked => {
                Ok(linked.map_err(|words| link_error(&words.replace(&format!("{}/", self.folder.display()), ""))))
            }
        }
    }
}

/// Puts the cause first: linkers bury it, and only their closing line says "error".
fn link_error(words: &str) -> String {
    let context = ["warning:", "NOTE:", "collect2", "linker command failed"];
    let is_cause = |line: &&str| !line.ends_with(':') && !context.iter().any(|sign| line.contains(sign));
    let cause = words.lines().find(is_cause).unwrap_or(words).trim();
    let is_too_large = ["relocation truncated", "relocation overflow", "out of range", "GOTPCREL"]
        .iter()
        .any(|sign| words.contains(sign));
    let hint = if is_too_large { "the global arrays are too large: " } else { "" };
    format!("link error: {hint}{cause}\n{words}")
}
