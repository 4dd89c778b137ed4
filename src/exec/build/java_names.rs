//! Finds in Java source what its file must be called, and which class to start.

use std::collections::BTreeSet;

use super::Language;
use super::scan::{self, is_name_character};

#[derive(Debug, PartialEq, Eq)]
pub(super) struct Names {
    /// Without `.java`.
    pub file: String,
    /// With its package, as `java` takes it.
    pub main_class: String,
}

/// `stem` is the name of the user's file, which decides between classes that all have a `main`.
pub(super) fn names(source: &str, stem: &str) -> Names {
    let tokens = tokens(source);
    let (mut package, mut public, mut with_main) = (String::new(), None, Vec::new());
    // For each open brace, the class whose body it starts.
    let (mut open, mut declared, mut is_public): (Vec<Option<&str>>, _, _) = (Vec::new(), None, false);
    for index in 0..tokens.len() {
        match tokens[index..] {
            ["package", ref rest @ ..] if open.is_empty() => {
                package = rest.iter().take_while(|&&token| token != ";").chain(&["."]).copied().collect();
            }
            ["public", ..] if open.is_empty() => is_public = true,
            ["class" | "interface" | "enum", name, ..] | ["record", name, "(" | "<", ..]
                if name.chars().all(is_name_character) =>
            {
                declared = Some(name);
                if open.is_empty() && is_public {
                    public = public.or(declared);
                }
            }
            ["void", "main", "(", ref rest @ ..] if open.iter().all(Option::is_some) => {
                let parameters: Vec<_> = rest.iter().take_while(|&&token| token != ")").collect();
                let takes_strings = parameters.contains(&&"String");
                if takes_strings || parameters.is_empty() {
                    with_main.push((takes_strings, open.iter().flatten().copied().collect::<Vec<_>>().join("$")));
                }
            }
            ["{", ..] => open.push(declared.take()),
            ["}", ..] => is_public = open.pop().is_none(),
            _ => {}
        }
    }
    let rank = |(takes_strings, class): &(bool, String)| {
        (!takes_strings, Some(class.as_str()) != public, class != "Main", class != stem)
    };
    // A `main` outside any class belongs to one that is named after the file.
    let main = with_main.into_iter().min_by_key(rank).map(|(_, class)| class).filter(|class| !class.is_empty());
    let file = public.unwrap_or("Main").to_owned();
    Names { main_class: package + main.as_ref().unwrap_or(&file), file }
}

/// The words of the source that could be the names of classes in other files.
pub(super) fn undeclared(source: &str) -> BTreeSet<&str> {
    let tokens = tokens(source);
    let mut words: BTreeSet<_> =
        tokens.iter().copied().filter(|token| token.starts_with(char::is_alphabetic)).collect();
    for pair in tokens.windows(2).filter(|pair| ["class", "interface", "enum", "record"].contains(&pair[0])) {
        words.remove(pair[1]);
    }
    words
}

/// Words and single marks, without comments and literals.
fn tokens(source: &str) -> Vec<&str> {
    let code = scan::tokens(source, Language::Java).filter(|token| token.is_code() && token.contents().is_none());
    code.map(|token| token.text).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn found(source: &str) -> (String, String) {
        let Names { file, main_class } = names(source, "stem");
        (file, main_class)
    }

    #[test]
    fn comments_and_literals_hide_nothing_and_name_nothing() {
        let source = r#"// public class No {
            package a . 비; /* class No { */ class Node { char c = '{', d = '\''; String s = "\"{ class No"; }
            public final class 청소년_상어 { Object o = Node.class; public static void main(String... a) {} }"#;
        assert_eq!(found(source), ("청소년_상어".into(), "a.비.청소년_상어".into()));
    }

    #[test]
    fn the_class_with_main_need_not_be_public_or_outermost() {
        let source =
            "public class A { void main(int x) {} } class B { static class C { static void main(String[] a) {} } }";
        assert_eq!(found(source), ("A".into(), "B$C".into()));
        assert_eq!(found("class A {} void main() {}"), ("Main".into(), "Main".into()));
    }
}
