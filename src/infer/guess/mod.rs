//! Guesses a format from examples of its cases.
//!
//! The search finds the cheapest layout that fits every example. Its variables then get kinds, bounds and
//! the properties that always hold. Examples say little about bounds, so a guess has three reaches: the
//! narrowest is the likeliest to give only valid cases, and the widest to cover the real ones.

mod bounds;
mod claims;
mod graphs;
mod hints;
pub(crate) mod invariants;
mod layout;
mod list;
mod names;
mod patterns;
mod property;
mod propose;
mod refine;
mod search;
mod source;
mod stated;
mod stretch;
#[cfg(test)]
mod tests;
mod values;
mod write;

use hints::Hints;
use layout::{Count, Examples, Formula, Item, Node, Term, Var};
use property::{CERTAIN, Claim, Evidence, Property};
pub(crate) use source::Source;
pub(crate) use stated::Statement;
use stated::Statements;
pub(crate) use stretch::Stretch;
use values::{Kind, Variable, span};

use crate::format::{Draw, Format, MAX_CASE_BYTES, Origin};
use crate::text::Tokens;

/// The most bytes of examples that are studied.
pub(crate) const MAX_EXAMPLE_BYTES: usize = 8 << 20;
/// The layout is first sought in this many of the examples, if they have no more than this many tokens.
const FIRST_EXAMPLES: usize = 12;
const FIRST_TOKENS: usize = 5000;
/// The largest case that a format is fitted around.
const MAX_NARROWED_BYTES: usize = 100_000;
/// The most that the exponent of a count may be guessed to be.
const MAX_POWER: i64 = 16;
/// More values than this are a list or a grid, even if their number never varies.
const MAX_SEPARATE_VALUES: usize = 12;
/// An alphabet of more letters than this is a class, and no list of symbols.
const MAX_SYMBOLS: usize = 8;

/// How far a guess goes beyond its examples.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Reach {
    /// The examples' own ranges, and nearly every property that they share.
    Seen,
    /// Ranges rounded to usual bounds, and the properties that are likelier than not.
    Likely,
    /// Ranges from 1 to a power of ten, and only the properties that can hardly be chance.
    Wide,
}

impl Reach {
    pub const ALL: [Self; 3] = [Self::Seen, Self::Likely, Self::Wide];

    /// The evidence that a property needs.
    fn bits(self) -> f64 {
        [0.85, 4.0, 7.5][self as usize]
    }
}

/// A format that accepts the examples which it was guessed from.
#[derive(Debug, Clone)]
pub(crate) struct Guess {
    nodes: Vec<Node>,
    variables: Vec<Variable>,
    claims: Vec<Claim>,
}

/// Guesses at [`Reach::Likely`]. `None` means that no layout fits, or that there is nothing to study.
///
/// Blank examples are passed over, and so are the largest if all together pass [`MAX_EXAMPLE_BYTES`].
pub(crate) fn guess(examples: &[&str]) -> Option<Guess> {
    guess_with(examples, &[])
}

/// Guesses from examples about whose tokens a validator has made statements.
pub(crate) fn guess_with(examples: &[&str], statements: &[Statement<'_>]) -> Option<Guess> {
    guess_from(examples, &Statements::new(statements), &Source::default())
}

/// Guesses from examples and from the source of a program that reads them.
pub(crate) fn guess_for(examples: &[&str], source: &Source) -> Option<Guess> {
    guess_from(examples, &Statements::new(&[]), source).or_else(|| guess(examples))
}

fn guess_from(examples: &[&str], statements: &Statements<'_>, source: &Source) -> Option<Guess> {
    let texts = studied(examples);
    guess_in(fit(&Examples::new(&texts))?, &texts, statements, source)
}

fn guess_in(mut nodes: Vec<Node>, texts: &[&str], statements: &Statements<'_>, source: &Source) -> Option<Guess> {
    let examples = Examples::new(texts);
    let hints = Hints::new(source, &nodes);
    hints.correct_counts(&examples, &mut nodes);
    let mut columns = layout::read_all(&examples, &nodes).ok()?;
    let positions = layout::positions(&nodes);
    columns.resize(positions.len(), Vec::new());
    let mut variables =
        values::describe(&examples, statements, &|var| hints.is_read_as_text(var), positions, &mut columns);
    let mut claims =
        Evidence { examples: &examples, variables: &variables, columns: &columns, claims: Vec::new() }.find();
    hints.apply(&columns, &mut variables, &mut claims);
    statements.apply(&examples, &columns, &mut variables, &mut claims);
    let mut guess = Guess { nodes, variables, claims };
    guess.settle_counts();
    // A repeat of several lines after a lone count is of tests, and one test is always allowed.
    if matches!(&guess.nodes[..], [Node::Line(items), Node::Repeat(_, body)] if items.len() == 1 && body.len() > 1) {
        guess.allow_one_test();
    }
    names::assign(&guess.nodes, &mut guess.variables, &guess.claims);
    guess.without_conflicts(texts).map(|guess| guess.at(Reach::Likely))
}

/// The examples that a guess is made from, smallest first.
fn studied<'a>(examples: &[&'a str]) -> Vec<&'a str> {
    let mut texts: Vec<&str> =
        examples.iter().copied().filter(|text| Tokens::new(text, false).next().is_some()).collect();
    texts.sort_unstable_by_key(|text| (text.len(), *text));
    texts.dedup();
    let mut bytes = 0;
    texts.retain(|text| {
        bytes += text.len();
        bytes <= MAX_EXAMPLE_BYTES
    });
    texts
}

