//! What the user asked of the sandbox, and what this machine can enforce.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Once, OnceLock};

use serde::{Deserialize, Serialize};

use crate::Result;
use crate::error::fail;
use crate::exec::os::jail;
use crate::text::excerpt;

static WARN: OnceLock<fn(&str)> = OnceLock::new();

/// Names the function that tells the user, once, if programs run with no sandbox though none was turned off.
pub(crate) fn on_unconfined(warn: fn(&str)) {
    WARN.get_or_init(|| warn);
}

/// Only the command line and the user's configuration fill the first three fields, never a problem's files.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Sandbox {
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub no_sandbox: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub allow_read: Vec<String>,
    /// Each is `NAME` or `NAME=VALUE`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub env: Vec<String>,
    /// Whether the code is someone else's, as a package's is. Where there is no sandbox, it needs `no_sandbox`.
    #[serde(skip)]
    pub is_foreign: bool,
    /// Paths without links, in sets that many solutions share.
    #[serde(skip)]
    hidden: Vec<Arc<BTreeSet<PathBuf>>>,
    /// Folders of submissions, in which all is hidden but the `own_modules` of the one in hand.
    #[serde(skip)]
    hidden_folders: Vec<PathBuf>,
    #[serde(skip)]
    own_modules: Vec<PathBuf>,
}

/// What `run.json` says of the sandbox.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Enforcement {
    pub enforced: bool,
    /// The version of the kernel's Landlock that was used.
    pub landlock_abi: Option<u8>,
    /// Why it was not enforced.
    pub reason: Option<String>,
    pub allow_read: Vec<String>,
    /// The names of the variables that were added.
    pub env: Vec<String>,
}

impl Sandbox {
    pub fn new(allow_read: Vec<String>, env: Vec<String>, no_sandbox: bool) -> Self {
        Self { no_sandbox, allow_read, env, ..Self::default() }
    }

    /// Keeps a problem's folder, its programs or other submissions from a solution, even from one that names them.
    pub fn hide(&mut self, paths: impl IntoIterator<Item = impl AsRef<Path>>) {
        let real = paths.into_iter().filter_map(|path| Path::new(".").join(path).canonicalize().ok());
        self.hidden.push(Arc::new(real.collect()));
    }

    /// The same for all the submissions in these folders, of which there may be too many to list.
    pub fn hide_submissions(&mut self, folders: impl IntoIterator<Item = impl AsRef<Path>>) {
        self.hide(folders);
        self.hidden_folders.extend(self.hidden.last().into_iter().flat_map(|folders| folders.iter().cloned()));
    }

    /// Lets one of those submissions use these modules.
    pub fn show(&mut self, modules: &[PathBuf]) {
        // A link is no module of its author's.
        let own = modules.iter().filter(|path| !path.is_symlink());
        self.own_modules.extend(own.filter_map(|path| path.canonicalize().ok()));
    }

    /// Whether it confines a solution, and not one of a problem's own programs.
    pub(in crate::exec) fn is_for_solution(&self) -> bool {
        !self.hidden.is_empty()
    }

    /// Whether it lies among the submissions, and is no module of the one in hand.
    pub(in crate::exec) fn is_another_submission(&self, real_path: &Path) -> bool {
        self.hidden_folders.iter().any(|folder| real_path.starts_with(folder))
            && !self.own_modules.iter().any(|module| module == real_path)
    }

    pub(in crate::exec) fn hides(&self, real_path: &Path) -> bool {
        self.is_another_submission(real_path) || self.hidden.iter().any(|paths| paths.contains(real_path))
    }

    pub(super) fn hidden_in<'a>(&'a self, folder: &'a Path) -> impl Iterator<Item = &'a PathBuf> {
        let below = move |paths: &'a Arc<BTreeSet<PathBuf>>| {
            paths.range(folder.to_owned()..).take_while(move |path| path.starts_with(folder))
        };
        self.hidden.iter().flat_map(below)
    }

    /// These settings after those of the user's configuration.
    pub(in crate::exec) fn after(&self, usual: &Self) -> Self {
        let joined = |usual: &[String], own: &[String]| {
            usual.iter().filter(|item| !own.contains(item)).chain(own).cloned().collect()
        };
        Self {
            no_sandbox: self.no_sandbox || usual.no_sandbox,
            allow_read: joined(&usual.allow_read, &self.allow_read),
            env: joined(&usual.env, &self.env),
            ..self.clone()
        }
    }

    /// The flags that give these settings again.
    pub fn to_arguments(&self) -> Vec<String> {
        let paths = self.allow_read.iter().flat_map(|path| crate::text::flag_words("--allow-read", path));
        let variables = self.env.iter().flat_map(|variable| crate::text::flag_words("--env", variable));
        paths.chain(variables).chain(self.no_sandbox.then(|| "--no-sandbox".to_owned())).collect()
    }

    /// Whether programs will be confined. It is an error if they cannot be, and must.
    pub(super) fn confines(&self) -> Result<bool> {
        static WARNED: Once = Once::new();
        if self.no_sandbox {
            return Ok(false);
        }
        let Err(why) = jail::level() else { return Ok(true) };
        if self.is_foreign {
            fail!("there is no sandbox here, as {why}; --no-sandbox runs code that is not yours with all your rights");
        }
        if let Some(warn) = WARN.get() {
            WARNED.call_once(|| warn(&format!("Programs run with your rights: there is no sandbox here, as {why}.")));
        }
        Ok(false)
    }

    pub(in crate::exec) fn enforcement(&self) -> Enforcement {
        let level = if self.no_sandbox { Err("it was turned off") } else { jail::level() };
        Enforcement {
            enforced: level.is_ok(),
            landlock_abi: level.ok(),
            reason: level.err().map(str::to_owned),
            allow_read: self.allow_read.clone(),
            env: self.env.iter().filter_map(|variable| variable.split('=').next()).map(str::to_owned).collect(),
        }
    }
}

/// Refuses what is neither `NAME` nor `NAME=VALUE`.
pub(crate) fn check_variable(text: &str) -> Result<()> {
    let name = text.split('=').next().unwrap_or_default();
    if name.is_empty() || name.contains(char::is_whitespace) || text.contains('\0') {
        fail!("\"{}\" is neither NAME nor NAME=VALUE", excerpt(text));
    }
    if name.starts_with("PUZZLEFUZZ_") || ["TMPDIR", "PWD"].contains(&name) {
        fail!("puzzlefuzz sets {} itself", excerpt(name));
    }
    Ok(())
}
