//! The structure of a case, with no bounds yet, and the reader that sorts tokens into its variables.

use std::ops::Range;

use super::list::List;
use crate::text::Tokens;

/// Variables are numbered in the order in which a layout gives them.
pub(super) type Var = usize;

/// The value of a token that is not a whole number in its plain spelling.
pub(super) const NOT_A_NUMBER: i64 = i64::MIN;

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Node {
    Line(Vec<Item>),
    Repeat(Loop, Vec<Node>),
    /// Lines that each begin with a literal of their own.
    OneOf(Vec<Vec<Item>>),
}

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Item {
    Value(Var),
    Literal(String),
    Array(Loop, Range<Var>),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Loop {
    /// Counts the rounds from 1.
    pub counter: Var,
    pub count: Count,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Count {
    Stated(Term),
    /// At least once, and until this many lines of the case, or tokens of the line, are left.
    Until(usize),
}

impl Count {
    pub fn term(self) -> Option<Term> {
        if let Self::Stated(term) = self { Some(term) } else { None }
    }
}

/// A formula plus a constant.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Term(pub Formula, pub i64);

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Formula {
    Zero,
    Times(i64, Var),
    Half(Var),
    PowerOfTwo(Var),
    Pairs(Var),
    Product(Var, Var),
    Sum(Var, Var),
    Difference(Var, Var),
}

impl Term {
    pub fn of(var: Var, plus: i64) -> Self {
        Self(Formula::Times(1, var), plus)
    }

    pub fn variables(self) -> impl Iterator<Item = Var> {
        let (first, second) = match self.0 {
            Formula::Zero => (None, None),
            Formula::Times(_, a) | Formula::Half(a) | Formula::PowerOfTwo(a) | Formula::Pairs(a) => (Some(a), None),
            Formula::Product(a, b) | Formula::Sum(a, b) | Formula::Difference(a, b) => (Some(a), Some(b)),
        };
        first.into_iter().chain(second)
    }

    pub fn value(self, of: impl Fn(Var) -> i64) -> Option<i64> {
        let get = |var| Some(of(var)).filter(|&value| value != NOT_A_NUMBER);
        match self.0 {
            Formula::Zero => Some(0),
            Formula::Times(factor, a) => get(a)?.checked_mul(factor),
            Formula::Half(a) => Some(get(a)?.div_euclid(2)),
            Formula::PowerOfTwo(a) => 2_i64.checked_pow(get(a)?.try_into().ok()?),
            Formula::Pairs(a) => get(a)?.checked_mul(get(a)? - 1).map(|twice| twice / 2),
            Formula::Product(a, b) => get(a)?.checked_mul(get(b)?),
            Formula::Sum(a, b) => get(a)?.checked_add(get(b)?),
            Formula::Difference(a, b) => get(a)?.checked_sub(get(b)?),
        }?
        .checked_add(self.1)
    }
}

/// The tokens of all the examples, in one sequence. Blank lines are left out.
#[derive(Default)]
pub(super) struct Examples<'a> {
    pub words: Vec<&'a str>,
    pub values: Vec<i64>,
    /// The tokens of each line.
    pub lines: Vec<Range<usize>>,
    /// The lines of each example.
    pub cases: Vec<Range<usize>>,
}

impl<'a> Examples<'a> {
    pub fn new(texts: &[&'a str]) -> Self {
        let mut all = Self::default();
        for text in texts {
            let first_line = all.lines.len();
            for line in text.split(['\n', '\r']) {
                let start = all.words.len();
                // A list in brackets is one value, though it may have spaces.
                if line.starts_with('[') && line.contains(", ") && List::parse(&[line.trim_end()]).is_some() {
                    all.words.push(line.trim_end());
                } else {
                    all.words.extend(Tokens::new(line, false).map(|token| token.text));
                }
                if all.words.len() > start {
                    all.lines.push(start..all.words.len());
                }
            }
            all.cases.push(first_line..all.lines.len());
        }
        let is_plain = |word: &str| !matches!(word.as_bytes(), [b'+', ..] | [b'0', _, ..] | [b'-', b'0', ..]);
        let value = |word: &&str| word.parse().ok().filter(|_| is_plain(word)).unwrap_or(NOT_A_NUMBER);
        all.values = all.words.iter().map(value).collect();
        all
    }
}

/// One occurrence of a variable. A counter occurs at the first token of each round.
#[derive(Debug, Clone, Copy)]
pub(super) struct Cell {
    pub at: usize,
    pub value: i64,
}

/// For each cell, the latest cell of another variable.
pub(super) fn latest<'a>(cells: &'a [Cell], other: &'a [Cell]) -> impl Iterator<Item = (Cell, Cell)> + 'a {
    let mut passed = 0;
    cells.iter().filter_map(move |&cell| {
        passed += other[passed..].iter().take_while(|next| next.at <= cell.at).count();
        Some((cell, other[passed.checked_sub(1)?]))
    })
}

/// The cells of each run of the loop that has this counter.
pub(super) fn runs<'a>(mut cells: &'a [Cell], counter: &[Cell]) -> Vec<&'a [Cell]> {
    let ends = counter.iter().filter(|round| round.value == 1).map(|round| round.at).chain([usize::MAX]);
    let run = |end| cells.split_off(..cells.partition_point(|cell| cell.at < end)).filter(|run| !run.is_empty());
    ends.filter_map(run).collect()
}

