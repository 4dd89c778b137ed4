//! Source that comes as text: its language, and the code in a model's reply.

use std::path::{Path, PathBuf};

use crate::Result;
use crate::error::fail;
use crate::exec::Language;
use crate::text::excerpt;

/// Names of languages that are not their extensions, once a version has been taken off.
const OTHER_NAMES: [(&str, &[&str]); 8] = [
    ("py", &["python", "pypy", "cpython"]),
    ("cpp", &["g++", "gnu c++", "cplusplus", "c_plus_plus"]),
    ("c", &["gcc", "gnu c"]),
    ("js", &["javascript", "node", "nodejs", "node.js"]),
    ("rs", &["rust"]),
    ("go", &["golang"]),
    ("kt", &["kotlin"]),
    ("cs", &["c#", "csharp"]),
];
/// Words that give away a language which nothing names. Without any, it is Python, as in most data sets.
const SIGNS: [(&str, &[&str]); 5] = [
    ("cpp", &["#include", "using namespace ", "public:", "int ", "long long ", "vector<", "void "]),
    ("java", &["import java.", "public class ", "public static void main", "class Solution {"]),
    ("rs", &["fn main()", "use std::"]),
    ("go", &["package main"]),
    ("js", &["console.log(", "const ", "function ", "var ", "let "]),
];

/// A program as a row gives it.
#[derive(Debug, Clone, Default, PartialEq)]
pub(super) struct Code {
    pub text: String,
    /// As the row names it.
    pub language: Option<String>,
    /// Whether it stands without the problem's prompt, as EvalPlus's `solution` does.
    pub is_whole: bool,
}

/// A program that is ready to be built.
pub(super) struct Source {
    pub text: String,
    pub language: Language,
    /// A file name that shows the language.
    pub file_name: PathBuf,
    pub is_python_2: bool,
}

fn file_name_for(language: &str) -> Option<PathBuf> {
    let name = language.trim().to_lowercase();
    let name = name.trim_end_matches(|last: char| last.is_ascii_digit() || ". -".contains(last));
    let extension =
        OTHER_NAMES.iter().find(|(_, names)| names.contains(&name)).map_or(name, |(extension, _)| extension);
    let file_name = PathBuf::from(format!("solution.{extension}"));
    (!extension.contains(['/', '\\', '.']) && Language::of_file(&file_name).is_some()).then_some(file_name)
}

fn guess_language(text: &str) -> &'static str {
    // `var` and `let` may be the names of variables.
    let has_line =
        |start: &&str| text.lines().any(|line| line.strip_prefix(start).is_some_and(|rest| !rest.starts_with('=')));
    if ["def ", "from ", "print(", "import sys", "class Solution:"].iter().any(has_line) {
        return "py";
    }
    SIGNS.iter().find(|(_, starts)| starts.iter().any(has_line)).map_or("py", |(extension, _)| extension)
}

/// A fenced block of Markdown.
struct Block<'a> {
    tag: &'a str,
    text: String,
}

fn triple_quotes(line: &str) -> usize {
    line.matches("\"\"\"").count() + line.matches("'''").count()
}

/// Replies bend Markdown's rules, as by closing a fence at the end of a line of code or never, so this is no parser of it.
fn fenced_blocks(reply: &str) -> Vec<Block<'_>> {
    let mut blocks = Vec::new();
    // Prose may have quotes that nothing closes.
    let has_docstrings = reply.lines().map(triple_quotes).sum::<usize>() % 2 == 0;
    let mut is_in_docstring = false;
    let mut lines = reply.lines();
    while let Some(line) = lines.next() {
        let after_prose = line.rfind("```").map(|at| &line[at..]).filter(|fence| file_name_for(&fence[3..]).is_some());
        let opening = after_prose.filter(|_| !line.trim_start().starts_with('`')).unwrap_or(line.trim_start());
        let Some(fence) =
            ["````", "```", "~~~"].into_iter().find(|fence| opening.starts_with(fence) && !is_in_docstring)
        else {
            is_in_docstring ^= has_docstrings && triple_quotes(line) % 2 == 1;
            continue;
        };
        let indent = &line[..line.len() - opening.len()];
        let tag = opening.trim_start_matches(['`', '~']).split_whitespace().next().unwrap_or_default();
        let mut text = String::new();
        let is_closed = lines.by_ref().any(|line| {
            let last = line.trim_end().strip_suffix(fence);
            let code = last.unwrap_or(line);
            text += code.strip_prefix(indent).unwrap_or(code);
            text.push('\n');
            last.is_some()
        });
        // A lone fence with no tag closes one that the prompt opened.
        if is_closed || !tag.is_empty() {
            blocks.push(Block { tag, text });
        } else if blocks.is_empty() {
            blocks.push(Block { tag, text: before_fence(reply).to_owned() });
        }
    }
    blocks
}

/// The lines before the first that begins with a fence.
fn before_fence(reply: &str) -> &str {
    reply.find("\n```").map_or(reply, |end| &reply[..=end])
}

