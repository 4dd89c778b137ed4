//! Reads a case whose format leaves things unsaid: counts, the branches of a regular expression, where joined
//! values end. It takes as many rows as it can, and goes back to the latest choice when it gets stuck.

mod program;
mod steps;

use program::{Instruction, flatten};

use crate::format::spec::{FieldId, Node, RepeatId, Spec};
use crate::format::syntax::is_space;
use crate::format::walk::{Frame, State};
use crate::text::excerpt;

/// A case's values, each with the offset of its token.
#[derive(Default)]
pub(super) struct Values {
    pub values: Vec<i64>,
    pub offsets: Vec<usize>,
}

/// The values, or the offset and cause of the failure that got furthest.
pub(super) fn match_case(spec: &Spec, text: &str) -> Result<Values, (usize, String)> {
    let program = flatten(spec);
    // Line breaks settle which values belong together, so they are ignored only if they cannot be right.
    let run = |keeps_lines, explained| Matcher::new(spec, &program, text, keeps_lines, explained).run();
    run(true, None)
        .or_else(|_| run(false, None))
        .or_else(|(rank, ..)| run(false, Some(rank)))
        .map_err(|(_, at, why)| (at, why))
}

/// How far a failure got, and whether it is that of a condition, which says more.
type Rank = (usize, bool);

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
    Rows(RepeatId),
    Least(RepeatId),
    Most(RepeatId),
    /// The place of its count among the values.
    Slot(RepeatId),
    RowStart(RepeatId),
}

/// A place to go back to, with another way to take the instruction there.
struct Choice {
    at: u32,
    way: u32,
    is_inline: bool,
    cursor: usize,
    values: usize,
    trail: usize,
    history: usize,
}

struct Matcher<'m> {
    program: &'m [Instruction<'m>],
    text: &'m str,
    keeps_lines: bool,
    state: State<'m>,
    /// The next instruction, and the offset in the text.
    next: usize,
    cursor: usize,
    found: Values,
    choices: Vec<Choice>,
    /// The old contents of registers. Each is noted once in an era, which lasts until the choices change.
    trail: Vec<(usize, i64)>,
    noted: Vec<usize>,
    era: usize,
    /// The failure to put into words. That is slow, so a first run only finds out which it is.
    explained: Option<Rank>,
    failure: (Rank, usize, String),
}

fn is_break(character: char) -> bool {
    matches!(character, '\n' | '\r' | '\u{85}' | '\u{2028}' | '\u{2029}')
}

impl<'m> Matcher<'m> {
    fn new(
        spec: &'m Spec,
        program: &'m [Instruction<'m>],
        text: &'m str,
        keeps_lines: bool,
        explained: Option<Rank>,
    ) -> Self {
        let (mut state, (found, choices, trail, failure)) = (State::new(spec), Default::default());
        state.values.resize(spec.fields.len() + 4 + 5 * spec.repeats.len(), 0);
        let (noted, cursor) = (vec![0; state.values.len()], text.len() - text.trim_start_matches('\u{feff}').len());
        Self {
            program,
            text,
            keeps_lines,
            state,
            next: 0,
            cursor,
            found,
            choices,
            trail,
            noted,
            era: 0,
            explained,
            failure,
        }
    }

    fn run(mut self) -> Result<Values, (Rank, usize, String)> {
        let mut way = 0;
        for _ in 0..(32 + self.program.len()) * self.text.len() + 1_000_000 {
            let Some(instruction) = self.program.get(self.next) else { return Ok(self.found) };
            self.next += 1;
            if self.execute(instruction, std::mem::take(&mut way)).is_some() {
                continue;
            }
            let Some(choice) = self.choices.pop().filter(|_| self.failure.2.is_empty()) else {
                return Err(self.failure);
            };
            for (register, value) in self.trail.drain(choice.trail..).rev() {
                self.state.values[register] = value;
            }
            self.state.history.restore(choice.history);
            self.state.history.forget(choice.history);
            self.found.values.truncate(choice.values);
            self.found.offsets.truncate(choice.values);
            (self.next, self.cursor, way) = (choice.at as usize, choice.cursor, choice.way as usize);
            self.era += 1;
        }
        Err((
            self.failure.0,
            self.cursor,
            "the format can read this in too many ways; make it less ambiguous".to_owned(),
        ))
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
        if std::mem::replace(&mut self.noted[place], self.era) != self.era {
            self.trail.push((place, self.state.values[place]));
        }
        self.state.values[place] = value;
    }

    /// Keeps another way to take the current instruction for later.
    fn keep(&mut self, way: usize, is_inline: bool) {
        let (values, trail, history) = (self.found.values.len(), self.trail.len(), self.state.history.save());
        let (at, way) = (self.next as u32 - 1, way as u32);
        self.choices.push(Choice { at, way, is_inline, cursor: self.cursor, values, trail, history });
        self.era += 1;
    }

    fn fail<T>(&mut self, rank: Rank, field: Option<FieldId>, why: impl FnOnce(&State<'_>) -> String) -> Option<T> {
        self.failure.0 = self.failure.0.max(rank);
        if self.explained == Some(rank) {
            let path = field.iter().flat_map(|&field| &self.state.spec.fields[field].path);
            let frame = |&repeat| Frame { repeat, index: self.get(Register::Rows(repeat)) - 1, count: 0, failures: 0 };
            self.state.frames = path.map(frame).collect();
            let start = self.get(Register::Token);
            let why = match self.get(Register::Joined).checked_sub(1).map(|first| &self.program[first]) {
                Some(Instruction::Node(Node::BeginToken(form))) if !rank.1 => {
                    match &self.text[start..self.word_end(rank.0)] {
                        "" => format!("too few values: expected {form}"),
                        found => format!("\"{}\" does not match {form}", excerpt(found)),
                    }
                }
                _ => why(&self.state),
            };
            self.failure = (rank, start, why);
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

    /// The next token or line break, and whether the line has no more tokens.
    fn rest_of_line(&self) -> (usize, bool) {
        let at = self.find(self.cursor, |next| !self.separates(next) || is_break(next));
        (at, self.text[at..].chars().next().is_none_or(is_break))
    }

    fn begins_line(&self) -> bool {
        self.text[..self.cursor].chars().next_back().is_none_or(|last| is_break(last) || last == '\u{feff}')
    }

    /// Where the next token begins, or where the line ends if it may not be on a later one.
    fn token_start(&self) -> usize {
        let stays = (self.keeps_lines || self.get(Register::WholeLine) == 1) && !self.begins_line();
        if stays { self.rest_of_line().0 } else { self.find(self.cursor, |next| !self.separates(next)) }
    }

    /// Moves to the start of the next token, and gives its text.
    fn token(&mut self, field: Option<FieldId>, name: impl FnOnce(&State<'_>) -> String) -> Option<&'m str> {
        let start = self.token_start();
        let token = &self.text[start..self.word_end(start)];
        if token.is_empty() {
            let what = if start == self.text.len() { "case" } else { "line" };
            self.set(Register::Token, self.text[..start].trim_end().len());
            return self.fail((start, false), field, |state| {
                format!("too few values: the {what} ends before {}", name(state))
            });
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

    fn accept(&mut self, field: FieldId, value: i64) {
        self.store(field, value);
        self.state.history.note_value(self.state.spec, field, value);
        self.found.values.push(value);
        self.found.offsets.push(self.get(Register::Token));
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
        self.fail((at, false), None, |_| {
            format!("too many values: the {what} is complete before \"{}\"", excerpt(extra))
        })
    }
}
