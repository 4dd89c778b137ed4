//! The environment that programs get: ours, less whatever would change how they behave.
//!
//! Of the variables that a runtime reads, only those that say where to find tools and libraries are
//! kept. Variables that no runtime reads are the user's own, and pass.

use std::ffi::{OsStr, OsString};
use std::path::Path;
use std::sync::LazyLock;

use super::Launch;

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

static INHERITED: LazyLock<Vec<(OsString, OsString)>> = LazyLock::new(|| {
    let kept = std::env::vars_os().filter(|(name, _)| is_inherited(&name.to_string_lossy()));
    kept.chain([("LANG".into(), LOCALE.into())]).collect()
});

/// The whole environment of `launch`, when it runs in `folder`.
pub(super) fn of<'a>(launch: &'a Launch, folder: &'a Path, scratch: &'a Path) -> Vec<(&'a OsStr, &'a OsStr)> {
    let inherited = INHERITED.iter().filter(|(name, _)| launch.environment.iter().all(|(own, _)| own != name));
    let pairs = inherited.chain(&launch.environment).map(|(name, value)| (&**name, &**value));
    let temporary = TEMPORARY.iter().map(|name| (OsStr::new(name), scratch.as_os_str()));
    pairs.chain(temporary).chain([(OsStr::new("PWD"), folder.as_os_str())]).collect()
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
    fn locations_and_the_users_own_variables_pass_but_settings_do_not() {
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
