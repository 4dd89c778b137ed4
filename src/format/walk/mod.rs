//! Follows a format with values from a source, checking them and writing the case.
//!
//! With random values this is the generator, with a text the validator, with an odometer the
//! enumerator, and with a tape the replay of a mutated or shrunk case.

mod condition;
mod graph;
mod nearest;
mod rules;

use condition::History;
pub(super) use condition::{FastCheck, Lookahead, MAX_WIDTH, SlidingWindow};
use graph::{GraphCheck, check_edge_count};
use rules::RuleStates;

use super::spec::{Field, FieldId, FieldSet, Graph, Kind, Node, Repeat, RepeatId, Shape, Spec};
use crate::text::byte_size;

/// The fewest rows left for which the generator is asked for a batch. With fewer, setting one up does not pay.
const MIN_BATCH: usize = 64;

/// Why a walk cannot go on.
#[derive(Debug)]
pub(super) struct DeadEnd {
    /// A byte offset in the format.
    pub at: usize,
    /// The fields where other values might have helped.
    pub blame: FieldSet,
    pub reason: String,
}

impl DeadEnd {
    pub fn new(at: usize, blame: FieldSet, reason: String) -> Box<Self> {
        Box::new(Self { at, blame, reason })
    }
}

/// The result of a part of a walk.
pub(super) type Step<T = ()> = Result<T, Box<DeadEnd>>;

