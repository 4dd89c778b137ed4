//! The order of the modules, which `docs/architecture.md` states, and the absence of circles inside them.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::read_to_string;
use std::path::Path;

use crate::common::repository;

/// The names in the first column of the architecture page's table with this heading, a row at a time.
fn rows(heading: &str) -> Vec<Vec<String>> {
    let page = read_to_string(repository("docs/architecture.md")).unwrap();
    let table = page.split(&format!("| {heading} |")).nth(1).unwrap().split("\n\n").next().unwrap();
    let names = |row: &str| row.split('|').nth(1).unwrap().split('`').skip(1).step_by(2).map(str::to_owned).collect();
    table.lines().skip(2).map(names).collect()
}

#[test]
fn a_module_uses_only_those_before_it() {
    let (modules, library) = (rows("Module").concat(), read_to_string(repository("src/lib.rs")).unwrap());
    let words = |text: &str| {
        Vec::from_iter(
            text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty()).map(str::to_owned),
        )
    };
    // A name that the crate's root exports belongs to the module that it comes from.
    let place = |name: &String| {
        let export = library
            .lines()
            .filter_map(|line| line.strip_prefix("pub use "))
            .map(words)
            .find(|line| line[1..].contains(name));
        modules.iter().position(|module| *module == export.as_ref().map_or(name, |line| &line[0]).as_str())
    };
    let mut uses = 0;
    for file in walkdir::WalkDir::new(repository("src")).into_iter().map(Result::unwrap) {
        let path = file.path().strip_prefix(repository("src")).unwrap();
        let top = path.iter().next().unwrap_or_default().to_string_lossy().replace(".rs", "");
        if path.extension().is_none_or(|extension| extension != "rs") || ["lib", "main"].contains(&&*top) {
            continue;
        }
        let own = place(&top).unwrap_or_else(|| panic!("the page has no row for {top}"));
        let source = read_to_string(file.path()).unwrap();
        let code: String = source.lines().filter(|line| !line.trim_start().starts_with("//")).collect();
        for rest in code.split("crate::").skip(1) {
            let names = rest
                .strip_prefix('{')
                .map_or_else(|| words(rest)[..1].to_vec(), |list| words(list.split('}').next().unwrap()));
            for (name, used) in names.iter().filter_map(|name| Some((name, place(name)?))) {
                assert!(used <= own, "{} uses {name}, which comes later", path.display());
                uses += 1;
            }
        }
        assert!(top == "cli" || !(code.contains("clap::") || code.contains("indicatif::")), "{}", path.display());
    }
    assert!(uses > 500);
}

/// A module, as the names that lead to it from the crate's root.
type Module = Vec<String>;

/// A path in the source, and the name that it binds if it stands in a `use`.
struct Mention {
    segments: Vec<String>,
    binds: Option<String>,
}

/// The tokens of a file, without its comments, strings and inline test modules.
fn tokens<'s>(node: tree_sitter::Node<'_>, source: &'s str, found: &mut Vec<&'s str>) {
    let name = node.child_by_field_name("name").map(|name| &source[name.byte_range()]);
    let is_tests = node.kind() == "mod_item" && name == Some("tests");
    if is_tests || node.kind().ends_with("comment") || node.kind().ends_with("string_literal") {
        return;
    }
    if node.child_count() == 0 {
        found.push(&source[node.byte_range()]);
    }
    node.children(&mut node.walk()).for_each(|child| tokens(child, source, found));
}

/// Takes `a::b`, `a::b as c` or `a::{b, c::d}` from the front of `rest`, and adds each path in it.
fn take_paths(rest: &mut &[&str], mut segments: Vec<String>, is_use: bool, found: &mut Vec<Mention>) {
    let first = *rest.split_off_first().unwrap();
    if first == "{" {
        while rest[0] != "}" {
            take_paths(rest, segments.clone(), is_use, found);
            *rest = rest.strip_prefix(&[","]).unwrap_or(rest);
        }
        *rest = &rest[1..];
        return;
    }
    if first != "self" {
        segments.push(first.to_owned());
    }
    if let Some(after) = rest.strip_prefix(&["::"]) {
        *rest = after;
        return take_paths(rest, segments, is_use, found);
    }
    let mut name = segments.last().cloned();
    if let ["as", alias, after @ ..] = *rest {
        name = Some((*alias).to_owned());
        *rest = after;
    }
    found.push(Mention { segments, binds: if is_use { name } else { None } });
}

fn mentions(source: &str) -> Vec<Mention> {
    let mut parser = tree_sitter::Parser::new();
    parser.set_language(&tree_sitter_rust::LANGUAGE.into()).unwrap();
    let mut all = Vec::new();
    tokens(parser.parse(source, None).unwrap().root_node(), source, &mut all);
    let mut rest = &all[..];
    let mut found = Vec::new();
    while !rest.is_empty() {
        match rest {
            ["use", next, ..] if *next != "<" => {
                rest = &rest[1..];
                take_paths(&mut rest, Vec::new(), true, &mut found);
            }
            // `pub(in crate::format)` uses nothing.
            ["pub", "(", ..] => rest = &rest[rest.iter().position(|token| *token == ")").unwrap()..],
            [_, "::", ..] => take_paths(&mut rest, Vec::new(), false, &mut found),
            _ => rest = &rest[1..],
        }
    }
    found
}

/// The paths that each file of a crate mentions.
struct Sources(BTreeMap<Module, Vec<Mention>>);

