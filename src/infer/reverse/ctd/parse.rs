//! Parses a checktestdata script.

use std::cmp::Ordering;

use super::limits::{Meter, Stop};
use super::numeral::{Notation, Numeral, Parts};
use super::value::{Operator, Value};
use crate::text::excerpt;

const MAX_NESTING: usize = 100;
/// The operators between two operands, from the loosest to the tightest.
const LEVELS: [&[(&str, Binary)]; 4] = [
    &[("&&", Binary::And), ("||", Binary::Or)],
    &[
        ("<=", Binary::Compare(Ordering::is_le)),
        (">=", Binary::Compare(Ordering::is_ge)),
        ("==", Binary::Compare(Ordering::is_eq)),
        ("!=", Binary::Compare(Ordering::is_ne)),
        ("<", Binary::Compare(Ordering::is_lt)),
        (">", Binary::Compare(Ordering::is_gt)),
    ],
    &[("+", Binary::Arithmetic(Operator::Add)), ("-", Binary::Arithmetic(Operator::Subtract))],
    &[
        ("*", Binary::Arithmetic(Operator::Multiply)),
        ("/", Binary::Arithmetic(Operator::Divide)),
        ("%", Binary::Arithmetic(Operator::Remainder)),
    ],
];
/// The letters that may follow a backslash in a string, and what each stands for.
const ESCAPES: [(u8, u8); 7] =
    [(b'n', b'\n'), (b't', b'\t'), (b'r', b'\r'), (b'b', 0x08), (b'f', 0x0c), (b'"', b'"'), (b'\\', b'\\')];

/// A mistake, at a byte offset.
type Parsed<T> = Result<T, (usize, String)>;

#[derive(Debug, Clone)]
pub(super) struct Variable {
    pub name: String,
    pub indices: Vec<Expr>,
}

#[derive(Debug, Clone, Copy)]
pub(super) enum Binary {
    And,
    Or,
    Compare(fn(Ordering) -> bool),
    Arithmetic(Operator),
}

/// An expression or a test.
#[derive(Debug, Clone)]
pub(super) enum Expr {
    Constant(Value),
    Variable(Variable),
    Negate(Box<Expr>),
    Not(Box<Expr>),
    Binary(Binary, Box<[Expr; 2]>),
    Length(Box<Expr>),
    IsEof,
    Match(Box<Expr>),
    Unique(Vec<String>),
    InArray(Box<Expr>, String),
}

#[derive(Debug, Clone)]
pub(super) struct Command {
    pub at: usize,
    pub action: Action,
}

#[derive(Debug, Clone)]
pub(super) enum Action {
    Text(Expr),
    Eof,
    Int([Expr; 2], Option<Variable>),
    Float(Box<Float>),
    Regex(Expr, Option<Variable>),
    Assert(Expr),
    Set(Vec<(Variable, Expr)>),
    Unset(Vec<String>),
    Loop(Box<Loop>),
    If(Expr, Vec<Command>, Vec<Command>),
}

#[derive(Debug, Clone)]
pub(super) struct Float {
    pub bounds: [Expr; 2],
    /// The fewest and the most digits after the point.
    pub decimals: Option<[Expr; 2]>,
    pub variable: Option<Variable>,
    pub notation: Option<Notation>,
}

#[derive(Debug, Clone)]
pub(super) struct Loop {
    pub counter: Option<Variable>,
    pub is_while: bool,
    /// The count, or the test.
    pub limit: Expr,
    pub separator: Option<Command>,
    pub body: Vec<Command>,
}

struct Parser<'a> {
    text: &'a str,
    at: usize,
    depth: usize,
    /// For working out constants.
    meter: Meter,
}

pub(super) fn script(text: &str) -> Parsed<Vec<Command>> {
    let mut parser = Parser { text, at: 0, depth: 0, meter: Meter::default() };
    let commands = parser.commands()?;
    if parser.rest().is_empty() { Ok(commands) } else { Err(parser.expected("a command")) }
}

