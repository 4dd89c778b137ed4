//! The formulas of a function's constraints, such as `2 * nums.length - 1`. Their names are code, and all else in them
//! is as in any statement.
//!
//! A quantity is named by a key: a parameter, then `[]` for any of its items, `[0]` for one of them, and `#` for a length.

use regex::Captures;

use super::pattern::pattern;
use crate::infer::statement::{self, Chain, Expr, Function, Name, Token, TokenKind};

/// The keys for the value of any node, and for the number of nodes of each linked list or tree.
pub(super) const NODE_VALUE: &str = "Node.val";
pub(super) const NODE_COUNT: &str = "Node.count";
/// The key for the number of calls that a class gets.
pub(super) const CALLS: &str = "calls#";

/// The formulas of a text that has nothing else.
pub(super) fn formulas(text: &str) -> Option<Vec<Chain>> {
    let pieces = pattern!(
        r"(?<number>\d+(?:\.\d+)?(?:e\d+)?)|(?<name>\w+)(?<indices>(?:\[ *\w+ *\])*)(?<member>\.(?:length|size|value|val)\b(?:\(\))?)?|[<>=!]=|[^ ]"
    );
    let token = |piece: Captures| {
        let span = piece.get(0)?.range();
        Some(Token { kind: token_kind(&piece)?, is_attached: !text[..span.start].ends_with(' '), span })
    };
    let chains = statement::formulas(&pieces.captures_iter(text).map(token).collect::<Option<Vec<_>>>()?)?;
    let are_plain = chains.iter().flat_map(|chain| &chain.lists).flatten().all(|term| term.spelled().is_some());
    are_plain.then_some(chains)
}

/// The terms of a text such as `m, n`.
pub(super) fn terms(text: &str) -> Option<Vec<Expr>> {
    let [Chain { lists, .. }] = formulas(text)?.try_into().ok()?;
    let [list] = lists.try_into().ok()?;
    Some(list)
}

pub(super) fn term(text: &str) -> Option<Expr> {
    let [term] = terms(text)?.try_into().ok()?;
    Some(term)
}

fn token_kind(piece: &Captures) -> Option<TokenKind> {
    if let Some(number) = piece.name("number").map(|number| number.as_str()) {
        let real = || number.parse().map(|real| Expr::binary('*', Expr::Real(real), Expr::Int(1)));
        return number.parse().map(Expr::Int).or_else(|_| real()).ok().map(TokenKind::Number);
    }
    let Some(name) = piece.name("name") else {
        return statement::spell(&piece[0]).chars().next().map(TokenKind::Sign);
    };
    let mut key = name.as_str().to_owned();
    for index in piece["indices"].split(['[', ']', ' ']).filter(|index| !index.is_empty()) {
        match index {
            _ if index.len() == 1 && index.starts_with(char::is_alphabetic) => key += "[]",
            _ => key += &format!("[{}]", index.parse::<u8>().ok()?),
        }
    }
    Some(TokenKind::Name(match piece.name("member") {
        Some(member) if member.as_str().starts_with(".val") => NODE_VALUE.to_owned(),
        Some(_) => key + "#",
        None => key,
    }))
}

/// A formula whose names are keys.
impl Expr {
    pub(super) fn of_key(key: &str) -> Self {
        Self::Name(Name::plain(key))
    }

    pub(super) fn key(&self) -> Option<&str> {
        if let Self::Name(name) = self { Some(&name.base) } else { None }
    }

    pub(super) fn keys(&self) -> Vec<&str> {
        self.names().into_iter().map(|name| name.base.as_str()).collect()
    }

    /// Its key, factor and offset, if it is `factor * key + offset`.
    pub(super) fn linear(&self) -> Option<(&str, i128, i128)> {
        let (term, offset) = self.split_constant();
        let (key, factor) = match term? {
            Self::Binary('*', left, right) => left.key().zip(right.integer()).or(right.key().zip(left.integer()))?,
            term => (term.key()?, 1),
        };
        (factor > 0).then_some((key, factor, offset))
    }

    /// Whether a part of it is about all the values of a list, as `sum(a)` and `max(a)` are.
    pub(super) fn has_total(&self) -> bool {
        self.has(&|part| matches!(part, Self::Call(function, terms) if terms.len() == 1 && *function != Function::Bars))
    }

    /// The same formula with other keys. `None` if one of them has no replacement.
    pub(super) fn rename(&self, new_key: &dyn Fn(&str) -> Option<String>) -> Option<Self> {
        match self.key() {
            Some(key) => new_key(key).map(|key| Self::of_key(&key)),
            None => self.map_children(&mut |child| child.rename(new_key)),
        }
    }

    /// As the input language writes it, once its keys are the names of variables. `None` unless it is a number.
    pub(super) fn spelled(&self) -> Option<String> {
        let operand = |term: &Self| match term {
            Self::Binary(..) | Self::Int(..0) => term.spelled().map(|text| format!("({text})")),
            _ => term.spelled(),
        };
        Some(match self {
            Self::Int(value) => value.to_string(),
            Self::Real(value) => value.to_string(),
            Self::Name(name) if name.subscripts.is_empty() => name.base.clone(),
            Self::Binary(operator, left, right) => format!("{}{operator}{}", operand(left)?, operand(right)?),
            Self::Call(function, terms) => {
                let name = match function {
                    Function::Min => "min",
                    Function::Max => "max",
                    Function::Gcd => "gcd",
                    Function::Bars => "abs",
                    Function::Sum => "sum",
                    _ => return None,
                };
                format!("{name}({})", terms.iter().map(Self::spelled).collect::<Option<Vec<_>>>()?.join(","))
            }
            _ => return None,
        })
    }
}
