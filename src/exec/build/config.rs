//! The user's configuration file, laid over our own table of languages.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};
use std::sync::LazyLock;

use serde::Deserialize;
use toml::Spanned;

use super::words::split;
use super::{Toolchain, pattern};
use crate::exec::check_variable;
use crate::{Error, Result, text};

const SIZE_LIMIT: usize = 1 << 20;
const PLACEHOLDERS: [&str; 6] = ["{source}", "{program}", "{folder}", "{cache}", "{memory_mb}", "{jvm}"];

/// Ours alone if the user's file is at fault, and then its fault.
static LOADED: LazyLock<(Config, Result<()>)> = LazyLock::new(|| match load() {
    Ok(config) => (config, Ok(())),
    Err(error) => (Config::built_in(), Err(error)),
});

#[derive(Default)]
pub(super) struct Config {
    pub languages: Vec<(String, Row)>,
    /// The tools and flags to use where the command line names none.
    usual: Toolchain,
}

/// What we know of a language.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Row {
    pub extensions: Vec<String>,
    /// A `--cmd` that starts with one of these gets the allowance.
    pub commands: Vec<String>,
    pub allowance: Option<Allowance>,
    pub compile: Option<String>,
    pub run: Option<String>,
    pub environment: BTreeMap<String, String>,
    /// Written beside the source before compiling.
    pub files: BTreeMap<String, String>,
    /// How to compile and run where this row's tools are missing.
    pub otherwise: Option<Box<Row>>,
}

/// What is added to limits that were set for C++.
#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Allowance {
    pub time_factor: f64,
    pub extra_seconds: f64,
    pub memory_factor: f64,
    pub extra_mb: u32,
}

impl Default for Allowance {
    fn default() -> Self {
        Self { time_factor: 1.0, extra_seconds: 0.0, memory_factor: 1.0, extra_mb: 0 }
    }
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct File {
    cc: Option<String>,
    cxx: Option<String>,
    rustc: Option<String>,
    python: Option<String>,
    java: Option<String>,
    node: Option<String>,
    cflags: Option<String>,
    cxxflags: Option<String>,
    rustflags: Option<String>,
    library_folders: Vec<Spanned<PathBuf>>,
    allow_read: Vec<Spanned<PathBuf>>,
    env: Vec<Spanned<String>>,
    no_sandbox: bool,
    language: BTreeMap<Spanned<String>, Row>,
}

pub(super) fn config() -> &'static Config {
    &LOADED.0
}

/// Fails if the user's file is at fault.
pub(crate) fn check() -> Result<()> {
    LOADED.1.clone()
}

fn load() -> Result<Config> {
    let chosen = std::env::var_os("PUZZLEFUZZ_CONFIG").filter(|path| !path.is_empty()).map(PathBuf::from);
    let usual = || dirs::config_dir().map(|folder| folder.join("puzzlefuzz/config.toml")).filter(|path| path.exists());
    let Some(path) = chosen.or_else(usual) else { return Ok(Config::built_in()) };
    let bytes = text::read_bytes(&path, SIZE_LIMIT).map_err(Error::new)?;
    // A page that it was copied from may have no-break spaces.
    let (text, folder) = (text::decode(&bytes).replace('\u{a0}', " "), crate::files::parent(&path));
    Config::built_in().with(&text, folder).map_err(|error| error.within(path.display()))
}

impl Config {
    pub fn built_in() -> Self {
        let mut file: File = toml::from_str(include_str!("languages.toml")).expect("our own table is valid");
        let mut rows: Vec<_> = std::mem::take(&mut file.language).into_iter().collect();
        rows.sort_by_key(|(name, _)| name.span().start);
        Self { languages: rows.into_iter().map(|(name, row)| (name.into_inner(), row)).collect(), ..Self::default() }
    }

