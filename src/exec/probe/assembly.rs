//! Edits the assembly of a program that was compiled with coverage calls.
//!
//! Its line directives tell the user's code from a library's, with no tool for debug information.
//! Each call in the user's code gets a label, and `runtime.c` a table of those labels.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::path::Path;

use super::lines::Lines;
use crate::Result;
use crate::exec::build::Source;

const COVERAGE: &str = "__sanitizer_cov_trace_";
const BLOCK: &str = "__sanitizer_cov_trace_pc";
/// As in `runtime.c`.
const MOST_SITES: usize = (1 << 16) - 1;
/// The library files whose comparisons are of the user's values: `max`, `find`, `less` and so on.
const COMPARING_FILES: [&str; 9] = [
    "stl_algobase.h",
    "stl_function.h",
    "stl_pair.h",
    "predefined_ops.h",
    "operations.h",
    "comp.h",
    "pair.h",
    "cmp.rs",
    "tuple.rs",
];
/// The ends of the names of the functions that `runtime.c` stands in for, and its own.
const TEXT_FUNCTIONS: [(&str, &str); 10] = [
    ("memcmp", "pf_memcmp"),
    ("bcmp", "pf_memcmp"),
    ("strcmp", "pf_strcmp"),
    ("strncmp", "pf_strncmp"),
    ("strstr", "pf_strstr"),
    ("7compareERKS4_", "pf_string_compare"),
    ("7compareEPKc", "pf_string_compare_chars"),
    ("4findERKS4_m", "pf_string_find"),
    ("4findEPKcm", "pf_string_find_chars"),
    ("_ZNKSt3__112basic_stringIcNS_11char_traitsIcEENS_9allocatorIcEEE7compareEmmPKcm", "pf_libcxx_compare"),
];
const STRING_MEMBER: &str = "_ZNKSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEE";

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
enum Origin {
    Source,
    LocalFile,
    ComparingLibrary,
    #[default]
    Library,
}

#[derive(Default)]
struct Editor {
    /// By the number that the assembly gives each file.
    files: BTreeMap<u32, Origin>,
    origin: Origin,
    /// In the user's source, or else zero.
    line: u32,
    in_users_function: bool,
    /// The site of the block that the next instruction is in.
    block: Option<usize>,
    /// For each site, its line or zero.
    site_lines: Vec<u32>,
    block_lines: BTreeSet<u32>,
    /// Lines that can run without a block of their own having started.
    inner_lines: BTreeSet<u32>,
}

/// Gives the new assembly, and leaves the lines of its sites in `folder`.
pub(super) fn rewrite(assembly: &str, source: &Source, folder: &Path) -> Result<String> {
    // Mach-O puts an underscore before every name, and spells local labels differently.
    let (prefix, label) = if assembly.contains(&format!("_{BLOCK}")) { ("_", "Lpf") } else { ("", ".Lpf") };
    let (mut editor, name) = (Editor { site_lines: vec![0], ..Editor::default() }, source.name());
    let mut edited = String::with_capacity(assembly.len());
    for text in assembly.lines() {
        let (word, rest) = text.trim_start().split_once([' ', '\t']).unwrap_or((text.trim_start(), ""));
        if word.starts_with(['.', '#', ';', '/']) || !text.starts_with('\t') {
            editor.read_directive(word, rest, &name);
            // Nothing else needs them, and GNU's assembler refuses those of rustc.
            if matches!(word, ".file" | ".loc") {
                continue;
            }
        } else if word.starts_with("call") || word == "bl" {
            let is_name = |letter: char| letter.is_ascii_alphanumeric() || matches!(letter, '_' | '$' | '.');
            let callee = rest.split(|letter| !is_name(letter)).find(|name| !name.is_empty()).unwrap_or_default();
            let callee = callee.strip_prefix(prefix).unwrap_or(callee);
            let sites = editor.site_lines.len();
            if let Some(new_callee) = editor.redirect(callee) {
                let _ = writeln!(edited, "\t{word}\t{}", rest.replacen(callee, new_callee, 1));
            }
            if editor.site_lines.len() > sites {
                let _ = writeln!(edited, "{label}{sites}:");
            }
            continue;
        } else {
            editor.note_instruction();
        }
        edited.extend([text, "\n"]);
    }
    let _ = writeln!(edited, "\t.data\n\t.p2align 3\n\t.globl {prefix}pf_sites\n{prefix}pf_sites:\n\t.quad 0");
    (1..editor.site_lines.len()).for_each(|site| _ = writeln!(edited, "\t.quad {label}{site}"));
    editor.into_lines(source.users_text()).write(folder)?;
    Ok(edited + "\t.quad 0\n")
}

