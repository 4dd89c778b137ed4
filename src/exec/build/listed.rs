//! Builds a language whose row gives the commands that compile and run it.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::cache::Cache;
use super::config::Row;
use super::digest::Digest;
use super::native_steps::executable;
use super::tool::{Tool, compile_elsewhere};
use super::words::{on_path, paths_in, split};
use super::{Compiled, Language, Source, Toolchain, inputs, java, judge_launch, named_code, pattern, write};
use crate::error::fail;
use crate::exec::os::Access;
use crate::exec::{Launch, Policy, Program};
use crate::{Error, Result};

/// What the placeholders stand for.
struct Places<'a> {
    source: PathBuf,
    folder: &'a Path,
    /// Where the compiler may keep a cache of its own, if its row asks for that.
    cache: &'a Path,
    toolchain: &'a Toolchain,
    memory_bytes: u64,
}

pub(super) fn build(source: &Source, toolchain: &Toolchain, memory_bytes: u64) -> Result<Compiled<Program>> {
    let row = installed(source.language)?;
    let run = row.run.as_deref().unwrap_or_default();
    let policy = Policy::new(&toolchain.sandbox)?;
    let cache = Cache::open()?;
    let keeps_cache = row.compile.iter().chain(row.environment.values()).any(|text| text.contains("{cache}"));
    let mut own_cache = PathBuf::new();
    if keeps_cache {
        own_cache = cache.tools_folder(Digest::default().add(source.language.name()).add(policy.key()))?;
    }
    if row.compile.is_none() && !source.is_edited {
        // An interpreter gets the user's own file, and so finds the modules beside it.
        let file = source.folder.join(source.path.file_name().unwrap_or_default());
        let policy =
            named_code::grant_named(policy.reading([&file]), &source.bytes, std::slice::from_ref(&source.folder));
        let places = Places { source: file, folder: &source.folder, cache: &own_cache, toolchain, memory_bytes };
        return Ok(Ok(Program { cold: places.launch(run, row, policy)?, ..Program::default() }));
    }

    // A compiler sees only a copy, so that the key holds all that it reads.
    let name = Path::new("Main").with_extension(source.path.extension().unwrap_or_default().to_ascii_lowercase());
    let compile = row.compile.as_deref().unwrap_or_default();
    let words = split("compile", compile)?;
    let mut key = Digest::default();
    if let Some(path) = words.first().and_then(|tool| on_path(tool)) {
        key = Tool::new(path, Vec::new(), &policy).key(None)?;
    }
    key.add(compile).add(format!("{name:?} {:?} {:?}", row.files, row.environment)).add(&source.text).add(policy.key());
    if compile.contains("{memory_mb}") || compile.contains("{jvm}") {
        key.add(memory_bytes.to_le_bytes());
    }
    for file in inputs::named_by_flags(&words) {
        key.add_file(&file).map_err(|cause| Error::io("read", &file, cause))?;
    }
    let entry = cache.entry(&key, |folder| {
        let places = Places { source: folder.join(&name), folder, cache: &own_cache, toolchain, memory_bytes };
        write(&places.source, &source.text)?;
        row.files.iter().try_for_each(|(name, text)| write(&folder.join(name), text))?;
        let policy = policy.clone().with_child_runtimes().with(Access::Keep, &own_cache).with(Access::Write, folder);
        let compiled = if words.is_empty() { Ok(()) } else { compile_elsewhere(places.launch(compile, row, policy)?)? };
        Ok(compiled.map_err(|words| with_users_name(&words, &places, source.path)))
    })?;
    let folder = match entry {
        Ok(folder) => folder,
        Err(words) => return Ok(Err(words)),
    };
    let places = Places { source: folder.join(&name), folder: &folder, cache: &own_cache, toolchain, memory_bytes };
    let cold = places.launch(run, row, policy.reading([&folder]))?;
    if !Path::new(&cold.words[0]).is_file() {
        return Ok(Err(format!("{}: error: the compiler made no program", source.path.display())));
    }
    Ok(Ok(Program { cold, ..Program::default() }))
}

/// The language's row, or the first of its alternatives, whose tools are all there.
fn installed(language: Language) -> Result<&'static Row> {
    let mut missing = Vec::new();
    for row in std::iter::successors(Some(language.row()), |row| row.otherwise.as_deref()) {
        let tools = [&row.compile, &row.run].into_iter().flatten().filter_map(|command| split("", command).ok());
        let mut tools = tools.filter_map(|words| words.into_iter().next());
        match tools.find(|tool| !tool.starts_with('{') && on_path(tool).is_none()) {
            Some(tool) => missing.push(tool),
            None => return Ok(row),
        }
    }
    fail!("{} needs {}, which is not on PATH", language.name(), missing.join(" or "))
}

/// Compilers spell the copy's path in full, or from their own folder.
fn with_users_name(words: &str, places: &Places, path: &Path) -> String {
    let name = |path: &Path| regex::escape(&path.file_name().unwrap_or_default().to_string_lossy());
    let words = words
        .replace(&*places.folder.to_string_lossy(), &places.folder.file_name().unwrap_or_default().to_string_lossy());
    let ours = pattern(&format!(r"\S*{}[/\\]{}", name(places.folder), name(&places.source)));
    let words = ours.replace_all(&words, regex::NoExpand(&path.to_string_lossy()));
    // What MSBuild, Mono and Go add around their errors.
    let noise =
        pattern(r"(?m) \[.*proj\]$|\s*^Build FAILED(?s:.*)|^(?:Compilation failed|# command-line-arguments).*\n");
    noise.replace_all(&words, "").into_owned()
}

impl Places<'_> {
    fn launch(&self, command: &str, row: &Row, mut policy: Policy) -> Result<Launch> {
        let written = split("", command)?;
        if let Some(tool) = written.first().and_then(|word| on_path(word)) {
            policy = policy.with_tool(&tool);
        }
        let absolute = paths_in(&written).into_iter().filter(|path| path.is_absolute());
        let policy = policy.with_libraries(absolute.collect());
        let mut words: Vec<OsString> = Vec::new();
        for word in written {
            match &*word {
                "{jvm}" => words.extend(java::jvm_flags(self.toolchain, self.memory_bytes).into_iter().map(Into::into)),
                _ if words.is_empty() => words.push(on_path(&word).map_or_else(|| self.fill(&word), Into::into)),
                _ => words.push(self.fill(&word)),
            }
        }
        Ok(row
            .environment
            .iter()
            .fold(judge_launch(policy, words), |launch, (name, value)| launch.setting(name, self.fill(value))))
    }

    fn fill(&self, word: &str) -> OsString {
        let mut filled = OsString::new();
        for piece in word.split_inclusive('}') {
            let (text, placeholder) = piece.split_at(piece.rfind('{').unwrap_or(0));
            filled.push(text);
            filled.push(match placeholder {
                "{source}" => self.source.clone().into(),
                "{program}" => executable(self.folder).into(),
                "{folder}" => self.folder.into(),
                "{cache}" => self.cache.into(),
                "{memory_mb}" => (self.memory_bytes >> 20).to_string().into(),
                other => OsString::from(other),
            });
        }
        filled
    }
}
