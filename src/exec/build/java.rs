//! Builds Java, whatever its class and package are called.

use std::collections::BTreeSet;
use std::env::consts::EXE_EXTENSION;
use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use regex::NoExpand;

use super::cache::Cache;
use super::digest::Digest;
use super::java_names::{names, undeclared};
use super::scan;
use super::tool::{Tool, compile};
use super::words::on_path;
use super::{
    BuildMode, Compiled, Language, SOURCE_LIMIT, Source, Toolchain, judge_launch, named_code, pattern, real_path, write,
};
use crate::error::fail;
use crate::exec::sandbox::{Policy, denial};
use crate::exec::{Isolation, Program};
use crate::{Result, text};

const SERVER: [(&str, &str); 3] = [
    ("Server", include_str!("../servers/Server.java")),
    ("Case", include_str!("../servers/Case.java")),
    ("Rewriter", include_str!("../servers/Rewriter.java")),
];
const JAVAC_FLAGS: [&str; 8] = [
    "-J-XX:+UseSerialGC",
    "-J-XX:TieredStopAtLevel=1",
    "-J-XX:-UsePerfData",
    "-encoding",
    "UTF-8",
    "-nowarn",
    "-proc:none",
    // The newer way to join strings takes milliseconds to link, in every case.
    "-XDstringConcat=inline",
];
const JVM_FLAGS: [&str; 7] = [
    "-XX:+UseSerialGC",
    "-XX:-UsePerfData",
    "-XX:MaxJavaStackTraceDepth=16",
    "-Dfile.encoding=UTF-8",
    "-Duser.language=en",
    "-DONLINE_JUDGE=true",
    // Java ignores TMPDIR, and only the working folder may be written.
    "-Djava.io.tmpdir=.",
];

/// A file's name without `.java`, and its text.
type File = (String, String);

pub(super) fn build(
    source: &Source,
    toolchain: &Toolchain,
    memory_bytes: u64,
    fingerprint: &mut Digest,
) -> Result<Compiled<Program>> {
    let (java, javac) = find_jdk(toolchain)?;
    let (cache, key) = (Cache::open()?, javac.key(javac.is_script().then_some("-version"))?);
    let names = names(&source.text, &source.path.file_stem().unwrap_or_default().to_string_lossy());
    if names.file.len() > 200 {
        return Ok(Err("the name of the public class is too long for a file".to_owned()));
    }
    // A folder of solutions may hold a `Stack.java`, so other files are used only if the source needs some.
    let (others, withheld) = if toolchain.units.is_empty() {
        other_files(source, &toolchain.include_folders, &javac.policy)
    } else {
        (read_units(toolchain)?, Vec::new())
    };
    let files = [vec![(names.file.clone(), source.text.clone())], others].concat();
    let needs_others =
        !toolchain.units.is_empty() || (files.len() > 1 && cache.find(&files_key(&key, &files)).is_some());
    let mut used = if needs_others { &files } else { &files[..1] };
    let mut compiled = compile_all(&cache, &javac, &key, used)?;
    if compiled.is_err() && used.len() < files.len() {
        used = &files;
        compiled = compile_all(&cache, &javac, &key, used)?;
    }
    let classes = match compiled {
        Ok(classes) => classes,
        Err(words) => {
            let copy = pattern(&format!(r"(?m)^{}\.java:", regex::escape(&names.file)));
            let mut words = copy.replace_all(&words, NoExpand(&format!("{}:", source.path.display()))).into_owned();
            if let Some(path) = withheld.first().filter(|_| words.contains("cannot find symbol")) {
                words = words.replacen("symbol", &format!("symbol; {}", denial::explain_path(path)), 1);
            }
            return Ok(Err(words));
        }
    };
    *fingerprint = files_key(fingerprint, &used[1..]);
    if !source.text.contains("main") {
        return Ok(Err(format!("{}: error: there is no main method", source.path.display())));
    }
    let jvm =
        judge_launch(java.policy.clone().reading([&classes]), [&java.path]).with(jvm_flags(toolchain, memory_bytes));
    let jvm = jvm.with(java.flags.iter().filter(|flag| !(toolchain.mode == BuildMode::Asserting && *flag == "-da")));
    let jvm = jvm.setting("LC_ALL", "C.UTF-8").with(["-cp"]);
    let server = SERVER.map(|(name, text)| (name.to_owned(), text.to_owned()));
    let server = cfg!(target_os = "linux").then(|| compile_all(&cache, &javac, &key, &server)).transpose()?;
    let warm = server.and_then(Compiled::ok).map(|server| {
        let launch = jvm.clone().reading([&server]).with([server]).with(["puzzlefuzz.Server"]).with([&classes]);
        (launch.with([&names.main_class]), Isolation::ClassLoader)
    });
    Ok(Ok(Program { cold: jvm.with([classes]).with([names.main_class]), warm, ..Program::default() }))
}

