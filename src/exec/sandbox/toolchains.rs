//! Where the system's ordinary files, and the user's compilers, interpreters and libraries are.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use super::environment::SEARCH_PATHS;

/// Not all of `/usr` or `/opt`, where containers keep their users' work.
const SYSTEM: &str = "/bin /sbin /lib /lib32 /lib64 /nix/store /gnu/store /snap \
    /dev/zero /dev/random /dev/urandom /sys/devices/system/cpu /sys/devices/system/node /sys/fs/cgroup /sys/kernel/mm \
    /proc/cpuinfo /proc/meminfo /proc/stat /proc/loadavg /proc/uptime /proc/version /proc/cgroups /proc/filesystems \
    /proc/sys/vm /etc/ssl/openssl.cnf /etc/pki/tls/openssl.cnf /etc/passwd /etc/group";
/// How the entries of `/etc` that runtimes need begin. The others may hold passwords, which root could read.
const SETTINGS: &str = "ld. locale localtime timezone nsswitch os-release debian_version mime.types crypto-policies \
    java python pypy mono dotnet perl php ruby fpc clang ghc";
/// The parts of an installation such as `/usr`, a virtual environment or `~/.cargo`. The rest may be credentials.
const PARTS: [&str; 10] =
    ["bin", "sbin", "lib", "lib32", "lib64", "libexec", "include", "share", "pyvenv.cfg", "Cellar"];
/// A folder with one of these is all Go, a JDK, .NET, PyPy or Kotlin.
const WHOLE_INSTALLATIONS: [&str; 5] = ["pkg/tool", "lib/jvm.cfg", "host/fxr", "lib-python", "lib/kotlin-compiler.jar"];
/// Each version manager's variable, its usual folder at home, and the parts of that which hold tools.
const MANAGERS: [(&str, &str, &[&str]); 9] = [
    ("PYENV_ROOT", ".pyenv", &["bin", "libexec", "plugins", "pyenv.d", "shims", "version", "versions"]),
    ("RBENV_ROOT", ".rbenv", &["bin", "libexec", "plugins", "rbenv.d", "shims", "version", "versions"]),
    ("RUSTUP_HOME", ".rustup", &["settings.toml", "toolchains", "update-hashes"]),
    ("ASDF_DATA_DIR", ".asdf", &["bin", "installs", "lib", "plugins", "shims", "version.txt"]),
    ("MISE_DATA_DIR", ".local/share/mise", &["installs", "shims"]),
    ("VOLTA_HOME", ".volta", &["bin", "tools"]),
    ("GHCUP_HOME", ".ghcup", &["bin", "ghc"]),
    ("PYTHONUSERBASE", ".local", &["lib"]),
    ("GEM_HOME", ".gem", &["gems", "ruby", "specifications", "extensions"]),
];
/// A version manager looks for these in the current folder and above it.
const VERSION_FILES: [&str; 6] =
    [".python-version", ".ruby-version", ".node-version", ".tool-versions", "rust-toolchain", "rust-toolchain.toml"];
/// A script may start these by name, and they may be links to an installation that is not on `PATH`.
const USUAL_TOOLS: [&str; 11] =
    ["python3", "python", "pypy3", "node", "java", "gcc", "g++", "clang", "rustc", "go", "dotnet"];

/// What every program may read, without links.
pub(super) struct Common {
    pub system: Vec<PathBuf>,
    pub installations: Vec<PathBuf>,
    /// The folders that `PATH`, `PYTHONPATH` and the like name, which may as well be the user's own.
    pub search_folders: Vec<PathBuf>,
}

pub(super) static COMMON: LazyLock<Common> = LazyLock::new(|| {
    let mut system: Vec<PathBuf> = SYSTEM.split_ascii_whitespace().map(PathBuf::from).collect();
    system.extend(entries(Path::new("/etc"), |name| SETTINGS.split_ascii_whitespace().any(|it| name.starts_with(it))));
    system.extend(["/usr", "/usr/local"].into_iter().flat_map(|prefix| installation(Path::new(prefix))));

    let mut installations = Vec::new();
    for (variable, usual, parts) in MANAGERS {
        let root = std::env::var_os(variable).map(PathBuf::from).or_else(|| Some(dirs::home_dir()?.join(usual)));
        installations.extend(root.iter().flat_map(|root| parts.iter().map(|part| root.join(part))));
    }
    let homes = ["JAVA_HOME", "GOROOT", "DOTNET_ROOT", "PYTHONHOME", "VIRTUAL_ENV", "CONDA_PREFIX"];
    installations.extend(homes.into_iter().flat_map(listed_in).flat_map(|prefix| installation(&prefix)));
    installations.extend(listed_in("PATH").iter().flat_map(|folder| around_programs_in(folder)));
    installations.extend(USUAL_TOOLS.iter().filter_map(|name| which::which(name).ok()).flat_map(|it| of_tool(&it)));

    let search_folders = SEARCH_PATHS.split_ascii_whitespace().flat_map(listed_in).collect();
    Common { system: real(system), installations: real(installations), search_folders: real(search_folders) }
});

