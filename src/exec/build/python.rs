//! Prepares Python, plain or as a probe.

use std::path::{Path, PathBuf};

use encoding_rs::Encoding;
use walkdir::WalkDir;

use super::cache::Digest;
use super::script::{Bundle, Module};
use super::tool::Tool;
use super::{Compiled, Language, Source, Toolchain, judge_launch, pattern};
use crate::exec::{Isolation, Program};
use crate::{Result, text};

const FORK_SERVER: &str = include_str!("../servers/fork_server.py");
const SERVER: &str = "puzzlefuzz-server.py";
const PROBE_COMPILER: &str = "puzzlefuzz-instrument.py";
// These two are Python 2 as well as 3.
const SYNTAX_CHECK: &str =
    "import sys; sys.tracebacklimit = 0; compile(open(sys.argv[1], 'rb').read(), sys.argv[1], 'exec')";
const LIST_MODULES: &str = "import sys; del sys.path[0]; import pkgutil; \
                            print(' '.join([m[1] for m in pkgutil.iter_modules()] + list(sys.builtin_module_names)))";
/// Python's names for encodings that the web calls otherwise.
const ENCODING_NAMES: [(&str, &str); 9] = [
    ("cp932", "shift_jis"),
    ("shiftjis", "shift_jis"),
    ("mskanji", "shift_jis"),
    ("eucjp", "euc-jp"),
    ("cp936", "gbk"),
    ("cp949", "euc-kr"),
    ("cp950", "big5"),
    ("cp874", "windows-874"),
    ("latin1", "latin1"),
];

/// The Python source of a probe.
pub(in crate::exec) struct Instrumentation {
    /// Compiles the file that it is given.
    pub compiler: &'static str,
    /// The module that the server starts each case from.
    pub runtime: &'static str,
}

/// Gives the program's folder too.
pub(super) fn build(
    source: &Source,
    tools: &Toolchain,
    fingerprint: &mut Digest,
    probe: Option<&Instrumentation>,
) -> Result<Compiled<(Program, PathBuf)>> {
    let python = find(source, tools)?;
    let libraries = library_folders(source, tools);
    let bundle = Bundle::gather(source, "py", |text, _| imports(text, &source.folder, &libraries, &python))?;
    // Stored runs hold fingerprints that were made with only the web's names for encodings.
    bundle.decoded(|bytes| decode_by(bytes, |name| Encoding::for_label(name.as_bytes()))).add_to(fingerprint);
    let mut bundle = bundle.decoded(decode);
    bundle.files.insert(SERVER.into(), FORK_SERVER.into());
    if let Some(probe) = probe {
        bundle.files.insert("puzzlefuzz-probe.py".into(), probe.runtime.into());
        bundle.files.insert(PROBE_COMPILER.into(), probe.compiler.into());
    }
    let check = |folder: &Path| match probe {
        Some(_) => python.launch().with(["-IS"]).with([folder.join(PROBE_COMPILER)]),
        None => python.launch().with(["-ESc", SYNTAX_CHECK]),
    };
    Ok(bundle.store(source, &python, check)?.map(|folder| {
        // With a fixed hash seed, the order of a set is the same in every start, warm or cold.
        let launch = judge_launch([&python.path]).with(&python.flags).setting("PYTHONHASHSEED", "0");
        let launch = launch.setting("PYTHONUTF8", "1");
        let server = launch.clone().with([folder.join(SERVER)]).with([&bundle.main]);
        let (cold, warm) = match probe {
            Some(_) => (server.clone().setting("PUZZLEFUZZ_PROBE", "cold"), server.setting("PUZZLEFUZZ_PROBE", "warm")),
            None => (launch.with([&bundle.main]), server),
        };
        let mut program = Program { warm: Some((warm, Isolation::Fork)), ..bundle.program(source, &folder, cold) };
        // Python follows a link to the modules beside its target. On Windows our links are copies.
        program.links.retain(|(name, _)| cfg!(windows) || *name == *bundle.main);
        (program, folder)
    }))
}

pub(in crate::exec) fn build_probe(
    source: &Source,
    tools: &Toolchain,
    probe: &Instrumentation,
) -> Result<Compiled<(Program, PathBuf)>> {
    if source.text.contains("numba") {
        return Ok(Err("numba cannot compile a probe's calls".to_owned()));
    }
    build(source, tools, &mut Digest::default(), Some(probe))
}

fn find(source: &Source, tools: &Toolchain) -> Result<Tool> {
    let find = |usual: &[&str]| Tool::find(Language::Python, "--python", tools.python.as_deref(), usual);
    let first_line = source.text.lines().next().filter(|line| line.starts_with("#!")).unwrap_or_default();
    let old = first_line.contains("python2").then(|| find(&["python2", "python2.7", "pypy2"]).ok());
    let mut python = old.flatten().map_or_else(|| find(&["python3", "python", "py"]), Ok)?;
    python.flags.retain(|flag| !(tools.assertions && matches!(&**flag, "-O" | "-OO")));
    Ok(python)
}

