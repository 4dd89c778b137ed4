//! Reads a case with unstated values: counts, the branches of a regular expression, where joined values end.
//!
//! It is a backtracking matcher. It takes as many rows as it can, and returns to its latest choice when it fails.

mod program;
mod steps;

use program::{Instruction, flatten};

use crate::format::spec::{FieldId, Node, RepeatId, Spec};
use crate::format::syntax::is_space;
use crate::format::walk::{Frame, State};
use crate::text::excerpt;

/// A case's values, each with the offset of its token.
pub(super) type Values = Vec<(i64, usize)>;

/// The values, or the offset and cause of the failure that got furthest.
pub(super) fn match_case(spec: &Spec, text: &str) -> Result<Values, (usize, String)> {
    let program = flatten(spec);
    // Line breaks settle which values belong together, so they are ignored only if they cannot be right.
    let run = |keeps_lines, explained| Matcher { keeps_lines, explained, ..Matcher::new(spec, &program, text) }.run();
    let outcome = run(true, None).or_else(|_| run(false, None)).or_else(|furthest| run(false, Some(furthest.rank)));
    outcome.map_err(|failure| (failure.offset, failure.message))
}

/// Orders failures: by the offset that they got to, and then those of a condition first, since they say more.
type Rank = (usize, bool);

#[derive(Default)]
struct Failure {
    rank: Rank,
    offset: usize,
    message: String,
}

/// The matcher's registers follow the fields' in `State::values`, so that going back restores both alike.
#[derive(Clone, Copy)]
enum Register {
    /// Where the latest token began.
    Token,
    /// Inside a joined token, the number of the instruction after its first; otherwise 0.
    Joined,
    /// Where the current string began.
    Text,
    /// 1 once the line's end is what tells where its values end.
    WholeLine,
    /// For a repeat: its rows so far, and the least and most that it may have.
    Rows(RepeatId),
    Least(RepeatId),
    Most(RepeatId),
    /// The place of its count among the values.
    Slot(RepeatId),
    RowStart(RepeatId),
}

/// A point to backtrack to: an instruction, which alternative of it to take next, and the state to restore.
struct Choice {
    at: u32,
    way: u32,
    /// Whether it concerns only the current line, and is dropped at the end of that.
    is_inline: bool,
    cursor: usize,
    values: usize,
    trail: usize,
    history: usize,
}

struct Matcher<'m> {
    program: &'m [Instruction<'m>],
    text: &'m str,
    /// Whether the lines of the case must be those of the format.
    keeps_lines: bool,
    state: State<'m>,
    /// The next instruction, and the offset in the text.
    next: usize,
    cursor: usize,
    found: Values,
    choices: Vec<Choice>,
    /// The undo log of registers. A register is logged once in an era, which lasts until `choices` changes.
    trail: Vec<(usize, i64)>,
    logged_in: Vec<usize>,
    era: usize,
    /// The failure to write a message for. That is slow, so a first run only finds out which got furthest.
    explained: Option<Rank>,
    failure: Failure,
}

fn is_break(character: char) -> bool {
    matches!(character, '\n' | '\r' | '\u{85}' | '\u{2028}' | '\u{2029}')
}

