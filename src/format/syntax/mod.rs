//! The text of a format, parsed into statements. Names are not yet looked up.

mod formula;
mod item;
mod pattern;
mod scanner;

pub(super) use pattern::Pattern;
use scanner::Scanner;
pub(super) use scanner::is_space;

use super::expr::Expr;
use super::graph::Properties;
use super::{FormatError, MAX_NESTING};
use crate::text::suggestion;

pub(super) type Parsed<T> = Result<T, FormatError>;

/// A piece of the format's text, and its byte offset.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Name<'a> {
    pub text: &'a str,
    pub at: usize,
}

/// A formula whose names are not yet looked up.
pub(super) type RawExpr<'a> = Expr<Atom<'a>>;

/// A part of a formula that is neither a whole number nor an operation.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum Atom<'a> {
    /// A name and its indices.
    Variable(Name<'a>, Vec<RawExpr<'a>>),
    Call(Name<'a>, Vec<RawExpr<'a>>, Vec<ForClause<'a>>),
    /// In units of its last digit, and how many digits follow the point.
    Decimal(i128, u32),
    Text(Name<'a>),
}

/// A `for` within a condition.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct ForClause<'a> {
    pub name: Name<'a>,
    pub bounds: [RawExpr<'a>; 2],
}

#[derive(Debug, Clone)]
pub(super) struct Formula<'a> {
    pub expr: RawExpr<'a>,
    pub at: usize,
}

#[derive(Debug)]
pub(super) struct Statement<'a> {
    pub at: usize,
    pub form: StatementKind<'a>,
}