/// Where modules may be, other than beside the source. A program that changes `sys.path` does so
/// from its own place, which is not that of the copy that runs.
fn library_folders(source: &Source, tools: &Toolchain) -> Vec<PathBuf> {
    let mut folders = Vec::new();
    if source.text.contains("sys.path") {
        let start = source.real_folder();
        let lines: Vec<_> =
            source.text.lines().filter(|line| line.contains("path") || line.contains("__file__")).collect();
        let texts = pattern(r#"["']([^"'\n]+)["']"#);
        let mut named: Vec<_> = lines.iter().flat_map(|line| texts.captures_iter(line)).take(32).collect();
        named.retain(|name| !(Path::new(&name[1]).is_absolute() && Path::new(&name[1]).is_dir()));
        for folder in start.ancestors().take(4) {
            folders.extend(named.iter().map(|name| folder.join(name[1].trim_start_matches('/'))));
            folders.push(folder.to_owned());
        }
        folders.retain(|folder| folder.is_dir());
    }
    [&folders[..], &tools.include_folders].concat()
}

/// UTF-8, with any `coding:` comment disarmed, since it may no longer be true.
pub(super) fn decode(bytes: &[u8]) -> String {
    decode_by(bytes, |name| {
        let short = name.to_lowercase().replace(['-', '_'], "");
        let known = ENCODING_NAMES.iter().find(|(python, _)| *python == short).map(|(_, web)| (*web).to_owned());
        known
            .into_iter()
            .chain([name.to_owned(), name.replace('_', "-")])
            .find_map(|name| Encoding::for_label(name.as_bytes()))
    })
}

fn decode_by(bytes: &[u8], encoding_named: fn(&str) -> Option<&'static Encoding>) -> String {
    let text = text::decode(bytes);
    let declaration = pattern(r"\A((?:[ \t]*(?:#.*)?\r?\n)??[ \t]*#.*?coding[:=][ \t]*)([-\w.]+)");
    let text = match declaration.captures(&text).and_then(|found| encoding_named(&found[2])) {
        Some(encoding) if str::from_utf8(bytes).is_err() => match encoding.decode(bytes) {
            (as_declared, _, false) => as_declared,
            _ => text,
        },
        _ => text,
    };
    declaration.replace(&text, "${1}utf-8").into_owned()
}

/// The files that the import statements could mean. A library's never hide an installed module.
fn imports(text: &str, own_folder: &Path, libraries: &[PathBuf], python: &Tool) -> Result<Vec<Module>> {
    let statements = pattern(r"(?m)(?:^|[;:])[ \t]*(?:from[ \t]+([^\s.]+)|import[ \t]+([^\n;#]+))");
    let mut modules = Vec::new();
    for found in statements.captures_iter(text) {
        let list = found.get(1).or(found.get(2)).map_or("", |list| list.as_str());
        let names = list.split(',').filter_map(|item| item.trim().split(['.', ' ', '\t']).next());
        for name in names.filter(|name| !name.is_empty() && !name.contains('/')) {
            let file = PathBuf::from(format!("{name}.py"));
            let holds = |folder: &Path| folder.join(&file).is_file() || folder.join(name).is_dir();
            let is_installed = || {
                Ok::<_, crate::Error>(
                    python.answer(["-c", LIST_MODULES])?.split_whitespace().any(|known| known == name),
                )
            };
            let folder = match libraries.iter().find(|folder| !holds(own_folder) && holds(folder)) {
                Some(library) if !is_installed()? => library,
                _ => own_folder,
            };
            let package = WalkDir::new(folder.join(name)).sort_by_file_name().into_iter().flatten();
            let files = package.filter(|entry| entry.path().extension().is_some_and(|extension| extension == "py"));
            let paths = files.filter_map(|entry| Some(entry.path().strip_prefix(folder).ok()?.to_owned()));
            modules.extend(paths.chain([file]).map(|path| (folder.to_owned(), path)));
        }
    }
    Ok(modules)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn python_source_becomes_utf8_whatever_it_declares() {
        assert_eq!(decode(b"# coding: cp949\n'\xc0\xb7'"), "# coding: utf-8\n'윷'");
        assert_eq!(decode(b"#!x\n# coding=latin1\n'\xc0\xb7'"), "#!x\n# coding=utf-8\n'À·'");
        assert_eq!(decode(b"# coding: cp932\n'\x95\x5c'"), "# coding: utf-8\n'表'");
        assert_eq!(decode(b"# coding: euc_jp\n'\xa4\xa2'"), "# coding: utf-8\n'あ'");
        assert_eq!(decode(b"x = '# coding: a'"), "x = '# coding: a'");
    }
}
