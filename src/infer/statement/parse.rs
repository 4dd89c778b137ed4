//! Finds the formulas among tokens. Text has no marks around them, so a formula is the longest run that parses.

use super::formula::{Chain, Expr, Function, Name, Relation};
use super::phrases::Meaning;
use super::tokens::{Kind, LENGTH, Token};

/// Limits on one formula, which keep the recursion shallow and the time linear.
const MAX_DEPTH: usize = 12;
const MAX_OPERATORS: usize = 40;

/// A piece of a sentence.
#[derive(Debug, Clone, PartialEq)]
pub(super) enum Term {
    /// Formulas with commas between them.
    List(Vec<Expr>),
    Chain(Chain),
    Phrase(Meaning),
    Sign(char),
    Word,
}

pub(super) fn terms(tokens: &[Token]) -> Vec<Term> {
    let mut parser = Parser::new(tokens);
    let mut terms = Vec::new();
    while let Some(token) = tokens.get(parser.at) {
        if let Some(formula) = parser.attempt(Parser::formula) {
            terms.push(formula);
            continue;
        }
        terms.push(match token.kind {
            Kind::Phrase(meaning) => Term::Phrase(meaning),
            Kind::Sign(sign) => Term::Sign(sign),
            _ => Term::Word,
        });
        parser.at += 1;
    }
    terms
}

/// The formulas of tokens that hold nothing else but commas. A list is a chain with no relation.
pub(in crate::infer) fn formulas(tokens: &[Token]) -> Option<Vec<Chain>> {
    let chain = |term| match term {
        Term::Chain(chain) => Some(chain),
        Term::List(list) => Some(Chain { lists: vec![list], relations: Vec::new() }),
        _ => None,
    };
    terms(tokens)
        .split(|term| *term == Term::Sign(','))
        .map(|part| if let [term] = part { chain(term.clone()) } else { None })
        .collect()
}

pub(super) struct Parser<'a> {
    tokens: &'a [Token],
    pub at: usize,
    depth: usize,
    /// After a relation, two names with a space between them are a product.
    is_in_chain: bool,
}

impl<'a> Parser<'a> {
    pub fn new(tokens: &'a [Token]) -> Self {
        Self { tokens, at: 0, depth: 0, is_in_chain: false }
    }