#[derive(Debug)]
pub(super) enum StatementKind<'a> {
    Line(Vec<Item<'a>>),
    Repeat(Repetition<'a>, Vec<Statement<'a>>),
    OneOf(Vec<Statement<'a>>),
    Rule(RuleSyntax<'a>),
    Where(Where<'a>),
    /// The `if` and each `elif`, and the block of `else`.
    If(Vec<Arm<'a>>, Vec<Statement<'a>>),
}

#[derive(Debug)]
pub(super) struct Where<'a> {
    /// The whole line as written.
    pub line: Name<'a>,
    pub formula: Formula<'a>,
    pub loops: Vec<ForClause<'a>>,
}

/// A condition and its block.
pub(super) type Arm<'a> = (Formula<'a>, Vec<Statement<'a>>);

#[derive(Debug)]
pub(super) enum Repetition<'a> {
    Count(Count<'a>),
    For(Name<'a>, [Formula<'a>; 2]),
    Edges(Box<GraphSyntax<'a>>),
}

#[derive(Debug)]
pub(super) enum Count<'a> {
    Stated(Formula<'a>),
    /// The range of a count that the input does not state.
    Unstated([Formula<'a>; 2]),
}

#[derive(Debug)]
pub(super) struct GraphSyntax<'a> {
    pub ends: [Name<'a>; 2],
    pub first_vertex: Option<Formula<'a>>,
    pub last_vertex: Formula<'a>,
    /// `None` for a tree.
    pub edges: Option<Count<'a>>,
    pub is: Properties,
}

#[derive(Debug)]
pub(super) enum RuleSyntax<'a> {
    Distinct { names: Vec<Name<'a>>, as_tuple: bool },
    Sorted { names: Vec<Name<'a>>, descending: bool },
    Sum { term: Formula<'a>, limit: Formula<'a> },
    Once { values: Vec<Name<'a>>, name: Name<'a> },
}

#[derive(Debug)]
pub(super) struct Number<'a> {
    /// In units of the last digit.
    pub bounds: [Formula<'a>; 2],
    /// The most and the fewest digits after the point.
    pub digits: u32,
    pub fewest_digits: u32,
    /// Zeros pad it to this many digits.
    pub width: usize,
}

#[derive(Debug)]
pub(super) enum Item<'a> {
    Number(Name<'a>, Number<'a>),
    Text(Name<'a>, Vec<char>, [Formula<'a>; 2]),
    Pattern(Name<'a>, Pattern),
    Word(Name<'a>, Vec<String>),
    Literal(&'a str),
    /// `=n+1`, as written and as a formula.
    Computed(Name<'a>, Formula<'a>),
    /// A name with no range: one end of an edge.
    Bare(Name<'a>),
    /// The last part is what `sep` puts between rows.
    Repeat(usize, Repetition<'a>, Vec<Item<'a>>, Option<&'a str>),
    /// One token, as written and as the parts that `~` joins.
    Joined(Name<'a>, Vec<Vec<Item<'a>>>),
}

pub(crate) const KEYWORDS: [&str; 12] =
    ["repeat", "for", "tree", "graph", "one", "distinct", "sorted", "sum", "once", "where", "if", "elif"];

/// A block that follows its colon on the same line counts as indented by this much, which no real line is.
const INLINE: usize = 1 << 20;

pub(super) fn parse(text: &str, prefers_splitting: bool) -> Parsed<Vec<Statement<'_>>> {
    // A word may hold a semicolon, as in `op:+|;`. So in a file, `;` ends a line only if the format fails otherwise.
    match (text.contains(';'), prefers_splitting) {
        (false, _) => parse_lines(text, false),
        (true, false) => parse_lines(text, false).or_else(|_| parse_lines(text, true)),
        (true, true) => parse_lines(text, true).or_else(|error| parse_lines(text, false).map_err(|_| error)),
    }
}

fn parse_lines(text: &str, splits: bool) -> Parsed<Vec<Statement<'_>>> {
    let mut lines = Vec::new();
    let mut start = 0;
    for line in text.split_inclusive(['\n', '\r']) {
        let mut scanner = Scanner::new(text, start, start + line.trim_end().len(), splits);
        let indent = scanner.indentation();
        if scanner.has_more() {
            lines.push((indent, scanner));
        }
        start += line.len();
    }
    let Some(indent) = lines.first().map(|line| line.0) else {
        reject!(0, "the format is empty; describe a line of input, such as n:1..100");
    };
    lines.reverse();
    let statements = block(&mut lines, indent, 0)?;
    lines.pop().map_or(Ok(statements), |(_, line)| Err(misaligned(&line)))
}

/// The lines left, last first, each with its indentation.
type Lines<'a> = Vec<(usize, Scanner<'a>)>;

fn misaligned(line: &Scanner<'_>) -> FormatError {
    line.error("this line's indentation matches no block; line it up with the lines that it belongs with")
}

fn block<'a>(lines: &mut Lines<'a>, indent: usize, depth: usize) -> Parsed<Vec<Statement<'a>>> {
    let mut statements: Vec<Statement<'a>> = Vec::new();
    while let Some((found, mut line)) = lines.pop_if(|line| line.0 >= indent) {
        if found > indent {
            return Err(misaligned(&line));
        }
        let at = line.position();
        let whole = line.clone();
        let mut body = |line: &mut Scanner<'a>| {
            line.expect(":", "end this line with a colon; a count has no spaces in it")?;
            if line.has_more() {
                lines.push((indent + INLINE, line.clone()));
                line.take_while(|_| true);
            }
            match lines.last() {
                _ if depth >= MAX_NESTING => Err(too_deep(at)),
                Some(&(inner, _)) if inner > indent => block(lines, inner, depth + 1),
                _ => reject!(at, "this block is empty; indent the lines that belong to it"),
            }
        };
        if let Some(has_condition) = alternative(&mut line) {
            let ends_block = indent >= INLINE && !statements.is_empty();
            match statements.last_mut().map(|last| &mut last.form) {
                Some(StatementKind::If(arms, rest)) if rest.is_empty() && has_condition => {
                    arms.push((test(&mut line)?, body(&mut line)?))
                }
                Some(StatementKind::If(_, rest)) if rest.is_empty() => *rest = body(&mut line)?,
                _ if ends_block => lines.push((indent - INLINE, whole)),
                _ => reject!(at, "this has no if; line it up with the if above it"),
            }
            continue;
        }
        let form = match KEYWORDS.into_iter().find(|keyword| line.keyword(keyword)) {
            Some("repeat") => StatementKind::Repeat(Repetition::Count(line.count()?), body(&mut line)?),
            Some("for") => StatementKind::Repeat(line.counter()?, body(&mut line)?),
            Some(kind @ ("tree" | "graph")) => {
                StatementKind::Repeat(graph(&mut line, kind == "tree")?, body(&mut line)?)
            }
            Some("one") => {
                line.expect("of", "write \"one of:\", with a line for each kind below it")?;
                StatementKind::OneOf(body(&mut line)?)
            }
            Some("if") => StatementKind::If(vec![(test(&mut line)?, body(&mut line)?)], Vec::new()),
            Some("where") => {
                let (formula, loops) = line.condition()?;
                line.finish("join conditions with and or or")?;
                StatementKind::Where(Where { line: line.since(at), formula, loops })
            }
            Some("distinct") => StatementKind::Rule(distinct(&mut line)?),
            Some("sorted") => StatementKind::Rule(sorted(&mut line)?),
            Some("sum") => StatementKind::Rule(sum(&mut line)?),
            Some("once") => StatementKind::Rule(once(&mut line)?),
            _ => StatementKind::Line(line.items()?),
        };
        statements.push(Statement { at, form });
        let end = line.position();
        if line.has_more() {
            // Each further semicolon ends a block that follows its colon.
            let ended = line.since(end).text.matches(';').count().saturating_sub(1).min(indent / INLINE);
            lines.push((indent - ended * INLINE, line));
        }
    }
    Ok(statements)
}

/// Consumes an `elif`, `else if` or `else`, and says whether a condition follows. `else:1..9` is a variable.
fn alternative(line: &mut Scanner<'_>) -> Option<bool> {
    let mut ahead = line.clone();
    if ahead.eat("else:") && ahead.ends_item() {
        return Some(!line.eat("else"));
    }
    if line.keyword("elif") { Some(true) } else { line.keyword("else").then(|| line.keyword("if")) }
}

/// The condition of an `if`.
fn test<'a>(line: &mut Scanner<'a>) -> Parsed<Formula<'a>> {
    let (formula, loops) = line.condition()?;
    if !loops.is_empty() {
        reject!(formula.at, "put this inside all() or any(), as in all(a[i] > 0 for i in 1..n)");
    }
    Ok(formula)
}