impl Sources {
    /// From the path of each file under `src`, and its text.
    fn new<P: AsRef<Path>, S: AsRef<str>>(files: impl IntoIterator<Item = (P, S)>) -> Self {
        let module = |path: &Path| {
            let mut names = Vec::from_iter(path.with_extension("").iter().map(|name| name.display().to_string()));
            names.pop_if(|name| name == "mod" || name == "lib");
            names
        };
        Self(files.into_iter().map(|(path, source)| (module(path.as_ref()), mentions(source.as_ref()))).collect())
    }

    fn of_this_crate() -> Self {
        let root = repository("src");
        let paths = walkdir::WalkDir::new(&root).into_iter().map(|file| file.unwrap().into_path());
        let paths = paths.filter(|path| path.extension().is_some_and(|extension| extension == "rs"));
        Self::new(paths.map(|path| (path.strip_prefix(&root).unwrap().to_owned(), read_to_string(&path).unwrap())))
    }

    /// The file that defines what a path in the file `from` names, behind any re-exports.
    fn resolve(&self, from: &[String], segments: &[String]) -> Module {
        let Some((first, rest)) = segments.split_first() else { return from.to_vec() };
        let child = [from, std::slice::from_ref(first)].concat();
        let imports = |mention: &&Mention| mention.binds.as_ref() == Some(first) && mention.segments[0] != *first;
        match first.as_str() {
            "crate" => self.resolve(&[], rest),
            "super" => self.resolve(&from[..from.len().saturating_sub(1)], rest),
            _ if self.0.contains_key(&child) => self.resolve(&child, rest),
            _ => match self.0[from].iter().find(imports) {
                Some(import) => self.resolve(from, &[&import.segments, rest].concat()),
                None => from.to_vec(),
            },
        }
    }

    /// For each module, the pairs of its parts of which the first uses the second. A part is a file or a whole folder.
    ///
    /// A `mod.rs` is the module itself, and none of its parts. It may use its files, and they may use what it defines,
    /// which is how one type's methods are spread over several files. What it only re-exports belongs to the file that
    /// defines it, so no circle can hide behind it. Calls of methods and the code of tests are not followed.
    fn uses(&self) -> BTreeMap<String, BTreeSet<(String, String)>> {
        let mut uses = BTreeMap::<_, BTreeSet<_>>::new();
        for (file, mentions) in &self.0 {
            if file.last().is_some_and(|name| name.ends_with("tests")) {
                continue;
            }
            for used in mentions.iter().map(|mention| self.resolve(file, &mention.segments)) {
                let shared = file.iter().zip(&used).take_while(|(one, other)| one == other).count();
                if let (Some(user), Some(used)) = (file.get(shared), used.get(shared)) {
                    uses.entry(file[..shared].join("/")).or_default().insert((user.clone(), used.clone()));
                }
            }
        }
        uses
    }

    /// Each group of parts that all reach each other, as in `search: gauge, strategy, trial`.
    fn circles(&self) -> BTreeSet<String> {
        let mut circles = BTreeSet::new();
        for (module, uses) in self.uses() {
            let reaches = |from: &String, to: &String| {
                let mut reached = vec![from];
                for next in 0.. {
                    let Some(&part) = reached.get(next) else { break };
                    let new = uses.iter().filter(|(user, used)| user == part && !reached.contains(&used));
                    reached.extend(Vec::from_iter(new.map(|(_, used)| used)));
                }
                reached.contains(&to)
            };
            let parts = BTreeSet::from_iter(uses.iter().map(|(user, _)| user));
            for part in &parts {
                let circle = parts.iter().filter(|other| reaches(part, other) && reaches(other, part));
                let circle = Vec::from_iter(circle.map(|other| other.as_str()));
                if circle.len() > 1 {
                    circles.insert(format!("{module}: {}", circle.join(", ")));
                }
            }
        }
        circles
    }
}

#[test]
fn no_files_of_a_module_use_each_other_in_a_circle() {
    let sources = Sources::of_this_crate();
    assert!(sources.uses().values().map(BTreeSet::len).sum::<usize>() > 300);
    let found = sources.circles();
    assert!(found.is_empty(), "break these: {found:#?}");
}

#[test]
fn a_part_of_a_module_with_layers_uses_only_those_before_it() {
    let uses = Sources::of_this_crate().uses();
    for module in ["format", "infer/reverse"] {
        let parts = rows(&format!("Part of `{module}`")).concat();
        let place = |part| parts.iter().position(|name| name == part).unwrap_or_else(|| panic!("no row for {part}"));
        for (user, used) in &uses[module] {
            assert!(place(used) < place(user), "{module}/{user} uses {used}, which comes later");
        }
    }
}

#[test]
fn a_circle_is_found_behind_re_exports_folders_and_macros() {
    let circles = |last: &str| {
        let sources = Sources::new([
            ("lib.rs", "mod m;"),
            ("m/mod.rs", "mod a; mod b; mod c; pub use self::{a::A as Renamed, b::B}; struct Shared(B);"),
            ("m/a.rs", "use super::{Shared, b::{self, B}};"),
            ("m/b/mod.rs", "mod inner;"),
            ("m/b/inner.rs", "fn f() { assert!(crate::m::c::g()); }"),
            ("m/c.rs", last),
        ]);
        Vec::from_iter(sources.circles())
    };
    assert_eq!(circles("use super::Renamed;"), ["m: a, b, c"]);
    assert_eq!(circles("fn g(b: super::B) {}"), ["m: b, c"]);
    assert!(circles("use super::Shared; // super::B\nmod tests { use crate::m::B; }").is_empty());
}
