//! Parses a checktestdata script.

use super::value::Value;
use crate::text::excerpt;

const MAX_NESTING: usize = 100;
/// The operators between two operands, from the loosest to the tightest.
const LEVELS: [&[&str]; 4] = [&["&&", "||"], &["<=", ">=", "==", "!=", "<", ">"], &["+", "-"], &["*", "/", "%"]];

/// A mistake, at a byte offset.
type Parsed<T> = Result<T, (usize, String)>;

#[derive(Debug, Clone)]
pub(super) struct Variable {
    pub name: String,
    pub indices: Vec<Expr>,
}

/// An expression or a test.
#[derive(Debug, Clone)]
pub(super) enum Expr {
    Constant(Value),
    Variable(Variable),
    Negate(Box<Expr>),
    Not(Box<Expr>),
    Binary(&'static str, Box<[Expr; 2]>),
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
    /// The bounds, those of the digits after the point, and whether an exponent is demanded or forbidden.
    Float([Expr; 2], Option<Box<[Expr; 2]>>, Option<Variable>, Option<bool>),
    Regex(Expr, Option<Variable>),
    Assert(Expr),
    Set(Vec<(Variable, Expr)>),
    Unset(Vec<String>),
    Loop(Box<Loop>),
    If(Expr, Vec<Command>, Vec<Command>),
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
}

pub(super) fn script(text: &str) -> Parsed<Vec<Command>> {
    let mut parser = Parser { text, at: 0, depth: 0 };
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
        let (word, at) = (self.keyword(), self.at);
        let unknown = self.expected("a command");
        self.at += word.len();
        let text = |text: &[u8]| Action::Text(Expr::Constant(Value::Text(text.to_vec())));
        let mut action = match word {
            "SPACE" => return Ok(Command { at, action: text(b" ") }),
            "NEWLINE" => return Ok(Command { at, action: text(b"\n") }),
            "EOF" => return Ok(Command { at, action: Action::Eof }),
            _ if !self.eat("(") => return Err(unknown),
            "INT" => Action::Int(self.pair()?, self.optional(Self::variable)?),
            "FLOAT" | "FLOATP" => {
                let bounds = self.pair()?;
                let digits = (word == "FLOATP").then(|| self.expect(",").and_then(|()| self.pair())).transpose()?;
                let notation = |parser: &mut Self| {
                    if parser.eat("FIXED") { Ok(false) } else { parser.expect("SCIENTIFIC").map(|()| true) }
                };
                Action::Float(bounds, digits.map(Box::new), self.optional(Self::variable)?, self.optional(notation)?)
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
            _ => return Err(unknown),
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
        let (mut left, depth) = (self.level(level + 1)?, self.depth);
        while let Some(operator) = operators.iter().find(|operator| self.eat(operator)) {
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
        let (mut base, depth) = (self.atom()?, self.depth);
        while self.eat("^") {
            self.deepen()?;
            base = Expr::Binary(
                "^",
                Box::new([base, if self.rest().starts_with('-') { self.power()? } else { self.atom()? }]),
            );
        }
        self.depth = depth;
        Ok(base)
    }

    fn atom(&mut self) -> Parsed<Expr> {
        let (word, rest) = (self.keyword(), self.rest());
        if let Some(number) = Value::scan(rest.as_bytes()).filter(|_| !rest.starts_with('-')) {
            let value = number.value().map_err(|why| (self.at, why))?;
            self.at += number.length;
            return Ok(Expr::Constant(value));
        }
        let unknown = self.expected("a value");
        self.at += word.len();
        let inner = match word {
            "ISEOF" => return Ok(Expr::IsEof),
            "" if rest.starts_with('"') => return self.string(),
            "" if !rest.starts_with('(') => {
                return self
                    .variable()
                    .map(Expr::Variable)
                    .map_err(|error| if self.at == unknown.0 { unknown } else { error });
            }
            _ if !self.eat("(") => return Err(unknown),
            "" => self.expr()?,
            "STRLEN" => Expr::Length(Box::new(self.expr()?)),
            "MATCH" => Expr::Match(Box::new(self.expr()?)),
            "UNIQUE" => Expr::Unique(self.list(Self::name)?),
            "INARRAY" => Expr::InArray(Box::new(self.expr()?), self.expect(",").and_then(|()| self.name())?),
            _ => return Err(unknown),
        };
        self.expect(")").map(|()| inner)
    }

    fn string(&mut self) -> Parsed<Expr> {
        let (mut rest, mut text) = (&self.text.as_bytes()[self.at + 1..], Vec::new());
        loop {
            let octal = rest.iter().skip(1).take(3).take_while(|digit| (b'0'..=b'7').contains(digit)).count();
            let (letter, length) = match *rest {
                [] => return Err((self.at, "this string is never closed".to_owned())),
                [b'"', ..] => break,
                [b'\\', ..] if octal > 0 => {
                    (Some(rest[1..=octal].iter().fold(0_u8, |code, digit| code << 3 | (digit - b'0'))), 1 + octal)
                }
                [b'\\', b'\n', ..] => (None, 2),
                [b'\\', escaped @ (b'n' | b't' | b'r' | b'b' | b'"' | b'\\'), ..] => (
                    Some(
                        b"ntrb"
                            .iter()
                            .position(|&known| known == escaped)
                            .map_or(escaped, |index| b"\n\t\r\x08"[index]),
                    ),
                    2,
                ),
                [letter, ..] => (Some(letter), 1),
            };
            text.extend(letter);
            rest = &rest[length..];
        }
        self.at = self.text.len() - rest.len() + 1;
        Ok(Expr::Constant(Value::Text(text)))
    }
}
