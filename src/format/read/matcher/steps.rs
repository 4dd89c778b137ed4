//! How the matcher executes each instruction. `None` makes it backtrack.

use super::{Matcher, Register};
use crate::format::read::{refusal, scan_spelled, wrong_length, wrong_word};
use crate::format::spec::{FieldId, Kind, Node, RepeatId, Shape};
use crate::format::walk::State;
use crate::text::excerpt;

/// More bytes than any number of 64 bits takes, with its sign, point and padding.
const MAX_NUMBER: usize = 42;

impl Matcher<'_> {
    pub(super) fn node(&mut self, node: &Node, way: usize) -> Option<()> {
        match node {
            Node::Literal(word) => match self.token(None, |_| format!("\"{}\"", excerpt(word)))? {
                found if found == word => self.cursor += word.len(),
                found => return self.fail((self.cursor, false), None, |_| wrong_word(word, found)),
            },
            Node::Piece(text) => self.piece(text)?,
            Node::EndLine => self.end_line()?,
            Node::Check(id) if !self.state.holds(*id) => {
                return self.fail((self.cursor, true), None, |state| state.violation(*id).reason);
            }
            Node::BeginToken(_) => {
                // A token may be empty or begin with a space, so first try skipping only the one space before it.
                let near = self.cursor + usize::from(!self.begins_line() && self.text[self.cursor..].starts_with(' '));
                let far = self.token_start();
                if way == 0 && near < far {
                    self.keep(1, true);
                }
                self.cursor = if way == 0 { near } else { far };
                self.set(Register::Token, self.cursor);
                self.set(Register::Joined, self.next);
                self.set(Register::WholeLine, 1);
            }
            Node::BeginPattern => self.set(Register::Text, self.cursor),
            Node::EndToken if self.word_end(self.cursor) > self.cursor => {
                return self.fail((self.cursor, false), None, |_| String::new());
            }
            Node::EndToken => self.set(Register::Joined, 0),
            _ => {}
        }
        Some(())
    }

    fn end_line(&mut self) -> Option<()> {
        let (at, is_over) = self.rest_of_line();
        if is_over {
            let rest = &self.text[at..];
            self.cursor = at + if rest.starts_with("\r\n") { 2 } else { rest.chars().next().map_or(0, char::len_utf8) };
        } else if self.stays_on_line() {
            return self.finish(at, "line");
        }
        // Never backtrack into a finished line, or the work would multiply with every line.
        while let Some(choice) = self.choices.pop_if(|choice| choice.is_inline) {
            self.state.history.forget(choice.history);
        }
        if self.choices.is_empty() {
            self.trail.clear();
        }
        self.set(Register::WholeLine, 0);
        Some(())
    }

    fn bounds(&mut self, field: FieldId) -> Option<(i64, i64)> {
        let reason = |state: &State<'_>| state.bounds(field).err().map_or_else(String::new, |dead_end| dead_end.reason);
        self.state.bounds(field).ok().or_else(|| self.fail((self.cursor, true), Some(field), reason))
    }

    pub(super) fn field(&mut self, id: FieldId, way: usize, is_inline: bool) -> Option<()> {
        let spec = self.state.spec;
        let (low, high) = self.bounds(id)?;
        let field = &spec.fields[id];
        let rest = &self.text[self.cursor..];
        let value = match &field.kind {
            Kind::Pattern => {
                let text = &self.text[self.get(Register::Text)..self.cursor];
                self.state.history.note_string(spec, id, text);
                text.chars().count() as i64
            }
            Kind::Hidden => {
                if low + (way as i64) < high {
                    self.keep(way + 1, is_inline);
                }
                low + way as i64
            }
            Kind::Length if field.spelling.is_joined || high == 0 => low,
            Kind::Length => match self.token(Some(id), |state| state.describe(id))?.chars().count() as i64 {
                length if (low..=high).contains(&length) => length,
                length => {
                    let message = |state: &State<'_>| wrong_length(state, id, length, low, high);
                    return self.fail((self.cursor, false), Some(id), message);
                }
            },
            Kind::Letter(_) => self.take(id, &rest[..rest.chars().next().map_or(0, char::len_utf8)], low, high)?,
            Kind::Word(words) if field.spelling.is_joined => {
                let Some(word) = (way..words.len()).find(|&word| rest.starts_with(&words[word])) else {
                    return self.fail((self.cursor, false), None, |_| String::new());
                };
                self.keep(word + 1, true);
                self.cursor += words[word].len();
                word as i64
            }
            _ if field.spelling.is_joined => {
                let longest = rest.bytes().take(MAX_NUMBER).take_while(|byte| b"-.0123456789".contains(byte)).count();
                if way + 1 < longest {
                    self.keep(way + 1, true);
                }
                self.take(id, &rest[..longest - way], low, high)?
            }
            kind => {
                let before = self.cursor;
                let token = self.token(Some(id), |state| state.describe(id))?;
                let value = self.take(id, token, low, high)?;
                // The word of a branch is read again, as the first item of its line.
                self.cursor = if matches!(kind, Kind::Branch(_)) { before } else { self.cursor };
                value
            }
        };
        self.store(id, value);
        self.state.history.note_value(spec, id, value);
        self.found.push((value, self.get(Register::Token)));
        Some(())
    }

    /// Consumes this text, if it is a value of the field.
    fn take(&mut self, field: FieldId, text: &str, low: i64, high: i64) -> Option<i64> {
        let Some(value) = scan_spelled(&self.state, field, text).filter(|value| (low..=high).contains(value)) else {
            return self.fail((self.cursor, false), Some(field), |state| refusal(state, field, text, low, high));
        };
        self.cursor += text.len();
        Some(value)
    }

    pub(super) fn enter(&mut self, id: RepeatId, unstated: Option<FieldId>) -> Option<()> {
        let repeat = &self.state.spec.repeats[id];
        let stated = repeat.count.value(&self.state.values).max(0);
        let (least, most) = unstated.map_or(Some((stated, stated)), |field| self.bounds(field))?;
        if unstated.is_some() {
            self.set(Register::Slot(id), self.found.len());
            self.found.push((0, self.cursor));
        }
        if matches!(repeat.shape, Shape::Letters(_)) {
            self.set(Register::Text, self.cursor);
        }
        self.set(Register::Rows(id), 0);
        self.set(Register::Least(id), least as usize);
        self.set(Register::Most(id), most as usize);
        Some(())
    }

    pub(super) fn row(&mut self, id: RepeatId, exit: usize, is_inline: bool) -> Option<()> {
        let spec = self.state.spec;
        let rows = self.get(Register::Rows(id));
        let repeat = &spec.repeats[id];
        let (least, most) = (self.get(Register::Least(id)), self.get(Register::Most(id)));
        // An optional row that consumed no text could repeat for ever.
        let precedes_separator = rows == 1 && !repeat.separator.is_empty();
        if rows > least && self.get(Register::RowStart(id)) == self.cursor && !precedes_separator {
            return None;
        }
        let is_open_list = is_inline && least < most && self.get(Register::Joined) == 0;
        if rows >= most || (rows >= least && is_open_list && self.rest_of_line().1) {
            self.next = exit;
            return Some(());
        }
        if is_open_list {
            self.set(Register::WholeLine, 1);
        }
        if rows >= least {
            self.keep(1, is_inline);
        }
        if let Shape::Counted(counter) = repeat.shape {
            self.store(counter, spec.fields[counter].low.value(&self.state.values) + rows as i64);
        }
        self.set(Register::Rows(id), rows + 1);
        self.set(Register::RowStart(id), self.cursor);
        self.state.history.begin_row(repeat);
        self.state.rows += 1;
        if rows > 0 { self.piece(&repeat.separator) } else { Some(()) }
    }

    pub(super) fn leave(&mut self, id: RepeatId, unstated: Option<FieldId>) {
        let spec = self.state.spec;
        let rows = self.get(Register::Rows(id)) as i64;
        let slot = self.get(Register::Slot(id));
        if let Some(field) = unstated {
            self.store(field, rows);
            self.state.history.note_value(spec, field, rows);
            self.found[slot].0 = rows;
        }
        if let Shape::Letters(length) = spec.repeats[id].shape {
            let text = &self.text[self.get(Register::Text)..self.cursor];
            self.state.history.note_string(spec, length, text);
        }
    }
}
