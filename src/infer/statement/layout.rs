//! The structure of an input, with no bounds yet, and the reader that sorts a sample's tokens into its variables.

use super::formula::{Expr, Name, Var};
use super::phrases::Noun;

#[derive(Debug, Clone)]
pub(super) struct Variable {
    pub name: Option<Name>,
    pub noun: Option<Noun>,
    /// The length of a string that the statement draws or counts letter by letter.
    pub length: Option<Expr>,
    /// Whether it is the whole rest of its line, spaces included.
    pub has_spaces: bool,
    pub sentence: usize,
    pub part: usize,
    pub step: usize,
    /// The repeats around it, outermost first.
    pub repeats: Vec<usize>,
    /// Which kind of query it belongs to.
    pub branch: Option<usize>,
}

#[derive(Debug, Clone, PartialEq)]
pub(super) struct Repeat {
    /// `None` if the input does not state it.
    pub count: Option<Expr>,
    pub first: i128,
    /// Whether it repeats values within a line.
    pub is_inline: bool,
    /// How many lines follow a repeat that has no count.
    pub closing_lines: usize,
}

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Field {
    Value(Var),
    Literal(String),
    Array(usize, Vec<Var>),
}

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Step {
    Line(Vec<Field>),
    OneOf(Vec<Vec<Field>>),
    Open(usize),
    Close,
}

#[derive(Debug, Clone, Default)]
pub(super) struct Layout {
    pub steps: Vec<Step>,
    pub variables: Vec<Variable>,
    pub repeats: Vec<Repeat>,
    /// The repeats that are not yet closed.
    pub open: Vec<usize>,
}

impl Layout {
    pub fn add_repeat(&mut self, repeat: Repeat) -> usize {
        self.repeats.push(repeat);
        self.repeats.len() - 1
    }

    pub fn open_repeat(&mut self, repeat: Repeat) {
        let id = self.add_repeat(repeat);
        self.steps.push(Step::Open(id));
        self.open.push(id);
    }

    pub fn close_repeat(&mut self) {
        self.steps.push(Step::Close);
        self.open.pop();
    }

    /// The variables that have one value here, at the end of the layout so far.
    pub fn visible(&self) -> impl DoubleEndedIterator<Item = Var> {
        (0..self.variables.len())
            .filter(|&var| self.variables[var].branch.is_none() && self.open.starts_with(&self.variables[var].repeats))
    }

    pub fn is_count(&self, var: Var) -> bool {
        let lengths = self.variables.iter().filter_map(|variable| variable.length.as_ref());
        self.repeats
            .iter()
            .filter_map(|repeat| repeat.count.as_ref())
            .chain(lengths)
            .any(|count| count.variables().contains(&var))
    }

    /// The position of the step that closes the repeat which opens at this one.
    pub fn end_of(&self, opening: usize) -> Option<usize> {
        let mut depth = 0;
        (opening..self.steps.len()).find(|&at| {
            depth += i32::from(matches!(self.steps[at], Step::Open(_))) - i32::from(self.steps[at] == Step::Close);
            depth == 0
        })
    }

    pub fn opening_of(&self, repeat: usize) -> Option<usize> {
        self.steps.iter().position(|step| *step == Step::Open(repeat))
    }

    /// Reads a sample. Of a repeat that is still open, it reads the first round and stops.
    pub fn read<'a>(&self, sample: &'a Lines<'a>) -> Option<Reading<'a>> {
        let mut reading = Reading {
            rest: sample,
            columns: vec![Vec::new(); self.variables.len()],
            counters: vec![0; self.repeats.len()],
            is_in_empty_repeat: false,
            fuel: 4 * sample.iter().map(|line| line.tokens.len()).sum::<usize>() + 100,
        };
        reading.steps(self, 0..self.steps.len()).map(|()| reading)
    }
}

#[derive(Debug, Clone)]
pub(super) struct Line<'a> {
    pub text: &'a str,
    pub tokens: Vec<&'a str>,
}

pub(super) type Lines<'a> = [Line<'a>];

