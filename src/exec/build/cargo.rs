//! Builds the crates that a file of a Cargo project uses. The file itself is then compiled like any other.
//!
//! Cargo works on a package of ours that has only those dependencies, so nothing is written in the project and its
//! `.cargo/config.toml` starts no program. Fetching is the one step outside the sandbox, and runs no crate's code.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Mutex;
use std::time::Duration;

use toml::{Table, Value};
use walkdir::WalkDir;

use super::cache::Cache;
use super::digest::Digest;
use super::tool::Tool;
use super::words::on_path;
use super::{Compiled, Language, SOURCE_LIMIT, Source, pattern, real_path, scan, write};
use crate::error::fail;
use crate::exec::Ending;
use crate::exec::runner::run_tool_for;
use crate::text::{printable, read_text};
use crate::threads::lock;
use crate::{Error, Result, interrupt};

/// A contest's tools have dozens of crates, which take far longer than one source.
const BUILD_TIME: Duration = Duration::from_secs(15 * 60);
const MANIFEST: &str = "Cargo.toml";
const CONFIG: &str = ".cargo/config.toml";
const LOCK_FILE: &str = "Cargo.lock";
/// In a cache entry: a line `name=file` for each crate that the source may name.
const EXTERNS: &str = "externs";
const LIBRARIES: &str = "libraries";
/// Cargo's last lines say why it failed.
const LINES_SHOWN: usize = 30;

/// The programs of one project are built at once, and only the first need build their crates.
static BUILDING: Mutex<()> = Mutex::new(());

/// What rustc needs to compile a file with its project's crates.
pub(super) struct Crates {
    pub flags: Vec<String>,
    /// Where the crates are, which rustc must be allowed to read.
    pub folder: PathBuf,
    /// A hash of the sources of those that lie in the user's folders.
    pub local_hash: Digest,
}

struct Project {
    root: PathBuf,
    manifest: Table,
    /// The folder and the manifest of its workspace, which may be its own.
    workspace: (PathBuf, Table),
}

/// `None` unless the source lies in a project and uses one of its crates.
pub(super) fn crates(source: &Source, rustc: &Tool) -> Result<Compiled<Option<Crates>>> {
    let Some(project) = Project::around(&source.real_folder())? else { return Ok(Ok(None)) };
    let dependencies = project.dependencies_of(&source.text);
    if dependencies.is_empty() {
        return Ok(Ok(None));
    }
    let mut local_folders = Vec::new();
    collect_local_folders(&dependencies, &mut local_folders)?;
    let local_files = Vec::from_iter(local_folders.iter().flat_map(|folder| library_files(folder)));
    let mut local_hash = Digest::default();
    for file in &local_files {
        local_hash.add_file(file).map_err(|cause| Error::io("read", file, cause))?;
    }
    let manifest = project.manifest_with(dependencies);
    let lock_file = read_text(&project.workspace.0.join(LOCK_FILE), SOURCE_LIMIT).unwrap_or_default();
    let mut key = rustc.key(Some("--version"))?;
    key.add(&manifest).add(local_hash.hex()).add(rustc.policy.key());
    // The project's own entry is left out, so that all the contests of one template share their crates.
    lock_file
        .split("[[package]]")
        .filter(|package| package.contains("source = "))
        .for_each(|package| _ = key.add(package));

    let _only_one = lock(&BUILDING);
    // Cargo reads every manifest above a package, in search of its workspace.
    let above = local_folders.iter().flat_map(|folder| folder.ancestors()).map(|folder| folder.join(MANIFEST));
    let readable = [local_files, above.collect(), vec![project.workspace.0.join(MANIFEST)]].concat();
    let built = Cache::open()?.entry(&key, |folder| {
        let work = folder.join("work");
        write(&work.join(MANIFEST), &manifest)?;
        write(&work.join("src/main.rs"), "fn main() {}")?;
        if !lock_file.is_empty() {
            write(&work.join(LOCK_FILE), &lock_file)?;
        }
        let Some(cargo) = on_path("cargo") else { fail!("its crates need cargo, which is not on PATH") };
        fetch(&cargo, &work)?;
        let mut policy = rustc.policy.clone().reading(&readable).with_child_runtimes();
        for folder in &local_folders {
            policy = policy.with(crate::exec::os::Access::List, folder);
        }
        let built = build(&Tool::new(cargo, Vec::new(), &policy), rustc, &work, folder);
        let _ = fs::remove_dir_all(work);
        built
    })?;
    Ok(built.map(|folder| {
        let libraries = folder.join(LIBRARIES);
        let mut flags = vec![format!("-Ldependency={}", libraries.display())];
        for (name, file) in
            fs::read_to_string(folder.join(EXTERNS)).unwrap_or_default().lines().filter_map(|line| line.split_once('='))
        {
            flags.extend(["--extern".to_owned(), format!("{name}={}", libraries.join(file).display())]);
        }
        flags.push(format!("--edition={}", project.edition()));
        Some(Crates { flags, folder, local_hash })
    }))
}

