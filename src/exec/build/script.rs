//! Prepares Python and JavaScript: a decoded copy of the source and its local modules, checked for syntax.
//!
//! The copy is linked into the scratch folder and run from there, so that `input.txt` is also
//! "beside the source", where some programs look for it.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Component, Path, PathBuf};

use walkdir::WalkDir;

use super::cache::{Cache, Digest};
use super::tool::{Tool, compile};
use super::{Compiled, Language, SOURCE_LIMIT, Source, Toolchain, judge_launch, pattern, write};
use crate::exec::os::path_bytes;
use crate::exec::{Isolation, Launch, Program};
use crate::{Result, text};

const FORK_SERVER: &str = include_str!("../servers/fork_server.py");
const BLOCKING_OUTPUT: &str = include_str!("blocking_output.cjs");
const SYNTAX_CHECK: &str =
    "import sys; sys.tracebacklimit = 0; compile(open(sys.argv[1], 'rb').read(), sys.argv[1], 'exec')";
/// Not the user's name for it, which could be `queue.py` and hide a standard module.
const MAIN: &str = "puzzlefuzz-main";
const SERVER: &str = "puzzlefuzz-server.py";

/// Files by their path below the source's folder.
type Bundle = BTreeMap<PathBuf, Vec<u8>>;

/// The Python source of a probe.
pub(in crate::exec) struct Instrumentation {
    /// Compiles the file that it is given.
    pub compiler: &'static str,
    /// The module that the server starts each case from.
    pub runtime: &'static str,
}

pub(super) fn build_python(source: &Source, tools: &Toolchain, fingerprint: &mut Digest) -> Result<Compiled<Program>> {
    Ok(python(source, tools, fingerprint, None)?.map(|(program, _)| program))
}

/// Gives the probe's folder too.
pub(in crate::exec) fn build_python_probe(
    source: &Source,
    tools: &Toolchain,
    probe: &Instrumentation,
) -> Result<Compiled<(Program, PathBuf)>> {
    if source.text.contains("numba") {
        return Ok(Err("numba cannot compile a probe's calls".to_owned()));
    }
    python(source, tools, &mut Digest::default(), Some(probe))
}

fn python(
    source: &Source,
    tools: &Toolchain,
    fingerprint: &mut Digest,
    probe: Option<&Instrumentation>,
) -> Result<Compiled<(Program, PathBuf)>> {
    let python = Tool::find(Language::Python, "--python", tools.python.as_deref(), &["python3", "python"])?;
    let python = python.unwrapped(Language::Python)?;
    let main = format!("{MAIN}.py");
    let mut bundle = gather(source, &main, python_text, python_imports, fingerprint)?;
    bundle.insert(SERVER.into(), FORK_SERVER.into());
    if let Some(probe) = probe {
        bundle.insert("puzzlefuzz-probe.py".into(), probe.runtime.into());
        bundle.insert("puzzlefuzz-instrument.py".into(), probe.compiler.into());
    }
    let check = |folder: &Path| match probe {
        Some(_) => python.launch().with(["-IS"]).with([folder.join("puzzlefuzz-instrument.py")]),
        None => python.launch().with(["-ISc", SYNTAX_CHECK]),
    };
    Ok(store(source, &bundle, &main, &python, check)?.map(|(folder, mut links)| {
        links.retain(|(name, _)| *name == *main);
        // With a fixed hash seed, the order of a set is the same in every start, warm or cold.
        let launch = judge_launch([&python.path]).with(&python.flags).setting("PYTHONHASHSEED", "0");
        let launch = launch.setting("PYTHONUTF8", "1").setting("PYTHONUNBUFFERED", "");
        let server = launch.clone().with([folder.join(SERVER)]).with([&main]);
        let (cold, warm) = match probe {
            Some(_) => (server.clone().setting("PUZZLEFUZZ_PROBE", "cold"), server.setting("PUZZLEFUZZ_PROBE", "warm")),
            None => (launch.with([&main]), server),
        };
        (Program { cold, warm: Some((warm, Isolation::Fork)), links, alias: alias(main, source) }, folder)
    }))
}

