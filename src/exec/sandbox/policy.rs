//! What one command may read, write and inherit.

use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use super::settings::Sandbox;
use super::toolchains::{self, COMMON, real};
use crate::exec::os::{Access, Confinement, is_executable, path_bytes};
use crate::{Error, Result};

/// No folder is granted whole, as a toolchain's or a library's, if it holds one of these.
static PRIVATE: LazyLock<Vec<PathBuf>> = LazyLock::new(|| {
    let places =
        [std::env::current_dir().ok(), dirs::home_dir(), Some(std::env::temp_dir()), crate::files::cache_folder()];
    real(places.into_iter().flatten().collect())
});

/// Beside these grants, a command may write in its scratch folder. The default lets it read nothing.
#[derive(Debug, Clone, Default)]
pub(in crate::exec) struct Policy {
    pub sandbox: Arc<Sandbox>,
    is_unconfined: bool,
    /// Absolute paths without links, of which none is within an earlier one that grants as much.
    grants: Vec<(Access, PathBuf)>,
    /// The files that the program names and may not read, and the variables that it names and does not get.
    pub withheld_files: Vec<PathBuf>,
    pub withheld_variables: Vec<String>,
}

impl Policy {
    /// Reads the system's ordinary files, the installed toolchains, and what the user has allowed.
    pub fn new(sandbox: &Sandbox) -> Result<Self> {
        let mut policy =
            Self { sandbox: sandbox.clone().into(), is_unconfined: !sandbox.confines()?, ..Self::default() };
        for path in sandbox.allow_read.iter().map(Path::new) {
            path.metadata().map_err(|cause| Error::io("read", path, cause).within("--allow-read"))?;
            policy.grant(Access::Read, path);
        }
        if policy.is_unconfined {
            return Ok(policy);
        }
        for path in &COMMON.system {
            if policy.private_paths_in(path).any(|private| private.is_dir() && private != path) {
                policy.grant_public_parts(path);
            } else {
                policy.grant_real(Access::Read, path);
            }
        }
        COMMON.installations.iter().for_each(|path| policy.grant_public_parts(path));
        COMMON.search_folders.iter().for_each(|path| policy.grant_library(path));
        Ok(policy)
    }

    pub fn is_confined(&self) -> bool {
        !self.is_unconfined
    }

    /// May also do what `other` may, as a program that the other starts.
    pub fn joined(mut self, other: &Self) -> Self {
        other.grants.iter().for_each(|(access, path)| self.grant_real(*access, path));
        self
    }

