//! Gathers all the files of a program, so that it builds in one folder with nothing but a judge's usual command.

use std::path::{Path, PathBuf};

use regex::{Captures, Regex};
use walkdir::WalkDir;

use super::{File, Version, plain_name, unused_name};
use crate::error::fail;
use crate::exec::{Language, Toolchain, may_build_with, scan};
use crate::problem::is_allowed_name;
use crate::text::{decode, read_bytes};
use crate::{Error, Result, files};

const MOST_BYTES: usize = 16 << 20;
/// A program that seems to need more has been mistaken for part of a library.
const MOST_FILES: usize = 1000;
/// Where a library may lie in a folder above the source.
const LIBRARY_PLACES: [&str; 4] = ["", "include", "ac-library", "testlib"];
/// We define these where a source asks about them, and not every judge does.
const JUDGE_MACROS: [&str; 4] = ["ONLINE_JUDGE", "BOJ", "ATCODER", "EVAL"];
/// Makes `freopen` and `fopen` keep to the standard streams, however the names of their files are put together.
const STREAMS_PRELUDE: &str = r#"/* The judge gives the case on standard input, and takes the output from standard output. */
#include <stdio.h>
static inline FILE *standard_stream(FILE *stream) { return stream; }
#ifdef __cplusplus
#include <cstdio>
#include <fstream>
namespace std { using ::standard_stream; }
#endif
#define freopen(name, mode, stream) standard_stream(stream)
#define fopen(name, mode) standard_stream((mode)[0] == 'r' ? stdin : stdout)
"#;

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("our own patterns are valid")
}

struct SourceFile {
    /// Its path in the package's program, with `/` between folders.
    name: String,
    /// Where it was read from.
    origin: PathBuf,
    bytes: Vec<u8>,
}

/// A program's files. The first is its main one.
pub(super) struct Sources {
    pub language: Language,
    pub stem: String,
    files: Vec<SourceFile>,
    /// The interpreter, if it is Python 2.
    python_2: Option<String>,
    /// Whether a judge will not be building just the file that we built.
    pub is_adapted: bool,
}

pub(super) fn stem_of(path: &Path) -> String {
    plain_name(&path.file_stem().unwrap_or_default().to_string_lossy()).replace('.', "_")
}

impl Sources {
    /// `toolchain` is the one that it was built with.
    pub fn read(path: &Path, toolchain: &Toolchain) -> Result<Self> {
        let Some(language) = Language::of_file(path) else {
            fail!("{} is not source, and a package can hold nothing else", path.display())
        };
        let python_2 = toolchain
            .python
            .clone()
            .filter(|name| name == "pypy" || name.starts_with("pypy2") || name.starts_with("python2"));
        let mut sources = Self { language, stem: stem_of(path), files: Vec::new(), python_2, is_adapted: false };
        let extension = match language {
            Language::Cpp => "cpp".to_owned(),
            _ => path.extension().unwrap_or_default().to_string_lossy().to_lowercase(),
        };
        sources.add(format!("{}.{extension}", sources.stem), path)?;
        if let Some(call) = &toolchain.call
            && let Some(program) = call.standalone(&sources.text(0), language, &sources.files[0].name)?
        {
            sources.set_text(0, program);
        }
        for unit in &toolchain.units {
            let name = unused_name(&stem_of(unit), |stem| sources.has(&format!("{stem}.{extension}")));
            sources.add(format!("{name}.{extension}"), unit)?;
        }
        let folder = files::parent(path);
        match language {
            Language::C | Language::Cpp => sources.add_headers(folder, toolchain)?,
            Language::Java => sources.add_classes(folder)?,
            _ => sources.add_modules(folder, toolchain)?,
        }
        for file in &toolchain.data_files {
            sources.add_below(folder, file)?;
        }
        sources.is_adapted |= sources.files.len() > 1;
        Ok(sources)
    }

    pub fn of_python(stem: &str, text: &str) -> Self {
        let file = SourceFile { name: format!("{stem}.py"), origin: PathBuf::new(), bytes: text.into() };
        Self { language: Language::Python, stem: stem.to_owned(), files: vec![file], python_2: None, is_adapted: false }
    }

    pub fn origins(&self) -> impl Iterator<Item = PathBuf> {
        self.files.iter().map(|file| file.origin.clone())
    }

    fn has(&self, name: &str) -> bool {
        self.files.iter().any(|file| file.name.eq_ignore_ascii_case(name))
    }