    /// Adds what a configuration file in `folder` says.
    pub fn with(mut self, text: &str, folder: &Path) -> Result<Self> {
        let fault = |offset: usize, cause: &str| {
            let line = 1 + text.bytes().take(offset).filter(|&byte| byte == b'\n').count();
            Error::new(format!("line {line}: {}", text::printable(cause.trim())))
        };
        let File {
            cc,
            cxx,
            rustc,
            python,
            java,
            node,
            cflags,
            cxxflags,
            rustflags,
            library_folders,
            allow_read,
            env,
            no_sandbox,
            language,
        } = toml::from_str(text).map_err(|error| fault(error.span().unwrap_or_default().start, error.message()))?;
        self.usual = Toolchain { cc, cxx, rustc, python, java, node, cflags, cxxflags, rustflags, ..self.usual };
        let resolved = |path: &Path| match path.strip_prefix("~").ok().zip(dirs::home_dir()) {
            Some((below, home)) => home.join(below),
            None => folder.join(path),
        };
        self.usual.sandbox.no_sandbox = no_sandbox;
        for allowed in allow_read {
            let path = resolved(allowed.get_ref());
            if !path.exists() {
                return Err(fault(allowed.span().start, &format!("{} does not exist", path.display())));
            }
            self.usual.sandbox.allow_read.push(path.to_string_lossy().into_owned());
        }
        for variable in env {
            check_variable(variable.get_ref()).map_err(|error| fault(variable.span().start, &error.to_string()))?;
            self.usual.sandbox.env.push(variable.into_inner());
        }
        for library in library_folders {
            let path = resolved(library.get_ref());
            if !path.is_dir() {
                return Err(fault(library.span().start, &format!("{} is not a folder", path.display())));
            }
            self.usual.include_folders.push(path);
        }
        for (name, row) in language {
            let added = self.add(name.get_ref(), row);
            added.map_err(|cause| fault(name.span().start, &format!("language {}: {cause}", name.get_ref())))?;
        }
        Ok(self)
    }

    /// A row for a language that we know replaces only what it gives.
    fn add(&mut self, name: &str, mut row: Row) -> std::result::Result<(), String> {
        row.extensions.iter_mut().for_each(|extension| *extension = extension.trim_start_matches('.').to_lowercase());
        for (_, other) in &mut self.languages {
            other.extensions.retain(|extension| !row.extensions.contains(extension));
        }
        let Some((_, known)) = self.languages.iter_mut().find(|(known, _)| known.eq_ignore_ascii_case(name)) else {
            if row.extensions.is_empty() || row.run.is_none() {
                return Err("it needs `extensions` and `run`".to_owned());
            }
            row.check()?;
            self.languages.push((name.to_owned(), row));
            return Ok(());
        };
        let sets_commands = row.compile.is_some() || row.run.is_some();
        if known.run.is_none() && (sets_commands || !row.environment.is_empty() || !row.files.is_empty()) {
            return Err("only `extensions`, `commands` and `allowance` can be set; its tool and flags are keys \
                        at the top of the file, such as `cxx` and `cxxflags`"
                .to_owned());
        }
        known.extensions.append(&mut row.extensions);
        known.commands.append(&mut row.commands);
        known.environment.append(&mut row.environment);
        known.files.append(&mut row.files);
        known.allowance = row.allowance.or(known.allowance);
        known.compile = row.compile.or(known.compile.take());
        known.run = row.run.or(known.run.take());
        known.otherwise = row.otherwise.or(known.otherwise.take().filter(|_| !sets_commands));
        known.check()
    }

    /// `chosen` completed by the user's usual tools, with its own flags after their usual ones.
    pub fn complete(&self, chosen: &Toolchain) -> Toolchain {
        let (usual, mut all) = (&self.usual, chosen.clone());
        let tools = [&mut all.cc, &mut all.cxx, &mut all.rustc, &mut all.python, &mut all.java, &mut all.node];
        for (tool, (_, usual)) in tools.into_iter().zip(usual.settings()) {
            *tool = tool.take().or_else(|| usual.clone());
        }
        let flags = [&mut all.cflags, &mut all.cxxflags, &mut all.rustflags];
        for (flags, usual) in flags.into_iter().zip([&usual.cflags, &usual.cxxflags, &usual.rustflags]) {
            *flags = [usual.clone(), flags.take()].into_iter().flatten().reduce(|first, last| first + " " + &last);
        }
        all.sandbox = chosen.sandbox.after(&usual.sandbox);
        all.include_folders.extend_from_slice(&usual.include_folders);
        all
    }
}