    /// May also read these files, or all that is in these folders.
    pub fn reading(mut self, paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Self {
        paths.into_iter().for_each(|path| self.grant(Access::Read, path.as_ref()));
        self
    }

    pub fn with(mut self, access: Access, path: &Path) -> Self {
        self.grant(access, path);
        self
    }

    /// May also read these files, and those of these folders that hold none of the user's work.
    pub fn with_libraries(mut self, paths: Vec<PathBuf>) -> Self {
        real(paths).iter().for_each(|path| self.grant_library(path));
        self
    }

    /// May also run a tool that the user chose, and read its installation.
    pub fn with_tool(mut self, tool: &Path) -> Self {
        if self.is_unconfined {
            return self;
        }
        self.grant(Access::Read, tool);
        real(toolchains::of_tool(tool)).iter().for_each(|path| self.grant_public_parts(path));
        if tool.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"py")) {
            self = self.with_libraries(toolchains::editable_packages(tool));
        }
        self.with_interpreter_of(tool)
    }

    /// If this is a script, what its first line names. Someone else's script gets only what is installed already.
    pub fn with_interpreter_of(mut self, script: &Path) -> Self {
        let Some(interpreter) = toolchains::interpreter_of(script) else { return self };
        let is_installed = interpreter.parent().is_some_and(|folder| folder.ends_with("bin"));
        if is_installed && is_executable(&interpreter) && !self.sandbox.is_foreign {
            real(toolchains::of_tool(&interpreter)).iter().for_each(|path| self.grant_public_parts(path));
        }
        self.with_child_runtimes()
    }

    /// For a command whose real work is in the processes that it starts. Runtimes read their own folder in `/proc`,
    /// and only the first process can be granted just its own.
    pub fn with_child_runtimes(self) -> Self {
        self.reading(["/proc"])
    }

    /// For a tool that runs in the user's folder, where a version manager looks for the version to start.
    pub fn with_version_files(self) -> Self {
        self.reading(toolchains::version_files())
    }

    /// For a cache key: a build that could read more must not stand in for one that could not.
    pub fn key(&self) -> String {
        let variables: Vec<_> = super::environment::added(&self.sandbox).collect();
        format!("{} {:?} {variables:?}", self.is_unconfined, self.sandbox.allow_read)
    }

    pub fn can_read(&self, path: &Path) -> bool {
        let is_granted =
            |real: PathBuf| self.grants.iter().any(|(access, top)| *access != Access::List && is_within(&real, top));
        self.is_unconfined || path.canonicalize().is_ok_and(is_granted)
    }

    /// What to enforce on a command that may fill `scratch`, and its other folders, with `write_bytes`.
    pub fn confinement<'a>(&'a self, scratch: &'a Path, write_bytes: u64) -> Option<Confinement<'a>> {
        let grants = self.grants.iter().map(|(access, path)| (*access, &**path));
        let grants = [(Access::Write, scratch)].into_iter().chain(grants);
        self.is_confined().then(|| Confinement { grants: grants.collect(), write_bytes })
    }

    fn grant(&mut self, access: Access, path: &Path) {
        if self.is_confined()
            && let Ok(real) = path.canonicalize()
        {
            self.grant_real(access, &real);
        }
    }

    fn grant_real(&mut self, access: Access, path: &Path) {
        if !self.grants.iter().any(|(granted, top)| *granted == access && is_within(path, top)) {
            self.grants.push((access, path.to_owned()));
        }
    }

    fn private_paths_in<'a>(&'a self, folder: &'a Path) -> impl Iterator<Item = &'a PathBuf> {
        PRIVATE.iter().filter(move |path| is_within(path, folder)).chain(self.sandbox.hidden_in(folder))
    }

    fn grant_library(&mut self, path: &Path) {
        if self.is_confined() && self.private_paths_in(path).next().is_none() {
            self.grant_real(Access::Read, path);
        }
    }

    /// All of an installation but the user's work in it, as when a problem lies in `/usr/share`.
    fn grant_public_parts(&mut self, path: &Path) {
        let Some(nearest) = self.private_paths_in(path).min_by_key(|private| private.iter().count()) else {
            return self.grant_real(Access::Read, path);
        };
        if nearest != path {
            let parts = toolchains::entries(path, |_| true);
            parts.iter().filter(|part| !part.is_symlink()).for_each(|part| self.grant_public_parts(part));
        }
    }
}

/// As `Path::starts_with` for paths without links, and many times faster. Making a policy asks this thousands of times.
fn is_within(path: &Path, top: &Path) -> bool {
    let rest = path_bytes(path).strip_prefix(path_bytes(top));
    rest.is_some_and(|rest| matches!(rest, [] | [b'/', ..]) || path_bytes(top) == b"/")
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::*;

    #[test]
    fn a_problem_within_an_installation_or_a_library_stays_unreadable() {
        let top = tempfile::tempdir().unwrap();
        let path = |name: &str| top.path().join(name);
        for file in ["bin/tool", "lib/library", "share/data", "share/problem/1.ans", "credentials"] {
            std::fs::create_dir_all(path(file).parent().unwrap()).unwrap();
            std::fs::write(path(file), "").unwrap();
        }
        let mut sandbox = Sandbox::default();
        sandbox.hide([path("share/problem")]);
        let policy = Policy { sandbox: sandbox.into(), ..Policy::default() };
        let policy = policy.with_tool(&path("bin/tool")).with_libraries(vec![path("")]);
        let readable =
            ["lib/library", "share/data", "share/problem/1.ans", "credentials"].map(|it| policy.can_read(&path(it)));
        assert_eq!(readable, [true, true, false, false]);
    }
}