    fn peek(&self) -> Option<&'a Kind> {
        self.tokens.get(self.at).map(|token| &token.kind)
    }

    fn is_attached(&self) -> bool {
        self.tokens.get(self.at).is_some_and(|token| token.is_attached)
    }

    fn eat(&mut self, kind: &Kind) -> bool {
        let is_there = self.peek() == Some(kind);
        self.at += usize::from(is_there);
        is_there
    }

    fn sign(&mut self, signs: &str) -> Option<char> {
        let Some(&Kind::Sign(sign)) = self.peek() else { return None };
        signs.contains(sign).then(|| {
            self.at += 1;
            sign
        })
    }

    /// Goes back to where it began if nothing is read.
    fn attempt<T>(&mut self, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let start = self.at;
        let found = read(self);
        if found.is_none() {
            self.at = start;
        }
        found
    }

    fn relation(&mut self) -> Option<Relation> {
        self.sign("<≤=≠≥>∈").and_then(Relation::of)
    }

    /// A list, or a chain of lists. A comma may join a list or end a chain, as in `1 ≤ u, v ≤ n, u ≠ v`.
    fn formula(&mut self) -> Option<Term> {
        self.is_in_chain = false;
        let (mut first, ends) = self.list()?;
        if !matches!(self.peek(), Some(&Kind::Sign(sign)) if Relation::of(sign).is_some()) {
            return Some(Term::List(with_runs(first)));
        }
        // In `n, m, 1 ≤ n`, the chain begins at the number.
        if first.len() > 1
            && first.last().is_some_and(|last| last.is_constant() || matches!(last, Expr::Call(Function::Sum, _)))
        {
            first.pop();
            self.at = ends[first.len() - 1];
            return Some(Term::List(with_runs(first)));
        }
        self.is_in_chain = true;
        let mut chain = Chain { lists: vec![with_runs(first)], relations: Vec::new() };
        while let Some((relation, (mut list, ends))) = self.attempt(|parser| Some((parser.relation()?, parser.list()?)))
        {
            chain.relations.push(relation);
            // `a_2 … ≤ a_n` has lost a sign.
            if list.len() == 2 && list.contains(&Expr::Dots) && relation.is_order() {
                chain.lists.extend(list.into_iter().map(|term| vec![term]));
                chain.relations.push(relation);
                continue;
            }
            let is_cut = list.len() > 1 && !self.belongs_to(&chain, &list);
            if is_cut {
                list.truncate(1);
                self.at = ends[0];
            }
            chain.lists.push(with_runs(list));
            if is_cut || chain.relations.len() > MAX_OPERATORS {
                break;
            }
        }
        Some(if chain.relations.is_empty() { Term::List(chain.lists.remove(0)) } else { Term::Chain(chain) })
    }

    /// Whether all of the list that was just read belongs to the chain, and not its first term alone.
    fn belongs_to(&mut self, chain: &Chain, list: &[Expr]) -> bool {
        let is_value = |expr: &Expr| expr.is_constant() || matches!(expr, Expr::Text(_) | Expr::Dots);
        let end = self.at;
        let next = self.relation();
        let limit = next.and_then(|_| self.sum());
        let goes_on = self.relation().is_some();
        self.at = end;
        let is_order = chain.relations.last().is_some_and(|relation| relation.is_order());
        let is_rising = |relation| matches!(relation, Relation::Less | Relation::AtMost);
        let is_turn = |next| chain.relations.last().is_some_and(|last| is_rising(*last) != is_rising(next));
        let Some(next) = next else {
            let ends_clause = !matches!(self.peek(), Some(Kind::Phrase(Meaning::Is | Meaning::Nth) | Kind::Word));
            return if is_order {
                ends_clause && !list.iter().any(Expr::is_constant)
            } else {
                list.iter().all(is_value)
            };
        };
        if list.iter().any(Expr::is_constant) || !is_order || !next.is_order() || is_turn(next) {
            return false;
        }
        let is_known = |expr: &Expr| chain.lists.iter().flatten().any(|earlier| earlier.is_like(expr));
        let is_second_list = chain.relations.len() == 1
            && (chain.lists[0].len() == 1
                && !matches!(&chain.lists[0][0], Expr::Name(name) if !name.subscripts.is_empty()));
        let is_closed = !goes_on && limit.is_some_and(|limit| limit.is_constant());
        !list[1..].iter().any(is_known) && (is_second_list || is_closed && matches!(list[1], Expr::Name(_)))
    }

    /// Formulas with commas between them, and where each ends.
    fn list(&mut self) -> Option<(Vec<Expr>, Vec<usize>)> {
        let mut list = vec![self.sum()?];
        let mut ends = vec![self.at];
        while let Some(next) = self.attempt(|parser| parser.next_of_list(&list)) {
            list.push(next);
            ends.push(self.at);
        }
        Some((list, ends))
    }

    fn next_of_list(&mut self, list: &[Expr]) -> Option<Expr> {
        let last = list.last().filter(|_| list.len() < MAX_OPERATORS)?;
        let has_comma = self.sign(",").is_some();
        if *last == Expr::Dots {
            self.eat(&Kind::Phrase(Meaning::And));
        }
        let next = self.sum()?;
        let is_indexed = matches!(&next, Expr::Name(name) if !name.subscripts.is_empty());
        let is_ordinal = self.peek() == Some(&Kind::Phrase(Meaning::Nth));
        let is_run = *last == Expr::Dots || next == Expr::Dots || (is_indexed && next.is_like(last));
        ((has_comma || is_run) && !is_ordinal).then_some(next)
    }

    pub fn sum(&mut self) -> Option<Expr> {
        if self.depth > MAX_DEPTH {
            return None;
        }
        self.depth += 1;
        let sum = self.terms_of_sum();
        self.depth -= 1;
        sum
    }

    fn terms_of_sum(&mut self) -> Option<Expr> {
        let first = self.product()?;
        let mut sum = first.clone();
        let mut has_dots = false;
        for _ in 0..MAX_OPERATORS {
            let Some((operator, term)) = self.attempt(|parser| Some((parser.sign("+-")?, parser.product()?))) else {
                break;
            };
            has_dots |= term == Expr::Dots;
            sum = Expr::binary(operator, sum, term);
        }
        Some(if has_dots { Expr::call(Function::Sum, first.generic()) } else { sum })
    }

    fn product(&mut self) -> Option<Expr> {
        let mut product = self.power()?;
        for _ in 0..MAX_OPERATORS {
            let is_factor = !matches!(product, Expr::Dots | Expr::Text(_));
            let factor = self.attempt(|parser| match parser.sign("×*/%") {
                Some(sign) => Some((if sign == '×' { '*' } else { sign }, parser.power()?)),
                None if is_factor
                    && parser.is_attached()
                    && matches!(parser.peek(), Some(Kind::Name(_) | Kind::Sign('('))) =>
                {
                    // `N(1, 2)` and `N(100)` are a name with a remark.
                    parser
                        .power()
                        .filter(|factor| !matches!(factor, Expr::Tuple(_)) && !factor.is_constant())
                        .map(|factor| ('*', factor))
                }
                None if parser.is_in_chain
                    && matches!(&product, Expr::Name(name) if name.subscripts.is_empty())
                    && matches!(parser.peek(), Some(Kind::Name(_))) =>
                {
                    parser
                        .power()
                        .filter(|_| !matches!(parser.peek(), Some(Kind::Phrase(_) | Kind::Word | Kind::Name(_))))
                        .map(|factor| ('*', factor))
                }
                None => None,
            });
            let Some((operator, factor)) = factor else { break };
            product = Expr::binary(operator, product, factor);
        }
        Some(product)
    }

    fn power(&mut self) -> Option<Expr> {
        self.attempt(|parser| {
            let is_negative = parser.sign("-+") == Some('-');
            let mut power = parser.primary()?;
            if let Some(exponent) = parser.attempt(Self::exponent) {
                power = Expr::binary('^', power, exponent);
            }
            Some(if is_negative { Expr::binary('-', Expr::Int(0), power) } else { power })
        })
    }

    fn exponent(&mut self) -> Option<Expr> {
        self.sign("^")?;
        let is_negative = self.sign("-").is_some();
        let exponent = self.primary()?;
        Some(if is_negative { Expr::binary('-', Expr::Int(0), exponent) } else { exponent })
    }

    /// The formulas up to a closing bracket.
    fn enclosed(&mut self, closing: &str) -> Option<Vec<Expr>> {
        let (list, _) = self.list()?;
        self.sign(closing).map(|_| with_runs(list))
    }

    pub fn primary(&mut self) -> Option<Expr> {
        let kind = self.peek()?;
        self.at += 1;
        match kind {
            Kind::Number(value) => Some(value.clone()),
            Kind::Quote(text) => Some(Expr::Text(text.clone())),
            Kind::Name(base) => self.name_or_call(base),
            Kind::Sign('…') => Some(Expr::Dots),
            Kind::Sign(opening @ ('(' | '{')) => {
                let mut list = self.enclosed(if *opening == '(' { ")" } else { "}" })?;
                let is_element = |term: &Expr| matches!(term, Expr::Name(name) if !name.subscripts.is_empty());
                Some(match list.len() {
                    1 => list.remove(0),
                    2 if *opening == '{' && list.iter().all(is_element) => Expr::Call(Function::Pair, list),
                    _ => Expr::Tuple(list),
                })
            }
            Kind::Sign('[') => {
                let low = self.sum()?;
                self.sign(",;…")?;
                let high = self.sum()?;
                let high = if self.sign("])")? == ')' { high.plus(-1) } else { high };
                Some(Expr::Interval(Box::new(low), Box::new(high)))
            }
            Kind::Sign('|') => self.bracketed(Function::Bars, "|"),
            Kind::Sign('⌊') => self.bracketed(Function::Floor, "⌋"),
            Kind::Sign('⌈') => self.bracketed(Function::Ceiling, "⌉"),
            Kind::Sign('Σ') if self.depth < MAX_DEPTH => {
                while self.sign("_^").is_some() {
                    self.skip_script();
                }
                self.depth += 1;
                let term = self.product();
                self.depth -= 1;
                Some(Expr::call(Function::Sum, term?))
            }
            _ => None,
        }
    }

    fn bracketed(&mut self, function: Function, closing: &str) -> Option<Expr> {
        let argument = self.sum()?;
        self.sign(closing).map(|_| Expr::call(function, argument))
    }

    fn skip_script(&mut self) {
        let mut depth = 0;
        while let Some(kind) = self.peek() {
            self.at += 1;
            depth += i32::from(*kind == Kind::Sign('{')) - i32::from(*kind == Kind::Sign('}'));
            if depth <= 0 {
                break;
            }
        }
    }

    fn name_or_call(&mut self, base: &str) -> Option<Expr> {
        let function = match base {
            "min" => Some(Function::Min),
            "max" => Some(Function::Max),
            "gcd" => Some(Function::Gcd),
            "abs" => Some(Function::Bars),
            "len" => Some(Function::Length),
            "sum" => Some(Function::Sum),
            _ => None,
        };
        if let Some(function) = function
            && self.sign("({").is_some()
        {
            return Some(Expr::Call(function, self.enclosed(")}")?));
        }
        let mut name = Name::plain(base);
        if let Some(Kind::Number(index @ Expr::Int(_))) = self.peek().filter(|_| self.is_attached()) {
            name.subscripts.push(index.clone());
            self.at += 1;
        }
        while let Some(subscripts) = self.attempt(Self::subscripts) {
            name.subscripts.extend(subscripts);
        }
        // A word below a name is a part of it, as in `x_{max}`.
        if let [Expr::Name(Name { base: word, .. })] = &name.subscripts[..]
            && word.len() > 2
        {
            name = Name::plain(&format!("{base}_{word}"));
        }
        let has_length = self.eat(&Kind::Sign(LENGTH));
        Some(if has_length { Expr::call(Function::Length, Expr::Name(name)) } else { Expr::Name(name) })
    }

    fn subscripts(&mut self) -> Option<Vec<Expr>> {
        if self.is_attached() && self.sign("[").is_some() {
            return self.enclosed("]");
        }
        self.sign("_")?;
        if self.sign("{").is_some() {
            return self.enclosed("}");
        }
        let subscript = match self.peek()? {
            Kind::Number(value) => value.clone(),
            Kind::Name(base) => Expr::Name(Name::plain(base)),
            _ => return None,
        };
        self.at += 1;
        Some(vec![subscript])
    }
}

/// Replaces `a_1, a_2, …, a_n` by its ends.
fn with_runs(mut list: Vec<Expr>) -> Vec<Expr> {
    while let Some(dots) = (1..list.len().saturating_sub(1)).find(|&at| list[at] == Expr::Dots) {
        let is_of_run =
            |expr: &&Expr| expr.is_like(&list[dots - 1]) || (expr.is_constant() && list[dots - 1].is_constant());
        let first = dots - list[..dots].iter().rev().take_while(is_of_run).count();
        let last = dots + list[dots + 1..].iter().take_while(is_of_run).count().max(1);
        let run = Expr::Run(Box::new(list[first].clone()), Box::new(list[last].clone()));
        list.splice(first..=last, [run]);
    }
    list
}
