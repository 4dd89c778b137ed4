//! Finds the classes and functions of C++ and Java.

use std::collections::BTreeMap;

use super::declarations::{
    Class, Declarations, Declared, closing, count_optional, is_name, names_in, split_parameters, within,
};
use super::signature::{Method, Parameter, Type};
use crate::exec::build::{Language, scan};

/// Words of a declaration that are no part of a type.
const MODIFIERS: [&str; 13] = [
    "public",
    "private",
    "protected",
    "static",
    "final",
    "const",
    "inline",
    "virtual",
    "explicit",
    "constexpr",
    "synchronized",
    "struct",
    "&",
];
/// An alias of an alias is common, and a longer chain may be a circle.
const MOST_ALIASES: usize = 4;
const LONGEST_TYPE: usize = 200;

/// The names that `typedef`, `using` and `#define` give to types.
struct Aliases<'s>(BTreeMap<&'s str, Vec<&'s str>>);

pub(super) fn read(text: &str, language: Language) -> Declarations {
    let code = scan::live_code(text, language, "");
    let code_tokens = |line| scan::tokens(line, language).filter(|token| token.is_code()).map(|token| token.text);
    let mut aliases = Aliases(BTreeMap::new());
    let mut tokens = Vec::new();
    let mut is_continued = false;
    for line in code.lines() {
        match scan::directive(line) {
            Some(("define", definition)) => aliases.define(&Vec::from_iter(code_tokens(definition))),
            None if !is_continued => tokens.extend(code_tokens(line)),
            _ => {}
        }
        is_continued = line.ends_with('\\');
    }
    for statement in tokens.split(|token| matches!(*token, ";" | "{" | "}")) {
        match statement[statement.iter().position(|it| matches!(*it, "using" | "typedef")).unwrap_or(0)..] {
            ["using", name, "=", ref meaning @ ..] | ["typedef", ref meaning @ .., name] => {
                aliases.0.insert(name, meaning.to_vec());
            }
            _ => {}
        }
    }
    // A macro may hold the `main`.
    let has_main = Vec::from_iter(code_tokens(&code)).windows(2).any(|pair| pair == ["main", "("]);
    let mut found = Declarations { has_main, ..Declarations::default() };
    for block in blocks(&tokens) {
        match class_name(block.head) {
            Some(name) => found.classes.push(class(name, &block, language, &aliases)),
            None => found.functions.extend(method(block.head, block.body, true, &aliases)),
        }
    }
    found
}

/// A block in braces.
struct Block<'t, 's> {
    /// The statements between the last block and this one's head.
    before: &'t [&'s str],
    head: &'t [&'s str],
    body: &'t [&'s str],
}

fn blocks<'t, 's>(tokens: &'t [&'s str]) -> Vec<Block<'t, 's>> {
    let mut found = Vec::new();
    let mut after_block = 0;
    let mut start = 0;
    let mut at = 0;
    while let Some(&token) = tokens.get(at) {
        let next = 1 + if matches!(token, "{" | "(") { closing(tokens, at) } else { at };
        if token == "{" {
            found.push(Block {
                before: &tokens[after_block..start],
                head: &tokens[start..at],
                body: within(tokens, at),
            });
            after_block = next;
        }
        if matches!(token, "{" | ";") {
            start = next;
        }
        at = next;
    }
    found
}

fn class_name<'s>(head: &[&'s str]) -> Option<&'s str> {
    let keyword =
        head.iter().rposition(|token| matches!(*token, "class" | "struct" | "interface" | "enum" | "record"))?;
    let name = *head.get(keyword + 1)?;
    (is_name(name) && (head[keyword] == "record" || !head.contains(&"("))).then_some(name)
}

fn class(name: &str, block: &Block<'_, '_>, language: Language, aliases: &Aliases<'_>) -> Class {
    let members = blocks(block.body);
    // Where one of Java's methods says that it is public, those that do not are helpers.
    let is_public_method = |head: &[&str]| head.contains(&"public") && head.contains(&"(") && !head.contains(&name);
    let says_public = members.iter().any(|member| is_public_method(member.head));
    let mut is_in_public_part = block.head.contains(&"struct");
    let mut methods = Vec::new();
    for Block { before, head, body } in members {
        for label in [before, head].concat().windows(2).filter(|pair| pair[1] == ":") {
            match label[0] {
                "public" => is_in_public_part = true,
                "private" | "protected" => is_in_public_part = false,
                _ => {}
            }
        }
        let is_public = match language {
            Language::Java if says_public => head.contains(&"public"),
            Language::Java => !head.contains(&"private"),
            _ => is_in_public_part,
        };
        if class_name(head).is_none() {
            methods.extend(method(head, body, is_public, aliases));
        }
    }
    Class { name: name.to_owned(), methods, mentions: names_in(block.body) }
}

fn method(head: &[&str], body: &[&str], is_public: bool, aliases: &Aliases<'_>) -> Option<Declared> {
    let mut head = head;
    loop {
        head = match head {
            ["public" | "private" | "protected", ":", rest @ ..] => rest,
            ["@", _, "(", ..] => head.get(closing(head, 2) + 1..)?,
            ["@", _, rest @ ..] => rest,
            _ => break,
        };
    }
    let open = head.iter().position(|token| *token == "(")?;
    let (name, result) = head[..open].split_last()?;
    if !is_name(name)
        || result.iter().any(|token| matches!(*token, "=" | "~" | "template" | "operator"))
        || *name == "operator"
    {
        return None;
    }
    let parameter = |tokens: &[&str]| {
        // Java lets the brackets of an array follow its name.
        let at = tokens.iter().rposition(|token| is_name(token)).filter(|&at| at > 0)?;
        Some(Parameter::new(tokens[at], &aliases.spell(&[&tokens[..at], &tokens[at + 1..]].concat())))
    };
    let parameters = split_parameters(within(head, open)).into_iter().filter_map(parameter).collect();
    let result = match aliases.spell(result) {
        constructor if constructor.is_empty() => Type::Void,
        spelling => Type::of(&spelling),
    };
    Some(Declared {
        method: Method { name: (*name).to_owned(), parameters, result },
        optional: count_optional(within(head, open)),
        is_public,
        mentions: names_in(body),
    })
}

impl<'s> Aliases<'s> {
    fn define(&mut self, definition: &[&'s str]) {
        // After `#define int long long`, the driver's own `int` means the same.
        if let [name, meaning @ ..] = definition
            && *name != "int"
            && meaning.first().is_some_and(|first| is_name(first))
        {
            self.0.insert(name, meaning.to_vec());
        }
    }

    /// A type without its aliases and modifiers.
    fn spell(&self, tokens: &[&'s str]) -> String {
        let mut tokens = tokens.to_vec();
        for _ in 0..MOST_ALIASES {
            let meaning = |token: &&'s str| self.0.get(token).cloned().unwrap_or_else(|| vec![*token]);
            tokens = tokens.iter().flat_map(meaning).take(LONGEST_TYPE).collect();
        }
        tokens.retain(|token| !MODIFIERS.contains(token));
        let mut spelling = String::new();
        for token in tokens {
            if is_name(token) && spelling.ends_with(scan::is_name_character) {
                spelling.push(' ');
            }
            spelling += token;
        }
        spelling
    }
}
