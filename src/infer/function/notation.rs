//! Translates between a function's case in JSON and the plain tokens that its format describes.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::slice;
use std::str::SplitAsciiWhitespace;

use super::case::{calls, read_case};
use super::model::Model;
use super::shape::{Callee, DECIMALS, Kind, Leaf, Shape, by_levels, length_key, shown};
use super::term::CALLS;
use super::value::{Value, lines_of};
use crate::exec::Signature;
use crate::format::Notation;
use crate::{Error, Result, error};

/// A token holds no space, and the input language gives these other marks a meaning.
const AWKWARD_MARKS: &str = " ;\\[]-^\",#~";
/// From a mark of ASCII to its full-width form.
const WIDENING: u32 = 0xfee0;

/// The letter that stands for this one in the format.
pub(super) fn stand_in(letter: char) -> char {
    match letter {
        ' ' => '␣',
        _ if AWKWARD_MARKS.contains(letter) => char::from_u32(u32::from(letter) + WIDENING).unwrap_or(letter),
        _ => letter,
    }
}

fn original(letter: char) -> char {
    if letter.is_ascii() {
        letter
    } else {
        AWKWARD_MARKS.chars().find(|mark| stand_in(*mark) == letter).unwrap_or(letter)
    }
}

pub(super) struct Json {
    pub signature: Signature,
    pub model: Model,
    /// The variables that come first, in their order.
    pub header: Vec<String>,
}

/// The tokens of one case, as they are read.
struct Tokens<'a> {
    model: &'a Model,
    header: BTreeMap<&'a str, i64>,
    rest: SplitAsciiWhitespace<'a>,
}

impl Notation for Json {
    fn to_tokens(&self, case: &str) -> Result<String> {
        let invalid = |cause: &str| Error::of_kind(error::Kind::InvalidCase, cause);
        let values = read_case(&self.signature, case)?;
        let calls = calls(&self.signature, &values)?;
        let mut header = BTreeMap::from([(CALLS, calls.len() as i64 - 1)]);
        let mut body = String::new();
        let mut fault = None;
        for (position, (method, arguments)) in calls.into_iter().enumerate() {
            if position > 0 {
                body.extend([&method.name, " "]);
            }
            let mut take = |key: &str, leaf| {
                let variable = self.model.variable(key);
                match (leaf, self.header.iter().find(|known| *known == variable)) {
                    (Leaf::Integer(value), Some(variable)) => {
                        if *header.entry(variable).or_insert(value) != value {
                            fault =
                                Some(format!("{} differs from a length or a number that it must equal", shown(key)));
                        }
                    }
                    (Leaf::Integer(value), None) => body.extend([itoa::Buffer::new().format(value), " "]),
                    (Leaf::Real(value), _) => _ = write!(body, "{value} "),
                    (Leaf::Letters(text), _)
                        if text.chars().any(|letter| original(letter) != letter || letter.is_control()) =>
                    {
                        fault = Some(format!("{} has a letter that its constraints do not allow", shown(key)));
                    }
                    (Leaf::Letters(text), _) => body.extend(text.chars().map(stand_in).chain([' '])),
                }
            };
            let callee = self.model.arguments.callees.iter().find(|callee| callee.name == method.name);
            let mut shapes = callee.into_iter().flat_map(|callee| &callee.arguments).zip(arguments);
            let flattened = shapes.try_for_each(|(shape, value)| shape.flatten(value, &mut take));
            flattened.ok_or_else(|| invalid("a value has another shape than the constraints allow"))?;
        }
        fault.map_or(Ok(()), |fault| Err(invalid(&fault)))?;
        // A grid with no rows shows no width.
        let known = |key: &str| i128::from(header.get(self.model.variable(key)).copied().unwrap_or(1));
        let value_of = |variable: &String| match self.model.unwritten.get(variable) {
            Some((key, factor, offset)) => known(key).saturating_sub(*offset) / factor,
            None => known(variable),
        };
        Ok(self.header.iter().map(|variable| format!("{} ", value_of(variable))).collect::<String>() + &body)
    }

    fn to_case(&self, tokens: &str) -> String {
        let mut rest = tokens.split_ascii_whitespace();
        let header =
            self.header.iter().zip(rest.by_ref()).map(|(key, token)| (key.as_str(), token.parse().unwrap_or(0)));
        let mut tokens = Tokens { model: &self.model, header: header.collect(), rest };
        let callees = &self.model.arguments.callees;
        let first = tokens.values(&callees[0].arguments);
        if !self.signature.is_class() {
            return lines_of(&first);
        }
        let mut names = vec![Value::Text(callees[0].name.clone())];
        let mut arguments = vec![Value::List(first)];
        while let Some(callee) = tokens.rest.next().and_then(|name| callees.iter().find(|callee| callee.name == name)) {
            names.push(Value::Text(callee.name.clone()));
            arguments.push(Value::List(tokens.values(&callee.arguments)));
        }
        lines_of(&[Value::List(names), Value::List(arguments)])
    }

