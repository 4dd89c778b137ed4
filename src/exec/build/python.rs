//! Prepares Python, plain or as a probe.

use std::collections::{BTreeMap, VecDeque};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::Duration;

use walkdir::WalkDir;

use super::cache::Cache;
use super::digest::Digest;
use super::scan;
use super::script::{Bundle, Module};
use super::tool::Tool;
use super::{BuildMode, Compiled, Language, Source, Toolchain, judge_launch, pattern};
use crate::exec::shared::Inline;
use crate::exec::{Bounds, Ending, Isolation, Launch, Policy, Program, Runner};
use crate::threads::lock;
use crate::{Error, Result, text};

/// One for each problem of a contest, as each hides other files.
const INTERPRETERS_KEPT: usize = 32;
/// A source that takes longer to compile is left to a process of its own.
const CHECK_TIME: Duration = Duration::from_secs(5);
const FORK_SERVER: &str = include_str!("../servers/fork_server.py");
const SERVER: &str = "puzzlefuzz-server.py";
const DRIVER: &str = "puzzlefuzz-driver.py";
const PROBE_COMPILER: &str = "puzzlefuzz-instrument.py";
// These two are Python 2 as well as 3.
const SYNTAX_CHECK: &str =
    "import sys; sys.tracebacklimit = 0; compile(open(sys.argv[1], 'rb').read(), sys.argv[1], 'exec')";
const LIST_MODULES: &str = "import sys; del sys.path[0]; import pkgutil; \
                            print(' '.join([m[1] for m in pkgutil.iter_modules()] + list(sys.builtin_module_names)))";

/// A module that runs a source: by its `prepare(names, source)` and `run(code, names)`, or as a script with the path.
#[derive(Debug, PartialEq)]
pub(crate) struct PythonDriver {
    pub module: &'static str,
    /// The JSON that the module has as `CALL`, which tells it what to call.
    pub call: String,
}

/// The Python source of a probe.
pub(in crate::exec) struct Instrumentation {
    /// Compiles the file that it is given.
    pub compiler: &'static str,
    /// The module that the server starts each case from.
    pub runtime: &'static str,
}

pub(super) fn build_plain(
    source: &Source,
    tools: &Toolchain,
    memory_bytes: u64,
    fingerprint: &mut Digest,
) -> Result<Compiled<Program>> {
    let python = find(source, tools)?;
    let bundle = gather(source, tools, &python, fingerprint)?;
    if tools.is_one_of_many
        && bundle.files.len() == 1
        && let Some(program) = build_inline(source, tools, &python, &bundle, memory_bytes)?
    {
        return Ok(program);
    }
    Ok(store(source, &python, bundle, None)?.map(|(program, _)| program))
}

fn gather(source: &Source, tools: &Toolchain, python: &Tool, fingerprint: &mut Digest) -> Result<Bundle> {
    let libraries = library_folders(source, tools, &python.policy);
    let has_folders = !libraries.is_empty() || source.folder.is_dir();
    let imported = |text: &str, _: &Path| {
        if has_folders { imports(text, &source.folder, &libraries, python) } else { Ok(Vec::new()) }
    };
    let mut bundle = Bundle::gather(source, "py", &python.policy, imported)?.decoded(readable);
    bundle.add_to(fingerprint);
    bundle.files.extend(super::data_files::read(source, &tools.data_files)?);
    Ok(bundle)
}

/// With a fixed hash seed, the order of a set is the same in every start, warm or cold.
fn launch(python: &Tool, folder: &Path) -> Launch {
    let launch = judge_launch(python.policy.clone().reading([folder]), [&python.path]).with(&python.flags);
    launch.setting("PYTHONHASHSEED", "0").setting("PYTHONUTF8", "1")
}

/// The commands that start the source's copy, cold and as a server. Our own files are in `folder`.
fn launches(source: &Source, python: &Tool, folder: &Path, main: &str) -> [Launch; 2] {
    let driver = source.python_driver.as_ref();
    let launch = driver.iter().fold(launch(python, folder), |launch, it| launch.setting("PUZZLEFUZZ_CALL", &it.call));
    let server = launch.clone().with([folder.join(SERVER)]).with([main]);
    [launch.with(driver.map(|_| folder.join(DRIVER))).with([main]), server]
}

/// The folder in the cache that holds only the server, and this driver.
fn server_folder(driver: Option<&'static str>) -> Result<PathBuf> {
    static FOLDERS: Mutex<BTreeMap<Option<&str>, PathBuf>> = Mutex::new(BTreeMap::new());
    let mut folders = lock(&FOLDERS);
    if let Some(folder) = folders.get(&driver) {
        return Ok(folder.clone());
    }
    let fill = |folder: &Path| {
        driver.iter().try_for_each(|module| super::write(&folder.join(DRIVER), module))?;
        super::write(&folder.join(SERVER), FORK_SERVER).map(Ok)
    };
    let folder = Cache::open()?.entry(Digest::default().add(FORK_SERVER).add(driver.unwrap_or_default()), fill)?;
    Ok(folders.entry(driver).or_insert(folder.map_err(Error::new)?).clone())
}

