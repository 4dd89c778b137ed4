//! Turns a package's program, which may be a folder, a build script or Python 2, into one file that we can run.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;
use walkdir::WalkDir;

use super::TOOL_LIMITS;
use crate::exec::{Cache, Digest, Ending, Job, Language, ProgramOptions, Run, Runner, Sharing, build_command};
use crate::problem::discover::{file_name, is_program, is_source, list};
use crate::text::{abridged, decode, read_bytes, read_text, shell_word};
use crate::{Error, Result, files};

const MAX_SOURCE_BYTES: usize = 16 << 20;
const ENTRY_POINTS: [&str; 3] = ["__main__", "main", "Main"];

#[derive(Debug, Clone)]
pub(super) struct Runnable {
    pub path: PathBuf,
    /// The interpreter, if it is Python 2.
    pub python: Option<String>,
}

/// A program, or why it cannot be run here.
pub(super) type Found = Result<Runnable, String>;

pub(super) fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("our own patterns are valid")
}

pub(super) fn source(path: &Path) -> String {
    read_text(path, MAX_SOURCE_BYTES).unwrap_or_default()
}

pub(super) fn word(path: &Path) -> String {
    shell_word(&path.to_string_lossy())
}

fn run_command(command: &str) -> Result<Run> {
    let program = build_command(command)?.program.map_err(Error::new)?;
    let bounds = ProgramOptions::default().bounds(None, TOOL_LIMITS);
    Runner::new(command.to_owned(), program, bounds).cold(Job::default(), Sharing::Shared)
}

/// A name on PATH may be a version manager's stub that fails, so each is tried.
static PYTHON_2: LazyLock<Option<&str>> = LazyLock::new(|| {
    let works =
        |name: &&str| run_command(&format!("{name} -c xrange")).is_ok_and(|run| run.ending == Ending::Exited(0));
    ["pypy2", "pypy", "python2", "python2.7"].into_iter().find(works)
});

