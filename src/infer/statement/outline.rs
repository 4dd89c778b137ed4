//! What the input section says of the input's lines. It may be vague or misread, so the samples settle the layout.

use super::formula::{Expr, Name};
use super::phrases::Noun;

/// A line of the input, or rows of like lines.
#[derive(Debug, Clone, Default)]
pub(super) struct Part {
    /// The sentence that begins it.
    pub sentence: usize,
    pub rows: Option<Extent>,
    pub items: Vec<Item>,
    /// The forms that its rows have, if there are several. Each begins with a literal.
    pub kinds: Vec<Vec<Item>>,
    /// The noun of a value that has no name or count, as in "a word is given".
    pub noun: Option<Noun>,
    /// Whether the statement counts it as a line, as in "the second line". Others may only be remarks.
    pub is_marked: bool,
    /// Whether it is "each line" or "several lines", with no count.
    pub is_repeated: bool,
    /// Whether its sentences speak of tests.
    pub mentions_tests: bool,
    /// Whether the statement says that some text has spaces.
    pub may_have_spaces: bool,
    /// How often the parts from here on repeat, and how many parts do, if the statement draws that.
    pub group: Option<(Extent, usize)>,
}

/// The indices of a repeat.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Extent {
    pub count: Expr,
    pub first: i128,
}

impl Extent {
    pub fn of(count: Expr) -> Self {
        Self { count, first: 1 }
    }

    /// From the first and the last of a run of names, by the subscript in which they differ.
    pub fn between(first: &Name, last: &Name, is_row: bool) -> Option<Self> {
        let (first, last) = (indices(first, last.subscripts.len()), indices(last, first.subscripts.len()));
        let mut differing = first.iter().zip(&last).filter(|(from, to)| from != to);
        let (from, to) = if is_row { differing.next()? } else { differing.next_back()? };
        let first = from.integer()?;
        Some(Self { count: to.plus(1_i128.checked_sub(first)?), first })
    }
}

/// A name's subscripts. Two are often written with no comma, as in `A_{11}`, `A_{1W}` and `A_{HW}`.
fn indices(name: &Name, others: usize) -> Vec<Expr> {
    match &name.subscripts[..] {
        [Expr::Int(both @ 11..=99)] if others <= 2 => vec![Expr::Int(both / 10), Expr::Int(both % 10)],
        [Expr::Binary('*', row, column)] if **row == Expr::Int(1) => vec![Expr::Int(1), (**column).clone()],
        [Expr::Name(both)] if both.base.len() == 2 && both.base.is_ascii() && both.subscripts.is_empty() => {
            both.base.chars().map(|letter| Expr::Name(Name::plain(&letter.to_string()))).collect()
        }
        [Expr::Name(Name { base, subscripts })]
            if matches!(subscripts[..], [Expr::Int(_)]) && base.len() == 1 && name.base != *base && others == 0 =>
        {
            vec![Expr::Name(Name::plain(base)), subscripts[0].clone()]
        }
        subscripts => subscripts.to_vec(),
    }
}

#[derive(Debug, Clone, Default)]
pub(super) struct Item {
    pub sentence: usize,
    pub name: Option<Name>,
    /// A fixed token, such as the kind of a query.
    pub literal: Option<String>,
    pub noun: Option<Noun>,
    /// How many of it the line has.
    pub extent: Option<Extent>,
    /// Whether its elements alternate with those of the item before, as in `x_1 y_1 … x_n y_n`.
    pub is_paired: bool,
    /// Whether its elements are written with no space between them.
    pub is_joined: bool,
    /// The name was only mentioned, and may be no value of this line.
    pub is_doubtful: bool,
}

impl Item {
    pub fn is_indexed(&self) -> bool {
        self.name.as_ref().is_some_and(|name| !name.subscripts.is_empty() && !name.has_fixed_subscripts())
    }
}

#[derive(Debug, Default)]
pub(super) struct Outline {
    pub parts: Vec<Part>,
    /// The sentences that say where the input ends.
    pub endings: Vec<usize>,
    /// Whether the statement draws its input as lines of names.
    pub is_drawn: bool,
}

impl Outline {
    pub fn items(&self) -> impl Iterator<Item = &Item> {
        self.parts.iter().flat_map(|part| part.items.iter().chain(part.kinds.iter().flatten()))
    }
}