/// A program of one file, which needs no entry in the cache and no process to check its syntax.
/// `None` where this Python has no shared interpreter.
fn build_inline(
    source: &Source,
    tools: &Toolchain,
    python: &Tool,
    bundle: &Bundle,
    memory_bytes: u64,
) -> Result<Option<Compiled<Program>>> {
    /// Whether each Python that was tried could be shared.
    static IS_SUITED: Mutex<BTreeMap<PathBuf, bool>> = Mutex::new(BTreeMap::new());
    let is_suited = lock(&IS_SUITED).get(&python.path).copied();
    if is_suited == Some(false) {
        return Ok(None);
    }
    let driver = source.python_driver.as_deref();
    let folder = server_folder(driver.map(|driver| driver.module))?;
    let [cold, server] = launches(source, python, &folder, &bundle.main);
    let mode = if python.policy.is_confined() { "confined" } else { "free" };
    let mut interpreter = server.clone().setting("PUZZLEFUZZ_SHARED", mode);
    if driver.is_some() {
        interpreter = interpreter.setting("PUZZLEFUZZ_CALL", "{}");
    }
    let text = &bundle.files[Path::new(&bundle.main)];
    let Some(inline) = Inline::new(&bundle.main, text, driver.map(|driver| &*driver.call), interpreter) else {
        return Ok(None);
    };
    let program = Program {
        warm: Some((server, Isolation::Fork)),
        links: Vec::new(),
        inline: Some(inline),
        ..bundle.program(source, &folder, cold)
    };
    if tools.skips_syntax_check && is_suited == Some(true) {
        return Ok(Some(Ok(program)));
    }
    let bounds = Bounds { cpu: CHECK_TIME, memory_bytes, output_bytes: super::SOURCE_LIMIT as u64 };
    let checked = Runner::new(source.name(), program.clone(), bounds).check_syntax()?;
    lock(&IS_SUITED).entry(python.path.clone()).or_insert(checked.is_some());
    Ok(match checked {
        Some(run) if run.ending == Ending::Exited(0) => Some(Ok(program)),
        Some(run) if run.ending == Ending::Exited(1) => Some(Err(text::printable(run.stderr.trim_ascii()))),
        _ => None,
    })
}