    fn position_of(&self, path: &Path) -> Option<usize> {
        let real = path.canonicalize().ok()?;
        self.files.iter().position(|file| file.origin == real)
    }

    fn text(&self, at: usize) -> String {
        decode(&self.files[at].bytes).into_owned()
    }

    fn set_text(&mut self, at: usize, text: String) {
        self.is_adapted |= text != self.text(at);
        self.files[at].bytes = text.into();
    }

    fn add(&mut self, name: String, path: &Path) -> Result<()> {
        let bytes = read_bytes(path, MOST_BYTES)?;
        let total = bytes.len() + self.files.iter().map(|file| file.bytes.len()).sum::<usize>();
        if self.files.len() == MOST_FILES || total > 4 * MOST_BYTES {
            fail!("with {}, a program is past the limit of {MOST_FILES} files and 64 MiB", path.display());
        }
        let origin = path.canonicalize().map_err(|cause| Error::io("read", path, cause))?;
        self.files.push(SourceFile { name, origin, bytes });
        Ok(())
    }

    /// Adds a file under its path from the program's folder, unless it is there already.
    fn add_below(&mut self, folder: &Path, path: &Path) -> Result<()> {
        let real = |path: &Path| path.canonicalize().map_err(|cause| Error::io("read", path, cause));
        let place = real(files::parent(path))?.join(path.file_name().unwrap_or_default());
        let Ok(relative) = place.strip_prefix(real(folder)?) else {
            fail!("it needs {}, which lies outside its folder", path.display())
        };
        let parts = Vec::from_iter(relative.iter().map(|part| part.to_string_lossy()));
        if !parts.iter().all(|part| is_allowed_name(part)) {
            fail!("it needs {}, and a package allows no such name", path.display());
        }
        if self.position_of(path).is_none() { self.add(parts.join("/"), path) } else { Ok(()) }
    }

    /// Puts each header beside the source, under a name that no judge takes for a unit to compile.
    fn add_headers(&mut self, folder: &Path, toolchain: &Toolchain) -> Result<()> {
        let folder = folder.canonicalize().map_err(|cause| Error::io("read", folder, cause))?;
        let above = folder.ancestors().filter(|above| above.parent().is_some() && *above != Path::new("/usr"));
        let libraries = above.flat_map(|above| LIBRARY_PLACES.map(|place| above.join(place)));
        let places =
            Vec::from_iter([folder.clone()].into_iter().chain(toolchain.include_folders.clone()).chain(libraries));
        // A name with neither mark, such as `queue`, could be one of the user's executables.
        let include = pattern(r#"(?m)^([ \t]*#[ \t]*include[ \t]*)([<"])([^>"\n]*[./][^>"\n]*)[>"]"#);
        let mut at = 0;
        while at < self.files.len() {
            let text = self.text(at);
            let own_folder = files::parent(&self.files[at].origin).to_owned();
            let mut failure = None;
            // What a comment names, or the sandbox withholds, may be private.
            let included = scan::includes(&text);
            let language = self.language;
            let is_used = |name: &str, path: &Path| {
                included.iter().any(|include| include.name == name) && may_build_with(path, language, toolchain)
            };
            let rewritten = include.replace_all(&text, |found: &Captures<'_>| {
                let beside = (&found[2] == "\"").then_some(&own_folder);
                let path =
                    beside.into_iter().chain(&places).map(|place| place.join(&found[3])).find(|path| path.is_file());
                match path.filter(|path| is_used(&found[3], path)).map(|path| self.header_name(&path)) {
                    Some(Ok(name)) => return format!("{}\"{name}\"", &found[1]),
                    Some(Err(error)) => failure = Some(error),
                    None => {}
                }
                found[0].to_owned()
            });
            failure.map_or(Ok(()), Err)?;
            self.set_text(at, rewritten.into_owned());
            at += 1;
        }
        Ok(())
    }

    fn header_name(&mut self, path: &Path) -> Result<String> {
        if let Some(known) = self.position_of(path) {
            return Ok(self.files[known].name.clone());
        }
        let extension = if path.extension().is_some_and(|extension| extension == "hpp") { "hpp" } else { "h" };
        let stem = unused_name(&stem_of(path), |stem| self.has(&format!("{stem}.{extension}")));
        let name = format!("{stem}.{extension}");
        self.add(name.clone(), path).map(|()| name)
    }