/// A place in one example.
#[derive(Debug, Clone)]
pub(super) struct Cursor {
    /// The lines that are left.
    pub lines: Range<usize>,
    /// The latest value of each variable.
    pub values: Vec<i64>,
}

impl Cursor {
    pub fn new(lines: Range<usize>) -> Self {
        Self { lines, values: Vec::new() }
    }

    pub fn set(&mut self, var: Var, value: i64) {
        if self.values.len() <= var {
            self.values.resize(var + 1, NOT_A_NUMBER);
        }
        self.values[var] = value;
    }

    pub fn count(&self, term: Term) -> Option<usize> {
        term.value(|var| self.values.get(var).copied().unwrap_or(NOT_A_NUMBER))?.try_into().ok()
    }
}

/// Reads examples by a layout. Each method gives `None` where they do not fit it, or the fuel is spent.
pub(super) struct Reader<'a> {
    pub examples: &'a Examples<'a>,
    /// Every occurrence of each variable.
    pub columns: Vec<Vec<Cell>>,
    pub fuel: usize,
}

impl Reader<'_> {
    pub fn block(&mut self, nodes: &[Node], cursor: &mut Cursor) -> Option<()> {
        nodes.iter().try_for_each(|node| match node {
            Node::Line(items) => self.line(items, cursor),
            Node::OneOf(kinds) => {
                let first = self.examples.words[self.tokens(cursor).next()?];
                self.line(kinds.iter().find(|kind| matches!(&kind[0], Item::Literal(word) if word == first))?, cursor)
            }
            Node::Repeat(Loop { counter, count }, body) => {
                let (rounds, left) = match *count {
                    Count::Stated(term) => {
                        (cursor.count(term).filter(|&rounds| rounds <= cursor.lines.len() + 1)?, None)
                    }
                    Count::Until(left) => (Some(cursor.lines.len()).filter(|&lines| lines > left)?, Some(left)),
                };
                for round in 1..=rounds {
                    if Some(cursor.lines.len()) == left {
                        break;
                    }
                    self.record(*counter, self.tokens(cursor).start, round as i64, cursor)?;
                    self.block(body, cursor)?;
                }
                left.is_none_or(|left| cursor.lines.len() == left).then_some(())
            }
        })
    }

    /// The tokens of the cursor's next line; at the end of its example, none.
    pub fn tokens(&self, cursor: &Cursor) -> Range<usize> {
        let lines = &self.examples.lines;
        if !cursor.lines.is_empty() {
            return lines[cursor.lines.start].clone();
        }
        let end = cursor.lines.end.checked_sub(1).map_or(0, |last| lines[last].end);
        end..end
    }

    fn line(&mut self, items: &[Item], cursor: &mut Cursor) -> Option<()> {
        let mut tokens = self.tokens(cursor);
        let start = tokens.start;
        for item in items {
            match item {
                Item::Value(var) => self.take(*var, &mut tokens, cursor)?,
                Item::Literal(word) => (self.examples.words[tokens.next()?] == word).then_some(())?,
                Item::Array(Loop { counter, count }, vars) => {
                    let rounds = match *count {
                        Count::Stated(term) => cursor.count(term).filter(|&rounds| rounds <= tokens.len())?,
                        Count::Until(left) => (tokens.len().saturating_sub(left) / vars.len()).max(1),
                    };
                    for round in 1..=rounds {
                        self.record(*counter, tokens.start, round as i64, cursor)?;
                        vars.clone().try_for_each(|var| self.take(var, &mut tokens, cursor))?;
                    }
                }
            }
        }
        // An empty array stands for a blank line, which was left out.
        if tokens.start == start {
            return Some(());
        }
        cursor.lines.start += 1;
        tokens.is_empty().then_some(())
    }

    fn take(&mut self, var: Var, tokens: &mut Range<usize>, cursor: &mut Cursor) -> Option<()> {
        let at = tokens.next()?;
        self.record(var, at, self.examples.values[at], cursor)
    }

    fn record(&mut self, var: Var, at: usize, value: i64, cursor: &mut Cursor) -> Option<()> {
        self.fuel = self.fuel.checked_sub(1)?;
        if self.columns.len() <= var {
            self.columns.resize_with(var + 1, Vec::new);
        }
        self.columns[var].push(Cell { at, value });
        cursor.set(var, value);
        Some(())
    }
}