/// The lines of a sample that are not blank.
pub(super) fn lines(sample: &str) -> Vec<Line<'_>> {
    let lines = sample.lines().map(|text| Line { text: text.trim(), tokens: text.split_whitespace().collect() });
    lines.filter(|line| !line.tokens.is_empty()).collect()
}

pub(super) struct Reading<'a> {
    pub rest: &'a Lines<'a>,
    /// Every token of each variable.
    pub columns: Vec<Vec<&'a str>>,
    counters: Vec<i128>,
    /// Whether it stopped in an open repeat that has no rounds, so that `rest` is not what the next step reads.
    pub is_in_empty_repeat: bool,
    fuel: usize,
}

impl<'a> Reading<'a> {
    fn count(&self, count: &Expr) -> Option<usize> {
        let leaf = |leaf: &Expr| match leaf {
            Expr::Var(var) => self.columns[*var].last()?.parse().ok(),
            Expr::Counter(repeat) => Some(self.counters[*repeat]),
            _ => None,
        };
        count.evaluate(&leaf)?.try_into().ok()
    }

    fn steps(&mut self, layout: &Layout, mut steps: std::ops::Range<usize>) -> Option<()> {
        while let Some(at) = steps.next() {
            self.fuel = self.fuel.checked_sub(1)?;
            match &layout.steps[at] {
                Step::Line(fields) => self.line(layout, fields)?,
                Step::OneOf(kinds) => {
                    let first = Field::Literal(self.rest.first()?.tokens[0].to_owned());
                    self.line(layout, kinds.iter().find(|kind| kind[0] == first)?)?;
                }
                Step::Open(id) => {
                    let repeat = &layout.repeats[*id];
                    let rounds = match &repeat.count {
                        Some(count) => self.count(count).filter(|&rounds| rounds <= self.rest.len() + 1)?,
                        None => self.rest.len().checked_sub(repeat.closing_lines)?,
                    };
                    self.counters[*id] = repeat.first;
                    let Some(end) = layout.end_of(at) else {
                        self.is_in_empty_repeat = rounds == 0;
                        return if rounds == 0 { Some(()) } else { self.steps(layout, steps) };
                    };
                    for _ in 0..rounds {
                        if repeat.count.is_none() && self.rest.len() <= repeat.closing_lines {
                            break;
                        }
                        self.steps(layout, at + 1..end)?;
                        self.counters[*id] += 1;
                    }
                    steps.start = end + 1;
                }
                Step::Close => {}
            }
        }
        Some(())
    }

    fn line(&mut self, layout: &Layout, fields: &[Field]) -> Option<()> {
        let line = self.rest.first();
        let all = line.map_or(&[][..], |line| &line.tokens);
        let mut tokens = all;
        for field in fields {
            match field {
                Field::Value(var) if layout.variables[*var].has_spaces => {
                    self.columns[*var].push(line?.text);
                    tokens = &[];
                }
                Field::Value(var) => self.take(layout, *var, &mut tokens)?,
                Field::Literal(word) => (tokens.split_off_first()? == word).then_some(())?,
                Field::Array(id, vars) => {
                    let rounds = match &layout.repeats[*id].count {
                        Some(count) => self.count(count).filter(|&rounds| rounds <= tokens.len())?,
                        None => (tokens.len() / vars.len()).max(1),
                    };
                    for _ in 0..rounds {
                        vars.iter().try_for_each(|var| self.take(layout, *var, &mut tokens))?;
                    }
                }
            }
        }
        // An empty array stands for a blank line, which was left out.
        if tokens.len() < all.len() {
            self.rest = &self.rest[1..];
            return tokens.is_empty().then_some(());
        }
        Some(())
    }

    fn take(&mut self, layout: &Layout, var: Var, tokens: &mut &[&'a str]) -> Option<()> {
        let token = *tokens.split_off_first()?;
        if let Some(length) = &layout.variables[var].length {
            (self.count(length)? == token.chars().count()).then_some(())?;
        }
        self.columns[var].push(token);
        Some(())
    }
}
