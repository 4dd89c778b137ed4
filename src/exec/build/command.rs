//! Makes the text of `--cmd` work from a scratch folder as it would from the user's.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf, is_separator};

use super::digest::Digest;
use super::tool::{Tool, current_folder};
use super::words::{on_path, paths_in, split};
use super::{Built, Language, SOURCE_LIMIT, Toolchain, config, is_executable, javascript, judge_launch, named_code};
use crate::Result;
use crate::error::fail;
use crate::exec::os::Access;
use crate::exec::{INPUT_FILE, Launch, Policy, Program};
use crate::text::printable;

/// Without any of these, a command needs no shell.
const SHELL_SYNTAX: &str = if cfg!(windows) { "|&<>%^\n" } else { "|&;<>()$`*?[{~\n" };
const SHELL_WORDS: &[&str] = if cfg!(windows) {
    &["exit", "echo", "type", "cd", "set", "call", "if", "for"]
} else {
    &["exit", "exec", "read", "cd", "eval", "set", "ulimit", "command", ":", "."]
};
/// From a folder with more code than this, only what the command names is linked.
const MOST_LINKS: usize = 256;

pub(crate) fn build_command(text: &str, toolchain: &Toolchain) -> Result<Built> {
    config::check()?;
    let here = current_folder()?;
    let policy = policy_of(text, &here, Policy::new(&toolchain.completed().sandbox)?);
    let anchored = anchor_paths(text, &here);
    let words = split("--cmd", &anchored)?;
    let Some((first, arguments)) = words.split_first() else { fail!("--cmd is empty") };
    let sets_variable = first.contains('=') && !Path::new(first).has_root();
    let is_shell_word = sets_variable || SHELL_WORDS.contains(&first.as_str());
    let cold = if is_shell_word || has_shell_syntax(text) {
        shell(policy)?.with([&anchored])
    } else {
        let Some(path) = on_path(first) else {
            let hint = if here.join(first).is_file() { "; it needs \"./\" and the right to be executed" } else { "" };
            fail!("--cmd: cannot find the program \"{}\"{hint}", printable(first));
        };
        let mut tool = Tool::new(path, arguments.to_vec(), &policy);
        let language = Language::of_command(text);
        if let Some(language) = language {
            tool = tool.unwrapped(language, &policy)?;
        }
        let mut launch = judge_launch(tool.policy, [tool.path]);
        if language == Some(Language::JavaScript) {
            launch = javascript::with_blocking_output(launch)?;
        }
        launch.with(tool.flags)
    };

    let mut fingerprint = Digest::default();
    fingerprint.add(text);
    for word in split("--cmd", text)?.iter().map(Path::new).filter(|word| word.is_file()) {
        let _ = fingerprint.add_file(word);
    }
    Ok(Built::without_source(Ok(Program { cold, links: links(text, &here), ..Program::default() }), &fingerprint))
}

/// A command may read the tools and files that it names, and the code that those name in turn.
fn policy_of(text: &str, here: &Path, mut policy: Policy) -> Policy {
    let spaced = quoting(text).map(|(_, character, quote)| match quote {
        None if "|&;<>()".contains(character) => ' ',
        _ => character,
    });
    let words = split("", &String::from_iter(spaced)).unwrap_or_default();
    let mut words = BTreeSet::from_iter(words);
    // A package chooses the names of its files, so no part of one may stand for another file.
    if !policy.sandbox.is_foreign {
        // The text of `sh -c` is one word, and so is a flag with its path.
        let inner: Vec<_> = words.iter().filter_map(|word| split("", word).ok()).flatten().collect();
        words.extend(paths_in(&inner).iter().map(|path| path.to_string_lossy().into_owned()));
        words.extend(inner);
    }
    for tool in words.iter().filter_map(|word| on_path(word)) {
        policy = policy.with_tool(&tool);
    }
    let mut folders = vec![here.to_owned()];
    let mut texts = text.as_bytes().to_vec();
    for path in words.iter().filter(|word| Path::new(word).exists()).map(|word| here.join(word)) {
        if path.is_dir() {
            folders.push(path);
        } else if !path.ends_with(INPUT_FILE) {
            let folder = crate::files::parent(&path);
            texts.push(b' ');
            texts.extend(crate::text::read_bytes(&path, SOURCE_LIMIT).unwrap_or_default());
            folders.push(folder.to_owned());
            // Python lists a script's folder to find the modules there.
            policy = policy.reading([&path]).with(Access::List, folder);
        }
    }
    // The programs of the system name no code of the user's.
    folders.retain(|folder| !policy.can_read(folder));
    folders.sort();
    folders.dedup();
    named_code::grant_named(policy.with_child_runtimes(), &texts, &folders)
}