/// The last block that defines the function, or else the last in a language, or else the longest with no tag.
fn code_block<'a>(reply: &'a str, function: Option<&str>, language: Option<&str>) -> Option<Block<'a>> {
    let mut blocks = fenced_blocks(reply);
    blocks.retain(|block| !block.text.trim().is_empty());
    let defines = |block: &Block<'_>| function.is_some_and(|name| block.text.contains(&format!("def {name}(")));
    let longest_untagged = || {
        let untagged = (0..blocks.len()).filter(|&place| blocks[place].tag.is_empty());
        untagged.max_by_key(|&place| blocks[place].text.len())
    };
    let stated = language.and_then(file_name_for);
    let in_language = || {
        let in_stated = blocks.iter().rposition(|block| stated.is_some() && file_name_for(block.tag) == stated);
        in_stated.or_else(|| blocks.iter().rposition(|block| file_name_for(block.tag).is_some()))
    };
    let place = blocks.iter().rposition(defines).or_else(in_language).or_else(longest_untagged)?;
    Some(blocks.swap_remove(place))
}

impl Code {
    pub fn python(text: String) -> Self {
        Self { text, language: Some("python".to_owned()), is_whole: false }
    }

    pub fn of_file(path: &Path, text: String) -> Self {
        let language = path.extension().map(|extension| extension.to_string_lossy().into_owned());
        Self { text, language, is_whole: false }
    }

    /// Takes the code out of a reply, and puts the `prompt` that it continues before it.
    pub fn source(&self, prompt: &str, function: Option<&str>) -> Result<Source> {
        // A completion that begins with the function's body is code, whatever the model wrote after that.
        let continues_prompt = !prompt.is_empty() && self.text.trim_start_matches('\n').starts_with("  ");
        let block = if continues_prompt { None } else { code_block(&self.text, function, self.language.as_deref()) };
        let text = block.as_ref().map_or(&self.text, |block| &block.text);
        let tag = block.as_ref().map(|block| block.tag).filter(|tag| file_name_for(tag).is_some());
        let guessed = || if prompt.is_empty() { guess_language(text) } else { "py" };
        let name = self.language.as_deref().or(tag).unwrap_or_else(guessed);
        let Some((language, file_name)) = file_name_for(name).and_then(|file| Some((Language::of_file(&file)?, file)))
        else {
            fail!("the language \"{}\" is none of {}", excerpt(name), Language::extensions());
        };
        let version = name.trim_start_matches(|first: char| !first.is_ascii_digit());
        let has_prompt = !self.is_whole && !text.contains("from __future__");
        Ok(Source {
            text: if has_prompt { format!("{prompt}{text}") } else { text.clone() },
            is_python_2: language == Language::Python && version.starts_with('2'),
            language,
            file_name,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str, function: Option<&str>) -> (String, &'static str) {
        let source = Code { text: text.to_owned(), ..Code::default() }.source("", function).unwrap();
        (source.text.trim_end().to_owned(), source.language.name())
    }

    #[test]
    fn the_code_is_taken_from_a_reply() {
        for (reply, function, code, language) in [
            (
                "Try:\r\n```C++17\r\nint main() {}\r\n```\r\nIt prints\r\n```\r\n12345678901234567\r\n```",
                None,
                "int main() {}",
                "C++",
            ),
            (
                "```python\nwrong\n```\nOr rather:\n1. This:\n   ```py\n   if a:\n       b```",
                None,
                "if a:\n    b",
                "Python",
            ),
            ("```python\ndef f(a): pass\n```\nUse:\n```python\nf(1)\n```", Some("f"), "def f(a): pass", "Python"),
            ("```\n#include <cstdio>\n```", None, "#include <cstdio>", "C++"),
            ("Here it is: ```python\nx = 1\n```", None, "x = 1", "Python"),
            ("Use ''' to quote.\n```python\nx = 1\n```", None, "x = 1", "Python"),
            ("var = input()", None, "var = input()", "Python"),
            ("print(1)\n```\nDone.", None, "print(1)", "Python"),
            ("Here:\n```java\nclass A {", None, "class A {", "Java"),
            ("'''\n```\nusage\n```\n'''\nx = 1", None, "'''\n```\nusage\n```\n'''\nx = 1", "Python"),
        ] {
            assert_eq!(read(reply, function), (code.to_owned(), language), "{reply}");
        }
    }

    #[test]
    fn languages_are_known_by_their_usual_names() {
        let names = ["Python3", "python 3.11", "GNU C++17", "c", "Java 8", "JavaScript", "C#", "cobol", "../a.py"];
        let extensions =
            names.map(|name| file_name_for(name).map(|file| file.extension().unwrap().display().to_string()));
        assert_eq!(extensions.map(Option::unwrap_or_default), ["py", "py", "cpp", "c", "java", "js", "cs", "", ""]);
    }
}
