//! Follows a format with values from a source, checking them and writing the case.
//!
//! With random values this is the generator, with a text the validator, with an odometer the
//! enumerator, and with a tape the shrinker's replay.

mod crowd;
mod edges;
mod graph;
mod realise;
mod repair;
mod tally;

pub(super) use graph::Components;
pub(super) use realise::{Repaired, realise};
pub(super) use tally::Tallies;

use super::condition::History;
use super::read::read;
use super::spec::{Field, FieldId, FieldSet, Kind, Node, Repeat, RepeatId, Shape, Spec};
use crate::text::byte_size;

/// Up to this length, a case made for a format that leaves things unsaid is read back.
const MAX_CONFIRMED: usize = 64 << 10;

/// The fewest rows left for which a source is asked for a run.
const MIN_RUN: usize = 64;

/// Why a walk cannot go on.
#[derive(Debug)]
pub(super) struct DeadEnd {
    /// A byte offset in the format.
    pub at: usize,
    /// The fields where other values might have helped.
    pub blame: FieldSet,
    pub why: String,
}

pub(super) type Step<T = ()> = Result<T, Box<DeadEnd>>;

pub(super) trait Source {
    /// Whether its graphs and dealt values are right by construction, and need no checking.
    const TRUSTED: bool = false;

    /// A value from `low` to `high`, which is not an empty range.
    fn value(&mut self, state: &State<'_>, field: FieldId, low: i64, high: i64) -> Step<i64>;

    fn literal(&mut self, _word: &str) -> Step {
        Ok(())
    }

    /// A repeat with `count` rows begins.
    fn open(&mut self, _state: &State<'_>, _repeat: RepeatId, _count: usize) {}

    /// May write all the rows of a repeat at once, where each is just this field and no rule governs it.
    fn fill(&mut self, _state: &State<'_>, _field: FieldId, _count: usize, _text: &mut String) -> bool {
        false
    }

    /// May give the next rows of a repeat at once, where each is just this field and only conditions govern it.
    fn run(&mut self, _state: &State<'_>, _field: FieldId) -> Vec<i64> {
        Vec::new()
    }

    /// Its next row begins.
    fn row(&mut self) {}

    fn close(&mut self) {}

    /// Whether to try the current row again.
    fn retry(&mut self, _state: &State<'_>, _stuck: &DeadEnd) -> bool {
        false
    }
}

/// A repeat in progress.
#[derive(Debug, Clone, Copy)]
pub(super) struct Frame {
    pub repeat: RepeatId,
    pub index: usize,
    pub count: usize,
    /// How often this row has failed.
    pub failures: usize,
}

/// All that a walk has seen so far.
pub(super) struct State<'s> {
    pub spec: &'s Spec,
    /// The latest value of each field.
    pub values: Vec<i64>,
    pub frames: Vec<Frame>,
    pub tallies: Tallies,
    pub history: History,
    pub text: String,
    /// Where the text of the latest regular expression began.
    pattern_start: usize,
    /// The rows begun, failed ones too.
    pub rows: usize,
}

impl<'s> State<'s> {
    pub fn new(spec: &'s Spec) -> Self {
        let (values, tallies) = (spec.ranges.iter().map(|range| range.low as i64).collect(), Tallies::new(spec));
        Self {
            spec,
            values,
            frames: Vec::new(),
            tallies,
            history: History::new(spec),
            text: String::new(),
            pattern_start: 0,
            rows: 0,
        }
    }

    /// Walks the whole format, leaving the case in `text`.
    pub fn walk(&mut self, source: &mut impl Source) -> Step {
        self.text.clear();
        self.frames.clear();
        self.rows = 0;
        if !self.spec.conditions.is_empty() || !self.spec.series.is_empty() {
            self.history = History::new(self.spec);
        }
        self.nodes(&self.spec.body, source)
    }

    /// Fails if the case just walked does not read back as itself, which only an ambiguous format allows.
    pub fn confirm(&self) -> Step {
        if !self.spec.has_choices || self.text.len() > MAX_CONFIRMED {
            return Ok(());
        }
        let why = match read(self.spec, &self.text) {
            Ok(text) if text == self.text => return Ok(()),
            Ok(_) => "a case reads back in another layout".to_owned(),
            Err(error) => format!("a case reads back as invalid ({error})"),
        };
        Err(Box::new(DeadEnd { at: 0, blame: FieldSet::default(), why: format!("the format is ambiguous, as {why}") }))
    }

