//! Parses bounds, counts and conditions.

use super::scanner::Scanner;
use super::{Atom, Count, ForClause, Formula, Name, Parsed, RawExpr, Repetition};
use crate::format::expr::{Expr, Op};
use crate::format::{MAX_CONDITION_TERMS, MAX_TERMS};

const ADVICE: &str = "a bound or count has no spaces, and uses numbers, earlier names, + - * / ^, min and max";
const CONDITION_ADVICE: &str = "write a condition as in: a + b <= n and a != b";

/// Each sign, its operation, and whether the sides change places.
const COMPARISONS: [(&str, Op, bool); 6] = [
    ("==", Op::Equal, false),
    ("!=", Op::Unequal, false),
    ("<=", Op::AtMost, false),
    (">=", Op::AtMost, true),
    ("<", Op::Less, false),
    (">", Op::Less, true),
];

fn apply<'a>(op: Op, left: RawExpr<'a>, right: RawExpr<'a>) -> RawExpr<'a> {
    Expr::Apply(op, Box::new([left, right]))
}

impl<'a> Scanner<'a> {
    /// A bound or a count, which ends at the first space outside brackets.
    pub fn formula(&mut self) -> Parsed<Formula<'a>> {
        let at = self.position();
        Ok(Formula { expr: Parser { line: self, terms: 0, brackets: 0, is_condition: false }.sum()?, at })
    }

    /// What follows `where` or `if`, with any `for` clauses.
    pub fn condition(&mut self) -> Parsed<(Formula<'a>, Vec<ForClause<'a>>)> {
        let at = self.position();
        let mut parser = Parser { line: self, terms: 0, brackets: 0, is_condition: true };
        let expr = parser.either()?;
        let loops = parser.loops()?;
        match self.rest().chars().next() {
            Some('=') => Err(self.error("write == to compare two values")),
            Some('&' | '|' | '!') => Err(self.error("join conditions with the words and, or and not")),
            _ => Ok((Formula { expr, at }, loops)),
        }
    }

    /// A count, or the range of a count that the input does not state.
    pub fn count(&mut self) -> Parsed<Count<'a>> {
        let low = self.formula()?;
        Ok(if self.eat("..") { Count::Unstated([low, self.formula()?]) } else { Count::Stated(low) })
    }

    /// `low..high`, the digits after the point, and the width that leading zeros give.
    /// Decimal bounds come scaled to whole numbers.
    pub fn decimal_range(&mut self) -> Parsed<([Formula<'a>; 2], u32, usize)> {
        let mut width = 0;
        let (low, low_digits) = self.bound(&mut width)?;
        if !self.eat("..") {
            return Err(self.unexpected("\"..\"", "write a range with no spaces, as in 1..n"));
        }
        let (high, high_digits) = self.bound(&mut width)?;
        let digits = low_digits.max(high_digits);
        if digits > 0 && width > 0 {
            reject!(low.at, "only a whole number can be padded; join two with ~ \".\" ~");
        }
        Ok(([low.scaled(digits - low_digits), high.scaled(digits - high_digits)], digits, width))
    }

    /// The `i in 1..n` of a `for`.
    pub fn counter(&mut self) -> Parsed<Repetition<'a>> {
        let name = self.name(FOR_USAGE)?;
        self.expect("in", FOR_USAGE)?;
        let low = self.formula()?;
        self.expect("..", FOR_USAGE)?;
        Ok(Repetition::For(name, [low, self.formula()?]))
    }

    /// A bound and its digits after the point. Leading zeros raise `width`.
    fn bound(&mut self, width: &mut usize) -> Parsed<(Formula<'a>, u32)> {
        let at = self.position();
        let mut ahead = self.clone();
        let sign = if ahead.eat("-") { -1 } else { 1 };
        let is_padded = matches!(ahead.rest().as_bytes(), [b'0', b'0'..=b'9', ..]);
        let length = ahead.clone().digits().len();
        match ahead.number()? {
            Some((units, digits)) if digits > 0 || is_padded => {
                *self = ahead;
                *width = if digits == 0 { length.max(*width) } else { *width };
                Ok((Formula { expr: Expr::Number(sign * units), at }, digits))
            }
            _ => Ok((self.formula()?, 0)),
        }
    }

    /// A number with no sign, in units of its last digit, and how many digits follow its point.
    fn number(&mut self) -> Parsed<Option<(i128, u32)>> {
        let at = self.position();
        let whole = self.digits();
        let mut ahead = self.clone();
        if whole.is_empty() {
            return Ok(None);
        }
        let fraction = if ahead.eat(".") { ahead.digits() } else { "" };
        if !fraction.is_empty() {
            *self = ahead;
        }
        match format!("{whole}{fraction}").parse() {
            Ok(units) if fraction.len() <= 18 => Ok(Some((units, fraction.len() as u32))),
            _ if fraction.is_empty() => {
                reject!(at, "this number overflows; values must fit in 64 signed bits")
            }
            _ => reject!(at, "this number overflows; a decimal has at most 18 digits"),
        }
    }

    pub fn digits(&mut self) -> &'a str {
        self.take_while(|next| next.is_ascii_digit())
    }
}