    fn translator(&self) -> String {
        let callee =
            |callee: &Callee| format!("{{{:?}, {}}}", callee.name, braced(&callee.arguments, |it| self.in_cpp(it)));
        let leading = |variable: &String| {
            let own = (variable.clone(), 1, 0);
            let (key, factor, offset) = self.model.unwritten.get(variable).unwrap_or(&own);
            format!("{{{:?}, {factor}, {offset}}}", self.model.variable(key))
        };
        let stand_ins = braced(AWKWARD_MARKS.chars(), |mark| format!("{{{}, \"{}\"}}", mark as u8, stand_in(mark)));
        let calls = if self.signature.is_class() { CALLS } else { "" };
        format!(
            "{}\nstatic std::string to_tokens(const std::string &text) {{\n    using namespace notation;\n    \
             return translate({{{}, {}, {calls:?}, {stand_ins}, {DECIMALS}}}, text);\n}}\n",
            include_str!("translator.hpp"),
            braced(&self.model.arguments.callees, callee),
            braced(&self.header, leading),
        )
    }
}

fn braced<T>(items: impl IntoIterator<Item = T>, spell: impl Fn(T) -> String) -> String {
    format!("{{{}}}", Vec::from_iter(items.into_iter().map(spell)).join(", "))
}

impl Json {
    /// A shape as `translator.hpp` takes it.
    fn in_cpp(&self, shape: &Shape) -> String {
        let (kind, parts) = match &shape.kind {
            Kind::Integer => ("INTEGER", &[][..]),
            Kind::Real => ("REAL", &[][..]),
            Kind::Boolean => ("BOOLEAN", &[][..]),
            Kind::Character | Kind::Word => ("WORD", &[][..]),
            Kind::Text { is_list } => (if *is_list { "CHARACTERS" } else { "TEXT" }, &[][..]),
            Kind::List(item) => ("LIST", slice::from_ref(&**item)),
            Kind::Row(columns) => ("ROW", &columns[..]),
            Kind::Tree { value } => ("TREE", slice::from_ref(&**value)),
        };
        let key = if shape.has_length() { length_key(&shape.key) } else { shape.key.clone() };
        let variable = self.header.iter().find(|known| *known == self.model.variable(&key));
        format!("{{{kind}, {:?}, {}}}", variable.map_or("", String::as_str), braced(parts, |part| self.in_cpp(part)))
    }
}

impl Tokens<'_> {
    fn values(&mut self, shapes: &[Shape]) -> Vec<Value> {
        shapes.iter().map(|shape| self.value(shape)).collect()
    }

    fn token(&mut self) -> &str {
        self.rest.next().unwrap_or_default()
    }

    fn integer(&mut self, key: &str) -> i64 {
        let known = self.header.get(self.model.variable(key)).copied();
        known.unwrap_or_else(|| self.token().parse().unwrap_or(0))
    }

    fn letters(&mut self) -> String {
        self.token().chars().map(original).collect()
    }

    fn value(&mut self, shape: &Shape) -> Value {
        let length = if shape.has_length() { self.integer(&length_key(&shape.key)) } else { 0 };
        match &shape.kind {
            Kind::Integer => Value::Integer(self.integer(&shape.key)),
            Kind::Real => Value::Number(format!("{:?}", self.token().parse::<f64>().unwrap_or_default())),
            Kind::Boolean => Value::Boolean(self.token() == "1"),
            Kind::Character | Kind::Word => Value::Text(self.letters()),
            Kind::Text { is_list } => {
                let letters = if length == 0 { String::new() } else { self.letters() };
                if *is_list {
                    Value::List(letters.chars().map(|letter| Value::Text(letter.into())).collect())
                } else {
                    Value::Text(letters)
                }
            }
            Kind::List(item) => Value::List((0..length).map(|_| self.value(item)).collect()),
            Kind::Row(columns) => Value::List(self.values(columns)),
            Kind::Tree { value } => {
                let nodes = Vec::from_iter((0..length).map(|_| (self.value(value), self.token().parse().unwrap_or(0))));
                Value::List(by_levels(&nodes))
            }
        }
    }
}
