//! The environment that programs get: a short list of our variables, and those that the user adds.
//!
//! With the sandbox turned off they get all of ours, less whatever would change how a runtime behaves.

use std::ffi::{OsStr, OsString};
use std::path::Path;
use std::sync::LazyLock;

use super::settings::Sandbox;

/// The variables that list where tools and libraries are.
pub(super) const SEARCH_PATHS: &str = "PATH LD_LIBRARY_PATH LIBRARY_PATH CPATH C_INCLUDE_PATH CPLUS_INCLUDE_PATH \
    PYTHONPATH NODE_PATH CLASSPATH MONO_PATH RUBYLIB GEM_PATH PERL5LIB";
/// Those that say where a toolchain is, or which to use.
const TOOLCHAINS: &str = "HOME JAVA_HOME GOROOT DOTNET_ROOT PYTHONHOME PYTHONUSERBASE VIRTUAL_ENV CONDA_PREFIX \
    PYENV_ROOT PYENV_VERSION RBENV_ROOT RBENV_VERSION RUSTUP_HOME RUSTUP_TOOLCHAIN CARGO_HOME GEM_HOME ASDF_DIR \
    ASDF_DATA_DIR MISE_DATA_DIR VOLTA_HOME NIX_CFLAGS_COMPILE NIX_LDFLAGS SDKROOT DEVELOPER_DIR";
/// Those without which programs and compilers do not start on Windows.
const WINDOWS: &str = "SYSTEMROOT SYSTEMDRIVE WINDIR COMSPEC PATHEXT USERPROFILE APPDATA LOCALAPPDATA PROGRAMDATA \
    PROGRAMFILES* NUMBER_OF_PROCESSORS PROCESSOR_ARCHITECTURE INCLUDE LIB LIBPATH";
/// The variables that runtimes, the C library and colour libraries read. A `*` stands for any text.
const RUNTIME: &str = "PYTHON* PYPY* NODE_* UV_THREADPOOL_SIZE JAVA_* _JAVA_* JDK_* RUST_* RUBY* PERL5OPT PERL_UNICODE \
    GODEBUG GOGC GOMAXPROCS GOMEMLIMIT GOTRACEBACK GHCRTS OCAMLRUNPARAM MONO_* DOTNET_* COMPLUS_* *SAN_OPTIONS \
    MALLOC* GLIBC_TUNABLES GLIBCXX_* LD_DEBUG* LD_SHOW_AUXV POSIXLY_CORRECT BASH_ENV SHELLOPTS BASHOPTS CDPATH \
    LANG LANGUAGE LC_* TERM COLUMNS LINES COLORTERM FORCE_COLOR NO_COLOR CLICOLOR* GCC_COLORS PUZZLEFUZZ_SERVE";
/// Those among them that say where something is.
const LOCATIONS: &str = "*PATH *HOME *LIB *ROOT* *BASE *LIBDIR *PREFIX *_VERSION";
/// These name the scratch folder, so that temporary files go too, even those of a compiler that we kill.
const TEMPORARY: &[&str] = if cfg!(windows) { &["TMP", "TEMP"] } else { &["TMPDIR"] };
const LOCALE: &str = if cfg!(target_os = "macos") { "en_US.UTF-8" } else { "C.UTF-8" };

/// Each of our variables that passes with the sandbox off, and whether it is on the short list.
static INHERITED: LazyLock<Vec<(OsString, OsString, bool)>> = LazyLock::new(|| {
    let mut inherited = vec![("LANG".into(), LOCALE.into(), true)];
    for (name, value) in std::env::vars_os() {
        let text = name.to_string_lossy();
        if is_inherited(&text) {
            let is_listed = is_on_short_list(&text);
            inherited.push((name, value, is_listed));
        }
    }
    inherited
});

/// What the user adds, with the values that we have for those given only by name.
pub(in crate::exec) fn added(sandbox: &Sandbox) -> impl Iterator<Item = (OsString, OsString)> {
    sandbox.env.iter().filter_map(|variable| match variable.split_once('=') {
        Some((name, value)) => Some((name.into(), value.into())),
        None => Some((variable.into(), std::env::var_os(variable)?)),
    })
}

/// The whole environment of a command that sets `own`, when it runs in `folder`.
pub(in crate::exec) fn of<'a>(
    own: &'a [(OsString, OsString)],
    sandbox: &Sandbox,
    folder: &'a Path,
    scratch: &'a Path,
) -> Vec<(&'a OsStr, &'a OsStr)> {
    let inherited = INHERITED.iter().filter(|(name, _, is_listed)| {
        (*is_listed || sandbox.no_sandbox) && own.iter().all(|(own_name, _)| own_name != name)
    });
    let mut all: Vec<(&OsStr, &OsStr)> = inherited.map(|(name, value, _)| (&**name, &**value)).collect();
    all.extend(own.iter().map(|(name, value)| (&**name, &**value)));
    all.extend(TEMPORARY.iter().map(|name| (OsStr::new(name), scratch.as_os_str())));
    all.push((OsStr::new("PWD"), folder.as_os_str()));
    all
}

/// Whether we have this variable, and only the sandbox keeps it from programs.
pub(in crate::exec) fn withholds(sandbox: &Sandbox, name: &str) -> bool {
    let is_added = sandbox.env.iter().any(|variable| variable.split('=').next() == Some(name));
    !is_added && INHERITED.iter().any(|(own, _, is_listed)| !is_listed && own == name)
}

fn is_on_short_list(name: &str) -> bool {
    let name = if cfg!(windows) { name.to_ascii_uppercase() } else { name.to_owned() };
    is_among(SEARCH_PATHS, &name) || is_among(TOOLCHAINS, &name) || (cfg!(windows) && is_among(WINDOWS, &name))
}

fn is_inherited(name: &str) -> bool {
    let name = name.to_ascii_uppercase();
    let is_replaced = name == "PWD" || TEMPORARY.contains(&&*name);
    !is_replaced && (!is_among(RUNTIME, &name) || is_among(LOCATIONS, &name))
}

fn is_among(patterns: &str, name: &str) -> bool {
    patterns.split_ascii_whitespace().any(|pattern| {
        let text = pattern.trim_matches('*');
        match (pattern.starts_with('*'), pattern.ends_with('*')) {
            (true, true) => name.contains(text),
            (true, false) => name.ends_with(text),
            (false, true) => name.starts_with(text),
            (false, false) => name == text,
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn with_no_sandbox_locations_and_the_users_own_variables_pass_but_settings_do_not() {
        for name in "PATH HOME PYTHONPATH PYTHONUSERBASE NODE_PATH JAVA_HOME LD_LIBRARY_PATH RUSTUP_TOOLCHAIN \
            PYENV_VERSION DOTNET_ROOT_X64 RUBYLIB SystemRoot MY_SEED"
            .split_ascii_whitespace()
        {
            assert!(is_inherited(name), "{name}");
        }
        for name in "FORCE_COLOR PYTHONOPTIMIZE PYTHONINSPECT PythonIOEncoding NODE_OPTIONS JAVA_TOOL_OPTIONS \
            _JAVA_OPTIONS LC_NUMERIC MALLOC_PERTURB_ UBSAN_OPTIONS RUST_MIN_STACK PWD"
            .split_ascii_whitespace()
        {
            assert!(!is_inherited(name), "{name}");
        }
    }
}