    /// A judge starts the class that the file is named for, in no package; of several files, `Main`.
    fn add_classes(&mut self, folder: &Path) -> Result<()> {
        let class_name = pattern(r"\b[A-Z]\w*");
        let mut at = 0;
        while at < self.files.len() {
            let text = self.text(at);
            for name in class_name.find_iter(&text).map(|name| name.as_str()) {
                let path = folder.join(format!("{name}.java"));
                let is_declared = || pattern(&format!(r"\b(?:class|interface|enum|record)\s+{name}\b")).is_match(&text);
                if path.is_file() && !is_declared() {
                    self.add_below(folder, &path)?;
                }
            }
            self.set_text(at, pattern(r"(?m)^\s*package\s+[\w.]+\s*;").replace(&text, "").into_owned());
            at += 1;
        }
        let text = format!("\n{}", self.text(0));
        let declarations =
            [r"(?m)^public\s+(?:final\s+)?class\s+(\w+)", r"(?s).*\n(?:final\s+)?class\s+(\w+).*void\s+main"];
        let declared =
            declarations.iter().find_map(|declaration| Some(pattern(declaration).captures(&text)?[1].to_owned()));
        let class = declared.unwrap_or_else(|| self.stem.clone());
        self.files[0].name = format!("{class}.java");
        if self.files.len() > 1 && !self.has("Main.java") {
            let main = format!("public static void main(String[] words) throws Throwable {{ {class}.main(words); }}");
            let bytes = format!("public class Main {{ {main} }}\n").into();
            self.files.insert(0, SourceFile { name: "Main.java".to_owned(), origin: PathBuf::new(), bytes });
        }
        Ok(())
    }