/// Seeks a layout in a few examples, and again with one more for as long as another does not fit it.
fn fit(examples: &Examples<'_>) -> Option<Vec<Node>> {
    let is_small = |case: &usize| *case == 0 || examples.lines[examples.cases[*case].end - 1].end <= FIRST_TOKENS;
    let small: Vec<usize> = (0..examples.cases.len()).filter(is_small).collect();
    let mut chosen: Vec<usize> =
        small.iter().rev().copied().step_by(small.len().div_ceil(FIRST_EXAMPLES).max(1)).collect();
    for _ in 0..if chosen.is_empty() { 0 } else { 6 } {
        let nodes = search::layout(examples, &chosen)?;
        match layout::read_all(examples, &nodes) {
            Ok(_) => return Some(nodes),
            Err(misfit) => chosen.insert(0, misfit),
        }
    }
    None
}

impl Guess {
    /// The same guess at another reach.
    pub fn at(&self, reach: Reach) -> Self {
        let mut guess = self.clone();
        guess.variables.iter_mut().for_each(|variable| variable.set_reach(reach));
        guess.claims.iter_mut().for_each(|claim| claim.is_kept = claim.bits >= reach.bits());
        guess
    }

    /// Where every example is the same few lines, which this takes for a list: the guess with a variable for each value.
    pub fn without_loops(&self, examples: &[&str]) -> Option<Self> {
        let texts = studied(examples);
        let widths = |text: &&str| Vec::from_iter(Examples::new(&[text]).lines.iter().map(ExactSizeIterator::len));
        let first = widths(texts.first()?);
        let has_loop = self.variables.iter().any(|variable| variable.kind == Kind::Counter);
        let has_count = self.variables.iter().any(|variable| variable.is_count);
        let is_short = first.iter().sum::<usize>() <= MAX_SEPARATE_VALUES;
        (has_loop && !has_count && is_short && texts.iter().all(|text| widths(text) == first)).then_some(())?;
        let mut values = (0..).map(Item::Value);
        let nodes = first.into_iter().map(|width| Node::Line(values.by_ref().take(width).collect()));
        guess_in(nodes.collect(), &texts, &Statements::new(&[]), &Source::default())
    }

    /// Lets the first value be 1 at every reach, for where it counts tests.
    pub fn allow_one_test(&mut self) {
        if let Some(tests) = self.variables.first_mut().filter(|first| first.is_count) {
            tests.range[0] = tests.range[0].min(1);
            tests.ranges.iter_mut().for_each(|range| range[0] = range[0].min(1));
            // Samples have a few small tests, whose values stay below their number by chance.
            let is_chance = |claim: &Claim| match claim.property {
                Property::AtMost(_, term) | Property::Index(_, term) | Property::Equal(_, term) => {
                    claim.bits < Reach::Wide.bits() && term.variables().any(|var| var == 0)
                }
                _ => false,
            };
            self.claims.retain(|claim| !is_chance(claim));
        }
    }

    /// Adds the letters that a program names to the widest alphabet of each string which has some of them.
    pub fn add_letters(&mut self, named: &[char]) {
        for variable in &mut self.variables {
            let Kind::Text(_, [seen, _, wide]) = &mut variable.kind else { continue };
            if wide.len() <= MAX_SYMBOLS
                && named.len() <= MAX_SYMBOLS
                && named.iter().any(|letter| seen.contains(letter))
            {
                wide.extend(named);
            }
        }
    }