/// Where a walk gets its values.
pub(super) trait Source {
    /// A value from `low` to `high`, which is not an empty range.
    fn value(&mut self, state: &State<'_>, field: FieldId, low: i64, high: i64) -> Step<i64>;

    /// A fixed token comes next.
    fn literal(&mut self, _word: &str) -> Step {
        Ok(())
    }

    /// A repeat with `count` rows begins.
    fn open(&mut self, _state: &State<'_>, _repeat: RepeatId, _count: usize) {}

    /// Its next row begins.
    fn row(&mut self) {}

    /// The repeat ends.
    fn close(&mut self) {}

    fn as_generator(&mut self) -> Option<&mut dyn Generator> {
        None
    }
}

/// A source that makes up its values. Its graphs and sampled distinct values are valid by construction, and unchecked.
pub(super) trait Generator {
    /// Writes a whole array that has no constraints. False if it must be drawn one value at a time.
    fn fill(&mut self, state: &State<'_>, field: FieldId, count: usize, text: &mut String) -> bool;

    /// The next values, perhaps none, of an array that has conditions and no rules.
    fn batch(&mut self, state: &State<'_>, field: FieldId) -> Vec<i64>;

    /// Whether to try the current row again.
    fn retry(&mut self, state: &State<'_>, dead_end: &DeadEnd) -> bool;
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
    pub rule_states: RuleStates,
    pub history: History,
    pub text: String,
    /// Where the text of the latest regular expression began.
    pattern_start: usize,
    /// The rows begun, failed ones too.
    pub rows: usize,
}

impl<'s> State<'s> {
    pub fn new(spec: &'s Spec) -> Self {
        let values = spec.ranges.iter().map(|range| range.low as i64).collect();
        let (rule_states, history) = (RuleStates::new(spec), History::new(spec));
        Self { spec, values, frames: Vec::new(), rule_states, history, text: String::new(), pattern_start: 0, rows: 0 }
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

    /// The range of the field's next value, which is not empty.
    #[inline]
    pub fn bounds(&self, id: FieldId) -> Step<(i64, i64)> {
        let field = &self.spec.fields[id];
        let reason = match (field.low.value(&self.values), field.high.value(&self.values), &field.computed) {
            (low, high, None) if low <= high => return Ok((low, high)),
            (low, high, None) => format!("{} can have no value, as its range is {low}..{high} here", self.describe(id)),
            (.., Some(term)) => match self.compute(term) {
                Some(value) => return Ok((value as i64, value as i64)),
                None => format!("{} has an index out of range, a division by zero or too many steps", field.name),
            },
        };
        Err(DeadEnd::new(field.at, field.dependencies, reason))
    }

    pub fn vertices(&self, graph: &Graph) -> usize {
        graph.vertices.value(&self.values).max(0) as usize
    }

    /// The field as a message names it, such as `a[3]`.
    pub fn describe(&self, field: FieldId) -> String {
        let field = &self.spec.fields[field];
        let outside = field.path.len() - usize::from(matches!(field.kind, Kind::Letter(_)));
        self.frames.iter().take(outside).fold(field.name.clone(), |name, frame| format!("{name}[{}]", frame.index + 1))
    }

    pub fn dead_end(&self, field: FieldId, reason: String) -> Box<DeadEnd> {
        DeadEnd::new(self.spec.fields[field].at, self.spec.with_dependencies(FieldSet::of(field)), reason)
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
                Node::Begin(rule) => self.rule_states.begin(*rule),
                Node::End(rule) => self.end_rule(*rule)?,
                Node::Check(condition) if !self.holds(*condition) => return Err(self.violation(*condition)),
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
        let is_generated = source.as_generator().is_some();
        field.rules.iter().try_for_each(|&rule| self.apply_rule(rule, id, is_generated))?;
        if is_pattern { self.end_string(id, self.pattern_start) } else { Ok(()) }
    }

    fn repeat<S: Source>(&mut self, id: RepeatId, source: &mut S) -> Step {
        let repeat = &self.spec.repeats[id];
        let count = repeat.count.value(&self.values).max(0) as usize;
        let is_generated = source.as_generator().is_some();
        let mut edges = None;
        if let Shape::Edges(graph) = &repeat.shape {
            check_edge_count(self, repeat, graph, count)?;
            edges = (!is_generated).then(|| GraphCheck::new(self, repeat, graph));
        }
        let depth = self.frames.len();
        let start = self.text.len();
        source.open(self, id, count);
        self.frames.push(Frame { repeat: id, index: 0, count, failures: 0 });
        let is_filled = source.as_generator().is_some_and(|generator| self.fill(repeat, count, generator));
        let mut index = if is_filled { count } else { 0 };
        // A batch looks back at `MAX_WIDTH` values. After one that ends early, the next has to wait.
        let mut next_batch = MAX_WIDTH;
        while index < count {
            self.frames[depth] = Frame { repeat: id, index, count, failures: 0 };
            if is_generated && index == next_batch && count - index >= MIN_BATCH {
                let length = source.as_generator().map_or(0, |generator| self.batch(repeat, count - index, generator));
                index += length;
                next_batch = index + if length < MAX_WIDTH { MIN_BATCH } else { 1 };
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

    /// If each row is just one field with no rule, and `count` rows fit in the case: that field, and their bytes.
    fn array_field(&self, repeat: &Repeat, count: usize) -> Option<(FieldId, usize)> {
        let (&[Node::Field(field)], Shape::Plain | Shape::Letters(_)) = (&repeat.body[..], &repeat.shape) else {
            return None;
        };
        let Field { rules, computed, .. } = &self.spec.fields[field];
        let is_plain = rules.is_empty() && computed.is_none() && repeat.separator.is_empty() && repeat.logs.is_empty();
        let bytes = count * repeat.cost.value(&self.values) as usize;
        (is_plain && count > 0 && self.text.len() + bytes <= self.spec.byte_limit).then_some((field, bytes))
    }

    /// The fast path through part of an array with conditions, which has `left` rows to go. Returns how many it took.
    fn batch(&mut self, repeat: &Repeat, left: usize, generator: &mut dyn Generator) -> usize {
        let Some((field, _)) = self.array_field(repeat, left) else { return 0 };
        let values = generator.batch(self, field);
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

    /// The fast path through a plain array or string, which is most of a large case.
    fn fill(&mut self, repeat: &Repeat, count: usize, generator: &mut dyn Generator) -> bool {
        let Some((field, bytes)) = self.array_field(repeat, count) else { return false };
        if !self.spec.fields[field].conditions.is_empty() || !self.spec.fields[field].series.is_empty() {
            return false;
        }
        let mut text = std::mem::take(&mut self.text);
        text.reserve(bytes + 2);
        let filled = generator.fill(self, field, count, &mut text);
        self.text = text;
        self.rows += if filled { count } else { 0 };
        filled
    }

    #[inline]
    fn row<S: Source>(&mut self, repeat: &'s Repeat, depth: usize, source: &mut S) -> Step {
        let start = self.text.len();
        // Only the generator tries a row again.
        let saved = source.as_generator().is_some().then(|| (self.rule_states.save(), self.history.save()));
        loop {
            self.rows += 1;
            if self.text.len() > self.spec.byte_limit || self.rows > 2 * self.spec.byte_limit {
                let reason = format!("the case is past the limit of {}", byte_size(self.spec.byte_limit as u64));
                return Err(DeadEnd::new(repeat.at, FieldSet::default(), reason));
            }
            let outcome = match repeat.body[..] {
                [Node::Field(field)] => self.field(field, source),
                _ => self.nodes(&repeat.body, source),
            };
            let Err(dead_end) = outcome else {
                if let Some((rule_states, history)) = saved {
                    self.rule_states.forget(rule_states);
                    self.history.forget(history);
                }
                return Ok(());
            };
            self.frames.truncate(depth + 1);
            let retries = source.as_generator().is_some_and(|generator| generator.retry(self, &dead_end));
            let (true, Some((rule_states, history))) = (retries, saved) else { return Err(dead_end) };
            self.frames[depth].failures += 1;
            self.text.truncate(start);
            self.rule_states.restore(rule_states);
            self.history.restore(history);
        }
    }
}
