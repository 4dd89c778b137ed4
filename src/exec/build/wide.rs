//! Rewrites C and C++ with wider integers, to see whether an overflow changes its answer.
//!
//! Only the source's own tokens change, so library headers and `main` keep their types.

use super::scan::{self, Token, TokenKind};
use super::{Compiled, Language};

const PRELUDE: &str = include_str!("wide.h");
const TYPE_WORDS: [&str; 7] = ["signed", "unsigned", "char", "short", "int", "long", "double"];
/// The prelude has its own version of each, which knows the widths of its arguments.
const REPLACED: [&str; 8] = ["printf", "fprintf", "sprintf", "snprintf", "scanf", "fscanf", "sscanf", "qsort"];
/// Source with one of these would change its answer with no overflow.
const WIDTH_DEPENDENT: [&str; 8] =
    ["union", "reinterpret_cast", "bit_cast", "vprintf", "vfprintf", "vscanf", "asm", "__asm__"];
/// What an `int` holds after `memset` with 63 or 127.
const FILLED: [&str; 4] = ["0x3f3f3f3f", "1061109567", "0x7f7f7f7f", "2139062143"];

pub(super) fn widened(text: &str, language: Language) -> Compiled<String> {
    if !matches!(language, Language::C | Language::Cpp) {
        return Err("only C and C++ can be built with wider integers".to_owned());
    }
    let code = scan::without_comments(text, language);
    let tokens: Vec<_> = scan::tokens(&code, language).collect();
    let has = |wanted: &[&str]| {
        tokens.iter().any(|token| wanted.iter().any(|word| token.text.to_lowercase().trim_end_matches('l') == *word))
    };
    if has(&WIDTH_DEPENDENT) || (has(&["memset"]) && has(&FILLED)) || code.contains("intrin.h") {
        return Err("the source depends on the widths of its integers".to_owned());
    }
    // After `#define int long long`, widening `long long` does it all.
    let directives = code.lines().filter_map(scan::directive);
    let redefines_int = directives
        .filter(|(keyword, _)| *keyword == "define")
        .any(|(_, rest)| rest.split_whitespace().next() == Some("int"));

    let mut wide = format!("{PRELUDE}#line 1\n");
    let mut rest = &tokens[..];
    while !rest.is_empty() {
        let (length, replacement) = rewrite_start(rest, redefines_int);
        match replacement {
            Some(replacement) => wide += &replacement,
            None => wide.extend(rest[..length].iter().map(|token| token.text)),
        }
        rest = &rest[length..];
    }
    Ok(wide)
}

/// How many tokens belong together at the start, and what stands for them if they change.
fn rewrite_start(tokens: &[Token], redefines_int: bool) -> (usize, Option<String>) {
    let length_until = |is_end: fn(&Token) -> bool| tokens.iter().position(is_end).unwrap_or(tokens.len());
    let next_after = |length: usize| tokens[length..].iter().find(|token| token.is_code()).map(|token| token.text);
    let first = tokens[0];
    match first.text {
        "#" if next_after(1).is_some_and(|word| ["include", "if", "elif", "pragma", "line"].contains(&word)) => {
            (length_until(|token| token.text.contains('\n')), None)
        }
        // The language fixes the types of these parameters.
        "main" | "operator" if is_fixed_signature(tokens) => (length_until(|token| token.text == ")"), None),
        word if REPLACED.contains(&word) => (1, Some(format!("puzzlefuzz_{word}"))),
        "int32_t" if next_after(1) != Some("main") => (1, Some("puzzlefuzz_int".to_owned())),
        "int64_t" => (1, Some("puzzlefuzz_long".to_owned())),
        word if TYPE_WORDS.contains(&word) => {
            let is_part = |token: &&Token| {
                TYPE_WORDS.contains(&token.text) || (token.kind == TokenKind::Space && !token.text.contains('\n'))
            };
            let length = tokens.iter().take_while(is_part).count();
            let words: Vec<_> = tokens[..length].iter().filter(|token| token.is_code()).map(|it| it.text).collect();
            let replacement = if redefines_int && words.contains(&"int") {
                // The line that defines it, or a use.
                (words.len() > 1 && words[0] == "int").then(|| "int puzzlefuzz_long ".to_owned())
            } else if next_after(length) == Some("main") {
                None
            } else {
                wider_type(&words).map(|name| format!("{name} "))
            };
            (length, replacement)
        }
        number if first.kind == TokenKind::Number => (1, wider_number(number)),
        // The digits of a number such as `.5`.
        "." if tokens.get(1).is_some_and(|next| next.kind == TokenKind::Number) => (2, None),
        _ => (1, None),
    }
}