    /// The guess at [`Reach::Seen`] with its likely lower bounds, since a generator seldom goes as low as it may.
    pub fn for_shrinking(&self) -> Self {
        self.lowered(|variable| Some(variable.ranges[Reach::Likely as usize][0].max(0)))
    }

    /// The guess at [`Reach::Seen`], with the lower bounds that `least` gives where those are lower.
    fn lowered(&self, least: fn(&Variable) -> Option<i64>) -> Self {
        let mut guess = self.at(Reach::Seen);
        for variable in &mut guess.variables {
            variable.range[0] = variable.range[0].min(least(variable).unwrap_or(i64::MAX));
        }
        guess
    }

    /// A format that reads this case, and otherwise keeps near the examples. A case that is shrunk within it does
    /// not slip from a real failure to one that only an invalid input gives.
    pub fn around(&self, case: &str) -> Option<Format> {
        let reads = |guess: &Self| guess.format().ok().filter(|format| format.parse(case).is_ok());
        // Samples are seldom as short as a case may be, and a short counterexample is worth a little doubt.
        let shorter = self.lowered(|variable| variable.is_count.then_some(variable.ranges[Reach::Likely as usize][0]));
        let mut reaches = [shorter, self.at(Reach::Likely), self.at(Reach::Wide)].into_iter();
        let (mut format, mut guess) = reaches.find_map(|guess| Some((reads(&guess)?, guess)))?;
        let (variables, claims) = (guess.variables.len(), guess.claims.len());
        for step in 0..if case.len() < MAX_NARROWED_BYTES { variables + claims } else { 0 } {
            let mut narrower = guess.clone();
            let has_changed =
                match (narrower.variables.get_mut(step), narrower.claims.get_mut(step.saturating_sub(variables))) {
                    (Some(Variable { range, ranges, .. }), _) => {
                        let low = range[0].max(ranges[Reach::Likely as usize][0]);
                        std::mem::replace(&mut range[0], low) != low
                    }
                    (_, Some(claim)) if claim.bits >= Reach::Seen.bits() => {
                        !std::mem::replace(&mut claim.is_kept, true)
                    }
                    _ => false,
                };
            if let Some(narrower_format) = has_changed.then(|| reads(&narrower)).flatten() {
                (guess, format) = (narrower, narrower_format);
            }
        }
        Some(format)
    }

    /// The guess in the input language.
    pub fn text(&self) -> String {
        write::lines(self).into_iter().map(|line| line.text + "\n").collect()
    }

    pub fn format(&self) -> crate::Result<Format> {
        self.compile(MAX_CASE_BYTES)
    }

    fn compile(&self, byte_limit: usize) -> crate::Result<Format> {
        let text = self.text();
        Format::compile(&text, Origin::of("the guessed format", &text), &[], byte_limit)
    }

    /// The `input` key of a puzzle file.
    pub fn puzzle_input(&self) -> String {
        format!("input = {}\n", toml::Value::from(self.text_to_edit()))
    }

    /// The format, with a comment on each line whose bounds are to be edited.
    pub fn text_to_edit(&self) -> String {
        let lines = write::lines(self);
        let width = lines.iter().map(|line| line.text.chars().count()).max().unwrap_or(0).min(48);
        let seen = |&var: &Var| {
            let Variable { name, kind, ranges, is_confirmed, .. } = &self.variables[var];
            let [low, high] = ranges[0].map(|bound| write::number(bound, kind));
            let what = match kind {
                _ if *is_confirmed
                    || self.kept().any(|property| matches!(property, Property::Equal(of, _) if *of == var)) =>
                {
                    return None;
                }
                Kind::Word(_) | Kind::Joined(_) => return Some(format!("only these {name}")),
                Kind::Counter => "a count of".to_owned(),
                Kind::Text(..) | Kind::List(_) => format!("len({name})"),
                _ => name.clone(),
            };
            Some(if low == high { format!("{what} {low}") } else { format!("{what} {low}..{high}") })
        };
        let marked = |line: &write::Line| match line.variables.iter().filter_map(seen).collect::<Vec<_>>().join(", ") {
            seen if seen.is_empty() => format!("{}\n", line.text),
            seen => format!("{:width$}  # EDIT: the examples have {seen}\n", line.text),
        };
        lines.iter().map(marked).collect()
    }

    fn kept(&self) -> impl Iterator<Item = &Property> {
        self.claims.iter().filter(|claim| claim.is_kept).map(|claim| &claim.property)
    }

