//! Builds Java, whatever its class and package are called.

use std::path::{Path, PathBuf};

use super::cache::{Cache, Digest};
use super::java_names::names;
use super::tool::{Tool, compile, on_path};
use super::{Compiled, Language, Source, Toolchain, judge_launch, write};
use crate::Result;
use crate::error::fail;
use crate::exec::{Isolation, Program};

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
const JVM_FLAGS: [&str; 6] = [
    "-XX:+UseSerialGC",
    "-XX:-UsePerfData",
    "-XX:MaxJavaStackTraceDepth=16",
    "-Dfile.encoding=UTF-8",
    "-Duser.language=en",
    "-DONLINE_JUDGE=true",
];

pub(super) fn build(source: &Source, toolchain: &Toolchain, memory_bytes: u64) -> Result<Compiled<Program>> {
    let (java, javac) = find_jdk(toolchain)?;
    let (cache, key) = (Cache::open()?, javac.key(javac.is_script().then_some("-version"))?);
    let names = names(&source.text, &source.path.file_stem().unwrap_or_default().to_string_lossy());
    if names.file.len() > 200 {
        return Ok(Err("the name of the public class is too long for a file".to_owned()));
    }
    let classes = match compile_all(&cache, &javac, &key, &[(&names.file, &source.text)])? {
        Ok(classes) => classes,
        Err(words) => {
            return Ok(Err(words.replace(&format!("{}.java:", names.file), &format!("{}:", source.path.display()))));
        }
    };
    if !source.text.contains("main") {
        return Ok(Err(format!("{}: error: there is no main method", source.path.display())));
    }
    let jvm = judge_launch([&java.path]).with(JVM_FLAGS).with(memory_flags(memory_bytes)).with(&java.flags);
    let jvm = jvm.setting("LC_ALL", "C.UTF-8").with(["-cp"]);
    let warm = compile_all(&cache, &javac, &key, &SERVER)?.ok().map(|server| {
        let launch = jvm.clone().with([server]).with(["puzzlefuzz.Server"]).with([&classes]);
        (launch.with([&names.main_class]), Isolation::ClassLoader)
    });
    Ok(Ok(Program { cold: jvm.with([classes]).with([names.main_class]), warm, ..Program::default() }))
}

/// `java` and `javac`, from one JDK if possible, since an old JVM refuses new classes.
fn find_jdk(toolchain: &Toolchain) -> Result<(Tool, Tool)> {
    let partner = |tool: &Tool, name: &str| {
        let beside = tool.path.canonicalize().ok().map(|path| path.with_file_name(name)).filter(|path| path.is_file());
        match beside.or_else(|| on_path(name)) {
            Some(path) => Ok(Tool { path, flags: Vec::new() }),
            None => fail!("Java needs {name}, which is neither beside {} nor on PATH", tool.path.display()),
        }
    };
    let found = Tool::find(Language::Java, "--java", toolchain.java.as_deref(), &["javac"])?;
    if toolchain.java.is_some() {
        partner(&found, "javac").map(|javac| (found, javac))
    } else {
        partner(&found, "java").map(|java| (java, found))
    }
}

/// Compiles files, given by name and text, and returns the folder of their classes.
fn compile_all(cache: &Cache, javac: &Tool, key: &Digest, files: &[(&str, &str)]) -> Result<Compiled<PathBuf>> {
    let mut key = key.clone();
    for (name, text) in files {
        key.add(name).add(text);
    }
    cache.entry(&key, |folder: &Path| {
        let mut launch = javac.launch().with(JAVAC_FLAGS).with([Path::new("-cp"), folder, Path::new("-d"), folder]);
        for (name, text) in files {
            let path = folder.join(format!("{name}.java"));
            write(&path, text)?;
            launch = launch.with([path]);
        }
        Ok(compile(launch)?.map_err(|words| words.replace(&format!("{}/", folder.display()), "")))
    })
}

/// Leaves room for the JVM itself, so that it collects garbage before it passes the limit.
fn memory_flags(memory_bytes: u64) -> [String; 4] {
    let limit_mib = (memory_bytes >> 20).max(16);
    let heap_mib = limit_mib.saturating_sub(48).max(limit_mib / 2);
    let young_mib = (heap_mib / 4).min(32);
    [
        format!("-Xmx{heap_mib}m"),
        format!("-Xms{}m", 3 * young_mib),
        format!("-Xmn{young_mib}m"),
        // The JVM refuses a larger stack.
        format!("-Xss{}m", limit_mib.min(1024)),
    ]
}