fn read_manifest(folder: &Path) -> Result<Table> {
    let path = folder.join(MANIFEST);
    let table = read_text(&path, SOURCE_LIMIT)?.parse::<Table>();
    table.map_err(|error| Error::new(printable(error.to_string().trim_end())).within(path.display()))
}

/// The table that these keys lead to.
fn table_at<'t>(table: &'t Table, keys: &[&str]) -> Option<&'t Table> {
    keys.iter().try_fold(table, |table, key| table.get(*key)?.as_table())
}

/// A dependency as a table, with any path made absolute.
fn anchored(dependency: &Value, folder: &Path) -> Table {
    let mut table = dependency
        .as_table()
        .cloned()
        .unwrap_or_else(|| Table::from_iter([("version".to_owned(), dependency.clone())]));
    if let Some(Value::String(path)) = table.get_mut("path") {
        *path = real_path(&folder.join(&*path)).to_string_lossy().into_owned();
    }
    table.remove("optional");
    table
}

impl Project {
    fn around(folder: &Path) -> Result<Option<Self>> {
        let mut folders = folder.ancestors().filter(|folder| folder.join(MANIFEST).is_file());
        let Some(root) = folders.next() else { return Ok(None) };
        let manifest = read_manifest(root)?;
        let manifests = std::iter::once(root)
            .chain(folders)
            .filter_map(|folder| Some((folder.to_owned(), read_manifest(folder).ok()?)));
        let workspace = manifests.into_iter().find(|(_, manifest)| manifest.contains_key("workspace"));
        Ok(Some(Self {
            workspace: workspace.unwrap_or_else(|| (root.to_owned(), manifest.clone())),
            root: root.to_owned(),
            manifest,
        }))
    }

    fn edition(&self) -> &str {
        fn of(package: Option<&Table>) -> Option<&str> {
            package?.get("edition")?.as_str()
        }
        of(table_at(&self.manifest, &["package"]))
            .or(of(table_at(&self.workspace.1, &["workspace", "package"])))
            .unwrap_or("2015")
    }

    /// All of its dependencies, with those that it inherits from its workspace written out.
    fn dependencies(&self) -> Table {
        let (workspace_folder, workspace) = &self.workspace;
        let resolved = |(name, dependency): (&String, &Value)| {
            let mut table = anchored(dependency, &self.root);
            let inherited =
                table.remove("workspace").and_then(|_| table_at(workspace, &["workspace", "dependencies"])?.get(name));
            for (key, value) in inherited.map(|inherited| anchored(inherited, workspace_folder)).unwrap_or_default() {
                match (table.get_mut(&key), value) {
                    (Some(Value::Array(features)), Value::Array(more)) => features.extend(more),
                    (_, value) => _ = table.insert(key, value),
                }
            }
            (name.clone(), Value::Table(table))
        };
        table_at(&self.manifest, &["dependencies"]).into_iter().flatten().map(resolved).collect()
    }

    /// Those that a source names, and the project's own library. A template may list dozens, which take minutes.
    fn dependencies_of(&self, text: &str) -> Table {
        let tokens =
            Vec::from_iter(scan::tokens(text, Language::Rust).filter(scan::Token::is_code).map(|token| token.text));
        let named = BTreeSet::from_iter(tokens.windows(3).filter_map(|tokens| match *tokens {
            [name, ":", ":"] | ["use" | "crate", name, _] => Some(name),
            _ => None,
        }));
        let has_other_files = tokens.windows(3).any(|tokens| matches!(tokens, ["mod", _, ";"] | ["include", "!", _]));
        // The library of `ac-library-rs` is `ac_library`.
        let is_used = |name: &str| {
            let name = name.replace('-', "_");
            has_other_files
                || named.contains(&*name)
                || named.contains(name.trim_end_matches("_rs").trim_start_matches("rust_"))
        };
        let mut dependencies = self.dependencies();
        dependencies.retain(|name, _| is_used(name));
        let name_in = |section| table_at(&self.manifest, &[section])?.get("name")?.as_str();
        let has_library = self.manifest.contains_key("lib") || self.root.join("src/lib.rs").is_file();
        if let Some(package) =
            name_in("package").filter(|package| has_library && is_used(name_in("lib").unwrap_or(package)))
        {
            let path = Table::from_iter([("path".to_owned(), self.root.to_string_lossy().into_owned().into())]);
            dependencies.insert(package.to_owned(), path.into());
        }
        dependencies
    }

    /// The manifest of our own package.
    fn manifest_with(&self, dependencies: Table) -> String {
        let (folder, workspace) = &self.workspace;
        let patched = |(source, patches): (&String, &Value)| {
            let patches = patches
                .as_table()
                .into_iter()
                .flatten()
                .map(|(name, patch)| (name.clone(), anchored(patch, folder).into()));
            (source.clone(), Value::Table(patches.collect()))
        };
        let patch: Table = table_at(workspace, &["patch"]).into_iter().flatten().map(patched).collect();
        let tables =
            Table::from_iter([("dependencies".to_owned(), dependencies.into()), ("patch".to_owned(), patch.into())]);
        format!(
            "[package]\nname = \"puzzlefuzz-crates\"\nversion = \"0.0.0\"\nedition = \"2021\"\n[workspace]\n{tables}"
        )
    }
}