/// Each gets a folder of its own, as two packages may have classes of one name.
fn read_units(toolchain: &Toolchain) -> Result<Vec<File>> {
    let read = |(number, path): (usize, &PathBuf)| {
        let name = path.file_stem().unwrap_or_default().to_string_lossy();
        Ok((format!("other/{number}/{name}"), text::read_text(path, SOURCE_LIMIT)?))
    };
    toolchain.units.iter().enumerate().map(read).collect()
}

/// The files of the classes that the source names but does not declare, directly or not, and those that the
/// sandbox keeps from it.
fn other_files(source: &Source, libraries: &[PathBuf], policy: &Policy) -> (Vec<File>, Vec<PathBuf>) {
    let mut withheld = Vec::new();
    let own = source.real_folder();
    let roots: Vec<_> = own.ancestors().take(6).chain(libraries.iter().map(PathBuf::as_path)).collect();
    let imports = pattern(r"import\s+(?:static\s+)?([^\s;]+)\.[^\s;.]+\s*;");
    let mut seen = BTreeSet::from([own.join(source.name())]);
    let (mut unread, mut files) = (vec![(own.clone(), source.text.clone())], Vec::new());
    while let Some((folder, text)) = unread.pop() {
        let mut folders = [&[folder], libraries].concat();
        let code = scan::without_comments(&text, Language::Java);
        for import in imports.captures_iter(&code).filter(|import| !import[1].starts_with("java")) {
            // A static import ends in a class, whose folder is one shorter.
            let package = PathBuf::from_iter(import[1].split('.'));
            let packages = package.ancestors().take(2).filter(|package| package.parent().is_some());
            folders.extend(packages.flat_map(|package| roots.iter().map(move |root| root.join(package))));
        }
        folders.retain(|folder| folder.is_dir());
        for name in undeclared(&text) {
            let path = folders.iter().map(|folder| folder.join(format!("{name}.java"))).find(|path| path.is_file());
            let Some(path) = path.filter(|path| seen.insert(path.clone())) else { continue };
            if !named_code::is_allowed(&path, policy) {
                withheld.push(path);
            } else if let Ok(bytes) = text::read_bytes(&path, SOURCE_LIMIT) {
                // Beside the source's copy, javac would take it to be in no package.
                files.push((format!("other/{name}"), text::decode(&bytes).into_owned()));
                unread.push((path.parent().unwrap_or(&path).to_owned(), text::decode(&bytes).into_owned()));
            }
        }
    }
    (files, withheld)
}

/// `java` and `javac`, from one JDK if possible, since an old JVM refuses new classes.
fn find_jdk(toolchain: &Toolchain) -> Result<(Tool, Tool)> {
    let policy = Policy::new(&toolchain.sandbox)?;
    let partner = |tool: &Tool, name: &str| {
        let beside = real_path(&tool.path).with_file_name(name).with_extension(EXE_EXTENSION);
        let beside = Some(beside).filter(|path| path.is_file());
        match beside.or_else(|| on_path(name)) {
            Some(path) => Ok(Tool::new(path, Vec::new(), &policy)),
            None => fail!("Java needs {name}, which is neither beside {} nor on PATH", tool.path.display()),
        }
    };
    let found = Tool::find(Language::Java, "--java", toolchain.java.as_deref(), &["javac"], &policy)?;
    if toolchain.java.is_some() {
        partner(&found, "javac").map(|javac| (found, javac))
    } else {
        partner(&found, "java").map(|java| (java, found))
    }
}

fn files_key(key: &Digest, files: &[File]) -> Digest {
    let mut key = key.clone();
    files.iter().for_each(|(name, text)| _ = key.add(name).add(text));
    key
}

/// Gives the folder of their classes.
fn compile_all(cache: &Cache, javac: &Tool, key: &Digest, files: &[File]) -> Result<Compiled<PathBuf>> {
    cache.entry(&files_key(key, files), |folder: &Path| {
        let mut launch =
            javac.launch().writing(folder).with(JAVAC_FLAGS).with([Path::new("-cp"), folder, Path::new("-d"), folder]);
        for (name, text) in files {
            let path = folder.join(format!("{name}.java"));
            write(&path, text)?;
            launch = launch.with([path]);
        }
        Ok(compile(launch)?
            .map_err(|words| words.replace(&format!("{}{MAIN_SEPARATOR}", folder.display()), "").replace("other/", "")))
    })
}

/// The heap leaves room for the JVM itself, so that it collects garbage before it passes the limit.
pub(super) fn jvm_flags(toolchain: &Toolchain, memory_bytes: u64) -> Vec<String> {
    let limit_mib = (memory_bytes >> 20).max(16);
    let heap_mib = limit_mib.saturating_sub(48).max(limit_mib / 2);
    let young_mib = (heap_mib / 4).min(32);
    let mut flags = JVM_FLAGS.map(String::from).to_vec();
    flags.extend([format!("-Xmx{heap_mib}m"), format!("-Xms{}m", 3 * young_mib), format!("-Xmn{young_mib}m")]);
    if toolchain.mode != BuildMode::UsualStack {
        // The JVM refuses a larger stack.
        flags.push(format!("-Xss{}m", limit_mib.min(1024)));
    }
    if toolchain.mode == BuildMode::Asserting {
        flags.push("-ea".to_owned());
    }
    flags
}
