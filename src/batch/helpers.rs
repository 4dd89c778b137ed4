//! Tells the modules that solutions share from the solutions themselves.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

use crate::exec::{Language, scan};
use crate::files::SOURCE_LIMIT;
use crate::text::read_text;

/// Takes from `files` those that another of them names, and that are no programs by themselves.
pub(crate) fn take_helpers(files: &mut Vec<PathBuf>) -> Vec<PathBuf> {
    if files.len() < 2 {
        return Vec::new();
    }
    let stem = |path: &Path| path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    let is_module = |path: &&PathBuf| code_of(path).is_some_and(|(code, language)| !is_program(&code, language));
    let modules: Vec<PathBuf> = files.iter().filter(is_module).cloned().collect();
    if modules.is_empty() {
        return modules;
    }
    let mut unnamed: FxHashSet<String> = modules.iter().map(|path| stem(path)).collect();
    unnamed.remove("__init__");
    let folders: FxHashSet<String> = modules.iter().flat_map(|path| path.ancestors().skip(1)).map(stem).collect();
    for file in files.iter() {
        let Some((code, language)) = code_of(file) else { continue };
        let own_stem = stem(file);
        // Java names a class of its own folder with no import.
        let may_name = |line: &&str| {
            language == Language::Java
                || ["import", "include", "require", "mod "].iter().any(|word| line.contains(word))
        };
        for line in code.lines().filter(may_name) {
            // In `from math import gcd`, the last word is no file.
            let package = line.trim_start().strip_prefix("from ").and_then(|rest| rest.split_whitespace().next());
            let is_library = |package: &&str| {
                !package.starts_with('.') && !folders.contains(package.split('.').next().unwrap_or(package))
            };
            let line = package.filter(|package| language == Language::Python && is_library(package)).unwrap_or(line);
            let words = line.split(|character: char| !character.is_alphanumeric() && !"_-".contains(character));
            words.filter(|word| *word != own_stem).for_each(|word| _ = unnamed.remove(word));
        }
    }
    let helpers: FxHashSet<&PathBuf> = modules.iter().filter(|path| !unnamed.contains(&stem(path))).collect();
    files.extract_if(.., |path| helpers.contains(path)).collect()
}

/// The C or C++ helpers that are compiled with a program: those beside it whose headers it includes.
pub(crate) fn units_of(program: &Path, helpers: &[PathBuf]) -> Vec<PathBuf> {
    let is_native = |path: &Path| matches!(Language::of_file(path), Some(Language::C | Language::Cpp));
    let beside =
        Vec::from_iter(helpers.iter().filter(|helper| is_native(helper) && helper.parent() == program.parent()));
    let Some((code, _)) = (is_native(program) && !beside.is_empty()).then(|| code_of(program)).flatten() else {
        return Vec::new();
    };
    let included = Vec::from_iter(scan::includes(&code).into_iter().map(|include| PathBuf::from(&include.name)));
    let is_unit = |helper: &&PathBuf| {
        included.iter().any(|name| name.file_stem() == helper.file_stem())
            && included.iter().all(|name| !helper.ends_with(name))
    };
    beside.into_iter().filter(is_unit).cloned().collect()
}

fn code_of(path: &Path) -> Option<(String, Language)> {
    let language = Language::of_file(path)?;
    Some((scan::without_comments(&read_text(path, SOURCE_LIMIT).ok()?, language), language))
}

fn is_program(code: &str, language: Language) -> bool {
    let has_word = |words: &[&str]| scan::tokens(code, language).any(|token| words.contains(&token.text));
    let texts = Vec::from_iter(scan::tokens(code, language).map(|token| token.text));
    let is_solution = |pair: &[&str]| {
        matches!(pair, ["class" | "struct", "Solution"] | ["solution", "("] | ["const" | "var" | "let", "solution"])
    };
    if texts.windows(2).any(is_solution) {
        return true;
    }
    match language {
        Language::Python => code.lines().any(|line| {
            let first = line.split(|character: char| !character.is_alphanumeric() && !"_.".contains(character)).next();
            match first.unwrap_or_default() {
                "" | "sys.setrecursionlimit" => false,
                "for" | "while" | "with" => true,
                // A module may test itself under `if __name__`, but reads no case there.
                "if" | "try" => has_word(&["input", "stdin", "open", "fileinput"]),
                name => line[name.len()..].starts_with('('),
            }
        }),
        Language::JavaScript => has_word(&["console", "stdout"]) || !has_word(&["exports", "export"]),
        _ => has_word(&["main", "Main"]),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_module_that_is_imported_is_a_helper() {
        let folder = tempfile::tempdir().unwrap();
        let sources = [
            ("one.py", "from math import gcd\nimport reader\nfrom shared import x\nprint(gcd(x, 2))\n"),
            ("gcd.py", "def f():\n    pass\n"),
            ("reader.py", "if __name__ == '__main__':\n    print(open(0).read())\n"),
            ("shared.py", "from parts import four\nx = four.X\n"),
            ("parts/four.py", "X = 4\n"),
        ];
        std::fs::create_dir(folder.path().join("parts")).unwrap();
        let mut files = Vec::from(sources.map(|(name, _)| folder.path().join(name)));
        files.iter().zip(sources).for_each(|(path, (_, text))| std::fs::write(path, text).unwrap());
        assert_eq!(take_helpers(&mut files), ["shared.py", "parts/four.py"].map(|name| folder.path().join(name)));
    }
}