/// Whether the tokens start with `main(`, `operator++(` or `operator--(`.
fn is_fixed_signature(tokens: &[Token]) -> bool {
    let start: String = tokens.iter().filter(|token| token.is_code()).take(4).map(|token| token.text).collect();
    ["main(", "operator++(", "operator--("].iter().any(|signature| start.starts_with(signature))
}

/// `unsigned long long` stays as it is, since hashes count on its wrapping.
fn wider_type(words: &[&str]) -> Option<&'static str> {
    let has = |word| words.contains(&word);
    match (has("unsigned"), has("long")) {
        _ if has("char") || has("short") || has("double") => None,
        (false, false) => Some("puzzlefuzz_int"),
        (true, false) => Some("puzzlefuzz_unsigned"),
        (false, true) => Some("puzzlefuzz_long"),
        (true, true) => None,
    }
}

fn wider_number(number: &str) -> Option<String> {
    let lower = number.to_lowercase();
    let digits = lower.trim_end_matches(['u', 'l']);
    let is_real = digits.contains('.') || (digits.contains('e') && !digits.starts_with("0x"));
    match &lower[digits.len()..] {
        _ if is_real => None,
        "" | "u" => Some(format!("{number}LL")),
        "l" | "ll" => Some(format!("((puzzlefuzz_long){number})")),
        _ => None,
    }
}

#[cfg(all(test, unix))]
mod tests {
    use std::time::Duration;

    use crate::exec::{Bounds, BuildMode, Job, Runner, Sharing, Toolchain, build_file};

    /// What the wide build prints for the input `2000000000 -4000000000000000000 word 1.5`.
    fn output(name: &str, source: &str) -> Option<String> {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join(name);
        std::fs::write(&path, source).unwrap();
        let bounds = Bounds { cpu: Duration::from_secs(30), memory_bytes: 256 << 20, output_bytes: 1000 };
        let toolchain = Toolchain { mode: BuildMode::WideIntegers, ..Toolchain::default() };
        let program = build_file(&path, &toolchain, bounds.memory_bytes).unwrap().program;
        let program = program.inspect_err(|words| println!("{words}")).ok()?;
        let job = Job { stdin: b"2000000000 -4000000000000000000 word 1.5", ..Job::default() };
        String::from_utf8(Runner::new(name.into(), program, bounds).cold(job, Sharing::Shared).unwrap().stdout).ok()
    }

    #[test]
    fn stdio_reads_and_prints_wide_integers() {
        let source = r#"#include <stdio.h>
            #include <stdlib.h>
            int order(const void *a, const void *b) { return *(const int *)a - *(const int *)b; }
            int main(int argc, char **argv) {
                int a[2]; long long int b; char s[9]; double d;
                if (scanf("%d %lld%s%lf", a, &b, s, &d) != 4 || scanf("%d", a) != EOF) return 1;
                a[1] = -a[0];
                qsort(a, 2, sizeof(int), order);
                printf("%d %lld %s %.2f %03d%% %c %d\n", a[0] * 2, b * 10, s, d + .5, s[0] - 'x', s[1], 1 << 31);
            }"#;
        let expected = "-4000000000 -40000000000000000000 word 2.00 -01% o 2147483648\n";
        for (name, compiler) in [("a.c", "gcc"), ("a.cpp", "g++")] {
            if which::which(compiler).is_ok() {
                assert_eq!(output(name, source).as_deref(), Some(expected), "{name}");
            }
        }
    }

    #[test]
    fn streams_read_and_print_wide_integers_under_a_redefined_int() {
        let source = "#include <iostream>\n#define int long long\nusing namespace std;
            signed main() { int a, b; cin >> a >> b; cout << max(a * b, 0LL) << ' ' << min(a * b, 1LL); }";
        if which::which("g++").is_ok() {
            assert_eq!(output("a.cpp", source).as_deref(), Some("0 -8000000000000000000000000000"));
        }
    }

    #[test]
    fn source_that_depends_on_widths_has_no_wide_build() {
        assert_eq!(output("a.c", "int a; int main() { memset(&a, 63, sizeof a); return a != 0x3f3f3f3f; }"), None);
        assert_eq!(output("a.py", "print(1)"), None);
    }
}
