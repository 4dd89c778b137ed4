//! Decides which of the files that a source names are its own code, which its build may read.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use super::{Language, SOURCE_LIMIT, Toolchain, scan};
use crate::exec::os::{self, Access, is_executable};
use crate::exec::sandbox::{Policy, environment};
use crate::files::has_extension;
use crate::text;

const HEADER_EXTENSIONS: [&str; 9] = ["h", "hh", "hpp", "hxx", "inc", "inl", "ipp", "tcc", "tpp"];
/// What runtimes load, beside the source of the languages that we know.
const LOADED_EXTENSIONS: [&str; 10] = ["class", "jar", "pyc", "so", "dll", "exe", "sh", "rb", "pl", "lua"];
/// Runtimes read these beside a program, though nothing names them.
const RUNTIME_FILES: [&str; 6] =
    ["package.json", "node_modules", "__init__.py", "__main__.py", "index.js", "__pycache__"];
const RUNTIME_ENDINGS: [&str; 2] = [".runtimeconfig.json", ".deps.json"];
/// A search for a command's files looks at no more entries, so that a huge folder cannot stall it.
const MOST_ENTRIES: usize = 20_000;

/// Whether a build may read a file that its source names: it must be code, and not another solution.
pub(super) fn is_allowed(path: &Path, policy: &Policy) -> bool {
    let Ok(real) = path.canonicalize() else { return false };
    let is_anothers_source = policy.sandbox.is_another_submission(&real) && Language::of_file(&real).is_some();
    let is_another_solution = || is_anothers_source || (policy.sandbox.hides(&real) && is_program(&real));
    let is_code = || has_code_extension(&real) || os::is_program(&real);
    policy.can_read(&real) || (real.is_file() && is_code() && !is_another_solution())
}

/// The same for C, C++ and Rust. A compiler would quote any other code in its errors, and a `main` gives away a solution
/// that the command does not name.
pub(super) fn is_allowed_in_compilation(path: &Path, policy: &Policy) -> bool {
    let Ok(real) = path.canonicalize() else { return false };
    let is_part = || match Language::of_file(&real) {
        Some(Language::C | Language::Cpp | Language::Rust) => !(policy.sandbox.is_for_solution() && is_program(&real)),
        _ => is_header(&real),
    };
    policy.can_read(&real) || (real.is_file() && is_part())
}

/// Whether the build of a program in this language may read a file that its source names.
pub(crate) fn may_build_with(path: &Path, language: Language, toolchain: &Toolchain) -> bool {
    Policy::new(&toolchain.completed().sandbox).is_ok_and(|policy| match language {
        Language::C | Language::Cpp | Language::Rust => is_allowed_in_compilation(path, &policy),
        _ => is_allowed(path, &policy),
    })
}

pub(super) fn has_code_extension(path: &Path) -> bool {
    has_extension(path, &LOADED_EXTENSIONS)
        || has_extension(path, &HEADER_EXTENSIONS)
        || Language::of_file(path).is_some()
}

fn read(path: &Path) -> String {
    text::read_text(path, SOURCE_LIMIT).unwrap_or_default()
}

/// One with no usual extension, such as `atcoder/all`, is told by its first line.
fn is_header(path: &Path) -> bool {
    has_extension(path, &HEADER_EXTENSIONS) || {
        let code = scan::without_comments(&read(path), Language::Cpp);
        let first = code.trim_start().lines().next().and_then(scan::directive);
        first.is_some_and(|(keyword, _)| ["include", "ifndef", "ifdef", "pragma", "define"].contains(&keyword))
    }
}

/// Whether it could be a solution by itself. A folder of solutions may also hold modules that they share.
fn is_program(path: &Path) -> bool {
    let Some(language) = Language::of_file(path) else { return true };
    let signs: &[&str] = match language {
        Language::Python | Language::JavaScript => {
            &["print", "stdout", "console", "write", "writeFileSync", "Solution"]
        }
        Language::Listed(_) => return true,
        _ => &["main", "Solution"],
    };
    let code = scan::live_code(&read(path), language, "");
    scan::tokens(&code, language).any(|token| signs.contains(&token.text))
}

/// Adds the code in and below `folders` that `text` names, directly or through other such code.
///
/// This serves commands and scripts, whose language we do not know: a file is named if its name up to the first dot is.
pub(super) fn grant_named(mut policy: Policy, text: &[u8], folders: &[PathBuf]) -> Policy {
    if !policy.is_confined() {
        return policy;
    }
    let list = |folder: &Path| fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let mut candidates: Vec<_> = folders.iter().flat_map(|folder| list(folder)).take(MOST_ENTRIES).collect();
    let mut room = MOST_ENTRIES - candidates.len();
    let mut words = BTreeSet::new();
    add_words(&mut words, text);
    let mut opened_folders = BTreeSet::new();
    loop {
        let named: Vec<_> = candidates.extract_if(.., |path| is_named(path, &words)).collect();
        if named.is_empty() {
            return policy;
        }
        for path in named {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            if name == "node_modules" && !path.is_symlink() {
                policy = policy.with_libraries(vec![path]);
            } else if path.is_dir() {
                if name != "__pycache__" && opened_folders.insert(path.canonicalize().ok()) {
                    let before = candidates.len();
                    candidates.extend(list(&path).take(room));
                    room -= candidates.len() - before;
                }
            } else if is_runtime_file(&name) && !path.is_symlink() || is_allowed(&path, &policy) {
                add_words(&mut words, &text::read_bytes(&path, SOURCE_LIMIT).unwrap_or_default());
                if is_executable(&path) {
                    policy = policy.with_interpreter_of(&path);
                }
                // Python lists a folder to find the modules there.
                policy = policy.reading([&path]).with(Access::List, crate::files::parent(&path));
            }
        }
    }
}

fn add_words(words: &mut BTreeSet<Vec<u8>>, text: &[u8]) {
    let all = text.split(|byte| !is_in_word(*byte)).filter(|word| (1..100).contains(&word.len()));
    words.extend(BTreeSet::from_iter(all).into_iter().map(<[u8]>::to_vec));
}

fn is_in_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii()
}

fn is_runtime_file(name: &str) -> bool {
    name.ends_with(".json") && (RUNTIME_FILES.contains(&name) || RUNTIME_ENDINGS.iter().any(|it| name.ends_with(it)))
}

fn is_named(path: &Path, words: &BTreeSet<Vec<u8>>) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    // An inner class of Java is `Outer$Inner.class`.
    let stem = name.split(['.', '$']).next().unwrap_or_default().as_bytes();
    let mut parts = stem.split(|byte| !is_in_word(*byte)).filter(|part| !part.is_empty());
    RUNTIME_FILES.contains(&&*name) || (!stem.is_empty() && parts.all(|part| words.contains(part)))
}

/// Notes the paths and variables that the source spells out and will not get, to explain a failure by.
pub(super) fn note_withheld(policy: &mut Policy, text: &str, language: Language) {
    if !policy.is_confined() {
        return;
    }
    let code = scan::live_code(text, language, "");
    let reads_variables = code.contains("env") || code.contains("Env");
    for literal in scan::tokens(&code, language).filter_map(|token| token.contents()) {
        let path = Path::new(literal);
        let is_everyones = ["/dev", "/proc"].iter().any(|folder| path.starts_with(folder));
        if path.has_root() && !is_everyones && path.is_file() && !policy.can_read(path) {
            policy.withheld_files.push(path.to_owned());
        } else if reads_variables && literal.len() > 1 && environment::withholds(&policy.sandbox, literal) {
            policy.withheld_variables.push(literal.to_owned());
        }
    }
}
