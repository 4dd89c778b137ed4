//! The text of a format, parsed into statements. Names are not yet looked up.

mod formula;
mod item;
mod scanner;

use scanner::Scanner;

use super::expr::Expr;
use super::spec::Properties;
use super::{Flaw, MAX_NESTING};
use crate::text::suggestion;

pub(super) type Parsed<T> = Result<T, Flaw>;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Name<'a> {
    pub text: &'a str,
    pub at: usize,
}

/// A variable in a formula; `is_length` if it stands in `len()`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Mention<'a> {
    pub name: Name<'a>,
    pub is_length: bool,
}

#[derive(Debug, Clone)]
pub(super) struct Formula<'a> {
    pub expr: Expr<Mention<'a>>,
    pub at: usize,
}

#[derive(Debug)]
pub(super) struct Statement<'a> {
    pub at: usize,
    pub form: Form<'a>,
}

#[derive(Debug)]
pub(super) enum Form<'a> {
    Line(Vec<Item<'a>>),
    Repeat(Times<'a>, Vec<Statement<'a>>),
    OneOf(Vec<Statement<'a>>),
    Rule(RuleForm<'a>),
}

#[derive(Debug)]
pub(super) enum Times<'a> {
    Count(Formula<'a>),
    For(Name<'a>, [Formula<'a>; 2]),
    Edges(Box<GraphForm<'a>>),
}

#[derive(Debug)]
pub(super) struct GraphForm<'a> {
    pub ends: [Name<'a>; 2],
    pub first_vertex: Option<Formula<'a>>,
    pub last_vertex: Formula<'a>,
    /// `None` for a tree.
    pub edges: Option<Formula<'a>>,
    pub is: Properties,
}

#[derive(Debug)]
pub(super) enum RuleForm<'a> {
    Distinct { names: Vec<Name<'a>>, as_tuple: bool },
    Sorted { names: Vec<Name<'a>>, descending: bool },
    Sum { term: Formula<'a>, limit: Formula<'a> },
    Once { values: Vec<Name<'a>>, name: Name<'a> },
}

#[derive(Debug)]
pub(super) enum Item<'a> {
    /// The number after the bounds is how many digits follow the point.
    Number(Name<'a>, [Formula<'a>; 2], u32),
    Text(Name<'a>, Vec<char>, [Formula<'a>; 2]),
    Word(Name<'a>, Vec<String>),
    Literal(&'a str),
    /// A name with no range: one end of an edge.
    Bare(Name<'a>),
    Repeat(usize, Times<'a>, Vec<Item<'a>>),
}

pub(super) const KEYWORDS: [&str; 9] = ["repeat", "for", "tree", "graph", "one", "distinct", "sorted", "sum", "once"];

pub(super) fn parse(text: &str) -> Parsed<Vec<Statement<'_>>> {
    let mut lines = Vec::new();
    let mut start = 0;
    for line in text.split_inclusive(['\n', '\r']) {
        let mut scanner = Scanner::new(text, start, start + line.trim_end().len());
        let indent = scanner.indentation();
        if !scanner.at_end() {
            lines.push((indent, scanner));
        }
        start += line.len();
    }
    let Some(indent) = lines.first().map(|line| line.0) else {
        return Err(Flaw::new(0, "the format is empty; describe a line of input, such as n:1..100"));
    };
    lines.reverse();
    let statements = block(&mut lines, indent, 0)?;
    lines.pop().map_or(Ok(statements), |(_, line)| Err(misaligned(&line)))
}

/// The lines left, last first, each with its indentation.
type Lines<'a> = Vec<(usize, Scanner<'a>)>;

fn misaligned(line: &Scanner<'_>) -> Flaw {
    line.flaw("this line's indentation matches no block; line it up with the lines that it belongs with")
}

fn block<'a>(lines: &mut Lines<'a>, indent: usize, depth: usize) -> Parsed<Vec<Statement<'a>>> {
    let mut statements = Vec::new();
    while let Some((found, mut line)) = lines.pop_if(|line| line.0 >= indent) {
        if found > indent {
            return Err(misaligned(&line));
        }
        let at = line.position();
        let mut body = |line: &mut Scanner<'a>| {
            line.expect(":", "end this line with a colon; a count has no spaces in it")?;
            line.finish("put what follows the colon on the next line, indented")?;
            match lines.last() {
                _ if depth >= MAX_NESTING => Err(too_deep(at)),
                Some(&(inner, _)) if inner > indent => block(lines, inner, depth + 1),
                _ => Err(Flaw::new(at, "this block is empty; indent the lines that belong to it")),
            }
        };
        let form = match KEYWORDS.into_iter().find(|keyword| line.keyword(keyword)) {
            Some("repeat") => Form::Repeat(Times::Count(line.formula()?), body(&mut line)?),
            Some("for") => Form::Repeat(line.counter()?, body(&mut line)?),
            Some(kind @ ("tree" | "graph")) => Form::Repeat(graph(&mut line, kind == "tree")?, body(&mut line)?),
            Some("one") => {
                line.expect("of", "write \"one of:\", with a line for each kind below it")?;
                Form::OneOf(body(&mut line)?)
            }
            Some(keyword) => Form::Rule(rule(&mut line, keyword)?),
            None => Form::Line(line.items()?),
        };
        statements.push(Statement { at, form });
    }
    Ok(statements)
}