/// Puts the program in the cache. Gives its folder too.
fn store(
    source: &Source,
    python: &Tool,
    mut bundle: Bundle,
    probe: Option<&Instrumentation>,
) -> Result<Compiled<(Program, PathBuf)>> {
    bundle.files.insert(SERVER.into(), FORK_SERVER.into());
    if let Some(driver) = &source.python_driver {
        bundle.files.insert(DRIVER.into(), driver.module.into());
    }
    if let Some(probe) = probe {
        bundle.files.insert("puzzlefuzz-probe.py".into(), probe.runtime.into());
        bundle.files.insert(PROBE_COMPILER.into(), probe.compiler.into());
    }
    let check = |folder: &Path| match probe {
        Some(_) => python.launch().with(["-IS"]).with([folder.join(PROBE_COMPILER)]),
        None => python.launch().with(["-ESc", SYNTAX_CHECK]),
    };
    Ok(bundle.store(source, python, Some(check))?.map(|folder| {
        let [cold, server] = launches(source, python, &folder, &bundle.main);
        let (cold, warm) = match probe {
            Some(_) => (server.clone().setting("PUZZLEFUZZ_PROBE", "cold"), server.setting("PUZZLEFUZZ_PROBE", "warm")),
            None => (cold, server),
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
    let python = find(source, tools)?;
    store(source, &python, gather(source, tools, &python, &mut Digest::default())?, Some(probe))
}

/// Working out what an interpreter may read takes longer than a small program's run, so the last few are kept.
fn find(source: &Source, tools: &Toolchain) -> Result<Tool> {
    static KEPT: Mutex<VecDeque<(Toolchain, Tool)>> = Mutex::new(VecDeque::new());
    if !tools.is_one_of_many || source.text.starts_with("#!") {
        return look_for(source, tools);
    }
    let is_alike =
        |known: &Toolchain| (&known.sandbox, &known.python, known.mode) == (&tools.sandbox, &tools.python, tools.mode);
    if let Some((_, python)) = lock(&KEPT).iter().find(|(known, _)| is_alike(known)) {
        return Ok(python.clone());
    }
    let python = look_for(source, tools)?;
    let mut kept = lock(&KEPT);
    kept.truncate(INTERPRETERS_KEPT - 1);
    kept.push_front((tools.clone(), python.clone()));
    Ok(python)
}

fn look_for(source: &Source, tools: &Toolchain) -> Result<Tool> {
    let policy = Policy::new(&tools.sandbox)?;
    let find = |usual: &[&str]| Tool::find(Language::Python, "--python", tools.python.as_deref(), usual, &policy);
    let first_line = source.text.lines().next().filter(|line| line.starts_with("#!")).unwrap_or_default();
    let is_old = first_line.contains("python2") && source.python_driver.is_none();
    let old = is_old.then(|| find(&["python2", "python2.7", "pypy2"]).ok());
    let mut python = old.flatten().map_or_else(|| find(&["python3", "python", "py"]), Ok)?;
    python.flags.retain(|flag| !(tools.mode == BuildMode::Asserting && matches!(&**flag, "-O" | "-OO")));
    Ok(python)
}

/// Where modules may be, other than beside the source. A program that changes `sys.path` does so
/// from its own place, which is not that of the copy that runs.
fn library_folders(source: &Source, tools: &Toolchain, policy: &Policy) -> Vec<PathBuf> {
    let mut folders = Vec::new();
    if source.text.contains("sys.path") {
        let start = source.real_folder();
        let lines: Vec<_> =
            source.text.lines().filter(|line| line.contains("path") || line.contains("__file__")).collect();
        let texts = pattern(r#"["']([^"'\n]+)["']"#);
        let mut named: Vec<_> = lines.iter().flat_map(|line| texts.captures_iter(line)).take(32).collect();
        let is_absolute = |name: &str| Path::new(name).is_absolute() && Path::new(name).is_dir();
        // It finds the modules in such a folder itself, if it may read that.
        let absolute = named.extract_if(.., |name| is_absolute(&name[1])).map(|name| PathBuf::from(&name[1]));
        folders.extend(absolute.filter(|folder| !policy.can_read(folder)));
        for folder in start.ancestors().take(4) {
            folders.extend(named.iter().map(|name| folder.join(name[1].trim_start_matches('/'))));
            folders.push(folder.to_owned());
        }
        folders.retain(|folder| folder.is_dir());
    }
    // A folder on this path is unreadable if it also holds the user's work.
    let search_path = std::env::var_os("PYTHONPATH").unwrap_or_default();
    folders
        .extend(std::env::split_paths(&search_path).filter(|folder| folder.is_absolute() && !policy.can_read(folder)));
    [&folders[..], &tools.include_folders].concat()
}

/// The source as Python can read it. Python itself decodes a file that is in the encoding which it declares. Any
/// other becomes UTF-8, and so must its `coding:` comment.
pub(super) fn readable(bytes: &[u8]) -> Vec<u8> {
    let text = text::decode(bytes);
    if !text.contains("coding") {
        return text.into_owned().into();
    }
    let declaration = pattern(r"\A((?:[ \t]*(?:#.*)?\r?\n)??[ \t]*#.*?coding[:=][ \t]*)([-.[:word:]]+)");
    let declares_other = declaration.captures(&text).is_some_and(|found| !found[2].to_lowercase().starts_with("utf"));
    let is_unicode = str::from_utf8(bytes).is_ok() || bytes.contains(&0);
    if declares_other && !is_unicode {
        bytes.to_vec()
    } else {
        declaration.replace(&text, "${1}utf-8").into_owned().into()
    }
}

/// The files that the import statements could mean. A library's never hide an installed module.
fn imports(text: &str, own_folder: &Path, libraries: &[PathBuf], python: &Tool) -> Result<Vec<Module>> {
    let statements = pattern(r"(?m)(?:^|[;:])[ \t]*(?:from[ \t]+([^\s.]+)|import[ \t]+([^\n;#]+))");
    let mut modules = Vec::new();
    let code = scan::without_comments(text, Language::Python);
    for found in statements.captures_iter(&code) {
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
    fn python_source_is_in_the_encoding_that_it_declares() {
        let declared: [&[u8]; 5] = [
            b"# coding: cp949\n'\xc0\xb7'",
            b"#!x\n# coding=latin1\n'\xc0\xb7'",
            b"# coding: cp932\n'\x95\x5c'",
            b"# coding: euc_jp\n'\xa4\xa2'",
            b"x = '# coding: a'",
        ];
        assert_eq!(declared.map(readable), declared);
        let saved_again = "# coding: utf-8\n'윷놀이'".as_bytes();
        assert_eq!(readable("# coding: cp949\n'윷놀이'".as_bytes()), saved_again);
        assert_eq!(readable(b"# coding: utf-8\n'\xc0\xb7\xb3\xee\xc0\xcc'"), saved_again);
    }
}
