//! The formulas of a function's constraints, such as `2 * nums.length - 1`.
//!
//! A quantity is named by a key: a parameter, then `[]` for any of its items, `[0]` for one of them, and `#` for a length.

use std::fmt::{self, Display};

/// Keeps the recursion shallow.
const MAX_FORMULA_BYTES: usize = 200;
const LENGTH_MEMBERS: [&str; 4] = [".length()", ".length", ".size()", ".size"];
const FUNCTIONS: [&str; 4] = ["min", "max", "abs", "sum"];
/// The keys for the value of any node, and for the number of nodes of each linked list or tree.
pub(super) const NODE_VALUE: &str = "Node.val";
pub(super) const NODE_COUNT: &str = "Node.count";
/// The key for the number of calls that a class gets.
pub(super) const CALLS: &str = "calls#";

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Term {
    Integer(i128),
    Real(f64),
    Key(String),
    /// One of `+ - * / % ^`.
    Binary(char, Box<Term>, Box<Term>),
    Call(&'static str, Vec<Term>),
}

impl Term {
    pub fn parse(text: &str) -> Option<Self> {
        let mut parser = Parser { rest: text };
        let term = (text.len() <= MAX_FORMULA_BYTES).then(|| parser.sum())??;
        parser.rest.trim().is_empty().then_some(term)
    }

    /// Joins two terms, and computes what can be computed.
    pub fn binary(operator: char, left: Self, right: Self) -> Self {
        let computed = match (&left, operator, &right) {
            (Self::Integer(a), '+', Self::Integer(b)) => a.checked_add(*b),
            (Self::Integer(a), '-', Self::Integer(b)) => a.checked_sub(*b),
            (Self::Integer(a), '*', Self::Integer(b)) => a.checked_mul(*b),
            (Self::Integer(a), '/', Self::Integer(b)) => a.checked_div_euclid(*b),
            (Self::Integer(a), '^', Self::Integer(b)) => u32::try_from(*b).ok().and_then(|b| a.checked_pow(b)),
            // As in `2.5 * 10^4`.
            (Self::Real(a), '*', Self::Integer(b)) => {
                Some(a * *b as f64).filter(|it| it.fract() == 0.0).map(|it| it as i128)
            }
            _ => None,
        };
        computed.map_or_else(|| Self::Binary(operator, Box::new(left), Box::new(right)), Self::Integer)
    }

    pub fn plus(&self, addend: i128) -> Self {
        let (term, offset) = self.split_offset();
        match (term, offset.saturating_add(addend)) {
            (Self::Integer(_), _) => Self::binary('+', term.clone(), Self::Integer(addend)),
            (_, 0) => term.clone(),
            (_, sum) => {
                Self::binary(if sum < 0 { '-' } else { '+' }, term.clone(), Self::Integer(sum.saturating_abs()))
            }
        }
    }

    /// The term without the constant that is added to it, and that constant.
    pub fn split_offset(&self) -> (&Self, i128) {
        match self {
            Self::Binary(operator @ ('+' | '-'), term, constant) => match constant.integer() {
                Some(value) => (term, if *operator == '+' { value } else { value.saturating_neg() }),
                None => (self, 0),
            },
            _ => (self, 0),
        }
    }

    /// Its key, factor and offset, if it is `factor * key + offset`.
    pub fn linear(&self) -> Option<(&str, i128, i128)> {
        match self.split_offset() {
            (Self::Key(key), offset) => Some((key, 1, offset)),
            (Self::Binary('*', left, right), offset) => {
                let (key, factor) = left.key().zip(right.integer()).or(right.key().zip(left.integer()))?;
                (factor > 0).then_some((key, factor, offset))
            }
            _ => None,
        }
    }

    pub fn integer(&self) -> Option<i128> {
        if let Self::Integer(value) = self { Some(*value) } else { None }
    }

    pub fn key(&self) -> Option<&str> {
        if let Self::Key(key) = self { Some(key) } else { None }
    }

    pub fn keys(&self) -> Vec<&str> {
        match self {
            Self::Key(key) => vec![key],
            Self::Binary(_, left, right) => [left.keys(), right.keys()].concat(),
            Self::Call(_, terms) => terms.iter().flat_map(Self::keys).collect(),
            _ => Vec::new(),
        }
    }

    /// Whether a part of it is about all the values of a list, as `sum(a)` and `max(a)` are.
    pub fn has_total(&self) -> bool {
        match self {
            Self::Binary(_, left, right) => left.has_total() || right.has_total(),
            Self::Call(name, terms) => (terms.len() == 1 && *name != "abs") || terms.iter().any(Self::has_total),
            _ => false,
        }
    }

    /// The same formula with other keys. `None` if one of them has no replacement.
    pub fn rename(&self, new_key: &impl Fn(&str) -> Option<String>) -> Option<Self> {
        Some(match self {
            Self::Key(key) => Self::Key(new_key(key)?),
            Self::Binary(operator, left, right) => {
                Self::binary(*operator, left.rename(new_key)?, right.rename(new_key)?)
            }
            Self::Call(name, terms) => {
                Self::Call(name, terms.iter().map(|term| term.rename(new_key)).collect::<Option<_>>()?)
            }
            constant => constant.clone(),
        })
    }
}

/// As the input language writes a bound, once its keys are the names of variables.
impl Display for Term {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let operand = |term: &Self| match term {
            Self::Binary(..) | Self::Integer(..0) => format!("({term})"),
            _ => term.to_string(),
        };
        match self {
            Self::Integer(value) => value.fmt(formatter),
            Self::Real(value) => value.fmt(formatter),
            Self::Key(key) => formatter.write_str(key),
            Self::Binary(operator, left, right) => write!(formatter, "{}{operator}{}", operand(left), operand(right)),
            Self::Call(name, terms) => {
                write!(formatter, "{name}({})", Vec::from_iter(terms.iter().map(Self::to_string)).join(","))
            }
        }
    }
}