/// By its first line, or by what only Python 2 has.
fn is_python_2(text: &str) -> bool {
    static OLD: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r#"(?m)^(?:[^#"'\n]*[:;])?[ \t]*print(?:[ \t]+[\w\[-]|[ \t]*["'])|^[^#"'\n]*(?:\braw_input|\bxrange|\.iteritems)\("#,
        )
    });
    let first = text.lines().next().filter(|line| line.starts_with("#!")).unwrap_or_default();
    let is_portable = ["raw_input =", "xrange =", "= raw_input", "= xrange"].iter().any(|sign| text.contains(sign));
    let is_new = first.contains("python3") || first.contains("pypy3") || (is_portable && text.contains("print("));
    first.contains("python2")
        || (!is_new && OLD.is_match(&pattern(r#"(?s)""".*?"""|'''.*?'''"#).replace_all(text, "''")))
}

pub(super) fn python_2(path: &Path) -> Found {
    let python = PYTHON_2.ok_or("Python 2 is needed, and neither pypy nor python2 works here")?;
    Ok(Runnable { path: path.to_owned(), python: Some(python.to_owned()) })
}

/// Whether the tools are here, for the languages that many machines lack.
fn is_installed(extension: &str) -> bool {
    let tools: &[&str] = match extension {
        "java" => &["javac"],
        "kt" => &["kotlinc"],
        "js" => &["node", "nodejs"],
        "rs" => &["rustc"],
        "go" => &["go"],
        "cs" => &["dotnet", "mcs"],
        _ => return true,
    };
    tools.iter().any(|tool| which::which(tool).is_ok())
}

pub(super) fn of_file(path: &Path) -> Found {
    let extension = path.extension().unwrap_or_default().to_string_lossy();
    match Language::of_file(path) {
        _ if !path.is_file() => Err("the file is not there".to_owned()),
        None if extension == "py2" => python_2(path),
        None if extension == "py3" => {
            let renamed = written(&file_name(&path.with_extension("py")), &source(path));
            of_file(&renamed.map_err(|error| error.to_string())?)
        }
        Some(Language::Python) if is_python_2(&source(path)) => python_2(path),
        None if !is_source(path) && !is_program(path) => Err("no known language has that extension".to_owned()),
        Some(language) if !is_installed(&extension) => Err(format!("{} is not installed", language.name())),
        _ => Ok(Runnable { path: path.to_owned(), python: None }),
    }
}

/// A file or a folder. `entry_point` names the main file or class, where the package does.
pub(super) fn of_path(path: &Path, entry_point: Option<&str>) -> Found {
    if !path.is_dir() {
        return of_file(path);
    }
    let has_scripts = path.join("build").is_file() || path.join("run").is_file();
    let file = if has_scripts { run_script(path) } else { main_file(path, entry_point) };
    of_file(&file.map_err(|error| error.to_string())?)
}

/// A folder in the cache, which `fill` makes unless one was made for this key before.
pub(super) fn cached_folder(key: &str, fill: impl FnOnce(&Path) -> Result<()>) -> Result<PathBuf> {
    Cache::open()?.entry(Digest::default().add("package").add(key), |folder| fill(folder).map(Ok))?.map_err(Error::new)
}

/// A file of ours in the cache.
fn written(name: &str, text: &str) -> Result<PathBuf> {
    let fill = |folder: &Path| files::write_whole(&folder.join(name), text.as_bytes());
    Ok(cached_folder(&format!("file {name} {text}"), fill)?.join(name))
}

fn main_file(folder: &Path, entry_point: Option<&str>) -> Result<PathBuf> {
    let mut sources = list(folder)?;
    sources.retain(|path| path.is_file() && !file_name(path).starts_with('.') && is_source(path));
    let is_called =
        |path: &Path, name: &str| file_name(path) == name || path.file_stem().is_some_and(|stem| stem == name);
    let main =
        entry_point.into_iter().chain(ENTRY_POINTS).find_map(|name| sources.iter().find(|path| is_called(path, name)));
    let all_in = |languages: &[Language]| {
        sources.iter().all(|path| Language::of_file(path).is_some_and(|language| languages.contains(&language)))
    };
    match (&sources[..], main) {
        ([], _) => Err(Error::new("the folder holds no source in a known language")),
        ([only], _) => Ok(only.clone()),
        _ if all_in(&[Language::C, Language::Cpp]) => {
            // One file includes them all, but for those that another one does.
            let texts: Vec<String> = sources.iter().map(|path| source(path)).collect();
            let is_included =
                |path: &&PathBuf| texts.iter().any(|text| text.contains(&format!("\"{}\"", file_name(path))));
            let paths =
                sources.iter().filter(|path| !is_included(path)).filter_map(|path| std::path::absolute(path).ok());
            let text: String = paths.map(|path| format!("#include \"{}\"\n", path.display())).collect();
            written(&format!("{}.{}", file_name(folder), if all_in(&[Language::C]) { "c" } else { "cpp" }), &text)
        }
        _ if all_in(&[Language::Java]) => {
            let main =
                main.or_else(|| sources.iter().find(|path| source(path).contains("void main"))).unwrap_or(&sources[0]);
            written(&file_name(main), &joined_java(main, &sources))
        }
        (_, Some(main)) if all_in(&[Language::Python, Language::JavaScript, Language::Rust]) => Ok(main.clone()),
        _ => Err(Error::new("the folder holds several sources that cannot be built as one")),
    }
}

/// Several classes as one file, which has its imports first and one public class.
fn joined_java(main: &Path, sources: &[PathBuf]) -> String {
    let public = pattern(r"(?m)^public\s+((?:final\s+|abstract\s+)*(?:class|interface|enum|record)\b)");
    let others =
        sources.iter().filter(|path| *path != main).map(|path| public.replace_all(&source(path), "$1").into_owned());
    let text = Vec::from_iter([source(main)].into_iter().chain(others)).join("\n");
    let (imports, code): (Vec<&str>, Vec<&str>) = text.lines().partition(|line| line.starts_with("import "));
    [imports, code].concat().join("\n")
}

/// A program's files by their paths within it.
fn contents(path: &Path) -> Result<Vec<(PathBuf, Vec<u8>)>> {
    let top = if path.is_dir() { path } else { files::parent(path) };
    let entries = WalkDir::new(path).follow_links(true).sort_by_file_name().into_iter().flatten();
    let read =
        |file: &Path| Ok((file.strip_prefix(top).unwrap_or(file).to_owned(), read_bytes(file, MAX_SOURCE_BYTES)?));
    entries.filter(|entry| entry.file_type().is_file()).map(|entry| read(entry.path())).collect()
}

/// A folder `name` in the cache with these files, on which `finish` has worked.
fn copied(name: &str, contents: &[(PathBuf, Vec<u8>)], finish: impl FnOnce(&Path) -> Result<()>) -> Result<PathBuf> {
    let key: Vec<_> = contents.iter().map(|(path, bytes)| (path, Digest::default().add(bytes).hex())).collect();
    let fill = |folder: &Path| {
        contents.iter().try_for_each(|(path, bytes)| files::write_whole(&folder.join(name).join(path), bytes))?;
        finish(&folder.join(name))
    };
    Ok(cached_folder(&format!("copy {name} {key:?}"), fill)?.join(name))
}

/// Runs `build` in a copy of the folder, and gives the `run` there.
fn run_script(folder: &Path) -> Result<PathBuf> {
    let build = |copy: &Path| {
        let run = run_command(&format!("cd {} && chmod -R u+x . && if [ -f build ]; then ./build; fi", word(copy)))?;
        match run.ending {
            Ending::Exited(0) if copy.join("run").is_file() => Ok(()),
            _ => Err(Error::new(format!("its build script made no run file: {}", abridged(&run.stderr).trim_end()))),
        }
    };
    Ok(copied(&format!("{}-built", file_name(folder)), &contents(folder)?, build)?.join("run"))
}

/// The program itself, or a copy of it if `rewrite` changes any of its texts.
pub(super) fn rewritten(path: &Path, rewrite: impl Fn(&str) -> String) -> Result<PathBuf> {
    let (mut contents, mut is_changed) = (contents(path)?, false);
    for (_, bytes) in contents.iter_mut().filter(|(_, bytes)| !bytes.contains(&0)) {
        let text = decode(bytes).into_owned();
        if let Some(new) = Some(rewrite(&text)).filter(|new| *new != text) {
            (*bytes, is_changed) = (new.into_bytes(), true);
        }
    }
    if !is_changed {
        return Ok(path.to_owned());
    }
    let copy = copied(&file_name(path), &contents, |_| Ok(()))?;
    Ok(if path.is_dir() { copy } else { copy.join(&*file_name(path)) })
}

#[cfg(test)]
mod tests {
    use super::is_python_2;

    #[test]
    fn python_2_is_told_by_its_first_line_or_its_words() {
        for old in ["#!/usr/bin/env python2\nprint(1)", "print 1", "if x: print 'a'", "n = int(raw_input())\nprint(n)"]
        {
            assert!(is_python_2(old), "{old}");
        }
        for new in [
            "print (1)",
            "# print it\nprint(1)",
            "'''\nprint it\n'''",
            "s = 'a: print b'",
            "xrange = range\nprint(xrange(2))",
        ] {
            assert!(!is_python_2(new), "{new}");
        }
    }
}
