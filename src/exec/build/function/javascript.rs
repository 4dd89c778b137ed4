//! Finds the classes and functions of JavaScript, with the types that their JSDoc comments give.

use std::collections::BTreeMap;

use super::declarations::{
    Class, Declarations, Declared, closing, count_optional, is_name, names_in, split_parameters, within,
};
use super::signature::{Method, Parameter, Type};
use crate::exec::build::Language;
use crate::exec::build::scan::{self, TokenKind};

const INPUT_READERS: [&str; 7] =
    ["stdin", "readFileSync", "readSync", "readFile", "readline", "createInterface", "argv"];

struct Code<'s> {
    tokens: Vec<&'s str>,
    /// By the position of the token that each stands before.
    comments: BTreeMap<usize, &'s str>,
}

pub(super) fn read(text: &str) -> Declarations {
    let mut code = Code { tokens: Vec::new(), comments: BTreeMap::new() };
    for token in scan::tokens(text, Language::JavaScript) {
        if token.is_code() {
            code.tokens.push(token.text);
        } else if token.kind == TokenKind::Comment && token.text.contains('@') {
            code.comments.insert(code.tokens.len(), token.text);
        }
    }
    let has_main = code.tokens.iter().any(|token| INPUT_READERS.contains(token));
    let mut found = Declarations { has_main, ..Declarations::default() };
    let mut at = 0;
    while at < code.tokens.len() {
        at = code.declaration(at, &mut found).unwrap_or_else(|| {
            let end = if matches!(code.tokens[at], "(" | "{") { closing(&code.tokens, at) } else { at };
            found.top_level_mentions.extend(names_in(&code.tokens[at..code.tokens.len().min(end + 1)]));
            end + 1
        });
    }
    // A function whose prototype has methods is their class's constructor.
    for class in &mut found.classes {
        class.methods.extend(found.functions.extract_if(.., |function| function.method.name == class.name));
        class.mentions = class.methods.iter().flat_map(|method| method.mentions.clone()).collect();
    }
    found
}

impl Code<'_> {
    /// Reads the declaration that starts at `start`, if one does, and gives the position after it.
    fn declaration(&self, start: usize, found: &mut Declarations) -> Option<usize> {
        let (class, name, length) = match self.tokens[start..] {
            ["class", name, ..] => return self.class(name, start, found),
            ["function", name, "(", ..] => (None, name, 2),
            ["var" | "let" | "const", name, "=", ..] => (None, name, 3),
            [class, ".", "prototype", ".", name, "=", ..] => (Some(class), name, 6),
            _ => return None,
        };
        let (declared, end) = self.function(name, start, start + length)?;
        match class {
            Some(name) => {
                if found.classes.iter().all(|class| class.name != name) {
                    found.classes.push(Class { name: name.to_owned(), ..Class::default() });
                }
                found.classes.iter_mut().find(|class| class.name == name)?.methods.push(declared);
            }
            None => found.functions.push(declared),
        }
        Some(end)
    }

    fn class(&self, name: &str, start: usize, found: &mut Declarations) -> Option<usize> {
        let open = start + self.tokens[start..].iter().position(|token| *token == "{")?;
        let end = closing(&self.tokens, open);
        let mut class = Class { name: name.to_owned(), ..Class::default() };
        let mut at = open + 1;
        while at + 1 < end {
            let member = if self.tokens[at] == "constructor" { name } else { self.tokens[at] };
            let is_method = is_name(member) && self.tokens[at + 1] == "(";
            match is_method.then(|| self.function(member, at, at + 1)).flatten() {
                Some((declared, next)) => {
                    class
                        .methods
                        .push(Declared { is_public: declared.is_public && self.tokens[at - 1] != "#", ..declared });
                    at = next;
                }
                None if self.tokens[at] == "{" => at = closing(&self.tokens, at),
                None => at += 1,
            }
        }
        found.classes.push(class);
        Some(end + 1)
    }

    /// The function whose declaration starts at `start` and goes on at `at`, and the position after it.
    fn function(&self, name: &str, start: usize, mut at: usize) -> Option<(Declared, usize)> {
        let tokens = &self.tokens[..];
        if *tokens.get(at)? == "function" {
            at += tokens[at..].iter().take(3).position(|token| *token == "(")?;
        }
        let (listed, after) = match tokens[at] {
            "(" => (within(tokens, at), closing(tokens, at) + 1),
            _ => (&tokens[at..=at], at + 1),
        };
        let (body, end, returns) = match *tokens.get(after..)? {
            ["{", ..] | ["=", ">", "{", ..] => {
                let open = if tokens[after] == "{" { after } else { after + 2 };
                let body = within(tokens, open);
                let returns = body.windows(2).any(|pair| pair[0] == "return" && !matches!(pair[1], ";" | "}"));
                (body, closing(tokens, open) + 1, returns)
            }
            ["=", ">", ref rest @ ..] => {
                let length = rest.iter().position(|it| matches!(*it, ";" | "var" | "const" | "function" | "class"));
                let length = length.unwrap_or(rest.len());
                (&rest[..length], after + 2 + length, true)
            }
            _ => return None,
        };
        let comment = self.comments.get(&start).copied().unwrap_or_default();
        let parameter = |(position, tokens): (usize, &[&str])| {
            Parameter::new(tokens[0], tagged(comment, "@param").nth(position).unwrap_or_default())
        };
        let parameters = split_parameters(listed).into_iter().enumerate().map(parameter).collect();
        let result =
            tagged(comment, "@return").next().map_or(if returns { Type::Unknown } else { Type::Void }, Type::of);
        let method = Method { name: name.to_owned(), parameters, result };
        let optional = count_optional(listed);
        Some((Declared { method, optional, is_public: !name.starts_with('_'), mentions: names_in(body) }, end))
    }
}

/// The type in braces after each such tag.
fn tagged<'s>(comment: &'s str, tag: &'static str) -> impl Iterator<Item = &'s str> {
    comment.split(tag).skip(1).filter_map(|rest| Some(rest.lines().next()?.split_once('{')?.1.split_once('}')?.0))
}
