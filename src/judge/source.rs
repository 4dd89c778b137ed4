//! What the text of a Java or JavaScript program suggests about how to run it. A wrong yes costs only time.

use regex::Regex;
use rustc_hash::FxHashSet;

use crate::exec::Language;
use crate::exec::scan::{self, Token, TokenKind};

const KEYWORDS: [&str; 8] = ["if", "for", "while", "switch", "catch", "try", "function", "synchronized"];
/// A reader's or writer's own methods call the library's methods of the same names.
const STREAM_METHODS: [&str; 6] = ["read", "next", "close", "flush", "print", "write"];

/// With ASCII classes, which compile many times faster than Unicode's. Any other letter may be part of a name.
fn pattern(text: &str) -> Regex {
    Regex::new(&text.replace(r"\w", r"[[:word:][:^ascii:]]").replace(r"\b", r"(?-u:\b)")).expect("a valid pattern")
}

/// Without comments and literals, whose braces and names mean nothing.
fn bare_code(source: &str) -> String {
    // JavaScript's comments and usual strings are Java's too.
    let is_bare = |token: &Token| !matches!(token.kind, TokenKind::Comment | TokenKind::Literal);
    scan::tokens(source, Language::Java).map(|token| if is_bare(&token) { token.text } else { " " }).collect()
}

/// The text up to the brace that closes one which is open.
fn block(text: &str) -> &str {
    let mut depth = 1;
    let closes = |character| {
        depth += i32::from(character == '{') - i32::from(character == '}');
        depth == 0
    };
    &text[..text.find(closes).unwrap_or(text.len())]
}

/// Whether a function calls itself, directly or through others.
pub(super) fn is_recursive(source: &str) -> bool {
    let source = &bare_code(source);
    let header = pattern(r"(\w+)\s*(?:=\s*(?:function\s*)?)?\([^()]*\)\s*(=>\s*\{?|(?:throws[\w\s.,]*)?\{)");
    let call = pattern(r"(\.|new\s+)?(\w+)\s*\(");
    let mut functions = Vec::new();
    for found in header.captures_iter(source).take(1000) {
        let (whole, [name, opening]) = found.extract();
        let rest = &source[found.get(0).map_or(0, |found| found.start()) + whole.len()..];
        let body = if opening.ends_with('{') { block(rest) } else { rest.split(';').next().unwrap_or_default() };
        let callees = call.captures_iter(body).filter_map(|call| {
            let name = call.get(2)?.as_str();
            (call.get(1).is_none() || !STREAM_METHODS.iter().any(|start| name.starts_with(start))).then_some(name)
        });
        functions.extend((!KEYWORDS.contains(&name)).then(|| (name, FxHashSet::from_iter(callees))));
    }
    // Dropping the functions that call none of the rest leaves only cycles and their callers.
    loop {
        let (names, count) = (FxHashSet::from_iter(functions.iter().map(|(name, _)| *name)), functions.len());
        functions.retain(|(_, callees)| !callees.is_disjoint(&names));
        if functions.len() == count {
            return count > 0;
        }
    }
}

/// Whether Java may show identity hashes, which differ between a warm start and a cold one. It does so in the order
/// of a hash table whose keys are enums, arrays, or of a class that has no `hashCode`.
pub(super) fn shows_identity_hashes(source: &str) -> bool {
    let source = &bare_code(source);
    let lacks_hash = |name: &str| match pattern(&format!(r"\b(class|enum)\s+{name}(?:[\s<][^{{]*)?\{{")).find(source) {
        Some(header) => !block(&source[header.end()..]).contains("hashCode"),
        None => ["Object", "StringBuilder"].contains(&name),
    };
    let keys = pattern(r"\b(?:Set|Map|HashSet|HashMap|ConcurrentHashMap|Hashtable)\s*<\s*(\w+)\s*(\[)?");
    let has_table = pattern(r"\bHash(?:Set|Map|table)\s*[<(:]|Concurrent|groupingBy|to(?:Set|Map)\(").is_match(source);
    pattern(r"IdentityHashMap|identityHashCode|Object\(\)\.hashCode").is_match(source)
        || (has_table && keys.captures_iter(source).take(200).any(|key| key.get(2).is_some() || lacks_hash(&key[1])))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn recursion_is_told_from_plain_calls() {
        for source in [
            "static int f(int n) { if (n > 0) { return f(n - 1); } return 0; }",
            "void a() throws IOException { b(); } void b() { child.a(); }",
            "const depth = (n) => n ? depth(n - 1) + 1 : 0;",
        ] {
            assert!(is_recursive(source), "{source}");
        }
        let plain =
            "void close() { in.close(); } int f() { for (;;) { if (g()) { for (;;) {} } } } int g() { return 1; }";
        assert!(!is_recursive(plain));
        assert!(!is_recursive("void f() { /* f() */ print(\"f()\"); }"));
    }

    #[test]
    fn only_keys_without_a_hash_of_their_own_show_identity_hashes() {
        let with = |key: &str| {
            let types = "enum Side { L } class Node { int a; } class Pair { public int hashCode() { return 1; } }";
            shows_identity_hashes(&format!("{types} Map<{key}, Node> map = new HashMap<>();"))
        };
        assert_eq!(["Side", "Node", "int[]", "Pair", "Integer"].map(with), [true, true, true, false, false]);
        assert!(!shows_identity_hashes("class Node {} Set<Node> set = new LinkedHashSet<>();"));
    }
}