impl Row {
    fn check(&self) -> std::result::Result<(), String> {
        for (key, command) in [("compile", &self.compile), ("run", &self.run)] {
            command
                .iter()
                .try_for_each(|command| check_command(command))
                .map_err(|cause| format!("`{key}` {cause}"))?;
        }
        let stays_inside = |name: &str| {
            !name.is_empty() && Path::new(name).components().all(|part| matches!(part, Component::Normal(_)))
        };
        if let Some(name) = self.files.keys().find(|name| !stays_inside(name)) {
            return Err(format!("\"{name}\" in `files` must be a relative path with no `..`"));
        }
        if self
            .environment
            .iter()
            .any(|(name, value)| name.is_empty() || name.contains(['=', '\0']) || value.contains('\0'))
        {
            return Err("`environment` holds something that is no variable".to_owned());
        }
        let Allowance { time_factor, extra_seconds, memory_factor, .. } = self.allowance.unwrap_or_default();
        if ![time_factor, memory_factor, extra_seconds + 1.0].iter().all(|number| (1.0..=1000.0).contains(number)) {
            return Err("an allowance's factors must be from 1 to 1000, and its seconds from 0 to 999".to_owned());
        }
        match &self.otherwise {
            Some(other) if other.run.is_none() => Err("`otherwise` needs `run`".to_owned()),
            other => other.as_deref().map_or(Ok(()), Self::check),
        }
    }
}

/// Says what is wrong with a row's command.
fn check_command(command: &str) -> std::result::Result<(), String> {
    let placeholder = pattern(r"(?-u)\{\w+\}");
    match placeholder.find_iter(command).map(|found| found.as_str()).find(|found| !PLACEHOLDERS.contains(found)) {
        Some(unknown) => Err(format!("has {unknown}, which is not one of {}", PLACEHOLDERS.join(", "))),
        None if split("", command).map_err(|_| "has a quote that is not closed")?.is_empty() => Err("is empty".into()),
        None => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn our_own_rows_pass_the_checks_of_a_users() {
        assert!(Config::built_in().languages.iter().all(|(_, row)| row.check().is_ok()));
    }

    #[test]
    fn a_fault_is_named_with_its_line() {
        let ruby = "\n[language.Ruby]\nextensions = ['rb']\n";
        let faults = [
            ("\ncxxflag = '-O0'".to_owned(), "line 2: unknown field `cxxflag`"),
            ("library_folders = [\n'/no/such']".to_owned(), "line 2: /no/such is not a folder"),
            ("[language.python]\nrun = 'pypy {source}'".to_owned(), "line 1: language python: only `extensions`"),
            ("\nallow_read = ['/no/such']".to_owned(), "line 2: /no/such does not exist"),
            ("env = ['=a']".to_owned(), "line 1: \"=a\" is neither NAME nor NAME=VALUE"),
            (ruby.to_owned(), "line 2: language Ruby: it needs `extensions` and `run`"),
            (format!("{ruby}run = 'ruby {{sorce}}'"), "line 2: language Ruby: `run` has {sorce}, which is not one of"),
            (format!("{ruby}run = ' '"), "line 2: language Ruby: `run` is empty"),
            (format!("{ruby}run = 'a'\nallowance.time_factor = nan"), "line 2: language Ruby: an allowance's factors"),
            (format!("{ruby}run = 'a'\nfiles.'../a' = ''"), "line 2: language Ruby: \"../a\" in `files`"),
        ];
        for (text, start) in faults {
            let error = Config::built_in().with(&text, Path::new(".")).err().unwrap().to_string();
            assert!(error.starts_with(start), "{error}");
        }
    }

    #[test]
    fn the_command_line_wins_over_the_usual_tools_and_flags() {
        let config =
            Config::built_in().with("python = 'pypy3'\nnode = 'bun'\ncxxflags = '-O3'", Path::new(".")).unwrap();
        let chosen = Toolchain { node: Some("node".into()), cxxflags: Some("-O0".into()), ..Toolchain::default() };
        let Toolchain { python, node, cxxflags, cflags, .. } = config.complete(&chosen);
        assert_eq!(
            [python, node, cxxflags, cflags],
            [Some("pypy3"), Some("node"), Some("-O3 -O0"), None].map(|text| text.map(String::from))
        );
    }
}