/// Every occurrence of each variable, or the first example that does not fit the layout.
pub(super) fn read_all(examples: &Examples<'_>, nodes: &[Node]) -> Result<Vec<Vec<Cell>>, usize> {
    let mut reader = Reader { examples, columns: Vec::new(), fuel: 20 * examples.words.len() + 1000 };
    let misfit = examples.cases.iter().position(|lines| {
        let mut cursor = Cursor::new(lines.clone());
        reader.block(nodes, &mut cursor).is_none() || !cursor.lines.is_empty()
    });
    misfit.map_or(Ok(reader.columns), Err)
}

/// Where a variable stands in a layout.
#[derive(Debug, Clone, Default)]
pub(super) struct Position {
    /// The loops around it, outermost first. A counter's own loop is the last.
    pub loops: Vec<Loop>,
    /// The earlier variables that its bounds may use.
    pub visible: Vec<Var>,
    /// The variables of its line, or of its array.
    pub line: Vec<Var>,
    pub is_in_array: bool,
    pub is_in_branch: bool,
}

/// The position of each variable.
pub(super) fn positions(nodes: &[Node]) -> Vec<Position> {
    fn enter(repeat: Loop, outer: &Position, all: &mut Vec<Position>) -> Position {
        let mut inner = outer.clone();
        inner.loops.push(repeat);
        all.push(Position { line: Vec::new(), ..inner.clone() });
        inner.visible.push(repeat.counter);
        inner
    }
    fn line(items: &[Item], here: &mut Position, all: &mut Vec<Position>) {
        here.line =
            items.iter().filter_map(|item| if let Item::Value(var) = item { Some(*var) } else { None }).collect();
        for item in items {
            match item {
                Item::Value(var) => {
                    all.push(here.clone());
                    here.visible.push(*var);
                }
                Item::Array(repeat, vars) => {
                    let mut inner = enter(*repeat, &Position { is_in_array: true, ..here.clone() }, all);
                    line(&vars.clone().map(Item::Value).collect::<Vec<_>>(), &mut inner, all);
                }
                Item::Literal(_) => {}
            }
        }
    }
    fn block(nodes: &[Node], mut here: Position, all: &mut Vec<Position>) {
        for node in nodes {
            match node {
                Node::Line(items) => line(items, &mut here, all),
                Node::Repeat(repeat, body) => block(body, enter(*repeat, &here, all), all),
                Node::OneOf(kinds) => {
                    kinds.iter().for_each(|kind| line(kind, &mut Position { is_in_branch: true, ..here.clone() }, all));
                }
            }
        }
    }
    let mut all = Vec::new();
    block(nodes, Position::default(), &mut all);
    all
}
