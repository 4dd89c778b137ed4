//! Finds the classes and functions of Python.

use super::declarations::{
    Class, Declarations, Declared, closing, count_optional, is_name, names_in, split_parameters, within,
};
use super::signature::{Method, Parameter, Type};
use crate::exec::build::Language;
use crate::exec::build::scan::{self, TokenKind};

/// A logical line.
struct Line<'s> {
    indent: usize,
    tokens: Vec<&'s str>,
}

pub(super) fn read(text: &str) -> Declarations {
    let lines = lines(text);
    let all = tokens_of(&lines);
    let is_called = |at: usize| all.get(at + 1) == Some(&"(") && (at == 0 || all[at - 1] != ".");
    let reads_input = |(at, token): (usize, &&str)| match *token {
        "stdin" | "fileinput" | "argv" => true,
        "input" | "raw_input" => is_called(at),
        "open" => is_called(at) && !within(&all, at + 1).iter().any(|mode| matches!(*mode, "'w'" | "\"w\"")),
        "read" | "fstat" => at > 1 && all[at - 2] == "os",
        _ => false,
    };
    let mut found = Declarations { has_main: all.iter().enumerate().any(reads_input), ..Declarations::default() };
    for statement in statements(&lines) {
        match statement[0].tokens[..] {
            ["class", name, ..] => {
                let methods = statements(&statement[1..]).filter_map(|member| function(member, Some(name))).collect();
                let mentions = names_in(&tokens_of(&statement[1..]));
                found.classes.push(Class { name: name.to_owned(), methods, mentions });
            }
            ["def", ..] => found.functions.extend(function(statement, None)),
            _ => found.top_level_mentions.extend(names_in(&tokens_of(statement))),
        }
    }
    found
}

fn lines(text: &str) -> Vec<Line<'_>> {
    let mut lines = vec![Line { indent: 0, tokens: Vec::new() }];
    let mut depth = 0;
    for token in scan::tokens(text, Language::Python) {
        let Some(line) = lines.last_mut() else { break };
        match (token.kind, token.text.rsplit_once(['\n', '\r'])) {
            (TokenKind::Space, Some((_, indent))) if depth <= 0 && line.tokens.last() != Some(&"\\") => {
                lines.push(Line { indent: indent.len(), tokens: Vec::new() });
            }
            _ if token.is_code() => {
                depth +=
                    i32::from(matches!(token.text, "(" | "[" | "{")) - i32::from(matches!(token.text, ")" | "]" | "}"));
                line.tokens.push(token.text);
            }
            _ => {}
        }
    }
    lines.retain(|line| !line.tokens.is_empty());
    lines
}

fn tokens_of<'s>(lines: &[Line<'s>]) -> Vec<&'s str> {
    lines.iter().flat_map(|line| line.tokens.iter().copied()).collect()
}

/// Each line of the least indent, with those that are indented below it.
fn statements<'l, 's>(lines: &'l [Line<'s>]) -> impl Iterator<Item = &'l [Line<'s>]> {
    let least = lines.first().map_or(0, |line| line.indent);
    lines.chunk_by(move |_, next| next.indent > least)
}

fn function(lines: &[Line<'_>], class: Option<&str>) -> Option<Declared> {
    let head = &lines[0].tokens[..];
    let ["def", name, "(", ..] = *head else { return None };
    let after = head.get(closing(head, 2) + 1..)?;
    let colon = after.iter().position(|token| *token == ":")?;
    let body = [&after[colon + 1..], &tokens_of(&lines[1..])].concat();
    // Older templates give the types in the docstring.
    let documented = |label: &str| {
        let (_, rest) = body.first().filter(|first| first.starts_with(['"', '\'']))?.split_once(label)?;
        rest.split_whitespace().next()
    };
    let parameter = |tokens: &[&str]| match tokens {
        ["self" | "cls"] if class.is_some() => None,
        [name] if is_name(name) => {
            Some(Parameter::new(name, documented(&format!(":type {name}:")).unwrap_or_default()))
        }
        [name, ":", annotation @ ..] => Some(Parameter::new(name, &annotation.concat())),
        _ => None,
    };
    let parameters: Vec<Parameter> = split_parameters(within(head, 2)).into_iter().filter_map(parameter).collect();
    let annotation = after[..colon].strip_prefix(&["-", ">"]).map(|tokens| tokens.concat());
    let returns = after.contains(&"return") || returns_a_value(&lines[1..]);
    // Where the template says that nothing is returned, the site looks only at the argument.
    let may_work_in_place =
        parameters.iter().any(|it| matches!(it.kind, Type::List(_) | Type::LinkedList | Type::Tree | Type::Unknown));
    let result = match annotation.as_deref().or_else(|| documented(":rtype:")).map(Type::of) {
        Some(Type::Void) if returns && !may_work_in_place => Type::Unknown,
        Some(kind) => kind,
        None if returns => Type::Unknown,
        None => Type::Void,
    };
    let name = class.filter(|_| name == "__init__").unwrap_or(name);
    let method = Method { name: name.to_owned(), parameters, result };
    let optional = count_optional(within(head, 2));
    Some(Declared { method, optional, is_public: !name.starts_with('_'), mentions: names_in(&body) })
}

/// Whether a `return` or `yield` of this function's own gives a value.
fn returns_a_value(body: &[Line<'_>]) -> bool {
    let mut inner_function = None;
    body.iter().any(|line| {
        inner_function = inner_function.filter(|&indent| line.indent > indent);
        if line.tokens[0] == "def" {
            inner_function.get_or_insert(line.indent);
        }
        let gives = |pair: &[&str]| matches!(pair[0], "return" | "yield") && pair[1] != "None";
        inner_function.is_none() && line.tokens.windows(2).any(gives)
    })
}