pub(super) fn build_javascript(
    source: &Source,
    tools: &Toolchain,
    memory_bytes: u64,
    fingerprint: &mut Digest,
) -> Result<Compiled<Program>> {
    let node = Tool::find(Language::JavaScript, "--node", tools.node.as_deref(), &["node", "nodejs"])?;
    let node = node.unwrapped(Language::JavaScript)?;
    let is_module = pattern(r#"(?m)^import\b[^(\n]*["']"#).is_match(&source.text)
        || source.path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("mjs"));
    let main = format!("{MAIN}.{}", if is_module { "mjs" } else { "cjs" });
    let decoded = |bytes: &[u8]| text::decode(bytes).into_owned().into_bytes();
    let bundle = gather(source, &main, decoded, javascript_imports, fingerprint)?;
    let flags = node_flags()?;
    Ok(store(source, &bundle, &main, &node, |_| node.launch().with(["--check"]))?.map(|(_, links)| {
        let stack_kib = (memory_bytes / 1024 * 7 / 8).min(1 << 20);
        let sizes = [format!("--stack-size={stack_kib}"), format!("--max-old-space-size={}", memory_bytes >> 20)];
        let launch = judge_launch([&node.path]).with(flags).with(sizes).with(["--preserve-symlinks-main"]);
        Program { cold: launch.with(&node.flags).with([&main]), warm: None, links, alias: alias(main, source) }
    }))
}

/// What Node.js needs to print as it does on a judge.
pub(super) fn node_flags() -> Result<[OsString; 2]> {
    let name = "blocking_output.cjs";
    let fill = |folder: &Path| write(&folder.join(name), BLOCKING_OUTPUT).map(Ok);
    let folder = Cache::open()?.entry(Digest::default().add(BLOCKING_OUTPUT), fill)?.map_err(crate::Error::new)?;
    Ok(["--require".into(), folder.join(name).into()])
}

/// The copy's name, and the user's for it.
fn alias(main: String, source: &Source) -> Option<(String, String)> {
    Some((main, source.path.display().to_string()))
}

/// The source, and every file of its folder that it imports, directly or not.
fn gather(
    source: &Source,
    main: &str,
    decoded: fn(&[u8]) -> Vec<u8>,
    imports: fn(&str, &Path, &Path) -> Vec<PathBuf>,
    fingerprint: &mut Digest,
) -> Result<Bundle> {
    let mut bundle = Bundle::from([(main.into(), decoded(&source.bytes))]);
    let mut wanted = imports(&source.text, &source.folder, Path::new(""));
    while let Some(path) = wanted.pop() {
        let is_itself = source.path.file_name() == Some(path.as_os_str());
        if !is_itself && !bundle.contains_key(&path) && source.folder.join(&path).is_file() {
            let bytes = text::read_bytes(&source.folder.join(&path), SOURCE_LIMIT).map_err(crate::Error::new)?;
            wanted.extend(imports(&text::decode(&bytes), &source.folder, path.parent().unwrap_or(&path)));
            bundle.insert(path, decoded(&bytes));
        }
    }
    add_bundle(fingerprint, &bundle);
    Ok(bundle)
}

fn add_bundle(digest: &mut Digest, bundle: &Bundle) {
    for (path, contents) in bundle {
        digest.add(path_bytes(path)).add(contents);
    }
}

type Links = Vec<(OsString, PathBuf)>;