pub(super) fn too_deep(at: usize) -> Flaw {
    Flaw::new(at, format!("nested deeper than the limit of {MAX_NESTING}; join two repeats into one, as in n*m"))
}

fn graph<'a>(line: &mut Scanner<'a>, tree: bool) -> Parsed<Times<'a>> {
    let usage = if tree { "write it as: tree u v on n:" } else { "write it as: graph u v on n edges m:" };
    let ends = [line.name(usage)?, line.name(usage)?];
    line.expect("on", usage)?;
    let mut last_vertex = line.formula()?;
    let first_vertex = if line.eat("..") { Some(std::mem::replace(&mut last_vertex, line.formula()?)) } else { None };
    let edges = if tree { None } else { Some(line.expect("edges", usage).and_then(|()| line.formula())?) };
    let known: &[&str] = if tree {
        &["rooted", "ordered"]
    } else {
        &["simple", "loopless", "connected", "acyclic", "directed", "ordered"]
    };
    let mut is = Properties { tree, connected: tree, ..Properties::default() };
    while let Ok(word) = line.name("") {
        *match word.text {
            other if !known.contains(&other) => {
                let (known, hint) = (known.join(", "), suggestion(other, known.iter().copied()));
                return Err(Flaw::new(word.at, format!("unknown property \"{other}\" (there are {known}){hint}")));
            }
            "rooted" => &mut is.rooted,
            "simple" => &mut is.simple,
            "loopless" => &mut is.loopless,
            "connected" => &mut is.connected,
            "acyclic" => &mut is.acyclic,
            "directed" => &mut is.directed,
            _ => &mut is.ordered,
        } = true;
    }
    Ok(Times::Edges(Box::new(GraphForm { ends, first_vertex, last_vertex, edges, is })))
}

fn rule<'a>(line: &mut Scanner<'a>, keyword: &str) -> Parsed<RuleForm<'a>> {
    let usage = match keyword {
        "distinct" => "write it as: distinct a, or for pairs: distinct (x y)",
        "sorted" => "write it as: sorted a, or: sorted a descending",
        "sum" => "write it as: sum n <= 200000",
        _ => "write it as: once S E in row",
    };
    let names = |line: &mut Scanner<'a>| {
        let mut names = vec![line.name(usage)?];
        names.extend(std::iter::from_fn(|| line.name("").ok()));
        Ok(names)
    };
    let form = match keyword {
        "distinct" => {
            let as_tuple = line.eat("(");
            let names = names(line)?;
            if as_tuple {
                line.expect(")", usage)?;
            }
            RuleForm::Distinct { as_tuple: as_tuple && names.len() > 1, names }
        }
        "sorted" => {
            let mut names = names(line)?;
            let descending = names.len() > 1 && names.pop_if(|name| name.text == "descending").is_some();
            RuleForm::Sorted { names, descending }
        }
        "sum" => {
            let term = line.formula()?;
            line.expect("<=", usage)?;
            RuleForm::Sum { term, limit: line.formula()? }
        }
        _ => {
            let mut values = vec![line.word(usage)?];
            while !line.keyword("in") {
                values.push(line.word(usage)?);
            }
            RuleForm::Once { values, name: line.name(usage)? }
        }
    };
    line.finish(usage).map(|()| form)
}