    /// The range of the field's next value, which is not empty.
    #[inline]
    pub fn bounds(&self, id: FieldId) -> Step<(i64, i64)> {
        let field = &self.spec.fields[id];
        let why = match (field.low.value(&self.values), field.high.value(&self.values), &field.computed) {
            (low, high, None) if low <= high => return Ok((low, high)),
            (low, high, None) => format!("{} can have no value, as its range is {low}..{high} here", self.describe(id)),
            (.., Some(term)) => match self.compute(term) {
                Some(value) => return Ok((value as i64, value as i64)),
                None => format!("{} has an index out of range, a division by zero or too many steps", field.name),
            },
        };
        Err(Box::new(DeadEnd { at: field.at, blame: field.causes, why }))
    }

    /// The field as a message names it, such as `a[3]`.
    pub fn describe(&self, field: FieldId) -> String {
        let field = &self.spec.fields[field];
        let outside = field.path.len() - usize::from(matches!(field.kind, Kind::Letter(_)));
        self.frames.iter().take(outside).fold(field.name.clone(), |name, frame| format!("{name}[{}]", frame.index + 1))
    }

    /// A dead end at this field.
    pub fn stuck(&self, field: FieldId, why: String) -> Box<DeadEnd> {
        Box::new(DeadEnd { at: self.spec.fields[field].at, blame: self.spec.with_causes(FieldSet::of(field)), why })
    }

    fn nodes<S: Source>(&mut self, nodes: &'s [Node], source: &mut S) -> Step {
        for node in nodes {
            match node {
                Node::Field(field) => self.field(*field, source)?,
                Node::Literal(word) => {
                    source.literal(word)?;
                    self.text.push_str(word);
                    self.text.push(' ');
                }
                Node::EndLine => {
                    if self.text.ends_with(' ') {
                        self.text.pop();
                    }
                    self.text.push('\n');
                }
                Node::Repeat(repeat) => self.repeat(*repeat, source)?,
                Node::Branch(field, branches) => {
                    self.field(*field, source)?;
                    self.nodes(&branches[self.values[*field] as usize], source)?;
                }
                Node::Begin(rule) => self.tallies.begin(*rule),
                Node::End(rule) => self.end_rule(*rule)?,
                Node::Check(condition) if !self.holds(*condition) => return Err(self.breach(*condition)),
                Node::Piece(text) => self.text.push_str(text),
                Node::BeginPattern => self.pattern_start = self.text.len(),
                Node::EndToken => self.text.push(' '),
                Node::Check(_) | Node::BeginToken(_) => {}
            }
        }
        Ok(())
    }

    #[inline]
    fn field<S: Source>(&mut self, id: FieldId, source: &mut S) -> Step {
        let field = &self.spec.fields[id];
        let is_pattern = matches!(field.kind, Kind::Pattern);
        let length = || self.text[self.pattern_start..].chars().count() as i64;
        let (low, high) = if is_pattern { (length(), length()) } else { self.bounds(id)? };
        let value = source.value(self, id, low, high)?;
        self.put(id, value);
        field.rules.iter().try_for_each(|&rule| self.apply_rule(rule, id, S::TRUSTED))?;
        if is_pattern { self.end_string(id, self.pattern_start) } else { Ok(()) }
    }

