//! The order of the modules, which `docs/architecture.md` states.

use crate::common::repository;

/// The modules in the architecture page's table, a row at a time.
fn rows() -> Vec<Vec<String>> {
    let page = std::fs::read_to_string(repository("docs/architecture.md")).unwrap();
    let table = page.split("| Module |").nth(1).unwrap().split("\n\n").next().unwrap();
    let names = |row: &str| row.split('|').nth(1).unwrap().split('`').skip(1).step_by(2).map(str::to_owned).collect();
    table.lines().skip(2).map(names).collect()
}

#[test]
fn a_module_uses_only_those_before_it() {
    let (modules, library) = (rows().concat(), std::fs::read_to_string(repository("src/lib.rs")).unwrap());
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
        let source = std::fs::read_to_string(file.path()).unwrap();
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