impl<'a> Parser<'a> {
    /// What is left after any spaces and comments.
    fn rest(&mut self) -> &'a str {
        loop {
            let rest = self.text[self.at..].trim_start();
            self.at = self.text.len() - rest.len();
            if !rest.starts_with('#') {
                return rest;
            }
            self.at += rest.find('\n').unwrap_or(rest.len());
        }
    }

    fn expected(&mut self, wanted: &str) -> (usize, String) {
        let found =
            self.rest().split_whitespace().next().map_or("the end".to_owned(), |word| format!("\"{}\"", excerpt(word)));
        (self.at, format!("expected {wanted} but found {found}"))
    }

    fn eat(&mut self, token: &str) -> bool {
        let is_there = self.rest().starts_with(token);
        self.at += if is_there { token.len() } else { 0 };
        is_there
    }

    fn expect(&mut self, token: &str) -> Parsed<()> {
        if self.eat(token) { Ok(()) } else { Err(self.expected(&format!("\"{token}\""))) }
    }

    fn keyword(&mut self) -> &'a str {
        let rest = self.rest();
        &rest[..rest.bytes().take_while(u8::is_ascii_uppercase).count()]
    }

    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let depth = self.depth;
        self.deepen()?;
        let parsed = parse(self);
        self.depth = depth;
        parsed
    }

    fn deepen(&mut self) -> Parsed<()> {
        self.depth += 1;
        if self.depth > MAX_NESTING {
            Err((self.at, format!("nested deeper than the limit of {MAX_NESTING}")))
        } else {
            Ok(())
        }
    }

    fn commands(&mut self) -> Parsed<Vec<Command>> {
        let mut commands = Vec::new();
        while !["", "END", "ELSE"].contains(&self.keyword()) {
            commands.push(self.nested(Self::command)?);
        }
        Ok(commands)
    }

    fn list<T>(&mut self, item: fn(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.eat(",") {
            items.push(item(self)?);
        }
        Ok(items)
    }

    fn optional<T>(&mut self, item: fn(&mut Self) -> Parsed<T>) -> Parsed<Option<T>> {
        self.eat(",").then(|| item(self)).transpose()
    }

    fn pair(&mut self) -> Parsed<[Expr; 2]> {
        let first = self.expr()?;
        self.expect(",")?;
        Ok([first, self.expr()?])
    }

    fn command(&mut self) -> Parsed<Command> {
        let word = self.keyword();
        let at = self.at;
        let unknown = |parser: &mut Self| {
            parser.at = at;
            parser.expected("a command")
        };
        self.at += word.len();
        let text = |text: &[u8]| Action::Text(Expr::Constant(Value::Text(text.into())));
        let mut action = match word {
            "SPACE" => return Ok(Command { at, action: text(b" ") }),
            "NEWLINE" => return Ok(Command { at, action: text(b"\n") }),
            "EOF" => return Ok(Command { at, action: Action::Eof }),
            _ if !self.eat("(") => return Err(unknown(self)),
            "INT" => Action::Int(self.pair()?, self.optional(Self::variable)?),
            "FLOAT" | "FLOATP" => {
                let bounds = self.pair()?;
                let decimals = (word == "FLOATP").then(|| self.expect(",").and_then(|()| self.pair())).transpose()?;
                let variable = self.optional(Self::variable)?;
                Action::Float(Box::new(Float { bounds, decimals, variable, notation: self.optional(Self::notation)? }))
            }
            "STRING" => Action::Text(self.expr()?),
            "REGEX" => Action::Regex(self.expr()?, self.optional(Self::variable)?),
            "ASSERT" => Action::Assert(self.expr()?),
            "SET" => Action::Set(
                self.list(|parser| Ok((parser.variable()?, parser.expect("=").and_then(|()| parser.expr())?)))?,
            ),
            "UNSET" => Action::Unset(self.list(Self::name)?),
            "IF" => Action::If(self.expr()?, Vec::new(), Vec::new()),
            "REP" | "REPI" | "WHILE" | "WHILEI" => {
                let counter =
                    word.ends_with('I').then(|| self.variable().and_then(|name| self.expect(",").map(|()| name)));
                let (counter, limit) = (counter.transpose()?, self.expr()?);
                let separator = self.optional(|parser| parser.nested(Self::command))?;
                Action::Loop(Box::new(Loop {
                    counter,
                    is_while: word.starts_with('W'),
                    limit,
                    separator,
                    body: Vec::new(),
                }))
            }
            _ => return Err(unknown(self)),
        };
        self.expect(")")?;
        match &mut action {
            Action::Loop(repeat) => repeat.body = self.commands()?,
            Action::If(_, then, otherwise) => {
                *then = self.commands()?;
                *otherwise = if self.eat("ELSE") { self.commands()? } else { Vec::new() };
            }
            _ => return Ok(Command { at, action }),
        }
        self.expect("END").map(|()| Command { at, action })
    }

    fn notation(&mut self) -> Parsed<Notation> {
        if self.eat("FIXED") { Ok(Notation::Fixed) } else { self.expect("SCIENTIFIC").map(|()| Notation::Scientific) }
    }

    fn name(&mut self) -> Parsed<String> {
        let rest = self.rest();
        if !rest.starts_with(|first: char| first.is_ascii_lowercase()) {
            return Err(self.expected("a variable"));
        }
        let length = rest.bytes().take_while(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit()).count();
        self.at += length;
        Ok(rest[..length].to_owned())
    }

    fn variable(&mut self) -> Parsed<Variable> {
        let name = self.name()?;
        if !self.eat("[") {
            return Ok(Variable { name, indices: Vec::new() });
        }
        let indices = self.list(Self::expr)?;
        self.expect("]").map(|()| Variable { name, indices })
    }

    fn expr(&mut self) -> Parsed<Expr> {
        self.nested(|parser| parser.level(0))
    }

    fn level(&mut self, level: usize) -> Parsed<Expr> {
        let Some(operators) = LEVELS.get(level) else { return self.power() };
        if level == 1 && self.eat("!") {
            return Ok(Expr::Not(Box::new(self.nested(|parser| parser.level(1))?)));
        }
        let depth = self.depth;
        let mut left = self.level(level + 1)?;
        while let Some(&(_, operator)) = operators.iter().find(|(symbol, _)| self.eat(symbol)) {
            self.deepen()?;
            left = Expr::Binary(operator, Box::new([left, self.level(level + 1)?]));
        }
        self.depth = depth;
        Ok(left)
    }

    fn power(&mut self) -> Parsed<Expr> {
        if self.eat("-") {
            return Ok(Expr::Negate(Box::new(self.nested(Self::power)?)));
        }
        let depth = self.depth;
        let mut base = self.atom()?;
        while self.eat("^") {
            self.deepen()?;
            let exponent = if self.rest().starts_with('-') { self.power()? } else { self.atom()? };
            base = match (base, exponent) {
                // A bound such as 10^1000000 is too costly to work out for each value that is read.
                (Expr::Constant(base), Expr::Constant(exponent)) => {
                    self.constant(|meter| base.apply(Operator::Power, &exponent, meter))?
                }
                (base, exponent) => Expr::Binary(Binary::Arithmetic(Operator::Power), Box::new([base, exponent])),
            };
        }
        self.depth = depth;
        Ok(base)
    }

    fn constant(&mut self, work_out: impl FnOnce(&mut Meter) -> Result<Value, Stop>) -> Parsed<Expr> {
        // Constants stay in memory, so their size counts as work too.
        let value = work_out(&mut self.meter).and_then(|value| self.meter.spend(value.heap_bytes()).map(|()| value));
        value.map(Expr::Constant).map_err(|stop| (self.at, stop.into_message()))
    }

    fn atom(&mut self) -> Parsed<Expr> {
        let word = self.keyword();
        let rest = self.rest();
        let at = self.at;
        let unknown = |parser: &mut Self| {
            parser.at = at;
            parser.expected("a value")
        };
        match Numeral::scan(rest.as_bytes(), Parts::DecimalsAndExponent) {
            Some(Numeral { exponent: Some((_, [])), .. }) => return Err(unknown(self)),
            Some(numeral) => {
                let constant = self.constant(|meter| numeral.value(meter))?;
                self.at += numeral.length;
                return Ok(constant);
            }
            None => self.at += word.len(),
        }
        let inner = match word {
            "ISEOF" => return Ok(Expr::IsEof),
            "" if rest.starts_with('"') => return self.string(),
            "" if rest.starts_with(|first: char| first.is_ascii_lowercase()) => {
                return self.variable().map(Expr::Variable);
            }
            _ if !self.eat("(") => return Err(unknown(self)),
            "" => self.expr()?,
            "STRLEN" => Expr::Length(Box::new(self.expr()?)),
            "MATCH" => Expr::Match(Box::new(self.expr()?)),
            "UNIQUE" => Expr::Unique(self.list(Self::name)?),
            "INARRAY" => Expr::InArray(Box::new(self.expr()?), self.expect(",").and_then(|()| self.name())?),
            _ => return Err(unknown(self)),
        };
        self.expect(")").map(|()| inner)
    }

    fn string(&mut self) -> Parsed<Expr> {
        let mut rest = &self.text.as_bytes()[self.at + 1..];
        let mut text = Vec::new();
        loop {
            rest = match rest {
                [] => return Err((self.at, "this string is never closed".to_owned())),
                [b'"', ..] => break,
                [b'\\', b'\n', after @ ..] | [b'\\', b'\r', b'\n', after @ ..] => after,
                [b'\\', b'0'..=b'7', ..] => {
                    let digits = rest[1..].iter().take(3).take_while(|digit| matches!(digit, b'0'..=b'7')).count();
                    let code = rest[1..=digits].iter().fold(0, |code, digit| code * 8 + u32::from(digit - b'0'));
                    let place = self.text.len() - rest.len();
                    text.push(u8::try_from(code).map_err(|_| (place, "an octal escape is at most \\377".to_owned()))?);
                    &rest[1 + digits..]
                }
                [b'\\', letter, after @ ..] => {
                    match ESCAPES.iter().find(|(known, _)| known == letter) {
                        Some(&(_, meaning)) => text.push(meaning),
                        None => text.extend([b'\\', *letter]),
                    }
                    after
                }
                [letter, after @ ..] => {
                    text.push(*letter);
                    after
                }
            };
        }
        self.at = self.text.len() - rest.len() + 1;
        Ok(Expr::Constant(Value::Text(text.into())))
    }
}