impl Editor {
    fn read_directive(&mut self, word: &str, rest: &str, source_name: &str) {
        let mut numbers = rest.split_ascii_whitespace().map_while(|number| number.parse::<u32>().ok());
        match (word, numbers.next()) {
            (".file", Some(file)) => _ = self.files.insert(file, origin(rest, source_name)),
            (".loc", Some(file)) => {
                self.origin = self.files.get(&file).copied().unwrap_or_default();
                self.line = numbers.next().filter(|_| self.origin == Origin::Source).unwrap_or(0);
            }
            (".cfi_startproc", _) => (self.in_users_function, self.block) = (self.is_users_line(), None),
            _ => {}
        }
    }

    fn is_users_line(&self) -> bool {
        matches!(self.origin, Origin::Source | Origin::LocalFile)
    }

    fn note_instruction(&mut self) {
        let Some(block) = self.block.filter(|_| self.line != 0) else { return };
        if self.site_lines[block] == 0 {
            self.site_lines[block] = self.line;
        }
        let lines = if self.site_lines[block] == self.line { &mut self.block_lines } else { &mut self.inner_lines };
        lines.insert(self.line);
    }

    /// What to call in place of `callee`, if anything.
    fn redirect<'a>(&mut self, callee: &'a str) -> Option<&'a str> {
        if !callee.starts_with(COVERAGE) {
            self.note_instruction();
            let short_name = callee.strip_prefix(STRING_MEMBER).unwrap_or(callee);
            return Some(TEXT_FUNCTIONS.iter().find(|(name, _)| *name == short_name).map_or(callee, |(_, ours)| ours));
        }
        let has_site = self.site_lines.len() < MOST_SITES;
        if callee == BLOCK {
            self.block =
                (has_site && (self.in_users_function || self.is_users_line())).then_some(self.site_lines.len());
            self.site_lines.extend(self.block.map(|_| 0));
            return Some(if self.block.is_some() { "pf_block" } else { callee });
        }
        if has_site && self.is_users_line() {
            self.site_lines.push(self.line);
        }
        (self.origin != Origin::Library).then_some(callee)
    }

    fn into_lines(mut self, text: &str) -> Lines {
        // Destructors run at a closing brace, which is no line to show anybody.
        let has_words: Vec<_> = text.lines().map(|line| line.contains(char::is_alphanumeric)).collect();
        let is_code = |line: &u32| line.checked_sub(1).and_then(|index| has_words.get(index as usize)) == Some(&true);
        self.site_lines.iter_mut().filter(|line| !is_code(line)).for_each(|line| *line = 0);
        let own_block = self.block_lines.difference(&self.inner_lines).copied().filter(is_code).collect();
        Lines { of_sites: self.site_lines, own_block }
    }
}

/// `rest` is a file's number, and its folder and name in quotes.
fn origin(rest: &str, source_name: &str) -> Origin {
    let path = unescape(&rest.split('"').skip(1).step_by(2).collect::<Vec<_>>().join("/"));
    let name = path.rsplit('/').next().unwrap_or_default();
    let is_library = ["/include/", "/rustc/", "/rustlib/", "/rust/deps/"].iter().any(|folder| path.contains(folder));
    match (name == source_name, is_library) {
        (true, _) if !path.contains("/library/") || !is_library => Origin::Source,
        (_, false) => Origin::LocalFile,
        _ if COMPARING_FILES.contains(&name) => Origin::ComparingLibrary,
        _ => Origin::Library,
    }
}

/// Assemblers spell bytes outside ASCII in octal.
fn unescape(text: &str) -> String {
    let mut pieces = text.split('\\');
    let mut bytes = pieces.next().unwrap_or_default().as_bytes().to_vec();
    for piece in pieces {
        let byte = piece.get(..3).and_then(|digits| u8::from_str_radix(digits, 8).ok());
        bytes.extend(byte);
        bytes.extend(&piece.as_bytes()[if byte.is_some() { 3 } else { 0 }..]);
    }
    String::from_utf8_lossy(&bytes).into_owned()
}
