//! Says where to put a library that a compiler or a runtime did not find.

/// What a message says before the library's name, what ends that name, and what to do about it.
const SIGNS: [(&str, &str, &str); 9] = [
    ("fatal error: '", "' file not found", HEADER),
    ("fatal error: ", ": No such file or directory", HEADER),
    ("use of undeclared crate or module `", "`", CRATE),
    ("use of unresolved module or unlinked crate `", "`", CRATE),
    ("can't find crate for `", "`", CRATE),
    (
        "error: package ",
        " does not exist",
        "put its source under the solution's folder, or in one of library_folders in the configuration file",
    ),
    ("ModuleNotFoundError: No module named '", "'", "put it beside the solution, or install it with pip"),
    ("NameError: name 'Sorted", "'", "it is in the package sortedcontainers, so install that with pip"),
    (
        "Error: Cannot find module '",
        "'",
        "put it beside the solution and require it as ./NAME, or install it in a folder of NODE_PATH",
    ),
];
const HEADER: &str =
    "put it beside the solution or in a folder above, or name its folder in library_folders in the configuration file";
const CRATE: &str = "put the solution in a Cargo project, and list the crate under [dependencies] in its Cargo.toml";

pub(super) fn advice(words: &str) -> Option<String> {
    if ["‘this’", "'this'"].iter().any(|word| words.contains(&format!("expected identifier before {word}"))) {
        return Some("a parameter `this` is of C++23, and needs GCC 14 or Clang 18; --cxx names a compiler".to_owned());
    }
    words.lines().find_map(|line| {
        SIGNS.iter().find_map(|(before, after, remedy)| {
            let (name, _) = line.split_once(before)?.1.split_once(after)?;
            let start = if before.ends_with("Sorted") { "Sorted" } else { "" };
            Some(format!("{start}{name} is missing: {remedy}"))
        })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_library_is_named() {
        let named = |words| advice(words).and_then(|advice| Some(advice.split_once(" is missing")?.0.to_owned()));
        assert_eq!(named("a.cpp:1:10: fatal error: atcoder/all: No such file or directory").unwrap(), "atcoder/all");
        assert_eq!(named("a.cpp:1:10: fatal error: 'x.h' file not found").unwrap(), "x.h");
        assert_eq!(named("ModuleNotFoundError: No module named 'numpy'").unwrap(), "numpy");
        assert_eq!(named("NameError: name 'SortedList' is not defined").unwrap(), "SortedList");
        assert_eq!(named("a.cpp:1:10: error: expected ';'"), None);
        assert!(advice("a.cpp:1:10: error: expected identifier before ‘this’").unwrap().contains("GCC 14"));
    }
}