impl Formula<'_> {
    /// The same amount, with more digits after the point.
    pub(in crate::format) fn scaled(self, digits: u32) -> Self {
        match digits {
            0 => self,
            _ => Self { expr: apply(Op::Multiply, self.expr, Expr::Number(10_i128.pow(digits))), at: self.at },
        }
    }
}

const FOR_USAGE: &str = "write it as: for i in 1..n";

struct Parser<'p, 'a> {
    line: &'p mut Scanner<'a>,
    terms: usize,
    brackets: usize,
    is_condition: bool,
}

impl<'a> Parser<'_, 'a> {
    fn advice(&self) -> &'static str {
        if self.is_condition { CONDITION_ADVICE } else { ADVICE }
    }

    fn skip_spaces(&mut self) {
        if self.is_condition || self.brackets > 0 {
            self.line.skip_spaces();
        }
    }

    fn eat(&mut self, sign: &str) -> bool {
        self.skip_spaces();
        self.line.eat(sign)
    }

    /// Counts terms against the limit, which bounds the depth of every recursion over the formula.
    fn spend(&mut self, terms: usize) -> Parsed<()> {
        self.terms += terms;
        let (what, limit) = if self.is_condition { ("condition", MAX_CONDITION_TERMS) } else { ("bound", MAX_TERMS) };
        if self.terms > limit {
            reject!(self.line.position(), "this {what} is past the limit of {limit} terms and brackets; simplify it");
        }
        Ok(())
    }

    /// Operands joined from the left by any of these signs or words.
    fn chain(&mut self, signs: &[(&str, Op)], operand: fn(&mut Self) -> Parsed<RawExpr<'a>>) -> Parsed<RawExpr<'a>> {
        let mut left = operand(self)?;
        while let Some(&(_, op)) =
            signs.iter().find(|(sign, _)| if sign.len() > 1 { self.line.keyword(sign) } else { self.eat(sign) })
        {
            left = apply(op, left, operand(self)?);
        }
        Ok(left)
    }

    fn either(&mut self) -> Parsed<RawExpr<'a>> {
        self.chain(&[("or", Op::Or)], |this| this.chain(&[("and", Op::And)], Self::comparison))
    }

    fn comparison(&mut self) -> Parsed<RawExpr<'a>> {
        if self.line.keyword("not") {
            self.spend(1)?;
            return Ok(apply(Op::Not, self.comparison()?, 0.into()));
        }
        let mut before = self.terms;
        let mut left = self.sum()?;
        let is_negated = self.line.keyword("not");
        if self.line.keyword("in") {
            let test = self.membership(left, self.terms - before)?;
            return Ok(if is_negated { apply(Op::Not, test, 0.into()) } else { test });
        } else if is_negated {
            return Err(self.line.unexpected("\"in\"", "write it as: x not in a"));
        }
        let mut whole = None;
        while let Some(&(_, op, swapped)) = COMPARISONS.iter().find(|(sign, ..)| self.eat(sign)) {
            // The middle of a < b < c is copied, so it counts twice.
            self.spend(if whole.is_some() { self.terms - before } else { 0 })?;
            before = self.terms;
            let right = self.sum()?;
            let last = std::mem::replace(&mut left, right.clone());
            let link = if swapped { apply(op, right, last) } else { apply(op, last, right) };
            whole = Some(whole.into_iter().fold(link, |link, earlier| apply(Op::And, earlier, link)));
        }
        Ok(whole.unwrap_or(left))
    }

    /// What follows `in`: a variable, or a list of values. `size` is the number of terms in `value`.
    fn membership(&mut self, value: RawExpr<'a>, size: usize) -> Parsed<RawExpr<'a>> {
        let at = self.line.position();
        if !self.eat("(") {
            let count = Atom::Call(Name { text: "count", at }, vec![self.sum()?, value], Vec::new());
            return Ok(apply(Op::Less, 0.into(), Expr::Variable(count)));
        }
        let (choices, _) = self.list(")", false)?;
        self.spend(size * (choices.len() - 1))?;
        let tests = choices.into_iter().map(|choice| apply(Op::Equal, value.clone(), choice));
        Ok(tests.reduce(|left, right| apply(Op::Or, left, right)).unwrap_or(value))
    }

    fn sum(&mut self) -> Parsed<RawExpr<'a>> {
        self.chain(&[("+", Op::Add), ("-", Op::Subtract)], |this| {
            this.chain(&[("*", Op::Multiply), ("/", Op::Divide), ("%", Op::Remainder)], Self::power)
        })
    }

    fn power(&mut self) -> Parsed<RawExpr<'a>> {
        self.spend(1)?;
        if self.eat("-") {
            return Ok(apply(Op::Subtract, 0.into(), self.power()?));
        }
        let base = self.atom()?;
        Ok(if self.eat("^") { apply(Op::Power, base, self.power()?) } else { base })
    }

    fn atom(&mut self) -> Parsed<RawExpr<'a>> {
        if self.line.eat("(") {
            self.brackets += 1;
            let inner = self.either()?;
            return self.close(")").map(|()| inner);
        }
        if let Some(text) = self.line.quoted()? {
            return Ok(Expr::Variable(Atom::Text(text)));
        }
        if matches!(self.line.rest().as_bytes(), [b'0', b'0'..=b'9', ..]) && !self.is_condition {
            return Err(self
                .line
                .error("a number here has no leading zeros; for a width, pad a bound, as in h:00..23"));
        }
        match self.line.number()? {
            Some((units, 0)) if self.line.eat("e") => {
                let exponent = self.line.digits().parse();
                let exponent = exponent.map_err(|_| self.line.unexpected("an exponent", "write it as 2e5"))?;
                Ok(apply(Op::Multiply, units.into(), apply(Op::Power, 10.into(), Expr::Number(exponent))))
            }
            Some((units, 0)) => Ok(units.into()),
            Some((units, digits)) => Ok(Expr::Variable(Atom::Decimal(units, digits))),
            None if self.line.rest().starts_with(|first: char| first.is_alphabetic() || first == '_') => self.named(),
            None => Err(self.line.unexpected("a number or a name", self.advice())),
        }
    }

    fn named(&mut self) -> Parsed<RawExpr<'a>> {
        let name = self.line.name(self.advice())?;
        if !self.line.eat("(") {
            let mut indices = Vec::new();
            while self.line.eat("[") {
                indices.append(&mut self.list("]", false)?.0);
            }
            return Ok(Expr::Variable(Atom::Variable(name, indices)));
        }
        let (mut arguments, loops) = self.list(")", true)?;
        let op = match (name.text, arguments.len()) {
            _ if !loops.is_empty() => None,
            ("min", 2..) => Some(Op::Min),
            ("max", 2..) => Some(Op::Max),
            ("gcd", 2..) => Some(Op::Gcd),
            ("abs", 1) => Some(Op::Distance),
            ("prime", 1) => Some(Op::Prime),
            _ => None,
        };
        let Some(op) = op else { return Ok(Expr::Variable(Atom::Call(name, arguments, loops))) };
        arguments.resize(arguments.len().max(2), 0.into());
        let first = arguments.remove(0);
        Ok(arguments.into_iter().fold(first, |left, right| apply(op, left, right)))
    }

    /// One or more values with commas between them, after an opening bracket.
    fn list(&mut self, closer: &str, may_loop: bool) -> Parsed<(Vec<RawExpr<'a>>, Vec<ForClause<'a>>)> {
        self.brackets += 1;
        let mut values = vec![self.either()?];
        while self.eat(",") {
            values.push(self.either()?);
        }
        let loops = if may_loop { self.loops()? } else { Vec::new() };
        self.close(closer).map(|()| (values, loops))
    }

    fn loops(&mut self) -> Parsed<Vec<ForClause<'a>>> {
        let mut loops = Vec::new();
        while self.line.keyword("for") {
            let name = self.line.name(FOR_USAGE)?;
            self.line.expect("in", FOR_USAGE)?;
            let low = self.sum()?;
            self.line.expect("..", FOR_USAGE)?;
            loops.push(ForClause { name, bounds: [low, self.sum()?] });
        }
        Ok(loops)
    }

    fn close(&mut self, closer: &str) -> Parsed<()> {
        if !self.eat(closer) {
            return Err(self.line.unexpected(&format!("\"{closer}\""), self.advice()));
        }
        self.brackets -= 1;
        Ok(())
    }
}