pub(super) fn too_deep(at: usize) -> FormatError {
    FormatError::new(at, format!("nested deeper than the limit of {MAX_NESTING}; join two repeats into one, as in n*m"))
}

fn graph<'a>(line: &mut Scanner<'a>, tree: bool) -> Parsed<Repetition<'a>> {
    let usage = if tree { "write it as: tree u v on n:" } else { "write it as: graph u v on n edges m:" };
    let ends = [line.name(usage)?, line.name(usage)?];
    line.expect("on", usage)?;
    let mut last_vertex = line.formula()?;
    let first_vertex = if line.eat("..") { Some(std::mem::replace(&mut last_vertex, line.formula()?)) } else { None };
    let edges = if tree { None } else { Some(line.expect("edges", usage).and_then(|()| line.count())?) };
    let of_graphs = ["simple", "loopless", "connected", "acyclic", "directed", "ordered", "reachable"];
    let known: &[&str] = if tree { &["rooted", "ordered"] } else { &of_graphs };
    let mut words = Vec::new();
    while let Ok(Name { text, at }) = line.name("") {
        if !known.contains(&text) {
            let hint = suggestion(text, known.iter().copied());
            reject!(at, "unknown property \"{text}\" (there are {}){hint}", known.join(", "));
        }
        words.push(text);
    }
    let [rooted, simple, loopless, acyclic, directed, ordered, reachable] =
        ["rooted", "simple", "loopless", "acyclic", "directed", "ordered", "reachable"].map(|is| words.contains(&is));
    let connected = tree || reachable || words.contains(&"connected");
    let is = Properties { tree, rooted, simple, loopless, connected, acyclic, directed, ordered, reachable };
    Ok(Repetition::Edges(Box::new(GraphSyntax { ends, first_vertex, last_vertex, edges, is })))
}

/// One or more names.
fn names<'a>(line: &mut Scanner<'a>, usage: &str) -> Parsed<Vec<Name<'a>>> {
    let first = line.name(usage)?;
    Ok([first].into_iter().chain(std::iter::from_fn(|| line.name("").ok())).collect())
}

fn distinct<'a>(line: &mut Scanner<'a>) -> Parsed<RuleSyntax<'a>> {
    let usage = "write it as: distinct a, or for pairs: distinct (x y)";
    let has_brackets = line.eat("(");
    let names = names(line, usage)?;
    if has_brackets {
        line.expect(")", usage)?;
    }
    line.finish(usage).map(|()| RuleSyntax::Distinct { as_tuple: has_brackets && names.len() > 1, names })
}

fn sorted<'a>(line: &mut Scanner<'a>) -> Parsed<RuleSyntax<'a>> {
    let usage = "write it as: sorted a, or: sorted a descending";
    let mut names = names(line, usage)?;
    let descending = names.len() > 1 && names.pop_if(|name| name.text == "descending").is_some();
    line.finish(usage).map(|()| RuleSyntax::Sorted { names, descending })
}

fn sum<'a>(line: &mut Scanner<'a>) -> Parsed<RuleSyntax<'a>> {
    let usage = "write it as: sum n <= 200000";
    let term = line.formula()?;
    line.expect("<=", usage)?;
    let limit = line.formula()?;
    line.finish(usage).map(|()| RuleSyntax::Sum { term, limit })
}

fn once<'a>(line: &mut Scanner<'a>) -> Parsed<RuleSyntax<'a>> {
    let usage = "write it as: once S E in row";
    let mut values = vec![line.word(usage)?];
    while !line.keyword("in") {
        values.push(line.word(usage)?);
    }
    let name = line.name(usage)?;
    line.finish(usage).map(|()| RuleSyntax::Once { values, name })
}