/// Adds the folder of each dependency that is given by a path, and those of its own.
fn collect_local_folders(dependencies: &Table, folders: &mut Vec<PathBuf>) -> Result<()> {
    for folder in dependencies.values().filter_map(|dependency| dependency.get("path")?.as_str()).map(PathBuf::from) {
        if !folder.join(MANIFEST).is_file() {
            fail!("{MANIFEST} names the crate at {}, and there is none", folder.display());
        }
        if !folders.contains(&folder) {
            folders.push(folder.clone());
            if let Some(project) = Project::around(&folder)? {
                collect_local_folders(&project.dependencies(), folders)?;
            }
        }
    }
    Ok(())
}

/// The files that a crate's library may be made of. Its programs and tests are left out, as is all that is no source.
fn library_files(folder: &Path) -> Vec<PathBuf> {
    let is_wanted = |entry: &walkdir::DirEntry| {
        let name = entry.file_name().to_string_lossy();
        let is_other =
            ["target", "bin", "main.rs", "tests", "examples", "benches"].contains(&&*name) || name.starts_with('.');
        entry.depth() == 0 || !is_other
    };
    let entries = WalkDir::new(folder).sort_by_file_name().into_iter().filter_entry(is_wanted).flatten();
    let files = entries.filter(|entry| entry.file_type().is_file()).map(walkdir::DirEntry::into_path);
    let is_part = |file: &PathBuf| {
        file.ends_with(MANIFEST)
            || file.starts_with(folder.join("src"))
            || file.extension().is_some_and(|extension| extension == "rs")
    };
    files.filter(is_part).collect()
}

/// Copies the sources of the crates into `work`, and tells Cargo to take them from there.
fn fetch(cargo: &Path, work: &Path) -> Result<()> {
    let vendor = |more: &[&str]| {
        let mut command = Command::new(cargo);
        command
            .args(["vendor", "--respect-source-config", "--color=never"])
            .args(more)
            .current_dir(work)
            .stdin(Stdio::null());
        command.output().map_err(|cause| Error::io("start", cargo, cause))
    };
    // Crates that were fetched before need no network.
    let mut output = vendor(&["--offline"])?;
    if !output.status.success() {
        output = vendor(&[])?;
    }
    interrupt::check()?;
    if !output.status.success() {
        fail!("cargo could not fetch its crates:\n{}", last_lines(&printable(output.stderr)));
    }
    write(&work.join(CONFIG), output.stdout)
}

/// Leaves the libraries, and the list of those that the source may name, in `folder`.
fn build(cargo: &Tool, rustc: &Tool, work: &Path, folder: &Path) -> Result<Compiled<()>> {
    let launch = cargo.launch().writing(work).setting("CARGO_HOME", work.join("home")).setting("RUSTC", &rustc.path);
    let launch = launch.with(["build", "--release", "--offline", "--verbose", "--color=never", "--manifest-path"]);
    let launch = launch.with([work.join(MANIFEST), "--config".into(), work.join(CONFIG)]);
    // Cargo reads the configuration of every folder above its own, such as the user's home, which the sandbox hides.
    let run = run_tool_for(BUILD_TIME, launch, work.ancestors().last())?;
    let words = printable(&run.stderr);
    if run.ending.is_timeout() {
        fail!("cargo did not build its crates within {} minutes of CPU time", BUILD_TIME.as_secs() / 60);
    } else if run.ending != Ending::Exited(0) {
        return Ok(Err(format!("error: cargo could not build its crates:\n{}", last_lines(&words))));
    }
    // Cargo's last command compiles our own package, and names the file of each of its dependencies.
    let command = words.lines().rfind(|line| line.contains("--crate-name puzzlefuzz_crates")).unwrap_or_default();
    let externs = pattern(r#"--extern ['"]?([[:word:]]+)=.*?([[:word:]-]+\.(?:rlib|so|dylib|dll))(?:['"` ]|$)"#);
    write(
        &folder.join(EXTERNS),
        String::from_iter(externs.captures_iter(command).map(|found| format!("{}={}\n", &found[1], &found[2]))),
    )?;
    let (made, kept) = (work.join("target/release/deps"), folder.join(LIBRARIES));
    fs::rename(&made, kept).map(Ok).map_err(|cause| Error::io("move", made, cause))
}

/// Without the progress, and the long commands of `--verbose`.
fn last_lines(words: &str) -> String {
    let progress =
        ["Running ", "Compiling ", "Downloaded ", "Vendoring ", "Adding ", "process didn't exit successfully"];
    let lines =
        Vec::from_iter(words.lines().filter(|line| !progress.iter().any(|start| line.trim_start().starts_with(start))));
    lines[lines.len().saturating_sub(LINES_SHOWN)..].join("\n").trim().to_owned()
}
