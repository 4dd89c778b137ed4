//! Parses bounds and counts.

use super::scanner::Scanner;
use super::{Formula, Mention, Parsed, Times};
use crate::format::expr::{Expr, Op};
use crate::format::{Flaw, MAX_TERMS};

type Written<'a> = Expr<Mention<'a>>;

const ADVICE: &str = "a bound or count has no spaces, and uses numbers, earlier names, + - * / ^, min and max";

fn apply<'a>(op: Op, left: Written<'a>, right: Written<'a>) -> Written<'a> {
    Expr::Apply(op, Box::new([left, right]))
}

impl<'a> Scanner<'a> {
    pub fn formula(&mut self) -> Parsed<Formula<'a>> {
        let at = self.position();
        Ok(Formula { expr: self.sum(&mut 0)?, at })
    }

    /// `low..high`, and the digits after the point. Decimal bounds come scaled to whole numbers.
    pub fn decimal_range(&mut self) -> Parsed<([Formula<'a>; 2], u32)> {
        let low = self.bound()?;
        if !self.eat("..") {
            return Err(self.unexpected("\"..\"", "write a range with no spaces, as in 1..n"));
        }
        let high = self.bound()?;
        let digits = low.1.max(high.1);
        let scale = |(Formula { expr, at }, own): (Formula<'a>, u32)| match digits - own {
            0 => Formula { expr, at },
            missing => Formula { expr: apply(Op::Multiply, expr, Expr::Number(10_i128.pow(missing))), at },
        };
        Ok(([scale(low), scale(high)], digits))
    }

    /// The `i in 1..n` of a `for`.
    pub fn counter(&mut self) -> Parsed<Times<'a>> {
        let usage = "write it as: for i in 1..n";
        let name = self.name(usage)?;
        self.expect("in", usage)?;
        let low = self.formula()?;
        self.expect("..", usage)?;
        Ok(Times::For(name, [low, self.formula()?]))
    }

    fn bound(&mut self) -> Parsed<(Formula<'a>, u32)> {
        let (at, mut ahead) = (self.position(), self.clone());
        let sign = if ahead.eat("-") { "-" } else { "" };
        let whole = ahead.digits();
        let fraction = if ahead.eat(".") { ahead.digits() } else { "" };
        if whole.is_empty() || fraction.is_empty() {
            return Ok((self.formula()?, 0));
        }
        *self = ahead;
        match format!("{sign}{whole}{fraction}").parse() {
            Ok(units) if fraction.len() <= 18 => Ok((Formula { expr: Expr::Number(units), at }, fraction.len() as u32)),
            _ => Err(Flaw::new(at, "this number overflows; a decimal has at most 18 digits")),
        }
    }

    pub fn digits(&mut self) -> &'a str {
        self.take_while(|next| next.is_ascii_digit())
    }

    fn operator(&mut self, choices: [(&str, Op); 2]) -> Option<Op> {
        choices.into_iter().find(|(sign, _)| self.eat(sign)).map(|(_, op)| op)
    }

    fn sum(&mut self, terms: &mut usize) -> Parsed<Written<'a>> {
        let mut left = self.product(terms)?;
        while let Some(op) = self.operator([("+", Op::Add), ("-", Op::Subtract)]) {
            left = apply(op, left, self.product(terms)?);
        }
        Ok(left)
    }

    fn product(&mut self, terms: &mut usize) -> Parsed<Written<'a>> {
        let mut left = self.power(terms)?;
        while let Some(op) = self.operator([("*", Op::Multiply), ("/", Op::Divide)]) {
            left = apply(op, left, self.power(terms)?);
        }
        Ok(left)
    }

    fn power(&mut self, terms: &mut usize) -> Parsed<Written<'a>> {
        *terms += 1;
        if *terms > MAX_TERMS {
            return Err(
                self.flaw(format!("this bound is past the limit of {MAX_TERMS} terms and brackets; simplify it"))
            );
        }
        if self.eat("-") {
            return Ok(apply(Op::Subtract, Expr::Number(0), self.power(terms)?));
        }
        let base = self.atom(terms)?;
        Ok(if self.eat("^") { apply(Op::Power, base, self.power(terms)?) } else { base })
    }

    fn atom(&mut self, terms: &mut usize) -> Parsed<Written<'a>> {
        let at = self.position();
        if self.eat("(") {
            let inner = self.sum(terms)?;
            return self.close(inner);
        }
        if self.rest().starts_with(|first: char| first.is_ascii_digit()) {
            if matches!(self.rest().as_bytes(), [b'0', b'0'..=b'9', ..]) {
                return Err(self.flaw("numbers have no leading zeros; padded digits are a string, as in s:[0-9]{2}"));
            }
            let overflow = |_| Flaw::new(at, "this number overflows; values must fit in 64 signed bits");
            let number = Expr::Number(self.digits().parse().map_err(overflow)?);
            if !self.eat("e") {
                return Ok(number);
            }
            let exponent = self.digits().parse().map_err(|_| self.unexpected("an exponent", "write it as 2e5"))?;
            return Ok(apply(Op::Multiply, number, apply(Op::Power, Expr::Number(10), Expr::Number(exponent))));
        }
        if !self.rest().starts_with(|first: char| first.is_alphabetic() || first == '_') {
            return Err(self.unexpected("a number or a name", ADVICE));
        }
        let name = self.name(ADVICE)?;
        if !self.eat("(") {
            return Ok(Expr::Variable(Mention { name, is_length: false }));
        }
        let op = match name.text {
            "min" => Op::Min,
            "max" => Op::Max,
            "len" => {
                let name = self.name("write it as len(s)")?;
                return self.close(Expr::Variable(Mention { name, is_length: true }));
            }
            other => return Err(Flaw::new(at, format!("unknown function \"{other}\"; there are min, max and len"))),
        };
        let mut result = self.sum(terms)?;
        while self.eat(",") {
            self.skip_spaces();
            result = apply(op, result, self.sum(terms)?);
        }
        self.close(result)
    }

    fn close(&mut self, inner: Written<'a>) -> Parsed<Written<'a>> {
        if self.eat(")") { Ok(inner) } else { Err(self.unexpected("\")\"", ADVICE)) }
    }
}