    fn repeat<S: Source>(&mut self, id: RepeatId, source: &mut S) -> Step {
        let repeat = &self.spec.repeats[id];
        let count = repeat.count.value(&self.values).max(0) as usize;
        let mut edges = match &repeat.shape {
            Shape::Edges(graph) => {
                let check = graph::Check::new(self, repeat, graph, count)?;
                (!S::TRUSTED).then(|| check.prepared())
            }
            _ => None,
        };
        let (depth, start) = (self.frames.len(), self.text.len());
        source.open(self, id, count);
        self.frames.push(Frame { repeat: id, index: 0, count, failures: 0 });
        let mut index = if S::TRUSTED && self.fill(repeat, count, source) { count } else { 0 };
        // A run that ends early is not asked for again at once.
        let mut next_run = if S::TRUSTED { MIN_RUN / 8 } else { count };
        while index < count {
            self.frames[depth] = Frame { repeat: id, index, count, failures: 0 };
            if index == next_run && count - index >= MIN_RUN {
                let length = self.run(repeat, source);
                index += length;
                next_run = index + if length < MIN_RUN / 8 { MIN_RUN } else { 1 };
                continue;
            }
            if let Shape::Counted(counter) = repeat.shape {
                self.values[counter] = self.spec.fields[counter].low.value(&self.values) + index as i64;
            }
            source.row();
            self.history.begin_row(repeat);
            if index > 0 && !repeat.separator.is_empty() {
                self.text.push_str(&repeat.separator);
            }
            self.row(repeat, depth, source)?;
            if let Some(check) = &mut edges {
                check.add(self)?;
            }
            index += 1;
        }
        self.frames.pop();
        source.close();
        if let Shape::Letters(length) = &repeat.shape {
            self.end_string(*length, start)?;
            self.text.push_str(if count > 0 && !self.spec.fields[*length].spelling.is_joined { " " } else { "" });
        }
        edges.map_or(Ok(()), |check| check.finish(self))
    }

    /// The field of a repeat whose rows are just that, with no rule, if this many fit in the case.
    fn array_field(&self, repeat: &Repeat, count: usize) -> Option<(FieldId, usize)> {
        let (&[Node::Field(field)], Shape::Plain | Shape::Letters(_)) = (&repeat.body[..], &repeat.shape) else {
            return None;
        };
        let Field { rules, computed, .. } = &self.spec.fields[field];
        let is_plain = rules.is_empty() && computed.is_none() && repeat.separator.is_empty() && repeat.logs.is_empty();
        let bytes = count * repeat.cost.value(&self.values) as usize;
        (is_plain && count > 0 && self.text.len() + bytes <= self.spec.byte_limit).then_some((field, bytes))
    }

    /// The fast way through part of an array with conditions. Gives the number of rows.
    fn run(&mut self, repeat: &Repeat, source: &mut impl Source) -> usize {
        let left = self.frames.last().map_or(0, |frame| frame.count - frame.index);
        let Some((field, _)) = self.array_field(repeat, left) else { return 0 };
        let values = source.run(self, field);
        for &value in &values {
            self.put(field, value);
        }
        self.rows += values.len();
        values.len()
    }

    #[inline(always)]
    fn put(&mut self, field: FieldId, value: i64) {
        self.values[field] = value;
        self.spec.fields[field].write(value, &self.values, &mut self.text);
        self.history.note_value(self.spec, field, value);
    }

    /// The fast way through a plain array or string, which is most of a large case.
    fn fill(&mut self, repeat: &Repeat, count: usize, source: &mut impl Source) -> bool {
        let Some((field, bytes)) = self.array_field(repeat, count) else { return false };
        if !self.spec.fields[field].conditions.is_empty() || !self.spec.fields[field].series.is_empty() {
            return false;
        }
        let mut text = std::mem::take(&mut self.text);
        text.reserve(bytes + 2);
        let filled = source.fill(self, field, count, &mut text);
        self.text = text;
        self.rows += if filled { count } else { 0 };
        filled
    }

    #[inline]
    fn row<S: Source>(&mut self, repeat: &'s Repeat, depth: usize, source: &mut S) -> Step {
        let start = self.text.len();
        // Only the generator tries a row again.
        let saved = S::TRUSTED.then(|| (self.tallies.save(), self.history.save()));
        loop {
            self.rows += 1;
            if self.text.len() > self.spec.byte_limit || self.rows > 2 * self.spec.byte_limit {
                let why = format!("the case is past the limit of {}", byte_size(self.spec.byte_limit as u64));
                return Err(Box::new(DeadEnd { at: repeat.at, blame: FieldSet::default(), why }));
            }
            let outcome = match repeat.body[..] {
                [Node::Field(field)] => self.field(field, source),
                _ => self.nodes(&repeat.body, source),
            };
            let Err(stuck) = outcome else {
                if let Some((tallies, history)) = saved {
                    self.tallies.forget(tallies);
                    self.history.forget(history);
                }
                return Ok(());
            };
            self.frames.truncate(depth + 1);
            let Some((tallies, history)) = saved.filter(|_| source.retry(self, &stuck)) else { return Err(stuck) };
            self.frames[depth].failures += 1;
            self.text.truncate(start);
            self.tallies.restore(tallies);
            self.history.restore(history);
        }
    }
}