/// Those that exist, without links.
pub(super) fn real(paths: Vec<PathBuf>) -> Vec<PathBuf> {
    let paths = std::collections::BTreeSet::from_iter(paths);
    paths.iter().filter_map(|path| path.canonicalize().ok()).collect()
}

fn listed_in(variable: &str) -> Vec<PathBuf> {
    let paths = std::env::var_os(variable).unwrap_or_default();
    // Java writes `folder/*` for the archives there.
    let folder = |path: PathBuf| if path.ends_with("*") { path.with_file_name("") } else { path };
    std::env::split_paths(&paths).filter(|path| !path.as_os_str().is_empty()).map(folder).collect()
}

pub(super) fn entries(folder: &Path, is_wanted: impl Fn(&str) -> bool) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.filter(|entry| is_wanted(&entry.file_name().to_string_lossy())).map(|entry| entry.path()).collect()
}

/// A tool's file, and the installation around it and around each link that leads to it.
pub(super) fn of_tool(path: &Path) -> Vec<PathBuf> {
    /// The kernel follows no longer chain.
    const MOST_LINKS: usize = 40;
    let next = |link: &PathBuf| Some(link.parent()?.join(fs::read_link(link).ok()?));
    let chain = std::iter::successors(Some(path.to_owned()), next).take(MOST_LINKS);
    let folders = chain.filter_map(|file| file.parent()?.canonicalize().ok());
    folders.flat_map(|folder| around_programs_in(&folder)).chain([path.to_owned()]).collect()
}

fn around_programs_in(folder: &Path) -> Vec<PathBuf> {
    match folder.parent() {
        // The system's are common already.
        _ if ["/bin", "/sbin", "/usr/bin", "/usr/sbin"].iter().any(|system| folder == Path::new(system)) => Vec::new(),
        Some(prefix) if folder.ends_with("bin") && folder.is_absolute() => installation(prefix),
        _ if is_whole_installation(folder) => vec![folder.to_owned()],
        _ => Vec::new(),
    }
}

fn is_whole_installation(folder: &Path) -> bool {
    WHOLE_INSTALLATIONS.iter().any(|sign| folder.join(sign).exists())
}

fn installation(prefix: &Path) -> Vec<PathBuf> {
    let is_home = dirs::home_dir().is_some_and(|home| prefix == home || prefix == home.join(".local"));
    if !is_home && is_whole_installation(prefix) {
        return vec![prefix.to_owned()];
    }
    // At home, `share` holds the user's data. A folder such as `x86_64-conda-linux-gnu` holds a compiler's system.
    let mut parts = entries(prefix, |name| match name {
        "share" => !is_home,
        _ => PARTS.contains(&name) || (!is_home && name.starts_with("x86_64-")),
    });
    // A virtual environment names the Python that it was made from.
    let settings = fs::read_to_string(prefix.join("pyvenv.cfg")).unwrap_or_default();
    let base = settings.lines().find_map(|line| line.strip_prefix("home")?.trim_start().strip_prefix('='));
    if let Some(base) = base.and_then(|programs| Path::new(programs.trim()).parent()) {
        parts.extend(["bin", "lib", "lib64"].map(|part| base.join(part)));
    }
    parts
}

/// The folders that packages installed for editing add to the path of this Python.
pub(super) fn editable_packages(python: &Path) -> Vec<PathBuf> {
    let Some(prefix) = python.ancestors().nth(2) else { return Vec::new() };
    let versions = entries(&prefix.join("lib"), |name| name.starts_with("py"));
    let lists = versions.iter().flat_map(|it| entries(&it.join("site-packages"), |name| name.ends_with(".pth")));
    let text: String = lists.filter_map(|list| fs::read_to_string(list).ok()).map(|text| text + "\n").collect();
    text.lines().filter(|line| line.starts_with('/')).map(PathBuf::from).collect()
}

pub(super) fn version_files() -> Vec<PathBuf> {
    let here = std::env::current_dir().unwrap_or_default();
    let all = here.ancestors().flat_map(|folder| VERSION_FILES.map(|name| folder.join(name)));
    // A link could lead anywhere.
    all.filter(|path| path.symlink_metadata().is_ok_and(|file| file.is_file())).collect()
}

/// The interpreter on a script's first line. `None` if it is no script.
pub(super) fn interpreter_of(script: &Path) -> Option<PathBuf> {
    let mut start = [0; 256];
    let length = std::io::Read::read(&mut fs::File::open(script).ok()?, &mut start).ok()?;
    let line = String::from_utf8_lossy(start[..length].strip_prefix(b"#!")?).into_owned();
    let mut words = line.lines().next()?.split_whitespace().filter(|word| !word.starts_with('-'));
    let first = PathBuf::from(words.next()?);
    match words.next() {
        Some(name) if first.file_name() == Some(OsStr::new("env")) => which::which(name).ok().or(Some(first)),
        _ => Some(first),
    }
}