/// The system's shell, ready for a command's text.
fn shell(policy: Policy) -> Result<Launch> {
    if !cfg!(windows) {
        return Ok(judge_launch(policy, ["/bin/sh", "-c"]));
    }
    let Some(cmd) = on_path("cmd.exe") else { fail!("--cmd needs cmd.exe, which is not on PATH") };
    Ok(judge_launch(policy, [cmd]).with(["/d", "/s", "/c"]))
}

/// Each character's offset, with the quote that is open there or `\` if it is escaped.
fn quoting(text: &str) -> impl Iterator<Item = (usize, char, Option<char>)> {
    let (mut quote, mut is_escaped) = (None, false);
    text.char_indices().map(move |(offset, character)| {
        if std::mem::take(&mut is_escaped) {
            return (offset, character, Some('\\'));
        }
        match (quote, character) {
            (None | Some('"'), '\\') => is_escaped = !cfg!(windows),
            (None, '\'' | '"') => quote = Some(character),
            (Some(open), _) if open == character => quote = None,
            _ => {}
        }
        (offset, character, quote)
    })
}

fn has_shell_syntax(text: &str) -> bool {
    quoting(text).any(|(_, character, quote)| match quote {
        None => SHELL_SYNTAX.contains(character),
        Some(quote) => quote == '"' && "$`%".contains(character) && SHELL_SYNTAX.contains(character),
    })
}

/// Makes absolute each word that has a slash and names something in `here`.
pub(super) fn anchor_paths(text: &str, here: &Path) -> String {
    let ends_word = |character: char| character.is_ascii_whitespace() || "|&;<>()".contains(character);
    let breaks = quoting(text).filter(|&(_, character, quote)| quote.is_none() && ends_word(character));
    let prefix = here.to_str().and_then(|here| shlex::try_quote(here).ok());
    let (mut anchored, mut start) = (String::new(), 0);
    for end in breaks.map(|(offset, ..)| offset).chain([text.len()]) {
        let mut spelling = text[start..end].to_owned();
        if let (Some([word]), Some(prefix)) = (split("", &spelling).ok().as_deref(), &prefix)
            && word.contains(is_separator)
            && !Path::new(word).has_root()
            && !Path::new(word).ends_with("input.txt")
            && here.join(word).exists()
        {
            // On Windows a backslash before the word's own opening quote would escape that.
            spelling = match cfg!(windows) {
                true => format!("\"{}\"", PathBuf::from_iter(here.join(word).components()).display()),
                false => format!("{prefix}/{spelling}"),
            };
        }
        anchored.extend([&spelling, &text[end..text.len().min(end + 1)]]);
        start = end + 1;
    }
    anchored
}

/// What the command names in `here`, and the code there. Data stays out, so that it is not overwritten.
fn links(text: &str, here: &Path) -> Vec<(OsString, PathBuf)> {
    let is_named = |name: &str| {
        let is_boundary = |next: Option<char>| !next.is_some_and(char::is_alphanumeric);
        text.match_indices(name).any(|(start, _)| {
            is_boundary(text[..start].chars().next_back()) && is_boundary(text[start + name.len()..].chars().next())
        })
    };
    let is_code = |path: &Path| named_code::has_code_extension(path) || is_executable(path);
    let entries = fs::read_dir(here).into_iter().flatten().flatten().map(|entry| (entry.file_name(), entry.path()));
    let (mut named, mut others): (Vec<_>, Vec<_>) = entries.partition(|(name, _)| is_named(&name.to_string_lossy()));
    others.retain(|(_, path)| is_code(path));
    if others.len() <= MOST_LINKS {
        named.append(&mut others);
    }
    named
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn only_existing_paths_with_a_slash_are_anchored() {
        let here = tempfile::tempdir().unwrap();
        fs::write(here.path().join("a b"), "").unwrap();
        let anchored = anchor_paths("'./a b' ./missing s/a/b/|cat 'a b' <./a\\ b", here.path());
        let here = here.path().display();
        assert_eq!(anchored, format!("{here}/'./a b' ./missing s/a/b/|cat 'a b' <{here}/./a\\ b"));
    }

    #[test]
    fn quoted_marks_need_no_shell() {
        assert!(!has_shell_syntax("python3 -c 'print(1); $x' \"a|b\" \\*"));
        assert!(has_shell_syntax("a | b") && has_shell_syntax("a \"$HOME\""));
    }
}