    fn is_vertex(&self, var: Var) -> bool {
        self.kept().any(
            |property| matches!(property, Property::Graph(counter, ..) if (counter + 1..=counter + 2).contains(&var)),
        )
    }

    /// A variable's fixed lower (0) or upper (1) bound. An index goes as far as what it points into.
    fn bound(&self, var: Var, end: usize) -> i64 {
        let variable = &self.variables[var];
        let follows = |property: &Property| match *property {
            Property::Equal(of, term) if of == var => Some(self.interval(term)[end]),
            Property::Index(of, term) if of == var && end == 1 && !variable.is_stated[1] => {
                Some(self.interval(term)[1])
            }
            _ => None,
        };
        match variable.position.loops.last().map(|repeat| repeat.count) {
            Some(Count::Stated(term)) if variable.kind == Kind::Counter => [1, self.interval(term)[1]][end],
            _ => self.kept().filter_map(follows).min().unwrap_or(variable.range[end]),
        }
    }

    /// The least and the most that a term can be.
    fn interval(&self, term: Term) -> [i64; 2] {
        let bounds: Vec<_> = term.variables().map(|var| (var, [0, 1].map(|end| self.bound(var, end)))).collect();
        let corner = |corner: usize| {
            let value = |var| {
                bounds.iter().enumerate().find(|(_, of)| of.0 == var).map_or(0, |(index, of)| of.1[corner >> index & 1])
            };
            term.value(value).unwrap_or(i64::MAX)
        };
        span((0..4).map(corner))
    }

    /// Whether a kept property makes `term` a lower (0) or upper (1) bound of the variable.
    fn is_bounded_by(&self, var: Var, end: usize, term: Term) -> bool {
        self.kept().any(|property| match (property, end) {
            (Property::AtLeast(of, other), 0) => *of == var && other.0 == term.0 && other.1 >= term.1,
            (Property::AtMost(of, other) | Property::Index(of, other), 1) => {
                *of == var && other.0 == term.0 && other.1 <= term.1
            }
            _ => false,
        })
    }

    /// Marks the variables that give lengths, and bounds those that counts use.
    fn settle_counts(&mut self) {
        let lengths = self.claims.iter().filter_map(|claim| match claim.property {
            Property::Equal(var, term) if self.variables[var].is_text() => Some(term),
            _ => None,
        });
        let loops = self.variables.iter().flat_map(|variable| &variable.position.loops);
        let counts = loops.filter_map(|repeat| repeat.count.term());
        for term in lengths.chain(counts).collect::<Vec<_>>() {
            term.variables().for_each(|var| self.variables[var].is_count = true);
            // Few problems have an empty list where their examples have none.
            if let Term(Formula::Times(1, var), plus @ ..0) = term {
                let ranges = &mut self.variables[var].ranges;
                let least = ranges[0][0].min(1 - plus);
                ranges.iter_mut().for_each(|range| range[0] = range[0].max(least));
            }
            if let Formula::PowerOfTwo(var) = term.0
                && !self.variables[var].is_stated[1]
            {
                let ranges = &mut self.variables[var].ranges;
                let most = ranges[0][1].max(MAX_POWER);
                ranges.iter_mut().for_each(|range| range[1] = range[1].min(most));
            }
        }
    }

    /// The guess less the properties that the language cannot state together, or that leave no case.
    fn without_conflicts(mut self, texts: &[&str]) -> Option<Self> {
        let works = |guess: &Self, texts: &[&str]| {
            Reach::ALL.into_iter().all(|reach| {
                guess.at(reach).format().is_ok_and(|format| {
                    texts.iter().all(|text| format.parse(text).is_ok())
                        && format.generate(&Draw::new("small", 0, 1)).is_ok()
                })
            })
        };
        if works(&self, texts) {
            return Some(self);
        }
        let small = texts.iter().take(FIRST_EXAMPLES).filter(|text| text.len() < FIRST_TOKENS).count();
        let few = &texts[..small.max(1)];
        let mut claims = std::mem::take(&mut self.claims);
        claims.sort_by(|a, b| b.bits.total_cmp(&a.bits));
        if !works(&self, few) {
            return None;
        }
        for claim in claims.into_iter().take(100) {
            self.claims.push(claim);
            if !works(&self, few) {
                self.claims.pop();
            }
        }
        if !works(&self, texts) {
            self.claims.retain(|claim| claim.bits >= CERTAIN / 2.0);
        }
        works(&self, texts).then_some(self)
    }
}