/// Puts the bundle in the cache if `check` passes its main file. Gives the folder, and links to all in it.
fn store(
    source: &Source,
    bundle: &Bundle,
    main: &str,
    tool: &Tool,
    check: impl FnOnce(&Path) -> Launch,
) -> Result<Compiled<(PathBuf, Links)>> {
    let mut key = tool.key(None)?;
    add_bundle(&mut key, bundle);
    let entry = Cache::open()?.entry(&key, |folder| {
        for (path, contents) in bundle {
            write(&folder.join(path), contents)?;
        }
        let copy = folder.join(main);
        let checked = compile(check(folder).with([&copy]))?;
        Ok(checked.map_err(|words| words.replace(&*copy.to_string_lossy(), &source.path.to_string_lossy())))
    })?;
    Ok(entry.map(|folder| {
        let mut links: Links =
            bundle.keys().filter_map(|path| path.iter().next()).map(|top| (top.into(), folder.join(top))).collect();
        links.dedup();
        (folder, links)
    }))
}

/// UTF-8, with any `coding:` comment disarmed, since it may no longer be true.
pub(super) fn python_text(bytes: &[u8]) -> Vec<u8> {
    let text = text::decode(bytes);
    let declaration = pattern(r"\A((?:[ \t]*(?:#.*)?\r?\n)??[ \t]*#.*?coding[:=][ \t]*)([-\w.]+)");
    let declared = declaration.captures(&text).and_then(|found| encoding_rs::Encoding::for_label(found[2].as_bytes()));
    let text = match declared {
        Some(encoding) if str::from_utf8(bytes).is_err() => match encoding.decode(bytes) {
            (as_declared, _, false) => as_declared,
            _ => text,
        },
        _ => text,
    };
    declaration.replace(&text, "${1}utf-8").into_owned().into_bytes()
}

/// The files below `folder` that the import statements could mean.
fn python_imports(text: &str, folder: &Path, _importer: &Path) -> Vec<PathBuf> {
    let statements = pattern(r"(?m)(?:^|[;:])[ \t]*(?:from[ \t]+([^\s.]+)|import[ \t]+([^\n;#]+))");
    let mut paths = Vec::new();
    for found in statements.captures_iter(text) {
        let list = found.get(1).or(found.get(2)).map_or("", |list| list.as_str());
        let names = list.split(',').filter_map(|item| item.trim().split(['.', ' ', '\t']).next());
        for name in names.filter(|name| !name.is_empty() && !name.contains('/')) {
            paths.push(format!("{name}.py").into());
            let package = WalkDir::new(folder.join(name)).sort_by_file_name().into_iter().flatten();
            let modules = package.filter(|entry| entry.path().extension().is_some_and(|extension| extension == "py"));
            paths.extend(modules.filter_map(|entry| Some(entry.path().strip_prefix(folder).ok()?.to_owned())));
        }
    }
    paths
}

/// The files that `require("./x")` and `from "./x"` could mean, in a file of the folder `importer`.
fn javascript_imports(text: &str, _folder: &Path, importer: &Path) -> Vec<PathBuf> {
    let mentions = pattern(r#"(?:require|import|from)\s*\(?\s*["'](\.\.?/[^"'\n]+)["']"#);
    let below_folder = |path: PathBuf| {
        path.components().try_fold(PathBuf::new(), |mut plain, part| match part {
            Component::ParentDir => plain.pop().then_some(plain),
            Component::Normal(name) => Some(plain.join(name)),
            _ => Some(plain),
        })
    };
    let spellings = mentions
        .captures_iter(text)
        .flat_map(|found| ["", ".js", ".json", "/index.js"].map(|ending| format!("{}{ending}", &found[1])));
    spellings.filter_map(|path| below_folder(importer.join(path))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn python_source_becomes_utf8_whatever_it_declares() {
        assert_eq!(python_text(b"# coding: cp949\n'\xc0\xb7'"), "# coding: utf-8\n'윷'".as_bytes());
        assert_eq!(python_text(b"#!x\n# coding=latin1\n'\xc0\xb7'"), "#!x\n# coding=utf-8\n'À·'".as_bytes());
        assert_eq!(python_text(b"x = '# coding: a'"), b"x = '# coding: a'");
    }
}