impl<'m> Matcher<'m> {
    fn new(spec: &'m Spec, program: &'m [Instruction<'m>], text: &'m str) -> Self {
        let mut state = State::new(spec);
        state.values.resize(spec.fields.len() + 4 + 5 * spec.repeats.len(), 0);
        Self {
            program,
            text,
            keeps_lines: true,
            next: 0,
            cursor: text.len() - text.trim_start_matches('\u{feff}').len(),
            found: Values::default(),
            choices: Vec::new(),
            trail: Vec::new(),
            logged_in: vec![0; state.values.len()],
            era: 0,
            explained: None,
            failure: Failure::default(),
            state,
        }
    }

    fn run(mut self) -> Result<Values, Failure> {
        let mut way = 0;
        // Backtracking can take exponential time, so it gets a budget that is linear in the text.
        for _ in 0..(32 + self.program.len()) * self.text.len() + 1_000_000 {
            let Some(instruction) = self.program.get(self.next) else { return Ok(self.found) };
            self.next += 1;
            if self.execute(instruction, std::mem::take(&mut way)).is_some() {
                continue;
            }
            let choice = if self.failure.message.is_empty() { self.choices.pop() } else { None };
            let Some(choice) = choice else { return Err(self.failure) };
            for (register, value) in self.trail.drain(choice.trail..).rev() {
                self.state.values[register] = value;
            }
            self.state.history.restore(choice.history);
            self.state.history.forget(choice.history);
            self.found.truncate(choice.values);
            self.next = choice.at as usize;
            self.cursor = choice.cursor;
            way = choice.way as usize;
            self.era += 1;
        }
        let message = "the format can read this in too many ways; make it less ambiguous".to_owned();
        Err(Failure { offset: self.cursor, message, ..self.failure })
    }

    fn place(&self, register: Register) -> usize {
        self.state.spec.fields.len()
            + match register {
                Register::Token => 0,
                Register::Joined => 1,
                Register::Text => 2,
                Register::WholeLine => 3,
                Register::Rows(repeat) => 4 + 5 * repeat,
                Register::Least(repeat) => 5 + 5 * repeat,
                Register::Most(repeat) => 6 + 5 * repeat,
                Register::Slot(repeat) => 7 + 5 * repeat,
                Register::RowStart(repeat) => 8 + 5 * repeat,
            }
    }

    fn get(&self, register: Register) -> usize {
        self.state.values[self.place(register)] as usize
    }

    fn set(&mut self, register: Register, value: usize) {
        self.store(self.place(register), value as i64);
    }

    fn store(&mut self, place: usize, value: i64) {
        if std::mem::replace(&mut self.logged_in[place], self.era) != self.era {
            self.trail.push((place, self.state.values[place]));
        }
        self.state.values[place] = value;
    }

    /// Adds a point to backtrack to, where the current instruction is taken in this other way.
    fn keep(&mut self, way: usize, is_inline: bool) {
        let (at, way) = (self.next as u32 - 1, way as u32);
        let history = self.state.history.save();
        let (values, trail) = (self.found.len(), self.trail.len());
        self.choices.push(Choice { at, way, is_inline, cursor: self.cursor, values, trail, history });
        self.era += 1;
    }

    fn fail<T>(&mut self, rank: Rank, field: Option<FieldId>, reason: impl FnOnce(&State<'_>) -> String) -> Option<T> {
        self.failure.rank = self.failure.rank.max(rank);
        if self.explained == Some(rank) {
            let path = field.iter().flat_map(|&field| &self.state.spec.fields[field].path);
            let frame = |&repeat| Frame { repeat, index: self.get(Register::Rows(repeat)) - 1, count: 0, failures: 0 };
            self.state.frames = path.map(frame).collect();
            let start = self.get(Register::Token);
            let reason = match self.get(Register::Joined).checked_sub(1).map(|first| &self.program[first]) {
                Some(Instruction::Node(Node::BeginToken(form))) if !rank.1 => {
                    match &self.text[start..self.word_end(rank.0)] {
                        "" => format!("too few values: expected {form}"),
                        found => format!("\"{}\" does not match {form}", excerpt(found)),
                    }
                }
                _ => reason(&self.state),
            };
            self.failure = Failure { rank, offset: start, message: reason };
        }
        None
    }

    fn separates(&self, character: char) -> bool {
        is_space(character) || (character == ',' && !self.state.spec.has_commas)
    }

    /// The offset of the first character from `from` on that passes the test.
    fn find(&self, from: usize, test: impl Fn(char) -> bool) -> usize {
        self.text[from..].find(test).map_or(self.text.len(), |offset| from + offset)
    }

    fn word_end(&self, from: usize) -> usize {
        self.find(from, |next| self.separates(next))
    }

    /// The offset of the next token or line break, and whether the line has no more tokens.
    fn rest_of_line(&self) -> (usize, bool) {
        let at = self.find(self.cursor, |next| !self.separates(next) || is_break(next));
        (at, self.text[at..].chars().next().is_none_or(is_break))
    }

    /// Whether the next token has to be on the current line.
    fn stays_on_line(&self) -> bool {
        (self.keeps_lines || self.get(Register::WholeLine) == 1) && !self.begins_line()
    }

    fn begins_line(&self) -> bool {
        self.text[..self.cursor].chars().next_back().is_none_or(|last| is_break(last) || last == '\u{feff}')
    }

    /// Where the next token begins, or where the line ends if it may not be on a later one.
    fn token_start(&self) -> usize {
        if self.stays_on_line() { self.rest_of_line().0 } else { self.find(self.cursor, |next| !self.separates(next)) }
    }

    /// Moves to the start of the next token, and gives its text.
    fn token(&mut self, field: Option<FieldId>, name: impl FnOnce(&State<'_>) -> String) -> Option<&'m str> {
        let start = self.token_start();
        let token = &self.text[start..self.word_end(start)];
        if token.is_empty() {
            let what = if start == self.text.len() { "case" } else { "line" };
            self.set(Register::Token, self.text[..start].trim_end().len());
            let reason = |state: &State<'_>| format!("too few values: the {what} ends before {}", name(state));
            return self.fail((start, false), field, reason);
        }
        self.cursor = start;
        self.set(Register::Token, start);
        Some(token)
    }

    fn piece(&mut self, text: &str) -> Option<()> {
        if !self.text[self.cursor..].starts_with(text) {
            return self.fail((self.cursor, false), None, |_| String::new());
        }
        self.cursor += text.len();
        Some(())
    }

    fn execute(&mut self, instruction: &'m Instruction<'m>, way: usize) -> Option<()> {
        match *instruction {
            Instruction::Field(field, is_inline) => self.field(field, way, is_inline)?,
            Instruction::Switch(field, ref targets) => self.next = targets[self.state.values[field] as usize],
            Instruction::Jump(target) => self.next = target,
            Instruction::Enter(repeat, unstated) => self.enter(repeat, unstated)?,
            Instruction::Row { exit, .. } if way > 0 => self.next = exit,
            Instruction::Row { repeat, exit, is_inline } => self.row(repeat, exit, is_inline)?,
            Instruction::Leave(repeat, unstated) => self.leave(repeat, unstated),
            Instruction::Node(node) => self.node(node, way)?,
            Instruction::Finish => self.finish(self.find(self.cursor, |next| !self.separates(next)), "case")?,
        }
        Some(())
    }

    /// Fails if a token begins at this offset.
    fn finish(&mut self, at: usize, what: &str) -> Option<()> {
        let extra = &self.text[at..self.word_end(at)];
        if extra.is_empty() {
            return Some(());
        }
        self.set(Register::Token, at);
        let message = |_: &State<'_>| format!("too many values: the {what} is complete before \"{}\"", excerpt(extra));
        self.fail((at, false), None, message)
    }
}