struct Parser<'t> {
    rest: &'t str,
}

impl<'t> Parser<'t> {
    fn mark(&mut self, marks: &str) -> Option<char> {
        let rest = self.rest.trim_start();
        let mark = rest.chars().next().filter(|mark| marks.contains(*mark))?;
        self.rest = &rest[mark.len_utf8()..];
        Some(mark)
    }

    fn run_of(&mut self, belongs: fn(char) -> bool) -> &'t str {
        let rest = self.rest.trim_start();
        let (run, rest) = rest.split_at(rest.find(|letter| !belongs(letter)).unwrap_or(rest.len()));
        self.rest = rest;
        run
    }

    fn sum(&mut self) -> Option<Term> {
        let mut term = self.product()?;
        while let Some(operator) = self.mark("+-") {
            term = Term::binary(operator, term, self.product()?);
        }
        Some(term)
    }

    fn product(&mut self) -> Option<Term> {
        let mut term = self.power()?;
        while let Some(operator) = self.mark("*/%") {
            term = Term::binary(operator, term, self.power()?);
        }
        Some(term)
    }

    fn power(&mut self) -> Option<Term> {
        if self.mark("-").is_some() {
            return Some(match self.power()? {
                Term::Real(value) => Term::Real(-value),
                term => Term::binary('-', Term::Integer(0), term),
            });
        }
        let base = self.atom()?;
        Some(if self.mark("^").is_some() { Term::binary('^', base, self.power()?) } else { base })
    }

    fn atom(&mut self) -> Option<Term> {
        if self.mark("(").is_some() {
            let term = self.sum()?;
            return self.mark(")").map(|_| term);
        }
        let digits = self.run_of(|letter| letter.is_ascii_digit() || letter == '.');
        if !digits.is_empty() {
            let mut number = digits.parse().map(Term::Integer).or_else(|_| digits.parse().map(Term::Real)).ok()?;
            if let Some(exponent) = self.rest.strip_prefix('e').filter(|rest| rest.starts_with(char::is_numeric)) {
                self.rest = exponent;
                number = Term::binary('*', number, Term::binary('^', Term::Integer(10), self.atom()?));
            }
            // As in `2n`.
            return Some(if self.rest.starts_with(char::is_alphabetic) {
                Term::binary('*', number, self.power()?)
            } else {
                number
            });
        }
        let name = Some(self.run_of(|letter| letter.is_ascii_alphanumeric() || letter == '_'))
            .filter(|name| !name.is_empty())?;
        if !self.rest.starts_with('(') {
            return self.key(name);
        }
        let mut arguments = Vec::new();
        while self.mark(if arguments.is_empty() { "(" } else { "," }).is_some() {
            arguments.push(self.sum()?);
        }
        self.mark(")")?;
        match (name, &arguments[..]) {
            ("len", [Term::Key(key)]) => Some(Term::Key(format!("{key}#"))),
            _ => Some(Term::Call(FUNCTIONS.into_iter().find(|known| *known == name)?, arguments)),
        }
    }

    fn key(&mut self, name: &str) -> Option<Term> {
        let mut key = name.to_owned();
        while let Some((index, rest)) = self.rest.strip_prefix('[').and_then(|rest| rest.split_once(']')) {
            match index.trim() {
                "i" | "j" | "k" | "r" | "c" => key += "[]",
                index => key += &format!("[{}]", index.parse::<u8>().ok()?),
            }
            self.rest = rest;
        }
        if let Some(rest) = LENGTH_MEMBERS.iter().find_map(|member| self.rest.strip_prefix(member)) {
            self.rest = rest;
            key += "#";
        } else if let Some(rest) = self.rest.strip_prefix(".val") {
            self.rest = rest;
            key = NODE_VALUE.to_owned();
        }
        Some(Term::Key(key))
    }
}
