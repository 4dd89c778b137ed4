//! The one scanner of source. It tells code from comments and literals, and follows the C preprocessor's conditions.

use super::Language;

/// Each is defined by one judge. Elsewhere it is a name like any other.
const JUDGE_MACROS: [&str; 3] = ["BOJ", "ATCODER", "EVAL"];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum TokenKind {
    /// A name or a keyword.
    Word,
    Number,
    /// A string or a character, with its quotes.
    Literal,
    /// Any other single character.
    Mark,
    Comment,
    Space,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Token<'a> {
    pub kind: TokenKind,
    pub text: &'a str,
}

impl<'a> Token<'a> {
    pub fn is_code(&self) -> bool {
        !matches!(self.kind, TokenKind::Comment | TokenKind::Space)
    }

    /// A literal's text between its quotes, with its escapes as written.
    pub fn contents(&self) -> Option<&'a str> {
        (self.kind == TokenKind::Literal).then(|| self.text.trim_matches(['"', '\'', '`']))
    }
}

/// Splits any text into tokens that add up to it. A language with no builder of its own is read as C is.
pub(crate) fn tokens(mut rest: &str, language: Language) -> impl Iterator<Item = Token<'_>> {
    std::iter::from_fn(move || {
        let (kind, length) = first_token(rest, language)?;
        let (text, after) = rest.split_at(length);
        rest = after;
        Some(Token { kind, text })
    })
}

fn first_token(text: &str, language: Language) -> Option<(TokenKind, usize)> {
    let first = text.chars().next()?;
    let run_of = |belongs: fn(char) -> bool| text.find(|character| !belongs(character)).unwrap_or(text.len());
    let is_python = language == Language::Python;
    let has_long_strings = !matches!(language, Language::C | Language::Cpp | Language::Rust | Language::JavaScript);
    Some(if first.is_whitespace() {
        (TokenKind::Space, run_of(char::is_whitespace))
    } else if text.starts_with(if is_python { "#" } else { "//" }) {
        (TokenKind::Comment, run_of(|character| !matches!(character, '\n' | '\r')))
    } else if !is_python && text.starts_with("/*") {
        (TokenKind::Comment, text[2..].find("*/").map_or(text.len(), |end| end + 4))
    } else if has_long_strings && (text.starts_with("\"\"\"") || text.starts_with("'''")) {
        (TokenKind::Literal, literal_length(text, &text[..3], true))
    } else if first == '`' && language == Language::JavaScript {
        (TokenKind::Literal, literal_length(text, "`", true))
    } else if first == '"' || (first == '\'' && !(language == Language::Rust && is_lifetime(text))) {
        (TokenKind::Literal, literal_length(text, &text[..1], language == Language::Rust))
    } else if first.is_ascii_digit() {
        (TokenKind::Number, number_length(text, language))
    } else if is_name_character(first) {
        (TokenKind::Word, run_of(is_name_character))
    } else {
        (TokenKind::Mark, first.len_utf8())
    })
}

pub(super) fn is_name_character(character: char) -> bool {
    character.is_alphanumeric()
        || matches!(character, '_' | '$')
        || !(character.is_ascii() || character.is_whitespace())
}

fn is_lifetime(text: &str) -> bool {
    let mut after_quote = text.chars().skip(1);
    after_quote.next() != Some('\\') && after_quote.next() != Some('\'')
}

/// A literal that is never closed ends with its line, so that a stray quote hides little.
fn literal_length(text: &str, quote: &str, spans_lines: bool) -> usize {
    let mut characters = text.char_indices().skip(quote.len());
    while let Some((offset, character)) = characters.next() {
        if text[offset..].starts_with(quote) {
            return offset + quote.len();
        } else if character == '\n' && !spans_lines {
            return offset;
        } else if character == '\\' {
            characters.next();
        }
    }
    text.len()
}

fn number_length(text: &str, language: Language) -> usize {
    let has_separators = matches!(language, Language::C | Language::Cpp);
    let is_decimal = !text.starts_with("0x") && !text.starts_with("0X");
    let bytes = text.as_bytes();
    let continues = |at: usize| match bytes[at] {
        b'.' | b'_' => true,
        b'\'' => has_separators && bytes.get(at + 1).is_some_and(u8::is_ascii_hexdigit),
        b'+' | b'-' => is_decimal && bytes[at - 1].eq_ignore_ascii_case(&b'e'),
        byte => byte.is_ascii_alphanumeric(),
    };
    (1..bytes.len()).find(|&at| !continues(at)).unwrap_or(bytes.len())
}

/// The source with a space for each comment, and an empty string for each of Python's long strings.
pub(crate) fn without_comments(text: &str, language: Language) -> String {
    let is_long_string = |text: &str| text.starts_with("\"\"\"") || text.starts_with("'''");
    let shown = tokens(text, language).map(|token| match token.kind {
        TokenKind::Comment => " ",
        TokenKind::Literal if language == Language::Python && is_long_string(token.text) => "''",
        _ => token.text,
    });
    shown.collect()
}

/// A line for the preprocessor, as its keyword and the rest.
pub(super) fn directive(line: &str) -> Option<(&str, &str)> {
    let line = line.trim_start().strip_prefix('#')?.trim_start();
    let (keyword, rest) = line.split_at(line.find(|letter| !is_name_character(letter)).unwrap_or(line.len()));
    Some((keyword, rest.trim()))
}

/// What an `#include` names.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Include {
    pub name: String,
    /// In double quotes, so that it is first looked for beside the file that includes it.
    pub is_quoted: bool,
}