    /// Adds what the source imports from its folder, directly or not.
    fn add_modules(&mut self, folder: &Path, toolchain: &Toolchain) -> Result<()> {
        let (mention, endings): (_, &[&str]) = match self.language {
            Language::Python => (r"(?m)(?:^|[;:])[ \t]*(?:from[ \t]+(\w+)|import[ \t]+([^\n;#]+))", &[".py", "/"]),
            Language::JavaScript => {
                (r#"(?:require|import|from)\s*\(?\s*["'](\.\.?/[^"'\n]+)"#, &["", ".js", ".json", "/index.js"])
            }
            Language::Rust => (r#"\bmod\s+(\w+)\s*;|\binclude\w*!\s*\(\s*"([^"\n]+)"#, &["", ".rs", "/"]),
            _ => return Ok(()),
        };
        let mention = pattern(mention);
        let extension = self.files[0].origin.extension().unwrap_or_default().to_owned();
        let mut at = 0;
        while at < self.files.len() {
            let text = scan::without_comments(&self.text(at), self.language);
            let importer = folder.join(files::parent(Path::new(&self.files[at].name)));
            let start = if self.language == Language::Python { folder } else { &importer };
            let lists = mention.captures_iter(&text).filter_map(|found| found.get(1).or(found.get(2)));
            for name in lists.flat_map(|list| list.as_str().split(',')).map(str::trim) {
                let name = if self.language == Language::Python {
                    name.split(['.', ' ']).next().unwrap_or(name)
                } else {
                    name
                };
                for ending in endings.iter().filter(|_| !name.is_empty()) {
                    let path = start.join(format!("{name}{ending}"));
                    let depth = if *ending == "/" { usize::MAX } else { 0 };
                    for entry in WalkDir::new(&path).max_depth(depth).sort_by_file_name().into_iter().flatten() {
                        let is_named = depth == 0 || entry.path().extension() == Some(&extension);
                        if entry.path().is_file() && is_named && may_build_with(entry.path(), self.language, toolchain)
                        {
                            self.add_below(folder, entry.path())?;
                        }
                    }
                }
            }
            at += 1;
        }
        Ok(())
    }

    /// Whether it may open a file, which we would have given it and a judge does not.
    pub fn mentions_files(&self) -> bool {
        pattern(r"(?i)open\s*\(|fstream|file").is_match(&self.text(0))
    }

    /// Makes a solution that opens these files use the standard streams.
    pub fn use_streams(&mut self, inputs: &[String], outputs: &[String]) {
        let mut text = self.text(0);
        for (names, stream) in [(inputs, "/dev/stdin"), (outputs, "/dev/stdout")] {
            for name in names {
                let literal = pattern(&format!(r#"(["'])(?:\./)?{}(["'])"#, regex::escape(name)));
                text = literal.replace_all(&text, format!("${{1}}{stream}${{2}}")).into_owned();
            }
        }
        let opens_files = !inputs.is_empty() || !outputs.is_empty();
        if opens_files
            && matches!(self.language, Language::C | Language::Cpp)
            && pattern(r"\bf(re)?open\b").is_match(&text)
        {
            text.insert_str(0, STREAMS_PRELUDE);
        }
        if opens_files {
            self.set_text(0, text);
        }
    }

    /// Makes a solution take the paths through its source that it takes here.
    pub fn assume_a_judge(&mut self) -> Result<()> {
        let mut text = self.text(0);
        if !matches!(self.language, Language::C | Language::Cpp) {
            if text.contains(JUDGE_MACROS[0]) {
                fail!("it asks for {}, which not every judge sets", JUDGE_MACROS[0]);
            } else if self.language == Language::Python
                && self.python_2.is_some()
                && !text.lines().next().is_some_and(|first| first.contains("python2"))
            {
                self.files[0].bytes.splice(..0, *b"#!/usr/bin/env python2\n");
            } else if self.language != Language::Python {
                // Compilers take UTF-8 with no mark.
                self.set_text(0, text);
            }
            return Ok(());
        }
        let all = String::from_iter((0..self.files.len()).map(|at| self.text(at)));
        for name in JUDGE_MACROS {
            if pattern(&format!(r"(?m)^[ \t]*#[ \t]*(?:el)?if.*\b{name}\b")).is_match(&all) {
                text.insert_str(0, &format!("#ifndef {name}\n#define {name} 1\n#endif\n"));
            }
        }
        self.files[0].bytes = text.into();
        Ok(())
    }

    /// As a submission at `place`, which has no extension: one file if that will do, and else a folder.
    pub fn submission(mut self, place: &str, version: Version) -> Result<Vec<File<'static>>> {
        let extension = self.files[0].name.rsplit('.').next().unwrap_or_default().to_owned();
        // A file such as `queue.py` would hide the module that it imports.
        let hides_module = self.language == Language::Python
            && pattern(&format!(r"\b(?:import|from)\b.*\b{}\b", regex::escape(&self.stem))).is_match(&self.text(0));
        if self.files.len() == 1 && self.language != Language::Java && !hides_module {
            return Ok(vec![File::new(format!("{place}.{extension}"), self.files.remove(0).bytes)]);
        }
        if !matches!(self.language, Language::C | Language::Cpp | Language::Java) {
            let stem =
                if self.language == Language::Python && version == Version::Of2025 { "__main__" } else { "main" };
            let main = format!("{stem}.{extension}");
            if self.files[1..].iter().any(|file| file.name == main) {
                fail!("it imports {main}, which a judge would start in its place");
            }
            self.files[0].name = main;
        }
        Ok(self.into_files(place))
    }

    pub fn into_files(self, place: &str) -> Vec<File<'static>> {
        self.files.into_iter().map(|file| File::new(format!("{place}/{}", file.name), file.bytes)).collect()
    }

    /// The shell commands that build it and start it. `role` names its executable.
    pub fn commands(&self, role: &str) -> Result<(String, String)> {
        let main = &self.files[0].name;
        let extension = format!(".{}", main.rsplit('.').next().unwrap_or_default());
        let units = self.files.iter().map(|file| file.name.as_str()).filter(|name| name.ends_with(&extension));
        let units = Vec::from_iter(units).join(" ");
        let compiled = |build: String| (format!("{build}\n"), format!("\"$here/{role}.bin\""));
        let script = |interpreter: &str| (String::new(), format!("{interpreter} \"$here/{main}\""));
        Ok(match self.language {
            Language::C => compiled(format!("gcc -O2 -o {role}.bin {units} -lm")),
            // An old program may need an older dialect, or headers that it does not name.
            Language::Cpp => compiled(format!(
                "g++ -O2 -std=gnu++20 -o {role}.bin {units} ||\n    \
                 g++ -O2 -std=gnu++14 -include bits/stdc++.h -o {role}.bin {units}"
            )),
            Language::Rust => compiled(format!("rustc -O --edition=2021 -o {role}.bin {main}")),
            Language::Python => script(self.python_2.as_deref().unwrap_or("python3")),
            Language::JavaScript => script("node"),
            Language::Java => (
                format!("javac -encoding UTF-8 {units}\n"),
                format!("java -ea -Xss64m -cp \"$here\" {}", main.trim_end_matches(".java")),
            ),
            other => fail!(
                "a validator, checker or interactor in {} cannot be exported; write it in C, C++, Java, JavaScript, \
                 Python or Rust",
                other.name()
            ),
        })
    }
}