impl Include {
    pub(super) fn in_line(line: &str) -> Option<Self> {
        let ("include", rest) = directive(line)? else { return None };
        let (name, _) = rest.strip_prefix(['<', '"'])?.split_once(['>', '"'])?;
        Some(Self { name: name.to_owned(), is_quoted: rest.starts_with('"') })
    }
}

/// Every `#include` of C or C++, whether or not its branch is taken.
pub(crate) fn includes(text: &str) -> Vec<Include> {
    without_comments(text, Language::Cpp).lines().filter_map(Include::in_line).collect()
}

/// The judges' macros that C or C++ source asks about.
pub(super) fn judge_macros(text: &str) -> impl Iterator<Item = &str> {
    let is_tested = |name: &str| {
        let mut conditions = text.lines().filter_map(directive).filter(|(keyword, _)| keyword.contains("if"));
        conditions.any(|(_, condition)| condition.split(|letter| !is_name_character(letter)).any(|word| word == name))
    };
    JUDGE_MACROS.into_iter().filter(move |name| text.contains(name) && is_tested(name))
}

/// An `#if` whose `#endif` has not come yet.
#[derive(Clone, Copy)]
struct Conditional {
    is_taken: bool,
    any_was_taken: bool,
}

/// The lines that run on a judge, without comments. `flags` are the C compiler's, for the macros that they define.
pub(super) fn live_code(text: &str, language: Language, flags: &str) -> String {
    let code = without_comments(text, language);
    let mut defined = vec!["ONLINE_JUDGE", "1", "__cplusplus", "__GNUC__"];
    defined.extend(judge_macros(&code));
    defined.extend(flags.split_whitespace().filter_map(|flag| flag.strip_prefix("-D")?.split('=').next()));
    let mut open: Vec<Conditional> = Vec::new();
    let mut live = String::new();
    // The indent of an `if` whose block runs only on its author's machine.
    let mut dead_beyond_indent = None;
    for line in code.lines() {
        let indent = line.len() - line.trim_start().len();
        if dead_beyond_indent.is_some_and(|least| indent > least || matches!(line.trim(), "" | "{")) {
            continue;
        }
        let (keyword, rest) = directive(line).unwrap_or_default();
        dead_beyond_indent = (keyword.is_empty() && tests_for_no_judge(line)).then_some(indent);
        let holds = || holds(rest, &defined) != keyword.ends_with("ndef");
        match (keyword, open.last().copied()) {
            ("if" | "ifdef" | "ifndef", _) => open.push(Conditional { is_taken: holds(), any_was_taken: holds() }),
            ("elif" | "else", Some(Conditional { any_was_taken, .. })) => {
                let is_taken = !any_was_taken && (keyword == "else" || holds());
                open.pop();
                open.push(Conditional { is_taken, any_was_taken: is_taken || any_was_taken });
            }
            ("endif", _) => _ = open.pop(),
            _ if dead_beyond_indent.is_none() && open.iter().all(|branch| branch.is_taken) => {
                if keyword == "define" {
                    defined.extend(rest.split([' ', '\t', '(']).next());
                }
                live.extend([line, "\n"]);
            }
            _ => {}
        }
    }
    live
}

/// Whether this is an `if` that holds where the variable or property `ONLINE_JUDGE` is not set.
fn tests_for_no_judge(line: &str) -> bool {
    let Some((before, after)) = line.split_once("ONLINE_JUDGE") else { return false };
    let has_word = |text: &str, word| text.split(|letter| !is_name_character(letter)).any(|own| own == word);
    let operand = before.rsplit('=').next().unwrap_or_default();
    let comparison: String = after.split_whitespace().collect();
    let comparison = comparison.trim_start_matches(['"', '\'', ')', ']']);
    let is_negated = operand.contains('!') || has_word(operand, "not");
    has_word(before, "if") && (is_negated || ["==null", "notin", "isNone"].iter().any(|it| comparison.starts_with(it)))
}

/// The value of a condition made of names, `defined`, `!`, `&&` and `||`.
fn holds(condition: &str, defined: &[&str]) -> bool {
    let is_true = |term: &str| {
        let mut words = term.split(|letter| !is_name_character(letter));
        let name = words.find(|word| !word.is_empty() && *word != "defined").unwrap_or_default();
        defined.contains(&name) != term.trim_start_matches([' ', '(']).starts_with('!')
    };
    condition.split("||").any(|all| all.split("&&").all(is_true))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn code(text: &str, language: Language) -> Vec<&str> {
        tokens(text, language).filter(Token::is_code).map(|token| token.text).collect()
    }

    #[test]
    fn each_language_has_its_own_comments_and_literals() {
        assert_eq!(code("a/*\"*/1'000e-3 '\\''//x", Language::Cpp), ["a", "1'000e-3", "'\\''"]);
        assert_eq!(code("a//2 # it's\n'''#\n'''", Language::Python), ["a", "/", "/", "2", "'''#\n'''"]);
        assert_eq!(code("&'a x 'b'", Language::Rust), ["&", "'", "a", "x", "'b'"]);
        assert_eq!(code("`//\n` \"open\nb", Language::JavaScript), ["`//\n`", "\"open", "b"]);
    }

    #[test]
    fn an_include_in_a_comment_is_none() {
        let found = includes("/*\n#include <a>\n*/ # include<b/c.h>\n#include \"d e\" // f\n#include G");
        let found: Vec<_> = found.iter().map(|include| (&*include.name, include.is_quoted)).collect();
        assert_eq!(found, [("b/c.h", false), ("d e", true)]);
    }
}
